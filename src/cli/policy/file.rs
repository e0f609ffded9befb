//! `kubecompat.toml`.

use clap::ValueEnum;
use serde::Deserialize;

const FORMAT: u32 = 1;

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    /// An API version that is deprecated, or removed and still in use
    Deprecated,
    /// Any warning
    Warning,
    /// Anything that could not be decided
    NotChecked,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct File {
    #[serde(rename = "format")]
    _format: u32,
    pub exclude: Vec<String>,
    pub skip: Vec<String>,
    pub allow: Vec<String>,
    pub fail_on: Vec<FailOn>,
}

/// The error has a byte offset.
pub fn parse(text: &str) -> Result<File, (usize, String)> {
    #[derive(Deserialize)]
    struct Heading {
        format: u32,
    }
    if let Ok(Heading { format }) = toml::from_str(text)
        && format != FORMAT
    {
        return Err((0, format!("this is format {format}, and this kubecompat reads format {FORMAT}")));
    }
    toml::from_str(text).map_err(|error| (error.span().map_or(0, |span| span.start), error.message().into()))
}
