//! The codes of diagnostics. Programs and policies rely on their names, so a name never changes.
//!
//! `docs/diagnostics.md` is generated from this list.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

macro_rules! codes {
    ($($heading:literal { $($variant:ident $name:literal $meaning:literal,)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($(#[doc = $meaning] $variant,)+)+
        }

        impl Code {
            const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            /// Under each heading, the names with their meanings.
            pub const REFERENCE: &[(&str, &[(&str, &str)])] = &[$(($heading, &[$(($name, $meaning),)+]),)+];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)+)+
                }
            }
        }
    };
}

codes! {
    "Reading a manifest" {
        SyntaxError "syntax-error" "The text is not YAML or JSON, or a lifecycle or a release file cannot be read.",
        NotAnObject "not-an-object" "A document lacks `apiVersion` or `kind`, or is no map.",
        YamlPitfall "yaml-pitfall" "The text parses and may not mean what it seems to: curly quotes, a non-breaking space, a key such as `on`.",
        NotServed "not-served" "The server does not serve the object's API version or kind.",
        Placeholder "placeholder" "A value is encrypted by SOPS, or holds a `${VAR}` that the server would refuse. It is not checked.",
        CrdNotLoaded "crd-not-loaded" "The kind is not built in, and its CRD is not loaded. The object is not checked.",
        NotModelled "not-modelled" "The answer depends on something that kubecompat does not model.",
    }
    "What the server says" {
        UnknownField "unknown-field" "The kind has no such field. By the field validation mode this is an error, a warning, or a silent loss.",
        DuplicateField "duplicate-field" "A key stands twice in one map.",
        WrongType "wrong-type" "A value is not of its field's type.",
        RequiredValue "required-value" "A required field is missing.",
        InvalidValue "invalid-value" "A value breaks a rule of the kind, of its schema or of a CEL rule.",
        UnsupportedValue "unsupported-value" "A value is not one of those that the field allows.",
        ForbiddenValue "forbidden-value" "A field may not be set here, or may not change.",
        DuplicateValue "duplicate-value" "A value that must be unique is repeated.",
        ValueNotFound "value-not-found" "A value names something that the object lacks, such as a volume.",
        TooLong "too-long" "A value is longer than its limit.",
        TooMany "too-many" "A list or a map has more items than its limit.",
        RequestRefused "request-refused" "The server refuses the request and names no field, as when the object exists already.",
        FieldConflict "field-conflict" "A server-side apply would change a field that another manager owns.",
        DeprecatedApi "deprecated-api" "The API version is deprecated.",
        ServerWarning "server-warning" "Any other warning of the server.",
        CrdNameConflict "crd-name-conflict" "A CRD is stored and not served, since another in its group has one of its names.",
        KubectlRefused "kubectl-refused" "kubectl refuses the object before the server sees it.",
    }
    "What admission says" {
        PodSecurity "pod-security" "A field violates the Pod Security Standard that the namespace enforces or warns of.",
        AdmissionPolicy "admission-policy" "A validating or mutating admission policy refuses the object, or warns.",
        AdmissionRefused "admission-refused" "Another admission plugin refuses the object, such as LimitRanger.",
        PodsRefused "pods-refused" "A workload is accepted, and the Pods that its controller creates will be refused.",
    }
    "Applying, and stored objects" {
        TooLargeToApply "too-large-to-apply" "A client-side `kubectl apply` is refused, since its copy of the object does not fit in an annotation.",
        NullLostByApply "null-lost-by-apply" "A create keeps a key whose value is null, and `kubectl apply` leaves it out.",
        ImmutableField "immutable-field" "A later render changes a field that may not change.",
        RewrittenValue "rewritten-value" "The server stores a value in another form, so a tool that compares texts always sees a difference.",
        NotWritable "not-writable" "A stored object can be read, and the server refuses every update that leaves it as it is.",
        RemovedApiInUse "removed-api-in-use" "A stored object was last applied or written in an API version that is not served, or a Helm release holds one.",
    }
    "What the server does not say" {
        FeatureGateOff "feature-gate-off" "A field is dropped, rewritten or refused because its feature gate is off.",
        DroppedField "dropped-field" "The server removes a field for another reason, which the message gives.",
        LostInStorage "lost-in-storage" "The storage version has no place for a field.",
        HiddenField "hidden-field" "A field is in etcd, and the running server does not know it. The next write erases it.",
        ErasedField "erased-field" "A write has erased a field from etcd.",
        StepNotRun "step-not-run" "A step cannot be carried out, such as a put with no get before it.",
    }
    "Breaking changes of a CRD" {
        NewRequiredField "new-required-field" "A field that is now required and has no default.",
        RemovedField "removed-field" "A field that is now pruned, or an object that no longer keeps unknown fields.",
        ChangedType "changed-type" "Any change of type but a widening.",
        ChangedDefault "changed-default" "A default that is added to an existing field, changed or removed.",
        NarrowedEnum "narrowed-enum" "A value that is no longer allowed, or a new enum.",
        NarrowedBound "narrowed-bound" "A tighter minimum, maximum, length, or number of items or properties.",
        NarrowedValidation "narrowed-validation" "A field that is no longer nullable, or a list that becomes a set or a map. With a proof, also a pattern, format, `multipleOf`, `anyOf` and its like, or a CEL rule.",
        RemovedVersion "removed-version" "A version that is no longer served, or a storage version that is gone.",
        RemovedDefinition "removed-definition" "A CRD that the new file lacks. Only the command line reports it.",
        LostInConversion "lost-in-conversion" "A field that the new storage version has no place for.",
        ChangedScope "changed-scope" "Namespaced to cluster-scoped, or the reverse.",
        ChangedName "changed-name" "Another kind, or a lost short name or category.",
        ChangedSubresource "changed-subresource" "A lost `status` or `scale`, or a new `status` that takes the field out of ordinary writes.",
        ShortDeprecation "short-deprecation" "A beta or stable version that goes without having been deprecated. With a lifecycle: a beta version that is deprecated for fewer than three releases, or a stable one that goes within its major version.",
        RequiredInertField "required-inert-field" "With a lifecycle: a required field whose gate can be off.",
        OnTooEarly "on-too-early" "With a lifecycle: a gate that is on by default in the release that adds it, or a new field with no gate. The release before cannot round-trip it.",
        EarlyStorageVersion "early-storage-version" "A warning: a version that is new and at once the storage version, so that the earlier revision cannot read what is written.",
        WidenedEnum "widened-enum" "A warning: a value that is added to an enum, or an enum that is removed. Clients may not expect the new values.",
        LoosenedBound "loosened-bound" "A warning: a looser minimum, maximum, length, or number of items or properties.",
        RemovedStoredVersion "removed-stored-version" "A warning: a version that was not served is deleted, and may still be in `status.storedVersions`.",
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&String::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("unknown code"))
    }
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}
