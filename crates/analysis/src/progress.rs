//! How far a long answer has come, for whoever waits for it on another thread.

use std::cell::Cell;

thread_local! {
    static LISTENER: Cell<Option<fn(u32)>> = const { Cell::new(None) };
    static LAST: Cell<u32> = const { Cell::new(0) };
}

/// The listener gets a percentage, at every object of a long task.
pub fn listen(listener: fn(u32)) {
    LISTENER.set(Some(listener));
}

pub(crate) fn report(done: usize, total: usize) {
    LAST.set((100 * done / total.max(1)) as u32);
    go_on();
}

/// A sign of life from within a part of the task.
pub(crate) fn go_on() {
    if let Some(listener) = LISTENER.get() {
        listener(LAST.get());
    }
}

pub(crate) fn start() {
    LAST.set(0);
}
