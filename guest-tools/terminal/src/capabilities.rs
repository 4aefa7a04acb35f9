//! What terminals can do, by terminfo's names. There is no database: every terminal but `dumb` is an xterm.

use command::{Error, Result};

/// A capability's value.
pub enum Value {
    Flag(bool),
    /// -1 if the terminal has none.
    Number(i32),
    /// `None` if the terminal has none.
    Text(Option<String>),
}

const FLAGS: [&str; 7] = ["am", "bce", "km", "mir", "msgr", "npc", "xenl"];
const ABSENT_FLAGS: [&str; 8] = ["bw", "eo", "gn", "hc", "hs", "os", "ul", "xon"];

/// What even a dumb terminal has.
const BASIC: [(&str, &str); 4] = [("bel", "\x07"), ("cr", "\r"), ("cud1", "\n"), ("ind", "\n")];

/// In these, `#` stands for the next parameter, and `@` for one more than it.
#[rustfmt::skip]
const TEXTS: &[(&str, &str)] = &[
    ("blink", "\x1b[5m"), ("bold", "\x1b[1m"), ("dim", "\x1b[2m"), ("invis", "\x1b[8m"), ("rev", "\x1b[7m"),
    ("sitm", "\x1b[3m"), ("ritm", "\x1b[23m"), ("smso", "\x1b[7m"), ("rmso", "\x1b[27m"), ("smul", "\x1b[4m"),
    ("rmul", "\x1b[24m"), ("smxx", "\x1b[9m"), ("rmxx", "\x1b[29m"), ("sgr0", "\x1b(B\x1b[m"), ("op", "\x1b[39;49m"),

    ("home", "\x1b[H"), ("cup", "\x1b[@;@H"), ("hpa", "\x1b[@G"), ("vpa", "\x1b[@d"), ("cub", "\x1b[#D"),
    ("cud", "\x1b[#B"), ("cuf", "\x1b[#C"), ("cuu", "\x1b[#A"), ("cub1", "\x08"), ("cuf1", "\x1b[C"),
    ("cuu1", "\x1b[A"), ("sc", "\x1b7"), ("rc", "\x1b8"), ("nel", "\x1bE"), ("ht", "\t"), ("cbt", "\x1b[Z"),
    ("hts", "\x1bH"), ("tbc", "\x1b[3g"), ("u7", "\x1b[6n"),
    ("civis", "\x1b[?25l"), ("cnorm", "\x1b[?12l\x1b[?25h"), ("cvvis", "\x1b[?12;25h"),

    ("clear", "\x1b[H\x1b[2J"), ("E3", "\x1b[3J"), ("ed", "\x1b[J"), ("el", "\x1b[K"), ("el1", "\x1b[1K"),
    ("ech", "\x1b[#X"), ("dch", "\x1b[#P"), ("dch1", "\x1b[P"), ("dl", "\x1b[#M"),
    ("dl1", "\x1b[M"), ("il", "\x1b[#L"), ("il1", "\x1b[L"), ("csr", "\x1b[@;@r"), ("indn", "\x1b[#S"),
    ("ri", "\x1bM"), ("rin", "\x1b[#T"),

    ("smcup", "\x1b[?1049h\x1b[22;0;0t"), ("rmcup", "\x1b[?1049l\x1b[23;0;0t"), ("smacs", "\x1b(0"),
    ("rmacs", "\x1b(B"), ("smam", "\x1b[?7h"), ("rmam", "\x1b[?7l"), ("smir", "\x1b[4h"), ("rmir", "\x1b[4l"),
    ("smkx", "\x1b[?1h\x1b="), ("rmkx", "\x1b[?1l\x1b>"), ("flash", "\x1b[?5h\x1b[?5l"),
    ("rs1", "\x1bc\x1b]104\x07"), ("rs2", "\x1b[!p\x1b[?3;4l\x1b[4l\x1b>"), ("is2", "\x1b[!p\x1b[?3;4l\x1b[4l\x1b>"),

    ("kbs", "\x7f"), ("kcub1", "\x1bOD"), ("kcud1", "\x1bOB"), ("kcuf1", "\x1bOC"), ("kcuu1", "\x1bOA"),
    ("khome", "\x1bOH"), ("kend", "\x1bOF"), ("kich1", "\x1b[2~"), ("kdch1", "\x1b[3~"), ("kpp", "\x1b[5~"),
    ("knp", "\x1b[6~"),
];

pub struct Terminal {
    pub dumb: bool,
    colors: i32,
}

impl Terminal {
    /// The terminal called `name`, or else the one that `TERM` names.
    pub fn named(name: Option<String>) -> Result<Self> {
        let name = name.or_else(|| std::env::var("TERM").ok()).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| Error::new("No value for $TERM and no -T specified").with_status(2))?;
        let dumb = matches!(&*name, "dumb" | "unknown");
        let colors = match &*name {
            _ if dumb || name.starts_with("vt") => -1,
            "ansi" | "linux" | "rxvt" | "screen" | "tmux" | "xterm" | "xterm-color" => 8,
            _ => 256,
        };
        Ok(Self { dumb, colors })
    }

    /// A capability that takes no parameters; empty if the terminal lacks it.
    pub fn text(&self, name: &str) -> String {
        match self.lookup(name, &mut || 0) {
            Some(Value::Text(Some(text))) => text,
            _ => String::new(),
        }
    }

    /// The capability called `name`, given as many parameters as it takes.
    pub fn lookup(&self, name: &str, parameter: &mut dyn FnMut() -> u32) -> Option<Value> {
        let find =
            |table: &[(&str, &'static str)]| table.iter().find(|(own, _)| *own == name).map(|row| row.1);
        Some(match name {
            "colors" => Value::Number(self.colors),
            "pairs" => Value::Number(self.colors * self.colors.abs()),
            "it" => Value::Number(if self.dumb { -1 } else { 8 }),
            "setaf" => self.color(3, parameter()),
            "setab" => self.color(4, parameter()),
            // The parameter is followed by a literal `@`, which a template cannot say.
            "ich" => Value::Text(Some(format!("\x1b[{}@", parameter())).filter(|_| !self.dumb)),
            _ if FLAGS.contains(&name) => Value::Flag(!self.dumb || name == "am"),
            _ if ABSENT_FLAGS.contains(&name) => Value::Flag(false),
            _ => Value::Text(match find(&BASIC) {
                Some(text) => Some(text.into()),
                None => Some(fill(find(TEXTS)?, parameter)).filter(|_| !self.dumb),
            }),
        })
    }

    fn color(&self, layer: u32, color: u32) -> Value {
        let code = match color {
            _ if color < 8 || self.colors == 8 => format!("{layer}{color}"),
            ..16 => format!("{}{}", layer + 6, color - 8),
            _ => format!("{layer}8;5;{color}"),
        };
        Value::Text((self.colors > 0).then(|| format!("\x1b[{code}m")))
    }
}

fn fill(template: &str, parameter: &mut dyn FnMut() -> u32) -> String {
    let piece = |character| match character {
        '#' => parameter().to_string(),
        '@' => parameter().saturating_add(1).to_string(),
        _ => character.to_string(),
    };
    template.chars().map(piece).collect()
}
