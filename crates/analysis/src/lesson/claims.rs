//! Whether a lesson's claims hold of a scenario.

use kubecompat_document::{Document, Json};
use kubecompat_engine::server::{Request, Response};
use kubecompat_meta::Path;
use kubecompat_scenario::Scenario;
use kubecompat_scenario::lesson::{Check, CheckResult, Claim, Test};
use kubecompat_scenario::report::counted;
use serde_json::{Value, json};

use super::spelling;
use crate::Servers;
use crate::run::{self, StepState, address};
use crate::views::terminal;

/// Of a value that is quoted, in characters.
const LONGEST_SHOWN: usize = 60;

/// `None` if a release is not loaded.
pub fn check(
    servers: &mut Servers,
    scenario: &Scenario,
    documents: &[Document],
    check: &Check,
) -> Option<CheckResult> {
    let why = judge_all(servers, scenario, documents, check)?.into_iter().find_map(|judged| judged.untrue);
    Some(CheckResult { holds: why.is_none(), why: why.unwrap_or_default() })
}

pub struct Judged {
    /// What is so instead.
    pub untrue: Option<String>,
    /// What is wrong with its path.
    pub misspelt: Option<String>,
}

/// One for each claim.
pub fn judge_all(
    servers: &mut Servers,
    scenario: &Scenario,
    documents: &[Document],
    claims: &[Claim],
) -> Option<Vec<Judged>> {
    let mut all = Vec::new();
    for alike in claims.chunk_by(|a, b| a.step == b.step) {
        let step = alike.first()?.step;
        let (_, state) = run::run(servers, scenario, documents, scenario.chosen(step), None)?;
        for claim in alike {
            let subjects = if step.is_some_and(|step| step >= scenario.steps().len()) {
                Err("there are too few steps".into())
            } else {
                subjects(servers, scenario, &state, claim)
            };
            all.push(match subjects {
                Ok(subjects) => Judged {
                    untrue: judge(claim, &subjects).map(|why| refusal(claim, &state).unwrap_or(why)),
                    misspelt: spelling::mistake(claim, &subjects, scenario, &state),
                },
                Err(why) => Judged { untrue: Some(why), misspelt: None },
            });
        }
    }
    Some(all)
}

/// That a field is absent says little of an object that never got through.
fn refusal(claim: &Claim, state: &StepState) -> Option<String> {
    let is_of =
        |subjects: &[&str]| claim.get.is_none() && subjects.iter().any(|own| claim.that.starts_with(own));
    match &state.submissions.get(claim.object)?.result {
        Err(unsent) if is_of(&["status", "reply", "warnings", "stored"]) => {
            Some(format!("the object is {}", unsent.verdict.to_ascii_lowercase()))
        }
        Ok(exchange) if !exchange.is_accepted() && is_of(&["stored."]) => {
            Some(format!("the server refuses the object with {}", exchange.response.status))
        }
        _ => None,
    }
}

/// What the claim may be about, by name.
fn subjects(
    servers: &mut Servers,
    scenario: &Scenario,
    state: &StepState,
    claim: &Claim,
) -> Result<Value, String> {
    if claim.that == "refusal" {
        return Ok(json!({"refusal": state.cluster.as_ref().err().map(ToString::to_string)}));
    }
    let mut cluster =
        state.cluster.clone().map_err(|refusal| format!("the server refuses to start: {refusal}"))?;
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
    let submission = state.submissions.get(claim.object).ok_or("the manifest has no such object")?;
    let mut subjects =
        submission.result.as_ref().map_or_else(|_| json!({}), |exchange| of(&exchange.whole_response()));
    let problems: Value = submission.found().into_iter().map(|found| found.message).collect();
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

fn judge(claim: &Claim, subjects: &Value) -> Option<String> {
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
    let holds = match claim.test {
        Test::Is => found.to_string().as_str() == expected,
        Test::Has => contains(),
        Test::Lacks => !contains(),
    };
    let is_short = |text: &str| text.chars().count() <= LONGEST_SHOWN && !text.contains(['\n', '`']);
    let state = match found {
        _ if holds => return None,
        Value::Null => "is absent".into(),
        _ if found.lacks("") => "is empty".into(),
        Value::String(text) if is_short(text) => format!("is `{text}`"),
        Value::Bool(_) | Value::Number(_) => format!("is `{found}`"),
        Value::Array(items) if claim.test == Test::Is => format!("has {}", counted(items.len(), "item")),
        _ => "is not what is asked for".into(),
    };
    Some(format!("`{that}` {state}"))
}
