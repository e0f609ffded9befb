//! Any text is a `kubecompat.toml` or is refused at a place within it, and its globs compile or are refused.
#![no_main]

#[allow(dead_code)]
#[path = "../../src/cli/policy/file.rs"]
mod file;

libfuzzer_sys::fuzz_target!(|text: &str| match file::parse(text) {
    Err((offset, _)) => assert!(text.is_char_boundary(offset)),
    Ok(policy) => {
        let mut globs = ignore::gitignore::GitignoreBuilder::new("/team");
        policy.exclude.iter().for_each(|glob| drop(globs.add_line(None, glob)));
        globs.build().iter().for_each(|globs| drop(globs.matched("apps/web.yaml", false)));
    }
});
