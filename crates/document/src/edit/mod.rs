//! Edits that give a YAML or JSON document another content, and leave its comments and layout alone.
//!
//! Anchors, merge keys and rare syntax can defeat them, so a caller reads the result back before trusting it.

mod comments;
mod layout;

pub use comments::{Comment, comments};
use kubecompat_meta::{Gather, Order};
use layout::Layout;
use serde_json::{Map, Value, json};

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

/// Touches only the entries that differ. If one value goes and one entry comes, the comment at the end of the
/// value's line goes along. Other comments stay.
pub fn rewrite(text: &str, root: &Node, wanted: &Value) -> Option<Vec<Edit>> {
    let run = |carried| {
        let mut editor = Editor {
            layout: Layout { text, root },
            edits: Vec::new(),
            comments: Vec::new(),
            appended: 0,
            carried,
        };
        editor.change(root, wanted).map(|()| editor)
    };
    let mut editor = run(None)?;
    if let (&[comment @ Some(_)], 1) = (editor.comments.as_slice(), editor.appended) {
        editor = run(comment)?;
    }
    editor.edits.order_by_key(|edit| (edit.span.start, edit.span.end));
    Some(editor.edits)
}

/// Writes a whole node anew.
pub fn replace(text: &str, node: &Node, wanted: &Value) -> Edit {
    let layout = Layout { text, root: node };
    let (start, end) = (node.span.start, layout.end_of_node(node));
    let insert = if !layout.is_flow(node) {
        layout.block(wanted, layout.column(start))
    } else if text.get(start..end).is_some_and(|own| own.contains('\n')) {
        let line = layout.after(start - layout.column(start));
        let margin = " ".repeat(line.len() - line.trim_start().len());
        layout.indented(&format!("{wanted:#}"), &margin, "  ")
    } else {
        wanted.to_string()
    };
    Edit::replace(start, end, insert)
}

struct Editor<'a> {
    layout: Layout<'a>,
    edits: Vec<Edit>,
    /// For each value whose line is removed, the comment at its end.
    comments: Vec<Option<&'a str>>,
    /// How many maps in block style have gained lines at their end.
    appended: usize,
    /// The comment that moves from the one to the other.
    carried: Option<&'a str>,
}

impl Editor<'_> {
    fn change(&mut self, node: &Node, wanted: &Value) -> Option<()> {
        match (&node.content, wanted) {
            _ if node.to_value() == *wanted => {}
            (Content::List(items), Value::Array(values)) if items.len() == values.len() => {
                items.iter().zip(values).try_for_each(|(item, value)| self.change(item, value))?
            }
            (Content::Map(entries), Value::Object(members)) if !entries.is_empty() && !members.is_empty() => {
                self.change_entries(node, members)?
            }
            (Content::String(_), Value::String(new)) => {
                let quote = self
                    .layout
                    .after(node.span.start)
                    .chars()
                    .next()
                    .filter(|first| matches!(first, '"' | '\''));
                let insert = quote.map_or_else(
                    || emit::yaml(wanted).trim_end().into(),
                    |quote| format!("{quote}{new}{quote}"),
                );
                self.edits.push(Edit { span: node.span, insert });
            }
            _ => self.edits.push(replace(self.layout.text, node, wanted)),
        }
        Some(())
    }

    fn change_entries(&mut self, map: &Node, members: &Map<String, Value>) -> Option<()> {
        let mut entries: Vec<&Entry> = map.entries().iter().collect();
        entries.order_by_key(|entry| entry.key_span.start);
        let (kept, gone): (Vec<&Entry>, Vec<&Entry>) =
            entries.iter().partition(|entry| members.contains_key(&entry.key));
        let added = members.iter().filter(|(key, _)| map.entry(key).is_none());
        let added: Map<String, Value> = added.map(|(key, value)| (key.clone(), value.clone())).gather();
        let is_flow = self.layout.is_flow(map);
        if is_flow && (gone.len() > 1 || kept.is_empty()) {
            self.edits.push(replace(self.layout.text, map, &members.clone().into()));
            return Some(());
        }
        for entry in kept {
            let value = members.get(&entry.key)?;
            if is_alike(&entry.value, value) {
                self.change(&entry.value, value)?;
            } else {
                self.replace_value(entry, value, is_flow);
            }
        }
        if is_flow {
            gone.iter().for_each(|entry| self.remove_from_flow(map, entry));
            let last = entries.last()?;
            added.iter().for_each(|(key, value)| self.append_to_flow(last, key, value));
            Some(())
        } else {
            self.exchange_lines(&entries, &gone, added)
        }
    }

    fn replace_value(&mut self, entry: &Entry, value: &Value, is_flow: bool) {
        let layout = &self.layout;
        let (start, end) = (layout.after_colon(entry), layout.end_of(entry));
        if is_flow {
            return self.edits.push(Edit::replace(start, end, format!(" {}", layout.flow(value, entry))));
        }
        let whole = layout.block(&json!({"key": value}), layout.column(entry.key_span.start));
        let written = whole.trim_start_matches("key:");
        // New lines go after a comment that ends this one.
        let at = if written.starts_with(' ') { end } else { layout.line_end(end) };
        self.edits.extend([Edit::replace(start, end, ""), Edit::replace(at, at, written)]);
    }

    /// What is new takes the place of the first entry that goes, or else comes last.
    fn exchange_lines(
        &mut self,
        entries: &[&Entry],
        gone: &[&Entry],
        added: Map<String, Value>,
    ) -> Option<()> {
        let (first, last) = (entries.first()?, entries.last()?);
        let column = self.layout.column(first.key_span.start);
        let lines = (!added.is_empty()).then(|| self.layout.block(&added.into(), column));
        if let (Some(lines), [first, others @ ..]) = (&lines, gone) {
            self.replace_lines(first, others, lines);
            return Some(());
        }
        for entry in gone {
            match self.layout.margin(entry) {
                Some(_) => self.remove_lines(entry),
                // It follows the dash of a list's item, and the next entry moves up.
                None => {
                    self.edits.push(Edit::replace(entry.key_span.start, entries.get(1)?.key_span.start, ""))
                }
            }
        }
        if let Some(mut lines) = lines {
            if let Some(comment) = self.carried {
                lines.insert_str(lines.find(['\r', '\n']).unwrap_or(lines.len()), &[" ", comment].concat());
            }
            let end = self.layout.line_end(self.layout.end_of(last));
            self.edits.push(Edit::replace(
                end,
                end,
                [self.layout.newline(), &" ".repeat(column), &lines].concat(),
            ));
            self.appended += 1;
        }
        Some(())
    }

    /// New lines take the place of the first entry, and each comment of what goes follows its value there.
    fn replace_lines(&mut self, first: &Entry, others: &[&Entry], lines: &str) {
        let layout = &self.layout;
        let reach = |start, entry: &Entry| Span { start, end: layout.line_end(layout.end_of(entry)) };
        let own = reach(first.key_span.start, first);
        let rest: Vec<Span> =
            others.iter().map(|entry| reach(layout.end_of_line_above(entry), entry)).collect();
        let moved = [own]
            .into_iter()
            .chain(rest.iter().copied())
            .flat_map(|span| comments(layout.text, layout.root, span));
        let insert = comments::place(layout, lines, layout.column(own.start), moved.collect());
        self.edits.push(Edit { span: own, insert });
        self.edits.extend(rest.into_iter().map(|span| Edit { span, insert: String::new() }));
    }

    /// Line by line, so that the comments between them stay.
    fn remove_lines(&mut self, entry: &Entry) {
        let (layout, start) = (&self.layout, entry.key_span.start);
        let is_below = |inner: &Entry| inner.key_span.start > start;
        let inner = entry.value.entries();
        let holds_lines = !inner.is_empty() && !layout.is_flow(&entry.value) && inner.iter().all(is_below);
        let end = if holds_lines { layout.after_colon(entry) } else { layout.end_of(entry) };
        let comment = layout.comment_after(end);
        self.edits.push(match layout.after(end).find('#') {
            Some(gap) if comment.is_some() && (holds_lines || self.carried.is_none()) => {
                Edit::replace(start, end + gap, "")
            }
            // The break before the line goes, since the last line may have none after it.
            _ => Edit::replace(
                layout.line_start(start).saturating_sub(layout.newline().len()),
                layout.line_end(end),
                "",
            ),
        });
        if holds_lines {
            inner.iter().for_each(|inner| self.remove_lines(inner));
        } else {
            self.comments.push(comment);
        }
    }

    fn append_to_flow(&mut self, last: &Entry, key: &str, value: &Value) {
        let layout = &self.layout;
        let gap = layout.margin(last).map_or(" ".into(), |margin| [layout.newline(), margin].concat());
        let (end, key, value) =
            (layout.end_of(last), layout.flow(&key.into(), last), layout.flow(value, last));
        self.edits.push(Edit::replace(end, end, format!(",{gap}{key}: {value}")));
    }

    fn remove_from_flow(&mut self, map: &Node, entry: &Entry) {
        let (start, end) = (entry.key_span.start, self.layout.end_of(entry));
        let next = map.entries().iter().map(|other| other.key_span.start).filter(|at| *at > start).min();
        let previous =
            map.entries().iter().map(|other| self.layout.end_of(other)).filter(|at| *at <= start).max();
        let with_gap = next.map_or((previous.unwrap_or(start), end), |next| (start, next));
        self.edits.push(
            if self.layout.text.get(with_gap.0..with_gap.1).is_some_and(|removed| removed.contains('#')) {
                Edit::replace(start, end + usize::from(self.layout.after(end).starts_with(',')), "")
            } else {
                Edit::replace(with_gap.0, with_gap.1, "")
            },
        );
    }
}

/// Whether a node can become a value by changes within it.
fn is_alike(node: &Node, value: &Value) -> bool {
    match (&node.content, value) {
        (Content::Map(entries), Value::Object(members)) => entries.is_empty() == members.is_empty(),
        (Content::List(items), Value::Array(values)) => items.len() == values.len(),
        (Content::String(_), Value::String(_)) => true,
        _ => node.to_value() == *value,
    }
}
