//! The Rust API is a promise: what these tests use must keep compiling.

use kubecompat::{
    CheckedObject, Diagnostic, Error, FieldValidation, Outcome, Request, Response, Server, ServerBuilder,
};
use serde_json::json;

const CRD: &str = include_str!("../examples/crd_test/crd.yaml");
const BACKUP: &str = "{apiVersion: example.com/v1, kind: Backup, metadata: {name: a}, spec: {bucket: a}}";

#[test]
fn threads_share_a_server() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Server, ServerBuilder, Request, Response, CheckedObject, Diagnostic, Error)>();
    let server = Server::builder("1.34").crds(CRD).start().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!(
                    server.check(BACKUP, FieldValidation::Strict).unwrap()[0].outcome,
                    Outcome::Accepted
                )
            });
        }
    });
}

#[test]
fn a_server_that_does_not_start_says_why() {
    let error = |builder: ServerBuilder| builder.start().unwrap_err();
    for unknown in ["1.19", "index", "", "1.37"] {
        assert_eq!(error(Server::builder(unknown)), Error::UnknownRelease(unknown.into()));
    }
    assert!(
        error(Server::builder("1.34").flag("--emulated-version=1.20")).to_string().contains("is not between")
    );
    let broken = error(Server::builder("1.34").crds(CRD).crds(CRD.replace("backups", "Backups")));
    let Error::Crds { index: 1, diagnostics, .. } = &broken else { panic!("{broken}") };
    assert!(
        diagnostics.iter().any(|found| (found.code, found.path.as_str(), found.line)
            == ("invalid-value", "spec.names.plural", 7))
    );
}

#[test]
fn a_check_stores_nothing_and_never_passes_what_it_does_not_know() {
    let mut server = Server::builder("1.34").start().unwrap();
    let outcomes = |server: &Server, text: &str| -> Vec<Outcome> {
        server.check(text, FieldValidation::Warn).unwrap().iter().map(|object| object.outcome).collect()
    };
    assert_eq!(outcomes(&server, &format!("{CRD}---\n{BACKUP}")), [Outcome::Accepted; 2]);
    assert_eq!(outcomes(&server, BACKUP), [Outcome::NotChecked]);
    let Err(Error::Syntax(error)) = server.check("a: 1\nb: [\n", FieldValidation::Warn) else { panic!() };
    assert_eq!(error.code, "syntax-error");

    let lease = Request::post(
        "/apis/coordination.k8s.io/v1/namespaces/a/leases",
        &json!({"metadata": {"name": "a"}}),
    );
    let created = server.clone().send(&lease);
    assert_eq!((created.status, created.not_modelled.len()), (201, 0));
    assert_eq!(server.send(&lease).status, 201, "a clone has storage of its own");
}
