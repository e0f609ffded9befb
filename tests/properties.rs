//! Seeded checks of what must hold for any input.

use std::fs;
use std::sync::Arc;

use fastrand::Rng;
use kubecompat_analysis::convert::{self, Converted};
use kubecompat_document::diff::{self, Marked};
use kubecompat_document::{emit, json, yaml};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::kinds;
use kubecompat_engine::release::{Release, history};
use kubecompat_engine::schema::{self, Form, Opaque, Shape, TypeGraph};
use kubecompat_engine::server::{Body, Request, YAML, openapi};
use kubecompat_meta::{Gvk, Path, Quantity};
use serde_json::{Value, json};

const PIECES: [&str; 30] = [
    "a",
    "name",
    "no",
    "1",
    "0x1f",
    "1e3",
    "~",
    " ",
    "\n",
    "\t",
    ": ",
    " #",
    "- ",
    "-",
    "'",
    "\"",
    "\\",
    "{",
    "[",
    "&",
    "|",
    "<<",
    "---",
    "é",
    "😀",
    "\u{85}",
    "\u{feff}",
    "2024-01-01",
    "?",
    "%",
];

fn text(random: &mut Rng) -> String {
    (0..random.usize(..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn value(random: &mut Rng, depth: usize) -> Value {
    match random.u8(..if depth == 0 { 4 } else { 8 }) {
        0 => [json!(null), json!(true), json!(-7), json!(1.5)][random.usize(..4)].clone(),
        1..4 => text(random).into(),
        4..6 => (0..random.usize(..4)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.usize(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
    }
}

#[test]
fn printed_text_reads_back_as_the_same_value() {
    let mut random = Rng::with_seed(1);
    for _ in 0..3000 {
        let original = json!({"root": value(&mut random, 3)});
        let printed = emit::yaml(&original);
        assert_eq!(
            yaml::parse_first(&printed).map(|read| read.root.to_value()),
            Ok(original.clone()),
            "{printed}"
        );
        assert_eq!(json::parse(&format!("{original:#}")).map(|read| read.root.to_value()), Ok(original));
    }
}

#[test]
fn a_float_keeps_its_last_digit() {
    for text in ["3e72", "2.9999999999999996e+72", "1.7976931348623157e308", "0.30000000000000004"] {
        assert_eq!(json::parse(text).unwrap().root.to_value().as_f64(), text.parse().ok());
    }
}

#[test]
fn a_diff_without_its_removed_lines_is_the_new_object() {
    let mut random = Rng::with_seed(2);
    for _ in 0..2000 {
        let [old, new] = [(); 2]
            .map(|()| json!({"a": value(&mut random, 3), "b": [{"name": "x", "c": value(&mut random, 1)}]}));
        let kept =
            diff::marked_lines(&old, &new, &diff::between(&old, &new)).into_iter().filter_map(|marked| {
                match marked {
                    Marked::Same(line) | Marked::Added(line, _) => Some(line.text + "\n"),
                    Marked::Removed(..) => None,
                }
            });
        assert_eq!(kept.collect::<String>(), emit::yaml(&new));
    }
}

#[test]
fn a_canonical_quantity_keeps_its_value() {
    let mut random = Rng::with_seed(3);
    for _ in 0..5000 {
        let suffix = ["", "n", "m", "k", "G", "Ki", "Mi", "Ti", "e2", "e-4"][random.usize(..10)];
        let written = format!("{}.{}{suffix}", random.i32(-5000..5000), random.u32(..1000));
        let quantity = Quantity::parse(&written).unwrap();
        assert_eq!(Quantity::parse(&quantity.to_string()), Ok(quantity), "{written}");
    }
}

fn cluster(version: &str) -> Cluster {
    let release =
        Release::parse(&fs::read_to_string(format!("crates/releases/data/{version}.json")).unwrap()).unwrap();
    Cluster::new(Arc::new(Config::start(Arc::new(release), &[]).unwrap()))
}

#[test]
fn every_recorded_release_serves_discovery() {
    assert!(history::recorded().releases.len() >= 20);
    for version in &history::recorded().releases {
        let reply = cluster(&version.to_string()).send(&Request::get("/apis/apps"));
        assert_eq!(reply.body["preferredVersion"]["version"], "v1", "{version}");
    }
}

#[test]
fn warn_and_ignore_store_the_same_object_whatever_the_damage() {
    let manifest = "metadata: {name: till}\nspec:\n  containers:\n  - name: a\n    image: till:2\n    ports: [{containerPort: 80}]\n    resources: {limits: {cpu: 1}}\n";
    let (mut random, mut cluster) = (Rng::with_seed(4), cluster("1.34"));
    let mut accepted = 0;
    for _ in 0..1500 {
        let mut damaged = manifest.to_string();
        damaged.insert_str(random.usize(..manifest.len()), &text(&mut random));
        let [warned, ignored] = ["Warn", "Ignore"].map(|mode| {
            let url = format!("/api/v1/namespaces/default/pods?dryRun=All&fieldValidation={mode}");
            cluster.send(&Request {
                method: "POST",
                body: Body::Text { content_type: YAML, text: &damaged },
                ..Request::get(&url)
            })
        });
        assert_eq!(warned.body, ignored.body, "{damaged}");
        accepted += usize::from(warned.status == 201);
    }
    assert!(accepted > 300, "only {accepted} objects were accepted");
}

#[test]
fn deep_nesting_is_refused_rather_than_overflowing_the_stack() {
    let deep = "[".repeat(100_000);
    assert!(json::parse(&deep).unwrap_err().own_limit);
    assert!(yaml::parse_first(&deep).is_err());
}

fn typed_value(random: &mut Rng, graph: &TypeGraph, shape: &Shape, depth: usize) -> Value {
    match graph.resolve(shape) {
        Shape::Bool => random.bool().into(),
        Shape::Int32 | Shape::Int64 | Shape::Float => random.i64(0..3).into(),
        Shape::Bytes => "YQ==".into(),
        Shape::List(item) => {
            (0..random.usize(..3).min(depth)).map(|_| typed_value(random, graph, item, depth - 1)).collect()
        }
        Shape::Map(entry) => json!({"cpu": typed_value(random, graph, entry, depth.saturating_sub(1))}),
        Shape::Named(id) => match &graph.get(*id).body {
            schema::Body::Struct(fields) => {
                let chosen: Vec<_> = fields
                    .iter()
                    .filter(|field| depth > 0 && (field.name == "spec" || random.bool()))
                    .collect();
                chosen
                    .iter()
                    .map(|field| (&field.name, typed_value(random, graph, &field.shape, depth - 1)))
                    .collect()
            }
            schema::Body::Opaque(Opaque::Quantity | Opaque::IntOrString) => "1".into(),
            _ => Value::Null,
        },
        _ => ["", "a", "None", "NodePort", "RollingUpdate", "Always", "a:latest"][random.usize(..7)].into(),
    }
}

#[test]
fn defaulting_twice_is_defaulting_once() {
    let mut random = Rng::with_seed(6);
    for version in ["1.17", "1.25", "1.34"] {
        let config = Arc::clone(cluster(version).config());
        for (kind, id) in config.served_apis().flat_map(|api| openapi::served_kinds(&config, api)) {
            for _ in 0..8 {
                let mut once = typed_value(&mut random, config.types(), &Shape::Named(id), 7);
                schema::conform(config.types(), id, &mut once, Form::Memory);
                kinds::apply_defaults(&config, id, &mut once);
                let mut twice = once.clone();
                kinds::apply_defaults(&config, id, &mut twice);
                assert!(once == twice, "{kind} on {version}: {:?}", diff::between(&once, &twice).added);
            }
        }
    }
}

/// Without zero values, which a server cannot tell from fields that are unset.
fn without_zeros(value: Value) -> Option<Value> {
    match value {
        Value::Array(items) => Some(items.into_iter().filter_map(without_zeros).collect()),
        Value::Object(members) => Some(
            members.into_iter().filter_map(|(name, member)| Some((name, without_zeros(member)?))).collect(),
        ),
        scalar => Some(scalar),
    }
    .filter(|value| ![json!(null), json!(0), json!(false), json!(""), json!([]), json!({})].contains(value))
}

fn converted(cluster: &Cluster, object: &Value, to: &Gvk) -> Converted {
    let document = json::parse(&object.to_string()).unwrap();
    convert::convert(cluster.config(), cluster, &document, &to.group_version).unwrap()
}

#[test]
fn a_built_in_kind_loses_on_the_way_there_and_back_only_what_is_reported() {
    let (mut random, mut trips, mut losses) = (Rng::with_seed(7), 0, 0);
    for version in ["1.17", "1.21", "1.25", "1.34"] {
        let cluster = cluster(version);
        let config = cluster.config();
        let mut known = Vec::new();
        for (api, resources) in config.apis() {
            let main = resources.filter(|(resource, _)| resource.subresource().is_none());
            known.extend(main.map(|(resource, _)| api.kind_of(resource)));
        }
        let pairs = known.iter().flat_map(|from| known.iter().map(move |to| (from, to)));
        for (from, to) in pairs.filter(|(from, to)| from != to && kinds::share_hub(from, to)) {
            for _ in 0..3 {
                let shape = Shape::Named(config.release.type_of(from).unwrap());
                let mut written =
                    without_zeros(typed_value(&mut random, config.types(), &shape, 6)).unwrap_or_default();
                written["apiVersion"] = from.group_version.to_string().into();
                written["kind"] = from.kind.as_str().into();
                written["metadata"] = json!({"name": "a"});

                let there = converted(&cluster, &written, to);
                let back = converted(&cluster, &there.object, from).object;
                let reported: Vec<_> =
                    there.lost.iter().map(|loss| Path::parse(loss.split(' ').next().unwrap())).collect();
                for gone in diff::between(&written, &back).removed {
                    let is_reported =
                        reported.iter().any(|path| gone.starts_with(path) || path.starts_with(&gone));
                    assert!(is_reported, "{gone} of {written} by way of {to} on {version}: {:?}", there.lost);
                    losses += 1;
                }
                trips += 1;
            }
        }
    }
    assert!(trips > 500 && losses > 25, "{trips} trips lost {losses} fields");
}
