//! How the language differs between releases. `signatures.rs` dates the functions.

use kubecompat_meta::Version;
use kubecompat_meta::behavior::{Behavior, before, since};

// These follow the binary.
pub const HOMOGENEOUS_LITERALS: Behavior = since(24);
pub const CONSTANTS_FOLDED: Behavior = since(24);
pub const UNLIKE_TYPES_ARE_UNEQUAL: Behavior = since(24);
pub const OVERLOAD_ERRORS_LIST_TYPES: Behavior = since(25);
pub const CLOCKS_IN_UTC: Behavior = since(25);
pub const OVERLOAD_ERRORS_NAME_STRING_TESTS: Behavior = before(29);
pub const SEARCH_MAY_START_PAST_THE_END: Behavior = since(32);
pub const SUBNETS_MAY_START_ANYWHERE: Behavior = since(33);
pub const NULL_FIELDS_ARE_EQUAL: Behavior = since(34);
// So does the estimate of cost.
pub const PRESENCE_TESTS_COST: Behavior = since(28);
pub const LOOPS_HAVE_A_SIZE: Behavior = since(30);
pub const ENUMS_BOUND_STRINGS: Behavior = since(29);
pub const CONVERSIONS_HAVE_A_SIZE: Behavior = since(28);
pub const QUANTITIES_COST_BY_LENGTH: Behavior = since(30);
pub const PARSERS_COST_BY_LENGTH: Behavior = since(31);
pub const KUBERNETES_TYPES_COMPARE_CHEAPLY: Behavior = since(32);
pub const ITEMS_HAVE_A_SIZE: Behavior = since(33);
pub const INT_OR_STRING_HAS_A_LENGTH: Behavior = since(34);
/// A later binary may have functions that we do not know.
pub const ALL_FUNCTIONS_KNOWN: Behavior = before(37);

// These follow the version that a rule is compiled for.
pub const OPTIONAL_SYNTAX: Behavior = since(28);
pub const LITERALS_VALIDATED: Behavior = since(29);
pub const RESERVED_WORDS_AS_FIELDS: Behavior = since(31);
pub const TWO_VARIABLE_MACROS: Behavior = since(32);
pub const SORTING: Behavior = since(34);

/// All that CEL needs of a server's configuration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub binary: Version,
    /// A new rule may use only what this version has, so that a rollback can still run it.
    pub compatibility: Version,
}

impl Dialect {
    /// For a rule that is stored already, which may use all that the binary has.
    pub fn for_stored_rules(self) -> Self {
        Self { compatibility: self.binary, ..self }
    }

    pub fn has(self, behavior: Behavior) -> bool {
        behavior.holds_in(self.binary)
    }

    pub fn compiles(self, behavior: Behavior) -> bool {
        behavior.holds_in(self.compatibility)
    }
}
