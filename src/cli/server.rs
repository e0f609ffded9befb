//! The options that say which server answers, spelled as kube-apiserver spells them.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use kubecompat_analysis::Analyzer;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::{Config, StartError};
use kubecompat_scenario::schemas::SchemaFile;
use kubecompat_scenario::{Flags, Setup, offered};

use crate::releases::{self, Embedded};
use crate::terminal;

#[derive(clap::Args, Default)]
#[group(id = "server")]
#[command(next_help_heading = "Server")]
pub struct Options {
    /// The kube-apiserver binary, such as 1.31 [default: the newest recorded one that starts with the flags]
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
    /// A binary that you recorded yourself, with `cargo xtask record`
    #[arg(long, value_name = "FILE", conflicts_with = "release")]
    release_file: Option<PathBuf>,
    /// The older version that the binary behaves as, such as 1.34
    #[arg(long, value_name = "VERSION")]
    emulated_version: Option<String>,
    /// The oldest version to stay compatible with; it picks storage versions and the CEL library
    #[arg(long, value_name = "VERSION")]
    min_compatibility_version: Option<String>,
    /// Gates to turn on or off, such as ImageVolume=true,SidecarContainers=false
    #[arg(long, value_name = "GATES")]
    feature_gates: Vec<String>,
    /// APIs to turn on or off, such as api/beta=true
    #[arg(long, value_name = "APIS")]
    runtime_config: Vec<String>,
    #[arg(skip)]
    binary: OnceLock<io::Result<Binary>>,
}

struct Binary {
    version: String,
    json: Cow<'static, str>,
    is_preview: bool,
}

pub struct Server {
    pub analyzer: Analyzer,
    pub cluster: Cluster,
}

impl Options {
    fn flags(&self) -> Flags {
        let spelt = |name: &str, values: &[String]| -> Vec<String> {
            values.iter().map(|value| format!("--{name}={value}")).collect()
        };
        let flags = [
            spelt("emulated-version", self.emulated_version.as_slice()),
            spelt("min-compatibility-version", self.min_compatibility_version.as_slice()),
            spelt("feature-gates", &self.feature_gates),
            spelt("runtime-config", &self.runtime_config),
        ];
        Flags(flags.concat())
    }

    fn binary(&self) -> Result<&Binary, &io::Error> {
        self.binary.get_or_init(|| self.find_binary()).as_ref()
    }

    fn find_binary(&self) -> io::Result<Binary> {
        if let Some(path) = &self.release_file {
            let (text, release) = releases::read(path)?;
            let is_preview = release.is_preview();
            return Ok(Binary { version: release.version.to_string(), json: text.into(), is_preview });
        }
        let version = match &self.release {
            // `kubectl version` says v1.31.4.
            Some(typed) => typed.trim_start_matches('v').split('.').take(2).collect::<Vec<_>>().join("."),
            None => newest_that_starts(&self.flags()).into(),
        };
        let is_preview = offered::all().iter().any(|release| release.preview && release.version == version);
        Ok(Binary { json: releases::json(&version)?.into(), version, is_preview })
    }

    pub fn setup(&self) -> Setup {
        let release = self.binary().map(|binary| binary.version.clone()).unwrap_or_default();
        Setup { release, flags: self.flags(), ..Setup::default() }
    }

    pub fn is_preview(&self) -> bool {
        self.binary().is_ok_and(|binary| binary.is_preview)
    }

    /// Such as `1.36 --emulated-version=1.34`.
    pub fn title(&self) -> String {
        let Setup { release, flags, .. } = self.setup();
        let label = self.is_preview().then(|| "(preview)".into());
        [release].into_iter().chain(label).chain(flags.0).collect::<Vec<_>>().join(" ")
    }

    /// Prints what the server logs about its flags, and which binary answers if that may surprise.
    pub fn start(&self, schemas: &[SchemaFile]) -> io::Result<Server> {
        let server = self.start_quietly(schemas)?;
        let config = server.cluster.config();
        let version = config.release.version.to_string();
        if self.release.is_none() && self.release_file.is_none() && version != offered::newest() {
            terminal::complain(&format!(
                "using {version}, the newest recorded release that starts with these flags"
            ));
        }
        config.release.caveat().iter().for_each(|caveat| terminal::complain(caveat));
        config.warnings.iter().for_each(|warning| terminal::complain(&format!("the server logs: {warning}")));
        Ok(server)
    }

    pub fn start_quietly(&self, schemas: &[SchemaFile]) -> io::Result<Server> {
        let (setup, mut analyzer) = (self.setup(), Analyzer::default());
        let binary = self.binary().map_err(|error| io::Error::other(error.to_string()))?;
        analyzer.load_release(&binary.json).map_err(io::Error::other)?;
        analyzer.servers.use_schemas(schemas);
        let started = analyzer
            .servers
            .start(&setup)
            .unwrap_or_else(|| Err(StartError::new("its release is not loaded")));
        let cluster = started.map_err(|refusal| {
            let is_recorded =
                |version: &&String| releases::json(version).is_ok() && refusal.message.contains("emulat");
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
        Ok(Server { analyzer, cluster })
    }
}

fn newest_that_starts(flags: &Flags) -> &'static str {
    let starts = |version: &&str| {
        flags.0.is_empty()
            || Embedded::default()
                .get(version)
                .is_some_and(|release| Config::start(release, &flags.0).is_ok())
    };
    let candidates = offered::candidates(flags);
    candidates.iter().copied().find(starts).or(candidates.first().copied()).unwrap_or_default()
}
