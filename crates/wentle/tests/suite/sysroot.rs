//! The guests' build: ordinary Rust code works in a guest, and what is built stays out of its reach.

use std::path::Path;

use crate::{builder, runtime, stdout};

#[tokio::test]
async fn the_proof_guest_passes_every_check() {
    let (root, target) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let proof = wentle_build::Builder::new(root, target.parent().unwrap()).unwrap().build("proof").unwrap();
    let proof = runtime().load_wasm("proof", std::fs::read(proof.wasm).unwrap()).unwrap();
    let sandbox = builder().wasm_command("proof", &proof).build().unwrap();
    let checks = stdout(&sandbox, "proof --list").await;
    assert!(checks.lines().any(|check| check == "descriptor-three"));
    assert_eq!(stdout(&sandbox, "proof").await, checks.replace('\n', ": ok\n"));
}

#[test]
fn built_guests_are_kept_where_no_sandbox_can_write() {
    let kept = wentle_build::cache_folder().unwrap();
    assert!(wentle_wasm::Cache::usual_folders().any(|denied| kept.starts_with(denied)), "{}", kept.display());
}
