//! The scenario that is kept between visits, and the one that a first visit starts with.

use serde::{Deserialize, Serialize};

use crate::scenario::{Flags, Scenario, Validation};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Draft<S> {
    format: u32,
    scenario: S,
}

pub fn example() -> Scenario {
    let mut flags = Flags::default();
    flags.set_emulated_version(Some("1.32"));
    Scenario {
        release: "1.34".to_owned(),
        flags,
        validation: Validation::Strict,
        manifest: include_str!("example.yaml").to_owned(),
        ..Scenario::default()
    }
}

pub fn encode(scenario: &Scenario) -> serde_json::Result<String> {
    serde_json::to_string(&Draft { format: FORMAT, scenario })
}

/// `None` for a draft that is damaged or of another format.
pub fn decode(text: &str) -> Option<Scenario> {
    let draft: Draft<Scenario> = serde_json::from_str(text).ok()?;
    (draft.format == FORMAT).then_some(draft.scenario)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = include_str!("../../../tests/fixtures/draft-1.json");

    #[test]
    fn a_draft_of_format_1_still_opens() {
        let scenario = decode(FORMAT_1).unwrap();
        assert_eq!(scenario.release, "1.33");
        assert_eq!(scenario.flags.emulated_version(), Some("1.31"));
        assert_eq!(scenario.validation, Validation::Warn);
        assert!(scenario.manifest.contains("saved-earlier"));
    }

    #[test]
    fn a_draft_round_trips() {
        assert_eq!(decode(&encode(&example()).unwrap()), Some(example()));
    }

    #[test]
    fn other_drafts_are_refused() {
        assert_eq!(decode(&FORMAT_1.replace("\"format\": 1", "\"format\": 2")), None);
        assert_eq!(decode("{\"format\": 1"), None);
    }
}
