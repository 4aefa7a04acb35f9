//! Reading the expression.

use std::cmp::Ordering;
use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use accounts::{GROUPS, USERS};
use command::{Context, Error, OsStrExt, Output, Result, locale, path};
use gnu_options::number;
use jiff::Timestamp;
use posix_fs::mode::ModeChange;
use posix_regex::{Extent, Options, Regex, Syntax};

use super::exec::Exec;
use super::expression::Expression;
use super::format::Format;
use super::test::{Subject, Test};
use super::time::{self, DAY, Field, MINUTE};
use super::{Follow, SPEC, Settings, entry, quoted};

/// Parsing and evaluation recurse, and the stack is finite.
const MAX_NESTING: usize = 500;

struct Parser<'a> {
    words: &'a [OsString],
    /// The word whose arguments are being read.
    name: &'a str,
    settings: &'a mut Settings,
    syntax: Syntax,
    /// What ages are counted from.
    now: Timestamp,
    files: Vec<(&'a [u8], Output)>,
    /// Whether there is an action that takes the place of the implied `-print`.
    acts: bool,
    prunes: bool,
    deletes: bool,
}

pub fn parse(words: &[OsString], settings: &mut Settings) -> Result<Expression> {
    let (syntax, now, files) = (Syntax::Emacs, Timestamp::now(), Vec::new());
    let mut parser =
        Parser { words, name: "", settings, syntax, now, files, acts: false, prunes: false, deletes: false };
    let mut parts = Vec::from_iter((!words.is_empty()).then(|| parser.list(0)).transpose()?);
    if !parser.words.is_empty() {
        return Err(Error::new("you have too many ')'"));
    }
    if parser.deletes && parser.prunes && !parser.settings.contents_first {
        return Err(Error::new(
            "-delete turns on -depth, under which -prune does nothing; give -depth to go on anyway",
        ));
    }
    parser.settings.contents_first |= parser.deletes;
    if !parser.acts {
        parts.push(parser.print(None, b"%p\n")?);
    }
    Ok(Expression::And(parts))
}

/// Splits `+N` and `-N`.
fn comparison(text: &[u8]) -> (Ordering, &[u8]) {
    match text {
        [b'+', rest @ ..] => (Ordering::Greater, rest),
        [b'-', rest @ ..] => (Ordering::Less, rest),
        _ => (Ordering::Equal, text),
    }
}

impl<'a> Parser<'a> {
    fn sees(&self, spellings: &[&str]) -> bool {
        self.words.first().is_some_and(|word| spellings.iter().any(|spelling| word == spelling))
    }

    fn eat(&mut self, spellings: &[&str]) -> bool {
        self.sees(spellings) && self.word().is_some()
    }

    /// Takes an operator or the name of a test or action.
    fn word(&mut self) -> Option<&'a OsString> {
        self.words.split_off_first().inspect(|word| self.name = word.to_str().unwrap_or_default())
    }

    fn argument(&mut self) -> Result<&'a [u8]> {
        let missing = || Error::new(format!("missing argument to `{}'", self.name));
        Ok(self.words.split_off_first().ok_or_else(missing)?.as_bytes())
    }

    fn invalid(&self, argument: &[u8]) -> Error {
        Error::new(format!("invalid argument `{}' to `{}'", path(argument).display(), self.name))
    }

    fn list(&mut self, depth: usize) -> Result<Expression> {
        let mut parts = vec![self.alternatives(depth)?];
        while self.eat(&[","]) {
            parts.push(self.alternatives(depth)?);
        }
        Ok(Expression::List(parts))
    }

    fn alternatives(&mut self, depth: usize) -> Result<Expression> {
        let mut parts = vec![self.conjunction(depth)?];
        while self.eat(&["-o", "-or"]) {
            parts.push(self.conjunction(depth)?);
        }
        Ok(Expression::Or(parts))
    }

    fn conjunction(&mut self, depth: usize) -> Result<Expression> {
        let mut parts = vec![self.operand(depth)?];
        while !self.words.is_empty() && !self.sees(&["-o", "-or", ",", ")"]) {
            self.eat(&["-a", "-and"]);
            parts.push(self.operand(depth)?);
        }
        Ok(Expression::And(parts))
    }

    fn operand(&mut self, depth: usize) -> Result<Expression> {
        let previous = self.name;
        let word =
            self.word().ok_or_else(|| Error::new(format!("expected an expression after '{previous}'")))?;
        let fault = match self.name {
            _ if depth > MAX_NESTING => "it is nested too deeply".into(),
            "!" | "-not" => return Ok(Expression::Not(Box::new(self.operand(depth + 1)?))),
            "(" => {
                let inner = self.list(depth + 1)?;
                if self.eat(&[")"]) {
                    return Ok(inner);
                }
                "I was expecting to find a ')' somewhere but did not see one".into()
            }
            ")" if previous == "(" => "empty parentheses are not allowed".into(),
            ")" => format!("expected an expression between '{previous}' and ')'"),
            name @ ("-a" | "-and" | "-o" | "-or" | ",") => {
                format!("you have used a binary operator '{name}' with nothing before it")
            }
            _ if word.as_bytes().starts_with(b"-") => return self.primary(),
            _ => return Err(Error::new(format!("paths must precede expression: `{}'", word.display()))),
        };
        Err(Error::new(format!("invalid expression; {fault}.")))
    }

    fn primary(&mut self) -> Result<Expression> {
        if self.setting()? {
            return Ok(Expression::Test(Test::Constant(true)));
        }
        let to_file = matches!(self.name, "-fprint" | "-fprint0" | "-fprintf" | "-fls");
        let file = to_file.then(|| self.argument()).transpose()?;
        let action = match self.name {
            "-print" | "-fprint" => self.print(file, b"%p\n")?,
            "-print0" | "-fprint0" => Expression::Print(self.output(file)?, Format::parse(b"%p\0")?),
            "-printf" | "-fprintf" => self.argument().and_then(|format| self.print(file, format))?,
            "-ls" | "-fls" => Expression::Print(self.output(file)?, Format::listing()?),
            "-exec" | "-execdir" | "-ok" | "-okdir" => Expression::Exec(self.exec()?),
            "-delete" => {
                self.deletes = true;
                Expression::Delete
            }
            "-prune" => {
                self.prunes = true;
                return Ok(Expression::Prune);
            }
            "-quit" => return Ok(Expression::Quit),
            _ => return self.test().map(Expression::Test),
        };
        self.acts = true;
        Ok(action)
    }

    /// Applies the word if it is a setting.
    fn setting(&mut self) -> Result<bool> {
        match self.name {
            "-maxdepth" => self.settings.max_depth = Some(self.depth()?),
            "-mindepth" => self.settings.min_depth = self.depth()?,
            "-depth" | "-d" => self.settings.contents_first = true,
            "-xdev" | "-mount" => self.settings.one_file_system = true,
            "-follow" => self.settings.follow = Follow::Always,
            "-ignore_readdir_race" => self.settings.ignore_vanished = true,
            "-noignore_readdir_race" => self.settings.ignore_vanished = false,
            "-files0-from" => self.settings.root_list = Some(path(self.argument()?).into()),
            "-daystart" => self.now = time::end_of_today(),
            "-regextype" => {
                self.syntax = match self.argument()? {
                    b"findutils-default" | b"emacs" => Syntax::Emacs,
                    b"ed" | b"grep" | b"posix-basic" | b"posix-minimal-basic" | b"sed" => Syntax::Basic,
                    b"egrep" | b"posix-egrep" | b"posix-extended" => Syntax::Extended,
                    b"awk" | b"gnu-awk" | b"posix-awk" => Syntax::Awk,
                    other => {
                        return Err(Error::new(format!("Unknown regular expression type {}", quoted(other))));
                    }
                }
            }
            // There is no optimisation to turn off, and no advice to give.
            "-noleaf" | "-warn" | "-nowarn" => {}
            "-help" | "--help" => return Err(SPEC.print_help()),
            "-version" | "--version" => return Err(gnu_options::print_version()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn depth(&mut self) -> Result<usize> {
        let text = self.argument()?;
        let depth = number::parse_count(text).ok().filter(|_| text.iter().all(u8::is_ascii_digit));
        depth.and_then(|depth| depth.try_into().ok()).ok_or_else(|| {
            Error::new(format!(
                "Expected a positive decimal integer argument to {}, but got {}",
                self.name,
                quoted(text)
            ))
        })
    }

    fn output(&mut self, file: Option<&'a [u8]>) -> Result<Output> {
        let Some(name) = file.filter(|name| *name != b"/dev/stdout") else { return Ok(Output::stdout()) };
        if let Some((_, output)) = self.files.iter().find(|(known, _)| *known == name) {
            return Ok(output.clone());
        }
        let file = match name {
            b"/dev/stderr" => io::stderr().as_fd().try_clone_to_owned().map(File::from),
            _ => File::create(path(name)),
        };
        let output = Output::new(file.context(|| quoted(name))?);
        self.files.push((name, output.clone()));
        Ok(output)
    }

    fn print(&mut self, file: Option<&'a [u8]>, format: &[u8]) -> Result<Expression> {
        let mut format = Format::parse(format)?;
        format.for_terminal = file.is_none() && io::stdout().is_terminal();
        Ok(Expression::Print(self.output(file)?, format))
    }

    fn exec(&mut self) -> Result<Exec> {
        let mut exec = Exec::default();
        (exec.local, exec.asks) = (self.name.ends_with("dir"), self.name.starts_with("-ok"));
        let has_marker = |word: &Vec<u8>| word.windows(2).any(|pair| pair == b"{}");
        loop {
            match self.argument()? {
                b";" if exec.words.is_empty() => return Err(self.invalid(b";")),
                b";" => return Ok(exec),
                b"+" if !exec.asks && exec.words.last().is_some_and(has_marker) => break,
                word => exec.words.push(word.to_vec()),
            }
        }
        let (last, name) = (exec.words.pop().unwrap_or_default(), self.name);
        if exec.words.iter().any(has_marker) {
            return Err(Error::new(format!("Only one instance of {{}} is supported with {name} ... +")));
        }
        if last != b"{}" {
            return Err(Error::new(format!(
                "with {name} ... +, {{}} must stand alone, unlike {}",
                quoted(&last)
            )));
        }
        exec.gathers = true;
        Ok(exec)
    }

    fn test(&mut self) -> Result<Test> {
        let name = self.name.as_bytes();
        let field = |at: usize| name.get(at).copied().and_then(Field::named);
        Ok(match self.name {
            "-true" | "-false" => Test::Constant(self.name == "-true"),
            "-name" | "-iname" => self.glob(Subject::Name)?,
            "-path" | "-ipath" | "-wholename" | "-iwholename" => self.glob(Subject::Path)?,
            "-lname" | "-ilname" => self.glob(Subject::LinkTarget)?,
            "-regex" | "-iregex" => self.regex()?,
            "-type" | "-xtype" => self.file_type()?,
            "-empty" => Test::Empty,
            "-size" => self.size()?,
            "-links" => self.count(Metadata::nlink)?,
            "-inum" => self.count(Metadata::ino)?,
            "-uid" | "-user" => self.owner(|metadata| metadata.uid().into())?,
            "-gid" | "-group" => self.owner(|metadata| metadata.gid().into())?,
            "-nouser" => Test::NoUser,
            "-nogroup" => Test::NoGroup,
            "-samefile" => {
                self.reference().map(|other| Test::SameFile { device: other.dev(), inode: other.ino() })?
            }
            "-perm" => self.permissions()?,
            "-readable" => Test::Access(4),
            "-writable" => Test::Access(2),
            "-executable" => Test::Access(1),
            "-used" => self.amount().map(|(order, days)| Test::Used(order, days))?,
            "-fstype" | "-context" => return Err(Error::new(format!("{} is not supported", self.name))),
            "-newer" => self.newer(Field::Modified, Some(Field::Modified))?,
            _ => match (name, field(1), field(6), field(7)) {
                ([_, _, b't', b'i', b'm', b'e'], Some(own), ..) => self.age(own, DAY)?,
                ([_, _, b'm', b'i', b'n'], Some(own), ..) => self.age(own, MINUTE)?,
                ([_, _, rest @ ..], Some(own), ..) if rest == b"newer" => {
                    self.newer(own, Some(Field::Modified))?
                }
                ([start @ .., _, last], _, Some(own), other)
                    if start == b"-newer" && (other.is_some() || *last == b't') =>
                {
                    self.newer(own, other)?
                }
                _ => return Err(Error::new(format!("unknown predicate `{}'", self.name))),
            },
        })
    }

    fn glob(&mut self, subject: Subject) -> Result<Test> {
        let flags =
            posix_glob::Flags { ignore_case: self.name.starts_with("-i"), ..posix_glob::Flags::default() };
        Ok(Test::Glob(subject, self.argument()?.to_vec(), flags))
    }

    fn regex(&mut self) -> Result<Test> {
        let (pattern, ignore_case, utf8) = (self.argument()?, self.name == "-iregex", locale::is_utf8());
        let options =
            Options { syntax: self.syntax, ignore_case, utf8, extent: Extent::Whole, ..Options::default() };
        let failed = |error| {
            Error::new(format!("failed to compile regular expression '{}': {error}", path(pattern).display()))
        };
        Ok(Test::Regex(Box::new(Regex::new(pattern, options).map_err(failed)?)))
    }

    fn file_type(&mut self) -> Result<Test> {
        let (list, name) = (self.argument()?, self.name);
        let letter = |item: &[u8]| match *item {
            [letter] if b"bcdflps".contains(&letter) => Ok(char::from(letter)),
            [other] => Err(Error::new(format!("Unknown argument to {name}: {}", char::from(other)))),
            [] if list.is_empty() => {
                Err(Error::new(format!("Arguments to {name} should contain at least one letter")))
            }
            [] => Err(Error::new(format!(
                "Last file type in list argument to {name} is missing, i.e., list is ending on: ','"
            ))),
            _ => Err(Error::new(format!("Must separate multiple arguments to {name} using: ','"))),
        };
        let letters: String = list.split(|&byte| byte == b',').map(letter).collect::<Result<_>>()?;
        if let Some(repeated) = letters.chars().find(|&letter| letters.matches(letter).count() > 1) {
            return Err(Error::new(format!(
                "Duplicate file type '{repeated}' in the argument list to {name}."
            )));
        }
        Ok(Test::Type { letters, other_way: name == "-xtype" })
    }

    fn counted(&self, text: &[u8], of: fn(&Metadata) -> u64, unit: u64) -> Result<Test> {
        let (order, digits) = comparison(text);
        Ok(Test::Count {
            of,
            unit,
            order,
            value: number::parse_count(digits).map_err(|_| self.invalid(text))?,
        })
    }

    fn count(&mut self, of: fn(&Metadata) -> u64) -> Result<Test> {
        self.argument().and_then(|text| self.counted(text, of, 1))
    }

    fn size(&mut self) -> Result<Test> {
        let mut text = self.argument()?;
        let suffix =
            text.last().is_some_and(|last| !last.is_ascii_digit()).then(|| text.split_off_last()).flatten();
        let unit = match suffix {
            None | Some(b'b') => 512,
            Some(b'c') => 1,
            Some(b'w') => 2,
            Some(b'k') => 1 << 10,
            Some(b'M') => 1 << 20,
            Some(b'G') => 1 << 30,
            Some(&other) => return Err(Error::new(format!("invalid -size type `{}'", char::from(other)))),
        };
        self.counted(text, Metadata::len, unit)
    }

    fn owner(&mut self, of: fn(&Metadata) -> u64) -> Result<Test> {
        let (database, kind) = match self.name {
            "-user" => (USERS, "a known user"),
            "-group" => (GROUPS, "an existing group"),
            _ => return self.count(of),
        };
        let name = self.argument()?;
        let unknown = || Error::new(format!("{} is not the name of {kind}", quoted(name)));
        let value = database.id(OsStr::from_bytes(name)).ok_or_else(unknown)?.into();
        Ok(Test::Count { of, unit: 1, order: Ordering::Equal, value })
    }

    fn permissions(&mut self) -> Result<Test> {
        let text = self.argument()?;
        let prefix = text.first().copied().filter(|first| b"-/".contains(first));
        let mode = ModeChange::parse(&text[prefix.iter().len()..])
            .filter(|_| !matches!(text, [b'+', b'0'..=b'7', ..]));
        let mode = mode.ok_or_else(|| Error::new(format!("invalid mode {}", quoted(text))))?;
        Ok(Test::Permissions {
            prefix,
            bits: [false, true].map(|is_directory| mode.apply(0, is_directory, 0)),
        })
    }

    fn reference(&mut self) -> Result<Metadata> {
        entry::stat(self.argument()?, self.settings.follow != Follow::Never)
    }

    /// Compares with the `other` time of a file, or else with a date.
    fn newer(&mut self, own: Field, other: Option<Field>) -> Result<Test> {
        if let Some(other) = other {
            return Ok(Test::Newer(own, other.of(&self.reference()?)));
        }
        let text = self.argument()?;
        let invalid =
            || Error::new(format!("I cannot figure out how to interpret {} as a date or time", quoted(text)));
        Ok(Test::Newer(own, time::parse(text).ok_or_else(invalid)?))
    }

    fn amount(&mut self) -> Result<(Ordering, f64)> {
        let text = self.argument()?;
        let (order, digits) = comparison(text);
        let amount = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<f64>().ok());
        Ok((order, amount.filter(|amount| *amount >= 0.0).ok_or_else(|| self.invalid(text))?))
    }

    /// Days are rounded down but minutes up, and "less than" allows days an extra second.
    fn age(&mut self, field: Field, unit: f64) -> Result<Test> {
        let (order, amount) = self.amount()?;
        let (seconds, in_days) = (amount * unit, unit == DAY);
        let limit = if in_days { seconds + DAY } else { seconds };
        let range = match order {
            Ordering::Less => (f64::NEG_INFINITY, seconds + f64::from(u8::from(in_days))),
            Ordering::Equal => (limit - unit, limit),
            Ordering::Greater => (limit, f64::INFINITY),
        };
        Ok(Test::Age { field, now: self.now, range })
    }
}
