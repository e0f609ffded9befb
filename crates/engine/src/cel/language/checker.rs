//! Finds the faults for which the server refuses to compile a rule. Where it is unsure of a type, it finds none.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue};

use super::functions::{self, Patterns};
use super::macros::{Kind, Macro};
use super::syntax::{Issue, Parsed, dotted_name, string_literal};
use super::types::{self, Type};
use super::{Failure, Wanted, error, signatures, unsupported};
use crate::cel::behavior::{self, Dialect};
use crate::cel::schema::Node;

const BOOL: Type = Type::plain("bool");
const TYPE_NAMES: [&str; 12] = [
    "bool",
    "bytes",
    "double",
    "dyn",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
];
const TYPE_PACKAGES: [&str; 3] = ["google.protobuf.", "kubernetes.", "net."];
/// Of a type as it prints. Each `map` can double one.
const MAX_TYPE_BYTES: usize = 2000;

/// Returns whether the expression uses `oldSelf`.
pub fn check(
    parsed: &Parsed,
    node: &Node,
    is_old_optional: bool,
    wanted: Wanted,
    dialect: Dialect,
    patterns: &Patterns,
) -> Result<bool, Failure> {
    let Some(own) = Type::of(node, String::new()) else { return unsupported("its schema has no type") };
    let mut checker = Checker {
        parsed,
        dialect,
        patterns,
        old: if is_old_optional { own.clone().optional() } else { own.clone() },
        variables: vec![("self", own)],
        issues: Vec::new(),
        bad_constant: None,
        unknown_function: None,
        uses_old: false,
    };
    let found = checker.type_of(&parsed.tree);
    if let Some(name) = checker.unknown_function.filter(|_| {
        !dialect.has(behavior::ALL_FUNCTIONS_KNOWN) || !dialect.compiles(behavior::ALL_FUNCTIONS_KNOWN)
    }) {
        return unsupported(format!("the function {name} is unknown here"));
    }
    if !checker.issues.is_empty() {
        return Err(parsed.refusal(checker.issues));
    }
    let (name, complaint) = match wanted {
        Wanted::Verdict => ("bool", "cel expression must evaluate to a bool"),
        Wanted::Message => ("string", "must evaluate to a string"),
    };
    if found.named(name).is_none() && !matches!(found, Type::Unknown | Type::Faulty) {
        return error(complaint);
    }
    checker
        .bad_constant
        .map_or(Ok(checker.uses_old), |why| error(format!("program instantiation failed: {why}")))
}

struct Checker<'a> {
    parsed: &'a Parsed,
    dialect: Dialect,
    patterns: &'a Patterns,
    old: Type<'a>,
    variables: Vec<(&'a str, Type<'a>)>,
    issues: Vec<Issue>,
    bad_constant: Option<String>,
    unknown_function: Option<&'a str>,
    uses_old: bool,
}

impl<'a> Checker<'a> {
    fn report(&mut self, at: &IdedExpr, message: impl Into<String>) -> Type<'a> {
        self.issues.push((self.parsed.place(at), message.into()));
        Type::Faulty
    }

    fn undeclared(&mut self, at: &IdedExpr, name: &str) -> Type<'a> {
        self.report(at, format!("undeclared reference to '{name}' (in container '')"))
    }

    fn variable(&self, name: &str) -> Option<Type<'a>> {
        self.variables.iter().rfind(|(known, _)| *known == name).map(|(_, found)| found.clone())
    }

    fn type_of(&mut self, tree: &'a IdedExpr) -> Type<'a> {
        match &tree.expr {
            Expr::Literal(literal) => Type::plain(match literal {
                LiteralValue::Boolean(_) => "bool",
                LiteralValue::Bytes(_) => "bytes",
                LiteralValue::Double(_) => "double",
                LiteralValue::Int(_) => "int",
                LiteralValue::Null => "null",
                LiteralValue::String(_) => "string",
                LiteralValue::UInt(_) => "uint",
            }),
            Expr::Ident(name) => self.identifier(tree, name.trim_start_matches('.')),
            Expr::Select(_) if self.names_a_type(tree) => Type::plain("type"),
            Expr::Select(select) => self.select(tree, &select.operand, &select.field),
            Expr::List(list) => {
                let is_optional = |index| list.optional_indices.contains(&index);
                let items = list.elements.iter().enumerate().map(|(index, item)| (item, is_optional(index)));
                Type::Named("list", vec![self.common_type(items.collect())])
            }
            Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Some(((&entry.key, false), (&entry.value, entry.optional))),
                    EntryExpr::StructField(_) => None,
                });
                let (keys, values) = entries.unzip();
                Type::Named("map", vec![self.common_type(keys), self.common_type(values)])
            }
            Expr::Call(call) => self.call(tree, call),
            _ => Type::Unknown,
        }
    }

    fn identifier(&mut self, tree: &IdedExpr, name: &str) -> Type<'a> {
        match self.variable(name) {
            Some(found) => found,
            None if name == "oldSelf" && self.dialect.has(behavior::TRANSITION_RULES) => {
                self.uses_old = true;
                self.old.clone()
            }
            None if TYPE_NAMES.contains(&name) => Type::plain("type"),
            None => self.undeclared(tree, name),
        }
    }

    fn names_a_type(&self, tree: &IdedExpr) -> bool {
        dotted_name(tree).is_some_and(|name| {
            TYPE_PACKAGES.iter().any(|package| name.starts_with(package))
                && name.split('.').next().is_some_and(|root| self.variable(root).is_none())
        })
    }

    fn select(&mut self, at: &IdedExpr, operand: &'a IdedExpr, field: &str) -> Type<'a> {
        let operand = self.type_of(operand);
        match operand.named("optional_type") {
            Some([inner]) => self.field(at, inner, field).optional(),
            _ => self.field(at, &operand, field),
        }
    }

    fn field(&mut self, at: &IdedExpr, owner: &Type<'a>, field: &str) -> Type<'a> {
        match (owner, owner.named("map")) {
            (_, Some([_, value])) => value.clone(),
            (Type::Object(node, path), _) => {
                let is_allowed =
                    !types::is_reserved(field) || self.dialect.compiles(behavior::RESERVED_WORDS_AS_FIELDS);
                let member = node.member(&types::unescape(field)).filter(|_| is_allowed);
                let found = member.and_then(|member| Type::of(member, format!("{path}.{field}")));
                found.unwrap_or_else(|| self.report(at, format!("undefined field '{field}'")))
            }
            (Type::Named(..), _) => {
                self.report(at, format!("type '{owner}' does not support field selection"))
            }
            (Type::Dyn, _) => Type::Dyn,
            _ => Type::Unknown,
        }
    }

    /// Of a literal's items, each with whether it is marked `?`.
    fn common_type(&mut self, items: Vec<(&'a IdedExpr, bool)>) -> Type<'a> {
        let mut common: Option<Type> = None;
        for (item, is_optional) in items {
            let found = self.type_of(item);
            let found = if is_optional { content(&found) } else { found };
            let known = common.unwrap_or_else(|| found.clone());
            common = Some(known.join(&found).unwrap_or_else(|| {
                if self.dialect.has(behavior::HOMOGENEOUS_LITERALS) {
                    self.report(item, format!("expected type '{known}' but found '{found}'"));
                }
                Type::Unknown
            }));
        }
        common.filter(|common| common.to_string().len() < MAX_TYPE_BYTES).unwrap_or(Type::Unknown)
    }

    fn expect_bool(&mut self, tree: &'a IdedExpr) {
        let found = self.type_of(tree);
        if found.join(&BOOL).is_none() {
            self.report(tree, format!("expected type 'bool' but found '{found}'"));
        }
    }

    fn call(&mut self, tree: &'a IdedExpr, call: &'a CallExpr) -> Type<'a> {
        if let Some(found) = Macro::of(call).filter(|found| self.dialect.compiles(found.since)) {
            return self.comprehension(&found);
        }
        match (call.func_name.as_str(), call.target.is_some(), call.args.as_slice()) {
            ("_&&_" | "_||_", false, operands) => {
                operands.iter().for_each(|operand| self.expect_bool(operand))
            }
            ("has", false, [IdedExpr { expr: Expr::Select(select), .. }]) => {
                self.select(tree, &select.operand, &select.field);
            }
            ("has", false, [other]) => return self.report(other, "invalid argument to has() macro"),
            ("_?._", false, [operand, field]) => {
                let found = self.select(tree, operand, string_literal(field).unwrap_or_default());
                return if found.named("optional_type").is_some() { found } else { found.optional() };
            }
            _ => return self.function(tree, call),
        }
        BOOL
    }

    fn function(&mut self, tree: &'a IdedExpr, call: &'a CallExpr) -> Type<'a> {
        let (version, short) = (self.dialect.compatibility, call.func_name.trim_start_matches('.'));
        let qualified =
            call.target.as_deref().and_then(dotted_name).map(|prefix| format!("{prefix}.{short}"));
        let (name, target) = match qualified.filter(|name| signatures::is_declared(name, version)) {
            Some(name) => (name, None),
            None if call.target.is_some() => (format!(".{short}"), call.target.as_deref()),
            None => (short.into(), None),
        };
        let mut arguments: Vec<_> = target.map(|target| self.type_of(target)).into_iter().collect();
        for argument in &call.args {
            arguments.push(match &argument.expr {
                // The one list whose items may differ in type.
                Expr::List(list) if name == ".format" => {
                    list.elements.iter().for_each(|item| drop(self.type_of(item)));
                    Type::Named("list", vec![Type::Dyn])
                }
                _ => self.type_of(argument),
            });
        }
        if let Some(result) = signatures::resolve(&name, &arguments, version) {
            self.constant(&name, call);
            return if arguments.iter().any(Type::is_vague) && result.named("bool").is_none() {
                Type::Unknown
            } else {
                result
            };
        }
        if ![&name, short, &format!(".{short}")].iter().any(|name| signatures::is_declared(name, version)) {
            self.unknown_function = Some(short);
            return self.undeclared(tree, short);
        }
        let applied = match arguments.split_first().filter(|_| target.is_some()) {
            Some((target, rest)) => format!("{target}.({})", types::list(rest)),
            None => format!("({})", types::list(&arguments)),
        };
        self.report(tree, format!("found no matching overload for '{short}' applied to '{applied}'"))
    }

    /// A pattern, duration or timestamp that is written out is read when the rule compiles.
    fn constant(&mut self, name: &str, call: &CallExpr) {
        let Some((argument, text)) =
            call.args.first().and_then(|first| Some((first, string_literal(first)?)))
        else {
            return;
        };
        let read = match name {
            ".matches" | ".find" | ".findAll" => self.patterns.get(text).map(drop),
            "duration" | "timestamp" => functions::time::convert(name, text).map(drop),
            _ => return,
        };
        let Err(Failure::Error(why)) = read else { return };
        if self.dialect.compiles(behavior::LITERALS_VALIDATED) && !name.starts_with(".find") {
            self.report(argument, format!("invalid {} argument", call.func_name));
        } else if self.dialect.has(behavior::CONSTANTS_FOLDED) {
            self.bad_constant.get_or_insert(why);
        }
    }

    fn comprehension(&mut self, found: &Macro<'a>) -> Type<'a> {
        let range = self.type_of(found.range);
        let (key, value, single) = match (&range, range.named("list"), range.named("map")) {
            _ if matches!(found.kind, Kind::OptionalMap | Kind::OptionalFlatMap) => {
                (Type::Unknown, Type::Unknown, content(&range))
            }
            (_, Some([item]), _) => (Type::plain("int"), item.clone(), item.clone()),
            (_, _, Some([key, value])) => (key.clone(), value.clone(), key.clone()),
            (Type::Named(..) | Type::Object(..), ..) => {
                let demand = "cannot be range of a comprehension (must be list, map, or dynamic)";
                self.report(found.range, format!("expression of type '{range}' {demand}"));
                (Type::Faulty, Type::Faulty, Type::Faulty)
            }
            _ => (Type::Unknown, Type::Unknown, Type::Unknown),
        };
        let outer = self.variables.len();
        let bound = if found.variables.len() == 1 { vec![single.clone()] } else { vec![key.clone(), value] };
        for (variable, bound) in found.variables.iter().zip(bound) {
            let Expr::Ident(name) = &variable.expr else {
                self.variables.truncate(outer);
                return self.report(variable, "argument must be a simple name");
            };
            self.variables.push((name, bound));
        }
        found.filter.into_iter().for_each(|filter| self.expect_bool(filter));
        let result = match found.kind {
            Kind::All | Kind::Exists | Kind::ExistsOne | Kind::Filter => {
                self.expect_bool(found.body);
                if found.kind == Kind::Filter { Type::Named("list", vec![single]) } else { BOOL }
            }
            Kind::ToList => Type::Named("list", vec![self.type_of(found.body)]),
            Kind::ToMap => Type::Named("map", vec![key, self.type_of(found.body)]),
            Kind::ToEntries | Kind::OptionalFlatMap => self.type_of(found.body),
            Kind::OptionalMap => self.type_of(found.body).optional(),
            Kind::SortBy => {
                self.type_of(found.body);
                range
            }
        };
        self.variables.truncate(outer);
        result
    }
}

fn content<'a>(optional: &Type<'a>) -> Type<'a> {
    optional.named("optional_type").and_then(<[_]>::first).cloned().unwrap_or(Type::Unknown)
}
