//! The small print under the controls: why one is disabled, and what is odd about the flags.

use kubecompat_scenario::Setup;
use kubecompat_scenario::report::counted;
use yew::prelude::*;

use crate::components::Dispatch;
use crate::model::{Action, State};

pub fn remarks(state: &State, setup: &Setup, dispatch: &Dispatch) -> Html {
    let server = &state.results.server;
    let first_to_emulate = state.releases.iter().rfind(|release| !release.emulates.is_empty());
    let cannot_emulate = state.release(&setup.release).is_some_and(|release| release.emulates.is_empty());
    html! {
        <div class="remarks">
            if state.is_first_visit && state.lesson.is_none() {
                <p class="welcome">
                    {"See what a Kubernetes API server of any version does with your manifest, and why. Nothing leaves your browser. "}
                    <a class="link" href="manual/index.html" target="_blank">{"Read the manual"}</a>
                </p>
            }
            if let Some(caveat) = &server.preview {
                <p class="warning-remark">{caveat}</p>
            }
            {oddities(state, setup, dispatch)}
            {offers(state, setup, dispatch)}
            <p id="min-compatibility-remark" class={setup.flags.min_compatibility_version().is_none().then_some("unseen")}>
                {"The minimum compatibility version is the oldest that a rollback may reach. It picks the storage versions, and the CEL library for new rules."}
            </p>
            <p id="emulate-remark">
                if let (true, Some(first)) = (cannot_emulate, first_to_emulate) {
                    {format!("Only servers from {} on can emulate an older version.", first.version)}
                }
            </p>
            <p id="validation-remark">
                if let Some(reason) = &server.validation_ignored {
                    {reason}
                }
            </p>
            if !server.set_aside.is_empty() {
                <details>
                    <summary>{format!("{} set aside, with no effect on the API", counted(server.set_aside.len(), "flag"))}</summary>
                    <ul>
                        for flag in &server.set_aside {
                            <li><code>{flag}</code></li>
                        }
                    </ul>
                </details>
            }
        </div>
    }
}

/// What the manifest suggests of how it is meant.
fn offers(state: &State, setup: &Setup, dispatch: &Dispatch) -> Html {
    let results = &state.results;
    html! {
        <>
            if results.offers_admission && !setup.flags.has_admission() && state.lesson.is_none() {
                <p class="warning-remark">
                    {"The manifest has a policy, a limit range or a Pod Security label, and admission is off. "}
                    {dispatch.button("link", "Turn admission on", Action::SetAdmission(true))}
                </p>
            }
            if state.workspace.scenario.stored {
                <p>
                    {"The objects are put into storage as they are. "}
                    {dispatch.button("link", "Create them instead", Action::SetStored(false))}
                </p>
            } else if results.offers_stored && state.lesson.is_none() {
                <p>
                    {"The manifest has fields that a server sets, as a dump of a cluster does. "}
                    {dispatch.button("link", "Treat it as stored", Action::SetStored(true))}
                </p>
            }
        </>
    }
}

fn oddities(state: &State, setup: &Setup, dispatch: &Dispatch) -> Html {
    let (typed, oddities) = &state.oddities;
    html! {
        if *typed == setup.flags {
            if let Some(flag) = &oddities.dashed {
                <p class="warning-remark">
                    <code>{flag}</code>{" has a dash where a flag has hyphens, as text from a web page often does. Type "}
                    <code>{"--"}</code>{" in its place."}
                </p>
            }
            if let Some(version) = oddities.image.as_ref().filter(|version| **version != setup.release) {
                <p class="warning-remark">
                    {format!("The pasted image is kube-apiserver {version}, and these answers are for {}. ", setup.release)}
                    {state.release(version).map(|_| dispatch.button("link", &format!("Use {version}"), Action::PickRelease(version.clone())))}
                </p>
            }
        }
    }
}
