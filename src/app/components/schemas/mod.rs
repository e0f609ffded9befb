//! The Schemas pane: the user's files, an editor for one of them, and what the server makes of them.

mod crds;
mod revisions;

use std::rc::Rc;

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::schemas::SchemaFile;
use yew::prelude::*;

use super::Dispatch;
use super::editor::Editor;
use super::problems::Problems;
use super::widgets::{Popover, button, empty_state, symbol};
use crate::hooks::files::pick_files;
use crate::model::{Action, EXAMPLES, Example, FileAction, FileKind, Menu, Pane, State};

pub fn schemas_pane(state: &State, dispatch: &Dispatch) -> Html {
    let files = &state.workspace.scenario.schemas;
    let report = state.file_report(state.file);
    let problems = Rc::new(report.map(|report| report.problems.clone()).unwrap_or_default());
    // The places in a report hold only for the text that it answers.
    let is_current = state.results.question.as_ref().is_some_and(|asked| asked.scenario.schemas == *files);
    let crds = report.map_or(&[][..], |report| &report.crds);
    let revisions = &state.results.schemas.revisions;
    html! {
        <>
            {actions(state, dispatch)}
            <ul class="files" aria-label="Files">
                {for files.iter().enumerate().map(|(index, file)| entry(state, index, file, dispatch))}
            </ul>
            if report.is_some_and(|report| report.is_release) {
                <div class="editor">{empty_state("This is a recorded release. Choose it under Server version.")}</div>
            } else {
                <Editor key={state.file_serial} workspace={state.workspace.id} scenario={state.workspace.scenario.clone()} file={state.file} readonly={state.is_readonly()}
                    jump={state.jump.filter(|jump| jump.pane == Pane::Schemas)} problems={is_current.then(|| problems.clone())} />
            }
            if !problems.is_empty() {
                <Problems {problems} file={state.file} />
            }
            if !crds.is_empty() || !revisions.is_empty() {
                <div class="findings">
                    {for revisions.iter().map(|revision| revisions::section(revision, files, dispatch))}
                    {for crds.iter().map(|crd| crds::section(crd, state.file, dispatch))}
                </div>
            }
        </>
    }
}

fn actions(state: &State, dispatch: &Dispatch) -> Html {
    let count = state.workspace.scenario.schemas.len();
    let example = |(index, example): (usize, &Example)| {
        dispatch.button("item", example.title, Action::Files(FileAction::LoadExample(index)))
    };
    html! {
        <div class="bar file-actions">
            {button("button", "Add files…", None, Some(pick_files(dispatch, FileKind::Schemas)))}
            if count > 0 {
                {dispatch.button("button", "New file", Action::Files(FileAction::Open(count)))}
            }
            <Popover label="Example schemas" class="menu" menu={Menu::ExampleSchemas} shown={state.menu.clone()}>
                {for EXAMPLES.iter().enumerate().map(example)}
            </Popover>
        </div>
    }
}

fn entry(state: &State, index: usize, file: &SchemaFile, dispatch: &Dispatch) -> Html {
    let report = state.file_report(index);
    let outcome = report.map_or(Outcome::NotChecked, |report| {
        report
            .problems
            .iter()
            .map(|problem| Outcome::from(problem.severity))
            .max()
            .unwrap_or(Outcome::Accepted)
    });
    let count = state.workspace.scenario.schemas.len();
    let tool = |label, verb: &str, action: Option<FileAction>| {
        dispatch.named_button("tool", label, verb.replace('%', &file.name), action.map(Action::Files))
    };
    html! {
        <li>
            <button type="button" class="file" aria-current={(index == state.file).then_some("true")}
                onclick={dispatch.on_click(Action::Files(FileAction::Open(index)))}>
                {symbol(outcome)}
                <code>{&file.name}</code>
                <span class="hint">{report.map_or("", |report| &report.summary)}</span>
            </button>
            if count > 1 {
                {tool("↑", "Move % up", index.checked_sub(1).map(FileAction::Swap))}
                {tool("↓", "Move % down", (index + 1 < count).then_some(FileAction::Swap(index)))}
            }
            {tool("×", "Remove %", Some(FileAction::Remove(index)))}
        </li>
    }
}
