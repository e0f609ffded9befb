//! The stages of a skip-level upgrade or rollback, and what each does to the manifest's objects.

mod findings;
mod summary;

use std::collections::BTreeSet;

use findings::{Standing, finding, losses, unwritable};
use kubecompat_document::Document;
use kubecompat_engine::config::behavior::{self, Binary};
use kubecompat_meta::{Gather, Version};
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::releases::{PLAN_VALIDATION, PlanFinding, PlanPanel, PlanQuery, PlanStage, minor};
use kubecompat_scenario::report::Panel;
use kubecompat_scenario::steps::Step;
use kubecompat_scenario::{Scenario, Setup};
use summary::{Gaps, summary};

use crate::run::{Run, create_all};
use crate::views::preview;
use crate::{Servers, progress};

const MOST_MINORS: u32 = 40;

/// A binary that runs as a version. Without a binary, nothing that was recorded runs as that version.
#[derive(Clone)]
struct Stop {
    binary: Option<(String, Version)>,
    emulated: Version,
}

/// `None` if a release is not loaded.
#[inline(never)]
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
    let mut stops = route(servers, query, from.min(to), from.max(to), &scenario.setup())?;
    if to < from {
        stops.reverse();
    }
    let previous = [None].into_iter().chain(stops.iter().map(Some));
    let stages = previous
        .zip(&stops)
        .map(|(previous, stop)| stage(servers, scenario, previous, stop, Version::kube(from.min(to))));
    let mut panel = PlanPanel { stages: stages.collect(), ..PlanPanel::default() };
    let mut setups = panel.stages.iter().filter_map(|stage| stage.setup.clone());
    let Some(first) = setups.next() else {
        return Some(PlanPanel {
            summary: "No recorded release covers any of these versions.".into(),
            ..panel
        });
    };
    let later = setups.flat_map(|setup| [Step::Restart(setup), apply(), migrate()]);
    // A dump is no manifest that anybody would apply again.
    let later = later.filter(|step| !scenario.stored || *step != apply());
    panel.steps = [apply()].into_iter().chain(later).collect();

    let mut base = Scenario {
        steps: panel.steps.clone(),
        validation: PLAN_VALIDATION,
        stored: scenario.stored,
        ..Scenario::default()
    };
    base.set_setup(first.clone());
    let mut run = Run::start(servers, &base, documents)?.without_reasons();
    let gaps = examine(servers, &mut run, documents, &first, &mut panel, to > from)?;
    let caveats = query.needed().filter_map(|name| servers.release(name)?.caveat());
    let summary = summary(servers, &panel, &first, to > from, &gaps);
    panel.last_safe = panel.last_safe.filter(|_| gaps.decided() > 0 || documents.is_empty());
    panel.caveats = summary::promises(&stops, to > from);
    panel.summary = [summary].into_iter().chain(caveats).collect::<Vec<_>>().join(" ");
    Some(panel)
}

fn apply() -> Step {
    Step::apply(String::new())
}

fn migrate() -> Step {
    Step::Migrate { only: String::new() }
}

/// Upwards: the newest binary that can emulate the version at hand, and then one minor at a time.
/// It starts on the binary of `own`, if that runs as `from`.
fn route(servers: &Servers, query: &PlanQuery, from: u32, to: u32, own: &Setup) -> Option<Vec<Stop>> {
    let binaries =
        query.needed().map(|name| Some((name, servers.release(name)?))).collect::<Option<Vec<_>>>()?;
    let newest = |fits: &dyn Fn(Version, &[Version]) -> bool| {
        let fitting = binaries.iter().filter(|(_, release)| fits(release.version, &release.emulates));
        fitting
            .max_by_key(|(_, release)| release.version)
            .map(|(name, release)| ((*name).clone(), release.version))
    };
    let runs_as_first = minor(own.flags.emulated_version().unwrap_or(&own.release)) == Some(from);
    let first = binaries.iter().find(|(name, _)| runs_as_first && **name == own.release);
    let (mut stops, mut binary) =
        (Vec::new(), first.map(|(name, release)| ((*name).clone(), release.version)));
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

fn stage(
    servers: &Servers,
    scenario: &Scenario,
    previous: Option<&Stop>,
    stop: &Stop,
    oldest: Version,
) -> PlanStage {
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
    let mut setup = Setup { release: release.clone(), ..scenario.setup() };
    setup.flags.set_emulated_version((*version != emulated).then(|| emulated.to_string()).as_deref());
    let floor =
        compatibility_floor(servers, release, oldest).filter(|floor| floor.minor + 1 < emulated.minor);
    setup.flags.set_min_compatibility_version(floor.map(|floor| floor.to_string()).as_deref());
    let title = match previous {
        None => format!("Start on {}", setup.title()),
        Some(previous) if previous.binary != stop.binary => format!("Swap the binary for {}", setup.title()),
        Some(previous) if previous.emulated < emulated => format!("Raise the emulated version to {emulated}"),
        Some(_) => format!("Lower the emulated version to {emulated}"),
    };
    let title = floor
        .into_iter()
        .fold(title, |title, floor| format!("{title}, with --min-compatibility-version={floor}"));
    PlanStage { title: labelled(servers, &title, &setup), setup: Some(setup), findings: Vec::new() }
}

/// The version nearest to `oldest` that a binary can be told to stay compatible with. `None` if it lacks the flag.
fn compatibility_floor(servers: &Servers, release: &str, oldest: Version) -> Option<Version> {
    let release =
        servers.release(release).filter(|release| release.has(behavior::GATES_KNOW_MIN_COMPATIBILITY))?;
    Some(oldest.max(*release.emulates.iter().min()?))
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
) -> Option<Gaps> {
    let mut gaps = Gaps::of(documents.len());
    let (mut before, mut is_safe): (Option<Vec<Standing>>, bool) = (None, is_upgrade);
    let (mut failing, stages) = (BTreeSet::new(), panel.stages.len());
    let mut revision_rolled_back = None;
    for index in 0..stages {
        progress::report(index, stages);
        progress::show(documents.len(), || {
            let stages = panel.stages.get(..=index)?.to_vec();
            let summary = format!("Working on stage {} of {}.", index + 1, panel.stages.len());
            Some(Panel::Plan(PlanPanel { summary, stages, ..PlanPanel::default() }))
        });
        let stage = panel.stages.get_mut(index)?;
        let Some(setup) = &stage.setup else { continue };
        let fresh = match servers.start(setup)? {
            Ok(cluster) => cluster,
            Err(refusal) => {
                stage.findings.push(finding(
                    "Does not start",
                    Outcome::Refused,
                    format!("The server refuses to start: {refusal}"),
                ));
                is_safe = false;
                continue;
            }
        };
        let standings: Vec<Standing> = create_all(fresh, documents, (PLAN_VALIDATION, run.is_stored()), None)
            .iter()
            .map(Standing::of)
            .collect();
        for (object, standing) in standings.iter().enumerate() {
            stage.findings.extend(standing.news(before.as_ref().and_then(|before| before.get(object))));
        }
        gaps.note_unchecked(standings.iter().map(Standing::is_undecided));
        let applies = before.replace(standings).is_none() || !run.is_stored();

        let lost = losses("Lost", &run.perform(servers, &Step::Restart(setup.clone()), None)?);
        // An object that is out of reach stays so, and is reported once.
        let object_of = |loss: &PlanFinding| (loss.outcome, loss.message.split(' ').next().map(String::from));
        stage.findings.extend(
            lost.iter()
                .filter(|loss| loss.outcome == Outcome::Dropped || !failing.contains(&object_of(loss)))
                .cloned(),
        );
        failing = lost.iter().map(object_of).gather();
        stage.findings.extend(run.readiness_problem().map(|why| finding("Not ready", Outcome::Warned, why)));
        if applies {
            gaps.note_stored(&run.perform(servers, &apply(), None)?);
        }
        stage.findings.extend(unwritable(
            "Cannot be updated",
            &run.perform(servers, &migrate(), None)?,
            &mut gaps.unwritable,
        ));
        // The first server makes the same of the same storage.
        let revision = run.running().ok().map(|cluster| cluster.store().revision());
        if is_safe && std::mem::replace(&mut revision_rolled_back, revision) != revision {
            let lost = lost_by_rollback(servers, run.clone(), first, &mut gaps)?;
            is_safe = lost.is_empty();
            stage.findings.extend(lost);
        }
        panel.last_safe = if is_safe { Some(index) } else { panel.last_safe };
    }
    Some(gaps)
}

fn lost_by_rollback(
    servers: &mut Servers,
    mut run: Run,
    first: &Setup,
    gaps: &mut Gaps,
) -> Option<Vec<PlanFinding>> {
    let mut lost = losses(PlanFinding::ROLLBACK, &run.perform(servers, &Step::Restart(first.clone()), None)?);
    let migrated = run.perform(servers, &migrate(), None)?;
    lost.extend(unwritable(PlanFinding::ROLLBACK, &migrated, &mut gaps.unwritable_after_rollback));
    Some(lost)
}
