//! The compact page inside another site's frame. `docs/embed.md` describes its parameters.

use std::rc::Rc;

use kubecompat_scenario::link::{mistake, one_of, pairs, percent_decode};
use kubecompat_scenario::{Scenario, offered};

use super::workspace::{DRAFT, Origin, Workspace};
use super::{Notice, State};

const CONTROLS: [&str; 6] = ["release", "emulate", "validation", "gates", "min-compatibility", "admission"];

#[derive(Clone, Debug, PartialEq)]
pub struct Embed {
    pub readonly: bool,
    controls: Vec<&'static str>,
    /// What the host page gave, for Reset.
    pub start: Rc<Scenario>,
}

impl State {
    /// `None` unless the fragment asks for an embed. `manifest` is the text that the host page gave.
    pub fn embedded(fragment: &str, manifest: Option<String>) -> Option<Self> {
        let value = |wanted: &str| {
            pairs(fragment).find(|(key, _)| *key == wanted).and_then(|(_, value)| percent_decode(value))
        };
        value("embed").filter(|value| value == "1")?;
        let usual = if value("lesson").or(value("l")).is_some() {
            "release,emulate,validation,gates,admission"
        } else {
            "release,emulate,validation"
        };
        let (mut controls, mut mistakes) = (Vec::new(), Vec::new());
        for name in
            value("controls").as_deref().unwrap_or(usual).split([',', ' ']).filter(|name| !name.is_empty())
        {
            match one_of(name, CONTROLS, |name| name) {
                Ok(control) => controls.push(control),
                Err(wanted) => mistakes.push(mistake("controls", name, &wanted)),
            }
        }
        let bad_theme = |theme: String| {
            Some(mistake("theme", &theme, &one_of(&theme, ["light", "dark"], |name| name).err()?))
        };
        mistakes.extend(value("theme").and_then(bad_theme));
        let embed = Embed {
            readonly: value("readonly").is_some_and(|value| value == "1"),
            controls,
            start: Rc::default(),
        };
        let mut state = Self { embed: Some(embed), ..Self::default() };
        if let Some(manifest) = manifest {
            // As the editor will have it.
            let manifest = manifest.replace("\r\n", "\n");
            let scenario = Scenario { release: offered::newest().into(), manifest, ..Scenario::default() };
            state.workspace = Workspace::new(DRAFT, Origin::Draft, scenario);
        }
        state.open_fragment(fragment, None);
        mistakes.into_iter().for_each(|mistake| state.notify(Notice::NotOpened(mistake)));
        state.workspace.opened = state.workspace.scenario.clone();
        state.embed.iter_mut().for_each(|embed| embed.start = state.workspace.scenario.clone());
        Some(state)
    }

    /// Takes one of `CONTROLS`.
    pub fn shows_control(&self, name: &str) -> bool {
        self.embed.as_ref().is_none_or(|embed| embed.controls.contains(&name))
    }

    pub fn is_readonly(&self) -> bool {
        self.embed.as_ref().is_some_and(|embed| embed.readonly)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Action, View};

    #[test]
    fn values_take_any_letter_case_and_a_bad_one_is_named_alone() {
        let state = State::embedded("v=1&embed=1&validation=ignore&view=OpenAPI&controls=Gates,%20gats&step=x&theme=blue&release=1.30", None).unwrap();
        assert_eq!((state.workspace.scenario.validation.as_str(), state.view), ("Ignore", View::OpenApi));
        assert!(state.shows_control("gates") && state.setup().release == "1.30");
        let named =
            |notice: &Notice| format!("{notice:?}").split('=').next().unwrap().replace("NotOpened(\"", "");
        assert_eq!(state.notices.iter().map(named).collect::<Vec<_>>(), ["step", "controls", "theme"]);
    }

    #[test]
    fn the_hosts_manifest_gets_only_the_settings_that_the_host_names() {
        let state =
            State::embedded("v=1&emulate=1.33&embed=1&controls=gates", Some("theirs".into())).unwrap();
        assert_eq!(
            (state.setup().title().as_str(), state.workspace.scenario.validation.as_str()),
            (&*format!("{} emulating 1.33", offered::newest()), "Warn")
        );
        assert!(state.shows_control("gates") && !state.shows_control("release"));
    }

    #[test]
    fn an_embed_has_no_draft() {
        let mut state = State::embedded("v=1&embed=1", None).unwrap();
        state.apply(Action::EditManifest("typed".into()));
        assert_eq!(state.draft(), None);
        assert_eq!(State::embedded("v=1&release=1.34", None), None);
    }
}
