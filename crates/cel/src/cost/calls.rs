//! The cost of functions and operators, and the size of what they give.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr, LiteralValue};

use super::{Estimator, Measure, NEW_LIST, Origin, Step, UNBOUNDED, scaled, total};
use crate::syntax::{dotted_name, string_literal};
use crate::{Type, behavior, signatures};

/// For each byte of a text.
const SCAN: f64 = 0.1;
/// For each byte of a pattern.
const PATTERN: f64 = 0.25;
/// Two addresses of 16 bytes.
const COMPARE_ADDRESSES: u64 = 4;

/// The target of a method is the first.
struct Argument<'a, 't> {
    node: &'t IdedExpr,
    measure: Measure<'a>,
    of_type: &'t Type<'t>,
}

impl Argument<'_, '_> {
    fn is_text(&self) -> bool {
        self.of_type.may_be("string") || self.of_type.may_be("bytes")
    }

    fn integer(&self) -> Option<u64> {
        let Expr::Literal(LiteralValue::Int(number)) = &self.node.expr else { return None };
        Some((*number.inner()).max(0).unsigned_abs())
    }
}

fn scan<'a>(size: u64) -> Measure<'a> {
    Measure::costing(scaled(size, SCAN))
}

fn new_list<'a>(size: u64, cost_of_item: f64) -> Measure<'a> {
    Measure::costing(scaled(size, cost_of_item)).plus(NEW_LIST + 1).sized(size)
}

/// The server takes the number of comparisons for the size of the result too.
pub fn sorting<'a>(size: u64, key: &Type) -> Measure<'a> {
    let is_text = key.may_be("string") || key.may_be("bytes");
    new_list(size.saturating_mul(size), if is_text { 2.0 + SCAN } else { 2.0 })
}

impl<'a, 't> Estimator<'a, 't> {
    pub(super) fn call(&mut self, call: &'t CallExpr) -> Measure<'a> {
        let short = call.func_name.trim_start_matches('.');
        if let ("has", [IdedExpr { expr: Expr::Select(select), .. }]) = (short, call.args.as_slice()) {
            let costs = self.has(behavior::PRESENCE_TESTS_COST);
            return Measure::costing(if costs { self.measure(&select.operand).cost } else { 0 });
        }
        let qualified =
            call.target.as_deref().and_then(dotted_name).map(|prefix| format!("{prefix}.{short}"));
        let qualified = qualified.filter(|name| signatures::exists(name));
        let target = call.target.as_deref().filter(|_| qualified.is_none());
        let arguments: Vec<Argument> = (target.into_iter().chain(&call.args))
            .map(|node| Argument { node, measure: self.measure(node), of_type: self.tree.type_of(node) })
            .collect();
        let name = qualified.as_deref().unwrap_or(short);
        if let ("_?_:_", [condition, yes, no]) = (name, arguments.as_slice()) {
            let cost = total([condition.measure.cost, yes.measure.cost.max(no.measure.cost)]);
            let size = self.size(&yes.measure).max(self.size(&no.measure));
            return Measure { entries: largest_entries(yes, no), ..Measure::costing(cost).sized(size) };
        }
        let own = (self.operator(name, &arguments))
            .or_else(|| self.of_text(name, &arguments, target.is_some()))
            .or_else(|| self.of_lists(name, &arguments))
            .or_else(|| self.of_kubernetes(name, &arguments, target.is_some()));
        own.unwrap_or(Measure::costing(1)).plus(total(arguments.iter().map(|argument| argument.measure.cost)))
    }

    fn operator(&self, name: &str, arguments: &[Argument<'a, 't>]) -> Option<Measure<'a>> {
        let size = |argument: &Argument<'a, 't>| self.size(&argument.measure);
        let are_texts = arguments.iter().all(Argument::is_text);
        Some(match (name, arguments) {
            ("_&&_" | "_||_", _) => Measure::default(),
            ("_==_", [a, b])
                if self.has(behavior::KUBERNETES_TYPES_COMPARE_CHEAPLY) && is_kubernetes_type(a.of_type) =>
            {
                match a.of_type.to_string().as_str() {
                    "kubernetes.URL" => scan(self.known_size(&b.measure).unwrap_or(1)),
                    "kubernetes.NamedFormat" => scan(64),
                    _ => Measure::costing(1),
                }
            }
            ("_==_" | "_!=_", [a, b]) => scan(size(a).min(size(b))),
            ("_<_" | "_<=_" | "_>_" | "_>=_", [a, b]) if are_texts => {
                let may_be_numbers = a.of_type.may_be("int") && b.of_type.may_be("int");
                Measure::costing(scaled(size(a).min(size(b)), SCAN).max(may_be_numbers.into()))
            }
            ("_+_", [a, b]) if are_texts => scan(total([size(a), size(b)])).sized(total([size(a), size(b)])),
            ("_+_", [a, b]) if a.of_type.may_be("list") && b.of_type.may_be("list") => Measure {
                entries: largest_entries(a, b),
                ..Measure::costing(1).sized(total([size(a), size(b)]))
            },
            ("@in", [_, list]) if list.of_type.may_be("list") => Measure::costing(size(list)),
            ("_[_]", [holder, _]) if holder.of_type.named("optional_type").is_none() => Measure {
                size: holder.measure.entries.map(|(_, value)| value),
                origin: self.step(holder.measure.origin, Step::Element),
                ..Measure::costing(1)
            },
            ("dyn", [value]) if self.has(behavior::ITEMS_HAVE_A_SIZE) => Measure {
                size: self.known_size(&value.measure),
                entries: value.measure.entries,
                ..Measure::costing(1)
            },
            _ => return None,
        })
    }

    fn of_text(&self, name: &str, arguments: &[Argument<'a, 't>], is_method: bool) -> Option<Measure<'a>> {
        let (text, rest) = arguments.split_first().filter(|(text, _)| text.is_text())?;
        let size = |argument: &Argument<'a, 't>| self.size(&argument.measure);
        let search = |pattern| {
            Measure::costing(
                scaled(total([size(text), 1]), SCAN).saturating_mul(scaled(size(pattern), PATTERN)),
            )
        };
        let rewrite = || Measure::costing(scaled(size(text), 2.0 * SCAN));
        Some(match (name, rest) {
            ("bytes" | "string", []) if !self.has(behavior::CONVERSIONS_HAVE_A_SIZE) => {
                let other = if name == "bytes" { "string" } else { "bytes" };
                text.of_type.may_be(other).then(|| scan(size(text)))?
            }
            ("bytes", []) if text.of_type.may_be("string") => {
                scan(size(text)).sized(size(text).wrapping_mul(4))
            }
            ("string", []) if text.of_type.may_be("bytes") => scan(size(text)).sized(size(text)),
            ("strings.quote", []) => scan(size(text)).sized(size(text).wrapping_mul(2).wrapping_add(2)),
            ("format", _) => scan(size(text)),
            ("indexOf" | "lastIndexOf", _) => scan(size(text)),
            ("startsWith" | "endsWith", [part]) => scan(size(part)),
            ("contains", [part]) => {
                Measure::costing(scaled(size(text), SCAN).saturating_mul(scaled(size(part), SCAN)))
            }
            ("matches", [pattern]) if is_method => search(pattern),
            ("find" | "findAll", [pattern, ..]) => search(pattern).sized(size(text)),
            ("url", _) if !self.has(behavior::KUBERNETES_TYPES_COMPARE_CHEAPLY) => scan(size(text)),
            ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim", _) => {
                scan(size(text)).sized(size(text))
            }
            ("split", [_, limit @ ..]) => {
                rewrite().sized(limit.first().and_then(Argument::integer).unwrap_or(size(text)))
            }
            ("replace", [old, new, ..]) => {
                let shortest = string_literal(old.node).map_or(0, |old| old.chars().count() as u64);
                rewrite().sized(match shortest {
                    0 => total([total([size(text), 1]).saturating_mul(size(new)), size(text)]),
                    _ if size(new) <= shortest => size(text),
                    _ => size(text).div_ceil(shortest).saturating_mul(size(new)),
                })
            }
            _ => return None,
        })
    }

    fn of_lists(&self, name: &str, arguments: &[Argument<'a, 't>]) -> Option<Measure<'a>> {
        let (list, rest) = arguments.split_first()?;
        let size = || self.size(&list.measure);
        let item = list.of_type.named("list").and_then(<[_]>::first).unwrap_or(&Type::Dyn);
        // Only the schema is asked, so the items of a computed list have no known size.
        let item_size = || match list.measure.origin {
            Origin::Computed => UNBOUNDED,
            origin => self.size(&Measure { origin: self.step(origin, Step::Element), ..Measure::default() }),
        };
        Some(match (name, rest) {
            ("isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf", _) => {
                let is_text = item.named("string").or(item.named("bytes")).is_some();
                Measure::costing(
                    size().saturating_mul(total([1, if is_text { scaled(item_size(), SCAN) } else { 0 }])),
                )
            }
            ("join", separator) => {
                let gaps = |separator: &Argument<'a, 't>| {
                    self.size(&separator.measure).saturating_mul(size().saturating_sub(1))
                };
                let length = total([size().saturating_mul(item_size()), separator.first().map_or(0, gaps)]);
                scan(length).sized(length)
            }
            ("sets.contains" | "sets.intersects" | "sets.equivalent", [other]) => {
                let passes = if name == "sets.equivalent" { 2.0 } else { 1.0 };
                Measure::costing(scaled(size().saturating_mul(self.size(&other.measure)), passes)).plus(1)
            }
            ("slice", [start, end]) => {
                new_list(end.integer().unwrap_or_else(size).wrapping_sub(start.integer().unwrap_or(0)), 1.0)
            }
            ("lists.range", []) => new_list(list.integer().unwrap_or(UNBOUNDED), 1.0),
            ("reverse", []) => new_list(size(), 1.0),
            ("flatten", depth) => {
                new_list(size(), depth.first().map_or(1, |depth| depth.integer().unwrap_or(UNBOUNDED)) as f64)
            }
            ("distinct", []) => new_list(size().saturating_mul(size()), 2.0),
            ("sort", []) => sorting(size(), item),
            _ => return None,
        })
    }

    fn of_kubernetes(
        &self,
        name: &str,
        arguments: &[Argument<'a, 't>],
        is_method: bool,
    ) -> Option<Measure<'a>> {
        let last = arguments.last()?;
        let reading =
            || if last.of_type.may_be("string") { scaled(self.size(&last.measure), SCAN) } else { 0 };
        Some(Measure::costing(match (name, arguments) {
            ("containsIP", _) => total([COMPARE_ADDRESSES, reading()]),
            ("containsCIDR", _) => total([COMPARE_ADDRESSES, 3, reading()]),
            ("quantity" | "isQuantity", _) if self.has(behavior::QUANTITIES_COST_BY_LENGTH) => reading(),
            _ if !self.has(behavior::PARSERS_COST_BY_LENGTH) => return None,
            ("ip" | "cidr" | "isIP" | "isCIDR" | "semver" | "isSemver", [text, ..]) if !is_method => {
                scaled(self.size(&text.measure), SCAN)
            }
            ("ip.isCanonical", [text]) => scaled(self.size(&text.measure), 2.0 * SCAN),
            // As a search for the longest pattern of any named format.
            ("validate", _) => scaled(reading(), 128.0 * PATTERN),
            _ => return None,
        }))
    }
}

fn is_kubernetes_type(of: &Type) -> bool {
    matches!(of, Type::Named(name, _) if name.starts_with("kubernetes.") || name.starts_with("net."))
}

fn largest_entries(a: &Argument, b: &Argument) -> Option<(u64, u64)> {
    let (a, b) = a.measure.entries.zip(b.measure.entries)?;
    Some((a.0.max(b.0), a.1.max(b.1)))
}
