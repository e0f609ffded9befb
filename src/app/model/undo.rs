//! Changing the scenario from outside the editors, without losing what the user wrote.

use std::rc::Rc;

use kubecompat_scenario::{Flags, Scenario, Setup};
use serde::{Deserialize, Serialize};

use super::workspace::Workspace;
use super::{ObjectFocus, State, files};

/// Work of the user's, and what became of it. Undo brings back these parts alone, and so keeps later work on others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    pub message: String,
    parts: Vec<Part>,
    before: Rc<Scenario>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Part {
    Manifest,
    Schemas,
    Steps,
    Server,
    Validation,
    Pinned,
    Kubectl,
}

impl Part {
    const ALL: [Self; 7] = [
        Self::Manifest,
        Self::Schemas,
        Self::Steps,
        Self::Server,
        Self::Validation,
        Self::Pinned,
        Self::Kubectl,
    ];
}

fn with_parts(parts: &[Part], of: &Scenario, mut scenario: Scenario) -> Scenario {
    for part in parts {
        match part {
            Part::Manifest => (scenario.manifest, scenario.stored) = (of.manifest.clone(), of.stored),
            Part::Schemas => scenario.schemas = of.schemas.clone(),
            Part::Steps => scenario.steps = of.steps.clone(),
            Part::Server => scenario.set_setup(of.setup()),
            Part::Validation => scenario.validation = of.validation,
            Part::Pinned => scenario.pinned = of.pinned.clone(),
            Part::Kubectl => scenario.kubectl = of.kubectl.clone(),
        }
    }
    scenario
}

impl Replaced {
    pub(super) fn new(before: &Scenario, after: &Scenario, message: &str) -> Self {
        let differs = |part: &Part| with_parts(&[*part], before, after.clone()) != *after;
        let parts: Vec<Part> = Part::ALL.into_iter().filter(differs).collect();
        Self {
            message: message.into(),
            before: Rc::new(with_parts(&parts, before, Scenario::default())),
            parts,
        }
    }

    /// A scenario with the first server that was replaced, unless text went with it.
    pub(super) fn server_alone(&self) -> Option<&Scenario> {
        let has_text = self.parts.iter().any(|part| matches!(part, Part::Manifest | Part::Schemas));
        (self.parts.contains(&Part::Server) && !has_text).then_some(&self.before)
    }
}

impl Workspace {
    /// Whether `next` lacks something that the user typed or built.
    pub(super) fn would_lose(&self, next: &Scenario) -> bool {
        let (own, opened) = (&*self.scenario, &*self.opened);
        let keepers = [next, opened, &self.given];
        let setups: Vec<Setup> = keepers.into_iter().flat_map(Scenario::setups).collect();
        let has_lost_flags = |own: &Setup| {
            own.flags.besides_emulation().any(|flag| {
                flag != Flags::ADMISSION && setups.iter().all(|kept| !kept.flags.0.contains(flag))
            }) || (!own.components.is_empty() && setups.iter().all(|kept| kept.components != own.components))
        };
        (!own.manifest.trim().is_empty() && keepers.iter().all(|kept| kept.manifest != own.manifest))
            || (!own.steps.is_empty() && keepers.iter().all(|kept| kept.steps != own.steps))
            || own.schemas.iter().any(|file| {
                !files::is_example(file) && keepers.iter().all(|kept| !kept.schemas.contains(file))
            })
            || own
                .kubectl
                .commands
                .iter()
                .any(|line| keepers.iter().all(|kept| !kept.kubectl.commands.contains(line)))
            || own.setups().iter().any(has_lost_flags)
    }
}

impl State {
    /// If that costs the user any work, the page shows `message` and offers to undo it.
    pub(super) fn replace(&mut self, scenario: Scenario, message: &str) {
        if self.workspace.would_lose(&scenario) {
            self.remove(scenario, message)
        } else {
            self.load(scenario)
        }
    }

    /// The same for a change of some parts, which stays on the chosen step.
    pub(super) fn replace_with(&mut self, message: &str, change: &dyn Fn(&mut Scenario)) {
        let (mut scenario, step) = (Scenario::clone(&self.workspace.scenario), self.step);
        change(&mut scenario);
        self.replace(scenario, message);
        self.step = step;
    }

    /// Offers Undo, whoever wrote what goes.
    pub(super) fn remove(&mut self, scenario: Scenario, message: &str) {
        self.workspace.replaced.push(Replaced::new(&self.workspace.scenario, &scenario, message));
        self.load(scenario);
    }

    pub(super) fn undo(&mut self) {
        let Some(Replaced { parts, before, .. }) = self.workspace.replaced.pop() else { return };
        if parts.contains(&Part::Server) {
            self.return_settings();
        }
        let restored = with_parts(&parts, &before, Scenario::clone(&self.workspace.scenario));
        if self.workspace.would_lose(&restored) {
            // Last in line, so that Undo goes on to reach everything older.
            let later =
                Replaced::new(&self.workspace.scenario, &restored, "An Undo set aside your later changes.");
            self.workspace.replaced.insert(0, later);
        }
        self.load(restored);
    }

    /// Puts a scenario in the workspace, and makes the editors follow.
    fn load(&mut self, scenario: Scenario) {
        let before = std::mem::replace(self.edit(), scenario);
        self.follow_change_from(&before);
    }

    pub(super) fn follow_change_from(&mut self, before: &Scenario) {
        self.untried.clear();
        if before.manifest != self.workspace.scenario.manifest {
            self.replacements = self.replacements.wrapping_add(1);
            (self.object, self.object_focus, self.cursor) = (None, ObjectFocus::Automatic, None);
            self.read_as.clear();
        }
        if before.steps != self.workspace.scenario.steps {
            self.step = None;
        }
        if before.schemas != self.workspace.scenario.schemas {
            self.file = 0;
            self.reload_file();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::testing::*;
    use crate::model::{Action, StepAction};
    use kubecompat_scenario::{Flags, Setup};

    fn load(text: &str) -> Action {
        Action::LoadManifest(text.into())
    }

    #[test]
    fn only_the_users_own_text_is_offered_back() {
        assert_eq!(after([load("sample"), load("proof")]).workspace.replaced, []);
        let state = after([typed("mine"), load("sample"), load("proof"), Action::Undo]);
        assert_eq!((manifest(&state), state.workspace.replaced.len()), ("mine", 0));
    }

    #[test]
    fn undo_reaches_everything_that_was_typed() {
        let mut state =
            after([typed("a"), load("-"), typed("b"), load("-"), typed("c"), load("-"), typed("d")]);
        for expected in ["c", "b", "a", "d"] {
            state.apply(Action::Undo);
            assert_eq!(manifest(&state), expected);
        }
    }

    #[test]
    fn a_pasted_command_line_comes_back_and_later_text_stays() {
        let line = "--etcd-servers=a --feature-gates=A=true";
        let plain = Setup { release: "1.30".into(), ..Setup::default() };
        for wipe in [
            Action::OpenCell(plain.clone(), 0),
            Action::OpenRelease("1.30".into(), None),
            Action::Steps(StepAction::Rehearse(plain, Vec::new())),
            Action::ClearFlags,
        ] {
            let state = after([Action::TypeFlags(line.into()), wipe, typed("later"), Action::Undo]);
            assert_eq!((&state.setup().flags, manifest(&state)), (&Flags::from_command_line(line), "later"));
        }
    }
}
