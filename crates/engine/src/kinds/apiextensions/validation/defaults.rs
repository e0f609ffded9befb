//! A default must be a value that its own schema would store unchanged.

use kubecompat_document::Json;
use kubecompat_structural::{COMMON_FIELDS, EMBEDDED, Schema};

use crate::custom::prune::prune;
use crate::custom::review::{embedded, resource, walk};
use crate::custom::values::{Checker, Patterns, printed};
use crate::validation::At;

pub fn check(root: &At) {
    visit(root, &Patterns::default(), true, false);
}

/// Like the server, it does not look into the entries of a map.
fn visit(at: &At, patterns: &Patterns, is_root: bool, in_metadata: bool) {
    let (schema, default) = (Schema(at.value), at.get("default"));
    let is_resource = is_root || schema.is_true(EMBEDDED);
    if default.is_set() {
        if in_metadata {
            at.not_modelled("whether a default in embedded metadata is valid metadata");
        } else if !prune(schema, &mut default.value.clone(), is_resource).is_empty() {
            default.invalid_as(printed(at.config(), default.value), "must not have unknown fields");
        }
        let earlier = at.error_count();
        walk(schema, &default, &embedded);
        resource(&default.when(is_root && !schema.is_true(EMBEDDED)));
        if at.error_count() == earlier {
            let field = default.to_string();
            let mut checker = Checker::new(at.config(), patterns, &field);
            checker.check(schema, default.value, None).into_iter().for_each(|error| at.add(error));
            checker.not_checked.iter().for_each(|check| at.not_modelled(&format!("{check} in {field}")));
        }
    }
    for (name, property) in at.each_entry("properties") {
        visit(
            &property,
            patterns,
            false,
            if is_resource { COMMON_FIELDS.contains(&name) } else { in_metadata },
        );
    }
    if at.has("items") {
        visit(&at.get("items"), patterns, false, in_metadata);
    }
}
