//! The ties between the page's state and the world outside it.

mod browser;
mod engine;

pub use browser::{first_state, use_draft, use_links, use_narrow};
pub use engine::use_engine;
