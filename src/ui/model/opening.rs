//! Files that the user picks or drops. A scenario and a lesson are known by their content, whatever their names.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::workspace::Origin;
use super::{Action, FileAction, Notice, State};
use crate::scenario::file;
use crate::scenario::link::LessonSource;
use crate::scenario::schemas::SchemaFile;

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
    let has_key = |key: &str| file.text.lines().any(|line| line.starts_with(key));
    match serde_json::from_str(&file.text) {
        Ok(Keys { format: Some(_), scenario: Some(_), .. }) => Some(FileKind::Scenario),
        Ok(Keys { format: Some(_), steps: Some(_), .. }) => Some(FileKind::Lesson),
        _ if has_key("steps:") && (has_key("format:") || has_key("title:")) && !has_key("apiVersion:") => {
            Some(FileKind::Lesson)
        }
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
            (FileKind::Schemas, _) => self.apply_to_files(FileAction::Add(files)),
            (FileKind::Manifest, _) => {
                let texts: Vec<&str> = files.iter().map(|file| &*file.text).collect();
                self.perform(Action::LoadManifest(texts.join("\n---\n")));
            }
            (FileKind::Lesson, Some(file)) => self.open_lesson(LessonSource::File(file.text.clone()), 0),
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
    use crate::ui::model::testing::*;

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
    fn a_lesson_is_known_by_its_keys() {
        assert!(after([dropped("a.txt", LESSON)]).lesson.is_some());
        assert!(after([dropped("a.txt", r#"{"format": 1, "steps": []}"#)]).lesson.is_some());
        assert!(after([dropped("lesson.yaml", "apiVersion: a/v1\ntitle: b\nsteps: []")]).lesson.is_none());
    }
}
