//! Which lines of a diff are shown, and which are folded away.

use std::ops::Range;

use kubecompat_scenario::report::{DiffLine, Mark};

/// The unchanged lines that stay on each side of a change.
const CONTEXT: usize = 3;
/// A fold takes a line itself, so hiding fewer than this saves nothing.
const SHORTEST_FOLD: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub lines: Range<usize>,
    pub folded: bool,
}

/// Splits a diff into runs. The first `lead` lines are never folded. With `losses_only`, other changes are too.
pub fn runs(lines: &[DiffLine], lead: usize, losses_only: bool) -> Vec<Run> {
    let is_notable =
        |line: &DiffLine| line.lost || (!losses_only && (line.mark != Mark::Same || line.reason.is_some()));
    let can_fold = |index: usize| {
        let near = lines.iter().take(index + CONTEXT + 1).skip(index.saturating_sub(CONTEXT));
        index >= lead && !near.into_iter().any(is_notable)
    };
    let foldable: Vec<bool> = (0..lines.len()).map(can_fold).collect();
    let mut start = 0;
    let to_run = |chunk: &[bool]| {
        let lines = start..start + chunk.len();
        start = lines.end;
        Run { lines, folded: chunk.len() >= SHORTEST_FOLD && chunk.contains(&true) }
    };
    foldable.chunk_by(|a, b| a == b).map(to_run).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folds(marks: &str, lead: usize) -> Vec<(usize, usize)> {
        let line = |mark| DiffLine {
            mark: if mark == '+' { Mark::Added } else { Mark::Same },
            text: String::new(),
            reason: None,
            lost: false,
            remedy: None,
            location: None,
        };
        let lines: Vec<_> = marks.chars().map(line).collect();
        let runs = runs(&lines, lead, false);
        assert!(runs.iter().flat_map(|run| run.lines.clone()).eq(0..lines.len()));
        runs.into_iter().filter(|run| run.folded).map(|run| (run.lines.start, run.lines.end)).collect()
    }

    #[test]
    fn long_unchanged_runs_fold_and_keep_their_context() {
        assert_eq!(folds("........+..........+.......", 0), [(0, 5), (12, 16), (23, 27)]);
    }

    #[test]
    fn short_runs_and_the_lead_stay() {
        assert_eq!(folds("+.........+", 0), []);
        assert_eq!(folds("............", 8), [(8, 12)]);
        assert_eq!(folds("", 0), []);
    }
}
