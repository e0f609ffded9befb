//! Any fragment is opened or refused, and a link that opens is written so that it opens the same.
#![no_main]

use kubecompat_scenario::file;
use kubecompat_scenario::link::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(Ok(link)) = Link::parse(text) {
        // A flag that has no control is read, and is not written.
        let again = Link::parse(&link.to_fragment()).unwrap().unwrap();
        assert_eq!(again.flags.emulated_version(), link.flags.emulated_version());
        assert_eq!(Link { flags: link.flags.clone(), mistakes: link.mistakes.clone(), ..again }, link);
    }
    // Random bytes seldom inflate, so what a link holds is tried bare as well.
    if let Ok(scenario) = file::decode(text) {
        assert_eq!(file::decode(&file::encode(&scenario)), Ok(scenario));
    }
});
