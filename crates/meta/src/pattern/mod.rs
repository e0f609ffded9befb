//! Go's regular expressions, rewritten for `regex-lite`, whose syntax differs at the edges.

mod examples;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use regex_lite::{Regex, RegexBuilder};

/// In bytes of the pattern.
const MAX_PATTERN: usize = 64 << 10;
/// In states of the automaton, which has a copy of what is repeated for each count.
const MAX_STATES: usize = 100_000;
const MAX_COMPILED: usize = 16 << 20;
const MAX_REPEAT: u32 = 1000;
/// A state takes about 100 bytes.
const KEPT_STATES: usize = 300_000;
/// What compiling and holding a state counts as, in steps of a search.
const STEPS_TO_COMPILE: usize = 100;

#[derive(Debug)]
pub struct Pattern {
    translated: String,
    states: usize,
    regex: OnceLock<Result<Regex, String>>,
    /// It has Unicode classes or ignores case, and we carry no Unicode tables.
    ascii_only: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternError {
    /// In Go's words.
    Invalid(String),
    /// Go may accept it.
    Unsupported(String),
}

impl Pattern {
    /// Takes time in proportion to the source. A pattern that counts make much larger is compiled when it is used.
    pub fn new(source: &str) -> Result<Self, PatternError> {
        if source.len() > MAX_PATTERN {
            return Err(PatternError::Unsupported(format!("it is longer than {MAX_PATTERN} bytes")));
        }
        let mut translator = Translator { source, rest: source, output: String::new(), ascii_only: false };
        let states = translator.run()?;
        if states > MAX_STATES {
            return Err(PatternError::Unsupported(format!("it needs more than {MAX_STATES} states")));
        }
        let Translator { output, ascii_only, .. } = translator;
        let pattern = Self { translated: output, states, regex: OnceLock::new(), ascii_only };
        if states <= 4 * source.len() {
            pattern.regex().map_err(|why| PatternError::Unsupported(why.into()))?;
        }
        Ok(pattern)
    }

    fn regex(&self) -> Result<&Regex, &str> {
        let build = || {
            let built = RegexBuilder::new(&self.translated).size_limit(MAX_COMPILED).nest_limit(100).build();
            built.map_err(|error| error.to_string())
        };
        self.regex.get_or_init(build).as_ref().map_err(String::as_str)
    }

    /// Fails with what the pattern needs or lacks.
    pub fn regex_for(&self, text: &str) -> Result<&Regex, String> {
        if self.ascii_only && !text.is_ascii() {
            return Err("needs Unicode tables".into());
        }
        self.regex().map_err(|why| format!("is not supported: {why}"))
    }

    /// Short texts that are likely to match, and that between them use many of its branches. Always the same.
    pub fn examples(&self, count: usize) -> Vec<String> {
        examples::of(&self.translated, count)
    }

    /// `None` if we cannot tell.
    pub fn is_match(&self, text: &str) -> Option<bool> {
        Some(self.regex_for(text).ok()?.is_match(text))
    }

    pub fn steps_to_compile(&self) -> usize {
        self.states * STEPS_TO_COMPILE
    }

    /// At worst every state is alive at every byte.
    pub fn steps_to_search(&self, text: &str) -> usize {
        self.states.saturating_mul(text.len() + 1)
    }
}

/// Patterns by their source, in bounded memory.
#[derive(Debug, Default)]
pub struct Cache {
    known: BTreeMap<String, Result<Arc<Pattern>, PatternError>>,
    states: usize,
}

impl Cache {
    pub fn get(&mut self, source: &str) -> Result<Arc<Pattern>, PatternError> {
        if let Some(known) = self.known.get(source) {
            return known.clone();
        }
        if self.states > KEPT_STATES {
            *self = Self::default();
        }
        let pattern = Pattern::new(source).map(Arc::new);
        self.states += 10 + source.len() + pattern.as_ref().map_or(0, |pattern| pattern.states);
        self.known.insert(source.into(), pattern.clone());
        pattern
    }
}

/// Each class as pairs of a first and a last character. For Unicode's, their ASCII part.
fn named_class(name: &str) -> Option<&'static str> {
    Some(match name {
        "d" | "digit" | "N" | "Nd" => "09",
        "w" | "word" => "09AZ__az",
        "s" => "\t\n\x0c\r  ",
        "space" => "\t\r  ",
        "alnum" => "09AZaz",
        "alpha" | "L" | "Latin" => "AZaz",
        "ascii" | "Any" => "\0\x7f",
        "blank" => "\t\t  ",
        "cntrl" | "C" | "Cc" => "\0\x1f\x7f\x7f",
        "graph" => "!~",
        "lower" | "Ll" => "az",
        "print" => " ~",
        "punct" => "!/:@[`{~",
        "upper" | "Lu" => "AZ",
        "xdigit" => "09AFaf",
        "P" => "!#%*,/:;?@[]__{{}}",
        "S" => "$$++<>^^``||~~",
        "Z" | "Zs" => "  ",
        "M" | "Mn" | "Mc" | "Me" | "Lt" | "Lm" | "Lo" | "Nl" | "No" | "Han" | "Greek" | "Cyrillic" => "",
        _ => return None,
    })
}

type Ranges = Vec<(u32, u32)>;

fn ranges(pairs: &str, is_negated: bool) -> Ranges {
    let listed = pairs.as_bytes().as_chunks().0.iter().map(|[low, high]| (u32::from(*low), u32::from(*high)));
    if !is_negated {
        return listed.collect();
    }
    let (mut gaps, mut next) = (Vec::new(), 0);
    for (low, high) in listed {
        gaps.extend((low > next).then(|| (next, low - 1)));
        next = high + 1;
    }
    gaps.push((next, char::MAX.into()));
    gaps
}

fn invalid(what: &str, text: &str) -> PatternError {
    PatternError::Invalid(format!("error parsing regexp: {what}: `{text}`"))
}

struct Translator<'a> {
    source: &'a str,
    rest: &'a str,
    output: String,
    ascii_only: bool,
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    /// What was read after `start` was all that remained.
    fn since(&self, start: &'a str) -> &'a str {
        start.get(..start.len().saturating_sub(self.rest.len())).unwrap_or(start)
    }

    /// Returns about how many states the pattern compiles to.
    fn run(&mut self) -> Result<usize, PatternError> {
        let (mut has_operand, mut repeated_from) = (false, None);
        // The states before each open group, those in the innermost before its last operand, and that operand's.
        let (mut outer, mut earlier, mut last) = (Vec::new(), 0_usize, 0_usize);
        // The same for the greatest product of nested counts.
        let (mut outer_counts, mut earlier_count, mut last_count) = (Vec::new(), 1_usize, 1_usize);
        while !self.rest.is_empty() {
            let start = self.rest;
            if let Some((needed, optional)) = self.repetition()? {
                last_count =
                    if start.starts_with("{0}") { 1 } else { last_count.saturating_mul(needed + optional) };
                if last_count > MAX_REPEAT as usize && repeated_from.is_none() {
                    return Err(invalid("invalid repeat count", self.since(start)));
                }
                last = last.saturating_mul(needed + optional).saturating_add(optional);
                match repeated_from.replace(start) {
                    Some(first) => {
                        return Err(invalid("invalid nested repetition operator", self.since(first)));
                    }
                    None if has_operand => continue,
                    None => {
                        return Err(invalid("missing argument to repetition operator", self.since(start)));
                    }
                }
            }
            (repeated_from, has_operand) = (None, !start.starts_with(['(', '|']));
            (earlier, last) = (earlier.saturating_add(last), 1);
            (earlier_count, last_count) = (earlier_count.max(last_count), 1);
            if let Some(class) = self.class_escape()? {
                self.write_class(&class, false);
                continue;
            }
            match self.next().unwrap_or_default() {
                '(' => {
                    if self.group(start)? {
                        outer.push(std::mem::take(&mut earlier));
                        outer_counts.push(std::mem::replace(&mut earlier_count, 1));
                    }
                }
                ')' => {
                    let before = outer.pop().ok_or_else(|| invalid("unexpected )", self.source))?;
                    (earlier, last) = (before, earlier.saturating_add(1));
                    (earlier_count, last_count) = (outer_counts.pop().unwrap_or(1), earlier_count);
                    self.output.push(')');
                }
                '[' => self.class(start)?,
                operator @ ('|' | '^' | '$' | '.') => self.output.push(operator),
                '\\' if ["A", "z", "b", "B"].iter().any(|anchor| self.eat(anchor)) => {
                    self.output.push_str(self.since(start));
                }
                '\\' if self.eat("Q") => {
                    let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
                    quoted.chars().for_each(|literal| self.write(literal.into()));
                    (earlier, self.rest) = (earlier.saturating_add(quoted.len()), rest);
                }
                '\\' => {
                    let literal = self.escape(start)?;
                    self.write(literal);
                }
                literal => self.write(literal.into()),
            }
        }
        if outer.is_empty() {
            Ok(earlier.saturating_add(last))
        } else {
            Err(invalid("missing closing )", self.source))
        }
    }

    fn write(&mut self, code: u32) {
        match char::from_u32(code).filter(char::is_ascii_alphanumeric) {
            Some(plain) => self.output.push(plain),
            None => self.output.push_str(&format!("\\x{{{code:x}}}")),
        }
    }

    /// How many copies of its operand a repetition needs, and how many more it allows.
    /// A brace that opens no count is a literal.
    fn repetition(&mut self) -> Result<Option<(usize, usize)>, PatternError> {
        let start = self.rest;
        let count = |digits: &str| {
            let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.is_empty();
            (is_plain && (digits == "0" || !digits.starts_with('0')))
                .then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let counted = start.strip_prefix('{').and_then(|open| {
            let (inside, rest) = open.split_once('}')?;
            let (low, high) = inside.split_once(',').unwrap_or((inside, inside));
            Some((count(low)?, count(if high.is_empty() { low } else { high })?, rest))
        });
        let copies = match counted {
            Some((low, high, rest)) => {
                self.rest = rest;
                if low > high || high > MAX_REPEAT {
                    return Err(invalid("invalid repeat count", self.since(start)));
                }
                (low as usize, (high - low).max((high == 0).into()) as usize)
            }
            None if ["*", "+", "?"].iter().any(|operator| self.eat(operator)) => (0, 1),
            None => return Ok(None),
        };
        self.eat("?");
        self.output.push_str(self.since(start));
        Ok(Some(copies))
    }

    /// Whether it opened a group, rather than only set flags.
    fn group(&mut self, start: &'a str) -> Result<bool, PatternError> {
        if self.eat("?P<") || self.eat("?<") {
            let (name, rest) = self.rest.split_once('>').unwrap_or_default();
            self.rest = rest;
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                return Err(invalid("invalid named capture", self.since(start)));
            }
        } else if self.eat("?") {
            self.rest = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
            let end = self.next();
            let flags = self.since(start);
            self.ascii_only |= flags.contains('i');
            self.output.push_str(flags);
            return match end {
                Some(end @ (':' | ')')) => Ok(end == ':'),
                _ => Err(invalid("invalid or unsupported Perl syntax", flags)),
            };
        }
        self.output.push('(');
        Ok(true)
    }

    /// `\d`, `\pL` and their like.
    fn class_escape(&mut self) -> Result<Option<Ranges>, PatternError> {
        let start = self.rest;
        let letter = start.strip_prefix('\\').and_then(|escaped| escaped.chars().next());
        let Some(letter) = letter.filter(|letter| "dDsSwWpP".contains(*letter)) else { return Ok(None) };
        self.rest = start.get(2..).unwrap_or_default();
        let mut name = letter.to_ascii_lowercase().to_string();
        if name == "p" {
            self.ascii_only = true;
            name = match self.rest.strip_prefix('{').and_then(|open| open.split_once('}')) {
                Some((braced, rest)) => {
                    self.rest = rest;
                    braced.into()
                }
                None => self.next().unwrap_or_default().into(),
            };
        }
        let unknown = || PatternError::Unsupported(format!("it has the class {}", self.since(start)));
        let pairs = named_class(name.trim_start_matches('^')).ok_or_else(unknown)?;
        Ok(Some(ranges(pairs, letter.is_ascii_uppercase() != name.starts_with('^'))))
    }

    /// The backslash is read.
    fn escape(&mut self, start: &'a str) -> Result<u32, PatternError> {
        let letter = self.next().ok_or_else(|| invalid("trailing backslash at end of expression", ""))?;
        let octal = self.rest.chars().take(2).take_while(|digit| digit.is_digit(8)).count();
        let code = match letter {
            '0'..='7' if letter == '0' || octal > 0 => {
                self.rest = self.rest.get(octal..).unwrap_or_default();
                u32::from_str_radix(self.since(start).trim_start_matches('\\'), 8).ok()
            }
            'x' => {
                let braced = self.rest.strip_prefix('{').and_then(|open| open.split_once('}'));
                let (digits, rest) = braced.or(self.rest.split_at_checked(2)).unwrap_or_default();
                self.rest = rest;
                u32::from_str_radix(digits, 16).ok().filter(|code| *code <= char::MAX.into())
            }
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => Some(letter.into()),
            _ => "afnrtv"
                .chars()
                .zip([7, 12, 10, 13, 9, 11])
                .find(|(name, _)| *name == letter)
                .map(|(_, code)| code),
        };
        code.ok_or_else(|| invalid("invalid escape sequence", self.since(start)))
    }

    /// The opening bracket is read.
    fn class(&mut self, start: &'a str) -> Result<(), PatternError> {
        let (is_negated, first, mut class) = (self.eat("^"), self.rest, Ranges::new());
        while self.rest.len() == first.len() || !self.eat("]") {
            let item = self.rest;
            if let Some((name, rest)) = item.strip_prefix("[:").and_then(|open| open.split_once(":]")) {
                self.rest = rest;
                let is_posix = name.len() > 3 && !name.contains(char::is_uppercase);
                let pairs = named_class(name.trim_start_matches('^'))
                    .filter(|_| is_posix)
                    .ok_or_else(|| invalid("invalid character class range", self.since(item)))?;
                class.extend(ranges(pairs, name.starts_with('^')));
            } else if let Some(named) = self.class_escape()? {
                class.extend(named);
            } else {
                let low = self.class_character(start)?;
                let is_range = self.rest.len() > 1 && !self.rest.starts_with("-]") && self.eat("-");
                let high = if is_range { self.class_character(start)? } else { low };
                if high < low {
                    return Err(invalid("invalid character class range", self.since(item)));
                }
                class.push((low, high));
            }
        }
        self.write_class(&class, is_negated);
        Ok(())
    }

    fn class_character(&mut self, class: &'a str) -> Result<u32, PatternError> {
        let start = self.rest;
        match self.next().ok_or_else(|| invalid("missing closing ]", class))? {
            '\\' => self.escape(start),
            literal => Ok(literal.into()),
        }
    }

    fn write_class(&mut self, class: &[(u32, u32)], is_negated: bool) {
        self.output.push_str(if is_negated { "[^" } else { "[" });
        // A class with no ASCII part stands for one character that no ASCII text has.
        for (low, high) in class.iter().chain(class.is_empty().then_some(&(0x80, 0x80))) {
            self.write(*low);
            self.output.push('-');
            self.write(*high);
        }
        self.output.push(']');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_syntax_that_rust_refuses_or_reads_otherwise() {
        let cases = [
            (r"^[\w-.]+$", "a-b.c", Some(true)),
            (r"^a{,2}$", "a{,2}", Some(true)),
            (r"^[a&&b[]+$", "&[", Some(true)),
            (r"^[]a]+\/\<$", "]a/<", Some(true)),
            (r"^\s$", "\u{b}", Some(false)),
            (r"^\d$", "٣", Some(false)),
            (r"^[^\W_]{2}$", "a1", Some(true)),
            (r"^\Qa.b\E$", "axb", Some(false)),
            (r"^(?P<x>\p{L})+\z", "Ab", Some(true)),
            (r"^\pL+$", "é", None),
            (r"(?i)^[[:lower:]]\101$", "Aa", Some(true)),
        ];
        for (source, text, expected) in cases {
            assert_eq!(Pattern::new(source).map(|pattern| pattern.is_match(text)), Ok(expected), "{source}");
        }
    }

    #[test]
    fn counts_multiply_and_are_measured_without_compiling() {
        let pattern = Pattern::new("x(ab{10}){0,100}").unwrap();
        assert_eq!((pattern.states, pattern.regex.get().is_none()), (1401, true));
        assert_eq!(pattern.is_match("x"), Some(true));
        let endless = format!("{}a{}", "(".repeat(40), "{1000})".repeat(40));
        assert!(
            matches!(Pattern::new(&endless), Err(PatternError::Invalid(_))),
            "Go refuses nested counts over 1000"
        );
        for source in ["a{0,1000}".repeat(51), "a".repeat(MAX_PATTERN + 1)] {
            assert!(matches!(Pattern::new(&source), Err(PatternError::Unsupported(_))), "{source:.40}");
        }
    }

    #[test]
    fn the_cache_forgets_rather_than_grows() {
        let mut cache = Cache::default();
        for index in 0..50 {
            cache.get(&format!("{}{index}", "a{0,1000}".repeat(40))).unwrap();
            assert!(cache.known.len() <= 4);
        }
    }

    #[test]
    fn errors_have_the_words_of_go() {
        let cases = [
            ("^(?!a)", "invalid or unsupported Perl syntax: `(?!`"),
            ("(a", "missing closing ): `(a`"),
            ("x[a", "missing closing ]: `[a`"),
            ("a**", "invalid nested repetition operator: `**`"),
            ("*a", "missing argument to repetition operator: `*`"),
            ("a{1001}", "invalid repeat count: `{1001}`"),
            ("[z-a]", "invalid character class range: `z-a`"),
            (r"(a)\1", r"invalid escape sequence: `\1`"),
        ];
        for (source, words) in cases {
            let expected = PatternError::Invalid(format!("error parsing regexp: {words}"));
            assert_eq!(Pattern::new(source).err(), Some(expected));
        }
    }
}
