//! One object with its findings, as every format gets it.

use kubecompat_analysis::check::{self, Checked};
use kubecompat_document::{Document, Span};
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Remedy, Severity};
use serde_json::{Map, Value};

use crate::input::{Part, Place, Places, Unreadable};
use crate::policy::Policy;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Error,
    Dropped,
    Warning,
    NotChecked,
}

impl Level {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Dropped => "dropped",
            Self::Warning => "warning",
            Self::NotChecked => "not checked",
        }
    }
}

/// Better ones first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Accepted,
    NotChecked,
    LosesFields,
    Refused,
}

impl Verdict {
    /// In the order of a summary.
    pub const ALL: [Self; 4] = [Self::Accepted, Self::LosesFields, Self::Refused, Self::NotChecked];

    pub fn of(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Accepted | Outcome::Warned => Self::Accepted,
            Outcome::Dropped => Self::LosesFields,
            Outcome::NotServed | Outcome::Refused => Self::Refused,
            Outcome::NotChecked => Self::NotChecked,
        }
    }

    /// Its name in JSON, and its words.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Accepted => ("accepted", "accepted"),
            Self::LosesFields => ("losesFields", "losing fields"),
            Self::Refused => ("refused", "refused"),
            Self::NotChecked => ("notChecked", "not checked"),
        }
    }
}

pub struct Finding {
    pub place: Place,
    pub code: Code,
    pub level: Level,
    pub path: String,
    pub message: String,
    /// The flags that would enable it.
    pub remedy: Option<String>,
    /// Lines that belong below it, such as a proof.
    pub details: String,
    /// Where several releases are asked, those that find it.
    pub releases: Vec<String>,
    pub is_allowed: bool,
    pub fails: bool,
}

impl Finding {
    pub fn new(policy: &Policy, place: Place, (code, level): (Code, Level), message: &str) -> Self {
        let (is_allowed, fails) = (policy.allows(code), policy.fails(code, level));
        let (path, details) = Default::default();
        Self {
            place,
            code,
            level,
            path,
            message: message.into(),
            remedy: None,
            details,
            releases: Vec::new(),
            is_allowed,
            fails,
        }
    }

    pub fn of<L>(policy: &Policy, place: Place, found: &Diagnostic<L>) -> Self {
        let level = match (found.severity, found.code) {
            (Severity::Error, _) => Level::Error,
            (Severity::Dropped, _) => Level::Dropped,
            (_, Code::NotModelled | Code::CrdNotLoaded | Code::Placeholder) => Level::NotChecked,
            _ => Level::Warning,
        };
        let remedy = found.fix.as_ref().map(Remedy::flags).filter(|flags| !flags.is_empty());
        Self {
            path: found.path.clone(),
            remedy,
            ..Self::new(policy, place, (found.code, level), &found.message)
        }
    }
}

pub struct Entry<'a> {
    pub place: Place,
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
    /// The template that Helm made it from.
    pub source: Option<&'a str>,
    pub findings: Vec<Finding>,
    /// What has become of it, where that is worth a line of its own: `added` or `removed`.
    pub event: Option<&'static str>,
    /// Further members for JSON.
    pub members: Map<String, Value>,
}

impl<'a> Entry<'a> {
    pub fn at(place: Place) -> Self {
        let [api_version, kind, name, namespace] = [""; 4];
        Self {
            place,
            api_version,
            kind,
            name,
            namespace,
            source: None,
            findings: Vec::new(),
            event: None,
            members: Map::new(),
        }
    }

    pub fn of_object(document: &'a Document, part: &'a Part, places: &mut Places) -> Self {
        let ([api_version, kind, name], start) = (check::identity(document), document.root.span.start);
        let namespace = document.root.text_at(&["metadata", "namespace"]);
        Self {
            api_version,
            kind,
            name,
            namespace,
            source: part.helm_source(start),
            ..Self::at(places.of(start))
        }
    }

    pub fn of_unreadable(Unreadable { place, message }: &Unreadable) -> Self {
        let finding =
            Finding::new(&Policy::default(), place.clone(), (Code::SyntaxError, Level::Error), message);
        Self { findings: vec![finding], ..Self::at(place.clone()) }
    }

    /// `release` is given where several are asked. A finding that they share is listed once.
    pub fn add(&mut self, checked: &Checked, release: Option<&str>, policy: &Policy, places: &mut Places) {
        for found @ Diagnostic { location: Span { start, .. }, .. } in &checked.findings {
            let finding = Finding::of(policy, places.of(*start), found);
            let is_same = |own: &&mut Finding| {
                release.is_some() && (own.place.line, &own.message) == (finding.place.line, &finding.message)
            };
            match self.findings.iter_mut().find(is_same) {
                Some(known) => known.releases.extend(release.map(String::from)),
                None => self
                    .findings
                    .push(Finding { releases: Vec::from_iter(release.map(String::from)), ..finding }),
            }
        }
    }

    pub fn shown(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.is_allowed)
    }

    /// Such as `Deployment/web in shop`. Empty if it is no object.
    pub fn subject(&self) -> String {
        let after =
            |lead: &str, text: &str| if text.is_empty() { String::new() } else { [lead, text].concat() };
        match self.kind {
            "" => String::new(),
            kind => [kind, &after("/", self.name), &after(" in ", self.namespace)].concat(),
        }
    }

    /// A finding in one line, with all that says which object it is about.
    pub fn sentence(&self, finding: &Finding) -> String {
        let subject =
            Some(self.subject()).filter(|subject| !subject.is_empty()).map(|subject| subject + ": ");
        let releases =
            (!finding.releases.is_empty()).then(|| format!("on {}: ", finding.releases.join(", ")));
        let source = self.source.map(|source| format!(" (from {source})"));
        [subject, releases, Some(finding.message.clone()), source].into_iter().flatten().collect()
    }
}
