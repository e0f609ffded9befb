//! Finds the faults for which the server refuses to compile a rule. Where it is unsure of a type, it finds none.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, StructExpr};

use crate::functions::{self, Patterns};
use crate::macros::{Bind, Kind, Macro};
use crate::syntax::{Issue, Parsed, dotted_name, string_literal};
use crate::types::{self, Type};
use crate::{
    Dialect, Environment, Failure, Library, Session, TypedTree, Variable, behavior, signatures, unsupported,
};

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

pub fn check<'a>(
    parsed: Arc<Parsed>,
    environment: &Environment<'_, 'a>,
    patterns: &Patterns,
) -> Result<TypedTree<'a>, Failure> {
    let declare = |variable: &Variable<'a>| {
        let own = Type::of(variable.schema, variable.type_name.into())?;
        Some((variable.name, if variable.is_optional { own.optional() } else { own }))
    };
    let Some(declared) = environment.variables.iter().map(declare).collect() else {
        return unsupported("its schema has no type");
    };
    let dialect = environment.dialect;
    let mut checker = Checker {
        parsed: &parsed,
        dialect,
        patterns,
        libraries: environment.libraries,
        declared,
        bound: Vec::new(),
        issues: Vec::new(),
        unknown_function: None,
        typed: TypedTree {
            parsed: Arc::clone(&parsed),
            types: BTreeMap::new(),
            used: BTreeSet::new(),
            bad_constant: None,
        },
    };
    checker.type_of(&parsed.tree);
    if let Some(name) = checker.unknown_function.filter(|_| {
        !dialect.has(behavior::ALL_FUNCTIONS_KNOWN) || !dialect.compiles(behavior::ALL_FUNCTIONS_KNOWN)
    }) {
        return unsupported(format!("the function {name} is unknown here"));
    }
    if checker.issues.is_empty() { Ok(checker.typed) } else { Err(parsed.refusal(checker.issues)) }
}

/// Types live as long as the schemas, `'a`, and names as long as the tree, `'t`.
struct Checker<'a, 't> {
    parsed: &'t Parsed,
    dialect: Dialect,
    patterns: &'t Patterns,
    libraries: &'t [Library],
    /// The environment's variables, and those of the macros around the current node.
    declared: Vec<(&'static str, Type<'a>)>,
    bound: Vec<(&'t str, Type<'a>)>,
    issues: Vec<Issue>,
    unknown_function: Option<&'t str>,
    typed: TypedTree<'a>,
}

impl<'a, 't> Checker<'a, 't> {
    fn report(&mut self, at: &IdedExpr, message: impl Into<String>) -> Type<'a> {
        self.issues.push((self.parsed.place(at), message.into()));
        Type::Faulty
    }

    fn undeclared(&mut self, at: &IdedExpr, name: &str) -> Type<'a> {
        self.report(at, format!("undeclared reference to '{name}' (in container '')"))
    }

    fn is_variable(&self, name: &str) -> bool {
        self.bound.iter().any(|(own, _)| *own == name) || self.declared.iter().any(|(own, _)| *own == name)
    }

    fn type_of(&mut self, tree: &'t IdedExpr) -> Type<'a> {
        let found = self.infer(tree);
        self.typed.types.insert(tree.id, found.clone());
        found
    }

    fn infer(&mut self, tree: &'t IdedExpr) -> Type<'a> {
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
            Expr::Select(select) => match dotted_name(tree).filter(|name| self.is_variable(name)) {
                Some(name) => self.identifier(tree, &name),
                None => self.select(tree, &select.operand, &select.field),
            },
            Expr::Struct(written) => self.object(tree, written),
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
        if let Some((_, found)) = self.bound.iter().rfind(|(own, _)| *own == name) {
            return found.clone();
        }
        match self.declared.iter().find(|(own, _)| *own == name) {
            Some((own, found)) => {
                self.typed.used.insert(own);
                found.clone()
            }
            None if TYPE_NAMES.contains(&name) => Type::plain("type"),
            None => self.undeclared(tree, name),
        }
    }

    fn names_a_type(&self, tree: &IdedExpr) -> bool {
        dotted_name(tree).is_some_and(|name| {
            TYPE_PACKAGES.iter().any(|package| name.starts_with(package))
                && name.split('.').next().is_some_and(|root| !self.is_variable(root))
        })
    }

    fn select(&mut self, at: &IdedExpr, operand: &'t IdedExpr, field: &str) -> Type<'a> {
        let operand = self.type_of(operand);
        match operand.named("optional_type") {
            Some([inner]) => self.field(at, inner, field).optional(),
            _ => self.field(at, &operand, field),
        }
    }

    fn field(&mut self, at: &IdedExpr, owner: &Type<'a>, field: &str) -> Type<'a> {
        match (owner, owner.named("map")) {
            (_, Some([_, value])) => value.clone(),
            (Type::Object(schema, _), _) if !schema.is_given() => Type::Dyn,
            (Type::Object(schema, path), _) => {
                let is_allowed = !types::is_reserved(field)
                    || schema.0.get(types::DECLARED).is_some()
                    || self.dialect.compiles(behavior::RESERVED_WORDS_AS_FIELDS);
                let member = schema.property(&types::unescape(field)).filter(|_| is_allowed);
                let found = member.and_then(|member| Type::of(member, format!("{path}.{field}")));
                found.unwrap_or_else(|| self.report(at, format!("undefined field '{field}'")))
            }
            (Type::Named(..), _) => {
                self.report(at, format!("type '{owner}' does not support field selection"))
            }
            (Type::Dyn | Type::Any, _) => Type::Dyn,
            _ => Type::Unknown,
        }
    }

    fn object(&mut self, at: &IdedExpr, written: &'t StructExpr) -> Type<'a> {
        let name = written.type_name.trim_start_matches('.');
        let is_patch = name == "JSONPatch" || name.split('.').next() == Some("Object");
        if TYPE_PACKAGES.iter().any(|package| name.starts_with(package)) {
            return Type::Unknown;
        } else if !is_patch || !self.libraries.contains(&Library::Patches) {
            return self.undeclared(at, name);
        }
        for entry in &written.entries {
            let EntryExpr::StructField(field) = &entry.expr else { continue };
            let found = self.type_of(&field.value);
            let found = if field.optional { content(&found) } else { found };
            let fault = match field.field.as_str() {
                _ if name != "JSONPatch" => continue,
                "value" => continue,
                "op" | "path" | "from" if found.may_be("string") => continue,
                own @ ("op" | "path" | "from") => {
                    format!("expected type of field '{own}' is 'string' but provided type is '{found}'")
                }
                other => format!("undefined field '{other}'"),
            };
            self.issues.push((self.parsed.place_of(entry.id), fault));
        }
        Type::open_object(name)
    }

    fn declares(&self, function: &str) -> bool {
        let library = match function {
            "jsonpatch.escapeKey" => Some(Library::Patches),
            ".includes" => Some(Library::ListAttributes),
            _ => None,
        };
        signatures::is_declared(function, self.dialect.compatibility)
            && library.is_none_or(|library| self.libraries.contains(&library))
    }

    /// Of a literal's items, each with whether it is marked `?`.
    fn common_type(&mut self, items: Vec<(&'t IdedExpr, bool)>) -> Type<'a> {
        let mut common: Option<Type> = None;
        for (item, is_optional) in items {
            let found = self.type_of(item);
            let found = if is_optional { content(&found) } else { found };
            let known = common.unwrap_or_else(|| found.clone());
            // Later even a dynamic item may not stand beside one of a known type.
            let is_unlike = self.dialect.compiles(behavior::LITERALS_VALIDATED)
                && !(known.is_vague() || found.is_vague())
                && known.to_string() != found.to_string();
            common = Some(known.join(&found).filter(|_| !is_unlike).unwrap_or_else(|| {
                if self.dialect.has(behavior::HOMOGENEOUS_LITERALS) {
                    self.report(item, format!("expected type '{known}' but found '{found}'"));
                }
                Type::Unknown
            }));
        }
        common.filter(|common| common.to_string().len() < MAX_TYPE_BYTES).unwrap_or(Type::Unknown)
    }

    fn expect_bool(&mut self, tree: &'t IdedExpr) {
        let found = self.type_of(tree);
        if found.join(&BOOL).is_none() {
            self.report(tree, format!("expected type 'bool' but found '{found}'"));
        }
    }

    fn call(&mut self, tree: &'t IdedExpr, call: &'t CallExpr) -> Type<'a> {
        if let Some(found) = Macro::of(call).filter(|found| self.dialect.compiles(found.since)) {
            return self.comprehension(&found);
        }
        if let Some(found) = Bind::of(call).filter(|_| self.libraries.contains(&Library::Bindings)) {
            let value = self.type_of(found.value);
            self.bound.push((found.name, value));
            let result = self.type_of(found.body);
            self.bound.pop();
            return result;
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

    fn function(&mut self, tree: &'t IdedExpr, call: &'t CallExpr) -> Type<'a> {
        let (version, short) = (self.dialect.compatibility, call.func_name.trim_start_matches('.'));
        let qualified =
            call.target.as_deref().and_then(dotted_name).map(|prefix| format!("{prefix}.{short}"));
        let (name, target) = match qualified.filter(|name| self.declares(name)) {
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
        if let Some(result) = signatures::resolve(&name, &arguments, version).filter(|_| self.declares(&name))
        {
            self.constant(&name, call);
            self.fold(tree);
            return if arguments.iter().any(Type::is_vague) && result.named("bool").is_none() {
                Type::Unknown
            } else {
                result
            };
        }
        if ![&name, short, &format!(".{short}")].iter().any(|name| self.declares(name)) {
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
            self.typed.bad_constant.get_or_insert(why);
        }
    }

    /// The server converts a constant as it builds the program.
    fn fold(&mut self, call: &IdedExpr) {
        if is_constant(call)
            && self.dialect.has(behavior::CONSTANTS_FOLDED)
            && let Err(Failure::Error(why)) = Session::new(self.dialect, self.patterns.clone()).fold(call)
        {
            self.typed.bad_constant.get_or_insert(why);
        }
    }

    fn comprehension(&mut self, found: &Macro<'t>) -> Type<'a> {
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
            (Type::Dyn | Type::Any, ..) => (Type::Dyn, Type::Dyn, Type::Dyn),
            _ => (Type::Unknown, Type::Unknown, Type::Unknown),
        };
        let outer = self.bound.len();
        let bound = if found.variables.len() == 1 { vec![single.clone()] } else { vec![key.clone(), value] };
        for (variable, bound) in found.variables.iter().zip(bound) {
            let Expr::Ident(name) = &variable.expr else {
                self.bound.truncate(outer);
                return self.report(variable, "argument must be a simple name");
            };
            self.bound.push((name, bound));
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
        self.bound.truncate(outer);
        result
    }
}

/// A literal, or conversions of one.
fn is_constant(tree: &IdedExpr) -> bool {
    const CONVERSIONS: [&str; 9] =
        ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "uint"];
    match &tree.expr {
        Expr::Literal(_) => true,
        Expr::Call(CallExpr { func_name, target: None, args }) => {
            CONVERSIONS.contains(&func_name.as_str()) && args.iter().all(is_constant)
        }
        _ => false,
    }
}

fn content<'a>(optional: &Type<'a>) -> Type<'a> {
    if matches!(optional, Type::Dyn | Type::Any) {
        return Type::Dyn;
    }
    optional.named("optional_type").and_then(<[_]>::first).cloned().unwrap_or(Type::Unknown)
}
