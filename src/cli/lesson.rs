//! `kubecompat lesson check`.

use std::io::{self, Write};
use std::path::PathBuf;

use kubecompat_analysis::Analyzer;
use kubecompat_scenario::lesson::{self, LessonError};
use kubecompat_scenario::report::counted;

use crate::terminal::{BOLD, Palette, Stdout, printable};
use crate::{CommandResult, Exit, input, releases};

const EXAMPLES: &str = "\
Examples:
  kubecompat lesson check workshop.yaml

Exit status:
  0  all that the lesson says is so
  1  at least one fault
  2  a wrong call, or a file that is no lesson";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Try every claim, choice, solution and server of a lesson, and name the line of each fault
    #[command(after_help = EXAMPLES)]
    Check {
        /// The lesson, or - for standard input
        file: PathBuf,
    },
}

pub fn run(Command::Check { file }: &Command) -> CommandResult {
    let part = input::read_whole(file)?;
    let placed =
        |LessonError { line, message }: &LessonError| format!("{}:{line}: {message}", part.start.file);
    let lesson = lesson::read(&part.text).map_err(|error| io::Error::other(placed(&error)))?;
    let mut analyzer = Analyzer::default();
    for release in lesson.releases() {
        if analyzer.servers.release(&release).is_none() {
            analyzer.load_release(releases::json(&release)?).map_err(io::Error::other)?;
        }
    }
    let faults = analyzer.review(&lesson).ok_or_else(|| io::Error::other("a release is not loaded"))?;
    let mut output = Stdout::default();
    for fault in &faults {
        writeln!(output, "{}", printable(&placed(fault)))?;
    }
    let count = if faults.is_empty() { "No fault".into() } else { counted(faults.len(), "fault") };
    let headline = format!("{count} in {}.", counted(lesson.steps.len(), "step"));
    writeln!(output, "{}", Palette::of(&io::stdout()).paint(BOLD, &headline))?;
    Ok(if faults.is_empty() { Exit::Clean } else { Exit::Findings })
}
