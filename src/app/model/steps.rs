//! The scenario's steps: choosing, adding, editing, ordering and removing them.

use std::rc::Rc;

use kubecompat_scenario::releases::PLAN_VALIDATION;
use kubecompat_scenario::steps::Step;
use kubecompat_scenario::{Scenario, Setup};

use super::{ObjectFocus, State, View};

#[derive(Clone, Debug)]
pub enum StepAction {
    Choose(usize),
    /// It comes after the chosen step, and is chosen.
    Add(Step),
    /// The rest act on the chosen step.
    Set(Step),
    SendServerSide,
    /// The step is no longer server-side, and every such apply goes through kubectl, or as raw HTTP.
    SendByKubectl(bool),
    MoveTo(usize),
    Remove,
    /// Leaves the one step that applies the manifest.
    Clear,
    /// Carries a plan's first server and its steps.
    Rehearse(Setup, Vec<Step>),
}

impl State {
    pub fn chosen_step(&self) -> usize {
        self.workspace.scenario.chosen(self.step)
    }

    pub(super) fn apply_to_steps(&mut self, action: StepAction) {
        let (chosen, count) = (self.chosen_step(), self.workspace.scenario.steps().len());
        match action {
            StepAction::Choose(index) => self.choose_step(index),
            StepAction::Add(step) => {
                self.edit().steps_mut().insert(chosen + 1, step);
                self.choose_step(chosen + 1);
                self.menu = None;
            }
            StepAction::Set(step) => {
                if let Some(slot) = self.edit().steps_mut().get_mut(chosen) {
                    *slot = step;
                }
            }
            StepAction::SendServerSide => {
                if let Some(Step::Apply { server_side, .. }) = self.edit().steps_mut().get_mut(chosen) {
                    *server_side = true;
                }
            }
            StepAction::SendByKubectl(sends) => {
                let scenario = self.edit();
                scenario.kubectl.sends = sends;
                if let Some(Step::Apply { server_side, force, .. }) = scenario.steps.get_mut(chosen) {
                    (*server_side, *force) = (false, false);
                }
                if scenario.steps == Scenario::default().steps() {
                    scenario.steps.clear();
                }
            }
            StepAction::MoveTo(index) if index < count => {
                self.edit().steps_mut().swap(chosen, index);
                self.choose_step(index);
            }
            StepAction::Remove if count > 1 => {
                let mut scenario = Scenario::clone(&self.workspace.scenario);
                let removed = scenario.steps.remove(chosen);
                if scenario.steps == Scenario::default().steps() {
                    scenario.steps.clear();
                }
                self.remove(scenario, &format!("Removed the step “{}”.", removed.title()));
                self.choose_step(chosen.saturating_sub(1));
            }
            StepAction::Clear if count > 1 => {
                let scenario = Scenario { steps: Vec::new(), ..Scenario::clone(&self.workspace.scenario) };
                self.remove(scenario, &format!("Removed {count} steps."));
            }
            StepAction::MoveTo(_) | StepAction::Remove | StepAction::Clear => {}
            StepAction::Rehearse(setup, steps) => {
                let mut scenario = Scenario {
                    steps,
                    validation: PLAN_VALIDATION,
                    ..Scenario::clone(&self.workspace.scenario)
                };
                scenario.set_setup(setup);
                self.replace(scenario, "The plan has replaced your steps, flags and field validation.");
                Rc::make_mut(&mut self.workspace.given).steps = self.workspace.scenario.steps.clone();
                self.choose_step(0);
                self.view = View::Object;
            }
        }
    }

    pub(super) fn force_conflicts(&mut self) {
        let chosen = self.chosen_step();
        if let Some(Step::Apply { force, .. }) = self.edit().steps.get_mut(chosen) {
            *force = true;
        }
    }

    pub(super) fn choose_step(&mut self, index: usize) {
        self.step = Some(index);
        // Another step has other stages.
        if matches!(self.object_focus, ObjectFocus::Stage(_)) && !self.object_focus.is_owners() {
            self.object_focus = ObjectFocus::Automatic;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Action;

    fn with_restart() -> State {
        let mut state = State::default();
        state.apply_to_steps(StepAction::Add(Step::Restart(state.setup())));
        state
    }

    #[test]
    fn the_controls_set_the_server_of_the_chosen_step() {
        let mut state = with_restart();
        state.apply(Action::PickRelease("1.25".into()));
        assert_eq!(state.setup().title(), "1.25");
        state.apply_to_steps(StepAction::Choose(0));
        assert_eq!(state.setup(), crate::model::draft::example().setup());
    }

    #[test]
    fn the_choice_moves_with_its_step() {
        let mut state = with_restart();
        state.apply_to_steps(StepAction::MoveTo(0));
        let verbs: Vec<_> = state.workspace.scenario.steps().iter().map(Step::verb).collect();
        assert_eq!((verbs, state.chosen_step()), (vec!["restart", "apply"], 0));
    }

    #[test]
    fn a_removed_step_comes_back_with_undo() {
        let mut state = with_restart();
        state.apply_to_steps(StepAction::Remove);
        assert_eq!(state.workspace.scenario.steps, []);
        state.apply(Action::Undo);
        assert_eq!(state.workspace.scenario.steps.len(), 2);
    }
}
