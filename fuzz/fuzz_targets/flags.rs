//! Any command line starts a server or is refused, and prints as a line with the same flags.
#![no_main]

use std::sync::Arc;

use kubecompat_engine::config::Config;
use kubecompat_engine::release::Release;
use kubecompat_scenario::Flags;

thread_local! {
    static RELEASES: [Arc<Release>; 2] = [include_str!("../../crates/releases/data/1.20.json"), include_str!("../../crates/releases/data/1.34.json")]
        .map(|json| Arc::new(Release::parse(json).unwrap()));
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    let flags = Flags::from_command_line(line);
    // Windows line ends are read as plain ones, within quotes too.
    if !line.contains('\r') {
        assert_eq!(Flags::from_command_line(&flags.to_command_line()), flags);
    }
    RELEASES.with(|releases| {
        releases.iter().for_each(|release| drop(Config::start(Arc::clone(release), &flags.0)))
    });
});
