//! `kubecompat lint`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kubecompat_scenario::diagnostic::{Location, Severity};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::schemas::{FileReport, Finding, SchemaFile, heading};

use crate::check::report::{Format, Style};
use crate::input::{self, Part, Place, Unreadable};
use crate::terminal::{self, BOLD, Palette, Stdout, printable};
use crate::{CommandResult, Exit, server};

pub const EXAMPLES: &str = "\
Examples:
  kubecompat lint v1.4/crds/ v1.5/crds/
  git show main:crd.yaml | kubecompat lint - crd.yaml

Exit status:
  0  no breaking change, though perhaps warnings or changes that could not be decided
  1  at least one
  2  a wrong call, input that cannot be read, or a CRD that the server refuses";

#[derive(clap::Args)]
pub struct Options {
    /// The earlier CRDs, with any lifecycles: a file, a directory, or - for standard input
    old: PathBuf,
    /// The later ones
    new: PathBuf,
}

fn read(path: &Path) -> Result<Vec<Part>, Unreadable> {
    input::files(path).into_iter().map(|path| input::read_whole(&path?)).collect()
}

fn place(part: &Part, location: Location) -> Place {
    part.places().of(Positions::new(&part.text).offset_of(location.from))
}

pub fn run(options: &Options) -> CommandResult {
    let (mut parts, later) = (read(&options.old)?, read(&options.new)?);
    let old_files = parts.len();
    parts.extend(later);
    let file = |part: &Part| SchemaFile { name: part.file.to_string(), text: part.text.as_str().into() };
    let server = server::Options::default();
    let mut servers = server.start(&parts.iter().map(file).collect::<Vec<_>>())?.analyzer.servers;
    let report = servers.lint(&server.setup(), old_files);

    let mut exit = Exit::Clean;
    for (file, part) in report.files.iter().zip(&parts) {
        for problem in file.problems.iter().filter(|problem| problem.severity == Severity::Error) {
            terminal::complain(&format!("{}: {}", place(part, problem.location), problem.message));
            exit = Exit::Trouble;
        }
    }
    if exit == Exit::Trouble {
        return Ok(exit);
    }
    let (old, new) = report.files.split_at(old_files);
    let lacks_crds = |files: &[FileReport]| files.iter().all(|file| file.crds.is_empty());
    if let Some((_, path)) =
        [(old, &options.old), (new, &options.new)].iter().find(|(files, _)| lacks_crds(files))
    {
        return Err(io::Error::other(format!("{} holds no CustomResourceDefinition", path.display())));
    }

    let (style, mut output) =
        (Style { format: Format::Text, palette: Palette::of(&io::stdout()) }, Stdout::default());
    let findings: Vec<&Finding> = report.revisions.iter().flat_map(|revision| &revision.findings).collect();
    for finding in &findings {
        let message = format!("{} [{}]", finding.diagnostic.message, finding.diagnostic.code.name());
        output.write_all(
            style
                .line(
                    &place(&parts[finding.file], finding.diagnostic.location),
                    if finding.is_breaking() { "error" } else { "warning" },
                    &message,
                )
                .as_bytes(),
        )?;
        if let Some(proof) = &finding.proof {
            let indented = |yaml: &str| {
                yaml.lines().map(|line| format!("    {}\n", printable(line))).collect::<String>()
            };
            write!(output, "{}", indented(&proof.manifest))?;
            proof
                .patch
                .iter()
                .try_for_each(|patch| write!(output, "  then patched with:\n{}", indented(patch)))?;
            writeln!(
                output,
                "  before: {}\n  after:  {}",
                printable(&proof.before),
                printable(&proof.after)
            )?;
        }
        writeln!(output)?;
    }
    for revision in &report.revisions {
        for note in &revision.not_checked {
            writeln!(output, "Not checked in {}: {}", printable(&revision.name), printable(note))?;
        }
    }
    let headline = heading(&report.revisions) + ".";
    writeln!(output, "{}", style.palette.paint(BOLD, &headline))?;
    Ok(if findings.iter().any(|finding| finding.is_breaking()) { Exit::Findings } else { Exit::Clean })
}
