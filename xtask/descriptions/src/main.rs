//! Prints the descriptions of Kubernetes' types and fields as JSON, in the form that
//! `crates/analysis/src/editor/descriptions.rs` reads. They are their authors' prose, so the build takes them from a dependency.

use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};

/// The version that Cargo.toml selects.
const KUBERNETES: &str = "1.36";

macro_rules! add_kinds {
    ($generator:ident; $($($module:ident)::+ => $($kind:ident),+;)+) => {$({
        use k8s_openapi::$($module)::+ as module;
        $($generator.subschema_for::<module::$kind>();)+
    })+};
}

/// Every kind, and every type that they use, by its name in OpenAPI.
fn schemas() -> Map<String, Value> {
    let mut generator = SchemaGenerator::default();
    add_kinds! { generator;
        api::admissionregistration::v1 => MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding,
            MutatingWebhookConfiguration, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
            ValidatingWebhookConfiguration;
        api::admissionregistration::v1alpha1 => MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding;
        api::admissionregistration::v1beta1 => MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding;
        api::apiserverinternal::v1alpha1 => StorageVersion;
        api::apps::v1 => ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet;
        api::authentication::v1 => SelfSubjectReview, TokenReview;
        api::authorization::v1 => LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview,
            SubjectAccessReview;
        api::autoscaling::v1 => HorizontalPodAutoscaler;
        api::autoscaling::v2 => HorizontalPodAutoscaler;
        api::batch::v1 => CronJob, Job;
        api::certificates::v1 => CertificateSigningRequest;
        api::certificates::v1alpha1 => ClusterTrustBundle;
        api::certificates::v1beta1 => ClusterTrustBundle, PodCertificateRequest;
        api::coordination::v1 => Lease;
        api::coordination::v1alpha2 => LeaseCandidate;
        api::coordination::v1beta1 => LeaseCandidate;
        api::core::v1 => Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node,
            PersistentVolume, PersistentVolumeClaim, Pod, PodTemplate, ReplicationController, ResourceQuota,
            Secret, Service, ServiceAccount;
        api::discovery::v1 => EndpointSlice;
        api::events::v1 => Event;
        api::flowcontrol::v1 => FlowSchema, PriorityLevelConfiguration;
        api::networking::v1 => Ingress, IngressClass, IPAddress, NetworkPolicy, ServiceCIDR;
        api::networking::v1beta1 => IPAddress, ServiceCIDR;
        api::node::v1 => RuntimeClass;
        api::policy::v1 => PodDisruptionBudget;
        api::rbac::v1 => ClusterRole, ClusterRoleBinding, Role, RoleBinding;
        api::resource::v1 => DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice;
        api::resource::v1alpha3 => DeviceTaintRule, ResourcePoolStatusRequest;
        api::resource::v1beta1 => DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice;
        api::resource::v1beta2 => DeviceClass, DeviceTaintRule, ResourceClaim, ResourceClaimTemplate,
            ResourceSlice;
        api::scheduling::v1 => PriorityClass;
        api::scheduling::v1alpha2 => PodGroup, Workload;
        api::storage::v1 => CSIDriver, CSINode, CSIStorageCapacity, StorageClass, VolumeAttachment,
            VolumeAttributesClass;
        api::storage::v1beta1 => VolumeAttributesClass;
        api::storagemigration::v1beta1 => StorageVersionMigration;
        apiextensions_apiserver::pkg::apis::apiextensions::v1 => CustomResourceDefinition;
        kube_aggregator::pkg::apis::apiregistration::v1 => APIService;
    }
    generator.take_definitions(false)
}

/// As the page names types, so that it can tell a field from a namesake in another API version.
fn type_name(schema: &Value) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.rsplit('.').next().unwrap_or_default().into();
    }
    match schema["type"].as_str().unwrap_or_default() {
        "array" => format!("[]{}", type_name(&schema["items"])),
        "object" => format!("map[string]{}", type_name(&schema["additionalProperties"])),
        _ if schema["format"] == "byte" => "base64".into(),
        scalar => scalar.into(),
    }
}

fn describe(schema: &Value) -> Value {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let fields: Map<String, Value> = properties
        .filter_map(|(name, property)| {
            Some((name.clone(), json!([type_name(property), property.get("description")?])))
        })
        .collect();
    json!({"text": schema.get("description"), "fields": fields})
}

fn main() {
    let types: Map<String, Value> =
        schemas().into_iter().map(|(name, schema)| (name, describe(&schema))).collect();
    println!("{}", json!({"release": KUBERNETES, "types": types}));
}
