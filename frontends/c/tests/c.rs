//! The header, and C programs built against the library.

use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_up_to_date() {
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(ROOT));
    let mut made = Vec::new();
    builder.with_src(Path::new(ROOT).join("src/lib.rs")).generate().unwrap().write(&mut made);
    let header = Path::new(ROOT).join("include/mindseye.h");
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&header, &made).unwrap();
    }
    let stored = std::fs::read_to_string(header).unwrap().replace("\r\n", "\n");
    assert!(stored.as_bytes() == made, "run this again with UPDATE_HEADER=1");
}

/// Builds a program against the header in the folder `include`, and gives what it prints.
/// On Windows the workflow builds and runs the example.
#[cfg(unix)]
fn run(source: &str, include: &str) -> String {
    use std::process::Command;
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let test = std::env::current_exe().unwrap();
    let libraries = test.parent().unwrap().display();

    let mut compiler = Command::new("cc");
    compiler.current_dir(ROOT).args(["-Wall", "-Wextra", "-Werror", "-I", include, source, "-lmindseye_c", "-lm"]);
    compiler.args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")]).arg("-o").arg(&program);
    assert!(compiler.status().unwrap().success());

    let output = Command::new(program).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn the_guard_sees_the_ball_as_it_comes_out() {
    // Its edge passes the wall's at frame 25, and is a whole pixel out at frame 28.
    let said = run("examples/guard.c", "include");
    assert!((26..=29).any(|frame| said == format!("entity 1 is seen at frame {frame}, 8 m away\n")), "{said}");
}

#[cfg(unix)]
#[test]
fn results_errors_and_forks_follow_the_header() {
    assert_eq!(run("tests/rules.c", "include"), "");
}

#[cfg(unix)]
#[test]
fn a_program_of_release_1_works_with_its_own_header_and_with_todays() {
    for include in ["tests/release-1", "include"] {
        assert_eq!(run("tests/release-1/program.c", include), "");
    }
}
