//! CEL rules, against what real servers said of them, and at their limits.
//!
//! Each line of the `.jsonl` files has its replies by the releases that gave them. A bare `refused` stands for
//! a list of compile errors that is not compared. Addresses are left out on 1.27 and 1.28,
//! where only the fork that we ran has their functions.

mod environment;

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use kubecompat_engine::config::Config;
use kubecompat_engine::custom::rules::{RuleResults, Rules};
use kubecompat_engine::release::Release;
use serde_json::{Value, json};

/// Each must be reported as not evaluated, on every release that compiles it.
const BEYOND_US: [&str; 5] = [
    "self.text.matches(r'^\\p{Lu}')",
    "self.when.getHours('Europe/Paris') == 11",
    "'%e'.format([1234.5])",
    "self.`a-b` == 1",
    "9223372036854775808 > 1",
];

fn server(version: &str, flags: &[&str]) -> Config {
    let release =
        Release::parse(&fs::read_to_string(format!("crates/releases/data/{version}.json")).unwrap()).unwrap();
    let mut flags: Vec<String> = flags.iter().map(|flag| flag.to_string()).collect();
    if version < "1.25" {
        flags.push("--feature-gates=CustomResourceValidationExpressions=true".into());
    }
    Config::start(Arc::new(release), &flags).unwrap()
}

fn compare(file: &str, reply: impl Fn(&Value, &Config, &Value) -> Value) {
    let (mut servers, mut differences) = (BTreeMap::new(), Vec::new());
    for line in fs::read_to_string(format!("tests/rules/{file}")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        for (versions, expected) in case["replies"].as_object().unwrap() {
            for version in versions.split(' ') {
                let config = servers.entry(version.to_owned()).or_insert_with(|| server(version, &[]));
                let actual = reply(&case, config, expected);
                if actual != *expected {
                    let name = ["rule", "message", "name"].iter().find_map(|key| case.get(key)).unwrap();
                    differences
                        .push(format!("{name} on {version}\n  expected {expected}\n  actual   {actual}"));
                }
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// The CRD's outcome if it is refused, and else the object's.
fn run(config: &Config, mut spec: Value, rule: Value, value: &Value) -> Result<RuleResults, RuleResults> {
    spec["x-kubernetes-validations"] = json!([rule]);
    let rules = Rules::of(&json!({"type": "object", "properties": {"spec": spec}})).unwrap();
    let mut check = rules.check(config, "schema", false);
    // The estimate has tests of its own, and these go on to the limits of evaluation.
    check.errors.retain(|error| !error.detail.contains("estimated"));
    if check.errors.is_empty() {
        Ok(rules.validate(config, &json!({"spec": value}), None))
    } else {
        Err(check)
    }
}

#[test]
fn expressions_fare_as_on_real_servers() {
    let subject: Value = serde_json::from_str(include_str!("subject.json")).unwrap();
    compare("expressions.jsonl", |case, config, expected| {
        let (text, rule) = match case.get("message") {
            Some(text) => (text, json!({"rule": "false", "message": "failed", "messageExpression": text})),
            None => (&case["rule"], json!({"rule": case["rule"], "message": "failed"})),
        };
        match run(config, subject["schema"].clone(), rule, &subject["value"]) {
            Err(_) if expected == "refused" => json!("refused"),
            Err(check) => json!(format!("refused: {}", check.errors[0].detail)),
            Ok(results) => match (results.not_evaluated.first(), results.errors.first()) {
                (Some(_), _) if BEYOND_US.iter().any(|beyond| text == beyond) => expected.clone(),
                (Some(phrase), _) => json!(phrase),
                (None, error) => json!(error.map_or("ok", |error| &error.detail)),
            },
        }
    });
}

#[test]
fn schemas_fare_as_on_real_servers() {
    let resource = |fields: &Value| {
        let mut resource =
            json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "x"}});
        resource.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        resource
    };
    compare("schemas.jsonl", |case, config, _| {
        let rules = Rules::of(&case["schema"]).unwrap();
        let results = match case.get("new") {
            Some(new) => rules.validate(config, &resource(new), case.get("old").map(resource).as_ref()),
            None => rules.check(config, "schema", false),
        };
        let warnings = results.forgiven.iter().map(|warning| format!("warning: {warning}"));
        let mut said: Vec<_> = results.errors.iter().map(ToString::to_string).chain(warnings).collect();
        said.sort();
        json!(said)
    });
}

/// A reply is the factor by which the rule is over the budget, on each of `times` objects.
#[test]
fn costs_are_estimated_as_on_real_servers() {
    let fields: Value = serde_json::from_str(include_str!("cost-fields.json")).unwrap();
    compare("costs.jsonl", |case, config, _| {
        let each = json!({"type": "object", "properties": fields, "x-kubernetes-validations": [{"rule": case["rule"]}]});
        let spec = json!({"type": "object", "maxProperties": case["times"], "additionalProperties": each});
        let rules = Rules::of(&json!({"type": "object", "properties": {"spec": spec}})).unwrap();
        let errors = rules.check(config, "schema", false).errors;
        json!(errors.first().map_or("ok", |error| {
            let factor = error.detail.trim_start_matches("estimated rule cost exceeds budget by factor of ");
            factor.split("x (").next().unwrap()
        }))
    });
}

#[test]
fn a_new_rule_may_use_only_what_a_rollback_can_run() {
    let semver =
        |config| run(&config, json!({"type": "string"}), json!({"rule": "isSemver(self)"}), &json!("1.0.0"));
    assert_eq!(semver(server("1.34", &[])), Ok(RuleResults::default()));
    let refusal = semver(server("1.34", &["--emulated-version=1.33"])).unwrap_err();
    assert!(refusal.errors[0].detail.contains("undeclared reference to 'isSemver'"));
}

/// Unoptimised, the library needs more than a test's stack. This is as much as a main thread has.
fn on_a_main_stack(test: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_rule_past_a_limit_is_not_evaluated() {
    on_a_main_stack(rules_past_a_limit);
}

#[test]
fn the_deepest_rules_fit_the_stack() {
    on_a_main_stack(deepest_rules);
}

fn rules_past_a_limit() {
    let config = server("1.34", &[]);
    let schema = json!({"type": "array", "items": {"type": "string"}});
    let value = json!(vec!["abcdefghij".repeat(10); 2000]);
    let nested =
        |open: &str, close: &str, times| format!("{}true{}", open.repeat(times), close.repeat(times));
    let rules = [
        "self.all(a, self.all(b, self.all(c, a == c)))".into(),
        "self.all(a, self.all(b, a == b)) || true".into(),
        format!("[self[0]]{}.size() > 0", ".map(a, a + a)".repeat(30)),
        format!("[[1]]{}.size() > 0", ".map(a, [a, a])".repeat(30)),
        "self.join().replace('', self.join()) != ''".into(),
        "self.join(self.join()) != ''".into(),
        "'%.999999999f'.format([1.0]) != ''".into(),
        format!("self.join().matches('{}')", "a{1,1000}".repeat(20)),
        "self.join().matches('(a{0,30}){0,30}(b{0,30}){0,30}c')".into(),
        "[self.join().split('', 50000)].all(l, l.all(a, l.all(b, true)))".into(),
        nested("(", ")", 5000),
        nested("[", "][0]", 2000),
        nested("self.all(a, ", ")", 1000),
        nested("false ? false : ", "", 900),
        nested("", " == true", 1500),
        format!("self[0]{} != ''", ".trim()".repeat(2000)),
        nested("true && ", "", 100_000),
    ];
    for rule in rules {
        let results = run(&config, schema.clone(), json!({"rule": rule}), &value).unwrap();
        assert_eq!((results.errors.len(), results.not_evaluated.len()), (0, 1), "{rule:.60}");
    }
}

fn deepest_rules() {
    let config = server("1.34", &[]);
    let schema = json!({"type": "array", "items": {"type": "string"}});
    let rules = [
        format!("{}true{}", "self.exists_one(a, ".repeat(30), ")".repeat(30)),
        format!("self{}.size() == 1", ".transformList(i, a, true, a)".repeat(30)),
        format!("{}true", "false ? false : ".repeat(30)),
        format!("{}true", "true && ".repeat(500)),
    ];
    for rule in rules {
        assert_eq!(
            run(&config, schema.clone(), json!({"rule": rule}), &json!(["a"])),
            Ok(RuleResults::default())
        );
    }
}

#[test]
fn an_object_has_a_budget_for_all_its_rules() {
    let row = json!({"type": "string", "x-kubernetes-validations": [{"rule": "self.indexOf(self) == 0"}]});
    let (config, schema) = (server("1.34", &[]), json!({"type": "array", "items": row}));
    let skipped = |rows: usize| {
        let value = json!(vec!["a".repeat(5000); rows]);
        run(&config, schema.clone(), json!({"rule": "true"}), &value).unwrap().not_evaluated
    };
    assert_eq!(skipped(5), [""; 0]);
    assert!(skipped(7)[0].ends_with("the object's rules cost too much in all"));
}

#[test]
fn a_rule_too_deep_in_a_schema_is_not_evaluated() {
    let at_depth = |depth: usize| {
        let mut schema = json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self > 1"}]});
        let mut value = json!(1);
        for _ in 0..depth {
            (schema, value) = (json!({"type": "object", "properties": {"a": schema}}), json!({"a": value}));
        }
        let results = Rules::of(&schema).unwrap().validate(&server("1.34", &[]), &value, None);
        (results.errors.len(), results.not_evaluated.len())
    };
    assert_eq!([at_depth(59), at_depth(61)], [(1, 0), (0, 1)]);
}

#[test]
fn an_error_is_not_reported_where_a_part_that_we_cannot_evaluate_might_have_hidden_it() {
    let rule = json!({"rule": "self.matches('^\\\\pL') || 1 / 0 == 1"});
    let results = run(&server("1.34", &[]), json!({"type": "string"}), rule, &json!("é")).unwrap();
    assert_eq!(results.errors, []);
    assert!(results.not_evaluated[0].ends_with("at spec, as its pattern needs Unicode tables"));
}

#[test]
fn an_unreadable_value_harms_only_the_rules_that_need_it() {
    let fields = json!({"n": {"type": "integer"}, "data": {"type": "string", "format": "byte"}});
    let (config, value) = (server("1.34", &[]), json!({"n": 3, "data": "+/8="}));
    let skipped = |rule: &str| {
        let schema = json!({"type": "object", "properties": fields});
        let results = run(&config, schema, json!({"rule": rule}), &value).unwrap();
        assert_eq!(results.errors, []);
        !results.not_evaluated.is_empty()
    };
    assert!(!skipped("self.n == 3"));
    for rule in ["has(self.data)", "size(self.data) == 2", "self == self", "self.?data.hasValue()"] {
        assert!(skipped(rule), "{rule}");
    }
}
