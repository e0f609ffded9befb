use std::fmt;

use crate::Diagnostic;

/// Why a server does not start, or a manifest cannot be checked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// [`releases`](crate::releases) does not list this version.
    UnknownRelease(String),
    /// kube-apiserver refuses its flags, with this message.
    Flags(String),
    /// A text that was given to [`ServerBuilder::crds`](crate::ServerBuilder::crds) cannot be read, or the server
    /// refuses a CRD in it.
    #[non_exhaustive]
    Crds {
        /// Which of the texts, from 0.
        index: usize,
        /// The errors in it.
        diagnostics: Vec<Diagnostic>,
    },
    /// The manifest is neither YAML nor JSON.
    Syntax(Box<Diagnostic>),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownRelease(version) => {
                f.write_str(&kubecompat_scenario::offered::not_recorded(version))
            }
            Self::Flags(refusal) => write!(f, "kube-apiserver does not start: {refusal}"),
            Self::Crds { diagnostics, .. } => {
                f.write_str("the CRDs cannot be served")?;
                diagnostics.iter().try_for_each(|diagnostic| write!(f, "\n{diagnostic}"))
            }
            Self::Syntax(diagnostic) => diagnostic.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
