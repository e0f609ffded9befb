//! The templates of `-o jsonpath`: text, paths, wildcards, filters on equality, and `range`.

use kubecompat_document::Json;
use serde_json::Value;

use super::failure::{Attempt, Failure};

enum Part<'a> {
    Text(String),
    Path(&'a str),
    Range(&'a str, Vec<Self>),
}

pub fn render(template: &str, root: &Value) -> Attempt<String> {
    let (mut rest, mut printed) = (template, String::new());
    let parts =
        parse(&mut rest, 0).ok_or_else(|| format!("error parsing jsonpath {template}, unclosed action"))?;
    print(&parts, root, &mut printed).ok_or_else(|| {
        Failure::not_modelled("this JSONPath; it has fields, indexes, [*], [?(@.a==b)] and range")
    })?;
    Ok(printed)
}

/// Up to the `{end}` of the range that it is in.
fn parse<'a>(rest: &mut &'a str, depth: usize) -> Option<Vec<Part<'a>>> {
    const MOST_DEPTH: usize = 20;
    let mut parts = Vec::new();
    while let Some((text, opened)) = rest.split_once('{') {
        let (action, after) = opened.split_once('}').filter(|_| depth < MOST_DEPTH)?;
        *rest = after;
        parts.push(Part::Text(text.into()));
        parts.push(match action.trim() {
            "end" => return Some(parts),
            action if let Some(path) = action.strip_prefix("range ") => {
                Part::Range(path.trim(), parse(rest, depth + 1)?)
            }
            action => unquoted(action).map_or(Part::Path(action), Part::Text),
        });
    }
    parts.push(Part::Text(std::mem::take(rest).into()));
    Some(parts)
}

fn unquoted(text: &str) -> Option<String> {
    let inner = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))?;
    Some(inner.replace("\\n", "\n").replace("\\t", "\t"))
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| super::print::compact_json(value), String::from)
}

fn print(parts: &[Part], current: &Value, printed: &mut String) -> Option<()> {
    for part in parts {
        match part {
            Part::Text(text) => *printed += text,
            Part::Path(path) => {
                *printed += &select(path, current)?.into_iter().map(plain).collect::<Vec<_>>().join(" ")
            }
            Part::Range(path, body) => {
                select(path, current)?.into_iter().try_for_each(|item| print(body, item, printed))?
            }
        }
    }
    Some(())
}

fn children(value: &Value) -> Vec<&Value> {
    value.items("").iter().chain(value.entries("").map(|(_, member)| member)).collect()
}

/// `None` for syntax that is not modelled. A field that is missing selects nothing.
fn select<'v>(path: &str, current: &'v Value) -> Option<Vec<&'v Value>> {
    let (mut rest, mut found) = (path.trim_start_matches(['$', '@']), vec![current]);
    while !rest.is_empty() {
        if let Some(opened) = rest.strip_prefix('[') {
            let (inside, after) = opened.split_once(']')?;
            found = found
                .into_iter()
                .map(|value| subscript(inside.trim(), value))
                .collect::<Option<Vec<_>>>()?
                .concat();
            rest = after;
            continue;
        }
        let named = rest.strip_prefix('.').filter(|named| !named.starts_with('.'))?;
        let is_end =
            |(index, _): &(usize, &str)| !named.get(..*index).is_some_and(|before| before.ends_with('\\'));
        let end = named.match_indices(['.', '[']).find(is_end).map_or(named.len(), |(index, _)| index);
        let (name, after) = named.split_at_checked(end)?;
        found = match name.replace('\\', "").as_str() {
            "" => found,
            "*" => found.into_iter().flat_map(children).collect(),
            name => found.into_iter().filter_map(|value| value.get(name)).collect(),
        };
        rest = after;
    }
    Some(found)
}

fn subscript<'v>(inside: &str, value: &'v Value) -> Option<Vec<&'v Value>> {
    if inside == "*" || inside == ":" {
        return Some(children(value));
    } else if let Some(name) = unquoted(inside) {
        return select(&format!(".{name}"), value);
    } else if let Ok(index) = inside.parse::<isize>() {
        let index = if index < 0 {
            value.items("").len().checked_add_signed(index)
        } else {
            Some(index.unsigned_abs())
        };
        return Some(vec![value.get(index?)?]);
    }
    let test = inside.strip_prefix("?(")?.strip_suffix(')')?;
    let operator = ["==", "!="].into_iter().find(|operator| test.contains(operator))?;
    let (path, literal) = test.split_once(operator)?;
    let wanted = unquoted(literal.trim()).unwrap_or_else(|| literal.trim().into());
    let mut kept = Vec::new();
    for item in value.items("") {
        kept.extend(
            select(path.trim(), item)?
                .first()
                .filter(|own| (plain(own) == wanted) == (operator == "=="))
                .map(|_| item),
        );
    }
    Some(kept)
}
