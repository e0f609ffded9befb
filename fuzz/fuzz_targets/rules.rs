//! Any text, as the CEL rule of a CRD, is checked and estimated. One that is accepted runs on an object.
#![no_main]

use kubecompat::{Request, Server};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|rule: &str| {
    let text = json!({"type": "string", "maxLength": 20});
    let spec = json!({
        "type": "object",
        "x-kubernetes-validations": [{"rule": rule}],
        "properties": {
            "s": text, "i": {"type": "integer"}, "d": {"type": "number"}, "b": {"type": "boolean"},
            "t": {"type": "string", "format": "date-time"}, "v": {"x-kubernetes-int-or-string": true},
            "l": {"type": "array", "maxItems": 5, "items": text},
            "m": {"type": "object", "maxProperties": 5, "additionalProperties": text},
        },
    });
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "looms.example.com"},
        "spec": {
            "group": "example.com", "scope": "Cluster", "names": {"plural": "looms", "kind": "Loom"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    let mut server = SERVER.clone();
    if server.send(&Request::post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &crd)).status
        == 201
    {
        let spec = json!({"s": "é1", "i": -3, "d": 0.5, "b": true, "t": "2020-02-29T00:00:00Z", "v": "5%", "l": ["a", ""], "m": {"k": "v"}});
        let loom =
            json!({"apiVersion": "example.com/v1", "kind": "Loom", "metadata": {"name": "a"}, "spec": spec});
        server.send(&Request::post("/apis/example.com/v1/looms", &loom));
    }
});

static SERVER: std::sync::LazyLock<Server> =
    std::sync::LazyLock::new(|| Server::builder("1.36").start().unwrap());
