//! The way to the CEL library where it is a program of its own, which a browser downloads only when it is needed.

use std::cell::Cell;

/// Takes a request to that program and brings its reply, or `None` if it is not available.
pub type Hook = fn(&str) -> Option<String>;

thread_local! {
    static HOOK: Cell<Option<Hook>> = const { Cell::new(None) };
}

pub fn connect(hook: Hook) {
    HOOK.set(Some(hook));
}

pub fn exchange(request: &str) -> Option<String> {
    HOOK.get()?(request)
}
