//! The manifest editor. Yew renders an empty host; CodeMirror fills it and owns the text.

use std::rc::Rc;

use serde::Deserialize;
use yew::prelude::*;

use super::use_dispatch;
use crate::scenario::Scenario;
use crate::scenario::report::{Problem, Remedy};
use crate::ui::bindings::{EngineClient, ManifestEditor, listener};
use crate::ui::model::{Action, Edits, Jump};

/// Mirrors `EditorEvent` in `www/src/editor/manifest-editor.ts`.
#[derive(Deserialize)]
enum EditorEvent {
    Edited(String),
    CursorMoved(usize),
    RemedyChosen(Remedy),
}

impl From<EditorEvent> for Action {
    fn from(event: EditorEvent) -> Self {
        match event {
            EditorEvent::Edited(text) => Self::EditManifest(text),
            EditorEvent::CursorMoved(offset) => Self::MoveCursor(offset),
            EditorEvent::RemedyChosen(remedy) => Self::ApplyRemedy(remedy),
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct EditorProps {
    /// Its manifest is read at the start, and whenever `replacements` changes.
    pub scenario: Rc<Scenario>,
    pub replacements: u32,
    pub jump: Option<Jump>,
    pub edits: Option<Edits>,
    /// `None` while an answer is awaited. Until then the old underlines move with the text.
    pub problems: Option<Rc<Vec<Problem>>>,
}

#[component]
pub fn Editor(props: &EditorProps) -> Html {
    let dispatch = use_dispatch();
    let engine = use_context::<EngineClient>();
    let host = use_node_ref();
    let editor = use_mut_ref(|| None::<ManifestEditor>);

    let (slot, scenario) = (editor.clone(), props.scenario.clone());
    use_effect_with(host.clone(), move |host| {
        let notify = listener(move |event: EditorEvent| dispatch.send(event.into()));
        slot.replace(
            host.cast()
                .zip(engine)
                .map(|(host, engine)| ManifestEditor::new(&host, &scenario.manifest, &engine, &notify)),
        );
        move || slot.take().iter().for_each(ManifestEditor::destroy)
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
