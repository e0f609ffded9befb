//! Small parts that several regions share.

mod copy;
mod inputs;
mod marks;
mod popover;
mod tabs;

pub use copy::{CommandLine, CopyButton, use_copy};
pub use inputs::{Checkbox, Choice, FlagText, SearchBox, Select, TextField, Toggle, button};
pub use marks::{
    Callout, RemedyButton, badge, empty_state, hint, not_modelled, note, notes, symbol, tone_class,
};
pub use popover::Popover;
pub use tabs::{Tab, Tabs};

pub fn focus(element: Option<web_sys::HtmlElement>) {
    if let Some(element) = element {
        // An element that cannot take the focus leaves it where it is.
        let _ = element.focus();
    }
}
