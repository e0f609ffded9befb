//! A CRD's versions: their names, schemas, subresources and columns.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::{Fault, Path};
use kubecompat_structural::{PRESERVE, RULES, Schema};
use serde_json::Value;

use super::{Demands, defaults, keywords, label, structure};
use crate::custom::behavior;
use crate::custom::rules::Rules;
use crate::validation::At;

const MOST_SELECTABLE_FIELDS: usize = 8;
/// What a root schema may say beside a status subresource: in JSON, and in Go.
const ROOT_KEYWORDS: [(&str, &str); 22] = [
    ("description", "Description"),
    ("type", "Type"),
    ("format", "Format"),
    ("title", "Title"),
    ("maximum", "Maximum"),
    ("exclusiveMaximum", "ExclusiveMaximum"),
    ("minimum", "Minimum"),
    ("exclusiveMinimum", "ExclusiveMinimum"),
    ("maxLength", "MaxLength"),
    ("minLength", "MinLength"),
    ("pattern", "Pattern"),
    ("maxItems", "MaxItems"),
    ("minItems", "MinItems"),
    ("uniqueItems", "UniqueItems"),
    ("multipleOf", "MultipleOf"),
    ("required", "Required"),
    ("items", "Items"),
    ("properties", "Properties"),
    ("externalDocs", "ExternalDocs"),
    ("example", "Example"),
    (PRESERVE, "XPreserveUnknownFields"),
    (RULES, "XValidations"),
];

pub fn check_all(spec: &At, old: Option<&Value>, demands: Demands) {
    let versions = spec.items("versions");
    let prunes = !spec.is_true("preserveUnknownFields");
    let mut has_defaults = false;
    for version in spec.each("versions") {
        label(&version.get("name"));
        deprecation(&version);
        let schema = version.get("schema.openAPIV3Schema");
        Schema(schema.value).walk(&mut |inner| has_defaults |= inner.has("default"));
        if demands.is_strict {
            schema.required_because(spec.either(
                behavior::REQUIRED_ERRORS_ARE_BARE,
                "",
                "schemas are required",
            ));
        } else {
            schema
                .when(prunes && version.is_true("served"))
                .required_because("because otherwise all fields are pruned");
        }
    }
    spec.get("preserveUnknownFields")
        .when(has_defaults && !prunes && demands.allows_defaults)
        .invalid("must be false in order to use defaults in the schema");

    let has_status = |version: &Value| version.has("subresources.status");
    each_distinct(spec, "schema", "validation", &|holder, owners| {
        let stored = old.map_or(&[][..], |old| old.items("spec.versions"));
        let is_unchanged = owners.first().is_some_and(|owner| {
            stored
                .iter()
                .any(|old| old.at("name") == owner.at("name") && old.at("schema") == owner.at("schema"))
        });
        schema(
            &holder.get("openAPIV3Schema"),
            owners.iter().any(has_status),
            prunes,
            Demands { is_unchanged, ..demands },
        )
    });
    each_distinct(spec, "subresources", "subresources", &|subresources, _| {
        scale(&subresources.get("scale").optional())
    });
    each_distinct(spec, "additionalPrinterColumns", "additionalPrinterColumns", &|columns, _| {
        columns.indexed().for_each(|one| column(&one))
    });
    each_distinct(spec, "selectableFields", "selectableFields", &|fields, owners| {
        owners
            .first()
            .into_iter()
            .for_each(|owner| selectable(fields, Schema(owner.at("schema.openAPIV3Schema"))))
    });

    let names: BTreeSet<&str> = versions.iter().map(|version| version.text("name")).collect();
    // The server prints the whole list, schemas included.
    let listed = format!(
        "[{}]",
        versions.iter().map(|version| version.at("name").to_string()).collect::<Vec<_>>().join(",")
    );
    let all = spec.get("versions");
    all.when(names.len() < versions.len()).invalid_as(&listed, "must contain unique version names");
    all.when(versions.iter().filter(|version| version.is_true("storage")).count() != 1)
        .invalid_as(&listed, "must have exactly one version marked as storage version");
    if let Some(first) = versions.first() {
        let own = spec.get("version").holding(if spec.has("version") {
            spec.at("version")
        } else {
            first.at("name")
        });
        label(&own.optional());
        own.when(own.value != first.at("name")).invalid("must match the first version in spec.versions");
    }
}

/// What all versions say alike, the server checks once, under another name. `check` is told whose it is.
fn each_distinct(spec: &At, own: &str, shared: &str, check: &dyn Fn(&At, &[Value])) {
    match spec.items("versions") {
        all @ [first, rest @ ..] if rest.iter().all(|other| other.at(own) == first.at(own)) => {
            check(&spec.get(shared).holding(first.at(own)), all)
        }
        _ => spec
            .each("versions")
            .for_each(|version| check(&version.get(own), std::slice::from_ref(version.value))),
    }
}

fn deprecation(version: &At) {
    let warning = version.get("deprecationWarning").optional();
    if !version.is_true("deprecated") {
        return warning.invalid("can only be set for deprecated versions");
    }
    warning.when(warning.str().len() > 256).invalid("must be <= 256 characters long");
    warning.when(warning.str().is_empty()).invalid("must not be an empty string");
    if let Some(index) = warning.str().find(|c: char| c.is_control() || (c.is_whitespace() && c != ' ')) {
        warning.invalid(&format!(
            "must only contain printable UTF-8 characters; non-printable character found at index {index}"
        ));
    }
}

fn schema(root: &At, has_status: bool, prunes: bool, demands: Demands) {
    if !root.is_set() {
        return;
    }
    let count = ROOT_KEYWORDS.len() - root.either(behavior::RULES_ALLOWED_AT_ROOT, 0, 1);
    let allowed = || ROOT_KEYWORDS.iter().take(count);
    if has_status && !["", "object"].contains(&root.text("type")) {
        root.get("type").invalid(r#"only "object" is allowed as the type at the root of the schema if the status subresource is enabled"#);
    } else if has_status && root.entries("").any(|(keyword, _)| allowed().all(|(name, _)| name != keyword)) {
        let names = allowed().map(|(_, name)| *name).collect::<Vec<_>>().join(" ");
        root.invalid_as("{...}", &format!("only [{names}] fields are allowed at the root of the schema if the status subresource is enabled"));
    }
    root.get("nullable").when(root.is_true("nullable")).forbidden("nullable cannot be true at the root");

    let (mut is_readable, mut has_extensions) = (true, false);
    Schema(root.value).walk(&mut |inner| {
        is_readable &= !keywords::is_unreadable(inner);
        has_extensions |= inner.entries("").any(|(keyword, _)| keyword.starts_with("x-kubernetes-"));
    });
    let earlier = root.error_count();
    if is_readable && (demands.is_strict || prunes || has_extensions) {
        structure::check(root);
        if root.error_count() == earlier {
            defaults::check(root);
        }
    }
    keywords::check(root, demands);
    if root.error_count() > earlier {
        return;
    }
    if !is_readable && (demands.is_strict || prunes) {
        root.invalid_as(r#""""#, "OpenAPIV3Schema 'schema' is not supported");
    } else if let Some(rules) = Rules::of(root.value) {
        let outcome = rules.check(root.config(), &root.to_string(), demands.is_unchanged);
        outcome.errors.into_iter().for_each(|error| root.add(error));
        outcome.not_evaluated.iter().for_each(|check| root.undecided(check));
    }
}

fn simple_path(path: &At) -> bool {
    let is_simple = path.str().starts_with('.');
    path.when(!is_simple).invalid("must be a simple json path starting with .");
    is_simple
}

fn scale(scale: &At) {
    let settings = [
        (scale.get("specReplicasPath").required(), &[".spec."][..], "under .spec"),
        (scale.get("statusReplicasPath").required(), &[".status."], "under .status"),
        (
            scale.get("labelSelectorPath").when(!scale.lacks("labelSelectorPath")),
            &[".spec.", ".status."],
            "under either .spec or .status",
        ),
    ];
    for (path, roots, place) in settings {
        path.when(simple_path(&path) && !roots.iter().any(|root| path.str().starts_with(root)))
            .invalid(&format!("should be a json path {place}"));
    }
}

fn column(column: &At) {
    let (types, formats) =
        ("boolean,date,integer,number,string", "byte,date,date-time,double,float,int32,int64,password");
    column.get("name").required();
    for (field, names) in [
        (column.get("type").required_because(&format!("must be one of {types}")), types),
        (column.get("format").optional(), formats),
    ] {
        field
            .when(names.split(',').all(|name| name != field.str()))
            .invalid(&format!("must be one of {names}"));
    }
    simple_path(&column.get("jsonPath").called("JSONPath").required());
}

fn selectable(fields: &At, schema: Schema) {
    let mut seen = BTreeSet::new();
    for field in fields.indexed() {
        let path = field.get("jsonPath").required();
        let why = match schema.at_path(&Path::parse(path.str()).0) {
            _ if path.str().contains('[') => "array notation is not allowed".into(),
            _ if !path.str().starts_with('.') => {
                format!("expected [ or . but got: {}", path.str().split('.').next().unwrap_or_default())
            }
            None => "does not refer to a valid field".to_string(),
            Some(found) => {
                path.when(path.str().split('.').nth(1) == Some("metadata"))
                    .invalid("must not point to fields in metadata");
                path.when(!["string", "boolean", "integer"].contains(&found.kind())).invalid(
                    "must point to a field of type string, boolean or integer. Enum string fields and strings with formats are allowed.",
                );
                path.unique(&mut seen);
                continue;
            }
        };
        path.invalid(&format!("is an invalid path: {why}"));
    }
    fields.when(seen.len() > MOST_SELECTABLE_FIELDS).report(
        Fault::TooMany,
        Some(&seen.len()),
        &format!("must have at most {MOST_SELECTABLE_FIELDS} items"),
    );
}
