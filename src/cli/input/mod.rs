//! Files, directories and standard input, as objects and what was passed over.

mod list;
mod place;
mod split;
mod walk;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kubecompat_analysis::check::repository::{Kustomizing, means_to_be_a_manifest, why_no_manifest};
use kubecompat_document::Document;
use kubecompat_engine::config::Config;
use kubecompat_scenario::manifest;
pub use place::{Part, Place, Places, Unreadable};
use split::Parts;
use tempfile::SpooledTempFile;
pub use walk::EXCLUDED;
use walk::Found;

use crate::policy::Policy;

/// More of a pipe than this waits in a temporary file that has no name.
const MOST_HELD_BYTES: usize = 32 << 20;

pub struct Skipped {
    pub place: Place,
    pub reason: &'static str,
}

enum Source {
    File {
        path: PathBuf,
        found: Option<Arc<Kustomizing>>,
    },
    /// What a pipe gave, kept since the input is read more than once.
    Piped(Arc<str>, SpooledTempFile),
    Unreadable(Unreadable),
}

#[derive(Default)]
pub struct Input {
    sources: Vec<Source>,
    /// Files and directories. `read` tells of the documents.
    pub skipped: Vec<Skipped>,
}

fn name_of(path: &Path) -> Arc<str> {
    if path == "-" { "<stdin>".into() } else { path.to_string_lossy().into() }
}

fn unreadable(path: &Path, error: &io::Error) -> Unreadable {
    Unreadable { place: Place::of_file(&name_of(path)), message: error.to_string() }
}

fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

pub fn read_whole(path: &Path) -> Result<Part, Unreadable> {
    Parts::new(open(path).map_err(|error| unreadable(path, &error))?, name_of(path), None).whole()
}

/// The documents of a file that was read whole.
pub fn documents_of(file: &Part) -> impl Iterator<Item = Result<Part, Unreadable>> + Send {
    Parts::new(file.text.as_bytes(), Arc::clone(&file.start.file), None)
}

impl Input {
    pub fn gather(paths: &[PathBuf], policy: &Policy) -> Self {
        let mut input = Self::default();
        for path in paths {
            let is_directory = path != "-" && path.is_dir();
            let reason =
                (!is_directory && path != "-" && policy.excludes(path, path, false)).then_some(EXCLUDED);
            let named = || vec![Ok(Found { path: path.clone(), reason, kustomizing: Arc::default() })];
            for found in if is_directory { walk::walk(path, policy) } else { named() } {
                match found {
                    Ok(Found { path, reason: Some(reason), .. }) => {
                        input.skipped.push(Skipped { place: Place::of_file(&name_of(&path)), reason });
                    }
                    Ok(Found { path, kustomizing, .. })
                        if is_directory || path != Path::new("-") && path.is_file() =>
                    {
                        input.sources.push(Source::File { path, found: is_directory.then_some(kustomizing) });
                    }
                    Ok(Found { path, .. }) => {
                        let mut kept = SpooledTempFile::new(MOST_HELD_BYTES);
                        input.sources.push(
                            match open(&path).and_then(|mut pipe| io::copy(&mut pipe, &mut kept)) {
                                Ok(_) => Source::Piped(name_of(&path), kept),
                                Err(error) => Source::Unreadable(unreadable(&path, &error)),
                            },
                        );
                    }
                    Err(failure) => input.sources.push(Source::Unreadable(failure)),
                }
            }
        }
        input
    }

    fn files(&mut self) -> impl Iterator<Item = Result<Parts<'_>, Unreadable>> + Send {
        self.sources.iter_mut().map(|source| match source {
            Source::File { path, found } => match File::open(&path) {
                Ok(file) => Ok(Parts::new(file, name_of(path), found.clone())),
                Err(error) => Err(unreadable(path, &error)),
            },
            Source::Piped(name, kept) => match kept.rewind() {
                Ok(()) => Ok(Parts::new(kept, Arc::clone(name), None)),
                Err(error) => Err(Unreadable { place: Place::of_file(name), message: error.to_string() }),
            },
            Source::Unreadable(failure) => Err(failure.clone()),
        })
    }

    /// From the start, each time.
    pub fn parts(&mut self) -> impl Iterator<Item = Result<Part, Unreadable>> + Send {
        self.files().flat_map(|file| {
            let failure = file.as_ref().err().cloned().map(Err);
            file.into_iter().flatten().chain(failure)
        })
    }

    /// One part for each file.
    pub fn whole_files(&mut self) -> Result<Vec<Part>, Unreadable> {
        self.files().map(|file| file?.whole()).collect()
    }
}

/// The objects of a part. `config` tells them from other tools' files, which are added to `skipped`.
pub fn read(
    part: &Part,
    config: &Config,
    policy: &Policy,
    skipped: &mut Vec<Skipped>,
) -> Result<Vec<Document>, Unreadable> {
    let mut places = part.places();
    let mut documents = match manifest::objects(&part.text) {
        Ok(documents) => documents,
        Err(_) if part.found.is_some() && !means_to_be_a_manifest(&part.text) => {
            skipped
                .push(Skipped { place: Place::of_file(&part.start.file), reason: "not a Kubernetes object" });
            return Ok(Vec::new());
        }
        Err(error) => return Err(Unreadable { place: places.of(error.span.start), message: error.message }),
    };
    let repeated_lines = part.text[..part.lead].matches('\n').count();
    documents.retain_mut(|Document { root, duplicates }| {
        duplicates
            .iter_mut()
            .for_each(|own| own.line = (own.line + part.start.line - 1).saturating_sub(repeated_lines));
        let by_content = part
            .found
            .as_ref()
            .and_then(|kustomizing| why_no_manifest(config, root).or_else(|| kustomizing.apply(root)));
        skipped.extend(by_content.map(|reason| Skipped { place: Place::of_file(&part.start.file), reason }));
        let is_unwanted =
            by_content.is_none() && policy.skips(root.text_at(&["apiVersion"]), root.text_at(&["kind"]));
        skipped.extend(is_unwanted.then(|| Skipped { place: places.of(root.span.start), reason: EXCLUDED }));
        by_content.is_none() && !is_unwanted
    });
    Ok(documents)
}

/// All of the input at once, for the commands that compare objects with one another.
pub struct Loaded {
    pub parts: Vec<(Part, Vec<Document>)>,
    pub skipped: Vec<Skipped>,
}

impl Loaded {
    pub fn read(paths: &[PathBuf], config: &Config, policy: &Policy) -> Result<Self, Unreadable> {
        let (mut input, mut parts) = (Input::gather(paths, policy), Vec::new());
        let mut skipped = std::mem::take(&mut input.skipped);
        for part in input.parts() {
            let part = part?;
            let documents = read(&part, config, policy, &mut skipped)?;
            parts.push((part, documents));
        }
        Ok(Self { parts, skipped })
    }

    pub fn objects(&self) -> impl Iterator<Item = (&Document, &Part)> {
        self.parts.iter().flat_map(|(part, documents)| documents.iter().map(move |document| (document, part)))
    }
}
