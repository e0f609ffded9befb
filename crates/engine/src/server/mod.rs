//! The server: routes, the write and read pipelines, discovery and OpenAPI.

mod body;
mod codec;
pub mod convert;
mod definitions;
mod delete;
mod discovery;
pub mod excerpt;
mod http;
mod managers;
pub mod openapi;
mod patch;
mod prepare;
mod read;
mod route;
mod store;
pub mod table;
pub mod trace;
mod write;

use std::rc::Rc;

pub use body::validates_fields;
pub use definitions::Running;
pub use discovery::aggregated_media_type;
pub use http::{Body, JSON, Request, Response, YAML};
use kubecompat_meta::Status;
pub use patch::{MERGE_PATCH, STRATEGIC_MERGE_PATCH, strategic};
pub use route::storage_key;
use route::{Route, Target};
use serde_json::Value;
pub use store::Store;
pub use trace::Trace;

use crate::config::{Config, behavior};
use crate::custom::Definition;

/// What one request works with.
pub(super) struct Server<'a> {
    pub config: &'a Config,
    pub definitions: &'a [Rc<Definition>],
    pub store: &'a mut Store,
    pub trace: &'a Trace,
    pub warnings: Vec<String>,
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
        let route = route::resolve(config, self.definitions, request.path())?;
        match route {
            Route::Resource(target) => self.serve(&target, request),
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

    fn serve(&mut self, target: &Target, request: &Request) -> Reply {
        let verb = match (request.method, target.name, target.resource.subresource()) {
            ("GET", None, _) => "list",
            ("GET", Some(_), _) => "get",
            ("POST", None, _) | ("POST", _, Some(_)) => "create",
            ("PUT", Some(_), _) => "update",
            ("PATCH", Some(_), _) => "patch",
            ("DELETE", Some(_), _) => "delete",
            ("DELETE", None, _) => "deletecollection",
            _ => return Err(Status::method_not_allowed()),
        };
        let lacks_namespace = target.resource.listing.namespaced && target.namespace.is_none();
        if !target.resource.allows(verb) || (lacks_namespace && verb != "list") {
            return Err(Status::method_not_allowed());
        }
        self.warnings.extend(self.config.deprecation(target.resource).map(String::from));
        match target.resource.subresource() {
            Some("status") | None if target.stored_as.is_some() => {}
            Some(subresource) => return Err(Status::not_modelled(&format!("the {subresource} subresource"))),
            None => {
                return Err(Status::not_modelled(&format!(
                    "{}, which the server answers without storing",
                    target.gvk.kind
                )));
            }
        }
        match verb {
            "get" | "list" if table::is_wanted(request) => self.table(target, request),
            "get" => self.get(target),
            "list" => self.list(target, request),
            "create" => self.create(target, request),
            "update" => self.update(target, request),
            "patch" => self.patch(target, request),
            "delete" => self.delete(target, request),
            _ => Err(Status::not_modelled("deleting a collection")),
        }
    }
}
