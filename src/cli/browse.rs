//! `kubecompat discovery` and `kubecompat explain`: the page's Discovery and OpenAPI views, as text.

use std::io::{self, Write};
use std::sync::Arc;

use kubecompat_analysis::{Analyzer, timeline};
use kubecompat_engine::config::Config;
use kubecompat_meta::text::nearest;
use kubecompat_meta::{GroupVersion, Path};
use kubecompat_scenario::Scenario;
use kubecompat_scenario::question::{PanelQuery, Question, SchemaQuery};
use kubecompat_scenario::report::{GroupRow, Panel, ResourceRow, SchemaRow, VersionRow};
use kubecompat_scenario::strip::{PackedStrip, Part, Run, State, Strip};

use crate::server;
use crate::terminal::{self, Palette, RED, Stdout};
use crate::{CommandResult, Exit};

pub const DISCOVERY_EXAMPLES: &str = "\
Examples:
  kubecompat discovery --emulated-version 1.32
  diff <(kubecompat discovery --release 1.24) <(kubecompat discovery --release 1.25)";

pub const EXPLAIN_EXAMPLES: &str = "\
Examples:
  kubecompat explain deploy.spec.strategy
  kubecompat explain hpa.v1.autoscaling.spec
  kubecompat explain --emulated-version 1.32 --inert pods";

/// A longer enum is spelled out only for the field that was asked about.
const MOST_VALUES: usize = 6;

#[derive(clap::Args)]
pub struct ExplainOptions {
    /// List only the inert fields, at any depth
    #[arg(long)]
    inert: bool,
    /// A plural, kind or short name, then .GROUP or .VERSION.GROUP if need be, then fields
    #[arg(value_name = "RESOURCE[.field.path]")]
    subject: String,
    #[command(flatten)]
    server: server::Options,
}

struct Browser {
    analyzer: Analyzer,
    scenario: Scenario,
    config: Arc<Config>,
}

impl Browser {
    fn start(options: &server::Options) -> io::Result<Self> {
        let mut scenario = Scenario::default();
        scenario.set_setup(options.setup());
        let server = options.start(&[])?;
        Ok(Self { analyzer: server.analyzer, scenario, config: Arc::clone(server.cluster.config()) })
    }

    fn ask(&mut self, panel: PanelQuery) -> Option<Panel> {
        self.analyzer
            .answer(&Question { scenario: self.scenario.clone(), panel, ..Question::default() })?
            .panel
    }

    fn groups(&mut self) -> Vec<GroupRow> {
        if let Some(Panel::Discovery(panel)) = self.ask(PanelQuery::Discovery) {
            panel.groups
        } else {
            Vec::new()
        }
    }

    fn rows(&mut self, query: SchemaQuery) -> Vec<SchemaRow> {
        if let Some(Panel::Schema(panel)) = self.ask(PanelQuery::Schema(query)) {
            panel.rows
        } else {
            Vec::new()
        }
    }
}

fn resources(groups: &[GroupRow]) -> impl Iterator<Item = (&VersionRow, &ResourceRow)> + Clone {
    groups
        .iter()
        .flat_map(|group| &group.versions)
        .flat_map(|version| version.resources.iter().map(move |resource| (version, resource)))
}

fn why_not_served(resource: &ResourceRow) -> Option<String> {
    let remedy = resource.remedy.as_ref().map(|remedy| format!(" ({})", remedy.flags()));
    Some(resource.not_served.clone()? + &remedy.unwrap_or_default())
}

pub fn discovery(options: &server::Options) -> CommandResult {
    let groups = Browser::start(options)?.groups();
    let row = |cells: &[&str]| cells.iter().map(ToString::to_string).collect::<Vec<_>>();
    let mut served = vec![row(&["APIVERSION", "RESOURCE", "KIND", "STORED AS", "NOTE"])];
    let mut unserved = vec![row(&["NOT SERVED", "RESOURCE", "WHY"])];
    for (VersionRow { api_version, .. }, resource) in resources(&groups) {
        let (stored_as, note) = (
            resource.stored_as.as_deref().unwrap_or("-"),
            resource.deprecation.as_deref().unwrap_or_default(),
        );
        match why_not_served(resource) {
            Some(why) => unserved.push(row(&[api_version, &resource.name, &why])),
            None => served.push(row(&[api_version, &resource.name, &resource.kind, stored_as, note])),
        }
    }
    let rest = if unserved.len() > 1 { format!("\n{}", terminal::table(&unserved)) } else { String::new() };
    Stdout::default().write_all((terminal::table(&served) + &rest).as_bytes())?;
    Ok(Exit::Clean)
}

/// The resource that a subject starts with, and the path after it, which is empty or starts with a dot.
fn resolve<'a>(
    groups: &'a [GroupRow],
    subject: &'a str,
) -> Result<(&'a str, &'a ResourceRow, &'a str), String> {
    let (name, rest) = subject.split_at(subject.find('.').unwrap_or(subject.len()));
    let is_named = |resource: &ResourceRow| {
        [&resource.name, &resource.kind]
            .into_iter()
            .chain(&resource.short_names)
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    let candidates =
        resources(groups).filter(|(_, resource)| is_named(resource)).map(|(version, resource)| {
            let (group, number) = version.api_version.split_once('/').unwrap_or(("", &version.api_version));
            let qualifiers = [format!(".{number}.{group}"), format!(".{group}"), String::new()];
            let after = |qualifier: &String| {
                rest.strip_prefix(qualifier.trim_end_matches('.'))
                    .filter(|path| path.is_empty() || path.starts_with('.'))
            };
            (version.api_version.as_str(), resource, qualifiers.iter().find_map(after).unwrap_or(rest))
        });
    // The longest match wins, then one that is served, then discovery's order.
    let Some((api_version, resource, path)) =
        candidates.min_by_key(|(_, resource, path)| (path.len(), resource.not_served.is_some()))
    else {
        let meant = nearest(name, resources(groups).map(|(_, resource)| resource.name.as_str()));
        return Err(format!("the server has no resource {name}{}", did_you_mean(meant)));
    };
    match why_not_served(resource) {
        Some(why) => Err(format!("{} in {api_version} is not served: {why}", resource.name)),
        None => Ok((api_version, resource, path)),
    }
}

fn did_you_mean(meant: Option<&str>) -> String {
    meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default()
}

pub fn explain(options: &ExplainOptions) -> CommandResult {
    let mut browser = Browser::start(&options.server)?;
    let (groups, subject) = (browser.groups(), options.subject.replace("[]", ""));
    let (api_version, resource, fields) =
        resolve(&groups, subject.trim_end_matches('.')).map_err(io::Error::other)?;
    let path = format!("{}{fields}", resource.kind);
    let ancestors = || path.match_indices('.').map(|(end, _)| &path[..end]).chain([path.as_str()]);
    let query = SchemaQuery { api_version: Some(api_version.into()), ..SchemaQuery::default() };
    let rows =
        browser.rows(SchemaQuery { expanded: ancestors().map(String::from).collect(), ..query.clone() });
    let Some(own) = rows.iter().find(|row| row.path == path) else {
        let missing =
            ancestors().find(|ancestor| rows.iter().all(|row| row.path != *ancestor)).unwrap_or(&path);
        let (parent, name) = missing.rsplit_once('.').unwrap_or_default();
        let meant = nearest(
            name,
            rows.iter()
                .filter(|row| row.path.rsplit_once('.').is_some_and(|(own, _)| own == parent))
                .map(|row| row.name.as_str()),
        );
        let gvk = GroupVersion::parse(api_version).unwrap_or_default().with_kind(&resource.kind);
        let within_kind = Path::parse(missing.strip_prefix(&resource.kind).unwrap_or_default());
        let known = timeline::where_known(&browser.config, &gvk, &within_kind);
        let hint = known.map_or_else(|| did_you_mean(meant), |known| format!("; {known}"));
        return Err(io::Error::other(format!("{parent} in {api_version} has no field {name}{hint}")));
    };
    let (palette, prefix) = (Palette::of(&io::stdout()), format!("{path}."));
    let mut below = if options.inert {
        browser.rows(SchemaQuery { inert_only: true, search: prefix.clone(), ..query })
    } else {
        rows.clone()
    };
    below.retain(|row| row.path.starts_with(&prefix) && (row.inert.is_some() || !options.inert));
    let line = |row: &SchemaRow, name: &str| {
        let most_values = if row.path == path { usize::MAX } else { MOST_VALUES };
        vec![name.into(), row.type_name.clone(), remarks(row, most_values, palette)]
    };
    let listed: Vec<_> =
        below.iter().map(|row| line(row, &format!("  {}", &row.path[prefix.len()..]))).collect();
    let mut text = format!("{api_version} on kube-apiserver {}\n\n", options.server.title());
    text += &terminal::table(&[vec![line(own, &path)], listed].concat());
    if options.inert && below.is_empty() {
        text += "\nNo field below it is inert.\n";
    }
    text.extend(own.history.as_ref().and_then(PackedStrip::unpack).as_ref().map(history));
    Stdout::default().write_all(text.as_bytes())?;
    Ok(Exit::Clean)
}

/// The strip as a chart: a line for each run, with a mark for each release.
fn history(strip: &Strip) -> String {
    let parts = || strip.runs.iter().flat_map(|run| run.parts.iter().map(move |part| (run, part)));
    let line = |(run, part): (&Run, &Part)| {
        let mark = match run.state {
            State::Unknown | State::Gone => '-',
            State::Unverified => '?',
            state if state.works() => '█',
            _ => '░',
        };
        let all = parts().flat_map(|(_, part)| &part.releases);
        let bar = all.map(|release| if part.releases.contains(release) { mark } else { '·' }).collect();
        let (first, last) = part.releases.first().zip(part.releases.last())?;
        let here = if part.releases.contains(&strip.current) { '>' } else { ' ' };
        let until = if first == last { String::new() } else { format!(" to {last}") };
        let preview = if strip.previews.contains(last) { " (preview)" } else { "" };
        let stage = if run.stage.is_empty() { String::new() } else { format!(", {}", run.stage) };
        Some(vec![
            format!("{here} {first}{until}{preview}"),
            bar,
            run.word.clone() + &stage,
            part.detail.clone(),
        ])
    };
    let lines: Vec<_> = parts().filter_map(line).collect();
    format!("\n{}, with default flags:\n\n{}", strip.summary, terminal::table(&lines))
}

/// The other remarks already say what is inert or unverified.
fn lifetime(strip: Strip) -> Option<String> {
    let newest = strip.runs.last()?.state;
    (newest.works() || newest == State::Gone).then_some(strip.brief)
}

fn remarks(row: &SchemaRow, most_values: usize, palette: Palette) -> String {
    let inert = row.inert.as_ref().map(|note| {
        let remedy = note.remedy.as_ref().map(|remedy| format!(" ({})", remedy.flags()));
        format!("{} {}{}", palette.paint(RED, "inert,"), note.reason, remedy.unwrap_or_default())
    });
    let remarks = [
        row.required.then(|| "required".into()),
        match row.values.len() {
            0 => None,
            count if count > most_values => Some(format!("one of {count} values")),
            _ => Some(format!("one of {}", row.values.join(", "))),
        },
        inert.or_else(|| row.stage.as_ref().map(|stage| stage.name.clone())),
        row.unverified.then(|| "not known whether it is gated".into()),
        row.history.as_ref().and_then(PackedStrip::unpack).filter(|strip| !strip.is_plain).and_then(lifetime),
        (row.inert_below > 0).then(|| format!("{} inert below", row.inert_below)),
    ];
    remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
