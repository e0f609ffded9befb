//! The worst-case cost of an expression, as the server estimates it before it accepts one.
//!
//! The aim is the server's figure and not a true one, so its oddities are kept. Each has a comment.

mod calls;
mod loops;
mod sizes;

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr, LiteralValue, MapExpr, StructExpr};
use kubecompat_structural::{Schema, Shape};
pub use sizes::{DECLARED_KEY, DECLARED_SIZE, Sizes, bounding_keyword, own_bound};

use crate::macros::{Bind, Macro};
use crate::{Type, TypedTree, behavior, types};

const UNBOUNDED: u64 = u64::MAX;
const NEW_LIST: u64 = 10;
const NEW_MAP: u64 = 30;
const NEW_OBJECT: u64 = 40;

/// `root` is the schema of the variables.
pub fn estimate<'a>(tree: &TypedTree, root: Schema<'a>, sizes: &Sizes<'a>) -> u64 {
    Estimator { tree, root, sizes, variables: Vec::new() }.measure(tree.root()).cost
}

/// Whether the estimate rests on a value whose size the server cannot know, so that no bound would lower it.
pub fn is_unbounded(cost: u64) -> bool {
    cost > UNBOUNDED / 1000
}

/// What is known of a part of an expression.
#[derive(Clone, Copy, Default)]
struct Measure<'a> {
    cost: u64,
    /// Where the expression itself decides it.
    size: Option<u64>,
    origin: Origin<'a>,
    /// The size that it has if its origin gives none.
    fallback: Option<u64>,
    /// Of a list or a map that the expression builds, the sizes of the largest key and value.
    entries: Option<(u64, u64)>,
}

/// Where in the variables a value comes from.
#[derive(Clone, Copy, Default)]
enum Origin<'a> {
    #[default]
    Computed,
    /// From a variable, but by a way that its schema does not have.
    Lost,
    At(Schema<'a>),
}

#[derive(Clone, Copy)]
enum Step<'n> {
    Field(&'n str),
    Key,
    Index,
    Element,
}

impl Measure<'_> {
    fn costing(cost: u64) -> Self {
        Self { cost, ..Self::default() }
    }

    fn sized(self, size: u64) -> Self {
        Self { size: Some(size), ..self }
    }

    fn plus(self, cost: u64) -> Self {
        Self { cost: self.cost.saturating_add(cost), ..self }
    }
}

fn total(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

/// Rounded up, and in floating point as on the server.
fn scaled(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

fn is_scalar(of: &Type) -> bool {
    ["bool", "int", "uint", "double", "duration", "timestamp"].iter().any(|name| of.named(name).is_some())
}

struct Estimator<'a, 't> {
    tree: &'t TypedTree<'t>,
    root: Schema<'a>,
    sizes: &'t Sizes<'a>,
    /// Those of the macros around the current node.
    variables: Vec<(&'t str, Measure<'a>)>,
}

impl<'a, 't> Estimator<'a, 't> {
    fn has(&self, behavior: kubecompat_meta::behavior::Behavior) -> bool {
        self.sizes.dialect.has(behavior)
    }

    fn known_size(&self, measure: &Measure<'a>) -> Option<u64> {
        match (measure.size, measure.origin) {
            (None, Origin::At(schema)) => Some(self.sizes.of(schema)),
            (size, _) => size.or(measure.fallback),
        }
    }

    fn size(&self, measure: &Measure<'a>) -> u64 {
        self.known_size(measure).unwrap_or(UNBOUNDED)
    }

    fn step(&self, from: Origin<'a>, step: Step) -> Origin<'a> {
        let found = match (from, step) {
            // The server takes the first step from a computed value for the name of a variable.
            (Origin::Computed, _) => Some(self.root),
            (Origin::Lost, _) => None,
            (Origin::At(schema), _) => match (schema.shape(), step) {
                (Shape::Object, Step::Field(name)) => schema.property(&types::unescape(name)),
                (Shape::List(inner) | Shape::Map(inner), Step::Element) => Some(inner),
                (Shape::Map(inner), Step::Field(_)) if inner.0.get(DECLARED_SIZE).is_some() => Some(inner),
                // It takes the keys of a CRD's map to be empty.
                (Shape::Map(_), Step::Key) => Some(schema.0.get(DECLARED_KEY).map_or(Schema::NONE, Schema)),
                _ => None,
            },
        };
        found.map_or(Origin::Lost, Origin::At)
    }

    fn measure(&mut self, node: &'t IdedExpr) -> Measure<'a> {
        let measure = self.measure_by_form(node);
        let own = self.tree.type_of(node);
        let within = own.named("optional_type").filter(|_| self.has(behavior::ITEMS_HAVE_A_SIZE));
        let is_single = is_scalar(within.and_then(<[_]>::first).unwrap_or(own));
        Measure { fallback: if is_single { Some(1) } else { measure.fallback }, ..measure }
    }

    fn measure_by_form(&mut self, node: &'t IdedExpr) -> Measure<'a> {
        let variable = Measure { origin: Origin::At(self.root), ..Measure::default() };
        match &node.expr {
            Expr::Literal(LiteralValue::String(text)) => {
                Measure::default().sized(text.inner().chars().count() as u64)
            }
            Expr::Literal(LiteralValue::Bytes(bytes)) => Measure::default().sized(bytes.inner().len() as u64),
            Expr::Ident(name) => self
                .variables
                .iter()
                .rfind(|(own, _)| own == name)
                .map_or(variable, |(_, bound)| *bound)
                .plus(1),
            Expr::Select(_) if self.tree.type_of(node).named("type").is_some() => variable.plus(1),
            Expr::Select(select) => {
                let (operand, owner) = (self.measure(&select.operand), self.tree.type_of(&select.operand));
                let is_typed = matches!(owner, Type::Object(..)) || owner.named("map").is_some();
                let origin = self.step(operand.origin, Step::Field(&select.field));
                Measure { origin, ..Measure::costing(operand.cost) }.plus(is_typed.into())
            }
            Expr::List(list) => {
                let items: Vec<_> = list.elements.iter().map(|item| (None, item)).collect();
                self.collection(&items).plus(NEW_LIST)
            }
            Expr::Map(MapExpr { entries }) | Expr::Struct(StructExpr { entries, .. }) => {
                let pairs = entries.iter().map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => (Some(&entry.key), &entry.value),
                    EntryExpr::StructField(field) => (None, &field.value),
                });
                let base = if matches!(node.expr, Expr::Map(_)) { NEW_MAP } else { NEW_OBJECT };
                self.collection(&pairs.collect::<Vec<_>>()).plus(base)
            }
            Expr::Call(call) => match (Macro::of(call), Bind::of(call)) {
                (Some(found), _) => self.expand(&found),
                (_, Some(Bind { name, value, body })) => {
                    let value = self.measure(value);
                    self.bind(name, &value, body)
                }
                _ => self.call(call),
            },
            _ => Measure::default().sized(1),
        }
    }

    fn collection(&mut self, entries: &[(Option<&'t IdedExpr>, &'t IdedExpr)]) -> Measure<'a> {
        let (mut cost, mut largest) = (0, (0, 0));
        for (key, value) in entries {
            let key = key.map_or(Measure::default().sized(1), |key| self.measure(key));
            let value = self.measure(value);
            cost = total([cost, key.cost, value.cost]);
            largest = (largest.0.max(self.size(&key)), largest.1.max(self.size(&value)));
        }
        let measure = Measure::costing(cost).sized(entries.len() as u64);
        Measure { entries: self.has(behavior::ITEMS_HAVE_A_SIZE).then_some(largest), ..measure }
    }
}
