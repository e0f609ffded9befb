//! The newest answer for each panel. An old one stays on screen, dimmed, until it is replaced.

use std::cmp::Reverse;
use std::rc::Rc;

use super::verdict::{self, Tone, Verdict};
use crate::scenario::compare::Comparison;
use crate::scenario::question::{PanelQuery, Question, RawQuery};
use crate::scenario::releases::{MatrixPanel, PlanPanel};
use crate::scenario::report::{
    DiscoveryPanel, GateRow, ObjectPanel, ObjectSummary, Panel, Problem, RawPanel, Report, SchemaPanel,
    ServerReport,
};
use crate::scenario::schemas::SchemasReport;
use crate::scenario::steps::{StepSummary, StoredObject};
use crate::scenario::terminal::TerminalPanel;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    /// The question that was answered last.
    pub question: Option<Rc<Question>>,
    pub verdict: Option<Verdict>,
    pub server: Rc<ServerReport>,
    pub schemas: Rc<SchemasReport>,
    pub gates: Rc<Vec<GateRow>>,
    pub syntax_error: Option<Problem>,
    /// With the syntax error, if there is one.
    pub problems: Rc<Vec<Problem>>,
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
}

impl Results {
    pub fn receive(&mut self, question: Rc<Question>, report: Report) {
        self.verdict = Some(Verdict::of_report(&report));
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
        let urgency = |object| Some(verdict::tone(object)).filter(|tone| *tone > Tone::Neutral);
        let worst = self.objects.iter().enumerate().min_by_key(|(_, object)| Reverse(urgency(object)));
        worst.map_or(0, |(index, _)| index)
    }
}
