//! The histories that the Object panel draws: of what the server loses or refuses for its version's sake.

use kubecompat_engine::gated;
use kubecompat_meta::{Order, Path};
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::FieldHistory;

use crate::run::address::declared_kind;
use crate::run::submission::Submission;
use crate::timeline::{self, Timeline};

const MOST_SHOWN: usize = 8;
/// An object may have thousands of unknown fields that no release has.
const MOST_TRIED: usize = 100;
/// The key whose history is that of the kind.
const KIND: &str = "apiVersion";

/// `followed` is the path of one that the user has clicked in. It stays, also where the server takes the field.
// Kept apart, so that it stays out of the first download.
#[inline(never)]
pub fn of(timeline: &Timeline, submission: &Submission, followed: Option<&str>) -> Option<Vec<FieldHistory>> {
    let (config, root) = (&*submission.config, &submission.manifest.root);
    let gvk = declared_kind(root).ok()?;
    let mut paths = submission.lost();
    let is_kind_at_fault = match &submission.result {
        Ok(exchange) => {
            let sent = exchange.log.steps.first().map(|step| &step.object);
            let refused =
                gated::inert_fields_and_values(config, &gvk).filter_map(|field| field.refusal(sent?));
            paths.extend(refused.map(|cause| Path::parse(&cause.field)));
            paths.extend_from_slice(&exchange.hidden);
            submission.is_deprecated()
        }
        Err(unsent) => unsent.outcome == Outcome::NotServed,
    };
    paths.truncate(MOST_TRIED);
    paths.extend(is_kind_at_fault.then_some(KIND).into_iter().chain(followed).map(Path::parse));
    paths.retain(|path| root.locate(path).1);
    paths.order_by_key(|path| root.locate(path).0.start);

    let (mut histories, mut seen) = (Vec::new(), Vec::new());
    for path in paths {
        let dotted =
            Some(timeline::dotted(config, &gvk, &path)).filter(|own| own != KIND).unwrap_or_default();
        if !seen.contains(&dotted) && histories.len() < MOST_SHOWN {
            let strip = timeline.field_strip(config, &gvk, &dotted).filter(|strip| !strip.is_plain);
            histories.extend(strip.map(|strip| FieldHistory { path: path.to_string(), strip: strip.pack() }));
            seen.push(dotted);
        }
    }
    Some(histories)
}
