//! RoleBinding and ClusterRoleBinding. In v1alpha1 a subject has an `apiVersion` where later ones have an `apiGroup`.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::SETTINGS;
use crate::config::Config;
use crate::strategy::{Defaulter, Settings, Strategy, Write, computed, constant};
use crate::validation::formats::{dns_subdomain, path_segment};
use crate::validation::{At, same};

const GROUP: &str = "rbac.authorization.k8s.io";

const DEFAULTS: &[Defaulter] = &[
    constant("RoleRef", "apiGroup", r#""rbac.authorization.k8s.io""#),
    computed("Subject", |_, subject, _| {
        if is_person(subject) {
            subject.set_default("apiGroup", GROUP);
        }
    }),
];

pub struct Binding {
    pub is_namespaced: bool,
}

impl Strategy for Binding {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, binding: &mut Value, _: &Config) {
        for subject in binding.items_mut("subjects").iter_mut().filter(|_| from.version() == "v1alpha1") {
            subject.remove("apiVersion");
            subject.set("apiGroup", is_person(subject).then_some(GROUP));
            if subject.text("kind") == "User" && subject.text("name") == "*" {
                subject.set("kind", "Group");
                subject.set("name", "system:authenticated");
            }
        }
    }

    fn leave_hub(&self, to: &Gvk, binding: &mut Value, _: &Config) {
        for subject in binding.items_mut("subjects").iter_mut().filter(|_| to.version() == "v1alpha1") {
            subject.set(
                "apiVersion",
                if is_person(subject) { format!("{GROUP}/v1alpha1") } else { "v1".into() },
            );
        }
    }

    fn validate(&self, binding: &At, write: &Write) {
        let is_namespaced = self.is_namespaced;
        let role = binding.get("roleRef");
        role.get("apiGroup").one_of(&[GROUP]);
        role.get("kind").one_of(if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
        role.get("name").required().is(path_segment);
        role.when(write.old.is_some_and(|old| !same(old.at("roleRef"), role.value)))
            .invalid("cannot change roleRef");
        for subject in binding.each("subjects") {
            let name = subject.get("name").required();
            match subject.get("kind").one_of(&["ServiceAccount", "User", "Group"]).str() {
                "ServiceAccount" => {
                    name.is(dns_subdomain);
                    subject.get("apiGroup").one_of(&[""]);
                    subject.get("namespace").when(!is_namespaced).required();
                }
                "User" | "Group" => _ = subject.get("apiGroup").one_of(&[GROUP]),
                _ => {}
            }
        }
    }
}

fn is_person(subject: &Value) -> bool {
    matches!(subject.text("kind"), "User" | "Group")
}
