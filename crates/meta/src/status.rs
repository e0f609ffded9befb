use serde_json::{Value, json};

use crate::text::{aggregate, quote};
use crate::{FieldError, Gather};

/// A request's failure, as the server reports it.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub code: u16,
    pub reason: &'static str,
    pub message: String,
    pub causes: Vec<FieldError>,
    pub details: Value,
}

impl Status {
    /// The code of an answer that kubecompat cannot give. No real server sends it for these requests.
    pub const NOT_MODELLED: u16 = 501;

    pub fn new(code: u16, reason: &'static str, message: impl Into<String>) -> Self {
        Self { code, reason, message: message.into(), causes: Vec::new(), details: Value::Null }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, "BadRequest", message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(500, "", message)
    }

    pub fn not_modelled(what: &str) -> Self {
        Self::new(Self::NOT_MODELLED, "NotModelled", format!("kubecompat does not model {what}"))
    }

    pub fn no_such_resource() -> Self {
        Self {
            details: json!({}),
            ..Self::new(404, "NotFound", "the server could not find the requested resource")
        }
    }

    pub fn method_not_allowed() -> Self {
        let message = "the server does not allow this method on the requested resource";
        Self { details: json!({}), ..Self::new(405, "MethodNotAllowed", message) }
    }

    pub fn not_found(group: &str, resource: &str, name: &str) -> Self {
        let message = format!("{} not found", subject(group, resource, name));
        Self::new(404, "NotFound", message).about(group, resource, name)
    }

    pub fn already_exists(group: &str, resource: &str, name: &str) -> Self {
        let message = format!("{} already exists", subject(group, resource, name));
        Self::new(409, "AlreadyExists", message).about(group, resource, name)
    }

    pub fn conflict(group: &str, resource: &str, name: &str, why: &str) -> Self {
        let message = format!("Operation cannot be fulfilled on {}: {why}", subject(group, resource, name));
        Self::new(409, "Conflict", message).about(group, resource, name)
    }

    pub fn forbidden(group: &str, resource: &str, name: &str, why: &str) -> Self {
        let message = format!("{} is forbidden: {why}", subject(group, resource, name));
        Self::new(403, "Forbidden", message).about(group, resource, name)
    }

    pub fn invalid(group: &str, kind: &str, name: &str, causes: Vec<FieldError>) -> Self {
        let all = aggregate(causes.iter().map(ToString::to_string));
        let message = format!("{} is invalid: {all}", subject(group, kind, name));
        Self { causes, ..Self::new(422, "Invalid", message).about(group, kind, name) }
    }

    fn about(self, group: &str, kind: &str, name: &str) -> Self {
        let named = [("name", name), ("group", group), ("kind", kind)];
        Self { details: named.into_iter().filter(|(_, value)| !value.is_empty()).gather_object(), ..self }
    }

    pub fn to_json(&self) -> Value {
        let mut details = self.details.clone();
        if let (Some(details), false) = (details.as_object_mut(), self.causes.is_empty()) {
            let cause = |error: &FieldError| {
                let parts =
                    [("reason", error.reason()), ("message", &error.message()), ("field", &error.field)];
                parts.into_iter().filter(|(_, text)| !text.is_empty()).gather_object()
            };
            details.insert("causes".into(), self.causes.iter().map(cause).collect());
        }
        let mut body = json!({
            "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
            "message": self.message, "reason": self.reason, "details": details, "code": self.code,
        });
        if let Some(members) = body.as_object_mut() {
            members.retain(|_, value| !value.is_null() && value != "");
        }
        body
    }
}

fn subject(group: &str, noun: &str, name: &str) -> String {
    let dot = if group.is_empty() { "" } else { "." };
    format!("{noun}{dot}{group} {}", quote(name))
}
