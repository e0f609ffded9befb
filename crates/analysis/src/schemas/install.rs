//! Sends the user's CRDs to a new server, and says what came of each.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use kubecompat_document::{Json, Span, emit};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::{Conversion, Crd};
use kubecompat_engine::release::Release;
use kubecompat_engine::server::trace::Cause;
use kubecompat_engine::server::{Body, JSON, Request, Trace};
use kubecompat_meta::{Gather, GroupVersion, Path};
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Severity};
use kubecompat_scenario::report::counted;
use kubecompat_scenario::schemas::{CrdRow, CrdVersion, FileReport, SchemasReport, Standing};
use kubecompat_scenario::{Components, ReleaseEntry};

use super::library::{File, Holdings, Library, Source};
use super::{component, dump};
use crate::diagnose::cost;
use crate::lint::trial::Trial;
use crate::{diagnose, lint, progress, timeline};

pub struct Installation {
    pub cluster: Cluster,
    base: Arc<Config>,
    /// One for each CRD that the library serves.
    receipts: Vec<Receipt>,
}

#[derive(Default)]
pub struct Receipt {
    pub problems: Vec<Diagnostic<Span>>,
    not_modelled: Vec<String>,
}

impl Installation {
    pub fn new(library: &Library, base: Arc<Config>, components: &Components) -> Self {
        let lifecycles = library.served().filter_map(|source| source.lifecycle.as_ref());
        let operators =
            lifecycles.map(|(lifecycle, _)| component::operator(lifecycle, components, &base)).collect();
        let mut cluster = Cluster::with_components(Arc::clone(&base), operators);
        let receipts = send_all(&mut cluster, &library.served().collect::<Vec<_>>());
        Self { cluster, base, receipts }
    }

    /// Samples and costs take time, and only the page shows them.
    pub fn report(&self, library: &Library, components: &Components, is_for_page: bool) -> SchemasReport {
        let mut report = files_report(library);
        let (mut receipts, mut of_served_lifecycles) = (self.receipts.iter(), Vec::new());
        for (index, source) in library.crds.iter().enumerate() {
            progress::go_on();
            let (positions, successor) = (library.positions(source.place.file), library.successor(index));
            let alone = successor.map(|_| send(&mut Cluster::new(Arc::clone(&self.base)), source));
            let receipt = alone.as_ref().or_else(|| receipts.next());
            let served = self.cluster.crds().iter().find(|served| served.name == source.name);
            let root = &source.place.document.root;
            let mut row = CrdRow {
                name: source.name.clone(),
                kind: source.place.document.root.text_at(&["spec", "names", "kind"]).into(),
                location: positions
                    .locate(source.place.document.root.locate(&Path::parse("metadata.name")).0),
                standing: if successor.is_some() { Standing::Replaced } else { Standing::Refused },
                versions: Vec::new(),
                conversion: None,
                not_modelled: receipt.map(|receipt| receipt.not_modelled.clone()).unwrap_or_default(),
                sample: None,
                costs: if is_for_page { cost::table(&self.base, root, &positions) } else { Vec::new() },
            };
            if let Some(served) = served.filter(|_| successor.is_none()) {
                describe(&mut row, served);
                row.sample = is_for_page.then(|| self.sample(served)).flatten();
            }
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
            let mut found = receipt.map(|receipt| receipt.problems.clone()).unwrap_or_default();
            cost::offer_bounds(&mut found, &self.base, root, &positions, Some(source.place.file));
            file.problems.extend(found.into_iter().map(|found| positions.locate_diagnostic(found)));
            file.crds.push(row);
        }
        for finding in of_served_lifecycles {
            let warning = Diagnostic { severity: Severity::Warning, ..finding.diagnostic };
            report
                .files
                .get_mut(finding.file)
                .into_iter()
                .for_each(|file| file.problems.push(warning.clone()));
        }
        for (index, file) in report.files.iter_mut().enumerate().filter(|_| is_for_page) {
            dump::check(&self.cluster, library, index, file);
        }
        report.components = component::reports(&self.cluster, components);
        report
    }

    #[inline(never)]
    fn sample(&self, crd: &Arc<Crd>) -> Option<String> {
        let served = crd.versions.iter().filter(|version| version.unserved.is_none());
        let version = served.min_by_key(|version| version.name != crd.storage)?;
        Some(emit::yaml(&lint::sample::accepted(
            &Trial::on(self.cluster.workbench(), Arc::clone(crd)),
            version,
        )))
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
            defines_something: file
                .content
                .as_ref()
                .is_ok_and(|own| !own.crds.is_empty() || !own.lifecycles.is_empty() || own.release.is_some()),
            problems: errors
                .map(|error| library.positions(index).locate_diagnostic(diagnose::syntax_error(error)))
                .collect(),
            crds: Vec::new(),
        }
    };
    let entry = |(name, release): (&str, &Arc<Release>)| ReleaseEntry {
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
        (holdings.crds.len(), "CRD", ""),
        (holdings.lifecycles.len(), "lifecycle", ""),
        (holdings.stored.len(), "stored object", ""),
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
    let served: BTreeSet<&str> = cluster.crds().iter().map(|served| served.name.as_str()).gather();
    for (source, Receipt { problems, .. }) in sources.iter().zip(&mut receipts) {
        if !served.contains(source.name.as_str())
            && problems.iter().all(|problem| problem.severity != Severity::Error)
        {
            let why = "It is stored and not served: another CRD in its group has one of its names.";
            let (span, _) = source.place.document.root.locate(&Path::parse("spec.names"));
            problems.push(Diagnostic::new(
                Code::CrdNameConflict,
                Severity::Error,
                "spec.names".into(),
                span,
                why.into(),
            ));
        }
    }
    receipts
}

#[inline(never)]
fn store(cluster: &mut Cluster, source: &Source) -> Receipt {
    progress::go_on();
    let (document, mut problems) = (&*source.place.document, Vec::new());
    let mut report = |code, severity, path: &Path, span: Option<Span>, message: String| {
        let span = span.unwrap_or_else(|| document.root.locate(path).0);
        problems.push(Diagnostic::new(code, severity, path.to_string(), span, message));
    };
    let api = GroupVersion::parse(document.root.text_at(&["apiVersion"])).unwrap_or_default();
    if api.group != "apiextensions.k8s.io" || cluster.config().served(&api).next().is_none() {
        let why = "This server does not serve CRDs in this API version. It has apiextensions.k8s.io/v1.";
        report(Code::NotServed, Severity::Error, &Path::parse("apiVersion"), None, why.into());
        return Receipt { problems, not_modelled: Vec::new() };
    }
    let (url, trace) = (format!("{}/customresourcedefinitions", api.path()), Trace::without_snapshots());
    let response = cluster
        .respond(&Request { method: "POST", url: &url, body: Body::Parsed(document), accept: JSON }, &trace);
    let log = trace.into_log();
    let (config, gvk) = (cluster.config_for(&document.root), api.with_kind("CustomResourceDefinition"));
    for strict_error in &log.strict_errors {
        let message = strict_error.message() + &timeline::beside_strict_error(config, &gvk, strict_error);
        report(
            diagnose::code_of_strict_error(strict_error),
            Severity::Warning,
            &strict_error.path,
            Some(strict_error.span),
            message,
        );
    }
    for (path, why) in timeline::inert_in(config, &gvk, &document.root) {
        report(Code::FeatureGateOff, Severity::Warning, &path, None, why);
    }
    for duplicate in document.duplicates.iter().filter(|duplicate| !duplicate.is_merged) {
        let message = format!("the key {} is repeated, and its last value wins", duplicate.key);
        report(Code::DuplicateField, Severity::Warning, &Path::default(), Some(duplicate.span), message);
    }
    let name = Path::parse("metadata.name");
    if let Some(warning) = log.deprecation.filter(|warning| response.warnings.contains(warning)) {
        report(Code::DeprecatedApi, Severity::Warning, &name, None, warning);
    }
    for warning in log.findings.iter().filter(|finding| finding.cause == Cause::Warning) {
        report(Code::ServerWarning, Severity::Warning, &warning.path, None, warning.message.clone());
    }
    if let Some(refusal) = log.refusal {
        for cause in &refusal.causes {
            let message = cause.to_string() + &timeline::beside_cause(config, cause);
            let path = diagnose::path_of(&gvk, cause, &document.root);
            report(diagnose::code_of_fault(cause.fault), Severity::Error, &path, None, message);
        }
        match log.findings.iter().rfind(|finding| finding.span.is_some()) {
            _ if !refusal.causes.is_empty() => {}
            Some(found) => report(
                diagnose::code_of_cause(found.cause),
                Severity::Error,
                &found.path,
                found.span,
                refusal.message,
            ),
            None => report(Code::RequestRefused, Severity::Error, &name, None, refusal.message),
        }
    }
    cost::explain(&mut problems, config, &document.root);
    Receipt { problems, not_modelled: log.not_modelled }
}

#[inline(never)]
fn describe(row: &mut CrdRow, crd: &Crd) {
    let storage = crd.version(&crd.storage);
    let versions = crd.versions.iter().map(|version| CrdVersion {
        name: version.name.clone(),
        served: version.unserved.is_none(),
        storage: version.name == crd.storage,
        deprecated: version.deprecation.is_some(),
        loses: storage.map(|storage| crd.lost_between(version, storage)).unwrap_or_default(),
        hides: storage.map(|storage| crd.lost_between(storage, version)).unwrap_or_default(),
    });
    let conversion = match crd.conversion {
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
    row.standing = Standing::Served;
    row.versions = versions.collect();
    row.conversion = (crd.versions.len() > 1).then(|| conversion.into());
}
