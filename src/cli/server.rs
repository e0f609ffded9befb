//! The options that say which server answers, spelled as kube-apiserver spells them.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use kubecompat_analysis::Analyzer;
use kubecompat_document::JsonMut;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::{Config, StartError};
use kubecompat_scenario::schemas::SchemaFile;
use kubecompat_scenario::{Flags, Setup, offered};
use serde_json::{Value, json};

use crate::releases::{self, Embedded};
use crate::terminal;

#[derive(clap::Args, Default, Clone)]
#[group(id = "server")]
#[command(next_help_heading = "Server")]
pub struct Options {
    /// The kube-apiserver binary, such as 1.31. check takes several [default: the newest recorded one that starts with the flags]
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    release: Vec<String>,
    /// A binary that you recorded yourself, with `cargo xtask record`
    #[arg(long, value_name = "FILE", conflicts_with = "release")]
    release_file: Option<PathBuf>,
    /// The older version that the binary behaves as, such as 1.34
    #[arg(long, value_name = "VERSION")]
    emulated_version: Option<String>,
    /// The oldest version to stay compatible with; it picks storage versions and the CEL library
    #[arg(long, value_name = "VERSION")]
    min_compatibility_version: Option<String>,
    #[command(flatten)]
    flags: FlagOptions,
    #[arg(skip)]
    binary: OnceLock<Result<Binary, String>>,
}

/// The flags that mean the same whichever version runs.
#[derive(clap::Args, Default, Clone)]
#[command(next_help_heading = "Server")]
pub struct FlagOptions {
    /// Gates to turn on or off, such as ImageVolume=true,SidecarContainers=false
    #[arg(long, value_name = "GATES")]
    feature_gates: Vec<String>,
    /// APIs to turn on or off, such as api/beta=true
    #[arg(long, value_name = "APIS")]
    runtime_config: Vec<String>,
    /// Run the default admission plugins, as either of the next two flags does
    #[arg(long)]
    admission: bool,
    /// Plugins to run beside the default ones
    #[arg(long, value_name = "PLUGINS")]
    enable_admission_plugins: Vec<String>,
    /// Default plugins to leave out
    #[arg(long, value_name = "PLUGINS")]
    disable_admission_plugins: Vec<String>,
    /// The addresses of Services, such as 172.20.0.0/16
    #[arg(long, value_name = "CIDRS")]
    service_cluster_ip_range: Vec<String>,
    /// The node ports of Services, such as 30000-32767
    #[arg(long, value_name = "RANGE")]
    service_node_port_range: Vec<String>,
    /// Under emulation, also serve the later versions of the APIs that are served
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    emulation_forward_compatible: Vec<String>,
    /// Under emulation, let --runtime-config name later APIs
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    runtime_config_emulation_forward_compatible: Vec<String>,
    /// With false, the flowcontrol API may be turned off
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    enable_priority_and_fairness: Vec<String>,
}

fn spelt<'a>(name: &'a str, values: &'a [String]) -> impl Iterator<Item = String> + 'a {
    values.iter().map(move |value| format!("--{name}={value}"))
}

impl FlagOptions {
    pub fn flags(&self) -> Flags {
        let given = [
            ("feature-gates", &self.feature_gates),
            ("runtime-config", &self.runtime_config),
            ("enable-admission-plugins", &self.enable_admission_plugins),
            ("disable-admission-plugins", &self.disable_admission_plugins),
            ("service-cluster-ip-range", &self.service_cluster_ip_range),
            ("service-node-port-range", &self.service_node_port_range),
            ("emulation-forward-compatible", &self.emulation_forward_compatible),
            (
                "runtime-config-emulation-forward-compatible",
                &self.runtime_config_emulation_forward_compatible,
            ),
            ("enable-priority-and-fairness", &self.enable_priority_and_fairness),
        ];
        let mut flags = Flags(given.into_iter().flat_map(|(name, values)| spelt(name, values)).collect());
        flags.set_admission(self.admission || flags.has_admission());
        flags
    }
}

/// `kubectl version` says v1.31.4.
pub fn minor_version(typed: &str) -> String {
    typed.trim_start_matches('v').split('.').take(2).collect::<Vec<_>>().join(".")
}

#[derive(Clone)]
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
        let emulated = spelt("emulated-version", self.emulated_version.as_slice());
        let versions =
            emulated.chain(spelt("min-compatibility-version", self.min_compatibility_version.as_slice()));
        Flags(versions.chain(self.flags.flags().0).collect())
    }

    /// One for each release that is named.
    pub fn each(&self) -> Vec<Self> {
        let alone = |release: &String| Self {
            release: vec![release.clone()],
            binary: OnceLock::new(),
            ..self.clone()
        };
        if self.release.len() > 1 { self.release.iter().map(alone).collect() } else { vec![self.clone()] }
    }

    fn binary(&self) -> Result<&Binary, &String> {
        self.binary.get_or_init(|| self.find_binary().map_err(|error| error.to_string())).as_ref()
    }

    fn find_binary(&self) -> io::Result<Binary> {
        if let Some(path) = &self.release_file {
            let (text, release) = releases::read(path)?;
            let is_preview = release.is_preview();
            return Ok(Binary { version: release.version.to_string(), json: text.into(), is_preview });
        }
        let version = match self.release.as_slice() {
            [] => newest_that_starts(&self.flags()).into(),
            [typed] => minor_version(typed),
            _ => return Err(io::Error::other("only check takes several releases")),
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

    pub fn to_json(&self) -> Value {
        let Setup { release, flags, .. } = self.setup();
        let mut server = json!({"release": release, "flags": flags.0});
        server.set("preview", self.is_preview().then_some(true));
        server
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
        if self.release.is_empty() && self.release_file.is_none() && version != offered::newest() {
            terminal::complain(&format!(
                "using {version}, the newest recorded release that starts with these flags"
            ));
        }
        if self.flags().has_admission() && !config.has_admission() {
            return Err(io::Error::other("this release file has no admission plugins; record it again"));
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
