//! The command line.

mod releases;

use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use clap::Parser;
use kubecompat::scenario::replay;
use releases::Embedded;

/// What a Kubernetes API server would answer, at any recorded release.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Read one JSON scenario a line from standard input, and print each one's replies on a line
    Replay,
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Replay => replay_all(),
    };
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(2),
        Err(error) => {
            eprintln!("kubecompat: {error}");
            ExitCode::from(2)
        }
    }
}

/// Whether every scenario ran. One that cannot gets an empty list, so that the lines stay paired.
fn replay_all() -> io::Result<bool> {
    let (mut releases, mut output, mut all_ran) = (Embedded::default(), io::stdout().lock(), true);
    for (index, line) in io::stdin().lock().lines().enumerate() {
        let line = line?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let script = serde_json::from_str(line)
            .map_err(|error| error.to_string().replace(" at line 1 column ", " at column "));
        let replies = script
            .and_then(|script| replay::run(&script, &mut |version| releases.get(version)))
            .unwrap_or_else(|error| {
                eprintln!("kubecompat: line {}: {error}", index + 1);
                all_ran = false;
                Vec::new()
            });
        writeln!(output, "{}", serde_json::Value::from(replies))?;
    }
    Ok(all_ran)
}
