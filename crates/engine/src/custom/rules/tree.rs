//! The rules of a schema, where they stand in it, and how each compiles.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use kubecompat_cel::{Compiler, Dialect, Environment, Failure, Program, Type, TypedTree, Variable};
use kubecompat_document::{Json, JsonMut};
use kubecompat_structural::{EMBEDDED, RULES, Schema, Shape};
use serde_json::{Value, json};

use super::behavior::{self, RuleOptions};
use super::{MAX_DEPTH, RuleCost, RuleResults, any_part, compile, cost, evaluate, has_rules};
use crate::schema::publish::edit_each;

pub const SELF: &str = "self";
pub const OLD_SELF: &str = "oldSelf";
/// Marks a field that every resource has, though its schema does not list it.
pub const IMPLIED: &str = "x-kubecompat-implied";

#[derive(Debug)]
pub struct Ruleset {
    /// With the implied fields, if a rule can see them.
    schema: Arc<Value>,
    root: RuleNode,
    pub compiler: Compiler,
}

/// It has the shape of the schema, without the branches that hold no rule.
#[derive(Debug, Default)]
pub struct RuleNode {
    pub rules: Vec<Rule>,
    /// By property. That of a list's items or a map's entries has no name.
    below: BTreeMap<Option<String>, RuleNode>,
    pub is_too_deep: bool,
}

/// A schema that has rules, or has some below it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub schema: Schema<'a>,
    pub node: &'a RuleNode,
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

/// The text of a rule or a message, and how it compiled for the last server.
#[derive(Debug)]
pub struct Expression {
    pub source: String,
    compiled: Mutex<Option<(Dialect, Result<Program, Failure>)>>,
}

impl Ruleset {
    pub fn new(mut schema: Arc<Value>) -> Self {
        if schema.has(RULES)
            || has_rules(schema.at("properties.metadata"))
            || any_part(&schema, |part| part.is_true(EMBEDDED))
        {
            let own = Arc::make_mut(&mut schema);
            imply_common_fields(own);
            edit_each(own, &mut |inner| {
                if inner.is_true(EMBEDDED) {
                    imply_common_fields(inner);
                }
            });
        }
        Self {
            root: RuleNode::of(Schema(&schema), 0).unwrap_or_default(),
            schema,
            compiler: Compiler::default(),
        }
    }

    pub fn root(&self) -> Site<'_> {
        Site { schema: Schema(&self.schema), node: &self.root }
    }

    pub fn check(&self, options: RuleOptions, path: &str, is_unchanged: bool) -> RuleResults {
        compile::check(self, options, path, is_unchanged)
    }

    pub fn costs(&self, options: RuleOptions) -> Vec<RuleCost> {
        cost::estimate(self, options.dialect, true)
    }

    pub fn validate(&self, options: RuleOptions, object: &Value, old: Option<&Value>) -> RuleResults {
        evaluate::validate(self, options, object, old)
    }

    pub fn compile_test(&self, rule: &Rule, schema: Schema, dialect: Dialect) -> Result<Program, Failure> {
        rule.test.compiled(dialect, || {
            self.compile(
                &rule.test,
                rule,
                schema,
                dialect,
                ("bool", "cel expression must evaluate to a bool"),
            )
        })
    }

    pub fn compile_message(&self, rule: &Rule, schema: Schema, dialect: Dialect) -> Result<Program, Failure> {
        rule.message_expression.compiled(dialect, || {
            match self.compile(
                &rule.message_expression,
                rule,
                schema,
                dialect,
                ("string", "must evaluate to a string"),
            ) {
                Err(Failure::Error(detail)) => Err(Failure::Error(format!(
                    "messageExpression {}",
                    detail.trim_start_matches("program ")
                ))),
                other => other,
            }
        })
    }

    fn compile(
        &self,
        expression: &Expression,
        rule: &Rule,
        schema: Schema,
        dialect: Dialect,
        (result, otherwise): (&str, &str),
    ) -> Result<Program, Failure> {
        let tree = self.type_check(expression, rule, schema, dialect)?;
        let fits = tree.result().named(result).is_some() || matches!(tree.result(), Type::Unknown);
        if fits { tree.into_program() } else { Err(Failure::Error(otherwise.into())) }
    }

    pub fn type_check<'a>(
        &self,
        expression: &Expression,
        rule: &Rule,
        schema: Schema<'a>,
        dialect: Dialect,
    ) -> Result<TypedTree<'a>, Failure> {
        // The server puts the nanoseconds of its clock after the type's name.
        let own = Variable { name: SELF, schema, type_name: "selfType", is_optional: false };
        let both = [own, Variable { name: OLD_SELF, is_optional: rule.takes_optional(), ..own }];
        let variables = if dialect.has(behavior::TRANSITION_RULES) { &both[..] } else { &[own] };
        self.compiler.check(&expression.source, &Environment { dialect, variables, libraries: &[] })
    }
}

/// As the server spells it.
pub fn child_path(path: &str, parent: Site, property: Option<&str>) -> String {
    match (property, parent.schema.shape()) {
        (Some(name), _) => format!("{path}.properties[{name}]"),
        (None, Shape::List(..)) => format!("{path}.items"),
        (None, _) => format!("{path}.additionalProperties"),
    }
}

fn imply_common_fields(resource: &mut Value) {
    imply(resource, "apiVersion", "string");
    imply(resource, "kind", "string");
    imply(resource, "metadata", "object");
    if let Some(metadata) = resource.at_mut("properties.metadata") {
        imply(metadata, "name", "string");
        imply(metadata, "generateName", "string");
    }
}

fn imply(object: &mut Value, name: &str, kind: &str) {
    if matches!(Schema(object).shape(), Shape::Object) && Schema(object).property(name).is_none() {
        object.set_entry("properties", name, json!({"type": kind, IMPLIED: true}));
    }
}

impl RuleNode {
    /// `None` if there is no rule here or below.
    fn of(schema: Schema, depth: usize) -> Option<Self> {
        if depth > MAX_DEPTH {
            return has_rules(schema.0).then(|| Self { is_too_deep: true, ..Self::default() });
        }
        let inner: Vec<(Option<&str>, Schema)> = match schema.shape() {
            Shape::List(inner) | Shape::Map(inner) => vec![(None, inner)],
            Shape::Object => schema.properties().map(|(name, inner)| (Some(name), inner)).collect(),
            _ => Vec::new(),
        };
        let mut node = Self { rules: schema.items(RULES).iter().map(Rule::new).collect(), ..Self::default() };
        for (name, inner) in inner {
            node.below.extend(Self::of(inner, depth + 1).map(|below| (name.map(String::from), below)));
        }
        (!node.rules.is_empty() || !node.below.is_empty()).then_some(node)
    }
}

impl<'a> Site<'a> {
    /// Those right below it, each with the name of its property if it is one.
    pub fn children(self) -> impl Iterator<Item = (Option<&'a str>, Self)> {
        self.node.below.iter().filter_map(move |(name, node)| {
            let schema = match (name, self.schema.shape()) {
                (None, Shape::List(inner) | Shape::Map(inner)) => inner,
                _ => self.schema.property(name.as_ref()?)?,
            };
            Some((name.as_deref(), Self { schema, node }))
        })
    }

    /// A rule's `fieldPath` as errors print it, if it leads to a field.
    pub fn field_path(self, path: &str) -> Option<String> {
        let (mut schema, mut rest, mut printed) = (self.schema, path, String::new());
        while !rest.is_empty() {
            let name;
            (name, rest) = first_step(rest)?;
            printed += &match schema.shape() {
                Shape::Map(_) => format!("[{name}]"),
                _ if printed.is_empty() => name.clone(),
                _ => format!(".{name}"),
            };
            schema = schema.typed_member(&name).filter(|member| !member.is_true(IMPLIED))?;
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

impl Expression {
    fn new(source: &str) -> Self {
        Self { source: source.into(), compiled: Mutex::default() }
    }

    fn compiled(
        &self,
        dialect: Dialect,
        compile: impl FnOnce() -> Result<Program, Failure>,
    ) -> Result<Program, Failure> {
        let mut known = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        known.take_if(|(compiled_for, _)| *compiled_for != dialect);
        known.get_or_insert_with(|| (dialect, compile())).1.clone()
    }
}

impl Rule {
    fn new(rule: &Value) -> Self {
        Self {
            test: Expression::new(rule.text("rule")),
            message: rule.text("message").into(),
            message_expression: Expression::new(rule.text("messageExpression")),
            reason: rule.at("reason").as_str().map(String::from),
            field_path: rule.text("fieldPath").into(),
            optional_old_self: rule.at("optionalOldSelf").as_bool(),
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
