//! The command line. `docs/command-line.md` is its manual.

mod browse;
mod check;
mod convert;
mod diff;
mod input;
mod lesson;
mod lint;
mod output;
mod plan;
mod policy;
mod pool;
mod releases;
mod replay;
mod schemas;
mod server;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

const EXIT_STATUS: &str = "\
Exit status:
  0  clean
  1  an object is refused or loses a field
  2  a wrong call, or input that cannot be read";

/// What a Kubernetes API server would answer, at any recorded release
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
enum Command {
    /// Say which objects a server refuses, and which fields it drops
    #[command(after_help = [check::EXAMPLES, EXIT_STATUS].join("\n\n"))]
    Check(check::Options),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print a manifest in another API version, without defaults and with its comments
    #[command(after_help = [convert::EXAMPLES, EXIT_STATUS].join("\n\n"))]
    Convert(convert::Options),
    /// Say whether a later render of a chart can be applied over an earlier one
    #[command(after_help = [diff::EXAMPLES, EXIT_STATUS].join("\n\n"))]
    Diff(diff::Options),
    /// List the resources that a server serves, and why it does not serve the rest
    #[command(after_help = browse::DISCOVERY_EXAMPLES)]
    Discovery(server::Options),
    /// List the fields of a resource, and say which are inert
    #[command(after_help = browse::EXPLAIN_EXAMPLES)]
    Explain(browse::ExplainOptions),
    /// Check a lesson of your own
    #[command(subcommand)]
    Lesson(lesson::Command),
    /// Say what a later revision of a CustomResourceDefinition breaks
    #[command(after_help = lint::EXAMPLES)]
    Lint(lint::Options),
    /// Print the stages of an upgrade or a rollback, and what each does to the objects
    #[command(after_help = plan::EXAMPLES)]
    Plan(plan::Options),
    /// Read one JSON scenario a line from standard input, and print each one's replies on a line
    #[command(after_help = replay::EXAMPLES)]
    Replay(replay::Options),
}

/// Worse is greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    #[default]
    Clean = 0,
    Findings = 1,
    Trouble = 2,
}

/// The error is for standard error.
type CommandResult = io::Result<Exit>;

// Objects are trees of small allocations, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Check(options) => check::run(&options),
        Command::Completions { shell } => {
            clap_complete::generate(
                shell,
                &mut Command::command(),
                "kubecompat",
                &mut terminal::Stdout::default(),
            );
            Ok(Exit::Clean)
        }
        Command::Diff(options) => diff::run(&options),
        Command::Plan(options) => plan::run(&options),
        Command::Convert(options) => convert::run(&options),
        Command::Discovery(options) => browse::discovery(&options),
        Command::Explain(options) => browse::explain(&options),
        Command::Lesson(command) => lesson::run(&command),
        Command::Lint(options) => lint::run(&options),
        Command::Replay(options) => replay::run(&options),
    };
    let exit = result.unwrap_or_else(|error| {
        terminal::complain(&error.to_string());
        Exit::Trouble
    });
    ExitCode::from(exit as u8)
}
