//! Files that the user picks or drops.

use std::rc::Rc;

use serde::Deserialize;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::scenario::schemas::SchemaFile;
use crate::ui::bindings::{self, listener};
use crate::ui::components::Dispatch;
use crate::ui::model::{Action, FileAction, LessonAction, Notice};

/// Mirrors `ReadFiles` in `www/src/files.ts`.
#[derive(Deserialize)]
struct ReadFiles {
    files: Vec<SchemaFile>,
    failures: Vec<String>,
}

/// What to do with one file or more.
pub type Open = fn(Vec<SchemaFile>) -> Action;

pub fn add_schemas(files: Vec<SchemaFile>) -> Action {
    Action::Files(FileAction::Add(files))
}

pub fn open_scenario(files: Vec<SchemaFile>) -> Action {
    Action::OpenScenarioFile(first_text(files))
}

pub fn open_lesson(files: Vec<SchemaFile>) -> Action {
    Action::Lesson(LessonAction::OpenFile(first_text(files)))
}

fn first_text(files: Vec<SchemaFile>) -> Rc<str> {
    files.first().map(|file| file.text.clone()).unwrap_or_default()
}

fn load_manifests(files: Vec<SchemaFile>) -> Action {
    let texts: Vec<&str> = files.iter().map(|file| &*file.text).collect();
    Action::LoadManifest(texts.join("\n---\n"))
}

fn receiver(dispatch: &Dispatch, open: Open) -> JsValue {
    let dispatch = dispatch.clone();
    listener(move |ReadFiles { files, failures }| {
        failures.into_iter().for_each(|failure| dispatch.send(Action::Notify(Notice::NotOpened(failure))));
        if !files.is_empty() {
            // Share's own file is known by its name, wherever it is dropped.
            let is_scenario = files.len() == 1 && files.iter().all(|file| file.name.contains(".kubecompat"));
            dispatch.send(if is_scenario { open_scenario(files) } else { open(files) });
        }
    })
}

pub fn pick_files(dispatch: &Dispatch, multiple: bool, open: Open) -> Callback<MouseEvent> {
    let dispatch = dispatch.clone();
    Callback::from(move |_| bindings::pick_files(multiple, &receiver(&dispatch, open)))
}

pub fn accept_drops(dispatch: &Dispatch) {
    bindings::accept_drops(&receiver(dispatch, add_schemas), &receiver(dispatch, load_manifests));
}
