//! `kubecompat lint`.

use std::io;
use std::path::PathBuf;

use kubecompat_analysis::check::DEFINITION;
use kubecompat_scenario::diagnostic::{Code, Location, Severity};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::schemas::{FileReport, Proof, Revision, heading};
use serde_json::json;

use crate::input::{Input, Part, Place};
use crate::output::{Entry, Finding, Format, Level, Printer, Style, Tally};
use crate::{CommandResult, Exit, policy, schemas, server, terminal};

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
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    policy: policy::Options,
}

fn details(Proof { manifest, patch, before, after, .. }: &Proof) -> String {
    let indented = |yaml: &str| yaml.lines().map(|line| format!("    {line}\n")).collect::<String>();
    let patched = patch.as_ref().map(|patch| format!("  then patched with:\n{}", indented(patch)));
    let [before, after] = [before, after].map(|answer| terminal::printable(answer));
    format!("{}{}  before: {before}\n  after:  {after}\n\n", indented(manifest), patched.unwrap_or_default())
}

pub fn run(options: &Options) -> CommandResult {
    let (policy, mut tally) = (&options.policy.load()?, Tally::default());
    let mut read = |path: &PathBuf| {
        let mut input = Input::gather(std::slice::from_ref(path), policy);
        tally.skipped.append(&mut input.skipped);
        input.whole_files()
    };
    let (mut parts, later) = (read(&options.old)?, read(&options.new)?);
    let old_files = parts.len();
    parts.extend(later);
    let server = server::Options::default();
    let mut servers = server.start(&parts.iter().map(schemas::as_file).collect::<Vec<_>>())?.analyzer.servers;
    let mut report = servers.lint(&server.setup(), old_files);
    let positions: Vec<Positions> = parts.iter().map(|part| Positions::new(&part.text)).collect();
    let place = |file: usize, location: Location| place_of(&parts[file], &positions[file], location);

    let mut exit = Exit::Clean;
    for (index, file) in report.files.iter().enumerate() {
        for problem in file.problems.iter().filter(|problem| problem.severity == Severity::Error) {
            terminal::complain(&format!("{}: {}", place(index, problem.location), problem.message));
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

    let row = |revision: &Revision| {
        report.files.get(revision.new)?.crds.iter().find(|crd| crd.name == revision.name)
    };
    report.revisions.retain(|revision| row(revision).is_none_or(|crd| !policy.skips("", &crd.kind)));
    let style = Style::of_stdout(options.output);
    for revision in &mut report.revisions {
        let start = row(revision).map_or_else(
            || Place::of_file(&parts[revision.old].start.file),
            |crd| place(revision.new, crd.location),
        );
        let found = revision.findings.iter().map(|own| Finding {
            details: own.proof.as_ref().map(details).unwrap_or_default(),
            ..Finding::of(policy, place(own.file, own.diagnostic.location), &own.diagnostic)
        });
        let undecided = revision
            .not_checked
            .iter()
            .map(|note| Finding::new(policy, start.clone(), (Code::NotModelled, Level::NotChecked), note));
        let findings = found.chain(undecided).collect();
        let kind = if style.format == Format::Json { DEFINITION } else { "CRD" };
        tally.add(
            style,
            &Entry {
                api_version: "apiextensions.k8s.io/v1",
                kind,
                name: &revision.name,
                findings,
                ..Entry::at(start)
            },
        );
        revision.findings.retain(|own| !policy.allows(own.diagnostic.code));
    }
    let mut printer = Printer::new(style, &[]);
    printer.print(&tally.text)?;
    let mut summary = tally.summary("", vec![heading(&report.revisions)], policy);
    let (breaking, warnings): (Vec<_>, Vec<_>) =
        report.revisions.iter().flat_map(|own| &own.findings).partition(|own| own.is_breaking());
    let undecided: usize = report.revisions.iter().map(|own| own.not_checked.len()).sum();
    summary.members.insert(
        "summary".into(),
        json!({"breaking": breaking.len(), "warnings": warnings.len(), "notChecked": undecided}),
    );
    printer.finish(&summary)?;
    Ok(tally.exit())
}

/// A location knows its line, so only that line is read.
fn place_of(part: &Part, positions: &Positions, location: Location) -> Place {
    let before = part.text.get(..positions.offset_of(location.from)).unwrap_or_default();
    let column = 1 + before.chars().rev().take_while(|character| *character != '\n').count();
    Place { line: location.line.max(1), column, ..part.start.clone() }
}
