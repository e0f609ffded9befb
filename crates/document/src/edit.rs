//! Small edits to YAML or JSON text that leave its comments and layout alone.
//!
//! Anchors, merge keys and rare syntax can defeat them, so a caller reads the result back before trusting it.

use kubecompat_meta::{Order, Path, Segment};
use serde_json::{Value, json};

use crate::{Content, Entry, Node, Span, emit};

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub insert: String,
}

impl Edit {
    fn replace(start: usize, end: usize, insert: impl Into<String>) -> Self {
        Self { span: Span { start, end }, insert: insert.into() }
    }
}

/// `None` if the edits overlap or are out of order.
pub fn apply(text: &str, edits: &[Edit]) -> Option<String> {
    let (mut result, mut done) = (String::new(), 0);
    for edit in edits {
        result.extend([text.get(done..edit.span.start)?, &edit.insert]);
        done = edit.span.end;
    }
    Some(result + text.get(done..)?)
}

/// Removes the entry at `from` with the maps that it leaves empty, and sets another if there is a `to`.
/// A comment at the end of the entry's line goes along where it can, and else stays.
pub fn move_entry(text: &str, root: &Node, from: &Path, to: Option<(&Path, &Value)>) -> Option<Vec<Edit>> {
    let source = Source { text, root };
    let chain = source.entries_along(from);
    let (_, entry) = chain.last().filter(|(_, entry)| from.fields().next_back() == Some(&entry.key))?;
    let comment = source.comment_after(source.end_of(entry));
    let (mut edits, is_carried) = match to {
        Some((path, value)) => source.set(path, value, comment)?,
        None => (Vec::new(), false),
    };
    let emptied = chain.iter().rev().take_while(|(map, _)| map.entries().len() == 1).count();
    for (map, removed) in chain.iter().skip(chain.len().checked_sub(emptied + 1)?) {
        if source.is_flow(map) {
            edits.push(source.remove_from_flow(map, removed));
            break;
        }
        let holds_lines = !removed.value.entries().is_empty() && !source.is_flow(&removed.value);
        let end = if holds_lines { source.after_colon(removed) } else { source.end_of(removed) };
        edits.push(source.remove_lines(removed.key_span.start, end, is_carried && !holds_lines)?);
        if !holds_lines {
            break;
        }
    }
    edits.order_by_key(|edit| (edit.span.start, edit.span.end));
    Some(edits)
}

struct Source<'a> {
    text: &'a str,
    root: &'a Node,
}

impl<'a> Source<'a> {
    fn before(&self, offset: usize) -> &'a str {
        self.text.get(..offset).unwrap_or_default()
    }

    fn after(&self, offset: usize) -> &'a str {
        self.text.get(offset..).unwrap_or_default()
    }

    fn line_start(&self, offset: usize) -> usize {
        self.before(offset).rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.after(offset).find(['\r', '\n']).map_or(self.text.len(), |length| offset + length)
    }

    fn column(&self, entry: &Entry) -> usize {
        entry.key_span.start - self.line_start(entry.key_span.start)
    }

    /// The white space before a key that opens its line.
    fn margin(&self, entry: &Entry) -> Option<&'a str> {
        let start = entry.key_span.start;
        self.text.get(self.line_start(start)..start).filter(|margin| margin.trim().is_empty())
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// One level of the object's indentation.
    fn step(&self) -> &'a str {
        let of = |outer: &Entry| {
            let inner = self.margin(outer.value.entries().first()?)?;
            inner.get(self.column(outer)..).filter(|step| !step.is_empty())
        };
        self.root.entries().iter().find_map(of).unwrap_or("  ")
    }

    fn is_flow(&self, node: &Node) -> bool {
        self.after(node.span.start).starts_with('{')
    }

    fn after_colon(&self, entry: &Entry) -> usize {
        entry.key_span.end + self.after(entry.key_span.end).find(':').map_or(0, |colon| colon + 1)
    }

    /// The end of an entry's last character.
    fn end_of(&self, entry: &Entry) -> usize {
        let span = entry.value.span;
        if span.start == span.end { self.after_colon(entry) } else { self.before(span.end).trim_end().len() }
    }

    fn comment_after(&self, offset: usize) -> Option<&'a str> {
        self.text.get(offset..self.line_end(offset)).map(str::trim).filter(|rest| rest.starts_with('#'))
    }

    /// The entries on a path, each with its map, as far as they exist.
    fn entries_along(&self, path: &Path) -> Vec<(&'a Node, &'a Entry)> {
        let (mut node, mut chain) = (self.root, Vec::new());
        for segment in &path.0 {
            let next = match segment {
                Segment::Index(index) => node.items().get(*index),
                Segment::Field(name) => node.entry(name).map(|entry| {
                    chain.push((node, entry));
                    &entry.value
                }),
            };
            let Some(next) = next else { break };
            node = next;
        }
        chain
    }

    /// Also says whether the comment found a place.
    fn set(&self, path: &Path, value: &Value, comment: Option<&str>) -> Option<(Vec<Edit>, bool)> {
        let (mut node, mut segments) = (self.root, path.0.iter());
        while let Some(segment) = segments.next() {
            let name = match segment {
                Segment::Field(name) => name,
                Segment::Index(index) => {
                    node = node.items().get(*index)?;
                    continue;
                }
            };
            let rest = Path(segments.clone().cloned().collect());
            let nested = || rest.fields().rev().fold(value.clone(), |inner, name| json!({name: inner}));
            match node.entry(name) {
                None => return self.append(node, name, &nested(), comment),
                Some(entry) if rest.0.is_empty() || is_vacant(&entry.value) => {
                    return Some((self.replace(node, entry, &nested()), false));
                }
                Some(entry) => node = &entry.value,
            }
        }
        None
    }

    fn append(
        &self,
        map: &Node,
        name: &str,
        value: &Value,
        comment: Option<&str>,
    ) -> Option<(Vec<Edit>, bool)> {
        let last = map.entries().iter().max_by_key(|entry| entry.key_span.start)?;
        let end = self.end_of(last);
        if self.is_flow(map) {
            let gap = self.margin(last).map_or(" ".into(), |margin| format!("{}{margin}", self.newline()));
            let key = self.flow(&name.into(), last);
            return Some((
                vec![Edit::replace(end, end, format!(",{gap}{key}: {}", self.flow(value, last)))],
                false,
            ));
        }
        let mut lines = self.block(&json!({name: value}), &" ".repeat(self.column(last)));
        if let (Some(first), Some(comment)) = (lines.first_mut(), comment) {
            first.extend([" ", comment]);
        }
        Some((vec![Edit::replace(self.line_end(end), self.line_end(end), lines.concat())], comment.is_some()))
    }

    fn replace(&self, map: &Node, entry: &Entry, value: &Value) -> Vec<Edit> {
        let (start, end) = (self.after_colon(entry), self.end_of(entry));
        if self.is_flow(map) {
            vec![Edit::replace(start, end, format!(" {}", self.flow(value, entry)))]
        } else if value.is_object() {
            let lines = self.block(value, &(" ".repeat(self.column(entry)) + self.step()));
            vec![
                Edit::replace(start, end, ""),
                Edit::replace(self.line_end(end), self.line_end(end), lines.concat()),
            ]
        } else {
            vec![Edit::replace(start, end, format!(" {}", emit::yaml(value).trim_end()))]
        }
    }

    /// Lines of block YAML, each with a line break before it.
    fn block(&self, value: &Value, margin: &str) -> Vec<String> {
        let reindent = |line: emit::Line| {
            let content = line.text.trim_start();
            let depth = (line.text.len() - content.len()) / 2;
            format!("{}{margin}{}{content}", self.newline(), self.step().repeat(depth))
        };
        emit::lines(value).into_iter().map(reindent).collect()
    }

    /// JSON if the neighbour's key is quoted, and then on several lines if that has a line of its own.
    fn flow(&self, value: &Value, neighbour: &Entry) -> String {
        let is_json = self.after(neighbour.key_span.start).starts_with('"');
        match (value, self.margin(neighbour)) {
            (Value::Object(_), Some(margin)) if is_json => {
                let reindent = |line: &str| {
                    let content = line.trim_start();
                    self.step().repeat((line.len() - content.len()) / 2) + content
                };
                let lines: Vec<String> = format!("{value:#}").lines().map(reindent).collect();
                lines.join(&format!("{}{margin}", self.newline()))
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

    /// `None` if a comment would be lost, or something else stands before the key.
    fn remove_lines(&self, start: usize, end: usize, with_comment: bool) -> Option<Edit> {
        let line = self.line_start(start);
        if !self.text.get(line..start)?.trim().is_empty() || self.text.get(start..end)?.contains(" #") {
            return None;
        }
        let rest = self.after(end);
        Some(match self.comment_after(end) {
            Some(_) if !with_comment => Edit::replace(start, end + rest.find('#')?, ""),
            // The break before the line goes, since the last line may have none after it.
            _ => Edit::replace(line.saturating_sub(self.newline().len()), self.line_end(end), ""),
        })
    }

    fn remove_from_flow(&self, map: &Node, entry: &Entry) -> Edit {
        let (start, end) = (entry.key_span.start, self.end_of(entry));
        let next = map.entries().iter().map(|other| other.key_span.start).filter(|at| *at > start).min();
        let previous = map.entries().iter().map(|other| self.end_of(other)).filter(|at| *at <= start).max();
        let with_gap = next.map_or((previous.unwrap_or(start), end), |next| (start, next));
        if self.text.get(with_gap.0..with_gap.1).is_some_and(|removed| removed.contains('#')) {
            Edit::replace(start, end + usize::from(self.after(end).starts_with(',')), "")
        } else {
            Edit::replace(with_gap.0, with_gap.1, "")
        }
    }
}

fn is_vacant(node: &Node) -> bool {
    node.is_null() || matches!(&node.content, Content::Map(entries) if entries.is_empty())
}
