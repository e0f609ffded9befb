//! `kubectl explain`, in its two layouts: from OpenAPI v2, and from v3.

use kubecompat_document::Json;
use kubecompat_meta::GroupVersion;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::{Arguments, Attempt, Failure, Session, V2, since};
use crate::kubectl::openapi::referent;

const WHY: &str = "to read the schema";
const MOST_ENUM_VALUES: usize = 4;
/// A release file is user input, and its types may hold each other many times over.
const MOST_BYTES: usize = 4 << 20;

pub fn run(session: &mut Session, arguments: &Arguments) -> Attempt {
    let typed = match arguments.words.as_slice() {
        [] => return Err("You must specify the type of resource to explain. Use \"kubectl api-resources\" for a complete list of supported resources.".into()),
        [typed] => typed.trim_end_matches('.'),
        _ => return Err("We accept only this format: explain RESOURCE".into()),
    };
    let (name, asked) = (typed.split('.').next().unwrap_or_default(), arguments.text("api-version"));
    let catalog = session.catalog()?;
    let unknown = || Failure::Verbatim(format!("the server doesn't have a resource type {}", quote(name)));
    let mut resource = session.find_resource(name)?.ok_or_else(unknown)?;
    let mut path = typed.get(name.len()..).unwrap_or_default();
    // Only a plural can be followed by its group.
    let takes_group = asked.is_none() && session.has(since::EXPLAIN_TAKES_GROUPS);
    for candidate in catalog.resources.iter().filter(|other| takes_group && other.plural == name) {
        let rest = path.strip_prefix('.').and_then(|path| path.strip_prefix(candidate.gvk.group()));
        if let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with('.')) {
            (resource, path) = (candidate.clone(), rest);
            break;
        }
    }
    let api = asked
        .map(GroupVersion::parse)
        .transpose()
        .map_err(String::from)?
        .unwrap_or_else(|| resource.gvk.group_version.clone());
    let (gvk, document) = (api.with_kind(&resource.gvk.kind), session.document(&api, since::OPENAPI_V3, WHY));
    let is_v3 = document != V2;
    let Some(root) = session.about_kind(&document, &gvk, WHY).at("definition").as_str().map(String::from)
    else {
        let subject =
            if is_v3 { format!("Resource={}", resource.plural) } else { format!("Kind={}", gvk.kind) };
        let first = if session.has(since::LOWERCASE_EXPLAIN_ERROR) { 'c' } else { 'C' };
        return Err(
            format!("{first}ouldn't find resource for \"{}/{}, {subject}\"", api.group, api.version).into()
        );
    };
    if is_v3 {
        let group = if api.group.is_empty() { String::new() } else { format!("GROUP:      {}\n", api.group) };
        session.say(&format!("{group}KIND:       {}\nVERSION:    {}\n", gvk.kind, api.version));
    }
    let mut page =
        Page { session, document, is_v3, recursive: arguments.is_on("recursive"), ancestors: Vec::new() };
    let (mut schema, mut field) = (serde_json::json!({"$ref": root}), None);
    for step in path.split('.').skip(1) {
        let property = page.innermost(&schema).at("properties").get(step).cloned();
        (schema, field) =
            (property.ok_or_else(|| format!("field {} does not exist", quote(step)))?, Some(step));
    }
    if !is_v3 {
        page.session.say(&format!("KIND:     {}\nVERSION:  {api}\n", gvk.kind));
    }
    page.print(field, &schema);
    session.note("Upstream's descriptions are left out here; the OpenAPI view has them. explain does not tell a live field from an inert one.");
    Ok(())
}

struct Page<'s, 'a, 't> {
    session: &'s mut Session<'a, 't>,
    document: String,
    is_v3: bool,
    recursive: bool,
    /// The definitions that are being listed.
    ancestors: Vec<String>,
}

impl Page<'_, '_, '_> {
    /// A schema, and those that it holds through references, lists and maps.
    fn layers(&mut self, schema: &Value) -> Vec<Value> {
        let mut layers = vec![schema.clone()];
        while let Some(last) = layers.last().filter(|_| layers.len() < kubecompat_document::MAX_DEPTH) {
            layers.push(match (referent(last), last.get("items").or(last.get("additionalProperties"))) {
                (Some(name), _) => Value::clone(&self.session.definition(&self.document, name)),
                (None, Some(inner)) if inner.is_object() => inner.clone(),
                _ => break,
            });
        }
        layers
    }

    fn innermost(&mut self, schema: &Value) -> Value {
        self.layers(schema).pop().unwrap_or_default()
    }

    fn type_name(&mut self, schema: &Value) -> String {
        let (layers, mut name) = (self.layers(schema), String::new());
        for (layer, inner) in layers.iter().zip(layers.iter().skip(1).map(Some).chain([None])) {
            name += match (referent(layer), inner, layer.text("type")) {
                (Some(full), Some(inner), _)
                    if self.is_v3 && ["", "object"].contains(&inner.text("type")) =>
                {
                    return name + full.rsplit('.').next().unwrap_or_default();
                }
                (Some(_), ..) => "",
                (None, Some(_), "array") => "[]",
                (None, Some(_), _) => "map[string]",
                (None, None, "object") if !self.is_v3 && !layer.has("properties") => "map[string]",
                (None, None, "object") => "Object",
                (None, None, "") if self.is_v3 => "Object",
                (None, None, other) => other,
            };
        }
        name
    }

    fn paragraph(&mut self, indent: usize, text: &str) {
        let lines: Vec<&str> = if self.is_v3 { text.split('\n').collect() } else { vec![text] };
        let width = if self.is_v3 { 80 - indent } else { 80 - indent.max(5) };
        for line in lines {
            let mut current = String::new();
            for word in line.split_whitespace() {
                if !current.is_empty() && current.len() + 1 + word.len() > width {
                    self.session.say(&(" ".repeat(indent) + &std::mem::take(&mut current)));
                }
                current.extend([if current.is_empty() { "" } else { " " }, word]);
            }
            self.session.say(&(" ".repeat(indent) + &current));
        }
    }

    fn enum_values(&self, schema: &Value) -> Vec<String> {
        let shown =
            schema.items("enum").iter().filter(|_| self.is_v3 && self.session.has(since::EXPLAINS_ENUMS));
        shown
            .map(|value| {
                value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), String::from)
            })
            .collect()
    }

    fn print(&mut self, field: Option<&str>, schema: &Value) {
        let layers = self.layers(schema);
        let has_fields = layers.last().is_some_and(|last| last.has("properties"));
        if let Some(field) = field {
            let label = if self.is_v3 {
                "FIELD:"
            } else if has_fields {
                "RESOURCE:"
            } else {
                "FIELD:   "
            };
            let line = format!("{label} {field} <{}>", self.type_name(schema));
            self.session.say(&line);
            match self.enum_values(schema) {
                values if !values.is_empty() => {
                    self.session.say(&format!("ENUM:\n    {}", values.join("\n    ")))
                }
                _ if self.is_v3 && self.session.has(since::EXPLAINS_ENUMS) => self.session.say(""),
                _ => {}
            }
            self.session.say("");
        }
        self.session.say("DESCRIPTION:");
        let descriptions: Vec<&str> =
            layers.iter().filter_map(|layer| layer.at("description").as_str()).collect();
        let text = if descriptions.is_empty() { "<empty>".into() } else { descriptions.join("\n") + "\n" };
        self.paragraph(if self.is_v3 { 4 } else { 5 }, &text);
        if has_fields {
            self.session.say(if self.is_v3 { "FIELDS:" } else { "\nFIELDS:" });
            self.fields(schema, 1);
        }
        if self.is_v3 {
            self.session.say("");
        }
    }

    fn fields(&mut self, schema: &Value, level: usize) {
        let layers = self.layers(schema);
        let (owner, name) =
            (layers.last().unwrap_or(schema), layers.iter().rev().find_map(referent).unwrap_or_default());
        if (!name.is_empty() && self.ancestors.iter().any(|ancestor| ancestor == name))
            || self.session.outcome.stdout.len() > MOST_BYTES
        {
            return;
        }
        self.ancestors.push(name.into());
        let indent = " ".repeat(level * if self.is_v3 { 2 } else { 3 });
        for (field, property) in owner.entries("properties") {
            let is_required =
                owner.texts("required").any(|required| required == field) && (self.is_v3 || !self.recursive);
            let line = format!(
                "{indent}{field}\t<{}>{}",
                self.type_name(property),
                if is_required { " -required-" } else { "" }
            );
            self.session.say(&line);
            let mut values = self.enum_values(property);
            if values.len() > MOST_ENUM_VALUES {
                values.splice(MOST_ENUM_VALUES.., ["....".into()]);
            }
            if !values.is_empty() {
                self.session.say(&format!("{indent}enum: {}", values.join(", ")));
            }
            if self.recursive {
                self.fields(property, level + 1);
                continue;
            }
            if let Some(text) =
                property.at("description").as_str().or(self.is_v3.then_some("<no description>"))
            {
                self.paragraph(indent.len() + 2, text);
            }
            self.session.say("");
        }
        self.ancestors.pop();
    }
}
