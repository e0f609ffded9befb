//! Seeded histories in which several managers write to one object, in every way that there is.

use anyhow::Result;
use fastrand::Rng;
use kubecompat_document::{Json, JsonMut, emit, yaml};
use kubecompat_engine::server::{APPLY_PATCH, JSON, MANAGED_FIELDS, MERGE_PATCH};
use kubecompat_meta::Version;
use serde_json::{Value, json};

use super::client::Client;
use super::compare::{Answer, Gravity, compare};
use super::{Options, config};
use crate::record::server::Storage;

const MANAGERS: [&str; 3] = ["deployer", "operator", "kubectl"];
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldManager=installer";

struct Write {
    method: &'static str,
    url: String,
    content_type: &'static str,
    body: Value,
}

pub fn run(releases: &[Version], count: usize, options: &Options) -> Result<()> {
    let subjects = yaml::parse_first(include_str!("subjects.yaml"))
        .map_err(|error| anyhow::anyhow!(error.message))?
        .root
        .to_value();
    let mut rows = Vec::new();
    for version in releases {
        let (config, storage) = (config(*version, &options.flags)?, Storage::start()?);
        let mut clients = [options.real_server(*version, &storage)?, Client::of_engine(&config)];
        for client in &mut clients {
            client.send("POST", CRDS, JSON, &subjects.at("crd").to_string())?;
        }
        // A server takes a moment to serve a new CRD.
        std::thread::sleep(std::time::Duration::from_secs(3));
        let mut random = Rng::with_seed(options.seed ^ u64::from(version.minor) << 32);
        let (mut writes, mut conflicts, mut differing) = (0, 0, 0);
        for number in 0..count {
            let kind = pick(&mut random, subjects.items("kinds"));
            let history = history(&mut random, kind, &format!("h{number}"));
            let (statuses, disagreement) = replay(&history, &mut clients)?;
            writes += statuses.len();
            conflicts += statuses.iter().filter(|status| **status == 409).count();
            differing += usize::from(disagreement.is_some());
            if let Some(details) = disagreement.filter(|_| differing <= options.show) {
                println!("{version} history {number}: {details}");
                history
                    .iter()
                    .take(statuses.len())
                    .for_each(|write| println!("    {} {} {}", write.method, write.url, write.body));
            }
        }
        let share = 100.0 * (count - differing) as f64 / count.max(1) as f64;
        rows.push(format!("| {version} | {count} | {writes} | {conflicts} | {share:.1}% |"));
    }
    println!(
        "| Release | Histories | Writes | Conflicts | Agree |\n|---|---|---|---|---|\n{}",
        rows.join("\n")
    );
    Ok(())
}

/// The real statuses up to the first disagreement, and that. Only the messages of a 422 may differ.
fn replay(history: &[Write], [server, engine]: &mut [Client; 2]) -> Result<(Vec<u16>, Option<String>)> {
    let mut statuses = Vec::new();
    for Write { method, url, content_type, body } in history {
        let text = if *content_type == APPLY_PATCH { emit::yaml(body) } else { body.to_string() };
        let real = Answer::of(&server.send(method, url, content_type, &text)?);
        let modelled = Answer::of(&engine.send(method, url, content_type, &text)?);
        statuses.push(real.status);
        if let Some(found) =
            compare(&real, &modelled).filter(|found| found.gravity != Gravity::Wording || real.status != 422)
        {
            return Ok((statuses, Some(found.details)));
        }
    }
    Ok((statuses, None))
}

pub fn pick<'a, T>(random: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[random.usize(..choices.len())]
}

fn history(random: &mut Rng, kind: &Value, name: &str) -> Vec<Write> {
    let write = |index: usize| {
        let version = pick(random, kind.items("versions"));
        let collection = format!("{}/namespaces/default/{}", version.text("prefix"), kind.text("plural"));
        let (object, query) =
            (format!("{collection}/{name}"), format!("?fieldManager={}", pick(random, &MANAGERS)));
        let heading = json!({"apiVersion": version.at("apiVersion"), "kind": kind.at("kind"), "metadata": {"name": name}});
        let force = if random.u8(..3) == 0 { "&force=true" } else { "" };
        let mut draw = |is_whole: bool, parts: &str| {
            let mut body = heading.clone();
            if is_whole {
                add(&mut body, kind.at("base"));
            }
            let all: Vec<&Value> = kind.items(parts).iter().chain(version.items(parts)).collect();
            (0..random.usize(..5))
                .filter(|_| !all.is_empty())
                .for_each(|_| add(&mut body, all[random.usize(..all.len())]));
            body
        };
        let (whole, partial, status) = (draw(true, "parts"), draw(false, "parts"), draw(false, "statuses"));
        let scale = json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": name}, "spec": {"replicas": 10 + index}});
        let mut cleared = json!({});
        cleared.set(MANAGED_FIELDS, json!([{}]));
        let (method, url, content_type, body) =
            match if index == 0 { random.u8(..3) } else { random.u8(1..16) } {
                0 => ("POST", collection + &query, JSON, whole),
                1..=5 => ("PATCH", object + &query + force, APPLY_PATCH, whole),
                6 if !kind.is_true("isCustom") => ("PUT", object + &query, JSON, whole),
                7..=9 => ("PATCH", object + &query, MERGE_PATCH, partial),
                10 if kind.has("statuses") => {
                    ("PATCH", object + "/status" + &query + force, APPLY_PATCH, status)
                }
                11 if kind.has("statuses") => ("PATCH", object + "/status" + &query, MERGE_PATCH, status),
                12 if kind.is_true("scales") && !kind.is_true("isCustom") && random.bool() => {
                    ("PATCH", object + "/scale" + &query + force, APPLY_PATCH, scale)
                }
                12 if kind.is_true("scales") => ("PATCH", object + "/scale" + &query, MERGE_PATCH, scale),
                13 if random.u8(..3) == 0 => ("PATCH", object + &query, MERGE_PATCH, cleared),
                _ => ("PATCH", object + &query + force, APPLY_PATCH, partial),
            };
        Write { method, url, content_type, body }
    };
    (0..6).map(write).collect()
}

/// Items of one name become one, and a list gains the others.
pub fn add(whole: &mut Value, part: &Value) {
    match (whole, part) {
        (_, Value::Null) => {}
        (Value::Object(members), Value::Object(added)) => {
            added.iter().for_each(|(name, member)| add(members.entry(name).or_insert(Value::Null), member))
        }
        (Value::Array(items), Value::Array(added)) => {
            for item in added {
                match items
                    .iter_mut()
                    .find(|own| *own == item || (item.has("name") && own.at("name") == item.at("name")))
                {
                    Some(own) => add(own, item),
                    None => items.push(item.clone()),
                }
            }
        }
        (whole, _) => whole.clone_from(part),
    }
}
