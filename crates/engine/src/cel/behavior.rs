//! How rules differ between releases. `language/signatures.rs` dates the functions.

use kubecompat_meta::Version;

use crate::config::Config;
use crate::config::behavior::{Behavior, before, since};

// These follow the binary.
pub const ERRORS_SHOW_TYPE: Behavior = since(24);
pub const ERRORS_SHOW_SCALARS: Behavior = since(35);
pub const TRANSITION_RULES: Behavior = since(24);
pub const COST_LIMITS: Behavior = since(24);
pub const BAD_DEFAULT_STOPS_COMPILING: Behavior = since(25);
pub const HOMOGENEOUS_LITERALS: Behavior = since(24);
pub const CONSTANTS_FOLDED: Behavior = since(24);
pub const UNLIKE_TYPES_ARE_UNEQUAL: Behavior = since(24);
pub const OVERLOAD_ERRORS_LIST_TYPES: Behavior = since(25);
pub const CLOCKS_IN_UTC: Behavior = since(25);
pub const MESSAGE_EXPRESSIONS: Behavior = since(27);
pub const REASONS_AND_PATHS: Behavior = since(28);
/// A failed rule's `fieldPath` stays on the path of the next errors of that value.
pub const FIELD_PATHS_PILE_UP: Behavior = before(30);
pub const OPTIONAL_OLD_SELF: Behavior = since(29);
pub const COMPILES_FOR_COMPATIBILITY: Behavior = since(28);
pub const OVERLOAD_ERRORS_NAME_STRING_TESTS: Behavior = before(29);
pub const SEARCH_MAY_START_PAST_THE_END: Behavior = since(32);
pub const SUBNETS_MAY_START_ANYWHERE: Behavior = since(33);
pub const NULL_FIELDS_ARE_EQUAL: Behavior = since(34);
pub const FAULTS_OMIT_FIELD: Behavior = since(34);
/// A later binary may have functions that we do not know.
pub const ALL_FUNCTIONS_KNOWN: Behavior = before(37);

// These follow the version that a rule is compiled for.
pub const OPTIONAL_SYNTAX: Behavior = since(28);
pub const LITERALS_VALIDATED: Behavior = since(29);
pub const RESERVED_WORDS_AS_FIELDS: Behavior = since(31);
pub const TWO_VARIABLE_MACROS: Behavior = since(32);
pub const SORTING: Behavior = since(34);

/// All that rules need of a server's configuration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub binary: Version,
    /// A new rule may use only what this version has, so that a rollback can still run it.
    pub compatibility: Version,
    pub ratchets: bool,
}

impl Dialect {
    pub fn of(config: &Config) -> Self {
        let binary = config.release.behaves_as();
        let compatibility =
            if config.has(COMPILES_FOR_COMPATIBILITY) { config.min_compatibility } else { binary };
        Self { binary, compatibility, ratchets: config.is_on("CRDValidationRatcheting") }
    }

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
