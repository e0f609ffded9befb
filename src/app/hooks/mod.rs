//! The ties between the page's state and the world outside it.

mod browser;
mod draft;
mod engine;
pub mod files;

pub use browser::{first_state, use_address, use_narrow};
pub use draft::use_draft;
pub use engine::use_engine;
