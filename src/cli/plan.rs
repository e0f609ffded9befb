//! `kubecompat plan`.

use std::io::{self, Write};
use std::path::PathBuf;

use kubecompat_analysis::check::{self, Checker};
use kubecompat_document::Document;
use kubecompat_scenario::diagnostic::{Code, Outcome};
use kubecompat_scenario::releases::{PLAN_VALIDATION, PlanFinding, PlanPanel, PlanQuery, PlanStage};
use kubecompat_scenario::report::counted;
use kubecompat_scenario::{Scenario, offered};
use serde_json::{Value, json};

use crate::input::Loaded;
use crate::output::{VERSION, markdown};
use crate::policy::Policy;
use crate::terminal::{BOLD, Palette, Stdout, printable};
use crate::{CommandResult, Exit, releases, schemas, server};

pub const EXAMPLES: &str = "\
Examples:
  kubecompat plan --from 1.31 --to 1.36 manifests/
  kubecompat plan --from 1.29 --to 1.36 --stored -o markdown dump.yaml

Exit status:
  0  the manifests survive every stage, though a late rollback may lose something
  1  a stage does not start, refuses an object or loses a field
  2  a wrong call, or input that cannot be read";

/// A dump has the same finding for thousands of objects.
const MOST_OF_A_TOPIC: usize = 20;
const MOST_OF_A_ROUTINE_TOPIC: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Files, directories, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
    /// The version that the cluster runs, such as 1.31
    #[arg(long, value_name = "VERSION")]
    from: String,
    /// The version to reach. One below --from is a rollback
    #[arg(long, value_name = "VERSION")]
    to: String,
    /// The input is a dump of a cluster: put its objects into storage as they are
    #[arg(long)]
    stored: bool,
    /// The form of the plan
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    schemas: schemas::Options,
    #[command(flatten)]
    flags: server::FlagOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(options: &Options) -> CommandResult {
    let [from, to] = [&options.from, &options.to].map(|typed| server::minor_version(typed));
    let query = PlanQuery {
        from,
        to,
        releases: offered::all().iter().map(|release| release.version.clone()).collect(),
    };
    let (schemas, mut newest) = (options.schemas.read()?, server::Options::default().start_quietly(&[])?);
    let mut input = Loaded::read(&options.paths, newest.cluster.base(), &Policy::default())?;
    let mut checker = Checker::new(newest.cluster, PLAN_VALIDATION);
    let (mut documents, mut unfilled): (Vec<Document>, _) = (Vec::new(), 0);
    for (part, own) in &mut input.parts {
        for document in own.drain(..) {
            let may_be_unfilled =
                !options.stored && ["${", "ENC["].iter().any(|mark| part.text.contains(mark));
            let is_unfilled = may_be_unfilled
                && checker
                    .check(&document, &part.text)
                    .findings
                    .iter()
                    .any(|own| own.code == Code::Placeholder);
            unfilled += usize::from(is_unfilled);
            documents.extend((!is_unfilled).then_some(document));
        }
    }
    if documents.is_empty() {
        return Err(io::Error::other("the input holds no object"));
    }
    documents.sort_by_key(|document| !check::holds_crd(document));
    for release in query.needed() {
        newest.analyzer.load_release(releases::json(release)?).map_err(io::Error::other)?;
    }
    let scenario = Scenario {
        release: query.from.clone(),
        flags: options.flags.flags(),
        schemas: schemas.files(),
        stored: options.stored,
        ..Scenario::default()
    };
    let mut plan = newest.analyzer.plan(&scenario, &query, &documents).unwrap_or_default();
    if plan.stages.iter().all(|stage| stage.setup.is_none()) {
        return Err(io::Error::other(plan.summary));
    } else if unfilled > 0 {
        plan.summary += &format!(
            " This leaves out {} with placeholders or encrypted values.",
            counted(unfilled, "object")
        );
    }
    let survives = !plan.stages.iter().flat_map(|stage| &stage.findings).any(PlanFinding::is_fatal);
    let text = match options.output {
        Format::Json => format!("{:#}\n", to_json(&plan, &query, survives)),
        Format::Text => {
            let palette = Palette::of(&io::stdout());
            to_text(
                &plan,
                &|text| palette.paint(BOLD, text),
                &|text| format!("   {}", printable(text)),
                &printable,
            )
        }
        Format::Markdown => to_text(
            &plan,
            &|text| format!("**{}**", markdown(text)),
            &|text| format!("    - {}", markdown(text)),
            &markdown,
        ),
    };
    Stdout::default().write_all(text.as_bytes())?;
    Ok(if survives { Exit::Clean } else { Exit::Findings })
}

type Print<'a> = &'a dyn Fn(&str) -> String;

fn to_text(plan: &PlanPanel, strong: Print, item: Print, plain: Print) -> String {
    let mut lines = vec![strong(&plan.summary), String::new()];
    for (index, PlanStage { title, findings, .. }) in plan.stages.iter().enumerate() {
        let mark = if plan.last_safe == Some(index) { " (the last safe rollback)" } else { "" };
        lines.push(format!("{}. {}{mark}", index + 1, plain(title)));
        let mut sorted: Vec<&PlanFinding> = findings.iter().collect();
        sorted.sort_by_key(|finding| (std::cmp::Reverse(finding.outcome), &finding.topic));
        for alike in sorted.chunk_by(|a, b| a.topic == b.topic) {
            let is_routine = alike.iter().all(|own| own.is_routine());
            let most = if is_routine { MOST_OF_A_ROUTINE_TOPIC } else { MOST_OF_A_TOPIC };
            lines.extend(alike.iter().take(most).map(|own| item(&format!("{}: {}", own.topic, own.message))));
            let more = alike
                .get(most)
                .map(|own| format!("{}: {} more, which -o json lists", own.topic, alike.len() - most));
            lines.extend(more.as_deref().map(item));
        }
    }
    lines.extend(plan.caveats.iter().flat_map(|caveat| [String::new(), plain(caveat)]));
    lines.join("\n") + "\n"
}

fn to_json(plan: &PlanPanel, query: &PlanQuery, survives: bool) -> Value {
    let finding = |own: &PlanFinding| {
        let outcome = match own.outcome {
            Outcome::Accepted => "accepted",
            Outcome::NotChecked => "notChecked",
            Outcome::Warned => "warned",
            Outcome::Dropped => "dropped",
            Outcome::NotServed => "notServed",
            Outcome::Refused => "refused",
        };
        json!({"topic": own.topic, "outcome": outcome, "message": own.message})
    };
    let stage = |own: &PlanStage| {
        let server =
            own.setup.as_ref().map(|setup| json!({"release": setup.release, "flags": setup.flags.0}));
        json!({"title": own.title, "server": server, "findings": own.findings.iter().map(finding).collect::<Value>()})
    };
    json!({
        "version": VERSION, "from": query.from, "to": query.to, "survives": survives, "summary": plan.summary,
        "lastSafeRollback": plan.last_safe, "stages": plan.stages.iter().map(stage).collect::<Value>(), "caveats": plan.caveats,
    })
}
