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

use std::rc::Rc;

use fields::Catalog;
use submission::Submission;

use super::Servers;
use super::descriptions::Descriptions;
use super::hint::{Hint, HintQuestion, Wanted};
use super::manifest::{self, Positions};
use super::question::{PanelQuery, Question};
use super::report::{ObjectPanel, Panel, Problem, Report, Severity};

#[derive(Default)]
pub struct Playground {
    pub servers: Servers,
    descriptions: Option<Rc<Descriptions>>,
}

impl Playground {
    pub fn load_release(&mut self, json: &str) -> Result<(), String> {
        self.servers.load_release(json)
    }

    /// Until this is called, answers lack descriptions and nothing else.
    pub fn load_descriptions(&mut self, json: &str) -> Result<(), String> {
        self.descriptions = Some(Rc::new(Descriptions::parse(json)?));
        Ok(())
    }

    /// `None` if there is nothing to say, the release is not loaded, or the server does not start.
    pub fn hint(&mut self, question: &HintQuestion) -> Option<Hint> {
        self.servers.use_schemas(&question.scenario.schemas);
        let config = Rc::clone(self.servers.start(&question.scenario.setup())?.ok()?.config());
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

    /// `None` if the scenario's release is not loaded.
    pub fn answer(&mut self, question: &Question) -> Option<Report> {
        let scenario = &question.scenario;
        let descriptions = self.descriptions.clone();
        self.servers.use_schemas(&scenario.schemas);
        let setup = scenario.setup();
        let started = self.servers.start(&setup)?;
        let schemas = self.servers.schemas_report(&setup);
        let release = self.servers.release(&setup.release)?;
        let positions = Positions::new(&scenario.manifest);
        let parsed = manifest::objects(&scenario.manifest);
        let syntax_error = parsed.as_ref().err().map(|error| Problem {
            severity: Severity::Error,
            message: error.message.clone(),
            location: positions.locate(error.span),
            object: None,
            remedy: None,
        });
        let server = server::report(release, &setup.flags, started.as_ref(), question.with_gates);
        let mut report = Report {
            server,
            schemas,
            problems: syntax_error.iter().cloned().collect(),
            syntax_error,
            objects: Vec::new(),
            ..Report::default()
        };
        let Ok(mut cluster) = started else { return Some(report) };

        let (documents, config) = (parsed.unwrap_or_default(), &Rc::clone(cluster.config()));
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
            PanelQuery::Matrix(_) | PanelQuery::Plan(_) | PanelQuery::Terminal => None,
        };
        Some(report)
    }
}
