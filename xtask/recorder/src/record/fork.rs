//! Where OpenShift's fork of kube-apiserver differs from upstream's. A release file tells of upstream.

use kubecompat_engine::release::format::ReleaseFile;
use kubecompat_meta::Version;

/// The fork's own gates, which the recorder leaves at their defaults.
pub const GATES: [&str; 5] = [
    "ADC_CSIMigrationVSphere",
    "MinimumKubeletVersion",
    "RouteExternalCertificate",
    "SELinuxMountGAReadiness",
    "StoragePerformantSecurityPolicy",
];

/// Only the fork has it.
const TELLTALE_FLAG: &str = "send-retry-after-while-not-ready-once";

enum Upstream {
    LacksFlag,
    LacksGate,
    HasGateOff,
    HasGateLocked,
}

/// From comparing the fork's tables with upstream's. None of these gates touches an object.
const DIFFERENCES: [(u32, &str, Upstream); 8] = [
    (26, "UnauthenticatedHTTP2DOSMitigation", Upstream::LacksGate),
    (27, "NodeLogQuery", Upstream::HasGateOff),
    (27, "UnauthenticatedHTTP2DOSMitigation", Upstream::HasGateOff),
    (28, "NodeLogQuery", Upstream::HasGateOff),
    (28, "RetroactiveDefaultStorageClass", Upstream::HasGateLocked),
    (28, "StructuredAuthenticationConfiguration", Upstream::LacksGate),
    (28, "UnauthenticatedHTTP2DOSMitigation", Upstream::HasGateOff),
    (28, "authentication-config", Upstream::LacksFlag),
];

/// Leaves a file from any other binary as it is.
pub fn undo_changes(release: &mut ReleaseFile) {
    if release.flags.remove(TELLTALE_FLAG).is_none() {
        return;
    }
    release.flags.remove("openshift-config");
    for (_, name, upstream) in
        DIFFERENCES.iter().filter(|(minor, ..)| Version::kube(*minor) == release.version)
    {
        let specs = release.gates.get_mut(*name).into_iter().flatten();
        match upstream {
            Upstream::LacksFlag => drop(release.flags.remove(*name)),
            Upstream::LacksGate => drop(release.gates.remove(*name)),
            Upstream::HasGateOff => specs.for_each(|spec| spec.default = false),
            Upstream::HasGateLocked => specs.for_each(|spec| spec.locked = true),
        }
    }
}
