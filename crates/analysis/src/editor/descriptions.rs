//! Upstream's descriptions of types and fields, which `xtask/descriptions` takes from one release.

use std::collections::BTreeMap;

use kubecompat_engine::schema::Type;
use kubecompat_meta::{GroupVersion, Version};
use kubecompat_scenario::report::Description;
use serde::Deserialize;

/// Defaults, what is required and the meaning of an empty value are what API versions differ in.
const VERSION_BOUND_WORDS: [&str; 3] = ["default", "required", "empty"];

#[derive(Deserialize)]
pub struct Descriptions {
    release: Version,
    /// By the type's name in OpenAPI.
    types: BTreeMap<String, Prose>,
}

#[derive(Deserialize)]
struct Prose {
    text: Option<String>,
    /// The name of each field's type, and its description.
    fields: BTreeMap<String, (String, String)>,
}

impl Descriptions {
    pub fn parse(json: &str) -> Result<Self, serde_json::Error> {
        serde_json::from_str(json)
    }

    pub fn of_type(&self, declared: &Type, release: Version) -> Option<Description> {
        self.describe(declared, release, |prose| prose.text.as_ref())
    }

    /// A field of the same name and another type is another field.
    pub fn of_field(
        &self,
        owner: &Type,
        name: &str,
        type_name: &str,
        release: Version,
    ) -> Option<Description> {
        self.describe(owner, release, |prose| {
            prose.fields.get(name).filter(|(described, _)| described == type_name).map(|(_, text)| text)
        })
    }

    fn describe(
        &self,
        declared: &Type,
        release: Version,
        pick: impl Fn(&Prose) -> Option<&String>,
    ) -> Option<Description> {
        if let Some(prose) = self.types.get(&declared.name) {
            let source = (release != self.release).then(|| format!("Kubernetes {}", self.release));
            return Some(Description { text: pick(prose)?.clone(), source });
        }
        let (version, prose) = self.in_another_version(&declared.name)?;
        let text = pick(prose)?;
        let lowercase = text.to_ascii_lowercase();
        (!VERSION_BOUND_WORDS.iter().any(|word| lowercase.contains(word))).then(|| Description {
            text: text.clone(),
            source: Some(format!("{version} of this API in Kubernetes {}", self.release)),
        })
    }

    /// The same type in the most stable version of its group.
    fn in_another_version(&self, name: &str) -> Option<(&str, &Prose)> {
        let (group, _, short_name) = split(name)?;
        let groups = match group {
            "io.k8s.api.extensions" => vec!["io.k8s.api.apps", "io.k8s.api.networking"],
            _ => vec![group],
        };
        let of_groups = groups.into_iter().flat_map(|group| {
            let prefix = format!("{group}.");
            self.types.range(prefix.clone()..).take_while(move |(name, _)| name.starts_with(&prefix))
        });
        of_groups
            .filter_map(|(name, prose)| {
                split(name).filter(|(.., other)| *other == short_name).map(|(_, version, _)| (version, prose))
            })
            .max_by_key(|(version, _)| GroupVersion::new("", version).priority())
    }
}

/// `io.k8s.api.apps`, `v1` and `Operator`.
fn split(name: &str) -> Option<(&str, &str, &str)> {
    let (package, short_name) = name.rsplit_once('.')?;
    let (group, version) = package.rsplit_once('.')?;
    Some((group, version, short_name))
}
