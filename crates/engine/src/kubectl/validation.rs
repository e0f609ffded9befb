//! `--validate`: whether the server or the client looks for unknown fields, and the client's own check.

use kubecompat_document::Json;
use kubecompat_meta::text::{aggregate, parse_bool, quote};
use kubecompat_meta::{GroupVersion, Gvk};
use serde_json::Value;

use super::arguments::Arguments;
use super::failure::Attempt;
use super::openapi::{V2, referent};
use super::session::Session;
use super::since;

#[derive(Clone, Copy, PartialEq)]
pub enum Validate {
    Strict,
    Warn,
    Ignore,
}

impl Validate {
    pub fn from(arguments: &Arguments) -> Attempt<Self> {
        let text = arguments.text("validate").unwrap_or("strict");
        match (text, parse_bool(text)) {
            ("strict", _) | (_, Ok(true)) => Ok(Self::Strict),
            ("warn", _) => Ok(Self::Warn),
            ("ignore", _) | (_, Ok(false)) => Ok(Self::Ignore),
            _ => Err(format!(
                "invalid - validate option {}; must be one of: strict (or true), warn, ignore (or false)",
                quote(text)
            )
            .into()),
        }
    }

    pub fn parameter(self) -> &'static str {
        match self {
            Self::Strict => "Strict",
            Self::Warn => "Warn",
            Self::Ignore => "Ignore",
        }
    }
}

fn kind_of(object: &Value) -> Result<Gvk, Vec<String>> {
    if !object.is_object() {
        return Err(vec!["invalid object to validate".into()]);
    }
    let text = |key: &str| match object.at(key) {
        Value::Null => Err(format!("{key} not set")),
        other => other.as_str().ok_or_else(|| format!("{key} isn't string type")),
    };
    match (text("apiVersion").and_then(|text| Ok(GroupVersion::parse(text)?)), text("kind")) {
        (Ok(api), Ok(kind)) => Ok(api.with_kind(kind)),
        (api, kind) => Err(api.err().into_iter().chain(kind.err()).collect()),
    }
}

fn is_list(gvk: &Gvk) -> bool {
    *gvk == GroupVersion::new("", "v1").with_kind("List")
}

impl Session<'_, '_> {
    /// `is_sent` is false in a dry run on the client.
    pub fn validate(&mut self, object: &Value, mode: Validate, is_sent: bool) -> Attempt {
        let errors = match kind_of(object) {
            _ if mode == Validate::Ignore => {
                self.note(if self.has(since::FIELD_VALIDATION) {
                    "Nobody looked for unknown fields: kubectl asks for fieldValidation=Ignore."
                } else {
                    "kubectl did not look for unknown fields. It sends no fieldValidation, so a server that can validate warns."
                });
                Vec::new()
            }
            Ok(gvk) if self.validates_itself(&gvk, mode, is_sent) => self.faults_of(object, &gvk),
            Ok(_) => Vec::new(),
            Err(errors) => errors,
        };
        if errors.is_empty() {
            return Ok(());
        }
        Err(format!(
            "error validating \"STDIN\": error validating data: {}; if you choose to ignore these errors, turn validation off with --validate=false",
            aggregate(errors)
        )
        .into())
    }

    fn validates_itself(&mut self, gvk: &Gvk, mode: Validate, is_sent: bool) -> bool {
        if !self.has(since::FIELD_VALIDATION) {
            self.note(format!(
                "The client validated, against OpenAPI v2: kubectl {} never asks the server to.",
                self.client
            ));
            return true;
        }
        let why = "to learn whether the server validates fields";
        let obstacle = if is_list(gvk) {
            "kubectl takes a List to be beyond the server's validation"
        } else {
            let document = self.document(&gvk.group_version, since::OPENAPI_V3, why);
            let described = self.about_kind(&document, gvk, why);
            if described.texts("patch.parameters").any(|name| name == "fieldValidation") {
                self.note(if is_sent {
                    format!("The server validated: its OpenAPI offers fieldValidation, so kubectl sent fieldValidation={}.", mode.parameter())
                } else {
                    "Nobody looked for unknown fields: kubectl leaves that to this server, and --dry-run=client sends nothing.".into()
                });
                return false;
            } else if described.has("definition") {
                "the server's OpenAPI offers no fieldValidation for this kind"
            } else {
                "the server's OpenAPI does not have this kind"
            }
        };
        if mode == Validate::Warn {
            self.complain("cannot perform warn validation if server-side field validation is unsupported, skipping validation");
            self.note(format!(
                "The client did not validate: {obstacle}, and the client's own check cannot warn."
            ));
        } else {
            self.note(format!("kubectl fell back to validating on the client, against OpenAPI v2, without saying so: {obstacle}."));
        }
        mode == Validate::Strict
    }

    fn faults_of(&mut self, object: &Value, gvk: &Gvk) -> Vec<String> {
        let mut faults = Vec::new();
        if !is_list(gvk) {
            self.check_object(object, gvk, &mut faults);
        } else if !object.at("items").is_array() {
            faults.push("invalid object to validate".into());
        }
        for item in object.items("items").iter().filter(|_| is_list(gvk)) {
            match kind_of(item) {
                Ok(gvk) => self.check_object(item, &gvk, &mut faults),
                Err(errors) => faults.extend(errors),
            }
        }
        faults
    }

    fn check_object(&mut self, object: &Value, gvk: &Gvk, faults: &mut Vec<String>) {
        match self.about_kind(V2, gvk, "to validate on the client").at("definition").as_str() {
            Some(name) => {
                let schema = self.definition(V2, name);
                self.check(object, &gvk.kind, (&schema, name), faults);
            }
            None => {
                self.note(format!("OpenAPI v2 has no schema for {gvk}, so the client checked nothing in it."))
            }
        }
    }

    /// `owner` is the schema's own path, which the messages name.
    fn check(
        &mut self,
        value: &Value,
        path: &str,
        (schema, owner): (&Value, &str),
        faults: &mut Vec<String>,
    ) {
        if let Some(name) = referent(schema) {
            let definition = self.definition(V2, name);
            return self.check(value, path, (&definition, name), faults);
        }
        let fault = |what: String| format!("ValidationError({path}): {what}");
        let null_at = |place: &str| format!("unknown object type \"nil\" in {place}");
        let found = match value {
            Value::Null | Value::Object(_) => "map",
            Value::Array(_) => "array",
            Value::Bool(_) => "boolean",
            Value::String(_) => "string",
            Value::Number(number) if !number.is_f64() && self.has(since::INTEGERS_IN_VALIDATION) => "integer",
            Value::Number(_) => "number",
        };
        let expected = if schema.text("type") == "object" { "map" } else { schema.text("type") };
        match (expected, found) {
            ("map", "map") if schema.has("properties") => {
                for (name, member) in value.entries("").filter(|(_, member)| !member.is_null()) {
                    match schema.at("properties").get(name) {
                        Some(inner) => self.check(
                            member,
                            &format!("{path}.{name}"),
                            (inner, &format!("{owner}.{name}")),
                            faults,
                        ),
                        None => faults.push(fault(format!("unknown field {} in {owner}", quote(name)))),
                    }
                }
                for name in schema.texts("required").filter(|name| value.get(name).is_none_or(Value::is_null))
                {
                    faults.push(fault(format!("missing required field {} in {owner}", quote(name))));
                }
            }
            ("map", "map") => {
                for (name, member) in value.entries("") {
                    match (member, format!("{path}.{name}")) {
                        (Value::Null, place) => faults.push(null_at(&place)),
                        (_, place) => {
                            self.check(member, &place, (schema.at("additionalProperties"), owner), faults)
                        }
                    }
                }
            }
            ("array", "array") => {
                for (index, item) in value.items("").iter().enumerate() {
                    match (item, format!("{path}[{index}]")) {
                        (Value::Null, place) => faults.push(fault(null_at(&place))),
                        (_, place) => self.check(item, &place, (schema.at("items"), owner), faults),
                    }
                }
            }
            ("", _) | ("boolean", "boolean") | ("integer" | "number", "integer" | "number") => {}
            ("string", _) if !["map", "array"].contains(&found) => {}
            _ => faults
                .push(fault(format!("invalid type for {owner}: got \"{found}\", expected \"{expected}\""))),
        }
    }
}
