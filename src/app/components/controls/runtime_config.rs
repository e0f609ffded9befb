//! `--runtime-config` and the two forward-compatible flags: which APIs are served.

use kubecompat_scenario::{Flags, Switch};
use yew::prelude::*;

use crate::components::use_dispatch;
use crate::components::widgets::{FlagText, Popover, checkbox};
use crate::model::{Action, Menu};

#[derive(PartialEq, Properties)]
pub struct RuntimeConfigProps {
    pub flags: Flags,
    /// Whether the binary has the forward-compatible flags.
    pub has_switches: bool,
    pub shown: Option<Menu>,
}

#[component]
pub fn RuntimeConfig(RuntimeConfigProps { flags, has_switches, shown }: &RuntimeConfigProps) -> Html {
    let dispatch = use_dispatch();
    let entries = flags.runtime_config();
    let count = entries.len() + Switch::ALL.into_iter().filter(|switch| flags.is_on(*switch)).count();
    html! {
        <Popover label="Runtime config" {count} menu={Menu::RuntimeConfig} shown={shown.clone()}>
            <div class="sheet-form">
                <code aria-hidden="true">{"--runtime-config"}</code>
                <FlagText label="runtime-config" value={entries.join("\n")} placeholder="api/beta=true"
                    tidy={one_entry_a_line} oninput={dispatch.with(Action::SetRuntimeConfig)} />
                <p class="hint">
                    {"One entry a line: "}<code>{"group/version=true"}</code>{" or "}<code>{"=false"}</code>
                    {", or "}<code>{"api/all"}</code>{", "}<code>{"api/beta"}</code>{", "}<code>{"api/alpha"}</code>
                    {". Discovery has a button for each API that this can turn on."}
                </p>
                for switch in Switch::ALL {
                    <div>
                        {checkbox(&format!("--{}", switch.name()), flags.is_on(switch),
                            dispatch.with(move |on| Action::Turn(switch, on)), !has_switches && !flags.is_on(switch))}
                        <p class="hint">{if *has_switches { meaning(switch) } else { "This server has no such flag." }}</p>
                    </div>
                }
            </div>
        </Popover>
    }
}

fn one_entry_a_line(text: AttrValue) -> String {
    let mut flags = Flags::default();
    flags.set_runtime_config(&text);
    flags.runtime_config().join("\n")
}

fn meaning(switch: Switch) -> &'static str {
    match switch {
        Switch::EmulationForwardCompatible => {
            "Under emulation, also serve the newer, more stable versions of the APIs that are on."
        }
        Switch::RuntimeConfigEmulationForwardCompatible => {
            "Let runtime-config turn on APIs that are newer than the emulated version."
        }
    }
}
