//! The commands that hash or make random bytes, beyond those of coreutils: `shasum`, `openssl` and `uuidgen`.

#![cfg(target_arch = "wasm32")]

mod openssl;
mod shasum;
mod uuidgen;

use std::io::{self, Read};

use command::{Reader, Result, sys};
pub use openssl::openssl;
use sha2::digest::DynDigest;
pub use shasum::shasum;
pub use uuidgen::uuidgen;

#[derive(Clone, Copy)]
struct Algorithm {
    /// As `openssl` takes it.
    name: &'static str,
    /// As `openssl` prints it.
    title: &'static str,
    block_len: usize,
    start: fn() -> Box<dyn DynDigest>,
}

#[rustfmt::skip]
const ALGORITHMS: [Algorithm; 8] = [
    Algorithm { name: "md5", title: "MD5", block_len: 64, start: || Box::new(md5::Md5::default()) },
    Algorithm { name: "sha1", title: "SHA1", block_len: 64, start: || Box::new(sha1::Sha1::default()) },
    Algorithm { name: "sha224", title: "SHA2-224", block_len: 64, start: || Box::new(sha2::Sha224::default()) },
    Algorithm { name: "sha256", title: "SHA2-256", block_len: 64, start: || Box::new(sha2::Sha256::default()) },
    Algorithm { name: "sha384", title: "SHA2-384", block_len: 128, start: || Box::new(sha2::Sha384::default()) },
    Algorithm { name: "sha512", title: "SHA2-512", block_len: 128, start: || Box::new(sha2::Sha512::default()) },
    Algorithm { name: "sha512-224", title: "SHA2-512/224", block_len: 128, start: || Box::new(sha2::Sha512_224::default()) },
    Algorithm { name: "sha512-256", title: "SHA2-512/256", block_len: 128, start: || Box::new(sha2::Sha512_256::default()) },
];

impl Algorithm {
    fn named(name: &str) -> Option<Self> {
        ALGORITHMS.into_iter().find(|algorithm| algorithm.name == name)
    }

    fn digest(self, input: impl Read) -> io::Result<Vec<u8>> {
        let (mut state, mut reader) = ((self.start)(), Reader::new(input));
        while let Some(chunk) = reader.chunk()? {
            state.update(chunk);
        }
        let mut digest = vec![0; state.output_size()];
        state.finalize_into_reset(&mut digest).map_err(io::Error::other)?;
        Ok(digest)
    }

    /// RFC 2104. The `hmac` crate takes a digest as a type, and this one is chosen at run time.
    fn hmac(self, key: &[u8], input: impl Read) -> io::Result<Vec<u8>> {
        let mut key = if key.len() > self.block_len { self.digest(key)? } else { key.into() };
        key.resize(self.block_len, 0);
        let [inner, outer] = [0x36, 0x5c].map(|pad| key.iter().map(|byte| byte ^ pad).collect::<Vec<u8>>());
        self.digest(outer.chain(&self.digest(inner.chain(input))?[..]))
    }
}

fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect()
}

fn random(len: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; len];
    sys::random(&mut bytes).map_err(sys::io_error)?;
    Ok(bytes)
}
