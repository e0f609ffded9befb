use std::fmt;

use kubecompat_meta::ParseError;

/// Why kube-apiserver refuses its flags, in its own words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StartError {
    pub message: String,
}

impl StartError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }
}

impl From<String> for StartError {
    fn from(message: String) -> Self {
        Self { message }
    }
}

impl From<ParseError> for StartError {
    fn from(error: ParseError) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for StartError {}
