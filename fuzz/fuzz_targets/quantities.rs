//! The canonical form of any quantity is a quantity.
#![no_main]

use kubecompat_meta::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(quantity) = Quantity::parse(text) {
        let printed = quantity.to_string();
        assert!(Quantity::parse(&printed).is_ok(), "{text} is printed as {printed}");
        quantity.plus(&quantity).whole_units();
    }
});
