//! The results of the JS API, which `www/src/api/api.d.ts` declares. Unlike the page's view models they are stable.
//!
//! This is a module of the worker's program. Bodies leave as JSON text, so that no integer is refused on the way.

use kubecompat_analysis::upgrade::{self, Change, Upgrade};
use kubecompat_analysis::{Reply, check};
use kubecompat_document::{Document, Json, SyntaxError};
use kubecompat_engine::config::Config;
use kubecompat_engine::release::Release;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Severity};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::question::{PanelQuery, Question, RawQuery};
use kubecompat_scenario::report::{ObjectSummary, Panel, Report};
use kubecompat_scenario::{Scenario, manifest, offered};
use serde::Serialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::ANALYZER;

#[wasm_bindgen]
pub fn run(scenario: &str) -> Result<JsValue, String> {
    // The cheapest panel, since none is read.
    let (report, replies) = answer(scenario, PanelQuery::Discovery)?;
    let files = report.schemas.files.iter().enumerate();
    let in_schemas =
        files.flat_map(|(index, file)| file.problems.iter().map(move |found| (found, Some(index))));
    let problems = in_schemas.chain(report.problems.iter().map(|found| (found, None)));
    let is_ok = report.server.refusal.is_none()
        && problems.clone().all(|(found, schema)| {
            found.severity == Severity::Warning && (schema.is_some() || !is_loss(found))
        })
        && report.steps.iter().all(|step| matches!(step.outcome, Outcome::Accepted | Outcome::Warned));
    let steps = report
        .steps
        .iter()
        .map(|step| json!({"title": step.title, "grade": grade(step.outcome), "notes": step.notes}));
    let server = &report.server;
    to_js(&json!({
        "ok": is_ok,
        "server": {"version": server.git_version, "preview": server.preview.is_some(), "refusal": server.refusal, "warnings": server.warnings},
        "problems": problems.map(problem).collect::<Value>(),
        "objects": report.objects.iter().zip(&replies).map(object).collect::<Value>(),
        "steps": steps.collect::<Value>(),
    }))
}

#[wasm_bindgen]
pub fn get(scenario: &str, path: String) -> Result<JsValue, String> {
    let (report, _) =
        answer(scenario, PanelQuery::Raw(RawQuery { path, aggregated: false, with_marks: true }))?;
    match report.panel {
        Some(Panel::Raw(raw)) => to_js(&json!({"status": raw.status, "body": raw.body})),
        _ => Err(["the server does not start: ", &report.server.refusal.unwrap_or_default()].concat()),
    }
}

#[wasm_bindgen]
pub fn diff(scenario: &str, old: &str, server_side: bool) -> Result<JsValue, String> {
    let scenario = read(scenario)?;
    let started = ANALYZER.with_borrow_mut(|analyzer| {
        analyzer.servers.use_schemas(&scenario.schemas);
        analyzer.servers.start(&scenario.setup())
    });
    let cluster = started
        .ok_or("a release is not loaded")?
        .map_err(|refusal| format!("the server does not start: {refusal}"))?;
    let [in_old, in_new] = [old, &scenario.manifest].map(Positions::new);
    let objects = |name: &str, positions: &Positions| {
        let unreadable = |error: SyntaxError| {
            format!("{name}, line {}: {}", positions.locate(error.span).line, error.message)
        };
        manifest::objects_in_editor(positions.text()).map_err(unreadable)
    };
    let (before, after) = (objects("old", &in_old)?, objects("new", &in_new)?);
    let with_text =
        |documents, text| <[Document]>::iter(documents).map(|document| (document, text)).collect::<Vec<_>>();
    let Upgrade { applied, removed } = upgrade::compare(
        cluster,
        &with_text(&before, old),
        &with_text(&after, &scenario.manifest),
        server_side,
    );

    let object = |document: &Document, positions: &Positions, change: Change| {
        let ([api_version, kind, name], root) = (check::identity(document), &document.root);
        let (namespace, line) = (root.text_at(&["metadata", "namespace"]), positions.locate(root.span).line);
        json!({"apiVersion": api_version, "kind": kind, "name": name, "namespace": namespace, "line": line, "change": change.word()})
    };
    let kept = after.iter().zip(&applied).map(|(document, (change, _))| object(document, &in_new, *change));
    let gone = removed.iter().filter_map(|index| Some(object(before.get(*index)?, &in_old, Change::Removed)));
    let found = applied
        .iter()
        .enumerate()
        .flat_map(|(index, (_, checked))| checked.findings.iter().map(move |found| (index, found)));
    let located = found
        .map(|(index, found)| Diagnostic { object: Some(index), ..in_new.locate_diagnostic(found.clone()) });
    to_js(&json!({
        "ok": applied.iter().all(|(_, checked)| matches!(checked.outcome, Outcome::Accepted | Outcome::Warned)),
        "problems": located.map(|found| problem((&found, None))).collect::<Value>(),
        "objects": kept.chain(gone).collect::<Value>(),
    }))
}

/// The releases to try for these flags when none is named, best first.
#[wasm_bindgen]
pub fn candidates(flags: &str) -> Result<JsValue, String> {
    to_js(&offered::candidates(&serde_json::from_str(flags).unwrap_or_default()).into())
}

/// Whether a loaded release starts with some flags.
#[wasm_bindgen]
pub fn starts(release: &str, flags: &str) -> bool {
    let flags: Vec<String> = serde_json::from_str(flags).unwrap_or_default();
    let release = ANALYZER.with_borrow(|analyzer| analyzer.servers.release(release).cloned());
    release.is_some_and(|release| Config::start(release, &flags).is_ok())
}

#[wasm_bindgen]
pub fn nearest(release: &str) -> String {
    offered::nearest(release)
}

/// The name under which a release file among the schemas answers.
#[wasm_bindgen]
pub fn name_of_release(file: &str) -> Result<String, String> {
    let release = Release::parse(file.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    Ok(release.binary.version_info.text("gitVersion").into())
}

fn read(scenario: &str) -> Result<Scenario, String> {
    serde_json::from_str(scenario).map_err(|error| format!("the scenario is not valid: {error}"))
}

fn answer(scenario: &str, panel: PanelQuery) -> Result<(Report, Vec<Reply>), String> {
    let scenario = read(scenario)?;
    let question = Question { scenario, panel, ..Question::default() };
    let mut replies = Vec::new();
    let report = ANALYZER.with_borrow_mut(|analyzer| analyzer.answer_with(&question, Some(&mut replies)));
    Ok((report.ok_or("a release is not loaded")?, replies))
}

fn to_js(value: &Value) -> Result<JsValue, String> {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(|error| error.to_string())
}

/// The server only warns of these, and loses the field all the same.
fn is_loss(found: &Diagnostic) -> bool {
    matches!(found.code, Code::UnknownField | Code::DuplicateField)
}

fn problem((found, schema): (&Diagnostic, Option<usize>)) -> Value {
    let severity = match found.severity {
        Severity::Error => "error",
        Severity::Dropped => "dropped",
        Severity::Warning => "warning",
    };
    let object = found.object.filter(|_| schema.is_none());
    json!({"code": found.code, "path": found.path, "severity": severity, "message": found.message, "line": found.location.line, "object": object, "schema": schema})
}

fn object((summary, reply): (&ObjectSummary, &Reply)) -> Value {
    let outcome = match summary.outcome {
        Outcome::Accepted | Outcome::Warned | Outcome::Dropped => "accepted",
        Outcome::NotServed | Outcome::Refused => "refused",
        Outcome::NotChecked => "unknown",
    };
    json!({
        "apiVersion": summary.api_version,
        "kind": summary.kind,
        "name": summary.name,
        "line": summary.location.line,
        "outcome": outcome,
        "body": reply.body,
        "notModelled": reply.not_modelled,
    })
}

fn grade(grade: Outcome) -> &'static str {
    match grade {
        Outcome::Accepted => "accepted",
        Outcome::NotChecked => "unknown",
        Outcome::Warned => "warned",
        Outcome::Dropped => "dropped",
        Outcome::NotServed => "not-served",
        Outcome::Refused => "refused",
    }
}
