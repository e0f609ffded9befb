//! What the server warns of in a pod or a pod template that it accepts.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::amounts::quantity;
use super::security_annotations::{
    APPARMOR_ADVICE, CONTAINER_LISTS, SECCOMP_CONTAINER, SECCOMP_FIELD, SECCOMP_POD,
    lone_apparmor_annotations,
};
use super::{volume_claim, volume_sources};
use crate::config::behavior;
use crate::validation::{At, selectors};

const SYSCTLS: &str = "non-functional in v1.11+; use the \"sysctls\" field instead";
const RETIRED_ANNOTATIONS: [(&str, &str); 3] = [
    (
        "scheduler.alpha.kubernetes.io/critical-pod",
        "non-functional in v1.16+; use the \"priorityClassName\" field instead",
    ),
    ("security.alpha.kubernetes.io/sysctls", SYSCTLS),
    ("security.alpha.kubernetes.io/unsafe-sysctls", SYSCTLS),
];

pub fn of_pod(pod: &At) {
    let pod = pod.since(behavior::POD_WARNINGS);
    let spec = pod.get("spec");
    annotations(&pod.get("metadata.annotations"), &spec);
    for (label, place) in spec.each_entry("nodeSelector") {
        selectors::node_label_advice(&place, label).inspect(|advice| place.warn(advice));
    }
    for volume in spec.each("volumes") {
        volume_sources::warn_if_retired(&volume, false);
        overlapping_files(&volume.since(behavior::WARNS_OF_EMPTY_PROJECTIONS));
        if volume.items("projected.sources").iter().any(|source| source.lacks("")) {
            volume.since(behavior::WARNS_OF_EMPTY_PROJECTIONS).warn_plainly(&format!(
                "volume {} (Projected) has no sources provided",
                quote(volume.text("name"))
            ));
        }
        volume_claim::warn_of_fractions(
            &volume.get("ephemeral.volumeClaimTemplate.spec").since(behavior::CLAIM_WARNINGS),
        );
    }
    for (list, field, noun) in [("hostAliases", "ip", "ip"), ("imagePullSecrets", "name", "name")] {
        let mut seen = BTreeSet::new();
        for item in spec.each(list) {
            let value = item.get(field);
            value
                .when(!seen.insert(value.str().to_string()))
                .warn(&format!("duplicate {noun} {}", quote(value.str())));
            value
                .when(!value.is_set())
                .since(behavior::WARNS_OF_EMPTY_PULL_SECRET)
                .warn("invalid empty name \"\"");
        }
    }
    for container in containers(&spec) {
        let lists = [container.get("resources.limits"), container.get("resources.requests")];
        for name in ["memory", "ephemeral-storage"] {
            lists.iter().for_each(|list| fractional_bytes(&list.key(name)));
        }
        repeated_variables(&container);
    }
    ["memory", "ephemeral-storage"].iter().for_each(|name| fractional_bytes(&spec.get("overhead").key(name)));
    repeated_ports(&spec);
    let grace_period = spec.get("terminationGracePeriodSeconds");
    grace_period
        .when(grace_period.number() < 0)
        .since(behavior::WARNS_OF_NEGATIVE_GRACE_PERIODS)
        .warn("must be >= 0; negative values are invalid and will be treated as 1");
}

fn overlapping_files(volume: &At) {
    let sources = [
        ("configMap.items", "ConfigMap", Some("configMap.name")),
        ("secret.items", "Secret", Some("secret.secretName")),
        ("downwardAPI.items", "DownwardAPI", None),
    ];
    for (items, kind, name_path) in sources {
        let mut earlier: Vec<&str> = Vec::new();
        for path in volume.items(items).iter().map(|item| item.text("path").trim_end_matches('/')) {
            for other in earlier.iter().filter(|other| overlap(path, other)) {
                let name = quote(volume.text("name"));
                let source =
                    name_path.map_or(kind.into(), |path| format!("{kind} {}", quote(volume.text(path))));
                volume.warn_plainly(&format!(
                    "volume {name} ({source}): overlapping paths: {} with {}",
                    quote(path),
                    quote(other)
                ));
            }
            earlier.push(path);
        }
    }
    volume
        .when(may_overlap(volume.items("projected.sources")))
        .not_modelled("the warning for overlapping paths in a projected volume");
}

fn overlap(one: &str, other: &str) -> bool {
    let lies_in = |inner: &str, outer: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    lies_in(one, other) || lies_in(other, one)
}

/// Admission gives every Pod a projected volume, so the plain case is decided.
fn may_overlap(sources: &[Value]) -> bool {
    let mut earlier: Vec<&str> = Vec::new();
    sources.iter().any(|source| {
        let lists = ["configMap.items", "secret.items", "downwardAPI.items"].map(|list| source.items(list));
        let single = ["serviceAccountToken", "clusterTrustBundle"].map(|key| source.get(key));
        let files = lists.into_iter().flatten().chain(single.into_iter().flatten());
        source.has("podCertificate")
            || files.map(|file| file.text("path").trim_end_matches('/')).any(|path| {
                let is_taken = earlier.iter().any(|other| overlap(path, other));
                earlier.push(path);
                is_taken
            })
    })
}

fn containers<'a>(spec: &'a At) -> impl Iterator<Item = At<'a>> {
    CONTAINER_LISTS.iter().flat_map(|list| spec.each(list))
}

pub fn fractional_bytes(amount: &At) {
    if !amount.is_set() {
        return;
    }
    let mut bytes = quantity(amount.value);
    bytes.round_up(-3);
    if bytes.in_units(0).is_none() {
        amount.warn(&format!("fractional byte value {} is invalid, must be an integer", quote(amount.str())));
    }
}

fn annotations(annotations: &At, spec: &At) {
    if annotations.lacks("") {
        return;
    }
    for (key, advice) in RETIRED_ANNOTATIONS {
        annotations.key(key).optional().warn(advice);
    }
    let seccomp = match () {
        () if spec.config().has(behavior::SECCOMP_ANNOTATION_SETS_FIELD)
            && spec.config().has(behavior::SECCOMP_FIELD_SETS_ANNOTATION) =>
        {
            "deprecated since v1.19, non-functional in v1.25+; use the \"seccompProfile\" field instead"
        }
        () if spec.config().has(behavior::SECCOMP_ANNOTATION_SETS_FIELD) => {
            "deprecated since v1.19, non-functional in a future release; use the \"seccompProfile\" field instead"
        }
        () => "non-functional in v1.27+; use the \"seccompProfile\" field instead",
    };
    annotations.key(SECCOMP_POD).optional().when(!spec.has(SECCOMP_FIELD)).warn(seccomp);
    for container in containers(spec) {
        let key = format!("{SECCOMP_CONTAINER}{}", container.text("name"));
        annotations.key(&key).optional().when(!container.has(SECCOMP_FIELD)).warn(seccomp);
    }
    // In a pod none is left alone, since each was copied to its field.
    for key in lone_apparmor_annotations(annotations.value, spec.value) {
        annotations.key(&key).when(spec.config().is_on("AppArmorFields")).warn(APPARMOR_ADVICE);
    }
}

fn repeated_variables(container: &At) {
    let mut seen = BTreeSet::new();
    for variable in container.each("env") {
        let name = variable.value.text("name");
        if seen.insert(name) {
            continue;
        } else if !container.config().has(behavior::WARNS_OF_HIDDEN_VARIABLES) {
            variable.get("name").warn(&format!("duplicate name {}", quote(name)));
            continue;
        }
        // A value that builds on the earlier one is deliberate.
        let builds_on_it = variable.text("value").contains(&format!("$({name})"));
        let consequence = variable.either(
            behavior::WARNS_THAT_APPLY_DROPS_VARIABLES,
            ", which may be dropped when using apply",
            "",
        );
        variable
            .when(!builds_on_it)
            .warn(&format!("hides previous definition of {}{consequence}", quote(name)));
    }
}

fn repeated_ports(spec: &At) {
    let spec = spec.since(behavior::WARNS_OF_DUPLICATE_PORTS);
    let mut earlier: BTreeMap<(i64, &str), Vec<At>> = BTreeMap::new();
    let mut named: BTreeMap<&str, At> = BTreeMap::new();
    let containers: Vec<At> = containers(&spec).collect();
    for container in &containers {
        for port in container.each("ports") {
            let (host_ip, host_port) = (port.text("hostIP"), port.int("hostPort"));
            let as_go_prints = || {
                format!(
                    "{{Name:{} HostPort:{host_port} ContainerPort:{} Protocol:{} HostIP:{host_ip}}}",
                    port.text("name"),
                    port.int("containerPort"),
                    port.text("protocol")
                )
            };
            if !host_ip.is_empty() && host_port == 0 {
                port.warn(&format!("hostIP set without hostPort: {}", as_go_prints()));
            }
            let others = earlier.entry((port.int("containerPort"), port.value.text("protocol"))).or_default();
            for place in others.iter() {
                let (other_ip, other_port) = (place.text("hostIP"), place.int("hostPort"));
                if other_ip == host_ip && other_port == host_port {
                    port.warn(&format!("duplicate port definition with {place}"));
                } else if host_port == 0 || other_port == 0 {
                    port.warn(&format!("overlapping port definition with {place}"));
                } else if other_port == host_port && host_ip.is_empty() != other_ip.is_empty() {
                    port.warn(&format!("dangerously ambiguous port definition with {place}"));
                }
            }
            others.push(port);
            let Some(name) = port.value.at("name").as_str() else { continue };
            let first = named.entry(name).or_insert(port);
            if !std::ptr::eq(first.value, port.value) {
                port.since(behavior::WARNS_OF_DUPLICATE_PORT_NAMES).warn(&format!(
                    "duplicate port name {} with {first}, services and probes that select ports by name will use {first}",
                    quote(name)
                ));
            }
        }
    }
}
