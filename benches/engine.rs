//! Times one create in the engine, for `cargo xtask bench`. Prints the median in microseconds.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::release::Release;
use kubecompat_engine::server::{Body, JSON, Request};

// Objects are trees of small allocations, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let release = Arc::new(Release::parse(kubecompat_releases::file("1.34").unwrap_or_default())?);
    let mut cluster = Cluster::new(Arc::new(Config::start(release, &[])?));
    let request = Request {
        method: "POST",
        url: "/apis/apps/v1/namespaces/default/deployments?dryRun=All",
        body: Body::Text { content_type: JSON, text: include_str!("deployment.json") },
        accept: JSON,
    };
    let mut times = Vec::new();
    for _ in 0..20_000 {
        let started = Instant::now();
        let status = black_box(cluster.send(&request)).status;
        times.push(started.elapsed());
        assert_eq!(status, 201);
    }
    times.sort();
    println!("{}", times[times.len() / 2].as_secs_f64() * 1e6);
    Ok(())
}
