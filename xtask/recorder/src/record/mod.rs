//! `cargo xtask record`: release data from real kube-apiservers. `docs/releases.md` gives the method.

mod admission;
mod attribution;
mod discovery;
mod fork;
mod gates;
mod go_binary;
mod index;
pub mod install;
pub mod list;
mod openapi;
mod preview;
pub mod prober;
mod release;
pub mod server;
mod switches;
mod timeline;
mod types;
mod upstream;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kubecompat_document::Json;
use kubecompat_engine::release::format::ReleaseFile;
use kubecompat_meta::Version;
use serde_json::Value;
use server::Program;

#[derive(clap::Args)]
pub struct Options {
    /// Minor releases to install and record, such as 1.34 [default: all that the page offers]
    #[arg(conflicts_with = "server")]
    releases: Vec<Version>,
    /// Record this kube-apiserver binary instead
    #[arg(long, value_name = "PATH")]
    server: Option<PathBuf>,
    /// Where that binary came from, for the file to say
    #[arg(long, value_name = "TEXT", requires = "server", default_value = "a local binary")]
    origin: String,
    /// Start no server, and derive a preview of this release from the one before it and xtask/previews
    #[arg(long, value_name = "VERSION", requires = "schemas", conflicts_with_all = ["releases", "server"])]
    derive: Option<Version>,
    /// For --derive: the release's published OpenAPI v2 document, or its definitions as JSON Schema
    #[arg(long, value_name = "FILE", requires = "derive")]
    schemas: Option<PathBuf>,
    /// The folder to write to [default: crates/releases/data]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
    /// Start no server, and only rebuild the index and the history from the release files
    #[arg(long, conflicts_with_all = ["releases", "server"])]
    index_only: bool,
    /// Measure only the gated fields, and keep the rest of each existing release file
    #[arg(long, conflicts_with = "index_only")]
    gated_only: bool,
    /// Likewise only the admission plugins
    #[arg(long, conflicts_with_all = ["index_only", "gated_only"])]
    admission_only: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = options.out.clone().unwrap_or_else(shipped);
    fs::create_dir_all(&folder)?;
    let output = Output {
        folder,
        check: options.check,
        gated_only: options.gated_only,
        admission_only: options.admission_only,
    };
    if let Some((version, schemas)) = options.derive.zip(options.schemas.as_ref()) {
        output.derive(version, schemas)?;
    }
    match (&options.server, options.releases.as_slice()) {
        _ if options.index_only || options.derive.is_some() => {}
        (Some(path), _) => output.record(path, options.origin.clone())?,
        (None, chosen) => {
            for version in if chosen.is_empty() { list::versions()? } else { chosen.to_vec() } {
                let (path, build) = install::server(version)?;
                output.record(&path, build.origin())?;
                if options.out.is_none() && !options.check {
                    list::enter(&build)?;
                }
            }
        }
    }
    index::write_all(&output)
}

fn shipped() -> PathBuf {
    xtask::process::root().join("crates/releases/data")
}

struct Output {
    folder: PathBuf,
    check: bool,
    gated_only: bool,
    admission_only: bool,
}

impl Output {
    fn record(&self, path: &Path, origin: String) -> Result<()> {
        let program = Program::at(path)?;
        eprintln!("Recording Kubernetes {}", program.version);
        let is_amended = self.gated_only || self.admission_only;
        let mut release = if is_amended { self.recorded(&program)? } else { self.survey(&program, origin)? };
        if self.admission_only {
            release.admission = admission::plugins_in(&program.output(&["--help".into()])?)?;
        } else {
            fork::undo_changes(&mut release);
            release.gated = prober::measure(&program, &release)?;
        }
        self.write(&format!("{}.json", release.version), &serde_json::to_value(release)?)
    }

    fn derive(&self, version: Version, schemas: &Path) -> Result<()> {
        let recorded = |folder: &Path, wanted: Version| -> Result<Option<ReleaseFile>> {
            Ok(releases_in(folder)?
                .into_iter()
                .find(|own| own.version == wanted && own.derived_from.is_none()))
        };
        ensure!(
            recorded(&self.folder, version)?.is_none(),
            "{version} is recorded; give --out to derive it all the same"
        );
        let earlier = recorded(&shipped(), version.previous())?;
        let earlier = earlier.with_context(|| format!("{} is not recorded", version.previous()))?;
        self.write(&format!("{version}.json"), &serde_json::to_value(preview::from_files(earlier, schemas)?)?)
    }

    fn recorded(&self, program: &Program) -> Result<ReleaseFile> {
        let release =
            releases_in(&self.folder)?.into_iter().find(|release| release.version == program.version);
        let release = release
            .with_context(|| format!("{} has no file for {}", self.folder.display(), program.version))?;
        let build = release.binary.version_info.text("gitVersion");
        let printed = program.output(&["--version".into()])?;
        ensure!(
            printed.split_whitespace().any(|word| word == build),
            "the file for {} was recorded from {build}, not from this binary",
            release.version
        );
        Ok(release)
    }

    fn survey(&self, program: &Program, origin: String) -> Result<ReleaseFile> {
        let earlier =
            releases_in(&self.folder)?.into_iter().rfind(|release| release.version < program.version);
        let earlier_gates = earlier
            .into_iter()
            .flat_map(|release| release.gates)
            .filter_map(|(name, history)| Some((name, *history.last()?)));
        release::record(program, origin, &earlier_gates.collect())
    }

    fn write(&self, name: &str, content: &Value) -> Result<()> {
        let (path, text) = (self.folder.join(name), in_lines(content, 2) + "\n");
        if self.check {
            ensure!(
                fs::read_to_string(&path).is_ok_and(|old| old == text),
                "{} is out of date",
                path.display()
            );
            return Ok(());
        }
        Ok(fs::write(path, text)?)
    }
}

/// Oldest first.
fn releases_in(folder: &Path) -> Result<Vec<ReleaseFile>> {
    let mut releases: Vec<ReleaseFile> = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".json")?.parse::<Version>().ok())
            .is_some()
        {
            releases.push(
                serde_json::from_slice(&fs::read(&path)?)
                    .with_context(|| format!("cannot read {}", path.display()))?,
            );
        }
    }
    releases.sort_by_key(|release| release.version);
    Ok(releases)
}

/// Compact JSON with a line for each entry of the outer levels, so that a diff shows what changed.
fn in_lines(value: &Value, levels: usize) -> String {
    let wrap = |open, lines: Vec<String>, close| format!("{open}\n{}\n{close}", lines.join(",\n"));
    match value {
        Value::Object(members) if levels > 0 && !members.is_empty() => wrap(
            '{',
            members
                .iter()
                .map(|(name, member)| {
                    format!("{}:{}", Value::from(name.as_str()), in_lines(member, levels - 1))
                })
                .collect(),
            '}',
        ),
        Value::Array(items) if levels > 0 && !items.is_empty() => {
            wrap('[', items.iter().map(|item| in_lines(item, levels - 1)).collect(), ']')
        }
        _ => value.to_string(),
    }
}
