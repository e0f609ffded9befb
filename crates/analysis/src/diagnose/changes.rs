//! What each rule of a trace did to an object, and what of the user's it took away.

use kubecompat_document::diff::{self, Difference};
use kubecompat_document::{Node, Span};
use kubecompat_engine::config::Config;
use kubecompat_engine::server::trace::{Reason, Stage, Step};
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::Remedy;
use kubecompat_scenario::report::Mark;

use super::wording;

/// What one rule did.
pub struct Change {
    pub stage: Stage,
    pub reason: Reason,
    difference: Difference,
}

pub fn changes(steps: &[Step]) -> Vec<Change> {
    let pairs = steps.iter().zip(steps.iter().skip(1));
    pairs
        .map(|(before, step)| Change {
            stage: step.stage,
            reason: step.reason.clone(),
            difference: diff::between(&before.object, &step.object),
        })
        .collect()
}

impl Change {
    /// What the user wrote and this rule took away. Status and metadata are the server's to set.
    pub fn losses<'a>(&'a self, sent: &'a Node) -> impl Iterator<Item = (&'a Path, Span)> {
        self.losses_among(self.difference.removed.iter(), sent)
    }

    pub fn loses_below(&self, path: &Path, sent: &Node) -> bool {
        let below = self.difference.removed.range(path..).take_while(|removed| removed.starts_with(path));
        self.losses_among(below, sent).next().is_some()
    }

    fn losses_among<'a>(
        &'a self,
        removed: impl Iterator<Item = &'a Path>,
        sent: &'a Node,
    ) -> impl Iterator<Item = (&'a Path, Span)> {
        let is_loss = |path: &&Path| match self.reason {
            Reason::Gated(_) => true,
            Reason::Lost(_) => {
                !self.difference.added.contains(*path) && path.fields().next() != Some("metadata")
            }
            Reason::Converted(_) => false,
            Reason::Said(_) => {
                self.stage == Stage::Prepared
                    && !self.difference.added.contains(*path)
                    && !matches!(path.fields().next(), Some("status" | "metadata"))
            }
        };
        removed
            .filter(is_loss)
            .map(|path| (path, sent.locate(path)))
            .filter_map(|(path, (span, exact))| exact.then_some((path, span)))
    }

    pub fn touches(&self, path: &Path, mark: Mark) -> bool {
        let own = if mark == Mark::Removed { &self.difference.removed } else { &self.difference.added };
        // No path of a difference lies below another, so only the neighbours in its order can be kin.
        own.range(path..).next().is_some_and(|below| below.starts_with(path))
            || own.range(..path).next_back().is_some_and(|above| path.starts_with(above))
    }
}

pub fn explain(config: &Config, reason: &Reason) -> (String, Option<Remedy>) {
    match reason {
        Reason::Said(text) | Reason::Converted(text) | Reason::Lost(text) => (text.clone(), None),
        Reason::Gated(rule) => (wording::inert(config, rule), wording::remedy(config, &rule.gates, None)),
    }
}
