//! The answer: the verdict, what the server says about its flags, and the chosen view.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::steps::Step;
use yew::prelude::*;

use super::discovery::discovery_view;
use super::object::object_view;
use super::releases::releases_view;
use super::schema::schema_view;
use super::terminal::TerminalView;
use super::widgets::{callout, empty_state, outcome_class, symbol};
use super::{Dispatch, comparison};
use crate::model::verdict::Headline;
use crate::model::{Action, Progress, State, View};

pub fn verdict_bar(state: &State, dispatch: &Dispatch) -> Html {
    let verdict = match (&state.progress, &state.results.verdict) {
        (Progress::Answered | Progress::Slow, Some(verdict)) => verdict.clone(),
        (Progress::DownloadFailed(_), _) => {
            Headline::plain(Outcome::NotChecked, "No result: a download failed")
        }
        (Progress::Restarted(_), _) => Headline::plain(Outcome::NotChecked, "No result: the engine stopped"),
        (Progress::Cancelled, _) => Headline::plain(Outcome::NotChecked, "No result: stopped"),
        (Progress::Working(_), _) => Headline::plain(Outcome::NotChecked, "Working…"),
        _ if state.view == View::Releases => Headline::plain(Outcome::NotChecked, "Loading the releases…"),
        _ => Headline::plain(Outcome::NotChecked, format!("Loading Kubernetes {}…", state.setup().release)),
    };
    html! {
        <div class={classes!("verdict", outcome_class(verdict.outcome))} role="status">
            {symbol(verdict.outcome)}
            <p>
                if let Some(step) = state.workspace.scenario.steps.get(state.chosen_step()) {
                    <span class="hint">{step_heading(state.chosen_step(), step)}</span>
                }
                <strong>{&verdict.text}</strong>
                for detail in &verdict.details {
                    <span>{format!(" · {detail}")}</span>
                }
            </p>
            if let Progress::Working(percent) = state.progress {
                <progress aria-label="Progress" max="100" value={percent.to_string()} />
                {dispatch.button("button", "Cancel", Action::Cancel)}
            }
        </div>
    }
}

fn step_heading(index: usize, step: &Step) -> String {
    // A restart has no reply of its own.
    let read = if matches!(step, Step::Restart(_)) { ", then a read" } else { "" };
    format!("Step {}, {}{read}: ", index + 1, step.verb())
}

pub fn view_pane(state: &Rc<State>, dispatch: &Dispatch) -> Html {
    let server = &state.results.server;
    if state.is_predicting() {
        return empty_state("Choose an answer in the lesson to see what the server does.");
    }
    if let Some(refusal) = &server.refusal {
        return html! {
            <div class="callouts refusal">
                {callout(Outcome::Refused, refusal)}
                <p class="hint">{"These are kube-apiserver's own words. Change the flags above, or start again without any."}</p>
                <button type="button" class="button" onclick={dispatch.on_click(Action::ClearFlags)}>
                    {"Clear the flags"}
                </button>
            </div>
        };
    }
    let is_idle = state.results.steps.get(state.chosen_step()).is_some_and(|step| step.is_idle);
    html! {
        <>
            <div class="callouts">
                if is_idle {
                    {callout(Outcome::NotChecked, "This step does nothing. Only takes names such as web, deploy/web or #2, and every step but apply needs a stored object.")}
                }
                for warning in &server.warnings {
                    {callout(Outcome::Warned, &format!("Server log: {warning}"))}
                }
            </div>
            {comparison::section(state, dispatch)}
            {match state.view {
                View::Object => object_view(state, dispatch),
                View::Discovery => discovery_view(state, dispatch),
                View::OpenApi => schema_view(state, dispatch),
                View::Releases => releases_view(state, dispatch),
                View::Kubectl => html! { <TerminalView {state} /> },
            }}
        </>
    }
}
