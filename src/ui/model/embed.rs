//! The compact page inside another site's frame. `docs/embed.md` describes its parameters.

use std::rc::Rc;

use super::{Action, State};
use crate::scenario::{Scenario, offered};

#[derive(Clone, Debug, PartialEq)]
pub struct Embed {
    pub readonly: bool,
    /// Names separated by commas.
    controls: String,
    /// What the host page gave, for Reset.
    pub start: Rc<Scenario>,
}

impl State {
    /// `None` unless the fragment asks for an embed. `manifest` is the text that the host page gave.
    pub fn embedded(fragment: &str, manifest: Option<String>) -> Option<Self> {
        let value = |key: &str| fragment.split('&').find_map(|pair| pair.strip_prefix(key));
        value("embed=").filter(|value| *value == "1")?;
        let usual = if value("lesson=").is_some() {
            "release,emulate,validation,gates"
        } else {
            "release,emulate,validation"
        };
        let embed = Embed {
            readonly: value("readonly=") == Some("1"),
            controls: value("controls=").unwrap_or(usual).into(),
            start: Rc::default(),
        };
        let mut state = Self { embed: Some(embed), ..Self::default() };
        if let Some(manifest) = manifest {
            // As the editor will have it.
            let manifest = manifest.replace("\r\n", "\n");
            state.given_manifest = manifest.as_str().into();
            state.scenario =
                Rc::new(Scenario { release: offered::newest().into(), manifest, ..Scenario::default() });
        }
        state.apply(Action::OpenLink(fragment.into()));
        state.embed.iter_mut().for_each(|embed| embed.start = state.scenario.clone());
        Some(state)
    }

    /// Takes `release`, `emulate`, `min-compatibility`, `validation` or `gates`.
    pub fn shows_control(&self, name: &str) -> bool {
        self.embed.as_ref().is_none_or(|embed| embed.controls.contains(name))
    }

    pub fn is_readonly(&self) -> bool {
        self.embed.as_ref().is_some_and(|embed| embed.readonly)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hosts_manifest_gets_only_the_settings_that_the_host_names() {
        let state =
            State::embedded("v=1&emulate=1.33&embed=1&controls=gates", Some("theirs".into())).unwrap();
        assert_eq!(
            (state.setup().title().as_str(), state.scenario.validation.as_str()),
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
