//! A structural schema as rules see it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::behavior::Dialect;
use super::language::{Expression, Library};
use super::{KEY, MAX_DEPTH, Outcome, definition, has_rules, validation};

#[derive(Debug)]
pub struct Schema {
    pub root: Node,
    pub library: Library,
}

#[derive(Debug, Default)]
pub struct Node {
    pub shape: Shape,
    /// OpenAPI's.
    pub type_name: String,
    pub rules: Vec<Rule>,
    /// Here or below.
    pub has_rules: bool,
    pub default: Option<Value>,
    /// Part of every resource, though the schema does not list it.
    pub is_implied: bool,
}

#[derive(Debug, Default)]
pub enum Shape {
    /// Rules cannot see such a value.
    #[default]
    Untyped,
    TooDeep,
    IntOrString,
    Bool,
    Int,
    Double,
    String,
    Bytes,
    Duration,
    Date,
    DateTime,
    List(Box<Node>, ListKind),
    Map(Box<Node>),
    Object(BTreeMap<String, Node>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ListKind {
    Atomic,
    Set,
    /// With the names of its keys.
    Map(Vec<String>),
}

#[derive(Debug)]
pub struct Rule {
    pub test: Expression,
    pub message: String,
    pub message_expression: Expression,
    pub reason: Option<String>,
    pub field_path: String,
    pub optional_old_self: Option<bool>,
}

impl Schema {
    pub fn new(schema: &Value) -> Self {
        let mut root = Node::new(schema, 0);
        root.make_resource();
        Self { root, library: Library::default() }
    }

    pub fn check(&self, dialect: Dialect, path: &str) -> Outcome {
        definition::check(self, dialect, path)
    }

    pub fn validate(&self, dialect: Dialect, object: &Value, old: Option<&Value>) -> Outcome {
        validation::validate(self, dialect, object, old)
    }
}

fn text<'a>(schema: &'a Value, key: &str) -> &'a str {
    schema.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn list<'a>(schema: &'a Value, key: &str) -> &'a [Value] {
    schema.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn is_set(schema: &Value, key: &str) -> bool {
    schema.get(key) == Some(&Value::Bool(true))
}

impl Node {
    fn new(schema: &Value, depth: usize) -> Self {
        if depth > MAX_DEPTH {
            return Self { shape: Shape::TooDeep, has_rules: has_rules(schema), ..Self::default() };
        }
        let mut node = Self {
            shape: Shape::new(schema, depth),
            type_name: text(schema, "type").into(),
            rules: list(schema, KEY).iter().map(Rule::new).collect(),
            default: schema.get("default").cloned(),
            ..Self::default()
        };
        node.has_rules = !node.rules.is_empty() || node.children().any(|(_, child)| child.has_rules);
        if is_set(schema, "x-kubernetes-embedded-resource") {
            node.make_resource();
        }
        node
    }

    fn make_resource(&mut self) {
        self.imply("apiVersion", Shape::String);
        self.imply("kind", Shape::String);
        if let Some(metadata) = self.imply("metadata", Shape::Object(BTreeMap::new())) {
            metadata.imply("name", Shape::String);
            metadata.imply("generateName", Shape::String);
        }
    }

    fn imply(&mut self, name: &str, shape: Shape) -> Option<&mut Self> {
        let Shape::Object(fields) = &mut self.shape else { return None };
        Some(fields.entry(name.into()).or_insert(Self { shape, is_implied: true, ..Self::default() }))
    }

    /// Each with the name of its property, if it is one.
    pub fn children(&self) -> Box<dyn Iterator<Item = (Option<&str>, &Self)> + '_> {
        match &self.shape {
            Shape::List(inner, _) | Shape::Map(inner) => Box::new([(None, &**inner)].into_iter()),
            Shape::Object(fields) => Box::new(fields.iter().map(|(name, node)| (Some(name.as_str()), node))),
            _ => Box::new([].into_iter()),
        }
    }

    /// The schema of a property or of a map's entry.
    pub fn member(&self, name: &str) -> Option<&Self> {
        match &self.shape {
            Shape::Map(values) => Some(values),
            Shape::Object(fields) => fields.get(name),
            _ => None,
        }
    }

    /// A rule's `fieldPath` as errors print it, if it leads to a field.
    pub fn field_path(&self, path: &str) -> Option<String> {
        let (mut node, mut rest, mut printed) = (self, path, String::new());
        while !rest.is_empty() {
            let name;
            (name, rest) = first_step(rest)?;
            printed += &match node.shape {
                Shape::Map(_) => format!("[{name}]"),
                _ if printed.is_empty() => name.clone(),
                _ => format!(".{name}"),
            };
            node = node.member(&name).filter(|member| !member.is_implied)?;
        }
        Some(printed)
    }
}

/// Reads `.name` or `['name']`.
fn first_step(path: &str) -> Option<(String, &str)> {
    if let Some(rest) = path.strip_prefix('.') {
        let (name, rest) = rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len()));
        return (!name.is_empty()).then(|| (name.into(), rest));
    }
    let mut characters = path.strip_prefix("['")?.chars();
    let mut name = String::new();
    loop {
        match characters.next()? {
            '\'' => return Some((name, characters.as_str().strip_prefix(']')?)),
            '\\' => {
                let escape = "abfnrtv'\\".find(characters.next()?)?;
                name.extend("\x07\x08\x0c\n\r\t\x0b'\\".chars().nth(escape));
            }
            other => name.push(other),
        }
    }
}

impl Shape {
    fn new(schema: &Value, depth: usize) -> Self {
        let node = |schema| Node::new(schema, depth + 1);
        let inner =
            |key| schema.get(key).filter(|inner| inner.is_object()).map(|inner| Box::new(node(inner)));
        match (text(schema, "type"), text(schema, "format")) {
            _ if is_set(schema, "x-kubernetes-int-or-string") => Self::IntOrString,
            ("boolean", _) => Self::Bool,
            ("integer", _) => Self::Int,
            ("number", _) => Self::Double,
            ("string", "byte") => Self::Bytes,
            ("string", "duration") => Self::Duration,
            ("string", "date") => Self::Date,
            ("string", "date-time") => Self::DateTime,
            ("string", _) => Self::String,
            ("array", _) => {
                inner("items").map_or(Self::Untyped, |items| Self::List(items, ListKind::new(schema)))
            }
            ("object", _) => inner("additionalProperties").map(Self::Map).unwrap_or_else(|| {
                let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
                Self::Object(properties.map(|(name, schema)| (name.clone(), node(schema))).collect())
            }),
            _ => Self::Untyped,
        }
    }
}

impl ListKind {
    fn new(schema: &Value) -> Self {
        let keys = list(schema, "x-kubernetes-list-map-keys").iter().filter_map(Value::as_str);
        match text(schema, "x-kubernetes-list-type") {
            "set" => Self::Set,
            "map" => Self::Map(keys.map(String::from).collect()),
            _ => Self::Atomic,
        }
    }
}

impl Rule {
    fn new(rule: &Value) -> Self {
        Self {
            test: Expression::new(text(rule, "rule")),
            message: text(rule, "message").into(),
            message_expression: Expression::new(text(rule, "messageExpression")),
            reason: rule.get("reason").and_then(Value::as_str).map(String::from),
            field_path: text(rule, "fieldPath").into(),
            optional_old_self: rule.get("optionalOldSelf").and_then(Value::as_bool),
        }
    }

    pub fn takes_optional(&self) -> bool {
        self.optional_old_self == Some(true)
    }

    /// The phrase for a rule that was not evaluated.
    pub fn skipped(&self, reason: &str) -> String {
        let words = self.test.source.split_whitespace().take(40).collect::<Vec<_>>().join(" ");
        let start: String = words.chars().take(60).collect();
        let more = if start.len() < words.len() { "…" } else { "" };
        format!("the CEL rule `{start}{more}`, {reason}")
    }
}
