//! The kubectl tab.

use kubecompat_document::shell;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::kubectl::{self, Exchange};
use kubecompat_meta::Version;
use kubecompat_scenario::Scenario;
use kubecompat_scenario::terminal::{TerminalEntry, TerminalPanel};

use crate::Servers;
use crate::run::{StepState, kubectl_client, submission};

pub fn panel(
    servers: &mut Servers,
    scenario: &Scenario,
    step: Option<usize>,
    state: &StepState,
) -> Option<TerminalPanel> {
    let storage = match (scenario.kubectl.from_empty, scenario.steps.is_empty()) {
        (true, _) => "empty storage".into(),
        (false, true) => "the manifest already applied".into(),
        (false, false) => format!("the storage after step {}", scenario.chosen(step) + 1),
    };
    let (client, server) = (kubectl_client(&scenario.kubectl), scenario.setup_at(step).title());
    Some(TerminalPanel {
        context: format!("kubectl {client} against {server}, with {storage}."),
        entries: entries(servers, scenario, step, state.cluster.as_ref().ok()?)?,
        suggestions: suggestions(state),
    })
}

/// Runs the commands on a copy of `cluster`, which is as `step` leaves it.
pub fn entries(
    servers: &mut Servers,
    scenario: &Scenario,
    step: Option<usize>,
    cluster: &Cluster,
) -> Option<Vec<TerminalEntry>> {
    let kubectl = &scenario.kubectl;
    let mut cluster =
        if kubectl.from_empty { servers.start(&scenario.setup_at(step))?.ok()? } else { cluster.clone() };
    Some(
        kubectl
            .commands
            .iter()
            .map(|line| run(&mut cluster, kubectl_client(kubectl), line, &scenario.manifest))
            .collect(),
    )
}

fn run(cluster: &mut Cluster, client: Version, line: &str, manifest: &str) -> TerminalEntry {
    let line = line.trim().trim_start_matches("$ ");
    let line = line
        .strip_prefix("kubectl")
        .filter(|rest| rest.is_empty() || rest.starts_with(' '))
        .unwrap_or(line)
        .trim();
    match kubectl::split_line(line) {
        Ok(arguments) => {
            let outcome = kubectl::run(&mut |request| cluster.send(request), client, &arguments, manifest);
            TerminalEntry {
                // A link may bring the line, and a shell would expand what this prompt took as text.
                command: shell::join("kubectl", &arguments),
                stdout: outcome.stdout,
                stderr: outcome.stderr,
                failed: outcome.exit != 0,
                requests: outcome.requests.chunk_by(is_same_errand).filter_map(request_line).collect(),
                notes: outcome.notes,
            }
        }
        Err(why) => TerminalEntry {
            command: ["kubectl ", line].concat(),
            stderr: why.message,
            failed: true,
            ..TerminalEntry::default()
        },
    }
}

/// Discovery on an old server is one request for each group version.
fn is_same_errand(a: &Exchange, b: &Exchange) -> bool {
    a.why == b.why && a.method == "GET" && b.method == "GET" && a.status == b.status && b.source.is_none()
}

fn request_line(errand: &[Exchange]) -> Option<String> {
    let (first, rest) = errand.split_first()?;
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    Some(format!("{} {}{more} → {} ({})", first.method, first.url, first.status, first.why))
}

fn suggestions(state: &StepState) -> Vec<String> {
    let mut commands = vec!["apply -f -".to_string()];
    if let Some((first, exchange)) = state.submissions.iter().find_map(|one| Some((one, one.accepted()?))) {
        let (kind, name) =
            (shell::quote(&exchange.gvk.kind.to_ascii_lowercase()), submission::name(first.manifest));
        let namespace = first.manifest.root.text_at(&["metadata", "namespace"]);
        let scope =
            if namespace.is_empty() { String::new() } else { format!(" -n {}", shell::quote(namespace)) };
        commands.push(format!("get {kind} {}{scope} -o yaml", shell::quote(name)));
        commands.push(format!("explain {kind}"));
    }
    commands.extend(["api-versions", "api-resources"].map(String::from));
    commands
}
