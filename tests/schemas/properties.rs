//! Seeded checks on random pairs of schemas.

use std::collections::BTreeSet;

use fastrand::Rng;
use kubecompat_analysis::Analyzer;
use kubecompat_scenario::Scenario;
use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery, Question};
use kubecompat_scenario::report::Panel;
use serde_json::{Value, json};

use crate::support::*;

/// A name has one type in every schema, so that two versions differ only in which fields they have.
fn schema(random: &mut Rng, depth: usize) -> Value {
    let mut properties = json!({});
    for name in ["text", "count", "inner", "list", "map"] {
        properties[name] = match name {
            _ if random.u8(..4) == 0 => continue,
            "text" => json!({"type": "string"}),
            "count" => json!({"type": "integer"}),
            _ if depth == 0 => continue,
            "inner" => schema(random, depth - 1),
            "list" => json!({"type": "array", "items": schema(random, depth - 1)}),
            _ => json!({"type": "object", "additionalProperties": schema(random, depth - 1)}),
        };
    }
    let mut schema = json!({"type": "object", "properties": properties});
    if random.u8(..6) == 0 {
        schema["x-kubernetes-preserve-unknown-fields"] = true.into();
    }
    schema
}

fn fullest(schema: &Value) -> Value {
    match (schema["type"].as_str().unwrap(), schema["properties"].as_object()) {
        ("string", _) => json!("a"),
        ("integer", _) => json!(1),
        ("array", _) => json!([fullest(&schema["items"])]),
        (_, Some(properties)) => properties.iter().map(|(name, inner)| (name, fullest(inner))).collect(),
        _ => json!({"key": fullest(&schema["additionalProperties"])}),
    }
}

fn missing(sent: &Value, returned: &Value, path: String, found: &mut BTreeSet<String>) {
    match sent {
        _ if returned.is_null() => drop(found.insert(path)),
        Value::Array(items) => missing(&items[0], &returned[0], format!("{path}[0]"), found),
        Value::Object(members) => members
            .iter()
            .for_each(|(name, inner)| missing(inner, &returned[name], format!("{path}.{name}"), found)),
        _ => assert_eq!(sent, returned),
    }
}

#[test]
fn the_way_to_storage_and_back_loses_just_what_is_reported() {
    let (mut random, mut analyzer, mut losses) = (Rng::with_seed(5), Analyzer::default(), 0);
    analyzer.load_release(&release_file("1.34")).unwrap();
    for _ in 0..40 {
        let [stored, written] = [(); 2].map(|()| schema(&mut random, 2));
        let versions = version("v1", true, &stored.to_string()) + &version("v2", false, &written.to_string());
        let object = json!({"apiVersion": "example.com/v2", "kind": "Jar", "metadata": {"name": "a"}, "spec": fullest(&written)});
        let scenario = Scenario { manifest: object.to_string(), ..with_files(&[&crd(&versions)]) };
        let question =
            Question { scenario, panel: PanelQuery::Object(ObjectQuery::default()), ..Question::default() };
        let report = analyzer.answer(&question).unwrap();
        let Some(Panel::Object(panel)) = &report.panel else { panic!() };

        let mut lost = BTreeSet::new();
        missing(
            &object["spec"],
            &serde_json::from_str::<Value>(&panel.reply).unwrap()["spec"],
            "spec".into(),
            &mut lost,
        );
        let dropped = report.problems.iter().filter(|problem| problem.severity == Severity::Dropped);
        assert_eq!(
            dropped.map(|problem| problem.message.split(' ').next().unwrap().into()).collect::<BTreeSet<_>>(),
            lost,
            "{versions}"
        );
        let listed = &report.schemas.files[0].crds[0].versions[0].loses;
        assert_eq!(
            listed
                .iter()
                .map(|path| path.replace("map[]", "map.key").replace("[]", "[0]"))
                .collect::<BTreeSet<_>>(),
            lost,
            "{versions}"
        );
        losses += lost.len();
    }
    assert!(losses > 40, "only {losses} fields were lost");
}
