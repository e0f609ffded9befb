//! Files that the user picks or drops.

use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::bindings::{self, listener};
use crate::components::Dispatch;
use crate::model::{Action, FileKind};

fn receiver(dispatch: &Dispatch, expected: FileKind) -> JsValue {
    let dispatch = dispatch.clone();
    listener(move |read| dispatch.send(Action::OpenFiles(read, expected)))
}

pub fn pick_files(dispatch: &Dispatch, expected: FileKind) -> Callback<MouseEvent> {
    let dispatch = dispatch.clone();
    Callback::from(move |_| {
        bindings::pick_files(expected == FileKind::Schemas, &receiver(&dispatch, expected))
    })
}

pub fn accept_drops(dispatch: &Dispatch) {
    bindings::accept_drops(&receiver(dispatch, FileKind::Schemas), &receiver(dispatch, FileKind::Manifest));
}
