//! The engine as a wasm module. `www/src/engine` runs it in a Web Worker, or else in the page.

mod allocator;
mod js_api;

use std::cell::RefCell;

use kubecompat_analysis::Analyzer;
use kubecompat_analysis::progress::{self, News};
use kubecompat_engine::expressions::hook;
use kubecompat_scenario::hint::HintQuestion;
use kubecompat_scenario::question::Question;
use kubecompat_scenario::report::Report;
use kubecompat_scenario::wire;
use wasm_bindgen::prelude::*;

thread_local! {
    static ANALYZER: RefCell<Analyzer> = RefCell::default();
    static RULES: RefCell<Option<RulesLibrary>> = RefCell::default();
    static WATCHER: RefCell<Option<Watcher>> = RefCell::default();
}

#[wasm_bindgen]
extern "C" {
    /// Carries requests to the program in `rules.rs`.
    pub type RulesLibrary;

    #[wasm_bindgen(method)]
    fn exchange(library: &RulesLibrary, request: &str) -> Option<String>;

    /// Hears how many percent of a long answer are done, and gets the part that is ready.
    pub type Watcher;

    #[wasm_bindgen(method)]
    fn advance(watcher: &Watcher, percent: u32);

    #[wasm_bindgen(method)]
    fn show(watcher: &Watcher, answer: Vec<u8>);
}

#[wasm_bindgen]
pub fn connect_rules(library: RulesLibrary) {
    RULES.set(Some(library));
    hook::connect(|request| RULES.with_borrow(|library| library.as_ref()?.exchange(request)));
}

#[wasm_bindgen]
pub fn connect_watcher(watcher: Watcher) {
    WATCHER.set(Some(watcher));
    progress::listen(|news| {
        WATCHER.with_borrow(|watcher| match (watcher, news) {
            (Some(watcher), News::Percent(percent)) => watcher.advance(percent),
            (Some(watcher), News::Part(panel)) => {
                let part = Report { panel: Some(*panel), is_partial: true, ..Report::default() };
                wire::encode(&Some(part)).into_iter().for_each(|answer| watcher.show(answer));
            }
            (None, _) => {}
        })
    });
}

/// Drops the releases, the descriptions and all that was worked out from them.
#[wasm_bindgen]
pub fn forget() {
    ANALYZER.take();
}

/// Takes the text of a release file. Throws a string if it is not one.
#[wasm_bindgen]
pub fn load_release(json: &str) -> Result<(), String> {
    ANALYZER.with_borrow_mut(|analyzer| analyzer.load_release(json)).map_err(|error| error.to_string())
}

/// Takes the text of `descriptions.json`. Answers do without a damaged one.
#[wasm_bindgen]
pub fn load_descriptions(json: &str) {
    ANALYZER.with_borrow_mut(|analyzer| analyzer.load_descriptions(json)).ok();
}

/// Takes the text of `timeline.json`. Answers do without a damaged one.
#[wasm_bindgen]
pub fn load_timeline(json: &str) {
    ANALYZER.with_borrow_mut(|analyzer| analyzer.load_timeline(json)).ok();
}

/// Takes a `HintQuestion` and returns a `Hint` or `undefined`.
#[wasm_bindgen]
pub fn hint(question: JsValue) -> Result<JsValue, JsError> {
    let question: HintQuestion = serde_wasm_bindgen::from_value(question)?;
    Ok(serde_wasm_bindgen::to_value(&ANALYZER.with_borrow_mut(|analyzer| analyzer.hint(&question)))?)
}

/// Takes a `Question` and returns what `wire::decode` reads.
#[wasm_bindgen]
pub fn answer(question: JsValue) -> Result<Vec<u8>, JsError> {
    let question: Question = serde_wasm_bindgen::from_value(question)?;
    let report = ANALYZER.with_borrow_mut(|analyzer| analyzer.answer(&question));
    Ok(wire::encode(&report)?)
}

fn main() {
    // Otherwise a panic reaches the page as a bare "unreachable".
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
