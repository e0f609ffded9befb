//! The server's verdict on a CustomResourceDefinition.

mod conversion;
mod defaults;
mod keywords;
mod structure;
mod version;

use kubecompat_document::{Json, Node};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, Path};
use kubecompat_structural::{PRESERVE, Schema};
use serde_json::Value;

use crate::config::Config;
use crate::custom::review::kind_name;
use crate::custom::{behavior, formats};
use crate::strategy::Write;
use crate::validation::At;
use crate::validation::formats::{dns_1035_label, dns_subdomain};

const APPROVAL: &str = "api-approved.kubernetes.io";
const APPROVAL_RULES: &str = "https://github.com/kubernetes/enhancements/pull/1111";

/// Where an error's field stands in a document. The server's paths are those of v1beta1, whatever was sent.
pub fn place_of(field: &str, root: &Node) -> Path {
    let respellings = [
        ("spec.validation", "spec.versions[0].schema"),
        ("spec.subresources", "spec.versions[0].subresources"),
        ("spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns"),
        ("spec.selectableFields", "spec.versions[0].selectableFields"),
        ("spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"),
        ("spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions"),
        ("spec.version", "spec.versions[0].name"),
        ("status.storedVersions", "spec.versions"),
    ];
    let respelt = respellings.iter().find_map(|(internal, sent)| {
        let rest = field.strip_prefix(internal).filter(|rest| !rest.starts_with('s'))?;
        (!root.locate(&Path::parse(internal)).1).then(|| format!("{sent}{rest}"))
    });
    Path::parse(&respelt.as_deref().unwrap_or(field).replace(".JSONPath", ".jsonPath"))
}

/// What a write is held to. The old API, and a CRD that was stored through it, get away with more.
#[derive(Clone, Copy)]
struct Demands {
    allows_defaults: bool,
    is_strict: bool,
    /// The schema at hand is the stored one.
    is_unchanged: bool,
}

pub fn validate(root: &At, write: &Write) {
    let is_beta = write.gvk.version() == "v1beta1";
    let was_lenient = write.old.is_some_and(|old| old.is_true("spec.preserveUnknownFields"));
    let demands = Demands {
        allows_defaults: !is_beta || !write.is_create(),
        is_strict: !is_beta && !was_lenient,
        is_unchanged: false,
    };
    let spec = root.get("spec");
    let wanted = format!("{}.{}", spec.text("names.plural"), spec.text("group"));
    for name in ["metadata.generateName", "metadata.name"].map(|field| root.get(field).optional()) {
        name.when(write.is_create() && name.str() != wanted)
            .invalid(r#"must be spec.names.plural+"."+spec.group"#);
    }
    identity(&spec, write.old.map(|old| old.at("spec")));
    version::check_all(&spec, write.old, demands);
    conversion::check(&spec);
    stored_versions(root);
    if demands.is_strict {
        approval(root, write.old);
        let keyword = spec.either(behavior::PRESERVE_IS_SPELT_RIGHT, PRESERVE, "x-preserve-unknown-fields");
        spec.get("preserveUnknownFields").when(spec.is_true("preserveUnknownFields")).invalid(&format!(
            "cannot set to true, set {keyword} to true in spec.versions[*].schema instead"
        ));
    }
    let known = write.old.map(|old| unknown_formats(write.config, old)).unwrap_or_default();
    for format in unknown_formats(write.config, root.value).iter().filter(|format| !known.contains(format)) {
        root.get("spec.versions")
            .since(behavior::WARNS_OF_UNKNOWN_FORMATS)
            .warn_plainly(&format!("unrecognized format {}", quote(format)));
    }
}

/// Unlike other kinds, a CRD reports all complaints about a name as one.
fn label(name: &At) {
    let complaints = dns_1035_label(name.str(), name.config());
    name.when(!complaints.is_empty()).invalid(&complaints.join(","));
}

fn identity(spec: &At, old: Option<&Value>) {
    let group = spec.get("group").required();
    match dns_subdomain(group.str(), spec.config()).join(",") {
        complaints if !complaints.is_empty() => group.invalid(&complaints),
        _ => group.when(!group.str().contains('.')).invalid("should be a domain with at least one dot"),
    }
    spec.get("scope").required().one_of(&["Cluster", "Namespaced"]);
    let names = spec.get("names");
    label(&names.get("plural").required());
    label(&names.get("singular").required());
    kind_name(&names.get("kind").required());
    kind_name(&names.get("listKind").required());
    names.each("shortNames").chain(names.each("categories")).for_each(|name| label(&name));
    names
        .get("listKind")
        .when(names.has("kind") && names.at("kind") == names.at("listKind"))
        .invalid("kind and listKind may not be the same");
    for field in ["scope", "names.kind", "group", "names.plural"] {
        spec.immutable(field, old);
    }
}

fn stored_versions(root: &At) {
    let stored = root.get("status.storedVersions");
    if stored.lacks("") {
        return stored
            .holding(&Value::Null)
            .invalid_or_nil("[]string(nil)", "must have at least one stored version");
    }
    let defined = || root.items("spec.versions").iter();
    for name in defined().filter(|version| version.is_true("storage")).map(|version| version.text("name")) {
        stored
            .when(stored.texts("").all(|listed| listed != name))
            .invalid(&format!("must have the storage version {name}"));
    }
    for listed in
        stored.indexed().filter(|listed| defined().all(|version| version.text("name") != listed.str()))
    {
        let name = listed.str();
        let explained = format!(
            "missing from spec.versions; {name} was previously a storage version, and must remain in spec.versions until a storage migration ensures no data remains persisted in {name} and removes {name} from status.storedVersions"
        );
        listed.invalid(listed.either(
            behavior::STORED_VERSION_ERROR_EXPLAINS,
            &explained,
            "must appear in spec.versions",
        ));
    }
}

/// Groups below k8s.io and kubernetes.io belong to the Kubernetes project.
fn approval(root: &At, old: Option<&Value>) {
    let group = format!(".{}", root.text("spec.group"));
    let fault = |crd: &Value| match crd.entry_of("metadata.annotations", APPROVAL) {
        None | Some("") => Some(Fault::Required),
        Some(text) if text.starts_with("unapproved") => None,
        Some(url) => url
            .split_once("://")
            .is_none_or(|(scheme, host)| scheme.is_empty() || host.is_empty())
            .then_some(Fault::Invalid),
    };
    let is_protected = group.ends_with(".k8s.io") || group.ends_with(".kubernetes.io");
    let annotation = root
        .get("metadata.annotations")
        .key(APPROVAL)
        .when(is_protected && old.map(fault) != Some(fault(root.value)));
    let rule = format!("protected groups must have approval annotation {}", quote(APPROVAL));
    match fault(root.value) {
        Some(Fault::Required) => annotation.missing(&format!("{rule}, see {APPROVAL_RULES}")),
        Some(_) => annotation.invalid(&format!(
            r#"{rule} with either a URL or a reason starting with "unapproved", see {APPROVAL_RULES}"#
        )),
        None => {}
    }
}

fn unknown_formats<'a>(config: &Config, crd: &'a Value) -> Vec<&'a str> {
    let mut unknown = Vec::new();
    for version in crd.items("spec.versions") {
        Schema(version.at("schema.openAPIV3Schema")).walk(&mut |schema| {
            let format = schema.0.text("format");
            let is_checked = schema.kind() == "string" || config.has(behavior::FORMATS_GO_BY_TYPE);
            if is_checked && !format.is_empty() && !formats::is_known(config, schema.kind(), format) {
                unknown.push(format);
            }
        });
    }
    unknown
}
