//! Seccomp and AppArmor profiles began as annotations. For a while the server copies between the two forms.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Path;
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::validation::Warning;

pub const SECCOMP_POD: &str = "seccomp.security.alpha.kubernetes.io/pod";
pub const SECCOMP_CONTAINER: &str = "container.seccomp.security.alpha.kubernetes.io/";
pub const APPARMOR_CONTAINER: &str = "container.apparmor.security.beta.kubernetes.io/";
pub const SECCOMP_FIELD: &str = "securityContext.seccompProfile";
pub const APPARMOR_FIELD: &str = "securityContext.appArmorProfile";
pub const APPARMOR_ADVICE: &str = "deprecated since v1.30; use the \"appArmorProfile\" field instead";
pub const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// The field that an annotation's value stands for.
pub fn profile(annotation: &str, field: &str) -> Option<Value> {
    match annotation {
        "unconfined" => Some(json!({"type": "Unconfined"})),
        "runtime/default" => Some(json!({"type": "RuntimeDefault"})),
        "docker/default" if field == SECCOMP_FIELD => Some(json!({"type": "RuntimeDefault"})),
        _ => annotation
            .strip_prefix("localhost/")
            .filter(|name| !name.is_empty())
            .map(|name| json!({"type": "Localhost", "localhostProfile": name})),
    }
}

fn annotation(profile: &Value) -> Option<String> {
    match profile.text("type") {
        "Unconfined" => Some("unconfined".into()),
        "RuntimeDefault" => Some("runtime/default".into()),
        "Localhost" => profile.at("localhostProfile").as_str().map(|name| format!("localhost/{name}")),
        _ => None,
    }
}

struct Copying {
    field: &'static str,
    to_field: bool,
    to_annotation: bool,
}

impl Copying {
    /// `inherited` is the pod's profile, where that counts for a container without its own.
    fn copy(&self, annotations: &mut Value, key: &str, holder: &mut Value, inherited: &Value) {
        let own = holder.at(self.field);
        match annotations.entry_of("", key) {
            None if self.to_annotation => {
                annotations.set_entry("", key, annotation(if own.is_null() { inherited } else { own }))
            }
            Some(text) if self.to_field && own.is_null() => {
                holder.set(self.field, profile(text, self.field).filter(|profile| profile != inherited))
            }
            _ => {}
        }
    }

    fn copy_for_containers(
        &self,
        annotations: &mut Value,
        prefix: &str,
        spec: &mut Value,
        inherited: &Value,
    ) {
        if !self.to_annotation && annotations.is_null() {
            return;
        }
        for list in CONTAINER_LISTS {
            for container in spec.items_mut(list) {
                self.copy(annotations, &[prefix, container.text("name")].concat(), container, inherited);
            }
        }
    }
}

/// Returns the server's warnings.
pub fn synchronize(pod: &mut Value, config: &Config) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut annotations = pod.remove("metadata.annotations");
    if let Some(spec) = pod.at_mut("spec") {
        let (to_field, to_annotation) = (
            config.has(behavior::SECCOMP_ANNOTATION_SETS_FIELD),
            config.has(behavior::SECCOMP_FIELD_SETS_ANNOTATION),
        );
        let seccomp = Copying { field: SECCOMP_FIELD, to_field, to_annotation };
        seccomp.copy(&mut annotations, SECCOMP_POD, spec, &Value::Null);
        seccomp.copy_for_containers(&mut annotations, SECCOMP_CONTAINER, spec, &Value::Null);
        if spec.text("os.name") != "windows" && config.is_on("AppArmorFields") {
            let (to_field, to_annotation) = (
                config.has(behavior::APPARMOR_ANNOTATION_SETS_FIELD),
                config.has(behavior::APPARMOR_FIELD_SETS_ANNOTATION),
            );
            let inherited = spec.at(APPARMOR_FIELD).clone();
            let copied = lone_apparmor_annotations(&annotations, spec).filter(|_| to_field);
            warnings.extend(copied.map(|key| Warning {
                path: Path::parse("metadata.annotations").field(&key),
                text: format!("metadata.annotations[{key}]: {APPARMOR_ADVICE}"),
            }));
            Copying { field: APPARMOR_FIELD, to_field, to_annotation }.copy_for_containers(
                &mut annotations,
                APPARMOR_CONTAINER,
                spec,
                &inherited,
            );
        }
    }
    pod.set("metadata.annotations", annotations);
    warnings
}

/// The AppArmor annotations that say something which no field says.
pub fn lone_apparmor_annotations<'a>(
    annotations: &'a Value,
    spec: &'a Value,
) -> impl Iterator<Item = String> + 'a {
    let without_field = CONTAINER_LISTS
        .iter()
        .flat_map(|list| spec.items(list))
        .filter(|container| !annotations.is_null() && !container.has(APPARMOR_FIELD));
    without_field.map(|container| format!("{APPARMOR_CONTAINER}{}", container.text("name"))).filter(|key| {
        annotations
            .entry_of("", key)
            .and_then(|text| profile(text, APPARMOR_FIELD))
            .is_some_and(|profile| profile != *spec.at(APPARMOR_FIELD))
    })
}
