//! What the model's tests share.

use std::rc::Rc;

use kubecompat_scenario::link::Link;
use kubecompat_scenario::look::Look;
use kubecompat_scenario::report::Report;
use kubecompat_scenario::schemas::SchemaFile;
use kubecompat_scenario::{Scenario, lesson};

use super::{Action, FileKind, ReadFiles, State};

pub const LESSON: &str = "format: 1\ntitle: Two\nsteps:\n\
    - {title: One, text: a, server: 1.30, manifest: '# one'}\n- {title: Two, text: b, manifest: '# two'}";

pub fn after(actions: impl IntoIterator<Item = Action>) -> State {
    let mut state = State::default();
    actions.into_iter().for_each(|action| state.apply(action));
    state
}

pub fn manifest(state: &State) -> &str {
    &state.workspace.scenario.manifest
}

pub fn typed(text: &str) -> Action {
    Action::EditManifest(text.into())
}

pub fn link(fragment: &str) -> Action {
    Action::OpenLink(fragment.into(), None)
}

/// What Back does, when it leads to where the page is now.
pub fn entry(state: &State) -> Action {
    Action::OpenLink(state.address().to_fragment(), state.place())
}

pub fn shared(manifest: &str, release: &str) -> Action {
    let scenario = Scenario { release: release.into(), manifest: manifest.into(), ..Scenario::default() };
    link(&Link::to_scenario(scenario, Look::default()).to_fragment())
}

pub fn dropped(name: &str, text: &str) -> Action {
    let files = vec![SchemaFile { name: name.into(), text: text.into() }];
    Action::OpenFiles(ReadFiles { files, failures: Vec::new() }, FileKind::Schemas)
}

pub fn open_lesson(state: &mut State) {
    state.apply(dropped("two.yaml", LESSON));
    read_lesson(state);
}

/// Stands in for the engine.
pub fn read_lesson(state: &mut State) {
    let question = state.question();
    let report = Report { lesson: question.lesson.as_deref().map(lesson::read), ..Report::default() };
    state.apply(Action::ReceiveAnswer(Rc::new(question), Some(Box::new(report))));
}
