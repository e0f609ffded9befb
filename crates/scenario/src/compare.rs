//! How the running server, B, differs from the pinned one, A.

use serde::{Deserialize, Serialize};

use crate::report::{DiffLine, Mark};

/// It goes with the panel that was asked for: Object, Discovery or Schema.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Such as "1.34 emulating 1.32".
    pub a: String,
    pub b: String,
    /// Such as "3 resources added, 1 removed", "No difference", or why A does not start.
    pub summary: String,
    /// Object: the verdict and the problems. Discovery: resources. Schema: the fields of the API version shown.
    pub rows: Vec<Difference>,
    /// Object only: B's reply as YAML, against A's.
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// `Added` is in B alone and `Removed` in A alone. `Same` is in both, in different states.
    pub mark: Mark,
    /// Such as `batch/v1 cronjobs` or `PodSpec.hostUsers`.
    pub name: String,
    /// Its state on each side, such as "stored as batch/v1beta1" or "absent".
    pub a: String,
    pub b: String,
}
