//! HorizontalPodAutoscaler.

mod conversion;
mod validation;

use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::Config;
use crate::kinds::{Group, Plain};
use crate::strategy::{Defaulter, Strategy, Write, computed, constant};
use crate::strategy::{NameRule, Settings};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;

pub(super) const GROUP: Group =
    Group { kinds: &[("HorizontalPodAutoscaler", &HorizontalPodAutoscaler)], others: &Plain::USUAL };

const DEFAULTS: &[Defaulter] = &[
    constant("HorizontalPodAutoscalerSpec", "minReplicas", "1"),
    constant("HorizontalPodAutoscalerBehavior", "scaleUp.stabilizationWindowSeconds", "0"),
    constant("HorizontalPodAutoscalerBehavior", "scaleUp.selectPolicy", r#""Max""#),
    constant(
        "HorizontalPodAutoscalerBehavior",
        "scaleUp.policies",
        r#"[{"type":"Pods","value":4,"periodSeconds":15},{"type":"Percent","value":100,"periodSeconds":15}]"#,
    ),
    constant("HorizontalPodAutoscalerBehavior", "scaleDown.selectPolicy", r#""Max""#),
    constant(
        "HorizontalPodAutoscalerBehavior",
        "scaleDown.policies",
        r#"[{"type":"Percent","value":100,"periodSeconds":15}]"#,
    ),
    computed("HorizontalPodAutoscalerSpec", conversion::default_metrics),
];

pub struct HorizontalPodAutoscaler;

impl Strategy for HorizontalPodAutoscaler {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::on_create(dns_subdomain), ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, scaler: &mut Value, config: &Config) {
        conversion::to_hub(from, scaler, config);
    }

    fn leave_hub(&self, to: &Gvk, scaler: &mut Value, config: &Config) {
        conversion::leave_hub(to, scaler, config);
    }

    fn validate(&self, scaler: &At, write: &Write) {
        validation::validate(scaler, write);
    }

    fn validate_status(&self, object: &At, _: &Write) {
        object.get("status.currentReplicas").non_negative();
        object.get("status.desiredReplicas").non_negative();
    }
}
