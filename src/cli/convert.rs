//! `kubecompat convert`.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use kubecompat_analysis::check::{self, Checker};
use kubecompat_analysis::convert;
use kubecompat_document::{Document, Node, edit};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::kinds;
use kubecompat_meta::{GroupVersion, Gvk};
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::{Validation, manifest, offered};

use crate::input::{self, Unreadable};
use crate::output::Style;
use crate::releases::Embedded;
use crate::terminal::{self, Stdout};
use crate::{CommandResult, Exit, server};

pub const EXAMPLES: &str = "\
Examples:
  kubecompat convert --to networking.k8s.io/v1 ingress.yaml > new.yaml
  kubectl get hpa -o yaml | kubecompat convert --release 1.25 --to autoscaling/v2 -";

#[derive(clap::Args)]
pub struct Options {
    /// The API version to convert to. Objects of kinds that it lacks are printed as they are
    #[arg(long, value_name = "GROUP/VERSION", value_parser = GroupVersion::parse)]
    to: GroupVersion,
    /// A file, or - for standard input
    #[arg(value_name = "FILE|-")]
    path: PathBuf,
    #[command(flatten)]
    server: server::Options,
}

fn has_kind(config: &Config, gvk: &Gvk) -> bool {
    config.resources(&gvk.group_version).any(|(resource, _)| resource.listing.kind == gvk.kind)
}

/// The servers that objects were written for, each started when it is first needed.
struct Origins {
    started: Vec<Arc<Config>>,
    /// Newest first.
    untried: VecDeque<&'static String>,
}

impl Origins {
    /// The chosen server if it has the version, and otherwise the newest release that does.
    fn of(&mut self, gvk: &Gvk) -> Option<Arc<Config>> {
        loop {
            if let Some(config) = self.started.iter().find(|config| has_kind(config, gvk)) {
                return Some(Arc::clone(config));
            }
            let release = self.untried.pop_front()?;
            self.started.push(Arc::new(Config::start(Embedded::default().get(release)?, &[]).ok()?));
        }
    }
}

pub fn run(options: &Options) -> CommandResult {
    let (cluster, to) = (options.server.start(&[])?.cluster, &options.to);
    let config = Arc::clone(cluster.config());
    if config.served(to).next().is_none() {
        let server = options.server.title();
        return Err(io::Error::other(format!(
            "kube-apiserver {server} does not serve {to}; kubecompat discovery lists what it does"
        )));
    }
    let part = input::read_whole(&options.path)?;
    let mut places = part.places();
    let documents = manifest::objects(&part.text)
        .map_err(|error| Unreadable { place: places.of(error.span.start), message: error.message })?;
    let style = Style::of_stderr();
    let mut origins = Origins {
        started: vec![Arc::clone(&config)],
        untried: offered::recorded().map(|release| &release.version).collect(),
    };
    let (mut edits, mut exit, mut has_candidates) = (Vec::new(), Exit::Clean, false);
    for document in &documents {
        let [api_version, kind, name] = check::identity(document);
        let Ok(own) = GroupVersion::parse(api_version).map(|api| api.with_kind(kind)) else { continue };
        if !has_kind(&config, &to.with_kind(kind)) || !kinds::share_hub(&own, &to.with_kind(kind)) {
            continue;
        }
        has_candidates = true;
        if own.group_version == *to {
            continue;
        }
        let place = places.of(document.root.span.start);
        let mut tell = |severity, message: &String| {
            terminal::to_stderr(&style.line(&place, severity, &format!("{kind}/{name}: {message}")));
            exit = if severity == "note" { exit } else { Exit::Findings };
        };
        match origins.of(&own).map(|old| convert::convert(&old, &cluster, document, to)) {
            Some(Ok(mut converted)) => {
                edits.extend(converted.edits(&part.text, document));
                converted.lost.iter().for_each(|loss| tell("dropped", loss));
                converted.notes.iter().for_each(|note| tell("note", note));
                verdict_on(&cluster, &converted.object).iter().for_each(|why| tell("error", why));
            }
            Some(Err(why)) => tell("error", &format!("not converted: {why}")),
            None => tell("error", &format!("not converted: no recorded release has {own}")),
        }
    }
    if !has_candidates {
        return Err(io::Error::other(format!("{} holds no object of a kind that {to} has", part.start.file)));
    }
    let text = edit::apply(&part.text, &edits)
        .ok_or_else(|| io::Error::other("the objects overlap in the text; convert them one by one"))?;
    Stdout::default().write_all(text.as_bytes())?;
    Ok(exit)
}

/// Why the converted object is still no good.
fn verdict_on(cluster: &Cluster, object: &serde_json::Value) -> Option<String> {
    let mut checker = Checker::new(cluster.clone(), Validation::Warn);
    let fault =
        match checker.check(&Document { root: Node::from(object), duplicates: Vec::new() }, "").outcome {
            Outcome::NotServed | Outcome::Refused => "refuses the converted object",
            Outcome::Dropped => "drops fields of the converted object",
            Outcome::Accepted | Outcome::Warned | Outcome::NotChecked => return None,
        };
    Some(format!("the server {fault}; kubecompat check on the output says where"))
}
