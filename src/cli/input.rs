//! Files, directories and standard input, read one document at a time.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
/// Of one document, which may be a list of many objects, and of a file that is read whole.
const MOST_BYTES: u64 = 64 << 20;

/// Whole lines of a file that hold whole documents.
pub struct Part {
    pub file: Arc<str>,
    /// From 1.
    pub first_line: usize,
    pub text: String,
}

/// Where something is, from 1. A column counts characters.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}

/// Input that cannot be read. Line 0 stands for the whole file.
pub struct Unreadable {
    pub place: Place,
    pub message: String,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.line == 0 {
            f.write_str(&self.file)
        } else {
            write!(f, "{}:{}:{}", self.file, self.line, self.column)
        }
    }
}

impl From<Unreadable> for io::Error {
    fn from(Unreadable { place, message }: Unreadable) -> Self {
        Self::other(format!("{place}: {message}"))
    }
}

/// Turns the byte offsets of a part into places. Each costs the distance from the last.
pub struct Places<'a> {
    part: &'a Part,
    offset: usize,
    place: Place,
}

impl Part {
    pub fn places(&self) -> Places<'_> {
        Places {
            part: self,
            offset: 0,
            place: Place { file: Arc::clone(&self.file), line: self.first_line, column: 1 },
        }
    }
}

impl Places<'_> {
    pub fn of(&mut self, offset: usize) -> Place {
        if offset < self.offset {
            *self = self.part.places();
        }
        let offset = self.part.text.floor_char_boundary(offset);
        let passed = &self.part.text[self.offset..offset];
        match passed.rsplit_once('\n') {
            Some((before, last)) => {
                self.place.line += 1 + before.bytes().filter(|byte| *byte == b'\n').count();
                self.place.column = 1 + last.chars().count();
            }
            None => self.place.column += passed.chars().count(),
        }
        self.offset = offset;
        self.place.clone()
    }
}

fn name_of(path: &Path) -> Arc<str> {
    if path == "-" { "<stdin>".into() } else { path.to_string_lossy().into() }
}

fn unreadable(path: &Path, error: &io::Error) -> Unreadable {
    Unreadable { place: Place { file: name_of(path), line: 0, column: 0 }, message: error.to_string() }
}

/// A file as it is, or the manifests below a directory by name. Hidden entries and links to directories are passed over.
pub fn files(path: &Path) -> Vec<Result<PathBuf, Unreadable>> {
    if path == "-" || !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_manifest = |entry: &DirEntry| {
        let is_known = |own: &OsStr| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known));
        !entry.file_type().is_dir() && entry.path().extension().is_some_and(is_known)
    };
    let walk = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
    let visible = walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let found = |entry: walkdir::Result<DirEntry>| match entry {
        Ok(entry) => is_manifest(&entry).then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(unreadable(error.path().unwrap_or(path), error.io_error()?))),
    };
    visible.filter_map(found).collect()
}

/// As UTF-8, without a byte order mark. PowerShell's `>` writes UTF-16.
fn open(path: &Path) -> io::Result<impl BufRead> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    Ok(BufReader::with_capacity(64 << 10, decoded))
}

fn too_large(what: &str) -> String {
    format!("{what} is larger than {} MiB", MOST_BYTES >> 20)
}

fn decode(file: &Arc<str>, first_line: usize, mut bytes: Vec<u8>) -> Result<Part, Unreadable> {
    // YAML takes a lone carriage return for a line break, so lines are counted by it too.
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let part = |text| Part { file: Arc::clone(file), first_line, text };
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Unreadable {
            place: part(String::new()).places().of(0),
            message: too_large("the text from here"),
        });
    }
    String::from_utf8(bytes).map(part).map_err(|error| {
        let valid =
            part(String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into());
        Unreadable {
            place: valid.places().of(valid.text.len()),
            message: "this byte is not UTF-8; save the file as UTF-8".into(),
        }
    })
}

pub fn read_whole(path: &Path) -> Result<Part, Unreadable> {
    let mut bytes = Vec::new();
    open(path)
        .and_then(|source| source.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    decode(&name_of(path), 1, bytes)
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

/// Gives each part of a file to `take`, so that a stream of any length needs the memory of one document.
pub fn read_parts(path: &Path, take: &mut dyn FnMut(Result<Part, Unreadable>)) {
    if let Err(error) = split(path, take) {
        take(Err(unreadable(path, &error)));
    }
}

fn split(path: &Path, take: &mut dyn FnMut(Result<Part, Unreadable>)) -> io::Result<()> {
    let (mut source, file) = (open(path)?, name_of(path));
    let (mut held, mut first_line) = (Vec::new(), 1);
    loop {
        let room = |held: &Vec<u8>| MOST_BYTES as usize + 1 - held.len();
        if held.ends_with(b"\n") {
            // Most lines cannot start a document, and are taken together.
            let buffered = source.fill_buf()?;
            if buffered.is_empty() {
                break;
            }
            let passed = lines_before_a_start(&buffered[..buffered.len().min(room(&held))]);
            held.extend_from_slice(&buffered[..passed]);
            source.consume(passed);
        }
        let start = held.len();
        if source.by_ref().take(room(&held) as u64).read_until(b'\n', &mut held)? == 0 {
            break;
        }
        if start > 0 && starts_document(&held[..start], &held[start..]) {
            let whole = held[..start].to_vec();
            let lines = whole.iter().filter(|byte| **byte == b'\n').count();
            take(decode(&file, first_line, whole));
            held.drain(..start);
            first_line += lines;
        }
    }
    take(decode(&file, first_line, held));
    Ok(())
}
