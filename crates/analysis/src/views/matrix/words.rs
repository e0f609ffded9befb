//! A row of the table in words, and with its equal neighbours joined.

use std::collections::BTreeSet;

use kubecompat_meta::{Gather, Path, Version};
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::releases::{MatrixCell, MatrixColumn, MatrixLine, MatrixRun, minor, span};

/// More would not be read.
const MOST_CLAUSES: usize = 4;
const MOST_NAMES: usize = 3;
const LOSES: &str = "loses ";

/// The last names of some paths, such as "hostUsers and restartPolicy".
pub fn names(paths: &[Path]) -> String {
    let distinct: BTreeSet<&str> = paths.iter().filter_map(|path| path.fields().next_back()).gather();
    let names: Vec<&str> = distinct.into_iter().collect();
    if let Some((first, rest)) = names.split_at_checked(MOST_NAMES - 1).filter(|_| names.len() > MOST_NAMES) {
        return format!("{} and {} more", first.join(", "), rest.len());
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

type Placed<'a> = (usize, (&'a MatrixColumn, &'a MatrixCell));

fn is_alike((_, (a, own)): &Placed, (_, (b, other)): &Placed) -> bool {
    (own.outcome, &own.phrase, a.is_own_file) == (other.outcome, &other.phrase, b.is_own_file)
}

/// The binaries, and then for each one that emulates the versions that it does.
pub fn lines(columns: &[MatrixColumn], cells: &[MatrixCell]) -> Vec<MatrixLine> {
    let (binaries, emulations): (Vec<Placed>, Vec<Placed>) =
        columns.iter().zip(cells).enumerate().partition(|(_, (column, _))| !column.is_emulated);
    let run = |alike: &[Placed]| {
        let ((_, (newest, cell)), (_, (oldest, _))) = (alike.first()?, alike.last()?);
        let columns = alike.iter().map(|(index, _)| *index).collect();
        let is_told = cell.outcome == Outcome::Warned && cell.phrase.starts_with(LOSES);
        let label = [cell.phrase.as_str(), if is_told { ", with a warning" } else { "" }].concat();
        Some(MatrixRun { range: span(oldest, newest), label, columns })
    };
    let runs = |line: &[Placed]| line.chunk_by(is_alike).filter_map(run).collect();
    let emulating = |line: &[Placed]| {
        let (_, (first, _)) = line.first()?;
        let skipped = binaries.iter().position(|(_, (binary, _))| binary.version == first.version);
        let preview = if first.is_preview { " (preview)" } else { "" };
        let label = format!("emulated by {}{preview}", first.setup.release);
        Some(MatrixLine { label, skipped: skipped.unwrap_or_default(), runs: runs(line) })
    };
    let by_binary = emulations.chunk_by(|(_, (a, _)), (_, (b, _))| a.setup.release == b.setup.release);
    let first = MatrixLine { label: String::new(), skipped: 0, runs: runs(&binaries) };
    [first].into_iter().chain(by_binary.filter_map(emulating)).collect()
}

/// Such as "accepted from 1.33; loses hostUsers before".
pub fn answer(columns: &[MatrixColumn], cells: &[MatrixCell]) -> String {
    let all = || columns.iter().zip(cells).enumerate();
    let (own_files, recorded): (Vec<Placed>, Vec<Placed>) =
        all().filter(|(_, (column, _))| !column.is_emulated).partition(|(_, (column, _))| column.is_own_file);
    let mut clauses: Vec<String> =
        own_files.iter().map(|(_, (column, cell))| format!("{} on {}", cell.phrase, column.title)).collect();
    let runs: Vec<&[Placed]> = recorded.chunk_by(|(_, (_, a)), (_, (_, b))| a.phrase == b.phrase).collect();
    let mut newer: Option<&MatrixColumn> = None;
    for (index, run) in runs.iter().enumerate() {
        let (Some((_, (newest, cell))), Some((_, (oldest, _)))) = (run.first(), run.last()) else { continue };
        let is_last = index + 1 == runs.len();
        if index + 1 == MOST_CLAUSES && !is_last {
            let mut older = runs.iter().skip(index).copied().flatten();
            let always_loses = older.all(|(_, (_, cell))| cell.phrase.starts_with(LOSES));
            clauses.push(format!(
                "{} up to {}",
                if always_loses { "loses fields" } else { "varies" },
                newest.title
            ));
            break;
        }
        let follows = |newer: &MatrixColumn| {
            minor(&newer.version).map(|own| Version::kube(own).previous().minor) == minor(&newest.version)
        };
        let place = match newer {
            None if is_last && newest.is_preview => {
                format!("on every recorded release, and on {}", newest.title)
            }
            None if is_last => "on every recorded release".into(),
            None if oldest.is_preview => format!("on {}", oldest.title),
            None => format!("from {}", oldest.title),
            Some(newer) if is_last && follows(newer) => "before".into(),
            Some(_) if is_last => format!("up to {}", newest.title),
            Some(_) if run.len() == 1 => format!("on {}", newest.title),
            Some(_) => format!("on {} to {}", oldest.title, newest.title),
        };
        clauses.push(format!("{} {place}", cell.phrase));
        newer = Some(oldest);
    }
    let differs = |emulated: Placed| {
        let (_, (column, cell)) = emulated;
        let real = recorded.iter().find(|(_, (real, _))| real.version == column.version);
        column.is_emulated
            && real.is_some_and(|(_, (_, real))| (real.outcome, &real.phrase) != (cell.outcome, &cell.phrase))
    };
    clauses.extend(all().any(differs).then(|| "differs under emulation".into()));
    clauses.join("; ")
}

/// What a server did with an object, in the words that lead a clause.
pub fn phrase(outcome: Outcome, lost: &[Path], is_deprecated: bool) -> String {
    match outcome {
        Outcome::Dropped | Outcome::Warned if !lost.is_empty() => LOSES.to_owned() + &names(lost),
        Outcome::Refused if !lost.is_empty() => format!("refused for {}", names(lost)),
        Outcome::Dropped => "loses a field".into(),
        Outcome::Warned if is_deprecated => "deprecated".into(),
        Outcome::Warned => "accepted with a warning".into(),
        _ => outcome.word().into(),
    }
}
