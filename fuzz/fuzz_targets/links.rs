//! Any fragment is opened or refused, and a link that opens is written so that it opens the same.
#![no_main]

use kubecompat::scenario::file;
use kubecompat::scenario::link::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(Ok(link)) = Link::parse(text) {
        assert_eq!(Link::parse(&link.to_fragment()), Some(Ok(link)));
    }
    // Random bytes seldom inflate, so what a link holds is tried bare as well.
    if let Ok(scenario) = file::decode(text) {
        assert_eq!(file::decode(&file::encode(&scenario)), Ok(scenario));
    }
});
