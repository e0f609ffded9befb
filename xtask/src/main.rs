//! The project's tasks, run as `cargo xtask`.

fn main() {}
