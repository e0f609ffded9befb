//! A stretch of a file, and where something is in it.

use std::io;
use std::sync::Arc;

use kubecompat_analysis::check::repository::Kustomizing;

/// Whole documents of a file, or some items of a long list.
pub struct Part {
    /// Where the text after `lead` starts.
    pub start: Place,
    /// How many bytes of the text only repeat the heading of a list.
    pub lead: usize,
    pub text: String,
    /// Set if its file was found in a directory, and so need not be a manifest.
    pub found: Option<Arc<Kustomizing>>,
}

/// Where something is, from 1. A column counts characters.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}

/// Input that cannot be read. Line 0 stands for the whole file.
#[derive(Clone)]
pub struct Unreadable {
    pub place: Place,
    pub message: String,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.line == 0 {
            f.write_str(&self.file)
        } else {
            write!(f, "{}:{}:{}", self.file, self.line, self.column)
        }
    }
}

impl From<Unreadable> for io::Error {
    fn from(Unreadable { place, message }: Unreadable) -> Self {
        Self::other(format!("{place}: {message}"))
    }
}

/// Turns the byte offsets of a part into places. Each costs the distance from the last.
pub struct Places<'a> {
    part: &'a Part,
    offset: usize,
    place: Place,
}

impl Place {
    /// The whole file.
    pub fn of_file(file: &Arc<str>) -> Self {
        Self { file: Arc::clone(file), line: 0, column: 0 }
    }

    pub fn after(mut self, passed: &[u8]) -> Self {
        let last_line = memchr::memrchr(b'\n', passed).map_or(passed, |last| &passed[last + 1..]);
        if last_line.len() < passed.len() {
            (self.line, self.column) = (self.line + memchr::memchr_iter(b'\n', passed).count(), 1);
        }
        self.column += String::from_utf8_lossy(last_line).chars().count();
        self
    }
}

impl Part {
    pub fn places(&self) -> Places<'_> {
        Places { part: self, offset: self.lead, place: self.start.clone() }
    }

    /// The template that Helm says a document comes from. `offset` is where the document starts.
    pub fn helm_source(&self, offset: usize) -> Option<&str> {
        let before = self.text.get(..offset)?.lines().rev();
        let mut comments = before.take_while(|line| line.trim().is_empty() || line.starts_with('#'));
        comments.find_map(|line| line.strip_prefix("# Source: ")).map(str::trim)
    }
}

impl Places<'_> {
    pub fn of(&mut self, offset: usize) -> Place {
        if offset < self.offset {
            *self = self.part.places();
        }
        let offset = self.part.text.floor_char_boundary(offset).max(self.offset);
        self.place = self.place.clone().after(&self.part.text.as_bytes()[self.offset..offset]);
        self.offset = offset;
        self.place.clone()
    }
}
