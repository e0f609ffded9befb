//! How far a long answer has come, for whoever waits for it on another thread.

use std::cell::Cell;

use kubecompat_scenario::report::Panel;

pub enum News {
    /// It comes at every object of a long task.
    Percent(u32),
    /// The part of the panel that is ready.
    Part(Box<Panel>),
}

thread_local! {
    static LISTENER: Cell<Option<fn(News)>> = const { Cell::new(None) };
    static LAST: Cell<u32> = const { Cell::new(0) };
}

/// With fewer objects than this, the whole answer comes about as soon as a part of it.
const MANY_OBJECTS: usize = 60;

pub fn listen(listener: fn(News)) {
    LISTENER.set(Some(listener));
}

pub(crate) fn report(done: usize, total: usize) {
    LAST.set((100 * done / total.max(1)) as u32);
    go_on();
}

/// A sign of life from within a part of the task.
pub(crate) fn go_on() {
    if let Some(listener) = LISTENER.get() {
        listener(News::Percent(LAST.get()));
    }
}

/// `part` runs only if it is worth showing.
pub(crate) fn show(objects: usize, part: impl FnOnce() -> Option<Panel>) {
    if let Some(listener) = LISTENER.get().filter(|_| objects >= MANY_OBJECTS)
        && let Some(panel) = part()
    {
        listener(News::Part(Box::new(panel)));
    }
}

pub(crate) fn start() {
    LAST.set(0);
}
