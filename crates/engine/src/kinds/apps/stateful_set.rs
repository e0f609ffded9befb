//! StatefulSet.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::{self, volume_claim, workload};
use crate::schema::Type;
use crate::strategy::{Cells, Defaulter, NameRule, Row, Settings, Strategy, Write, computed, constant};
use crate::validation::formats::{dns_label, dns_subdomain};
use crate::validation::status;
use crate::validation::{At, metadata, same};

const DEFAULTS: &[Defaulter] = &[
    constant("StatefulSetSpec", "podManagementPolicy", r#""OrderedReady""#),
    constant("StatefulSetSpec", "replicas", "1"),
    constant("StatefulSetSpec", "revisionHistoryLimit", "10"),
    computed("StatefulSet", workload::default_beta),
    computed("StatefulSetSpec", default_retention),
    computed("StatefulSetUpdateStrategy", default_strategy),
];

pub struct StatefulSet;

impl Strategy for StatefulSet {
    fn settings(&self, config: &Config, gvk: &Gvk) -> Settings {
        let is_label = config.has(behavior::STATEFUL_SET_NAME_IS_A_LABEL);
        Settings {
            name: NameRule::on_create(if is_label { dns_label } else { dns_subdomain }),
            ..workload::settings(gvk)
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, _: &Gvk, set: &mut Value, _: &Config) {
        for claim in set.items_mut("spec.volumeClaimTemplates") {
            claim.set("apiVersion", "v1");
            claim.set("kind", "PersistentVolumeClaim");
        }
        workload::zero_unset_counts(set, &["partition"]);
    }

    fn leave_hub(&self, to: &Gvk, set: &mut Value, _: &Config) {
        if to.version() == "v1beta1" {
            set.set_default("status.observedGeneration", 0);
        }
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        pod_spec::prepare(object, "spec.template.spec", write);
    }

    fn validate(&self, set: &At, write: &Write) {
        let spec = set.get("spec");
        let policy = spec.get("podManagementPolicy");
        policy
            .when(!matches!(policy.str(), "OrderedReady" | "Parallel"))
            .invalid("must be 'OrderedReady' or 'Parallel'");
        stateful_strategy(&spec.get("updateStrategy"));
        for field in [
            "persistentVolumeClaimRetentionPolicy.whenDeleted",
            "persistentVolumeClaimRetentionPolicy.whenScaled",
        ] {
            spec.get(field).optional().one_of(&["Retain", "Delete"]);
        }
        for field in ["replicas", "minReadySeconds", "ordinals.start"] {
            spec.get(field).non_negative();
        }
        spec.get("serviceName")
            .optional()
            .when(write.is_create())
            .since(behavior::STATEFUL_SET_SERVICE_NAME_CHECKED)
            .is(dns_label);
        for claim in spec.each("volumeClaimTemplates") {
            volume_claim::specification(
                &claim.get("spec").when(write.is_create()).since(behavior::STATEFUL_SET_CLAIMS_CHECKED),
            );
            volume_claim::warn_of_fractions(&claim.get("spec").since(behavior::CLAIM_WARNINGS));
        }
        let template = spec.get("template");
        if workload::selector(&spec, "statefulset") {
            workload::must_match(&template, spec.at("selector"));
            stateful_template(&template, &spec);
        }
        workload::always_restarts(&template, "StatefulSet");
        let limit = spec.get("revisionHistoryLimit").since(behavior::WARNS_OF_NEGATIVE_HISTORY);
        limit
            .when(limit.number() < 0)
            .warn("a negative value retains all historical revisions; a value >= 0 is recommended");
        if let Some(old) = write.old {
            fixed_stateful_fields(&spec, old.at("spec"));
        }
    }

    fn validate_status(&self, object: &At, write: &Write) {
        status::replicas(&object.get("status"), "status.readyReplicas");
        status::collisions(object, write);
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        row.workload_cells("spec.template", None)
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        row.with_age(vec![("Ready", row.ratio("status.readyReplicas", "spec.replicas"))])
    }
}

fn default_retention(_: &Type, spec: &mut Value, config: &Config) {
    if config.is_on("StatefulSetAutoDeletePVC") {
        spec.set_default("persistentVolumeClaimRetentionPolicy.whenDeleted", "Retain");
        spec.set_default("persistentVolumeClaimRetentionPolicy.whenScaled", "Retain");
    }
}

fn default_strategy(owner: &Type, strategy: &mut Value, config: &Config) {
    if owner.package().ends_with(".v1beta1") {
        strategy.set_default("type", "OnDelete");
    } else if !strategy.has("type") {
        strategy.set("type", "RollingUpdate");
        if !strategy.has("rollingUpdate") || !config.has(behavior::ROLLING_UPDATE_KEPT_WITHOUT_TYPE) {
            strategy.set("rollingUpdate", json!({}));
        }
    }
    if strategy.text("type") == "RollingUpdate" && strategy.has("rollingUpdate") {
        strategy.set_default("rollingUpdate.partition", 0);
        if config.is_on("MaxUnavailableStatefulSet") {
            strategy.set_default("rollingUpdate.maxUnavailable", 1);
        }
    }
}

fn stateful_template(template: &At, spec: &At) {
    if !spec.config().has(behavior::STATEFUL_SET_PODS_CHECKED) {
        metadata::labels(&template.get("metadata.labels").called("labels"));
        metadata::annotations(&template.get("metadata.annotations").called("annotations"));
        return pod_spec::check_lightly(template);
    }
    // The controller sets the host name, and adds a volume for each claim template.
    let mut completed = template.value.clone();
    let claims = spec.items("volumeClaimTemplates").iter().map(|claim| claim.text("metadata.name"));
    let mut names: Vec<&str> = claims.collect();
    names.dedup();
    let added = names.iter().map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}}));
    let own =
        template.items("spec.volumes").iter().filter(|volume| !names.contains(&volume.text("name"))).cloned();
    completed.set("spec.volumes", added.chain(own).collect::<Value>());
    completed.remove("spec.hostname");
    completed.remove("spec.subdomain");
    pod_spec::template(&template.holding(&completed));
}

fn stateful_strategy(strategy: &At) {
    let rolling = strategy.get("rollingUpdate").optional();
    match strategy.text("type") {
        "OnDelete" => rolling.invalid("only allowed for updateStrategy 'RollingUpdate'"),
        "RollingUpdate" => {
            rolling.get("partition").non_negative();
            let unavailable =
                rolling.get("maxUnavailable").optional().count_or_percent().at_most_100_percent();
            unavailable.when(unavailable.is_zero_count()).invalid_int_or_string("cannot be 0");
        }
        _ => strategy.invalid("must be 'RollingUpdate' or 'OnDelete'"),
    }
}

fn fixed_stateful_fields(spec: &At, old: &Value) {
    let releases = [
        (
            behavior::STATEFUL_SET_HISTORY_IS_MUTABLE,
            "'replicas', 'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'",
        ),
        (
            behavior::STATEFUL_SET_ORDINALS,
            "'replicas', 'ordinals', 'template', 'updateStrategy', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'",
        ),
        (
            behavior::STATEFUL_SET_RETENTION,
            "'replicas', 'template', 'updateStrategy', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'",
        ),
    ];
    let oldest = spec.either(
        behavior::STATEFUL_SET_MIN_READY,
        "'replicas', 'template', 'updateStrategy' and 'minReadySeconds'",
        "'replicas', 'template', and 'updateStrategy'",
    );
    let mutable = releases
        .iter()
        .find(|(behavior, _)| spec.config().has(*behavior))
        .map_or(oldest, |(_, fields)| fields);
    let is_fixed = |field: &&String| !mutable.contains(&format!("'{field}'"));
    let mut fields = spec.entries("").chain(old.entries("")).map(|(field, _)| field).filter(is_fixed);
    if fields.any(|field| !same(spec.at(field), old.at(field))) {
        spec.forbidden(&format!("updates to statefulset spec for fields other than {mutable} are forbidden"));
    }
}
