//! The colours of each part of the output, as `GREP_COLORS` sets them.

use command::{Output, Result};

/// SGR parameters; empty for none.
#[derive(Default)]
pub struct Colors {
    pub selected_match: String,
    pub context_match: String,
    pub selected_line: String,
    pub context_line: String,
    pub file_name: String,
    pub line_number: String,
    pub byte_offset: String,
    pub separator: String,
    keeps_rest_of_line: bool,
}

impl Colors {
    pub fn from_environment(inverted: bool) -> Self {
        let old_style = std::env::var("GREP_COLOR").ok().filter(|color| !color.is_empty());
        let defaults = format!("mt={}:fn=35:ln=32:bn=32:se=36", old_style.as_deref().unwrap_or("01;31"));
        let settings = std::env::var("GREP_COLORS").unwrap_or_default();
        let names = |name: &str| settings.split(':').any(|setting| setting.starts_with(name));
        if let Some(color) = old_style.filter(|_| !(names("mt=") || (names("ms=") && names("mc=")))) {
            let advice = format!("use GREP_COLORS='mt={color}'");
            command::warn(format_args!("warning: GREP_COLOR='{color}' is deprecated; {advice}"));
        }
        let (mut colors, mut reversed) = (Self::default(), false);
        for setting in defaults.split(':').chain(settings.split(':')) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            if !value.bytes().all(|byte| byte.is_ascii_digit() || byte == b';') {
                break;
            }
            match name {
                "mt" => (colors.selected_match, colors.context_match) = (value.into(), value.into()),
                "ms" => colors.selected_match = value.into(),
                "mc" => colors.context_match = value.into(),
                "sl" => colors.selected_line = value.into(),
                "cx" => colors.context_line = value.into(),
                "fn" => colors.file_name = value.into(),
                "ln" => colors.line_number = value.into(),
                "bn" => colors.byte_offset = value.into(),
                "se" => colors.separator = value.into(),
                "ne" => colors.keeps_rest_of_line = true,
                "rv" => reversed = true,
                _ => {}
            }
        }
        if reversed && inverted {
            std::mem::swap(&mut colors.selected_line, &mut colors.context_line);
        }
        colors
    }

    fn erase(&self) -> &'static str {
        if self.keeps_rest_of_line { "" } else { "\x1b[K" }
    }

    #[inline]
    pub fn start(&self, out: &mut Output, color: &str) -> Result<()> {
        if color.is_empty() { Ok(()) } else { write!(out, "\x1b[{color}m{}", self.erase()) }
    }

    #[inline]
    pub fn end(&self, out: &mut Output, color: &str) -> Result<()> {
        if color.is_empty() { Ok(()) } else { write!(out, "\x1b[m{}", self.erase()) }
    }

    pub fn paint(&self, out: &mut Output, color: &str, text: &[u8]) -> Result<()> {
        self.start(out, color)?;
        out.put(text)?;
        self.end(out, color)
    }
}
