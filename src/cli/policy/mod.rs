//! What a team wants passed over, allowed or failed on: from flags and from `kubecompat.toml`, added together.

mod file;

use std::io;
use std::path::{Path, PathBuf};

pub use file::FailOn;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use kubecompat_meta::text::nearest;
use kubecompat_scenario::diagnostic::Code;

use crate::input::{self, Unreadable};
use crate::output::Level;

const FILE_NAME: &str = "kubecompat.toml";

#[derive(clap::Args)]
#[group(id = "policy")]
#[command(next_help_heading = "Policy")]
pub struct Options {
    /// Pass over the files that match, written as in .gitignore
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Pass over the objects of a kind, such as Secret or cert-manager.io/v1/Certificate
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    skip: Vec<String>,
    /// Let the findings with a code pass, such as unknown-field
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Give exit status 1 for these too
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// The file with more of these [default: the nearest kubecompat.toml, up to the top of the repository]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// List what was passed over, with the reason
    #[arg(long)]
    show_skipped: bool,
}

#[derive(Default)]
pub struct Policy {
    of_flags: Option<Gitignore>,
    /// It matches absolute paths, by the directory of its file.
    of_file: Option<Gitignore>,
    skip: Vec<String>,
    allow: Vec<Code>,
    fail_on: Vec<FailOn>,
    pub shows_skipped: bool,
}

fn nearest_file() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let top = here.ancestors().position(|directory| directory.join(".git").exists()).unwrap_or(0);
    here.ancestors().take(top + 1).map(|directory| directory.join(FILE_NAME)).find(|path| path.is_file())
}

/// Absolute and without `..`. A link keeps its own name.
fn located(path: &Path) -> io::Result<PathBuf> {
    match (std::path::absolute(path)?.parent(), path.file_name()) {
        (Some(directory), Some(name)) => Ok(directory.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

fn matcher(root: &Path, globs: &[String]) -> io::Result<Option<Gitignore>> {
    let mut builder = GitignoreBuilder::new(root);
    for glob in globs {
        builder.add_line(None, glob.trim_start_matches("./")).map_err(io::Error::other)?;
    }
    (!globs.is_empty()).then(|| builder.build().map_err(io::Error::other)).transpose()
}

fn code(name: &str) -> io::Result<Code> {
    Code::named(name).ok_or_else(|| {
        let names = Code::REFERENCE.iter().flat_map(|(_, codes)| codes.iter().map(|(name, _)| *name));
        let hint = nearest(name, names).map(|meant| format!("; did you mean {meant}?")).unwrap_or_default();
        io::Error::other(format!("there is no code {name} to allow{hint}"))
    })
}

impl Options {
    pub fn load(&self) -> io::Result<Policy> {
        let (mut saved, mut root) = (file::File::default(), PathBuf::new());
        if let Some(path) = self.config.clone().or_else(nearest_file) {
            let part = input::read_whole(&path)?;
            saved = file::parse(&part.text)
                .map_err(|(offset, message)| Unreadable { place: part.places().of(offset), message })?;
            root = located(&path)?.with_file_name("");
        }
        Ok(Policy {
            of_flags: matcher(Path::new("."), &self.exclude)?,
            of_file: matcher(&root, &saved.exclude)?,
            skip: [&*self.skip, &saved.skip].concat(),
            allow: self.allow.iter().chain(&saved.allow).map(|name| code(name)).collect::<Result<_, _>>()?,
            fail_on: [&*self.fail_on, &saved.fail_on].concat(),
            shows_skipped: self.show_skipped,
        })
    }
}

impl Policy {
    /// A flag's glob may be about the path as it is printed, or about its part below the directory that was named.
    pub fn excludes(&self, path: &Path, below: &Path, is_directory: bool) -> bool {
        let hides = |globs: &Gitignore, path: &Path| {
            let mut above = path.ancestors().skip(1).filter(|above| above.file_name().is_some());
            globs.matched(path, is_directory).is_ignore()
                || above.any(|above| globs.matched(above, true).is_ignore())
        };
        let by_file = |globs: &Gitignore| {
            located(path).is_ok_and(|own| own.strip_prefix(globs.path()).is_ok_and(|own| hides(globs, own)))
        };
        self.of_flags.as_ref().is_some_and(|globs| hides(globs, path) || hides(globs, below))
            || self.of_file.as_ref().is_some_and(by_file)
    }

    pub fn skips(&self, api_version: &str, kind: &str) -> bool {
        self.skip.iter().any(|wanted| {
            let (version, name) = wanted.rsplit_once('/').unwrap_or((api_version, wanted));
            name.eq_ignore_ascii_case(kind)
                && (version == api_version || api_version.split('/').next() == Some(version))
        })
    }

    pub fn allows(&self, code: Code) -> bool {
        self.allow.contains(&code)
    }

    pub fn fails(&self, code: Code, level: Level) -> bool {
        let asks = |wanted| self.fail_on.contains(&wanted);
        !self.allows(code)
            && match level {
                Level::Error | Level::Dropped => true,
                Level::NotChecked => asks(FailOn::NotChecked),
                // The server only warns of these, and loses the field all the same.
                Level::Warning if matches!(code, Code::UnknownField | Code::DuplicateField) => true,
                Level::Warning => {
                    asks(FailOn::Warning)
                        || asks(FailOn::Deprecated)
                            && matches!(code, Code::DeprecatedApi | Code::RemovedApiInUse)
                }
            }
    }
}
