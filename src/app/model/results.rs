//! The newest answer for each panel. An old one stays on screen, dimmed, until it is replaced.

use std::cmp::Reverse;
use std::rc::Rc;

use kubecompat_scenario::compare::Comparison;
use kubecompat_scenario::diagnostic::{Diagnostic, Outcome};
use kubecompat_scenario::question::{PanelQuery, Question, RawQuery};
use kubecompat_scenario::releases::{MatrixPanel, PlanPanel};
use kubecompat_scenario::report::{
    DiscoveryPanel, GateRow, ObjectPanel, ObjectSummary, Panel, RawPanel, Report, SchemaPanel, ServerReport,
};
use kubecompat_scenario::schemas::SchemasReport;
use kubecompat_scenario::steps::{StepSummary, StoredObject};
use kubecompat_scenario::terminal::TerminalPanel;

use super::verdict::{self, Headline};
use super::{Progress, State};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    /// The question that was answered last.
    pub question: Option<Rc<Question>>,
    pub verdict: Option<Headline>,
    pub server: Rc<ServerReport>,
    pub schemas: Rc<SchemasReport>,
    pub gates: Rc<Vec<GateRow>>,
    pub syntax_error: Option<Diagnostic>,
    /// With the syntax error, if there is one.
    pub problems: Rc<Vec<Diagnostic>>,
    /// Those of the last manifest that could be read.
    pub objects: Rc<Vec<ObjectSummary>>,
    pub object: Option<Rc<ObjectPanel>>,
    pub discovery: Option<Rc<DiscoveryPanel>>,
    pub schema: Option<Rc<SchemaPanel>>,
    pub raw: Option<(RawQuery, Rc<RawPanel>)>,
    pub matrix: Option<Rc<MatrixPanel>>,
    pub plan: Option<Rc<PlanPanel>>,
    pub terminal: Option<Rc<TerminalPanel>>,
    pub steps: Rc<Vec<StepSummary>>,
    pub storage: Rc<Vec<StoredObject>>,
    pub comparison: Option<Rc<Comparison>>,
    pub offers_admission: bool,
    pub offers_stored: bool,
}

impl Results {
    pub fn receive(&mut self, question: Rc<Question>, report: Report) {
        // The other panels would show another server's answer until their own has come.
        let server_of = |question: &Question| question.scenario.setup_at(question.step);
        if self.question.as_deref().map(server_of) != Some(server_of(&question)) {
            *self = Self { gates: self.gates.clone(), objects: self.objects.clone(), ..Self::default() };
        }
        self.verdict = Some(Headline::of_report(&report, question.scenario.chosen(question.step)));
        let Report {
            mut server,
            schemas,
            syntax_error,
            objects,
            mut problems,
            panel,
            steps,
            storage,
            comparison,
            offers_admission,
            offers_stored,
            ..
        } = report;
        if question.with_gates {
            self.gates = Rc::new(std::mem::take(&mut server.gates));
        }
        if syntax_error.is_none() && server.refusal.is_none() {
            if objects.is_empty() {
                self.object = None;
            }
            self.objects = Rc::new(objects);
            (self.offers_admission, self.offers_stored) = (offers_admission, offers_stored);
        }
        match (panel, &question.panel) {
            (Some(Panel::Object(panel)), _) => self.object = Some(Rc::new(panel)),
            (Some(Panel::Discovery(panel)), _) => self.discovery = Some(Rc::new(panel)),
            (Some(Panel::Schema(panel)), _) => self.schema = Some(Rc::new(panel)),
            (Some(Panel::Raw(panel)), PanelQuery::Raw(query)) => {
                self.raw = Some((query.clone(), Rc::new(panel)))
            }
            (Some(Panel::Matrix(panel)), _) if syntax_error.is_none() => self.matrix = Some(Rc::new(panel)),
            (Some(Panel::Plan(panel)), _) if syntax_error.is_none() => self.plan = Some(Rc::new(panel)),
            (Some(Panel::Terminal(panel)), _) => self.terminal = Some(Rc::new(panel)),
            _ => {}
        }
        problems.extend(syntax_error.clone().filter(|error| !problems.contains(error)));
        self.problems = Rc::new(problems);
        self.syntax_error = syntax_error;
        self.server = Rc::new(server);
        (self.steps, self.storage) = (Rc::new(steps), Rc::new(storage));
        self.comparison = comparison.map(Rc::new);
        self.schemas = Rc::new(schemas);
        self.question = Some(question);
    }

    /// The first of the objects that fared worst.
    pub fn object_to_open(&self) -> usize {
        let urgency =
            |object| Some(verdict::outcome(object)).filter(|outcome| *outcome > Outcome::NotChecked);
        let worst = self.objects.iter().enumerate().min_by_key(|(_, object)| Reverse(urgency(object)));
        worst.map_or(0, |(index, _)| index)
    }
}

impl State {
    pub(super) fn receive_part(&mut self, panel: Option<Panel>) {
        let is_whole = |matrix: &Rc<MatrixPanel>| matrix.rows.len() == self.results.objects.len();
        match panel {
            _ if self.progress == Progress::Cancelled => return,
            // While the user types, the table of a moment ago says more than the first rows of the new one.
            Some(Panel::Matrix(_)) if self.results.matrix.as_ref().is_some_and(is_whole) => return,
            Some(Panel::Matrix(rows)) => {
                self.results.matrix = Some(Rc::new(MatrixPanel { markdown: String::new(), ..rows }))
            }
            Some(Panel::Plan(stages)) => self.results.plan = Some(Rc::new(stages)),
            _ => return,
        }
        if !matches!(self.progress, Progress::Working(_)) {
            self.progress = Progress::Working(0);
        }
    }

    /// The state as the page may show it: without what the learner is to predict, or what another server said.
    pub fn shown(&self) -> Self {
        let mut state = self.clone();
        let is_of_this_server = |asked: &Rc<Question>| asked.scenario.setup_at(asked.step) == self.setup();
        let is_delayed = !matches!(self.progress, Progress::Answered | Progress::Slow);
        if self.is_predicting() {
            let Results { question, server, schemas, gates, .. } = state.results;
            let server = Rc::new(ServerReport { validation_ignored: None, ..ServerReport::clone(&server) });
            let verdict = Some(Headline::plain(Outcome::NotChecked, "Predict first"));
            state.results = Results { question, server, schemas, gates, verdict, ..Results::default() };
        } else if is_delayed && !self.results.question.as_ref().is_some_and(is_of_this_server) {
            (state.results.problems, state.results.raw, state.results.steps) = Default::default();
            Rc::make_mut(&mut state.results.server).git_version.clear();
        }
        state
    }
}
