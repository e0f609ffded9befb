//! What was recorded from one kube-apiserver binary.

mod dependencies;
mod error;
pub mod format;
pub mod gated;
pub mod history;

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use dependencies::Dependencies;
pub use error::ReleaseError;
use format::{AdmissionPlugins, Binary, FORMAT, Operation, ReleaseFile};
pub use format::{Api, GateSpec, Resource, Stage};
use kubecompat_meta::{GroupVersion, Gvk, NameIndex, Version};
use sha2::{Digest, Sha256};

use crate::schema::{TypeGraph, TypeId};

#[derive(Clone, Debug)]
pub struct Release {
    pub version: Version,
    pub binary: Binary,
    pub derived_from: Option<Version>,
    pub emulates: Vec<Version>,
    pub flags: BTreeMap<String, bool>,
    pub admission: AdmissionPlugins,
    pub gates: BTreeMap<String, Vec<GateSpec>>,
    pub dependencies: Dependencies,
    pub apis: Vec<Api>,
    pub types: TypeGraph,
    pub operations: Vec<Operation>,
    pub gated: gated::GatedFields,
    registered: Vec<GroupVersion>,
    kinds: Arc<(Vec<(Gvk, TypeId)>, NameIndex)>,
    /// Empty as recorded. A server with custom resources runs on a copy that has theirs added.
    pub custom_kinds: BTreeMap<Gvk, TypeId>,
}

impl Release {
    pub fn parse(json: &str) -> Result<Self, ReleaseError> {
        #[derive(serde::Deserialize)]
        struct Header {
            format: u32,
        }
        let file: ReleaseFile =
            serde_json::from_str(json).map_err(|error| match serde_json::from_str(json) {
                Ok(Header { format }) if format != FORMAT => ReleaseError::OtherFormat(format),
                _ => ReleaseError::Malformed(error),
            })?;
        if file.format != FORMAT {
            return Err(ReleaseError::OtherFormat(file.format));
        }
        let (types, mut kinds) = (TypeGraph::new(file.types).map_err(ReleaseError::Types)?, Vec::new());
        for (group_version, type_names) in &file.kinds {
            for (kind, type_name) in type_names {
                kinds.extend(types.find(type_name).map(|id| (group_version.with_kind(kind), id)));
            }
        }
        let by_kind = NameIndex::new(&mut kinds.iter().map(|(gvk, _)| gvk.kind.as_str()));
        Ok(Self {
            version: file.version,
            binary: file.binary,
            derived_from: file.derived_from,
            emulates: file.emulates,
            flags: file.flags,
            admission: file.admission,
            gates: file.gates,
            dependencies: file.dependencies,
            apis: file.apis,
            types,
            operations: file.operations,
            gated: file.gated,
            registered: file.kinds.into_keys().collect(),
            kinds: Arc::new((kinds, by_kind)),
            custom_kinds: BTreeMap::new(),
        })
    }

    /// Whether it was derived from published facts, and not recorded from a server.
    pub fn is_preview(&self) -> bool {
        self.derived_from.is_some()
    }

    /// For a preview, what its answers rest on.
    pub fn caveat(&self) -> Option<String> {
        self.derived_from.map(|recorded| {
            format!(
                "{} is a preview, derived from {recorded} and published facts. No real server has confirmed its answers.",
                self.version
            )
        })
    }

    /// The binary whose dated behaviours it has. Nothing is known of those that a preview changes.
    pub fn behaves_as(&self) -> Version {
        self.derived_from.unwrap_or(self.version)
    }

    /// The type of a kind that the binary can decode, whether or not it serves it.
    pub fn type_of(&self, gvk: &Gvk) -> Option<TypeId> {
        let (kinds, by_kind) = &*self.kinds;
        let built_in = || by_kind.find(kinds, &gvk.kind, |(own, _)| own == gvk).map(|(_, (_, id))| *id);
        self.custom_kinds.get(gvk).copied().or_else(built_in)
    }

    pub fn is_custom(&self, group_version: &GroupVersion) -> bool {
        self.custom_kinds.keys().any(|gvk| gvk.group_version == *group_version)
    }

    /// Every group version that the binary can decode.
    pub fn registered(&self) -> impl Iterator<Item = &GroupVersion> {
        self.registered.iter()
    }

    pub fn api(&self, group_version: &GroupVersion) -> Option<&Api> {
        self.apis.iter().find(|api| api.group_version == *group_version)
    }

    /// The gate's state at a version; `None` if the gate is unknown, or newer than that.
    pub fn gate_at(&self, name: &str, version: Version) -> Option<GateSpec> {
        self.gates.get(name)?.iter().rev().find(|spec| spec.since <= version).copied()
    }
}

impl Api {
    /// What a resource's requests and replies hold, which for `scale` is of another group.
    pub fn kind_of(&self, resource: &Resource) -> Gvk {
        let listing = &resource.listing;
        match &listing.version {
            Some(version) => GroupVersion::new(listing.group.as_deref().unwrap_or_default(), version)
                .with_kind(&listing.kind),
            None => self.group_version.with_kind(&listing.kind),
        }
    }
}

/// Discovery's `storageVersionHash`.
pub fn storage_version_hash(gvk: &Gvk) -> String {
    let digest = Sha256::digest(format!("{}/{}/{}", gvk.group(), gvk.version(), gvk.kind));
    BASE64_STANDARD.encode(digest.get(..8).unwrap_or_default())
}
