//! `kubecompat check`.

mod definitions;
mod survey;

use std::io;
use std::path::PathBuf;

use clap::ValueEnum;
use kubecompat_analysis::check::{self, Checked, Checker};
use kubecompat_scenario::{Validation, manifest};
use serde_json::Value;
use survey::Survey;

use crate::input::{self, EXCLUDED, Input, Part, Unreadable};
use crate::output::{Entry, Format, Printer, Style, Tally, Verdict};
use crate::policy::{self, Policy};
use crate::pool::{self, Item};
use crate::terminal::Progress;
use crate::{CommandResult, Exit, schemas, server};

pub const EXAMPLES: &str = "\
Examples:
  kubecompat check --release 1.33 --release 1.36 manifests/
  helm template shop ./chart | kubecompat check --admission -
  kubecompat check --crd crds/ --fail-on deprecated -o sarif .
  kubectl get all -A -o yaml | kubecompat check --stored -";

#[derive(clap::Args)]
pub struct Options {
    /// Files, directories of .yaml, .yml and .json files, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
    /// What the server does about unknown and duplicate fields
    #[arg(long, value_name = "MODE", ignore_case = true, default_value = "warn")]
    validate: Mode,
    /// The input is a dump of a cluster: put its objects into storage as they are
    #[arg(long)]
    stored: bool,
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    schemas: schemas::Options,
    #[command(flatten)]
    server: server::Options,
    #[command(flatten)]
    policy: policy::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    #[value(alias = "true")]
    Strict,
    Warn,
    #[value(alias = "false")]
    Ignore,
}

/// What a batch of the input has given, or all of it.
#[derive(Default)]
struct Results {
    tally: Tally,
    /// Where several releases are asked, a row for each object that not all of them accept.
    rows: Vec<Vec<String>>,
    asks_for_admission: bool,
    /// A refused object has fields that only a server sets.
    looks_stored: bool,
}

struct Worker<'a> {
    survey: &'a Survey,
    /// The checkers are this thread's own copies of those of an era.
    era: Option<usize>,
    checkers: Vec<Checker>,
    /// Empty unless there are several.
    releases: &'a [String],
    policy: &'a Policy,
    style: Style,
}

impl Worker<'_> {
    fn check(&mut self, batch: Vec<Item>) -> Results {
        let mut results = Results::default();
        for (number, part) in batch {
            if let Err(unreadable) = part.and_then(|part| self.check_part(number, &part, &mut results)) {
                results.tally.add_unreadable(self.style, &unreadable);
            }
        }
        results
    }

    fn check_part(&mut self, number: usize, part: &Part, results: &mut Results) -> Result<(), Unreadable> {
        let (config, mut places) = (self.survey.at((0, 0)).1[0].cluster.base(), part.places());
        let documents = match self.survey.outlines.get(&number) {
            Some(outline) => vec![outline.clone()],
            None => input::read(part, config, self.policy, &mut results.tally.skipped)?,
        };
        for (index, document) in documents.iter().enumerate() {
            let (era, checkers) = self.survey.at((number, index));
            if self.era.replace(era) != Some(era) {
                self.checkers = checkers.to_vec();
            }
            let answers: Vec<Checked> = match self.survey.judged.get(&(number, index)) {
                Some(known) => known.clone(),
                None => self.checkers.iter_mut().map(|checker| checker.check(document, &part.text)).collect(),
            };
            let mut entry = Entry::of_object(document, part, &mut places);
            for (release, checked) in answers.iter().enumerate() {
                entry.add(checked, self.releases.get(release).map(String::as_str), self.policy, &mut places);
            }
            let verdicts = || answers.iter().map(|checked| Verdict::of(checked.outcome));
            if !self.releases.is_empty() {
                let named = self
                    .releases
                    .iter()
                    .zip(verdicts())
                    .map(|(release, verdict)| (release, verdict.names().0));
                entry.members.insert("verdicts".into(), named.collect());
                let cells = answers.iter().map(|checked| checked.outcome.word().to_string());
                results.rows.extend(
                    (!entry.findings.is_empty())
                        .then(|| [entry.subject()].into_iter().chain(cells).collect()),
                );
            }
            results.asks_for_admission |= check::asks_for_admission(document);
            results.looks_stored |=
                verdicts().any(|verdict| verdict == Verdict::Refused) && manifest::is_from_a_server(document);
            results.tally.add_checked(self.style, entry, &answers);
        }
        Ok(())
    }
}

pub fn run(options: &Options) -> CommandResult {
    let (policy, schemas, servers) =
        (&options.policy.load()?, options.schemas.read()?, options.server.each());
    let validation = match options.validate {
        Mode::Strict => Validation::Strict,
        Mode::Warn => Validation::Warn,
        Mode::Ignore => Validation::Ignore,
    };
    let checker = |setup: &server::Options| {
        let server = setup.start(&[])?;
        let cluster = match definitions::serve_if_plain(
            &schemas,
            Checker::new(server.cluster.clone(), Validation::Warn),
        ) {
            Some(checker) => checker.cluster,
            None => schemas.install(server, setup)?,
        };
        Ok(Checker { cluster, validation, is_stored: options.stored })
    };
    let checkers: Vec<Checker> = servers.iter().map(checker).collect::<io::Result<_>>()?;
    drop(schemas);
    let config = std::sync::Arc::clone(checkers[0].cluster.base());
    let mut input = Input::gather(&options.paths, policy);
    let survey = &Survey::of(&mut input, checkers, policy)?;

    let several = if servers.len() > 1 { servers.as_slice() } else { &[] };
    let releases: &Vec<String> = &several.iter().map(|server| server.setup().release).collect();
    let mut heading = vec![("server", servers[0].to_json())];
    heading.extend(
        (!several.is_empty())
            .then(|| ("servers", several.iter().map(server::Options::to_json).collect::<Value>())),
    );
    let (style, progress, mut total) =
        (Style::of_stdout(options.output), Progress::start(), Results::default());
    let mut printer = Printer::new(style, &heading);
    total.tally.skipped = std::mem::take(&mut input.skipped);
    let start = || {
        let mut worker = Worker { survey, era: None, checkers: Vec::new(), releases, policy, style };
        move |batch| worker.check(batch)
    };
    pool::map(input.parts().enumerate(), start, |results: Results| {
        if !results.tally.text.is_empty() {
            progress.make_way(|| printer.print(&results.tally.text))?;
        }
        total.tally.absorb(results.tally);
        total.rows.extend(results.rows);
        total.asks_for_admission |= results.asks_for_admission;
        total.looks_stored |= results.looks_stored;
        progress.show(total.tally.objects());
        Ok(())
    })?;
    progress.finish();

    let Results { mut tally, rows, asks_for_admission, looks_stored } = total;
    // A gate that looks at nothing must not pass, unless it was told to look away.
    if tally.objects() == 0
        && tally.exit() == Exit::Clean
        && tally.skipped.iter().all(|own| own.reason != EXCLUDED)
    {
        let first = tally.skipped.first().map(|own| format!("; {} is skipped: {}", own.place, own.reason));
        return Err(io::Error::other(format!("the input holds no object{}", first.unwrap_or_default())));
    }
    let titles: Vec<String> = servers.iter().map(server::Options::title).collect();
    let mut summary =
        tally.summary_of_objects(&titles.join(" and "), &check::never_modelled(&config), policy);
    if !several.is_empty() {
        let others = tally.objects() - rows.len();
        let line = |first: String, cells: Vec<String>| [vec![first], cells].concat();
        let rest = (others > 0)
            .then(|| line(format!("{others} without a finding"), vec!["accepted".into(); releases.len()]));
        summary.table =
            [line("Object".into(), releases.clone())].into_iter().chain(rows).chain(rest).collect();
    }
    let advice = [
        (
            asks_for_admission && !config.has_admission(),
            "The input has a policy, a limit range or a Pod Security label. --admission applies them.",
        ),
        (
            looks_stored && !options.stored,
            "A refused object has fields that a server sets. For a dump of a cluster, use --stored.",
        ),
    ];
    summary.notes.extend(advice.into_iter().filter(|(applies, _)| *applies).map(|(_, advice)| advice.into()));
    printer.finish(&summary)?;
    Ok(tally.exit())
}
