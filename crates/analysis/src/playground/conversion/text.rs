//! Edits that give a document another content, and touch only the entries that differ.

use kubecompat_document::edit::{self, Edit};
use kubecompat_document::{Content, Document, Entry, Node, Span, emit};
use kubecompat_scenario::manifest;
use serde_json::{Map, Value};

/// `None` if anchors or rare syntax defeat the edits, which reading the result back shows.
pub fn in_place(text: &str, document: &Document, wanted: &Value) -> Option<Vec<Edit>> {
    let (excerpt, start) = manifest::excerpt(text, document)?;
    let mut source = Source { text, edits: Vec::new() };
    source.change(&document.root, wanted)?;
    source.edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let within = |edit: &Edit| {
        let [start, end] = [edit.span.start, edit.span.end].map(|offset| offset.checked_sub(start));
        Some(Edit { span: Span { start: start?, end: end? }, insert: edit.insert.clone() })
    };
    let edited = edit::apply(&excerpt, &source.edits.iter().map(within).collect::<Option<Vec<_>>>()?)?;
    matches!(manifest::objects(&edited).ok()?.as_slice(), [read] if read.root.to_value() == *wanted)
        .then_some(source.edits)
}

/// Replaces a whole node.
pub fn anew(text: &str, node: &Node, wanted: &Value) -> Edit {
    let source = Source { text, edits: Vec::new() };
    let span = Span { start: node.span.start, end: source.end_of(node) };
    let insert = if !source.is_flow(node) {
        source.lines(&emit::yaml(wanted), source.column(span.start))
    } else if source.slice(span).contains('\n') {
        let line = source.slice(Span { start: span.start - source.column(span.start), ..span });
        source.lines(&format!("{wanted:#}"), line.len() - line.trim_start().len())
    } else {
        wanted.to_string()
    };
    Edit { span, insert }
}

struct Source<'a> {
    text: &'a str,
    edits: Vec<Edit>,
}

impl Source<'_> {
    fn change(&mut self, node: &Node, wanted: &Value) -> Option<()> {
        match (&node.content, wanted) {
            _ if node.to_value() == *wanted => {}
            (Content::List(items), Value::Array(values)) if items.len() == values.len() => {
                items.iter().zip(values).try_for_each(|(item, value)| self.change(item, value))?
            }
            (Content::Map(entries), Value::Object(members)) => {
                let has_same_keys = entries.len() == members.len()
                    && entries.iter().all(|entry| members.contains_key(&entry.key));
                if members.is_empty() || (self.is_flow(node) && !has_same_keys) {
                    self.edits.push(anew(self.text, node, wanted));
                } else {
                    self.change_entries(node, members)?;
                }
            }
            (Content::String(_), Value::String(new)) => {
                let quote = self.slice(node.span).chars().next().filter(|first| matches!(first, '"' | '\''));
                let insert = quote.map_or_else(
                    || emit::yaml(wanted).trim_end().into(),
                    |quote| format!("{quote}{new}{quote}"),
                );
                self.edits.push(Edit { span: node.span, insert });
            }
            _ => self.edits.push(anew(self.text, node, wanted)),
        }
        Some(())
    }

    fn change_entries(&mut self, map: &Node, members: &Map<String, Value>) -> Option<()> {
        let mut entries: Vec<&Entry> = map.entries().iter().collect();
        entries.sort_by_key(|entry| entry.key_span.start);
        let is_flow = self.is_flow(map);
        let fits =
            |entry: &Entry| members.get(&entry.key).filter(|value| is_flow || is_alike(&entry.value, value));
        let added = members.iter().filter(|(key, _)| map.entry(key).and_then(fits).is_none());
        let added: Value = added.map(|(key, value)| (key.clone(), value.clone())).collect();
        let column = self.column(entries.first()?.key_span.start);
        let mut insert =
            Some(self.lines(&emit::yaml(&added), column)).filter(|_| added != Value::from(Map::new()));
        for (index, entry) in entries.iter().enumerate() {
            if let Some(value) = fits(entry) {
                self.change(&entry.value, value)?;
                continue;
            }
            let (start, end) = (entry.key_span.start, self.end_of(&entry.value).max(entry.key_span.end + 1));
            let previous_line_end =
                self.slice(Span { start: 0, end: start - column }).trim_end_matches(['\r', '\n']).len();
            // What is new takes the place of the first entry that goes.
            self.edits.push(match (insert.take(), index) {
                (Some(insert), _) => Edit { span: Span { start, end }, insert },
                (None, 0) => removal(start, entries.get(1)?.key_span.start),
                (None, _) => removal(previous_line_end, self.line_end(end)),
            });
        }
        if let Some(lines) = insert {
            let end = self.line_end(self.end_of(&entries.last()?.value));
            let insert = [self.newline(), &" ".repeat(column), &lines].concat();
            self.edits.push(Edit { span: Span { start: end, end }, insert });
        }
        Some(())
    }

    fn slice(&self, span: Span) -> &str {
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    fn is_flow(&self, node: &Node) -> bool {
        self.slice(node.span).starts_with(['{', '['])
    }

    fn column(&self, offset: usize) -> usize {
        let before = self.slice(Span { start: 0, end: offset }).trim_start_matches('\u{feff}');
        before.rsplit('\n').next().map_or(0, str::len)
    }

    fn line_end(&self, offset: usize) -> usize {
        let rest = self.text.get(offset..).unwrap_or_default();
        offset + rest.find(['\r', '\n']).unwrap_or(rest.len())
    }

    /// The end of a node's last character. The span of a block may reach over the comments after it.
    fn end_of(&self, node: &Node) -> usize {
        let children = node.entries().iter().map(|entry| &entry.value).chain(node.items());
        let own = || self.slice(Span { start: 0, end: node.span.end }).trim_end().len();
        let last =
            children.filter(|child| child.span.start >= node.span.start).max_by_key(|child| child.span.start);
        let is_alias_last = node.entries().iter().any(|entry| {
            entry.value.span.start < entry.key_span.start
                && last.is_none_or(|last| last.span.start < entry.key_span.start)
        });
        last.filter(|_| !self.is_flow(node) && !is_alias_last).map_or_else(own, |last| self.end_of(last))
    }

    fn newline(&self) -> &'static str {
        let first_line = self.text.split_inclusive('\n').next().unwrap_or_default();
        if first_line.ends_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// Text to insert at a column, with its later lines indented to that.
    fn lines(&self, text: &str, column: usize) -> String {
        text.lines().collect::<Vec<_>>().join(&[self.newline(), &" ".repeat(column)].concat())
    }
}

fn removal(start: usize, end: usize) -> Edit {
    Edit { span: Span { start, end }, insert: String::new() }
}

/// Whether a node in a block can become a value where it stands.
fn is_alike(node: &Node, value: &Value) -> bool {
    match (&node.content, value) {
        (Content::Map(entries), Value::Object(members)) => entries.is_empty() || !members.is_empty(),
        (Content::List(items), Value::Array(values)) => items.len() == values.len(),
        (Content::Null, _) => value.is_null(),
        (Content::Map(_) | Content::List(_), _) | (_, Value::Object(_) | Value::Array(_)) => false,
        _ => true,
    }
}
