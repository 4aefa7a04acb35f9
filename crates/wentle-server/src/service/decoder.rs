//! Turning a stream of bytes into text.

/// Holds back a character until all of it has come. Bytes that can never be valid become U+FFFD.
#[derive(Default)]
pub struct Decoder {
    incomplete: Vec<u8>,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        let bytes = [&self.incomplete, bytes].concat();
        let last_start = (bytes.len().saturating_sub(3)..bytes.len()).rfind(|&at| bytes[at] & 0xc0 != 0x80);
        let is_incomplete =
            |&at: &usize| str::from_utf8(&bytes[at..]).is_err_and(|it| it.error_len().is_none());
        let (whole, rest) = bytes.split_at(last_start.filter(is_incomplete).unwrap_or(bytes.len()));
        self.incomplete = rest.into();
        String::from_utf8_lossy(whole).into()
    }

    /// Gives up on a character that is still incomplete.
    pub fn finish(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.incomplete)).into()
    }
}
