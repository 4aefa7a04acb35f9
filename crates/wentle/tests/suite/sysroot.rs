//! The guests' build: ordinary Rust and C work in a guest, and what is built stays out of its reach.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{builder, runtime, stdout};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn guest_builder() -> wentle_build::Builder {
    wentle_build::Builder::new(root(), Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()).unwrap()
}

#[tokio::test]
async fn the_proof_guest_passes_every_check() {
    let proof = guest_builder().build("proof").unwrap();
    let proof = runtime().load_wasm("proof", std::fs::read(proof.wasm).unwrap()).unwrap();
    let sandbox = builder().wasm_command("proof", &proof).build().unwrap();
    let checks = stdout(&sandbox, "proof --list").await;
    assert!(checks.lines().any(|check| check == "descriptor-three"));
    assert_eq!(stdout(&sandbox, "proof").await, checks.replace('\n', ": ok\n"));
}

#[tokio::test]
async fn the_checks_in_c_pass_in_a_sandbox_as_on_linux() {
    let folder = tempfile::tempdir().unwrap();
    let compile = |mut cc: Command, name: &str| {
        let sources = std::fs::read_dir(root().join("sysroot-patches/c/proof")).unwrap();
        cc.args(sources.map(|it| it.unwrap().path()).filter(|it| it.extension().unwrap() == "c"));
        cc.args(["-std=gnu2x", "-D_GNU_SOURCE", "-O1", "-Wall", "-Wextra", "-Werror", "-pthread", "-o"]);
        assert!(cc.arg(folder.path().join(name)).status().unwrap().success());
    };
    let script =
        r#"for check in $(proof); do mkdir $check; (cd $check && proof $check); echo "$check: $?"; done"#;

    compile(Command::new("cc"), "proof");
    let mut bash = Command::new("bash");
    let on_linux =
        bash.args(["-c", &format!("PATH=$PWD:$PATH; {script}")]).current_dir(&folder).output().unwrap();
    let on_linux = String::from_utf8(on_linux.stdout).unwrap();
    assert!(
        on_linux.lines().count() > 10 && on_linux.lines().all(|line| line.ends_with(": 0")),
        "{on_linux}"
    );

    compile(guest_builder().cc().unwrap(), "proof.wasm");
    let proof =
        runtime().load_wasm("proof", std::fs::read(folder.path().join("proof.wasm")).unwrap()).unwrap();
    assert_eq!(stdout(&builder().wasm_command("proof", &proof).build().unwrap(), script).await, on_linux);
}

#[tokio::test]
async fn a_users_rust_program_has_a_working_directory_and_children() {
    let folder = tempfile::tempdir().unwrap();
    let main = r#"fn main() {
        std::fs::create_dir("tmp").and_then(|()| std::fs::write("tmp/out", "made\n")).unwrap();
        std::process::Command::new("cat").arg(std::fs::canonicalize("tmp/out").unwrap()).status().unwrap();
    }"#;
    std::fs::write(folder.path().join("main.rs"), main).unwrap();
    std::fs::write(
        folder.path().join("Cargo.toml"),
        "package.name = 'main'\nbin = [{ name = 'main', path = 'main.rs' }]",
    )
    .unwrap();
    let (mut rustc, mut cargo) =
        (guest_builder().rustc().unwrap(), guest_builder().program_cargo("build").unwrap());
    rustc.arg("main.rs");
    cargo.args(["--quiet", "--target-dir=built"]);
    for (mut compiler, module) in [(rustc, "main.wasm"), (cargo, "built/wasm32-wasip1/debug/main.wasm")] {
        assert!(compiler.current_dir(&folder).status().unwrap().success());
        let program =
            runtime().load_wasm("main", std::fs::read(folder.path().join(module)).unwrap()).unwrap();
        let sandbox = builder().wasm_command("main", &program).build().unwrap();
        assert_eq!(stdout(&sandbox, "mkdir d; cd d; main; ls /tmp tmp").await, "made\n/tmp:\n\ntmp:\nout\n");
    }
}

#[test]
fn built_guests_are_kept_where_no_sandbox_can_write() {
    let kept = wentle_build::cache_folder().unwrap();
    assert!(wentle_wasm::Cache::usual_folders().any(|denied| kept.starts_with(denied)), "{}", kept.display());
}
