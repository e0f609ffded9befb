//! `kubectl diff`: each live object against the result of a dry run of `apply`.

use std::collections::BTreeMap;

use kubecompat_document::diff::{self, Marked};
use kubecompat_document::{Json, JsonMut, emit};
use serde_json::Value;

use super::{Arguments, Attempt, Session, Target, apply};
use crate::server::{JSON, LAST_APPLIED, MANAGED_FIELDS};

const CONTEXT: usize = 3;

pub fn run(session: &mut Session, arguments: &Arguments) -> Attempt {
    let writer = apply::writer(session, arguments)?;
    let mut differing = BTreeMap::new();
    writer.visit(session, &mut |session, target: Target| {
        let mut live = match session.get(&target.url()?, JSON, "to read the live object") {
            Err(failure) if failure.is_not_found() => Value::Null,
            found => found?,
        };
        let gvk = &target.resource.gvk;
        let file = [gvk.group(), gvk.version(), &gvk.kind, &target.namespace, target.name()].join(".");
        let (mut merged, _) = apply::apply(session, &writer, target)?;
        if !arguments.is_on("server-side") {
            restore_annotation(&mut merged, &live);
        }
        for object in [&mut live, &mut merged].into_iter().filter(|_| !session.shows_managed_fields) {
            object.remove(MANAGED_FIELDS);
        }
        mask_secret(&mut live, &mut merged);
        if live != merged {
            differing.insert(file.trim_start_matches('.').to_string(), signed_lines(&live, &merged));
        }
        Ok(())
    })?;
    for (file, lines) in differing {
        let [old, new] = ["LIVE", "MERGED"].map(|side| format!("/tmp/{side}/{file}"));
        session.say(&format!("diff -u -N {old} {new}\n--- {old}\n+++ {new}"));
        hunks(&lines).iter().for_each(|line| session.say(line));
        session.outcome.exit = 1;
        session.note("kubectl diff exits with 1 when there is a difference.");
    }
    Ok(())
}

/// A diff does not record the manifest in the object, as an apply would.
fn restore_annotation(merged: &mut Value, live: &Value) {
    match live.entry_of("metadata.annotations", LAST_APPLIED) {
        Some(recorded) => merged.set_entry("metadata.annotations", LAST_APPLIED, recorded),
        None => _ = merged.remove_entry("metadata.annotations", LAST_APPLIED),
    }
    if merged.lacks("metadata.annotations") {
        merged.remove("metadata.annotations");
    }
}

fn mask_secret(live: &mut Value, merged: &mut Value) {
    if (merged.text("apiVersion"), merged.text("kind")) != ("v1", "Secret") {
        return;
    }
    let (before, after) = (live.at("data").clone(), merged.at("data").clone());
    for (object, own, other, changed) in
        [(live, &before, &after, "*** (before)"), (merged, &after, &before, "*** (after)")]
    {
        for (key, value) in own.entries("") {
            object.set_entry(
                "data",
                key,
                if other.get(key).is_some_and(|other| other != value) { changed } else { "***" },
            );
        }
    }
}

fn signed_lines(live: &Value, merged: &Value) -> Vec<(char, String)> {
    if live.is_null() {
        return emit::lines(merged).into_iter().map(|line| ('+', line.text)).collect();
    }
    let signed = |marked| match marked {
        Marked::Same(line) => (' ', line.text),
        Marked::Removed(line, _) => ('-', line.text),
        Marked::Added(line, _) => ('+', line.text),
    };
    diff::marked_lines(live, merged, &diff::between(live, merged)).into_iter().map(signed).collect()
}

/// In the unified format.
fn hunks(lines: &[(char, String)]) -> Vec<String> {
    let is_shown = |index: usize| {
        lines
            .iter()
            .take(index + CONTEXT + 1)
            .skip(index.saturating_sub(CONTEXT))
            .any(|(sign, _)| *sign != ' ')
    };
    let marked: Vec<_> = lines.iter().enumerate().map(|(index, line)| (is_shown(index), line)).collect();
    let (mut printed, mut passed) = (Vec::new(), [0, 0]);
    for run in marked.chunk_by(|a, b| a.0 == b.0) {
        let [old, new] = ['+', '-'].map(|other| run.iter().filter(|(_, (sign, _))| *sign != other).count());
        let [old_start, new_start] = passed;
        if run.iter().any(|(is_shown, _)| *is_shown) {
            printed.push(format!(
                "@@ -{},{old} +{},{new} @@",
                old_start + old.min(1),
                new_start + new.min(1)
            ));
            printed.extend(run.iter().map(|(_, (sign, text))| format!("{sign}{text}")));
        }
        passed = [old_start + old, new_start + new];
    }
    printed
}
