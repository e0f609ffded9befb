//! Answers the page's questions: runs the scenario, and builds the view models.

mod annotations;
mod discovery;
mod fields;
mod hints;
mod object;
mod schema;
mod server;
mod stages;
mod submission;
mod suggestion;
mod wording;

use std::collections::BTreeMap;
use std::rc::Rc;

use fields::Catalog;
use submission::Submission;

use super::descriptions::Descriptions;
use super::hint::{Hint, HintQuestion, Wanted};
use super::manifest::{self, Positions};
use super::question::{PanelQuery, Question};
use super::report::{ObjectPanel, Panel, Problem, Report, Severity};
use super::{Flags, Scenario};
use crate::engine::cluster::Cluster;
use crate::engine::config::Config;
use crate::engine::release::Release;

#[derive(Default)]
pub struct Playground {
    releases: BTreeMap<String, Rc<Release>>,
    /// The last start, since most questions differ only in the manifest.
    started: Option<Start>,
    descriptions: Option<Rc<Descriptions>>,
}

struct Start {
    release: Rc<Release>,
    flags: Flags,
    outcome: Result<Rc<Config>, String>,
}

impl Playground {
    pub fn load_release(&mut self, json: &str) -> Result<(), String> {
        let release = Release::parse(json)?;
        self.releases.insert(release.version.to_string(), Rc::new(release));
        Ok(())
    }

    /// Until this is called, answers lack descriptions and nothing else.
    pub fn load_descriptions(&mut self, json: &str) -> Result<(), String> {
        self.descriptions = Some(Rc::new(Descriptions::parse(json)?));
        Ok(())
    }

    /// `None` if there is nothing to say, the release is not loaded, or the server does not start.
    pub fn hint(&mut self, question: &HintQuestion) -> Option<Hint> {
        let config = Rc::clone(self.start(&question.scenario)?.outcome.as_ref().ok()?);
        let catalog = Catalog { config: &config, descriptions: self.descriptions.as_deref() };
        let positions = Positions::new(&question.scenario.manifest);
        let offset = positions.offset_of(question.offset);
        let (span, entries) = match question.wanted {
            Wanted::Completion => hints::complete(catalog, positions.text(), offset)?,
            Wanted::Hover => hints::hover(catalog, positions.text(), offset)?,
        };
        let location = positions.locate(span);
        (!entries.is_empty()).then_some(Hint { from: location.from, to: location.to, entries })
    }

    fn start(&mut self, scenario: &Scenario) -> Option<&Start> {
        let release = self.releases.get(&scenario.release)?;
        self.started.take_if(|start| !Rc::ptr_eq(&start.release, release) || start.flags != scenario.flags);
        Some(self.started.get_or_insert_with(|| Start {
            release: Rc::clone(release),
            flags: scenario.flags.clone(),
            outcome: Config::start(Rc::clone(release), &scenario.flags.0).map(Rc::new),
        }))
    }

    /// `None` if the scenario's release is not loaded.
    pub fn answer(&mut self, question: &Question) -> Option<Report> {
        let scenario = &question.scenario;
        let descriptions = self.descriptions.clone();
        let start = self.start(scenario)?;
        let positions = Positions::new(&scenario.manifest);
        let parsed = manifest::objects(&scenario.manifest);
        let syntax_error = parsed.as_ref().err().map(|error| Problem {
            severity: Severity::Error,
            message: error.message.clone(),
            location: positions.locate(error.span),
            object: None,
            remedy: None,
        });
        let server = server::report(start, question.with_gates);
        let mut report = Report {
            server,
            problems: syntax_error.iter().cloned().collect(),
            syntax_error,
            objects: Vec::new(),
            panel: None,
        };
        let Ok(config) = &start.outcome else { return Some(report) };

        let (documents, mut cluster) = (parsed.unwrap_or_default(), Cluster::new(Rc::clone(config)));
        let submissions: Vec<Submission> = documents
            .iter()
            .map(|document| Submission::send(config, &mut cluster, document, scenario.validation))
            .collect();
        for (index, submission) in submissions.iter().enumerate() {
            let problems = submission.problems(index, &positions);
            report.objects.push(submission.summary(&problems, &positions));
            report.problems.extend(problems);
        }
        report.problems.sort_by_key(|problem| problem.location.from);
        report.panel = match &question.panel {
            PanelQuery::Object(query) => {
                let index = query.object.min(submissions.len().saturating_sub(1));
                submissions.get(index).map(|submission| {
                    Panel::Object(ObjectPanel {
                        annotations: annotations::notes(submission, &documents, index, &positions),
                        ..object::panel(submission, index, query, &mut cluster, &positions)
                    })
                })
            }
            PanelQuery::Discovery => Some(Panel::Discovery(discovery::panel(config))),
            PanelQuery::Schema(query) => {
                let catalog = Catalog { config, descriptions: descriptions.as_deref() };
                schema::panel(
                    catalog,
                    query,
                    report.objects.first().map(|object| object.api_version.as_str()),
                )
                .map(Panel::Schema)
            }
            PanelQuery::Raw(query) => Some(Panel::Raw(discovery::raw(config, &mut cluster, query))),
        };
        Some(report)
    }
}
