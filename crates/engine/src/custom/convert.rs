//! The way of a custom resource between its versions and storage.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Path, Status};
use kubecompat_structural::{COMMON_FIELDS, Schema};
use serde_json::Value;

use super::decode::print_metadata;
use super::lifecycle::{between, within};
use super::{Conversion, Crd, CrdVersion};
use crate::config::Config;

impl Crd {
    /// Another version's shape, before that version's schema prunes it.
    pub fn reshape(&self, mut object: Value, to: &CrdVersion) -> Result<Value, Status> {
        let from = self.version_of(&object)?;
        if from.name == to.name {
            return Ok(object);
        }
        match (self.conversion, &self.operator) {
            (Conversion::Webhook, _) => {
                return Err(Status::not_modelled(&format!(
                    "the webhook that converts {} from {} to {}. A lifecycle's moves can stand in for it",
                    self.kind, from.name, to.name
                )));
            }
            (Conversion::Moves, Some(operator)) => operator.lifecycle.move_fields(&mut object, from, to),
            _ => {}
        }
        object.set("apiVersion", to.api_version.as_str());
        Ok(object)
    }

    /// What a version's schema does not name is lost here, and the server says nothing.
    pub fn convert(&self, config: &Config, object: Value, to: &CrdVersion) -> Result<Value, Status> {
        let mut converted = self.reshape(object, to)?;
        self.prune(config, to, &mut converted);
        print_metadata(config, &mut converted);
        print_numbers(&mut converted);
        Ok(converted)
    }

    /// Stored bytes are pruned and defaulted by today's schema of the version that they were written in.
    pub fn read(&self, config: &Config, mut stored: Value, to: &CrdVersion) -> Result<Value, Status> {
        let from = self.version_of(&stored)?;
        self.prune(config, from, &mut stored);
        from.apply_defaults(config, &mut stored);
        self.convert(config, stored, to)
    }

    /// The fields of one version for which another has no place. Nothing is known of a webhook's.
    pub fn lost_between(&self, from: &CrdVersion, to: &CrdVersion) -> Vec<String> {
        let all = self.operator.iter().filter_map(|operator| operator.lifecycle.moves.as_ref());
        let moves: Vec<_> = all.flat_map(|moves| between(moves, &from.name, &to.name)).collect();
        let mut lost = Vec::new();
        if self.prunes && self.conversion != Conversion::Webhook {
            collect_lost(from.schema(), "", to.schema(), &moves, &mut lost);
        }
        lost
    }

    fn version_of(&self, object: &Value) -> Result<&CrdVersion, Status> {
        let api_version = object.text("apiVersion");
        self.versions.iter().find(|version| version.api_version == api_version).ok_or_else(|| {
            Status::internal(format!("request to convert CR from an invalid group/version: {api_version}"))
        })
    }
}

fn collect_lost(schema: Schema, path: &str, target: Schema, moves: &[(&str, &str)], lost: &mut Vec<String>) {
    let dot = if path.is_empty() { "" } else { "." };
    let own = schema.properties().filter(|(name, _)| !path.is_empty() || !COMMON_FIELDS.contains(name));
    let named = own.map(|(name, inner)| (format!("{path}{dot}{name}"), inner));
    for (path, inner) in named.chain(schema.every().map(|inner| (format!("{path}[]"), inner))) {
        let moved = moves.iter().rev().find_map(|(from, to)| Some(format!("{to}{}", within(&path, from)?)));
        let holds_a_move =
            moves.iter().any(|(from, _)| within(from, &path).is_some_and(|rest| !rest.is_empty()));
        if holds_a_move || target.keeps(&Path::parse(moved.as_ref().unwrap_or(&path)).0) {
            collect_lost(inner, &path, target, moves, lost);
        } else {
            lost.push(path);
        }
    }
}

/// Go prints a large whole float as its shortest digits and zeros, which then read as an integer.
fn print_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            let digits = number.as_f64().unwrap_or_default().to_string();
            if let Some(whole) = digits.parse::<i128>().ok().and_then(serde_json::Number::from_i128) {
                *number = whole;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(print_numbers),
        Value::Object(members) => members.values_mut().for_each(print_numbers),
        _ => {}
    }
}
