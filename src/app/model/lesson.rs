//! A lesson in progress: its file and the step on screen. Each step is a workspace, which holds the learner's answer.

use std::rc::Rc;

use kubecompat_scenario::Scenario;
use kubecompat_scenario::lesson::{Challenge, CheckResult, Lesson, LessonError, LessonStep};
use kubecompat_scenario::link::{LessonSource, Link};
use kubecompat_scenario::look::Look;
use kubecompat_scenario::question::Question;

use super::workspace::{Origin, Workspace};
use super::{Notice, Pane, State};

#[derive(Clone, Debug, PartialEq)]
pub struct Learning {
    pub source: LessonSource,
    /// `None` while it is downloaded.
    pub text: Option<Rc<str>>,
    /// `None` until the engine has read the text.
    pub lesson: Option<Rc<Lesson>>,
    /// What the engine finds untrue in it; `None` until it has looked. The tests do that for those that ship.
    pub faults: Option<Vec<LessonError>>,
    pub index: usize,
    /// What a link asks to see in place of the step's own look, until the step is shown.
    asked_look: Option<Look>,
    /// What is on screen when the step opens.
    own_look: Look,
    /// The one that was open, until this one has been read.
    previous: Option<Box<Learning>>,
}

#[derive(Clone, Debug)]
pub enum LessonAction {
    /// Carries an id and a step.
    Open(String, usize),
    /// Carries the id, and the file or why it did not come.
    Receive(String, Result<String, String>),
    GoTo(usize),
    Reset,
    Choose(usize),
    ShowSolution,
    Present(bool),
}

impl Learning {
    pub fn step(&self) -> Option<&LessonStep> {
        self.lesson.as_ref()?.steps.get(self.index)
    }

    pub fn challenge(&self) -> Option<&Challenge> {
        self.step()?.challenge.as_ref()
    }

    /// `shown` is what is on screen.
    pub(super) fn link(&self, shown: Look) -> Link {
        let look = if self.lesson.is_some() {
            Some(shown).filter(|shown| *shown != self.own_look)
        } else {
            self.asked_look.clone()
        };
        Link::to_lesson(self.source.clone(), self.index, look)
    }

    /// Whether the engine has found a fault in the step's choices.
    pub fn has_faulty_choice(&self) -> bool {
        let claims = || self.challenge().into_iter().flat_map(|challenge| challenge.checks.iter().flatten());
        self.faults.iter().flatten().any(|fault| claims().any(|claim| claim.line == fault.line))
    }

    pub(super) fn add_to(&self, question: &mut Question) {
        match (&self.lesson, &self.faults) {
            (None, _) => question.lesson = self.text.clone(),
            (Some(lesson), None) => {
                (question.lesson, question.review_on) = (self.text.clone(), lesson.releases())
            }
            (Some(_), Some(_)) => {}
        }
        question.checks = self.challenge().map(|challenge| challenge.checks.clone()).unwrap_or_default();
    }
}

impl State {
    pub(super) fn open_lesson(&mut self, source: LessonSource, index: usize, look: Option<Look>) {
        self.menu = None;
        if self.lesson.as_ref().is_none_or(|open| open.source != source) {
            let (text, faults) = match &source {
                LessonSource::File(text) => (Some(text.clone()), None),
                LessonSource::Shipped(_) => (None, Some(Vec::new())),
            };
            let previous = self.lesson.take().filter(|open| open.lesson.is_some()).map(Box::new);
            let own_look = Look::default();
            self.lesson = Some(Learning {
                source,
                text,
                lesson: None,
                faults,
                index,
                asked_look: None,
                own_look,
                previous,
            });
        }
        self.lesson.iter_mut().for_each(|open| open.asked_look = look.clone());
        self.apply_to_lesson(LessonAction::GoTo(index));
    }

    pub(super) fn apply_to_lesson(&mut self, action: LessonAction) {
        let opened = Scenario::clone(&self.workspace.opened);
        match (action, &mut self.lesson) {
            (LessonAction::Open(id, index), _) => {
                self.forget_errors();
                self.open_lesson(LessonSource::Shipped(id), index, None);
            }
            (LessonAction::Receive(id, file), Some(open))
                if open.source == LessonSource::Shipped(id.clone()) =>
            {
                match file {
                    Ok(text) => open.text = Some(text.into()),
                    Err(reason) => {
                        self.fail_lesson(format!("The lesson {id} could not be downloaded ({reason})."))
                    }
                }
            }
            (LessonAction::GoTo(index), Some(open)) => {
                open.index = index;
                self.show_lesson_step();
            }
            (LessonAction::Reset, Some(_)) => {
                self.replace(opened, "The step was reset.");
                (self.workspace.choice, self.workspace.checked) = (None, Vec::new());
                self.show_lesson_step();
            }
            (LessonAction::Choose(choice), Some(_)) => {
                if self.workspace.checked.is_empty() {
                    self.replace(opened, "The question is about the step as it came.");
                }
                self.workspace.choice = Some(choice);
            }
            (LessonAction::ShowSolution, Some(open)) => {
                if let Some(solution) = open.challenge().and_then(|challenge| challenge.solution.clone()) {
                    self.replace(solution, "The solution has replaced your attempt.");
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
        faults: Vec<LessonError>,
        checked: Vec<CheckResult>,
    ) {
        let Some(open) = &mut self.lesson else { return };
        match read.filter(|_| open.text == question.lesson) {
            Some(Ok(lesson)) if open.lesson.is_none() => {
                (open.lesson, open.previous) = (Some(Rc::new(lesson)), None);
                return self.show_lesson_step();
            }
            Some(Ok(_)) if !question.review_on.is_empty() => open.faults = Some(faults),
            Some(Err(LessonError { line, message })) => {
                return self.fail_lesson(format!("The lesson was not opened. Line {line}: {message}"));
            }
            _ => {}
        }
        let Some(challenge) = open.challenge().filter(|challenge| challenge.checks == question.checks) else {
            return;
        };
        let judged =
            if challenge.choices.is_empty() { &self.workspace.scenario } else { &self.workspace.opened };
        if **judged == question.scenario {
            self.workspace.checked = checked;
        }
    }

    pub fn is_predicting(&self) -> bool {
        let challenge = self.lesson.as_ref().and_then(Learning::challenge);
        self.workspace.choice.is_none() && challenge.is_some_and(|challenge| !challenge.choices.is_empty())
    }

    /// That of a step of the open lesson, if the learner has left anything in it.
    fn workspace_of_step(&self, index: usize) -> Option<&Workspace> {
        let lesson = self.lesson.as_ref()?.lesson.as_ref()?;
        let (origin, step) = (Origin::Lesson(lesson.title.clone(), index), lesson.steps.get(index)?);
        self.workspaces().find(|workspace| workspace.origin == origin && *workspace.opened == step.scenario)
    }

    /// Whether the learner has answered a step's prediction, or made its fix.
    pub fn has_finished_step(&self, index: usize) -> bool {
        self.workspace_of_step(index)
            .is_some_and(|workspace| workspace.choice.is_some() || workspace.is_fixed())
    }

    fn fail_lesson(&mut self, message: String) {
        self.lesson = self.lesson.take().and_then(|failed| failed.previous).map(|previous| *previous);
        if self.lesson.is_none() {
            self.presenting = false;
            self.navigations = self.navigations.wrapping_add(1);
        }
        self.notify(Notice::NotOpened(message));
    }

    fn show_lesson_step(&mut self) {
        let Some(open) = &mut self.lesson else { return };
        let Some(lesson) = open.lesson.clone() else { return };
        if open.index >= lesson.steps.len() {
            open.index = lesson.steps.len().saturating_sub(1);
            self.navigations = self.navigations.wrapping_add(1);
        }
        let index = open.index;
        let Some(step) = lesson.steps.get(index) else { return };
        if !self.workspace_of_step(index).map(|workspace| workspace.id).is_some_and(|id| self.enter(id)) {
            self.enter_new(Origin::Lesson(lesson.title.clone(), index), step.scenario.clone());
        }
        self.look_afresh(step.look.clone());
        let own_look = self.look();
        let asked = self.lesson.as_mut().and_then(|open| {
            open.own_look = own_look;
            open.asked_look.take()
        });
        asked.into_iter().for_each(|look| self.look_at(look));
        self.pane = Pane::Manifest;
        // After a reset the question may be the same, and its checks are wanted again.
        self.retries = self.retries.wrapping_add(1);
    }
}
