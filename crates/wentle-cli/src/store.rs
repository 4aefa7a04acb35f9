//! `wentle store`: the chores of an object store.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use wentle::Runtime;
use wentle_cluster::{Bucket, Collected};
use wentle_server::Imported;

use crate::grants::Grants;
use crate::say;

#[derive(Subcommand)]
pub enum Chore {
    /// Delete the chunks that no sandbox has; servers may be running
    Collect {
        /// s3://BUCKET/PREFIX
        url: String,
    },
    /// Copy a data folder into the store; give it the server's mounts too
    Import(Box<Import>),
}

#[derive(Args)]
pub struct Import {
    /// The server's --data-dir
    dir: PathBuf,

    /// s3://BUCKET/PREFIX
    url: String,

    #[command(flatten)]
    grants: Grants,
}

pub fn run(runtime: &Runtime, chore: Chore) -> Result<u8> {
    let executor = tokio::runtime::Runtime::new()?;
    match chore {
        Chore::Collect { url } => executor.block_on(collect(&url)),
        Chore::Import(flags) => executor.block_on(import(runtime, &flags)),
    }?;
    Ok(0)
}

async fn collect(url: &str) -> Result<()> {
    let collected = wentle_cluster::collect(&Bucket::from_url(url)?).await?;
    let Collected { records, kept, deleted, deleted_bytes } = collected;
    say(format_args!(
        "read {records} records, kept {kept} chunks, and deleted {deleted} of {deleted_bytes} bytes"
    ));
    Ok(())
}

async fn import(runtime: &Runtime, Import { dir, url, grants }: &Import) -> Result<()> {
    let (mut copied, mut failed) = (0, 0);
    let report = |name: &str, outcome| match outcome {
        Imported::Copied => copied += 1,
        Imported::Skipped => say(format_args!("{name} is in the store already, and stays as it is there")),
        Imported::Failed(why) => {
            say(format_args!("cannot copy {name}: {why}"));
            failed += 1;
        }
    };
    wentle_server::import(&grants.template(runtime)?, dir, url, report).await?;
    ensure!(failed == 0, "copied {copied}, but not {failed}; mend those and run this again");
    say(format_args!("copied {copied}; {} can be removed once you have checked them", dir.display()));
    Ok(())
}
