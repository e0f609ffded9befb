//! The CEL evaluator as a wasm module, which `www/src/engine` downloads for a schema with rules.

mod allocator;

use std::cell::RefCell;

use kubecompat_engine::custom::rules::remote::Service;
use wasm_bindgen::prelude::*;

thread_local! {
    static SERVICE: RefCell<Service> = RefCell::default();
}

#[wasm_bindgen]
pub fn serve(request: &str) -> String {
    SERVICE.with_borrow_mut(|service| service.serve(request))
}

fn main() {}
