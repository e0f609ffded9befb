//! Files that the user picks or drops.

use serde::Deserialize;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::scenario::schemas::SchemaFile;
use crate::ui::bindings::{self, listener};
use crate::ui::components::Dispatch;
use crate::ui::model::{Action, FileAction, Notice};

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

fn load_manifests(files: Vec<SchemaFile>) -> Action {
    let texts: Vec<&str> = files.iter().map(|file| &*file.text).collect();
    Action::LoadManifest(texts.join("\n---\n"))
}

fn receiver(dispatch: &Dispatch, open: Open) -> JsValue {
    let dispatch = dispatch.clone();
    listener(move |ReadFiles { files, failures }| {
        failures.into_iter().for_each(|failure| dispatch.send(Action::Notify(Notice::NotOpened(failure))));
        if !files.is_empty() {
            dispatch.send(open(files));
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
