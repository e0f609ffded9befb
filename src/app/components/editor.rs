//! The editor of the manifest or of a schema file. Yew renders an empty host; CodeMirror fills it and owns the text.

use std::rc::Rc;

use kubecompat_scenario::Scenario;
use kubecompat_scenario::diagnostic::{Diagnostic, Remedy};
use serde::Deserialize;
use yew::prelude::*;

use super::use_dispatch;
use crate::bindings::{EngineClient, YamlEditor, listener};
use crate::model::{Action, Edits, FileAction, Jump};

/// Mirrors `EditorEvent` in `www/src/editor/yaml-editor.ts`.
#[derive(Deserialize)]
enum EditorEvent {
    Edited(String),
    CursorMoved(usize),
    RemedyChosen(Remedy),
    ReleaseChosen(String),
}

impl EditorEvent {
    fn action(self, is_manifest: bool) -> Option<Action> {
        match self {
            Self::Edited(text) if is_manifest => Some(Action::EditManifest(text)),
            Self::Edited(text) => Some(Action::Files(FileAction::Edit(text))),
            Self::CursorMoved(offset) => is_manifest.then_some(Action::MoveCursor(offset)),
            Self::RemedyChosen(remedy) => Some(Action::ApplyRemedy(remedy)),
            Self::ReleaseChosen(version) => Some(Action::OpenRelease(version, None)),
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct EditorProps {
    /// The text is read at the start, and whenever `replacements` changes.
    pub scenario: Rc<Scenario>,
    /// Its id.
    pub workspace: u32,
    /// The index of a schema file. Without one the text is the manifest.
    #[prop_or_default]
    pub file: Option<usize>,
    #[prop_or_default]
    pub replacements: u32,
    #[prop_or_default]
    pub readonly: bool,
    pub jump: Option<Jump>,
    #[prop_or_default]
    pub edits: Option<Edits>,
    /// `None` while an answer is awaited. Until then the old underlines move with the text.
    pub problems: Option<Rc<Vec<Diagnostic>>>,
}

#[component]
pub fn Editor(props: &EditorProps) -> Html {
    let dispatch = use_dispatch();
    let engine = use_context::<EngineClient>();
    let host = use_node_ref();
    let editor = use_mut_ref(|| None::<YamlEditor>);

    let (slot, scenario, file, readonly) =
        (editor.clone(), props.scenario.clone(), props.file, props.readonly);
    let name = file.map(|index| scenario.schemas.get(index).map_or("", |file| &file.name));
    let history = format!("{} {name:?}", props.workspace);
    use_effect_with(host.clone(), move |host| {
        let notify = listener(move |event: EditorEvent| {
            event.action(file.is_none()).into_iter().for_each(|action| dispatch.send(action))
        });
        let (label, placeholder, text, hints) = match file {
            None => (
                "Manifest",
                "Paste or type Kubernetes manifests, in YAML or JSON.",
                &*scenario.manifest,
                engine,
            ),
            Some(index) => (
                "Schemas",
                "Paste a CustomResourceDefinition or a lifecycle, or drop files here.",
                scenario.schemas.get(index).map_or("", |file| &file.text),
                None,
            ),
        };
        slot.replace(
            host.cast()
                .map(|host| YamlEditor::new(&host, label, placeholder, text, &history, hints, &notify)),
        );
        slot.borrow().iter().filter(|_| readonly).for_each(YamlEditor::lock);
        move || slot.take().iter().for_each(YamlEditor::destroy)
    });

    let (slot, scenario) = (editor.clone(), props.scenario.clone());
    use_effect_with(props.replacements, move |replacements| {
        if let (Some(editor), 1..) = (&*slot.borrow(), replacements) {
            editor.replace_text(&scenario.manifest);
        }
    });

    let slot = editor.clone();
    use_effect_with((props.problems.clone(), props.replacements), move |(problems, _)| {
        let problems = problems.as_deref().and_then(|problems| serde_wasm_bindgen::to_value(problems).ok());
        if let (Some(editor), Some(problems)) = (&*slot.borrow(), problems) {
            editor.set_problems(&problems);
        }
    });

    let slot = editor.clone();
    use_effect_with(props.edits.clone(), move |edits| {
        let changes = edits.as_ref().and_then(|edits| serde_wasm_bindgen::to_value(&edits.changes).ok());
        if let (Some(editor), Some(changes)) = (&*slot.borrow(), changes) {
            editor.apply_edits(&changes);
        }
    });

    use_effect_with(props.jump, move |jump| match (&*editor.borrow(), jump) {
        (Some(editor), Some(jump)) if jump.with_cursor => editor.jump_to(jump.location.from),
        (Some(editor), Some(jump)) => editor.scroll_to(jump.location.from),
        _ => {}
    });

    html! { <div class="editor" ref={host}></div> }
}
