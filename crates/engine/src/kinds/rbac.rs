//! Roles and their bindings. In v1alpha1 a subject has an `apiVersion` where later ones have an `apiGroup`.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::{Constant, Family};
use crate::config::Config;
use crate::schema::Type;

pub const GROUP: &str = "rbac.authorization.k8s.io";

pub struct Rbac;

impl Family for Rbac {
    fn constants(&self) -> &'static [Constant] {
        &[("RoleRef", "apiGroup", r#""rbac.authorization.k8s.io""#)]
    }

    fn default(&self, owner: &Type, subject: &mut Value, _: &Config) {
        if owner.short_name() == "Subject" && is_person(subject) {
            subject.set_default("apiGroup", GROUP);
        }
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
}

fn is_person(subject: &Value) -> bool {
    matches!(subject.text("kind"), "User" | "Group")
}
