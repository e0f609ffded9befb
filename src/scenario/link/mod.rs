//! Links to a server's settings, a whole scenario or a lesson. All is in the fragment, which no web server sees.
//!
//! Nothing here calls the engine, so that the page's own wasm stays small.

mod share;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
pub use share::{MAX_LINK_LENGTH, Share};

use super::file::{self, OpenError};
use super::{Flags, Scenario, Validation};

const FORMAT: u32 = 1;
const COMPRESSION_LEVEL: u8 = 9;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// `flags` belong to this release; without one, the page looks for a release that starts with them.
    pub release: Option<String>,
    pub flags: Flags,
    pub validation: Option<Validation>,
    pub view: View,
    pub field: Option<Field>,
    /// In a link from Share. The settings above are already applied to it.
    pub scenario: Option<Scenario>,
    /// Letters, digits and dashes, so it is safe in a path.
    pub lesson: Option<String>,
    /// From 0: of the lesson if there is one, and else of the scenario. The fragment counts from 1.
    pub step: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub api_version: String,
    /// Such as `Deployment.spec.replicas`.
    pub path: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    #[default]
    Object,
    Discovery,
    OpenApi,
    Releases,
    Kubectl,
}

impl View {
    pub const ALL: [Self; 5] = [Self::Object, Self::Discovery, Self::OpenApi, Self::Releases, Self::Kubectl];

    /// Its name in a link or a lesson.
    pub fn id(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Discovery => "discovery",
            Self::OpenApi => "openapi",
            Self::Releases => "releases",
            Self::Kubectl => "kubectl",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Object => "Object",
            Self::Discovery => "Discovery",
            Self::OpenApi => "OpenAPI",
            Self::Releases => "Releases",
            Self::Kubectl => "kubectl",
        }
    }
}

impl Link {
    /// The settings of a scenario's first server, and nothing that was typed into the editor.
    pub fn to_settings(scenario: &Scenario, view: View) -> Self {
        Self {
            release: Some(scenario.release.clone()),
            flags: scenario.flags.controlled(),
            validation: Some(scenario.validation),
            view,
            ..Self::default()
        }
    }

    /// Reads a fragment, with or without its `#`. One that has no format version is not a link of ours.
    /// Parameters that it does not know are passed over.
    pub fn parse(fragment: &str) -> Option<Result<Self, OpenError>> {
        let pairs = fragment.trim_start_matches('#').split('&').filter_map(|pair| pair.split_once('='));
        let (_, format) = pairs.clone().find(|(key, _)| *key == "v")?;
        Some(match format.parse() {
            Ok(FORMAT) => Self::from_pairs(pairs),
            Ok(format) if format > FORMAT => Err(OpenError::LaterFormat),
            _ => Err(OpenError::Damaged),
        })
    }

    fn from_pairs<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Self, OpenError> {
        let (mut link, mut packed) = (Self::default(), None);
        for (key, value) in pairs {
            match key {
                "s" => packed = Some(value),
                _ => link.set(key, value).ok_or(OpenError::Damaged)?,
            }
        }
        if let Some(packed) = packed {
            let scenario = link.applied_to(unpack(packed)?);
            link = Self {
                field: link.field,
                lesson: link.lesson,
                step: link.step,
                ..Self::to_settings(&scenario, link.view)
            };
            link.scenario = Some(scenario);
        }
        Ok(link)
    }

    fn set(&mut self, key: &str, value: &str) -> Option<()> {
        let value = || percent_decode(value);
        match key {
            "release" => self.release = Some(value()?),
            "emulate" => self.flags.set_emulated_version(Some(&value()?)),
            "min-compatibility" => self.flags.set_min_compatibility_version(Some(&value()?)),
            "flag" => self.flags.0.push(value()?),
            "validation" => {
                let value = value()?;
                self.validation = Some(Validation::ALL.into_iter().find(|mode| mode.as_str() == value)?)
            }
            "view" => {
                let value = value()?;
                self.view = View::ALL.into_iter().find(|view| view.id() == value)?
            }
            "field" => {
                let value = value()?;
                let (api_version, path) = value.rsplit_once('/')?;
                self.field = Some(Field { api_version: api_version.into(), path: path.into() });
            }
            "lesson" => {
                let is_id = |id: &String| {
                    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                };
                self.lesson = Some(value().filter(is_id)?)
            }
            "step" => self.step = Some(value()?.parse::<usize>().ok()?.checked_sub(1)?),
            _ => {}
        }
        Some(())
    }

    /// The readable parameters win over the packed ones, so that editing them works.
    fn applied_to(&self, mut scenario: Scenario) -> Scenario {
        let emulated = self.flags.sole_emulated_version();
        if (self.release.is_some() || emulated.is_some())
            && scenario.flags.sole_emulated_version() != emulated
        {
            scenario.flags.set_emulated_version(emulated);
        }
        if self.flags.min_compatibility_version().is_some() {
            scenario.flags.set_min_compatibility_version(None);
        }
        scenario.flags.0.extend(self.other_flags().0);
        scenario.release = self.release.clone().unwrap_or(scenario.release);
        scenario.validation = self.validation.unwrap_or(scenario.validation);
        scenario
    }

    fn other_flags(&self) -> Flags {
        let mut others = self.flags.controlled();
        if others.sole_emulated_version().is_some() {
            others.set_emulated_version(None);
        }
        others
    }

    /// The fragment, with its `#`.
    pub fn to_fragment(&self) -> String {
        let mut fragment = String::from("#v=1");
        let mut add = |key: &str, value: Option<&str>| {
            if let Some(value) = value {
                fragment.extend(["&", key, "="]);
                percent_encode(value, &mut fragment);
            }
        };
        add("release", self.release.as_deref());
        add("emulate", self.flags.sole_emulated_version());
        for flag in self.other_flags().0.iter().filter(|_| self.scenario.is_none()) {
            add("flag", Some(flag));
        }
        add("validation", self.validation.map(Validation::as_str));
        // A lesson's step has its own view.
        add("view", Some(self.view.id()).filter(|_| self.lesson.is_none() || self.view != View::default()));
        add(
            "field",
            self.field.as_ref().map(|field| [&field.api_version, "/", &field.path].concat()).as_deref(),
        );
        add("lesson", self.lesson.as_deref());
        add("step", self.step.map(|step| step.saturating_add(1).to_string()).as_deref());
        add("s", self.scenario.as_ref().map(pack).as_deref());
        fragment
    }
}

/// With zlib's checksum, so that a changed character cannot pass for another scenario.
fn pack(scenario: &Scenario) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(file::encode(scenario).as_bytes(), COMPRESSION_LEVEL))
}

fn unpack(packed: &str) -> Result<Scenario, OpenError> {
    let compressed = BASE64_URL_SAFE_NO_PAD.decode(packed).map_err(|_| OpenError::Damaged)?;
    let bytes =
        decompress_to_vec_zlib_with_limit(&compressed, file::MAX_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => OpenError::TooLarge,
                _ => OpenError::Damaged,
            }
        })?;
    file::decode(str::from_utf8(&bytes).map_err(|_| OpenError::Damaged)?)
}

/// Unlike form encoding, it leaves what is common in flags readable.
fn percent_encode(text: &str, encoded: &mut String) {
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._/=,:".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            let digits = [byte >> 4, byte & 15].map(|digit| char::from_digit(digit.into(), 16));
            encoded.push('%');
            encoded.extend(digits.into_iter().flatten().map(|digit| digit.to_ascii_uppercase()));
        }
    }
}

fn percent_decode(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
