//! The stored object, read back in one API version or two.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::{DiffLine, Mark, ObjectPanel, Reading};
use yew::prelude::*;

use crate::components::Dispatch;
use crate::components::diff::Diff;
use crate::components::widgets::{Choice, CopyButton, Select, callout, command_line};
use crate::model::Action;

pub fn pickers(panel: &ObjectPanel, reading: bool, dispatch: &Dispatch) -> Html {
    let mut read = panel.readings.iter().filter(|_| reading).map(|reading| reading.api_version.clone());
    let (first, second) = (read.next().unwrap_or_default(), read.next().unwrap_or_default());
    let choices = |none: &str, except: &str| -> Vec<Choice> {
        let choice = |version: &String| {
            let mark = if panel.stored_as.as_ref() == Some(version) { " (storage)" } else { "" };
            Choice::new(version, [version, mark].concat())
        };
        let versions = panel.versions.iter().filter(|version| *version != except).map(choice);
        [Choice::new("", none)].into_iter().chain(versions).collect()
    };
    let pick_first = {
        let second = second.clone();
        dispatch.with(move |first| read_as(first, second.clone()))
    };
    let pick_second = {
        let first = first.clone();
        dispatch.with(move |second| read_as(first.clone(), second))
    };
    html! {
        <>
            if !panel.versions.is_empty() {
                <Select id="read-as" label="Read as" choices={choices("version…", "")} value={first.clone()} onchange={pick_first} />
            }
            if reading && panel.versions.len() > 1 {
                <Select id="beside" label="Beside" choices={choices("nothing", &first)} value={second} onchange={pick_second} />
            }
        </>
    }
}

fn read_as(first: String, second: String) -> Action {
    let count = if first.is_empty() {
        0
    } else if second.is_empty() || second == first {
        1
    } else {
        2
    };
    Action::ReadAs([first, second].into_iter().take(count).collect())
}

pub fn side_by_side(readings: &[Reading]) -> Html {
    html! { <div class="readings">{for readings.iter().map(|one| reading(one, readings.len() > 1))}</div> }
}

fn reading(reading: &Reading, is_paired: bool) -> Html {
    let is_returned = |line: &&DiffLine| line.mark != Mark::Removed;
    let yaml: String = reading.lines.iter().filter(is_returned).flat_map(|line| [&line.text, "\n"]).collect();
    // Beside another version, each column shows only its own form.
    let lines: Vec<_> =
        reading.lines.iter().filter(|line| !is_paired || is_returned(line) || line.lost).cloned().collect();
    html! {
        <section class="card" aria-label={format!("Object in {}", reading.api_version)}>
            <div class="card-head">
                <code>{&reading.api_version}</code>
                <CopyButton text={yaml} what={format!("the object in {}", reading.api_version)} />
            </div>
            for warning in &reading.warnings {
                {callout(Outcome::Warned, warning)}
            }
            <Diff {lines} whole=true />
            {command_line(&reading.command)}
        </section>
    }
}
