//! Everything that the app imports from JavaScript. `www/src/bindings.ts` exports it.

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(raw_module = "./bindings.js")]
extern "C" {
    #[wasm_bindgen(js_name = currentPlace)]
    pub fn current_place() -> Option<u32>;
    #[wasm_bindgen(js_name = randomSeed)]
    pub fn random_seed() -> u32;

    #[wasm_bindgen(js_name = siteUrl)]
    pub fn site_url() -> String;
    #[wasm_bindgen(js_name = hostManifest)]
    pub fn host_manifest() -> Option<String>;
    #[wasm_bindgen(js_name = fetchLesson)]
    pub fn fetch_lesson(id: &str, done: &JsValue);

    #[wasm_bindgen(js_name = canWorkOffline)]
    pub fn can_work_offline() -> bool;
    #[wasm_bindgen(js_name = keepEveryRelease)]
    pub fn keep_every_release(done: &JsValue);

    pub type Address;
    #[wasm_bindgen(constructor)]
    pub fn new(open: &JsValue) -> Address;
    #[wasm_bindgen(method)]
    pub fn follow(this: &Address, fragment: &str, place: Option<u32>, navigations: u32, is_answer_due: bool);

    #[wasm_bindgen(js_name = copyText)]
    pub fn copy_text(text: &str, done: &JsValue);
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = setStyle)]
    pub fn set_style(element: &Element, property: &str, value: &str);
    #[wasm_bindgen(js_name = pickFiles)]
    pub fn pick_files(multiple: bool, receive: &JsValue);
    #[wasm_bindgen(js_name = acceptDrops)]
    pub fn accept_drops(receive_schemas: &JsValue, receive_manifests: &JsValue);
    pub fn reveal(element: &Element, block: &str);
    #[wasm_bindgen(js_name = revealInRow)]
    pub fn reveal_in_row(element: &Element);
    #[wasm_bindgen(js_name = holdFocus)]
    pub fn hold_focus(element: &Element);

    pub type DraftStore;
    #[wasm_bindgen(constructor)]
    pub fn new(encode: &JsValue, notify: &JsValue) -> DraftStore;
    #[wasm_bindgen(catch, js_name = readDraft)]
    pub fn read_draft() -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(method, js_name = saveSoon)]
    pub fn save_soon(this: &DraftStore);
    #[wasm_bindgen(js_name = readSession)]
    pub fn read_session() -> Option<String>;
    #[wasm_bindgen(js_name = keepSession)]
    pub fn keep_session(encode: &JsValue, is_at_risk: &JsValue);

    #[derive(Clone, PartialEq)]
    pub type EngineClient;
    #[wasm_bindgen(constructor)]
    pub fn new(notify: &JsValue, receive: &JsValue) -> EngineClient;
    #[wasm_bindgen(method)]
    pub fn cancel(client: &EngineClient);

    #[wasm_bindgen(method, js_name = fetchIndex)]
    pub fn fetch_index(this: &EngineClient);
    #[wasm_bindgen(method)]
    pub fn ask(this: &EngineClient, serial: u32, question: &JsValue, setup: &JsValue, releases: Vec<String>);

    pub type YamlEditor;
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &Element,
        label: &str,
        placeholder: &str,
        text: &str,
        history: &str,
        hints: Option<EngineClient>,
        notify: &JsValue,
    ) -> YamlEditor;
    #[wasm_bindgen(method)]
    pub fn lock(this: &YamlEditor);
    #[wasm_bindgen(method, js_name = applyEdits)]
    pub fn apply_edits(this: &YamlEditor, edits: &JsValue);
    #[wasm_bindgen(method, js_name = replaceText)]
    pub fn replace_text(this: &YamlEditor, text: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &YamlEditor, problems: &JsValue);
    #[wasm_bindgen(method, js_name = jumpTo)]
    pub fn jump_to(this: &YamlEditor, offset: usize);
    #[wasm_bindgen(method, js_name = scrollTo)]
    pub fn scroll_to(this: &YamlEditor, offset: usize);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &YamlEditor);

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
