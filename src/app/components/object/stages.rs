//! The stages of the write pipeline.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::StageView;
use yew::prelude::*;

use crate::components::Dispatch;
use crate::components::diff::Diff;
use crate::components::widgets::symbol;
use crate::model::{Action, ObjectFocus};

/// The stage that the user picked, else the one that lost a field to a gate, lost any, or changed most.
pub fn shown<'a>(stages: &'a [StageView], focus: &ObjectFocus) -> Option<&'a StageView> {
    stages.iter().max_by_key(|stage| {
        let is_picked = matches!(focus, ObjectFocus::Stage(name) if *name == stage.name);
        let has_remedy = stage.lines.iter().any(|line| line.remedy.is_some());
        (is_picked, has_remedy, loses(stage), stage.added + stage.removed)
    })
}

fn loses(stage: &StageView) -> bool {
    stage.lines.iter().any(|line| line.lost)
}

pub fn stepper(stages: &[StageView], shown: Option<&StageView>, dispatch: &Dispatch) -> Html {
    let step = |stage: &StageView| {
        let is_shown = shown.is_some_and(|shown| shown.name == stage.name);
        html! {
            <li>
                <button type="button" aria-current={is_shown.then_some("step")}
                    onclick={dispatch.on_click(Action::FocusObject(ObjectFocus::Stage(stage.name.clone())))}>
                    <span class="name">{&stage.name}</span>
                    <span class="tally">
                        if stage.added > 0 {
                            <span class="added">{format!(" +{}", stage.added)}</span>
                        }
                        if stage.removed > 0 {
                            <span class="removed">{format!(" −{}", stage.removed)}</span>
                        }
                        if loses(stage) {
                            <span class="lost">{symbol(Outcome::Dropped)}{" lost"}</span>
                        }
                    </span>
                </button>
            </li>
        }
    };
    html! {
        if !stages.is_empty() {
            <ol class="stepper" aria-label="Stages">{for stages.iter().map(step)}</ol>
        }
    }
}

/// Until the user picks a stage, it leads with what was lost.
pub fn changes(stage: &StageView, object: usize, is_picked: bool) -> Html {
    // A stage without changes has nothing to fold around.
    let whole = stage.added + stage.removed == 0;
    html! {
        <>
            <section class="card" key={format!("{object} {}", stage.name)} aria-label={format!("{} object", stage.name)}>
                <Diff lines={stage.lines.clone()} {whole} losses_only={!is_picked && loses(stage)} />
            </section>
        </>
    }
}
