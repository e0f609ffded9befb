//! The draft, each shared scenario and each step of a lesson are workspaces. Nothing passes between them unasked.

use std::rc::Rc;

use kubecompat_scenario::Scenario;
use kubecompat_scenario::lesson::CheckResult;
use kubecompat_scenario::look::Look;
use serde::{Deserialize, Serialize};

use super::undo::Replaced;
use super::{State, draft};

pub const DRAFT: u32 = 0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    /// The browser's history and the editor's history know it by this.
    pub id: u32,
    pub origin: Origin,
    pub scenario: Rc<Scenario>,
    /// As it came. For the draft, the example.
    pub opened: Rc<Scenario>,
    /// What Undo brings back, the next last.
    pub replaced: Vec<Replaced>,
    /// The learner's answer to a prediction.
    pub choice: Option<usize>,
    /// One for each check of a lesson's step. Those of a prediction are for the step's own scenario.
    pub checked: Vec<CheckResult>,
    /// The last sample, proof or plan that the page supplied. Replacing it loses nothing.
    #[serde(skip)]
    pub given: Rc<Scenario>,
    /// What was on screen when it was left.
    #[serde(skip)]
    look: Look,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Draft,
    Link,
    File,
    /// The lesson's title, and the index of the step.
    Lesson(String, usize),
}

impl Workspace {
    pub fn new(id: u32, origin: Origin, opened: Scenario) -> Self {
        let opened = Rc::new(opened);
        Self {
            id,
            origin,
            scenario: opened.clone(),
            opened,
            replaced: Vec::new(),
            choice: None,
            checked: Vec::new(),
            given: Rc::default(),
            look: Look::default(),
        }
    }

    /// Whether the learner has made the fix that a lesson's step asks for.
    pub(super) fn is_fixed(&self) -> bool {
        matches!(self.checked.as_slice(), [CheckResult { holds: true, .. }])
    }

    /// Whether closing the tab would cost work that is more than an exercise.
    pub fn is_at_risk(&self) -> bool {
        self.id != DRAFT && self.holds_work() && !self.is_fixed()
    }

    /// Whether it has something of the user's that opening it again would not give.
    fn holds_work(&self) -> bool {
        !self.replaced.is_empty() || self.would_lose(&self.opened)
    }

    pub(super) fn is_worth_keeping(&self) -> bool {
        let is_lesson_step = matches!(self.origin, Origin::Lesson(..));
        self.id == DRAFT
            || self.holds_work()
            || self.choice.is_some()
            || (is_lesson_step && self.scenario != self.opened)
    }
}

impl State {
    pub fn workspaces(&self) -> impl DoubleEndedIterator<Item = &Workspace> {
        self.parked.iter().chain([&self.workspace])
    }

    pub(super) fn draft_workspace(&mut self) -> &mut Workspace {
        self.parked.iter_mut().find(|parked| parked.id == DRAFT).unwrap_or(&mut self.workspace)
    }

    /// Whether a scenario from a link, a file or a lesson that is closed is on screen.
    pub fn is_shared(&self) -> bool {
        self.workspace.id != DRAFT && self.lesson.is_none()
    }

    /// The last workspace that the user left with changes.
    pub fn left_with_changes(&self) -> Option<&Workspace> {
        self.parked.iter().rfind(|parked| parked.is_at_risk())
    }

    /// Says whether there is such a workspace.
    pub(super) fn enter(&mut self, id: u32) -> bool {
        if let Some(index) = self.parked.iter().position(|parked| parked.id == id) {
            let next = self.parked.remove(index);
            self.switch_to(next);
        }
        self.workspace.id == id
    }

    pub(super) fn enter_new(&mut self, origin: Origin, scenario: Scenario) {
        self.last_id = self.last_id.wrapping_add(1).max(DRAFT + 1);
        self.switch_to(Workspace::new(self.last_id, origin, scenario));
    }

    fn switch_to(&mut self, next: Workspace) {
        let (look, next_look) = (self.look(), next.look.clone());
        let left = std::mem::replace(&mut self.workspace, next);
        // No address has the text of a file.
        if left.is_worth_keeping() || left.origin == Origin::File {
            self.parked.push(Workspace { look, ..left });
        }
        if !matches!(self.workspace.origin, Origin::Lesson(..)) {
            (self.lesson, self.presenting) = (None, false);
        }
        // These are for the editors of the workspace that was left.
        (self.jump, self.edits, self.cursor, self.file) = (None, None, None, 0);
        self.reload_file();
        self.untried.clear();
        self.look_afresh(next_look);
    }

    pub(super) fn end_visit(&mut self) {
        self.forget_errors();
        self.lesson = None;
        self.enter(DRAFT);
    }

    /// What is on screen becomes the draft.
    pub(super) fn adopt_visit(&mut self) {
        let (visited, look) = (self.workspace.clone(), self.look());
        self.end_visit();
        self.parked.retain(|parked| parked.id != visited.id || !visited.replaced.is_empty());
        self.return_settings();
        self.replace(Scenario::clone(&visited.scenario), "The shared scenario has replaced your draft.");
        self.look_at(look);
    }

    pub(super) fn reset_to_example(&mut self) {
        let example = self.embed.as_ref().map_or_else(draft::example, |embed| Scenario::clone(&embed.start));
        self.return_settings();
        self.replace(example, "The example has replaced your work.");
        if self.embed.is_none() {
            self.view = super::View::Object;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::testing::*;
    use crate::model::{Action, LessonAction};

    #[test]
    fn changes_to_a_shared_scenario_stay_in_it() {
        let mut state = after([
            typed("mine"),
            shared("theirs", "1.30"),
            typed("changed"),
            Action::EndVisit,
            Action::Undo,
        ]);
        assert_eq!((manifest(&state), state.draft().unwrap().manifest.as_str()), ("mine", "mine"));
        state.apply(Action::Enter(state.left_with_changes().unwrap().id));
        assert_eq!((manifest(&state), state.draft().unwrap().manifest.as_str()), ("changed", "mine"));
    }

    #[test]
    fn a_shared_scenario_that_becomes_the_draft_can_be_undone() {
        let mut state = after([typed("mine"), shared("theirs", "1.30"), Action::AdoptVisit]);
        assert_eq!(state.draft().unwrap().manifest, "theirs");
        state.apply(Action::Undo);
        assert_eq!(state.draft().unwrap().manifest, "mine");
    }

    #[test]
    fn the_drafts_undo_waits_for_the_draft() {
        let mut state = after([typed("mine"), Action::ResetToExample]);
        open_lesson(&mut state);
        state.apply(Action::Undo);
        assert_eq!(manifest(&state), "# one");
        state.apply(Action::EndVisit);
        state.apply(Action::Undo);
        assert_eq!(manifest(&state), "mine");
    }

    #[test]
    fn each_step_of_a_lesson_keeps_what_was_typed() {
        let mut state = after([]);
        open_lesson(&mut state);
        for action in
            [typed("tried"), Action::Lesson(LessonAction::GoTo(1)), Action::Lesson(LessonAction::GoTo(0))]
        {
            state.apply(action);
        }
        assert_eq!((manifest(&state), state.draft()), ("tried", None));
        state.apply(Action::Lesson(LessonAction::Reset));
        assert_eq!(manifest(&state), "# one");
        state.apply(Action::Undo);
        assert_eq!(manifest(&state), "tried");
    }
}
