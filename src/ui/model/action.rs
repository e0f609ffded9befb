//! Everything that can happen to the page's state.

use std::rc::Rc;

use super::{
    DiscoveryOptions, Edits, FileAction, Jump, LessonAction, Menu, Notice, ObjectFocus, Pane, PlanOptions,
    Progress, SchemaOptions, State, StepAction, View, draft,
};
use crate::scenario::question::Question;
use crate::scenario::report::{Location, Remedy, Report, TextEdit};
use crate::scenario::terminal::Kubectl;
use crate::scenario::{ComponentSetup, Flags, ReleaseEntry, Scenario, Setup, Switch, Validation};

#[derive(Clone, Debug)]
pub enum Action {
    EditManifest(String),
    /// A sample, a proof or a file, in place of the manifest.
    LoadManifest(String),
    Files(FileAction),
    Steps(StepAction),
    /// `None` ends the comparison.
    Pin(Option<Setup>),
    SwapCompared,
    SetKubectl(Kubectl),
    /// Carries a server and the index of an object.
    OpenCell(Setup, usize),
    /// From a strip: the release with default flags, and the path of a field to keep in the Object view.
    OpenRelease(String, Option<String>),
    PickRelease(String),
    Emulate(Option<String>),
    /// `None` leaves the gate at its default.
    SetGate(String, Option<bool>),
    SetComponent(String, ComponentSetup),
    SetRuntimeConfig(String),
    Turn(Switch, bool),
    SetFlags(Flags),
    ApplyRemedy(Remedy),
    /// Carries edits from the Object panel or the table of releases.
    Rewrite(Vec<TextEdit>),
    SetValidation(Validation),
    ResetToExample,
    Undo,
    ForgetUndo,
    /// Carries the draft that another tab has saved.
    ReceiveDraft(String),
    /// Whether this tab's scenario is to be the draft, or that of the other tab.
    SettleDraft {
        keep_mine: bool,
    },
    /// Carries the fragment of the page's address.
    OpenLink(String),
    OpenScenarioFile(Rc<str>),
    /// Leaves a shared scenario or a lesson for the draft.
    EndVisit,
    AdoptVisit,
    Lesson(LessonAction),

    ShowView(View),
    ShowPane(Pane),
    ShowMenu(Option<Menu>),
    JumpTo(Location),
    JumpToFile(usize, Location),
    /// Carries an offset into the manifest.
    MoveCursor(usize),
    SelectObject(usize),
    FocusObject(ObjectFocus),
    SetDiscoveryOptions(DiscoveryOptions),
    SetSchemaOptions(SchemaOptions),
    ToggleSchemaRow(String),
    SetPlanOptions(PlanOptions),
    ShowEmulated(bool),

    ReceiveReleases(Vec<ReleaseEntry>),
    /// No report means that the engine does not have the release.
    ReceiveAnswer(Rc<Question>, Option<Box<Report>>),
    ReportProgress(Progress),
    Retry,
    Notify(Notice),
    Dismiss(Notice),
}

impl State {
    pub fn apply(&mut self, action: Action) {
        match action {
            // The editor also reports the text that it was given.
            Action::EditManifest(text) if text == self.scenario.manifest => {}
            Action::EditManifest(text) => self.edit().manifest = text,
            Action::LoadManifest(_) | Action::OpenScenarioFile(_) if self.is_readonly() => {}
            Action::LoadManifest(text) => {
                self.replace(
                    draft::with_manifest(&self.scenario, &text),
                    "Your manifest was replaced.".into(),
                );
                self.show(View::Object);
            }
            Action::Files(action) => self.apply_to_files(action),
            Action::Steps(action) => self.apply_to_steps(action),
            Action::Pin(setup) => self.edit().pinned = setup,
            Action::SwapCompared => {
                let running = self.setup();
                let pinned = self.edit().pinned.replace(running.clone()).unwrap_or(running);
                self.edit_setup(&|setup| *setup = pinned.clone());
            }
            Action::SetKubectl(kubectl) => self.edit().kubectl = kubectl,
            Action::OpenCell(setup, object) => {
                self.edit().set_setup(setup);
                self.step = Some(0);
                self.apply(Action::SelectObject(object));
                self.show(View::Object);
            }
            Action::OpenRelease(version, followed) => {
                self.object.get_or_insert(self.results.object_to_open());
                self.followed = followed;
                self.edit_setup(&|setup| (setup.release, setup.flags) = (version.clone(), Flags::default()));
            }
            Action::PickRelease(version) => self.pick_release(version),
            Action::Emulate(version) => self.emulate(version.as_deref()),
            Action::SetGate(name, enabled) => self.edit_setup(&|setup| setup.set_gate(&name, enabled)),
            Action::SetComponent(name, component) => self.edit_setup(&|setup| {
                setup.components.insert(name.clone(), component.clone());
                setup.components.retain(|_, component| *component != ComponentSetup::default());
            }),
            Action::SetRuntimeConfig(text) => self.edit_setup(&|setup| setup.flags.set_runtime_config(&text)),
            Action::Turn(switch, on) => self.edit_setup(&|setup| setup.flags.turn(switch, on)),
            Action::SetFlags(flags) => self.edit_setup(&|setup| setup.flags = flags.clone()),
            Action::ApplyRemedy(remedy) => self.apply_remedy(&remedy),
            Action::Rewrite(changes) => self.rewrite(changes),
            Action::SetValidation(mode) => self.edit().validation = mode,
            Action::ResetToExample => {
                let example =
                    self.embed.as_ref().map_or_else(draft::example, |embed| Scenario::clone(&embed.start));
                self.replace(example, "The example has replaced your work.".into());
                if self.embed.is_none() {
                    self.view = View::Object;
                }
            }
            Action::Undo => self.undo(),
            Action::ForgetUndo => self.replaced.clear(),
            Action::ReceiveDraft(text) => self.receive_draft(&text),
            Action::SettleDraft { keep_mine } => self.settle_draft(keep_mine),
            Action::OpenLink(fragment) => self.open_fragment(&fragment),
            Action::OpenScenarioFile(text) => self.open_scenario_file(&text),
            Action::EndVisit => self.end_visit(),
            Action::AdoptVisit => self.adopt_visit(),
            Action::Lesson(action) => self.apply_to_lesson(action),

            Action::ShowView(view) => self.show(view),
            Action::ShowPane(pane) => self.show_pane(pane),
            Action::ShowMenu(menu) => self.menu = menu,
            Action::JumpTo(location) => {
                self.jump_to(Pane::Manifest, location, true);
                self.show_pane(Pane::Manifest);
                self.select_object_at(location.from);
            }
            Action::JumpToFile(index, location) => {
                self.open_file(index);
                self.jump_to(Pane::Schemas, location, true);
            }
            Action::MoveCursor(offset) => self.select_object_at(offset),
            Action::SelectObject(index) => {
                self.select_object(index);
                if let Some(object) = self.results.objects.get(index) {
                    self.jump_to(Pane::Manifest, object.location, false);
                }
            }
            Action::FocusObject(focus) => self.object_focus = focus,
            Action::SetDiscoveryOptions(options) => self.discovery = options,
            Action::SetSchemaOptions(options) => self.schema = options,
            Action::SetPlanOptions(options) => {
                self.plan = options;
                self.show(View::Releases);
            }
            Action::ShowEmulated(shown) => self.shows_emulated = shown,
            Action::ToggleSchemaRow(path) => {
                if !self.schema.query.expanded.remove(&path) {
                    self.schema.query.expanded.insert(path);
                }
            }

            Action::ReceiveReleases(releases) => self.releases = Rc::new(releases),
            Action::ReceiveAnswer(question, Some(report)) => self.receive(question, *report),
            Action::ReceiveAnswer(question, None) => self.replace_unknown_release(&question),
            // Any other progress already says that the result is not current, and why.
            Action::ReportProgress(Progress::Slow) if self.progress != Progress::Answered => {}
            Action::ReportProgress(progress) => self.progress = progress,
            Action::Retry => {
                self.retries = self.retries.wrapping_add(1);
                self.progress = Progress::Loading;
            }
            Action::Notify(notice) => self.notify(notice),
            Action::Dismiss(notice) => self.notices.retain(|shown| *shown != notice),
        }
    }

    pub(super) fn edit(&mut self) -> &mut Scenario {
        self.edited = true;
        Rc::make_mut(&mut self.scenario)
    }

    /// The panel outlives the text that it answers, and its edits would damage any other.
    fn rewrite(&mut self, changes: Vec<TextEdit>) {
        let results = &self.results;
        if self.is_answered()
            && !self.is_readonly()
            && results.syntax_error.is_none()
            && results.server.refusal.is_none()
        {
            self.object.get_or_insert(results.object_to_open());
            let serial = self.edits.as_ref().map_or(0, |edits| edits.serial.wrapping_add(1));
            self.edits = Some(Edits { serial, changes });
            self.show_pane(Pane::Manifest);
        }
    }

    pub(super) fn show(&mut self, view: View) {
        self.view = view;
        self.editor_in_front = false;
    }

    pub(super) fn show_pane(&mut self, pane: Pane) {
        self.pane = pane;
        self.editor_in_front = true;
    }

    fn jump_to(&mut self, pane: Pane, location: Location, with_cursor: bool) {
        let serial = self.jump.map_or(0, |jump| jump.serial.wrapping_add(1));
        self.jump = Some(Jump { serial, pane, location, with_cursor });
    }

    fn select_object_at(&mut self, offset: usize) {
        let mut places = self.results.objects.iter().map(|object| object.location);
        if let Some(index) = places.rposition(|place| (place.from..=place.to).contains(&offset)) {
            self.select_object(index);
        }
    }

    fn select_object(&mut self, index: usize) {
        if index != self.object.unwrap_or_else(|| self.results.object_to_open()) {
            self.object_focus = ObjectFocus::Automatic;
            self.followed = None;
        }
        self.object = Some(index);
    }

    fn receive(&mut self, question: Rc<Question>, mut report: Report) {
        if self.tries_next_release(&question, report.server.refusal.is_some()) {
            return;
        }
        let (lesson, checks) = (report.lesson.take(), std::mem::take(&mut report.checks));
        let count_before = self.results.objects.len();
        self.results.receive(question.clone(), report);
        self.progress = Progress::Answered;
        // Typing adds or removes one object at a time. More than that is another manifest.
        if self.results.objects.len().abs_diff(count_before) > 1 && self.lesson.is_none() {
            self.object = None;
        }
        self.receive_for_lesson(&question, lesson, checks);
    }

    pub(super) fn notify(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}
