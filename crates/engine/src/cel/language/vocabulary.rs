//! All that a new rule may name on a server. The timeline dates each name by it.

use super::signatures;
use crate::cel::behavior::{Dialect, OPTIONAL_SYNTAX, SORTING, TRANSITION_RULES, TWO_VARIABLE_MACROS};
use crate::config::Config;

/// Functions, methods after a dot, and the macros and syntax that came later than the rest.
pub fn vocabulary(config: &Config) -> Vec<&'static str> {
    let dialect = Dialect::of(config);
    let others = [
        (dialect.has(TRANSITION_RULES), "oldSelf"),
        (dialect.compiles(OPTIONAL_SYNTAX), ".? [? .optMap .optFlatMap"),
        (dialect.compiles(SORTING), ".sortBy"),
        (
            dialect.compiles(TWO_VARIABLE_MACROS),
            ".all .exists .exists_one .existsOne .transformList .transformMap .transformMapEntry",
        ),
    ];
    let others = others.into_iter().filter(|(is_there, _)| *is_there).flat_map(|(_, names)| names.split(' '));
    let is_operator = |name: &str| name.starts_with(['_', '!', '-', '@']);
    signatures::declared(dialect.compatibility).filter(|name| !is_operator(name)).chain(others).collect()
}
