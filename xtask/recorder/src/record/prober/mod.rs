//! Measures which fields depend on feature gates. `docs/inert-fields.md` gives the method.

mod attribute;
mod client;
mod explore;
mod finding;
mod fit;
mod launch;
mod place;
mod probe;
mod rules;
pub mod samples;
mod target;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use explore::Explorer;
use finding::{Finding, Observed};
use kubecompat_engine::release::Release;
use kubecompat_engine::release::format::ReleaseFile;
use kubecompat_engine::release::gated::GatedFields;
use kubecompat_meta::Version;
use launch::Launcher;
use probe::Verdict;
use samples::Samples;
use target::Target;

use super::server::Program;

struct Prober<'a> {
    release: &'a Release,
    launcher: Launcher<'a>,
    samples: Samples<'a>,
    findings: Vec<Finding>,
    unverified: BTreeSet<(String, String)>,
}

pub fn measure(program: &Program, file: &ReleaseFile) -> Result<GatedFields> {
    let started = Instant::now();
    let release = &Release::parse(&serde_json::to_string(file)?).map_err(anyhow::Error::msg)?;
    let mut prober = Prober {
        release,
        launcher: Launcher::new(program, release)?,
        samples: Samples::new(&release.types)?,
        findings: Vec::new(),
        unverified: BTreeSet::new(),
    };
    // The oldest version unlocks nearly all that the binary's own does not, so it comes second.
    let versions: Vec<Version> = [release.version].into_iter().chain(release.emulates.clone()).collect();
    let (mut tried_gates, mut tried_kinds) = (BTreeSet::new(), BTreeSet::new());
    for version in versions.iter().copied() {
        let gates = prober.launcher.switchable(version);
        let (new, known): (Vec<Target>, Vec<Target>) = (target::creatable(release, &prober.samples, version))
            .into_iter()
            .partition(|target| tried_kinds.insert(target.kind()));
        let unlocked: Vec<String> =
            gates.iter().filter(|gate| tried_gates.insert((*gate).clone())).cloned().collect();
        prober.compare(version, known, &unlocked)?;
        // Leaving the few APIs that only emulation serves switched on saves a dozen starts.
        let serves =
            |gate: &String| version != release.version && new.iter().any(|new| new.gates.contains(gate));
        let gates: Vec<String> = gates.into_iter().filter(|gate| !serves(gate)).collect();
        prober.compare(version, new, &gates)?;
    }
    versions.iter().try_for_each(|version| prober.check_defaults(*version))?;
    let gated = rules::assemble(&prober.findings, prober.unverified);
    eprintln!(
        "  {} rules for gated fields, from {} starts in {} s",
        gated.rules.len(),
        prober.launcher.starts(),
        started.elapsed().as_secs()
    );
    Ok(gated)
}

impl Prober<'_> {
    /// Finds what `gates` do to `targets`, with every other gate on.
    fn compare(&mut self, version: Version, targets: Vec<Target>, gates: &[String]) -> Result<()> {
        if targets.is_empty() || gates.is_empty() {
            return Ok(());
        }
        eprintln!("  probing {} kinds and {} gates as {version}", targets.len(), gates.len());
        let mut findings = {
            let (on, off) =
                (self.launcher.without(version, &[])?.0, self.launcher.without(version, gates)?.0);
            let (samples, findings, unverified) = (&self.samples, Vec::new(), BTreeSet::new());
            let mut explorer = Explorer { samples, on: &on, off: &off, findings, unverified };
            targets.into_iter().try_for_each(|target| explorer.explore(target))?;
            self.unverified.extend(explorer.unverified);
            explorer.findings
        };
        if !findings.is_empty() {
            let suspects = self.with_known_gates(version, gates);
            attribute::attribute(&suspects, &mut findings, |setting| {
                self.launcher.nearest(version, &suspects, setting)
            })?;
        }
        let offset = self.findings.len();
        let moved = |finding: Finding| Finding { parent: finding.parent.map(|at| at + offset), ..finding };
        self.findings.extend(findings.into_iter().map(moved));
        Ok(())
    }

    /// A gate that is known to guard a field may go off with one of `gates`, or guard a value of the same field.
    fn with_known_gates(&self, version: Version, gates: &[String]) -> Vec<String> {
        let guards = |gate: &String| self.findings.iter().any(|finding| finding.gates().contains(gate));
        let mut suspects = self.launcher.switchable(version);
        suspects.retain(|gate| gates.contains(gate) || guards(gate));
        suspects
    }

    /// Holds every rule, at every path, to a server with its default gates. What disagrees is unverified.
    fn check_defaults(&mut self, version: Version) -> Result<()> {
        let server = self.launcher.with_default_gates(version)?;
        let is_on = |gate: &String| self.release.gate_at(gate, version).is_some_and(|spec| spec.default);
        let (mut observed, mut refuted) = (Vec::new(), Vec::new());
        for (at, finding) in self.findings.iter().enumerate() {
            let is_rule = rules::own_needs(finding, &self.findings).is_some();
            let expected = finding.needs.as_ref().map(|needs| needs.is_met(is_on));
            if !is_rule || !server.serves(&finding.probe.target)? {
                observed.push(if expected == Some(false) {
                    Observed::Hidden
                } else {
                    Observed::Judged(Verdict::Unknown)
                });
                continue;
            }
            let seen = finding.observe(&server, &observed)?;
            if seen.is_active().is_some_and(|active| Some(active) != expected) {
                let (kind, path) = (finding.probe.target.kind(), &finding.path);
                eprintln!("    as {version}, {kind} {path} does not follow {:?}", finding.gates());
                refuted.push(at);
            }
            observed.push(seen);
        }
        refuted.into_iter().for_each(|at| self.findings[at].needs = None);
        Ok(())
    }
}
