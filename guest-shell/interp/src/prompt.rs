//! The backslash escapes of prompts.

use shell_syntax::parse_template;
use wentle_sys::{fs, process};

use crate::builtins::printf::strftime;
use crate::startup::HOST_NAME;
use crate::text::parse_integer;
use crate::variables::now;
use crate::{Opt, Shell, Text, accounts, names};

fn last_component(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

impl Shell {
    /// Decodes a prompt's escapes and, under `promptvars`, expands it. `$?` stays as it is.
    pub(crate) fn expand_prompt(&mut self, prompt: &[u8]) -> Vec<u8> {
        let expands = self.has(Opt::Promptvars) || self.has(Opt::Posix);
        let decoded = self.decode_prompt(prompt, expands);
        if !expands || !decoded.iter().any(|byte| matches!(byte, b'$' | b'`' | b'\\')) {
            return decoded;
        }
        let saved = (self.status, self.substitution_status);
        let parts = parse_template(&decoded, self.syntax_options());
        let expanded = self.nested(&decoded, |shell| shell.expand_template(&parts)).flatten();
        (self.status, self.substitution_status) = saved;
        expanded.map_or(decoded, |text| text.to_vec())
    }

    fn decode_prompt(&mut self, mut rest: &[u8], protects: bool) -> Vec<u8> {
        let mut out = Vec::new();
        while let Some(&byte) = rest.split_off_first() {
            match (byte, rest) {
                (b'\\', [a @ b'0'..=b'7', b @ b'0'..=b'7', c @ b'0'..=b'7', tail @ ..]) => {
                    let code =
                        [a, b, c].iter().fold(0u8, |code, &digit| code.wrapping_mul(8) | (digit - b'0'));
                    out.extend(Some(code).filter(|&code| code != 0));
                    rest = tail;
                }
                (b'\\', [b'\\', tail @ ..]) => {
                    out.push(byte);
                    rest = tail;
                }
                (b'\\', [letter, tail @ ..]) => {
                    let mut after = tail;
                    let Some(text) = self.prompt_escape(*letter, &mut after) else {
                        out.push(byte);
                        continue;
                    };
                    // A directory's name is data, whatever it looks like.
                    for &byte in text.iter() {
                        out.extend((protects && matches!(byte, b'$' | b'`' | b'\\')).then_some(b'\\'));
                        out.push(byte);
                    }
                    rest = after;
                }
                _ => out.push(byte),
            }
        }
        out
    }

    fn prompt_escape(&mut self, letter: u8, rest: &mut &[u8]) -> Option<Text> {
        let edits = self.has(Opt::Emacs) || self.has(Opt::Vi);
        Some(match letter {
            b'a' => "\x07".into(),
            b'e' => "\x1b".into(),
            b'n' => "\n".into(),
            b'r' => "\r".into(),
            b'$' if process::credentials().is_root() => "#".into(),
            b'$' => "$".into(),
            b'[' | b']' if !edits => Text::EMPTY,
            b'[' => "\x01".into(),
            b']' => "\x02".into(),
            b'u' => accounts::own_name().unwrap_or_else(|| "I have no name!".into()),
            b'h' | b'H' => HOST_NAME.into(),
            b'v' => "5.2".into(),
            b'V' => "5.2.15".into(),
            b's' => last_component(&self.identity.name).into(),
            b'l' => fs::read_link(b"/dev/fd/0")
                .ok()
                .filter(|_| wentle_sys::tty::is_terminal(0))
                .map_or("tty".into(), |path| last_component(&path).into()),
            b'j' => (self.jobs.table.len() as i64).into(),
            b'!' => self.generators.history_number.max(1).into(),
            b'#' => self.generators.command_number.into(),
            b'w' | b'W' => self.prompt_directory(letter == b'W'),
            b'd' => self.clock(b"%a %b %d"),
            b't' => self.clock(b"%H:%M:%S"),
            b'T' => self.clock(b"%I:%M:%S"),
            b'@' => self.clock(b"%I:%M %p"),
            b'A' => self.clock(b"%H:%M"),
            b'D' => {
                let mut halves = rest.strip_prefix(b"{")?.splitn(2, |&byte| byte == b'}');
                let format = halves.next().filter(|format| !format.is_empty()).unwrap_or(b"%X");
                *rest = halves.next().unwrap_or_default();
                self.clock(format)
            }
            _ => return None,
        })
    }

    fn clock(&mut self, format: &[u8]) -> Text {
        let mut out = Vec::new();
        strftime(&mut out, format, now().as_secs() as i64, self);
        out.into()
    }

    fn prompt_directory(&mut self, only_name: bool) -> Text {
        let directory = self.get(names::PWD).unwrap_or_else(|| Text::new(&self.cwd));
        let home = self.get(names::HOME).filter(|home| home.len() > 1);
        let below_home = home
            .and_then(|home| directory.strip_prefix(&*home))
            .filter(|rest| matches!(rest, [] | [b'/', ..]));
        let (top, path): (&[u8], _) = below_home.map_or((b"", &*directory), |rest| (b"~", rest));
        if only_name && path.len() > 1 {
            return last_component(path).into();
        }
        let kept =
            self.get_named("PROMPT_DIRTRIM").and_then(|text| usize::try_from(parse_integer(&text)?).ok());
        let cut = kept.and_then(|kept| memchr::memrchr_iter(b'/', path).nth(kept.checked_sub(1)?));
        match cut.filter(|&cut| cut > 3 + top.len()) {
            Some(cut) => [top, if top.is_empty() { b"..." } else { b"/..." }, &path[cut..]].concat().into(),
            None => [top, path].concat().into(),
        }
    }
}
