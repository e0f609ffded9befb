//! ResourceQuota.

use kubecompat_meta::Gvk;

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::amounts::quantity;
use crate::kinds::pod_spec::resources;
use crate::strategy::NameRule;
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;
use kubecompat_document::Json;
use kubecompat_meta::Gather;
use serde_json::Value;
use std::collections::BTreeSet;

const AFFINITY_SCOPE: &str = "CrossNamespacePodAffinity";

pub struct ResourceQuota;

impl Strategy for ResourceQuota {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::on_create(dns_subdomain), return_deleted_object: true, ..Settings::USUAL }
    }

    fn validate(&self, quota: &At, write: &Write) {
        let spec = quota.get("spec");
        for (name, amount) in spec.each_entry("hard") {
            resources::resource_name_is(name, &amount, quota_resource);
            resources::quantity_value(name, &amount);
        }
        let scopes = spec.get("scopes");
        let named: BTreeSet<&str> = scopes.texts("").gather();
        scopes.when(named.iter().any(|scope| !is_scope(scope, write.config))).invalid("unsupported scope");
        check_scopes(&scopes, &named, spec.at("hard"));
        let stored = write.old.map(|old| old.texts("spec.scopes").gather::<BTreeSet<_>>());
        scopes
            .when(stored.is_some_and(|stored| stored != named))
            .invalid_or_nil("[]core.ResourceQuotaScope(nil)", "field is immutable");
        selector(&spec.get("scopeSelector.matchExpressions"), spec.at("hard"));
        warn_of_requests(
            &quota.get("spec.hard").when(write.is_create()).since(behavior::WARNS_OF_REQUESTS_ABOVE_LIMITS),
        );
    }
}

fn is_standard(name: &str) -> bool {
    resources::is_standard(name) && name != "storage"
}

fn quota_resource(name: &str, config: &Config) -> Vec<String> {
    let mut complaints = resources::any_resource(name, config);
    complaints.extend(
        (!name.contains('/') && !is_standard(name)).then(|| "must be a standard resource for quota".into()),
    );
    complaints
}

fn is_scope(name: &str, config: &Config) -> bool {
    match name {
        "Terminating" | "NotTerminating" | "BestEffort" | "NotBestEffort" | "PriorityClass" => true,
        AFFINITY_SCOPE => config.is_on("PodAffinityNamespaceSelector"),
        "VolumeAttributesClass" => config.has(behavior::QUOTA_BY_VOLUME_ATTRIBUTES_CLASS),
        _ => false,
    }
}

fn can_limit(scope: &str, resource: &str, config: &Config) -> bool {
    let is_compute =
        matches!(resource.trim_start_matches("limits.").trim_start_matches("requests."), "cpu" | "memory");
    match scope {
        _ if !is_standard(resource) || !is_scope(scope, config) => true,
        "BestEffort" => resource == "pods",
        "VolumeAttributesClass" => matches!(resource, "persistentvolumeclaims" | "requests.storage"),
        _ => resource == "pods" || is_compute,
    }
}

fn check_scopes(place: &At, scopes: &BTreeSet<&str>, hard: &Value) {
    let fits =
        |scope: &&str| hard.entries("").all(|(resource, _)| can_limit(scope, resource, place.config()));
    place.when(!scopes.iter().all(fits)).invalid("unsupported scope applied to resource");
    let has_opposite = |scope: &&str| scope.strip_prefix("Not").is_some_and(|plain| scopes.contains(plain));
    place.when(scopes.iter().any(has_opposite)).invalid("conflicting scopes");
}

fn selector(expressions: &At, hard: &Value) {
    for expression in expressions.indexed().map(At::unindexed) {
        let (scope, operator, values) =
            (expression.get("scopeName"), expression.get("operator"), expression.get("values"));
        let is_known = is_scope(scope.str(), scope.config());
        scope.when(!is_known).invalid("unsupported scope");
        operator.when(is_known && !scope.str().ends_with("Class") && operator.str() != "Exists").invalid(&format!(
            "must be '{}' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, ResourceQuotaScopeBestEffort{}",
            operator.either(behavior::QUOTA_OPERATOR_IS_CALLED_EXISTS, "Exists", "Exist"),
            operator.either(behavior::POLICY_V1, ", ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity", " and ResourceQuotaScopeNotBestEffort"),
        ));
        match operator.str() {
            "In" | "NotIn" => {
                _ = values.required_because(
                    "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector",
                )
            }
            "Exists" | "DoesNotExist" => values
                .when(!values.lacks(""))
                .invalid("must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector"),
            _ => operator.invalid("not a valid selector operator"),
        }
    }
    check_scopes(expressions, &expressions.items("").iter().map(|own| own.text("scopeName")).gather(), hard);
}

fn warn_of_requests(hard: &At) {
    for resource in ["cpu", "memory", "storage", "ephemeral-storage"] {
        let amount = |name: String| Some((quantity(hard.value.get(&name)?), name));
        let bare = || amount(resource.into()).filter(|_| matches!(resource, "cpu" | "memory"));
        let pair =
            amount(format!("requests.{resource}")).or_else(bare).zip(amount(format!("limits.{resource}")));
        if let Some(((request, asked), (limit, capped))) = pair.filter(|(request, limit)| request.0 > limit.0)
        {
            hard.warn_plainly(&format!(
                "ResourceQuota {asked} ({request}) should be less than {capped} ({limit})"
            ));
        }
    }
}
