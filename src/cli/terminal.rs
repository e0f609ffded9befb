//! Standard output and standard error, whether or not a person is looking at them.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::builder::styling::{AnsiColor, Style};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();
pub const BOLD: Style = Style::new().bold();

const FIRST_PROGRESS: Duration = Duration::from_millis(500);
const NEXT_PROGRESS: Duration = Duration::from_millis(100);

fn is_screen(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

#[derive(Clone, Copy)]
pub struct Palette(bool);

impl Palette {
    pub fn of(stream: &impl IsTerminal) -> Self {
        Self(is_screen(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()))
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
    shown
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

/// A count on standard error, once a run has proved long.
pub struct Progress {
    /// `None` if standard error is no terminal.
    due: Option<Instant>,
    is_shown: bool,
}

impl Progress {
    pub fn start() -> Self {
        Self { due: is_screen(&io::stderr()).then(|| Instant::now() + FIRST_PROGRESS), is_shown: false }
    }

    pub fn show(&mut self, objects: usize) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            to_stderr(&format!("\r{objects} objects checked"));
            (self.due, self.is_shown) = (Some(Instant::now() + NEXT_PROGRESS), true);
        }
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            to_stderr("\r\x1b[K");
        }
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
