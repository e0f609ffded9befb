//! A lesson in progress: its file, the step on screen, and the learner's answer.

use std::rc::Rc;

use super::verdict::{Tone, Verdict};
use super::{DiscoveryOptions, Notice, ObjectFocus, Pane, PlanOptions, Results, SchemaOptions, State};
use crate::scenario::lesson::{Challenge, CheckResult, Lesson, LessonError, LessonStep, Look};
use crate::scenario::question::{Question, SchemaQuery};

#[derive(Clone, Debug, PartialEq)]
pub struct Learning {
    /// `None` for a teacher's own file.
    pub id: Option<String>,
    pub content: LessonContent,
    pub index: usize,
    pub choice: Option<usize>,
    /// One for each check. Those of a prediction stay as they were for the step's own scenario.
    pub checked: Vec<CheckResult>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LessonContent {
    Downloading,
    /// The engine has yet to read it.
    Text(Rc<str>),
    Read(Rc<Lesson>),
}

#[derive(Clone, Debug)]
pub enum LessonAction {
    /// Carries an id, or none for the open lesson, and a step. Opening the same step again resets it.
    Open(Option<String>, usize),
    OpenFile(Rc<str>),
    /// Carries the id, and the file or why it did not come.
    Receive(String, Result<String, String>),
    Choose(usize),
    ShowSolution,
    Present(bool),
}

impl Learning {
    fn new(id: Option<String>, content: LessonContent, index: usize) -> Self {
        Self { id, content, index, choice: None, checked: Vec::new() }
    }

    pub fn lesson(&self) -> Option<&Rc<Lesson>> {
        if let LessonContent::Read(lesson) = &self.content { Some(lesson) } else { None }
    }

    pub fn step(&self) -> Option<&LessonStep> {
        self.lesson()?.steps.get(self.index)
    }

    pub fn challenge(&self) -> Option<&Challenge> {
        self.step()?.challenge.as_ref()
    }

    pub(super) fn add_to(&self, question: &mut Question) {
        if let LessonContent::Text(text) = &self.content {
            question.lesson = Some(text.clone());
        }
        question.checks = self.challenge().map(|challenge| challenge.checks.clone()).unwrap_or_default();
    }
}

impl State {
    pub(super) fn apply_to_lesson(&mut self, action: LessonAction) {
        match (action, &mut self.lesson) {
            (LessonAction::Open(id, index), Some(open)) if id.is_none() || id == open.id => {
                open.index = index;
                self.menu = None;
                self.show_lesson_step();
            }
            (LessonAction::Open(id @ Some(_), index), _) => {
                self.lesson = Some(Learning::new(id, LessonContent::Downloading, index));
                self.menu = None;
            }
            (LessonAction::OpenFile(text), _) => {
                self.lesson = Some(Learning::new(None, LessonContent::Text(text), 0));
                self.menu = None;
            }
            (LessonAction::Receive(id, file), Some(open)) if open.id.as_ref() == Some(&id) => match file {
                Ok(text) => open.content = LessonContent::Text(text.into()),
                Err(reason) => {
                    self.fail_lesson(format!("The lesson {id} could not be downloaded ({reason})."))
                }
            },
            (LessonAction::Choose(choice), Some(open)) => {
                let is_judged = !open.checked.is_empty();
                if !is_judged {
                    self.show_lesson_step();
                }
                self.lesson.iter_mut().for_each(|open| open.choice = Some(choice));
            }
            (LessonAction::ShowSolution, Some(open)) => {
                if let Some(solution) = open.challenge().and_then(|challenge| challenge.solution.clone()) {
                    self.begin_visit(Rc::new(solution), None);
                }
            }
            (LessonAction::Present(on), _) => self.presenting = on,
            _ => {}
        }
    }

    /// Takes the parts of a report that are for the lesson.
    pub(super) fn receive_for_lesson(
        &mut self,
        question: &Question,
        read: Option<Result<Lesson, LessonError>>,
        checked: Vec<CheckResult>,
    ) {
        let Some(open) = &mut self.lesson else { return };
        let is_awaited =
            matches!(&open.content, LessonContent::Text(text) if Some(text) == question.lesson.as_ref());
        match read.filter(|_| is_awaited) {
            Some(Ok(lesson)) => {
                open.content = LessonContent::Read(Rc::new(lesson));
                self.show_lesson_step();
            }
            Some(Err(LessonError { line, message })) => {
                self.fail_lesson(format!("The lesson was not opened. Line {line}: {message}"))
            }
            None => {
                let is_judged = |(step, challenge): (&LessonStep, &Challenge)| {
                    challenge.checks == question.checks
                        && if challenge.choices.is_empty() {
                            *self.scenario == question.scenario
                        } else {
                            step.scenario == question.scenario
                        }
                };
                if open.step().zip(open.challenge()).is_some_and(is_judged) {
                    open.checked = checked;
                }
            }
        }
    }

    pub fn is_predicting(&self) -> bool {
        self.lesson.as_ref().is_some_and(|open| {
            open.choice.is_none() && open.challenge().is_some_and(|challenge| !challenge.choices.is_empty())
        })
    }

    /// The state as the page may show it: without results while the learner is to predict them.
    pub fn shown(&self) -> Self {
        let mut state = self.clone();
        if self.is_predicting() {
            let Results { question, server, schemas, gates, .. } = state.results;
            let verdict = Some(Verdict::plain(Tone::Neutral, "Predict first"));
            state.results = Results { question, server, schemas, gates, verdict, ..Results::default() };
        }
        state
    }

    fn fail_lesson(&mut self, message: String) {
        self.end_visit();
        self.navigations = self.navigations.wrapping_add(1);
        self.notify(Notice::NotOpened(message));
    }

    fn show_lesson_step(&mut self) {
        let Some(open) = &mut self.lesson else { return };
        let Some(lesson) = open.lesson().cloned() else { return };
        if open.index >= lesson.steps.len() {
            open.index = lesson.steps.len().saturating_sub(1);
            self.navigations = self.navigations.wrapping_add(1);
        }
        (open.choice, open.checked) = (None, Vec::new());
        let Some(step) = lesson.steps.get(open.index) else { return };
        self.begin_visit(Rc::new(step.scenario.clone()), None);
        self.look_at(step.look.clone());
        // After a reset the question may be the same, and its checks are wanted again.
        self.retries = self.retries.wrapping_add(1);
    }

    fn look_at(&mut self, look: Look) {
        (self.step, self.object, self.pane) = (look.step, look.object, Pane::Manifest);
        self.object_focus = match look.stage {
            Some(stage) => ObjectFocus::Stage(stage),
            None if look.read_as.is_empty() => ObjectFocus::Automatic,
            None => ObjectFocus::Readings(look.read_as),
        };
        self.discovery = DiscoveryOptions { filter: look.filter.clone(), ..DiscoveryOptions::default() };
        let query =
            SchemaQuery { api_version: look.api_version, search: look.filter, ..SchemaQuery::default() };
        self.schema = SchemaOptions { query, ..SchemaOptions::default() };
        let (from, to) = look.plan.unzip();
        self.plan = PlanOptions { shown: from.is_some(), from, to };
        self.show(look.view);
    }
}
