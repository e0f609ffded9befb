//! The variables that each kind of expression can name, as schemas.

use kubecompat_cel::cost::{DECLARED_KEY, DECLARED_SIZE};
use kubecompat_cel::{DECLARED, Dialect, Variable};
use kubecompat_document::JsonMut;
use kubecompat_structural::Schema;
use serde_json::{Value, json};

use super::{Purpose, Scope};
use crate::config::behavior;

fn typed(name: &str) -> Value {
    json!({DECLARED: name})
}

/// Each entry of `fields` has names that share a type.
fn object(name: &str, fields: &[(&str, Value)]) -> Value {
    let mut schema = json!({"type": "object", DECLARED: format!("kubernetes.{name}")});
    for (names, field) in fields {
        names.split(' ').for_each(|name| schema.set_entry("properties", name, field.clone()));
    }
    schema
}

pub fn of(purpose: Purpose, scope: &Scope, dialect: Dialect) -> Vec<(&'static str, Value)> {
    if let Purpose::DeviceSelector { has_shared_devices, has_list_attributes } = purpose {
        return vec![("device", device(has_shared_devices, has_list_attributes))];
    }
    let mut all = vec![("object", typed("dyn")), ("oldObject", typed("dyn")), ("request", request())];
    all.extend(dialect.has(behavior::POLICIES_SEE_THE_NAMESPACE).then(|| ("namespaceObject", namespace())));
    all.extend(scope.has_params.then(|| ("params", typed("dyn"))));
    if purpose != Purpose::Message {
        all.push(("authorizer", typed("kubernetes.authorization.Authorizer")));
        all.push(("authorizer.requestResource", typed("kubernetes.authorization.ResourceCheck")));
    }
    if let Some(variables) = &scope.variables {
        let keeps_types = dialect.has(behavior::POLICY_VARIABLES_HAVE_TYPES);
        let fields =
            variables.iter().map(|(name, own)| (name.as_str(), typed(if keeps_types { own } else { "dyn" })));
        all.push(("variables", object("variables", &fields.collect::<Vec<_>>())));
    }
    all
}

pub fn declared<'a>(schemas: &'a [(&'static str, Value)]) -> Vec<Variable<'a>> {
    let declare = |(name, schema): &'a (&'static str, Value)| Variable {
        name,
        schema: Schema(schema),
        type_name: "",
        is_optional: false,
    };
    schemas.iter().map(declare).collect()
}

fn request() -> Value {
    let user = [
        ("username uid", typed("string")),
        ("groups", typed("list(string)")),
        ("extra", typed("map(string, list(string))")),
    ];
    object(
        "AdmissionRequest",
        &[
            ("kind requestKind", object("GroupVersionKind", &[("group version kind", typed("string"))])),
            (
                "resource requestResource",
                object("GroupVersionResource", &[("group version resource", typed("string"))]),
            ),
            ("subResource requestSubResource name namespace operation", typed("string")),
            ("userInfo", object("UserInfo", &user)),
            ("dryRun", typed("bool")),
            ("options", typed("dyn")),
        ],
    )
}

fn namespace() -> Value {
    let finalizers = ("finalizers", typed("list(string)"));
    let metadata = [
        ("name generateName namespace UID resourceVersion", typed("string")),
        ("labels annotations", typed("map(string, string)")),
        ("creationTimestamp deletionTimestamp", typed("timestamp")),
        ("deletionGracePeriodSeconds generation", typed("int")),
        finalizers.clone(),
    ];
    let condition =
        [("status type message reason", typed("string")), ("lastTransitionTime", typed("timestamp"))];
    let conditions = json!({"type": "array", "items": object("NamespaceCondition", &condition)});
    object(
        "Namespace",
        &[
            ("metadata", object("NamespaceMetadata", &metadata)),
            ("spec", object("NamespaceSpec", &[finalizers])),
            ("status", object("NamespaceStatus", &[("conditions", conditions), ("phase", typed("string"))])),
        ],
    )
}

fn device(has_shared_devices: bool, has_list_attributes: bool) -> Value {
    let sized = |name: &str, size: u64| json!({DECLARED: name, DECLARED_SIZE: size});
    let map_of = |key_size: u64, entry: Value| json!({"type": "object", "maxProperties": 32, "additionalProperties": entry, DECLARED_KEY: sized("string", key_size)});
    let by_domain_and_name = |entry: Value| map_of(63, map_of(32, entry));
    let mut fields = vec![
        ("driver", sized("string", 63)),
        ("attributes", by_domain_and_name(sized(if has_list_attributes { "dyn" } else { "any" }, 64))),
        ("capacity", by_domain_and_name(typed("kubernetes.Quantity"))),
    ];
    fields.extend(has_shared_devices.then(|| ("allowMultipleAllocations", typed("bool"))));
    object("DRADevice", &fields)
}
