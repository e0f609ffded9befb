//! Why a command fails, and how kubectl words that.

use kubecompat_document::Json;
use kubecompat_meta::Status;
use kubecompat_meta::text::{aggregate, quote};
use serde_json::Value;

pub enum Failure {
    Plain(String),
    /// Printed without `error: `.
    Verbatim(String),
    /// The server's Status, and its message with what kubectl was doing.
    Server(Value, String),
    Several(Vec<Failure>),
    NotModelled(String),
}

pub type Attempt<T = ()> = Result<T, Failure>;

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Plain(message)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Self::Plain(message.into())
    }
}

impl Failure {
    pub fn not_modelled(what: &str) -> Self {
        Self::NotModelled(Status::not_modelled(what).message)
    }

    pub fn usage(command: &str, message: &str) -> Self {
        format!("{message}\nSee 'kubectl {command} -h' for help and examples").into()
    }

    /// Succeeds if there is none.
    pub fn of_all(mut failures: Vec<Self>) -> Attempt {
        if failures.len() > 1 { Err(Self::Several(failures)) } else { failures.pop().map_or(Ok(()), Err) }
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Server(status, _) if status.text("reason") == "NotFound")
    }

    pub fn is_not_modelled(&self) -> bool {
        match self {
            Self::Several(failures) => failures.iter().any(Self::is_not_modelled),
            other => matches!(other, Self::NotModelled(_)),
        }
    }

    pub fn when(self, doing: &str) -> Self {
        let told = |message| format!("error when {doing} \"STDIN\": {message}");
        match self {
            Self::Plain(message) => Self::Plain(told(message)),
            Self::Server(status, message) => Self::Server(status, told(message)),
            other => other,
        }
    }

    fn message(&self) -> String {
        match self {
            Self::Plain(text) | Self::Verbatim(text) | Self::Server(_, text) | Self::NotModelled(text) => {
                text.clone()
            }
            Self::Several(failures) => aggregate(failures.iter().map(Self::message)),
        }
    }

    fn line(&self) -> String {
        match self {
            Self::Server(status, message) if status.lacks("reason") => {
                format!("Error from server: {message}")
            }
            Self::Server(status, message) => {
                format!("Error from server ({}): {message}", status.text("reason"))
            }
            other => other.message(),
        }
    }

    /// For standard error.
    pub fn print(&self) -> String {
        let text = match self {
            Self::Plain(message) => format!("error: {message}"),
            Self::Server(status, _) if status.text("reason") == "Invalid" => invalid(status),
            Self::Several(failures) => failures.iter().map(Self::line).collect::<Vec<_>>().join("\n"),
            other => other.line(),
        };
        text + "\n"
    }
}

fn invalid(status: &Value) -> String {
    let details = status.at("details");
    let subject = if details.lacks("kind") && details.lacks("name") {
        "The request is invalid".into()
    } else {
        format!("The {} {} is invalid", details.text("kind"), quote(details.text("name")))
    };
    let mut causes: Vec<String> = Vec::new();
    for cause in details.items("causes") {
        let line = format!("{}: {}", cause.text("field"), cause.text("message"));
        if !causes.contains(&line) {
            causes.push(line);
        }
    }
    match causes.as_slice() {
        [] => format!("{subject}: {}", status.text("message")),
        [only] => format!("{subject}: {only}"),
        several => format!("{subject}: \n* {}", several.join("\n* ")),
    }
}
