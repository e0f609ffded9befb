//! Everything that the app imports from JavaScript. `www/src/bindings.ts` exports it.

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(raw_module = "./bindings.js")]
extern "C" {
    #[wasm_bindgen(js_name = showFragment)]
    pub fn show_fragment(fragment: &str) -> String;

    #[wasm_bindgen(js_name = copyText)]
    pub fn copy_text(text: &str, done: &JsValue);
    #[wasm_bindgen(js_name = downloadJson)]
    pub fn download_json(name: &str, text: &str);
    pub fn reveal(element: &Element, block: &str);

    #[derive(Clone, PartialEq)]
    pub type EngineClient;
    #[wasm_bindgen(constructor)]
    pub fn new(notify: &JsValue) -> EngineClient;
    #[wasm_bindgen(method, js_name = fetchIndex)]
    pub fn fetch_index(this: &EngineClient);
    #[wasm_bindgen(method)]
    pub fn ask(this: &EngineClient, question: &JsValue);

    pub type ManifestEditor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, text: &str, engine: &EngineClient, notify: &JsValue) -> ManifestEditor;
    #[wasm_bindgen(method, js_name = applyEdits)]
    pub fn apply_edits(this: &ManifestEditor, edits: &JsValue);
    #[wasm_bindgen(method, js_name = replaceText)]
    pub fn replace_text(this: &ManifestEditor, text: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &ManifestEditor, problems: &JsValue);
    #[wasm_bindgen(method, js_name = jumpTo)]
    pub fn jump_to(this: &ManifestEditor, offset: usize);
    #[wasm_bindgen(method, js_name = scrollTo)]
    pub fn scroll_to(this: &ManifestEditor, offset: usize);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &ManifestEditor);

    pub type JsonViewer;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, label: &str) -> JsonViewer;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &JsonViewer, text: &str);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &JsonViewer);
}

/// A JavaScript function that hands its argument to `handle`. It lives as long as JavaScript holds it.
pub fn listener<T: DeserializeOwned>(handle: impl Fn(T) + 'static) -> JsValue {
    let receive = move |value| serde_wasm_bindgen::from_value(value).map(&handle).map_err(JsValue::from);
    Closure::<dyn Fn(JsValue) -> Result<(), JsValue>>::new(receive).into_js_value()
}
