//! The release matrix as Markdown.

use kubecompat_meta::Order;
use kubecompat_scenario::releases::{MatrixColumn, MatrixPanel, span};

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

/// The binaries and then the emulated versions, with the neighbours joined that `is_alike` does not tell apart.
fn joined(panel: &MatrixPanel, is_alike: &dyn Fn(usize, usize) -> bool) -> Vec<(String, usize)> {
    let mut columns: Vec<(usize, &MatrixColumn)> = panel.columns.iter().enumerate().collect();
    columns.order_by_key(|(_, column)| column.is_emulated);
    // A preview keeps its own column, so that its label covers nothing else.
    let may_join = |a: &MatrixColumn, b: &MatrixColumn| match (a.is_emulated, b.is_emulated) {
        (false, false) => [a, b].iter().all(|column| !column.is_preview && !column.is_own_file),
        (true, true) => a.setup.release == b.setup.release,
        _ => false,
    };
    let title = |alike: &[(usize, &MatrixColumn)]| {
        let ((index, newest), (_, oldest)) = (alike.first()?, alike.last()?);
        let binary = newest.title.strip_suffix(&newest.version).unwrap_or_default();
        let title =
            if alike.len() == 1 { newest.title.clone() } else { binary.to_owned() + &span(oldest, newest) };
        Some((escaped(&title), *index))
    };
    columns
        .chunk_by(|(a, own), (b, other)| may_join(own, other) && is_alike(*a, *b))
        .filter_map(title)
        .collect()
}

pub fn matrix(panel: &MatrixPanel) -> String {
    let columns = joined(panel, &|a, b| {
        panel
            .rows
            .iter()
            .all(|row| row.cells.get(a).zip(row.cells.get(b)).is_some_and(|(a, b)| a.outcome == b.outcome))
    });
    let headings = ["Object", "API version", "Answer"].map(String::from);
    let mut text = table_row(headings.iter().chain(columns.iter().map(|(title, _)| title)).cloned());
    text += &table_row((0..headings.len() + columns.len()).map(|_| "---".into()));
    let mut details = String::new();
    for row in &panel.rows {
        let words =
            columns.iter().filter_map(|(_, index)| Some(row.cells.get(*index)?.outcome.word().into()));
        text += &table_row(
            [&row.name, &row.api_version, &row.answer].map(|own| escaped(own)).into_iter().chain(words),
        );

        let detail = |index: usize| row.cells.get(index).map_or("", |cell| cell.detail.as_str());
        let mut places = joined(panel, &|a, b| detail(a) == detail(b));
        places.retain(|(_, index)| !detail(*index).is_empty());
        for alike in places.chunk_by(|(_, a), (_, b)| detail(*a) == detail(*b)) {
            let releases: Vec<&str> = alike.iter().map(|(title, _)| title.as_str()).collect();
            let detail = alike.first().map(|(_, index)| escaped(detail(*index))).unwrap_or_default();
            details += &format!("- **{}** on {}: {detail}\n", escaped(&row.name), releases.join(", "));
        }
        if !row.caveat.is_empty() {
            details += &format!("- **{}**: {}\n", escaped(&row.name), escaped(&row.caveat));
        }
    }
    let previews = panel.previews.iter().map(|caveat| escaped(caveat) + "\n");
    let paragraphs = [text, details].into_iter().chain(previews).filter(|paragraph| !paragraph.is_empty());
    paragraphs.collect::<Vec<_>>().join("\n")
}
