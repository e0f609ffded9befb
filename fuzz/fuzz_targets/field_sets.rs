//! Any JSON is a set of fields that prints and reads back the same, and that obeys the laws of sets.
#![no_main]

use kubecompat_engine::ownership::Fields;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok([one, other, object]) = serde_json::from_str::<[Value; 3]>(text) else { return };
    let [one, other] = [one, other].map(|tree| Fields::from_json(&tree));
    assert_eq!(Fields::from_json(&one.to_json()).to_json(), one.to_json());
    one.members().iter().for_each(|member| drop(member.find_in(&object)));

    let mut rest = one.clone();
    rest.subtract(&other);
    assert!(rest.shared_with(&other).is_empty());
    rest.add(&one.shared_with(&other));
    assert_eq!(rest.to_json(), one.to_json());
});
