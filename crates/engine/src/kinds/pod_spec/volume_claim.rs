//! The spec of a PersistentVolumeClaim, which also stands in ephemeral volumes and StatefulSets.

use kubecompat_document::Json;
use kubecompat_meta::Quantity;

use super::warnings;
use crate::config::behavior;
use crate::kinds::pod_spec::amounts::quantity;
use crate::validation::formats::{dns_label, dns_subdomain};
use crate::validation::{At, selectors};

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// A volume's claim shared its type of resources with containers, and so had their `claims` for a while.
pub const NO_RESOURCE_CLAIMS: &str = "only a container can use resource claims";

pub fn warn_of_class_annotation(object: &At) {
    let annotation = object.get("metadata.annotations").key(CLASS_ANNOTATION).optional();
    annotation
        .since(behavior::WARNS_OF_CLASS_ANNOTATION)
        .warn("deprecated since v1.8; use \"storageClassName\" attribute instead");
}

pub fn warn_of_fractions(spec: &At) {
    for list in ["resources.requests", "resources.limits"] {
        warnings::fractional_bytes(&spec.get(list).key("storage"));
    }
}

pub fn specification(spec: &At) {
    access_modes(&spec.get("accessModes").required_because("at least 1 access mode is required"));
    selectors::label_selector(&spec.get("selector"));
    let size = spec.get("resources").key("storage").holding(spec.at("resources.requests.storage")).required();
    size.when(quantity(size.value) <= Quantity::default()).invalid("must be greater than zero");
    shared_fields(spec);
    spec.get("volumeAttributesClassName").when(!spec.lacks("volumeAttributesClassName")).is(dns_subdomain);
    for name in ["dataSource", "dataSourceRef"] {
        let source = spec.get(name).optional();
        source.get("name").required();
        source.get("kind").required();
        let needs_group = !matches!(source.text("kind"), "PersistentVolumeClaim") && source.lacks("apiGroup");
        source.holding(source.at("kind")).when(needs_group).invalid(source.either(
            behavior::DATA_SOURCE_KIND_EXPLAINED,
            "must be 'PersistentVolumeClaim' when referencing the default apiGroup",
            "",
        ));
        source
            .get("apiGroup")
            .when(!source.lacks("apiGroup"))
            .since(behavior::DATA_SOURCE_GROUP_CHECKED)
            .is(dns_subdomain);
        source.get("namespace").when(!source.lacks("namespace")).is(dns_label);
    }
    let source = spec.get("dataSource").optional().when(spec.has("dataSourceRef"));
    if !spec.lacks("dataSourceRef.namespace") {
        spec.holding(source.value)
            .optional()
            .invalid("may not be specified when dataSourceRef.namespace is specified");
    } else if source.is_set()
        && spec.has("dataSourceRef")
        && ["apiGroup", "kind", "name"]
            .iter()
            .any(|field| source.at(field) != spec.at("dataSourceRef").at(field))
    {
        spec.invalid_as(
            source.either(behavior::VALUES_AS_JSON, "{}".into(), "field.Path{}".to_string()),
            "must match dataSourceRef",
        );
    }
}

pub fn access_modes(modes: &At) {
    let has_single_pod = modes.config().is_on("ReadWriteOncePod");
    let supported = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];
    let (supported, _) = supported.split_at(if has_single_pod { 4 } else { 3 });
    for mode in modes.indexed() {
        mode.unindexed().one_of(supported);
    }
    let uses = |single_pod: bool| {
        modes.texts("").any(|mode| mode.starts_with("Read") && (mode == "ReadWriteOncePod") == single_pod)
    };
    modes.when(uses(true) && uses(false)).forbidden("may not use ReadWriteOncePod with other access modes");
}

pub fn shared_fields(spec: &At) {
    spec.get("storageClassName").when(!spec.lacks("storageClassName")).is(dns_subdomain);
    spec.get("volumeMode").optional().one_of(&["Block", "Filesystem"]);
}
