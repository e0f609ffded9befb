//! Ask a Kubernetes API server of any recorded release what it does with an object, with no cluster.
//!
//! ```
//! use kubecompat::{FieldValidation, Outcome, Server};
//!
//! let server = Server::builder("1.34").flag("--emulated-version=1.32").start()?;
//! let manifest = "
//! apiVersion: v1
//! kind: Pod
//! metadata: {name: web}
//! spec:
//!   hostUsers: false
//!   containers: [{name: web, image: nginx}]
//! ";
//! let pod = &server.check(manifest, FieldValidation::Strict)?[0];
//! assert_eq!(pod.outcome, Outcome::Dropped);
//! assert_eq!((pod.diagnostics[0].code, pod.diagnostics[0].line), ("feature-gate-off", 6));
//! # Ok::<(), kubecompat::Error>(())
//! ```
//!
//! The server runs no controllers or webhooks, and has no authorization. Admission plugins run only with the flag
//! `--enable-admission-plugins`. Its clock and its UIDs depend only on the requests so far, so a test gives the same
//! result on every run.
//!
//! Depend on this crate with `default-features = false`, which leaves out the command line.
//! The `kubecompat-*` crates below it have no stable API.

#![deny(missing_docs, clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod api;

pub use api::check::{CheckedObject, Diagnostic, FieldValidation, Outcome, Severity};
pub use api::error::Error;
pub use api::http::{Request, Response};
pub use api::server::{Server, ServerBuilder, releases};
