//! The first kubectl with each behaviour. 1.19 is not recorded, so a date of 19 or 20 may be the other.
//! Those of 26 to 28 are from the source of kubectl.

use kubecompat_meta::Version;

pub const DRY_RUN_MODES: Version = Version::kube(18);
pub const NO_SERVER_DRY_RUN_FLAG: Version = Version::kube(19);
pub const APPLY_READS_FIRST: Version = Version::kube(18);
pub const APPLY_REFUSES_GENERATED_NAMES: Version = Version::kube(19);
pub const EMPTY_LIST_KNOWS_SCOPE: Version = Version::kube(19);
pub const JSONPATH_AS_JSON: Version = Version::kube(19);
pub const WARNINGS: Version = Version::kube(19);
pub const FIELD_MANAGERS: Version = Version::kube(19);
pub const LONG_APPLY_WARNING: Version = Version::kube(20);
pub const API_VERSION_COLUMN: Version = Version::kube(20);
pub const LOWERCASE_EXPLAIN_ERROR: Version = Version::kube(20);
pub const INTEGERS_IN_VALIDATION: Version = Version::kube(18);
pub const EXPLAIN_TAKES_GROUPS: Version = Version::kube(21);
pub const COMMENTS_AFTER_SEPARATORS: Version = Version::kube(22);
pub const SHORT_DELETE_ERROR: Version = Version::kube(21);
pub const LOWERCASE_FLAG_ERRORS: Version = Version::kube(23);
pub const STANDARD_JSON_ERRORS: Version = Version::kube(23);
pub const FIELD_VALIDATION: Version = Version::kube(24);
pub const MAPPING_ERROR_NAMES_OBJECT: Version = Version::kube(24);
pub const NO_SELF_LINK: Version = Version::kube(24);
pub const PATCH_ERROR_NAMES_SOURCE: Version = Version::kube(25);
pub const VALIDATE_STANDS_ALONE: Version = Version::kube(25);
pub const CAPITAL_WARNINGS: Version = Version::kube(25);
pub const CATEGORIES_COLUMN: Version = Version::kube(26);
pub const AGGREGATED_DISCOVERY: Version = Version::kube(26);
pub const NO_DRY_RUN_CHECK: Version = Version::kube(27);
pub const OPENAPI_V3: Version = Version::kube(27);
pub const PATCHES_FROM_OPENAPI_V3: Version = Version::kube(29);
pub const SHORT_NAMES_LOSE_VERSION: Version = Version::kube(29);
pub const AGGREGATED_DISCOVERY_V2: Version = Version::kube(30);
pub const EXPLAINS_ENUMS: Version = Version::kube(30);
pub const APPLY_CREATES_WITHOUT_NULLS: Version = Version::kube(31);
pub const YAML_AFTER_JSON: Version = Version::kube(33);
pub const DELETE_NAMES_NAMESPACE: Version = Version::kube(34);
/// 1.34 has it only with `KUBECTL_KYAML=true`.
pub const KYAML: Version = Version::kube(35);
pub const DRY_APPLY_PATCHES_LOCALLY: Version = Version::kube(36);
pub const RECURSIVE_HAS_A_LETTER: Version = Version::kube(36);
pub const HIDES_MANAGED_FIELDS: Version = Version::kube(21);
pub const SUBRESOURCE_FLAG: Version = Version::kube(24);
pub const MOVES_TO_SERVER_SIDE: Version = Version::kube(26);
pub const CONFLICTS_LINK_TO_THE_NEW_PAGE: Version = Version::kube(22);
