//! `cargo xtask differential`: the engine against real servers, on generated objects. `docs/fidelity.md` gives the method.

mod choose;
mod client;
mod compare;
mod generate;
mod histories;
mod pod_security;
mod saved;
mod shrink;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use client::Client;
use compare::{Disagreement, Gravity, compare};
use generate::{Case, Generator};
use kubecompat_engine::config::Config;
use kubecompat_engine::release::Release;
use kubecompat_meta::Version;
use shrink::shrink;

use crate::record::server::{Program, Storage, Wait};
use crate::record::{install, list};

#[derive(clap::Args, Clone)]
pub struct Options {
    /// Minor releases, such as 1.34 [default: all that the page offers]
    releases: Vec<Version>,
    /// Objects for each release
    #[arg(long, default_value_t = 1000)]
    objects: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Draw only these kinds
    #[arg(long, value_delimiter = ',')]
    kinds: Vec<String>,
    /// How many distinct disagreements to shrink and print for each release
    #[arg(long, default_value_t = 10)]
    show: usize,
    /// Add the objects that reach something new to tests/kinds, with the real server's answers
    #[arg(long)]
    save: bool,
    /// In place of single objects, as many histories of several managers that write to one object
    #[arg(long)]
    histories: Option<usize>,
    /// In place of single objects, as many Pods and Deployments under Pod Security
    #[arg(long, conflicts_with = "histories")]
    pod_security: Option<usize>,
    /// Flags for the server and the engine alike, such as --emulated-version=1.32
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Default)]
struct Tally {
    objects: usize,
    accepted: usize,
    same_outcome: usize,
    same_words: usize,
    wrongly_refused: usize,
    /// Those that the engine calls not checked, which are in no other count.
    undecided: usize,
}

impl Tally {
    fn count(&mut self, was_accepted: bool, disagreement: Option<&Disagreement>) {
        let gravity = disagreement.map(|disagreement| disagreement.gravity);
        self.objects += 1;
        self.accepted += usize::from(was_accepted);
        self.same_outcome += usize::from(gravity.is_none_or(|gravity| gravity == Gravity::Wording));
        self.same_words += usize::from(gravity.is_none());
        self.wrongly_refused += usize::from(gravity == Some(Gravity::WronglyRefused));
    }

    fn share(&self, part: usize) -> String {
        format!("{:.2}%", 100.0 * part as f64 / self.objects.max(1) as f64)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let releases = if options.releases.is_empty() { list::versions()? } else { options.releases.clone() };
    if options.save {
        return releases.into_iter().try_for_each(|version| saved::extend(version, options));
    }
    if let Some(count) = options.histories {
        return histories::run(&releases, count, options);
    }
    if let Some(count) = options.pod_security {
        let flags =
            [options.flags.clone(), vec!["--disable-admission-plugins=ServiceAccount".into()]].concat();
        return pod_security::run(&releases, count, &Options { flags, ..options.clone() });
    }
    let mut rows = Vec::new();
    for version in releases {
        let tally = run_release(version, options)?;
        let [accepted, outcome, words] =
            [tally.accepted, tally.same_outcome, tally.same_words].map(|part| tally.share(part));
        rows.push(format!(
            "| {version} | {} | {accepted} | {outcome} | {words} | {} | {} |",
            tally.objects, tally.wrongly_refused, tally.undecided
        ));
    }
    println!(
        "| Release | Objects | Server accepts | Verdict and object agree | Messages too | Wrongly refused | Not checked |"
    );
    println!("|---|---|---|---|---|---|---|\n{}", rows.join("\n"));
    Ok(())
}

fn config(version: Version, flags: &[String]) -> Result<Arc<Config>> {
    let path = xtask::process::root().join(format!("crates/releases/data/{version}.json"));
    let json = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let release = Arc::new(Release::parse(&json).map_err(anyhow::Error::msg)?);
    Ok(Arc::new(Config::start(release, flags).map_err(anyhow::Error::msg)?))
}

impl Options {
    fn generator<'a>(&self, config: &'a Config) -> Result<Generator<'a>> {
        Generator::new(config, self.seed ^ u64::from(config.release.version.minor) << 32, &self.kinds)
    }

    fn real_server(&self, version: Version, storage: &Storage) -> Result<Client> {
        Ok(Client::of_server(storage.serve(
            &Program::at(&install::server(version)?.0)?,
            &self.flags,
            Wait::Ready,
        )?))
    }
}

fn run_release(version: Version, options: &Options) -> Result<Tally> {
    let (config, storage) = (config(version, &options.flags)?, Storage::start()?);
    let (mut server, mut engine) = (options.real_server(version, &storage)?, Client::of_engine(&config));
    let mut generator = options.generator(&config)?;
    let undecided = Cell::new(0);
    // Whether the server accepts a case, and how the engine differs.
    let mut judge = |case: &Case| -> Result<Option<(bool, Option<Disagreement>)>> {
        let answers = server.ask(case)?.zip(engine.ask(case)?);
        let answers = answers.filter(|_| !engine.is_undecided);
        undecided.set(undecided.get() + usize::from(engine.is_undecided));
        Ok(answers.map(|(real, modelled)| (real.is_accepted(), compare(&real, &modelled))))
    };

    let mut tally = Tally::default();
    let mut found: BTreeMap<(Gravity, String), (usize, Case)> = BTreeMap::new();
    while tally.objects < options.objects {
        let case = generator.next_case();
        let Some((was_accepted, disagreement)) = judge(&case)? else { continue };
        tally.count(was_accepted, disagreement.as_ref());
        if let Some(it) = disagreement {
            found.entry((it.gravity, it.signature)).or_insert((0, case.clone())).0 += 1;
        }
    }
    tally.undecided = undecided.get();
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by_key(|((gravity, _), (count, _))| (*gravity, std::cmp::Reverse(*count)));
    for ((gravity, signature), (count, case)) in found.into_iter().take(options.show) {
        let mut details_of = |case: &Case| -> Result<Option<String>> {
            let disagreement = judge(case)?.and_then(|(_, disagreement)| disagreement);
            Ok(disagreement.filter(|it| it.signature == signature).map(|it| it.details))
        };
        let smallest = shrink(case, |case| Ok(details_of(case)?.is_some()))?;
        let details = details_of(&smallest)?.unwrap_or_else(|| format!("(did not repeat) {signature}"));
        let verb = if smallest.stored.is_some() { "update" } else { "create" };
        println!(
            "{version} {gravity:?} x{count}: {verb} as {:?} {}\n    {details}",
            smallest.form, smallest.object
        );
    }
    Ok(tally)
}
