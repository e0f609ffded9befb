//! Whether a lesson's claims hold of a scenario.

use serde_json::{Value, json};

use super::rehearsal::{self, Moment};
use super::{address, terminal};
use crate::engine::document::{Document, Json};
use crate::engine::meta::Path;
use crate::engine::server::{Request, Response};
use crate::scenario::lesson::{Check, CheckResult, Claim, Test};
use crate::scenario::{Scenario, Servers};

/// Of a value that is quoted to the learner, in characters.
const LONGEST_SHOWN: usize = 200;

/// `None` if a release is not loaded.
pub fn check(
    servers: &mut Servers,
    scenario: &Scenario,
    documents: &[Document],
    check: &Check,
) -> Option<CheckResult> {
    for alike in check.chunk_by(|a, b| a.step == b.step) {
        let step = alike.first()?.step;
        let (_, moment) = rehearsal::run(servers, scenario, documents, scenario.chosen(step))?;
        for claim in alike {
            let judged = if step.is_some_and(|step| step >= scenario.steps().len()) {
                Err("there are too few steps".into())
            } else {
                subjects(servers, scenario, &moment, claim).and_then(|subjects| judge(claim, &subjects))
            };
            if let Err(why) = judged {
                return Some(CheckResult { holds: false, why });
            }
        }
    }
    Some(CheckResult { holds: true, why: String::new() })
}

/// What the claim may be about, by name.
fn subjects(
    servers: &mut Servers,
    scenario: &Scenario,
    moment: &Moment,
    claim: &Claim,
) -> Result<Value, String> {
    if claim.that == "refusal" {
        return Ok(json!({"refusal": moment.cluster.as_ref().err()}));
    }
    let mut cluster =
        moment.cluster.clone().map_err(|refusal| format!("the server refuses to start: {refusal}"))?;
    let of = |response: &Response| json!({"status": response.status, "reply": response.body, "warnings": response.warnings});
    if let Some(url) = &claim.get {
        return Ok(of(&cluster.send(&Request::get(url))));
    }
    if ["output", "exit"].contains(&claim.that.as_str()) {
        let entries = terminal::entries(servers, scenario, claim.step, &cluster).unwrap_or_default();
        let entry = claim
            .command
            .map_or(entries.last(), |index| entries.get(index))
            .ok_or("no such command has been run")?;
        return Ok(
            json!({"output": ([entry.stderr.as_str(), &entry.stdout].concat()), "exit": u8::from(entry.failed)}),
        );
    }
    let submission = moment.submissions.get(claim.object).ok_or("the manifest has no such object")?;
    let mut subjects =
        submission.result.as_ref().map_or_else(|_| json!({}), |exchange| of(&exchange.response));
    let problems: Value = submission.found().into_iter().map(|(_, message, ..)| message).collect();
    let root = &submission.manifest.root;
    let stored = address::Address::for_reading(cluster.config(), root, "").ok().and_then(|address| {
        let replied = subjects.text("reply.metadata.name");
        let name = if replied.is_empty() { root.text_at(&["metadata", "name"]) } else { replied };
        Some(cluster.store().get(&address.key(&cluster, name)?)?.object.clone())
    });
    if let Some(members) = subjects.as_object_mut() {
        let earlier = submission.result.as_ref().ok().and_then(|exchange| exchange.stored.as_ref());
        members.insert(
            "rewritten".into(),
            earlier.is_some_and(|earlier| Some(earlier) != stored.as_ref()).into(),
        );
        members.extend([("problems".into(), problems), ("stored".into(), stored.unwrap_or_default())]);
    }
    Ok(subjects)
}

fn judge(claim: &Claim, subjects: &Value) -> Result<(), String> {
    let Claim { that, expected, .. } = claim;
    let found = Path::parse(that).value_in(subjects).unwrap_or(&Value::Null);
    let contains = || match found {
        Value::String(text) => text.contains(expected),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            found.texts("").any(|text| text.contains(expected))
        }
        Value::Null => false,
        _ => found.to_string().contains(expected),
    };
    let shown = |json: String| match json.as_str() {
        "null" => "absent".into(),
        "[]" => "empty".into(),
        _ if json.chars().count() > LONGEST_SHOWN => json.chars().take(LONGEST_SHOWN).chain(['…']).collect(),
        _ => json,
    };
    match claim.test {
        Test::Is if found.to_string().as_str() != expected => {
            Err(format!("{that} is {}, and should be {}", shown(found.to_string()), shown(expected.clone())))
        }
        Test::Has if !contains() => {
            Err(format!("{that} is {}, and should have {expected}", shown(found.to_string())))
        }
        Test::Lacks if contains() => Err(format!("{that} has {expected}, and should not")),
        _ => Ok(()),
    }
}
