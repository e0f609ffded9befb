//! Standard output and standard error, whether or not a person is looking at them.

use std::io::{self, Write};
use std::time::Duration;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use kubecompat_meta::text::in_reading_order;

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();
pub const BOLD: Style = Style::new().bold();

const FIRST_PROGRESS: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Palette(bool);

impl Palette {
    pub fn of(stream: &impl RawStream) -> Self {
        Self(AutoStream::choice(stream) != ColorChoice::Never)
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        if self.0 { format!("{style}{}{style:#}", printable(text)) } else { printable(text) }
    }
}

/// A manifest's text must not move the cursor, or pass for a line of ours.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    in_reading_order(shown)
}

/// Unlike `eprintln!`, it does not panic when nobody is reading.
pub fn to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn complain(message: &str) {
    to_stderr(&format!("kubecompat: {}\n", printable(message)));
}

/// Once the reader has gone, as `head` does, output is dropped: the exit status still tells the truth.
#[derive(Default)]
pub struct Stdout {
    pub is_closed: bool,
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_closed {
            let mut output = io::stdout().lock();
            match output.write_all(bytes).and_then(|()| output.flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
                other => other?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A count on standard error, once a run has proved long. It shows only on a terminal.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{pos} objects checked")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self(ProgressBar::no_length().with_style(style))
    }

    fn is_shown(&self) -> bool {
        self.0.elapsed() > FIRST_PROGRESS
    }

    pub fn show(&self, objects: usize) {
        if self.is_shown() {
            self.0.set_position(objects as u64);
        }
    }

    /// Takes the count off the screen while `print` runs.
    pub fn make_way<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.is_shown() { self.0.suspend(print) } else { print() }
    }

    pub fn finish(&self) {
        self.0.finish_and_clear();
    }
}

/// Columns padded to their widest cell. The last cell of a row is as long as it likes.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or_default()];
    for (_, cells) in rows.iter().filter_map(|row| row.split_last()) {
        widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
    }
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}   ")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
