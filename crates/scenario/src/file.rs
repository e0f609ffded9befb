//! A scenario as a file, which is also what a shared link holds.

use serde::{Deserialize, Serialize};

use crate::Scenario;

pub const FILE_NAME: &str = "scenario.kubecompat.json";
/// Also the most that a link may decompress to.
pub const MAX_BYTES: usize = 16 << 20;
const MOST_STEPS: usize = 1000;
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File<S> {
    format: u32,
    scenario: S,
}

/// Why a link or a file does not open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenError {
    LaterFormat,
    Damaged,
    TooLarge,
}

impl OpenError {
    /// `what` is "link" or "file".
    pub fn message(self, what: &str) -> String {
        let why = match self {
            Self::LaterFormat => {
                " was made by a later kubecompat. Reload the page, or open it where it was made."
            }
            Self::Damaged if what == "link" => " is damaged. It may have been cut short when it was copied.",
            Self::Damaged => " is damaged, or is not a kubecompat scenario.",
            Self::TooLarge => " holds more than 16 MiB or 1,000 steps, which are the limits.",
        };
        ["This ", what, why].concat()
    }
}

pub fn encode(scenario: &Scenario) -> String {
    serde_json::to_string(&File { format: FORMAT, scenario }).unwrap_or_default()
}

pub fn decode(text: &str) -> Result<Scenario, OpenError> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    if text.len() > MAX_BYTES {
        return Err(OpenError::TooLarge);
    }
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str(text) {
        Ok(Header { format: FORMAT }) => {
            let File::<Scenario> { scenario, .. } =
                serde_json::from_str(text).map_err(|_| OpenError::Damaged)?;
            if scenario.steps.len() > MOST_STEPS { Err(OpenError::TooLarge) } else { Ok(scenario) }
        }
        Ok(Header { format }) if format > FORMAT => Err(OpenError::LaterFormat),
        _ => Err(OpenError::Damaged),
    }
}
