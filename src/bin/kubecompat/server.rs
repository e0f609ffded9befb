//! The options that say which server answers, spelled as kube-apiserver spells them.

use std::io;

use kubecompat::engine::cluster::Cluster;
use kubecompat::scenario::report::Remedy;
use kubecompat::scenario::schemas::SchemaFile;
use kubecompat::scenario::{Flags, Playground, Setup};

use crate::{releases, terminal};

#[derive(clap::Args, Default)]
#[group(id = "server")]
#[command(next_help_heading = "Server")]
pub struct Options {
    /// The kube-apiserver binary, such as 1.31 [default: the newest recorded]
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
    /// The older version that the binary behaves as, such as 1.32
    #[arg(long, value_name = "VERSION")]
    emulated_version: Option<String>,
    /// Gates to turn on or off, such as ImageVolume=true,SidecarContainers=false
    #[arg(long, value_name = "GATES")]
    feature_gates: Vec<String>,
    /// APIs to turn on or off, such as api/beta=true
    #[arg(long, value_name = "APIS")]
    runtime_config: Vec<String>,
}

pub struct Server {
    pub playground: Playground,
    pub cluster: Cluster,
}

impl Options {
    pub fn setup(&self) -> Setup {
        // `kubectl version` says v1.31.4.
        let minor =
            |typed: &String| typed.trim_start_matches('v').split('.').take(2).collect::<Vec<_>>().join(".");
        let release =
            self.release.as_ref().map(minor).or_else(|| releases::recorded().pop()).unwrap_or_default();
        let flags = (self.emulated_version.iter().map(|value| format!("--emulated-version={value}")))
            .chain(self.feature_gates.iter().map(|value| format!("--feature-gates={value}")))
            .chain(self.runtime_config.iter().map(|value| format!("--runtime-config={value}")));
        Setup { release, flags: Flags(flags.collect()), ..Setup::default() }
    }

    /// Such as `1.34 --emulated-version=1.32`.
    pub fn title(&self) -> String {
        let Setup { release, flags, .. } = self.setup();
        [vec![release], flags.0].concat().join(" ")
    }

    /// Prints what the server logs about its flags.
    pub fn start(&self, schemas: &[SchemaFile]) -> io::Result<Server> {
        let server = self.start_quietly(schemas)?;
        server
            .cluster
            .config()
            .warnings
            .iter()
            .for_each(|warning| terminal::complain(&format!("the server logs: {warning}")));
        Ok(server)
    }

    pub fn start_quietly(&self, schemas: &[SchemaFile]) -> io::Result<Server> {
        let (setup, mut playground) = (self.setup(), Playground::default());
        releases::json(&setup.release)
            .and_then(|json| playground.load_release(json))
            .map_err(io::Error::other)?;
        playground.servers.use_schemas(schemas);
        let started =
            playground.servers.start(&setup).unwrap_or_else(|| Err("its release is not loaded".into()));
        let cluster = started.map_err(|refusal| {
            let is_recorded =
                |version: &&String| releases::json(version).is_ok() && refusal.contains("emulat");
            let instead = self
                .emulated_version
                .as_ref()
                .filter(is_recorded)
                .map(|version| format!("; for that binary, use --release {version}"));
            io::Error::other(format!(
                "kube-apiserver {} does not start: {refusal}{}",
                setup.release,
                instead.unwrap_or_default()
            ))
        })?;
        Ok(Server { playground, cluster })
    }
}

/// The flags that bring a field or an API to life.
pub fn flags_of(remedy: &Remedy) -> String {
    let flag = |(name, keys): (&str, &Vec<String>)| {
        let values: Vec<String> = keys.iter().map(|key| format!("{key}=true")).collect();
        (!values.is_empty()).then(|| format!("--{name}={}", values.join(",")))
    };
    let flags = [("feature-gates", &remedy.gates), ("runtime-config", &remedy.runtime_config)];
    flags.into_iter().filter_map(flag).collect::<Vec<_>>().join(" ")
}
