fn main() {
    // The CEL library recurses with large frames, and wasm has 1 MiB of stack by default.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-bin=rules=-zstack-size=4194304");
    }
}
