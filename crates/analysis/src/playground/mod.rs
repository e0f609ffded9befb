//! Answers the page's questions: runs the scenario, and builds the view models.

mod address;
mod annotations;
mod bulk;
mod causes;
pub mod check;
mod compare;
pub mod conversion;
mod discovery;
mod fields;
mod findings;
mod hints;
mod histories;
mod history;
mod losses;
mod matrix;
mod object;
mod plan;
mod preview;
mod rehearsal;
mod review;
mod schema;
mod screening;
mod server;
mod stages;
mod submission;
mod suggestion;
mod terminal;
mod wording;

use std::rc::Rc;

use fields::Catalog;
use kubecompat_document::Document;
use kubecompat_scenario::compare::Comparison;
use kubecompat_scenario::hint::{Hint, HintQuestion, Wanted};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::question::{PanelQuery, Question};
use kubecompat_scenario::report::{ObjectPanel, Panel, Problem, Report, Severity};
use kubecompat_scenario::steps::StepSummary;
use kubecompat_scenario::{Flags, Setup, lesson, manifest};
pub use object::Reply;
use rehearsal::Moment;

use crate::descriptions::Descriptions;
use crate::{Servers, timeline};

#[derive(Default)]
pub struct Playground {
    pub servers: Servers,
    descriptions: Option<Rc<Descriptions>>,
    memory: bulk::Memory,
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

    /// Findings that were remembered without it lack its hints, so they are dropped.
    pub fn load_timeline(&mut self, json: &str) -> Result<(), String> {
        timeline::load(json)?;
        self.memory = bulk::Memory::default();
        self.servers.use_schemas(&[]);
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

    /// `None` if one of `Question::releases` is not loaded.
    pub fn answer(&mut self, question: &Question) -> Option<Report> {
        self.answer_with(question, None)
    }

    /// `replies` gets one for each object of the report.
    pub fn answer_with(&mut self, question: &Question, replies: Option<&mut Vec<Reply>>) -> Option<Report> {
        let (scenario, step) = (&question.scenario, question.scenario.chosen(question.step));
        self.servers.use_schemas(&scenario.schemas);
        let positions = Positions::new(&scenario.manifest);
        let parsed = manifest::objects_in_editor(&scenario.manifest);
        let syntax_error = parsed.as_ref().err().map(|error| Problem {
            severity: Severity::Error,
            message: error.message.clone(),
            location: positions.locate(error.span),
            object: None,
            remedy: None,
        });
        let documents = parsed.unwrap_or_default();
        let (steps, mut moment) = self.run(question, &documents, replies.is_some())?;
        if let Some(replies) = replies {
            replies.extend(moment.submissions.iter().map(object::reply));
        }

        let setup = scenario.setup_at(question.step);
        let schemas = self.servers.schemas_report(&setup);
        let release = self.servers.release(&setup.release)?;
        let mut report = Report {
            server: server::report(release, &setup.flags, moment.cluster.as_ref(), question.with_gates),
            schemas,
            problems: syntax_error.iter().cloned().collect(),
            syntax_error,
            steps,
            lesson: question.lesson.as_deref().map(lesson::read),
            storage: std::mem::take(&mut moment.storage),
            ..Report::default()
        };
        for (index, submission) in moment.submissions.iter().enumerate() {
            let problems = submission.problems(index, &positions);
            report.objects.push(submission.summary(&problems, &positions));
            report.problems.extend(problems);
        }
        report.problems.sort_by_key(|problem| problem.location.from);
        report.panel = match &question.panel {
            PanelQuery::Matrix(query) => Some(Panel::Matrix(matrix::panel(
                (&mut self.servers, &mut self.memory),
                scenario,
                query,
                &documents,
                &positions,
            )?)),
            PanelQuery::Plan(query) => {
                Some(Panel::Plan(plan::panel(&mut self.servers, scenario, query, &documents)?))
            }
            _ => self.panel_at(question, &mut moment, &documents, &positions),
        };
        for check in &question.checks {
            report.checks.push(review::claims::check(&mut self.servers, scenario, &documents, check)?);
        }
        if let (Some(pinned), Some(panel @ (Panel::Object(_) | Panel::Discovery(_) | Panel::Schema(_)))) =
            (&scenario.pinned, &report.panel)
        {
            let mut other = scenario.clone();
            other.set_setup_at(question.step, pinned.clone());
            other.steps.truncate(step + 1);
            let (_, pinned_moment) = rehearsal::run(&mut self.servers, &other, &documents, step)?;
            report.comparison = compare::between(&pinned_moment, &moment, panel)
                .map(|comparison| Comparison { a: pinned.title(), b: setup.title(), ..comparison });
        }
        if let Some(Ok(lesson)) = report.lesson.as_ref().filter(|_| !question.review_on.is_empty()) {
            report.lesson_faults = self.review(lesson)?;
        }
        Some(report)
    }

    /// Takes a short cut where nothing that is asked for looks at what is stored.
    fn run<'a>(
        &mut self,
        question: &'a Question,
        documents: &'a [Document],
        needs_replies: bool,
    ) -> Option<(Vec<StepSummary>, Moment<'a>)> {
        let scenario = &question.scenario;
        self.memory.turn();
        let shown = match &question.panel {
            _ if !scenario.steps.is_empty() || scenario.kubectl.sends || scenario.pinned.is_some() => None,
            _ if needs_replies => None,
            PanelQuery::Terminal | PanelQuery::Raw(_) => None,
            PanelQuery::Object(query) => Some(query.object.min(documents.len().saturating_sub(1))),
            _ => Some(0),
        };
        let Some(shown) = shown else {
            return rehearsal::run(&mut self.servers, scenario, documents, scenario.chosen(question.step));
        };
        let batch = bulk::Batch::new(&scenario.manifest, documents, scenario.validation);
        Some(rehearsal::run_in_bulk(self.servers.start(&scenario.setup())?, &batch, &mut self.memory, shown))
    }

    /// A panel about the server of the chosen step, if that runs.
    fn panel_at(
        &mut self,
        question: &Question,
        moment: &mut Moment,
        documents: &[Document],
        positions: &Positions,
    ) -> Option<Panel> {
        let (scenario, cluster) = (&question.scenario, moment.cluster.as_mut().ok()?);
        let config = &Rc::clone(cluster.config());
        Some(match &question.panel {
            PanelQuery::Object(query) => {
                let index = query.object.min(moment.submissions.len().saturating_sub(1));
                let submission = moment.submissions.get_mut(index)?;
                let panel = object::panel(submission, index, query, cluster, positions);
                let annotations =
                    submission.with_manifest(|own| annotations::notes(own, documents, index, positions));
                Panel::Object(ObjectPanel { annotations, ..panel })
            }
            PanelQuery::Discovery => {
                let setup = scenario.setup_at(question.step);
                let plain = self.servers.start(&Setup { flags: Flags::default(), ..setup.clone() })?.ok()?;
                Panel::Discovery(discovery::panel(config, &setup, plain.config()))
            }
            PanelQuery::Schema(query) => {
                let catalog = Catalog { config, descriptions: self.descriptions.as_deref() };
                let subject = schema::Subject::of(catalog, query, documents, positions);
                Panel::Schema(schema::panel(catalog, query, &subject)?)
            }
            PanelQuery::Raw(query) => Panel::Raw(discovery::raw(config, cluster, query)),
            PanelQuery::Terminal => {
                Panel::Terminal(terminal::panel(&mut self.servers, scenario, question.step, moment)?)
            }
            PanelQuery::Matrix(_) | PanelQuery::Plan(_) => return None,
        })
    }
}
