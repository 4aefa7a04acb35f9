//! `test` and `[`, and the tests that they share with `[[ ]]`.

use shell_syntax::{BinaryTest, MAX_NESTING, Symbol, unary_test};
use wentle_sys::fs::{self, Access, FileType, Stat};
use wentle_sys::{process, tty};

use crate::options::SET_OPTIONS;
use crate::text::parse_integer;
use crate::variables::Attributes;
use crate::{Flow, Opt, Outcome, Shell, Status, Text, Unwind};

/// `test`.
pub fn test(shell: &mut Shell, args: &[Text]) -> Outcome {
    Ok(Status::from(!by_count(shell, args)?))
}

/// `[`.
pub fn bracket(shell: &mut Shell, args: &[Text]) -> Outcome {
    match args {
        [operands @ .., last] if matches!(**last, [b']']) => test(shell, operands),
        _ => Err(invalid(shell, &[b"missing `]'"])),
    }
}

/// The test `-LETTER operand`.
pub fn unary(shell: &mut Shell, letter: u8, operand: &[u8]) -> Flow<bool> {
    Ok(match letter {
        b'n' => !operand.is_empty(),
        b'z' => operand.is_empty(),
        b'v' => shell.is_set(operand)?,
        b'o' => Opt::find(SET_OPTIONS, operand).is_some_and(|option| shell.has(option)),
        b'R' => Symbol::lookup(operand)
            .and_then(|name| shell.vars.get(name))
            .is_some_and(|variable| variable.is(Attributes::NAMEREF) && variable.is_assigned()),
        b't' => parse_integer(operand).and_then(|fd| fd.try_into().ok()).is_some_and(tty::is_terminal),
        b'r' => fs::access(operand, Access::READ).is_ok(),
        b'w' => fs::access(operand, Access::WRITE).is_ok(),
        b'x' => fs::access(operand, Access::EXECUTE).is_ok(),
        b'h' | b'L' => fs::lstat(operand).is_ok_and(|stat| stat.file_type() == FileType::Symlink),
        _ => fs::stat(operand).is_ok_and(|stat| has_property(&stat, letter)),
    })
}

fn has_property(stat: &Stat, letter: u8) -> bool {
    match letter {
        b'b' => stat.file_type() == FileType::BlockDevice,
        b'c' => stat.file_type() == FileType::CharDevice,
        b'd' => stat.file_type() == FileType::Directory,
        b'f' => stat.file_type() == FileType::Regular,
        b'p' => stat.file_type() == FileType::Fifo,
        b'S' => stat.file_type() == FileType::Socket,
        b's' => stat.size > 0,
        b'u' => stat.mode & 0o4000 != 0,
        b'g' => stat.mode & 0o2000 != 0,
        b'k' => stat.mode & 0o1000 != 0,
        b'O' => stat.uid == process::credentials().uid,
        b'G' => stat.gid == process::credentials().gid,
        b'N' => stat.mtime > stat.atime,
        _ => true,
    }
}

/// The test `left OPERATOR right`.
pub fn binary(shell: &mut Shell, test: BinaryTest, left: &[u8], right: &[u8]) -> Flow<bool> {
    let modified = |path| fs::stat(path).ok().map(|stat| stat.mtime);
    let identity = |path| fs::stat(path).ok().map(|stat| (stat.dev, stat.ino));
    let mut numeric = || Ok(integer(shell, left)?.cmp(&integer(shell, right)?));
    Ok(match test {
        BinaryTest::Same => left == right,
        BinaryTest::Different => left != right,
        BinaryTest::Before => left < right,
        BinaryTest::After => left > right,
        BinaryTest::Eq => numeric()?.is_eq(),
        BinaryTest::Ne => numeric()?.is_ne(),
        BinaryTest::Lt => numeric()?.is_lt(),
        BinaryTest::Le => numeric()?.is_le(),
        BinaryTest::Gt => numeric()?.is_gt(),
        BinaryTest::Ge => numeric()?.is_ge(),
        // A file that exists is newer than one that does not.
        BinaryTest::Newer => modified(left) > modified(right),
        BinaryTest::Older => modified(left) < modified(right),
        BinaryTest::SameFile => identity(left).is_some_and(|file| identity(right) == Some(file)),
    })
}

#[inline]
fn integer(shell: &mut Shell, text: &[u8]) -> Flow<i64> {
    parse_integer(text).ok_or_else(|| invalid(shell, &[text, b": integer expression expected"]))
}

#[cold]
fn invalid(shell: &mut Shell, message: &[&[u8]]) -> Unwind {
    shell.error(message);
    Unwind::Fail(2)
}

/// POSIX decides up to four arguments by their number, so that an operand may look like an operator.
fn by_count(shell: &mut Shell, args: &[Text]) -> Flow<bool> {
    let is = |arg: &Text, text: &str| **arg == *text.as_bytes();
    match args {
        [] => Ok(false),
        [only] => Ok(!only.is_empty()),
        [left, operator, right] if let Some(test) = BinaryTest::parse(operator) => {
            binary(shell, test, left, right)
        }
        [left, operator, right] if is(operator, "-a") => Ok(!left.is_empty() && !right.is_empty()),
        [left, operator, right] if is(operator, "-o") => Ok(!left.is_empty() || !right.is_empty()),
        [not, rest @ ..] if rest.len() < 4 && is(not, "!") => Ok(!by_count(shell, rest)?),
        [operator, operand] => match unary_test(operator) {
            Some(letter) => unary(shell, letter, operand),
            None => Err(invalid(shell, &[operator, b": unary operator expected"])),
        },
        [open, inside @ .., close] if inside.len() < 3 && is(open, "(") && is(close, ")") => {
            by_count(shell, inside)
        }
        [_, operator, _] => Err(invalid(shell, &[operator, b": binary operator expected"])),
        _ => {
            let mut expression = Expression { shell, args, depth: 0 };
            let value = expression.or()?;
            let Expression { shell, args: rest, .. } = expression;
            match rest.first() {
                None => Ok(value),
                Some(extra) if extra.starts_with(b"-") => {
                    Err(invalid(shell, &[b"syntax error: `", extra, b"' unexpected"]))
                }
                Some(_) => Err(invalid(shell, &[b"too many arguments"])),
            }
        }
    }
}

/// Evaluates the general grammar while it parses it. As in bash, `-a` and `-o` evaluate both sides.
struct Expression<'a> {
    shell: &'a mut Shell,
    args: &'a [Text],
    depth: u32,
}

impl Expression<'_> {
    fn eat(&mut self, word: &str) -> bool {
        let found = self.args.first().is_some_and(|arg| **arg == *word.as_bytes());
        self.args = &self.args[usize::from(found)..];
        found
    }

    fn or(&mut self) -> Flow<bool> {
        let mut value = self.and()?;
        while self.eat("-o") {
            value |= self.and()?;
        }
        Ok(value)
    }

    fn and(&mut self) -> Flow<bool> {
        let mut value = self.negation()?;
        while self.eat("-a") {
            value &= self.negation()?;
        }
        Ok(value)
    }

    fn negation(&mut self) -> Flow<bool> {
        let mut negated = false;
        while self.eat("!") {
            negated = !negated;
        }
        Ok(if self.eat("(") { self.group() } else { self.primary() }? != negated)
    }

    fn group(&mut self) -> Flow<bool> {
        if self.depth == MAX_NESTING {
            return Err(invalid(self.shell, &[b"expression nested too deeply"]));
        }
        self.depth += 1;
        let value = self.or()?;
        self.depth -= 1;
        match self.args.first() {
            _ if self.eat(")") => Ok(value),
            Some(found) => Err(invalid(self.shell, &[b"`)' expected, found ", found])),
            None if self.shell.builtin == "[" => Err(invalid(self.shell, &[b"`)' expected, found ]"])),
            None => Err(invalid(self.shell, &[b"`)' expected"])),
        }
    }

    fn primary(&mut self) -> Flow<bool> {
        let (value, rest) = match self.args {
            [] => return Err(invalid(self.shell, &[b"argument expected"])),
            [left, operator, right, rest @ ..] if let Some(test) = BinaryTest::parse(operator) => {
                (binary(self.shell, test, left, right)?, rest)
            }
            [operator, operand, rest @ ..] if let Some(letter) = unary_test(operator) => {
                (unary(self.shell, letter, operand)?, rest)
            }
            [word, rest @ ..] => (!word.is_empty(), rest),
        };
        self.args = rest;
        Ok(value)
    }
}
