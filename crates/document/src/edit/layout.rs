//! How a text lays out its nodes, and new text that fits in.

use serde_json::Value;

use crate::{Entry, Node, emit};

pub struct Layout<'a> {
    pub text: &'a str,
    pub root: &'a Node,
}

impl<'a> Layout<'a> {
    pub fn before(&self, offset: usize) -> &'a str {
        self.text.get(..offset).unwrap_or_default()
    }

    pub fn after(&self, offset: usize) -> &'a str {
        self.text.get(offset..).unwrap_or_default()
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.before(offset).rfind('\n').map_or(0, |newline| newline + 1)
    }

    pub fn line_end(&self, offset: usize) -> usize {
        self.after(offset).find(['\r', '\n']).map_or(self.text.len(), |length| offset + length)
    }

    /// Of the last line above an entry that is not a comment.
    pub fn end_of_line_above(&self, entry: &Entry) -> usize {
        let mut start = self.line_start(entry.key_span.start);
        while let Some(above) = start.checked_sub(1).map(|end| self.line_start(end))
            && self.after(above).starts_with(&format!("{}#", self.margin(entry).unwrap_or_default()))
        {
            start = above;
        }
        start.saturating_sub(self.newline().len())
    }

    pub fn column(&self, offset: usize) -> usize {
        self.before(offset)
            .get(self.line_start(offset)..)
            .unwrap_or_default()
            .trim_start_matches('\u{feff}')
            .len()
    }

    /// The white space before a key that opens its line.
    pub fn margin(&self, entry: &Entry) -> Option<&'a str> {
        let start = entry.key_span.start;
        self.text.get(self.line_start(start)..start).filter(|margin| margin.trim().is_empty())
    }

    pub fn newline(&self) -> &'static str {
        let first_line = self.text.split_inclusive('\n').next().unwrap_or_default();
        if first_line.ends_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// One level of the object's indentation.
    pub fn step(&self) -> &'a str {
        let of = |outer: &Entry| {
            let inner = self.margin(outer.value.entries().first()?)?;
            inner.get(self.column(outer.key_span.start)..).filter(|step| !step.is_empty())
        };
        self.root.entries().iter().find_map(of).unwrap_or("  ")
    }

    pub fn is_flow(&self, node: &Node) -> bool {
        self.after(node.span.start).starts_with(['{', '['])
    }

    pub fn after_colon(&self, entry: &Entry) -> usize {
        entry.key_span.end + self.after(entry.key_span.end).find(':').map_or(0, |colon| colon + 1)
    }

    /// The end of an entry's last character.
    pub fn end_of(&self, entry: &Entry) -> usize {
        let span = entry.value.span;
        if span.start == span.end { self.after_colon(entry) } else { self.end_of_node(&entry.value) }
    }

    /// The span of a block may reach over the comments after it.
    pub fn end_of_node(&self, node: &Node) -> usize {
        let children = node.entries().iter().map(|entry| &entry.value).chain(node.items());
        let last =
            children.filter(|child| child.span.start >= node.span.start).max_by_key(|child| child.span.start);
        let is_alias_last = node.entries().iter().any(|entry| {
            entry.value.span.start < entry.key_span.start
                && last.is_none_or(|last| last.span.start < entry.key_span.start)
        });
        match last.filter(|_| !self.is_flow(node) && !is_alias_last) {
            Some(last) => self.end_of_node(last),
            None => self.before(node.span.end).trim_end().len(),
        }
    }

    pub fn comment_after(&self, offset: usize) -> Option<&'a str> {
        self.text.get(offset..self.line_end(offset)).map(str::trim).filter(|rest| rest.starts_with('#'))
    }

    /// Block YAML to insert at a column, with its later lines indented to that.
    pub fn block(&self, value: &Value, column: usize) -> String {
        let text = emit::yaml(value);
        // What follows a dash must keep its distance from it.
        let step = if text.contains("- ") || text.contains('|') { "  " } else { self.step() };
        self.indented(&text, &" ".repeat(column), step)
    }

    /// `text` has two spaces for each level.
    pub fn indented(&self, text: &str, margin: &str, step: &str) -> String {
        let reindent = |line: &str| {
            let levels = (line.len() - line.trim_start_matches("  ").len()) / 2;
            step.repeat(levels) + line.trim_start_matches("  ")
        };
        text.lines().map(reindent).collect::<Vec<_>>().join(&[self.newline(), margin].concat())
    }

    /// JSON if the neighbour's key is quoted, and then on several lines if that has a line of its own.
    pub fn flow(&self, value: &Value, neighbour: &Entry) -> String {
        let is_json = self.after(neighbour.key_span.start).starts_with('"');
        match (value, self.margin(neighbour)) {
            (Value::Object(_) | Value::Array(_), Some(margin)) if is_json => {
                self.indented(&format!("{value:#}"), margin, self.step())
            }
            (Value::Object(members), _) => {
                let member = |(key, member): (&String, &Value)| {
                    format!(
                        "{}: {}",
                        self.flow(&key.as_str().into(), neighbour),
                        self.flow(member, neighbour)
                    )
                };
                format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            (Value::String(text), _) if !is_json && !text.contains([',', '[', ']', '{', '}', '\n']) => {
                emit::yaml(value).trim_end().into()
            }
            _ => value.to_string(),
        }
    }
}
