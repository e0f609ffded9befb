//! The scenario's schema files: adding, editing, ordering and removing them.

use std::rc::Rc;

use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::TextEdit;
use kubecompat_scenario::schemas::{FileReport, SchemaFile};

use super::{EXAMPLES, Pane, State, View, draft};

#[derive(Clone, Debug)]
pub enum FileAction {
    Add(Vec<SchemaFile>),
    /// Past the last file is a blank one, which the first edit adds.
    Open(usize),
    /// Carries the new text of the open file.
    Edit(String),
    /// Changes places with the next file.
    Swap(usize),
    Remove(usize),
    /// Carries an index into `EXAMPLES`.
    LoadExample(usize),
}

impl State {
    pub(super) fn apply_to_files(&mut self, action: FileAction) {
        match action {
            FileAction::Add(files) => files.into_iter().for_each(|file| self.add_file(file)),
            FileAction::Open(index) => self.open_file(index),
            FileAction::Edit(text) => self.edit_file(text.into()),
            FileAction::Swap(index) => self.swap_files(index),
            FileAction::Remove(index) => self.remove_file(index),
            FileAction::LoadExample(index) => self.load_example(index),
        }
    }

    /// The report on a file, which may be that on its text before the last keystroke.
    pub fn file_report(&self, index: usize) -> Option<&FileReport> {
        let name = &self.workspace.scenario.schemas.get(index)?.name;
        let asked = &self.results.question.as_ref()?.scenario.schemas;
        self.results
            .schemas
            .files
            .get(index)
            .filter(|_| asked.get(index).is_some_and(|file| file.name == *name))
    }

    pub(super) fn open_file(&mut self, index: usize) {
        if self.file != index {
            self.file = index;
            self.reload_file();
        }
        self.show_pane(Pane::Schemas);
    }

    pub(super) fn reload_file(&mut self) {
        self.file_serial = self.file_serial.wrapping_add(1);
        self.jump = self.jump.filter(|jump| jump.pane != Pane::Schemas);
    }

    /// Unless the file has changed since the edits were worked out.
    pub(super) fn rewrite_file(&mut self, index: usize, edits: &[TextEdit]) {
        let Some(file) =
            self.workspace.scenario.schemas.get(index).filter(|_| self.is_answered() && !self.is_readonly())
        else {
            return;
        };
        let (positions, mut text) = (Positions::new(&file.text), file.text.to_string());
        for TextEdit { from, to, insert } in edits.iter().rev() {
            text.replace_range(positions.offset_of(*from)..positions.offset_of(*to), insert);
        }
        let edited = SchemaFile { name: file.name.clone(), text: text.into() };
        self.replace_with("The file is changed.", &|scenario| {
            scenario.schemas.get_mut(index).into_iter().for_each(|file| *file = edited.clone())
        });
        self.reload_file();
    }

    fn add_file(&mut self, SchemaFile { name, text }: SchemaFile) {
        let files = &self.workspace.scenario.schemas;
        let index = files.iter().position(|file| file.text == text).unwrap_or(files.len());
        if index == files.len() {
            let name = self.unused_name(&name);
            self.edit().schemas.push(SchemaFile { name, text });
            self.reload_file();
        }
        self.open_file(index);
    }

    /// Two revisions of a CRD often come under one name.
    fn unused_name(&self, wanted: &str) -> String {
        let (mut name, mut count) = (wanted.to_owned(), 1);
        while self.workspace.scenario.schemas.iter().any(|file| file.name == name) {
            count += 1;
            name = format!("{wanted} ({count})");
        }
        name
    }

    fn edit_file(&mut self, text: Rc<str>) {
        let (index, name) = (self.file, self.unused_name("pasted.yaml"));
        if self.workspace.scenario.schemas.get(index).map_or("", |file| &file.text) == &*text {
            return;
        }
        let files = &mut self.edit().schemas;
        match files.get_mut(index) {
            Some(file) => file.text = text,
            None => {
                files.push(SchemaFile { name, text });
                self.file = self.workspace.scenario.schemas.len() - 1;
            }
        }
    }

    fn swap_files(&mut self, index: usize) {
        if index + 1 < self.workspace.scenario.schemas.len() {
            self.edit().schemas.swap(index, index + 1);
            if self.file == index || self.file == index + 1 {
                self.file = 2 * index + 1 - self.file;
            }
        }
    }

    fn remove_file(&mut self, index: usize) {
        let mut scenario = (*self.workspace.scenario).clone();
        if index < scenario.schemas.len() {
            let removed = scenario.schemas.remove(index);
            let open =
                (self.file - usize::from(self.file > index)).min(scenario.schemas.len().saturating_sub(1));
            self.remove(scenario, &format!("Removed {}.", removed.name));
            self.file = open;
        }
    }

    /// The example takes the place of other examples, and comes after the user's own files.
    fn load_example(&mut self, index: usize) {
        let Some(example) = EXAMPLES.get(index) else { return };
        let mut scenario = draft::with_manifest(&self.workspace.scenario, example.manifest);
        scenario.schemas.retain(|file| !is_example(file));
        scenario.components.clear();
        scenario.steps.clear();
        let first = scenario.schemas.len();
        let files =
            example.files.iter().map(|&(name, text)| SchemaFile { name: name.into(), text: text.into() });
        scenario.schemas.extend(files);
        self.replace(scenario, "The example has replaced your work.");
        Rc::make_mut(&mut self.workspace.given).manifest = example.manifest.into();
        self.file = first;
        self.menu = None;
        self.view = View::Object;
    }
}

pub(super) fn is_example(file: &SchemaFile) -> bool {
    EXAMPLES.iter().flat_map(|example| example.files).any(|(_, text)| **text == *file.text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Action;

    fn with_files(files: &[(&str, &str)]) -> State {
        let files = files.iter().map(|&(name, text)| SchemaFile { name: name.into(), text: text.into() });
        let mut state = State::default();
        state.apply_to_files(FileAction::Add(files.collect()));
        state
    }

    fn names(state: &State) -> Vec<&str> {
        state.workspace.scenario.schemas.iter().map(|file| file.name.as_str()).collect()
    }

    #[test]
    fn a_second_revision_gets_a_name_of_its_own_and_a_copy_is_not_added() {
        let state = with_files(&[("crd.yaml", "old"), ("crd.yaml", "new"), ("copy.yaml", "old")]);
        assert_eq!((names(&state), state.file), (vec!["crd.yaml", "crd.yaml (2)"], 0));
    }

    #[test]
    fn edits_follow_the_open_file_when_it_moves() {
        let mut state = with_files(&[("a", "1"), ("b", "2")]);
        state.apply_to_files(FileAction::Swap(0));
        state.apply_to_files(FileAction::Edit("3".into()));
        let texts: Vec<&str> = state.workspace.scenario.schemas.iter().map(|file| &*file.text).collect();
        assert_eq!((names(&state), texts), (vec!["b", "a"], vec!["3", "1"]));
    }

    #[test]
    fn removals_are_undone_one_by_one() {
        let mut state = with_files(&[("a", "1"), ("b", "2")]);
        state.apply_to_files(FileAction::Remove(0));
        state.apply_to_files(FileAction::Remove(0));
        state.apply(Action::Undo);
        assert_eq!(names(&state), ["b"]);
        state.apply(Action::Undo);
        assert_eq!((names(&state), state.workspace.replaced.len()), (vec!["a", "b"], 0));
    }
}
