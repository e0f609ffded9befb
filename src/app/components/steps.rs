//! The Steps bar: what happens to the storage in order, and what it holds after the chosen step.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::steps::{Step, StoredObject};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::widgets::{Choice, FlagText, Popover, Select, checkbox, hint, notes, symbol, text_field};
use super::{Dispatch, edit};
use crate::bindings;
use crate::model::{Action, Menu, PlanOptions, State, StepAction, View};

pub fn steps_bar(state: &State, dispatch: &Dispatch) -> Html {
    let (steps, chosen) = (state.workspace.scenario.steps(), state.chosen_step());
    let plan = Action::SetPlanOptions(PlanOptions { shown: true, ..state.plan.clone() });
    let scrub = dispatch.with(|event: InputEvent| {
        let number = event.target_unchecked_into::<HtmlInputElement>().value().parse().unwrap_or(1_usize);
        Action::Steps(StepAction::Choose(number.saturating_sub(1)))
    });
    html! {
        <section class="steps" aria-label="Steps">
            <div class="bar">
                <h2>{"Steps"}</h2>
                <Row {chosen} count={steps.len()}>{for steps.iter().enumerate().map(|(index, step)| chip(state, index, step, dispatch))}</Row>
                <Popover label="Add a step" class="menu upward" menu={Menu::AddStep} shown={state.menu.clone()}>
                    {for Step::templates(&state.setup()).into_iter().map(|step| template(step, dispatch))}
                </Popover>
                if steps.len() > 1 {
                    <input type="range" class="scrub" aria-label="Step" min="1" max={steps.len().to_string()}
                        value={(chosen + 1).to_string()} aria-valuetext={steps.get(chosen).map(Step::title)} oninput={scrub} />
                    {dispatch.named_button("button quiet", "Remove all", "Remove all steps".into(), Some(Action::Steps(StepAction::Clear)))}
                }
                {dispatch.button("button quiet plan", "Plan an upgrade", plan)}
            </div>
            if let Some(step) = state.workspace.scenario.steps.get(chosen) {
                <div class="step-detail">
                    {step_form(state, step, dispatch)}
                    {(!state.is_predicting()).then(|| storage(&state.results.storage, dispatch))}
                </div>
            }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct RowProps {
    chosen: usize,
    count: usize,
    children: Html,
}

/// One line however many steps there are, scrolled to the chosen one.
#[component]
fn Row(RowProps { chosen, count, children }: &RowProps) -> Html {
    let list = use_node_ref();
    use_effect_with((*chosen, *count, list.clone()), |(.., list)| {
        let current =
            list.cast::<web_sys::Element>().and_then(|list| list.query_selector("[aria-current]").ok()?);
        current.iter().for_each(bindings::reveal_in_row);
    });
    html! { <ol ref={list}>{children.clone()}</ol> }
}

fn chip(state: &State, index: usize, step: &Step, dispatch: &Dispatch) -> Html {
    let title = step.title();
    let summary = state.results.steps.get(index).filter(|summary| summary.title == title);
    html! {
        <li>
            <button type="button" aria-current={(index == state.chosen_step()).then_some("step")}
                title={summary.map(|summary| summary.verdict.clone())}
                onclick={dispatch.on_click(Action::Steps(StepAction::Choose(index)))}>
                <span class="number">{index + 1}</span>{" "}{title}
                {symbol(summary.map_or(Outcome::NotChecked, |summary| summary.outcome.into()))}
                <span class="unseen">{summary.map(|summary| [": ", summary.outcome.word()].concat())}</span>
            </button>
        </li>
    }
}

fn meaning(step: &Step) -> &'static str {
    match step {
        Step::Apply { .. } => "Create or update the manifest's objects",
        Step::Get { .. } => "Read them back",
        Step::Patch { .. } => "Change a part of each",
        Step::Restart(_) => "Another binary or other flags, on the same storage",
        Step::Migrate { .. } => "Get and put each, to store it in the current version",
        Step::Put { .. } => "Write back what the last get read",
    }
}

fn template(step: Step, dispatch: &Dispatch) -> Html {
    let (verb, meaning) = (step.verb(), meaning(&step));
    html! {
        <div class="item template">
            {dispatch.button("verb", verb, Action::Steps(StepAction::Add(step)))}
            {hint(meaning)}
        </div>
    }
}

fn step_form(state: &State, step: &Step, dispatch: &Dispatch) -> Html {
    let (chosen, count) = (state.chosen_step(), state.workspace.scenario.steps().len());
    let set = dispatch.with(|step| Action::Steps(StepAction::Set(step)));
    let set_only = edit(&set, step, |step, text| *step.only_mut().unwrap_or(&mut String::new()) = text);
    let set_detail = edit(&set, step, |step, text| {
        if let Step::Get { api_version: detail, .. } | Step::Patch { patch: detail, .. } = step {
            *detail = text;
        }
    });
    let tool = |label, name: &str, action: Option<StepAction>| {
        dispatch.named_button("tool", label, name.into(), action.map(Action::Steps))
    };
    let summary = state.results.steps.get(chosen);
    html! {
        <div class="step-form">
            <div class="bar">
                if let Step::Restart(_) = step {
                    {hint("The controls at the top set the server that starts here.")}
                } else {
                    {text_field("Only", "every object", step.only(), set_only)}
                }
                if let Step::Get { api_version, .. } = step {
                    {text_field("In version", "as in the manifest", api_version, set_detail.clone())}
                }
                {ownership_fields(step, &set)}
                <div class="tools">
                    {tool("←", "Move the step earlier", chosen.checked_sub(1).map(StepAction::MoveTo))}
                    {tool("→", "Move the step later", (chosen + 1 < count).then_some(StepAction::MoveTo(chosen + 1)))}
                    {tool("×", "Remove the step", (count > 1).then_some(StepAction::Remove))}
                </div>
            </div>
            if let Step::Patch { patch, .. } = step {
                <FlagText label="Patch" value={patch.clone()} tidy={|text: AttrValue| text.to_string()} oninput={set_detail} />
            }
            // The Object view says the same of its object.
            if let Some(summary) = summary.filter(|_| state.view != View::Object || state.results.objects.len() > 1) {
                {notes(Outcome::NotChecked, &summary.notes)}
            }
        </div>
    }
}

fn ownership_fields(step: &Step, set: &Callback<Step>) -> Html {
    let (Step::Apply { manager, .. } | Step::Put { manager, .. } | Step::Patch { manager, .. }) = step else {
        return Html::default();
    };
    let set_manager = edit(set, step, |step, text| {
        if let Step::Apply { manager, .. } | Step::Put { manager, .. } | Step::Patch { manager, .. } = step {
            *manager = text;
        }
    });
    let set_force = edit(set, step, |step, is_on| {
        if let Step::Apply { force, .. } = step {
            *force = is_on;
        }
    });
    let set_subresource = edit(set, step, |step, name| {
        if let Step::Patch { subresource, .. } = step {
            *subresource = name;
        }
    });
    html! {
        <>
            {text_field("Manager", "the client", manager, set_manager)}
            if let Step::Apply { server_side: true, force, .. } = step {
                {checkbox("Force conflicts", *force, set_force, false)}
            }
            if let Step::Patch { subresource, .. } = step {
                <Select id="subresource" label="Subresource" value={subresource.clone()} onchange={set_subresource}
                    choices={vec![Choice::new("", "none"), Choice::plain("scale"), Choice::plain("status")]} />
            }
        </>
    }
}

fn storage(stored: &[StoredObject], dispatch: &Dispatch) -> Html {
    let entry = |object: &StoredObject| {
        html! {
            <li>
                {symbol(object.outcome.into())}
                {dispatch.button("name", &object.name, Action::SelectObject(object.object))}
                <span class="hint">
                    {"stored as "}<code>{&object.stored_as}</code>{", resourceVersion "}{&object.resource_version}
                </span>
                <span>{object.note.clone()}</span>
            </li>
        }
    };
    html! {
        <ul class="storage" aria-label="Storage">
            {for stored.iter().map(entry)}
            if stored.is_empty() {
                <li class="hint">{"Nothing is stored."}</li>
            }
        </ul>
    }
}
