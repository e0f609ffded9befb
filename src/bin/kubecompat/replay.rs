//! `kubecompat replay`.

use std::io::{self, BufRead, Write};

use kubecompat::scenario::replay;

use crate::releases::Embedded;
use crate::terminal::{self, Stdout};
use crate::{Exit, Outcome};

pub const EXAMPLES: &str = r#"Example:
  echo '{"release": "1.34", "steps": [{"method": "GET", "path": "/apis"}]}' | kubecompat replay"#;

/// A scenario that cannot run gets an empty list, so that the lines stay paired.
pub fn run() -> Outcome {
    let (mut releases, mut output, mut exit) = (Embedded::default(), Stdout::default(), Exit::Clean);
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
