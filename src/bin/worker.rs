//! The engine as a wasm module. `www/src/engine` runs it in a Web Worker, or else in the page.

use std::cell::RefCell;

use kubecompat::scenario::Playground;
use kubecompat::scenario::hint::HintQuestion;
use kubecompat::scenario::question::Question;
use wasm_bindgen::prelude::*;

thread_local! {
    static PLAYGROUND: RefCell<Playground> = RefCell::default();
}

/// Takes the text of a release file. Throws a string if it is not one.
#[wasm_bindgen]
pub fn load_release(json: &str) -> Result<(), String> {
    PLAYGROUND.with_borrow_mut(|playground| playground.load_release(json))
}

/// Takes the text of `descriptions.json`. Answers do without a damaged one.
#[wasm_bindgen]
pub fn load_descriptions(json: &str) {
    PLAYGROUND.with_borrow_mut(|playground| playground.load_descriptions(json)).ok();
}

/// Takes a `HintQuestion` and returns a `Hint` or `undefined`.
#[wasm_bindgen]
pub fn hint(question: JsValue) -> Result<JsValue, JsError> {
    let question: HintQuestion = serde_wasm_bindgen::from_value(question)?;
    Ok(serde_wasm_bindgen::to_value(&PLAYGROUND.with_borrow_mut(|playground| playground.hint(&question)))?)
}

/// Takes a `Question` and returns a `Report`.
#[wasm_bindgen]
pub fn answer(question: JsValue) -> Result<JsValue, JsError> {
    let question: Question = serde_wasm_bindgen::from_value(question)?;
    let report = PLAYGROUND
        .with_borrow_mut(|playground| playground.answer(&question))
        .ok_or_else(|| JsError::new("the release is not loaded"))?;
    Ok(serde_wasm_bindgen::to_value(&report)?)
}

fn main() {
    // Otherwise a panic reaches the page as a bare "unreachable".
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
