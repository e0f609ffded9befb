//! An object from a dump of a cluster: it is put into storage as it is, and then looked at.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use kubecompat_document::{Document, Json, Node, json};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::kinds::apiextensions::is_crd;
use kubecompat_engine::server::{Body, JSON, LAST_APPLIED, Request, Trace};
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::{Code, Severity};
use kubecompat_scenario::{Validation, manifest};
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde_json::json;

use super::address::{Address, Unsent};
use super::submission::{Exchange, Submission};
use crate::diagnose;

/// Helm's own limit is that of a Secret, 1 MiB when packed.
const MOST_RELEASE_BYTES: usize = 32 << 20;
/// Helm names no file in it. A reader of gzip would add 16 kB of checksum tables to the first download.
const GZIP_HEADER_BYTES: usize = 10;

impl<'a> Submission<'a> {
    #[inline(never)]
    pub fn restore(cluster: &mut Cluster, manifest: &'a Document, trace: Trace) -> Self {
        let config = Arc::clone(cluster.config_for(&manifest.root));
        let result = Address::of(&config, &manifest.root).and_then(|address| {
            let url = [&address.collection, "?fieldValidation=Ignore"].concat();
            let response = cluster.restore(
                &Request { method: "POST", url: &url, body: Body::Parsed(manifest), accept: JSON },
                &trace,
            );
            if response.status == 405 {
                return Err(Unsent::new(
                    Code::NotModelled,
                    "kind",
                    "The server makes up such objects, and stores none.",
                ));
            } else if is_crd(&address.gvk) {
                cluster.catch_up();
            }
            Ok(Exchange::new(address.gvk, "POST", &url, response, trace.into_log()))
        });
        let mut submission =
            Self { is_restored: true, ..Self::new(config, manifest, Validation::Ignore, result) };
        submission.try_update(cluster);
        submission.find_removed_versions();
        submission
    }

    /// Controllers, migrations and the removal of a finalizer all write an object back.
    fn try_update(&mut self, cluster: &mut Cluster) -> Option<()> {
        let (exchange, trace) = (self.accepted()?, Trace::without_snapshots());
        let (object, collection) = (&exchange.response.body, exchange.url.split('?').next()?);
        let url = format!("{collection}/{}?dryRun=All", object.text("metadata.name"));
        let body = Document { root: Node::from(object), duplicates: Vec::new() };
        cluster
            .validate(&Request { method: "PUT", url: &url, body: Body::Parsed(&body), accept: JSON }, &trace);
        let gvk = exchange.gvk.clone();
        for cause in trace.into_log().refusal?.causes {
            let path = diagnose::path_of(&gvk, &cause, &self.manifest.root);
            self.complain(
                Code::NotWritable,
                Severity::Error,
                &path,
                format!("it can no longer be updated: {cause}"),
            );
        }
        Some(())
    }

    fn find_removed_versions(&mut self) {
        let (config, root) = (Arc::clone(&self.config), &self.manifest.root);
        let mut tell = |path: Path, lead: &str, api_version: &str, kind: &str| {
            if let Some(why) = removal(&config, api_version, kind)
                .filter(|_| api_version != root.text_at(&["apiVersion"]) || kind != root.text_at(&["kind"]))
            {
                self.complain(Code::RemovedApiInUse, Severity::Warning, &path, format!("{lead} {why}"));
            }
        };
        if let Ok(applied) = json::parse(root.text_at(&["metadata", "annotations", LAST_APPLIED])) {
            let path = Path::parse("metadata.annotations").field(LAST_APPLIED);
            let [api_version, kind] = ["apiVersion", "kind"].map(|key| applied.root.text_at(&[key]));
            tell(path, "the manifest that was last applied would be refused:", api_version, kind);
        }
        let managers = root.get("metadata").and_then(|metadata| metadata.get("managedFields"));
        for (index, entry) in managers.map_or(&[][..], Node::items).iter().enumerate() {
            let path = Path::parse("metadata.managedFields").index(index).field("apiVersion");
            let lead = format!("the manager {} can no longer write as it did:", entry.text_at(&["manager"]));
            tell(path, &lead, entry.text_at(&["apiVersion"]), root.text_at(&["kind"]));
        }
        let of_helm =
            if is_deployed_helm_release(root) { objects_of_helm_release(root) } else { Some(Vec::new()) };
        for Document { root: object, .. } in of_helm.iter().flatten() {
            let [api_version, kind] = ["apiVersion", "kind"].map(|key| object.text_at(&[key]));
            let (release, name) =
                (root.text_at(&["metadata", "labels", "name"]), object.text_at(&["metadata", "name"]));
            let lead = format!("Helm cannot upgrade the release {release}, which holds {kind}/{name}:");
            tell(Path::parse("data.release"), &lead, api_version, kind);
        }
        if of_helm.is_none() {
            let message =
                "Not checked: the API versions in this Helm release, which cannot be unpacked".into();
            self.complain(Code::NotModelled, Severity::Warning, &Path::parse("data.release"), message);
        }
    }
}

fn removal(config: &Config, api_version: &str, kind: &str) -> Option<String> {
    let unsent = Address::of(config, &Node::from(&json!({"apiVersion": api_version, "kind": kind}))).err()?;
    (unsent.code == Code::NotServed).then_some(unsent.message)
}

fn is_deployed_helm_release(secret: &Node) -> bool {
    secret.text_at(&["type"]) == "helm.sh/release.v1"
        && secret.text_at(&["metadata", "labels", "status"]) == "deployed"
}

/// Helm packs a release with gzip and base64, and the Secret adds its own base64.
fn objects_of_helm_release(secret: &Node) -> Option<Vec<Document>> {
    let packed = BASE64_STANDARD.decode(secret.text_at(&["data", "release"])).ok()?;
    let packed = BASE64_STANDARD.decode(packed).ok()?;
    let release = decompress_to_vec_with_limit(packed.get(GZIP_HEADER_BYTES..)?, MOST_RELEASE_BYTES).ok()?;
    manifest::objects(json::parse(std::str::from_utf8(&release).ok()?).ok()?.root.text_at(&["manifest"])).ok()
}
