//! Reads a file format of our own from a document, with each error at its place.

use kubecompat_meta::Path;
use kubecompat_meta::text::nearest;

use crate::{Content, Node, Span, SyntaxError};

type Read<T> = Result<T, SyntaxError>;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    text: &'a str,
    node: &'a Node,
    /// What to underline.
    span: Span,
}

impl<'a> Reader<'a> {
    /// `text` is the source of `root`.
    pub fn new(text: &'a str, root: &'a Node) -> Self {
        Self { text, node: root, span: root.locate(&Path::default()).0 }
    }

    pub fn node(self) -> &'a Node {
        self.node
    }

    /// From 1.
    pub fn line(self) -> usize {
        self.text.bytes().take(self.span.start).filter(|byte| *byte == b'\n').count() + 1
    }

    pub fn error(self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(message, self.span)
    }

    pub fn map(self) -> Read<impl Iterator<Item = (&'a str, Self)>> {
        if !matches!(self.node.content, Content::Map(_) | Content::Null) {
            return Err(self.error("This must be a map of keys and values."));
        }
        let entries = self.node.entries().iter();
        Ok(entries
            .map(move |entry| (entry.key.as_str(), Self { node: &entry.value, span: entry.head(), ..self })))
    }

    pub fn list(self) -> Read<impl Iterator<Item = Self>> {
        if !matches!(self.node.content, Content::List(_)) {
            return Err(self.error("This must be a list."));
        }
        Ok(self.node.items().iter().map(move |item| Self::new(self.text, item)))
    }

    /// Refuses any other key.
    pub fn only(self, keys: &[&str]) -> Read<Self> {
        let Some((key, unknown)) = self.map()?.find(|(key, _)| !keys.contains(key)) else {
            return Ok(self);
        };
        Err(unknown.error(match nearest(key, keys.iter().copied()) {
            Some(meant) => format!("There is no key {key} here. Did you mean {meant}?"),
            None => format!("There is no key {key} here, only {}.", keys.join(", ")),
        }))
    }

    pub fn optional(self, key: &str) -> Option<Self> {
        self.map().ok()?.find(|(own, value)| *own == key && !value.node.is_null()).map(|(_, value)| value)
    }

    pub fn required(self, key: &str) -> Read<Self> {
        self.optional(key).ok_or_else(|| self.error(format!("The key {key} is missing here.")))
    }

    /// Those of a map that may be left out.
    pub fn entries(self, key: &str) -> Read<impl Iterator<Item = (&'a str, Self)>> {
        Ok(self.optional(key).map(Self::map).transpose()?.into_iter().flatten())
    }

    /// A number is read as it is written, so that 1.10 is not 1.1.
    pub fn scalar(self) -> Read<&'a str> {
        match &self.node.content {
            Content::String(text) => Ok(text),
            Content::Number(digits) => {
                let written = self.text.get(self.node.span.start..self.node.span.end);
                Ok(written.filter(|written| written.parse::<f64>().is_ok()).unwrap_or(digits))
            }
            _ => Err(self.error("This must be text.")),
        }
    }

    pub fn boolean(self) -> Read<bool> {
        if let Content::Bool(truth) = self.node.content {
            Ok(truth)
        } else {
            Err(self.error("This must be true or false."))
        }
    }

    pub fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Read<T> {
        let chosen = choices.iter().find(|(name, _)| self.scalar() == Ok(name)).map(|(_, value)| *value);
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        chosen.ok_or_else(|| self.error(format!("This must be one of {}.", names())))
    }
}
