//! From what the user typed to resources and objects.

use std::sync::Arc;

use kubecompat_document::{Json, Span};
use kubecompat_meta::Gvk;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::arguments::Arguments;
use super::catalog::{Catalog, Resource};
use super::failure::Attempt;
use super::session::Session;
use super::since;

/// An object, or without a name a collection.
pub struct Target {
    pub resource: Arc<Resource>,
    /// Empty for a resource that has none, and for all namespaces.
    pub namespace: String,
    pub name: Option<String>,
    /// As standard input has it; null for one named in the arguments.
    pub object: Value,
    pub source: Option<Span>,
}

impl Target {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    pub fn collection(&self) -> Attempt<String> {
        Ok(self.resource.collection(segment("namespace", &self.namespace)?))
    }

    pub fn url(&self) -> Attempt<String> {
        match self.name.as_deref() {
            None => self.collection(),
            Some("") => Err("resource name may not be empty".into()),
            Some(name) => {
                let name = segment("resource name", name)?.replace('?', "%3F");
                Ok(format!("{}/{name}", self.collection()?))
            }
        }
    }
}

fn segment<'a>(what: &str, text: &'a str) -> Attempt<&'a str> {
    let held = ["/", "%"].into_iter().filter(|banned| text.contains(banned));
    let mut faults: Vec<String> = held.map(|banned| format!("may not contain '{banned}'")).collect();
    faults.extend([".", ".."].contains(&text).then(|| format!("may not be '{text}'")));
    if faults.is_empty() {
        Ok(text)
    } else {
        Err(format!("invalid {what} {}: [{}]", quote(text), faults.join(" ")).into())
    }
}

/// A resource as typed. Empty parts match anything.
#[derive(Clone, Copy)]
struct Pattern<'a> {
    name: &'a str,
    version: &'a str,
    group: &'a str,
}

impl Pattern<'_> {
    /// Without a version, the start of a group's name will do.
    fn matches(self, resource: &Resource) -> bool {
        let (group, name) = (resource.gvk.group(), self.name);
        (resource.plural.eq_ignore_ascii_case(name) || resource.singular.eq_ignore_ascii_case(name))
            && if self.version.is_empty() {
                group.starts_with(self.group)
            } else {
                resource.gvk.version() == self.version && (self.group.is_empty() || group == self.group)
            }
    }
}

impl Session<'_, '_> {
    /// `deploy`, `deployments.apps`, `deployments.v1.apps` or `Deployment.v1.apps`.
    pub fn resolve(&mut self, typed: &str) -> Attempt<Arc<Resource>> {
        let (name, rest) = typed.split_once('.').unwrap_or((typed, ""));
        self.find_resource(typed)?.ok_or_else(|| {
            if !rest.is_empty() {
                self.note(format!(
                    "The message leaves out {}: the server may have {name} in another group or version.",
                    quote(rest)
                ));
            }
            format!("the server doesn't have a resource type {}", quote(name)).into()
        })
    }

    pub fn find_resource(&mut self, typed: &str) -> Attempt<Option<Arc<Resource>>> {
        let catalog = self.catalog()?;
        let (name, rest) = typed.split_once('.').unwrap_or((typed, ""));
        let versioned = rest.split_once('.').map(|(version, group)| Pattern { name, version, group });
        let patterns = || versioned.into_iter().chain([Pattern { name, version: "", group: rest }]);
        for pattern in patterns() {
            let expanded = self.expand(&catalog, pattern);
            if let Some(found) = catalog.resources.iter().find(|resource| expanded.matches(resource)) {
                self.explain_choice(&catalog, typed, (pattern, expanded), found);
                return Ok(Some(Arc::clone(found)));
            }
        }
        let by_kind = |pattern: Pattern| {
            let is_of_kind = |resource: &&Arc<Resource>| {
                resource.gvk.kind == name
                    && resource.gvk.group() == pattern.group
                    && ["", resource.gvk.version()].contains(&pattern.version)
            };
            catalog.resources.iter().find(is_of_kind).cloned()
        };
        Ok(patterns().find_map(by_kind))
    }

    /// Replaces a short name, unless it is also a full one.
    fn expand<'p>(&mut self, catalog: &'p Catalog, pattern: Pattern<'p>) -> Pattern<'p> {
        let Pattern { name, group, .. } = pattern;
        let in_group = |resource: &&Arc<Resource>| group.is_empty() || resource.gvk.group() == group;
        if catalog
            .resources
            .iter()
            .filter(in_group)
            .any(|resource| resource.plural == name || resource.singular == name)
        {
            return pattern;
        }
        let owners = || {
            catalog
                .resources
                .iter()
                .filter(|resource| resource.entry.texts("shortNames").any(|short| short == name))
        };
        let exact = owners().find(in_group);
        let Some(owner) = exact.or_else(|| owners().find(|resource| resource.gvk.group().starts_with(group)))
        else {
            return pattern;
        };
        let is_modern = self.has(since::SHORT_NAMES_LOSE_VERSION) && exact.is_some();
        let mut rivals = vec![owner.with_group(&owner.plural)];
        for rival in owners().filter(in_group).map(|rival| rival.with_group(&rival.plural)) {
            if is_modern && !rivals.contains(&rival) {
                self.complain(&format!(
                    "Warning: short name {} could also match lower priority resource {rival}",
                    quote(name)
                ));
                rivals.push(rival);
            }
        }
        Pattern {
            name: &owner.plural,
            group: owner.gvk.group(),
            version: if is_modern { "" } else { pattern.version },
        }
    }

    fn explain_choice(
        &mut self,
        catalog: &Catalog,
        typed: &str,
        (pattern, expanded): (Pattern, Pattern),
        found: &Resource,
    ) {
        let (plural, api) = (&found.plural, &found.gvk.group_version);
        let others: Vec<&Gvk> = catalog
            .resources
            .iter()
            .filter(|other| other.plural == *plural && other.gvk != found.gvk)
            .map(|other| &other.gvk)
            .collect();
        let spelt_out = |gvk: &Gvk| format!("{plural}.{}.{}", gvk.version(), gvk.group());
        let mut note = format!("{typed} is {plural} in {api}");
        let Some(first_other) = others.first() else {
            return self.note(note + ", the only version that serves it.");
        };
        if !expanded.version.is_empty() {
            return self.note(note + ", as its name says.");
        }
        let asked =
            others.iter().find(|other| other.version() == pattern.version && other.group() == api.group);
        let rival_group =
            others.iter().find(|other| other.group() != api.group).filter(|_| pattern.group.is_empty());
        note += &match (asked, rival_group) {
            (Some(_), _) => format!(": kubectl {} forgets the version beside a short name", self.client),
            (None, Some(rival)) => {
                let group = if api.group.is_empty() { "the core group" } else { &api.group };
                format!(
                    ": a name without a group goes to the first group in discovery that has it, and {group} comes before {}",
                    rival.group()
                )
            }
            (None, None) => ": a name without a version gets the group's preferred one".into(),
        };
        let other = asked.or(rival_group).unwrap_or(first_other);
        self.note(format!(
            "{note}. The version that an object was written in plays no part. For {}, ask for {}.",
            other.group_version,
            spelt_out(other)
        ));
    }

    /// `TYPE[,TYPE] [NAME...]` or `TYPE/NAME...`.
    pub fn named_targets(&mut self, arguments: &Arguments) -> Attempt<Vec<Target>> {
        let words = &arguments.words;
        let mut wanted: Vec<(Arc<Resource>, Option<&str>)> = Vec::new();
        if words.iter().any(|word| word.contains('/')) {
            if !words.iter().all(|word| word.contains('/')) {
                return Err("there is no need to specify a resource type as a separate argument when passing arguments in resource/name form (e.g. 'kubectl get resource/<resource_name>' instead of 'kubectl get resource resource/<resource_name>'".into());
            }
            for (typed, name) in words.iter().filter_map(|word| word.split_once('/')) {
                if name.contains('/') {
                    return Err("arguments in resource/name form may not have more than one slash".into());
                } else if typed.is_empty() || name.is_empty() || typed.contains(',') {
                    return Err("arguments in resource/name form must have a single resource and name".into());
                }
                wanted.push((self.resolve(typed)?, Some(name)));
            }
        } else if let Some((types, names)) = words.split_first() {
            for resource in self.resolve_types(types)? {
                let named =
                    names.iter().map(|name| Some(name.as_str())).chain(names.is_empty().then_some(None));
                wanted.extend(named.map(|name| (Arc::clone(&resource), name)));
            }
        }
        let everywhere = arguments.is_on("all-namespaces");
        let target = |(resource, name): (Arc<Resource>, Option<&str>)| {
            if everywhere && resource.namespaced && name.is_some() {
                return Err("a resource cannot be retrieved by name across all namespaces".into());
            }
            let namespace = if everywhere || !resource.namespaced {
                ""
            } else {
                arguments.namespace().unwrap_or("default")
            };
            Ok(Target {
                resource,
                namespace: namespace.into(),
                name: name.map(Into::into),
                object: Value::Null,
                source: None,
            })
        };
        wanted.into_iter().map(target).collect()
    }

    fn resolve_types(&mut self, types: &str) -> Attempt<Vec<Arc<Resource>>> {
        let (catalog, mut resources) = (self.catalog()?, Vec::<Arc<Resource>>::new());
        for typed in types.split(',') {
            let is_member = |resource: &&Arc<Resource>| {
                resource.entry.texts("categories").any(|category| category == typed)
            };
            let mut members: Vec<_> = catalog.preferred().filter(is_member).cloned().collect();
            if members.is_empty() {
                members.push(self.resolve(typed)?);
            } else {
                let names: Vec<String> =
                    members.iter().map(|member| member.with_group(&member.plural)).collect();
                self.note(format!("{typed} is a category, which holds {}.", names.join(", ")));
            }
            members.retain(|member| !resources.iter().any(|known| Arc::ptr_eq(known, member)));
            resources.extend(members);
        }
        Ok(resources)
    }
}
