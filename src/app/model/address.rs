//! The address bar: opening links, and the link that stands for the state.

use std::rc::Rc;

use kubecompat_scenario::link::Link;
use kubecompat_scenario::look::Look;
use kubecompat_scenario::{Flags, Scenario, Setup};

use super::undo::Replaced;
use super::workspace::{DRAFT, Origin};
use super::{Notice, State, draft};

impl State {
    /// It holds no text, but for that of a shared scenario or a lesson as it was opened.
    pub fn address(&self) -> Link {
        if let Some(lesson) = &self.lesson {
            return lesson.link(self.look());
        }
        let (workspace, look) = (&self.workspace, self.look());
        let controlled = |setup: &Setup| Setup {
            release: setup.release.clone(),
            flags: setup.flags.controlled(),
            ..Setup::default()
        };
        let link = if workspace.origin == Origin::Link {
            let shared = draft::with_settings_of(&workspace.scenario, &workspace.opened);
            Link::to_scenario(Scenario { flags: shared.flags.controlled(), ..shared }, look)
        } else {
            Link::to_settings(&workspace.scenario, look)
        };
        Link { restart: workspace.scenario.restart_at(self.step).map(controlled), ..link }
    }

    /// What the browser's history keeps beside the address, so that Back leads to the same workspace.
    pub fn place(&self) -> Option<u32> {
        (self.lesson.is_none() && !self.shows_links_settings()).then_some(self.workspace.id)
    }

    /// What a field's link starts from. It leaves out the draft's text, and has the server that is on screen.
    pub fn link_to_schemas(&self) -> Link {
        let look = self.look_at_schemas();
        match self.workspace.origin {
            Origin::Link => Link { look, ..self.address() },
            Origin::Lesson(..) => Link::to_scenario(Scenario::clone(&self.workspace.opened), look),
            Origin::Draft | Origin::File => {
                let Setup { release, flags, .. } = self.setup();
                let look = Look { step: None, ..look };
                Link { release: Some(release), flags: flags.controlled(), look, ..Link::default() }
            }
        }
    }

    /// `place` is set where Back, Forward or a reload has led here.
    pub(super) fn open_fragment(&mut self, fragment: &str, place: Option<u32>) {
        self.navigations = self.navigations.wrapping_add(1);
        match Link::parse(fragment) {
            Some(Ok(link)) => self.open_link(link, place),
            Some(Err(error)) => self.notify(Notice::NotOpened(error.message("link"))),
            None if fragment.is_empty() => {
                self.end_visit();
                self.return_settings();
            }
            None => {}
        }
    }

    fn open_link(&mut self, mut link: Link, place: Option<u32>) {
        self.forget_errors();
        match link.lesson.take() {
            Some(lesson) => {
                self.open_lesson(lesson.source, lesson.index, lesson.has_look.then(|| link.look.clone()))
            }
            None => self.open_workspace(&link, place),
        }
        link.mistakes.into_iter().for_each(|mistake| self.notify(Notice::NotOpened(mistake)));
    }

    fn open_workspace(&mut self, link: &Link, place: Option<u32>) {
        (self.lesson, self.presenting) = (None, false);
        let is_return = place.is_some_and(|id| self.enter(id));
        let is_open = |scenario| {
            self.workspace.origin == Origin::Link
                && draft::with_settings_of(scenario, &self.workspace.opened) == *scenario
        };
        match &link.scenario {
            // Settings that are edited in the address keep what the user has typed.
            Some(scenario) if is_return || is_open(scenario) => {
                Rc::make_mut(&mut self.workspace.scenario).components = scenario.components.clone()
            }
            Some(scenario) => self.enter_new(Origin::Link, scenario.clone()),
            None if is_return => {}
            None => self.end_visit(),
        }
        // Back among settings that are not the draft's own makes them no more so.
        let is_foreign = self.workspace.id == DRAFT && (!is_return || self.shows_links_settings());
        self.return_settings();
        self.untried.clear();
        let is_left_server =
            |before: &Scenario| with_settings(before, link, false, None).setup() == before.setup();
        let has_other_server = !is_left_server(&self.workspace.scenario);
        if is_return
            && has_other_server
            && self.workspace.replaced.last().and_then(Replaced::server_alone).is_some_and(is_left_server)
        {
            self.undo();
        }
        // Settings alone are those of the first server.
        let step = link.look.step.or(link.scenario.is_none().then_some(0));
        let before = self.workspace.scenario.clone();
        self.workspace.scenario = Rc::new(with_settings(&before, link, is_foreign, step));
        if link.release.is_none() && !link.flags.0.is_empty() {
            self.seek_release();
        }
        if self.workspace.id == DRAFT && self.workspace.scenario != before {
            let has_own = self.saving.exists || self.saving.edited;
            self.saving.own_settings = (is_foreign && has_own).then_some(before);
            self.saving.edited |= has_own && !is_foreign;
        }
        self.look_at(link.look.clone());
        self.step = step.filter(|_| !self.workspace.scenario.steps.is_empty());
    }
}

/// Somebody else's link knows nothing of the draft's pasted flags and restarts.
fn with_settings(before: &Scenario, link: &Link, is_foreign: bool, step: Option<usize>) -> Scenario {
    let mut scenario =
        Scenario { validation: link.validation.unwrap_or(before.validation), ..before.clone() };
    if link.release.is_some() || !link.flags.0.is_empty() {
        scenario.release = link.release.clone().unwrap_or(scenario.release);
        scenario.flags = with_controlled(&before.flags, &link.flags);
        if is_foreign && scenario.setup() != before.setup() {
            scenario.flags = link.flags.clone();
        }
    }
    if let Some((own, named)) = before.restart_at(step).zip(link.restart.as_ref()).filter(|_| !is_foreign) {
        let flags = with_controlled(&own.flags, &named.flags);
        scenario.set_setup_at(step, Setup { release: named.release.clone(), flags, ..own.clone() });
    }
    scenario
}

/// Links leave out the flags that change no result, so those stay as they were pasted.
fn with_controlled(flags: &Flags, controlled: &Flags) -> Flags {
    let old = flags.controlled();
    let is_same_emulation = old.sole_emulated_version().is_some()
        && old.sole_emulated_version() == controlled.sole_emulated_version();
    // A link spells the emulated version in one way, whichever way it was typed.
    let is_emulation = |flag: &String| {
        is_same_emulation
            && old.besides_emulation().chain(controlled.besides_emulation()).all(|other| other != flag)
    };
    let stays = |flag: &&String| !old.0.contains(flag) || controlled.0.contains(flag) || is_emulation(flag);
    let kept: Vec<String> = flags.0.iter().filter(stays).cloned().collect();
    let added =
        controlled.0.iter().filter(|flag| !kept.contains(flag) && !is_emulation(flag)).cloned().collect();
    Flags([kept, added].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::*;
    use crate::model::{Action, StepAction, View};
    use kubecompat_scenario::steps::Step;

    #[test]
    fn the_address_has_no_text_and_no_private_flags_and_back_keeps_both() {
        let line = "--etcd-servers=https://etcd --emulated-version=1.33";
        let mut state = after([typed("mine"), Action::TypeFlags(line.into())]);
        let release = &state.workspace.scenario.release;
        assert_eq!(
            state.address().to_fragment(),
            format!("#v=1&release={release}&emulate=1.33&validation=Strict&view=object")
        );
        let back = entry(&state);
        state.apply(Action::Emulate(None));
        state.apply(back);
        let draft = state.draft().unwrap();
        assert_eq!((&draft.flags, draft.manifest.as_str()), (&Flags::from_command_line(line), "mine"));
    }

    #[test]
    fn back_undoes_a_change_to_a_restarts_server() {
        let mut state = after([Action::Steps(StepAction::Add(Step::Restart(draft::example().setup())))]);
        let (back, before) = (entry(&state), state.workspace.scenario.clone());
        state.apply(Action::PickRelease("1.25".into()));
        state.apply(back);
        assert_eq!(state.workspace.scenario, before);
    }

    #[test]
    fn other_settings_in_the_address_of_a_shared_scenario_change_only_those() {
        let state = after([shared("theirs", "1.30"), typed("changed"), shared("theirs", "1.29")]);
        assert_eq!((state.workspace.scenario.release.as_str(), manifest(&state)), ("1.29", "changed"));
        assert_eq!(state.address().scenario.unwrap().manifest, "theirs");
        assert_eq!(state.link_to_schemas().scenario.unwrap().manifest, "theirs");
    }

    #[test]
    fn back_from_a_rehearsal_undoes_all_of_it() {
        let mut state = after([Action::TypeFlags("--etcd-servers=a --feature-gates=A=true".into())]);
        let (back, before) = (entry(&state), state.draft());
        state.apply(Action::Steps(StepAction::Rehearse(
            Setup::default(),
            Step::templates(&Setup::default()).into(),
        )));
        state.apply(back);
        assert_eq!((state.draft(), state.workspace.replaced.len()), (before, 0));
    }

    #[test]
    fn back_in_an_idle_tab_saves_nothing() {
        let theirs =
            Scenario { flags: Flags::from_command_line("--feature-gates=A=true"), ..draft::example() };
        let back = entry(&after([]));
        assert_eq!(
            after([Action::ReceiveDraft(kubecompat_scenario::file::encode(&theirs)), back]).draft(),
            None
        );
    }

    #[test]
    fn a_lessons_address_keeps_another_view_and_no_address_is_the_draft() {
        let mut state = after([]);
        open_lesson(&mut state);
        state.apply(Action::ShowView(View::Discovery));
        let mut reloaded = after([entry(&state)]);
        read_lesson(&mut reloaded);
        assert_eq!((reloaded.view, reloaded.address()), (View::Discovery, state.address()));
        reloaded.apply(link(""));
        assert_eq!(reloaded.workspace.id, DRAFT);
    }

    #[test]
    fn an_error_goes_when_the_next_link_opens() {
        assert_eq!(after([link("v=1&s=cut")]).notices.len(), 1);
        assert_eq!(after([link("v=1&s=cut"), link("v=1&release=1.30")]).notices, []);
    }
}
