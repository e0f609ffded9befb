//! How the running server, B, differs from the pinned one, A.

use kubecompat_scenario::compare::{Comparison, Difference};
use kubecompat_scenario::report::Mark;
use yew::prelude::*;

use super::Dispatch;
use super::diff::Diff;
use super::widgets::{badge, hint};
use crate::model::{Action, State};

pub fn section(state: &State, dispatch: &Dispatch) -> Html {
    let (Some(pinned), Some(comparison)) = (&state.workspace.scenario.pinned, &state.results.comparison)
    else {
        return Html::default();
    };
    let Comparison { a, b, summary, rows, lines } = &**comparison;
    let is_changed = lines.iter().any(|line| line.mark != Mark::Same);
    html! {
        <section class="card comparison" aria-label="Comparison">
            <div class="bar">
                <p>{badge("", "A")}{" "}{a}{" → "}{badge("accent", "B")}{" "}{b}</p>
                {dispatch.button("button quiet", "Swap A and B", Action::SwapCompared)}
            </div>
            if *pinned == state.setup() {
                {hint("This server is pinned as A. Change the controls to see how B differs.")}
            } else {
                <p class="outcome">{summary}</p>
            }
            if !rows.is_empty() {
                <div class="scroller" tabindex="0" role="group" aria-label="Differences">
                    <table>
                        <thead>
                            <tr>
                                for title in ["What differs", "A", "B"] {
                                    <th scope="col">{title}</th>
                                }
                            </tr>
                        </thead>
                        <tbody>{for rows.iter().map(row)}</tbody>
                    </table>
                </div>
            }
            if is_changed {
                <Diff lines={lines.clone()} whole=false />
            }
        </section>
    }
}

fn row(difference: &Difference) -> Html {
    let (class, sign) = match difference.mark {
        Mark::Same => ("tone-warning", "~"),
        Mark::Added => ("tone-good", "+"),
        Mark::Removed => ("tone-error", "−"),
    };
    html! {
        <tr {class}>
            <th scope="row"><span class="sign">{sign}</span><code>{&difference.name}</code></th>
            <td>{&difference.a}</td>
            <td>{&difference.b}</td>
        </tr>
    }
}
