//! The fast YAML reader may give up, but must never differ from the full one.

use fastrand::Rng;
use kubecompat_document::yaml::{full, simple};

#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "a", "b", "name", "two words", "a:b", "a#b", "http://x/y", "--flag=1", "-1", "0x1f", "1e3", "1.0", ".5", "no", "~",
    "é😀", "a,b", "a[0]", "x - y", "it's", "<<", "''", "'a''b'", "'a: #'", r#""""#, r#""a\n\"\\""#, "\"\ta \"", "---x",
];
#[rustfmt::skip]
const NOISE: &[&str] = &[
    " ", "  ", "\n", "\n", "\n  ", "\t", "\r", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\", ",", "[", "]", "{", "}", "|", "|-",
    "|+", ">", "?", "? ", "&a ", "*a", "!", "%", "@", "---", "\n---\n", "\n...\n", ".inf", "a", "\u{85}", "\u{a0}", "\u{feff}",
    "\u{2028}", "\0",
];
const LINE_ENDS: &[&str] =
    &["\n", "\n", "\n", "\n", " \n", "\n\n", " # note\n", "\n# note\n", "\n   # a: b\n  \n"];

struct Writer {
    random: Rng,
    text: String,
}

impl Writer {
    fn any(&mut self, choices: &[&str]) {
        self.text += choices[self.random.usize(..choices.len())];
    }

    fn inline(&mut self, indent: usize, depth: usize) {
        if depth == 0 || self.random.u8(..4) > 0 {
            return self.any(SCALARS);
        }
        let (is_map, line_break) = (self.random.bool(), format!("\n{}", " ".repeat(indent + 1)));
        self.text += if is_map { "{" } else { "[" };
        for left in (0..self.random.usize(..4)).rev() {
            self.any(&["", " ", &line_break]);
            if is_map {
                self.any(SCALARS);
                self.any(&[": ", ": ", ": ", ":"]);
            }
            self.inline(indent, depth - 1);
            self.any(if left > 0 { &[",", " ,"] } else { &["", "", " ", ","] });
        }
        self.text += if is_map { "}" } else { "]" };
    }

    /// Its first line is indented already.
    fn block(&mut self, indent: usize, depth: usize, is_list: bool) {
        for index in 0..self.random.usize(1..4) {
            self.text += &" ".repeat(if index == 0 { 0 } else { indent });
            self.any(if is_list { &["-"] } else { SCALARS });
            self.text += if is_list { "" } else { ":" };
            self.value(indent, depth, is_list);
        }
    }

    fn value(&mut self, indent: usize, depth: usize, is_item: bool) {
        let (is_list, step) = (self.random.bool(), self.random.usize(1..4));
        match self.random.u8(..if depth == 0 { 5 } else { 9 }) {
            0 => self.any(LINE_ENDS),
            1 => {
                self.any(&[" |\n", " |-\n"]);
                for _ in 0..self.random.usize(1..4) {
                    self.text += &" ".repeat(indent + step);
                    self.any(&["text\n", "a: b # c\n", "x\n\n", "x\n \n", "  deeper \n", "\tx\n", "\n"]);
                }
            }
            2..5 => {
                self.any(&[" ", " ", "  "]);
                self.inline(indent, 2);
                self.any(LINE_ENDS);
            }
            5..7 if is_item => {
                self.text += &" ".repeat(step);
                self.block(indent + 1 + step, depth - 1, is_list);
            }
            _ => {
                let inner = indent + step - usize::from(is_list && !is_item);
                self.any(LINE_ENDS);
                self.text += &" ".repeat(inner);
                self.block(inner, depth - 1, is_list);
            }
        }
    }

    fn file(&mut self) {
        for index in 0..self.random.usize(1..3) {
            self.any(if index == 0 { &["", "", "---\n", "# note\n"] } else { &["---\n", "--- # note\n"] });
            match self.random.u8(..8) {
                0 => {}
                1 => self.value(0, 0, false),
                kind => self.block(0, usize::from(kind % 4), kind == 2),
            }
        }
    }

    fn damage(&mut self) {
        let at = self.text.floor_char_boundary(self.random.usize(..=self.text.len()));
        match self.random.u8(..6) {
            0 => self.text.truncate(at),
            1 | 2 if at < self.text.len() => drop(self.text.remove(at)),
            _ => self.text.insert_str(at, NOISE[self.random.usize(..NOISE.len())]),
        }
    }
}

/// Whether the fast reader answered.
fn assert_agree(text: &str) -> bool {
    let Some(fast) = simple::parse_all(text) else { return false };
    assert_eq!(fast, full::documents(text).collect(), "{text:?}");
    true
}

#[test]
fn both_readers_give_the_same_nodes_and_spans() {
    const FILES: usize = 20_000;
    let (mut writer, mut answered) = (Writer { random: Rng::with_seed(1), text: String::new() }, 0);
    for _ in 0..FILES {
        writer.text.clear();
        writer.file();
        answered += usize::from(assert_agree(&writer.text));
        for _ in 0..3 {
            writer.damage();
            assert_agree(&writer.text);
        }
    }
    assert!(answered > FILES / 4, "the fast reader took only {answered} files");
}

#[test]
fn the_fast_reader_takes_an_everyday_manifest() {
    assert!(assert_agree(
        "---\n# A comment\nkind: Pod\nmetadata:\n  labels: {app: \"shop\"}\nspec:\n  containers:\n  - name: web\n    args:\n      - --port=80\n      - |\n        echo hello\n    command: [sh, -c]\n    resources:\n---\n"
    ));
    assert!(assert_agree("spec: {\"replicas\":2,\"selector\":{\"matchLabels\":{\"app\":\"shop\"}}}\n"));
}

#[test]
fn both_readers_stop_at_the_same_value_of_too_many() {
    for text in ["- [a, {b: c}]\n".repeat(100_001), "- a:\n  - b\n".repeat(133_334)] {
        assert!(matches!(simple::parse_all(&text), Some(Err(_))));
        assert_agree(&text);
    }
}
