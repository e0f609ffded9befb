//! Links to a view of a server. All is in the fragment, which no web server sees.

use super::View;
use crate::scenario::{Flags, Validation};

const FORMAT: &str = "1";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// `flags` belong to this release; a link without one leaves the server as it is.
    pub release: Option<String>,
    pub flags: Flags,
    pub validation: Option<Validation>,
    pub view: View,
    pub field: Option<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub api_version: String,
    /// Such as `Deployment.spec.replicas`.
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkError {
    OtherFormat,
    Damaged,
}

impl Link {
    /// Reads a fragment without its `#`. One that has no format version is not a link of ours.
    pub fn parse(fragment: &str) -> Option<Result<Self, LinkError>> {
        let pairs = fragment.split('&').filter_map(|pair| pair.split_once('='));
        let (_, format) = pairs.clone().find(|(key, _)| *key == "v")?;
        if format != FORMAT {
            return Some(Err(LinkError::OtherFormat));
        }
        Some(Self::from_pairs(pairs).ok_or(LinkError::Damaged))
    }

    fn from_pairs<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Option<Self> {
        let mut link = Self::default();
        for (key, value) in pairs {
            let value = percent_decode(value)?;
            match key {
                "release" => link.release = Some(value),
                "emulate" => link.flags.set_emulated_version(Some(&value)),
                "flag" => link.flags.0.push(value),
                "validation" => {
                    link.validation = Some(Validation::ALL.into_iter().find(|mode| mode.as_str() == value)?)
                }
                "view" => link.view = View::ALL.into_iter().find(|view| view.id() == value)?,
                "field" => {
                    let (api_version, path) = value.rsplit_once('/')?;
                    link.field = Some(Field { api_version: api_version.to_owned(), path: path.to_owned() });
                }
                _ => {}
            }
        }
        Some(link)
    }

    /// The fragment, with its `#`.
    pub fn to_fragment(&self) -> String {
        let mut others = self.flags.controlled();
        others.set_emulated_version(None);
        let field = self.field.as_ref().map(|field| format!("{}/{}", field.api_version, field.path));
        let pairs = [("release", self.release.as_deref()), ("emulate", self.flags.emulated_version())]
            .into_iter()
            .chain(others.0.iter().map(|flag| ("flag", Some(flag.as_str()))))
            .chain([
                ("validation", self.validation.map(Validation::as_str)),
                ("view", Some(self.view.id())),
                ("field", field.as_deref()),
            ]);
        let pairs: String =
            pairs.filter_map(|(key, value)| Some(format!("&{key}={}", percent_encode(value?)))).collect();
        format!("#v={FORMAT}{pairs}")
    }
}

fn percent_encode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._/=,:".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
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

#[cfg(test)]
mod tests {
    use super::*;

    fn field_link(flags: &str) -> Link {
        Link {
            release: Some("1.34".to_owned()),
            flags: Flags::from_command_line(flags),
            validation: None,
            view: View::OpenApi,
            field: Some(Field {
                api_version: "apps/v1".to_owned(),
                path: "Deployment.spec.replicas".to_owned(),
            }),
        }
    }

    #[test]
    fn a_link_is_readable_and_has_no_private_flags() {
        assert_eq!(
            field_link("--emulated-version=1.32 --etcd-servers=https://etcd").to_fragment(),
            "#v=1&release=1.34&emulate=1.32&view=openapi&field=apps/v1/Deployment.spec.replicas"
        );
    }

    #[test]
    fn a_link_round_trips() {
        let link =
            field_link("--emulated-version=1.32 --feature-gates=A=true,B=false '--runtime-config=é&% #'");
        assert_eq!(Link::parse(link.to_fragment().trim_start_matches('#')), Some(Ok(link)));
    }

    #[test]
    fn other_fragments_are_told_apart() {
        assert_eq!(Link::parse("top"), None);
        assert_eq!(Link::parse("v=2&release=1.34"), Some(Err(LinkError::OtherFormat)));
        for damaged in ["v=1&view=opena", "v=1&field=Pod", "v=1&release=%F", "v=1&release=%FF"] {
            assert_eq!(Link::parse(damaged), Some(Err(LinkError::Damaged)), "{damaged}");
        }
    }
}
