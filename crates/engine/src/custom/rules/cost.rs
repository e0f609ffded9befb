//! The estimated cost of a schema's rules against the server's budgets, and the bounds that would meet them.

use kubecompat_cel::cost::{self, Sizes, bounding_keyword, own_bound};
use kubecompat_cel::{Dialect, TypedTree};
use kubecompat_meta::{Fault, FieldError, Order};
use kubecompat_structural::{RULES, Schema, Shape};
use serde::{Deserialize, Serialize};

use super::tree::{IMPLIED, Ruleset, Site, child_path};

pub const RULE_BUDGET: u64 = 10_000_000;
pub const SCHEMA_BUDGET: u64 = 100_000_000;
/// What people would write, largest first.
const ROUND_BOUNDS: [u64; 14] =
    [100_000, 50_000, 20_000, 10_000, 5000, 2000, 1000, 500, 256, 128, 64, 32, 16, 8];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleCost {
    /// From the schema's root, such as `.properties[spec].x-kubernetes-validations[0].rule`.
    pub field: String,
    pub source: String,
    pub cost: u64,
    /// For one that costs too much, those that together bring it within the budget. Empty if none would.
    pub bounds: Vec<Bound>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// Of the schema that gets the keyword, as `RuleCost::field`.
    pub field: String,
    pub keyword: String,
    pub value: u64,
}

impl RuleCost {
    pub fn is_unbounded(&self) -> bool {
        cost::is_unbounded(self.cost)
    }
}

/// An expression that compiles.
struct Priced<'a> {
    field: String,
    source: &'a str,
    tree: TypedTree<'a>,
    schema: Schema<'a>,
    /// The lists and maps above it. A message is counted once, wherever it stands.
    holders: Option<Vec<Schema<'a>>>,
}

impl<'a> Priced<'a> {
    fn cost<'s>(&self, sizes: &Sizes<'s>) -> u64
    where
        'a: 's,
    {
        let times = self.holders.as_ref().map_or(1, |holders| sizes.occurrences(self.schema, holders));
        cost::estimate(&self.tree, self.schema, sizes).saturating_mul(times)
    }

    /// The largest round bound that is enough, on as few schemas as need it. Those that have none are tried first.
    fn bounds_within(&self, budget: u64, dialect: Dialect) -> Vec<(Schema<'a>, u64)> {
        let sizes = Sizes::new(dialect, &[]);
        self.cost(&sizes);
        let mut consulted = sizes.into_consulted();
        consulted.retain(|schema| schema.0.get(IMPLIED).is_none() && schema.0.get("enum").is_none());
        let fits = |assumed: &[(Schema, u64)]| self.cost(&Sizes::new(dialect, assumed)) <= budget;
        let attempts =
            [false, true].into_iter().flat_map(|tightens| ROUND_BOUNDS.map(|value| (tightens, value)));
        let assumptions = attempts.map(|(tightens, value)| {
            let is_open = |schema: &&Schema| own_bound(**schema).is_none_or(|own| tightens && own > value);
            consulted.iter().filter(is_open).map(|schema| (*schema, value)).collect::<Vec<_>>()
        });
        let mut needed = assumptions.into_iter().find(|assumed| fits(assumed)).unwrap_or_default();
        for index in (0..needed.len()).rev() {
            let spare = needed.remove(index);
            if !fits(&needed) {
                needed.insert(index, spare);
            }
        }
        needed
    }
}

fn collect<'a>(
    rules: &'a Ruleset,
    dialect: Dialect,
    site: Site<'a>,
    path: &str,
    holders: &[Schema<'a>],
    found: &mut Vec<Priced<'a>>,
) {
    let mut below = holders.to_vec();
    below.extend(matches!(site.schema.shape(), Shape::List(_) | Shape::Map(_)).then_some(site.schema));
    for (property, child) in site.children() {
        collect(rules, dialect, child, &child_path(path, site, property), &below, found);
    }
    for (index, rule) in site.node.rules.iter().enumerate() {
        let parts = [
            (
                "rule",
                &rule.test,
                Some(holders.to_vec()),
                rules.compile_test(rule, site.schema, dialect).is_ok(),
            ),
            ("messageExpression", &rule.message_expression, None, !rule.message_expression.source.is_empty()),
        ];
        for (name, expression, holders, _) in parts.into_iter().take_while(|(.., is_there)| *is_there) {
            let (field, source) = (format!("{path}.{RULES}[{index}].{name}"), expression.source.as_str());
            let tree = rules.type_check(expression, rule, site.schema, dialect);
            found.extend(tree.map(|tree| Priced { field, source, tree, schema: site.schema, holders }));
        }
    }
}

/// Of every rule and message expression that compiles.
pub fn estimate(rules: &Ruleset, dialect: Dialect, advises: bool) -> Vec<RuleCost> {
    let mut priced = Vec::new();
    collect(rules, dialect, rules.root(), "", &[], &mut priced);
    let costs: Vec<u64> = priced.iter().map(|one| one.cost(&Sizes::new(dialect, &[]))).collect();
    let capped: u64 = costs.iter().map(|cost| *cost.min(&RULE_BUDGET)).sum();
    // If each rule's own budget is not enough, they share the schema's.
    let budget = if capped > SCHEMA_BUDGET { SCHEMA_BUDGET / costs.len() as u64 } else { RULE_BUDGET };
    let describe = |(one, cost): (&Priced, u64)| {
        let bounds = if advises && cost > budget { one.bounds_within(budget, dialect) } else { Vec::new() };
        let name = |(schema, value): (Schema, u64)| {
            let field = path_to(schema, rules.root().schema)?;
            Some(Bound { field, keyword: bounding_keyword(schema)?.into(), value })
        };
        RuleCost {
            field: one.field.clone(),
            source: one.source.into(),
            cost,
            bounds: bounds.into_iter().filter_map(name).collect(),
        }
    };
    priced.iter().zip(costs).map(describe).collect()
}

fn path_to(wanted: Schema, from: Schema) -> Option<String> {
    match from.shape() {
        _ if std::ptr::eq(wanted.0, from.0) => Some(String::new()),
        Shape::List(item) => Some(format!(".items{}", path_to(wanted, item)?)),
        Shape::Map(entry) => Some(format!(".additionalProperties{}", path_to(wanted, entry)?)),
        _ => from
            .properties()
            .find_map(|(name, inner)| Some(format!(".properties[{name}]{}", path_to(wanted, inner)?))),
    }
}

/// A stored schema that does not change may keep a costly rule, but not too high a total.
pub fn refusals(costs: &[RuleCost], root: &str, is_unchanged: bool) -> Vec<FieldError> {
    let forbid = |field: &str, detail: &str| {
        FieldError::new(Fault::Forbidden, &format!("{root}{field}"), None, detail)
    };
    let mut errors = Vec::new();
    for RuleCost { field, cost, .. } in costs.iter().filter(|one| one.cost > RULE_BUDGET && !is_unchanged) {
        let noun = field.rsplit('.').next().unwrap_or_default();
        errors.push(forbid(field, &excess(&format!("estimated {noun} cost"), *cost, RULE_BUDGET)));
    }
    let total = costs.iter().fold(0, |total: u64, one| total.saturating_add(one.cost));
    if total > SCHEMA_BUDGET {
        let mut costly: Vec<&RuleCost> = costs.iter().filter(|one| one.cost >= SCHEMA_BUDGET / 100).collect();
        costly.order_by(|a, b| b.cost.cmp(&a.cost));
        let blame =
            "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema";
        errors.extend(costly.iter().take(4).map(|one| forbid(&one.field, blame)));
        let subject = "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema";
        errors.push(forbid("", &excess(subject, total, SCHEMA_BUDGET)));
    }
    errors
}

fn excess(subject: &str, cost: u64, budget: u64) -> String {
    let factor = match cost as f64 / budget as f64 {
        factor if factor > 100.0 => "more than 100".into(),
        factor if factor < 1.5 => format!("{factor:.6}"),
        factor => format!("{factor:.1}"),
    };
    format!(
        "{subject} exceeds budget by factor of {factor}x (try simplifying the rule, or adding maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared)"
    )
}
