//! What one tab keeps over a reload: all of the user's but the draft's own text, which every tab shares.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::State;
use super::workspace::{DRAFT, Origin, Workspace};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Session {
    format: u32,
    workspaces: Vec<Workspace>,
    presenting: bool,
}

impl State {
    /// `None` if a reload would lose nothing without it.
    pub fn session(&self) -> Option<String> {
        let kept = |workspace: &Workspace| {
            let mut kept = workspace.clone();
            if kept.id == DRAFT {
                (kept.scenario, kept.opened) = (Rc::default(), Rc::default());
                return Some(kept).filter(|draft| !draft.replaced.is_empty());
            }
            // The address has all of a link, and nothing of a file.
            Some(kept).filter(|kept| {
                kept.is_worth_keeping() || (kept.origin == Origin::File && kept.id == self.workspace.id)
            })
        };
        let workspaces: Vec<_> = self.workspaces().filter_map(kept).collect();
        let is_needed = self.presenting || !workspaces.is_empty();
        is_needed.then(|| {
            serde_json::to_string(&Session { format: FORMAT, workspaces, presenting: self.presenting }).ok()
        })?
    }

    pub(super) fn resume(&mut self, session: &str) {
        let Ok(Session { format: FORMAT, workspaces, presenting }) = serde_json::from_str(session) else {
            return;
        };
        self.presenting = presenting;
        for workspace in workspaces {
            self.last_id = self.last_id.max(workspace.id);
            if workspace.id == DRAFT {
                self.workspace.replaced = workspace.replaced;
            } else {
                self.parked.push(workspace);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::testing::*;
    use crate::model::{Action, Start, State};

    #[test]
    fn a_session_of_format_1_still_opens() {
        let session = Some(include_str!("../../../tests/fixtures/session-1.json"));
        let mut state = State::started(Start { session, ..Start::default() });
        state.apply(Action::Undo);
        assert_eq!(manifest(&state), "# replaced");
        state.apply(Action::Enter(7));
        assert_eq!(manifest(&state), "# changed");
    }
}
