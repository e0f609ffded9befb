//! Everything that can happen to the page's state.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::{Location, Remedy};
use kubecompat_scenario::question::Question;
use kubecompat_scenario::report::{Report, TextEdit};
use kubecompat_scenario::schemas::Proof;
use kubecompat_scenario::terminal::Kubectl;
use kubecompat_scenario::{
    ComponentSetup, Flags, Oddities, ReleaseEntry, Scenario, Setup, Switch, Validation,
};

use super::workspace::DRAFT;
use super::{
    DiscoveryOptions, Edits, FileAction, FileKind, Jump, LessonAction, Menu, Notice, ObjectFocus, Pane,
    PlanOptions, Progress, ReadFiles, SchemaOptions, State, StepAction, View, draft,
};

#[derive(Clone, Debug)]
pub enum Action {
    EditManifest(String),
    /// A sample, a proof or a file, in place of the manifest.
    LoadManifest(String),
    LoadProof(Proof),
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
    SetAdmission(bool),
    SetStored(bool),
    /// Carries the text of the command line.
    TypeFlags(String),
    ClearFlags,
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
    /// Whether the settings of a link are to be the draft's, or to give way to its own.
    SettleSettings {
        keep_links: bool,
    },
    /// Carries the fragment of the page's address, and the `State::place` that the history keeps beside it.
    OpenLink(String, Option<u32>),
    OpenFiles(ReadFiles, FileKind),
    /// These two carry the id of a workspace.
    Enter(u32),
    Discard(u32),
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
    ReadAs(Vec<String>),
    SetDiscoveryOptions(DiscoveryOptions),
    SetSchemaOptions(SchemaOptions),
    /// Carries the path of a row, and whether to open it or close it.
    FoldSchemaRow(String, bool),
    /// Carries an API version and the path of a row.
    PointAtField(String, String),
    SetPlanOptions(PlanOptions),
    ShowEmulated(bool),

    ReceiveReleases(Vec<ReleaseEntry>),
    /// No report means that the engine does not have the release.
    ReceiveAnswer(Rc<Question>, Option<Box<Report>>),
    ReportProgress(Progress),
    Retry,
    /// Stops the engine's work on the question.
    Cancel,
    Notify(Notice),
    Dismiss(Notice),
}

impl State {
    pub fn apply(&mut self, action: Action) {
        let settings = |state: &Self| (state.workspace.scenario.setup(), state.workspace.scenario.validation);
        let is_the_users =
            !matches!(action, Action::OpenLink(..) | Action::ReceiveAnswer(..) | Action::ReceiveDraft(_));
        let of_link = (is_the_users && self.shows_links_settings()).then(|| settings(self));
        self.perform(action);
        // A change to a link's settings is an edit to the draft.
        if self.shows_links_settings() && of_link.is_some_and(|of_link| of_link != settings(self)) {
            self.keep_settings();
        }
    }

    pub(super) fn perform(&mut self, action: Action) {
        match action {
            // The editor also reports the text that it was given.
            Action::EditManifest(text) if text == self.workspace.scenario.manifest => {}
            Action::EditManifest(text) => (self.edit().manifest, self.has_typed) = (text, true),
            Action::LoadManifest(_) if self.is_readonly() => {}
            Action::LoadManifest(text) => {
                self.replace(
                    draft::with_manifest(&self.workspace.scenario, &text),
                    "Your manifest was replaced.",
                );
                Rc::make_mut(&mut self.workspace.given).manifest = text;
                self.show(View::Object);
            }
            Action::LoadProof(_) if self.is_readonly() => {}
            Action::LoadProof(proof) => {
                let scenario = Scenario {
                    steps: proof.steps(),
                    validation: Proof::VALIDATION,
                    ..draft::with_manifest(&self.workspace.scenario, &proof.manifest)
                };
                self.replace(scenario, "The proof has replaced your manifest, steps and field validation.");
                let given = Rc::make_mut(&mut self.workspace.given);
                (given.manifest, given.steps) = (proof.manifest.clone(), proof.steps());
                self.choose_step(usize::from(proof.patch.is_some()));
                self.show(View::Object);
            }
            Action::Files(action) => self.apply_to_files(action),
            Action::Steps(action) => self.apply_to_steps(action),
            Action::Pin(setup) => self.replace_with("Server A is gone, with its flags.", &|scenario| {
                scenario.pinned = setup.clone()
            }),
            Action::SwapCompared => {
                let running = self.setup();
                let pinned = self.edit().pinned.replace(running.clone()).unwrap_or(running);
                self.edit_setup(&|setup| *setup = pinned.clone());
            }
            Action::SetKubectl(kubectl) => self
                .replace_with("Your commands were cleared.", &|scenario| scenario.kubectl = kubectl.clone()),
            Action::OpenCell(setup, object) => {
                self.step = Some(0);
                self.replace_setup(setup, true);
                self.perform(Action::SelectObject(object));
                self.show(View::Object);
            }
            Action::OpenRelease(release, followed) => {
                self.stay_on_object();
                self.followed = followed;
                self.replace_setup(Setup { release, flags: Flags::default(), ..self.setup() }, false);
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
            Action::SetAdmission(on) => {
                let mut setup = self.setup();
                setup.flags.set_admission(on);
                // Turning it off takes typed plugins with it, which Undo then holds.
                self.replace_setup(setup, false);
            }
            Action::SetStored(stored) => self.edit().stored = stored,
            Action::TypeFlags(text) => {
                self.oddities = (Flags::from_command_line(&text), Oddities::of(&text));
                self.perform(Action::SetFlags(self.oddities.0.clone()));
            }
            Action::ClearFlags => {
                self.replace_setup(Setup { flags: Flags::default(), ..self.setup() }, false)
            }
            Action::ApplyRemedy(remedy) => self.apply_remedy(&remedy),
            Action::Rewrite(changes) => self.rewrite(changes),
            Action::SetValidation(mode) => self.edit().validation = mode,
            Action::ResetToExample => self.reset_to_example(),
            Action::Undo => self.undo(),
            Action::ForgetUndo => self.workspace.replaced.clear(),
            Action::ReceiveDraft(text) => self.receive_draft(&text),
            Action::SettleDraft { keep_mine } => self.settle_draft(keep_mine),
            Action::SettleSettings { keep_links: true } => self.keep_settings(),
            Action::SettleSettings { keep_links: false } => self.return_settings(),
            Action::OpenLink(fragment, place) => self.open_fragment(&fragment, place),
            Action::OpenFiles(read, expected) => self.open_files(read, expected),
            Action::Enter(id) => _ = self.enter(id),
            Action::Discard(id) => self.parked.retain(|parked| parked.id != id),
            Action::EndVisit => self.end_visit(),
            Action::AdoptVisit => self.adopt_visit(),
            Action::Lesson(action) => self.apply_to_lesson(action),

            Action::ShowView(view) => self.show(view),
            Action::ShowPane(pane) => self.show_pane(pane),
            Action::ShowMenu(menu) => self.menu = menu,
            Action::JumpTo(location) => {
                self.jump_to(Pane::Manifest, location, true);
                self.show_pane(Pane::Manifest);
                self.move_cursor(location.from);
            }
            Action::JumpToFile(index, location) => {
                self.open_file(index);
                self.jump_to(Pane::Schemas, location, true);
            }
            Action::MoveCursor(offset) => self.move_cursor(offset),
            Action::SelectObject(index) => {
                self.select_object(index);
                self.cursor = None;
                if let Some(object) = self.results.objects.get(index) {
                    self.jump_to(Pane::Manifest, object.location, false);
                }
            }
            Action::FocusObject(focus) => self.object_focus = focus,
            Action::ReadAs(versions) => {
                (self.read_as, self.object_focus) = (versions, ObjectFocus::Automatic)
            }
            Action::SetDiscoveryOptions(options) => self.discovery = options,
            Action::SetSchemaOptions(options) => self.schema = options,
            Action::SetPlanOptions(options) => {
                self.plan = options;
                self.show(View::Releases);
            }
            Action::ShowEmulated(shown) => self.shows_emulated = shown,
            Action::FoldSchemaRow(path, open) => {
                let query = &mut self.schema.query;
                let (to, from) = if open {
                    (&mut query.expanded, &mut query.collapsed)
                } else {
                    (&mut query.collapsed, &mut query.expanded)
                };
                from.remove(&path);
                to.insert(path);
            }
            Action::PointAtField(api_version, path) => {
                (self.schema.query.api_version, self.schema.query.target) = (Some(api_version), Some(path))
            }

            Action::ReceiveReleases(releases) => self.releases = Rc::new(releases),
            Action::ReceiveAnswer(_, Some(report)) if report.is_partial => self.receive_part(report.panel),
            Action::ReceiveAnswer(question, Some(report)) => self.receive(question, *report),
            Action::ReceiveAnswer(question, None) => self.replace_unknown_release(&question),
            // Any other progress already says that the result is not current, and why.
            Action::ReportProgress(Progress::Slow) if self.progress == Progress::Cancelled => {
                self.progress = Progress::Slow
            }
            Action::ReportProgress(Progress::Slow) if self.progress != Progress::Answered => {}
            Action::ReportProgress(Progress::Working(_)) if self.progress == Progress::Cancelled => {}
            Action::ReportProgress(progress) => self.progress = progress,
            Action::Retry => {
                self.retries = self.retries.wrapping_add(1);
                self.progress = Progress::Loading;
            }
            Action::Cancel => self.progress = Progress::Cancelled,
            Action::Notify(notice) => self.notify(notice),
            Action::Dismiss(notice) => self.notices.retain(|shown| *shown != notice),
        }
    }

    pub(super) fn edit(&mut self) -> &mut Scenario {
        if self.workspace.id == DRAFT {
            self.saving.edited = true;
            self.notices.retain(|notice| *notice != Notice::DraftUnreadable);
        }
        Rc::make_mut(&mut self.workspace.scenario)
    }

    /// The panel outlives the text that it answers, and its edits would damage any other.
    pub(super) fn rewrite(&mut self, changes: Vec<TextEdit>) {
        let results = &self.results;
        if self.is_answered()
            && !self.is_readonly()
            && results.syntax_error.is_none()
            && results.server.refusal.is_none()
        {
            self.stay_on_object();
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

    fn move_cursor(&mut self, offset: usize) {
        self.cursor = Some(offset);
        // The tree follows the cursor, unless it shows what a search has found.
        if self.view == View::OpenApi && self.schema.query.search.is_empty() && !self.schema.query.inert_only
        {
            let query = &mut self.schema.query;
            (query.api_version, query.target, query.collapsed) = Default::default();
        }
        let mut places = self.results.objects.iter().map(|object| object.location);
        if let Some(index) = places.rposition(|place| (place.from..=place.to).contains(&offset)) {
            self.select_object(index);
        }
    }

    fn select_object(&mut self, index: usize) {
        if index != self.object.unwrap_or_else(|| self.results.object_to_open()) {
            self.object_focus = ObjectFocus::Automatic;
            self.followed = None;
            self.read_as.clear();
        }
        self.object = (self.results.objects.len() > 1).then_some(index);
    }

    /// The user wants to see the effect on this object, not to be moved to the next one with a problem.
    pub(super) fn stay_on_object(&mut self) {
        self.select_object(self.object.unwrap_or_else(|| self.results.object_to_open()));
    }

    fn receive(&mut self, question: Rc<Question>, mut report: Report) {
        if self.tries_next_release(&question, report.server.refusal.is_some()) {
            return;
        }
        let (lesson, checks) = (report.lesson.take(), std::mem::take(&mut report.checks));
        let faults = std::mem::take(&mut report.lesson_faults);
        let count_before = self.results.objects.len();
        self.results.receive(question.clone(), report);
        self.progress = Progress::Answered;
        // Typing adds or removes one object at a time. More than that is another manifest.
        if self.results.objects.len().abs_diff(count_before) > 1 && self.has_typed {
            self.object = None;
        }
        self.receive_for_lesson(&question, lesson, faults, checks);
    }

    /// What was wrong with a link or a file is past once another is opened.
    pub(super) fn forget_errors(&mut self) {
        self.notices.retain(|notice| matches!(notice, Notice::DraftNotSaved | Notice::DraftUnreadable));
    }

    pub(super) fn notify(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}
