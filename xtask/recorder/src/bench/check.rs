//! `kubecompat check` and its peers, on one file.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kubecompat_document::JsonMut;
use kubecompat_engine::config::Config;
use kubecompat_engine::release::Release;
use kubecompat_engine::schema::publish;
use kubecompat_engine::server::openapi;
use xtask::process;

use super::{Options, against, median, row};

const OBJECTS: usize = 10_000;
/// The slower peer gets fewer.
const FEW_OBJECTS: usize = 100;

#[derive(Clone, Copy)]
pub struct Cost {
    pub ms: f64,
    pub megabytes: f64,
}

pub struct Costs {
    own: Cost,
    tenfold: Cost,
    kubeconform: Option<Cost>,
    kubernetes_validate: Option<Cost>,
}

pub fn measure(options: &Options) -> Result<Costs> {
    let scratch = tempfile::tempdir()?;
    let source =
        fs::read_to_string(&options.objects).with_context(|| options.objects.display().to_string())?;
    let documents: Vec<&str> = source.trim_start_matches("---\n").trim_end().split("\n---\n").collect();
    let file_of = |count: usize| {
        let path = scratch.path().join(format!("{count}.yaml"));
        fs::write(&path, documents.iter().cycle().take(count).copied().collect::<Vec<_>>().join("\n---\n"))
            .map(|()| path)
    };
    let check = |count| {
        let mut check = program();
        check.arg("check").arg(file_of(count)?);
        anyhow::Ok(check)
    };
    let mut rivals = vec![check(OBJECTS)?];
    if let Some(program) = &options.kubeconform {
        write_schemas(scratch.path())?;
        let schemas = scratch.path().join("{{.ResourceKind}}{{.KindSuffix}}.json");
        let mut peer = Command::new(program);
        peer.args(["-ignore-missing-schemas", "-schema-location"]).arg(schemas).arg(file_of(OBJECTS)?);
        rivals.push(peer);
    }
    let costs = costs_in_turn(&mut rivals, 9)?;
    let kubernetes_validate = |program: &Path| cost(Command::new(program).arg(file_of(FEW_OBJECTS)?), 1);
    Ok(Costs {
        own: costs[0],
        tenfold: cost(&mut check(OBJECTS * 10)?, 5)?,
        kubeconform: costs.get(1).copied(),
        kubernetes_validate: options.kubernetes_validate.as_deref().map(kubernetes_validate).transpose()?,
    })
}

impl Costs {
    pub fn print(&self) {
        let Self { own, tenfold, .. } = self;
        match self.kubeconform {
            Some(peer) => against("`check`, 10,000 objects", own.ms, (peer.ms, "kubeconform"), "ms", 8.0),
            None => println!(
                "| `check`, 10,000 objects | {:.0} ms | 8 times kubeconform | no peer given |",
                own.ms
            ),
        }
        if let Some(peer) = self.kubernetes_validate {
            println!("| kubernetes-validate, {FEW_OBJECTS} objects | {:.0} ms | | |", peer.ms);
        }
        row("Its memory", &format!("{:.0} MB", own.megabytes), "100 MB", own.megabytes < 100.0);
        let (time, memory) = (tenfold.ms / own.ms, tenfold.megabytes / own.megabytes);
        let measured = format!("{time:.1} times the time, {memory:.1} times the memory");
        row("Ten times the objects", &measured, "12 times", time.max(memory) <= 12.0);
    }
}

pub fn program() -> Command {
    Command::new(process::root().join("target/release/kubecompat"))
}

pub fn cost(command: &mut Command, runs: usize) -> Result<Cost> {
    Ok(costs_in_turn(std::slice::from_mut(command), runs)?[0])
}

/// Of each, the median time and the most memory. In turn, they meet the same changes in the machine's speed.
fn costs_in_turn(commands: &mut [Command], runs: usize) -> Result<Vec<Cost>> {
    let mut costs = vec![Vec::new(); commands.len()];
    for _ in 0..runs {
        for (command, own) in commands.iter_mut().zip(&mut costs) {
            own.push(cost_once(command)?);
        }
    }
    let sum_up = |own: Vec<Cost>| Cost {
        ms: median(own.iter().map(|run| run.ms).collect()),
        megabytes: own.iter().map(|run| run.megabytes).fold(f64::NAN, f64::max),
    };
    Ok(costs.into_iter().map(sum_up).collect())
}

fn cost_once(command: &mut Command) -> Result<Cost> {
    let (started, mut kilobytes) = (Instant::now(), f64::NAN);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        kilobytes = kilobytes.max(peak.unwrap_or(f64::NAN));
        std::thread::sleep(Duration::from_millis(4));
    }
    let ms = started.elapsed().as_secs_f64() * 1e3;
    // 1 is a finding, which real manifests have.
    ensure!(matches!(child.wait()?.code(), Some(0 | 1)), "{command:?} failed");
    Ok(Cost { ms, megabytes: kilobytes / 1000.0 })
}

/// One file for each kind, named as kubeconform looks for it. By default it would download them.
fn write_schemas(folder: &Path) -> Result<()> {
    let release = Release::parse(include_str!("../../../../crates/releases/data/1.34.json"))
        .map_err(anyhow::Error::msg)?;
    let config = Config::start(Arc::new(release), &[]).map_err(anyhow::Error::msg)?;
    for api in config.served_apis() {
        let components = openapi::document(&config, api, false).remove("components");
        let group = api.group_version.group.split('.').next().filter(|label| !label.is_empty());
        for (kind, id) in openapi::served_kinds(&config, api) {
            let mut schema = publish::reference(&config.types().get(id).name);
            schema.set("components", components.clone());
            let name = [Some(kind), group, Some(&api.group_version.version)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>();
            fs::write(folder.join(name.join("-").to_lowercase() + ".json"), schema.to_string())?;
        }
    }
    Ok(())
}
