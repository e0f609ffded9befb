//! PodSecurity: the standard that a namespace's labels ask of its Pods.

mod checks;
mod violation;

use std::collections::BTreeMap;
use std::fmt;

use checks::violations;
use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError, Order, Path, Status};
use serde_json::Value;
use violation::Violation;

use super::workload::template_path;
use super::{Attempt, Effect, Objection};
use crate::config::{Config, behavior};

const PLUGIN: &str = "PodSecurity";
const LABEL: &str = "pod-security.kubernetes.io/";

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Level {
    #[default]
    Privileged,
    Baseline,
    Restricted,
}

const LEVELS: [(&str, Level); 3] =
    [("privileged", Level::Privileged), ("baseline", Level::Baseline), ("restricted", Level::Restricted)];

#[derive(Clone, Copy, Default, PartialEq)]
struct Standard {
    level: Level,
    /// The minor version that it is pinned to, if it is not `latest`.
    pinned: Option<u32>,
}

impl Standard {
    /// The minor version whose checks run.
    fn minor(self, config: &Config) -> u32 {
        let binary = config.release.behaves_as();
        let latest = if config.has(behavior::POD_SECURITY_FOLLOWS_EMULATION) {
            config.emulated.min(binary)
        } else {
            binary
        };
        self.pinned.unwrap_or(u32::MAX).min(latest.minor)
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = LEVELS.iter().find(|(_, level)| *level == self.level).map_or("", |(name, _)| name);
        match self.pinned {
            Some(minor) => write!(f, "\"{level}:v1.{minor}\""),
            None => write!(f, "\"{level}:latest\""),
        }
    }
}

struct Labels {
    enforce: Standard,
    warn: Standard,
    errors: Vec<FieldError>,
}

impl Labels {
    fn of(config: &Config, namespace: &Value) -> Self {
        let label = |name: &str| namespace.entry_of("metadata.labels", &[LABEL, name].concat());
        let mut errors = Vec::new();
        let mut invalid = |name: &str, why| {
            let field = format!("metadata.labels[{LABEL}{name}]");
            errors.push(FieldError::new(Fault::Invalid, &field, label(name).map(quote), why));
        };
        let [enforce, _, mut warn] = ["enforce", "audit", "warn"].map(|mode| {
            let level = label(mode).map(|text| LEVELS.into_iter().find(|(name, _)| *name == text));
            if level == Some(None) {
                invalid(mode, "must be one of privileged, baseline, restricted");
            }
            let version = format!("{mode}-version");
            let minor = |text: &str| {
                text.strip_prefix("v1.")?.parse::<u32>().ok().filter(|minor| text == format!("v1.{minor}"))
            };
            let pinned = label(&version).filter(|text| *text != "latest").map(minor);
            if pinned == Some(None) {
                invalid(&version, "must be \"latest\" or \"v1.x\"");
            }
            let when_invalid = if mode == "enforce" { Level::Restricted } else { Level::Privileged };
            let level = level.map(|found| found.map_or(when_invalid, |(_, level)| level));
            Standard { level: level.unwrap_or_default(), pinned: pinned.flatten() }
        });
        if label("warn").is_none() && config.has(behavior::POD_SECURITY_WARNS_AS_IT_ENFORCES) {
            warn = Standard {
                level: enforce.level,
                ..if label("warn-version").is_some() { warn } else { enforce }
            };
        }
        Self { enforce, warn, errors }
    }
}

pub fn validate(attempt: &Attempt, hub: &Value) -> Result<(), Status> {
    let (config, template) =
        (attempt.config(), template_path(&attempt.request.target).filter(|path| hub.has(path)));
    if !config.is_on(PLUGIN) {
        return Ok(());
    } else if attempt.writes("Namespace") {
        return validate_namespace(attempt, hub);
    }
    let is_judged = attempt.writes("Pod") && attempt.old.is_none_or(|old| images(old).ne(images(hub)));
    if !is_judged && template.is_none() {
        return Ok(());
    }
    let Labels { enforce, warn, .. } = Labels::of(config, &attempt.world.namespace(attempt.namespace())?);
    let template = template.unwrap_or_default();
    if let Some(details) =
        is_judged.then(|| judge(attempt, hub, template, enforce, Effect::Refuses)).flatten()
    {
        return Err(attempt.forbidden(hub, &format!("violates PodSecurity {enforce}: {details}")));
    } else if let Some(details) = judge(attempt, hub, template, warn, Effect::Warns) {
        attempt.warn(format!("would violate PodSecurity {warn}: {details}"));
    }
    Ok(())
}

/// An update that changes none of them is let through.
fn images(pod: &Value) -> impl Iterator<Item = &str> {
    let lists = ["spec.initContainers", "spec.containers", "spec.ephemeralContainers"];
    lists.into_iter().flat_map(|list| pod.items(list)).map(|container| container.text("image"))
}

/// The server's words for what the Pod at `template` violates, if anything.
fn judge(
    attempt: &Attempt,
    hub: &Value,
    template: &str,
    standard: Standard,
    effect: Effect,
) -> Option<String> {
    let found = violations(attempt.config(), standard, hub.at(template));
    let within = |path: &Path| Path([Path::parse(template).0, path.0.clone()].concat());
    let verb = if effect == Effect::Warns { "would violate" } else { "violates" };
    for violation in &found {
        let objections = violation.faults.iter().map(|fault| Objection {
            plugin: PLUGIN,
            path: within(&fault.path),
            message: format!("{verb} PodSecurity {standard}: {violation}"),
            effect,
            mend: fault.mend.as_ref().map(|(path, value)| (within(path), value.clone())),
        });
        attempt.world.trace.record(|log| log.objections.extend(objections));
    }
    (!found.is_empty()).then(|| found.iter().map(Violation::to_string).collect::<Vec<_>>().join(", "))
}

fn validate_namespace(attempt: &Attempt, namespace: &Value) -> Result<(), Status> {
    let (config, name) = (attempt.config(), namespace.text("metadata.name"));
    let (new, old) = (Labels::of(config, namespace), attempt.old.map(|old| Labels::of(config, old)));
    if !new.errors.is_empty() && old.as_ref().is_none_or(|old| old.errors != new.errors) {
        return Err(Status::invalid("", "Namespace", name, new.errors));
    } else if old
        .is_none_or(|old| old.enforce.pinned == new.enforce.pinned && old.enforce.level >= new.enforce.level)
    {
        return Ok(());
    }
    let mut pods_by_reasons: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for pod in attempt.world.list(&format!("pods/{name}")) {
        let reasons: Vec<String> =
            violations(config, new.enforce, pod).into_iter().map(|found| found.reason).collect();
        if !reasons.is_empty() {
            pods_by_reasons.entry(reasons.join(", ")).or_default().push(pod.text("metadata.name"));
        }
    }
    let line = |(reasons, pods): (String, Vec<&str>)| match pods.as_slice() {
        [first, _] => format!("{first} (and 1 other pod): {reasons}"),
        [first, others @ ..] if !others.is_empty() => {
            format!("{first} (and {} other pods): {reasons}", others.len())
        }
        _ => format!("{}: {reasons}", pods.concat()),
    };
    let mut lines: Vec<String> = pods_by_reasons.into_iter().map(line).collect();
    lines.order_by_key(String::clone);
    let heading = format!(
        "existing pods in namespace {} violate the new PodSecurity enforce level {}",
        quote(name),
        new.enforce
    );
    for warning in (!lines.is_empty()).then_some(heading).into_iter().chain(lines) {
        attempt.object(PLUGIN, Path::parse("metadata.labels"), warning.clone(), Effect::Warns);
        attempt.warn(warning);
    }
    Ok(())
}
