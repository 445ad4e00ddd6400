//! The header, and C programs built against the library.

use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_up_to_date() {
    let (header, mut made) = (Path::new(ROOT).join("include/mindseye.h"), Vec::new());
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(ROOT));
    builder.with_src(Path::new(ROOT).join("src/lib.rs")).generate().unwrap().write(&mut made);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&header, &made).unwrap();
    }
    let stored = std::fs::read_to_string(header).unwrap().replace("\r\n", "\n");
    assert!(stored.as_bytes() == made, "run this again with UPDATE_HEADER=1");
}

/// On Windows the workflow builds and runs the example.
#[cfg(unix)]
fn run(source: &str) -> String {
    use std::process::Command;
    let (folder, test) = (tempfile::tempdir().unwrap(), std::env::current_exe().unwrap());
    let (program, libraries) = (folder.path().join("program"), test.parent().unwrap().display());
    let mut compiler = Command::new("cc");
    compiler.current_dir(ROOT).args(["-Wall", "-Wextra", "-Werror", "-Iinclude", source, "-lmindseye_c", "-lm"]);
    assert!(
        compiler
            .args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")])
            .arg("-o")
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn the_guard_sees_the_ball_as_it_comes_out() {
    // Its edge passes the wall's at frame 25, and is a whole pixel out at frame 28.
    let said = run("examples/guard.c");
    assert!((26..=29).any(|frame| said == format!("entity 1 is seen at frame {frame}, 8 m away\n")), "{said}");
}

#[cfg(unix)]
#[test]
fn results_errors_and_forks_follow_the_header() {
    assert_eq!(run("tests/rules.c"), "");
}
