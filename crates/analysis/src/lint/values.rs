//! The keywords by which a new schema admits fewer values than the old, and values that may show it.

use kubecompat_document::Json;
use kubecompat_engine::custom::sample::{MAX_LENGTH, Sampler, described_texts, texts};
use kubecompat_meta::{Fault, FieldError};
use kubecompat_scenario::diagnostic::Code;
use kubecompat_structural::{LIST_KEYS, LIST_TYPE, Schema};
use serde_json::{Value, json};

pub struct Narrowing {
    pub rule: Code,
    pub keyword: &'static str,
    pub what: String,
    pub suspects: Vec<Value>,
    /// Otherwise it is a finding only if a suspect proves it.
    pub is_certain: bool,
}

const MOST_SUSPECTS: usize = 12;

/// Each keyword, whether it is an upper bound, and the keyword that makes it exclusive.
const BOUNDS: [(&str, bool, &str); 8] = [
    ("minimum", false, "exclusiveMinimum"),
    ("maximum", true, "exclusiveMaximum"),
    ("minLength", false, "-"),
    ("maxLength", true, "-"),
    ("minItems", false, "-"),
    ("maxItems", true, "-"),
    ("minProperties", false, "-"),
    ("maxProperties", true, "-"),
];

fn change(keyword: &str, old: Schema, new: Schema) -> String {
    match old.at(keyword) {
        Value::Null => format!("gains {keyword} {}", new.at(keyword)),
        was => format!("has {keyword} {}, and had {was}", new.at(keyword)),
    }
}

pub fn narrowings(sampler: &Sampler, old: Schema, new: Schema) -> Vec<Narrowing> {
    let mut found = Vec::new();
    let mut add = |rule, keyword, what, mut suspects: Vec<Value>, is_certain| {
        // What the schemas alone rule out need not be sent.
        if suspects.len() > MOST_SUSPECTS {
            suspects.retain(|value| sampler.accepts(old, value) && !sampler.accepts(new, value));
            suspects.truncate(MOST_SUSPECTS);
        }
        found.push(Narrowing { rule, keyword, what, suspects, is_certain })
    };
    // With an enum, the old schema's values are all known, and the rest is decided by trying them.
    let listed = || old.items("enum").to_vec();
    let is_open = old.lacks("enum");
    let either = |others: Vec<Value>| if is_open { others } else { listed() };
    let varied = || {
        either(
            [
                texts(old, 0),
                described_texts(old, 120),
                vec![json!(""), json!("a b!"), sampler.value(old), json!(7), json!(1_000_003)],
            ]
            .concat(),
        )
    };

    let dropped: Vec<Value> =
        listed().into_iter().filter(|value| !new.items("enum").contains(value)).collect();
    if !new.lacks("enum") && is_open {
        add(Code::NarrowedEnum, "enum", change("enum", old, new), varied(), true);
    } else if !new.lacks("enum") && !dropped.is_empty() {
        let names: Vec<String> = dropped.iter().map(Value::to_string).collect();
        add(Code::NarrowedEnum, "enum", format!("no longer allows {}", names.join(", ")), dropped, true);
    }
    for (keyword, is_upper, exclusive) in BOUNDS {
        let Some(limit) = new.at(keyword).as_f64() else { continue };
        let unbounded = if is_upper {
            f64::INFINITY
        } else if keyword == "minimum" {
            f64::NEG_INFINITY
        } else {
            0.0
        };
        let was = old.at(keyword).as_f64().unwrap_or(unbounded);
        let became_exclusive = was == limit && new.is_true(exclusive) && !old.is_true(exclusive);
        if became_exclusive || (was != limit && (limit < was) == is_upper) {
            let past = (limit as i64).saturating_add(if is_upper { 1 } else { -1 });
            let suspects = match keyword.get(3..) {
                _ if keyword.len() > "minimum".len() && past > MAX_LENGTH => Vec::new(),
                Some("Length") => {
                    let exact = ["a", "1"].map(|letter| letter.repeat(past.max(0) as usize).into());
                    let is_past = |text: &Value| (text.text("").len() as i64 >= past) == is_upper;
                    exact
                        .into_iter()
                        .chain(
                            [texts(old, 0), described_texts(old, 200)].concat().into_iter().filter(is_past),
                        )
                        .filter(|text| sampler.accepts(old, text))
                        .take(2)
                        .collect()
                }
                Some("Items") => vec![sampler.list(old, past)],
                Some("Properties") => vec![sampler.map(old, past, 0)],
                _ => vec![past.into(), new.at(keyword).clone(), old.at(keyword).clone()],
            };
            let what = if became_exclusive {
                format!("no longer allows its {keyword} {limit}")
            } else {
                change(keyword, old, new)
            };
            add(Code::NarrowedBound, keyword, what, either(suspects), is_open);
        }
    }
    for keyword in ["pattern", "format", "multipleOf"] {
        if new.has(keyword)
            && new.at(keyword) != old.at(keyword)
            && (keyword != "format" || new.kind() == "string")
        {
            let suspects = [varied(), vec![old.at(keyword).clone()]].concat();
            add(Code::NarrowedValidation, keyword, change(keyword, old, new), suspects, false);
        }
    }
    if old.is_true("nullable") && !new.is_true("nullable") {
        add(Code::NarrowedValidation, "type", "is no longer nullable".into(), vec![Value::Null], true);
    }
    let identity = |schema: Schema| (schema.text(LIST_TYPE).to_string(), schema.at(LIST_KEYS).clone());
    if ["set", "map"].contains(&new.text(LIST_TYPE)) && identity(old) != identity(new) {
        let twice = json!([sampler.value(old.item()), sampler.value(old.item())]);
        let what =
            format!("is now a list of type {}, whose items must differ in another way", new.text(LIST_TYPE));
        add(
            Code::NarrowedValidation,
            LIST_TYPE,
            what,
            vec![twice],
            ["", "atomic"].contains(&old.text(LIST_TYPE)),
        );
    }
    found
}

/// Whether the server's error can come from a keyword.
pub fn is_error_of(keyword: &str, cause: &FieldError) -> bool {
    let says = |words| cause.detail.contains(words);
    match keyword {
        "enum" => cause.fault == Fault::NotSupported,
        "required" => cause.fault == Fault::Required,
        "pattern" => says("should match"),
        "format" => says("must be of type"),
        "multipleOf" => says("multiple of"),
        LIST_TYPE => cause.fault == Fault::Duplicate,
        _ if keyword.starts_with("min") => says("greater than") || says("at least"),
        _ if keyword.starts_with("max") => {
            matches!(cause.fault, Fault::TooLong | Fault::TooMany) || says("less than")
        }
        _ => true,
    }
}

/// The keywords by which a new schema admits more. No call breaks, and a client that relies on the old limits may.
pub fn widenings(old: Schema, new: Schema) -> Vec<(Code, &'static str, String)> {
    const RISK: &str = "which older clients may not expect, and the old revision refuses";
    let mut found = Vec::new();
    let added: Vec<String> = new
        .items("enum")
        .iter()
        .filter(|value| !old.items("enum").contains(value))
        .map(Value::to_string)
        .collect();
    if !old.lacks("enum") && (new.lacks("enum") || !added.is_empty()) {
        let values = if added.is_empty() { "any value".into() } else { added.join(", ") };
        found.push((Code::WidenedEnum, "enum", format!("now allows {values}, {RISK}")));
    }
    for (keyword, is_upper, _) in BOUNDS {
        let Some(was) =
            old.at(keyword).as_f64().filter(|was| is_upper || *was != 0.0 || keyword == "minimum")
        else {
            continue;
        };
        let what = match new.at(keyword).as_f64() {
            None => format!("loses {keyword} {was}"),
            Some(is) if is != was && (is > was) == is_upper => change(keyword, old, new),
            Some(_) => continue,
        };
        found.push((Code::LoosenedBound, keyword, format!("{what}, so it allows values {RISK}")));
    }
    found
}
