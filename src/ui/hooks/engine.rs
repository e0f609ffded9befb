//! Asks the engine whenever the question changes.

use std::collections::VecDeque;
use std::rc::Rc;

use serde::Deserialize;
use serde_wasm_bindgen::to_value;
use yew::prelude::*;

use crate::scenario::ReleaseIndex;
use crate::scenario::question::Question;
use crate::scenario::report::Report;
use crate::ui::app::Store;
use crate::ui::bindings::{EngineClient, listener};
use crate::ui::model::{Action, Progress};

/// Mirrors `EngineEvent` in `www/src/engine/client.ts`.
#[derive(Deserialize)]
enum EngineEvent {
    Loading,
    Index(String),
    /// With the serial of its question.
    Answer(u32, Option<Box<Report>>),
    DownloadFailed(String),
    Restarted(String),
}

/// The questions that may yet be answered. Keeping them here saves reading megabytes of schemas back.
#[derive(Default)]
struct Asked {
    first_serial: u32,
    questions: VecDeque<Rc<Question>>,
}

impl Asked {
    fn add(&mut self, question: Rc<Question>) -> u32 {
        let serial = self.first_serial + self.questions.len() as u32;
        self.questions.push_back(question);
        serial
    }

    /// Answers come in order, and the newest question may get a second one.
    fn answered(&mut self, serial: u32) -> Option<Rc<Question>> {
        while self.first_serial < serial {
            self.questions.pop_front()?;
            self.first_serial += 1;
        }
        self.questions.front().cloned()
    }

    fn action(&mut self, event: EngineEvent) -> Option<Action> {
        Some(match event {
            EngineEvent::Loading => Action::ReportProgress(Progress::Loading),
            EngineEvent::Index(text) => match serde_json::from_str::<ReleaseIndex>(&text) {
                Ok(index) => Action::ReceiveReleases(index.releases),
                Err(error) => Action::ReportProgress(Progress::DownloadFailed(format!(
                    "The list of releases arrived damaged ({error})"
                ))),
            },
            EngineEvent::Answer(serial, report) => Action::ReceiveAnswer(self.answered(serial)?, report),
            EngineEvent::DownloadFailed(reason) => Action::ReportProgress(Progress::DownloadFailed(reason)),
            EngineEvent::Restarted(reason) => Action::ReportProgress(Progress::Restarted(reason)),
        })
    }
}

/// Returns the client, which the editor asks for hints.
#[hook]
pub fn use_engine(store: &Store) -> EngineClient {
    let dispatcher = store.dispatcher();
    let asked = use_mut_ref(Asked::default);
    let client = use_memo((), |()| {
        let asked = asked.clone();
        EngineClient::new(&listener(move |event| {
            let action = asked.borrow_mut().action(event);
            action.into_iter().for_each(|action| dispatcher.dispatch(action));
        }))
    });
    let shared = EngineClient::clone(&client);
    // Nothing is asked until the index says which releases there are.
    let question = (!store.releases.is_empty()).then(|| Rc::new(store.question()));
    let state = store.clone();
    use_effect_with((question, store.retries), move |(question, _)| match question {
        None => client.fetch_index(),
        Some(question) => {
            if let (Ok(value), Ok(setup)) = (to_value(question), to_value(&state.setup())) {
                let serial = asked.borrow_mut().add(question.clone());
                client.ask(serial, &value, &setup, state.releases_to_fetch(question));
            }
        }
    });
    shared
}
