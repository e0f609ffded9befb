//! The editor and the view: side by side, or behind tabs on a narrow screen.

use yew::prelude::*;

use super::editor::Editor;
use super::problems::Problems;
use super::schemas::schemas_pane;
use super::steps::steps_bar;
use super::view::{verdict_bar, view_pane};
use super::widgets::{Tab, tabs};
use super::{StateProps, use_dispatch};
use crate::hooks::use_narrow;
use crate::model::{Action, Pane, View};

#[component]
pub fn Panes(StateProps { state }: &StateProps) -> Html {
    let dispatch = use_dispatch();
    // An embed stacks its panes. It has tabs only for a lesson, which may send the learner to any.
    let narrow = use_narrow() && state.embed.is_none();
    let has_tabs = state.embed.is_none() || state.lesson.is_some();
    let editor_shown = !narrow || state.editor_in_front;
    let view_shown = !narrow || !state.editor_in_front;

    let is_shown = |pane| editor_shown && state.pane == pane;
    let input_tabs = [(Pane::Manifest, "Manifest", "input"), (Pane::Schemas, "Schemas", "schemas")].map(
        |(pane, title, controls)| Tab {
            title,
            controls,
            selected: is_shown(pane),
            onclick: dispatch.on_click(Action::ShowPane(pane)),
        },
    );
    let view_tabs = View::ALL.map(|view| Tab {
        title: view.title(),
        controls: "view",
        selected: view_shown && state.view == view,
        onclick: dispatch.on_click(Action::ShowView(view)),
    });
    let results = &state.results;
    // The places in a report hold only for the text that it answers.
    let is_current = results
        .question
        .as_ref()
        .is_some_and(|asked| asked.scenario.manifest == state.workspace.scenario.manifest);
    let has_problems = state.embed.is_none() && !state.is_predicting();
    html! {
        <main class={classes!("workspace", (has_problems && is_shown(Pane::Manifest)).then_some("lists-problems"))}>
            <div class="pane-head input-head" hidden={!has_tabs}>
                {tabs("Input", &input_tabs)}
                {state.lesson.is_none().then(|| dispatch.button("button quiet", "Reset to the example", Action::ResetToExample))}
            </div>
            <section id="input" class="input" role="tabpanel" aria-label="Editor" hidden={!is_shown(Pane::Manifest)}>
                <>
                    // Each workspace has an editor of its own, and so its own history.
                    <Editor key={state.workspace.id} workspace={state.workspace.id} scenario={state.workspace.scenario.clone()}
                        replacements={state.replacements} readonly={state.is_readonly()} jump={state.jump.filter(|jump| jump.pane == Pane::Manifest)}
                        edits={state.edits.clone()} problems={is_current.then(|| results.problems.clone())} />
                </>
                if has_problems {
                    <Problems problems={results.problems.clone()} />
                }
            </section>
            <section id="schemas" class="input" role="tabpanel" aria-label="Schema files" hidden={!is_shown(Pane::Schemas)}>
                if state.pane == Pane::Schemas || !state.workspace.scenario.schemas.is_empty() {
                    {schemas_pane(state, &dispatch)}
                }
            </section>
            <div class="pane-head view-head" hidden={!has_tabs}>
                {tabs("Views", &view_tabs)}
                <span class="hint" title="The server that these answers model. Nothing leaves your browser.">
                    {&results.server.git_version}
                </span>
                <a class="button quiet" href="manual/index.html" target="_blank">{"Manual"}</a>
            </div>
            {verdict_bar(state, &dispatch)}
            <>
                // A new element for each view, so that each starts at its top.
                <section key={state.view.id()} id="view" class={classes!("view", state.is_stale().then_some("stale"))}
                    role="tabpanel" aria-label={state.view.title()} tabindex="0" aria-busy={(!state.is_answered() && !state.is_predicting()).then_some("true")} hidden={!view_shown}>
                    {view_pane(state, &dispatch)}
                </section>
            </>
            if has_tabs || !state.workspace.scenario.steps.is_empty() {
                {steps_bar(state, &dispatch)}
            }
        </main>
    }
}
