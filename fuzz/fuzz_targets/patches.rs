//! Any text, as each kind of patch, gets a reply. What a patch has stored can be read and put back.
#![no_main]

use kubecompat::{Request, Server};

const DEPLOYMENTS: &str = "/apis/apps/v1/namespaces/default/deployments";
const TYPES: [&str; 4] = [
    "application/json-patch+json",
    "application/merge-patch+json",
    "application/strategic-merge-patch+json",
    "application/apply-patch+yaml",
];

static SERVER: std::sync::LazyLock<Server> = std::sync::LazyLock::new(|| {
    let mut server = Server::builder("1.36").start().unwrap();
    let deployment = include_str!("../../benches/deployment.json");
    assert_eq!(
        server.send(&Request::new("POST", DEPLOYMENTS).body("application/json", deployment)).status,
        201
    );
    server
});

libfuzzer_sys::fuzz_target!(|patch: &str| {
    for content_type in TYPES {
        let (mut server, url) = (SERVER.clone(), format!("{DEPLOYMENTS}/shop?fieldManager=fuzz"));
        if server.send(&Request::new("PATCH", &url).body(content_type, patch)).status == 200 {
            let read = server.send(&Request::get(&format!("{DEPLOYMENTS}/shop")));
            assert_eq!(read.status, 200, "{}", read.body);
            server.send(&Request::put(&url, &read.body));
        }
    }
});
