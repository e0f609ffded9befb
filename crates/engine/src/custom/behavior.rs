//! What changed for custom resources without a feature gate. See `config::behavior`.

pub use crate::config::behavior::REQUIRED_ERRORS_ARE_BARE;
use crate::config::behavior::{Behavior, before, since};

pub const LIST_TYPES_CHECKED: Behavior = since(18);
pub const LIST_KEYS_MUST_BE_PRESENT: Behavior = since(18);
pub const NULLS_ARE_PRUNED: Behavior = since(20);
pub const ERRORS_NAME_LIST_ITEMS: Behavior = since(24);
pub const ERRORS_HAVE_OWN_REASONS: Behavior = since(24);
pub const INVALID_OBJECTS_SKIP_RULES: Behavior = since(24);
pub const ENUM_FAULTS_SKIP_RULES: Behavior = since(29);
pub const SIZE_FAULT_SKIPS_PROPERTIES: Behavior = before(28);
pub const ONE_ITEM_IS_SINGULAR: Behavior = since(34);
pub const TOO_LONG_MAY_NOT_BE_LONGER: Behavior = before(32);
pub const WARNS_OF_FINALIZERS: Behavior = since(29);
pub const FINALIZERS_NEED_A_PATH: Behavior = since(32);
pub const WARNS_OF_UNKNOWN_FORMATS: Behavior = since(34);
pub const STORED_VERSION_ERROR_EXPLAINS: Behavior = since(33);
pub const RULES_ALLOWED_AT_ROOT: Behavior = since(23);
pub const LIST_SCHEMA_HAS_TYPE: Behavior = since(27);
pub const PATCH_LISTS_FORCE: Behavior = since(27);
pub const SHARED_SCHEMAS_NAME_THEIR_KINDS: Behavior = since(27);
pub const EMPTY_SELECTABLE_FIELDS_PUBLISHED: Behavior = before(33);
pub const STATUS_IS_CHECKED_ALONE: Behavior = since(28);
pub const STATUS_ERRORS_START_AT_ROOT: Behavior = since(31);
pub const STATUS_IS_RATCHETED: Behavior = since(33);
pub const PRESERVE_IS_SPELT_RIGHT: Behavior = since(25);
pub const SIZE_ERRORS_SHOW_THE_LIMIT: Behavior = before(24);
pub const GO_READS_SHORT_GROUP_NAMES: Behavior = since(30);
/// Before, an error shows a number's limit and no other value, and one about the whole object has no field.
pub const ERRORS_SHOW_THE_VALUE: Behavior = since(20);
/// Before, every format of a number was passed over, and one of strings held for any type.
pub const FORMATS_GO_BY_TYPE: Behavior = since(36);
