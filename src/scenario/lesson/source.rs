//! A value in a lesson's file, which knows its line.

use super::LessonError;
use crate::engine::document::{Content, Node};
use crate::engine::meta::text::nearest;

pub type Read<T> = Result<T, LessonError>;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a str,
    pub node: &'a Node,
    /// The key that it stands under, and where.
    pub name: &'a str,
    pub offset: usize,
}

pub fn line_at(file: &str, offset: usize) -> usize {
    file.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

impl<'a> Source<'a> {
    pub fn line(self) -> usize {
        line_at(self.file, self.offset)
    }

    pub fn error(self, message: impl Into<String>) -> LessonError {
        LessonError { line: self.line(), message: message.into() }
    }

    fn must_be<T>(self, what: &str) -> Read<T> {
        Err(self.error(format!("{} must be {what}", self.name)))
    }

    pub fn entries(self) -> Read<Vec<Self>> {
        let Content::Map(entries) = &self.node.content else { return self.must_be("a map") };
        let entry = |entry: &'a crate::engine::document::Entry| Self {
            node: &entry.value,
            name: &entry.key,
            offset: entry.key_span.start,
            ..self
        };
        Ok(entries.iter().map(entry).collect())
    }

    /// Refuses a map that has any key but these.
    pub fn with_keys(self, keys: &[&[&str]]) -> Read<Self> {
        let keys = keys.concat();
        match self.entries()?.into_iter().find(|entry| !keys.contains(&entry.name)) {
            None => Ok(self),
            Some(stray) => Err(stray.error(match nearest(stray.name, keys.iter().copied()) {
                Some(key) => format!("unknown key {}; did you mean {key}?", stray.name),
                None => format!("unknown key {}; the keys here are {}", stray.name, keys.join(", ")),
            })),
        }
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().ok()?.into_iter().rfind(|entry| entry.name == key)
    }

    pub fn required(self, key: &str) -> Read<Self> {
        self.get(key).ok_or_else(|| self.error(format!("{key} is missing")))
    }

    pub fn optional<T>(self, key: &str, read: impl FnOnce(Self) -> Read<T>) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn list<T>(self, read: impl FnMut(Self) -> Read<T>) -> Read<Vec<T>> {
        let Content::List(items) = &self.node.content else { return self.must_be("a list") };
        let item = |node: &'a Node| Self { node, name: "this item", offset: node.span.start, ..self };
        items.iter().map(item).map(read).collect()
    }

    /// Other scalars count as they are spelled, so that `1.30` is not 1.3.
    pub fn text(self) -> Read<String> {
        match &self.node.content {
            Content::String(text) => Ok(text.clone()),
            Content::Null => Ok(String::new()),
            Content::Bool(_) | Content::Number(_) => {
                Ok(self.file.get(self.node.span.start..self.node.span.end).unwrap_or_default().trim().into())
            }
            Content::List(_) | Content::Map(_) => self.must_be("text"),
        }
    }

    pub fn truth(self) -> Read<bool> {
        if let Content::Bool(truth) = self.node.content { Ok(truth) } else { self.must_be("true or false") }
    }

    /// A number from 1 to `count`, as an index.
    pub fn index(self, count: usize) -> Read<usize> {
        match self.text()?.parse::<usize>() {
            Ok(number) if (1..=count).contains(&number) => Ok(number - 1),
            _ => self.must_be(&format!("a number from 1 to {count}")),
        }
    }

    pub fn one_of<T: Copy>(self, all: &[T], name: impl Fn(T) -> &'static str) -> Read<T> {
        let text = self.text()?;
        match all.iter().copied().find(|choice| name(*choice) == text) {
            Some(choice) => Ok(choice),
            None => self
                .must_be(&format!("one of {}", all.iter().copied().map(name).collect::<Vec<_>>().join(", "))),
        }
    }
}
