//! Checks a value against the keywords of a schema, with the server's messages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use kubecompat_document::Json;
use kubecompat_meta::pattern::{self, Pattern};
use kubecompat_meta::text::{float, go_syntax, quote};
use kubecompat_meta::{Fault, FieldError};
use kubecompat_structural::{INT_OR_STRING, Schema};
use serde_json::{Map, Value};

use super::decode::MAX_EXACT;
use super::{behavior, formats};
use crate::config::Config;
use crate::config::behavior::VALUES_AS_JSON;

/// The field of an error that has none.
pub const NO_FIELD: &str = "<nil>";

/// What the patterns of a schema may take on one object, in steps of a search.
const PATTERN_BUDGET: usize = 50_000_000;

#[derive(Debug, Default)]
pub struct Patterns(Mutex<pattern::Cache>);

impl Patterns {
    fn get(&self, source: &str) -> Option<Arc<Pattern>> {
        self.0.lock().ok()?.get(source).ok()
    }

    /// `None` if we cannot tell.
    pub fn matches(&self, source: &str, text: &str) -> Option<bool> {
        self.get(source)?.is_match(text)
    }
}

/// A value of a custom resource, as an error shows it.
pub fn printed(config: &Config, value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        Value::Number(number) if number.is_f64() => float(number.as_f64().unwrap_or_default()),
        _ if config.has(VALUES_AS_JSON) => value.to_string(),
        Value::Null => quote("null"),
        _ => go_syntax(value),
    }
}

pub struct Checker<'a> {
    config: &'a Config,
    patterns: &'a Patterns,
    /// Those that this object has paid to compile, whatever the cache held, so that its result is its own.
    paid: BTreeMap<String, Arc<Pattern>>,
    steps_left: usize,
    /// Where the value stands. Fields start with it, but the messages' own paths do not.
    prefix: &'a str,
    errors: Vec<FieldError>,
    pub not_checked: BTreeSet<String>,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    path: &'a str,
    value: &'a Value,
    /// What an update replaces. A fault in a value that is unchanged is forgiven.
    old: Option<&'a Value>,
    /// The schema outside any `anyOf` and its like, which alone knows the types of lists.
    structure: Schema<'a>,
}

impl<'a> Checker<'a> {
    pub fn new(config: &'a Config, patterns: &'a Patterns, prefix: &'a str) -> Self {
        Self {
            config,
            patterns,
            paid: BTreeMap::new(),
            steps_left: PATTERN_BUDGET,
            prefix,
            errors: Vec::new(),
            not_checked: BTreeSet::new(),
        }
    }

    pub fn check(&mut self, schema: Schema, value: &Value, old: Option<&Value>) -> Vec<FieldError> {
        self.forgiving(schema, Place { path: "", value, old, structure: schema });
        let mut seen = BTreeSet::new();
        self.errors.drain(..).filter(|error| seen.insert(error.to_string())).collect()
    }

    fn report(&mut self, fault: Fault, path: &str, value: Option<String>, detail: &str) {
        let field = match (self.prefix, path.strip_prefix('.').unwrap_or(path)) {
            ("", "") if self.config.has(behavior::ERRORS_SHOW_THE_VALUE) => NO_FIELD.into(),
            ("", only) | (only, "") => only.into(),
            (prefix, path) => format!("{prefix}.{path}"),
        };
        self.errors.push(FieldError::new(fault, &field, value, detail));
    }

    fn should(&mut self, path: &str, shown: &Value, what: &str) {
        let limit = what.rsplit(' ').next().filter(|last| last.parse::<f64>().is_ok());
        let shown = if self.config.has(behavior::ERRORS_SHOW_THE_VALUE) || what.ends_with("properties") {
            printed(self.config, shown)
        } else {
            limit.map_or(quote(""), String::from)
        };
        self.report(Fault::Invalid, path, Some(shown), &format!("{path} in body should {what}"));
    }

    fn wrong_type(&mut self, path: &str, wanted: &str, found: &str) {
        let is_own = self.config.has(behavior::ERRORS_HAVE_OWN_REASONS);
        let detail = format!("{path} in body must be of type {wanted}: {}", quote(found));
        self.report(
            if is_own { Fault::TypeInvalid } else { Fault::Invalid },
            path,
            Some(quote(found)),
            &detail,
        );
    }

    fn forgiving(&mut self, schema: Schema, at: Place) -> usize {
        let earlier = self.errors.len();
        let score = self.visit(schema, at);
        if self.errors.len() > earlier && at.old.is_some_and(|old| at.structure.is_unchanged(at.value, old)) {
            self.errors.truncate(earlier);
        }
        score
    }

    /// Returns the server's count of checks made, by which it picks the alternative whose errors to show.
    fn visit(&mut self, schema: Schema, at: Place) -> usize {
        let format = Some(schema.text("format"))
            .filter(|name| !name.is_empty() && formats::is_known(self.config, schema.kind(), name));
        let of_type = self.kind(schema, at, format);
        if at.value.is_null() {
            self.allowed_values(schema, at);
            return of_type.saturating_sub(1);
        }
        let of_junctors = self.junctors(schema, at);
        let own = match at.value {
            Value::String(text) => self.string(schema, at, text, format),
            Value::Number(_) => self.number(schema, at, format),
            Value::Array(items) => self.list(schema, at, items),
            _ => 0,
        };
        self.allowed_values(schema, at);
        4 + of_type
            + of_junctors
            + own
            + at.value.as_object().map_or(0, |members| self.object(schema, at, members))
    }

    fn kind(&mut self, schema: Schema, at: Place, format: Option<&str>) -> usize {
        let wanted = if schema.is_true(INT_OR_STRING) { "integer,string" } else { schema.kind() };
        let (found, found_format) = match at.value {
            Value::Null => ("null", ""),
            Value::Bool(_) => ("boolean", ""),
            Value::Number(number) if number.is_f64() => ("number", "float64"),
            Value::Number(_) => ("integer", "int64"),
            Value::String(_) => ("string", ""),
            Value::Array(_) => ("array", ""),
            Value::Object(_) => ("object", ""),
        };
        let is_numeric = wanted == "number" || wanted.starts_with("integer");
        let fits = wanted.contains(found) || (wanted, found) == ("number", "integer");
        match (found, format) {
            (_, None) if wanted.is_empty() => return 0,
            ("null", _) if wanted.is_empty() || schema.is_true("nullable") => return 2,
            // A quirk: with a format, a list passes for a string.
            ("string" | "array", Some(_)) if !is_numeric => return 2,
            _ if fits => return 2,
            ("null" | "string" | "array", _) | (_, None) => self.wrong_type(at.path, wanted, found),
            (_, Some(format)) => self.wrong_type(at.path, format, found_format),
        }
        1
    }

    fn allowed_values(&mut self, schema: Schema, at: Place) {
        let allowed = schema.items("enum");
        let is_it = |other: &Value| {
            !other.is_null()
                && (other == at.value || other.as_f64().is_some_and(|it| at.value.as_f64() == Some(it)))
        };
        if !allowed.is_empty() && !allowed.iter().any(is_it) {
            let names: Vec<String> = allowed
                .iter()
                .map(|value| quote(&value.as_str().map_or_else(|| value.to_string(), String::from)))
                .collect();
            let detail = format!("supported values: {}", names.join(", "));
            self.report(Fault::NotSupported, at.path, Some(printed(self.config, at.value)), &detail);
        }
    }

    fn junctors(&mut self, schema: Schema, at: Place) -> usize {
        let mut score = 0;
        for keyword in ["anyOf", "oneOf", "allOf", "not"] {
            let Some(listed) = schema.0.get(keyword) else { continue };
            let alternatives = listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice);
            let (mut passed, mut failed) = (0, Vec::new());
            for alternative in alternatives {
                let earlier = self.errors.len();
                let own = self.visit(Schema(alternative), at);
                match self.errors.split_off(earlier) {
                    errors if errors.is_empty() => (passed, score) = (passed + 1, score.max(own)),
                    errors => failed.push((own, errors)),
                }
            }
            let complaint = match (keyword, passed) {
                ("allOf", _) if failed.is_empty() => continue,
                ("anyOf", 1..) | ("oneOf", 1) | ("not", 0) => continue,
                ("anyOf", _) => "validate at least one schema (anyOf)".into(),
                ("oneOf", 0) => "validate one and only one schema (oneOf). Found none valid".into(),
                ("oneOf", _) => {
                    format!("validate one and only one schema (oneOf). Found {passed} valid alternatives")
                }
                ("allOf", 0) => "validate all the schemas (allOf). None validated".into(),
                ("allOf", _) => "validate all the schemas (allOf)".into(),
                _ => "not validate the schema (not)".to_string(),
            };
            self.report(Fault::Invalid, "", Some(quote("")), &format!("{} must {complaint}", quote(at.path)));
            if keyword == "allOf" {
                self.errors.extend(failed.into_iter().flat_map(|(_, errors)| errors));
            } else if let Some((own, errors)) =
                failed.into_iter().rev().max_by_key(|(own, _)| *own).filter(|_| passed == 0)
            {
                self.errors.extend(errors);
                score += own;
            }
        }
        score
    }

    /// `None` if we cannot tell, or it would take too long.
    fn matches(&mut self, source: &str, text: &str) -> Option<bool> {
        if !self.paid.contains_key(source) {
            let pattern = self.patterns.get(source)?;
            self.steps_left = self.steps_left.checked_sub(pattern.steps_to_compile())?;
            self.paid.insert(source.into(), pattern);
        }
        let pattern = self.paid.get(source)?;
        self.steps_left = self.steps_left.checked_sub(pattern.steps_to_search(text))?;
        pattern.is_match(text)
    }

    fn string(&mut self, schema: Schema, at: Place, text: &str, format: Option<&str>) -> usize {
        let (length, pattern) = (text.chars().count() as i64, schema.text("pattern"));
        let fits_pattern = if pattern.is_empty() { Some(true) } else { self.matches(pattern, text) };
        let mut fails = |verdict: Option<bool>, keyword: &str| {
            self.not_checked.extend(verdict.is_none().then(|| format!("the {keyword} of {}", at.path)));
            verdict == Some(false)
        };
        let breaks_pattern = fails(fits_pattern, "pattern");
        let broken_format =
            format.filter(|name| fails(formats::fits(self.config, self.patterns, name, text), "format"));
        if let Some(most) = schema.at("maxLength").as_i64().filter(|most| length > *most) {
            if !self.config.has(behavior::ERRORS_HAVE_OWN_REASONS) {
                self.should(at.path, at.value, &format!("be at most {most} chars long"));
            } else if self.config.has(behavior::TOO_LONG_MAY_NOT_BE_LONGER) {
                self.report(Fault::TooLong, at.path, None, &format!("may not be longer than {most}"));
            } else {
                self.report(
                    Fault::TooLong,
                    at.path,
                    None,
                    &format!("may not be more than {}", self.counted(most, "byte")),
                );
            }
        } else if length < schema.int("minLength") {
            self.should(at.path, at.value, &format!("be at least {} chars long", schema.int("minLength")));
        } else if breaks_pattern {
            self.should(at.path, at.value, &format!("match '{pattern}'"));
        }
        broken_format.into_iter().for_each(|name| self.wrong_type(at.path, name, text));
        1 + usize::from(format.is_some())
    }

    fn counted(&self, count: i64, noun: &str) -> String {
        let is_singular = count == 1 && self.config.has(behavior::ONE_ITEM_IS_SINGULAR);
        format!("{count} {noun}{}", if is_singular { "" } else { "s" })
    }

    /// Against a whole number, the server cuts a limit's fraction off.
    /// Whether a number is one of its type and format. `subject` says which number it is.
    fn in_range(&mut self, schema: Schema, at: Place, format: Option<&str>, subject: &str, number: &Value) {
        let float = number.as_f64().unwrap_or_default();
        let whole = number
            .as_i64()
            .or((float.fract() == 0.0 && float.abs() < i64::MAX as f64).then_some(float as i64));
        let fits = match (schema.kind(), format) {
            ("integer", Some("int32")) => whole.is_some_and(|whole| i32::try_from(whole).is_ok()),
            ("integer", _) => whole.is_some(),
            ("number", Some("float")) => (float as f32).is_finite(),
            _ => true,
        };
        if !fits && self.config.has(behavior::FORMATS_GO_BY_TYPE) {
            let format = format.map_or("(default format)".into(), |format| format!("with format {format}"));
            let detail = format!("{subject} value must be of type {} {format} in {}", schema.kind(), at.path);
            self.report(Fault::Invalid, "", Some(quote("")), &detail);
        }
    }

    fn number(&mut self, schema: Schema, at: Place, format: Option<&str>) -> usize {
        self.in_range(schema, at, format, "Checked", at.value);
        for (keyword, subject) in
            [("multipleOf", "MultipleOf"), ("minimum", "Minimum boundary"), ("maximum", "Maximum boundary")]
        {
            self.in_range(schema, at, format, subject, schema.at(keyword));
        }
        let (whole, number) = (at.value.as_i64(), at.value.as_f64().unwrap_or_default());
        let shown = |limit: f64| if whole.is_some() { (limit as i64).to_string() } else { float(limit) };
        if let Some(factor) = schema.at("multipleOf").as_f64() {
            let quotient = number / factor;
            let is_multiple = whole.map_or(
                quotient.abs() <= MAX_EXACT && (quotient - quotient.round()).abs() <= 1e-9 * quotient.abs(),
                |whole| whole.checked_rem(factor as i64) == Some(0),
            );
            if factor <= 0.0 || shown(factor) == "0" {
                let detail =
                    format!("factor MultipleOf declared for {} must be positive: {}", at.path, shown(factor));
                self.report(Fault::Invalid, at.path, Some(shown(factor)), &detail);
            } else if !is_multiple {
                self.should(at.path, at.value, &format!("be a multiple of {}", shown(factor)));
            }
        }
        let bounds =
            [("minimum", "exclusiveMinimum", "greater", 1), ("maximum", "exclusiveMaximum", "less", -1)];
        for (keyword, exclusive, side, wanted) in bounds {
            let Some(limit) = schema.at(keyword).as_f64() else { continue };
            let order = whole.map_or_else(|| number.total_cmp(&limit), |whole| whole.cmp(&(limit as i64)));
            if order as i8 != wanted && (order.is_ne() || schema.is_true(exclusive)) {
                let or_equal = if schema.is_true(exclusive) { "" } else { " or equal to" };
                self.should(at.path, at.value, &format!("be {side} than{or_equal} {}", shown(limit)));
            }
        }
        2
    }

    /// Whether it is within its bounds. `keyword` is `items` or `properties`.
    fn size(&mut self, schema: Schema, at: Place, size: usize, keyword: &str) -> bool {
        let earlier = self.errors.len();
        let shows_limit = keyword == "properties" && self.config.has(behavior::SIZE_ERRORS_SHOW_THE_LIMIT);
        let shown = |limit: i64| if shows_limit { Value::from(limit) } else { size.into() };
        let (least, most) = match keyword {
            "items" => (schema.int("minItems"), schema.at("maxItems")),
            _ => (schema.int("minProperties"), schema.at("maxProperties")),
        };
        if (size as i64) < least {
            self.should(at.path, &shown(least), &format!("have at least {least} {keyword}"));
        }
        match most.as_i64().filter(|most| size as i64 > *most) {
            Some(most) if self.config.has(behavior::ERRORS_HAVE_OWN_REASONS) => {
                let detail = format!("must have at most {}", self.counted(most, "item"));
                self.report(Fault::TooMany, at.path, Some(size.to_string()), &detail);
            }
            Some(most) => self.should(at.path, &shown(most), &format!("have at most {most} {keyword}")),
            None => {}
        }
        self.errors.len() == earlier
    }

    fn list(&mut self, schema: Schema, at: Place, items: &[Value]) -> usize {
        let (mut score, is_indexed) = (2, self.config.has(behavior::ERRORS_NAME_LIST_ITEMS));
        let (item, structure, counterpart) =
            (schema.item(), at.structure.item(), at.structure.counterparts(at.old));
        // Most long lists are of scalars that need only have a type, and then all that pass score alike.
        let is_plain = item.0.as_object().is_some_and(|keywords| {
            keywords.keys().all(|keyword| keyword == "type" || keyword == "description")
        });
        let mut passed = None;
        for (index, value) in items.iter().enumerate().filter(|_| item.is_given()) {
            let sort = (std::mem::discriminant(value), value.is_f64());
            if let Some((_, own)) = passed.filter(|(earlier, _)| *earlier == sort) {
                score += own;
                continue;
            }
            let path = &if is_indexed { format!("{}[{index}]", at.path) } else { at.path.into() };
            let (earlier, old) = (self.errors.len(), counterpart(value));
            let own = self.forgiving(item, Place { path, value, old, structure });
            passed = (is_plain && old.is_none() && self.errors.len() == earlier).then_some((sort, own));
            score += own;
        }
        self.size(schema, at, items.len(), "items");
        score
    }

    fn object(&mut self, schema: Schema, at: Place, members: &Map<String, Value>) -> usize {
        let mut score = 1;
        if !self.size(schema, at, members.len(), "properties")
            && self.config.has(behavior::SIZE_FAULT_SKIPS_PROPERTIES)
        {
            return score;
        }
        for (name, value) in members {
            let Some(inner) = schema.member(name) else { continue };
            let is_top = at.path.is_empty() && schema.property(name).is_some();
            let path = &if is_top { name.clone() } else { format!("{}.{name}", at.path) };
            if *inner.0 == false {
                let detail = format!("{path} in body is a forbidden property");
                self.report(Fault::Invalid, at.path, Some(quote(name)), &detail);
            } else if inner.is_given() {
                let old = at
                    .old
                    .and_then(|old| old.get(name))
                    .filter(|_| !["apiVersion", "kind"].contains(&path.as_str()));
                let structure = at.structure.member(name).unwrap_or(Schema::NONE);
                score += self.forgiving(inner, Place { path, value, old, structure });
            }
        }
        for name in schema.texts("required").filter(|name| !members.contains_key(*name)) {
            self.report(Fault::Required, &format!("{}.{name}", at.path), None, "");
        }
        score
    }
}
