//! Command lines as GNU tools read them: options, `--help`, operands, and the numbers and escapes in their values.
//!
//! ```no_run
//! use command::{Args, Context, Input, Output, Reader, Result, quote};
//! use gnu_options::Options;
//!
//! gnu_options::options! {
//!     enum Opt, "[OPTION]... [FILE]...", "Print the first record of each FILE.";
//!     Zero "-z, --zero-terminated" "records end with NUL";
//! }
//!
//! fn first(args: Args) -> Result<u8> {
//!     let (mut parser, mut delimiter) = (Opt::parser(args), b'\n');
//!     while let Some(option) = parser.next_option()? {
//!         match option {
//!             Opt::Zero => delimiter = 0,
//!         }
//!     }
//!     let mut out = Output::stdout();
//!     for name in command::or_stdin(parser.operands()) {
//!         let mut reader = Reader::new(Input::open(&name).on(&name)?);
//!         let record = reader.record(delimiter).context(|| format!("error reading {}", quote::always(&name)))?;
//!         out.put(record.unwrap_or_default())?;
//!     }
//!     Ok(0)
//! }
//!
//! command::multicall! { "first" => first }
//! ```

pub mod escape;
pub mod float;
mod help;
pub mod number;
mod operands;
mod parser;
pub mod scan;

pub use help::print_version;
pub use operands::{expect_operands, without_options};
pub use parser::{Options, Parser, Spec, choose};
