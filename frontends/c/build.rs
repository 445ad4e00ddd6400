//! A library on macOS carries the path by which programs will look for it, and that would be the folder that it was built in.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libmindseye_c.dylib");
    }
}
