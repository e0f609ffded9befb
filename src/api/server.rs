use std::fmt;

use kubecompat_analysis::Servers;
use kubecompat_analysis::check::{self, Checker};
use kubecompat_document::Document;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::server::Trace;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::schemas::SchemaFile;
use kubecompat_scenario::{Flags, Setup, manifest, offered};

use crate::{CheckedObject, Diagnostic, Error, FieldValidation, Outcome, Request, Response, Severity};

/// The minor versions that were recorded from real servers, newest first.
///
/// ```
/// assert!(kubecompat::releases().any(|version| version == "1.25"));
/// ```
pub fn releases() -> impl Iterator<Item = &'static str> {
    offered::recorded().map(|release| release.version.as_str())
}

/// What a [`Server`] starts with.
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerBuilder {
    release: String,
    flags: Vec<String>,
    crds: Vec<String>,
}

impl ServerBuilder {
    /// Adds a flag as kube-apiserver takes it, such as `--feature-gates=ImageVolume=true`.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Adds the CustomResourceDefinitions in a YAML or JSON text. Objects of other kinds are passed over.
    pub fn crds(mut self, text: impl Into<String>) -> Self {
        self.crds.push(text.into());
        self
    }

    /// Starts a server that stores nothing but the CRDs.
    ///
    /// ```
    /// let refused = kubecompat::Server::builder("1.34").flag("--feature-gates=Nope=true").start();
    /// assert!(matches!(refused, Err(kubecompat::Error::Flags(why)) if why.contains("Nope")));
    /// ```
    pub fn start(self) -> Result<Server, Error> {
        let unknown = || Error::UnknownRelease(self.release.clone());
        let recorded =
            releases().find(|version| *version == self.release).and_then(kubecompat_releases::file);
        let mut servers = Servers::default();
        servers.load_release(recorded.ok_or_else(unknown)?).map_err(|_| unknown())?;
        let file = |text: &String| SchemaFile { name: String::new(), text: text.as_str().into() };
        servers.use_schemas(&self.crds.iter().map(file).collect::<Vec<_>>());
        let setup = Setup { release: self.release.clone(), flags: Flags(self.flags), ..Setup::default() };
        let cluster =
            servers.start(&setup).ok_or_else(unknown)?.map_err(|refusal| Error::Flags(refusal.message))?;
        for (index, file) in servers.schemas_findings(&setup).files.into_iter().enumerate() {
            let all = file.problems.into_iter().map(Diagnostic::of);
            let diagnostics: Vec<_> = all.filter(|problem| problem.severity == Severity::Error).collect();
            if !diagnostics.is_empty() {
                return Err(Error::Crds { index, diagnostics });
            }
        }
        Ok(Server { cluster })
    }
}

/// A kube-apiserver with its storage. A clone is cheap, and goes on with a copy of that storage.
#[derive(Clone)]
pub struct Server {
    cluster: Cluster,
}

impl Server {
    /// `release` is one of [`releases`], such as `1.34`.
    pub fn builder(release: impl Into<String>) -> ServerBuilder {
        ServerBuilder { release: release.into(), flags: Vec::new(), crds: Vec::new() }
    }

    /// Answers a request, and stores what it writes.
    ///
    /// ```
    /// use kubecompat::{Request, Server};
    /// use serde_json::json;
    ///
    /// let mut server = Server::builder("1.34").start()?;
    /// let url = "/api/v1/namespaces/default/services";
    /// let service = json!({"metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}});
    /// let created = server.send(&Request::post(url, &service));
    /// assert_eq!((created.status, &created.body["spec"]["type"]), (201, &json!("ClusterIP")));
    /// assert_eq!(server.send(&Request::post(url, &service)).status, 409);
    /// # Ok::<(), kubecompat::Error>(())
    /// ```
    pub fn send(&mut self, request: &Request) -> Response {
        let trace = Trace::without_snapshots();
        let response = self.cluster.send_traced(&request.for_engine(), &trace);
        let not_modelled = trace.into_log().not_modelled;
        Response { status: response.status, warnings: response.warnings, body: response.body, not_modelled }
    }

    /// Says what a create does with each object of a YAML or JSON manifest, as `kubecompat check` does.
    ///
    /// Nothing is stored. The CRDs of the manifest serve all of its objects.
    pub fn check(&self, manifest: &str, validation: FieldValidation) -> Result<Vec<CheckedObject>, Error> {
        let positions = Positions::new(manifest);
        let located = |found| Diagnostic::of(positions.locate_diagnostic(found));
        let documents = manifest::objects(manifest)
            .map_err(|error| Error::Syntax(Box::new(located(check::syntax_error(&error)))))?;
        let mut checker = Checker::new(self.cluster.clone(), validation.for_engine());
        checker.foresee(&Vec::from_iter(&documents));
        let object = |document: &Document| {
            let (checked, [_, kind, name]) = (checker.check(document, manifest), check::identity(document));
            CheckedObject {
                kind: kind.into(),
                name: name.into(),
                outcome: Outcome::of(checked.outcome),
                diagnostics: checked.findings.into_iter().map(located).collect(),
                not_modelled: checked.not_modelled,
            }
        };
        Ok(documents.iter().map(object).collect())
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("release", &self.cluster.base().release.version.to_string())
            .finish_non_exhaustive()
    }
}
