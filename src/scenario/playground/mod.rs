//! Answers the page's questions: runs the scenario, and builds the view models.

mod discovery;
mod object;
mod schema;
mod server;
mod stages;
mod submission;
mod wording;

use std::collections::BTreeMap;
use std::rc::Rc;

use submission::Submission;

use super::manifest::{self, Positions};
use super::question::{PanelQuery, Question};
use super::report::{Panel, Problem, Report, Severity};
use super::{Flags, Scenario};
use crate::engine::cluster::Cluster;
use crate::engine::config::Config;
use crate::engine::release::Release;

#[derive(Default)]
pub struct Playground {
    releases: BTreeMap<String, Rc<Release>>,
    /// The last start, since most questions differ only in the manifest.
    started: Option<Start>,
}

struct Start {
    release: Rc<Release>,
    flags: Flags,
    outcome: Result<Rc<Config>, String>,
}

impl Playground {
    pub fn has_release(&self, version: &str) -> bool {
        self.releases.contains_key(version)
    }

    pub fn load_release(&mut self, json: &str) -> Result<(), String> {
        let release = Release::parse(json)?;
        self.releases.insert(release.version.to_string(), Rc::new(release));
        Ok(())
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
                    Panel::Object(object::panel(submission, index, query, &mut cluster, &positions))
                })
            }
            PanelQuery::Discovery => Some(Panel::Discovery(discovery::panel(config))),
            PanelQuery::Schema(query) => {
                schema::panel(config, query, report.objects.first().map(|object| object.api_version.as_str()))
                    .map(Panel::Schema)
            }
            PanelQuery::Raw(query) => Some(Panel::Raw(discovery::raw(config, &mut cluster, query))),
        };
        Some(report)
    }
}
