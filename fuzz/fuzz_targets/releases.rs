//! Any release file is refused, or gives a server that answers.
#![no_main]

use std::sync::Arc;

use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::release::Release;
use kubecompat_engine::server::{Body, JSON, Request};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(release) = Release::parse(text) else { return };
    let Ok(config) = Config::start(Arc::new(release), &[]) else {
        return;
    };
    let mut cluster = Cluster::new(Arc::new(config));
    for path in ["/version", "/apis", "/api/v1", "/openapi/v3/api/v1"] {
        cluster.send(&Request::get(path));
    }
    let body = Body::Text { content_type: JSON, text: r#"{"metadata": {"name": "a"}, "data": {"b": "c"}}"# };
    cluster.send(&Request { method: "POST", body, ..Request::get("/api/v1/namespaces/default/configmaps") });
});
