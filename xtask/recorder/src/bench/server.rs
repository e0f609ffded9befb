//! A real kube-apiserver on loopback.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use kubecompat_meta::Version;
use serde_json::Value;

use super::median;
use crate::record::install;
use crate::record::server::{Program, Server, Storage, Wait};

/// As many again go before, to warm it up.
const DRY_RUNS: u32 = 1000;

pub struct Times {
    pub restart_ms: f64,
    pub dry_run_us: f64,
}

pub fn measure() -> Result<Times> {
    let (program, storage) = (Program::at(&install::server(Version::kube(34))?.0)?, Storage::start()?);
    let deployment: Value = serde_json::from_str(include_str!("../../../../benches/deployment.json"))?;
    let server = storage.serve(&program, &[], Wait::Ready)?;
    // The server's own clock, since this client is built without optimisation and would flatter the engine.
    let mut totals = Vec::new();
    for _ in 0..2 {
        for _ in 0..DRY_RUNS {
            let reply = server.send(
                "POST",
                "/apis/apps/v1/namespaces/default/deployments?dryRun=All",
                &deployment,
            )?;
            ensure!(reply.status == 201, "the real server answered {}", reply.status);
        }
        totals.push(seconds_in_dry_runs(&server)?);
    }
    let dry_run_us = (totals[1] - totals[0]) * 1e6 / f64::from(DRY_RUNS);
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

fn seconds_in_dry_runs(server: &Server) -> Result<f64> {
    let metrics = server.get("/metrics")?.body;
    let is_it = |line: &&str| {
        line.starts_with("apiserver_request_duration_seconds_sum") && line.contains("dry_run=\"All\"")
    };
    let line =
        metrics.as_str().unwrap_or_default().lines().find(is_it).context("the server has not timed them")?;
    Ok(line.rsplit(' ').next().unwrap_or_default().parse()?)
}
