//! Breaking changes between two revisions of a CRD. `docs/breaking-changes.md` lists the rules.

mod lifecycle;
mod logic;
mod proof;
mod repair;
mod repeats;
pub mod sample;
mod schema;
pub mod trial;
mod values;
mod variety;

use std::sync::Arc;

use kubecompat_document::{Json, JsonMut};
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_engine::custom::{Conversion, Crd, CrdVersion};
use kubecompat_meta::{GroupVersion, Level, Path};
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Severity};
use kubecompat_scenario::schemas::{Finding, Proof, Revision};
pub(super) use lifecycle::lifecycle_findings;
use proof::Pairing;
use repeats::Repeats;
use serde_json::Value;
use trial::Trial;

use crate::schemas::library::{Library, Place, Source};

/// They break no call, and are against Kubernetes' conventions for changing an API.
const WARNINGS: [Code; 4] =
    [Code::EarlyStorageVersion, Code::WidenedEnum, Code::LoosenedBound, Code::RemovedStoredVersion];

pub(super) fn finding(
    library: &Library,
    place: &Place,
    path: &Path,
    rule: Code,
    message: String,
    proof: Option<Proof>,
) -> Finding {
    let location = library.positions(place.file).locate(place.document.root.locate(path).0);
    let severity = if WARNINGS.contains(&rule) { Severity::Warning } else { Severity::Error };
    Finding {
        diagnostic: Diagnostic::new(rule, severity, path.to_string(), location, message),
        file: place.file,
        proof,
    }
}

/// Where a CRD's document has a version.
fn version_path(source: &Source, name: &str) -> Path {
    let listed = source
        .place
        .document
        .root
        .get("spec")
        .and_then(|spec| spec.get("versions"))
        .map_or(&[][..], |all| all.items());
    let index = listed.iter().position(|entry| entry.get("name").and_then(|own| own.as_str()) == Some(name));
    index.map_or(Path::parse("spec.versions"), |index| Path::parse("spec.versions").index(index))
}

pub(super) fn revision(library: &Library, base: &Arc<Config>, old: &Source, new: &Source) -> Revision {
    let mut revision = Revision {
        name: new.name.clone(),
        old: old.place.file,
        new: new.place.file,
        findings: Vec::new(),
        not_checked: Vec::new(),
        is_compared: false,
    };
    match (Trial::newest(base, old), Trial::newest(base, new)) {
        (Ok(before), Ok(after)) => Comparison {
            library,
            sources: [old, new],
            before: &before,
            after: &after,
            revision: &mut revision,
            repeated_findings: Repeats::default(),
            repeated_doubts: Repeats::default(),
        }
        .run(),
        (Err(why), _) => revision.not_checked.push(format!("The server refuses the old revision: {why}")),
        (_, Err(why)) => revision.not_checked.push(format!("The server refuses the new revision: {why}")),
    }
    revision
}

/// A CRD that the later files no longer have.
pub(crate) fn removal(library: &Library, old: &Source) -> Revision {
    let message = format!("{} is gone. Deleting a CRD deletes all its objects.", old.name);
    let findings = vec![finding(
        library,
        &old.place,
        &Path::parse("metadata.name"),
        Code::RemovedDefinition,
        message,
        None,
    )];
    Revision {
        name: old.name.clone(),
        old: old.place.file,
        new: old.place.file,
        findings,
        not_checked: Vec::new(),
        is_compared: true,
    }
}

struct Comparison<'a> {
    library: &'a Library,
    /// The old one, and the new.
    sources: [&'a Source; 2],
    before: &'a Trial,
    after: &'a Trial,
    revision: &'a mut Revision,
    repeated_findings: Repeats,
    repeated_doubts: Repeats,
}

impl<'a> Comparison<'a> {
    fn sampler(&self) -> Sampler<'a> {
        Sampler::new(self.before.config(), &self.before.crd)
    }

    fn pairing(&self) -> Pairing<'a> {
        Pairing(self.before, self.after)
    }

    /// The first object that the old revision takes, and that fares otherwise in the new one.
    fn prove(&self, watched: &Path, objects: impl IntoIterator<Item = Value>) -> Option<Proof> {
        objects.into_iter().find_map(|object| self.before.prove_against(self.after, &object, watched))
    }

    /// `place` is a path in the new revision's document, or in the old one's for what is gone.
    fn report(&mut self, rule: Code, (is_gone, place): (bool, &Path), message: String, proof: Option<Proof>) {
        let [old, new] = self.sources;
        let source = if is_gone { old } else { new };
        self.revision.findings.push(finding(self.library, &source.place, place, rule, message, proof));
    }

    fn run(&mut self) {
        let (old, new): (&Crd, &Crd) = (&self.before.crd, &self.after.crd);
        let plainest =
            |version: &CrdVersion| Sampler::new(self.before.config(), old).object(version, &[], None);
        let served: Vec<_> = old
            .versions
            .iter()
            .filter(|version| version.unserved.is_none())
            .map(|version| (version, plainest(version)))
            .collect();
        let any_object = || served.iter().map(|(_, object)| object.clone());
        if old.namespaced != new.namespaced {
            let scope = if new.namespaced { "namespaced" } else { "cluster-scoped" };
            let message =
                format!("{} becomes {scope}, so its URLs change. A server refuses this update.", old.kind);
            self.report(Code::ChangedScope, (false, &Path::parse("spec.scope")), message, None);
        }
        if old.kind != new.kind {
            let message =
                format!("The kind {} becomes {}. A server refuses this update.", old.kind, new.kind);
            self.report(
                Code::ChangedName,
                (false, &Path::parse("spec.names.kind")),
                message,
                self.prove(&Path::default(), any_object()),
            );
        }
        for list in ["shortNames", "categories"] {
            for name in old.names.texts(list).filter(|name| new.names.texts(list).all(|kept| kept != *name)) {
                let message = format!("kubectl get {name} no longer finds {}.", old.plural());
                self.report(Code::ChangedName, (true, &Path::parse("spec.names").field(list)), message, None);
            }
        }
        self.compare_storage();
        for (version, object) in &served {
            match new.version(&version.name).filter(|kept| kept.unserved.is_none()) {
                Some(kept) => self.version(version, kept, object),
                None => self.removed(version, self.prove(&Path::default(), [object.clone()])),
            }
        }
        let Revision { findings, not_checked, is_compared, .. } = self.revision;
        *is_compared = true;
        for (index, sentence) in self.repeated_findings.sentences() {
            findings.get_mut(index).into_iter().for_each(|finding| finding.diagnostic.message += &sentence);
        }
        for (index, sentence) in self.repeated_doubts.sentences() {
            not_checked.get_mut(index).into_iter().for_each(|doubt| *doubt += &sentence);
        }
    }

    fn compare_storage(&mut self) {
        let (old, new): (&Crd, &Crd) = (&self.before.crd, &self.after.crd);
        for version in old
            .versions
            .iter()
            .filter(|version| version.unserved.is_some() && new.version(&version.name).is_none())
        {
            if version.name == old.storage {
                self.removed(version, None);
                continue;
            }
            let message = format!(
                "{} is deleted. A server refuses this update if the version is still in status.storedVersions. Migrating the \
                 objects does not clear that list: patch the CRD's status afterwards.",
                version.name
            );
            let place = version_path(self.sources[0], &version.name).field("name");
            self.report(Code::RemovedStoredVersion, (true, &place), message, None);
        }
        if old.version(&new.storage).is_none() {
            let message = format!(
                "{} is new and at once the storage version, so the old revision cannot read what is written after this. \
                 Serve it for one release first.",
                new.storage
            );
            let place = version_path(self.sources[1], &new.storage).field("storage");
            self.report(Code::EarlyStorageVersion, (false, &place), message, None);
        }
    }

    fn removed(&mut self, version: &CrdVersion, proof: Option<Proof>) {
        let (name, place) = (&version.name, version_path(self.sources[0], &version.name).field("name"));
        let is_unreadable = self.before.crd.storage == *name && self.after.crd.version(name).is_none();
        let stored = if is_unreadable {
            " Objects are stored in it, so a server refuses this update until they are migrated."
        } else {
            ""
        };
        self.report(
            Code::RemovedVersion,
            (true, &place),
            format!("{name} is no longer served.{stored}"),
            proof.clone(),
        );
        let is_promised = GroupVersion::new("", name).level().is_some_and(|level| level > Level::Alpha);
        if is_promised && version.deprecation.is_none() && version.unserved.is_none() {
            let message =
                format!("{name} goes without having been deprecated, which only an alpha version may.");
            self.report(Code::ShortDeprecation, (true, &place), message, proof);
        }
    }

    fn version(&mut self, old: &'a CrdVersion, new: &'a CrdVersion, plainest: &Value) {
        let (name, place) = (&old.name, version_path(self.sources[1], &new.name));
        if !old.has_status() && new.has_status() && old.schema().keeps(&Path::parse("status").0) {
            let mut object = plainest.clone();
            object.set(
                "status",
                old.schema()
                    .property("status")
                    .map_or(serde_json::json!({}), |status| self.sampler().value(status)),
            );
            let message = format!(
                "{name} gains the status subresource, so a write to the object no longer sets its status."
            );
            let proof = self.prove(&Path::parse("status"), [object]);
            self.report(
                Code::ChangedSubresource,
                (false, &place.field("subresources").field("status")),
                message,
                proof,
            );
        }
        for subresource in ["status", "scale"] {
            if old.source.at("subresources").has(subresource)
                && !new.source.at("subresources").has(subresource)
            {
                self.report(
                    Code::ChangedSubresource,
                    (false, &place),
                    format!("{name} loses the {subresource} subresource."),
                    None,
                );
            }
        }
        self.compare_schemas(old, new);
        self.new_losses(old, new, &place);
    }

    /// A version that is the same may still lose more on the way to another storage version.
    fn new_losses(&mut self, old: &CrdVersion, new: &CrdVersion, place: &Path) {
        let lost_in = |crd: &Crd, version| {
            crd.version(&crd.storage).map(|storage| crd.lost_between(version, storage)).unwrap_or_default()
        };
        let already = lost_in(&self.before.crd, old);
        for field in lost_in(&self.after.crd, new).iter().filter(|field| !already.contains(field)) {
            let path = Path::parse(field);
            let Some(schema) = old.schema().at_path(&path.0) else { continue };
            let proof =
                self.prove(&path, [self.sampler().object(old, &path.0, Some(self.sampler().value(schema)))]);
            let message = format!(
                "{}: {field} is now lost on the way to {}, the storage version.",
                old.name, self.after.crd.storage
            );
            self.report(Code::LostInConversion, (false, &place.field("name")), message, proof);
        }
        let needs_webhook = |crd: &Crd| crd.conversion == Conversion::Webhook && crd.storage != old.name;
        if needs_webhook(&self.before.crd) || needs_webhook(&self.after.crd) {
            self.revision.not_checked.push(format!("{}: what the conversion webhook does.", old.name));
        }
    }
}
