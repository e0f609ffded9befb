//! The versions and gates of the components that the user's lifecycles describe.

use kubecompat_scenario::ComponentSetup;
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::GateRow;
use kubecompat_scenario::schemas::ComponentReport;
use yew::prelude::*;

use super::gates;
use crate::components::widgets::{Choice, Popover, Select, callout};
use crate::components::{Dispatch, edit};
use crate::model::{Action, Menu, State};

pub fn rows(state: &State, dispatch: &Dispatch) -> Html {
    let setups = state.setup().components;
    let row = |component: &ComponentReport| {
        row(component, &setups.get(&component.name).cloned().unwrap_or_default(), &state.menu, dispatch)
    };
    state.results.schemas.components.iter().map(row).collect()
}

fn row(
    component: &ComponentReport,
    setup: &ComponentSetup,
    menu: &Option<Menu>,
    dispatch: &Dispatch,
) -> Html {
    let name = &component.name;
    let set = dispatch.with({
        let name = name.clone();
        move |setup| Action::SetComponent(name.clone(), setup)
    });
    let choices = |first: &[Choice], rest: &[String]| -> Vec<Choice> {
        first.iter().cloned().chain(rest.iter().map(Choice::plain)).collect()
    };
    // An empty value leaves the version to Kubernetes.
    let follow = |is_set: bool, now: &str| {
        let label = if is_set { "as Kubernetes".into() } else { format!("{now} (as Kubernetes)") };
        Vec::from_iter(component.follows_kubernetes.then(|| Choice::new("", label)))
    };
    let value = |set: &Option<String>, now: &String| {
        if set.is_none() && component.follows_kubernetes { String::new() } else { now.clone() }
    };
    let mut unemulated = follow(setup.emulated.is_some(), &component.emulated);
    unemulated.push(Choice::new(&component.version, format!("{} (none)", component.version)));
    let pick_version = edit(&set, setup, |setup, version: String| {
        (setup.version, setup.emulated) = ((!version.is_empty()).then_some(version), None);
    });
    let pick_emulated = edit(&set, setup, |setup, version: String| {
        setup.emulated = (!version.is_empty()).then_some(version);
    });
    let gate = |row: &GateRow| {
        let named = row.name.split_once(':').and_then(|(_, gate)| setup.gates.get(gate));
        gates::gate(row, named.copied(), dispatch)
    };
    html! {
        <div class="toolbar component" role="group" aria-label={name.clone()}>
            <strong class="name">{name}</strong>
            <Select id={format!("version of {name}").replace(' ', "-")} label="Version" name={format!("Version of {name}")}
                choices={choices(&follow(setup.version.is_some(), &component.version), &component.releases)}
                value={value(&setup.version, &component.version)} onchange={pick_version} />
            <Select id={format!("emulation of {name}").replace(' ', "-")} label="Emulates" name={format!("{name} emulates")}
                choices={choices(&unemulated, &component.emulates)} value={value(&setup.emulated, &component.emulated)}
                onchange={pick_emulated} disabled={component.emulates.is_empty() && setup.emulated.is_none()} />
            if !component.gates.is_empty() {
                <Popover label="Gates" name={format!("Gates of {name}")} count={setup.gates.len()}
                    menu={Menu::ComponentGates(name.clone())} shown={menu.clone()}>
                    <ul class="gates">{for component.gates.iter().map(gate)}</ul>
                </Popover>
            }
            for warning in &component.warnings {
                {callout(Outcome::Warned, warning)}
            }
        </div>
    }
}
