//! PodSecurityPolicy, which 1.25 removed.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::Gvk;
use kubecompat_meta::text::quote;

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::volume_sources::csi_driver;
use crate::strategy::{Defaulter, Folder, NameRule, Settings, Strategy, Write, constant};
use crate::validation::At;
use crate::validation::formats::{dns_subdomain, no_backsteps};
use kubecompat_meta::pattern::Pattern;

const VOLUME_TYPES: &str = "* awsElasticBlockStore azureDisk azureFile cephFS cinder configMap csi downwardAPI emptyDir ephemeral fc \
    flexVolume flocker gcePersistentDisk gitRepo glusterfs hostPath iscsi nfs persistentVolumeClaim photonPersistentDisk \
    portworxVolume projected quobyte rbd scaleIO secret storageos vsphereVolume";
const GROUP_RULES: &[&str] = &["MayRunAs", "MustRunAs", "RunAsAny"];

const DEFAULTS: &[Defaulter] = &[constant("PodSecurityPolicySpec", "allowPrivilegeEscalation", "true")];

pub struct PodSecurityPolicy;

impl Strategy for PodSecurityPolicy {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule::on_create(dns_subdomain),
            return_deleted_object: true,
            folder: Folder::Named("podsecuritypolicy"),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn validate(&self, policy: &At, write: &Write) {
        let spec = policy.get("spec");
        identities(&spec);
        let has_ephemeral = write.config.has(behavior::EPHEMERAL_CONTAINERS_DEFAULTED);
        let types: Vec<&str> =
            VOLUME_TYPES.split_whitespace().filter(|name| has_ephemeral || *name != "ephemeral").collect();
        spec.each("volumes").for_each(|kind| _ = kind.unindexed().one_of(&types));
        capabilities(&spec);
        spec.get("defaultAllowPrivilegeEscalation")
            .when(spec.is_true("defaultAllowPrivilegeEscalation") && !spec.is_true("allowPrivilegeEscalation"))
            .invalid("Cannot set DefaultAllowPrivilegeEscalation to true without also setting AllowPrivilegeEscalation to true");
        spec.each("allowedProcMountTypes").for_each(|kind| _ = kind.one_of(&["Default", "Unmasked"]));
        for path in spec.each("allowedHostPaths") {
            path.get("pathPrefix").called("").required_because("is required").is(no_backsteps);
        }
        for (index, volume) in spec.each("allowedFlexVolumes").enumerate() {
            let name = format!("allowedFlexVolumes[{index}].driver");
            volume.unindexed().get("driver").called(&name).required_because("must specify a driver");
        }
        for (index, driver) in spec.each("allowedCSIDrivers").enumerate() {
            csi_driver(&driver.unindexed().get("name").called(&format!("allowedCSIDriver[{index}].name")));
        }
        sysctls(&spec);
        runtime_classes(&spec.get("runtimeClass"));
        let annotations = policy.get("metadata.annotations");
        let names_profiles = annotations
            .entries("")
            .any(|(key, _)| key.ends_with("ProfileName") || key.ends_with("ProfileNames"));
        annotations.when(names_profiles).not_modelled("the names of profiles in annotations");
    }
}

fn identities(spec: &At) {
    let strategies: [(&str, &[&str]); 5] = [
        ("runAsUser", &["MustRunAs", "MustRunAsNonRoot", "RunAsAny"]),
        ("runAsGroup", &["MustRunAs", "RunAsAny", "MayRunAs"]),
        ("seLinux", &["MustRunAs", "RunAsAny"]),
        ("supplementalGroups", GROUP_RULES),
        ("fsGroup", GROUP_RULES),
    ];
    for (field, rules) in strategies {
        let strategy = spec.get(field).when(field != "runAsGroup" || spec.has(field));
        let (rule, mut ranges) = (strategy.get("rule").one_of(rules).str(), strategy.get("ranges"));
        if field == "runAsGroup" {
            let needs_ranges = matches!(rule, "MustRunAs" | "MayRunAs");
            ranges.when(rule == "RunAsAny" && !ranges.lacks("")).invalid("Ranges must be empty");
            ranges
                .when(needs_ranges && ranges.lacks(""))
                .invalid_or_nil("[]policy.IDRange(nil)", "must provide at least one range");
            ranges = ranges.when(needs_ranges);
        }
        for range in ranges.indexed() {
            let [min, max] = ["min", "max"]
                .map(|end| range.get(end).number_must(|id| id >= 0, &format!("{end} cannot be negative")));
            min.number_must(|id| id <= max.number(), "min cannot be greater than max");
        }
    }
}

fn capabilities(spec: &At) {
    let spec = spec.rooted("");
    let dropped = spec.get("requiredDropCapabilities");
    dropped
        .when(!dropped.lacks("") && spec.texts("allowedCapabilities").any(|name| name == "*"))
        .invalid("must be empty when all capabilities are allowed by a wildcard");
    for list in ["defaultAddCapabilities", "allowedCapabilities"] {
        for name in spec.each(list).filter(|name| dropped.items("").contains(name.value)) {
            name.unindexed().invalid(&format!("capability is listed in {list} and requiredDropCapabilities"));
        }
    }
}

fn sysctls(spec: &At) {
    let pattern = r"([a-z0-9]([-_a-z0-9]*[a-z0-9])?\.)*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]";
    let Ok(compiled) = Pattern::new(&format!("^{pattern}$")) else { return };
    for list in ["allowedUnsafeSysctls", "forbiddenSysctls"].map(|list| spec.get(list)) {
        for name in list.indexed() {
            name.when(name.str().is_empty()).invalid("empty sysctl not allowed");
            name.when(
                !name.str().is_empty()
                    && (name.str().len() > 253 || compiled.is_match(name.str()) != Some(true)),
            )
            .invalid(&format!("must have at most 253 characters and match regex {pattern}"));
        }
        list.get("items")
            .when(list.items("").len() > 1 && list.texts("").any(|name| name == "*"))
            .forbidden("if '*' is present, must not specify other sysctls");
    }
    let covers = |wide: &At, narrow: &At| {
        wide.str()
            .strip_suffix('*')
            .is_some_and(|start| narrow.str().trim_end_matches('*').starts_with(start))
    };
    for allowed in spec.each("allowedUnsafeSysctls") {
        for forbidden in spec.each("forbiddenSysctls") {
            if covers(&forbidden, &allowed) || allowed.value == forbidden.value {
                allowed.invalid(&format!("sysctl overlaps with {}", forbidden.str()));
            } else if covers(&allowed, &forbidden) {
                forbidden.invalid(&format!("sysctl overlaps with {}", allowed.str()));
            }
        }
    }
}

fn runtime_classes(strategy: &At) {
    let (allowed, mut names) = (strategy.get("allowedRuntimeClassNames"), BTreeSet::new());
    for name in allowed.wildcard_stands_alone("RuntimeClass names").indexed() {
        name.unique(&mut names).when(name.str() != "*").is(dns_subdomain);
    }
    let default = strategy.get("defaultRuntimeClassName").optional().is(dns_subdomain);
    allowed
        .when(default.is_set() && !names.contains(default.str()) && !names.contains("*"))
        .missing(&format!("default {} must be allowed", quote(default.str())));
}
