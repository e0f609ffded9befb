//! A first pass over the input, for the objects that bear on all others: CRDs, and what admission reads.

use std::collections::BTreeMap;
use std::io;

use kubecompat_analysis::check::{self, Checked, Checker, DEFINITION};
use kubecompat_document::Document;
use kubecompat_engine::server::admission::READ_KINDS;

use super::definitions::{self, Crd, Position};
use crate::input::{self, Input};
use crate::policy::Policy;
use crate::pool::Item;

pub struct Survey {
    /// From each position on, a checker for each release. A later revision of a CRD serves the objects after it.
    eras: Vec<(Position, Vec<Checker>)>,
    /// The CRDs are not judged again.
    pub judged: BTreeMap<Position, Vec<Checked>>,
    /// By their number, what stands for the parts that hold one CRD.
    pub outlines: BTreeMap<usize, Document>,
}

/// The parts in which one of some words stands. The others need not be parsed.
fn mentioning<'a>(input: &'a mut Input, words: &'a [&str]) -> impl Iterator<Item = Item> + Send + 'a {
    input
        .parts()
        .enumerate()
        .filter(|(_, part)| part.as_ref().is_ok_and(|part| words.iter().any(|word| part.text.contains(word))))
}

impl Survey {
    pub fn of(input: &mut Input, mut checkers: Vec<Checker>, policy: &Policy) -> io::Result<Self> {
        let (mut crds, _) = definitions::judge(mentioning(input, &[DEFINITION]), &checkers, policy)?;
        let mut digests = BTreeMap::new();
        let (mut first, mut revisions) = (Vec::new(), Vec::new());
        for crd in
            crds.iter_mut().filter(|crd| crd.by_release.iter().any(|(_, definition)| definition.is_some()))
        {
            match digests.insert(crd.name.clone(), crd.digest) {
                None => first.push(crd),
                Some(earlier) => revisions.extend((earlier != crd.digest).then_some(crd)),
            }
        }
        serve(&mut checkers, &mut first);
        if checkers.iter().any(|checker| checker.cluster.base().has_admission()) {
            let mut documents = find_kinds(input, &checkers, policy, &READ_KINDS);
            let params = documents
                .iter()
                .map(check::param_kind)
                .filter(|kind| !kind.is_empty() && !READ_KINDS.contains(kind));
            documents.extend(find_kinds(input, &checkers, policy, &params.collect::<Vec<_>>()));
            checkers
                .iter_mut()
                .for_each(|checker| check::surround(&mut checker.cluster, &Vec::from_iter(&documents)));
        }
        let mut eras = vec![((0, 0), checkers.clone())];
        // Those that stand together make one era, as the CRDs of a second release of a chart do.
        for run in revisions.chunk_by_mut(|a, b| {
            [(a.position.0 + 1, 0), (a.position.0, a.position.1 + 1)].contains(&b.position)
        }) {
            serve(&mut checkers, run);
            eras.extend(run.first().map(|crd| (crd.position, checkers.clone())));
        }
        let outlines =
            crds.iter_mut().filter_map(|crd| Some((crd.position.0, crd.outline.take()?))).collect();
        let judged = crds
            .into_iter()
            .map(|crd| (crd.position, crd.by_release.into_iter().map(|(checked, _)| checked).collect()));
        Ok(Self { eras, judged: judged.collect(), outlines })
    }

    /// The number of the era, and its checkers.
    pub fn at(&self, position: Position) -> (usize, &[Checker]) {
        let era = self.eras.partition_point(|(start, _)| *start <= position).saturating_sub(1);
        (era, &self.eras[era].1)
    }
}

fn serve(checkers: &mut [Checker], crds: &mut [&mut Crd]) {
    for (release, checker) in checkers.iter_mut().enumerate() {
        checker.serve(crds.iter_mut().filter_map(|crd| crd.by_release[release].1.take()));
    }
}

fn find_kinds(input: &mut Input, checkers: &[Checker], policy: &Policy, kinds: &[&str]) -> Vec<Document> {
    let parts = (!kinds.is_empty()).then(|| mentioning(input, kinds)).into_iter().flatten();
    // The second pass tells of what cannot be read, and of what is passed over.
    let read =
        |(_, part): Item| input::read(&part.ok()?, checkers[0].cluster.base(), policy, &mut Vec::new()).ok();
    let all = parts.filter_map(read).flatten();
    all.filter(|document| kinds.contains(&document.root.text_at(&["kind"]))).collect()
}
