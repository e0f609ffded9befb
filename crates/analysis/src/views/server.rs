//! How the server took its flags.

use std::sync::Arc;

use kubecompat_document::Json;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::{Gates, ServerFlags, StartError};
use kubecompat_engine::release::Release;
use kubecompat_engine::server::validates_fields;
use kubecompat_scenario::Flags;
use kubecompat_scenario::report::{GateRow, ServerReport};

pub fn report(
    release: &Arc<Release>,
    flags: &Flags,
    started: Result<&Cluster, &StartError>,
    with_gates: bool,
) -> ServerReport {
    let config = started.ok().map(Cluster::config);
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
        preview: release.caveat(),
        refusal: started.err().map(ToString::to_string),
        warnings: config.map(|config| config.warnings.clone()).unwrap_or_default(),
        set_aside: config.map(|config| config.flags.set_aside.clone()).unwrap_or_default(),
        has_forward_compatibility: release.flags.contains_key("emulation-forward-compatible"),
        has_min_compatibility: release.flags.contains_key("min-compatibility-version"),
        validation_ignored,
        gates: if with_gates { gate_rows(release, flags) } else { Vec::new() },
    }
}

fn gate_rows(release: &Arc<Release>, flags: &Flags) -> Vec<GateRow> {
    let (flags, _) = ServerFlags::parse(release, &flags.0);
    let emulated =
        flags.emulated_version().ok().flatten().filter(|version| release.emulates.contains(version));
    let gates =
        Gates::lenient(Arc::clone(release), emulated.unwrap_or(release.version), &flags.feature_gates);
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
