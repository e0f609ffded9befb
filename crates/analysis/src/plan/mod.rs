//! The stages of a skip-level upgrade or rollback, and what each does to the manifest's objects.

mod findings;

use findings::{Standing, finding, losses};
use kubecompat_document::Document;
use kubecompat_meta::Version;
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::releases::{PlanFinding, PlanPanel, PlanQuery, PlanStage, minor};
use kubecompat_scenario::steps::Step;
use kubecompat_scenario::{Scenario, Setup, Validation};

use crate::Servers;
use crate::run::{Run, create_all};
use crate::views::preview;

const MOST_MINORS: u32 = 40;

/// A binary that runs as a version. Without a binary, nothing that was recorded runs as that version.
#[derive(Clone)]
struct Stop {
    binary: Option<(String, Version)>,
    emulated: Version,
}

/// `None` if a release is not loaded.
pub fn panel(
    servers: &mut Servers,
    scenario: &Scenario,
    query: &PlanQuery,
    documents: &[Document],
) -> Option<PlanPanel> {
    let refuse = |why: &str| Some(PlanPanel { summary: why.into(), ..PlanPanel::default() });
    let (from, to) = match minor(&query.from).zip(minor(&query.to)) {
        None => return refuse("A plan needs two minor versions, such as 1.31 and 1.34."),
        Some((from, to)) if from == to => return refuse("Choose two different versions."),
        Some((from, to)) if from.abs_diff(to) > MOST_MINORS => {
            return refuse("Those versions are too far apart.");
        }
        Some(ends) => ends,
    };
    let mut stops = route(servers, query, from.min(to), from.max(to))?;
    if to < from {
        stops.reverse();
    }
    let previous = [None].into_iter().chain(stops.iter().map(Some));
    let stages = previous.zip(&stops).map(|(previous, stop)| stage(servers, scenario, previous, stop));
    let mut panel = PlanPanel { stages: stages.collect(), ..PlanPanel::default() };
    let mut setups = panel.stages.iter().filter_map(|stage| stage.setup.clone());
    let Some(first) = setups.next() else {
        return Some(PlanPanel {
            summary: "No recorded release covers any of these versions.".into(),
            ..panel
        });
    };
    let later = setups.flat_map(|setup| [Step::Restart(setup), apply(), migrate()]);
    panel.steps = [apply()].into_iter().chain(later).collect();

    // Under Strict an unknown field would hide all else that happens to its object.
    let mut base = Scenario { steps: panel.steps.clone(), ..Scenario::default() };
    base.set_setup(first.clone());
    let mut run = Run::start(servers, &base, documents)?;
    examine(servers, &mut run, documents, &first, &mut panel, to > from)?;
    let caveats = query.needed().filter_map(|name| servers.release(name)?.caveat());
    let summary = summary(servers, &panel, &first, to > from, documents.is_empty());
    panel.summary = [summary].into_iter().chain(caveats).collect::<Vec<_>>().join(" ");
    Some(panel)
}

fn apply() -> Step {
    Step::Apply { only: String::new() }
}

fn migrate() -> Step {
    Step::Migrate { only: String::new() }
}

/// Upwards: the newest binary that can emulate the version at hand, and then one minor at a time.
fn route(servers: &Servers, query: &PlanQuery, from: u32, to: u32) -> Option<Vec<Stop>> {
    let binaries =
        query.needed().map(|name| Some((name, servers.release(name)?))).collect::<Option<Vec<_>>>()?;
    let newest = |fits: &dyn Fn(Version, &[Version]) -> bool| {
        let fitting = binaries.iter().filter(|(_, release)| fits(release.version, &release.emulates));
        fitting
            .max_by_key(|(_, release)| release.version)
            .map(|(name, release)| ((*name).clone(), release.version))
    };
    let (mut stops, mut binary) = (Vec::new(), None::<(String, Version)>);
    for emulated in (from..=to).map(Version::kube) {
        if binary.as_ref().is_none_or(|(_, version)| *version < emulated) {
            binary = newest(&|version, _| version == emulated);
        }
        let is_current = binary.as_ref().is_none_or(|(_, version)| *version == emulated);
        let next =
            newest(&|version, emulates| is_current && version > emulated && emulates.contains(&emulated));
        if binary.is_some() || next.is_none() {
            stops.push(Stop { binary: binary.clone(), emulated });
        }
        if next.is_some() {
            binary = next;
            stops.push(Stop { binary: binary.clone(), emulated });
        }
    }
    Some(stops)
}

fn stage(servers: &Servers, scenario: &Scenario, previous: Option<&Stop>, stop: &Stop) -> PlanStage {
    let emulated = stop.emulated;
    let Some((release, version)) = &stop.binary else {
        let message = format!(
            "No recorded release is or emulates {emulated}. What it changes shows at the next stage that is covered."
        );
        let title =
            format!("{} {emulated}", if previous.is_some() { "Swap the binary for" } else { "Start on" });
        return PlanStage {
            title,
            setup: None,
            findings: vec![finding("Not covered", Outcome::NotChecked, message)],
        };
    };
    let mut setup =
        Setup { release: release.clone(), components: scenario.components.clone(), ..Setup::default() };
    setup.flags.set_emulated_version((*version != emulated).then(|| emulated.to_string()).as_deref());
    let title = match previous {
        None => format!("Start on {}", setup.title()),
        Some(previous) if previous.binary != stop.binary => format!("Swap the binary for {}", setup.title()),
        Some(previous) if previous.emulated < emulated => format!("Raise the emulated version to {emulated}"),
        Some(_) => format!("Lower the emulated version to {emulated}"),
    };
    PlanStage { title: labelled(servers, &title, &setup), setup: Some(setup), findings: Vec::new() }
}

fn labelled(servers: &Servers, title: &str, setup: &Setup) -> String {
    servers.release(&setup.release).map_or_else(|| title.into(), |release| preview::labelled(title, release))
}

/// At each stage the manifest is applied and what is stored is migrated, as happens in a cluster sooner or later.
fn examine(
    servers: &mut Servers,
    run: &mut Run,
    documents: &[Document],
    first: &Setup,
    panel: &mut PlanPanel,
    is_upgrade: bool,
) -> Option<()> {
    let (mut before, mut is_safe): (Option<Vec<Standing>>, bool) = (None, is_upgrade);
    let mut failing = Vec::new();
    for (index, stage) in panel.stages.iter_mut().enumerate() {
        let Some(setup) = &stage.setup else { continue };
        let fresh = match servers.start(setup)? {
            Ok(cluster) => cluster,
            Err(refusal) => {
                stage.findings.push(finding(
                    "Not covered",
                    Outcome::Refused,
                    format!("The server refuses to start: {refusal}"),
                ));
                is_safe = false;
                continue;
            }
        };
        let standings: Vec<Standing> =
            create_all(fresh, documents, Validation::Warn, None).iter().map(Standing::of).collect();
        for (object, standing) in standings.iter().enumerate() {
            stage.findings.extend(standing.news(before.as_ref().and_then(|before| before.get(object))));
        }
        before = Some(standings);

        let lost = losses("Lost", &run.perform(servers, &Step::Restart(setup.clone()), None)?);
        // An object that is out of reach stays so, and is reported once.
        let object_of = |loss: &PlanFinding| (loss.outcome, loss.message.split(' ').next().map(String::from));
        stage.findings.extend(
            lost.iter()
                .filter(|loss| loss.outcome == Outcome::Dropped || !failing.contains(&object_of(loss)))
                .cloned(),
        );
        failing = lost.iter().map(object_of).collect();
        stage.findings.extend(run.readiness_problem().map(|why| finding("Not ready", Outcome::Warned, why)));
        run.perform(servers, &apply(), None)?;
        run.perform(servers, &migrate(), None)?;
        if is_safe {
            let lost =
                losses("Rollback", &run.clone().perform(servers, &Step::Restart(first.clone()), None)?);
            is_safe = lost.is_empty();
            panel.last_safe = if is_safe { Some(index) } else { panel.last_safe };
            stage.findings.extend(lost);
        }
    }
    Some(())
}

fn summary(servers: &Servers, panel: &PlanPanel, first: &Setup, is_upgrade: bool, is_empty: bool) -> String {
    let first_with = |topic: &str| {
        panel.stages.iter().position(|stage| stage.findings.iter().any(|found| found.topic == topic))
    };
    let title = |setup: &Setup| labelled(servers, &setup.title(), setup);
    let running = |index: usize| panel.stages.get(index)?.setup.as_ref().map(title);
    let (start, last) = (title(first), panel.stages.iter().rposition(|stage| stage.setup.is_some()));
    let mut sentences = vec![match (panel.last_safe, first_with("Lost").and_then(running)) {
        _ if is_empty => "Add a manifest to see what each stage does to it.".into(),
        (safe, _) if is_upgrade && safe == last => {
            format!("A rollback to {start} loses nothing of this manifest, from any stage.")
        }
        (safe, _) if is_upgrade => format!(
            "The last stage from which a rollback to {start} loses nothing is {}.",
            safe.and_then(running).unwrap_or_else(|| start.clone())
        ),
        (_, Some(server)) => format!("Stored objects first lose something on {server}."),
        (_, None) => "Stored objects lose nothing on the way.".into(),
    }];
    sentences.extend(
        first_with("No longer served")
            .and_then(running)
            .map(|server| format!("The manifest must change before {server}.")),
    );
    sentences.extend(
        first_with("Not ready")
            .and_then(running)
            .map(|server| format!("A real {server} does not become ready on this storage.")),
    );
    sentences.extend(
        first_with("Not checked")
            .and_then(running)
            .map(|server| format!("That leaves out what is not checked, first on {server}.")),
    );
    let gaps = panel.stages.iter().filter(|stage| stage.setup.is_none()).count();
    sentences.extend(
        (gaps > 0)
            .then(|| format!("No recorded release covers {gaps} of the {} stages.", panel.stages.len())),
    );
    sentences.join(" ")
}
