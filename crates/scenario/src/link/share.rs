//! What the Share dialog offers.

use super::{Link, look, pack};
use crate::look::Look;
use crate::steps::Step;
use crate::{Flags, Scenario, file};

/// In characters. Chats, trackers and mail cut longer links short.
pub const MAX_LINK_LENGTH: usize = 16_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    /// `None` if it would be too long, and then there are no snippets either: offer the file.
    pub link: Option<String>,
    /// The script tag and the element.
    pub element: Option<String>,
    pub iframe: Option<String>,
    /// To be saved as `file::FILE_NAME`.
    pub file: String,
    /// The manifest seems to hold a Secret, which anybody who has the link or the file can read.
    pub has_secret: bool,
    /// Pasted flags that change no result are left out, since they may be private.
    pub omits_flags: bool,
}

impl Share {
    /// `site` is the URL of the site's directory, with its last slash.
    pub fn new(site: &str, own: &Scenario, look: &Look) -> Self {
        let scenario = without_private_flags(own);
        let file = file::encode(&scenario);
        let link = Link::to_scenario(scenario.clone(), look.clone());
        let link = (file.len() <= file::MAX_BYTES).then(|| [site, &link.to_fragment()].concat());
        let link = link.filter(|link| link.len() <= MAX_LINK_LENGTH);
        let iframe = |link: &String| {
            let rest =
                r#"&amp;embed=1" title="kubecompat" width="100%" height="560" loading="lazy"></iframe>"#;
            [r#"<iframe src=""#, &escaped(link, true), rest].concat()
        };
        Self {
            element: link.as_ref().map(|_| element(site, &scenario, look)),
            iframe: link.as_ref().map(iframe),
            link,
            file,
            has_secret: has_secret(&scenario.manifest)
                || scenario.schemas.iter().any(|file| has_secret(&file.text)),
            omits_flags: scenario != *own,
        }
    }
}

fn without_private_flags(scenario: &Scenario) -> Scenario {
    let mut scenario = scenario.clone();
    let restarts = scenario.steps.iter_mut().filter_map(|step| match step {
        Step::Restart(setup) => Some(setup),
        _ => None,
    });
    for flags in
        restarts.chain(&mut scenario.pinned).map(|setup| &mut setup.flags).chain([&mut scenario.flags])
    {
        *flags = flags.controlled();
    }
    scenario
}

fn element(site: &str, scenario: &Scenario, look: &Look) -> String {
    let emulated = scenario.flags.emulated_version();
    let mut flags = Flags::default();
    flags.set_emulated_version(emulated);
    let (release, manifest) = (scenario.release.clone(), scenario.manifest.clone());
    let plain = Scenario { release, flags, validation: scenario.validation, manifest, ..Scenario::default() };
    let settings = [
        ("release", Some(scenario.release.clone())),
        ("emulate", emulated.map(String::from)),
        ("validation", Some(scenario.validation.as_str().into())),
    ];
    let packed = (plain != *scenario).then(|| ("scenario", pack(&file::encode(scenario))));
    let mut html = [r#"<script defer src=""#, &escaped(site, true), "embed.js\"></script>\n"].concat();
    html.push_str("<kubecompat-playground");
    let settings = settings.into_iter().filter_map(|(name, value)| Some((name, value?)));
    for (name, value) in settings.chain(look::parameters(look)).chain(packed) {
        html.extend([" ", name, "=\"", &escaped(&value, true), "\""]);
    }
    // Markdown ends a block of HTML at an empty line, and HTML drops a line break right after `<pre>`.
    let text = escaped(&scenario.manifest.replace("\r\n", "\n"), false);
    html.push_str(">\n<pre>\n");
    for line in text.split_inclusive('\n') {
        html.extend(if line.trim().is_empty() && line.ends_with('\n') {
            [line.trim_end_matches('\n'), "&#10;"]
        } else {
            [line, ""]
        });
    }
    html + "</pre>\n</kubecompat-playground>"
}

fn escaped(text: &str, is_attribute: bool) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' if is_attribute => escaped.push_str("&quot;"),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// By the text alone, so that it works on a manifest that does not parse, and on one that is commented out.
fn has_secret(text: &str) -> bool {
    let is_word = |character: char| character.is_ascii_alphanumeric() || matches!(character, '!' | '&');
    let words = text.split(|character| !is_word(character));
    // Tags and anchors may stand between a key and its value.
    let mut words = words.filter(|word| !word.is_empty() && !word.starts_with(['!', '&'])).peekable();
    while let Some(word) = words.next() {
        if word == "stringData"
            || (word == "kind" && matches!(words.peek(), Some(&"Secret" | &"secret" | &"SecretList")))
        {
            return true;
        }
    }
    false
}
