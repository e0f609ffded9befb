//! Turns findings into the rules of a release file.

use std::collections::BTreeSet;

use kubecompat_engine::release::gated::{
    GateRule, GatedDefault, GatedFields, Holder, Inert, PathsByKind, ValueRule,
};
use serde_json::Value;

use super::finding::Finding;
use super::fit::Needs;
use super::probe::Verdict;

/// What a finding needs beyond what its API and the fields around it do. `None` if that is nothing.
pub fn own_needs(finding: &Finding, findings: &[Finding]) -> Option<Needs> {
    let inherited = finding.parent.and_then(|parent| findings[parent].needs.as_ref());
    match finding.needs.as_ref()? {
        same if Some(same) == inherited => None,
        any @ Needs::Any(_) => Some(any.clone()),
        Needs::All(gates) => {
            let is_inherited = |gate: &String| {
                finding.probe.target.gates.contains(gate)
                    || matches!(inherited, Some(Needs::All(outer)) if outer.contains(gate))
            };
            let mut own: Vec<String> = gates.iter().filter(|gate| !is_inherited(gate)).cloned().collect();
            own.sort();
            (!own.is_empty()).then_some(Needs::All(own))
        }
    }
}

pub fn assemble(findings: &[Finding], mut unverified: BTreeSet<(String, String)>) -> GatedFields {
    let mut gated = GatedFields::default();
    for finding in findings {
        let (kind, path) = (finding.probe.target.kind(), finding.path.clone());
        match (own_needs(finding, findings), refined(finding, findings)) {
            (None, _) if finding.needs.is_some() => {}
            _ if finding.is_refused_for_its_context() => {}
            (Some(needs), Verdict::Inert(outcome, holder)) => {
                let (gates, any_of) = match needs {
                    Needs::All(gates) => (gates, Vec::new()),
                    Needs::Any(gates) => (Vec::new(), gates),
                };
                let (field, outcome, paths) = (finding.field.clone(), outcome.clone(), PathsByKind::new());
                add(
                    &mut gated,
                    finding,
                    findings,
                    GateRule { field, gates, any_of, outcome, holder: *holder, paths },
                );
            }
            _ => {
                eprintln!("    no gates explain {kind} {path}");
                unverified.insert((kind, path));
            }
        }
    }
    gated.rules.sort_by(|a, b| (&a.field, &a.gates).cmp(&(&b.field, &b.gates)));
    for (kind, path) in &unverified {
        let mut around = path.match_indices(['.', '[']).map(|(at, _)| (kind.clone(), path[..at].to_string()));
        if !around.any(|outer| unverified.contains(&outer)) {
            insert(&mut gated.unverified, kind.clone(), path.clone());
        }
    }
    gated
}

/// One request can hide part of what happens to a field, which its other uses then supply. Where none is
/// accepted a rewritten field looks dropped, and a holder that has other members does not go.
fn refined<'a>(finding: &'a Finding, findings: &'a [Finding]) -> &'a Verdict {
    let says_more = |other: &&Finding| {
        let supplies = match other.verdict {
            Verdict::Inert(Inert::Rewritten(_), _) => !finding.baseline.causes_without.is_empty(),
            Verdict::Inert(Inert::Dropped, holder) => holder == Some(Holder::DroppedIfEmpty),
            _ => false,
        };
        supplies
            && other.field == finding.field
            && other.gates().iter().all(|gate| finding.gates().contains(gate))
    };
    let is_plain_drop = finding.verdict == Verdict::Inert(Inert::Dropped, None);
    &is_plain_drop.then(|| findings.iter().find(says_more)).flatten().unwrap_or(finding).verdict
}

/// The values of a finding's field that stay while one of its gates is off.
fn kept_values(finding: &Finding, findings: &[Finding]) -> Vec<Value> {
    let needs_less = |other: &&Finding| {
        other.has_field_of(finding)
            && other.baseline.own_causes.is_empty()
            && other.needs.is_some()
            && finding.gates().iter().any(|gate| !other.gates().contains(gate))
    };
    let others = findings.iter().filter(needs_less).map(|other| other.probe.value());
    finding.kept_values.iter().chain(others).cloned().collect()
}

fn add(gated: &mut GatedFields, finding: &Finding, findings: &[Finding], mut rule: GateRule) {
    let (kept, mut path) = (kept_values(finding, findings), finding.path.clone());
    let paths = match (finding.default.clone(), &rule.outcome) {
        (Some(value), _) => {
            let default = GatedDefault { field: rule.field, gates: rule.gates, value, paths: rule.paths };
            merged(&mut gated.defaults, default, |default| &mut default.paths)
        }
        (None, Inert::Rejected(_) | Inert::DroppedWithItem) if !kept.is_empty() => {
            let item = finding.probe.value().get(0).inspect(|_| path.push_str("[]"));
            let value = item.unwrap_or(finding.probe.value()).clone();
            merged(&mut gated.value_rules, ValueRule { value, rule }, |entry| &mut entry.rule.paths)
        }
        (None, outcome) => {
            if *outcome == Inert::Dropped && !kept.is_empty() {
                rule.outcome = Inert::DroppedUnless(kept);
            }
            merged(&mut gated.rules, rule, |rule| &mut rule.paths)
        }
    };
    insert(paths, finding.probe.target.kind(), path);
}

/// The paths of the entry that equals `entry` but for its paths. It is added if there is none.
fn merged<T: Clone + PartialEq>(
    list: &mut Vec<T>,
    entry: T,
    paths: impl Fn(&mut T) -> &mut PathsByKind,
) -> &mut PathsByKind {
    let same = |other: &T| {
        let mut other = other.clone();
        paths(&mut other).clear();
        other == entry
    };
    let at = list.iter().position(same).unwrap_or(list.len());
    if at == list.len() {
        list.push(entry);
    }
    paths(&mut list[at])
}

fn insert(paths: &mut PathsByKind, kind: String, path: String) {
    let paths = paths.entry(kind).or_default();
    if let Err(at) = paths.binary_search(&path) {
        paths.insert(at, path);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use crate::record::prober::probe::{Baseline, Probe};
    use crate::record::prober::target::Target;

    fn finding(kind: &str, path: &str, gates: &[&str], outcome: Inert) -> Finding {
        let target = Arc::new(Target::of_kind(kind));
        Finding {
            probe: Probe { target, body: json!({"field": "New"}), pointer: "/field".into() },
            baseline: Baseline::default(),
            batch: None,
            default: None,
            path: path.into(),
            field: path.into(),
            family: path.into(),
            parent: None,
            verdict: Verdict::Inert(outcome, None),
            kept_values: Vec::new(),
            needs: Some(Needs::All(gates.iter().map(ToString::to_string).collect())),
        }
    }

    fn assembled(findings: &[Finding]) -> Value {
        serde_json::to_value(assemble(findings, BTreeSet::new())).unwrap()
    }

    #[test]
    fn an_inner_field_is_listed_only_for_gates_of_its_own() {
        let inner = |path, gates| Finding { parent: Some(0), ..finding("Pod", path, gates, Inert::Dropped) };
        let findings = [
            finding("Pod", "a", &["A"], Inert::Dropped),
            inner("a.plain", &["A"]),
            inner("a.gated", &["A", "B"]),
            finding("Job", "a", &["A"], Inert::Dropped),
        ];
        let rules = json!([
            {"field": "a", "gates": ["A"], "outcome": "dropped", "paths": {"v1 Job": ["a"], "v1 Pod": ["a"]}},
            {"field": "a.gated", "gates": ["B"], "outcome": "dropped", "paths": {"v1 Pod": ["a.gated"]}},
        ]);
        assert_eq!(assembled(&findings)["rules"], rules);
    }

    #[test]
    fn a_field_that_keeps_other_values_is_gated_by_value() {
        let keeping =
            |outcome| Finding { kept_values: vec![json!("Old")], ..finding("Pod", "a", &["A"], outcome) };
        let gated = assembled(&[keeping(Inert::Dropped)]);
        assert_eq!(gated["rules"][0]["outcome"], json!({"droppedUnless": ["Old"]}));
        let gated = assembled(&[keeping(Inert::Rejected("no".into()))]);
        assert_eq!((&gated["rules"], &gated["valueRules"][0]["value"]), (&json!([]), &json!("New")));
    }

    #[test]
    fn what_no_gates_explain_is_unverified_at_its_topmost_path() {
        let open = |path| Finding { needs: None, ..finding("Pod", path, &[], Inert::Dropped) };
        let gated = assembled(&[open("a"), open("a[].b"), open("ab")]);
        assert_eq!(gated, json!({"rules": [], "unverified": {"v1 Pod": ["a", "ab"]}}));
    }
}
