//! Small parts that several regions share.

mod copy;
mod inputs;
mod marks;
mod popover;
mod tabs;

pub use copy::{CopyButton, command_line, use_copy};
pub use inputs::{Choice, FlagText, Select, button, checkbox, search_box, text_field, toggle};
pub use marks::{
    RemedyButton, badge, callout, callout_with, empty_state, hint, not_modelled, note, notes, outcome_class,
    symbol, wrapping,
};
pub use popover::Popover;
pub use tabs::{Tab, tabs};

pub fn focus(element: Option<web_sys::HtmlElement>) {
    if let Some(element) = element {
        // An element that cannot take the focus leaves it where it is.
        let _ = element.focus();
    }
}
