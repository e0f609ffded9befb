//! `kubecompat check`.

mod pool;
pub mod report;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use kubecompat_analysis::Analyzer;
use kubecompat_analysis::check::Checker;
use kubecompat_scenario::Validation;
use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::schemas::SchemaFile;
use report::{Format, Report, Style};

use crate::input::{self, Part, Place};
use crate::terminal::{self, Palette, Progress, Stdout};
use crate::{CommandResult, Exit, server};

pub const EXAMPLES: &str = "\
Examples:
  kubecompat check --release 1.25 manifests/
  helm template shop ./chart | kubecompat check --emulated-version 1.32 -
  kubecompat check --crd crds/ --validate strict -o json app.yaml";

#[derive(clap::Args)]
pub struct Options {
    /// Files, directories of .yaml, .yml and .json files, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
    /// What the server does about unknown and duplicate fields
    #[arg(long, value_name = "MODE", ignore_case = true, default_value = "warn")]
    validate: Mode,
    /// CustomResourceDefinitions to serve: a file or a directory. May be repeated
    #[arg(long, value_name = "PATH")]
    crd: Vec<PathBuf>,
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    server: server::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    #[value(alias = "true")]
    Strict,
    Warn,
    #[value(alias = "false")]
    Ignore,
}

fn schema_files(parts: &[Part]) -> Vec<SchemaFile> {
    parts
        .iter()
        .map(|part| SchemaFile { name: part.file.to_string(), text: part.text.as_str().into() })
        .collect()
}

pub fn run(options: &Options) -> CommandResult {
    let schema_paths = options.crd.iter().flat_map(|path| input::files(path));
    let schemas = schema_paths.map(|path| input::read_whole(&path?)).collect::<Result<Vec<Part>, _>>()?;
    let validation = match options.validate {
        Mode::Strict => Validation::Strict,
        Mode::Warn => Validation::Warn,
        Mode::Ignore => Validation::Ignore,
    };
    let mut first = options.server.start(&schema_files(&schemas))?;
    if !schemas_are_sound(&mut first.analyzer, options, &schemas) {
        return Ok(Exit::Trouble);
    }
    let style = Style { format: options.output, palette: Palette::of(&io::stdout()) };
    let (mut total, progress) = (Report::default(), Progress::start());
    let mut take = |report: Report| {
        if !report.text.is_empty() {
            let opening =
                if total.has_text { style.separator().into() } else { style.opening(&options.server) };
            progress.make_way(|| Stdout::default().write_all((opening + &report.text).as_bytes()))?;
        }
        total.absorb(report);
        progress.show(total.objects());
        Ok(())
    };
    pool::check_all(&options.paths, &Checker { cluster: first.cluster, validation }, style, &mut take)?;
    progress.finish();
    if total.objects() == 0 && total.exit() == Exit::Clean {
        return Err(io::Error::other("the input holds no object"));
    }
    let opening = if total.has_text { String::new() } else { style.opening(&options.server) };
    Stdout::default().write_all((opening + &style.closing(&total, &options.server.title())).as_bytes())?;
    Ok(total.exit())
}

/// Without a CRD its objects would pass as not checked, so one that is refused ends the run.
fn schemas_are_sound(analyzer: &mut Analyzer, options: &Options, schemas: &[Part]) -> bool {
    let (report, mut are_sound) = (analyzer.servers.schemas_findings(&options.server.setup()), true);
    let style = Style { format: Format::Text, palette: Palette::of(&io::stderr()) };
    let mut tell = |place: &Place, is_error, message: &str| {
        terminal::to_stderr(&style.line(place, if is_error { "error" } else { "warning" }, message));
        are_sound &= !is_error;
    };
    for (file, part) in report.files.iter().zip(schemas) {
        if part.text.trim().is_empty() {
            tell(&Place { file: part.file.clone(), line: 0, column: 0 }, true, "the file is empty");
        }
        let (positions, mut places) = (Positions::new(&part.text), part.places());
        for problem in &file.problems {
            let place = places.of(positions.offset_of(problem.location.from));
            tell(&place, problem.severity == Severity::Error, &problem.message);
        }
    }
    are_sound
}
