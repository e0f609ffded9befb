//! The annotations that became fields. `docs/annotations.md` shows this table and says how it was checked.

use kubecompat_meta::text::parse_bool;
use kubecompat_meta::{Level, Version};
use serde_json::Value;

use crate::kinds::pod_spec::security_annotations::{
    APPARMOR_CONTAINER, APPARMOR_FIELD, SECCOMP_CONTAINER, SECCOMP_FIELD, SECCOMP_POD, profile,
};

pub struct Promotion {
    /// One that ends with `/` is followed by the name of a container.
    pub annotation: &'static str,
    /// Templates of these kinds count too.
    pub kinds: &'static [&'static str],
    /// Below `spec`, or below the container that the annotation names.
    pub field: &'static str,
    /// The first release in which the field has an effect.
    pub field_since: Version,
    pub field_gate: Option<&'static str>,
    pub readers: &'static [Reader],
    pub when_both: Precedence,
    pub level: Level,
    pub deprecated_in: Option<Version>,
    /// The field's value for an annotation's; `None` for one that switches nothing on.
    pub translate: fn(&str) -> Option<Value>,
    /// Whether that value does the same as the annotation, and not only something like it.
    pub is_exact: bool,
    pub caveat: Option<&'static str>,
}

/// A component that acts on an annotation, and the releases in which it does.
pub struct Reader {
    pub name: &'static str,
    /// `None` if it is older than every recorded release.
    pub first: Option<Version>,
    pub last: Option<Version>,
    pub gate: Option<&'static str>,
}

/// What happens when the annotation and the field are both set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precedence {
    AnnotationWins,
    /// The API server refuses the object if they differ.
    MustMatch,
    /// The same, and up to this recorded release it refuses a new object even if they agree.
    MustMatchAfter(Version),
}

impl Promotion {
    pub fn is_per_container(&self) -> bool {
        self.annotation.ends_with('/')
    }

    /// The deprecation policy makes every annotation but an alpha one a part of the API version that it is used in.
    pub fn support(&self) -> &'static str {
        match self.level {
            Level::Alpha => "An alpha annotation may go in any release.",
            Level::Beta => "A beta annotation stays as long as the API version of its object.",
            Level::Stable => "A GA annotation stays as long as the API version of its object.",
        }
    }
}

impl Reader {
    pub fn exists_in(&self, release: Version) -> bool {
        self.first.is_none_or(|first| first <= release) && self.last.is_none_or(|last| release <= last)
    }
}

const fn release(minor: u32) -> Option<Version> {
    Some(Version::kube(minor))
}

const fn always(name: &'static str) -> Reader {
    Reader { name, first: None, last: None, gate: None }
}

const SECCOMP: Promotion = Promotion {
    annotation: SECCOMP_POD,
    kinds: &["Pod"],
    field: SECCOMP_FIELD,
    field_since: Version::kube(19),
    field_gate: None,
    readers: &[
        Reader { last: release(24), ..always("the kubelet") },
        Reader { first: release(19), last: release(26), ..always("the API server") },
    ],
    when_both: Precedence::MustMatch,
    level: Level::Alpha,
    deprecated_in: release(19),
    translate: |text| profile(text, SECCOMP_FIELD),
    is_exact: true,
    caveat: None,
};

const HINTS_READER: Reader =
    Reader { gate: Some("TopologyAwareHints"), ..always("the EndpointSlice controller") };

const TOPOLOGY_MODE: Promotion = Promotion {
    annotation: "service.kubernetes.io/topology-mode",
    kinds: &["Service"],
    field: "trafficDistribution",
    field_since: Version::kube(30),
    field_gate: Some("ServiceTrafficDistribution"),
    readers: &[Reader { first: release(27), ..HINTS_READER }],
    when_both: Precedence::AnnotationWins,
    level: Level::Beta,
    deprecated_in: release(33),
    translate: |text| matches!(text, "Auto" | "auto").then(|| "PreferClose".into()),
    is_exact: false,
    caveat: Some(
        "The two route differently: Auto shares endpoints among zones by their CPU, \
         and PreferClose keeps traffic in its zone whenever that has an endpoint.",
    ),
};

pub static PROMOTIONS: [Promotion; 8] = [
    Promotion {
        annotation: "service.alpha.kubernetes.io/tolerate-unready-endpoints",
        kinds: &["Service"],
        field: "publishNotReadyAddresses",
        field_since: Version::kube(11),
        field_gate: None,
        readers: &[Reader { last: release(23), ..always("the Endpoints controller") }],
        when_both: Precedence::AnnotationWins,
        level: Level::Alpha,
        deprecated_in: release(11),
        translate: |text| parse_bool(text).ok().map(Value::Bool),
        is_exact: true,
        caveat: Some("EndpointSlices have only ever followed the field."),
    },
    SECCOMP,
    Promotion { annotation: SECCOMP_CONTAINER, ..SECCOMP },
    Promotion {
        annotation: APPARMOR_CONTAINER,
        kinds: &["Pod"],
        field: APPARMOR_FIELD,
        field_since: Version::kube(30),
        field_gate: Some("AppArmorFields"),
        readers: &[
            always("the kubelet"),
            Reader { first: release(30), gate: Some("AppArmorFields"), ..always("the API server") },
        ],
        when_both: Precedence::MustMatch,
        level: Level::Beta,
        deprecated_in: release(30),
        translate: |text| profile(text, APPARMOR_FIELD),
        is_exact: true,
        caveat: None,
    },
    Promotion {
        annotation: "kubernetes.io/ingress.class",
        kinds: &["Ingress"],
        field: "ingressClassName",
        field_since: Version::kube(18),
        field_gate: None,
        readers: &[always("most ingress controllers")],
        when_both: Precedence::MustMatchAfter(Version::kube(25)),
        level: Level::Stable,
        deprecated_in: release(18),
        translate: |text| (!text.is_empty()).then(|| text.into()),
        is_exact: true,
        caveat: Some("The field names an IngressClass object, which has to exist."),
    },
    Promotion {
        annotation: "volume.beta.kubernetes.io/storage-class",
        kinds: &["PersistentVolumeClaim", "PersistentVolume"],
        field: "storageClassName",
        field_since: Version::kube(6),
        field_gate: None,
        readers: &[always("the PersistentVolume controller")],
        when_both: Precedence::AnnotationWins,
        level: Level::Beta,
        deprecated_in: release(8),
        translate: |text| Some(text.into()),
        is_exact: true,
        caveat: None,
    },
    Promotion {
        annotation: "service.kubernetes.io/topology-aware-hints",
        readers: &[Reader { first: release(21), ..HINTS_READER }],
        deprecated_in: release(27),
        ..TOPOLOGY_MODE
    },
    TOPOLOGY_MODE,
];
