//! The file that `cargo xtask record` writes for one kube-apiserver binary.

use std::collections::BTreeMap;

use kubecompat_meta::{GroupVersion, Version};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Dependencies;
use crate::schema::TypeRecord;

pub const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseFile {
    pub format: u32,
    pub version: Version,
    pub binary: Binary,
    /// Set in a preview: no server of this version was run, and the rest is derived from this release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub derived_from: Option<Version>,
    /// The older versions that it can emulate, oldest first.
    pub emulates: Vec<Version>,
    /// The names of all its flags, each with whether it needs a value.
    pub flags: BTreeMap<String, bool>,
    /// Empty in a file that was recorded before admission was modelled.
    #[serde(default)]
    pub admission: AdmissionPlugins,
    pub gates: BTreeMap<String, Vec<GateSpec>>,
    #[serde(default, skip_serializing_if = "Dependencies::is_empty")]
    pub dependencies: Dependencies,
    /// What it can serve, in discovery's order.
    pub apis: Vec<Api>,
    /// The type of each kind that it can decode, served or not.
    pub kinds: BTreeMap<GroupVersion, BTreeMap<String, String>>,
    pub types: BTreeMap<String, TypeRecord>,
    /// The distinct OpenAPI operations, which resources name by index.
    pub operations: Vec<Operation>,
    #[serde(default)]
    pub gated: super::gated::GatedFields,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AdmissionPlugins {
    /// Those that are on by default, in the order in which they run.
    pub defaults: Vec<String>,
    pub others: Vec<String>,
}

/// Where the data came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binary {
    /// Who built it, and from what.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub origin: String,
    pub sha256: String,
    /// Its reply to `/version`.
    pub version_info: Value,
    /// The source position that names its scheme in "no kind is registered".
    pub scheme: String,
}

/// A gate's state from one version on. Before its first, the gate does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateSpec {
    pub since: Version,
    pub stage: Stage,
    pub default: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub locked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Alpha,
    Beta,
    GA,
    Deprecated,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Api {
    pub group_version: GroupVersion,
    /// Whether its resource list has an `apiVersion`.
    pub list_has_api_version: bool,
    /// Whether it has an OpenAPI v3 document, on a server that publishes any.
    pub published: bool,
    /// Where that document differs from the others, as merge patches by type.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub schema_variants: BTreeMap<String, Value>,
    /// Subresources are among them, as in `pods/status`.
    pub resources: Vec<Resource>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub listing: Listing,
    /// Whether it is enabled without `--runtime-config`.
    pub on_by_default: bool,
    /// Whether `api/all=true` passes it over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_by_name: bool,
    /// All of these must be on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gates: Vec<String>,
    /// Known only where it lies within the versions that the binary can emulate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub introduced: Option<Version>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<Version>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecation: Option<Deprecation>,
    /// The storage version, from each emulated version on, with the minimum compatibility version at its default of
    /// one below. So the entry for that flag's value is one above it, which may be past the binary's version.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub storage: BTreeMap<Version, GroupVersion>,
    /// Its OpenAPI paths below the group version's, with `*` for the resource's name.
    pub paths: BTreeMap<String, Vec<usize>>,
}

/// An entry of a discovery resource list, without its storage version hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub name: String,
    pub singular_name: String,
    pub namespaced: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    pub kind: String,
    pub verbs: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub short_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deprecation {
    /// The first emulated version at which the server warns.
    pub since: Version,
    pub warning: String,
}

/// An OpenAPI operation. In its types, `{type}` stands for that of the resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub method: String,
    pub action: String,
    /// Each query parameter's name and type.
    pub query: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Resource {
    pub fn name(&self) -> &str {
        &self.listing.name
    }

    /// `pods` for both `pods` and `pods/status`.
    pub fn plural(&self) -> &str {
        self.name().get(..self.slash()).unwrap_or_default()
    }

    pub fn subresource(&self) -> Option<&str> {
        self.name().get(self.slash() + 1..)
    }

    fn slash(&self) -> usize {
        self.name().bytes().position(|byte| byte == b'/').unwrap_or(self.name().len())
    }

    pub fn is(&self, plural: &str, subresource: Option<&str>) -> bool {
        let length = plural.len() + subresource.map_or(0, |subresource| 1 + subresource.len());
        self.name().len() == length && self.plural() == plural && self.subresource() == subresource
    }

    pub fn allows(&self, verb: &str) -> bool {
        self.listing.verbs.iter().any(|allowed| allowed == verb)
    }
}
