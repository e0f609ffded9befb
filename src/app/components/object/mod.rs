//! The Object view: what the server does with one object of the manifest.

mod annotations;
mod owners;
mod policies;
mod readings;
mod stages;

use std::rc::Rc;

use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Remedy, Severity};
use kubecompat_scenario::look::OWNERS;
use kubecompat_scenario::report::{ObjectPanel, ObjectSummary};
use kubecompat_scenario::steps::Step;
use yew::prelude::*;

use super::raw::RawJson;
use super::terminal::client_picker;
use super::widgets::{
    Choice, RemedyButton, Select, callout, callout_with, command_line, empty_state, hint, not_modelled, note,
    notes, symbol, toggle,
};
use super::{Dispatch, history, use_dispatch};
use crate::bindings;
use crate::model::verdict::Headline;
use crate::model::{Action, ObjectFocus, Results, State, StepAction};

/// Under a refusal. The list of problems has them all.
const MOST_CAUSES: usize = 5;
const MOST_MENDS: usize = 6;

pub fn object_view(state: &State, dispatch: &Dispatch) -> Html {
    let results = &state.results;
    let Some(panel) = &results.object else {
        return match (&results.syntax_error, &results.verdict) {
            (Some(error), _) => empty_state(&error.message),
            (None, Some(_)) if results.objects.is_empty() => {
                empty_state("Paste a manifest in the editor to see what the server does with it.")
            }
            _ => Html::default(),
        };
    };
    html! {
        <>
            if results.objects.len() > 1 {
                <ObjectList objects={results.objects.clone()} selected={panel.object}
                    left_out={results.steps.get(state.chosen_step()).map(|step| step.left_out.clone()).unwrap_or_default()} />
            }
            {messages(results, panel)}
            {owners::conflicts(&panel.conflicts)}
            {history::of_object(panel, state.workspace.scenario.steps.is_empty(), dispatch)}
            if !panel.notes.is_empty() {
                <div class="card notes">{notes(Outcome::NotChecked, &panel.notes)}</div>
            }
            {annotations::list(&panel.annotations, dispatch)}
            {policies::list(&panel.policies)}
            {result(panel, state, dispatch)}
            <div class="small-print">{hint(&panel.sender)}{not_modelled("Not modelled: ", &panel.not_modelled)}</div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ObjectListProps {
    objects: Rc<Vec<ObjectSummary>>,
    selected: usize,
    /// Those that the step is not about.
    left_out: Vec<usize>,
}

#[component]
fn ObjectList(ObjectListProps { objects, selected, left_out }: &ObjectListProps) -> Html {
    let dispatch = use_dispatch();
    let list = use_node_ref();
    use_effect_with((*selected, list.clone()), |(_, list)| {
        let current =
            list.cast::<web_sys::Element>().and_then(|list| list.query_selector("[aria-current]").ok()?);
        current.iter().for_each(|current| bindings::reveal(current, "nearest"));
    });
    let entry = |(index, object): (usize, &ObjectSummary)| {
        let Headline { outcome, text: headline, details } = if left_out.contains(&index) {
            Headline::plain(Outcome::NotChecked, "Not in this step")
        } else {
            Headline::of_object(object)
        };
        html! {
            <li>
                <button type="button" aria-current={(index == *selected).then_some("true")}
                    onclick={dispatch.on_click(Action::SelectObject(index))}>
                    {symbol(outcome)}
                    <span class="name" title={object.api_version.clone()}><strong>{&object.kind}</strong>{" "}{&object.name}</span>
                    <span class="outcome">{[vec![headline], details].concat().join(" · ")}</span>
                </button>
            </li>
        }
    };
    html! { <ul class="objects" aria-label="Objects" ref={list}>{for objects.iter().enumerate().map(entry)}</ul> }
}

/// The server's refusal and warnings, and the fields that it drops.
fn messages(results: &Results, panel: &ObjectPanel) -> Html {
    let problems = || {
        results
            .problems
            .iter()
            .filter(|problem| problem.object == Some(panel.object) && problem.code != Code::FieldConflict)
    };
    let is_unknown =
        results.objects.get(panel.object).is_some_and(|object| object.outcome == Outcome::NotChecked);
    let outcome = if is_unknown { Outcome::NotChecked } else { Outcome::Refused };
    let with_remedy = |outcome, message, remedy: Option<Remedy>| {
        callout_with(outcome, message, html! { <RemedyButton {remedy} /> })
    };
    let is_error = |problem: &&Diagnostic| problem.severity == Severity::Error;
    let is_untold = |problem: &&Diagnostic| {
        !panel.notes.contains(&problem.message)
            && panel.refusal.as_ref().is_none_or(|refusal| !is_error(problem) && *refusal != problem.message)
    };
    // Such as a likely cause, or "did you mean".
    let says_more = |problem: &&Diagnostic| {
        let is_repeated = matches!(problem.code, Code::PodSecurity | Code::AdmissionRefused);
        is_error(problem)
            && !is_repeated
            && panel.refusal.as_ref().is_some_and(|refusal| !refusal.contains(&problem.message))
    };
    // A standard has many faults in one message, each with its own mend.
    let mut mends: Vec<Remedy> = Vec::new();
    for fix in problems()
        .filter(|problem| is_error(problem) && panel.refusal.is_some())
        .filter_map(|problem| problem.fix.clone())
    {
        mends.extend((!mends.contains(&fix) && mends.len() < MOST_MENDS).then_some(fix));
    }
    html! {
        <div class="callouts">
            if let Some(refusal) = &panel.refusal {
                if mends.len() > 1 {
                    {callout(outcome, refusal)}
                    <div class="bar mends">{for mends.into_iter().map(|remedy| html! { <RemedyButton remedy={Some(remedy)} /> })}</div>
                } else {
                    {with_remedy(outcome, refusal, mends.pop())}
                }
            }
            for problem in problems().filter(says_more).take(MOST_CAUSES) {
                {note(Outcome::NotChecked, &problem.message)}
            }
            for problem in problems().filter(is_untold) {
                {with_remedy(problem.severity.into(), &problem.message, problem.fix.clone())}
            }
        </div>
    }
}

fn sender_picker(state: &State, dispatch: &Dispatch) -> Html {
    const SENDERS: [&str; 3] = ["raw HTTP", "kubectl", "server-side apply"];
    let [raw, by_kubectl, on_server] = SENDERS;
    let Some(Step::Apply { server_side, .. }) = state.workspace.scenario.steps().get(state.chosen_step())
    else {
        return Html::default();
    };
    let kubectl = &state.workspace.scenario.kubectl;
    let value = if *server_side {
        on_server
    } else if kubectl.sends {
        by_kubectl
    } else {
        raw
    };
    let pick = dispatch.with(move |sender: String| {
        Action::Steps(if sender == on_server {
            StepAction::SendServerSide
        } else {
            StepAction::SendByKubectl(sender == by_kubectl)
        })
    });
    html! {
        <>
            <Select id="sender" label="Send as" choices={SENDERS.map(Choice::plain).to_vec()} {value} onchange={pick} />
            if value == by_kubectl {
                {client_picker(kubectl, &dispatch.with(Action::SetKubectl))}
            }
        </>
    }
}

fn result(panel: &Rc<ObjectPanel>, state: &State, dispatch: &Dispatch) -> Html {
    let (focus, sender) = (&state.object_focus, sender_picker(state, dispatch));
    let shows_reply = *focus == ObjectFocus::Reply && !panel.reply.is_empty();
    let is_reading = !state.read_as.is_empty() && !panel.readings.is_empty();
    let is_stage_picked = matches!(focus, ObjectFocus::Stage(_));
    // Unasked, they come only with a manifest that has managedFields.
    let owners = panel
        .owners
        .as_ref()
        .filter(|_| focus.is_owners() || (*focus == ObjectFocus::Automatic && !is_reading));
    let stage = stages::shown(&panel.stages, focus)
        .filter(|_| !shows_reply && owners.is_none() && (is_stage_picked || !is_reading));
    let toggle_owners = Action::FocusObject(match owners {
        None => ObjectFocus::Stage(OWNERS.into()),
        Some(_) if focus.is_owners() => ObjectFocus::Automatic,
        Some(_) => ObjectFocus::Stage("Sent".into()),
    });
    let toggle_reply =
        Action::FocusObject(if shows_reply { ObjectFocus::Automatic } else { ObjectFocus::Reply });
    html! {
        <>
            <div class="bar">
                <div class="sender">{sender}</div>
                if !panel.reply.is_empty() {
                    {readings::pickers(panel, is_reading, dispatch)}
                    {toggle(OWNERS, owners.is_some(), dispatch.on_click(toggle_owners))}
                    {toggle("Raw reply", shows_reply, dispatch.on_click(toggle_reply))}
                }
            </div>
            if owners.is_none() {
                {stages::stepper(&panel.stages, stage, dispatch)}
            }
            if let Some(stage) = stage {
                <p class="summary">{&stage.summary}</p>
            }
            if shows_reply {
                <RawJson title={panel.request.clone()} file_name="reply.json" body={panel.reply.clone()} />
            } else if let Some(shown) = owners {
                {owners::view(shown)}
            } else if let Some(stage) = stage {
                {stages::changes(stage, panel.object, is_stage_picked)}
            }
            if is_reading && !shows_reply && owners.is_none() {
                {readings::side_by_side(&panel.readings)}
            } else {
                {command_line(&panel.command)}
            }
        </>
    }
}
