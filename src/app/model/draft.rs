//! The scenario that is kept between visits, and the one that a first visit starts with.

use std::rc::Rc;

use kubecompat_scenario::{Flags, Scenario, Validation, file, offered};

use super::State;
use super::undo::Replaced;
use super::workspace::{DRAFT, Origin, Workspace};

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
    Scenario { manifest: manifest.into(), stored: false, ..scenario.clone() }
}

/// `scenario`, with the first server and the validation mode of `source`.
pub fn with_settings_of(source: &Scenario, scenario: &Scenario) -> Scenario {
    let mut scenario = Scenario { validation: source.validation, ..scenario.clone() };
    scenario.set_setup(source.setup());
    scenario
}

/// How this tab's draft stands to the saved one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Saving {
    /// A draft was saved when this tab opened, or has been since.
    pub exists: bool,
    /// The user has changed it in this tab. Until then the saved one is left alone.
    pub edited: bool,
    /// While a link's settings are on screen, a scenario with the draft's own.
    pub own_settings: Option<Rc<Scenario>>,
    /// Another tab has saved other text. This one saves nothing until the user chooses.
    pub rival: Option<Rc<Scenario>>,
}

impl State {
    /// What is to be saved, if anything.
    pub fn draft(&self) -> Option<Rc<Scenario>> {
        self.own_draft().filter(|_| self.saving.edited && self.embed.is_none())
    }

    fn own_draft(&self) -> Option<Rc<Scenario>> {
        let shown = &self.workspaces().find(|workspace| workspace.id == DRAFT)?.scenario;
        Some(
            self.saving
                .own_settings
                .as_ref()
                .map_or(shown.clone(), |own| Rc::new(with_settings_of(own, shown))),
        )
    }

    pub fn shows_links_settings(&self) -> bool {
        self.workspace.id == DRAFT && self.saving.own_settings.is_some()
    }

    /// Puts the draft's own settings in place of a link's.
    pub(super) fn return_settings(&mut self) {
        if let Some(own) = self.own_draft().filter(|_| self.shows_links_settings()) {
            (self.workspace.scenario, self.saving.own_settings) = (own, None);
            self.untried.clear();
        }
    }

    /// The settings on screen become the draft's.
    pub(super) fn keep_settings(&mut self) {
        let shown = Scenario::clone(&self.workspace.scenario);
        self.return_settings();
        self.replace(shown, "These settings have replaced the flags of your draft.");
    }

    pub(super) fn receive_draft(&mut self, text: &str) {
        let (Ok(theirs), Some(own)) = (file::decode(text), self.own_draft()) else { return };
        self.saving.exists = true;
        if self.saving.edited {
            // Tabs may differ in what one click sets. Anything else needs the user's choice.
            let would_lose = |own: &Scenario, next: &Scenario| {
                let mut workspace = Workspace::new(DRAFT, Origin::Draft, Scenario::default());
                workspace.scenario = Rc::new(own.clone());
                workspace.would_lose(next)
            };
            self.saving.rival =
                (would_lose(&own, &theirs) || would_lose(&theirs, &own)).then(|| Rc::new(theirs));
            return;
        }
        // The tab keeps the server that it shows.
        let (theirs, shown) = (Rc::new(theirs), self.draft_workspace().scenario.clone());
        let next = with_settings_of(&shown, &theirs);
        self.saving.own_settings = (next != *theirs).then_some(theirs);
        self.draft_workspace().scenario = Rc::new(next);
        if self.workspace.id == DRAFT {
            self.follow_change_from(&shown);
        }
    }

    pub(super) fn settle_draft(&mut self, keep_mine: bool) {
        let Some(theirs) = self.saving.rival.take() else { return };
        self.end_visit();
        self.return_settings();
        if keep_mine {
            let message = "This tab has replaced the other tab's draft.";
            self.workspace.replaced.push(Replaced::new(&theirs, &self.workspace.scenario, message));
        } else {
            self.replace(Rc::unwrap_or_clone(theirs), "The other tab's draft has replaced this one.");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::*;
    use crate::model::{Action, Notice, Start};

    const FORMAT_1: &str = include_str!("../../../tests/fixtures/draft-1.json");

    fn restored(draft: &str, fragment: &str) -> State {
        State::started(Start { draft: Some(draft), fragment, ..Start::default() })
    }

    #[test]
    fn a_draft_of_format_1_still_opens() {
        let scenario = restored(FORMAT_1, "").workspace.scenario;
        assert_eq!(scenario.release, "1.33");
        assert_eq!(scenario.flags.emulated_version(), Some("1.31"));
        assert_eq!(scenario.validation, Validation::Warn);
        assert!(scenario.manifest.contains("saved-earlier"));
    }

    #[test]
    fn other_drafts_give_way_to_the_example_and_say_so_until_it_is_changed() {
        for text in [&FORMAT_1.replace("\"format\": 1", "\"format\": 9"), "{\"format\": 1"] {
            let mut state = restored(text, "");
            assert_eq!((&*state.workspace.scenario, state.draft()), (&example(), None));
            assert_eq!(state.notices, [Notice::DraftUnreadable]);
            state.apply(typed("mine"));
            assert_eq!(state.notices, []);
        }
    }

    #[test]
    fn typing_under_a_links_settings_keeps_the_drafts_own() {
        let mut state = restored(FORMAT_1, "v=1&release=1.24&validation=Ignore");
        state.apply(typed("mine"));
        let expected = with_manifest(&file::decode(FORMAT_1).unwrap(), "mine");
        assert_eq!((state.setup().title().as_str(), &*state.draft().unwrap()), ("1.24", &expected));
        state.apply(Action::PickRelease("1.25".into()));
        assert_eq!(state.draft().unwrap().release, "1.25");
    }

    #[test]
    fn another_tab_never_replaces_text_of_a_draft_that_waits() {
        let theirs = file::encode(&with_manifest(&example(), "theirs"));
        let state = after([
            typed("mine"),
            shared("link", "1.30"),
            Action::ReceiveDraft(theirs.clone()),
            Action::EndVisit,
        ]);
        assert_eq!((manifest(&state), state.saving.rival.is_some()), ("mine", true));
        assert_eq!(manifest(&after([Action::ReceiveDraft(theirs)])), "theirs");
    }
}
