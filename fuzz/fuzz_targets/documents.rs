//! Any text is read or refused at a place within it, and what is read prints and reads back the same.
//! Where the fast YAML reader answers, the full one gives the same.
#![no_main]

use kubecompat_document::outline::Outline;
use kubecompat_document::{emit, yaml};
use kubecompat_scenario::manifest;
use kubecompat_scenario::positions::Positions;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Outline::scan(text);
    if let Some(fast) = yaml::simple::parse_all(text) {
        assert_eq!(fast, yaml::full::documents(text).collect());
    }
    match manifest::objects(text) {
        Err(error) => drop(Positions::new(text).locate(error.span)),
        Ok(documents) => {
            for value in documents.iter().map(|document| document.root.to_value()) {
                let printed = emit::yaml(&value);
                let again = yaml::parse_first(&printed).map(|read| emit::yaml(&read.root.to_value()));
                // A number may be respelled once: 1.0 is read as 1.
                let third = again
                    .as_deref()
                    .map(|text| yaml::parse_first(text).map(|read| emit::yaml(&read.root.to_value())));
                assert_eq!(third, Ok(again.clone()), "{printed}");
            }
        }
    }
});
