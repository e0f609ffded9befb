//! Standard input: its documents, checked and mapped to resources one by one.

use std::sync::Arc;

use kubecompat_document::{Content, Document, Json, JsonMut, Node, Span, SyntaxError, json, yaml};
use kubecompat_meta::GroupVersion;
use kubecompat_meta::text::quote;
use kubecompat_meta::time::{self, Precision};
use serde_json::Value;

use super::catalog::Resource;
use super::failure::{Attempt, Failure};
use super::names::Target;
use super::print::compact_json;
use super::session::Session;
use super::since;

/// Checks a document before it is decoded.
pub type Check<'a> = &'a dyn Fn(&mut Session, &Value) -> Attempt;
pub type Visitor<'a> = &'a mut dyn FnMut(&mut Session, Target) -> Attempt;

/// Go holds JSON's `1.0` as a float, and prints it as `1`.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(members) => members.values_mut().for_each(drop_zero_fractions),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e18)
            {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}

fn repeated_json_keys(node: &Node, found: &mut Vec<(String, Span)>) {
    let mut seen = std::collections::BTreeSet::new();
    for entry in node.entries() {
        if !seen.insert(entry.key.as_str()) {
            found.push((quote(&entry.key), entry.key_span));
        }
        repeated_json_keys(&entry.value, found);
    }
    node.items().iter().for_each(|item| repeated_json_keys(item, found));
}

/// kubectl decodes the metadata, and nothing else, into its Go type.
fn metadata_fault(root: &Node) -> Option<String> {
    let metadata = root.get("metadata").filter(|metadata| !metadata.is_null())?;
    let fault = |node: &Node, field: &str, go_type: &str| {
        format!("json: cannot unmarshal {} into Go struct field {field} of type {go_type}", node.json_type())
    };
    if !matches!(metadata.content, Content::Map(_)) {
        return Some(fault(metadata, "metadataOnlyObject.metadata", "v1.ObjectMeta"));
    }
    metadata.entries().iter().filter(|entry| !entry.value.is_null()).find_map(|entry| {
        let (node, field) = (&entry.value, format!("ObjectMeta.metadata.{}", entry.key));
        let strings: Vec<&Node> = match (entry.key.as_str(), &node.content) {
            ("name" | "generateName" | "namespace" | "resourceVersion", _) => vec![node],
            ("creationTimestamp" | "deletionTimestamp", Content::String(text)) => {
                return time::normalize(text, Precision::Seconds).err().map(String::from);
            }
            ("labels" | "annotations", Content::Map(entries)) => {
                entries.iter().map(|entry| &entry.value).collect()
            }
            ("labels" | "annotations", _) => return Some(fault(node, &field, "map[string]string")),
            ("finalizers", Content::List(items)) => items.iter().collect(),
            ("finalizers", _) => return Some(fault(node, &field, "[]string")),
            _ => return None,
        };
        let odd = strings.into_iter().find(|node| !node.is_null() && node.as_str().is_none())?;
        Some(fault(odd, &field, "string"))
    })
}

/// What one pass over the input works with.
struct Pass<'a> {
    namespace: Option<&'a str>,
    visit: Visitor<'a>,
    /// Of the objects that were visited.
    failures: Vec<Failure>,
    /// Of the documents that could not be.
    unread: Vec<Failure>,
}

impl Session<'_, '_> {
    /// Visits each object. One that fails does not stop the rest, but a document that fails `check` does.
    pub fn visit_input<'v>(
        &mut self,
        namespace: Option<&'v str>,
        check: Check,
        visit: Visitor<'v>,
    ) -> Attempt {
        let mut pass = Pass { namespace, visit, failures: Vec::new(), unread: Vec::new() };
        let fatal = self.visit_documents(&mut pass, check).err();
        self.source = None;
        pass.unread.extend(fatal);
        pass.failures.extend(Failure::of_all(pass.unread).err());
        Failure::of_all(pass.failures)
    }

    fn visit_documents(&mut self, pass: &mut Pass, check: Check) -> Attempt {
        let text = self.stdin.trim_start_matches('\u{feff}');
        let skipped = self.stdin.len() - text.len();
        if text.trim_start().starts_with('{') {
            match json::parse_all(text) {
                Ok(documents) => {
                    return documents
                        .iter()
                        .try_for_each(|document| self.visit_document(pass, check, document, skipped));
                }
                Err(error) if error.span.start == text.len() => {
                    return Err("error parsing STDIN: unexpected EOF".into());
                }
                Err(error) if !self.has(since::YAML_AFTER_JSON) => {
                    self.note("Input that starts with { is JSON to this kubectl, even if it is good YAML.");
                    return Err(self.syntax_error("json", &error, skipped));
                }
                Err(_) => {}
            }
        }
        // Each document is parsed only when the one before it has been handled.
        let (mut start, mut end) = (0, 0);
        for line in text.split_inclusive('\n').map(Some).chain([None]) {
            if line.map_or(Ok(true), |line| self.is_separator(line))? {
                let part = text.get(start..end).unwrap_or_default();
                // kubectl ends every line, which gives a final block scalar a line break.
                let parsed =
                    yaml::parse_first(&[part, if part.ends_with('\n') { "" } else { "\n" }].concat());
                let language = "error converting YAML to JSON: yaml";
                let document =
                    parsed.map_err(|error| self.syntax_error(language, &error, skipped + start))?;
                self.visit_document(pass, check, &document, skipped + start)?;
                start = end;
            }
            end += line.map_or(0, str::len);
        }
        Ok(())
    }

    fn is_separator(&mut self, line: &str) -> Attempt<bool> {
        match line.strip_prefix("---").map(str::trim) {
            None => Ok(false),
            Some("") => Ok(true),
            Some(_) if !self.has(since::COMMENTS_AFTER_SEPARATORS) => {
                self.note("This kubectl takes --- for a separator only alone on its line, and silently skips a document that follows any other.");
                Ok(false)
            }
            Some(rest) if rest.starts_with('#') => Ok(true),
            Some(rest) => Err(format!("error parsing STDIN: invalid Yaml document separator: {rest}").into()),
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.stdin.bytes().take(offset).filter(|byte| *byte == b'\n').count()
    }

    fn syntax_error(&mut self, language: &str, error: &SyntaxError, offset: usize) -> Failure {
        if error.own_limit {
            return Failure::not_modelled(&error.message);
        }
        self.note(
            "The wording of a syntax error is kubecompat's, and its line counts from the top of the input.",
        );
        let line = self.line_at(offset + error.span.start);
        format!("error parsing STDIN: {language}: line {line}: {}", error.message).into()
    }

    fn visit_document(
        &mut self,
        pass: &mut Pass,
        check: Check,
        document: &Document,
        offset: usize,
    ) -> Attempt {
        let root = &document.root;
        if root.is_null() {
            return Ok(());
        }
        let length = self.stdin.len();
        let place = |node: &Node| {
            Some(Span { start: offset + node.span.start, end: length.min(offset + node.span.end) })
        };
        let mut repeated: Vec<_> =
            document.duplicates.iter().map(|key| (key.key.clone(), key.span)).collect();
        repeated_json_keys(root, &mut repeated);
        if let Some((key, span)) = repeated.first() {
            let more = if repeated.len() > 1 {
                format!(", like {} more", repeated.len() - 1)
            } else {
                String::new()
            };
            self.note(format!(
                "The key {key} on line {} is repeated{more}. kubectl kept the last value when it made JSON, so no duplicate reached the server.",
                self.line_at(offset + span.start)
            ));
        }
        let mut object = root.to_value();
        drop_zero_fractions(&mut object);
        self.source = place(root);
        check(self, &object)?;
        if let Err(failure) = self.decode(root, &object) {
            pass.unread.push(failure);
        } else if let Some(items) = root.get("items").filter(|_| object.at("items").is_array()) {
            for (node, item) in items.items().iter().zip(object.items("items")) {
                self.source = place(node);
                self.visit_item(pass, &object, item.clone());
            }
        } else {
            match self.map(&object)? {
                Ok(resource) => self.visit_object(pass, resource, object),
                Err(why) => pass.unread.push(self.unmapped(&object, &why)),
            }
        }
        Ok(())
    }

    fn decode(&mut self, root: &Node, object: &Value) -> Attempt {
        let why = if !object.is_object() {
            format!("json: cannot unmarshal {} into Go value of type unstructured.detector", root.json_type())
        } else if object.text("kind").is_empty() {
            format!("Object 'Kind' is missing in '{}'", compact_json(object))
        } else if let Some(fault) = metadata_fault(root) {
            if !self.has(since::STANDARD_JSON_ERRORS) {
                self.note(format!(
                    "kubectl {} words this type error otherwise; that of 1.23 is shown.",
                    self.client
                ));
            }
            fault
        } else {
            return Ok(());
        };
        Err(format!("unable to decode \"STDIN\": {why}").into())
    }

    /// The inner error is that discovery lacks the kind.
    fn map(&mut self, object: &Value) -> Attempt<Result<Arc<Resource>, String>> {
        let (api, kind) = (
            GroupVersion::parse(object.text("apiVersion")).unwrap_or_else(|_| GroupVersion::new("", "")),
            object.text("kind"),
        );
        let catalog = self.catalog()?;
        let of_kind = || {
            catalog.resources.iter().filter(|resource| {
                resource.gvk.kind == kind || resource.gvk.kind.to_ascii_lowercase() == kind
            })
        };
        if let Some(resource) = of_kind().find(|resource| resource.gvk.group_version == api) {
            return Ok(Ok(Arc::clone(resource)));
        }
        if let Some(resource) =
            of_kind().find(|resource| api.version.is_empty() && resource.gvk.group() == api.group)
        {
            // The URL has the object's own version, though that is none.
            return Ok(Ok(Arc::new(Resource { gvk: api.with_kind(kind), ..Resource::clone(resource) })));
        }
        let served: Vec<String> = of_kind().map(|resource| resource.gvk.group_version.to_string()).collect();
        let instead = if served.is_empty() { "no other version either".into() } else { served.join(", ") };
        self.note(format!(
            "Discovery has no {kind} in {api}, so kubectl sent nothing for it. It has {kind} in {instead}."
        ));
        Ok(Err(format!("no matches for kind {} in version {}", quote(kind), quote(&api.to_string()))))
    }

    fn unmapped(&self, object: &Value, why: &str) -> Failure {
        if !self.has(since::MAPPING_ERROR_NAMES_OBJECT) {
            return format!("unable to recognize \"STDIN\": {why}").into();
        }
        let (name, namespace) =
            (quote(object.text("metadata.name")), quote(object.text("metadata.namespace")));
        format!("resource mapping not found for name: {name} namespace: {namespace} from \"STDIN\": {why}\nensure CRDs are installed first").into()
    }

    fn visit_item(&mut self, pass: &mut Pass, list: &Value, mut item: Value) {
        if item.lacks("kind") && item.lacks("apiVersion") {
            item.set("kind", list.text("kind").trim_end_matches("List"));
            item.set("apiVersion", list.text("apiVersion"));
        }
        match self.map(&item) {
            Ok(Ok(resource)) => self.visit_object(pass, resource, item),
            Ok(Err(why)) => pass.unread.push(Failure::Verbatim(format!("unable to recognize {why}"))),
            Err(failure) => pass.unread.push(failure),
        }
    }

    fn visit_object(&mut self, pass: &mut Pass, resource: Arc<Resource>, mut object: Value) {
        let namespace: String = match (object.text("metadata.namespace"), pass.namespace) {
            _ if !resource.namespaced => String::new(),
            ("", asked) => asked.unwrap_or("default").into(),
            (own, Some(asked)) if own != asked => {
                let message = format!(
                    "the namespace from the provided object {} does not match the namespace {}. You must pass '--namespace={own}' to perform this operation.",
                    quote(own),
                    quote(asked)
                );
                return pass.failures.push(message.into());
            }
            (own, _) => own.into(),
        };
        object.set("metadata.namespace", Some(namespace.as_str()).filter(|namespace| !namespace.is_empty()));
        let name = Some(object.text("metadata.name").into());
        let visited = (pass.visit)(self, Target { resource, namespace, name, object, source: self.source });
        pass.failures.extend(visited.err());
    }
}
