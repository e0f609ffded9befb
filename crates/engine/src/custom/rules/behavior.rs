//! How the rules of CRDs differ between releases, apart from the language itself.

use kubecompat_cel::Dialect;

use crate::config::Config;
use crate::config::behavior::{Behavior, before, since};
use crate::expressions;

pub const ERRORS_SHOW_TYPE: Behavior = since(24);
pub const ERRORS_SHOW_SCALARS: Behavior = since(35);
pub const TRANSITION_RULES: Behavior = since(24);
pub const COST_LIMITS: Behavior = since(24);
pub const STORED_RULES_MAY_COST_MORE: Behavior = since(29);
pub const BAD_DEFAULT_STOPS_COMPILING: Behavior = since(25);
pub const MESSAGE_EXPRESSIONS: Behavior = since(27);
pub const REASONS_AND_PATHS: Behavior = since(28);
/// A failed rule's `fieldPath` stays on the path of the next errors of that value.
pub const FIELD_PATHS_PILE_UP: Behavior = before(30);
pub const OPTIONAL_OLD_SELF: Behavior = since(29);
pub const FAULTS_OMIT_FIELD: Behavior = since(34);

/// All that rules need of a server's configuration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleOptions {
    pub dialect: Dialect,
    pub ratchets: bool,
}

impl RuleOptions {
    pub fn of(config: &Config) -> Self {
        Self { dialect: expressions::dialect(config), ratchets: config.is_on("CRDValidationRatcheting") }
    }
}
