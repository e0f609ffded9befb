//! A real kube-apiserver on loopback.

use std::time::Instant;

use anyhow::{Result, ensure};
use kubecompat::engine::meta::Version;
use serde_json::Value;

use super::median;
use crate::record::install;
use crate::record::server::{Program, Storage, Wait};

pub struct Times {
    pub restart_ms: f64,
    pub dry_run_us: f64,
}

pub fn measure() -> Result<Times> {
    let (program, storage) = (Program::at(&install::server(Version::kube(34))?)?, Storage::start()?);
    let deployment: Value = serde_json::from_str(include_str!("../../../benches/deployment.json"))?;
    let server = storage.serve(&program, &[], Wait::Ready)?;
    let dry_run = |_| {
        let started = Instant::now();
        let reply =
            server.send("POST", "/apis/apps/v1/namespaces/default/deployments?dryRun=All", &deployment)?;
        ensure!(reply.status == 201, "the real server answered {}", reply.status);
        Ok(started.elapsed().as_secs_f64() * 1e6)
    };
    let dry_run_us = median((0..1000).map(dry_run).collect::<Result<_>>()?);
    drop(server);

    let restart = |minor| {
        let started = Instant::now();
        let _server = storage.serve(&program, &program.emulating(Version::kube(minor)), Wait::Ready)?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    };
    Ok(Times {
        restart_ms: median([33, 32, 33].into_iter().map(restart).collect::<Result<_>>()?),
        dry_run_us,
    })
}
