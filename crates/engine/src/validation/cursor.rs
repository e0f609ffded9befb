//! A place in an object, with the checks that can be made there.
//!
//! A cursor can be muted, and then neither it nor anything below it reports. That lets a chain of checks
//! read as a sentence: `port.get("name").optional().is(port_name)`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError, Path, Segment};
use serde_json::Value;

use super::{Review, Warning, same};
use crate::config::Config;
use crate::config::behavior::{self, Behavior};

/// What is wrong with a text; nothing if it has the format.
pub type Format = fn(&str, &Config) -> Vec<String>;

pub struct Findings<'a> {
    config: &'a Config,
    review: RefCell<Review>,
}

impl<'a> Findings<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, review: RefCell::default() }
    }

    pub fn into_review(self) -> Review {
        self.review.into_inner()
    }
}

#[derive(Clone, Copy)]
pub struct At<'a> {
    pub value: &'a Value,
    parent: Option<&'a At<'a>>,
    name: &'a str,
    subscript: Subscript<'a>,
    muted: bool,
    findings: &'a Findings<'a>,
}

#[derive(Clone, Copy)]
enum Subscript<'a> {
    None,
    Index(usize),
    Key(&'a str),
}

impl Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let above = self.parent.map(ToString::to_string).unwrap_or_default();
        let dot = if above.is_empty() || self.name.is_empty() { "" } else { "." };
        write!(f, "{above}{dot}{}", self.name)?;
        match self.subscript {
            Subscript::None => Ok(()),
            Subscript::Index(index) => write!(f, "[{index}]"),
            Subscript::Key(key) => write!(f, "[{key}]"),
        }
    }
}

impl Json for At<'_> {
    fn at(&self, path: &str) -> &Value {
        self.value.at(path)
    }
}

/// Moving about.
impl<'a> At<'a> {
    pub fn root(value: &'a Value, findings: &'a Findings<'a>) -> Self {
        Self { value, parent: None, name: "", subscript: Subscript::None, muted: false, findings }
    }

    pub fn get<'b>(&'b self, path: &'b str) -> At<'b> {
        At { value: self.value.at(path), parent: Some(self), name: path, subscript: Subscript::None, ..*self }
    }

    pub fn each<'b>(&'b self, path: &'b str) -> impl Iterator<Item = At<'b>> {
        self.get(path).indexed()
    }

    pub fn indexed(self) -> impl Iterator<Item = At<'a>> {
        self.value.items("").iter().enumerate().map(move |(index, value)| At {
            value,
            subscript: Subscript::Index(index),
            ..self
        })
    }

    pub fn each_entry<'b>(&'b self, path: &'b str) -> impl Iterator<Item = (&'b str, At<'b>)> {
        let map = self.get(path);
        map.value.entries("").map(move |(key, _)| (key.as_str(), map.key(key)))
    }

    pub fn key(self, key: &'a str) -> Self {
        Self { value: self.value.get(key).unwrap_or(&Value::Null), subscript: Subscript::Key(key), ..self }
    }

    /// For a field that the server's errors spell in another way. With an empty name, they blame its parent.
    pub fn called(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// For an item whose errors name only its list.
    pub fn unindexed(self) -> Self {
        Self { subscript: Subscript::None, ..self }
    }

    /// For a field whose errors give a path that starts afresh.
    pub fn rooted(self, path: &'a str) -> Self {
        Self { parent: None, name: path, subscript: Subscript::None, ..self }
    }

    /// The same place, showing another value.
    pub fn holding(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    pub fn when(self, condition: bool) -> Self {
        Self { muted: self.muted || !condition, ..self }
    }

    pub fn optional(self) -> Self {
        self.when(self.is_set())
    }

    /// For a value that a stored object may keep, though a new one may not have it.
    pub fn unless_among(self, stored: &[Value]) -> Self {
        self.when(!stored.contains(self.value))
    }

    pub fn since(self, behavior: Behavior) -> Self {
        self.when(self.config().has(behavior))
    }
}

/// Looking.
impl<'a> At<'a> {
    pub fn config(&self) -> &'a Config {
        self.findings.config
    }

    /// One of two wordings, by the binary.
    pub fn either<T>(&self, behavior: Behavior, with: T, without: T) -> T {
        if self.config().has(behavior) { with } else { without }
    }

    pub fn is_muted(&self) -> bool {
        self.muted
    }

    pub fn is_set(&self) -> bool {
        !self.value.is_null()
    }

    pub fn str(&self) -> &'a str {
        self.value.text("")
    }

    pub fn number(&self) -> i64 {
        self.value.int("")
    }

    pub fn error_count(&self) -> usize {
        self.findings.review.try_borrow().map_or(0, |review| review.errors.len())
    }

    pub fn has_error(&self, test: impl Fn(&FieldError) -> bool) -> bool {
        self.findings.review.try_borrow().is_ok_and(|review| review.errors.iter().any(test))
    }

    pub fn path(&self) -> Path {
        let Path(mut segments) = self.parent.map(At::path).unwrap_or_default();
        segments.extend(self.name.split_terminator('.').map(|name| Segment::Field(name.into())));
        segments.extend(match self.subscript {
            Subscript::None => None,
            Subscript::Index(index) => Some(Segment::Index(index)),
            Subscript::Key(key) => Some(Segment::Field(key.into())),
        });
        Path(segments)
    }

    /// An unset field prints as the empty string; numeric checks print it as zero.
    fn printed(&self) -> String {
        match self.value {
            Value::Null | Value::String(_) => quote(self.str()),
            other => other.to_string(),
        }
    }
}

/// Reporting.
impl At<'_> {
    fn record(&self, write: impl FnOnce(&mut Review)) {
        if let (false, Ok(mut review)) = (self.muted, self.findings.review.try_borrow_mut()) {
            write(&mut review);
        }
    }

    pub fn report(&self, fault: Fault, printed: Option<&dyn Display>, detail: &str) {
        self.record(|review| {
            review.errors.push(FieldError::new(
                fault,
                &self.to_string(),
                printed.map(ToString::to_string),
                detail,
            ))
        });
    }

    /// An error that was found elsewhere, and has its own field.
    pub fn add(&self, error: FieldError) {
        self.record(|review| review.errors.push(error));
    }

    #[inline]
    fn report_value(&self, fault: Fault, detail: &str) {
        if !self.muted {
            self.report(fault, Some(&self.printed()), detail);
        }
    }

    #[inline]
    pub fn invalid(&self, detail: &str) {
        self.report_value(Fault::Invalid, detail);
    }

    pub fn invalid_as(&self, printed: impl Display, detail: &str) {
        self.report(Fault::Invalid, Some(&printed), detail);
    }

    /// For a value that Go holds in a pointer, a list or a map, and whose absence it prints as `nil_syntax`.
    pub fn invalid_or_nil(&self, nil_syntax: &str, detail: &str) {
        if self.is_set() {
            self.invalid(detail)
        } else {
            self.invalid_as(self.either(behavior::VALUES_AS_JSON, "null", nil_syntax), detail)
        }
    }

    pub fn unsupported_as(&self, printed: String, supported: &[&str]) {
        self.record(|review| {
            review.errors.push(FieldError::not_supported(&self.to_string(), printed, supported))
        });
    }

    pub fn missing(&self, detail: &str) {
        self.report(Fault::Required, None, detail);
    }

    pub fn forbidden(&self, detail: &str) {
        self.report(Fault::Forbidden, None, detail);
    }

    pub fn duplicate(&self) {
        self.report_value(Fault::Duplicate, "");
    }

    pub fn not_found(&self) {
        self.report_value(Fault::NotFound, "");
    }

    pub fn too_long(&self, limit: usize) {
        if self.muted {
            return;
        }
        let detail = self.either(
            behavior::TOO_LONG_MAY_NOT_BE_MORE,
            format!("may not be more than {limit} bytes"),
            format!("must have at most {limit} bytes"),
        );
        self.report(Fault::TooLong, None, &detail);
    }

    pub fn warn(&self, message: &str) {
        self.record(|review| {
            review.warnings.push(Warning { path: self.path(), text: format!("{self}: {message}") })
        });
    }

    /// A warning that does not begin with the field's path.
    pub fn warn_plainly(&self, message: &str) {
        self.record(|review| review.warnings.push(Warning { path: self.path(), text: message.into() }));
    }

    pub fn reword_warnings(&self, reword: impl Fn(&str) -> Option<String>) {
        self.record(|review| {
            for warning in &mut review.warnings {
                reword(&warning.text).into_iter().for_each(|text| warning.text = text);
            }
        });
    }

    /// For a check that is left out, and on which the verdict of objects like this one often depends.
    pub fn undecided(&self, check: &str) {
        self.not_modelled(check);
        self.record(|review| review.undecided.push((self.path(), check.into())));
    }

    pub fn fails(&self, message: &str) {
        self.record(|review| review.failure = Some(message.into()));
    }

    pub fn not_modelled(&self, check: &str) {
        self.record(|review| review.not_modelled.push(check.into()));
    }
}

/// Checking. Each check returns the cursor, for the next.
impl<'a> At<'a> {
    /// Mutes what follows if the field is missing.
    pub fn required(self) -> Self {
        self.required_because("")
    }

    pub fn required_because(self, detail: &str) -> Self {
        let is_missing = !self.is_set() || (self.value.lacks("") && !self.value.is_object());
        self.when(is_missing).missing(detail);
        self.when(!is_missing)
    }

    pub fn is(self, format: Format) -> Self {
        if !self.muted {
            format(self.str(), self.config()).iter().for_each(|complaint| self.invalid(complaint));
        }
        self
    }

    /// As `is`, with all the complaints in one error.
    pub fn is_in_one_error(self, format: Format, separator: &str) -> Self {
        let complaints = if self.muted { Vec::new() } else { format(self.str(), self.config()) };
        self.when(!complaints.is_empty()).invalid(&complaints.join(separator));
        self.when(complaints.is_empty())
    }

    pub fn at_most_bytes(self, limit: usize) -> Self {
        self.when(self.str().len() > limit).too_long(limit);
        self
    }

    /// For a list in which `*` stands for everything.
    pub fn wildcard_stands_alone(self, others: &str) -> Self {
        self.when(self.items("").len() > 1 && self.texts("").any(|item| item == "*"))
            .invalid(&format!("if '*' is present, must not specify other {others}"));
        self
    }

    pub fn one_of(self, supported: &[&str]) -> Self {
        if !self.muted && !supported.contains(&self.str()) {
            self.unsupported_as(self.printed(), supported);
        }
        self
    }

    pub fn number_must(self, holds: impl Fn(i64) -> bool, detail: &str) -> Self {
        self.when(!holds(self.number())).invalid_as(self.number(), detail);
        self
    }

    pub fn non_negative(self) -> Self {
        self.number_must(|number| number >= 0, "must be greater than or equal to 0")
    }

    pub fn between(self, low: i64, high: i64) -> Self {
        if !self.muted && !(low..=high).contains(&self.number()) {
            self.invalid_as(self.number(), &format!("must be between {low} and {high}, inclusive"));
        }
        self
    }

    pub fn port_number(self) -> Self {
        self.between(1, 65_535)
    }

    pub fn user_id(self) -> Self {
        self.between(0, i32::MAX.into())
    }

    pub fn unique(self, seen: &mut BTreeSet<String>) -> Self {
        if !self.muted && !seen.insert(self.str().into()) {
            self.duplicate();
        }
        self
    }

    pub fn at_most_items(self, limit: usize) -> Self {
        let count = self.value.items("").len();
        if count > limit {
            self.report(Fault::TooMany, Some(&count), &format!("must have at most {limit} items"));
        }
        self
    }

    /// Compares a field with the same field of the stored object, if there is one.
    pub fn immutable(&self, path: &str, old: Option<&Value>) {
        match old.map(|old| old.at(path)).filter(|old| !same(old, self.at(path))) {
            Some(Value::String(_)) => self.get(path).invalid("field is immutable"),
            Some(_) => self.get(path).invalid_or_nil("\"null\"", "field is immutable"),
            None => {}
        }
    }

    /// As `immutable`, where the server forbids the change in words of its own.
    pub fn fixed(&self, path: &str, old: Option<&Value>, detail: &str) {
        self.get(path).when(old.is_some_and(|old| !same(old.at(path), self.at(path)))).forbidden(detail);
    }

    /// Calls `check` on the first of some alternatives that is set, forbids the others, and says whether any is.
    pub fn first_of(&self, alternatives: &[&str], only_one: &str, mut check: impl FnMut(&str, &At)) -> bool {
        let mut present = alternatives.iter().filter(|name| self.has(name));
        let first = present.next().inspect(|name| check(name, &self.get(name)));
        present.for_each(|name| self.get(name).forbidden(only_one));
        first.is_some()
    }
}
