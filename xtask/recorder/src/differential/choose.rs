//! Picks the generated objects that are worth keeping as tests: those that make the engine do something new.

use std::collections::BTreeSet;

use anyhow::Result;
use kubecompat_document::{Json, diff};
use kubecompat_meta::Path;
use serde_json::Value;

use super::client::Client;
use super::compare::{Answer, gist};
use super::generate::{Case, Generator};
use super::shrink::shrink;

/// Each error, warning, default and dropped field of an answer comes from a branch of its own.
/// A field is known by its last two names, so that what workloads share counts once.
pub fn branches(case: &Case, answer: &Answer) -> BTreeSet<String> {
    let tail = |path: &Path| path.fields().rev().take(2).collect::<Vec<_>>().join(" in ");
    let verb = if case.stored.is_some() { "update" } else { "create" };
    let mut branches = BTreeSet::from([format!("{verb} {} {}", case.collection, answer.is_accepted())]);
    // One decoder finds every type error and unknown field.
    for message in
        answer.messages.iter().filter(|message| answer.status != 400 && !message.contains("unknown field"))
    {
        let field = message.split(':').next().filter(|field| !field.contains(' ')).unwrap_or_default();
        let owner = Path::parse(field.trim_end_matches(|c| c != '.')).fields().next_back().map(String::from);
        branches.insert(format!("{} in {}", gist(message), owner.unwrap_or_else(|| case.kind.clone())));
    }
    if answer.is_accepted() {
        let added = diff::between(&case.object, &answer.object).added;
        branches
            .extend(added.iter().filter(|path| !is_in_map(path)).map(|path| format!("sets {}", tail(path))));
    }
    branches
}

/// The generator's own keys are no fields.
fn is_in_map(path: &Path) -> bool {
    path.fields().any(|name| !name.chars().all(char::is_alphanumeric))
}

/// The smallest case for each branch that `reached` lacks, out of `count` tries.
pub fn new_cases(
    generator: &mut Generator,
    engine: &mut Client,
    reached: &mut BTreeSet<String>,
    count: usize,
) -> Result<Vec<Case>> {
    let (mut chosen, mut valid, mut written) = (Vec::new(), Vec::new(), BTreeSet::new());
    for turn in 0..count {
        let case = (turn % 4 > 0)
            .then(|| generator.next_from(&valid))
            .flatten()
            .unwrap_or_else(|| generator.next_case());
        let Some(answer) = engine.ask(&case)? else { continue };
        let known_fields = written.len();
        if answer.is_accepted() {
            note_fields(&answer.object, "", &mut written);
        }
        let new = &branches(&case, &answer) - reached;
        if !new.is_empty() {
            let shows_them = |answer: &Answer, case: &Case| new.is_subset(&branches(case, answer));
            let has_no_other_fault =
                |other: &Answer| other.status == answer.status && other.messages.is_subset(&answer.messages);
            chosen.push(shrink(case.clone(), |case| {
                Ok(engine
                    .ask(case)?
                    .is_some_and(|other| shows_them(&other, case) && has_no_other_fault(&other)))
            })?);
            reached.extend(new);
        }
        if written.len() > known_fields {
            valid.push(case);
        }
    }
    Ok(chosen)
}

fn note_fields(value: &Value, parent: &str, fields: &mut BTreeSet<String>) {
    value.items("").iter().for_each(|item| note_fields(item, parent, fields));
    for (name, member) in value.entries("") {
        fields.insert([parent, ".", name].concat());
        note_fields(member, name, fields);
    }
}
