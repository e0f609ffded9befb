//! The Releases view: the manifest on every release, or the plan of an upgrade.

mod matrix;
mod plan;

use matrix::Matrix;
use yew::prelude::*;

use super::Dispatch;
use super::widgets::{CopyButton, button, checkbox, toggle};
use crate::bindings;
use crate::model::{Action, PlanOptions, State};

pub fn releases_view(state: &State, dispatch: &Dispatch) -> Html {
    let show = |shown| dispatch.on_click(Action::SetPlanOptions(PlanOptions { shown, ..state.plan.clone() }));
    let matrix = state.results.matrix.as_ref().filter(|_| !state.plan.shown);
    let export = matrix.filter(|matrix| !matrix.rows.is_empty() && !matrix.markdown.is_empty()).cloned().map(|matrix| {
        let text = matrix.markdown.clone();
        let download = Callback::from(move |_| bindings::download("releases.md", &matrix.markdown));
        html! {
            <div class="export">
                <span class="hint">{"Markdown"}</span>
                <CopyButton {text} what="the table as Markdown" />
                {button("button quiet", "Download", Some("Download the table as Markdown".into()), Some(download))}
            </div>
        }
    });
    html! {
        <>
            <div class="bar">
                <div class="switch">
                    {toggle("Every release", !state.plan.shown, show(false))}
                    {toggle("Upgrade plan", state.plan.shown, show(true))}
                </div>
                if !state.plan.shown {
                    {checkbox("Emulated versions", state.shows_emulated, dispatch.with(Action::ShowEmulated), false)}
                }
                {export}
            </div>
            if let Some(panel) = matrix {
                <Matrix {panel} running={state.setup()} />
            } else if state.plan.shown {
                {plan::planner(state, dispatch)}
            }
        </>
    }
}
