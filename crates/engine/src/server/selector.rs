//! The `labelSelector` of a list.

use kubecompat_document::Json;
use kubecompat_meta::Status;
use kubecompat_meta::text::quote;
use serde_json::Value;

use crate::config::Config;
use crate::validation::formats::{label_value, qualified_name};

/// That a label is there with one of some values, or with any if there are none; or the opposite.
pub struct Requirement<'a> {
    key: &'a str,
    values: Option<Vec<&'a str>>,
    is_negated: bool,
}

impl Requirement<'_> {
    pub fn holds_for(&self, object: &Value) -> bool {
        let label = object.entry_of("metadata.labels", self.key);
        label.is_some_and(|own| self.values.as_ref().is_none_or(|values| values.contains(&own)))
            != self.is_negated
    }
}

pub fn parse<'a>(config: &Config, selector: &'a str) -> Result<Vec<Requirement<'a>>, Status> {
    if selector.contains(['<', '>']) {
        return Err(Status::not_modelled("< and > in a label selector"));
    }
    let mut is_in_brackets = false;
    let parts = selector.split(move |c| {
        is_in_brackets = c == '(' || (is_in_brackets && c != ')');
        c == ',' && !is_in_brackets
    });
    let is_valid = |own: &Requirement| {
        qualified_name(own.key, config).is_empty()
            && own.values.iter().flatten().all(|value| label_value(value, config).is_empty())
    };
    let read = |part: &'a str| {
        let failure = || Status::bad_request(format!("unable to parse requirement: {}", quote(part)));
        requirement(part.trim()).filter(is_valid).ok_or_else(failure)
    };
    parts.filter(|_| !selector.trim().is_empty()).map(read).collect()
}

fn requirement(text: &str) -> Option<Requirement<'_>> {
    let (key, values, is_negated) = if let Some((subject, listed)) = text.split_once('(') {
        let (key, operator) = subject
            .trim_end()
            .rsplit_once(' ')
            .filter(|(_, operator)| matches!(*operator, "in" | "notin"))?;
        (key, Some(listed.strip_suffix(')')?.split(',').map(str::trim).collect()), operator == "notin")
    } else if let Some(operator) = ["!=", "==", "="].into_iter().find(|operator| text.contains(operator)) {
        let (key, value) = text.split_once(operator)?;
        (key, Some(vec![value.trim()]), operator == "!=")
    } else {
        (text.strip_prefix('!').unwrap_or(text), None, text.starts_with('!'))
    };
    Some(Requirement { key: key.trim(), values, is_negated })
}
