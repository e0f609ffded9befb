//! What OpenAPI tells the client. Real kubectl downloads a whole document, and this one reads it in excerpts.

use std::sync::Arc;

use kubecompat_document::Json;
use kubecompat_meta::{GroupVersion, Gvk, Version};
use serde_json::Value;

use super::session::Session;
use crate::server::Request;
use crate::server::excerpt::{OF_DEFINITION, OF_KIND};

pub const V2: &str = "/openapi/v2";
const V3: &str = "/openapi/v3";

/// The name of the definition that a schema stands for.
pub fn referent(schema: &Value) -> Option<&str> {
    let holder = schema.items("allOf").first().filter(|_| !schema.has("properties")).unwrap_or(schema);
    holder.at("$ref").as_str()?.rsplit('/').next()
}

impl Session<'_, '_> {
    /// The path of the document about an API, for a task that clients take to v3 from `v3_since` on.
    pub fn document(&mut self, api: &GroupVersion, v3_since: Version, why: &str) -> String {
        if self.has(v3_since) && self.excerpt(V3, "", "", why).has("paths") {
            return format!("{V3}{}", api.path());
        }
        V2.into()
    }

    /// The name of a kind's `definition`, and its `patch` operation.
    pub fn about_kind(&mut self, document: &str, gvk: &Gvk, why: &str) -> Arc<Value> {
        self.excerpt(document, OF_KIND, &format!("{}/{}", gvk.group_version, gvk.kind), why)
    }

    /// Only after `about_kind`, which lists the request.
    pub fn definition(&mut self, document: &str, name: &str) -> Arc<Value> {
        self.excerpt(document, OF_DEFINITION, name, "")
    }

    fn excerpt(&mut self, document: &str, parameter: &str, subject: &str, why: &str) -> Arc<Value> {
        let subject: String = form_urlencoded::byte_serialize(subject.as_bytes()).collect();
        let url = format!("{document}?{parameter}={subject}");
        if let Some(known) = self.cache.excerpts.get(&url) {
            return Arc::clone(known);
        }
        let response = (self.transport)(&Request::get(&url));
        if self.outcome.requests.iter().all(|listed| listed.url != document) {
            self.list_request("GET", document, response.status, why);
        }
        let excerpt = Arc::new(if response.status == 200 { response.body } else { Value::Null });
        self.cache.excerpts.insert(url, Arc::clone(&excerpt));
        excerpt
    }
}
