//! Asks the engine whenever the question changes.

use serde::Deserialize;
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
    Answer(Box<(Question, Report)>),
    DownloadFailed(String),
    Restarted(String),
}

impl From<EngineEvent> for Action {
    fn from(event: EngineEvent) -> Self {
        match event {
            EngineEvent::Loading => Self::ReportProgress(Progress::Loading),
            EngineEvent::Index(text) => match serde_json::from_str::<ReleaseIndex>(&text) {
                Ok(index) => Self::ReceiveReleases(index.releases),
                Err(error) => Self::ReportProgress(Progress::DownloadFailed(format!(
                    "The list of releases arrived damaged ({error})"
                ))),
            },
            EngineEvent::Answer(answer) => Self::ReceiveAnswer(answer),
            EngineEvent::DownloadFailed(reason) => Self::ReportProgress(Progress::DownloadFailed(reason)),
            EngineEvent::Restarted(reason) => Self::ReportProgress(Progress::Restarted(reason)),
        }
    }
}

/// Returns the client, which the editor asks for hints.
#[hook]
pub fn use_engine(store: &Store) -> EngineClient {
    let dispatcher = store.dispatcher();
    let client = use_memo((), |()| {
        EngineClient::new(&listener(move |event: EngineEvent| dispatcher.dispatch(event.into())))
    });
    let shared = EngineClient::clone(&client);
    // Nothing is asked until the index says which releases there are.
    let question = store.release().map(|_| store.question());
    use_effect_with((question, store.retries), move |(question, _)| match question {
        None => client.fetch_index(),
        Some(question) => {
            if let Ok(question) = serde_wasm_bindgen::to_value(question) {
                client.ask(&question);
            }
        }
    });
    shared
}
