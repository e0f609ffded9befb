//! What the page shows of a scenario. A link, an embed and a lesson's step each name one.

use serde::{Deserialize, Serialize};

/// It is no stage of a write, and is picked like one.
pub const OWNERS: &str = "Owners";
pub const STAGES: [&str; 9] =
    ["Sent", "Decoded", "Defaulted", "Admitted", "Prepared", "Stored", "Returned", "Changed", OWNERS];

/// What is not set takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub view: View,
    /// Of the scenario, from 0.
    pub step: Option<usize>,
    /// An index into the report's `objects`.
    pub object: Option<usize>,
    /// Object: the name of a stage, and the API versions to read it as.
    pub stage: Option<String>,
    pub read_as: Vec<String>,
    /// Discovery: the filter. OpenAPI: the search.
    pub filter: String,
    pub only: Option<Only>,
    /// OpenAPI: the API version, and a field in it, such as `Deployment.spec.replicas`.
    pub api_version: Option<String>,
    pub field: Option<String>,
    /// The raw form in place of the view: a document's path, or `reply` in Object.
    pub raw: Option<String>,
    /// Releases: show the plan from one version to another, and not the matrix.
    pub plan: Option<(String, String)>,
    /// Releases: the matrix has the emulated versions too.
    pub with_emulated: bool,
}

/// Which rows Discovery or OpenAPI lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Only {
    Served,
    NotServed,
    Inert,
}

impl Only {
    pub const ALL: [Self; 3] = [Self::Served, Self::NotServed, Self::Inert];

    /// Its name in a link.
    pub fn id(self) -> &'static str {
        match self {
            Self::Served => "served",
            Self::NotServed => "not-served",
            Self::Inert => "inert",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    #[default]
    Object,
    Discovery,
    OpenApi,
    Releases,
    Kubectl,
}

impl View {
    pub const ALL: [Self; 5] = [Self::Object, Self::Discovery, Self::OpenApi, Self::Releases, Self::Kubectl];

    /// Its name in a link or a lesson.
    pub fn id(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Discovery => "discovery",
            Self::OpenApi => "openapi",
            Self::Releases => "releases",
            Self::Kubectl => "kubectl",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Object => "Object",
            Self::Discovery => "Discovery",
            Self::OpenApi => "OpenAPI",
            Self::Releases => "Releases",
            Self::Kubectl => "kubectl",
        }
    }
}
