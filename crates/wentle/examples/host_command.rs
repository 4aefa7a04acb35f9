//! Offers a Rust function to scripts as a command.

use tokio::io::AsyncWriteExt;
use wentle::{HostCall, Runtime};

async fn price(mut call: HostCall) -> std::io::Result<u8> {
    let cents = match call.args.first().and_then(|item| item.to_str()) {
        Some("tea") => 250,
        Some("cake") => 400,
        _ => return Err(std::io::Error::other("no such item")),
    };
    call.stdout.write_all(format!("{cents}\n").as_bytes()).await?;
    Ok(0)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> wentle::Result<()> {
    let sandbox = Runtime::new()?.sandbox().command("price", price).build()?;
    let output =
        sandbox.run("echo tea cake | xargs -n1 price | awk '{ sum += $1 } END { print sum }'").await?;
    print!("{}", output.stdout_text());
    assert_eq!(output.stdout, b"650\n");
    Ok(())
}
