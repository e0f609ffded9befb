//! Asks the engine whenever the question changes.

use std::collections::VecDeque;
use std::rc::Rc;

use kubecompat_scenario::question::Question;
use kubecompat_scenario::{ReleaseIndex, wire};
use serde::Deserialize;
use serde_wasm_bindgen::to_value;
use wasm_bindgen::prelude::Closure;
use yew::prelude::*;

use crate::app::Store;
use crate::bindings::{EngineClient, listener};
use crate::model::{Action, Progress};

const OTHER_BUILD: &str = "The engine is not of this page's build. Reload the page";

/// Mirrors `EngineEvent` in `www/src/engine/client.ts`.
#[derive(Deserialize)]
enum EngineEvent {
    Loading,
    Index(String),
    Slow,
    Working(u32),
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
}

impl EngineEvent {
    fn action(self) -> Action {
        Action::ReportProgress(match self {
            Self::Loading => Progress::Loading,
            Self::Slow => Progress::Slow,
            Self::Working(percent) => Progress::Working(percent),
            Self::Index(text) => match serde_json::from_str::<ReleaseIndex>(&text) {
                Ok(index) => return Action::ReceiveReleases(index.releases),
                Err(error) => {
                    Progress::DownloadFailed(format!("The list of releases arrived damaged ({error})"))
                }
            },
            Self::DownloadFailed(reason) => Progress::DownloadFailed(reason),
            Self::Restarted(reason) => Progress::Restarted(reason),
        })
    }
}

/// Returns the client, which the editor asks for hints.
#[hook]
pub fn use_engine(store: &Store) -> EngineClient {
    let asked = use_mut_ref(Asked::default);
    let client = use_memo((), |()| {
        let (asked, dispatcher) = (asked.clone(), store.dispatcher());
        let receive = move |serial: u32, answer: Vec<u8>| {
            let Some(question) = asked.borrow_mut().answered(serial) else { return };
            dispatcher.dispatch(match wire::decode(&answer) {
                Ok(report) => Action::ReceiveAnswer(question, report),
                Err(_) => EngineEvent::DownloadFailed(OTHER_BUILD.into()).action(),
            });
        };
        let dispatcher = store.dispatcher();
        EngineClient::new(
            &listener(move |event: EngineEvent| dispatcher.dispatch(event.action())),
            &Closure::<dyn Fn(u32, Vec<u8>)>::new(receive).into_js_value(),
        )
    });
    // Nothing is asked until the index says which releases there are.
    let question = (!store.releases.is_empty()).then(|| Rc::new(store.question()));
    // An effect would wait for the page to render. This way the worker is at it meanwhile.
    use_memo((question, store.retries), |(question, _)| match question {
        None => client.fetch_index(),
        Some(question) => {
            if let (Ok(value), Ok(setup)) = (to_value(question), to_value(&store.setup())) {
                let serial = asked.borrow_mut().add(question.clone());
                client.ask(serial, &value, &setup, store.releases_to_fetch(question));
            }
        }
    });
    use_memo(store.progress == Progress::Cancelled, |is_cancelled| is_cancelled.then(|| client.cancel()));
    EngineClient::clone(&client)
}
