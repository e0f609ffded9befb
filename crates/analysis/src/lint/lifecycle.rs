//! What breaks between the releases of one lifecycle.

use std::sync::Arc;

use kubecompat_engine::config::Config;
use kubecompat_engine::custom::lifecycle::{Gate, Lifecycle, VersionLife};
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_meta::{GroupVersion, Level, Path, Segment, Version};
use kubecompat_scenario::diagnostic::Code;
use kubecompat_scenario::schemas::{Finding, Proof};

use super::finding;
use super::trial::Trial;
use crate::schemas::library::{Library, Source};

/// How many releases a beta version is served after it is deprecated.
const BETA_NOTICE: usize = 3;

pub fn lifecycle_findings(library: &Library, base: &Arc<Config>, source: &Source) -> Vec<Finding> {
    let Some((lifecycle, place)) = &source.lifecycle else { return Vec::new() };
    let history = History { base, source, lifecycle };
    let mut findings = Vec::new();
    for life in &lifecycle.versions {
        let Some((message, proof)) = history.short_deprecation(life) else { continue };
        let path = Path::parse("versions").field(&life.name).field("removed");
        findings.push(finding(library, place, &path, Code::ShortDeprecation, message, proof));
    }
    for gate in &lifecycle.gates {
        for (index, field) in gate.fields.iter().enumerate() {
            let path = Path::parse("gates").field(&gate.name).field("fields").index(index);
            let found = [
                (Code::RequiredInertField, history.required_inert(gate, field)),
                (Code::OnTooEarly, history.on_too_early(gate, field)),
            ];
            for (rule, (message, proof)) in found.into_iter().filter_map(|(rule, found)| Some((rule, found?)))
            {
                findings.push(finding(library, place, &path, rule, message, proof));
            }
        }
    }
    findings
}

struct History<'a> {
    base: &'a Arc<Config>,
    source: &'a Source,
    lifecycle: &'a Lifecycle,
}

type Found = Option<(String, Option<Proof>)>;

fn labelled(proof: Proof, before: &str, after: &str) -> Proof {
    Proof {
        before: format!("{before}: {}", proof.before),
        after: format!("{after}: {}", proof.after),
        ..proof
    }
}

impl History<'_> {
    fn trial(&self, release: Version, gate_on: Option<&str>) -> Option<Trial> {
        Trial::at(self.base, self.source, release, gate_on).ok()
    }

    /// Releases that are only planned are counted by their minor numbers.
    fn releases_between(&self, first: Version, end: Version) -> usize {
        let listed =
            self.lifecycle.versions_released().filter(|release| (first..end).contains(release)).count();
        let last = self.lifecycle.versions_released().next_back().unwrap_or(first);
        listed + end.minor.saturating_sub(first.minor.max(last.minor.saturating_add(1))) as usize
    }

    fn short_deprecation(&self, life: &VersionLife) -> Found {
        let (name, removed) = (&life.name, life.removed?);
        let notice = life.deprecated.map_or(0, |deprecated| self.releases_between(deprecated, removed));
        let is_same_major = life.deprecated.unwrap_or(removed).major == removed.major;
        let message = match GroupVersion::new("", name).level()? {
            Level::Stable if is_same_major => format!(
                "{name} is stable, so it may go only in a major version after the one that deprecates it, and it is removed in {removed}."
            ),
            Level::Beta if is_same_major && notice < BETA_NOTICE => format!(
                "{name} is beta, so it must be deprecated for {BETA_NOTICE} releases before it is removed in {removed}, and it is for {notice}."
            ),
            _ => return None,
        };
        let proof = || {
            let last = self.lifecycle.before(removed)?;
            let (before, after) = (self.trial(last, None)?, self.trial(removed, None)?);
            let object =
                Sampler::new(before.config(), &before.crd).object(before.crd.version(name)?, &[], None);
            Some(labelled(
                before.prove_against(&after, &object, &Path::default())?,
                &format!("In {last}"),
                &format!("In {removed}"),
            ))
        };
        Some((message, proof()))
    }

    /// For each served version that has the field: its path there, an object that uses it, and whether it is required.
    fn uses<'t>(
        &'t self,
        trial: &'t Trial,
        field: &'t str,
    ) -> impl Iterator<Item = (&'t str, Path, serde_json::Value, bool)> {
        trial.crd.versions.iter().filter(|version| version.unserved.is_none()).filter_map(move |version| {
            let path = Path::parse(&self.lifecycle.path_in(&version.name, version.schema(), field)?);
            let Some((Segment::Field(name), parents)) = path.0.split_last() else { return None };
            let (sampler, holder) =
                (Sampler::new(trial.config(), &trial.crd), version.schema().at_path(parents)?);
            let object = sampler.object(version, &path.0, Some(sampler.value(holder.property(name)?)));
            let is_required = holder.requires(name);
            Some((version.name.as_str(), path, object, is_required))
        })
    }

    /// A gate that is not locked on can be off, and then the server drops the field and misses it.
    fn required_inert(&self, gate: &Gate, field: &str) -> Found {
        let spec = gate.history.iter().find(|spec| !(spec.locked && spec.default))?;
        let on = self.trial(spec.since, Some(&gate.name))?;
        let (version, path, object, _) = self.uses(&on, field).find(|(.., is_required)| *is_required)?;
        let off = self.trial(spec.since, None).filter(|_| !spec.default);
        let proof = off.and_then(|off| on.prove_against(&off, &object, &path));
        let message = format!(
            "{version}: {field} is required, and is dropped while the gate {} is off. Then no object that needs it can be written.",
            gate.name
        );
        Some((message, proof.map(|proof| labelled(proof, "With the gate on", "With the gate off"))))
    }

    fn on_too_early(&self, gate: &Gate, field: &str) -> Found {
        let first = gate.history.first().filter(|spec| spec.default)?.since;
        let previous = self.lifecycle.before(first)?;
        let (new, old) = (self.trial(first, None)?, self.trial(previous, None)?);
        let proof =
            self.uses(&new, field).find_map(|(_, path, object, _)| new.prove_against(&old, &object, &path));
        let message = format!(
            "{field} is on by default in {first}, and {previous} does not have it, so a rollback erases it. Add it with its gate off first."
        );
        Some((message, proof.map(|proof| labelled(proof, &format!("In {first}"), &format!("In {previous}")))))
    }
}
