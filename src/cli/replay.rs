//! `kubecompat replay`.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use kubecompat_analysis::replay;

use crate::releases::{self, Embedded};
use crate::terminal::{self, Stdout};
use crate::{CommandResult, Exit};

pub const EXAMPLES: &str = r#"Example:
  echo '{"release": "1.36", "steps": [{"method": "GET", "path": "/apis"}]}' | kubecompat replay"#;

#[derive(clap::Args)]
pub struct Options {
    /// A release file, which answers for its version in place of ours; may be repeated
    #[arg(long, value_name = "FILE")]
    release_file: Vec<PathBuf>,
}

/// A scenario that cannot run gets an empty list, so that the lines stay paired.
pub fn run(options: &Options) -> CommandResult {
    let (mut releases, mut output, mut exit) = (Embedded::default(), Stdout::default(), Exit::Clean);
    for path in &options.release_file {
        releases.add(releases::read(path)?.1);
    }
    for (index, line) in io::stdin().lock().lines().enumerate() {
        let line = line?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let script = replay::Script::parse(line)
            .map_err(|error| error.to_string().replace(" at line 1 column ", " at column "));
        let replies = script
            .and_then(|script| {
                replay::run(&script, &mut |version| releases.get(version)).map_err(|error| error.to_string())
            })
            .unwrap_or_else(|error| {
                terminal::complain(&format!("line {}: {error}", index + 1));
                exit = Exit::Trouble;
                Vec::new()
            });
        output.write_all(format!("{}\n", serde_json::Value::from(replies)).as_bytes())?;
        if output.is_closed {
            break;
        }
    }
    Ok(exit)
}
