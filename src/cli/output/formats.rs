//! An entry in each format, and what stands before and after the entries.

use kubecompat_document::JsonMut;
use kubecompat_scenario::diagnostic::Code;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::{Entry, Finding, Format, Level, Style, Summary};
use crate::input::Place;
use crate::terminal::{self, BOLD, printable};

impl Style {
    pub fn entry(self, entry: &Entry) -> String {
        let each = |print: &dyn Fn(&Finding) -> String| {
            entry.shown().map(print).collect::<Vec<_>>().join(self.separator())
        };
        let event = |print: &dyn Fn(&str) -> String| entry.event.map(print).unwrap_or_default();
        match self.format {
            Format::Text => {
                event(&|word| self.line(&entry.place, word, &entry.subject()))
                    + &each(&|finding| self.text(entry, finding))
            }
            Format::Json => json(entry).to_string(),
            Format::Sarif => each(&|finding| sarif(entry, finding).to_string()),
            Format::Junit => junit(entry),
            Format::Github => each(&|finding| github(entry, finding)),
            Format::Markdown => {
                let cells = |finding: &Finding| {
                    let code = format!("{} ({})", finding.level.word(), finding.code.name());
                    markdown_row(&[finding.place.to_string(), code, entry.sentence(finding)])
                };
                event(&|word| markdown_row(&[entry.place.to_string(), word.into(), entry.subject()]))
                    + &each(&cells)
            }
        }
    }

    fn text(self, entry: &Entry, finding: &Finding) -> String {
        let line = self.line(
            &finding.place,
            finding.level.word(),
            &format!("{} [{}]", entry.sentence(finding), finding.code.name()),
        );
        let remedy = finding.remedy.iter().map(|flags| format!("  to enable it: {flags}"));
        remedy
            .chain(finding.details.lines().map(String::from))
            .fold(line, |text, more| text + &printable(&more) + "\n")
    }

    pub fn separator(self) -> &'static str {
        if matches!(self.format, Format::Json | Format::Sarif) { ",\n" } else { "" }
    }

    /// `None` for a format that starts with the totals. `heading` has the members that open the JSON.
    pub fn opening(self, heading: &str) -> Option<String> {
        Some(match self.format {
            Format::Text | Format::Github => String::new(),
            Format::Json => format!("{{{heading},\"objects\":[\n"),
            Format::Sarif => r#"{"version":"2.1.0","$schema":"https://json.schemastore.org/sarif-2.1.0.json","runs":[{"results":["#.to_string() + "\n",
            Format::Junit | Format::Markdown => return None,
        })
    }

    /// `held` is the text of the entries, for a format that has no opening.
    pub fn closing(self, summary: &Summary, held: &str, has_entries: bool) -> String {
        let lines =
            |lines: &[String], end: &str| lines.iter().map(|line| printable(line) + end).collect::<String>();
        match self.format {
            Format::Text | Format::Github => {
                let table: Vec<Vec<String>> = summary
                    .table
                    .iter()
                    .map(|row| row.iter().map(|cell| printable(cell)).collect())
                    .collect();
                let table = if table.is_empty() { String::new() } else { terminal::table(&table) + "\n" };
                let gap = if has_entries { "\n" } else { "" };
                format!(
                    "{gap}{table}{}\n{}",
                    self.palette.paint(BOLD, &summary.headline),
                    lines(&summary.notes, "\n")
                )
            }
            Format::Json => {
                format!("\n],{}\n", Value::from(summary.members.clone()).to_string().trim_start_matches('{'))
            }
            Format::Sarif => {
                let rule =
                    |(id, meaning): &(&str, &str)| json!({"id": id, "shortDescription": {"text": meaning}});
                let rules: Value =
                    Code::REFERENCE.iter().flat_map(|(_, codes)| codes.iter().map(rule)).collect();
                let tool = json!({"driver": {"name": "kubecompat", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
                format!("\n],\"columnKind\":\"unicodeCodePoints\",\"tool\":{tool}}}]}}\n")
            }
            Format::Junit => {
                let [tests, failures, skipped] =
                    ["<testcase ", "<failure ", "<skipped "].map(|tag| held.matches(tag).count());
                let totals =
                    format!(r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}""#);
                format!(
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"kubecompat\" {totals}>\n{held}</testsuite>\n</testsuites>\n"
                )
            }
            Format::Markdown => {
                let findings = if has_entries {
                    markdown_table(&[["Where", "Finding", "Message"].map(String::from).to_vec()])
                        + held
                        + "\n"
                } else {
                    String::new()
                };
                let table = if summary.table.is_empty() {
                    String::new()
                } else {
                    markdown_table(&summary.table) + "\n"
                };
                let notes: Vec<String> = summary.notes.iter().map(|note| markdown(note)).collect();
                format!("**{}**\n\n{table}{findings}{}", markdown(&summary.headline), lines(&notes, "\n\n"))
            }
        }
    }
}

fn json(entry: &Entry) -> Value {
    let at = |Place { file, line, column }: &Place| json!({"file": file, "line": line, "column": column});
    let finding = |own: &Finding| {
        let mut finding = at(&own.place);
        let severity = own.level.word().replace("not checked", "notChecked");
        for (key, text) in [
            ("code", own.code.name()),
            ("path", &own.path),
            ("severity", &severity),
            ("message", &own.message),
        ] {
            finding.set(key, text);
        }
        finding["remedy"] = json!(own.remedy);
        finding.set("releases", Some(own.releases.clone()).filter(|releases| !releases.is_empty()));
        finding.set("details", Some(own.details.as_str()).filter(|details| !details.is_empty()));
        finding.set("allowed", own.is_allowed.then_some(true));
        finding
    };
    let mut object = at(&entry.place);
    for (key, text) in [
        ("apiVersion", entry.api_version),
        ("kind", entry.kind),
        ("name", entry.name),
        ("namespace", entry.namespace),
    ] {
        object.set(key, text);
    }
    object.set("source", entry.source);
    object.set("findings", entry.findings.iter().map(finding).collect::<Value>());
    entry.members.iter().for_each(|(key, member)| object.set(key, member.clone()));
    object
}

/// As SARIF and GitHub both have it, but for the word of the mildest.
fn gravity(finding: &Finding, mildest: &'static str) -> &'static str {
    match finding.level {
        _ if finding.fails => "error",
        Level::NotChecked => mildest,
        _ => "warning",
    }
}

fn relative(place: &Place) -> String {
    place.file.replace(std::path::MAIN_SEPARATOR, "/").trim_start_matches("./").into()
}

fn sarif(entry: &Entry, finding: &Finding) -> Value {
    const ESCAPED: AsciiSet = NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let uri = utf8_percent_encode(&relative(&finding.place), &ESCAPED).to_string();
    let region = json!({"startLine": finding.place.line.max(1), "startColumn": finding.place.column.max(1)});
    json!({
        "ruleId": finding.code, "level": gravity(finding, "note"), "message": {"text": entry.sentence(finding)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    })
}

fn junit(entry: &Entry) -> String {
    let xml = |text: &str| escape(printable(text)).into_owned();
    let line = |own: &Finding| {
        xml(&format!("{}: {}: {} [{}]", own.place, own.level.word(), entry.sentence(own), own.code.name()))
            + "\n"
    };
    let lines: String = entry.shown().map(line).collect();
    let unchecked = entry.shown().find(|own| own.level == Level::NotChecked);
    let body = match (entry.shown().find(|own| own.fails), unchecked) {
        (Some(own), _) => format!(
            r#"<failure type="{}" message="{}">{lines}</failure>"#,
            own.code.name(),
            xml(&own.message)
        ),
        (_, Some(own)) => format!(r#"<skipped message="{}"/>"#, xml(&own.message)),
        _ if lines.is_empty() => lines,
        _ => format!("<system-out>{lines}</system-out>"),
    };
    let name = Some(entry.subject())
        .filter(|subject| !subject.is_empty())
        .unwrap_or_else(|| entry.place.to_string());
    format!("<testcase classname=\"{}\" name=\"{}\">{body}</testcase>\n", xml(&entry.place.file), xml(&name))
}

fn github(entry: &Entry, finding: &Finding) -> String {
    let text = |text: &str| printable(text).replace('%', "%25");
    let (file, Place { line, column, .. }) =
        (text(&relative(&finding.place)).replace(':', "%3A").replace(',', "%2C"), &finding.place);
    let (level, title) = (gravity(finding, "notice"), finding.code.name());
    format!(
        "::{level} file={file},line={},col={},title={title}::{}\n",
        line.max(&1),
        column.max(&1),
        text(&entry.sentence(finding))
    )
}

/// A manifest's text must not become markup, or mention anybody.
pub fn markdown(text: &str) -> String {
    let escaped =
        |character| r"\`*_[]<>|&~@#$".contains(character).then_some('\\').into_iter().chain([character]);
    printable(text).chars().flat_map(escaped).collect()
}

fn markdown_row(cells: &[String]) -> String {
    cells.iter().fold("|".to_string(), |row, cell| format!("{row} {} |", markdown(cell))) + "\n"
}

fn markdown_table(rows: &[Vec<String>]) -> String {
    let rule = |heading: &Vec<String>| "|---".repeat(heading.len()) + "|\n";
    rows.iter()
        .enumerate()
        .map(|(index, row)| markdown_row(row) + &if index == 0 { rule(row) } else { String::new() })
        .collect()
}
