use kubecompat_engine::server::{self as engine, Body, JSON, MERGE_PATCH};
use serde_json::Value;

/// An HTTP request. Its URL is a path with any query, such as `/api/v1/namespaces/default/pods?dryRun=All`.
#[derive(Clone, Debug)]
pub struct Request {
    method: String,
    url: String,
    content_type: String,
    body: String,
}

impl Request {
    /// Without a body.
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.into(), url: url.into(), content_type: JSON.into(), body: String::new() }
    }

    /// Reads an object, a list, or a document of discovery or OpenAPI.
    pub fn get(url: &str) -> Self {
        Self::new("GET", url)
    }

    /// Creates an object.
    pub fn post(url: &str, object: &Value) -> Self {
        Self::new("POST", url).body(JSON, object.to_string())
    }

    /// Replaces an object.
    pub fn put(url: &str, object: &Value) -> Self {
        Self::new("PUT", url).body(JSON, object.to_string())
    }

    /// Changes an object by a JSON merge patch.
    pub fn merge_patch(url: &str, patch: &Value) -> Self {
        Self::new("PATCH", url).body(MERGE_PATCH, patch.to_string())
    }

    /// Gives it any body, such as `application/yaml` or another type of patch.
    #[must_use]
    pub fn body(self, content_type: &str, text: impl Into<String>) -> Self {
        Self { content_type: content_type.into(), body: text.into(), ..self }
    }

    pub(crate) fn for_engine(&self) -> engine::Request<'_> {
        let body = Body::Text { content_type: &self.content_type, text: &self.body };
        engine::Request { method: &self.method, url: &self.url, body, accept: JSON }
    }
}

/// The server's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status. 501 says that kubecompat does not model the request, and no real server sends it.
    pub status: u16,
    /// The texts of the `Warning` headers.
    pub warnings: Vec<String>,
    /// An object, or a `Status` with the reason for a refusal.
    pub body: Value,
    /// The checks that a real server runs on this request and kubecompat does not.
    pub not_modelled: Vec<String>,
}
