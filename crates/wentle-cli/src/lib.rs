//! The `wentle` command. It is a library so that the Python package can carry it too.

mod diff;
mod facts;
mod grants;
mod mcp;
mod progress;
mod publish;
mod relay;
mod run;
mod script;
mod secret;
mod serve;
mod signals;
mod store;
mod terminal;
mod units;

use std::env::VarError;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow, bail};
use clap::{CommandFactory, Parser, Subcommand};
use futures::executor::block_on;
use tracing_subscriber::EnvFilter;
use wentle::Runtime;

/// The status for Wentle's own errors, as `env` and `timeout` have it.
const OWN_ERROR: u8 = 125;

/// Whether the log is in JSON. Then Wentle's own lines go into it, under [`STATUS`].
static LOGS_JSON: AtomicBool = AtomicBool::new(false);
const STATUS: &str = "wentle::status";

/// A sandboxed bash. It sees no file, variable or network of yours unless you grant it.
///
/// With neither -c nor FILE it is interactive on a terminal, and otherwise reads a script from standard input.
/// Ctrl-\ three times always ends it.
#[derive(Parser)]
#[command(name = "wentle", version, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(override_usage = "wentle [OPTIONS] [FILE [ARGS]...]
       wentle [OPTIONS] -c SCRIPT [NAME [ARGS]...]
       wentle COMMAND")]
struct Cli {
    /// Run this script; further arguments become $0, $1 and so on
    #[arg(short = 'c', value_name = "SCRIPT [NAME [ARGS]...]", num_args = 1.., allow_hyphen_values = true)]
    script: Option<Vec<OsString>>,

    /// A script file on the host, and its arguments
    #[arg(value_name = "FILE", trailing_var_arg = true)]
    file: Vec<OsString>,

    #[command(flatten)]
    grants: grants::Grants,

    /// Afterwards, write the changes in cow mounts as a patch for `git apply`
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    diff: Option<PathBuf>,

    /// Forward a port of the host's, on loopback unless ADDRESS is given, to a server in the sandbox
    #[arg(long, value_name = "[ADDRESS:]PORT:PORT", help_heading = "Network")]
    publish: Vec<publish::Publish>,

    #[command(subcommand)]
    command: Option<Command>,
}

// Deferred, so that a plain `wentle -c` does not spend time on these commands' flags.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Serve open-terminal's API and MCP over HTTP, with a sandbox for each user
    Serve(Box<serve::Serve>),
    /// Give a model a sandbox: an MCP server on standard input and output
    Mcp(Box<mcp::Mcp>),
    /// Look after the object store of `serve --store`
    Store {
        #[command(subcommand)]
        chore: store::Chore,
    },
    /// Compile every bundled module into the cache, as for an image
    Precompile {
        /// Also compile this CPython, such as the science build
        #[arg(long, value_name = "PATH", env = "WENTLE_PYTHON")]
        python: Option<PathBuf>,
    },
    /// Print the script that completes wentle's flags in your own shell
    Completions { shell: clap_complete::Shell },
}

/// Does what `args` say, the first being the program's name, and returns the status to exit with.
///
/// This takes over the process's signals and standard streams, so the caller should do nothing more than exit.
pub fn main(args: Vec<OsString>) -> u8 {
    dispatch(args).unwrap_or_else(|error| {
        match LOGS_JSON.load(Relaxed) {
            true => tracing::error!(target: STATUS, "{error:#}"),
            false => say(format_args!("{error:#}")),
        }
        OWN_ERROR
    })
}

fn dispatch(args: Vec<OsString>) -> Result<u8> {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => return help.print().map(|()| 0).context("cannot print"),
        Err(error) => return Err(one_line(&error)),
    };
    if let Ok(filter) = std::env::var("WENTLE_LOG") {
        start_logging(&filter)?;
    } else if matches!(cli.command, Some(Command::Serve(_) | Command::Store { .. })) {
        start_logging("warn")?;
    }
    let runtime = Runtime::builder().on_compile(progress::observer()).build()?;
    match cli.command {
        Some(Command::Serve(flags)) => serve::run(&runtime, *flags),
        Some(Command::Mcp(flags)) => mcp::run(&runtime, *flags),
        Some(Command::Store { chore }) => store::run(&runtime, chore),
        Some(Command::Precompile { python }) => {
            let _in_use = grants::load_python(&runtime, python.as_deref())?;
            Ok(block_on(runtime.precompile()).map(|()| 0)?)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wentle", &mut script);
            std::io::stdout().write_all(&script).map(|()| 0).context("cannot print")
        }
        None => run::run(&runtime, cli),
    }
}

/// Prints one line of Wentle's own. Standard error may be closed or stalled, which must not delay the exit.
fn say(message: std::fmt::Arguments) {
    if LOGS_JSON.load(Relaxed) {
        tracing::info!(target: STATUS, "{message}");
    } else if relay::becomes_writable(rustix::stdio::stderr()) {
        _ = std::io::stderr().write_all(format!("wentle: {message}\n").as_bytes());
    }
}

fn one_line(error: &clap::Error) -> anyhow::Error {
    let text = error.to_string();
    let cause = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ");
    anyhow!("{} (see wentle --help)", cause.trim_start_matches("error: "))
}

/// A bare level applies to Wentle alone; the compiler's own trace would swamp the log.
fn start_logging(filter: &str) -> Result<()> {
    let is_level = filter.parse::<tracing_subscriber::filter::LevelFilter>().is_ok();
    let filter = EnvFilter::try_new(if is_level { format!("wentle={filter}") } else { filter.into() });
    let filter = filter.context("WENTLE_LOG is not a level or a filter")?;
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_ansi(false);
    match std::env::var("WENTLE_LOG_FORMAT").as_deref() {
        Ok("json") => {
            let filter = filter.add_directive(format!("{STATUS}=info").parse()?);
            log.json().flatten_event(true).with_env_filter(filter).init();
            LOGS_JSON.store(true, Relaxed);
        }
        Ok("" | "text") | Err(VarError::NotPresent) => log.with_env_filter(filter).init(),
        _ => bail!("WENTLE_LOG_FORMAT must be text or json"),
    }
    Ok(())
}
