//! `:set`.

use command::{Error, Result};

use super::Vi;

#[derive(Default)]
pub struct Settings {
    pub indents: bool,
    pub types_spaces: bool,
    pub is_read_only: bool,
    /// `None` is the usual 8.
    pub shift_width: Option<usize>,
}

impl Vi {
    pub(super) fn shift_width(&self) -> usize {
        self.settings.shift_width.unwrap_or(8)
    }

    pub(super) fn set(&mut self, text: &[u8]) -> Result<()> {
        let layout = self.document.layout;
        for setting in String::from_utf8_lossy(text).split_whitespace() {
            self.set_one(setting).ok_or_else(|| Error::new(format!("Unsupported setting: {setting}")))?;
            if self.document.layout != layout {
                self.document.buffer.mark_unsaved();
            }
        }
        Ok(())
    }

    fn set_one(&mut self, setting: &str) -> Option<()> {
        let width = |value: &str| value.parse().ok().filter(|width| (1..=64).contains(width));
        match setting.split_once('=') {
            Some(("tabstop" | "ts", value)) => self.view.tab_width = width(value)?,
            Some(("shiftwidth" | "sw", value)) => self.settings.shift_width = Some(width(value)?),
            Some(("fileformat" | "ff", value @ ("dos" | "unix"))) => {
                self.document.layout.has_returns = value == "dos"
            }
            Some(_) => return None,
            None if setting == "paste" => {
                (self.settings.indents, self.settings.types_spaces) = (false, false)
            }
            // These are always so.
            None if ["nopaste", "nocompatible", "nocp", "wrap", "nohlsearch", "nolist"]
                .contains(&setting) => {}
            None => {
                let (name, toggles) = (setting.trim_end_matches('!'), setting.ends_with('!'));
                let switch = match name.strip_prefix("no").unwrap_or(name) {
                    "number" | "nu" => &mut self.view.shows_numbers,
                    "ignorecase" | "ic" => &mut self.document.search.ignores_case,
                    "autoindent" | "ai" => &mut self.settings.indents,
                    "expandtab" | "et" => &mut self.settings.types_spaces,
                    "readonly" | "ro" => &mut self.settings.is_read_only,
                    "bomb" => &mut self.document.layout.has_byte_order_mark,
                    "endofline" | "eol" => {
                        self.document.layout.lacks_final_newline = name.starts_with("no");
                        return Some(());
                    }
                    _ => return None,
                };
                *switch = if toggles { !*switch } else { !name.starts_with("no") };
            }
        }
        Some(())
    }
}
