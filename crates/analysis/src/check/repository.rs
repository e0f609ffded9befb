//! Tells manifests from the other YAML and JSON of a repository.

use kubecompat_document::{Content, Node};
use kubecompat_engine::config::Config;

/// Groups whose kinds are files for a program to read, and which no server serves.
const TOOL_GROUPS: [&str; 5] = ["config.k8s.io", "kubeadm.k8s.io", "audit.k8s.io", "kind.x-k8s.io", "k3d.io"];

/// Why a document is passed over. `None` if it is an object, or plainly means to be one.
pub fn why_no_manifest(config: &Config, root: &Node) -> Option<&'static str> {
    let has = |key: &str| {
        root.entries().iter().any(|entry| entry.key.trim_matches('\u{a0}').eq_ignore_ascii_case(key))
    };
    let (kind, api_version) = (root.text_at(&["kind"]), root.text_at(&["apiVersion"]));
    let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
    let is_known = || {
        config
            .release
            .apis
            .iter()
            .flat_map(|api| &api.resources)
            .any(|resource| resource.listing.kind == kind)
    };
    let is_local = root.text_at(&["metadata", "annotations", "config.kubernetes.io/local-config"]) == "true";
    if is_local
        || api_version == "builtin"
        || TOOL_GROUPS.iter().any(|own| group.ends_with(own))
        || group == "skaffold"
    {
        return Some("a tool's own configuration");
    }
    let means_to_be = if has("metadata") {
        has("apiVersion") || has("kind") || has("spec")
    } else {
        has("apiVersion") && has("kind") && (has("spec") || is_known())
    };
    (!means_to_be).then_some("not a Kubernetes object")
}

/// For text that cannot be read.
pub fn means_to_be_a_manifest(text: &str) -> bool {
    let has_key = |key: &str| {
        text.lines().any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
            || text.contains(&format!("\"{key}\":"))
    };
    has_key("apiVersion") && has_key("kind")
}

/// The files that a kustomization reads as something else than objects.
pub fn inputs_of_kustomization(root: &Node) -> Vec<&str> {
    const LISTS: [(&str, &[&str]); 12] = [
        ("patches", &["path"]),
        ("patchesJson6902", &["path"]),
        ("patchesStrategicMerge", &[]),
        ("replacements", &["path"]),
        ("configMapGenerator", &["files", "envs"]),
        ("secretGenerator", &["files", "envs"]),
        ("helmCharts", &["valuesFile", "additionalValuesFiles"]),
        ("configurations", &[]),
        ("crds", &[]),
        ("generators", &[]),
        ("transformers", &[]),
        ("validators", &[]),
    ];
    let mut named: Vec<&Node> = Vec::new();
    for (list, keys) in LISTS {
        for item in root.get(list).map_or(&[][..], Node::items) {
            let values = keys.iter().filter_map(|key| item.get(key));
            named.extend(values.flat_map(|value| value.items().iter().chain([value])).chain([item]));
        }
    }
    // A generator's file may stand as `key=path`.
    named.into_iter().filter_map(Node::as_str).filter_map(|name| name.rsplit('=').next()).collect()
}

/// What a kustomization does to its own resources, as far as they would be refused without it.
#[derive(Default)]
pub struct Kustomizing {
    namespace: String,
    adds_selectors: bool,
    /// Whatever includes it gives it a namespace.
    is_component: bool,
}

impl Kustomizing {
    pub fn of(root: &Node) -> Self {
        let includes_selectors = |labels: &Node| {
            labels.get("includeSelectors").is_some_and(|own| own.content == Content::Bool(true))
        };
        let adds_selectors = root.get("commonLabels").is_some()
            || root.get("labels").is_some_and(|all| all.items().iter().any(includes_selectors));
        Self {
            namespace: root.text_at(&["namespace"]).into(),
            adds_selectors,
            is_component: root.text_at(&["kind"]) == "Component",
        }
    }

    /// A Namespace takes the kustomization's name. Gives the reason if the object is not whole without it.
    pub fn apply(&self, root: &mut Node) -> Option<&'static str> {
        fn member<'a>(node: &'a mut Node, key: &str) -> Option<&'a mut Node> {
            let Content::Map(entries) = &mut node.content else { return None };
            entries.iter_mut().rfind(|entry| entry.key == key).map(|entry| &mut entry.value)
        }
        if root.text_at(&["kind"]) == "Namespace" && !self.namespace.is_empty() {
            member(member(root, "metadata")?, "name")?.content = Content::String(self.namespace.clone());
        } else if root.text_at(&["kind"]) == "Namespace"
            && self.is_component
            && !root.text_at(&["metadata", "name"]).contains(char::is_alphanumeric)
        {
            return Some("its name comes from a kustomization; check the build");
        }
        let needs_selector =
            ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].contains(&root.text_at(&["kind"]));
        let selector = root.get("spec")?.get("selector").and_then(|selector| selector.get("matchLabels"));
        let lacks_it = selector.is_none_or(|labels| labels.entries().is_empty());
        (self.adds_selectors && needs_selector && lacks_it)
            .then_some("its selector comes from a kustomization; check the build")
    }
}
