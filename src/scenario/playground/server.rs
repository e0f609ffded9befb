//! How the server took its flags.

use std::rc::Rc;

use super::Start;
use crate::engine::config::{Gates, ServerFlags};
use crate::engine::document::Json;
use crate::engine::server::validates_fields;
use crate::scenario::report::{GateRow, ServerReport};

pub fn report(start: &Start, with_gates: bool) -> ServerReport {
    let (release, config) = (&start.release, start.outcome.as_ref().ok());
    let validation_ignored = config.filter(|config| !validates_fields(config)).map(|config| {
        match config.gates.spec("ServerSideFieldValidation") {
            Some(_) => "The gate ServerSideFieldValidation is off, so the server ignores this mode.".into(),
            None => format!(
                "Kubernetes {} has no server-side field validation, and ignores this mode.",
                release.version
            ),
        }
    });
    ServerReport {
        git_version: release.binary.version_info.text("gitVersion").into(),
        refusal: start.outcome.as_ref().err().cloned(),
        warnings: config.map(|config| config.warnings.clone()).unwrap_or_default(),
        set_aside: config.map(|config| config.flags.set_aside.clone()).unwrap_or_default(),
        has_forward_compatibility: release.flags.contains_key("emulation-forward-compatible"),
        validation_ignored,
        gates: if with_gates { gate_rows(start) } else { Vec::new() },
    }
}

fn gate_rows(start: &Start) -> Vec<GateRow> {
    let release = &start.release;
    let (flags, _) = ServerFlags::parse(release, &start.flags.0);
    let emulated =
        flags.emulated_version().ok().flatten().filter(|version| release.emulates.contains(version));
    let gates = Gates::lenient(Rc::clone(release), emulated.unwrap_or(release.version), &flags.feature_gates);
    let row = |name: &String| {
        let spec = gates.spec(name);
        let mut fields: Vec<String> = release
            .gated
            .rules
            .iter()
            .filter(|rule| rule.gates.contains(name))
            .map(|rule| rule.field.clone())
            .collect();
        fields.sort();
        fields.dedup();
        GateRow {
            name: name.clone(),
            stage: spec.map(|spec| format!("{:?}", spec.stage)),
            default: spec.is_some_and(|spec| spec.default),
            enabled: gates.is_on(name),
            locked: spec.is_some_and(|spec| spec.locked),
            fields,
        }
    };
    release.gates.keys().map(row).collect()
}
