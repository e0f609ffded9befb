//! The estimated cost of a CRD's rules, in words, and the edit that brings them within the budget.

use kubecompat_document::{Json, Node, Span};
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::lifecycle::put;
use kubecompat_engine::custom::rules::{Bound, RULE_BUDGET, RuleCost, Rules, SCHEMA_BUDGET};
use kubecompat_meta::{Order, Path};
use kubecompat_scenario::diagnostic::{Diagnostic, Remedy};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::schemas::{CostRow, VersionCost};

use crate::convert::text::{in_editor, in_place};

/// The rules of one version, with the path of its schema in the document.
struct Priced {
    version: String,
    schema: String,
    costs: Vec<RuleCost>,
}

impl Priced {
    fn path(&self, field: &str) -> Path {
        Path::parse(&[&self.schema, field].concat())
    }
}

fn price(config: &Config, crd: &Node) -> Vec<Priced> {
    let versions = crd.get("spec").and_then(|spec| spec.get("versions")).map_or(&[][..], Node::items);
    let of_version = |(index, version): (usize, &Node)| {
        let costs = Rules::of(version.to_value().at("schema.openAPIV3Schema"))?.costs(config);
        let schema = format!("spec.versions[{index}].schema.openAPIV3Schema");
        (!costs.is_empty()).then(|| Priced { version: version.text_at(&["name"]).into(), schema, costs })
    };
    versions.iter().enumerate().filter_map(of_version).collect()
}

fn is_about_cost(found: &Diagnostic<Span>) -> bool {
    found.message.contains("exceeds budget by") || found.message.contains("contributed to estimated")
}

fn amount(cost: u64) -> String {
    if cost > 1_000_000_000_000 {
        return "more than a trillion".into();
    }
    let units = [(1e9, " billion"), (1e6, " million")];
    let scaled =
        units.into_iter().map(|(unit, name)| (cost as f64 / unit, name)).find(|(count, _)| *count >= 1.0);
    scaled.map_or(cost.to_string(), |(count, name)| format!("{count:.1}{name}").replace(".0 ", " "))
}

/// As an object has it, such as `spec.ports[]`.
fn field_name(in_schema: &str) -> String {
    let steps = in_schema.replace(".items", "[]").replace(".additionalProperties", "[]");
    let step = |step: &str| step.replacen(']', "", 1);
    steps.split(".properties[").skip(1).map(step).collect::<Vec<_>>().join(".")
}

fn advice(rule: &RuleCost) -> String {
    let bound =
        |Bound { field, keyword, value }: &Bound| format!("{keyword}: {value} on {}", field_name(field));
    match rule.bounds.iter().map(bound).collect::<Vec<_>>().join(" and ") {
        bounds if !bounds.is_empty() => {
            format!("It costs {}. With {bounds} it is within the budget.", amount(rule.cost))
        }
        _ if rule.cost <= RULE_BUDGET => format!("It costs {}.", amount(rule.cost)),
        _ if rule.is_unbounded() => {
            "No bound helps: the server cannot tell the size of a text or a list that the rule \
            computes, such as the result of orValue or string(). Test the field itself."
                .into()
        }
        _ => format!(
            "It costs {}, and no likely bound is enough. Split it, or nest fewer loops.",
            amount(rule.cost)
        ),
    }
}

/// Adds to the server's errors about cost what each rule costs, and what would help.
pub fn explain(found: &mut [Diagnostic<Span>], config: &Config, crd: &Node) {
    if !found.iter().any(is_about_cost) {
        return;
    }
    for priced in price(config, crd) {
        for rule in &priced.costs {
            let path = priced.path(&rule.field).to_string();
            if let Some(first) = found.iter_mut().find(|found| found.path == path && is_about_cost(found)) {
                first.message = format!("{}. {}", first.message, advice(rule));
            }
        }
    }
}

/// One fix, with the bounds for all the rules of all versions.
pub fn offer_bounds(
    found: &mut [Diagnostic<Span>],
    config: &Config,
    crd: &Node,
    positions: &Positions,
    file: Option<usize>,
) {
    let Some(first) = found.iter_mut().find(|found| is_about_cost(found)) else { return };
    let all = price(config, crd);
    let of_version = |priced: &Priced| {
        let bounds = priced.costs.iter().flat_map(|rule| &rule.bounds);
        bounds.map(|bound| (priced.path(&bound.field).field(&bound.keyword), bound.value)).collect::<Vec<_>>()
    };
    let mut bounds: Vec<(Path, u64)> = all.iter().flat_map(of_version).collect();
    // Where two rules bound one field, the lower comes last and stays.
    bounds.order_by(|a, b| b.1.cmp(&a.1));
    let mut bounded = crd.to_value();
    bounds.iter().for_each(|(path, value)| put(&mut bounded, &path.0, (*value).into()));
    let edits = in_place(positions.text(), crd, &bounded).filter(|edits| !edits.is_empty());
    first.fix = edits.map(|edits| Remedy {
        label: "Add the bounds".into(),
        edits: in_editor(edits, positions),
        file,
        ..Remedy::default()
    });
}

/// For the Schemas pane, costliest first.
pub fn table(config: &Config, crd: &Node, positions: &Positions) -> Vec<VersionCost> {
    let share = |cost: u64, budget: u64| match cost as f64 / budget as f64 {
        times if times > 100.0 => "over 100 times".into(),
        times if times > 1.0 => format!("{times:.1} times"),
        part if part < 0.001 => "under 0.1% of".into(),
        part => format!("{:.1}% of", part * 100.0),
    };
    let of_version = |mut priced: Priced| {
        priced.costs.order_by(|a, b| b.cost.cmp(&a.cost));
        let total = priced.costs.iter().fold(0, |total: u64, rule| total.saturating_add(rule.cost));
        let row = |rule: &RuleCost| CostRow {
            source: rule.source.clone(),
            share: format!("{} the budget", share(rule.cost, RULE_BUDGET)),
            is_over: rule.cost > RULE_BUDGET,
            location: positions.locate(crd.locate(&priced.path(&rule.field)).0),
        };
        VersionCost {
            summary: format!(
                "The rules of {} cost {} the schema's budget",
                priced.version,
                share(total, SCHEMA_BUDGET)
            ),
            rules: priced.costs.iter().map(row).collect(),
        }
    };
    price(config, crd).into_iter().map(of_version).collect()
}
