//! Checks the input on several threads, and reports in its order.
//!
//! Each thread in turn takes the next batch of documents, so only a few are in memory at once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, thread};

use kubecompat_analysis::check::{Checker, DEFINITION};
use kubecompat_scenario::manifest;

use super::report::{Report, Style};
use crate::input::{self, Part, Unreadable};

const BATCH_BYTES: usize = 32 << 10;
/// Each takes in the input's CRDs for itself.
const MOST_THREADS: usize = 8;
/// As the main thread has, for the deepest nesting that the parser lets through.
const STACK_BYTES: usize = 8 << 20;

type Item = Result<Arc<Part>, Unreadable>;

#[derive(Default)]
struct Batch {
    number: usize,
    /// The parts of earlier batches that may hold a CRD.
    defined: Arc<Vec<Arc<Part>>>,
    items: Vec<Item>,
}

fn may_define(item: &Item) -> Option<&Arc<Part>> {
    item.as_ref().ok().filter(|part| part.text.contains(DEFINITION))
}

fn read_batches(paths: &[PathBuf], batches: &SyncSender<Batch>) {
    let (mut batch, mut bytes) = (Batch::default(), 0);
    for file in paths.iter().flat_map(|path| input::files(path)) {
        let mut take = |part: Result<Part, Unreadable>| {
            bytes += part.as_ref().map_or(0, |part| part.text.len());
            batch.items.push(part.map(Arc::new));
            if bytes >= BATCH_BYTES {
                let mut defined = Arc::clone(&batch.defined);
                batch
                    .items
                    .iter()
                    .filter_map(may_define)
                    .for_each(|part| Arc::make_mut(&mut defined).push(Arc::clone(part)));
                let next = Batch { number: batch.number + 1, defined, items: Vec::new() };
                // Nobody takes it only after an error, which ends the program.
                let _ = batches.send(std::mem::replace(&mut batch, next));
                bytes = 0;
            }
        };
        match file {
            Ok(path) => input::read_parts(&path, &mut take),
            Err(unreadable) => take(Err(unreadable)),
        }
    }
    let _ = batches.send(batch);
}

struct Worker {
    checker: Checker,
    /// How many of a batch's `defined` it has seen.
    learnt: usize,
    style: Style,
}

impl Worker {
    fn check(&mut self, batch: Batch) -> Report {
        for part in &batch.defined[self.learnt..] {
            manifest::objects(&part.text).iter().flatten().for_each(|document| self.checker.learn(document));
        }
        self.learnt = batch.defined.len() + batch.items.iter().filter_map(may_define).count();
        let mut report = Report::default();
        for item in batch.items {
            if let Err(unreadable) = item.and_then(|part| self.check_part(&part, &mut report)) {
                report.add_unreadable(self.style, &unreadable);
            }
        }
        report
    }

    fn check_part(&mut self, part: &Part, report: &mut Report) -> Result<(), Unreadable> {
        let mut places = part.places();
        let documents = manifest::objects(&part.text)
            .map_err(|error| Unreadable { place: places.of(error.span.start), message: error.message })?;
        for mut document in documents {
            document.duplicates.iter_mut().for_each(|duplicate| duplicate.line += part.first_line - 1);
            report.add(self.style, &document, &self.checker.check(&document, &part.text), &mut places);
        }
        Ok(())
    }
}

/// Passes reports on in the order of their batches.
struct Collector<'a> {
    next: usize,
    early: BTreeMap<usize, Report>,
    take: &'a mut (dyn FnMut(Report) -> io::Result<()> + Send),
}

impl Collector<'_> {
    fn add(&mut self, number: usize, report: Report) -> io::Result<()> {
        self.early.insert(number, report);
        while let Some(report) = self.early.remove(&self.next) {
            (self.take)(report)?;
            self.next += 1;
        }
        Ok(())
    }
}

fn next(batches: &Mutex<Receiver<Batch>>) -> Option<Batch> {
    batches.lock().ok()?.recv().ok()
}

pub fn check_all(
    paths: &[PathBuf],
    checker: &Checker,
    style: Style,
    take: &mut (dyn FnMut(Report) -> io::Result<()> + Send),
) -> io::Result<()> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let (sender, batches) = mpsc::sync_channel(threads);
    let paths = paths.to_vec();
    // It may be waiting for standard input when an error ends the run, so nothing waits for it.
    thread::spawn(move || read_batches(&paths, &sender));
    let (batches, collector) =
        (Mutex::new(batches), Mutex::new(Collector { next: 0, early: BTreeMap::new(), take }));
    let work = |first: Option<Batch>| {
        let mut worker = Worker { checker: checker.clone(), learnt: 0, style };
        first.into_iter().chain(std::iter::from_fn(|| next(&batches))).try_for_each(|batch| {
            let (number, report) = (batch.number, worker.check(batch));
            collector.lock().unwrap_or_else(PoisonError::into_inner).add(number, report)
        })
    };
    let first = next(&batches);
    thread::scope(|scope| {
        let help = || next(&batches).map_or(Ok(()), |batch| work(Some(batch)));
        let helpers: Vec<_> = (1..threads)
            .map(|_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help))
            .collect();
        work(first)?;
        helpers
            .into_iter()
            .try_for_each(|helper| helper?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
