//! The answer: the verdict, what the server says about its flags, and the chosen view.

use yew::prelude::*;

use super::discovery::DiscoveryView;
use super::object::ObjectView;
use super::releases::ReleasesView;
use super::schema::SchemaView;
use super::terminal::TerminalView;
use super::widgets::{Callout, empty_state, symbol, tone_class};
use super::{StateProps, comparison, use_dispatch};
use crate::scenario::Flags;
use crate::scenario::steps::Step;
use crate::ui::model::verdict::{Tone, Verdict};
use crate::ui::model::{Action, Progress, View};

#[component]
pub fn VerdictBar(StateProps { state }: &StateProps) -> Html {
    let verdict = match (&state.progress, &state.results.verdict) {
        (Progress::Answered, Some(verdict)) => verdict.clone(),
        (Progress::DownloadFailed(_), _) => Verdict::plain(Tone::Neutral, "No result: a download failed"),
        (Progress::Restarted(_), _) => Verdict::plain(Tone::Neutral, "No result: the engine stopped"),
        _ if state.view == View::Releases => Verdict::plain(Tone::Neutral, "Loading the releases…"),
        _ => Verdict::plain(Tone::Neutral, format!("Loading Kubernetes {}…", state.setup().release)),
    };
    html! {
        <div class={classes!("verdict", tone_class(verdict.tone))} role="status">
            {symbol(verdict.tone)}
            <p>
                if let Some(step) = state.scenario.steps.get(state.chosen_step()) {
                    <span class="hint">{step_heading(state.chosen_step(), step)}</span>
                }
                <strong>{&verdict.headline}</strong>
                for detail in &verdict.details {
                    <span>{format!(" · {detail}")}</span>
                }
            </p>
        </div>
    }
}

fn step_heading(index: usize, step: &Step) -> String {
    // A restart has no reply of its own.
    let read = if matches!(step, Step::Restart(_)) { ", then a read" } else { "" };
    format!("Step {}, {}{read}: ", index + 1, step.verb())
}

#[component]
pub fn ViewPane(StateProps { state }: &StateProps) -> Html {
    let dispatch = use_dispatch();
    let server = &state.results.server;
    if state.is_predicting() {
        return empty_state("Choose an answer in the lesson to see what the server does.");
    }
    if let Some(refusal) = &server.refusal {
        return html! {
            <div class="callouts refusal">
                <Callout tone={Tone::Error} message={refusal.clone()} />
                <p class="hint">{"These are kube-apiserver's own words. Change the flags above, or start again without any."}</p>
                <button type="button" class="button" onclick={dispatch.on_click(Action::SetFlags(Flags::default()))}>
                    {"Clear the flags"}
                </button>
            </div>
        };
    }
    html! {
        <>
            <div class="callouts">
                for warning in &server.warnings {
                    <Callout tone={Tone::Warning} message={format!("Server log: {warning}")} />
                }
            </div>
            {comparison::section(state, &dispatch)}
            {match state.view {
                View::Object => html! { <ObjectView {state} /> },
                View::Discovery => html! { <DiscoveryView {state} /> },
                View::OpenApi => html! { <SchemaView {state} /> },
                View::Releases => html! { <ReleasesView {state} /> },
                View::Kubectl => html! { <TerminalView {state} /> },
            }}
        </>
    }
}
