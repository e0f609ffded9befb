//! The cost of macros. The server counts the loop that each stands for, so each has a fixed cost for a turn.

use cel::IdedExpr;
use cel::common::ast::Expr;

use super::{Estimator, Measure, NEW_LIST, NEW_MAP, Origin, Step, total};
use crate::behavior;
use crate::macros::{Kind, Macro};

/// Of `result + [item]`, without the item.
const APPEND: u64 = NEW_LIST + 2;

fn name_of(variable: &IdedExpr) -> &str {
    if let Expr::Ident(name) = &variable.expr { name } else { "" }
}

impl<'a, 't> Estimator<'a, 't> {
    /// A loop over an empty list, whose result is the variable.
    pub(super) fn bind(&mut self, name: &'t str, value: &Measure<'a>, body: &'t IdedExpr) -> Measure<'a> {
        let bound = if self.has(behavior::ITEMS_HAVE_A_SIZE) {
            Measure { cost: 0, size: None, fallback: self.known_size(value), ..*value }
        } else {
            Measure { origin: Origin::At(self.root), ..Measure::default() }
        };
        self.variables.push((name, bound));
        let result = self.measure(body);
        self.variables.pop();
        Measure { size: self.known_size(&result), origin: Origin::Computed, ..result }
            .plus(total([NEW_LIST, value.cost]))
    }

    fn loop_variables(&self, found: &Macro<'t>, range: &Measure<'a>) -> Vec<Measure<'a>> {
        let is_list = self.tree.type_of(found.range).named("list").is_some();
        let (key_size, value_size) = range.entries.unzip();
        let part = |step, fallback| Measure {
            origin: self.step(range.origin, step),
            fallback,
            ..Measure::default()
        };
        let (key, value) =
            (part(if is_list { Step::Index } else { Step::Key }, key_size), part(Step::Element, value_size));
        let single = if is_list { value } else { key };
        match found.variables {
            [_] => vec![single],
            _ if self.has(behavior::ITEMS_HAVE_A_SIZE) => vec![key, value],
            // The second variable was not known as one.
            _ => vec![single, Measure { origin: Origin::At(self.root), ..Measure::default() }],
        }
    }

    pub(super) fn expand(&mut self, found: &Macro<'t>) -> Measure<'a> {
        let range = self.measure(found.range);
        if let (Kind::OptionalMap | Kind::OptionalFlatMap, [variable]) = (found.kind, found.variables) {
            // It reads the optional twice: to test it, and to unwrap it.
            let read = range.cost.saturating_add(1);
            let present = self.bind(name_of(variable), &Measure::costing(read), found.body);
            return Measure::costing(total([read, present.cost, (found.kind == Kind::OptionalMap).into()]));
        }
        let (outer, variables) = (self.variables.len(), self.loop_variables(found, &range));
        self.variables.extend(found.variables.iter().map(name_of).zip(variables.iter().copied()));
        let filter = found.filter.map_or(0, |filter| self.measure(filter).cost);
        let body = self.measure(found.body);
        self.variables.truncate(outer);

        let (once, each_turn) = match found.kind {
            Kind::All => (1, 3),
            Kind::Exists => (1, 4),
            Kind::ExistsOne => (2, 2),
            Kind::Filter => (NEW_LIST + 1, APPEND + 1),
            Kind::ToMap => (NEW_MAP + 1, 3),
            Kind::ToEntries => (NEW_MAP + 1, 2),
            _ => (NEW_LIST + 1, APPEND),
        };
        let turns = self.size(&range);
        let looped = Measure::costing(total([
            range.cost,
            once,
            turns.saturating_mul(total([each_turn, filter, body.cost])),
        ]));
        let item = if found.kind == Kind::Filter { variables.first().unwrap_or(&body) } else { &body };
        match found.kind {
            _ if !self.has(behavior::LOOPS_HAVE_A_SIZE) => looped,
            _ if !self.has(behavior::ITEMS_HAVE_A_SIZE) => looped.sized(turns),
            Kind::All | Kind::Exists | Kind::ExistsOne => looped,
            Kind::Filter | Kind::ToList => {
                Measure { entries: Some((1, self.size(item))), ..looped.sized(turns) }
            }
            Kind::SortBy => {
                let sorted = super::calls::sorting(turns, self.tree.type_of(found.body));
                sorted.plus(total([looped.cost, NEW_LIST + 2]))
            }
            _ => looped.sized(turns),
        }
    }
}
