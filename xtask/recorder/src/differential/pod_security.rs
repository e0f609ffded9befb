//! Seeded Pods and Deployments, in namespaces with every level, mode and pinned version of Pod Security.

use anyhow::Result;
use fastrand::Rng;
use kubecompat_document::{Json, JsonMut, yaml};
use kubecompat_engine::server::JSON;
use kubecompat_meta::Version;
use serde_json::{Value, json};

use super::client::Client;
use super::compare::{Answer, Gravity, compare};
use super::histories::{add, pick};
use super::{Options, config};
use crate::record::server::Storage;

const NAMESPACES: usize = 120;

pub fn run(releases: &[Version], count: usize, options: &Options) -> Result<()> {
    let parts = yaml::parse_first(include_str!("pod_parts.yaml"))
        .map_err(|error| anyhow::anyhow!(error.message))?
        .root
        .to_value();
    let mut rows = Vec::new();
    for version in releases {
        let (config, storage) = (config(*version, &options.flags)?, Storage::start()?);
        let mut clients = [options.real_server(*version, &storage)?, Client::of_engine(&config)];
        let mut random = Rng::with_seed(options.seed ^ u64::from(version.minor) << 32);
        let namespaces: Vec<Value> = (0..NAMESPACES).map(|number| namespace(&mut random, number)).collect();
        for (client, namespace) in namespaces.iter().flat_map(|namespace| [(0, namespace), (1, namespace)]) {
            clients[client].send("POST", "/api/v1/namespaces", JSON, &namespace.to_string())?;
        }
        let (mut refused, mut warned, mut differing) = (0, 0, 0);
        for _ in 0..count {
            let namespace = pick(&mut random, &namespaces);
            let (url, object) = subject(&mut random, &parts, namespace.text("metadata.name"));
            let [real, modelled] =
                clients.each_mut().map(|client| client.send("POST", &url, JSON, &object.to_string()));
            let (real, modelled) = (Answer::of(&real?), Answer::of(&modelled?));
            refused += usize::from(real.status == 403);
            warned += usize::from(real.messages.iter().any(|message| message.contains("would violate")));
            // The words of plain validation have a run of their own.
            if let Some(found) = compare(&real, &modelled)
                .filter(|found| found.gravity != Gravity::Wording || real.status != 422)
            {
                differing += 1;
                if differing <= options.show {
                    println!(
                        "{version} {}: {}\n    {object}",
                        namespace.at("metadata.labels"),
                        found.details
                    );
                }
            }
        }
        let share = 100.0 * (count - differing) as f64 / count.max(1) as f64;
        rows.push(format!("| {version} | {count} | {refused} | {warned} | {share:.2}% |"));
    }
    println!(
        "| Release | Objects | Refused | Warned of | Agree |\n|---|---|---|---|---|\n{}",
        rows.join("\n")
    );
    Ok(())
}

fn namespace(random: &mut Rng, number: usize) -> Value {
    let mut namespace = json!({"metadata": {"name": format!("n{number}")}});
    for mode in ["enforce", "warn"] {
        let key = format!("pod-security.kubernetes.io/{mode}");
        let level = pick(
            random,
            &[
                None,
                Some("privileged"),
                Some("baseline"),
                Some("baseline"),
                Some("restricted"),
                Some("restricted"),
            ],
        );
        namespace.set_entry("metadata.labels", &key, *level);
        let minor = if random.bool() { random.u32(18..40) } else { random.u32(..25) };
        let version = pick(
            random,
            &[None, Some("latest".into()), Some(format!("v1.{minor}")), Some(format!("v1.{minor}"))],
        )
        .clone();
        namespace.set_entry("metadata.labels", &format!("{key}-version"), version);
    }
    namespace
}

fn subject(random: &mut Rng, parts: &Value, namespace: &str) -> (String, Value) {
    let is_hardened = random.bool();
    let mut draw = |mut whole: Value, list: &str| {
        if is_hardened {
            add(&mut whole, parts.at("hardened").at(list));
        }
        (0..random.usize(..3)).for_each(|_| add(&mut whole, pick(random, parts.items(list))));
        whole
    };
    let mut pod = draw(json!({"metadata": {"name": "p", "labels": {"app": "p"}}}), "pods");
    let [app, agent, setup] =
        ["app", "agent", "setup"].map(|name| draw(json!({"name": name, "image": "i"}), "containers"));
    pod.set("spec.containers", if random.bool() { vec![app] } else { vec![app, agent] });
    pod.set("spec.initContainers", (random.u8(..3) == 0).then(|| vec![setup]));
    if random.u8(..4) > 0 {
        return (format!("/api/v1/namespaces/{namespace}/pods?dryRun=All&fieldManager=tester"), pod);
    }
    let deployment = json!({"metadata": {"name": "p"}, "spec": {"selector": {"matchLabels": {"app": "p"}}, "template": pod}});
    (format!("/apis/apps/v1/namespaces/{namespace}/deployments?dryRun=All&fieldManager=tester"), deployment)
}
