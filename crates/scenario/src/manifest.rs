//! A file of objects: YAML or JSON, with several documents and lists.

use kubecompat_document::{Content, Document, Duplicate, Entry, Node, Span, SyntaxError, json, yaml};

/// Above the server's limit for one object, so that its own refusal can be seen.
pub const MAX_EDITOR_BYTES: usize = 4 << 20;
const IDENTITY: [&str; 2] = ["apiVersion", "kind"];
const MOST_EDITOR_OBJECTS: usize = 5000;

/// One document for each object. Empty documents are skipped, and lists give their items.
pub fn objects(text: &str) -> Result<Vec<Document>, SyntaxError> {
    let documents = if text.trim_start_matches('\u{feff}').trim_start().starts_with('{') {
        match json::parse_all(text) {
            // YAML may start with a brace too. It has the same limits.
            Err(error) if !error.own_limit => yaml::parse_all(text).map_err(|_| error),
            read => read,
        }
    } else {
        yaml::parse_all(text)
    };
    let mut objects = Vec::new();
    for Document { root, duplicates } in documents.map_err(|error| with_likely_cause(text, error))? {
        collect(root, &duplicates, &mut objects);
    }
    Ok(objects)
}

/// Whether an object came out of a cluster, and not from its author.
pub fn is_from_a_server(document: &Document) -> bool {
    ["uid", "resourceVersion"].iter().any(|key| !document.root.text_at(&["metadata", key]).is_empty())
}

/// As `objects`, within what a page can hold.
pub fn objects_in_editor(text: &str) -> Result<Vec<Document>, SyntaxError> {
    let refuse = |what: &str, start| {
        let message = format!("The editor takes at most {what}. For more, use kubecompat check.");
        Err(SyntaxError::beyond_limit(message, Span { start, end: start }))
    };
    if text.len() > MAX_EDITOR_BYTES {
        return refuse("4 MiB", 0);
    }
    // Where the first documents are already too many, the rest need not be read.
    let head = text.match_indices("\n---").nth(2 * MOST_EDITOR_OBJECTS).and_then(|(end, _)| text.get(..end));
    let objects = match head.map(objects) {
        Some(Ok(first)) if first.len() > MOST_EDITOR_OBJECTS => first,
        _ => objects(text)?,
    };
    match objects.get(MOST_EDITOR_OBJECTS) {
        Some(surplus) => refuse("5,000 objects", surplus.root.span.start),
        None => Ok(objects),
    }
}

fn collect(node: Node, duplicates: &[Duplicate], objects: &mut Vec<Document>) {
    let is_list = node
        .get("kind")
        .and_then(Node::as_str)
        .is_some_and(|kind| kind == "List" || (kind.ends_with("List") && node.get("items").is_some()));
    match node.content {
        Content::Null => {}
        Content::Map(entries) if is_list => {
            let heading: Vec<Entry> =
                entries.iter().filter(|entry| IDENTITY.contains(&entry.key.as_str())).cloned().collect();
            if let Some(Content::List(items)) =
                entries.into_iter().rfind(|entry| entry.key == "items").map(|entry| entry.value.content)
            {
                items
                    .into_iter()
                    .for_each(|item| collect(with_kind_of_list(item, &heading), duplicates, objects));
            }
        }
        _ => {
            let own =
                duplicates.iter().filter(|key| (node.span.start..node.span.end).contains(&key.span.start));
            objects.push(Document { duplicates: own.cloned().collect(), root: node });
        }
    }
}

/// The items of a `PodList`, as a server prints it, do not repeat their kind.
fn with_kind_of_list(mut item: Node, heading: &[Entry]) -> Node {
    let is_bare = IDENTITY.iter().all(|key| item.get(key).is_none());
    let is_typed = heading.iter().all(|entry| entry.value.as_str() != Some("List"));
    if let Content::Map(entries) = &mut item.content
        && is_bare
        && is_typed
    {
        let span = Span { start: item.span.start, end: item.span.start };
        let inherit = |entry: &Entry| {
            let text = entry.value.as_str().unwrap_or_default().trim_end_matches("List");
            Entry::new(entry.key.clone(), span, Node { content: Content::String(text.into()), span })
        };
        entries.splice(..0, heading.iter().map(inherit));
    }
    item
}

/// The text of one object, as a file of its own, and the offset in `text` that its start stands for.
/// `None` if that reads as something else, as it does with an anchor outside it.
pub fn excerpt(text: &str, root: &Node) -> Option<(String, usize)> {
    let span = root.span;
    let column =
        text.get(..span.start)?.trim_start_matches('\u{feff}').rsplit('\n').next().map_or(0, str::len);
    let (own, rest) = (text.get(span.start..span.end)?, text.get(span.end..)?);
    let comment = rest.lines().next().filter(|rest| {
        !own.ends_with('\n') && rest.trim_start().chars().next().is_none_or(|first| first == '#')
    });
    let excerpt = [&" ".repeat(column), own, comment.unwrap_or_default()].concat();
    matches!(objects(&excerpt).ok()?.as_slice(), [read] if read.root.to_value() == root.to_value())
        .then_some((excerpt, span.start - column))
}

const SLASHED_COMMENT: &str =
    "Neither JSON nor YAML has a comment that starts with a slash; remove it, or start it with # in YAML";
const TAB: &str = "YAML is indented with spaces, and this line has a tab";
const NON_BREAKING_SPACE: &str =
    "This line has a non-breaking space, as text copied from a web page often does";

/// A parser names what it expected. People need to hear what they did.
pub(super) fn with_likely_cause(text: &str, mut error: SyntaxError) -> SyntaxError {
    let (before, after) = text.split_at_checked(error.span.start).unwrap_or((text, ""));
    let line = format!(
        "{}{}",
        before.rsplit('\n').next().unwrap_or_default(),
        after.lines().next().unwrap_or_default()
    );
    // A parser gives a point, and the editor underlines a range.
    error.span.end = error.span.end.max(error.span.start + after.lines().next().map_or(0, str::len));
    let cause = if error.own_limit {
        return error;
    } else if let Some(comment) = slashed_comment(text, error.span.end) {
        return SyntaxError::new(SLASHED_COMMENT, comment);
    } else if line.contains("{{") {
        "This looks like a template that was not rendered"
    } else if line.chars().take_while(|c| c.is_whitespace()).any(|c| c == '\t') {
        TAB
    } else if line.contains('\u{a0}') {
        NON_BREAKING_SPACE
    } else if line.contains(['“', '”', '‘', '’']) {
        "This line has curly quotes, as text copied from a web page often does"
    } else if line.trim_start().starts_with("```") {
        "This line is a Markdown fence, which is no part of the manifest"
    } else if line.starts_with('\u{feff}') && before.contains('\n') {
        "This line starts with a byte order mark, as happens where files are joined"
    } else if let Some(previous) = run_on_line(before) {
        error.span = previous;
        NON_BREAKING_SPACE
    } else {
        return error;
    };
    error.message = format!("{cause}: {}", error.message);
    error
}

/// The first line before `end` that starts as a comment does in other languages.
fn slashed_comment(text: &str, end: usize) -> Option<Span> {
    let mut start = 0;
    for line in text.get(..end).unwrap_or(text).split_inclusive('\n') {
        let is_comment = |part: &str| part.starts_with("// ") || part.starts_with("/*");
        let content = line.trim_start_matches(['\u{feff}', ' ', '\t']);
        // Deeper in a YAML file it may be a script's.
        let is_json = text.trim_start().starts_with(['{', '/']);
        if is_json && (is_comment(content) || content.contains(", // ")) {
            return Some(Span { start, end: start + line.trim_end().len() });
        }
        start += line.len();
    }
    None
}

/// The line before the last of `text`, if a non-breaking space indents it or keeps its key from being one.
/// A parser reads it as text that goes on, and stops only at the next key.
fn run_on_line(text: &str) -> Option<Span> {
    let earlier = text.rsplit_once('\n')?.0.trim_end_matches(['\r', '\n', ' ']);
    let line = earlier.rsplit('\n').next()?;
    (line.contains(":\u{a0}") || line.trim_start_matches(' ').starts_with('\u{a0}'))
        .then(|| Span { start: earlier.len() - line.len(), end: earlier.len() })
}
