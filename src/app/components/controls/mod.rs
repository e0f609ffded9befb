//! The top of the page: which server runs, with which flags, and how objects are sent to it.

mod components;
mod gates;
mod lessons;
mod remarks;
mod runtime_config;
mod share;

use gates::GateList;
use kubecompat_scenario::{Flags, Setup, Validation};
use remarks::remarks;
use runtime_config::RuntimeConfig;
use share::{PlaygroundLink, ShareSheet, playground_link};
use yew::prelude::*;

use super::Dispatch;
use super::widgets::{Choice, CopyButton, FlagText, Popover, Select, toggle};
use crate::model::{Action, FIRST_WITH_MIN_COMPATIBILITY, Menu, State};

pub fn controls(state: &State, dispatch: &Dispatch) -> Html {
    let setup = state.setup();
    let (flags, server) = (&setup.flags, &state.results.server);
    let releases: Vec<_> =
        state.all_releases().map(|release| Choice::new(&release.version, release.title())).collect();
    let (is_whole, shown) = (state.embed.is_none(), &state.menu);
    html! {
        <header class="controls">
            <div class="toolbar">
                <h1 class={(!is_whole).then_some("unseen")}><img src="icon.svg" alt="" width="24" height="24" />{"kubecompat"}</h1>
                if state.shows_control("release") {
                    <Select id="release" label="Server version" choices={releases} value={setup.release.clone()}
                        onchange={dispatch.with(Action::PickRelease)} />
                }
                {state.shows_control("emulate").then(|| emulated_version(state, &setup, dispatch))}
                if state.shows_control("gates") {
                    <Popover label="Gates" count={flags.gates().count()} menu={Menu::Gates} shown={shown.clone()}>
                        <GateList flags={flags.clone()} rows={state.results.gates.clone()} />
                    </Popover>
                }
                if is_whole || (state.lesson.is_some() && state.shows_control("gates")) {
                    <RuntimeConfig flags={flags.clone()} has_switches={server.has_forward_compatibility} shown={shown.clone()} />
                }
                {state.shows_control("validation").then(|| validation(state, dispatch))}
            </div>
            <div class="toolbar second">
                {state.shows_control("min-compatibility").then(|| min_compatibility(state, &setup, dispatch))}
                if is_whole {
                    {command_line(flags, dispatch)}
                }
                if state.shows_control("admission") {
                    {toggle("Admission", flags.has_admission(), dispatch.on_click(Action::SetAdmission(!flags.has_admission())))}
                }
                if is_whole {
                    {toggle("Compare", state.workspace.scenario.pinned.is_some(),
                        dispatch.on_click(Action::Pin(state.workspace.scenario.pinned.is_none().then(|| setup.clone()))))}
                    <Popover label="Examples" class="menu" menu={Menu::Examples} shown={shown.clone()}>{lessons::examples(dispatch)}</Popover>
                    <Popover label="Lessons" class="menu" menu={Menu::Lessons} shown={shown.clone()}>{lessons::menu(dispatch)}</Popover>
                    <Popover label="Share" menu={Menu::Share} shown={shown.clone()}>
                        <ShareSheet scenario={&state.workspace.scenario} look={state.look()} />
                    </Popover>
                } else {
                    <code>{format!("{}: {}", state.release(&setup.release).map_or(setup.release.clone(), |release| release.title()), flags.to_command_line())}</code>
                    if state.lesson.is_some() {
                        {playground_link(&state.address())}
                    } else {
                        if state.embed.as_ref().is_some_and(|embed| embed.start != state.workspace.scenario) {
                            {dispatch.button("button quiet", "Reset", Action::ResetToExample)}
                        }
                        <PlaygroundLink scenario={&state.workspace.scenario} look={state.look()} />
                    }
                }
            </div>
            {remarks(state, &setup, dispatch)}
            {components::rows(state, dispatch)}
        </header>
    }
}

fn emulated_version(state: &State, setup: &Setup, dispatch: &Dispatch) -> Html {
    let own = &setup.release;
    let older = state.release(own).map_or(&[][..], |release| &release.emulates);
    let chosen = setup.flags.emulated_version();
    let choices: Vec<_> = [Choice::new(own, format!("{own} (none)"))]
        .into_iter()
        .chain(older.iter().map(Choice::plain))
        .collect();
    let onchange = dispatch.with({
        let own = own.clone();
        move |version| Action::Emulate((version != own).then_some(version))
    });
    // A pasted flag that this binary lacks can still be taken back here.
    html! {
        <Select id="emulate" label="Emulated version" {choices} value={chosen.unwrap_or(own).to_owned()} {onchange}
            disabled={older.is_empty() && chosen.is_none()} described_by="emulate-remark" />
    }
}

fn min_compatibility(state: &State, setup: &Setup, dispatch: &Dispatch) -> Html {
    let (chosen, is_flag) =
        (setup.flags.min_compatibility_version(), state.results.server.has_min_compatibility);
    let allowed = state.compatible_versions(setup);
    let unset = match allowed.get(1).or(allowed.first()) {
        Some(default) if is_flag => format!("{default} (default)"),
        _ => format!("Needs {FIRST_WITH_MIN_COMPATIBILITY}"),
    };
    let choices: Vec<_> = [Choice::new("", unset)]
        .into_iter()
        .chain(allowed.iter().filter(|_| is_flag).map(Choice::plain))
        .collect();
    let onchange = dispatch.with({
        let flags = setup.flags.clone();
        move |version: String| {
            let mut flags = flags.clone();
            flags.set_min_compatibility_version(Some(version.as_str()).filter(|version| !version.is_empty()));
            Action::SetFlags(flags)
        }
    });
    html! {
        <Select id="min-compatibility" label="Min. compatibility" {choices} value={chosen.unwrap_or_default().to_owned()}
            {onchange} disabled={!is_flag && chosen.is_none()} described_by="min-compatibility-remark" />
    }
}

fn validation(state: &State, dispatch: &Dispatch) -> Html {
    let meaning = |mode| match mode {
        Validation::Ignore => "Drop unknown and duplicate fields silently",
        Validation::Warn => "Drop unknown and duplicate fields with a warning",
        Validation::Strict => "Refuse an object with unknown or duplicate fields",
    };
    html! {
        <div class="field validation" role="radiogroup" aria-labelledby="validation-label" aria-describedby="validation-remark">
            <span id="validation-label">{"Field validation"}</span>
            <div class="segments">
                for mode in Validation::ALL {
                    <label title={meaning(mode)}>
                        <input type="radio" name="validation" checked={state.workspace.scenario.validation == mode}
                            disabled={state.results.server.validation_ignored.is_some()}
                            onchange={dispatch.with(move |_| Action::SetValidation(mode))} />
                        <span>{mode.as_str()}</span>
                    </label>
                }
            </div>
        </div>
    }
}

fn command_line(flags: &Flags, dispatch: &Dispatch) -> Html {
    let text = AttrValue::from(flags.to_command_line());
    html! {
        <div class="command server-command" title="Edit this, or paste your own command line or static pod">
            <span class="prompt" aria-hidden="true">{"$"}</span>
            <FlagText label="kube-apiserver command line" value={&text} placeholder="kube-apiserver"
                tidy={|text: AttrValue| Flags::from_command_line(&text).to_command_line()}
                oninput={dispatch.with(Action::TypeFlags)} />
            <CopyButton {text} what="the kube-apiserver command line" />
        </div>
    }
}
