//! A kube-apiserver command line, as the page's controls read and edit it.

use serde::{Deserialize, Serialize};

/// The arguments as typed. Whether a server starts with them is for the engine to say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flags(pub Vec<String>);
