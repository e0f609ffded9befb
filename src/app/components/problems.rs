//! The list below the editor. Each entry leads to its line.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::{Diagnostic, Outcome, Severity};
use yew::prelude::*;

use super::use_dispatch;
use super::widgets::{RemedyButton, outcome_class, symbol, wrapping};
use crate::model::Action;

/// More would only slow typing down. The editor underlines them all.
const MOST_LISTED: usize = 200;

#[derive(PartialEq, Properties)]
pub struct ProblemsProps {
    pub problems: Rc<Vec<Diagnostic>>,
    /// The schema file that they are in, if they are not in the manifest.
    #[prop_or_default]
    pub file: Option<usize>,
}

#[component]
pub fn Problems(ProblemsProps { problems, file }: &ProblemsProps) -> Html {
    let dispatch = use_dispatch();
    let entry = |problem: &Diagnostic| {
        let outcome = Outcome::from(problem.severity);
        let word = match problem.severity {
            Severity::Warning => "Warning: ",
            // Its message says so.
            Severity::Dropped => "",
            Severity::Error => "Error: ",
        };
        let jump =
            file.map_or(Action::JumpTo(problem.location), |file| Action::JumpToFile(file, problem.location));
        html! {
            <li class={outcome_class(outcome)}>
                <button type="button" class="problem" onclick={dispatch.on_click(jump)}>
                    {symbol(outcome)}
                    <span class="message"><strong>{word}</strong>{wrapping(&problem.message)}</span>
                    <span class="line">{format!("Line {}", problem.location.line)}</span>
                </button>
                <RemedyButton remedy={problem.fix.clone()} />
            </li>
        }
    };
    html! {
        <section class="problems" aria-label={if file.is_some() { "Problems of the file" } else { "Problems" }}>
            <h2>{"Problems "}<span class="badge">{problems.len()}</span></h2>
            <ul>
                {for problems.iter().take(MOST_LISTED).map(entry)}
                if problems.len() > MOST_LISTED {
                    <li class="hint">{format!("{} more are underlined in the editor.", problems.len() - MOST_LISTED)}</li>
                }
            </ul>
        </section>
    }
}
