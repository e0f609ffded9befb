//! ResourceClaim and ResourceClaimTemplate.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::parts::{self, each_within};
use super::{SETTINGS, is_flat, lift};
use crate::config::{Config, behavior};
use crate::schema::Type;
use crate::strategy::Write;
use crate::strategy::{ALL_METADATA, Defaulter, Settings, Strategy, computed, constant};
use crate::validation::formats::{dns_label, dns_subdomain, label_value, qualified_name};
use crate::validation::metadata::check_text;
use crate::validation::{At, metadata};

const DEFAULTS: &[Defaulter] = &[
    constant("DeviceToleration", "operator", r#""Equal""#),
    computed("DeviceRequest", |owner, request, config| {
        if owner.field("count").is_some()
            && (request.has("deviceClassName") || !config.has(behavior::DEVICE_SUBREQUESTS))
        {
            default_count(owner, request, config);
        }
    }),
    computed("DeviceSubRequest", default_count),
    computed("ExactDeviceRequest", default_count),
    computed("ResourceClaimSpec", |owner, spec, _| {
        if owner.field("allocationMode").is_some() {
            spec.set_default("allocationMode", "WaitForFirstConsumer");
        }
    }),
];

pub struct ResourceClaim;

impl Strategy for ResourceClaim {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { kept_by_status_update: ALL_METADATA, ..SETTINGS }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        nest_requests(from, object.items_mut("spec.devices.requests"));
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        flatten_requests(to, object.items_mut("spec.devices.requests"));
    }

    fn validate(&self, claim: &At, write: &Write) {
        claim.immutable("spec", write.old);
        let is_checked = write.is_create() || !write.config.has(behavior::DEVICE_DUPLICATES_NAME_THE_ITEM);
        devices(&claim.get("spec.devices").when(is_checked && self.is_validated(write.gvk)), write.old);
    }

    fn is_validated(&self, gvk: &Gvk) -> bool {
        !gvk.version().contains("alpha")
    }
}

pub struct ResourceClaimTemplate;

impl Strategy for ResourceClaimTemplate {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        nest_requests(from, object.items_mut("spec.spec.devices.requests"));
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        flatten_requests(to, object.items_mut("spec.spec.devices.requests"));
    }

    fn validate(&self, template: &At, write: &Write) {
        template.immutable("spec", write.old);
        let spec = template.get("spec").when(self.is_validated(write.gvk));
        metadata::validate_in_template(&spec.get("metadata"));
        devices(&spec.get("spec.devices"), write.old);
    }

    fn is_validated(&self, gvk: &Gvk) -> bool {
        !gvk.version().contains("alpha")
    }
}

fn devices(claim: &At, stored: Option<&Value>) {
    each_within(claim.get("requests"), 32, Some("name"), |own| request(own, stored));
    let references = |holder: &At| {
        each_within(holder.get("requests"), 32, Some(""), |name| reference(name, claim.items("requests")))
    };
    each_within(claim.get("constraints"), 32, None, |constraint| {
        references(constraint);
        match ["matchAttribute", "distinctAttribute"].map(|field| constraint.get(field)).iter().find(|name| name.is_set()) {
            Some(name) => {
                parts::attribute_name(name, name.str());
                name.when(!name.str().contains('/')).invalid(name.either(
                    behavior::DEVICE_DUPLICATES_NAME_THE_ITEM,
                    "a fully qualified name must be a domain and a name separated by a slash",
                    "must include a domain",
                ));
            }
            None if claim.config().is_on("DRAConsumableCapacity") => {
                constraint.missing(r#"exactly one of "matchAttribute" or "distinctAttribute" is required, but multiple fields are set"#)
            }
            None => constraint.get("matchAttribute").missing(""),
        }
    });
    each_within(claim.get("config"), 32, None, |config| {
        references(config);
        parts::configuration(config);
    });
}

fn request(request: &At, stored: Option<&Value>) {
    const ONE: &str = "exactly one of `exactly` or `firstAvailable` is required";
    request.get("name").is(dns_label);
    if !request.config().has(behavior::DEVICE_SUBREQUESTS) {
        return demand(&request.get("exactly").called(""), stored);
    }
    let (is_exact, has_choices) = (request.has("exactly"), !request.lacks("firstAvailable"));
    request.when(!is_exact && !has_choices).missing(ONE);
    let both = request.holding(&Value::Null).when(is_exact && has_choices);
    both.invalid_or_nil("\"null\"", &format!("{ONE}, but multiple fields are set"));
    let request =
        request.when(both.is_muted() || !request.config().has(behavior::DEVICE_DUPLICATES_NAME_THE_ITEM));
    demand(&request.get("exactly").optional(), stored);
    each_within(request.get("firstAvailable"), 8, Some("name"), |choice| {
        choice.get("name").is(dns_label);
        demand(choice, stored);
    });
}

fn demand(demand: &At, stored: Option<&Value>) {
    let access =
        demand.get("adminAccess").since(behavior::DEVICE_SUBREQUESTS).when(demand.is_true("adminAccess"));
    access.undecided("whether the namespace has the label resource.kubernetes.io/admin-access=true, which adminAccess needs");
    demand.get("deviceClassName").required().is(dns_subdomain);
    parts::device_selectors(demand, stored);
    let count = demand.get("count");
    match demand.get("allocationMode").one_of(&["All", "ExactCount"]).str() {
        "All" => count.number_must(|count| count == 0, "must not be specified when allocationMode is 'All'"),
        mode => count.when(mode == "ExactCount").number_must(|count| count > 0, "must be greater than zero"),
    };
    for toleration in demand.each("tolerations") {
        toleration.get("key").optional().is(qualified_name);
        let value = toleration.get("value");
        match toleration.get("operator").one_of(&["Equal", "Exists"]).str() {
            "Exists" => value.optional().invalid("must be empty for operator `Exists`"),
            operator => _ = value.when(operator == "Equal").is(label_value),
        }
        parts::taint_effect(toleration.get("effect").optional());
    }
}

fn reference(name: &At, requests: &[Value]) {
    let steps: Vec<&str> = name.str().split('/').collect();
    let has_subrequests = name.config().has(behavior::DEVICE_SUBREQUESTS);
    let checked = if has_subrequests { steps.clone() } else { vec![name.str()] };
    checked.iter().filter(|_| checked.len() <= 2).for_each(|step| check_text(name, step, dns_label));
    let named = |request: &Value, name: &str| request.text("name") == name;
    let is_known = requests.iter().any(|request| match steps.as_slice() {
        [own] => named(request, own),
        [own, choice] => {
            named(request, own) && request.items("firstAvailable").iter().any(|other| named(other, choice))
        }
        _ => false,
    });
    let or_subrequest =
        if has_subrequests { " or the name of a request and a subrequest separated by '/'" } else { "" };
    name.when(!is_known).invalid(&format!("must be the name of a request in the claim{or_subrequest}"));
}

fn default_count(_: &Type, request: &mut Value, _: &Config) {
    request.set_default("allocationMode", "ExactCount");
    if request.text("allocationMode") == "ExactCount" {
        request.set_default("count", 1);
    }
}

fn nest_requests(from: &Gvk, requests: &mut [Value]) {
    for request in requests.iter_mut().filter(|_| is_flat(from)) {
        let mut exactly = request.take();
        for own in ["name", "firstAvailable"] {
            request.set(own, exactly.remove(own));
        }
        request.set("exactly", Some(exactly).filter(|exactly| !exactly.lacks("")));
    }
}

fn flatten_requests(to: &Gvk, requests: &mut [Value]) {
    requests.iter_mut().filter(|_| is_flat(to)).for_each(|request| lift(request, "exactly"));
}
