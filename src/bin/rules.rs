//! The CEL evaluator as a wasm module, which `www/src/engine` downloads for a schema with rules.

use std::cell::RefCell;

use kubecompat::engine::cel::remote::Service;
use wasm_bindgen::prelude::*;

#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static SERVICE: RefCell<Service> = RefCell::default();
}

#[wasm_bindgen]
pub fn serve(request: &str) -> String {
    SERVICE.with_borrow_mut(|service| service.serve(request))
}

fn main() {}
