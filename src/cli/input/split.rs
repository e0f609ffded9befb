//! Cuts a stream into documents, and a long list into runs of items, so that any length needs little memory.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use kubecompat_analysis::check::repository::Kustomizing;

use super::list::{self, Cut};
use super::{Part, Place, Unreadable};

/// Of one document that is no list, and of a file that is read whole.
const MOST_BYTES: usize = 64 << 20;
/// More than a server takes in one object, so a longer document with `items` can only be a list.
const LONGEST_OBJECT: usize = 4 << 20;

pub struct Parts<'a> {
    /// `None` at the end.
    source: Option<Box<dyn BufRead + Send + 'a>>,
    held: Vec<u8>,
    start: Place,
    lead: usize,
    /// The length of `held` at which to look for a list.
    next_cut: usize,
    found: Option<Arc<Kustomizing>>,
}

impl<'a> Parts<'a> {
    /// As UTF-8, without a byte order mark. PowerShell's `>` writes UTF-16.
    pub fn new(source: impl Read + Send + 'a, file: Arc<str>, found: Option<Arc<Kustomizing>>) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let source: Box<dyn BufRead + Send> = Box::new(BufReader::with_capacity(64 << 10, decoded));
        let start = Place { file, line: 1, column: 1 };
        Self { source: Some(source), held: Vec::new(), start, lead: 0, next_cut: LONGEST_OBJECT, found }
    }

    pub fn whole(mut self) -> Result<Part, Unreadable> {
        let read =
            self.source.take().map(|source| source.take(MOST_BYTES as u64 + 1).read_to_end(&mut self.held));
        read.transpose().map_err(|error| self.unreadable(&error))?;
        let bytes = std::mem::take(&mut self.held);
        self.decode(bytes)
    }

    fn unreadable(&self, error: &io::Error) -> Unreadable {
        Unreadable { place: Place::of_file(&self.start.file), message: error.to_string() }
    }

    fn decode(&self, mut bytes: Vec<u8>) -> Result<Part, Unreadable> {
        // YAML takes a lone carriage return for a line break, so lines are counted by it too.
        if !bytes.contains(&b'\n') {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        if bytes.len() > MOST_BYTES {
            let message = format!("the text from here is larger than {} MiB", MOST_BYTES >> 20);
            return Err(Unreadable { place: self.start.clone(), message });
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = error.as_bytes().get(self.lead..error.utf8_error().valid_up_to()).unwrap_or_default();
            Unreadable {
                place: self.start.clone().after(valid),
                message: "this byte is not UTF-8; save the file as UTF-8".into(),
            }
        })?;
        Ok(Part { start: self.start.clone(), lead: self.lead, text, found: self.found.clone() })
    }

    /// Gives the held bytes up to `end`, and keeps their first `heading` bytes in front of those from `next`.
    fn cut(&mut self, Cut { heading, end, next, closing }: Cut) -> Result<Part, Unreadable> {
        let part = self.decode([&self.held[..end], closing.as_bytes()].concat());
        self.start = self.start.clone().after(&self.held[self.lead..next]);
        self.held.drain(heading..next);
        self.lead = heading;
        self.next_cut = if heading == 0 { LONGEST_OBJECT } else { heading + 2 * list::RUN_BYTES };
        part
    }

    /// `None` at the end of the stream.
    fn read_to_cut(&mut self) -> io::Result<Option<Cut>> {
        let Self { source: Some(source), held, next_cut, .. } = self else { return Ok(None) };
        loop {
            if held.len() >= *next_cut {
                match list::first_cut(held) {
                    Some(cut) => return Ok(Some(cut)),
                    None => *next_cut = 2 * held.len(),
                }
            }
            let opens_a_line = held.ends_with(b"\n");
            if opens_a_line {
                // Most lines cannot start a document, and are taken together.
                let buffered = source.fill_buf()?;
                let passed = lines_before_a_start(buffered);
                held.extend_from_slice(&buffered[..passed]);
                source.consume(passed);
            }
            let (start, room) = (held.len(), (MOST_BYTES + 1).saturating_sub(held.len()));
            // JSON may be one line of any length.
            if source.take(room.min(list::RUN_BYTES) as u64).read_until(b'\n', held)? == 0 {
                return Ok(None);
            } else if opens_a_line && starts_document(&held[..start], &held[start..]) {
                return Ok(Some(Cut { heading: 0, end: start, next: start, closing: "" }));
            }
        }
    }
}

impl Iterator for Parts<'_> {
    type Item = Result<Part, Unreadable>;

    fn next(&mut self) -> Option<Self::Item> {
        self.source.as_ref()?;
        let last = match self.read_to_cut() {
            Ok(Some(cut)) => return Some(self.cut(cut)),
            Ok(None) => Ok(std::mem::take(&mut self.held)),
            Err(error) => Err(self.unreadable(&error)),
        };
        self.source = None;
        Some(last.and_then(|bytes| self.decode(bytes)))
    }
}

/// Whether a document starts at a line: after `---`, unless directives lead it, or between two JSON objects.
fn starts_document(before: &[u8], line: &[u8]) -> bool {
    let before = || before.trim_ascii();
    match line {
        [b'-', b'-', b'-', next, ..] if next.is_ascii_whitespace() => {
            before().rsplit(|byte| *byte == b'\n').next().is_none_or(|last| !last.starts_with(b"%"))
        }
        [b'{', ..] => before().starts_with(b"{") && before().ends_with(b"}"),
        _ => false,
    }
}

/// The length of some whole lines at the start of `bytes`, none of which can start a document.
fn lines_before_a_start(bytes: &[u8]) -> usize {
    let may_start = |byte: u8| (byte == b'-') | (byte == b'{');
    let Some((_, next)) = bytes.split_first().filter(|(first, _)| !may_start(**first)) else { return 0 };
    // Blocks without an early exit compile to vector instructions.
    let is_ordinary = |(bytes, next): &(&[u8; 32], &[u8; 32])| {
        !bytes.iter().zip(*next).fold(false, |any, (byte, next)| any | ((*byte == b'\n') & may_start(*next)))
    };
    let blocks = bytes.as_chunks().0.iter().zip(next.as_chunks().0).take_while(is_ordinary).count();
    bytes[..blocks * 32].iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1)
}
