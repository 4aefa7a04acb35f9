//! Runs a script and prints what it wrote.

#[tokio::main(flavor = "current_thread")]
async fn main() -> wentle::Result<()> {
    let runtime = wentle::Runtime::new()?;
    let sandbox = runtime.sandbox().build()?;
    sandbox.files().write("fruit.txt", "pear\napple\npear\n").await?;
    let output = sandbox.run("sort fruit.txt | uniq -c | sort -rn | head -1").await?;
    print!("{}", output.stdout_text());
    assert_eq!(output.stdout_text().trim(), "2 pear");
    Ok(())
}
