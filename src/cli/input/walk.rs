//! The files of a directory that may be manifests, and why the others are passed over.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;
use kubecompat_analysis::check::repository::{Kustomizing, inputs_of_kustomization};
use kubecompat_document::{Document, Node};
use kubecompat_scenario::manifest;

use super::{Unreadable, read_whole, unreadable};
use crate::policy::Policy;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub const EXCLUDED: &str = "excluded";

/// A file or a whole directory.
pub struct Found {
    pub path: PathBuf,
    /// Why it is passed over, if it is.
    pub reason: Option<&'static str>,
    pub kustomizing: Arc<Kustomizing>,
}

struct Walk<'a> {
    root: &'a Path,
    policy: &'a Policy,
    /// Those of the directories above the one at hand, the nearest last. They match absolute paths.
    ignored: Vec<Gitignore>,
    /// What kustomizations name as patches and the like.
    inputs: BTreeSet<PathBuf>,
    /// What they name as resources.
    resources: BTreeMap<PathBuf, Arc<Kustomizing>>,
    found: Vec<Result<Found, Unreadable>>,
}

/// In the order of their names. Hidden entries and links to directories are not even listed.
pub fn walk(root: &Path, policy: &Policy) -> Vec<Result<Found, Unreadable>> {
    let absolute = fs::canonicalize(root).unwrap_or_else(|_| root.into());
    let mut walk = Walk {
        root,
        policy,
        ignored: ignored_above(&absolute),
        inputs: BTreeSet::new(),
        resources: BTreeMap::new(),
        found: Vec::new(),
    };
    walk.enter(root, &absolute);
    let has_kustomizations = !walk.inputs.is_empty() || !walk.resources.is_empty();
    for found in walk.found.iter_mut().flatten().filter(|found| has_kustomizations && found.reason.is_none())
    {
        let own = fs::canonicalize(&found.path).unwrap_or_default();
        match walk.resources.get(&own) {
            Some(kustomizing) => found.kustomizing = Arc::clone(kustomizing),
            None => {
                found.reason =
                    walk.inputs.contains(&own).then_some("a patch, or another input of a kustomization")
            }
        }
    }
    walk.found
}

/// Up to the top of the repository. Whoever names an ignored directory, such as a build's output, wants it checked.
fn ignored_above(directory: &Path) -> Vec<Gitignore> {
    let Some(top) = directory.ancestors().position(|ancestor| ancestor.join(".git").exists()) else {
        return Vec::new();
    };
    let ancestors = directory.ancestors().take(top + 1).skip(1);
    let mut all: Vec<_> = ancestors.map(|ancestor| Gitignore::new(ancestor.join(".gitignore")).0).collect();
    all.retain(|own| !own.matched_path_or_any_parents(directory.join("any.yaml"), false).is_ignore());
    all.reverse();
    all
}

impl Walk<'_> {
    fn enter(&mut self, directory: &Path, absolute: &Path) {
        let mut entries = match fs::read_dir(directory).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(entries) => entries,
            Err(error) => return self.found.push(Err(unreadable(directory, &error))),
        };
        entries.sort_by_key(fs::DirEntry::file_name);
        let holds = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        let is_chart = holds("Chart.yaml");
        self.ignored.push(if holds(".gitignore") {
            Gitignore::new(absolute.join(".gitignore")).0
        } else {
            Gitignore::empty()
        });
        for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let (name, path, is_directory) =
                (entry.file_name(), entry.path(), entry.file_type().is_ok_and(|own| own.is_dir()));
            let is_known = |own: &OsStr| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known));
            let is_kustomization = KUSTOMIZATIONS.iter().any(|own| name == *own) && path.is_file();
            if is_kustomization {
                self.note_inputs(&path, directory);
            } else if !is_directory && (!path.extension().is_some_and(is_known) || path.is_dir()) {
                continue;
            }
            let own = absolute.join(&name);
            let verdict = self
                .ignored
                .iter()
                .rev()
                .map(|list| list.matched(&own, is_directory))
                .find(|found| !found.is_none());
            let name = name.to_string_lossy();
            let reason = match &*name {
                _ if self.policy.excludes(
                    &path,
                    path.strip_prefix(self.root).unwrap_or(&path),
                    is_directory,
                ) =>
                {
                    Some(EXCLUDED)
                }
                _ if verdict.is_some_and(|found| found.is_ignore()) => Some("hidden by .gitignore"),
                _ if is_kustomization => Some("a kustomization"),
                "templates" | "ci" | "tests" if is_chart && is_directory => {
                    Some("part of a Helm chart; render it with helm template")
                }
                _ if is_chart && (name.starts_with("Chart.") || name.starts_with("values")) => {
                    Some("part of a Helm chart")
                }
                _ if is_directory => None,
                // Reading a named pipe would wait for ever.
                _ => fs::metadata(&path).is_ok_and(|own| !own.is_file()).then_some("not a regular file"),
            };
            if is_directory && reason.is_none() {
                self.enter(&path, &own);
            } else {
                self.found.push(Ok(Found { path, reason, kustomizing: Arc::default() }));
            }
        }
        self.ignored.pop();
    }

    /// kustomize itself tells of one that cannot be read.
    fn note_inputs(&mut self, kustomization: &Path, directory: &Path) {
        let documents = read_whole(kustomization).ok().and_then(|part| manifest::objects(&part.text).ok());
        let locate = |name: &str| fs::canonicalize(directory.join(name)).ok();
        for Document { root, .. } in documents.iter().flatten() {
            self.inputs.extend(inputs_of_kustomization(root).into_iter().filter_map(locate));
            let (kustomizing, names) =
                (Arc::new(Kustomizing::of(root)), root.get("resources").map_or(&[][..], Node::items));
            self.resources.extend(
                names.iter().filter_map(|name| Some((locate(name.as_str()?)?, Arc::clone(&kustomizing)))),
            );
        }
    }
}
