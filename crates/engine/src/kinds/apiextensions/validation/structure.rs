//! Whether a schema is structural: every field has one type, stated outside `anyOf` and its like.

use kubecompat_document::Json;
use kubecompat_meta::pattern::{Pattern, PatternError};
use kubecompat_structural::{
    EMBEDDED, INT_OR_STRING, JUNCTORS, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, RULES,
};
use serde_json::json;

use crate::custom::behavior;
use crate::validation::At;

const ROOT: &str = "at the root";
const FIELD: &str = "for specified object fields";
const ITEM: &str = "for specified array items";

/// What an alternative may not say, and what it must be instead.
const OUTSIDE_ONLY: [(&str, &str); 13] = [
    ("type", "empty"),
    ("additionalProperties", "undefined"),
    ("default", "undefined"),
    ("title", "empty"),
    ("description", "empty"),
    ("nullable", "false"),
    (PRESERVE, "false"),
    (EMBEDDED, "false"),
    (INT_OR_STRING, "false"),
    (LIST_KEYS, "empty"),
    (LIST_TYPE, "undefined"),
    (MAP_TYPE, "undefined"),
    (RULES, "empty"),
];

pub fn check(root: &At) {
    outer(root, ROOT);
    root.get("additionalProperties").optional().forbidden("must not be used at the root");
    root.get("type").optional().when(root.text("type") != "object").invalid("must be object at the root");
    alternatives(root, &mut |alternative| is_covered(alternative, root));
    let metadata = root.get("properties").key("metadata");
    let says_more = metadata
        .entries("")
        .any(|(keyword, _)| !["type", "default", "properties"].contains(&keyword.as_str()))
        || metadata.entries("properties").any(|(name, _)| name != "name" && name != "generateName");
    metadata.when(says_more).forbidden(
        "must not specify anything other than name and generateName, but metadata is implicitly specified",
    );
}

fn alternatives(schema: &At, visit: &mut dyn FnMut(&At)) {
    JUNCTORS.iter().flat_map(|keyword| schema.each(keyword)).for_each(|alternative| visit(&alternative));
    if schema.has("not") {
        visit(&schema.get("not"));
    }
}

fn outer(schema: &At, place: &str) {
    let (kind, is_embedded) = (schema.get("type"), schema.is_true(EMBEDDED));
    schema.get("items").when(kind.str() == "array").required_because("must be specified");
    if is_embedded && kind.str() != "object" {
        let why = "must be object if x-kubernetes-embedded-resource is true";
        kind.required_because(why).invalid(why);
    } else if !schema.is_true(INT_OR_STRING) && !schema.is_true(PRESERVE) {
        kind.required_because(&format!("must not be empty {place}"));
    }
    for flag in
        [PRESERVE, EMBEDDED].iter().filter(|flag| schema.is_true(INT_OR_STRING) && schema.is_true(flag))
    {
        schema.get(flag).invalid("must be false if x-kubernetes-int-or-string is true");
    }
    if is_embedded {
        schema
            .get("additionalProperties")
            .optional()
            .forbidden("must not be used if x-kubernetes-embedded-resource is set");
        schema.get("properties").when(!schema.is_true(PRESERVE) && schema.lacks("properties")).missing(
            "must not be empty if x-kubernetes-embedded-resource is true without x-kubernetes-preserve-unknown-fields",
        );
    }
    if is_embedded || place == ROOT {
        for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
            let common = schema.get("properties").key(name).optional();
            common.get("type").when(common.text("type") != wanted).invalid(&format!("must be {wanted}"));
        }
    }
    pattern(schema);

    // The one pair of types that alternatives may state.
    let is_exempt = |holder: &serde_json::Value| {
        holder.has("anyOf") && *holder.at("anyOf") == json!([{"type": "integer"}, {"type": "string"}])
    };
    let exempt: Vec<_> = [schema.value]
        .into_iter()
        .chain(schema.items("allOf").first())
        .filter(|holder| is_exempt(holder))
        .flat_map(|holder| holder.items("anyOf"))
        .collect();
    alternatives(schema, &mut |alternative| inner(alternative, &exempt));

    schema.each_entry("properties").for_each(|(_, property)| outer(&property, FIELD));
    for (keyword, place) in [("items", ITEM), ("additionalProperties", FIELD)] {
        if schema.at(keyword).is_object() {
            outer(&schema.get(keyword), place);
        }
    }
}

fn inner(schema: &At, exempt: &[&serde_json::Value]) {
    if exempt.iter().any(|other| std::ptr::eq(*other, schema.value)) {
        return;
    }
    let is_given =
        |keyword: &str| if keyword == LIST_KEYS { !schema.lacks(keyword) } else { schema.has(keyword) };
    for (keyword, instead) in OUTSIDE_ONLY.iter().filter(|(keyword, _)| is_given(keyword)) {
        schema.get(keyword).forbidden(&format!("must be {instead} to be structural"));
    }
    schema
        .get("properties")
        .key("metadata")
        .optional()
        .forbidden("must not be specified in a nested context");
    pattern(schema);
    alternatives(schema, &mut |alternative| inner(alternative, exempt));
    schema.each_entry("properties").for_each(|(_, property)| inner(&property, exempt));
    if schema.has("items") {
        inner(&schema.get("items"), exempt);
    }
}

fn pattern(schema: &At) {
    let pattern = schema.get("pattern");
    match pattern.value.as_str().map(Pattern::new) {
        Some(Err(PatternError::Invalid(why))) => {
            let is_lookbehind = why.contains("named capture: `(?<")
                && !pattern.config().has(behavior::GO_READS_SHORT_GROUP_NAMES);
            let why = if is_lookbehind {
                "error parsing regexp: invalid or unsupported Perl syntax: `(?<`"
            } else {
                &why
            };
            pattern.invalid(&format!("must be a valid regular expression, but isn't: {why}"))
        }
        Some(Err(PatternError::Unsupported(why))) => pattern.not_modelled(&format!("{pattern}: {why}")),
        _ => {}
    }
}

/// An alternative may speak only of fields that the schema outside it has. The server asks this of the root's alone.
fn is_covered(alternative: &At, outside: &At) {
    if !outside.is_set() {
        return outside.missing(&format!("because it is defined in {alternative}"));
    }
    alternatives(alternative, &mut |nested| is_covered(nested, outside));
    for (name, property) in alternative.each_entry("properties") {
        is_covered(&property, &outside.get("properties").key(name));
    }
    if alternative.has("items") {
        is_covered(&alternative.get("items"), &outside.get("items"));
    }
}
