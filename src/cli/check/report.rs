//! What `check` found, as text or as JSON.

use std::collections::BTreeMap;

use kubecompat_analysis::check::{self, Checked, Found, NEVER_MODELLED, Verdict};
use kubecompat_document::{Document, JsonMut};
use kubecompat_scenario::Setup;
use kubecompat_scenario::report::{Severity, counted};
use serde_json::{Value, json};

use crate::Exit;
use crate::input::{Place, Places, Unreadable};
use crate::server::flags_of;
use crate::terminal::{BOLD, CYAN, Palette, RED, YELLOW, printable};

/// Of the JSON. Members may be added without changing it.
const VERSION: u32 = 1;
/// Each verdict's name in JSON, and its words.
const VERDICTS: [(Verdict, &str, &str); 4] = [
    (Verdict::Accepted, "accepted", "accepted"),
    (Verdict::LosesFields, "losesFields", "losing fields"),
    (Verdict::Refused, "refused", "refused"),
    (Verdict::NotChecked, "notChecked", "not checked"),
];
const MOST_NAMED_CHECKS: usize = 10;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub format: Format,
    pub palette: Palette,
}

/// About some of the input, or all of it.
#[derive(Default)]
pub struct Report {
    /// Lines, or the members of a JSON array. A total leaves it out.
    pub text: String,
    pub has_text: bool,
    /// By verdict.
    counts: [usize; 4],
    warnings: usize,
    unreadable: Vec<Value>,
    /// How many objects each check was left out for.
    not_modelled: BTreeMap<String, usize>,
}

impl Report {
    pub fn objects(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn exit(&self) -> Exit {
        match self.counts[Verdict::LosesFields as usize] + self.counts[Verdict::Refused as usize] {
            _ if !self.unreadable.is_empty() => Exit::Trouble,
            0 => Exit::Clean,
            _ => Exit::Findings,
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.has_text |= !other.text.is_empty();
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.warnings += other.warnings;
        self.unreadable.extend(other.unreadable);
        for (check, count) in other.not_modelled {
            *self.not_modelled.entry(check).or_default() += count;
        }
    }

    pub fn add_unreadable(&mut self, style: Style, Unreadable { place, message }: &Unreadable) {
        let (line, column) = (place.line.max(1), place.column.max(1));
        self.unreadable.push(json!({"file": place.file, "line": line, "column": column, "message": message}));
        if style.format == Format::Text {
            self.text += &style.line(place, "error", message);
        }
    }

    pub fn add(&mut self, style: Style, document: &Document, checked: &Checked, places: &mut Places) {
        self.counts[checked.verdict as usize] += 1;
        for check in &checked.not_modelled {
            *self.not_modelled.entry(check.clone()).or_default() += 1;
        }
        let word = |severity| match severity {
            Severity::Error => "error",
            Severity::Dropped => "dropped",
            Severity::Warning if checked.verdict == Verdict::NotChecked => "not checked",
            Severity::Warning => "warning",
        };
        self.warnings +=
            checked.findings.iter().filter(|(severity, ..)| word(*severity) == "warning").count();
        let [api_version, kind, name] = check::identity(document);
        if style.format == Format::Text {
            let subject = match (kind, name) {
                ("", _) => String::new(),
                (_, "") => format!("{kind}: "),
                _ => format!("{kind}/{name}: "),
            };
            for (severity, message, span, remedy) in &checked.findings {
                self.text +=
                    &style.line(&places.of(span.start), word(*severity), &format!("{subject}{message}"));
                self.text.extend(
                    remedy.iter().map(|remedy| format!("  to enable it: {}\n", printable(&flags_of(remedy)))),
                );
            }
            return;
        }
        let Place { file, line, column } = places.of(document.root.span.start);
        let finding = |(severity, message, span, remedy): &Found| {
            let Place { file, line, column } = places.of(span.start);
            let severity = word(*severity).replace("not checked", "notChecked");
            json!({"file": file, "line": line, "column": column, "severity": severity, "message": message, "remedy": remedy.as_ref().map(flags_of)})
        };
        let object = json!({
            "file": file, "line": line, "column": column, "apiVersion": api_version, "kind": kind, "name": name,
            "verdict": VERDICTS[checked.verdict as usize].1, "notModelled": checked.not_modelled,
            "findings": checked.findings.iter().map(finding).collect::<Value>(),
        });
        self.text.extend([if self.text.is_empty() { "" } else { style.separator() }, &object.to_string()]);
    }
}

impl Style {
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

    pub fn opening(self, options: &crate::server::Options) -> String {
        let Setup { release, flags, .. } = options.setup();
        let mut server = json!({"release": release, "flags": flags.0});
        server.set("preview", options.is_preview().then_some(true));
        match self.format {
            Format::Text => String::new(),
            Format::Json => format!("{{\"version\":{VERSION},\"server\":{server},\"objects\":[\n"),
        }
    }

    pub fn separator(self) -> &'static str {
        if self.format == Format::Json { ",\n" } else { "" }
    }

    pub fn closing(self, total: &Report, server: &str) -> String {
        let counts = VERDICTS.map(|(verdict, name, words)| (name, words, total.counts[verdict as usize]));
        if self.format == Format::Json {
            let summary: Value = counts
                .iter()
                .map(|(name, _, count)| (*name, *count))
                .chain([("warnings", total.warnings)])
                .collect();
            return format!(
                "\n],\"unreadable\":{},\"summary\":{summary},\"notModelled\":{}}}\n",
                json!(total.unreadable),
                json!(NEVER_MODELLED)
            );
        }
        let mut tally: Vec<String> = counts
            .iter()
            .filter(|(.., count)| *count > 0)
            .map(|(_, words, count)| format!("{count} {words}"))
            .collect();
        tally.extend((total.warnings > 0).then(|| counted(total.warnings, "warning")));
        tally.extend(
            (!total.unreadable.is_empty()).then(|| counted(total.unreadable.len(), "unreadable input")),
        );
        let headline = format!(
            "{} on kube-apiserver {server}: {}.",
            counted(total.objects(), "object"),
            tally.join(", ")
        );
        let named = total
            .not_modelled
            .iter()
            .take(MOST_NAMED_CHECKS)
            .map(|(check, count)| format!("{check} ({})", counted(*count, "object")));
        let more = total.not_modelled.len().checked_sub(MOST_NAMED_CHECKS).filter(|more| *more > 0);
        let checks: Vec<String> = (NEVER_MODELLED.map(String::from).into_iter().chain(named))
            .chain(more.map(|more| format!("{more} more, which -o json lists")))
            .collect();
        let gap = if total.has_text { "\n" } else { "" };
        format!(
            "{gap}{}\nNot modelled: {}.\n",
            self.palette.paint(BOLD, &headline),
            printable(&checks.join("; "))
        )
    }
}
