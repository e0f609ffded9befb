//! Links to a server's settings, a whole scenario or a lesson. All is in the fragment, which no web server sees.
//!
//! Nothing here calls the engine, so that the page's own wasm stays small.

mod look;
mod share;

use std::rc::Rc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
pub use look::one_of;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
pub use share::{MAX_LINK_LENGTH, Share};

use crate::file::{self, OpenError};
use crate::look::Look;
use crate::{Flags, Scenario, Setup, Validation};

const FORMAT: u32 = 1;
const COMPRESSION_LEVEL: u8 = 9;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// `flags` belong to this release; without one, the page looks for a release that starts with them.
    pub release: Option<String>,
    pub flags: Flags,
    pub validation: Option<Validation>,
    /// The release and the flags of the restart that is in force at the look's step.
    pub restart: Option<Setup>,
    pub look: Look,
    /// In a link from Share. The first server's settings are already applied to it.
    pub scenario: Option<Scenario>,
    pub lesson: Option<LessonPlace>,
    /// A sentence on each parameter that was passed over for its value.
    pub mistakes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LessonPlace {
    pub source: LessonSource,
    /// Of its step, from 0.
    pub index: usize,
    /// Whether the link's look takes the place of the step's own.
    pub has_look: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LessonSource {
    /// Letters, digits and dashes, so it is safe in a path.
    Shipped(String),
    /// The text of a teacher's own.
    File(Rc<str>),
}

impl Link {
    /// The settings of a scenario's first server, and nothing that was typed into the editor.
    pub fn to_settings(scenario: &Scenario, look: Look) -> Self {
        Self {
            release: Some(scenario.release.clone()),
            flags: scenario.flags.controlled(),
            validation: Some(scenario.validation),
            look,
            ..Self::default()
        }
    }

    pub fn to_scenario(scenario: Scenario, look: Look) -> Self {
        let settings = Self::to_settings(&scenario, look);
        Self { scenario: Some(scenario), ..settings }
    }

    pub fn to_lesson(source: LessonSource, index: usize, look: Option<Look>) -> Self {
        let lesson = Some(LessonPlace { source, index, has_look: look.is_some() });
        Self { lesson, look: look.unwrap_or_default(), ..Self::default() }
    }

    /// Reads a fragment, with or without its `#`. One that has no format version is not a link of ours.
    /// Parameters that it does not know are passed over.
    pub fn parse(fragment: &str) -> Option<Result<Self, OpenError>> {
        let (_, format) = pairs(fragment).find(|(key, _)| *key == "v")?;
        Some(match format.parse() {
            Ok(FORMAT) => Self::of_format_1(fragment),
            Ok(format) if format > FORMAT => Err(OpenError::LaterFormat),
            _ => Err(OpenError::Damaged),
        })
    }

    fn of_format_1(fragment: &str) -> Result<Self, OpenError> {
        let (mut link, mut packed) = (Self::default(), None);
        for (key, value) in pairs(fragment) {
            match key {
                "s" => packed = Some(file::decode(&unpack(value)?)?),
                "l" => link.name_lesson(LessonSource::File(unpack(value)?.into())),
                _ => {
                    let decoded = percent_decode(value);
                    let outcome = decoded
                        .as_ref()
                        .ok_or("percent-encoded text".into())
                        .and_then(|value| link.set(key, value));
                    link.mistakes.extend(
                        outcome
                            .err()
                            .map(|wanted| mistake(key, decoded.as_deref().unwrap_or(value), &wanted)),
                    );
                }
            }
        }
        if let Some(lesson) = &mut link.lesson {
            let value =
                |wanted: &str| pairs(fragment).find(|(key, _)| *key == wanted).map(|(_, value)| value);
            (lesson.index, lesson.has_look) = (link.look.step.unwrap_or(0), value("view").is_some());
            link.look.step = value("at").and_then(|at| at.parse::<usize>().ok()?.checked_sub(1));
            link.look = if lesson.has_look { link.look } else { Look::default() };
        }
        let Some(packed) = packed else { return Ok(link) };
        let whole = Self::to_scenario(link.applied_to(packed), link.look);
        Ok(Self { restart: link.restart, lesson: link.lesson, mistakes: link.mistakes, ..whole })
    }

    fn name_lesson(&mut self, source: LessonSource) {
        self.lesson = Some(LessonPlace { source, index: 0, has_look: false });
    }

    /// The error says what the value must be.
    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "release" => self.release = Some(value.into()),
            "emulate" => self.flags.set_emulated_version(Some(value)),
            "min-compatibility" => self.flags.set_min_compatibility_version(Some(value)),
            "admission" => {
                let choices = [("", true), ("1", true), ("true", true), ("0", false), ("false", false)];
                let chosen = one_of(value, choices, |(name, _)| name).map_err(|_| "true or false")?;
                self.flags.set_admission(chosen.1);
            }
            "flag" => self.flags.0.push(value.into()),
            "validation" => self.validation = Some(one_of(value, Validation::ALL, Validation::as_str)?),
            "restart" => self.restart.get_or_insert_default().release = value.into(),
            "restart-flag" => self.restart.get_or_insert_default().flags.0.push(value.into()),
            "lesson"
                if value.is_empty()
                    || !value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') =>
            {
                return Err("the id of a lesson".into());
            }
            "lesson" => self.name_lesson(LessonSource::Shipped(value.to_ascii_lowercase())),
            _ => look::set(&mut self.look, key, value)?,
        }
        Ok(())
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
        if let Some(restart) = &self.restart {
            add("restart", Some(&restart.release));
            restart.flags.0.iter().for_each(|flag| add("restart-flag", Some(flag)));
        }
        let source = self.lesson.as_ref().map(|lesson| &lesson.source);
        if let Some(LessonSource::Shipped(id)) = source {
            add("lesson", Some(id));
        }
        add("step", self.lesson.as_ref().map(|lesson| lesson.index.saturating_add(1).to_string()).as_deref());
        for (key, value) in
            look::parameters(&self.look).filter(|_| self.lesson.as_ref().is_none_or(|lesson| lesson.has_look))
        {
            add(if key == "step" && source.is_some() { "at" } else { key }, Some(&value));
        }
        if let Some(LessonSource::File(text)) = source {
            add("l", Some(&pack(text)));
        }
        add("s", self.scenario.as_ref().map(|scenario| pack(&file::encode(scenario))).as_deref());
        fragment
    }
}

/// A fragment that names no field, made to name one.
pub fn with_field(fragment: &str, api_version: &str, path: &str) -> String {
    let mut fragment = [fragment, "&field="].concat();
    percent_encode(&[api_version, "/", path].concat(), &mut fragment);
    fragment
}

/// The parameters of a fragment, with their values still encoded.
pub fn pairs(fragment: &str) -> impl Iterator<Item = (&str, &str)> {
    fragment.trim_start_matches('#').split('&').filter_map(|pair| pair.split_once('='))
}

pub fn mistake(key: &str, value: &str, wanted: &str) -> String {
    format!("{key}=\"{value}\" was passed over: it must be {wanted}.")
}

/// With zlib's checksum, so that a changed character cannot pass for another text.
fn pack(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(text.as_bytes(), COMPRESSION_LEVEL))
}

fn unpack(packed: &str) -> Result<String, OpenError> {
    let compressed = BASE64_URL_SAFE_NO_PAD.decode(packed).map_err(|_| OpenError::Damaged)?;
    let bytes =
        decompress_to_vec_zlib_with_limit(&compressed, file::MAX_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => OpenError::TooLarge,
                _ => OpenError::Damaged,
            }
        })?;
    String::from_utf8(bytes).map_err(|_| OpenError::Damaged)
}

fn percent_encode(text: &str, encoded: &mut String) {
    const ESCAPED: AsciiSet = NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'/')
        .remove(b'=')
        .remove(b',')
        .remove(b':');
    encoded.extend(utf8_percent_encode(text, &ESCAPED));
}

/// `None` for a broken escape, which a link that was cut short may end in.
pub fn percent_decode(text: &str) -> Option<String> {
    let decoded = percent_decode_str(text).decode_utf8().ok()?;
    (text.len() == decoded.len() + 2 * text.matches('%').count()).then(|| decoded.into_owned())
}
