//! Everything that changed between releases without a feature gate, each with the binaries that have it.
//!
//! A change that fell between two recorded releases is dated by upstream's changelog.

use crate::engine::meta::Version;

#[derive(Clone, Copy, Debug)]
pub struct Behavior {
    since: Version,
    before: Version,
}

impl Behavior {
    pub fn holds_in(self, binary: Version) -> bool {
        (self.since..self.before).contains(&binary)
    }
}

const fn between(since: u32, before: u32) -> Behavior {
    Behavior { since: Version::kube(since), before: Version::kube(before) }
}

const fn since(minor: u32) -> Behavior {
    between(minor, u32::MAX)
}

const fn before(minor: u32) -> Behavior {
    between(0, minor)
}

pub const ALWAYS: Behavior = since(0);

// Flags
pub const RUNTIME_CONFIG_BY_RESOURCE: Behavior = since(24);
pub const GATES_BY_COMPONENT: Behavior = since(31);
pub const COMPATIBILITY_FOLLOWS_EMULATION: Behavior = since(33);
pub const REFUSES_LATER_APIS: Behavior = since(33);
pub const WARNS_OF_ALPHA_UNDER_EMULATION: Behavior = since(33);

// Discovery
pub const VERSION_SHOWS_EMULATION: Behavior = since(33);
pub const AGGREGATED_DISCOVERY_V2: Behavior = since(30);
pub const OPENAPI_INDEX_IS_A_LIST: Behavior = before(24);
pub const OPENAPI_HIDES_DISABLED_PARAMETERS: Behavior = since(24);
pub const OMITS_UNSET_TIMESTAMP: Behavior = since(34);

// Requests
/// Before, errors show a value in Go's syntax.
pub const VALUES_AS_JSON: Behavior = since(34);
pub const FIELD_VALIDATION_PARAMETER: Behavior = since(23);
/// Its type errors quote the parser's buffer, which is not modelled.
pub const JSONITER_DECODER: Behavior = before(23);
pub const MANAGED_FIELDS_ON_EVERY_OBJECT: Behavior = since(18);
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
pub const ROLLING_UPDATE_KEPT_WITHOUT_TYPE: Behavior = since(29);
pub const TRAFFIC_POLICY_FOR_EXTERNAL_IPS: Behavior = since(29);
pub const NO_TRAFFIC_POLICY_FOR_EXTERNAL_NAME: Behavior = since(24);
pub const SERVICE_CLUSTER_IPS: Behavior = since(20);
pub const SERVICE_UPDATE_KEEPS_ALLOCATIONS: Behavior = since(22);
pub const SERVICE_DELETE_RETURNS_OBJECT: Behavior = since(23);
pub const SELECTORLESS_HEADLESS_REQUIRES_DUAL_STACK: Behavior = since(23);
pub const ENDPOINTS_REPACKED: Behavior = before(25);
pub const ZERO_SHARES_ANNOTATION: Behavior = since(29);
pub const POLICY_V1: Behavior = since(21);
pub const DISCOVERY_V1: Behavior = since(21);
pub const DEVICE_SUBREQUESTS: Behavior = since(33);
