//! Requests and responses.

use kubecompat_document::Document;
use serde_json::Value;

pub const JSON: &str = "application/json";
pub const YAML: &str = "application/yaml";

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub method: &'a str,
    /// The path and the query.
    pub url: &'a str,
    pub body: Body<'a>,
    pub accept: &'a str,
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Text {
        content_type: &'a str,
        text: &'a str,
    },
    /// One document of a larger file, so that positions are those of the file. As a patch, it is applied.
    Parsed(&'a Document),
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub warnings: Vec<String>,
    pub body: Value,
}

impl<'a> Request<'a> {
    pub fn get(url: &'a str) -> Self {
        Self { method: "GET", url, body: Body::Text { content_type: JSON, text: "" }, accept: JSON }
    }

    pub fn path(&self) -> &'a str {
        self.url.split('?').next().unwrap_or_default()
    }

    pub fn parameters(&self) -> form_urlencoded::Parse<'a> {
        form_urlencoded::parse(self.url.split_once('?').map_or("", |(_, query)| query).as_bytes())
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let (_, value) = self.parameters().find(|(key, _)| key == name)?;
        (!value.is_empty()).then(|| value.into_owned())
    }
}
