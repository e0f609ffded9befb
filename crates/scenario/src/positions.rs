//! Byte offsets as the editor's positions, which count lines and UTF-16 code units.

use std::rc::Rc;

use kubecompat_document::Span;

use crate::diagnostic::{Diagnostic, Location};

/// In bytes. Marks at line starts would not do, since JSON is often one line.
const STRIDE: usize = 64;

pub struct Positions<'a> {
    text: &'a str,
    marks: Marks,
}

/// What is worth keeping beside a text that is asked about again.
#[derive(Clone)]
pub struct Marks(Rc<Vec<Mark>>);

/// How much of the text comes before a place.
#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: usize,
    units: usize,
    line_breaks: usize,
}

impl Mark {
    fn advanced_to(mut self, offset: usize, text: &str) -> Self {
        let end = text.floor_char_boundary(offset);
        for byte in text.as_bytes().get(self.bytes..end).unwrap_or_default() {
            match byte {
                b'\n' => (self.units, self.line_breaks) = (self.units + 1, self.line_breaks + 1),
                0x80..0xc0 => {}
                // Only a character of four bytes needs two units.
                0xf0.. => self.units += 2,
                _ => self.units += 1,
            }
        }
        Self { bytes: end, ..self }
    }
}

impl Marks {
    pub fn of(text: &str) -> Self {
        let next =
            |mark: &Mark| (mark.bytes < text.len()).then(|| mark.advanced_to(mark.bytes + STRIDE, text));
        Self(Rc::new(std::iter::successors(Some(Mark::default()), next).collect()))
    }

    fn last(&self, is_reached: &dyn Fn(&Mark) -> bool) -> Mark {
        self.0.get(self.0.partition_point(is_reached).saturating_sub(1)).copied().unwrap_or_default()
    }
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::with_marks(text, Marks::of(text))
    }

    pub fn with_marks(text: &'a str, marks: Marks) -> Self {
        Self { text, marks }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn locate_diagnostic(&self, diagnostic: Diagnostic<Span>) -> Diagnostic {
        let location = self.locate(diagnostic.location);
        diagnostic.at(location)
    }

    pub fn locate(&self, span: Span) -> Location {
        let at = |offset| self.marks.last(&|mark| mark.bytes <= offset).advanced_to(offset, self.text);
        let start = at(span.start);
        Location { from: start.units, to: at(span.end).units.max(start.units), line: start.line_breaks + 1 }
    }

    /// The byte offset of a position in code units. One within a character is that character's.
    pub fn offset_of(&self, position: usize) -> usize {
        let Mark { bytes, mut units, .. } = self.marks.last(&|mark| mark.units <= position);
        let mut characters = self.text.get(bytes..).unwrap_or_default().char_indices();
        let reached = characters.find(|(_, character)| {
            units += character.len_utf16();
            units > position
        });
        reached.map_or(self.text.len(), |(at, _)| bytes + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_of_short_and_long_lines_is_counted_as_from_the_top() {
        let mut random = fastrand::Rng::with_seed(1);
        for breaks in ["", "\n"] {
            let text: String =
                (0..500).filter_map(|_| random.choice(["a", "é", "€", "😀", breaks])).collect();
            let positions = Positions::new(&text);
            for start in (0..=text.len()).filter(|at| text.is_char_boundary(*at)) {
                let before = &text[..start];
                let (from, line) = (before.encode_utf16().count(), before.matches('\n').count() + 1);
                let to = text.encode_utf16().count();
                assert_eq!(
                    positions.locate(Span { start, end: text.len() + 9 }),
                    Location { from, to, line }
                );
                assert_eq!(positions.offset_of(from), start);
            }
        }
    }
}
