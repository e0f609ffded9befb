use kubecompat_scenario::Scenario;
use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::schemas::{Revision, heading};

use crate::support::*;

fn compare(old: &str, new: &str) -> Revision {
    report(&with_files(&[old, new])).schemas.revisions.remove(0)
}

fn with_field(schema: &str) -> String {
    crd(&version("v1", true, &format!("{{type: object, properties: {{lid: {schema}}}}}")))
}

fn rules(revision: &Revision) -> Vec<&str> {
    revision.findings.iter().map(|finding| finding.diagnostic.code.name()).collect()
}

/// What the page shows of a manifest, without what depends on the number of writes.
fn fate(crd: &str, manifest: &str) -> (Option<String>, serde_json::Value) {
    let panel = object(&Scenario { manifest: manifest.into(), ..with_files(&[crd]) }, &[]);
    let mut reply: serde_json::Value = serde_json::from_str(&panel.reply).unwrap_or_default();
    reply["metadata"].take();
    (panel.refusal, reply)
}

#[test]
fn each_break_of_a_field_has_a_proof_that_holds() {
    let union = |most: usize| {
        format!(
            "{{type: object, required: [type], properties: {{type: {{type: string, enum: [Cork, Screw]}}, turns: {{type: integer, maximum: {most}}}}}, \
         x-kubernetes-validations: [{{rule: \"!has(self.turns) || self.type == 'Screw'\"}}]}}"
        )
    };
    let cases = [
        (
            "new-required-field",
            "{type: object}",
            "{type: object, required: [a], properties: {a: {type: string}}}",
        ),
        ("removed-field", "{type: object, properties: {a: {type: string}}}", "{type: object}"),
        ("removed-field", "{type: object, x-kubernetes-preserve-unknown-fields: true}", "{type: object}"),
        ("changed-type", "{type: string}", "{type: integer}"),
        ("changed-type", "{x-kubernetes-int-or-string: true}", "{type: integer}"),
        ("changed-type", "{type: array, items: {type: number}}", "{type: array, items: {type: integer}}"),
        ("changed-default", "{type: integer, default: 1}", "{type: integer, default: 2}"),
        ("changed-default", "{type: string}", "{type: string, default: a}"),
        ("narrowed-enum", "{type: string, enum: [a, b]}", "{type: string, enum: [a]}"),
        ("narrowed-enum", "{type: string}", "{type: string, enum: [example]}"),
        ("narrowed-bound", "{type: integer, minimum: -5}", "{type: integer, minimum: 0}"),
        (
            "narrowed-bound",
            "{type: number, maximum: 1}",
            "{type: number, maximum: 1, exclusiveMaximum: true}",
        ),
        ("narrowed-bound", "{type: string, pattern: ^a*$}", "{type: string, pattern: ^a*$, maxLength: 3}"),
        (
            "narrowed-bound",
            "{type: array, x-kubernetes-list-type: set, items: {type: string}}",
            "{type: array, x-kubernetes-list-type: set, items: {type: string}, maxItems: 2}",
        ),
        (
            "narrowed-bound",
            "{type: object, additionalProperties: {type: string}}",
            "{type: object, additionalProperties: {type: string, minLength: 1}}",
        ),
        ("narrowed-bound", &union(9), &union(3)),
        ("narrowed-validation", "{type: string}", "{type: string, format: date}"),
        ("narrowed-validation", "{type: string, pattern: '^x+$'}", "{type: string, pattern: '^x$'}"),
        (
            "narrowed-validation",
            "{type: object, properties: {a: {type: string}, b: {type: string}}}",
            "{type: object, properties: {a: {type: string}, b: {type: string}}, \
             x-kubernetes-validations: [{rule: '!(has(self.a) && has(self.b))'}]}",
        ),
        (
            "narrowed-validation",
            "{type: object, properties: {a: {type: string}, b: {type: string}}}",
            "{type: object, properties: {a: {type: string}, b: {type: string}}, \
             x-kubernetes-validations: [{rule: \"!has(self.a) || self.a != 'Wax' || has(self.b)\"}]}",
        ),
        ("narrowed-validation", "{type: string, nullable: true}", "{type: string}"),
        (
            "narrowed-validation",
            "{type: array, items: {type: string}}",
            "{type: array, items: {type: string}, x-kubernetes-list-type: set}",
        ),
    ];
    for (rule, old, new) in cases {
        let (old, new) = (with_field(old), with_field(new));
        let revision = compare(&old, &new);
        assert_eq!(rules(&revision), [rule], "{new}");
        let proof = revision.findings[0].proof.as_ref().unwrap_or_else(|| panic!("no proof: {new}"));
        let before = fate(&old, &proof.manifest);
        assert_eq!(before.0, None, "{}", proof.manifest);
        assert_ne!(before, fate(&new, &proof.manifest), "{}", proof.manifest);
    }
}

#[test]
fn a_proof_is_paid_for_once() {
    // Every sample needs mending, and the budget for that covers one proof a field but not two.
    let revision_with = |field: &str| {
        let fields: String = (0..180).map(|index| format!(", f{index}: {{type: integer{field}}}")).collect();
        with_field(&format!(
            "{{type: object, required: [type], properties: {{type: {{type: string, enum: [Cork, Screw]}}{fields}}}, \
             x-kubernetes-validations: [{{rule: \"self.type == 'Screw'\"}}]}}"
        ))
    };
    let revision = compare(&revision_with(""), &revision_with(", not: {minimum: -9}"));
    assert_eq!(revision.findings.iter().filter(|finding| finding.proof.is_some()).count(), 180);
}

#[test]
fn a_compatible_change_is_no_finding() {
    let cases = [
        (
            "{type: object}",
            "{type: object, properties: {a: {type: object, required: [b], properties: {b: {type: string}}}}}",
        ),
        ("{type: object}", "{type: object, required: [a], properties: {a: {type: string, default: a}}}"),
        (
            "{type: string, enum: [a], maxLength: 3}",
            "{type: string, enum: [a], maxLength: 2, description: new}",
        ),
        ("{type: string, allOf: [{enum: [a, b]}]}", "{type: string, enum: [a, b]}"),
        ("{type: integer}", "{type: number}"),
        ("{type: string, pattern: ^a$}", "{type: string, pattern: '^[ab]$', minLength: 0}"),
    ];
    for (old, new) in cases {
        assert_eq!(compare(&with_field(old), &with_field(new)).findings, [], "{new}");
    }
}

#[test]
fn what_cannot_be_judged_is_said() {
    let revision = compare(
        &with_field("{type: string, pattern: '^x+$'}"),
        &with_field("{type: string, pattern: '^xx*$'}"),
    );
    assert!(revision.findings.is_empty() && revision.not_checked[0].contains("pattern"), "{revision:?}");
    assert_eq!(heading(&[revision]), "1 change could not be decided");
    let refused = compare(&with_field("{type: string}"), &with_field("{}"));
    assert_says(&refused.not_checked, "refuses the new revision");
    assert_eq!(heading(&[refused]), "Nothing was compared");
}

#[test]
fn a_rule_about_updates_is_proved_by_an_update() {
    let immutable = "{type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}";
    let revision = compare(&with_field("{type: string}"), &with_field(immutable));
    let proof = revision.findings[0].proof.as_ref().unwrap();
    assert!(proof.patch.as_ref().unwrap().contains("lid:"), "{proof:?}");
    assert_says([&proof.after], "self == oldSelf");
}

#[test]
fn each_proof_fails_for_its_own_change_alone() {
    let old = "{type: object, properties: {a: {type: string, enum: [x, z]}, b: {type: integer}, id: {type: string, pattern: '^[a-f]{4}-[0-9]{2}$'}}}";
    let new = old.replace("x, z", "x").replace("integer", "integer, maximum: 5").replacen(
        "object",
        "object, required: [id]",
        1,
    );
    let revision = compare(&with_field(old), &with_field(&new));
    assert_eq!(revision.findings.len(), 3);
    for finding in &revision.findings {
        let refusal = fate(&with_field(&new), &finding.proof.as_ref().unwrap().manifest).0.unwrap();
        let named = ["spec.lid.a", "spec.lid.b", "spec.lid.id"].map(|field| refusal.contains(field));
        assert_eq!(
            named,
            ["lid.a ", "lid.b ", "lid.id "].map(|field| finding.diagnostic.message.contains(field))
        );
    }
}

#[test]
fn what_only_harms_older_clients_is_a_warning() {
    let cases = [
        ("widened-enum", "{type: string, enum: [a]}", "{type: string, enum: [a, b]}"),
        ("loosened-bound", "{type: integer, maximum: 5}", "{type: integer, maximum: 9}"),
    ];
    for (rule, old, new) in cases {
        let revision = compare(&with_field(old), &with_field(new));
        assert_eq!(rules(&revision), [rule]);
        assert_eq!(heading(&[revision]), "No breaking change found, 1 warning");
    }
    let kept = version("v1", true, "{type: object}");
    let unserved = version("v1alpha1", false, "{type: object}").replace("served: true", "served: false");
    assert_eq!(rules(&compare(&crd(&(kept.clone() + &unserved)), &crd(&kept))), ["removed-stored-version"]);
}

#[test]
fn a_change_in_many_places_is_one_finding() {
    let many = |field: &str| {
        let holders =
            ["a", "b", "c"].map(|name| format!("{name}: {{type: object, properties: {{port: {field}}}}}"));
        with_field(&format!("{{type: object, properties: {{{}}}}}", holders.join(", ")))
    };
    let revision = compare(&many("{type: integer}"), &many("{type: integer, maximum: 9}"));
    assert_eq!(rules(&revision), ["narrowed-bound"]);
    assert_says([&revision.findings[0].diagnostic.message], "The same in");
}

#[test]
fn versions_scope_and_storage() {
    let (rich, bare) = ("{type: object, properties: {lid: {type: string}}}", "{type: object}");
    let old = crd(&(version("v1", true, rich)
        + &version("v1beta1", false, bare)
        + &version("v1alpha1", false, bare)));
    let cases = [
        (crd(&(version("v1", true, rich) + &version("v1beta1", false, bare))), vec!["removed-version"]),
        (
            crd(&(version("v1", true, rich) + &version("v1alpha1", false, bare))),
            vec!["removed-version", "short-deprecation"],
        ),
        (
            old.replace("storage: true", "storage: false") + &version("v2", true, bare),
            vec!["early-storage-version", "lost-in-conversion"],
        ),
        (old.replace("Namespaced", "Cluster"), vec!["changed-scope"]),
    ];
    for (new, expected) in cases {
        let revision = compare(&old, &new);
        assert_eq!(rules(&revision), expected);
        let mut errors =
            revision.findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error);
        // A manifest does not show its scope, so that change has no proof.
        assert!(
            errors.all(|finding| finding.proof.is_some() != (expected == ["changed-scope"])),
            "{revision:?}"
        );
    }
}

#[test]
fn a_lifecycle_can_break_its_own_users() {
    let cases = [
        (0, "required: [memory]", "required: [memory, eviction]", "required-inert-field"),
        (1, "stage: Alpha, default: false", "stage: Beta, default: true", "on-too-early"),
        (
            0,
            "                tier:\n",
            "                zone: {type: string}\n                tier:\n",
            "on-too-early",
        ),
        (1, "deprecated: 1.4, removed: 1.7", "deprecated: 1.3, removed: 1.4", "short-deprecation"),
        (1, "removed: 1.7", "removed: 1.6", "short-deprecation"),
        (
            1,
            "v1: {introduced: 1.3}",
            "v1: {introduced: 1.3, deprecated: 1.3, removed: 1.9}",
            "short-deprecation",
        ),
    ];
    for (file, right, wrong, rule) in cases {
        let mut scenario = example("cache");
        let mut later = scenario.schemas.clone();
        later[file].text = later[file].text.replace(right, wrong).into();
        scenario.schemas.extend(later);
        let revision = report(&scenario).schemas.revisions.remove(0);
        let finding = revision
            .findings
            .iter()
            .rfind(|finding| finding.diagnostic.code.name() == rule)
            .unwrap_or_else(|| panic!("{wrong}: {revision:?}"));
        assert!(finding.proof.is_some(), "{wrong}");
    }
}

#[test]
fn the_example_has_its_findings_at_their_lines() {
    let revision = report(&example("backup")).schemas.revisions.remove(0);
    let places: Vec<_> = revision
        .findings
        .iter()
        .map(|finding| (finding.diagnostic.code.name(), finding.file, finding.diagnostic.location.line))
        .collect();
    assert_eq!(
        places,
        [
            ("removed-field", 0, 22),
            ("changed-default", 1, 20),
            ("narrowed-bound", 1, 20),
            ("narrowed-enum", 1, 21)
        ]
    );
}
