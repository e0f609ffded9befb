//! Sends the user's definitions to a new server, and says what came of each.

use std::collections::BTreeSet;
use std::rc::Rc;

use kubecompat_document::{Json, Span, emit};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_engine::custom::{Conversion, Definition, acceptance};
use kubecompat_engine::release::Release;
use kubecompat_engine::server::trace::Place;
use kubecompat_engine::server::{Body, JSON, Request, Trace};
use kubecompat_meta::{Gather, GroupVersion, Path, Segment};
use kubecompat_scenario::report::{Severity, counted};
use kubecompat_scenario::schemas::{DefinedVersion, DefinitionRow, FileReport, SchemasReport, Standing};
use kubecompat_scenario::{Components, ReleaseEntry};

use super::library::{File, Holdings, Library, Source, problem};
use super::{component, lint};
use crate::timeline;

pub struct Installation {
    pub cluster: Cluster,
    base: Rc<Config>,
    /// One for each definition that the library serves.
    receipts: Vec<Receipt>,
}

#[derive(Default)]
pub struct Receipt {
    pub problems: Vec<(Severity, String, Span)>,
    not_modelled: Vec<String>,
}

impl Installation {
    pub fn new(library: &Library, base: Rc<Config>, components: &Components) -> Self {
        let lifecycles = library.served().filter_map(|source| source.lifecycle.as_ref());
        let deployments =
            lifecycles.map(|(lifecycle, _)| component::deploy(lifecycle, components, &base)).collect();
        let mut cluster = Cluster::with_components(Rc::clone(&base), deployments);
        let receipts = send_all(&mut cluster, &library.served().collect::<Vec<_>>());
        Self { cluster, base, receipts }
    }

    pub fn report(&self, library: &Library, components: &Components) -> SchemasReport {
        let mut report = files_report(library);
        let (mut receipts, mut of_served_lifecycles) = (self.receipts.iter(), Vec::new());
        for (index, source) in library.definitions.iter().enumerate() {
            let (positions, successor) = (library.positions(source.place.file), library.successor(index));
            let alone = successor.map(|_| send(&mut Cluster::new(Rc::clone(&self.base)), source));
            let receipt = alone.as_ref().or_else(|| receipts.next());
            let served = self.cluster.definitions().iter().find(|served| served.name == source.name);
            let mut row = DefinitionRow {
                name: source.name.clone(),
                kind: source.place.document.root.text_at(&["spec", "names", "kind"]).into(),
                location: positions
                    .locate(source.place.document.root.locate(&Path::parse("metadata.name")).0),
                standing: if successor.is_some() { Standing::Replaced } else { Standing::Refused },
                versions: Vec::new(),
                conversion: None,
                not_modelled: receipt.map(|receipt| receipt.not_modelled.clone()).unwrap_or_default(),
                sample: None,
            };
            served
                .filter(|_| successor.is_none())
                .into_iter()
                .for_each(|served| describe(&mut row, self.cluster.config(), served));
            let leading_here = report.revisions.iter_mut().rfind(|revision| revision.name == source.name);
            if leading_here.is_some() || successor.is_none() {
                let findings = lint::lifecycle_findings(library, &self.base, source);
                leading_here.into_iter().for_each(|revision| revision.findings.extend_from_slice(&findings));
                of_served_lifecycles.extend(findings.into_iter().filter(|_| successor.is_none()));
            }
            report
                .revisions
                .extend(successor.map(|later| lint::revision(library, &self.base, source, later)));
            let Some(file) = report.files.get_mut(source.place.file) else { continue };
            let found = receipt.into_iter().flat_map(|receipt| &receipt.problems);
            file.problems.extend(found.map(|(severity, message, span)| {
                problem(*severity, message.clone(), positions.locate(*span))
            }));
            file.definitions.push(row);
        }
        for finding in of_served_lifecycles {
            let warning = problem(Severity::Warning, finding.message, finding.location);
            report
                .files
                .get_mut(finding.file)
                .into_iter()
                .for_each(|file| file.problems.push(warning.clone()));
        }
        report.components = component::reports(&self.cluster, components);
        report
    }
}

/// What can be said without a server.
pub fn files_report(library: &Library) -> SchemasReport {
    let file = |(index, file): (usize, &Rc<File>)| {
        let of_lifecycles = library.errors.iter().filter(|(own, _)| *own == index).map(|(_, error)| error);
        let errors = file.content.as_ref().err().into_iter().chain(of_lifecycles);
        FileReport {
            summary: file.content.as_ref().map_or("Unreadable".into(), summary),
            is_release: file.content.as_ref().is_ok_and(|holdings| holdings.release.is_some()),
            problems: errors
                .map(|error| {
                    problem(
                        Severity::Error,
                        error.message.clone(),
                        library.positions(index).locate(error.span),
                    )
                })
                .collect(),
            definitions: Vec::new(),
        }
    };
    let entry = |(name, release): (&str, &Rc<Release>)| ReleaseEntry {
        version: name.into(),
        emulates: release.emulates.iter().rev().map(ToString::to_string).collect(),
        preview: release.is_preview(),
    };
    SchemasReport {
        files: library.files.iter().enumerate().map(file).collect(),
        releases: library.releases().map(entry).collect(),
        ..SchemasReport::default()
    }
}

fn summary(holdings: &Holdings) -> String {
    if let Some(release) = &holdings.release {
        return format!("Release {}", release.binary.version_info.text("gitVersion"));
    }
    let counts = [
        (holdings.definitions.len(), "definition", ""),
        (holdings.lifecycles.len(), "lifecycle", ""),
        (holdings.others, "other object", " passed over"),
    ];
    let parts = counts.iter().filter(|(count, ..)| *count > 0);
    let parts = parts.map(|(count, noun, fate)| counted(*count, noun) + fate);
    parts.reduce(|all, part| format!("{all}, {part}")).unwrap_or("Empty".into())
}

pub fn send(cluster: &mut Cluster, source: &Source) -> Receipt {
    send_all(cluster, &[source]).pop().unwrap_or_default()
}

fn send_all(cluster: &mut Cluster, sources: &[&Source]) -> Vec<Receipt> {
    let mut receipts: Vec<_> = sources.iter().map(|source| store(cluster, source)).collect();
    cluster.catch_up();
    let served: BTreeSet<&str> = cluster.definitions().iter().map(|served| served.name.as_str()).gather();
    for (source, Receipt { problems, .. }) in sources.iter().zip(&mut receipts) {
        if !served.contains(source.name.as_str())
            && problems.iter().all(|(severity, ..)| *severity != Severity::Error)
        {
            let why = "It is stored and not served: another definition in its group has one of its names.";
            let (span, _) = source.place.document.root.locate(&Path::parse("spec.names"));
            problems.push((Severity::Error, why.into(), span));
        }
    }
    receipts
}

fn store(cluster: &mut Cluster, source: &Source) -> Receipt {
    let (document, mut receipt) = (&*source.place.document, Receipt::default());
    let at = |path: &Path| document.root.locate(path).0;
    let api = GroupVersion::parse(document.root.text_at(&["apiVersion"])).unwrap_or_default();
    if api.group != "apiextensions.k8s.io" || cluster.config().served(&api).next().is_none() {
        let why =
            "This server does not serve definitions in this API version. It has apiextensions.k8s.io/v1.";
        receipt.problems.push((Severity::Error, why.into(), at(&Path::parse("apiVersion"))));
        return receipt;
    }
    let (url, trace) = (format!("{}/customresourcedefinitions", api.path()), Trace::without_snapshots());
    let response = cluster
        .respond(&Request { method: "POST", url: &url, body: Body::Parsed(document), accept: JSON }, &trace);
    let log = trace.into_log();
    let mut report = |severity, message: String, span| receipt.problems.push((severity, message, span));
    let (config, gvk) = (cluster.config_for(&document.root), api.with_kind("CustomResourceDefinition"));
    for stray in &log.strays {
        report(Severity::Warning, stray.message() + &timeline::beside_stray(config, &gvk, stray), stray.span);
    }
    for (path, why) in timeline::inert_in(config, &gvk, &document.root) {
        report(Severity::Warning, why, at(&path));
    }
    for duplicate in &document.duplicates {
        report(
            Severity::Warning,
            format!("the key {} is repeated, and its last value wins", duplicate.key),
            duplicate.span,
        );
    }
    let name = at(&Path::parse("metadata.name"));
    for warning in response
        .warnings
        .iter()
        .filter(|warning| !warning.starts_with("line ") && !warning.contains(" field \""))
    {
        report(Severity::Warning, warning.clone(), name);
    }
    match log.refusal {
        Some(refusal) if refusal.causes.is_empty() => {
            let place =
                log.findings.iter().rev().find_map(|finding| {
                    if let Place::Span(span) = finding.place { Some(span) } else { None }
                });
            report(Severity::Error, refusal.message, place.unwrap_or(name));
        }
        Some(refusal) => {
            for cause in refusal.causes {
                report(
                    Severity::Error,
                    cause.to_string() + &timeline::beside_cause(config, &cause),
                    at(&acceptance::place_of(&cause.field, &document.root)),
                );
            }
        }
        None => {}
    }
    Receipt { not_modelled: log.not_modelled, ..receipt }
}

fn describe(row: &mut DefinitionRow, config: &Config, definition: &Definition) {
    let storage = definition.version(&definition.storage);
    let versions = definition.versions.iter().map(|version| DefinedVersion {
        name: version.name.clone(),
        served: version.unserved.is_none(),
        storage: version.name == definition.storage,
        deprecated: version.deprecation.is_some(),
        loses: storage.map(|storage| definition.lost_between(version, storage)).unwrap_or_default(),
        hides: storage.map(|storage| definition.lost_between(storage, version)).unwrap_or_default(),
    });
    let conversion = match definition.conversion {
        Conversion::None => {
            "Conversion changes only apiVersion, and prunes without a word what the other version lacks."
        }
        Conversion::Webhook => {
            "A webhook converts it, and cannot run here: only the storage version can be stored and read."
        }
        Conversion::Moves => {
            "The lifecycle's moves convert it. On a real cluster a webhook has to make them."
        }
    };
    let spec = [Segment::Field("spec".into())];
    let sample = definition.versions.iter().filter(|version| version.unserved.is_none());
    let sample = sample.min_by_key(|version| version.name != definition.storage).map(|version| {
        let sampler = Sampler::new(config, definition);
        emit::yaml(&sampler.object(
            version,
            &spec,
            version.schema().property("spec").map(|spec| sampler.value(spec)),
        ))
    });
    row.standing = Standing::Served;
    row.versions = versions.collect();
    row.conversion = (definition.versions.len() > 1).then(|| conversion.into());
    row.sample = sample;
}
