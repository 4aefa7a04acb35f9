//! The two ways in which a guest makes an HTTP request.
//!
//! # By a program
//!
//! It runs [`PROGRAM`], a program of the host's, once for each.
//!
//! | | Holds |
//! |---|---|
//! | Arguments | Any options, then the method, the URL, and each header as `Name: value` |
//! | Standard input | The body, if [`LENGTH`] or [`CHUNKED`] says that there is one |
//! | Standard output | A line about the connection, the response's head as it was received, and then its body |
//! | Standard error | Why it failed, in a line |
//! | Exit status | 0, or a [`Failure`] |
//!
//! The first line is the peer's address and port, and then the microseconds until its name was resolved, until the
//! connection was made and until TLS was set up, all parted by spaces. The host follows no redirect, so each hop is a
//! request that is checked like the first.
//!
//! # On a socket
//!
//! It connects to a granted host and speaks plain HTTP/1.1. If a request is refused or cannot be made, the host sends
//! `wentle: `, the cause and an empty line in place of a response, and closes.
//!
//! For `https`, the guest first sends [`TLS_GREETING`], then `verify` or `insecure`, then the server's name if it has one,
//! all parted by spaces, and `\r\n\r\n`. The host sets up TLS with the server and answers with a line: the greeting,
//! and then either 0, the version and the cipher suite, or a [`Failure`] and the cause. This is not a socket option, since a
//! TLS library is often given buffers and never sees the socket.

/// Starts the request for TLS and its answer. No HTTP message starts with a NUL.
pub const TLS_GREETING: &str = "\0wentle-tls";

/// The program's path. It reaches the sandbox's own listeners, and what is granted.
pub const PROGRAM: &str = "/usr/lib/wentle/http";

/// Followed by the length of the body.
pub const LENGTH: &str = "--length=";
/// There is a body, of unknown length.
pub const CHUNKED: &str = "--chunked";
/// Followed by the milliseconds that the whole request may take.
pub const TIMEOUT: &str = "--timeout=";
/// Followed by the milliseconds that connecting may take.
pub const CONNECT_TIMEOUT: &str = "--connect-timeout=";
/// Any certificate will do.
pub const INSECURE: &str = "--insecure";

/// Why a request failed. The numbers are curl's exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Failure {
    /// The scheme is not HTTP's, or the reply is not.
    Protocol = 1,
    /// The method, a header or an option makes no sense.
    Request = 2,
    /// The URL makes no sense.
    Url = 3,
    /// The name has no address.
    Resolve = 6,
    /// The request was refused, or no connection could be made.
    Connect = 7,
    /// The response's head makes no sense.
    Reply = 8,
    /// The body ended early.
    Partial = 18,
    /// The response could not be written.
    Write = 23,
    /// The body could not be read.
    Read = 26,
    /// Time ran out.
    Timeout = 28,
    /// TLS could not be set up.
    Handshake = 35,
    /// The server closed the connection without a response.
    EmptyReply = 52,
    /// The connection broke.
    Receive = 56,
    /// The server's certificate is not trusted.
    Certificate = 60,
}
