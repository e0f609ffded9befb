//! Everything that changed between releases without a feature gate, each with the binaries that have it.
//!
//! `tests/dates.rs` and `cargo xtask differential` test these dates. 1.19 is not recorded, so a date of 19 or 20 may be the other.

pub use kubecompat_meta::behavior::{ALWAYS, Behavior, Binary, before, between, since};

use crate::release::Release;

impl Binary for Release {
    fn has(&self, behavior: Behavior) -> bool {
        behavior.holds_in(self.behaves_as())
    }
}

impl Binary for super::Config {
    fn has(&self, behavior: Behavior) -> bool {
        self.release.has(behavior)
    }
}

// Tables, OpenAPI v2 and strategic merge patch
pub const JOB_STATUS_COLUMNS: Behavior = since(30);
pub const SERVICE_ACCOUNT_SECRETS_COLUMN: Behavior = before(35);
pub const OPEN_OBJECTS_HAVE_A_TYPE: Behavior = before(20);
pub const PATCH_DROPS_UNMATCHED_NULLS: Behavior = since(24);

// Flags
pub const RUNTIME_CONFIG_BY_RESOURCE: Behavior = since(24);
pub const FLOW_CONTROL_V1BETA2: Behavior = since(23);
pub const FLOW_CONTROL_V1BETA3: Behavior = since(26);
pub const FLOW_CONTROL_V1: Behavior = since(29);
pub const PEER_PROXY_NEEDS_STORAGE_VERSIONS: Behavior = before(33);
pub const GATES_BY_COMPONENT: Behavior = since(31);
pub const COMPATIBILITY_FOLLOWS_EMULATION: Behavior = since(33);
pub const REFUSES_LATER_APIS: Behavior = since(33);
pub const WARNS_OF_ALPHA_UNDER_EMULATION: Behavior = since(34);
pub const GATES_KNOW_MIN_COMPATIBILITY: Behavior = since(35);
pub const GATE_WARNINGS_ARE_STRUCTURED: Behavior = since(36);

// Discovery
pub const VERSION_SHOWS_EMULATION: Behavior = since(33);
pub const AGGREGATED_DISCOVERY_V2: Behavior = since(30);
pub const OPENAPI_INDEX_IS_A_LIST: Behavior = before(24);
pub const OMITS_UNSET_TIMESTAMP: Behavior = since(34);

// Requests
/// Before, errors show a value in Go's syntax.
pub const VALUES_AS_JSON: Behavior = since(34);
pub const FIELD_VALIDATION_PARAMETER: Behavior = since(23);
/// Its type errors quote the parser's buffer, which is not modelled.
pub const JSONITER_DECODER: Behavior = before(23);
pub const TYPE_ERRORS_NAME_EMBEDDED_STRUCTS: Behavior = since(35);
pub const STRICT_ERRORS_HAVE_PATHS: Behavior = since(24);
pub const MANAGED_FIELDS_ON_EVERY_OBJECT: Behavior = since(18);
pub const DELETE_RETURNS_ITS_REVISION: Behavior = since(27);
pub const WARNINGS: Behavior = since(19);

// Defaults and server-set fields
pub const HOST_PORTS_DEFAULTED_IN_TEMPLATES: Behavior = before(28);
pub const RESIZE_POLICY_DEFAULTED: Behavior = before(33);
pub const EPHEMERAL_CONTAINERS_DEFAULTED: Behavior = since(20);
pub const NEGATIVE_GRACE_PERIOD_IS_ONE: Behavior = since(22);
pub const POD_GENERATION: Behavior = since(33);
pub const GATED_CONDITION_HAS_TIME: Behavior = since(31);
pub const TEMPLATE_AND_JOB_GENERATION: Behavior = since(22);
pub const SECCOMP_ANNOTATION_SETS_FIELD: Behavior = between(19, 27);
pub const SECCOMP_FIELD_SETS_ANNOTATION: Behavior = between(19, 25);
pub const APPARMOR_ANNOTATION_SETS_FIELD: Behavior = since(30);
pub const APPARMOR_FIELD_SETS_ANNOTATION: Behavior = between(30, 34);
pub const PREFIXED_JOB_LABELS: Behavior = since(27);
pub const MANUAL_SELECTOR_DEFAULTED: Behavior = since(29);
pub const CRONJOB_FAILURE_POLICY_DEFAULTED: Behavior = since(33);
pub const ROLLING_UPDATE_KEPT_WITHOUT_TYPE: Behavior = since(20);
pub const TRAFFIC_POLICY_FOR_EXTERNAL_IPS: Behavior = since(29);
pub const NO_TRAFFIC_POLICY_FOR_EXTERNAL_NAME: Behavior = since(24);
pub const SERVICE_CLUSTER_IPS: Behavior = since(20);
pub const SERVICE_UPDATE_KEEPS_ALLOCATIONS: Behavior = since(22);
pub const SERVICE_DELETE_RETURNS_OBJECT: Behavior = since(23);
pub const SELECTORLESS_HEADLESS_REQUIRES_DUAL_STACK: Behavior = since(23);
pub const ENDPOINTS_REPACKED: Behavior = before(20);
pub const ZERO_SHARES_ANNOTATION: Behavior = since(29);
pub const POLICY_V1: Behavior = since(21);
pub const DISCOVERY_V1: Behavior = since(21);
pub const DEVICE_SUBREQUESTS: Behavior = since(33);
pub const STATUS_UPDATE_KEEPS_QOS_CLASS: Behavior = since(32);
pub const JOB_TRACKING_ANNOTATION: Behavior = between(22, 28);
pub const JOB_STAYS_TRACKED: Behavior = since(26);
pub const VOLUME_RESOURCES_HAVE_CLAIMS: Behavior = between(26, 29);
pub const DRY_RUN_ALLOCATES: Behavior = since(23);
pub const SERVICE_CREATED_BY_UPDATE: Behavior = since(23);
pub const RESOURCE_SLICE_GENERATION: Behavior = since(31);

// Validation: what is checked
pub const STATEFUL_SET_NAME_IS_A_LABEL: Behavior = since(27);
pub const SELECTOR_VALUES_CHECKED: Behavior = since(26);
pub const NODE_SELECTOR_VALUES_CHECKED: Behavior = since(33);
pub const HOST_PORTS_CHECKED_IN_PODS_ONLY: Behavior = since(28);
pub const NO_RESIZE_POLICY_IN_INIT_CONTAINERS: Behavior = between(27, 33);
pub const RESIZE_MAY_NOT_RESTART_WHAT_NEVER_DOES: Behavior = since(29);
pub const PROBE_GRACE_PERIOD_POSITIVE: Behavior = since(22);
pub const HOST_IPS_FIELD: Behavior = since(28);
pub const HUGE_PAGES_ARE_WHOLE: Behavior = since(22);
pub const POD_LEVEL_HUGE_PAGES: Behavior = since(33);
pub const SYSCTLS_TAKE_SLASHES: Behavior = since(23);
pub const SYSCTLS_CHECKED_AGAINST_HOST: Behavior = since(29);
pub const UNMASKED_NEEDS_USER_NAMESPACE: Behavior = since(30);
pub const RESIZE_SUBRESOURCE: Behavior = since(32);
pub const DATA_SOURCE_GROUP_CHECKED: Behavior = since(29);
pub const CSI_SECRET_NAMES_HAVE_DOTS: Behavior = since(27);
pub const STATEFUL_SET_SERVICE_NAME_CHECKED: Behavior = since(33);
pub const STATEFUL_SET_CLAIMS_CHECKED: Behavior = since(34);
pub const STATEFUL_SET_PODS_CHECKED: Behavior = since(34);
pub const STATEFUL_SET_HISTORY_IS_MUTABLE: Behavior = since(33);
pub const STATEFUL_SET_ORDINALS: Behavior = since(26);
pub const STATEFUL_SET_RETENTION: Behavior = since(23);
pub const FAIL_INDEX_ACTION: Behavior = since(28);
pub const NO_TIME_ZONE_IN_SCHEDULE: Behavior = since(29);
pub const INGRESS_CLASS_MAY_BE_SET_TWICE: Behavior = since(27);
pub const INGRESS_PATH_TYPES: Behavior = since(18);
pub const SCALE_TARGET_VERSION_CHECKED: Behavior = since(34);
pub const CONTAINER_METRICS: Behavior = since(20);
pub const STATEFUL_SET_MIN_READY: Behavior = since(22);
pub const SERVICE_UPDATE_KEEPS_NAME: Behavior = since(34);
pub const ONLY_SIDECARS_RESTART_TO_RESIZE: Behavior = since(36);
pub const INIT_RESTART_RULES_NEED_A_POLICY: Behavior = since(35);
pub const CONTROLLER_PREFIX_UNCHECKED: Behavior = since(35);

// Validation: how it is worded
pub const TOO_LONG_MAY_NOT_BE_MORE: Behavior = since(32);
pub const IP_EXAMPLE_HAS_IPV6: Behavior = since(21);
pub const OWNER_ERRORS_OMIT_FIELD: Behavior = since(34);
pub const CONTROLLERS_NAMED_WITH_KIND: Behavior = since(26);
pub const HOST_ALIASES_INDEXED: Behavior = since(30);
pub const CONTAINER_CHECKS_UNIFIED: Behavior = since(25);
pub const SIDECARS_IN_MESSAGES: Behavior = since(28);
pub const ADVISES_ZERO_SLEEP_GATE: Behavior = since(32);
pub const LIMIT_IN_MESSAGES: Behavior = since(27);
pub const AFFINITY_SELECTOR_PATH: Behavior = since(21);
pub const UPDATABLE_POD_FIELDS_LISTED: Behavior = since(27);
pub const ONE_TYPE_PER_SOURCE: Behavior = since(31);
pub const EPHEMERAL_BLOCK_VOLUMES: Behavior = since(23);
pub const VOLUME_ATTRIBUTES_CLASSES: Behavior = since(29);
pub const DATA_SOURCE_KIND_EXPLAINED: Behavior = since(26);
pub const JOB_RESTART_POLICY_REQUIRED: Behavior = since(21);
pub const CIDR_ERRORS_UNIFIED: Behavior = since(30);
pub const SERVICE_CHECKS_REWORKED: Behavior = since(23);
pub const INGRESS_ERRORS_BY_VERSION: Behavior = before(22);
pub const TLS_HOSTS_INDEXED: Behavior = since(19);
pub const RANGE_ERROR_NAMES_IP: Behavior = since(23);
pub const PORT_NAME_ASKS_FOR_A_LETTER: Behavior = since(25);
pub const CRON_ERRORS_IN_LOWER_CASE: Behavior = since(22);
pub const HOST_USERS_IN_JSON_SPELLING: Behavior = since(34);
pub const ALLOCATION_ERROR_REWORDED: Behavior = since(22);
pub const CLAIM_TEMPLATE_ERROR_IS_SHORT: Behavior = since(26);
pub const TOLERATION_ERROR_SHOWS_VALUE: Behavior = since(32);
pub const RESOURCE_NAMES_UNQUOTED: Behavior = between(29, 34);
pub const RESIZE_ERROR_NAMES_THE_POD: Behavior = since(36);
pub const RESTART_ACTIONS_LISTED_BY_GATE: Behavior = since(36);
pub const MAX_REPLICAS_REQUIRED: Behavior = since(36);

// Validation of the kinds beyond workloads
/// Generated validators took over some fields, and word their errors alike.
pub const DECLARATIVE_VALIDATION: Behavior = since(36);
pub const REQUIRED_ERRORS_ARE_BARE: Behavior = since(34);
pub const WEBHOOK_HOST_IS_SPECIFIED: Behavior = since(26);
pub const BINDINGS_HAVE_ACTIONS: Behavior = since(27);
pub const REVISION_DATA_IS_AN_OBJECT: Behavior = since(31);
pub const SLICE_ADDRESSES_ARE_ROUTABLE: Behavior = since(21);
pub const EVENT_ERRORS_BY_VERSION: Behavior = since(25);
pub const QUOTA_BY_VOLUME_ATTRIBUTES_CLASS: Behavior = since(33);
pub const QUOTA_OPERATOR_IS_CALLED_EXISTS: Behavior = since(31);
pub const SERVICE_CIDR_MAY_GAIN_A_FAMILY: Behavior = since(33);
pub const CSI_DRIVER_METADATA_CHECKED: Behavior = since(20);
pub const CSI_DRIVER_SPEC_IS_FIXED: Behavior = before(21);
pub const CSI_CAPACITY_IS_FIXED: Behavior = before(23);
pub const CSI_MOUNT_OPTIONS_ARE_FIXED: Behavior = before(30);
pub const LONG_CSI_NODE_IDS: Behavior = since(23);
pub const CSI_NODE_ERROR_NAMES_DRIVERS: Behavior = since(33);
pub const ZERO_SHARES_ALLOWED: Behavior = since(30);
pub const REQUESTS_NAME_A_SIGNER: Behavior = since(18);
pub const SELECTORS_SEE_SHARING: Behavior = since(34);
pub const DEVICE_DUPLICATES_NAME_THE_ITEM: Behavior = since(35);
pub const DEVICE_TAINTS_MAY_DO_NOTHING: Behavior = since(35);
pub const COUNTERS_HAVE_THEIR_OWN_SLICES: Behavior = since(35);
pub const CLASS_TOLERATIONS_NAMED_ONCE: Behavior = since(35);
pub const REQUEST_ERRORS_ARE_BARE: Behavior = since(26);
pub const BINDING_ERRORS_MISSPELL_RESOURCES: Behavior = before(32);
pub const PRIORITY_VALUE_IN_GO_SPELLING: Behavior = before(25);
pub const CSI_DRIVER_UPDATE_CHECKS_SPEC: Behavior = since(23);
pub const SPECIAL_RANGES_NAME_IPV6: Behavior = since(22);
pub const EMPTY_DRIVER_NAME_GETS_ONE_ERROR: Behavior = since(35);
pub const CLUSTER_EVENTS_IN_DEFAULT_NAMESPACE: Behavior = since(22);
pub const EVENT_UPDATES_CHECKED: Behavior = since(24);
pub const OWNERS_DEDUPLICATED: Behavior = since(20);
pub const WORKLOAD_UPDATES_SKIP_THE_NAME: Behavior = since(34);
pub const WARNS_OF_CLUSTER_NAME: Behavior = since(24);
pub const KEYS_HAVE_DEFAULTS: Behavior = since(21);
pub const KEYS_MAY_BE_PARTIAL: Behavior = since(33);
pub const EMPTIED_MAPS_STAY: Behavior = since(35);
pub const DUPLICATE_KEYS_ARE_TRACKED: Behavior = since(29);
pub const MANAGERS_SKIP_WHAT_IS_RESET: Behavior = since(21);
pub const MANAGERS_HAVE_SUBRESOURCES: Behavior = since(22);
pub const APPLY_CHECKS_THE_KIND: Behavior = since(27);
pub const APPLY_ERRORS_NAME_THE_OBJECT: Behavior = since(23);
pub const APPLY_KNOWS_KUBECTL: Behavior = since(19);
pub const ONLY_BALANCERS_HAVE_INGRESS: Behavior = since(29);
pub const APPLY_MAY_ONLY_REORDER: Behavior = since(27);
pub const CUSTOM_SCALES_ARE_TRACKED: Behavior = since(27);
pub const APPLY_IS_STABLE: Behavior = since(22);
pub const IDLE_APPLY_KEEPS_ITS_TIME: Behavior = since(25);
pub const CUSTOM_STATUS_OWNS_NO_METADATA: Behavior = since(36);
pub const API_SERVICES_ARE_TRACKED: Behavior = since(21);
pub const POLICY_UPDATES_CHECK_THE_PREFIX: Behavior = before(36);

// The CEL of built-in kinds
pub const CEL_COMPILES_FOR_COMPATIBILITY: Behavior = since(28);
pub const POLICIES_SEE_THE_NAMESPACE: Behavior = since(28);
pub const POLICY_VARIABLES_HAVE_TYPES: Behavior = since(29);
pub const CEL_ERRORS_NAME_THE_RESULT: Behavior = since(32);
pub const DEVICE_SELECTORS_HAVE_A_BUDGET: Behavior = since(32);

// Warnings
pub const POD_WARNINGS: Behavior = since(22);
pub const CLAIM_WARNINGS: Behavior = since(26);
pub const VOLUME_WARNINGS: Behavior = since(28);
pub const SERVICE_WARNINGS: Behavior = since(27);
pub const GIT_REPO_DISABLED: Behavior = since(33);
pub const WARNS_OF_NAMES_THAT_ARE_NO_LABELS: Behavior = since(27);
pub const WARNS_OF_MASTER_LABEL: Behavior = since(30);
pub const WARNS_OF_NULL_SELECTORS: Behavior = since(28);
pub const WARNS_OF_EMPTY_PULL_SECRET: Behavior = since(22);
pub const WARNS_OF_HIDDEN_VARIABLES: Behavior = since(28);
pub const WARNS_THAT_APPLY_DROPS_VARIABLES: Behavior = since(31);
pub const WARNS_OF_DUPLICATE_PORTS: Behavior = since(28);
pub const WARNS_OF_DUPLICATE_PORT_NAMES: Behavior = since(33);
pub const WARNS_OF_GLUSTERFS: Behavior = since(25);
pub const WARNS_OF_CEPH: Behavior = since(28);
pub const WARNS_OF_CLASS_ANNOTATION: Behavior = since(28);
pub const WARNS_OF_RECYCLING: Behavior = since(30);
pub const WARNS_OF_NEGATIVE_HISTORY: Behavior = since(33);
pub const WARNS_OF_TIME_ZONE_IN_SCHEDULE: Behavior = since(23);
pub const WARNS_OF_IGNORED_EXTERNAL_FIELDS: Behavior = since(28);
pub const WARNS_OF_IGNORED_HEADLESS_FIELDS: Behavior = since(34);
pub const WARNS_OF_AMBIGUOUS_CIDRS: Behavior = since(33);
pub const WARNS_OF_BAD_KEY_PAIRS: Behavior = since(27);
pub const WARNS_OF_MOUNTABLE_SECRETS: Behavior = since(32);
pub const WARNS_OF_EMPTY_PROJECTIONS: Behavior = since(32);
pub const PLUGIN_REMOVALS_ARE_DATED: Behavior = since(27);
pub const CONTROLLER_WARNINGS_START_AT_SPEC: Behavior = since(27);
pub const WARNS_OF_NODE_FIELDS: Behavior = since(27);
pub const WARNS_OF_LABELS_IN_CLASSES: Behavior = since(25);
pub const WARNS_OF_FQDN_ENDPOINTS: Behavior = since(27);
pub const WARNS_OF_NEGATIVE_GRACE_PERIODS: Behavior = since(27);
pub const WARNS_OF_PREFER_CLOSE: Behavior = since(35);
pub const WARNS_OF_REQUESTS_ABOVE_LIMITS: Behavior = since(35);
pub const WARNS_OF_EXTERNAL_IPS: Behavior = since(36);
pub const WARNS_OF_STATIC_NAMES: Behavior = since(36);
pub const ODD_ADDRESSES_ARE_CALLED_INVALID: Behavior = since(36);

// Admission

pub const POD_SECURITY_FOLLOWS_EMULATION: Behavior = since(34);
pub const POD_SECURITY_WARNS_AS_IT_ENFORCES: Behavior = since(26);
pub const POD_SECURITY_ALWAYS_NAMES_SELINUX_USERS: Behavior = since(26);
pub const POD_SECURITY_SEES_APPARMOR_FIELDS: Behavior = since(30);
pub const POD_SECURITY_ALLOWS_IMAGE_VOLUMES: Behavior = since(33);
pub const POD_SECURITY_RELAXES_PROC_MOUNT: Behavior = since(31);
pub const NEWEST_DEFAULT_STORAGE_CLASS_WINS: Behavior = since(26);
pub const NEWEST_DEFAULT_INGRESS_CLASS_WINS: Behavior = since(25);
pub const ATTRIBUTES_CLASSES_ARE_PROTECTED: Behavior = since(32);
