use std::fmt;

use kubecompat_meta::ParseError;

use super::format::FORMAT;

/// Why a text cannot be read as a release file.
#[derive(Debug)]
pub enum ReleaseError {
    Malformed(serde_json::Error),
    OtherFormat(u32),
    Types(ParseError),
}

impl fmt::Display for ReleaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) => write!(f, "this is not a release file: {error}"),
            Self::OtherFormat(format) => {
                write!(f, "this release file has format {format}, and this kubecompat reads format {FORMAT}")
            }
            Self::Types(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ReleaseError {}
