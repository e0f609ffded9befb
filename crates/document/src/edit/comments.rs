//! The comments of a text, each with the value that it is about.

use super::layout::Layout;
use crate::{Content, Node, Span, emit};

pub struct Comment<'a> {
    pub span: Span,
    has_own_line: bool,
    /// The scalar before it on its line, or else the next.
    subject: Option<&'a Node>,
}

/// The spans of keys and scalars, in which `#` is text, each with its node if it is a value.
fn gather<'a>(node: &'a Node, within: Span, found: &mut Vec<(Span, Option<&'a Node>)>) {
    if node.span.end < within.start || node.span.start > within.end {
        return;
    }
    for entry in node.entries() {
        found.push((entry.key_span, None));
        gather(&entry.value, within, found);
    }
    node.items().iter().for_each(|item| gather(item, within, found));
    found.extend(
        (!matches!(node.content, Content::Map(_) | Content::List(_))).then_some((node.span, Some(node))),
    );
}

pub fn comments<'a>(text: &str, root: &'a Node, within: Span) -> Vec<Comment<'a>> {
    let (layout, mut texts, mut found) = (Layout { text, root }, Vec::new(), Vec::<Comment>::new());
    gather(root, within, &mut texts);
    let values = || texts.iter().filter_map(|(_, node)| *node);
    for (offset, _) in text.get(within.start..within.end).unwrap_or_default().match_indices('#') {
        let start = within.start + offset;
        let mut taken = texts.iter().map(|(span, _)| span).chain(found.last().map(|comment| &comment.span));
        if taken.any(|span| (span.start..span.end).contains(&start)) {
            continue;
        }
        let line = layout.line_start(start);
        let beside = values()
            .filter(|node| (line..start).contains(&node.span.start))
            .max_by_key(|node| node.span.start);
        let below = || values().filter(|node| node.span.start > start).min_by_key(|node| node.span.start);
        let span = Span { start, end: layout.before(layout.line_end(start)).trim_end().len() };
        found.push(Comment { span, has_own_line: beside.is_none(), subject: beside.or_else(below) });
    }
    found
}

/// Puts each comment at the line of `block` that has its value, or else at the first. `block` starts at `column`.
pub(super) fn place(layout: &Layout, block: &str, column: usize, moved: Vec<Comment>) -> String {
    let margined = " ".repeat(column) + block;
    let mut lines: Vec<(Vec<&str>, &str, Vec<&str>)> =
        margined.lines().map(|line| (Vec::new(), line, Vec::new())).collect();
    for Comment { span, has_own_line, subject } in moved {
        let value =
            subject.map(|node| format!(" {}", emit::yaml(&node.to_value()).trim_end())).unwrap_or_default();
        let is_free = |(_, line, beside): &(_, &str, Vec<_>)| {
            line.ends_with(&value) && (has_own_line || beside.is_empty())
        };
        let index = lines.iter().position(is_free).unwrap_or(0);
        if let Some(((above, _, beside), comment)) =
            lines.get_mut(index).zip(layout.text.get(span.start..span.end))
        {
            if has_own_line && index > 0 { above } else { beside }.push(comment);
        }
    }
    let print = |(above, line, beside): &(Vec<&str>, &str, Vec<&str>)| {
        let margin = " ".repeat(line.len() - line.trim_start().len());
        let above = above.iter().map(|comment| [&margin, *comment, layout.newline()].concat());
        above.collect::<String>() + &[&[*line], beside.as_slice()].concat().join(" ")
    };
    lines.iter().map(print).collect::<Vec<_>>().join(layout.newline()).trim_start().into()
}
