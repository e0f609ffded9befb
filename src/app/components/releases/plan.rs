//! The stages of an upgrade or a rollback, and what each does to the manifest's objects.

use kubecompat_scenario::releases::{PlanFinding, PlanPanel, PlanStage};
use yew::prelude::*;

use crate::components::widgets::{Choice, Select, badge, hint, symbol, wrapping};
use crate::components::{Dispatch, edit};
use crate::model::{Action, PlanOptions, State, StepAction};

pub fn planner(state: &State, dispatch: &Dispatch) -> Html {
    let (query, set) = (state.plan_query(), dispatch.with(Action::SetPlanOptions));
    let choice = |minor: &String| {
        let is_preview = state.release(minor).is_some_and(|release| release.preview);
        Choice::new(minor, [minor.as_str(), if is_preview { " (preview)" } else { "" }].concat())
    };
    let choices: Vec<_> = state.minors().iter().map(choice).collect();
    let reversed = PlanOptions { shown: true, from: Some(query.to.clone()), to: Some(query.from.clone()) };
    let panel = state.results.plan.as_deref();
    html! {
        <>
            <div class="bar">
                <Select id="plan-from" label="From" choices={choices.clone()} value={query.from}
                    onchange={edit(&set, &state.plan, |plan, version| plan.from = Some(version))} />
                <Select id="plan-to" label="To" {choices} value={query.to}
                    onchange={edit(&set, &state.plan, |plan, version| plan.to = Some(version))} />
                {dispatch.button("button", "Reverse", Action::SetPlanOptions(reversed))}
                {for panel.and_then(run).map(|action| dispatch.button("button primary last", "Rehearse as steps", action))}
            </div>
            if let Some(panel) = panel {
                <p class="plan-summary">{&panel.summary}</p>
                <ol class="plan-stages" aria-label="Plan">
                    {for panel.stages.iter().enumerate().map(|(index, one)| stage(one, panel.last_safe == Some(index)))}
                </ol>
                {for panel.caveats.iter().map(|caveat| hint(caveat))}
            }
        </>
    }
}

fn run(panel: &PlanPanel) -> Option<Action> {
    let first =
        panel.stages.iter().find_map(|stage| stage.setup.clone()).filter(|_| !panel.steps.is_empty())?;
    Some(Action::Steps(StepAction::Rehearse(first, panel.steps.clone())))
}

fn stage(stage: &PlanStage, is_last_safe: bool) -> Html {
    let finding = |finding: &PlanFinding| {
        html! {
            <p class="note-line">
                {symbol(finding.outcome.into())}
                <span><strong>{&finding.topic}</strong>{": "}{wrapping(&finding.message)}</span>
            </p>
        }
    };
    html! {
        <li class={stage.setup.is_none().then_some("uncovered")}>
            <h2>{&stage.title}{" "}{is_last_safe.then(|| badge("tone-good", "last safe rollback"))}</h2>
            {for stage.findings.iter().map(finding)}
        </li>
    }
}
