//! Adds custom resources to a server's configuration, where discovery, routes and OpenAPI find them.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubecompat_document::Json;
use kubecompat_meta::{GroupVersion, Version};
use serde_json::{Value, json};

use super::crd::rank;
use super::{Crd, CrdVersion, behavior};
use crate::config::{Config, Unserved};
use crate::release::format::{Deprecation, Listing, Operation};
use crate::release::{Api, Release, Resource};

const VERBS: [&str; 8] = ["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"];
const EVER: Version = Version { major: 0, minor: 0 };

/// `base` has no custom resources.
pub fn extend(base: &Config, crds: &[Arc<Crd>]) -> Config {
    let mut release = Release::clone(&base.release);
    let first_operation = release.operations.len();
    release.operations.extend(operations(base));
    let (mut apis, mut gates) = (BTreeMap::new(), Vec::new());
    for crd in crds {
        release.types.set_layer(crd.layer, Arc::clone(&crd.types));
        if let Some(operator) = &crd.operator {
            gates.extend(operator.gates());
            release.gated.rules.extend(operator.gate_rules(crd));
        }
        for version in &crd.versions {
            let gvk = crd.gvk(version);
            // The server routes a group version to itself or to CRDs, never to both.
            if base.release.api(&gvk.group_version).is_some() {
                continue;
            }
            let (api, unserved) = apis
                .entry((crd.group.clone(), rank(&version.name)))
                .or_insert_with(|| (empty_api(base, &gvk.group_version), Vec::new()));
            api.resources.extend(resources(crd, version, first_operation));
            unserved.resize(api.resources.len(), version.unserved.clone().map(Unserved::Custom));
            release.custom_kinds.insert(gvk, version.type_id);
        }
    }
    base.extended(release, apis.into_values().collect(), gates)
}

fn empty_api(base: &Config, group_version: &GroupVersion) -> Api {
    Api {
        group_version: group_version.clone(),
        list_has_api_version: true,
        published: true,
        schema_variants: shared_schemas(base),
        resources: Vec::new(),
    }
}

/// The part of the server that publishes CRDs knows fewer groups, and in older releases none.
fn shared_schemas(base: &Config) -> BTreeMap<String, Value> {
    const KINDS: &str = "x-kubernetes-group-version-kind";
    const SHARED: [&str; 3] = [
        "io.k8s.apimachinery.pkg.apis.meta.v1.DeleteOptions",
        "io.k8s.apimachinery.pkg.apis.meta.v1.Status",
        "io.k8s.api.autoscaling.v1.Scale",
    ];
    let is_known = |kind: &&Value| {
        !matches!(
            kind.text("group").strip_suffix(".k8s.io"),
            Some("admission" | "apiextensions" | "apiregistration" | "imagepolicy")
        )
    };
    let variant = |name: &&str| {
        let recorded = base.types().get(base.types().find(name)?).schema_patch()?;
        let kinds = recorded.items(KINDS).iter().filter(is_known).cloned().collect::<Value>();
        Some((
            name.to_string(),
            json!({KINDS: base.has(behavior::SHARED_SCHEMAS_NAME_THEIR_KINDS).then_some(kinds)}),
        ))
    };
    SHARED.iter().filter_map(variant).collect()
}

/// In the order in which `resources` counts them.
const ACTIONS: [&str; 7] = ["list", "post", "deletecollection", "delete", "get", "put", "patch"];

/// They take the parameters of the built-in operations, with a few differences.
fn operations(base: &Config) -> Vec<Operation> {
    let recorded = |action: &str| {
        // Some releases do not name their actions.
        let (method, response) = match action {
            "list" => ("get", "List"),
            "delete" | "deletecollection" => ("delete", ".Status"),
            method => (method, "{type}"),
        };
        let is_it = |operation: &&Operation| {
            let selects = operation.query.iter().any(|(name, _)| name == "labelSelector");
            operation.method == method
                && operation.response.as_ref().is_some_and(|own| own.ends_with(response))
                && selects == ["list", "deletecollection"].contains(&action)
        };
        base.release.operations.iter().find(is_it).cloned()
    };
    let adapted = |action: &&str| {
        let mut operation = recorded(action)?;
        match *action {
            "deletecollection" => (operation.query, operation.request) = (recorded("list")?.query, None),
            "get" => operation.query.push(("resourceVersion".into(), "string".into())),
            "patch" if !base.has(behavior::PATCH_LISTS_FORCE) => {
                operation.query.retain(|(name, _)| name != "force")
            }
            _ => {}
        }
        Some(operation)
    };
    ACTIONS.iter().map(adapted).collect::<Option<_>>().unwrap_or_default()
}

fn resources(crd: &Crd, version: &CrdVersion, first_operation: usize) -> Vec<Resource> {
    let scope = if crd.namespaced { "namespaces/{namespace}/" } else { "" };
    let path = |pattern: String, actions: std::ops::Range<usize>| {
        (pattern, actions.map(|action| first_operation + action).collect::<Vec<_>>())
    };
    let strings = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect();
    let subresource = |name: &str| Resource {
        listing: Listing {
            name: format!("{}/{name}", crd.plural()),
            singular_name: String::new(),
            namespaced: crd.namespaced,
            group: (name == "scale").then(|| "autoscaling".into()),
            version: (name == "scale").then(|| "v1".into()),
            kind: if name == "scale" { "Scale".into() } else { crd.kind.clone() },
            verbs: strings(&["get", "patch", "update"]),
            short_names: Vec::new(),
            categories: Vec::new(),
        },
        on_by_default: true,
        only_by_name: false,
        gates: Vec::new(),
        introduced: None,
        removed: None,
        deprecation: version.deprecation.clone().map(|warning| Deprecation { since: EVER, warning }),
        storage: BTreeMap::new(),
        paths: [path(format!("{scope}*/{{name}}/{name}"), 4..7)].into(),
    };
    let mut main = subresource("");
    main.listing = Listing {
        name: crd.plural().into(),
        singular_name: crd.names.text("singular").into(),
        verbs: strings(&VERBS),
        short_names: crd.names.texts("shortNames").map(String::from).collect(),
        categories: crd.names.texts("categories").map(String::from).collect(),
        ..main.listing
    };
    main.storage.insert(EVER, GroupVersion::new(&crd.group, &crd.storage));
    main.paths.clear();
    main.paths.extend([
        path("*".into(), 0..1),
        path(format!("{scope}*"), 0..3),
        path(format!("{scope}*/{{name}}"), 3..7),
    ]);
    let declared = ["status", "scale"].into_iter().filter(|name| version.source.at("subresources").has(name));
    [main].into_iter().chain(declared.map(subresource)).collect()
}
