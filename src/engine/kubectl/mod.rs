//! A client: it sees requests and responses, and nothing else.

mod words;

pub use words::split_line;

use super::document::Span;
use super::meta::Version;
use super::server::{Request, Response};

/// Carries a request to a server. Any request but a `GET` is a write, which the caller may want to trace.
pub type Transport<'a> = dyn FnMut(&Request) -> Response + 'a;

pub const OLDEST_CLIENT: Version = Version::kube(17);
pub const NEWEST_CLIENT: Version = Version::kube(34);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub exit: u8,
    pub stdout: String,
    pub stderr: String,
    /// One for each call of the transport, in order.
    pub requests: Vec<Exchange>,
    /// What kubectl did and does not say.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub method: String,
    pub url: String,
    pub status: u16,
    pub why: String,
    /// The object in standard input that the request is about.
    pub source: Option<Span>,
}

/// Runs `kubectl ARGS` of the release `client`, with an empty cache, in the namespace `default`.
pub fn run(_transport: &mut Transport, _client: Version, args: &[String], _stdin: &str) -> Outcome {
    let stderr = format!("kubecompat does not model kubectl {}\n", args.join(" "));
    Outcome { exit: 2, stderr, ..Outcome::default() }
}
