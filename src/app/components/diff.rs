//! An object as YAML, with each change marked and explained.

use kubecompat_scenario::report::{DiffLine, Mark};
use yew::prelude::*;

use super::widgets::{RemedyButton, wrapping};
use super::{Dispatch, use_dispatch};
use crate::model::Action;
use crate::model::folding::{self, Run};

/// Even an object that is shown whole folds after this many lines, to keep typing quick.
const WHOLE_LINES: usize = 300;
/// A field's name stays on one line. What is longer is some other text.
const LONGEST_KEY: usize = 56;

#[derive(PartialEq, Properties)]
pub struct DiffProps {
    pub lines: Vec<DiffLine>,
    /// Show unchanged lines too.
    pub whole: bool,
    /// Fold all but what the server lost.
    #[prop_or_default]
    pub losses_only: bool,
}

#[component]
pub fn Diff(DiffProps { lines, whole, losses_only }: &DiffProps) -> Html {
    let dispatch = use_dispatch();
    // The first line of each fold that the user has opened.
    let opened = use_state(Vec::<usize>::new);
    let run = |Run { lines: range, folded }| {
        if folded && !opened.contains(&range.start) {
            let opened = opened.clone();
            let start = range.start;
            html! {
                <button type="button" class="fold" onclick={move |_| opened.set([&opened[..], &[start]].concat())}>
                    {format!("Show {} {} lines", range.len(), if *losses_only { "other" } else { "unchanged" })}
                </button>
            }
        } else {
            lines.get(range).unwrap_or_default().iter().map(|one| line(one, &dispatch)).collect()
        }
    };
    let runs = folding::runs(lines, if *whole { WHOLE_LINES } else { 0 }, *losses_only);
    html! { <div class="diff">{for runs.into_iter().map(run)}</div> }
}

fn line(line: &DiffLine, dispatch: &Dispatch) -> Html {
    let (class, sign) = match line.mark {
        Mark::Same => ("same", " "),
        Mark::Added => ("added", "+"),
        Mark::Removed => ("removed", "−"),
    };
    // The indentation is a column of its own, so that a long value wraps beneath itself.
    let text = line.text.trim_start_matches(' ');
    let indent = " ".repeat(line.text.len() - text.len());
    let (key, value) = text
        .split_at_checked(text.find(": ").map_or(0, |end| end + 1))
        .filter(|(key, _)| key.len() < LONGEST_KEY)
        .unwrap_or(("", text));
    let (key, value) =
        if value.ends_with(':') && value.len() < LONGEST_KEY { (text, "") } else { (key, value) };
    html! {
        <div class={classes!("diff-line", class, line.lost.then_some("lost"))}>
            <code><span class="sign">{sign}</span><span class="indent">{indent}</span><span class="text"><span class="key">{key}</span>{wrapping(value)}</span></code>
            if let Some(reason) = &line.reason {
                <div class="reason">
                    <span>
                        {wrapping(reason)}
                        if let (true, Some(location)) = (line.lost, line.location) {
                            {" "}
                            <button type="button" class="link" onclick={dispatch.on_click(Action::JumpTo(location))}>
                                {format!("Line {}", location.line)}
                            </button>
                        }
                    </span>
                    <RemedyButton remedy={line.remedy.clone()} />
                </div>
            }
        </div>
    }
}
