//! The address bar: opening links, and the link that stands for the state.

use std::rc::Rc;

use super::{LessonAction, Notice, SchemaOptions, State, draft};
use crate::scenario::link::{Field, Link, View};
use crate::scenario::question::SchemaQuery;
use crate::scenario::{Flags, Scenario, file};

/// A shared scenario or a lesson is on screen. Nothing is saved meanwhile.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    /// The user's own scenario, set aside.
    pub own: Rc<Scenario>,
    /// As the link gave it. `None` for a lesson.
    pub shared: Option<Rc<Scenario>>,
}

impl State {
    /// It holds no text, but for that of a shared scenario as it was opened.
    pub fn address(&self) -> Link {
        if let Some(lesson) = &self.lesson {
            return Link { lesson: lesson.id.clone(), step: Some(lesson.index), ..Link::default() };
        }
        let shared = self.visit.as_ref().and_then(|visit| visit.shared.as_deref());
        Link {
            scenario: shared.map(|shared| draft::with_settings_of(&self.scenario, shared)).map(
                |mut shared| {
                    shared.flags = shared.flags.controlled();
                    shared
                },
            ),
            step: (!self.scenario.steps.is_empty()).then(|| self.chosen_step()),
            ..Link::to_settings(&self.scenario, self.view)
        }
    }

    pub fn link_to(&self, field: Field) -> Link {
        let setup = self.setup();
        Link {
            release: Some(setup.release),
            flags: setup.flags,
            view: View::OpenApi,
            field: Some(field),
            ..Link::default()
        }
    }

    pub(super) fn open_fragment(&mut self, fragment: &str) {
        self.navigations = self.navigations.wrapping_add(1);
        match Link::parse(fragment) {
            Some(Ok(link)) => self.open_link(link),
            Some(Err(error)) => self.notify(Notice::NotOpened(error.message("link"))),
            None => {}
        }
    }

    pub(super) fn open_scenario_file(&mut self, text: &str) {
        self.menu = None;
        match file::decode(text) {
            Ok(scenario) => {
                self.end_visit();
                self.replace(scenario, "The file has replaced your work.".into());
            }
            Err(error) => self.notify(Notice::NotOpened(error.message("file"))),
        }
    }

    fn open_link(&mut self, mut link: Link) {
        // A step alone is one of a lesson that came as a file.
        let is_step_alone = link.step.is_some() && link == Link { step: link.step, ..Link::default() };
        if link.lesson.is_some() || (is_step_alone && self.lesson.is_some()) {
            return self.apply_to_lesson(LessonAction::Open(link.lesson, link.step.unwrap_or(0)));
        }
        let is_shared = link.scenario.is_some();
        match link.scenario.take() {
            Some(scenario) => self.open_shared(scenario),
            None => self.end_visit(),
        }
        self.edited = false;
        self.untried.clear();
        let names_only_flags = link.release.is_none() && !link.flags.0.is_empty();
        let scenario = Rc::make_mut(&mut self.scenario);
        scenario.validation = link.validation.unwrap_or(scenario.validation);
        if link.release.is_some() || !link.flags.0.is_empty() {
            scenario.release = link.release.unwrap_or(scenario.release.clone());
            scenario.flags = with_controlled(&scenario.flags, link.flags);
        }
        if names_only_flags {
            self.seek_release();
        }
        // Settings alone are those of the first server.
        self.step = link.step.or((!is_shared).then_some(0));
        self.show(link.view);
        if let Some(field) = link.field {
            let ancestors = field.path.match_indices('.').filter_map(|(end, _)| field.path.get(..end));
            let expanded = ancestors.map(str::to_owned).collect();
            let query =
                SchemaQuery { api_version: Some(field.api_version), expanded, ..SchemaQuery::default() };
            self.schema = SchemaOptions { query, target: Some(field.path), raw: None };
        }
    }

    fn open_shared(&mut self, scenario: Scenario) {
        let open = self.visit.as_ref().and_then(|visit| visit.shared.as_deref());
        // Back and Forward within one shared scenario keep what the user has typed.
        if open.is_some_and(|open| draft::with_settings_of(&scenario, open) == scenario) {
            Rc::make_mut(&mut self.scenario).components = scenario.components;
        } else {
            let scenario = Rc::new(scenario);
            self.begin_visit(scenario.clone(), Some(scenario));
            self.lesson = None;
        }
    }

    pub(super) fn begin_visit(&mut self, scenario: Rc<Scenario>, shared: Option<Rc<Scenario>>) {
        let own = self.take_own().unwrap_or_else(|| self.scenario.clone());
        self.visit = Some(Visit { own, shared });
        self.given_manifest = scenario.manifest.as_str().into();
        self.load(scenario);
    }

    pub(super) fn end_visit(&mut self) {
        self.lesson = None;
        self.presenting = false;
        if let Some(own) = self.take_own() {
            self.given_manifest = draft::example().manifest.into();
            self.load(own);
        }
    }

    /// What is on screen becomes the draft.
    pub(super) fn adopt_visit(&mut self) {
        let visited = Scenario::clone(&self.scenario);
        if let Some(visit) = &mut self.visit {
            visit.shared = None;
        }
        self.end_visit();
        self.replace(visited, "The shared scenario has replaced your draft.".into());
        self.given_manifest = Rc::default();
    }

    fn take_own(&mut self) -> Option<Rc<Scenario>> {
        let Visit { own, shared } = self.visit.take()?;
        let is_changed = |shared: Rc<Scenario>| draft::with_settings_of(&shared, &self.scenario) != *shared;
        if self.embed.is_none() && shared.is_some_and(is_changed) {
            self.keep_for_undo(
                self.scenario.clone(),
                "Your changes to the shared scenario were not saved.".into(),
            );
        }
        self.edited = false;
        Some(own)
    }
}

/// Links leave out the flags that have no control, so those stay as they were pasted.
fn with_controlled(flags: &Flags, controlled: Flags) -> Flags {
    let old = flags.controlled().0;
    let stays = |flag: &&String| !old.contains(flag) || controlled.0.contains(flag);
    let kept: Vec<String> = flags.0.iter().filter(stays).cloned().collect();
    let added = controlled.0.iter().filter(|flag| !kept.contains(flag)).cloned().collect();
    Flags([kept, added].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::model::{Action, after};

    fn typed(text: &str) -> Action {
        Action::EditManifest(text.into())
    }

    fn shared(manifest: &str, release: &str) -> Action {
        let scenario = Scenario { release: release.into(), manifest: manifest.into(), ..Scenario::default() };
        Action::OpenLink(Link { scenario: Some(scenario), ..Link::default() }.to_fragment())
    }

    #[test]
    fn the_address_has_no_text_and_no_private_flags_and_back_keeps_both() {
        let flags = Flags::from_command_line("--etcd-servers=https://etcd --emulated-version=1.33");
        let mut state = after([typed("mine"), Action::SetFlags(flags.clone())]);
        let address = state.address().to_fragment();
        assert_eq!(
            address,
            format!("#v=1&release={}&emulate=1.33&validation=Strict&view=object", state.scenario.release)
        );
        state.apply(Action::Emulate(None));
        state.apply(Action::OpenLink(address));
        assert_eq!((&state.scenario.flags, state.scenario.manifest.as_str()), (&flags, "mine"));
    }

    #[test]
    fn a_shared_scenario_is_never_saved_unasked() {
        let mut state = after([typed("mine"), shared("theirs", "1.30"), typed("changed")]);
        assert_eq!(state.draft(), None);
        state.apply(Action::EndVisit);
        assert_eq!(state.scenario.manifest, "mine");
        state.apply(Action::Undo);
        assert_eq!(state.scenario.manifest, "changed");
    }

    #[test]
    fn a_shared_scenario_that_becomes_the_draft_can_be_undone() {
        let mut state = after([typed("mine"), shared("theirs", "1.30"), Action::AdoptVisit]);
        assert_eq!(state.draft().unwrap().manifest, "theirs");
        state.apply(Action::Undo);
        assert_eq!(state.draft().unwrap().manifest, "mine");
    }

    #[test]
    fn back_within_a_shared_scenario_changes_only_its_settings() {
        let state = after([shared("theirs", "1.30"), typed("changed"), shared("theirs", "1.29")]);
        assert_eq!((state.scenario.release.as_str(), state.scenario.manifest.as_str()), ("1.29", "changed"));
        assert_eq!(state.address().scenario.unwrap().manifest, "theirs");
    }
}
