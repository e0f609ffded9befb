//! The plugins about storage, ingress and priority classes.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Quantity, Status};
use serde_json::Value;

use super::{Attempt, append};
use crate::config::behavior;

const CLAIM: &str = "PersistentVolumeClaim";

fn class_of(claim: &Value) -> Option<&str> {
    let annotated = claim.entry_of("metadata.annotations", "volume.beta.kubernetes.io/storage-class");
    annotated.or(claim.at("spec.storageClassName").as_str())
}

pub fn default_storage_class(attempt: &Attempt, claim: &mut Value) -> Result<(), Status> {
    if !attempt.creates(CLAIM) || class_of(claim).is_some() {
        return Ok(());
    }
    let marks =
        ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
    let classes = attempt.world.default_classes("storageclasses", &marks);
    if classes.len() > 1 && !attempt.config().has(behavior::NEWEST_DEFAULT_STORAGE_CLASS_WINS) {
        let why = format!("Internal error occurred: {} default StorageClasses were found", classes.len());
        return attempt.refuse("DefaultStorageClass", claim, "spec", &why);
    }
    claim.set("spec.storageClassName", classes.first().copied());
    Ok(())
}

pub fn default_ingress_class(attempt: &Attempt, ingress: &mut Value) -> Result<(), Status> {
    let is_annotated = ingress.entry_of("metadata.annotations", "kubernetes.io/ingress.class").is_some();
    // The plugin passes over the group extensions.
    let is_its_own = attempt.creates("Ingress") && attempt.request.target.group() != "extensions";
    if !is_its_own || is_annotated || ingress.has("spec.ingressClassName") {
        return Ok(());
    }
    let classes =
        attempt.world.default_classes("ingressclasses", &["ingressclass.kubernetes.io/is-default-class"]);
    if classes.len() > 1 && !attempt.config().has(behavior::NEWEST_DEFAULT_INGRESS_CLASS_WINS) {
        let why = format!(
            "Internal error occurred: {} default IngressClasses were found, only 1 allowed",
            classes.len()
        );
        return attempt.refuse("DefaultIngressClass", ingress, "spec", &why);
    }
    ingress.set("spec.ingressClassName", classes.first().copied());
    Ok(())
}

pub fn protect_storage(attempt: &Attempt, object: &mut Value) -> Result<(), Status> {
    let mut protected = vec![(CLAIM, "pvc"), ("PersistentVolume", "pv")];
    protected.extend(
        attempt
            .config()
            .has(behavior::ATTRIBUTES_CLASSES_ARE_PROTECTED)
            .then_some(("VolumeAttributesClass", "vac")),
    );
    for (_, short_name) in protected.into_iter().filter(|(kind, _)| attempt.creates(kind)) {
        let finalizer = format!("kubernetes.io/{short_name}-protection");
        if object.texts("metadata.finalizers").all(|own| own != finalizer) {
            append(object, "metadata.finalizers", finalizer);
        }
    }
    Ok(())
}

pub fn may_resize(attempt: &Attempt, claim: &Value) -> Result<(), Status> {
    const SIZE: &str = "spec.resources.requests.storage";
    let size = |claim: &Value| Quantity::parse(claim.text(SIZE)).ok();
    let Some(old) = attempt.old.filter(|old| attempt.writes(CLAIM) && size(claim) > size(old)) else {
        return Ok(());
    };
    let refuse = |why| attempt.refuse("PersistentVolumeClaimResize", claim, SIZE, why);
    if old.text("status.phase") != "Bound" {
        return refuse("Only bound persistent volume claims can be expanded");
    }
    let allows = |name: &str| match attempt.world.get("storageclasses", name) {
        Some(class) => class.is_true("allowVolumeExpansion"),
        None => attempt.world.assumes("expandable StorageClass", name),
    };
    match class_of(claim).filter(|name| class_of(old) == Some(name)) {
        Some(name) if !name.is_empty() && allows(name) => Ok(()),
        // A real cluster would have given it the default class.
        None if attempt.world.assumes("expandable StorageClass", "of the claim") => Ok(()),
        _ => refuse(
            "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize",
        ),
    }
}

pub fn default_priority_class<'a>(attempt: &Attempt<'a>) -> Option<&'a Value> {
    let classes = attempt.world.list("priorityclasses").into_iter();
    classes.filter(|class| class.is_true("globalDefault")).min_by_key(|class| class.int("value"))
}

pub fn one_default_priority(attempt: &Attempt, class: &Value) -> Result<(), Status> {
    let other = (attempt.writes("PriorityClass") && class.is_true("globalDefault"))
        .then(|| default_priority_class(attempt));
    match other
        .flatten()
        .map(|other| other.text("metadata.name"))
        .filter(|name| *name != class.text("metadata.name"))
    {
        Some(name) => {
            let why =
                format!("PriorityClass {name} is already marked as default. Only one default can exist");
            attempt.refuse("Priority", class, "globalDefault", &why)
        }
        None => Ok(()),
    }
}
