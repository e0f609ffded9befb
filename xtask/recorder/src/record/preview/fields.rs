//! The gated fields of a preview. What was measured carries over, and all else is unverified.

use std::collections::BTreeSet;

use anyhow::Result;
use kubecompat_engine::release::format::ReleaseFile;
use kubecompat_engine::release::gated::{GateRule, GatedFields, PathsByKind};
use kubecompat_engine::schema::{Shape, TypeGraph, TypeId};

use super::apis::Promoted;
use super::types::Guessed;

/// Every kind has these.
const COMMON: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// A gate that goes while it is on has graduated. If it was off, its fields may be behind another now.
pub fn forget_gates(release: &mut ReleaseFile, removed: &[String]) {
    let was_on = |gate: &String| {
        release.gates.get(gate).and_then(|specs| specs.last()).is_some_and(|spec| spec.default)
    };
    let GatedFields { rules, value_rules, defaults, unverified } = &mut release.gated;
    let mut stays = |rule: &mut GateRule| {
        let gone: Vec<&String> =
            rule.gates.iter().chain(&rule.any_of).filter(|gate| removed.contains(gate)).collect();
        if !gone.iter().all(|gate| was_on(gate)) {
            rule.paths.iter().for_each(|(kind, paths)| add_paths(unverified, kind, paths.clone()));
            return false;
        }
        if rule.any_of.iter().any(|gate| removed.contains(gate)) {
            rule.any_of.clear();
        }
        rule.gates.retain(|gate| !removed.contains(gate));
        !rule.gates.is_empty() || !rule.any_of.is_empty()
    };
    rules.retain_mut(&mut stays);
    value_rules.retain_mut(|of_value| stays(&mut of_value.rule));
    defaults.retain(|default| default.gates.iter().all(|gate| !removed.contains(gate)));
}

pub fn follow(release: &mut ReleaseFile, promoted: &Promoted, guessed: &Guessed) -> Result<()> {
    let types = TypeGraph::new(release.types.clone()).map_err(anyhow::Error::msg)?;
    let mut served = Vec::new();
    for api in &release.apis {
        for gvk in api.resources.iter().map(|resource| api.kind_of(resource)) {
            let name = release.kinds.get(&gvk.group_version).and_then(|kinds| kinds.get(&gvk.kind));
            served.extend(name.and_then(|name| types.find(name)).map(|id| (gvk.title(), id)));
        }
    }
    let GatedFields { rules, value_rules, defaults, unverified } = &mut release.gated;
    let of_rules = rules.iter_mut().chain(value_rules.iter_mut().map(|of_value| &mut of_value.rule));
    let all =
        of_rules.map(|rule| &mut rule.paths).chain(defaults.iter_mut().map(|default| &mut default.paths));
    for paths in all.chain([&mut *unverified]) {
        for (kind, older) in promoted {
            add_paths(paths, kind, paths.get(older).cloned().unwrap_or_default());
        }
        paths.retain(|kind, _| served.iter().any(|(title, _)| title == kind));
    }
    for (kind, id) in served {
        let mut found = Vec::new();
        Search { types: &types, guessed, found: &mut found }.within(&[id], "");
        found.retain(|path| !COMMON.contains(&path.as_str()));
        add_paths(unverified, &kind, found);
    }
    Ok(())
}

fn add_paths(all: &mut PathsByKind, kind: &str, paths: Vec<String>) {
    if !paths.is_empty() {
        let known = all.entry(kind.into()).or_default();
        *known = known.drain(..).chain(paths).collect::<BTreeSet<_>>().into_iter().collect();
    }
}

/// For the topmost guessed fields of a kind.
struct Search<'a> {
    types: &'a TypeGraph,
    guessed: &'a Guessed,
    found: &'a mut Vec<String>,
}

impl Search<'_> {
    /// `trail` ends with the struct to look in.
    fn within(&mut self, trail: &[TypeId], prefix: &str) {
        let Some(owner) = trail.last().map(|id| self.types.get(*id)) else { return };
        for field in owner.fields() {
            let (mut path, mut shape) = (format!("{prefix}{}", field.name), self.types.resolve(&field.shape));
            if self.guessed.contains(&(owner.name.clone(), field.name.clone())) {
                self.found.push(path);
                continue;
            }
            while let Shape::List(inner) | Shape::Map(inner) = shape {
                (path, shape) = (path + "[]", self.types.resolve(inner));
            }
            if let Some(inner) = self.types.struct_within(shape).filter(|inner| !trail.contains(inner)) {
                self.within(&[trail, &[inner]].concat(), &(path + "."));
            }
        }
    }
}
