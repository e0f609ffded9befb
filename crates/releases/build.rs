fn main() {
    // Cargo would not otherwise notice a new release file.
    println!("cargo::rerun-if-changed=data");
}
