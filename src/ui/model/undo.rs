//! Replacing the scenario from outside the editors, without losing what the user wrote.

use std::rc::Rc;

use super::{ObjectFocus, State, files};
use crate::scenario::Scenario;

/// A scenario that held text of the user's, and what became of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Replaced {
    pub message: String,
    scenario: Rc<Scenario>,
}

impl State {
    /// If that costs the user any text, the page shows `message` and offers to undo it.
    pub(super) fn replace(&mut self, scenario: Scenario, message: String) {
        if self.loses_text_to(&scenario) && self.lesson.is_none() {
            self.keep_for_undo(self.scenario.clone(), message);
        }
        if scenario.manifest != self.scenario.manifest {
            self.given_manifest = scenario.manifest.as_str().into();
        }
        self.load(Rc::new(scenario));
        self.edited = true;
    }

    pub(super) fn keep_for_undo(&mut self, scenario: Rc<Scenario>, message: String) {
        self.replaced.push(Replaced { message, scenario });
    }

    pub(super) fn undo(&mut self) {
        let Some(Replaced { scenario, .. }) = self.replaced.pop() else { return };
        self.replace(Rc::unwrap_or_clone(scenario), "That also took back your later changes.".into());
        self.given_manifest = Rc::default();
    }

    /// Shows a scenario, and makes the editors follow.
    pub(super) fn load(&mut self, scenario: Rc<Scenario>) {
        self.untried.clear();
        let before = std::mem::replace(&mut self.scenario, scenario);
        if before.manifest != self.scenario.manifest {
            self.replacements = self.replacements.wrapping_add(1);
            self.object = None;
            self.object_focus = ObjectFocus::Automatic;
        }
        if before.steps != self.scenario.steps {
            self.step = None;
        }
        if before.schemas != self.scenario.schemas {
            self.file = 0;
            self.reload_file();
        }
    }

    fn loses_text_to(&self, next: &Scenario) -> bool {
        let Scenario { manifest, schemas, steps, .. } = &*self.scenario;
        let is_own = !manifest.trim().is_empty() && **manifest != *self.given_manifest;
        (is_own && *manifest != next.manifest)
            || steps.len() > next.steps.len()
            || steps.iter().any(|step| !next.steps.contains(step))
            || schemas.iter().any(|file| !next.schemas.contains(file) && !files::is_example(file))
    }
}

#[cfg(test)]
mod tests {
    use crate::ui::model::{Action, after};

    fn load(text: &str) -> Action {
        Action::LoadManifest(text.into())
    }

    #[test]
    fn only_the_users_own_text_is_offered_back() {
        assert_eq!(after([load("sample"), load("proof")]).replaced, []);
        let state = after([Action::EditManifest("mine".into()), load("sample"), load("proof"), Action::Undo]);
        assert_eq!((state.scenario.manifest.as_str(), state.replaced.len()), ("mine", 0));
    }

    #[test]
    fn an_undo_that_costs_text_can_be_undone() {
        let typed = |text: &str| Action::EditManifest(text.into());
        let state = after([typed("first"), load("sample"), typed("second"), Action::Undo, Action::Undo]);
        assert_eq!(state.scenario.manifest, "second");
    }
}
