//! The scenario that is kept between visits, and the one that a first visit starts with.

use std::rc::Rc;

use super::{Notice, State};
use crate::scenario::{Flags, Scenario, Validation, file, offered};

pub fn example() -> Scenario {
    let mut flags = Flags::default();
    let two_back = offered::recorded().next().and_then(|newest| newest.emulates.get(1));
    flags.set_emulated_version(two_back.map(String::as_str));
    Scenario {
        release: offered::newest().to_owned(),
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

/// `scenario`, with the first server and the validation mode of `source`.
pub fn with_settings_of(source: &Scenario, scenario: &Scenario) -> Scenario {
    let mut scenario = Scenario { validation: source.validation, ..scenario.clone() };
    scenario.set_setup(source.setup());
    scenario
}

impl State {
    /// What is to be saved, if anything.
    pub fn draft(&self) -> Option<Rc<Scenario>> {
        let is_own = self.visit.is_none() && self.embed.is_none();
        (self.edited && is_own && !self.is_draft_disputed()).then(|| self.scenario.clone())
    }

    /// Tabs may differ in their settings. Only a difference in text needs the user's choice.
    pub(super) fn receive_draft(&mut self, text: &str) {
        let was_disputed = self.take_other_draft().is_some();
        let Ok(theirs) = file::decode(text) else { return };
        let own = self.visit.as_ref().map_or(&self.scenario, |visit| &visit.own);
        let differs = Scenario { pinned: own.pinned.clone(), ..with_settings_of(own, &theirs) } != **own;
        if let (Some(visit), false) = (&mut self.visit, was_disputed) {
            visit.own = Rc::new(theirs);
        } else if differs {
            self.notify(Notice::DraftChangedElsewhere(Rc::new(theirs)));
        }
    }

    pub(super) fn settle_draft(&mut self, keep_mine: bool) {
        let Some(theirs) = self.take_other_draft() else { return };
        self.end_visit();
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
        let scenario = State::restored(Some(FORMAT_1)).scenario;
        assert_eq!(scenario.release, "1.33");
        assert_eq!(scenario.flags.emulated_version(), Some("1.31"));
        assert_eq!(scenario.validation, Validation::Warn);
        assert!(scenario.manifest.contains("saved-earlier"));
    }

    #[test]
    fn other_drafts_give_way_to_the_example_and_say_so() {
        for text in [&FORMAT_1.replace("\"format\": 1", "\"format\": 2"), "{\"format\": 1"] {
            let state = State::restored(Some(text));
            assert_eq!((&*state.scenario, state.draft()), (&example(), None));
            assert_eq!(state.notices, [Notice::DraftUnreadable]);
        }
    }
}
