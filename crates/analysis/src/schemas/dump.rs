//! A cluster dump that is too large for the manifest. It is kept as a file, serves its CRDs, and is checked as stored.

use kubecompat_engine::cluster::Cluster;
use kubecompat_meta::Order;
use kubecompat_scenario::Validation;
use kubecompat_scenario::diagnostic::{Diagnostic, Outcome};
use kubecompat_scenario::schemas::FileReport;

use super::library::Library;
use crate::check::Checker;
use crate::progress;
use crate::run::submission::label;

const MOST_PROBLEMS: usize = 500;
const OUTCOMES: [Outcome; 6] = [
    Outcome::Refused,
    Outcome::NotServed,
    Outcome::Dropped,
    Outcome::Warned,
    Outcome::NotChecked,
    Outcome::Accepted,
];

#[inline(never)]
pub fn check(cluster: &Cluster, library: &Library, index: usize, report: &mut FileReport) -> Option<()> {
    let file = library.files.get(index)?;
    let objects = Some(&file.content.as_ref().ok()?.stored).filter(|objects| !objects.is_empty())?;
    let mut checker = Checker { is_stored: true, ..Checker::new(cluster.clone(), Validation::Ignore) };
    let (mut outcomes, mut problems) = (Vec::new(), Vec::new());
    for (done, document) in objects.iter().enumerate() {
        progress::report(done, objects.len());
        let checked = checker.check(document, &file.source.text);
        outcomes.push(checked.outcome);
        let named = |found: Diagnostic<_>| Diagnostic {
            message: format!("{}: {}", label(document), found.message),
            ..found
        };
        problems.extend(checked.findings.into_iter().map(named));
    }
    let count = |outcome: Outcome| {
        let count = outcomes.iter().filter(|own| **own == outcome).count();
        (count > 0).then(|| format!("{count} {}", outcome.word()))
    };
    let cut = if problems.len() > MOST_PROBLEMS {
        format!(". The worst {MOST_PROBLEMS} problems are listed")
    } else {
        String::new()
    };
    report.summary +=
        &format!(": {}{cut}", OUTCOMES.into_iter().filter_map(count).collect::<Vec<_>>().join(", "));
    problems.order_by_key(|found| std::cmp::Reverse(found.severity));
    problems.truncate(MOST_PROBLEMS);
    problems.order_by_key(|found| found.location.start);
    let positions = library.positions(index);
    report.problems.extend(problems.into_iter().map(|found| positions.locate_diagnostic(found)));
    Some(())
}
