//! What the parser's interface promises.

use super::{parse, printed};
use crate::*;

/// Counts the lines that are asked for.
struct Script<'a> {
    text: &'a [u8],
    prompts: Vec<bool>,
    aliases: &'a [(&'a str, &'a str)],
}

impl Source for Script<'_> {
    fn read_line(&mut self, buffer: &mut Vec<u8>, continuation: bool) {
        self.prompts.push(continuation);
        self.text.read_line(buffer, continuation);
    }

    fn alias(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.aliases.iter().find(|(own, _)| own.as_bytes() == name).map(|(_, value)| value.as_bytes().into())
    }
}

fn commands(text: &str, aliases: &[(&str, &str)]) -> Result<Vec<(u32, String)>, SyntaxError> {
    let (mut script, mut parser) =
        (Script { text: text.as_bytes(), prompts: Vec::new(), aliases }, Parser::new(1));
    let commands = std::iter::from_fn(|| parser.next_command(&mut script, Options::default()).transpose());
    commands.map(|command| command.map(|command| (command.line, printed(&command)))).collect()
}

#[test]
fn reads_no_line_that_it_does_not_need() {
    for command in [
        "a\n",
        "a &&\n\nb\n",
        "a <<E\nx\nE\n",
        "a 'b\nc' \\\nd\n",
        "f()\n{ a; }\n",
        "((a\nb) )\n",
        "a # b \\\n",
    ] {
        let text = [command, "next\n"].concat();
        let mut script = Script { text: text.as_bytes(), prompts: Vec::new(), aliases: &[] };
        Parser::new(1).next_command(&mut script, Options::default()).unwrap();
        assert_eq!(script.text, b"next\n", "{command:?}");
        assert!(!script.prompts[0] && script.prompts[1..].iter().all(|&continuation| continuation));
    }
}

#[test]
fn tells_incomplete_from_wrong() {
    for script in
        ["if a", "a |", "a '", "a \"$(b", "a ${b", "a=(b", "[[ a &&", "((a", "case a in b)", "f()", "a `"]
    {
        assert!(parse(script).unwrap_err().incomplete, "{script}");
    }
    for script in
        ["fi", "a | | b", "a >", "a $(if)", "a=(b;)", "[[ a b ]]", "case a b", "f() a", "{ }", "(a) b"]
    {
        assert!(!parse(script).unwrap_err().incomplete, "{script}");
    }
}

#[test]
fn goes_on_after_an_error() {
    let (mut source, mut parser) = (&b"a ) b\nc\n"[..], Parser::new(1));
    let error = parser.next_command(&mut source, Options::default()).unwrap_err();
    assert_eq!(error.messages, [b"syntax error near unexpected token `)'"]);
    assert_eq!(error.source_line.unwrap(), b"a ) b");
    let next = parser.next_command(&mut source, Options::default()).unwrap().unwrap();
    assert_eq!((next.line, printed(&next).as_str()), (2, "c"));
}

#[test]
fn expands_aliases() {
    let aliases = [("ls", "ls -l"), ("run", "sudo "), ("a", "b"), ("b", "a"), ("two", "x\ny")];
    let found = commands("ls ls\nrun ls ls\nv=1 >f a\n'ls'\ntwo z\nlast", &aliases).unwrap();
    let expected = [(1, "ls -l ls"), (2, "sudo ls -l ls"), (3, "v=1 a > f"), (4, "'ls'")];
    assert_eq!(found[..4], expected.map(|(line, text)| (line, text.to_owned())));
    assert_eq!(found[4..].iter().map(|(_, text)| text).collect::<Vec<_>>(), ["x", "y z", "last"]);
    assert_eq!(found[6].0, 6);
}

#[test]
fn aliases_that_double_each_other_are_stopped() {
    let padding = " ".repeat(4000);
    let texts: Vec<_> = (0..40).map(|n| (format!("a{n}"), format!("a{0};{padding}a{0}", n + 1))).collect();
    let aliases: Vec<_> = texts.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    assert!(commands("a0", &aliases).unwrap_err().messages[0].ends_with(b"more than 4 MiB"));
}

#[test]
fn words_that_need_no_expansion_are_known() {
    let literal =
        |text: &str| parse_argument(text.as_bytes(), Options::default()).literal().map(<[u8]>::to_vec);
    for (text, value) in
        [("[", "["), ("a'*'\\ b", "a* b"), ("{}", "{}"), ("a~", "a~"), ("$'\\x41'", "A"), ("a$", "a$")]
    {
        assert_eq!(literal(text).as_deref(), Some(value.as_bytes()), "{text}");
    }
    for text in ["*", "[a]", "~", "a=~", "$a", "{a,b}", "`a`"] {
        assert_eq!(literal(text), None, "{text}");
    }
}

#[test]
fn arithmetic_is_parsed_ahead_only_if_expansion_cannot_change_its_shape() {
    let form = |text: &str| parse_arith_source(text.as_bytes(), Options::default()).form;
    for text in ["a + 1", "n[$key]++", "\"1\" + 2"] {
        assert!(matches!(form(text), ArithForm::Parsed(_)), "{text}");
    }
    for text in ["$a + ${#b}", "-$1", "x = $(a) ? $b : 0"] {
        assert!(matches!(form(text), ArithForm::Expanded { template: Some(_), .. }), "{text}");
    }
    for text in ["10#$a", "$a$b", "a$b", "$a = 1", "1 $op 2", "$a[0]", "0x$a", "i++, a[$i]"] {
        assert!(matches!(form(text), ArithForm::Expanded { template: None, .. }), "{text}");
    }
}

#[test]
fn symbols_are_stable_as_the_table_grows() {
    let symbols: Vec<_> = (0..2000).map(|n| Symbol::intern(format!("name{n}").as_bytes())).collect();
    for (n, &symbol) in symbols.iter().enumerate() {
        assert_eq!(Symbol::lookup(format!("name{n}").as_bytes()), Some(symbol));
        assert_eq!(symbol.as_bytes(), format!("name{n}").as_bytes());
    }
    assert_eq!(Symbol::lookup(b"never interned"), None);
}
