//! Results recorded from GNU tools, and agreement between the engines on random patterns.

use posix_regex::{Captures, Extent, Options, Regex, Syntax};

fn options(syntax: Syntax) -> Options {
    Options { syntax, utf8: true, ..Options::default() }
}

/// The first match and its groups, separated by commas; or `none`; or the error.
fn groups(options: Options, pattern: &str, text: &str) -> String {
    let regex = match Regex::new(pattern.as_bytes(), options) {
        Ok(regex) => regex,
        Err(error) => return error.to_string(),
    };
    let mut captures = Captures::default();
    let found = regex.captures_at(text.as_bytes(), 0, &mut captures);
    assert_eq!(regex.is_match(text.as_bytes()), found, "{pattern}");
    assert_eq!(regex.find(text.as_bytes()), captures.get(0), "{pattern}");
    let texts: Vec<_> =
        (0..=regex.group_count()).map(|group| captures.get(group).map_or("-", |span| &text[span])).collect();
    if found { texts.join(",") } else { "none".into() }
}

fn check(options: Options, cases: &[(&str, &str, &str)]) {
    for (pattern, text, expected) in cases {
        assert_eq!(groups(options, pattern, text), *expected, "{pattern} on {text}");
    }
}

#[test]
fn extended() {
    check(
        options(Syntax::Extended),
        &[
            ("a|ab|abc", "xabcd", "abc"),
            ("(a|ab)(c|bcd)(d*)", "abcd", "abcd,a,bcd,"),
            ("(a*)*", "aaa", "aaa,aaa"),
            ("(a*)*", "b", ","),
            ("(a*){1,2}", "aa", "aa,aa"),
            ("((a)|b)*", "ab", "ab,b,a"),
            ("(x)?y", "y", "y,-"),
            ("^(.*)/([^/]*)$", "a/é/c", "a/é/c,a/é,c"),
            ("a{2,3}", "aaaa", "aaa"),
            (r"\<\w+\>", " été ", "été"),
            (r"(.)\1+", "abbbc", "bbb,b"),
            ("[]a-]+", "x-]a", "-]a"),
            ("a^b", "a^b", "none"),
            ("*a", "", "Invalid preceding regular expression"),
            ("a{2,1}", "", r"Invalid content of \{\}"),
            ("(a", "", r"Unmatched ( or \("),
            (r"(a)|\1", "", "Invalid back reference"),
            ("[b-a]", "", "Invalid range end"),
            ("((a{999}){999}){999}", "", "Regular expression too big"),
        ],
    );
}

#[test]
fn basic() {
    check(
        options(Syntax::Basic),
        &[
            (r"\(*a\)\+", "*a*a", "*a*a,*a"),
            ("a^b$c", "a^b$c", "a^b$c"),
            ("^*", "*", "*"),
            (r"a\{,2\}b\|c", "aaab", "aab"),
            ("(a+)", "(a+)", "(a+)"),
            (r"a\{1", "", r"Unmatched \{"),
        ],
    );
}

#[test]
fn awk() {
    check(
        options(Syntax::Awk),
        &[
            (r"[\t\]]+", "a\t]", "\t]"),
            (r"\ya\/\101", "ba/A a/A", "a/A"),
            (r"\303\251", "é", "é"),
            ("{|a{", "a{", "a{"),
        ],
    );
}

#[test]
fn options_apply() {
    let extended = options(Syntax::Extended);
    check(
        Options { ignore_case: true, ..extended },
        &[("é[a-c]+K", "ÉaBk", "ÉaBk"), (r"(a)\1", "aA", "aA,a")],
    );
    check(Options { utf8: false, ..extended }, &[("^.$", "é", "none"), ("^..$", "é", "é")]);
    check(Options { multi_line: Some(b'\n'), ..extended }, &[("^b.*", "a\nbc\nd", "bc")]);
    check(Options { extent: Extent::Words, ..extended }, &[("a.*b", "a b bc", "a b")]);
    check(Options { extent: Extent::Whole, ..extended }, &[("a|b", "ab", "none")]);
}

#[cfg(feature = "perl")]
#[test]
fn perl() {
    check(
        options(Syntax::Perl),
        &[
            ("a|ab", "ab", "a"),
            ("<.+?>", "<a><b>", "<a>"),
            (r"(?<=v|no\.)\d+(?!\d|%)", "v12% no.34", "34"),
            (r"key=\K\S+", "key=v w", "v"),
            (r"\((?:[^()]++|(?R))*\)", "(a(b)(c(d))", "(b)"),
            (r"(?i)(?<q>['x])a\k<q>", "XAx", "XAx,X"),
            (r"(<)?a(?(1)>|!)", "<a!", "a!,-"),
            (r#""[^"]*"(*SKIP)(*F)|\w+"#, r#""a b" c"#, "c"),
            (r"\p{Han}+\P{L}\Q.*\E", "a漢字1.*", "漢字1.*"),
            (r"(?x) a \  b # note", "a b", "a b"),
            ("a++a", "aaa", "none"),
            ("(?<=a+)b", "", "lookbehind assertion is not fixed length"),
        ],
    );
}

#[test]
fn ambiguous_patterns_take_polynomial_time() {
    let text = "a".repeat(2000) + "c";
    check(
        options(Syntax::Extended),
        &[("(a*)*b|a*(c)", &text, &format!("{text},-,c")), ("(a|aa)+b", &text, "none")],
    );
}

#[test]
fn many_patterns_share_prefixes() {
    let words: Vec<_> = (0..2000).map(|number| format!("w{}", number * 7)).collect();
    let patterns: Vec<_> = words.iter().map(String::as_bytes).collect();
    let regex = Regex::any_of(&patterns, options(Syntax::Fixed)).unwrap();
    assert_eq!(regex.find(b"w15 w7007x"), Some(4..9));
}

fn random_pattern(random: &mut fastrand::Rng, depth: u32) -> String {
    let atoms = ["a", "b", "ab", "é", ".", "[^a]", r"\w", "a*", "[ab]+", " ", "^", "$", r"\b", r"\<"];
    let mut inner = || random_pattern(&mut random.fork(), depth - 1);
    let parts = if depth == 0 { Default::default() } else { [inner(), inner()] };
    match random.u32(..if depth == 0 { 1 } else { 5 }) {
        0 => atoms[random.usize(..atoms.len())].into(),
        1 => format!("({}){}", parts[0], ["*", "+", "?", "{2}"][random.usize(..4)]),
        2 => format!("({})", parts.join("|")),
        _ => parts.concat(),
    }
}

#[test]
fn engines_agree() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let pattern = random_pattern(&mut random, 3);
        let options = Options { ignore_case: random.bool(), ..options(Syntax::Extended) };
        let regex = Regex::new(pattern.as_bytes(), options).unwrap();
        // A back-reference to an empty group changes nothing, but leaves every decision to the backtracker.
        let irregular = Regex::new(format!(r"()\1{pattern}").as_bytes(), options).unwrap();
        let block: String = (0..60).map(|_| ['a', 'b', 'A', 'é', ' ', '\n'][random.usize(..6)]).collect();
        for line in block.split_terminator('\n') {
            assert_eq!(regex.find(line.as_bytes()), irregular.find(line.as_bytes()), "{pattern} on {line}");
            groups(options, &pattern, line);
        }
        let first = block.split_terminator('\n').find(|line| regex.is_match(line.as_bytes()));
        assert_eq!(regex.find_line(block.as_bytes(), b'\n').map(|span| &block[span]), first, "{pattern}");
    }
}
