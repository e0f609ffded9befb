//! How the running server differs from the pinned one, in the panel on screen.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::JsonMut;
use kubecompat_engine::config::Config;
use kubecompat_engine::schema::TypeId;
use kubecompat_engine::server::openapi;
use kubecompat_scenario::compare::{Comparison, Difference};
use kubecompat_scenario::diagnostic::{Diagnostic, Outcome};
use kubecompat_scenario::report::{Mark, Panel, counted};
use serde_json::Value;

use super::discovery;
use super::fields::{self, Gating};
use super::stages::{self, Note};
use crate::diagnose;
use crate::run::StepState;
use crate::run::submission::{self, Submission};

const NO_DIFFERENCE: &str = "No difference";
const MOST_NAMED: usize = 3;
const ABSENT: &str = "absent";

/// The state of each thing that a server has, by its name.
type States = BTreeMap<String, String>;

/// `panel` is B's. The titles are left for the caller.
#[inline(never)]
pub fn between(a: &StepState, b: &StepState, panel: &Panel) -> Option<Comparison> {
    let config_b = b.cluster.as_ref().ok()?.config();
    let config_a = match &a.cluster {
        Ok(cluster) => cluster.config(),
        Err(refusal) => {
            return Some(Comparison {
                summary: format!("A refuses to start: {refusal}"),
                ..Comparison::default()
            });
        }
    };
    let (rows, noun) = match panel {
        Panel::Object(panel) => {
            let shown = objects(a.submissions.get(panel.object)?, b.submissions.get(panel.object)?);
            let pairs = a.submissions.iter().zip(&b.submissions).enumerate();
            return Some(with_others(
                shown,
                pairs.filter(|(index, _)| *index != panel.object).map(|(_, pair)| pair),
            ));
        }
        Panel::Discovery(_) => (differences(resources(config_a), resources(config_b)), "resource"),
        Panel::Schema(panel) => {
            let [a, b] = [config_a, config_b].map(|config| Fields::of(config, &panel.api_version));
            (topmost(differences(a.states.clone(), b.states.clone()), &a, &b), "field")
        }
        _ => return None,
    };
    let counts = [(Mark::Added, "only in B"), (Mark::Removed, "only in A"), (Mark::Same, "changed")]
        .map(|(mark, what)| (rows.iter().filter(|row| row.mark == mark).count(), noun, what));
    Some(Comparison { summary: summary(&counts), rows, ..Comparison::default() })
}

fn summary(counts: &[(usize, &str, &str)]) -> String {
    let part = |(count, noun, what): &(usize, &str, &str)| format!("{} {what}", counted(*count, noun));
    let parts: Vec<String> = counts.iter().filter(|(count, ..)| *count > 0).map(part).collect();
    if parts.is_empty() { NO_DIFFERENCE.into() } else { parts.join(", ") }
}

fn differences(mut a: States, b: States) -> Vec<Difference> {
    let mut rows = Vec::new();
    for (name, b) in b {
        match a.remove(&name) {
            Some(a) if a == b => {}
            Some(a) => rows.push(Difference { mark: Mark::Same, name, a, b }),
            None => rows.push(Difference { mark: Mark::Added, name, a: ABSENT.into(), b }),
        }
    }
    rows.extend(a.into_iter().map(|(name, a)| Difference { mark: Mark::Removed, name, a, b: ABSENT.into() }));
    rows
}

/// Adds what the manifest's other objects say to the comparison of the one on screen.
fn with_others<'s, 'a: 's>(
    mut shown: Comparison,
    others: impl Iterator<Item = (&'s Submission<'a>, &'s Submission<'a>)>,
) -> Comparison {
    let (mut names, mut undecided) = (Vec::new(), 0);
    let messages = |submission: &Submission| {
        submission.found().into_iter().map(|found| found.message).collect::<Vec<_>>()
    };
    for (a, b) in others {
        let [in_a, in_b] = [a, b].map(|submission| submission.outcome().0);
        if in_a != in_b || reply(a) != reply(b) || messages(a) != messages(b) {
            let otherwise = if in_a == in_b { ", with another result" } else { "" };
            let name = submission::label(b.manifest);
            shown.rows.push(Difference {
                mark: Mark::Same,
                name: name.clone(),
                a: in_a.word().into(),
                b: [in_b.word(), otherwise].concat(),
            });
            names.push(name);
        } else {
            undecided += usize::from(in_b == Outcome::NotChecked);
        }
    }
    let more = names.len().saturating_sub(MOST_NAMED);
    names.truncate(MOST_NAMED);
    names.extend((more > 0).then(|| format!("{more} more")));
    if !names.is_empty() {
        shown.summary += &format!(
            " in this object; {} {}",
            names.join(", "),
            if names.len() == 1 { "differs" } else { "differ" }
        );
    }
    if undecided > 0 {
        shown.summary += &format!("; {} not checked", counted(undecided, "other object"));
    }
    shown
}

fn objects(a: &Submission, b: &Submission) -> Comparison {
    let verdict = |submission: &Submission| match &submission.result {
        Ok(exchange) => diagnose::verdict(exchange.response.status),
        Err(unsent) => unsent.verdict.into(),
    };
    let states = |submission: &Submission| {
        let mut states = States::from([("Verdict".into(), verdict(submission))]);
        for Diagnostic { severity, message, .. } in submission.found() {
            states.insert(message, format!("{severity:?}").to_ascii_lowercase());
        }
        states
    };
    let rows = differences(states(a), states(b));
    let lines = match (reply(a), reply(b)) {
        (Some(a), Some(b)) => stages::diff_lines(&a, &b, |_, mark, is_replaced| {
            let reason = match mark {
                _ if is_replaced => "differs in B",
                Mark::Added => "only in B",
                _ => "only in A",
            };
            Note { reason: reason.into(), ..Note::default() }
        }),
        _ => Vec::new(),
    };
    let in_lines = |mark| lines.iter().filter(|line| line.mark == mark).count();
    let in_rows = |mark| rows.iter().filter(|row| row.mark == mark).count();
    let summary = if verdict(a) == verdict(b) {
        summary(&[
            (in_lines(Mark::Added), "line", "only in B"),
            (in_lines(Mark::Removed), "line", "only in A"),
            (in_rows(Mark::Added), "problem", "only in B"),
            (in_rows(Mark::Removed), "problem", "only in A"),
            (in_rows(Mark::Same), "problem", "changed"),
        ])
    } else {
        format!("{} in A, {} in B", verdict(a), verdict(b))
    };
    let is_undecided = summary == NO_DIFFERENCE && b.outcome().0 == Outcome::NotChecked;
    let summary = if is_undecided { "Not checked on either server".into() } else { summary };
    Comparison { summary, rows, lines, ..Comparison::default() }
}

/// Without what follows from the number of earlier writes.
fn reply(submission: &Submission) -> Option<Value> {
    let mut reply = submission.accepted()?.response.body.clone();
    for field in ["metadata.creationTimestamp", "metadata.resourceVersion", "metadata.uid"] {
        reply.remove(field);
    }
    Some(reply)
}

fn resources(config: &Config) -> States {
    let mut states = States::new();
    for version in discovery::groups(config).into_iter().flat_map(|group| group.versions) {
        for resource in version.resources.into_iter().filter(|resource| resource.not_served.is_none()) {
            let parts = [
                Some("served".into()),
                version.preferred.then(|| "preferred".into()),
                resource.deprecation.map(|_| "deprecated".into()),
                resource.stored_as.map(|version| format!("stored as {version}")),
                (!resource.subresources.is_empty())
                    .then(|| format!("with {}", resource.subresources.join(" and "))),
            ];
            let state = parts.into_iter().flatten().collect::<Vec<String>>().join(", ");
            states.insert(format!("{} {}", version.api_version, resource.name), state);
        }
    }
    states
}

/// The fields of the kinds of one API version, each once, as `Type.field`.
#[derive(Default)]
struct Fields {
    states: States,
    /// The short names of the types that have been walked.
    types: BTreeSet<String>,
}

impl Fields {
    fn of(config: &Config, api_version: &str) -> Self {
        let mut fields = Self::default();
        for api in config.served_apis().filter(|api| api.group_version.to_string() == api_version) {
            for (kind, id) in openapi::served_kinds(config, api) {
                fields.states.insert(kind.into(), "served".into());
                fields.walk(
                    config,
                    &Gating::of(config, &api.group_version.with_kind(kind)),
                    id,
                    "",
                    &mut Vec::new(),
                );
            }
        }
        fields
    }

    fn walk(
        &mut self,
        config: &Config,
        gating: &Gating,
        id: TypeId,
        parent: &str,
        ancestors: &mut Vec<TypeId>,
    ) {
        let (graph, owner) = (config.types(), config.types().get(id));
        // A type is walked again only for the inert fields that this use of it has.
        let is_new = self.types.insert(owner.short_name().into());
        if ancestors.contains(&id) || (!is_new && gating.inert_below(parent) == 0) {
            return;
        }
        ancestors.push(id);
        for field in owner.fields() {
            let (path, type_name) =
                (fields::child_path(parent, &field.name), fields::type_name(graph, &field.shape));
            let state = self
                .states
                .entry(format!("{}.{}", owner.short_name(), field.name))
                .or_insert(type_name.clone());
            if let Some(inert) = gating.note_at(config, &path) {
                *state = format!("{type_name}, {}", inert.outcome);
            }
            if let Some(inner) = graph.struct_within(&field.shape) {
                self.walk(config, gating, inner, &path, ancestors);
            }
        }
        ancestors.pop();
    }
}

/// A type that only one side has comes with the field that holds it, so its own fields are not listed.
fn topmost(mut rows: Vec<Difference>, a: &Fields, b: &Fields) -> Vec<Difference> {
    rows.retain(|row| {
        row.name.split_once('.').is_none_or(|(owner, _)| a.types.contains(owner) && b.types.contains(owner))
    });
    rows
}
