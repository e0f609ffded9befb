use std::fmt;

/// Why a text is not what it should be. Where the server reads the same text, these are its words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub message: String,
}

impl ParseError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}

/// The server's messages quote one another.
impl From<ParseError> for String {
    fn from(error: ParseError) -> Self {
        error.message
    }
}
