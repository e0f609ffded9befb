//! What `check` found, as text or as JSON.

use std::collections::BTreeMap;

use kubecompat_analysis::check::{self, Checked, NEVER_MODELLED};
use kubecompat_document::{Document, JsonMut, Span};
use kubecompat_scenario::Setup;
use kubecompat_scenario::diagnostic::{Diagnostic, Outcome, Remedy, Severity};
use kubecompat_scenario::report::counted;
use serde_json::{Value, json};

use crate::Exit;
use crate::input::{Place, Places, Unreadable};
use crate::terminal::{BOLD, CYAN, Palette, RED, YELLOW, printable};

/// Of the JSON. Members may be added without changing it.
const VERSION: u32 = 1;
/// The verdicts of this report: each one's name in JSON, and its words.
const VERDICTS: [(&str, &str); 4] = [
    ("accepted", "accepted"),
    ("losesFields", "losing fields"),
    ("refused", "refused"),
    ("notChecked", "not checked"),
];

/// An index into `VERDICTS`.
fn verdict(outcome: Outcome) -> usize {
    match outcome {
        Outcome::Accepted | Outcome::Warned => 0,
        Outcome::Dropped => 1,
        Outcome::NotServed | Outcome::Refused => 2,
        Outcome::NotChecked => 3,
    }
}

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
        match self.counts[verdict(Outcome::Dropped)] + self.counts[verdict(Outcome::Refused)] {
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
        self.counts[verdict(checked.outcome)] += 1;
        for check in &checked.not_modelled {
            *self.not_modelled.entry(check.clone()).or_default() += 1;
        }
        let word = |severity| match severity {
            Severity::Error => "error",
            Severity::Dropped => "dropped",
            Severity::Warning if checked.outcome == Outcome::NotChecked => "not checked",
            Severity::Warning => "warning",
        };
        self.warnings += checked.findings.iter().filter(|found| word(found.severity) == "warning").count();
        let [api_version, kind, name] = check::identity(document);
        if style.format == Format::Text {
            let subject = match (kind, name) {
                ("", _) => String::new(),
                (_, "") => format!("{kind}: "),
                _ => format!("{kind}/{name}: "),
            };
            for Diagnostic { severity, message, location: span, fix, .. } in &checked.findings {
                self.text +=
                    &style.line(&places.of(span.start), word(*severity), &format!("{subject}{message}"));
                self.text
                    .extend(fix.iter().map(|fix| format!("  to enable it: {}\n", printable(&fix.flags()))));
            }
            return;
        }
        let Place { file, line, column } = places.of(document.root.span.start);
        let finding = |Diagnostic { code, severity, path, location: span, message, fix, .. }: &Diagnostic<
            Span,
        >| {
            let Place { file, line, column } = places.of(span.start);
            let severity = word(*severity).replace("not checked", "notChecked");
            json!({"file": file, "line": line, "column": column, "code": code, "path": path, "severity": severity, "message": message, "remedy": fix.as_ref().map(Remedy::flags)})
        };
        let object = json!({
            "file": file, "line": line, "column": column, "apiVersion": api_version, "kind": kind, "name": name,
            "verdict": VERDICTS[verdict(checked.outcome)].0, "notModelled": checked.not_modelled,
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
        let counts: Vec<_> =
            VERDICTS.iter().zip(total.counts).map(|((name, words), count)| (*name, *words, count)).collect();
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
