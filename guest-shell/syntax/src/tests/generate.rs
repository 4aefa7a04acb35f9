//! Random scripts, valid and otherwise.

use fastrand::Rng;

/// Templates in which `L` is a list, `C` a compound command, `S` a simple one, `W` a word and `X` a test.
const LISTS: &[&str] =
    &["S", "S", "C", "S; L", "C\nL", "S & L", "S && C || S", "! S | C", "C |& S", "time S", "f() C"];
const COMPOUNDS: &[&str] = &[
    "{ L; }",
    "( L )",
    "if L; then L; fi",
    "if L\nthen L; else L; fi >W",
    "while L; do L; done",
    "until L; do L & done",
    "for v in W W; do L; done",
    "for v do L; done",
    "for ((i = 0; i < $n; i++)) { L; }",
    "select v in W; do L; done",
    "case W in W | W) L;; (W) ;& *) L\nesac",
    "(( 1 + $( L ) ))",
    "[[ X ]]",
    "{ cat <<E 3<<-'F'\n$v $(a)\nE\n\tb\n\tF\nL; }",
    "if a <<E | b\nc\nE\nthen L\nd <<E\nE\nfi",
];
const SIMPLES: &[&str] = &[
    "a",
    "b W W",
    "v=W c W",
    "v[W]+=W",
    "v=(W [W]=W)",
    "declare v=(W) W",
    "d < W 2>&1 >> W",
    "e <<< W {v}>&-",
];
const TESTS: &[&str] = &["W", "-f W", "W == W", "W =~ ^(a| b)W$", "! X", "( X ) && X", "X || W -lt W"];
const WORDS: &[&str] = &[
    "w",
    "'a b'",
    "\"$v\"",
    "$'\\t\\''",
    "\\;",
    "~/w",
    "*.[ch]",
    "@(a|$v)",
    "{W,W}",
    "$1",
    "WW",
    "$( L )",
    "\"$( L )\"",
    "<( L )",
    "`a`",
    "${v:-W}",
    "\"${v#W}\"",
    "${v/W/W}",
    "${v[W]:1:2}",
    "$((v * 2))",
];

/// A valid script.
pub fn script(rng: &mut Rng) -> String {
    let mut text = String::new();
    expand(rng, "L", 6, &mut text);
    text
}

fn expand(rng: &mut Rng, template: &str, depth: u32, out: &mut String) {
    for character in template.chars() {
        let choices = match character {
            'L' => LISTS,
            'C' => COMPOUNDS,
            'S' => SIMPLES,
            'W' => WORDS,
            'X' => TESTS,
            _ => {
                out.push(character);
                continue;
            }
        };
        let choice = choices[if depth == 0 { 0 } else { rng.usize(..choices.len()) }];
        expand(rng, choice, depth.saturating_sub(1), out);
    }
}

/// A valid script with a few pieces of syntax spliced in and a few bytes cut out.
pub fn damaged_script(rng: &mut Rng) -> Vec<u8> {
    const PIECES: &[&str] = &[
        "(",
        ")",
        "((",
        "))",
        "$(",
        "$((",
        "${",
        "}",
        "{",
        "[",
        "]",
        "'",
        "\"",
        "`",
        "\\",
        "\\\n",
        "\n",
        "<<E",
        "\nE\n",
        "<<-",
        "$'",
        ";",
        "&",
        "|",
        "#",
        "=(",
        "..",
        ",",
        "\0",
        "é",
        "esac",
        "]]",
        " ",
        "coproc ",
        "function ",
        ">&",
        "-",
        "$[",
        "~",
        ":",
    ];
    let mut text = script(rng).into_bytes();
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=text.len());
        let end = text.len().min(start + rng.usize(..3));
        text.splice(start..end, PIECES[rng.usize(..PIECES.len())].bytes());
    }
    text
}
