//! The API key.

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::error::StartError;
use super::hex;

/// A new key that nobody can guess.
pub fn generate_key() -> std::io::Result<String> {
    hex::random(32)
}

/// Compares in a time that tells nothing about the secret.
pub fn is_same_secret(secret: &str, offered: &[u8]) -> bool {
    secret.as_bytes().ct_eq(offered).into()
}

/// Keys are compared by their digests, so that not even the length shows in the time taken.
pub struct ApiKey([u8; 32]);

impl ApiKey {
    pub fn new(key: &str) -> Result<Self, StartError> {
        if key.is_empty() || key.trim_ascii() != key || key.contains(char::is_control) {
            return Err(StartError::Setting("the API key must be one line of text, and not blank".into()));
        }
        Ok(Self(Sha256::digest(key).into()))
    }

    pub fn matches(&self, offered: &[u8]) -> bool {
        Sha256::digest(offered)[..].ct_eq(&self.0).into()
    }
}
