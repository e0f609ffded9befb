//! The objects of the input that admission sees, wherever they stand in it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kubecompat_document::Document;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::server::admission::READ_KINDS;
use kubecompat_scenario::Validation;

use super::submission::{Post, Submission};

/// The kind of a policy's parameters. Empty for any other object.
pub fn param_kind(document: &Document) -> &str {
    document.root.text_at(&["spec", "paramKind", "kind"])
}

/// Does nothing where admission is off.
#[inline(never)]
pub fn surround(cluster: &mut Cluster, documents: &[&Document]) {
    if !cluster.base().has_admission() {
        return;
    }
    let params = documents.iter().map(|document| param_kind(document)).filter(|kind| !kind.is_empty());
    let (kinds, mut bench): (Vec<&str>, _) = (params.chain(READ_KINDS).collect(), cluster.workbench());
    // Of two with one name the first create wins, and the later object is to.
    for document in
        documents.iter().rev().filter(|document| kinds.contains(&document.root.text_at(&["kind"])))
    {
        Submission::post(&mut bench, document, Validation::Ignore, Post::QuickCreate);
    }
    cluster.surround(Arc::new(bench.store().clone()));
}

/// The same for the same surroundings.
#[inline(never)]
pub fn fingerprint(cluster: &Cluster) -> u64 {
    let mut hasher = DefaultHasher::new();
    let records = cluster.surroundings().into_iter().flat_map(|objects| objects.below(""));
    records.for_each(|(_, record)| record.object.to_string().hash(&mut hasher));
    hasher.finish()
}

/// Whether an object is there only for admission to read.
pub fn asks_for_admission(document: &Document) -> bool {
    let labels = || document.root.get("metadata").and_then(|metadata| metadata.get("labels"));
    match document.root.text_at(&["kind"]) {
        "Namespace" => labels().is_some_and(|labels| {
            labels.entries().iter().any(|label| label.key.starts_with("pod-security."))
        }),
        kind => kind == "LimitRange" || kind.ends_with("AdmissionPolicy"),
    }
}
