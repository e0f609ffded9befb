//! Works through the input on several threads, and gives the results in its order.
//!
//! Each thread in turn reads the next batch of parts, so only a few are in memory at once.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::{io, thread};

use crate::input::{Part, Unreadable};

const BATCH_BYTES: usize = 32 << 10;
const MOST_THREADS: usize = 8;
/// As the main thread has, for the deepest nesting that the parser lets through.
const STACK_BYTES: usize = 8 << 20;

/// With its number in the input.
pub type Item = (usize, Result<Part, Unreadable>);

/// `start` makes a thread's own worker, which turns a batch into a result.
pub fn map<R: Send, W: FnMut(Vec<Item>) -> R>(
    items: impl Iterator<Item = Item> + Send,
    start: impl Fn() -> W + Sync,
    take: impl FnMut(R) -> io::Result<()> + Send,
) -> io::Result<()> {
    let reader = Mutex::new((items.fuse(), 0..));
    let next = || {
        let (items, numbers) = &mut *reader.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(item) = (bytes < BATCH_BYTES).then(|| items.next()).flatten() {
            bytes += item.1.as_ref().map_or(0, |part| part.text.len());
            batch.push(item);
        }
        numbers.next().zip(Some(batch).filter(|batch| !batch.is_empty()))
    };
    // The number that is due, and the results that have come before their turn.
    let collector = Mutex::new((0_usize, BTreeMap::new(), take));
    let work = || {
        let mut worker = None;
        while let Some((number, batch)) = next() {
            let result = worker.get_or_insert_with(&start)(batch);
            let (due, early, take) = &mut *collector.lock().unwrap_or_else(PoisonError::into_inner);
            early.insert(number, result);
            while let Some(result) = early.remove(&*due) {
                take(result)?;
                *due += 1;
            }
        }
        io::Result::Ok(())
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads)
            .map(|_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work))
            .collect();
        work()?;
        helpers
            .into_iter()
            .try_for_each(|helper| helper?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
