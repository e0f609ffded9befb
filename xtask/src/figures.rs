//! Puts the tables that a measuring task prints into the docs.

use std::fs;
use std::io::{self, BufRead, Write};

use anyhow::{Result, ensure};

use crate::process::root;

/// Passes standard input on. Each table in it updates the one with the same heading in `docs/`.
pub fn write() -> Result<()> {
    let pass_on = |line: String| writeln!(io::stdout(), "{line}").map(|()| line);
    let lines: Vec<String> =
        io::stdin().lock().lines().map(|line| pass_on(line?)).collect::<io::Result<_>>()?;
    let rows: Vec<&str> = lines.iter().map(String::as_str).collect();
    let mut is_used = false;
    for entry in fs::read_dir(root().join("docs"))? {
        let path = entry?.path();
        // Not an image.
        let Ok(page) = fs::read_to_string(&path) else { continue };
        let updated = blocks(&rows).fold(page.clone(), |page, table| with_table(&page, table));
        if updated != page {
            eprintln!("xtask: wrote {}", path.display());
            is_used = true;
            fs::write(path, updated)?;
        }
    }
    ensure!(is_used, "the input changes no table of docs/");
    Ok(())
}

/// Each table, and each run of other lines.
fn blocks<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    lines.chunk_by(|a, b| a.starts_with('|') == b.starts_with('|'))
}

/// A row takes the place of the one with its first cell, so a run may measure only some.
fn with_table(page: &str, new: &[&str]) -> String {
    let is_same = |a: &str, b: &str| a.split('|').nth(1) == b.split('|').nth(1);
    let (lines, mut result): (Vec<&str>, Vec<&str>) = (page.split('\n').collect(), Vec::new());
    for old in blocks(&lines) {
        if old.first() == new.first() && old.first().is_some_and(|heading| heading.starts_with('|')) {
            result.extend(old.iter().map(|row| new.iter().find(|own| is_same(own, row)).unwrap_or(row)));
            result.extend(new.iter().filter(|own| !old.iter().any(|row| is_same(own, row))));
        } else {
            result.extend(old);
        }
    }
    result.join("\n")
}

#[test]
fn rows_are_replaced_or_added_in_the_table_with_that_heading() {
    let page = "| A | B |\n|---|---|\n| x | 1 |\n| y | 2 |\n\n| A | C |\n|---|---|\n| x | 1 |\n";
    assert_eq!(
        with_table(page, &["| A | B |", "|---|---|", "| z | 4 |", "| x | 3 |"]),
        "| A | B |\n|---|---|\n| x | 3 |\n| y | 2 |\n| z | 4 |\n\n| A | C |\n|---|---|\n| x | 1 |\n"
    );
}
