//! What happens to one storage, in order, and what the page shows of it.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Outcome;
use crate::{Scenario, Setup};

/// In each step, `only` picks objects of the manifest: names, `Kind/name`, `deploy/name` or places such as `#2`,
/// separated by commas. Empty is all. `manager` is the name under which a write owns its fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Step {
    /// Creates each object, or updates the stored one.
    Apply {
        #[serde(default)]
        only: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        manager: String,
        /// The server merges the manifest, and refuses to change a field that another manager owns.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        server_side: bool,
        /// A server-side apply takes such fields instead.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        force: bool,
    },
    /// Reads each object, and keeps the copy for a later `Put`.
    Get {
        #[serde(default)]
        only: String,
        /// Empty for the manifest's version, or the preferred one if that is not served.
        #[serde(default)]
        api_version: String,
    },
    /// Writes back the copy that the last `Get` read. It conflicts if the object has changed since.
    Put {
        #[serde(default)]
        only: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        manager: String,
    },
    Patch {
        #[serde(default)]
        only: String,
        /// YAML or JSON. A map is merged as `kubectl patch` merges it, and a list is a JSON patch.
        patch: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        manager: String,
        /// `status` or `scale`; empty for the object itself.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        subresource: String,
    },
    /// Another binary or other flags, on the same storage.
    Restart(Setup),
    /// A get and a put of each object, which stores it in the current storage version.
    Migrate {
        #[serde(default)]
        only: String,
    },
}

/// The one step of a scenario that lists none.
static APPLY_ALL: [Step; 1] = [Step::apply(String::new())];

impl Step {
    pub const fn apply(only: String) -> Self {
        Self::Apply { only, manager: String::new(), server_side: false, force: false }
    }

    pub fn put(only: String) -> Self {
        Self::Put { only, manager: String::new() }
    }

    pub fn patch(patch: String) -> Self {
        Self::Patch { only: String::new(), patch, manager: String::new(), subresource: String::new() }
    }

    /// One step of each sort, for a menu. `running` is the server that a restart starts from.
    pub fn templates(running: &Setup) -> [Self; 6] {
        let only = String::new;
        [
            Self::apply(only()),
            Self::Get { only: only(), api_version: String::new() },
            Self::patch("metadata:\n  labels:\n    touched: \"true\"\n".into()),
            Self::Restart(running.clone()),
            Self::Migrate { only: only() },
            Self::put(only()),
        ]
    }

    pub fn verb(&self) -> &'static str {
        match self {
            Self::Apply { .. } => "apply",
            Self::Get { .. } => "get",
            Self::Put { .. } => "put",
            Self::Patch { .. } => "patch",
            Self::Restart(_) => "restart",
            Self::Migrate { .. } => "migrate",
        }
    }

    /// Such as "apply", "get web as apps/v1" or "restart as 1.34 emulating 1.32".
    pub fn title(&self) -> String {
        let detail = match self {
            Self::Restart(setup) => ["as ", &setup.title()].concat(),
            Self::Get { api_version, .. } if !api_version.is_empty() => ["as ", api_version].concat(),
            Self::Apply { server_side: true, force, .. } => {
                if *force { "by force" } else { "server-side" }.into()
            }
            Self::Patch { subresource, .. } if !subresource.is_empty() => ["/", subresource].concat(),
            _ => String::new(),
        };
        let writer = if self.manager().is_empty() { String::new() } else { ["as ", self.manager()].concat() };
        let words = [self.verb(), self.only().trim(), &detail, &writer];
        words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }

    pub fn restart(&self) -> Option<&Setup> {
        if let Self::Restart(setup) = self { Some(setup) } else { None }
    }

    /// Empty if it names none.
    pub fn manager(&self) -> &str {
        match self {
            Self::Apply { manager, .. } | Self::Put { manager, .. } | Self::Patch { manager, .. } => {
                manager.trim()
            }
            _ => "",
        }
    }

    pub fn only(&self) -> &str {
        match self {
            Self::Apply { only, .. }
            | Self::Get { only, .. }
            | Self::Put { only, .. }
            | Self::Patch { only, .. }
            | Self::Migrate { only } => only,
            Self::Restart(_) => "",
        }
    }

    /// `None` for a restart.
    pub fn only_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Apply { only, .. }
            | Self::Get { only, .. }
            | Self::Put { only, .. }
            | Self::Patch { only, .. }
            | Self::Migrate { only } => Some(only),
            Self::Restart(_) => None,
        }
    }
}

impl Setup {
    /// Such as "1.25" or "1.34 emulating 1.32".
    pub fn title(&self) -> String {
        match self.flags.emulated_version().filter(|version| *version != self.release) {
            Some(emulated) => [&self.release, " emulating ", emulated].concat(),
            None => self.release.clone(),
        }
    }

    /// With the flags that the other lacks.
    pub fn title_beside(&self, other: &Self) -> String {
        let own = self.flags.besides_emulation().filter(|flag| !other.flags.0.contains(flag));
        own.fold(self.title(), |title, flag| format!("{title} {flag}"))
    }
}

impl Scenario {
    /// Never empty: a scenario that lists no steps has one, which applies the manifest.
    pub fn steps(&self) -> &[Step] {
        if self.steps.is_empty() { &APPLY_ALL } else { &self.steps }
    }

    /// The steps for editing, with the implied one written out.
    pub fn steps_mut(&mut self) -> &mut Vec<Step> {
        if self.steps.is_empty() {
            self.steps = APPLY_ALL.to_vec();
        }
        &mut self.steps
    }

    /// An index into `steps()`. `None`, or one past the end, means the last.
    pub fn chosen(&self, step: Option<usize>) -> usize {
        step.unwrap_or(usize::MAX).min(self.steps().len() - 1)
    }

    /// The last restart up to a step.
    pub fn restart_at(&self, step: Option<usize>) -> Option<&Setup> {
        self.steps.iter().take(self.chosen(step) + 1).rev().find_map(Step::restart)
    }

    /// The server that runs at a step.
    pub fn setup_at(&self, step: Option<usize>) -> Setup {
        self.restart_at(step).cloned().unwrap_or_else(|| self.setup())
    }

    /// The first server, those of the restarts, and the pinned one.
    pub fn setups(&self) -> Vec<Setup> {
        let others = self.steps.iter().filter_map(Step::restart).chain(&self.pinned);
        [self.setup()].into_iter().chain(others.cloned()).collect()
    }

    /// Changes the server that `setup_at` gives.
    pub fn set_setup_at(&mut self, step: Option<usize>, setup: Setup) {
        let count = self.chosen(step) + 1;
        match self.steps.iter_mut().take(count).rfind(|step| matches!(step, Step::Restart(_))) {
            Some(restart) => *restart = Step::Restart(setup),
            None => self.set_setup(setup),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepSummary {
    /// `Step::title`.
    pub title: String,
    /// Such as "201 Created", "2 rewritten, 1 unchanged" or "The server refuses to start".
    pub verdict: String,
    /// Its `only` picks none of the manifest's objects.
    pub is_idle: bool,
    /// The indices of the objects that its `only` leaves out.
    pub left_out: Vec<usize>,
    /// The worst of its objects.
    pub outcome: Outcome,
    /// What it lost, hid, kept or left alone, a sentence each.
    pub notes: Vec<String>,
}

/// An object in etcd.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredObject {
    /// An index into the report's `objects`.
    pub object: usize,
    /// Such as `Deployment/web`.
    pub name: String,
    /// The API version of the stored bytes.
    pub stored_as: String,
    pub resource_version: String,
    /// Such as "The next write stores it as policy/v1." or "This binary cannot read it."
    pub note: Option<String>,
    /// `Accepted` if all is well, `Warned` if it is in an old version, `Dropped` if fields are hidden,
    /// `Refused` if it is unreadable, `NotServed` if no API leads to it.
    pub outcome: Outcome,
}
