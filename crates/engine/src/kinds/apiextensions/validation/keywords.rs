//! The keywords of OpenAPI that a CRD may not use, and the rules of Kubernetes' own.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_structural::{
    COMMON_FIELDS, EMBEDDED, JUNCTORS, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, Schema,
};

use super::Demands;
use crate::custom::behavior;
use crate::validation::At;

const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED: [&str; 6] =
    ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"];

/// Whether the server gives up on a schema before it asks if it is structural.
pub fn is_unreadable(schema: Schema) -> bool {
    UNSUPPORTED.iter().chain(&["$schema"]).any(|keyword| !schema.lacks(keyword))
        || schema.at("items").is_array()
        || *schema.at(PRESERVE) == false
}

#[derive(Clone, Copy)]
struct Surroundings<'a> {
    is_root: bool,
    in_metadata: bool,
    checks_types: bool,
    /// The end of the sentence "must not be set".
    no_defaults: Option<&'a str>,
}

pub fn check(root: &At, demands: Demands) {
    let no_defaults = (!demands.allows_defaults).then_some(
        "(cannot set default values in apiextensions.k8s.io/v1beta1 CRDs, must use apiextensions.k8s.io/v1)",
    );
    visit(
        root,
        Surroundings { is_root: true, in_metadata: false, checks_types: demands.is_strict, no_defaults },
    );
}

fn visit(schema: &At, around: Surroundings) {
    if !schema.value.is_object() {
        return;
    }
    let kind = schema.get("type").optional();
    kind.when(around.checks_types).one_of(&TYPES);
    kind.when(kind.str() == "null").forbidden("type cannot be set to null, use nullable as an alternative");
    if let Some(why) = around.no_defaults {
        schema.get("default").optional().forbidden(&format!("must not be set {why}"));
    }
    for keyword in UNSUPPORTED.iter().filter(|keyword| schema.has(keyword)) {
        schema.get(keyword).forbidden(&format!("{keyword} is not supported"));
    }
    let forbid = |keyword, condition, why| schema.get(keyword).optional().when(condition).forbidden(why);
    forbid("items", !schema.items("items").is_empty(), "items must be a schema object and not an array");
    forbid(EMBEDDED, around.in_metadata, "must not be used inside of resource meta");
    forbid(
        "uniqueItems",
        true,
        "uniqueItems cannot be set to true since the runtime complexity becomes quadratic",
    );
    let has_both = !schema.lacks("properties") && *schema.at("additionalProperties") != true;
    forbid("additionalProperties", has_both, "additionalProperties and properties are mutual exclusive");
    schema.get(PRESERVE).when(*schema.at(PRESERVE) == false).invalid("must be true or undefined");
    topology(schema);

    let below = Surroundings { is_root: false, ..around };
    for (name, property) in schema.each_entry("properties") {
        let is_common = COMMON_FIELDS.contains(&name) && (around.is_root || schema.is_true(EMBEDDED));
        let at_top = (is_common && around.is_root).then(|| format!("in top-level {name}"));
        let no_defaults = at_top.as_deref().or(around.no_defaults);
        visit(&property, Surroundings { in_metadata: around.in_metadata || is_common, no_defaults, ..below });
    }
    let in_map = around.in_metadata.then_some("inside additionalProperties applying to object metadata");
    visit(
        &schema.get("additionalProperties"),
        Surroundings { no_defaults: in_map.or(around.no_defaults), ..below },
    );
    let listed = JUNCTORS.iter().chain(&["items"]).flat_map(|keyword| schema.each(keyword));
    listed.chain([schema.get("not"), schema.get("items")]).for_each(|inner| visit(&inner, below));
}

/// The field must have this value, and is missing or invalid if it has not.
fn must_be(field: At, wanted: &str, condition: &str) {
    let why = format!("must be {wanted} if {condition}");
    field.when(field.str() != wanted).required_because(&why).invalid(&why);
}

/// `x-kubernetes-list-type` and its relatives.
fn topology(schema: &At) {
    if schema.has(MAP_TYPE) {
        must_be(schema.get("type"), "object", "x-kubernetes-map-type is specified");
        schema.get(MAP_TYPE).one_of(&["atomic", "granular"]);
    }
    if !schema.lacks(LIST_KEYS) {
        must_be(schema.get(LIST_TYPE), "map", "x-kubernetes-list-map-keys is non-empty");
    }
    if !schema.has(LIST_TYPE) {
        return;
    }
    must_be(schema.get("type"), "array", "x-kubernetes-list-type is specified");
    let (list_type, item) =
        (schema.get(LIST_TYPE).one_of(&["atomic", "set", "map"]).str(), schema.get("items"));
    let atomic = "must be atomic as item of a list with x-kubernetes-list-type=set";
    match (list_type, item.text("type")) {
        ("set", "array") => {
            item.get(LIST_TYPE).optional().when(item.text(LIST_TYPE) != "atomic").invalid(atomic)
        }
        ("set", "object") if item.text(MAP_TYPE) != "atomic" => {
            item.get(LIST_TYPE).called(MAP_TYPE).invalid_or_nil("\"null\"", atomic)
        }
        ("map", _) => keyed_list(schema),
        _ => {}
    }
    item.get("nullable")
        .optional()
        .when(["set", "map"].contains(&list_type))
        .since(behavior::LIST_KEYS_MUST_BE_PRESENT)
        .forbidden(&format!("cannot be nullable when x-kubernetes-list-type is {list_type}"));
}

fn keyed_list(schema: &At) {
    let keys = schema.get(LIST_KEYS).required_because("must not be empty if x-kubernetes-list-type is map");
    let item = schema.get("items").required_because("must have a schema if x-kubernetes-list-type is map");
    if item.value.is_array() {
        return item.invalid("must only have a single schema if x-kubernetes-list-type is map");
    } else if item.text("type") != "object" {
        return item.get("type").invalid("must be object if parent array's x-kubernetes-list-type is map");
    }
    let mut seen = BTreeSet::new();
    for name in keys.texts("") {
        let key = item.get("properties").key(name);
        keys.when(!key.is_set()).invalid("entries must all be names of item properties");
        keys.when(!seen.insert(name)).invalid("must not contain duplicate entries");
        key.get("type").when(["array", "object"].contains(&key.text("type"))).invalid_as(
            "\"object\"",
            "must be a scalar type if parent array's x-kubernetes-list-type is map",
        );
        let key = key.optional().since(behavior::LIST_KEYS_MUST_BE_PRESENT);
        let because = "this property is in x-kubernetes-list-map-keys, so it";
        key.get("default")
            .when(!key.has("default") && !Schema(item.value).requires(name))
            .missing(&format!("{because} must have a default or be a required property"));
        key.get("nullable").optional().forbidden(&format!("{because} cannot be nullable"));
    }
}
