//! The page's state, and the question that it asks the engine.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::Location;
use kubecompat_scenario::look::OWNERS;
use kubecompat_scenario::look::Only;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery, Question, RawQuery, SchemaQuery};
use kubecompat_scenario::releases::minor;
use kubecompat_scenario::releases::{MatrixQuery, PlanQuery};
use kubecompat_scenario::report::TextEdit;
use kubecompat_scenario::{Flags, Oddities, ReleaseEntry, Scenario, Setup, file};

use super::draft::{self, Saving};
use super::embed::Embed;
use super::workspace::{DRAFT, Origin, Workspace};
use super::{Learning, Results, View};

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// The one on screen.
    pub workspace: Workspace,
    /// The others that hold anything, the draft among them, in the order that they were left.
    pub parked: Vec<Workspace>,
    /// The id of the newest workspace.
    pub last_id: u32,
    pub saving: Saving,
    /// No draft was saved when the page opened.
    pub is_first_visit: bool,
    /// Counts the times that the manifest was replaced from outside the editor.
    pub replacements: u32,
    /// Whether the manifest was typed in since an object was last asked for.
    pub has_typed: bool,
    /// Where the user last put the cursor in the manifest.
    pub cursor: Option<usize>,
    /// Of the command line that was last typed, with the flags that it gave.
    pub oddities: (Flags, Oddities),
    /// The open schema file. Past the last is a blank one.
    pub file: usize,
    /// Counts the times that the schema editor was given another text.
    pub file_serial: u32,
    pub jump: Option<Jump>,
    pub edits: Option<Edits>,
    pub releases: Rc<Vec<ReleaseEntry>>,
    /// For a link that names flags and no release: those to try while the server refuses to start, the next last.
    pub untried: Vec<String>,

    /// `None` for the last.
    pub step: Option<usize>,
    pub pane: Pane,
    pub view: View,
    /// On a narrow screen, whether the editor is shown and not the view.
    pub editor_in_front: bool,
    pub menu: Option<Menu>,
    /// `None` until the user picks one.
    pub object: Option<usize>,
    pub object_focus: ObjectFocus,
    /// The API versions to read the object as: none, one or two.
    pub read_as: Vec<String>,
    /// The path of the field whose history the user last clicked in, in the Object view.
    pub followed: Option<String>,
    pub discovery: DiscoveryOptions,
    pub schema: SchemaOptions,
    pub plan: PlanOptions,
    /// Whether the table of releases has the emulated versions too.
    pub shows_emulated: bool,

    pub lesson: Option<Learning>,
    pub presenting: bool,
    pub embed: Option<Embed>,
    /// Counts the changes that the address led to. They add nothing to the browser's history.
    pub navigations: u32,

    pub results: Results,
    pub progress: Progress,
    /// Counts the times that the same question is to be asked again.
    pub retries: u32,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Manifest,
    Schemas,
}

/// A sheet that opens over the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Menu {
    Gates,
    RuntimeConfig,
    /// Carries the component's name.
    ComponentGates(String),
    Examples,
    ExampleSchemas,
    AddStep,
    Lessons,
    Share,
}

/// A request that the editor go to a place. The serial tells two jumps to one place apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump {
    pub serial: u32,
    pub pane: Pane,
    pub location: Location,
    /// Put the cursor there, and do not just scroll.
    pub with_cursor: bool,
}

/// A request that the editor change its text. The serial tells it from the same one before an undo.
#[derive(Clone, Debug, PartialEq)]
pub struct Edits {
    pub serial: u32,
    pub changes: Vec<TextEdit>,
}

/// What the Object view shows below the verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ObjectFocus {
    /// The readings, or without any the stage that matters most.
    #[default]
    Automatic,
    Stage(String),
    Reply,
}

impl ObjectFocus {
    pub fn is_owners(&self) -> bool {
        matches!(self, Self::Stage(name) if name == OWNERS)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DiscoveryOptions {
    pub filter: String,
    pub only: Option<Only>,
    /// The document to show in place of the table.
    pub raw: Option<RawQuery>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SchemaOptions {
    pub query: SchemaQuery,
    /// The document to show in place of the tree.
    pub raw: Option<RawQuery>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanOptions {
    /// Whether the Releases view shows the plan in place of the table.
    pub shown: bool,
    /// `None` until the user picks one.
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// The engine or a release is on its way.
    Loading,
    /// The engine has been at the question for long enough to notice.
    Slow,
    /// It has come this many percent of the way through a long answer.
    Working(u32),
    Cancelled,
    Answered,
    DownloadFailed(String),
    /// The engine crashed or hung on the question, and a new one has taken its place.
    Restarted(String),
}

/// Something that the user should know and may dismiss.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    DraftNotSaved,
    DraftUnreadable,
    /// Carries a sentence.
    NotOpened(String),
    ReleaseUnknown(String),
}

/// What the browser has when the page opens.
#[derive(Default)]
pub struct Start<'a> {
    pub draft: Option<&'a str>,
    pub session: Option<&'a str>,
    pub fragment: &'a str,
    /// See `State::place`.
    pub place: Option<u32>,
    /// A random number, so that no workspace gets the id of one in the browser's history.
    pub seed: u32,
}

impl Default for State {
    fn default() -> Self {
        Self {
            workspace: Workspace::new(DRAFT, Origin::Draft, draft::example()),
            parked: Vec::new(),
            last_id: DRAFT,
            saving: Saving::default(),
            is_first_visit: false,
            has_typed: false,
            cursor: None,
            oddities: Default::default(),
            read_as: Vec::new(),
            file: 0,
            file_serial: 0,
            step: None,
            pane: Pane::default(),
            plan: PlanOptions::default(),
            shows_emulated: false,
            followed: None,
            replacements: 0,
            jump: None,
            edits: None,
            releases: Rc::default(),
            untried: Vec::new(),
            view: View::default(),
            editor_in_front: false,
            menu: None,
            object: None,
            object_focus: ObjectFocus::default(),
            discovery: DiscoveryOptions::default(),
            schema: SchemaOptions::default(),
            lesson: None,
            presenting: false,
            embed: None,
            navigations: 0,
            results: Results::default(),
            progress: Progress::Loading,
            retries: 0,
            notices: Vec::new(),
        }
    }
}

impl State {
    pub fn started(start: Start) -> Self {
        let mut state =
            Self { last_id: start.seed, is_first_visit: start.draft.is_none(), ..Self::default() };
        let saved = start.draft.map(file::decode);
        if let Some(Ok(scenario)) = &saved {
            (state.workspace.scenario, state.saving.exists) = (Rc::new(scenario.clone()), true);
        }
        start.session.into_iter().for_each(|session| state.resume(session));
        // Another tab may have saved other settings since, and a reload is no edit.
        state.open_fragment(start.fragment, start.place.filter(|id| *id != DRAFT));
        state.presenting &= state.lesson.is_some();
        state.notices.extend(matches!(saved, Some(Err(_))).then_some(Notice::DraftUnreadable));
        state
    }

    /// The server that the controls show: the one that runs at the chosen step.
    pub fn setup(&self) -> Setup {
        self.workspace.scenario.setup_at(self.step)
    }

    /// The user's release files, then the recorded releases.
    pub fn all_releases(&self) -> impl Iterator<Item = &ReleaseEntry> {
        self.results.schemas.releases.iter().chain(self.releases.iter())
    }

    pub fn release(&self, version: &str) -> Option<&ReleaseEntry> {
        self.all_releases().find(|release| release.version == version)
    }

    pub fn question(&self) -> Question {
        let panel = match (self.view, &self.discovery.raw, &self.schema.raw) {
            (View::Object, ..) => PanelQuery::Object(self.object_query()),
            (View::Discovery, Some(raw), _) | (View::OpenApi, _, Some(raw)) => PanelQuery::Raw(raw.clone()),
            (View::Discovery, ..) => PanelQuery::Discovery,
            (View::OpenApi, ..) => PanelQuery::Schema(SchemaQuery {
                object: self.object.unwrap_or_else(|| self.results.object_to_open()),
                cursor: self.cursor,
                ..self.schema.query.clone()
            }),
            (View::Releases, ..) if self.plan.shown => PanelQuery::Plan(self.plan_query()),
            (View::Releases, ..) => PanelQuery::Matrix(MatrixQuery {
                releases: self.release_names(),
                with_emulated: self.shows_emulated,
            }),
            (View::Kubectl, ..) => PanelQuery::Terminal,
        };
        let mut question = Question {
            scenario: Scenario::clone(&self.workspace.scenario),
            panel,
            with_gates: self.menu == Some(Menu::Gates),
            step: self.step,
            ..Question::default()
        };
        self.lesson.iter().for_each(|lesson| lesson.add_to(&mut question));
        question
    }

    /// The recorded releases that a question needs. Release files are in the scenario.
    pub fn releases_to_fetch(&self, question: &Question) -> Vec<String> {
        let mut needed = question.releases();
        needed.retain(|version| self.releases.iter().any(|release| release.version == *version));
        needed
    }

    fn release_names(&self) -> Vec<String> {
        self.all_releases().map(|release| release.version.clone()).collect()
    }

    /// Every minor version from the newest release to the oldest, recorded or not.
    pub fn minors(&self) -> Vec<String> {
        let minors = || {
            self.all_releases().filter_map(|release| release.version.split('.').nth(1)?.parse::<u8>().ok())
        };
        let range = minors().min().unwrap_or(1)..=minors().max().unwrap_or(0);
        range.rev().map(|minor| format!("1.{minor}")).collect()
    }

    /// At first, from the version on screen to the newest. If that is on screen, from the oldest that it can emulate.
    pub fn plan_query(&self) -> PlanQuery {
        let newest = self.releases.iter().find(|release| !release.preview);
        let setup = self.workspace.scenario.setup();
        let own = minor(setup.flags.emulated_version().unwrap_or(&setup.release));
        let own = own
            .filter(|own| Some(*own) < newest.and_then(|newest| minor(&newest.version)))
            .map(|own| format!("1.{own}"));
        let from =
            self.plan.from.as_ref().or(own.as_ref()).or(newest.and_then(|newest| newest.emulates.last()));
        let to = self.plan.to.as_ref().or(newest.map(|newest| &newest.version));
        PlanQuery {
            from: from.cloned().unwrap_or_default(),
            to: to.cloned().unwrap_or_default(),
            releases: self.release_names(),
        }
    }

    fn object_query(&self) -> ObjectQuery {
        ObjectQuery {
            object: self.object.unwrap_or_else(|| self.results.object_to_open()),
            read_as: self.read_as.clone(),
            followed: self.followed.clone(),
            wants_owners: self.object_focus.is_owners(),
        }
    }

    pub fn is_answered(&self) -> bool {
        self.results.question.as_deref() == Some(&self.question())
    }

    /// Whether the view shows the result of something other than what is in the controls and the editor.
    pub fn is_stale(&self) -> bool {
        self.progress != Progress::Answered
            || (matches!(self.view, View::Object | View::Releases) && self.results.syntax_error.is_some())
    }
}
