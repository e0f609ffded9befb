//! The value of each expression of the admission policies that met the object.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::{ExpressionRow, PolicyView};
use yew::prelude::*;

use crate::components::widgets::symbol;

pub fn list(policies: &[PolicyView]) -> Html {
    let row = |ExpressionRow { place, source, value, outcome }: &ExpressionRow| {
        html! {
            <li>
                {symbol(*outcome)}
                <span class="hint">{place}</span>
                <code>{source}</code>
                <samp>{value}</samp>
            </li>
        }
    };
    let policy = |PolicyView { title, rows }: &PolicyView| {
        html! {
            <details class="card policy" open={policies.len() == 1 || rows.iter().any(|row| row.outcome != Outcome::Accepted)}>
                <summary>{title}</summary>
                <ul>{for rows.iter().map(row)}</ul>
            </details>
        }
    };
    policies.iter().map(policy).collect()
}
