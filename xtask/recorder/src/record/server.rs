//! A real kube-apiserver and its etcd, on loopback.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use kubecompat_meta::Version;
use serde_json::Value;
use tempfile::TempDir;
use ureq::tls::TlsConfig;

const TOKEN: &str = "recorder";
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// Storing one of these would make the server dial the address in it.
const DIALS_OUT: [&str; 4] =
    ["webhookconfigurations", "apiservices", "customresourcedefinitions", "auditsinks"];

/// A kube-apiserver binary.
pub struct Program {
    pub path: PathBuf,
    pub version: Version,
}

impl Program {
    pub fn at(path: &Path) -> Result<Self> {
        let printed = output(path, &["--version".into()])?;
        let full = printed.split("Kubernetes v").nth(1).context("it does not print a Kubernetes version")?;
        let minor: Vec<&str> = full.split('.').take(2).collect();
        Ok(Self { path: path.into(), version: minor.join(".").parse().map_err(anyhow::Error::msg)? })
    }

    /// What it prints before it exits. Without an etcd to use, it stops after checking its flags.
    pub fn output(&self, flags: &[String]) -> Result<String> {
        output(&self.path, flags)
    }

    /// The flag to emulate a version, unless that is the binary's own.
    pub fn emulating(&self, version: Version) -> Vec<String> {
        (version != self.version).then(|| format!("--emulated-version={version}")).into_iter().collect()
    }
}

fn output(program: &Path, flags: &[String]) -> Result<String> {
    let certificates =
        format!("--cert-dir={}", std::env::temp_dir().join("kubecompat-certificates").display());
    let ran = Command::new(program).arg(certificates).args(flags).output();
    let ran = ran.with_context(|| format!("cannot run {}", program.display()))?;
    Ok(String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into())
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// One etcd, on which servers start one after another.
pub struct Storage {
    _etcd: Process,
    url: String,
    scratch: TempDir,
}

/// How far a server must have come before it is used.
#[derive(Clone, Copy)]
pub enum Wait {
    /// Every group version answers, but `/apis` may not list them all yet.
    Serving,
    /// Ready but for the Service allocator, which under emulation may wait in vain for a later API.
    /// The server then exits after a minute.
    Listing,
    Ready,
}

impl Storage {
    pub fn start() -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("kubecompat-").tempdir()?;
        let (url, peer) =
            (format!("http://127.0.0.1:{}", free_port()?), format!("http://127.0.0.1:{}", free_port()?));
        let mut etcd = Command::new("etcd");
        etcd.args(["--data-dir=etcd", "--unsafe-no-fsync"]).args([
            format!("--listen-client-urls={url}"),
            format!("--advertise-client-urls={url}"),
            format!("--listen-peer-urls={peer}"),
            format!("--initial-advertise-peer-urls={peer}"),
            format!("--initial-cluster=default={peer}"),
        ]);
        let etcd = spawn(etcd, scratch.path(), "etcd.log")
            .context("recording needs etcd on PATH (Debian: etcd-server)")?;
        let key =
            Command::new("openssl").args(["genrsa", "-out", "sa.key", "2048"]).current_dir(&scratch).output();
        ensure!(key.context("recording needs openssl on PATH")?.status.success(), "openssl made no key");
        fs::write(scratch.path().join("tokens.csv"), format!("{TOKEN},admin,admin,system:masters\n"))?;
        Ok(Self { _etcd: etcd, url, scratch })
    }

    /// If the server refuses to start, the error holds the end of its log.
    pub fn serve(&self, program: &Program, flags: &[String], wait: Wait) -> Result<Server> {
        let port = free_port()?;
        let mut command = Command::new(fs::canonicalize(&program.path)?);
        command.args([format!("--etcd-servers={}", self.url), format!("--secure-port={port}")]).args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/12",
            "--cert-dir=certificates",
            "--token-auth-file=tokens.csv",
            "--service-account-key-file=sa.key",
            "--allow-privileged=true",
            "--storage-media-type=application/json",
        ]);
        // Admission depends on what else a cluster holds, so it runs only where a flag asks for it.
        if !flags.iter().any(|flag| flag.contains("able-admission-plugins")) {
            command.arg("--admission-control=AlwaysAdmit");
        }
        if program.version < Version::kube(20) {
            command.arg("--insecure-port=0");
        } else {
            command.args([
                "--service-account-signing-key-file=sa.key",
                "--service-account-issuer=https://kubernetes.default.svc",
            ]);
        }
        // These servers are short-lived, and collecting garbage is much of the cost of a start.
        command.args(flags).env("GOGC", "800");
        // Two servers may run at once.
        let log = format!("server-{port}.log");
        let process = spawn(command, self.scratch.path(), &log)?;
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(60)))
            .tls_config(TlsConfig::builder().disable_verification(true).build())
            .build();
        let mut server = Server { process, agent: agent.into(), url: format!("https://127.0.0.1:{port}") };
        let probe = match wait {
            Wait::Serving => "/version",
            Wait::Listing => {
                "/readyz?exclude=informer-sync&exclude=poststarthook/bootstrap-controller&exclude=poststarthook/start-service-ip-repair-controllers&exclude=poststarthook/start-kubernetes-service-cidr-controller"
            }
            Wait::Ready => "/readyz",
        };
        let started = Instant::now();
        while server.process.0.try_wait()?.is_none() && started.elapsed() < START_TIMEOUT {
            if server.get(probe).is_ok_and(|reply| reply.status == 200) {
                return Ok(server);
            }
            sleep(Duration::from_millis(50));
        }
        let log = fs::read_to_string(self.scratch.path().join(log))?;
        let reason = log.lines().find(|line| line.starts_with("Error: ") || line.starts_with("panic: "));
        bail!("the server did not start: {}", reason.or_else(|| log.lines().next_back()).unwrap_or_default())
    }
}

/// Whether objects may be written at a path other than by a dry run.
pub fn may_store(path: &str) -> bool {
    !DIALS_OUT.iter().any(|name| path.contains(name))
}

/// Only its conversion can give a CRD an address to dial.
fn creates_plain_crd(method: &str, path: &str, body: &str) -> bool {
    let is_plain = |crd: Value| crd["spec"].is_object() && crd["spec"].get("conversion").is_none();
    method == "POST"
        && path.split('?').next() == Some("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
        && serde_json::from_str(body).is_ok_and(is_plain)
}

fn spawn(mut command: Command, folder: &Path, log: &str) -> Result<Process> {
    let log = File::create(folder.join(log))?;
    Ok(Process(
        command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?,
    ))
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

pub struct Server {
    process: Process,
    agent: ureq::Agent,
    url: String,
}

pub struct Reply {
    pub status: u16,
    pub warnings: Vec<String>,
    /// A body that is not JSON is a string.
    pub body: Value,
}

impl Server {
    pub fn get(&self, path: &str) -> Result<Reply> {
        self.send("GET", path, &Value::Null)
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Reply> {
        self.send_text(
            method,
            path,
            "application/json",
            &if body.is_null() { String::new() } else { body.to_string() },
        )
    }

    pub fn send_text(&self, method: &str, path: &str, content_type: &str, body: &str) -> Result<Reply> {
        let stores = method != "GET" && !path.contains("dryRun=All");
        ensure!(
            !stores || may_store(path) || creates_plain_crd(method, path, body),
            "{path} must be a dry run"
        );
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {TOKEN}"))
            .header("Accept", "application/json, */*")
            .header("Content-Type", content_type);
        let mut response = match body {
            "" => self.agent.run(request.body(())?)?,
            _ => self.agent.run(request.body(body)?)?,
        };
        let warning = |header: &ureq::http::HeaderValue| {
            serde_json::from_slice(header.as_bytes().strip_prefix(b"299 - ")?).ok()
        };
        let warnings = response.headers().get_all("Warning").iter().filter_map(warning).collect();
        let text = response.body_mut().with_config().limit(u64::MAX).read_to_string()?;
        let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
        Ok(Reply { status: response.status().as_u16(), warnings, body })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_crd_without_conversion_may_be_stored() {
        let crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
        assert!(creates_plain_crd("POST", crds, r#"{"spec": {}}"#));
        assert!(!creates_plain_crd("POST", crds, r#"{"spec": {"conversion": {"strategy": "Webhook"}}}"#));
        assert!(!creates_plain_crd("PATCH", crds, r#"{"spec": {}}"#));
        assert!(!creates_plain_crd("POST", "/apis/apiregistration.k8s.io/v1/apiservices", r#"{"spec": {}}"#));
    }
}
