//! Values that a tool replaces before a server sees them: what SOPS has encrypted, and `${VAR}`.

use kubecompat_document::{Content, Document, Node, Span};
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Severity};

use super::Checked;

const ENCRYPTED: &str = "ENC[";

/// Judges a document as it is written. If that fails for the sake of such values, judges the rest without them.
pub fn excuse(document: &Document, mut judge: impl FnMut(&Document) -> Checked) -> Checked {
    let as_written = (!is_encrypted(&document.root)).then(|| judge(document));
    if let Some(checked) = as_written.as_ref().filter(|checked| checked.outcome != Outcome::Refused) {
        return checked.clone();
    }
    // Null fits a field of any type.
    let (masked, places) = mask(document, &Content::Null);
    if let Some(checked) = as_written.filter(|_| places.is_empty()) {
        return checked;
    }
    let Checked { outcome, mut findings, not_modelled } = judge(&masked);
    let is_about_them = |found: &Diagnostic<Span>| {
        let path = Path::parse(&found.path);
        let is_kin =
            |(own, _): &(Path, Span)| !path.0.is_empty() && (own.starts_with(&path) || path.starts_with(own));
        let judges_a_value = found.code != Code::UnknownField
            && (found.severity == Severity::Error || found.code == Code::NullLostByApply);
        judges_a_value && (places.iter().any(is_kin) || found.message.contains("${"))
    };
    findings.retain(|found| !is_about_them(found));
    if findings.iter().any(|found| found.severity == Severity::Error) {
        // An error that another value would end is theirs too, wherever the server reports it.
        let others = judge(&mask(document, &Content::String("1".into())).0).findings;
        let is_readable = others.iter().all(|other| other.code != Code::WrongType);
        findings.retain(|found| !is_readable || others.iter().any(|other| other.message == found.message));
    }
    let is_decided = outcome.is_accepted() || outcome == Outcome::Refused;
    let outcome = if is_decided && outcome != Outcome::Dropped { Outcome::Accepted } else { outcome };
    let mut checked = Checked { outcome, findings: Vec::new(), not_modelled };
    findings.into_iter().for_each(|found| checked.add(found));
    if let Some(((path, span), others)) = places.split_first().filter(|_| is_decided) {
        let subject = if others.is_empty() {
            format!("{path} is")
        } else {
            format!("{path} and {} more are", others.len())
        };
        let what = if is_encrypted(&document.root) { "encrypted by SOPS" } else { "yet to be filled in" };
        checked.add(Diagnostic::new(
            Code::Placeholder,
            Severity::Warning,
            path.to_string(),
            *span,
            format!("{subject} {what}"),
        ));
    }
    checked
}

fn is_encrypted(root: &Node) -> bool {
    root.get("sops").is_some_and(|sops| ["version", "mac"].iter().any(|key| sops.get(key).is_some()))
}

/// The document with a stand-in for such values, and where they were.
fn mask(document: &Document, stand_in: &Content) -> (Document, Vec<(Path, Span)>) {
    let (mut masked, mut places) = (document.clone(), Vec::new());
    if let (true, Content::Map(entries)) = (is_encrypted(&document.root), &mut masked.root.content) {
        entries.retain(|entry| entry.key != "sops");
    }
    blank(&mut masked.root, stand_in, &Path::default(), &mut places);
    (masked, places)
}

fn blank(node: &mut Node, stand_in: &Content, path: &Path, places: &mut Vec<(Path, Span)>) {
    match &mut node.content {
        Content::Map(entries) => entries
            .iter_mut()
            .for_each(|entry| blank(&mut entry.value, stand_in, &path.field(&entry.key), places)),
        Content::List(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(index, item)| blank(item, stand_in, &path.index(index), places)),
        Content::String(text)
            if text.starts_with(ENCRYPTED)
                || text.split_once("${").is_some_and(|(_, rest)| rest.contains('}')) =>
        {
            // An object needs a name and a namespace to have a URL.
            let is_in_url = ["metadata.name", "metadata.namespace"].contains(&path.to_string().as_str());
            let letters = text.chars().filter(char::is_ascii_alphanumeric).take(50).collect::<String>();
            node.content = if is_in_url {
                Content::String(format!("x{}", letters.to_ascii_lowercase()))
            } else {
                stand_in.clone()
            };
            places.push((path.clone(), node.span));
        }
        _ => {}
    }
}
