//! All that a new expression may name in a dialect.

use crate::behavior::{OPTIONAL_SYNTAX, SORTING, TWO_VARIABLE_MACROS};
use crate::{Dialect, signatures};

/// Functions, methods after a dot, and the macros and syntax that came later than the rest.
pub fn vocabulary(dialect: Dialect) -> Vec<&'static str> {
    let others = [
        (dialect.compiles(OPTIONAL_SYNTAX), ".? [? .optMap .optFlatMap"),
        (dialect.compiles(SORTING), ".sortBy"),
        (
            dialect.compiles(TWO_VARIABLE_MACROS),
            ".all .exists .exists_one .existsOne .transformList .transformMap .transformMapEntry",
        ),
    ];
    let others = others.into_iter().filter(|(is_there, _)| *is_there).flat_map(|(_, names)| names.split(' '));
    let is_operator = |name: &str| name.starts_with(['_', '!', '-', '@']);
    signatures::declared_for_crds(dialect.compatibility)
        .filter(|name| !is_operator(name))
        .chain(others)
        .collect()
}
