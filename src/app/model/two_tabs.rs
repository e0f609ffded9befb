//! Random actions in two tabs, with storage sometimes full: whatever was typed is on screen, saved, or within Undo.

use std::collections::BTreeSet;

use fastrand::Rng;
use kubecompat_scenario::steps::Step;
use kubecompat_scenario::{Scenario, Setup, file};

use super::testing::*;
use super::workspace::DRAFT;
use super::{Action, FileAction, LessonAction, Start, State, StepAction};

#[derive(Default)]
struct Tab {
    state: State,
    history: Vec<Action>,
    /// The text that it last read or wrote.
    known: Option<String>,
    /// Each is a word that the user typed in this tab, once.
    words: BTreeSet<String>,
}

#[derive(Default)]
struct Browser {
    tabs: [Tab; 2],
    saved: Option<String>,
    is_full: bool,
}

impl Tab {
    fn unsaved(&self) -> Option<String> {
        self.state.draft().map(|draft| file::encode(&draft)).filter(|text| Some(text) != self.known.as_ref())
    }

    /// All that the user can bring to the screen by changing workspace and pressing Undo.
    fn reachable(&self) -> String {
        let mut seen = String::new();
        for id in self.state.workspaces().map(|workspace| workspace.id) {
            let mut state = self.state.clone();
            state.apply(Action::Enter(id));
            state.apply(Action::SettleSettings { keep_links: false });
            for _ in 0..=state.workspace.replaced.len() {
                seen += &file::encode(&state.workspace.scenario);
                state.apply(Action::Undo);
            }
        }
        seen
    }
}

impl Browser {
    /// As `www/src/draft.ts` does it.
    fn save(&mut self, index: usize) {
        let tab = &mut self.tabs[index];
        if let Some(theirs) = self.saved.clone().filter(|_| tab.known != self.saved) {
            tab.known = Some(theirs.clone());
            tab.state.apply(Action::ReceiveDraft(theirs));
        }
        if let Some(text) = tab.unsaved().filter(|_| !self.is_full && tab.state.saving.rival.is_none()) {
            (self.saved, tab.known) = (Some(text.clone()), Some(text));
        }
    }

    /// The user stays when the browser asks.
    fn reload(&mut self, index: usize, seed: u32) {
        self.save(index);
        let tab = &mut self.tabs[index];
        let session = tab.state.session();
        if tab.unsaved().is_none() && (session.is_none() || !self.is_full) {
            let (fragment, place) = (&tab.state.address().to_fragment(), tab.state.place());
            tab.state = State::started(Start {
                draft: self.saved.as_deref(),
                session: session.as_deref(),
                fragment,
                place,
                seed,
            });
            read_lesson(&mut tab.state);
        }
    }

    fn act(&mut self, random: &mut Rng, turn: u32) {
        let index = random.usize(..2);
        let tab = &mut self.tabs[index];
        let (state, word) = (&tab.state, format!("w{turn}w"));
        let plain = Setup { release: "1.29".into(), ..Setup::default() };
        let choice = random.u8(..28);
        let action = match choice {
            0..=3 => typed(&format!("{}\n{word}", manifest(state))),
            4 => Action::TypeFlags(format!("{} --{word}", state.setup().flags.to_command_line())),
            5 => dropped("crd.yaml", &word),
            6 => Action::Steps(StepAction::Add(Step::Get { only: word.clone(), api_version: String::new() })),
            7 => Action::ResetToExample,
            8 => Action::LoadManifest("sample".into()),
            9 | 10 => Action::Undo,
            11 => shared(random.choice(["a", "b"]).unwrap(), "1.30"),
            12 => link("v=1&release=1.24&flag=--feature-gates=A=true"),
            13 => {
                dropped("a.json", &file::encode(&Scenario { manifest: "file".into(), ..Scenario::default() }))
            }
            14 => dropped("two.yaml", LESSON),
            15 => Action::Lesson(
                random.choice([LessonAction::GoTo(0), LessonAction::GoTo(1), LessonAction::Reset]).unwrap(),
            ),
            16 | 17 => Action::EndVisit,
            18 if state.workspace.id != DRAFT => Action::AdoptVisit,
            19 => random
                .choice([
                    Action::OpenCell(plain.clone(), 0),
                    Action::Steps(StepAction::Rehearse(plain, Vec::new())),
                ])
                .unwrap(),
            20 => random
                .choice([
                    Action::Files(FileAction::Remove(0)),
                    Action::Steps(StepAction::Clear),
                    Action::ClearFlags,
                ])
                .unwrap(),
            21 => Action::SettleDraft { keep_mine: random.bool() },
            22 => Action::SettleSettings { keep_links: random.bool() },
            23 => random.choice(tab.history.clone()).unwrap_or(Action::Retry),
            24 => return self.is_full = !self.is_full,
            25 => return self.reload(index, turn * 100),
            _ => return self.save(index),
        };
        let before = (tab.state.workspace.id, tab.state.draft());
        tab.words.extend((choice <= 6).then_some(word));
        tab.state.apply(action);
        read_lesson(&mut tab.state);
        tab.history.push(entry(&tab.state));
        if before.0 != DRAFT && tab.state.workspace.id != DRAFT {
            assert_eq!(tab.state.draft(), before.1, "only an edit to the draft writes the draft");
        }
    }
}

#[test]
fn nothing_that_was_typed_is_lost() {
    for seed in 0..50 {
        let (mut browser, random) = (Browser::default(), &mut Rng::with_seed(seed));
        for turn in 0..60 {
            browser.act(random, turn);
            let all =
                browser.tabs.iter().map(Tab::reachable).chain(browser.saved.clone()).collect::<String>();
            let lost = browser.tabs.iter().flat_map(|tab| &tab.words).find(|word| !all.contains(*word));
            assert_eq!(lost, None, "seed {seed}, turn {turn}");
        }
    }
}
