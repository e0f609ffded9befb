//! The server: routes, the write and read pipelines, discovery and OpenAPI.

pub mod admission;
mod apply;
mod body;
mod codec;
mod commit;
pub mod convert;
mod crds;
mod delete;
mod discovery;
pub mod excerpt;
mod http;
mod managers;
pub mod openapi;
mod patch;
mod prepare;
mod read;
mod request;
mod restore;
mod route;
mod scale;
mod selector;
mod store;
pub mod table;
pub mod trace;
mod transaction;
mod update;
mod validate;
mod write;

use std::sync::Arc;

pub use apply::LAST_APPLIED;
pub use crds::Running;
pub use discovery::aggregated_media_type;
pub use http::{Body, JSON, Request, Response, YAML};
use kubecompat_meta::Status;
pub use managers::MANAGED_FIELDS;
pub use patch::{APPLY_PATCH, JSON_PATCH, MERGE_PATCH, STRATEGIC_MERGE_PATCH, strategic};
pub use request::validates_fields;
use request::{Operation, ResourceRequest};
pub use route::storage_key;
use route::{Route, Target};
use serde_json::Value;
pub use store::{Record, Store};
pub use trace::Trace;
pub use transaction::Footprint;
pub(crate) use transaction::Transaction;

use crate::config::{Config, behavior};
use crate::custom::Crd;

/// What one request works with.
pub(super) struct Server<'a> {
    pub config: &'a Config,
    pub crds: &'a [Arc<Crd>],
    pub store: Transaction<'a>,
    pub trace: &'a Trace,
    pub warnings: Vec<String>,
    pub mode: Mode,
    pub tracks_owners: bool,
    /// See `Cluster::surround`.
    pub surroundings: Option<&'a Store>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Real,
    /// See `Cluster::validate`.
    Validating,
    /// See `Cluster::restore`.
    Restoring,
    /// See `Cluster::workbench`.
    Preparing,
}

/// A status code and a body.
type Reply = Result<(u16, Value), Status>;

impl Server<'_> {
    pub fn respond(mut self, request: &Request) -> Response {
        let (status, body) = self.dispatch(request).unwrap_or_else(|failure| {
            let reply = (failure.code, failure.to_json());
            self.trace.refused(failure);
            reply
        });
        let mut seen = std::collections::BTreeSet::new();
        self.warnings.retain(|warning| self.config.has(behavior::WARNINGS) && seen.insert(warning.clone()));
        Response { status, warnings: self.warnings, body }
    }

    fn dispatch(&mut self, request: &Request) -> Reply {
        if let Some(reply) = excerpt::answer(self.config, request) {
            return reply;
        }
        let config = self.config;
        let route = route::resolve(config, self.crds, request.path())?;
        match route {
            Route::Resource(target) => self.serve(*target, request),
            Route::Unknown => Ok((404, "404 page not found\n".into())),
            _ if request.method != "GET" => Err(Status::method_not_allowed()),
            Route::Version => Ok((200, discovery::version(config))),
            Route::Groups { core } => discovery::groups(config, core, request.accept).map(|body| (200, body)),
            Route::Group(name) => Ok((200, discovery::group(config, name))),
            Route::Resources(api) => Ok((200, discovery::resources(config, api))),
            Route::OpenApiIndex => Ok((200, openapi::index(config))),
            Route::OpenApi(api) => Ok((200, openapi::document(config, api, true))),
        }
    }

    fn serve(&mut self, target: Target, http: &Request) -> Reply {
        let operation = Operation::of(http.method, &target)?;
        if let Some(deprecation) = self.config.deprecation(target.resource) {
            self.trace.record(|log| log.deprecation = Some(deprecation.into()));
            self.warnings.push(deprecation.into());
        }
        target.check_is_modelled()?;
        let mut request = ResourceRequest::new(self.config, operation, target, http)?;
        request.options.skips_storage = self.mode == Mode::Validating && request.options.dry_run;
        request.options.skips_admission = self.mode == Mode::Preparing;
        match request.operation {
            Operation::Get | Operation::List if table::is_wanted(http) => self.table(&request.target, http),
            Operation::Get => self.get(&request.target),
            Operation::List => self.list(&request.target, http),
            Operation::Create if self.mode == Mode::Restoring => self.restore(&request),
            Operation::Create => self.create(&request),
            Operation::Update => self.update(&request),
            Operation::Patch if patch::is_apply(http.body) => self.apply(&request),
            Operation::Patch => self.patch(&request),
            Operation::Delete => self.delete(&request),
            Operation::DeleteCollection => Err(Status::not_modelled("deleting a collection")),
        }
    }
}
