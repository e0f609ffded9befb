//! A history as a strip, with its words.

use kubecompat_engine::config::Config;
use kubecompat_engine::release::Stage;
use kubecompat_meta::{GroupVersion, Gvk, Version};
use kubecompat_scenario::strip::{Part, Run, State, Strip};

use super::{Standing, Timeline};

pub type Dated = (Version, Standing);

impl Timeline {
    /// `path` is dotted, and empty for the kind itself.
    pub fn field_strip(&self, config: &Config, gvk: &Gvk, path: &str) -> Option<Strip> {
        let standings = self.of_field(gvk, path)?;
        let Some(name) = path.rsplit('.').next().filter(|name| !name.is_empty()) else {
            return Some(self.strip(config, gvk.title(), standings));
        };
        let follows = |(own, kind): (&Standing, Standing)| {
            *own == kind || (own.state, kind.state) == (State::Active, State::Served)
        };
        let is_plain = standings.iter().zip(self.of_field(gvk, "")?).all(follows);
        Some(Strip { is_plain, ..self.strip(config, name.into(), standings) })
    }

    pub fn api_strip(&self, config: &Config, api: &GroupVersion) -> Option<Strip> {
        Some(self.strip(config, api.to_string(), self.of_api(api)?))
    }

    fn strip(&self, config: &Config, subject: String, standings: Vec<Standing>) -> Strip {
        let dated = self.dated(standings);
        let part = |alike: &[Dated]| {
            let releases = alike.iter().map(|(release, _)| release.to_string()).collect();
            Some(Part { releases, detail: detail(&alike.first()?.1) })
        };
        let run = |alike: &[Dated]| {
            let Standing { state, stage, .. } = alike.first()?.1;
            let stage = match stage {
                Some(Stage::Alpha) => "alpha",
                Some(Stage::Beta) => "beta",
                Some(Stage::GA) => "GA",
                Some(Stage::Deprecated) if state == State::Inert => "deprecated",
                _ => "",
            };
            let parts = alike.chunk_by(|(_, a), (_, b)| a == b).filter_map(part).collect();
            Some(Run { state, word: state.word().into(), stage: stage.into(), parts })
        };
        let runs = dated.chunk_by(|(_, a), (_, b)| (a.state, a.stage) == (b.state, b.stage));
        let runs: Vec<Run> = runs.filter_map(run).collect();
        Strip {
            subject,
            summary: self.summary(&dated),
            brief: self.brief(&dated).unwrap_or_default(),
            is_plain: runs.len() == 1,
            runs,
            previews: self.previews.iter().map(ToString::to_string).collect(),
            current: config.emulated.to_string(),
            binary: config.release.version.to_string(),
        }
    }

    pub(super) fn dated(&self, standings: Vec<Standing>) -> Vec<Dated> {
        self.releases.iter().copied().zip(standings).collect()
    }

    fn name(&self, release: Version) -> String {
        if self.previews.contains(&release) { format!("{release} (preview)") } else { release.to_string() }
    }

    /// A change may have come in a release before this one that was not recorded.
    pub(super) fn since(&self, release: Version) -> String {
        let is_exact = self.releases.contains(&release.previous());
        self.name(release) + if is_exact { "" } else { " at the latest" }
    }

    fn summary(&self, dated: &[Dated]) -> String {
        let clause = |alike: &[Dated]| {
            let ((first, standing), (last, _)) = (alike.first()?, alike.last()?);
            let word = standing.state.word();
            match standing.state {
                State::Unknown => None,
                _ if alike.len() == dated.len() => Some(format!("{word} in every recorded release")),
                _ if self.releases.first() == Some(first) => Some(format!("{word} up to {last}")),
                _ => Some(format!("{word} from {}", self.since(*first))),
            }
        };
        let clauses: Vec<String> =
            dated.chunk_by(|(_, a), (_, b)| a.state == b.state).filter_map(clause).collect();
        let mut summary = clauses.join(", ");
        summary.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        summary
    }

    fn brief(&self, dated: &[Dated]) -> Option<String> {
        let (_, newest) = dated.last()?;
        Some(match newest.state {
            State::Gone => format!("until {}", dated.iter().rfind(|(_, own)| own.state.exists())?.0),
            State::Off => "off".into(),
            State::Inert | State::Unverified | State::Deprecated | State::GateDeprecated => {
                newest.state.word().into()
            }
            _ => {
                let (since, _) = dated.iter().rev().take_while(|(_, own)| own.state.works()).last()?;
                if self.previews.contains(since) { "preview".into() } else { format!("{since}+") }
            }
        })
    }
}

fn detail(Standing { state, gates, outcome, value_gates, .. }: &Standing) -> String {
    let named = |gates: &[String]| match gates {
        [gate] => format!("the gate {gate} is"),
        _ => format!("the gates {} are", gates.join(" and ")),
    };
    let (own, has_gates) = (named(gates), !gates.is_empty());
    let clause = match state {
        State::Unknown => "not in the API yet".into(),
        State::Gone => "no longer in the API".into(),
        State::Inert => format!("{outcome} unless {own} turned on"),
        State::SomeValues | State::Active => "no gate guards the field".into(),
        State::On => format!("{own} on, and can be turned off"),
        State::Locked if has_gates => format!("{own} locked on"),
        State::Locked => "always on, and its gate is removed".into(),
        State::GateDeprecated if has_gates => format!("{own} deprecated"),
        State::GateDeprecated => "its gate was deprecated, and is removed".into(),
        State::Unverified => "it is not known whether a gate guards the field".into(),
        State::Off if has_gates => format!("the API is not served by default, and {own} off"),
        State::Off => "the API is served only with --runtime-config".into(),
        State::Served => "the API is served by default".into(),
        State::Deprecated => "the API is served with a deprecation warning".into(),
    };
    if value_gates.is_empty() {
        clause
    } else {
        format!("{clause}; some values are inert while {} off", named(value_gates))
    }
}
