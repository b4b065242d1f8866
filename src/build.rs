//! Build script: triggers a rebuild when an embedded asset changes.

fn main() {
    // `include_dir!` does not register the embedded files as Cargo dependencies.
    println!("cargo::rerun-if-changed=assets");
}
