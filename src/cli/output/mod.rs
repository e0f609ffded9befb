//! Reports on standard output, printed as they come where the format allows.

mod entry;
mod formats;
mod tally;

use std::io::{self, Write};

pub use entry::{Entry, Finding, Level, Verdict};
pub use formats::markdown;
use serde_json::{Map, Value};
pub use tally::Tally;

use crate::input::Place;
use crate::terminal::{BOLD, CYAN, Palette, RED, Stdout, YELLOW, printable};

/// Of the JSON. Members may be added without changing it.
pub const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Junit,
    /// Annotations for GitHub Actions
    Github,
    Markdown,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub format: Format,
    pub palette: Palette,
}

impl Style {
    pub fn of_stdout(format: Format) -> Self {
        Self { format, palette: Palette::of(&io::stdout()) }
    }

    pub fn of_stderr() -> Self {
        Self { format: Format::Text, palette: Palette::of(&io::stderr()) }
    }

    /// `file:line:column: severity: message`, which editors and CI systems know.
    pub fn line(self, place: &Place, severity: &str, message: &str) -> String {
        let colour = match severity {
            "error" | "dropped" => RED,
            "warning" => YELLOW,
            _ => CYAN,
        };
        let place = self.palette.paint(BOLD, &place.to_string());
        format!("{place}: {}: {}\n", self.palette.paint(colour, severity), printable(message))
    }

    /// Adds an entry to the text of those before it.
    pub fn append(self, text: &mut String, entry: &Entry) {
        let own = self.entry(entry);
        text.extend([if text.is_empty() || own.is_empty() { "" } else { self.separator() }, &own]);
    }
}

#[derive(Default)]
pub struct Summary {
    pub headline: String,
    pub notes: Vec<String>,
    /// Its first row is the heading.
    pub table: Vec<Vec<String>>,
    /// They close the JSON.
    pub members: Map<String, Value>,
}

pub struct Printer {
    style: Style,
    /// Until it is printed.
    opening: Option<String>,
    /// The entries of a format that starts with their totals.
    held: Option<String>,
    has_entries: bool,
}

impl Printer {
    /// `heading` has the members that open the JSON.
    pub fn new(style: Style, heading: &[(&str, Value)]) -> Self {
        let members = heading
            .iter()
            .fold(format!("\"version\":{VERSION}"), |all, (key, value)| format!("{all},\"{key}\":{value}"));
        let opening = style.opening(&members);
        Self { style, held: opening.is_none().then(String::new), opening, has_entries: false }
    }

    /// Takes the text of some entries.
    pub fn print(&mut self, text: &str) -> io::Result<()> {
        self.has_entries |= !text.is_empty();
        match &mut self.held {
            _ if text.is_empty() => {}
            Some(held) => held.push_str(text),
            None => {
                let lead = self.opening.take().unwrap_or_else(|| self.style.separator().into());
                Stdout::default().write_all((lead + text).as_bytes())?;
            }
        }
        Ok(())
    }

    pub fn finish(self, summary: &Summary) -> io::Result<()> {
        let closing = self.style.closing(summary, &self.held.unwrap_or_default(), self.has_entries);
        Stdout::default().write_all((self.opening.unwrap_or_default() + &closing).as_bytes())
    }
}
