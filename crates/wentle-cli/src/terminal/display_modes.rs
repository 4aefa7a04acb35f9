//! Follows the display modes that programs switch, so that those of a killed program can be switched back.

/// The DEC private modes that leave a terminal hard to use, and whether each is normally on: cursor keys, the
/// cursor, mouse reports, the alternate screen and bracketed paste.
const MODES: [(&str, bool); 8] = [
    ("1", false),
    ("25", true),
    ("1000", false),
    ("1002", false),
    ("1003", false),
    ("1006", false),
    ("1049", false),
    ("2004", false),
];

/// The longest sequence that is looked at.
const LONGEST: usize = 32;

#[derive(Default)]
pub struct DisplayModes {
    changed: [bool; MODES.len()],
    /// What has come since an Escape, if that may still become a sequence.
    sequence: Option<Vec<u8>>,
}

impl DisplayModes {
    pub fn observe(&mut self, output: &[u8]) {
        if self.sequence.is_none() && !output.contains(&0x1b) {
            return;
        }
        for &byte in output {
            match (self.sequence.take(), byte) {
                (_, 0x1b) => self.sequence = Some(Vec::new()),
                (Some(sequence), b'h' | b'l') => self.switch(&sequence, byte == b'h'),
                (Some(mut sequence), b'[' | b'?' | b';' | b'0'..=b'9') if sequence.len() < LONGEST => {
                    sequence.push(byte);
                    self.sequence = Some(sequence);
                }
                _ => {}
            }
        }
    }

    fn switch(&mut self, sequence: &[u8], on: bool) {
        for number in sequence.strip_prefix(b"[?").unwrap_or_default().split(|byte| *byte == b';') {
            if let Some(index) = MODES.iter().position(|(own, _)| own.as_bytes() == number) {
                self.changed[index] = on != MODES[index].1;
            }
        }
    }

    /// The sequences that make every mode normal again.
    pub fn undo(&mut self) -> Vec<u8> {
        let changed = MODES.iter().zip(std::mem::take(&mut self.changed)).filter(|(_, changed)| *changed);
        changed
            .flat_map(|((number, on), _)| {
                format!("\x1b[?{number}{}", if *on { 'h' } else { 'l' }).into_bytes()
            })
            .collect()
    }
}
