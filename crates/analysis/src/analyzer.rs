//! Answers the page's questions: runs the scenario, and builds the view models.

use std::sync::Arc;

use kubecompat_document::Document;
use kubecompat_engine::release::ReleaseError;
use kubecompat_meta::Order;
use kubecompat_scenario::compare::Comparison;
use kubecompat_scenario::hint::{Hint, HintQuestion, Wanted};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::question::{PanelQuery, Question};
use kubecompat_scenario::releases::{PlanPanel, PlanQuery};
use kubecompat_scenario::report::{ObjectPanel, Panel, Report};
use kubecompat_scenario::steps::StepSummary;
use kubecompat_scenario::{Flags, Scenario, Setup, lesson, manifest};

use crate::editor::descriptions::Descriptions;
use crate::run::cache::{Cache, Recall};
use crate::run::surroundings::asks_for_admission;
use crate::run::{self, StepState};
use crate::views::fields::Catalog;
use crate::views::{annotations, compare, discovery, matrix, object, schema, server, terminal};
use crate::{Reply, Servers, diagnose, editor, plan, progress, timeline};

#[derive(Default)]
pub struct Analyzer {
    pub servers: Servers,
    descriptions: Option<Arc<Descriptions>>,
    cache: Cache,
}

impl Analyzer {
    pub fn load_release(&mut self, json: &str) -> Result<(), ReleaseError> {
        self.servers.load_release(json)
    }

    /// Until this is called, answers lack descriptions and nothing else.
    pub fn load_descriptions(&mut self, json: &str) -> Result<(), serde_json::Error> {
        self.descriptions = Some(Arc::new(Descriptions::parse(json)?));
        Ok(())
    }

    /// Findings that were remembered without it lack its hints, so they are dropped.
    pub fn load_timeline(&mut self, json: &str) -> Result<(), serde_json::Error> {
        timeline::load(json)?;
        self.cache = Cache::default();
        self.servers.use_schemas(&[]);
        Ok(())
    }

    /// `None` if there is nothing to say, the release is not loaded, or the server does not start.
    #[inline(never)]
    pub fn hint(&mut self, question: &HintQuestion) -> Option<Hint> {
        self.servers.use_schemas(&question.scenario.schemas);
        let config = Arc::clone(self.servers.start(&question.scenario.setup())?.ok()?.config());
        let catalog = Catalog { config: &config, descriptions: self.descriptions.as_deref() };
        let positions = Positions::new(&question.scenario.manifest);
        let offset = positions.offset_of(question.offset);
        let (span, entries) = match question.wanted {
            Wanted::Completion => editor::complete(catalog, positions.text(), offset)?,
            Wanted::Hover => editor::hover(catalog, positions.text(), offset)?,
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
        progress::start();
        self.servers.use_schemas(&scenario.schemas);
        let positions = Positions::new(&scenario.manifest);
        let parsed = manifest::objects_in_editor(&scenario.manifest);
        let syntax_error =
            parsed.as_ref().err().map(|error| positions.locate_diagnostic(diagnose::syntax_error(error)));
        let documents = parsed.unwrap_or_default();
        self.cache.turn();
        // These come first, since they show their first rows as they go.
        let over_releases = match &question.panel {
            PanelQuery::Matrix(query) => {
                let mut table = |documents: &[Document]| {
                    let engine = (&mut self.servers, &mut self.cache);
                    matrix::panel(engine, scenario, query, documents, &positions).map(Panel::Matrix)
                };
                progress::show(documents.len(), || table(documents.get(..matrix::FIRST_ROWS)?));
                Some(table(&documents)?)
            }
            PanelQuery::Plan(query) => {
                Some(Panel::Plan(plan::panel(&mut self.servers, scenario, query, &documents)?))
            }
            _ => None,
        };
        let (steps, mut state) = self.run(question, &documents, replies.is_some())?;
        if let Some(replies) = replies {
            replies.extend(state.submissions.iter().map(object::reply));
        }

        let setup = scenario.setup_at(question.step);
        let schemas = self.servers.schemas_report(&setup);
        let release = self.servers.release(&setup.release)?;
        let mut report = Report {
            server: server::report(release, &setup.flags, state.cluster.as_ref(), question.with_gates),
            schemas,
            problems: syntax_error.iter().cloned().collect(),
            syntax_error,
            steps,
            lesson: question.lesson.as_deref().map(lesson::read),
            storage: std::mem::take(&mut state.storage),
            offers_admission: !setup.flags.has_admission() && documents.iter().any(asks_for_admission),
            offers_stored: documents.iter().any(manifest::is_from_a_server),
            ..Report::default()
        };
        for (index, submission) in state.submissions.iter().enumerate() {
            let problems = submission.problems(index, &positions);
            report.objects.push(submission.summary(&problems, &positions));
            report.problems.extend(problems);
        }
        report.problems.order_by_key(|problem| problem.location.from);
        report.panel = over_releases.or_else(|| self.panel_at(question, &mut state, &documents, &positions));
        for check in &question.checks {
            report.checks.push(crate::lesson::claims::check(&mut self.servers, scenario, &documents, check)?);
        }
        if let (Some(pinned), Some(panel @ (Panel::Object(_) | Panel::Discovery(_) | Panel::Schema(_)))) =
            (&scenario.pinned, &report.panel)
        {
            let mut other = scenario.clone();
            other.set_setup_at(question.step, pinned.clone());
            other.steps.truncate(step + 1);
            let (_, pinned_state) = run::run(&mut self.servers, &other, &documents, step, None)?;
            report.comparison = compare::between(&pinned_state, &state, panel).map(|comparison| Comparison {
                a: pinned.title_beside(&setup),
                b: setup.title_beside(pinned),
                ..comparison
            });
        }
        if let Some(Ok(lesson)) = report.lesson.as_ref().filter(|_| !question.review_on.is_empty()) {
            report.lesson_faults = self.review(lesson)?;
        }
        Some(report)
    }

    /// A plan for objects of any number. `None` if a release is not loaded.
    pub fn plan(
        &mut self,
        scenario: &Scenario,
        query: &PlanQuery,
        documents: &[Document],
    ) -> Option<PlanPanel> {
        self.servers.use_schemas(&scenario.schemas);
        plan::panel(&mut self.servers, scenario, query, documents)
    }

    /// Objects that are off screen may come from the cache where nothing that is asked for looks at what is stored.
    fn run<'a>(
        &mut self,
        question: &'a Question,
        documents: &'a [Document],
        needs_replies: bool,
    ) -> Option<(Vec<StepSummary>, StepState<'a>)> {
        let scenario = &question.scenario;
        let shown = match &question.panel {
            _ if !scenario.steps.is_empty() || scenario.kubectl.sends || scenario.pinned.is_some() => None,
            _ if needs_replies => None,
            PanelQuery::Terminal | PanelQuery::Raw(_) => None,
            PanelQuery::Object(query) => Some(query.object.min(documents.len().saturating_sub(1))),
            _ => Some(0),
        };
        let recall = shown.map(|shown| Recall::new(&mut self.cache, &scenario.manifest, Some(shown)));
        run::run(&mut self.servers, scenario, documents, scenario.chosen(question.step), recall)
    }

    /// A panel about the server of the chosen step, if that runs.
    fn panel_at(
        &mut self,
        question: &Question,
        state: &mut StepState,
        documents: &[Document],
        positions: &Positions,
    ) -> Option<Panel> {
        let (scenario, cluster) = (&question.scenario, state.cluster.as_mut().ok()?);
        let config = &Arc::clone(cluster.config());
        Some(match &question.panel {
            PanelQuery::Object(query) => {
                let index = query.object.min(state.submissions.len().saturating_sub(1));
                let submission = state.submissions.get_mut(index)?;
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
                Panel::Terminal(terminal::panel(&mut self.servers, scenario, question.step, state)?)
            }
            PanelQuery::Matrix(_) | PanelQuery::Plan(_) => return None,
        })
    }
}
