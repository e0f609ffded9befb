//! Files that the user picks or drops. A scenario and a lesson are known by their content, whatever their names.

use kubecompat_scenario::file;
use kubecompat_scenario::link::LessonSource;
use kubecompat_scenario::manifest::MAX_EDITOR_BYTES;
use kubecompat_scenario::schemas::SchemaFile;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::workspace::Origin;
use super::{Action, FileAction, Notice, State};

/// Mirrors `ReadFiles` in `www/src/files.ts`.
#[derive(Clone, Debug, Deserialize)]
pub struct ReadFiles {
    pub files: Vec<SchemaFile>,
    pub failures: Vec<String>,
}

/// What a file is taken for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Manifest,
    Schemas,
    Scenario,
    Lesson,
}

fn kind_by_content(file: &SchemaFile) -> Option<FileKind> {
    #[derive(Deserialize)]
    struct Keys {
        format: Option<IgnoredAny>,
        scenario: Option<IgnoredAny>,
        steps: Option<IgnoredAny>,
    }
    let lines = || {
        file.text
            .lines()
            .filter(|line| line.trim_start().starts_with(|first: char| first.is_ascii_alphabetic()))
    };
    let margin = lines().next().map_or(0, |first| first.len() - first.trim_start().len());
    let has_key =
        |key: &&str| lines().any(|line| line.get(margin..).is_some_and(|line| line.starts_with(key)));
    // One key may be misspelt, and the reader then names its line.
    let is_lesson =
        ["format:", "title:", "steps:"].into_iter().filter(has_key).count() >= 2 && !has_key(&"apiVersion:");
    match serde_json::from_str(&file.text) {
        Ok(Keys { format: Some(_), scenario: Some(_), .. }) => Some(FileKind::Scenario),
        Ok(Keys { format: Some(_), steps: Some(_), .. }) => Some(FileKind::Lesson),
        _ if is_lesson => Some(FileKind::Lesson),
        // So that a damaged one is called so.
        _ => file.name.ends_with(".kubecompat.json").then_some(FileKind::Scenario),
    }
}

impl State {
    pub(super) fn open_files(&mut self, ReadFiles { files, failures }: ReadFiles, expected: FileKind) {
        self.forget_errors();
        let only = files.first().filter(|_| files.len() == 1);
        match (only.and_then(kind_by_content).unwrap_or(expected), files.first()) {
            (_, None) => {}
            _ if self.is_readonly() => {}
            // A dump that is too large for the editor is checked as a file.
            (FileKind::Manifest, Some(file))
                if file.text.len() > MAX_EDITOR_BYTES
                    && file.text.contains("resourceVersion")
                    && self.embed.is_none() =>
            {
                self.apply_to_files(FileAction::Add(files))
            }
            (FileKind::Schemas, _) => self.apply_to_files(FileAction::Add(files)),
            (FileKind::Manifest, _) => {
                let texts: Vec<&str> = files.iter().map(|file| &*file.text).collect();
                self.perform(Action::LoadManifest(texts.join("\n---\n")));
            }
            (FileKind::Lesson, Some(file)) => {
                self.open_lesson(LessonSource::File(file.text.clone()), 0, None)
            }
            (FileKind::Scenario, Some(file)) => {
                self.menu = None;
                match file::decode(&file.text) {
                    Ok(scenario) => self.enter_new(Origin::File, scenario),
                    Err(error) => self.notify(Notice::NotOpened(error.message("file"))),
                }
            }
        }
        failures.into_iter().for_each(|failure| self.notify(Notice::NotOpened(failure)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::*;

    #[test]
    fn a_scenario_file_leaves_the_draft_alone() {
        let text = include_str!("../../../tests/fixtures/scenario-1.json");
        let state = after([typed("mine"), dropped("notes.txt", text), typed("changed")]);
        assert_eq!(
            (&state.workspace.origin, state.draft().unwrap().manifest.as_str()),
            (&Origin::File, "mine")
        );
    }

    #[test]
    fn back_returns_to_a_file() {
        let mut state = after([dropped("a.json", include_str!("../../../tests/fixtures/scenario-1.json"))]);
        for action in [Action::EndVisit, entry(&state)] {
            state.apply(action);
        }
        assert_eq!(state.workspace.origin, Origin::File);
    }

    #[test]
    fn a_broken_revision_leaves_the_lesson_open() {
        let mut state = after([]);
        open_lesson(&mut state);
        state.apply(dropped("two.yaml", &LESSON.replace("server", "sever")));
        read_lesson(&mut state);
        assert!(state.lesson.is_some_and(|open| open.lesson.is_some()) && state.notices.len() == 1);
    }

    #[test]
    fn a_lesson_is_known_by_its_keys() {
        for text in
            [LESSON, &LESSON.replace("steps:", "step:"), &format!("# mine\n{LESSON}").replace('\n', "\n  ")]
        {
            assert!(after([dropped("a.txt", text)]).lesson.is_some(), "{text}");
        }
        assert!(after([dropped("a.txt", r#"{"format": 1, "steps": []}"#)]).lesson.is_some());
        assert!(after([dropped("lesson.yaml", "apiVersion: a/v1\ntitle: b\nsteps: []")]).lesson.is_none());
    }
}
