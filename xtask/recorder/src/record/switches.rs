//! Turns gates on and off in ways that a server accepts, and measures which gates depend on which.

use std::collections::BTreeSet;

use anyhow::Result;
use kubecompat_engine::release::Dependencies;
use kubecompat_meta::Version;

use super::gates::Gates;
use super::server::Program;

/// The gates at one emulated version.
pub struct Switches<'a> {
    pub specs: Gates,
    pub dependencies: &'a Dependencies,
    /// Those that are on unless they are turned off. The others stay at their defaults where they can.
    pub switchable: Vec<String>,
}

impl Switches<'_> {
    /// Whether a gate ends up off, because it is among `off` or depends on one that cannot be on.
    pub fn is_off(&self, gate: &String, off: &dyn Fn(&String) -> bool) -> bool {
        let is_off_itself = |gate: &String| match self.switchable.contains(gate) {
            true => off(gate),
            false => self.specs.get(gate).is_none_or(|spec| !spec.default),
        };
        is_off_itself(gate) || self.dependencies.chain(gate).into_iter().any(is_off_itself)
    }

    /// The flag that turns on all that it can without the gates that are `off`.
    pub fn flag(&self, off: &dyn Fn(&String) -> bool) -> String {
        let setting = |(name, spec): (&String, &kubecompat_engine::release::GateSpec)| {
            let is_on = !self.is_off(name, off);
            (self.switchable.contains(name) || is_on != spec.default).then(|| format!("{name}={is_on}"))
        };
        format!("--feature-gates={}", self.specs.iter().filter_map(setting).collect::<Vec<_>>().join(","))
    }
}

/// Adds the dependencies that show at one emulated version.
///
/// A refusal names every gate that is on with all that it lacks. Two gates differ in some bit of their positions, so
/// two runs for each bit have every gate on while every other is off.
pub fn find_dependencies(
    program: &Program,
    gates: &Gates,
    version: Version,
    found: &mut Dependencies,
) -> Result<()> {
    let free: Vec<&String> = gates.iter().filter(|(_, spec)| !spec.locked).map(|(name, _)| name).collect();
    for bit in (0..usize::BITS).take_while(|bit| free.len() >> bit > 0) {
        for on in [0, 1] {
            let setting = |(at, name): (usize, &&String)| format!("{name}={}", at >> bit & 1 == on);
            let settings: Vec<String> = free.iter().enumerate().map(setting).collect();
            let flags = [program.emulating(version), vec![format!("--feature-gates={}", settings.join(","))]];
            read_refusal(&program.output(&flags.concat())?, found);
        }
    }
    Ok(())
}

fn read_refusal(refusal: &str, found: &mut Dependencies) {
    let parts: Vec<&str> =
        refusal.split(" is enabled, but depends on features that are disabled: [").collect();
    for pair in parts.windows(2) {
        let gate = pair[0].rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        let lacking = pair[1].split(']').next().unwrap_or_default().split(' ').map(String::from);
        let known = found.0.entry(gate.into()).or_default();
        *known = known.drain(..).chain(lacking).collect::<BTreeSet<_>>().into_iter().collect();
    }
}

#[cfg(test)]
mod tests {
    use kubecompat_engine::release::{GateSpec, Stage};

    use super::*;

    #[test]
    fn refusals_add_up() {
        let mut found = Dependencies::default();
        let lacks = " is enabled, but depends on features that are disabled: ";
        read_refusal(&format!("Error: [A{lacks}[C D], B{lacks}[C]]"), &mut found);
        read_refusal(&format!("Error: A{lacks}[B C]"), &mut found);
        assert_eq!(serde_json::to_string(&found).unwrap(), r#"{"A":["B","C","D"],"B":["C"]}"#);
    }

    #[test]
    fn a_gate_goes_off_with_what_it_depends_on() {
        let dependencies = serde_json::from_str(r#"{"A": ["B"], "Old": ["A"], "Early": ["Later"]}"#).unwrap();
        let spec = GateSpec { since: Version::kube(1), stage: Stage::Beta, default: true, locked: false };
        let switches = Switches {
            specs: ["A", "B", "Early", "Old"].map(|name| (name.into(), spec)).into(),
            dependencies: &dependencies,
            switchable: ["A", "B", "Early"].map(String::from).into(),
        };
        assert_eq!(switches.flag(&|_| false), "--feature-gates=A=true,B=true,Early=false");
        assert_eq!(
            switches.flag(&|gate| gate == "B"),
            "--feature-gates=A=false,B=false,Early=false,Old=false"
        );
    }
}
