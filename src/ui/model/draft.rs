//! The scenario that is kept between visits, and the one that a first visit starts with.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Notice, State};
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

/// The same server and schemas, with another manifest.
pub fn with_manifest(scenario: &Scenario, manifest: &str) -> Scenario {
    Scenario { manifest: manifest.into(), ..scenario.clone() }
}

pub fn encode(scenario: &Scenario) -> serde_json::Result<String> {
    serde_json::to_string(&Draft { format: FORMAT, scenario })
}

/// `None` for a draft that is damaged or of another format.
pub fn decode(text: &str) -> Option<Scenario> {
    let draft: Draft<Scenario> = serde_json::from_str(text).ok()?;
    (draft.format == FORMAT).then_some(draft.scenario)
}

impl State {
    /// Tabs may differ in their settings. Only a difference in text needs the user's choice.
    pub(super) fn receive_draft(&mut self, text: &str) {
        self.take_other_draft();
        let Some(theirs) = decode(text) else { return };
        let mut alike = theirs.clone();
        (alike.validation, alike.pinned) = (self.scenario.validation, self.scenario.pinned.clone());
        alike.set_setup(self.scenario.setup());
        if alike != *self.scenario {
            self.notify(Notice::DraftChangedElsewhere(Rc::new(theirs)));
        }
    }

    pub(super) fn settle_draft(&mut self, keep_mine: bool) {
        let Some(theirs) = self.take_other_draft() else { return };
        if keep_mine {
            self.keep_for_undo(theirs, "This tab has replaced the other tab's draft.".into());
            self.edited = true;
        } else {
            self.replace(Rc::unwrap_or_clone(theirs), "The other tab's draft has replaced this one.".into());
            self.given_manifest = Rc::default();
        }
    }

    fn take_other_draft(&mut self) -> Option<Rc<Scenario>> {
        let mut other = None;
        self.notices.retain(|notice| match notice {
            Notice::DraftChangedElsewhere(scenario) => other.replace(scenario.clone()).is_some(),
            _ => true,
        });
        other
    }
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
