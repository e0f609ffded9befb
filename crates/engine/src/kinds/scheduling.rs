//! Priority classes.

use kubecompat_document::JsonMut;

use crate::kinds::{Group, Plain};
use crate::strategy::{Defaulter, Generation, Settings, computed};

pub(super) const GROUP: Group = Group {
    kinds: &[(
        "PriorityClass",
        &Plain(Settings { generation: Generation::Of(&[]), ..Settings::USUAL }, DEFAULTS),
    )],
    others: &Plain::USUAL,
};

const DEFAULTS: &[Defaulter] = &[computed("PriorityClass", |_, class, config| {
    if config.is_on("NonPreemptingPriority") {
        class.set_default("preemptionPolicy", "PreemptLowerPriority");
    }
})];
