//! Tries two edits on forks of one sandbox, and keeps the one that passes.

#[tokio::main(flavor = "current_thread")]
async fn main() -> wentle::Result<()> {
    let original = wentle::Runtime::new()?.sandbox().build()?;
    original.files().write("add.sh", "echo $(($1 - $2))\n").await?;

    let mut passing = Vec::new();
    for edit in ["sed -i 's/-/*/' add.sh", "sed -i 's/-/+/' add.sh"] {
        let attempt = original.fork();
        attempt.run(edit).await?.into_stdout()?;
        let passed = attempt.run("test $(bash add.sh 2 3) = 5").await?.status.success();
        println!("{edit}: {}", if passed { "passes" } else { "fails" });
        passing.extend(passed.then_some(attempt));
    }
    assert_eq!(passing[0].files().read("add.sh").await?, b"echo $(($1 + $2))\n");
    assert_eq!(original.files().read("add.sh").await?, b"echo $(($1 - $2))\n");
    Ok(())
}
