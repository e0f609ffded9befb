//! The release matrix as Markdown.

use super::releases::MatrixPanel;

/// Text that stays text, on one line, also in a table.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for character in text.chars() {
        // A bare address becomes a link on GitHub, and a name after `@` a mention.
        let opens_a_link =
            (previous, character) == (':', '/') || (character == '.' && escaped.ends_with("www"));
        if "\\`*_[]<>|&~!#$@".contains(character) || opens_a_link {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
        previous = character;
    }
    escaped
}

fn table_row(cells: impl Iterator<Item = String>) -> String {
    cells.fold("|".to_string(), |line, cell| line + " " + &cell + " |") + "\n"
}

pub fn matrix(panel: &MatrixPanel) -> String {
    let titles = || panel.columns.iter().map(|column| escaped(&column.title));
    let mut text = table_row(["Object".into(), "API version".into()].into_iter().chain(titles()));
    text += &table_row((0..panel.columns.len() + 2).map(|_| "---".into()));
    for row in &panel.rows {
        let words = row.cells.iter().map(|cell| cell.grade.word().into());
        text += &table_row([escaped(&row.name), escaped(&row.api_version)].into_iter().chain(words));
    }
    let mut details = String::new();
    for row in &panel.rows {
        let cells: Vec<_> =
            row.cells.iter().zip(titles()).filter(|(cell, _)| !cell.detail.is_empty()).collect();
        for alike in cells.chunk_by(|(a, _), (b, _)| a.detail == b.detail) {
            let releases: Vec<&str> = alike.iter().map(|(_, title)| title.as_str()).collect();
            let detail = alike.first().map(|(cell, _)| escaped(&cell.detail)).unwrap_or_default();
            details += &format!("- **{}** on {}: {detail}\n", escaped(&row.name), releases.join(", "));
        }
    }
    if details.is_empty() { text } else { text + "\n" + &details }
}
