//! A client: it sees requests and responses, and nothing else. `docs/kubectl.md` says what it models.

mod arguments;
mod catalog;
mod commands;
mod failure;
mod input;
mod jsonpath;
mod names;
mod openapi;
mod print;
mod session;
mod since;
mod three_way;
mod validation;
mod words;

use kubecompat_document::Span;
use kubecompat_meta::Version;
pub use session::Cache;
use session::Session;
pub use words::split_line;

use crate::release::history;
use crate::server::{Request, Response};

/// Carries a request to a server. Any request but a `GET` is a write, which the caller may want to trace.
pub type Transport<'a> = dyn FnMut(&Request) -> Response + 'a;

pub const OLDEST_CLIENT: Version = Version::kube(17);

/// That of a preview behaves as the one before it.
pub fn newest_client() -> Version {
    history::recorded().releases.last().copied().unwrap_or(OLDEST_CLIENT)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// As kubectl's, or 2 for something that is not modelled.
    pub exit: u8,
    pub stdout: String,
    pub stderr: String,
    /// In order. An OpenAPI document is listed once, though it is read in excerpts.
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
pub fn run(transport: &mut Transport, client: Version, args: &[String], stdin: &str) -> Output {
    run_with(&mut Cache::default(), transport, client, args, stdin)
}

/// The cache must be of this client, and of the server as it is now.
pub fn run_with(
    cache: &mut Cache,
    transport: &mut Transport,
    client: Version,
    args: &[String],
    stdin: &str,
) -> Output {
    let mut session = Session::new(transport, cache, client, stdin);
    let result = commands::run(&mut session, args);
    session.finish(result)
}
