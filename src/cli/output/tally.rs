//! The text and the counts of some of the input, or of all of it.

use std::collections::BTreeMap;

use kubecompat_analysis::check::Checked;
use kubecompat_scenario::report::counted;
use serde_json::{Value, json};

use super::{Entry, Format, Level, Style, Summary, Verdict};
use crate::Exit;
use crate::input::{Skipped, Unreadable};
use crate::policy::Policy;

const MOST_NAMED_CHECKS: usize = 10;

#[derive(Default)]
pub struct Tally {
    /// Of the entries that are not printed yet.
    pub text: String,
    pub skipped: Vec<Skipped>,
    verdicts: BTreeMap<Verdict, usize>,
    warnings: usize,
    allowed: usize,
    fails: bool,
    unreadable: Vec<Value>,
    /// How many objects each check was left out for.
    not_modelled: BTreeMap<String, usize>,
}

impl Tally {
    pub fn objects(&self) -> usize {
        self.verdicts.values().sum()
    }

    pub fn exit(&self) -> Exit {
        match self.fails {
            _ if !self.unreadable.is_empty() => Exit::Trouble,
            true => Exit::Findings,
            false => Exit::Clean,
        }
    }

    /// All but the text.
    pub fn absorb(&mut self, other: Self) {
        other
            .verdicts
            .into_iter()
            .for_each(|(verdict, count)| *self.verdicts.entry(verdict).or_default() += count);
        other
            .not_modelled
            .into_iter()
            .for_each(|(check, count)| *self.not_modelled.entry(check).or_default() += count);
        self.warnings += other.warnings;
        self.allowed += other.allowed;
        self.fails |= other.fails;
        self.unreadable.extend(other.unreadable);
        self.skipped.extend(other.skipped);
    }

    pub fn add_unreadable(&mut self, style: Style, unreadable @ Unreadable { place, message }: &Unreadable) {
        let (line, column) = (place.line.max(1), place.column.max(1));
        self.unreadable.push(json!({"file": place.file, "line": line, "column": column, "message": message}));
        if style.format != Format::Json {
            style.append(&mut self.text, &Entry::of_unreadable(unreadable));
        }
    }

    pub fn add(&mut self, style: Style, entry: &Entry) {
        self.warnings += entry.shown().filter(|finding| finding.level == Level::Warning).count();
        self.allowed += entry.findings.iter().filter(|finding| finding.is_allowed).count();
        self.fails |= entry.findings.iter().any(|finding| finding.fails);
        style.append(&mut self.text, entry);
    }

    /// An object, with its answer from each server. It counts by the worst.
    pub fn add_checked(&mut self, style: Style, mut entry: Entry, answers: &[Checked]) {
        let verdict =
            answers.iter().map(|checked| Verdict::of(checked.outcome)).max().unwrap_or(Verdict::NotChecked);
        *self.verdicts.entry(verdict).or_default() += 1;
        let mut checks: Vec<&String> = Vec::new();
        for check in answers.iter().flat_map(|checked| &checked.not_modelled) {
            if !checks.contains(&check) {
                *self.not_modelled.entry(check.clone()).or_default() += 1;
                checks.push(check);
            }
        }
        if style.format == Format::Json {
            entry.members.extend([
                ("verdict".into(), json!(verdict.names().0)),
                ("notModelled".into(), json!(checks)),
            ]);
        }
        self.add(style, &entry);
    }

    /// What was allowed and passed over. `lead` opens the headline, and `counts` are the command's own.
    pub fn summary(&mut self, lead: &str, mut counts: Vec<String>, policy: &Policy) -> Summary {
        self.skipped.sort_by(|a, b| (&a.place.file, a.place.line).cmp(&(&b.place.file, b.place.line)));
        self.skipped.dedup_by(|a, b| (&a.place.file, a.place.line) == (&b.place.file, b.place.line));
        counts.extend((self.allowed > 0).then(|| format!("{} allowed", counted(self.allowed, "finding"))));
        counts.extend(
            (!self.unreadable.is_empty()).then(|| counted(self.unreadable.len(), "unreadable input")),
        );
        let mut notes: Vec<String> = Vec::new();
        if policy.shows_skipped {
            notes.extend(
                self.skipped.iter().map(|Skipped { place, reason }| format!("{place}: skipped: {reason}")),
            );
        } else if !self.skipped.is_empty() {
            notes.push(format!("{} skipped; --show-skipped says what and why.", self.skipped.len()));
        }
        let skipped = |Skipped { place, reason }: &Skipped| json!({"file": place.file, "line": place.line.max(1), "reason": reason});
        let members =
            [("unreadable", json!(self.unreadable)), ("skipped", self.skipped.iter().map(skipped).collect())];
        let members = members.into_iter().map(|(key, member)| (key.into(), member)).collect();
        Summary { headline: format!("{lead}{}.", counts.join(", ")), notes, table: Vec::new(), members }
    }

    /// `servers` names them, and `never_modelled` are the checks that ran on no object.
    pub fn summary_of_objects(&mut self, servers: &str, never_modelled: &[&str], policy: &Policy) -> Summary {
        let counts =
            Verdict::ALL.map(|verdict| (verdict.names(), self.verdicts.get(&verdict).copied().unwrap_or(0)));
        let words = counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|((_, words), count)| format!("{count} {words}"));
        let words: Vec<String> =
            words.chain((self.warnings > 0).then(|| counted(self.warnings, "warning"))).collect();
        let colon = if words.is_empty() && self.unreadable.is_empty() { "" } else { ": " };
        let mut summary = self.summary(
            &format!("{} on kube-apiserver {servers}{colon}", counted(self.objects(), "object")),
            words,
            policy,
        );

        let named =
            self.not_modelled.iter().map(|(check, count)| format!("{check} ({})", counted(*count, "object")));
        let more = self.not_modelled.len().checked_sub(MOST_NAMED_CHECKS).filter(|more| *more > 0);
        let checks = never_modelled.iter().map(ToString::to_string).chain(named.take(MOST_NAMED_CHECKS));
        let checks: Vec<String> =
            checks.chain(more.map(|more| format!("{more} more, which -o json lists"))).collect();
        summary.notes.push(format!("Not modelled: {}.", checks.join("; ")));
        let counts =
            counts.iter().map(|((name, _), count)| (*name, *count)).chain([("warnings", self.warnings)]);
        summary
            .members
            .extend([("summary".into(), counts.collect()), ("notModelled".into(), json!(never_modelled))]);
        summary
    }
}
