//! The kubectl view: a prompt, and under each command the requests that it made and why.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::offered;
use kubecompat_scenario::terminal::{Kubectl, TerminalEntry};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::widgets::{Choice, CopyButton, Select, badge, button, checkbox, focus, hint, notes};
use super::{StateProps, edit, use_dispatch};
use crate::bindings;
use crate::model::Action;

/// A longer list of requests, as old servers need for discovery, starts closed.
const MOST_REQUESTS_SHOWN: usize = 8;

pub fn client_picker(kubectl: &Kubectl, set: &Callback<Kubectl>) -> Html {
    let choices: Vec<_> = offered::clients().into_iter().map(Choice::plain).collect();
    html! {
        <Select id="client" label="Client version" {choices} value={kubectl.client().to_owned()}
            onchange={edit(set, kubectl, |kubectl, version| kubectl.version = version)} />
    }
}

#[component]
pub fn TerminalView(StateProps { state }: &StateProps) -> Html {
    let dispatch = &use_dispatch();
    let (kubectl, panel) =
        (&state.workspace.scenario.kubectl, state.results.terminal.clone().unwrap_or_default());
    let set = dispatch.with(Action::SetKubectl);
    let run = edit(&set, kubectl, |kubectl, command| kubectl.commands.push(command));
    let prompt = use_node_ref();
    // How far the arrow keys have gone back, and what was typed before they did.
    let recall = use_mut_ref(|| (0_usize, String::new()));

    let (input, count) = (prompt.clone(), panel.entries.len());
    use_effect_with(count, move |_| {
        let typing =
            input.cast().filter(|input| gloo::utils::document().active_element().as_ref() == Some(input));
        typing.iter().for_each(|input| bindings::reveal(input, "nearest"));
    });
    let onkeydown = {
        let (run, history) = (run.clone(), kubectl.commands.clone());
        move |event: KeyboardEvent| on_key(&event, &history, &mut recall.borrow_mut(), &run)
    };
    let suggestion = |command: &String| {
        let (prompt, text) = (prompt.clone(), command.clone());
        let onclick = run.reform(move |_| {
            focus(prompt.cast());
            text.clone()
        });
        button("button remedy", command, None, Some(onclick))
    };
    html! {
        <>
            <div class="bar">
                {client_picker(kubectl, &set)}
                {checkbox("Start from empty storage", kubectl.from_empty, edit(&set, kubectl, |kubectl, on| kubectl.from_empty = on), false)}
                if !kubectl.commands.is_empty() {
                    {dispatch.button("button quiet last", "Clear", Action::SetKubectl(Kubectl { commands: Vec::new(), ..kubectl.clone() }))}
                }
            </div>
            {hint(&panel.context)}
            <div class="transcript" role="log" aria-label="Commands">{for panel.entries.iter().map(entry)}</div>
            <label class="command terminal-prompt">
                <span class="prompt" aria-hidden="true">{"$"}</span>
                <input ref={&prompt} type="text" aria-label="kubectl command" {onkeydown} enterkeyhint="go"
                    placeholder="Type a command, such as: get deploy -o yaml" spellcheck="false" autocapitalize="off" autocomplete="off" />
            </label>
            <div class="suggestions">{for panel.suggestions.iter().map(suggestion)}</div>
            {hint("-f - reads the manifest. Commands work on a copy of the storage, and run again whenever the scenario changes.")}
        </>
    }
}

fn on_key(
    event: &KeyboardEvent,
    history: &[String],
    (back, typed): &mut (usize, String),
    run: &Callback<String>,
) {
    let input: HtmlInputElement = event.target_unchecked_into();
    if *back == 0 {
        *typed = input.value();
    }
    *back = match event.key().as_str() {
        "ArrowUp" => (*back + 1).min(history.len()),
        "ArrowDown" => back.saturating_sub(1),
        "Enter" if !event.is_composing() && !input.value().trim().is_empty() => {
            run.emit(input.value());
            typed.clear();
            0
        }
        _ => return,
    };
    event.prevent_default();
    input.set_value(history.get(history.len().wrapping_sub(*back)).unwrap_or(typed));
}

fn entry(entry: &TerminalEntry) -> Html {
    html! {
        <article class="entry">
            <div class="card">
                <div class="command">
                    <span class="prompt" aria-hidden="true">{"$"}</span>
                    <code>{&entry.command}</code>
                    {entry.failed.then(|| badge("tone-error", "failed"))}
                    // A line that was not run is as it was typed, shell characters and all, and a link may bring it.
                    if !(entry.failed && entry.requests.is_empty()) {
                        <CopyButton text={entry.command.clone()} what="the command" />
                    }
                </div>
                for (class, text) in [("stderr", &entry.stderr), ("stdout", &entry.stdout)] {
                    if !text.is_empty() {
                        <pre {class} tabindex="0">{text}</pre>
                    }
                }
            </div>
            {notes(Outcome::NotChecked, &entry.notes)}
            if !entry.requests.is_empty() {
                <details open={entry.requests.len() <= MOST_REQUESTS_SHOWN}>
                    <summary>{"Requests"}</summary>
                    <ol>{for entry.requests.iter().map(|request| html! { <li>{request}</li> })}</ol>
                </details>
            }
        </article>
    }
}
