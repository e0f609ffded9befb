//! YAML as the server turns it into JSON: 1.1 scalars, merge keys, sorted maps and a limit on aliases.

mod cursor;
pub mod full;
pub mod simple;
mod text;
mod tokens;
mod tree;

use crate::{Document, SyntaxError};

/// A request's body. The server never looks past the first document.
pub fn parse_first(text: &str) -> Result<Document, SyntaxError> {
    let first = match simple::parse_all(text) {
        Some(Ok(documents)) => documents.into_iter().next(),
        _ => full::documents(text).next().transpose()?,
    };
    Ok(first.unwrap_or_default())
}

pub fn parse_all(text: &str) -> Result<Vec<Document>, SyntaxError> {
    simple::parse_all(text).unwrap_or_else(|| full::documents(text).collect())
}
