//! A conversation with a server. Reading gives its advertisement, and after each request its reply.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use git_repo::{Config, Context, Error, Result, fatal, process, signals};
use host_http::Response;

use crate::address::Address;
use crate::http::Client;
use crate::packet;

pub enum Channel {
    Local { server: Child, output: BufReader<ChildStdout> },
    Http { client: Box<Client>, response: Box<Response> },
}

pub fn unreadable() -> Error {
    fatal!(
        "Could not read from remote repository.\n\n\
         Please make sure you have the correct access rights\nand the repository exists."
    )
}

impl Channel {
    /// Starts `service`, such as `git-upload-pack`. For a path, the user may name another `program` for it.
    pub fn open(
        config: &Config,
        address: Address,
        service: &'static str,
        program: Option<&[u8]>,
    ) -> Result<Self> {
        let path = match address {
            Address::Path(path) => path,
            Address::Http(url) => {
                let (client, response) = Client::connect(config, url, service)?;
                return Ok(Self::Http { client: client.into(), response: response.into() });
            }
        };
        if git_repo::paths::bytes(&path).starts_with(b"-") {
            return Err(fatal!("strange pathname '{}' blocked", path.display()));
        }
        let mut command = match program.filter(|program| *program != service.as_bytes()) {
            Some(program) => process::shell(program),
            None => git_shared::child::git([&service["git-".len()..]]),
        };
        process::LOCAL_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        command.arg(path).env("GIT_PROTOCOL", "version=2").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().context(|| format!("cannot run {service}"))?;
        let output = BufReader::with_capacity(64 << 10, server.stdout.take().ok_or_else(unreadable)?);
        Ok(Self::Local { server, output })
    }

    /// Sends the request that `write` makes.
    pub fn send_with(&mut self, write: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<()> {
        match self {
            Self::Http { client, response } => client.post(write).map(|reply| **response = reply),
            Self::Local { server, .. } => {
                let mut pipe =
                    Pipe { pipe: server.stdin.as_mut().ok_or_else(packet::hung_up)?, is_broken: false };
                let written = signals::without_sigpipe(|| write(&mut pipe));
                // If the server has stopped listening, its reply says why.
                if pipe.is_broken { Ok(()) } else { written }
            }
        }
    }

    pub fn send(&mut self, request: &[u8]) -> Result<()> {
        self.send_with(&mut |output| Ok(output.write_all(request)?))
    }
}

struct Pipe<W> {
    pipe: W,
    is_broken: bool,
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pipe.write(bytes).inspect_err(|error| self.is_broken |= error.kind() == ErrorKind::BrokenPipe)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pipe.flush()
    }
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Local { output, .. } => output.read(buffer),
            Self::Http { response, .. } => match response.read(buffer)? {
                0 if !buffer.is_empty() => {
                    response.finish().map(|()| 0).map_err(|it| io::Error::other(it.message))
                }
                count => Ok(count),
            },
        }
    }
}

/// Ends the requests and waits, so that the server's hooks and messages come before what follows.
impl Drop for Channel {
    fn drop(&mut self) {
        if let Self::Local { server, output } = self {
            drop(server.stdin.take());
            // More than this is a pack that is no longer wanted.
            if io::copy(&mut output.take(1 << 16), &mut io::sink()).is_ok_and(|count| count == 1 << 16) {
                let _ = server.kill();
            }
            let _ = server.wait();
        }
    }
}
