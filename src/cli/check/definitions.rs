//! Judges CRDs on all threads.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;

use kubecompat_analysis::check::{self, Checked, Checker, Definition};
use kubecompat_document::{Content, Document};
use kubecompat_scenario::diagnostic::Code;

use crate::input::{self, Part};
use crate::policy::Policy;
use crate::pool::{self, Item};
use crate::schemas::Schemas;

/// The number of a part, and of a document in it.
pub type Position = (usize, usize);

pub struct Crd {
    pub position: Position,
    pub name: String,
    /// Tells a revision from a copy.
    pub digest: u64,
    pub by_release: Vec<(Checked, Option<Definition>)>,
    /// If it is alone in its part: the document without its spec, so that the part need not be parsed again.
    pub outline: Option<Document>,
}

/// Also says whether the parts hold nothing else.
pub fn judge(
    parts: impl Iterator<Item = Item> + Send,
    checkers: &[Checker],
    policy: &Policy,
) -> io::Result<(Vec<Crd>, bool)> {
    let judge = |batch: Vec<Item>| -> Vec<_> {
        let judge = |(number, part): Item| judge_part(number, &part.ok()?, checkers, policy);
        batch.into_iter().map(judge).collect()
    };
    let (mut all, mut holds_only_crds) = (Vec::new(), true);
    pool::map(
        parts,
        || judge,
        |parts| {
            for (crds, is_all) in parts.into_iter().map(Option::unwrap_or_default) {
                all.extend(crds);
                holds_only_crds &= is_all;
            }
            Ok(())
        },
    )?;
    Ok((all, holds_only_crds))
}

fn judge_part(number: usize, part: &Part, checkers: &[Checker], policy: &Policy) -> Option<(Vec<Crd>, bool)> {
    let mut skipped = Vec::new();
    let documents = input::read(part, checkers.first()?.cluster.base(), policy, &mut skipped).ok()?;
    let count = documents.len() + skipped.len();
    let judge = |(index, mut document): (usize, Document)| {
        let spec = document.root.get("spec").and_then(|spec| part.text.get(spec.span.start..spec.span.end));
        let by_release =
            checkers.iter().map(|checker| checker.check_definition(&document, &part.text)).collect();
        if let Content::Map(entries) = &mut document.root.content {
            entries.retain(|entry| entry.key != "spec");
        }
        Crd {
            position: (number, index),
            name: document.root.text_at(&["metadata", "name"]).into(),
            digest: BuildHasherDefault::<DefaultHasher>::default().hash_one(spec),
            by_release,
            outline: (count == 1).then_some(document),
        }
    };
    let crds: Vec<Crd> =
        documents.into_iter().enumerate().filter(|(_, own)| check::holds_crd(own)).map(judge).collect();
    let is_all = crds.len() == count;
    Some((crds, is_all))
}

/// A checker that serves what `--crd` names, if that is nothing but CRDs that give no cause for a remark. Anything else
/// is for `Schemas::install`, which knows lifecycles and revisions, and takes one thread and twice the memory.
pub fn serve_if_plain(schemas: &Schemas, checker: Checker) -> Option<Checker> {
    let parts = schemas.texts()?.flat_map(input::documents_of).enumerate();
    let mut checkers = [checker];
    let (crds, holds_only_crds) = judge(parts, &checkers, &Policy::default()).ok()?;
    let answers: Vec<_> = crds.into_iter().flat_map(|crd| crd.by_release).collect();
    let mut findings = answers.iter().flat_map(|(checked, _)| &checked.findings);
    let is_plain = findings.all(|own| matches!(own.code, Code::TooLargeToApply | Code::NullLostByApply));
    let count = Some(answers.len()).filter(|count| *count > 0 && holds_only_crds && is_plain)?;
    checkers[0].serve(answers.into_iter().filter_map(|(_, definition)| definition));
    // A repeated name, or one that another has taken, leaves fewer.
    checkers.into_iter().find(|checker| checker.cluster.crds().len() == count)
}
