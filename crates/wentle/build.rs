//! Builds the guests, or takes them from the user's cache, and embeds them.
//!
//! Cargo runs this without waiting for wasmtime, and the Cargo that it starts shares the outer one's jobserver. So the
//! guests and the host's dependencies are compiled side by side, within one limit on jobs.
//!
//! If `WENTLE_GUEST_DIR` is set, nothing is built or embedded, and the library reads the modules in that folder
//! whenever a runtime starts. That lets a guest change without relinking the host, and lets clippy skip the guests.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use wentle_build::{Builder, port_names};

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed=WENTLE_GUEST_DIR");
    match generate() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot build Wentle's guests: {error}");
            ExitCode::FAILURE
        }
    }
}

fn generate() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    // Each port has a feature with its name.
    let (features, mut left_out) = (env::var("CARGO_CFG_FEATURE")?, port_names(&root)?);
    left_out.retain(|port| features.split(',').all(|feature| feature != port));
    let body = match env::var("WENTLE_GUEST_DIR") {
        Ok(folder) => format!("Bundled::read_all({folder:?}.as_ref(), &{left_out:?})"),
        Err(_) => embed(&root, &out, left_out)?,
    };
    Ok(fs::write(out.join("bundled.rs"), body)?)
}

fn embed(root: &Path, out: &Path, left_out: Vec<String>) -> Result<String, Box<dyn Error>> {
    // `OUT_DIR` is TARGET/PROFILE/build/PACKAGE/out. All profiles share the guests, as `cargo xtask` does.
    let target = out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?;
    let builder = Builder::new(root, target)?.without_ports(left_out);
    for source in builder.sources()? {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    let mut list = String::new();
    // A copy of its own, since `cargo xtask build-guest` may replace the original at any time.
    let include = |file: &Path| {
        let copy = out.join(file.file_name().unwrap_or_default());
        fs::copy(file, &copy).map(|_| format!("include_bytes!({copy:?})"))
    };
    for guest in builder.build_all()? {
        let (name, wasm) = (&guest.name, include(&guest.wasm)?);
        let manifest = format!("{}\n{}", guest.sha256, guest.commands.join("\n"));
        let files = guest.files.as_deref().map(include).transpose()?;
        let files = files.map_or("None".into(), |bytes| format!("Some({bytes})"));
        write!(list, "Bundled::embedded({name:?}, {wasm}, {manifest:?}, {files}),")?;
    }
    Ok(format!("Ok(vec![{list}])"))
}
