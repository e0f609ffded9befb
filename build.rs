//! The command line embeds the release data, which Cargo would not otherwise watch.

fn main() {
    println!("cargo::rerun-if-changed=www/releases");
}
