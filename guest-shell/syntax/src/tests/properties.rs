//! Seeded properties: no panic, bounded work and depth, and output that reads back the same.

use fastrand::Rng;

use super::generate::{damaged_script, script};
use super::{EXTGLOB, parse, printed};
use crate::lexer::STEPS;
use crate::*;

#[test]
fn printed_scripts_read_back_the_same() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1500 {
        let text = script(&mut rng);
        let reparse = |text: &str| parse(text).unwrap_or_else(|error| panic!("{error:?} in\n{text}"));
        let once = printed(&reparse(&text));
        assert_eq!(printed(&reparse(&once)), once, "from\n{text}");

        let CommandKind::Function(function) = reparse(&format!("f() {{ {text}\n}}")).kind else {
            panic!("{text}")
        };
        let expected = printed(&function.body);
        for definition in
            [print::function(&function), [&b"f "[..], &print::exported_function(&function)].concat()]
        {
            let CommandKind::Function(copy) = reparse(str::from_utf8(&definition).unwrap()).kind else {
                panic!("{text}")
            };
            assert_eq!(printed(&copy.body), expected, "from\n{text}");
        }
    }
}

#[test]
fn damaged_scripts_parse_the_same_whole_and_by_lines() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..4000 {
        let text = damaged_script(&mut rng);
        let (mut source, mut parser) = (text.as_slice(), Parser::new(1));
        let by_lines = std::iter::from_fn(|| parser.next_command(&mut source, EXTGLOB).transpose())
            .try_for_each(|command| command.map(|command| drop(print::command(&command))));
        if !text.contains(&0) {
            assert_eq!(by_lines.err(), parse_script(&text, 1, EXTGLOB).err(), "{}", text.escape_ascii());
        }
    }
}

#[test]
fn fragments_never_panic() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..3000 {
        let text = damaged_script(&mut rng);
        let text = &text[rng.usize(..=text.len())..];
        let text = &text[..text.len().min(80)];
        assert_eq!(*parse_argument(text, EXTGLOB).text, *text);
        drop((parse_template(text, EXTGLOB), parse_arith_source(text, EXTGLOB), parse_arith(text, EXTGLOB)));
        drop((parse_reference(text, EXTGLOB), parse_parameter(text, EXTGLOB), parse_array(text, EXTGLOB)));
        drop((parse_assignment(text, EXTGLOB), split_assignment(text, EXTGLOB)));
    }
}

fn steps(script: &str) -> usize {
    STEPS.set(0);
    drop(parse(script));
    STEPS.get()
}

/// What opens and closes each construct that nests, the ambiguous ones among them.
const NESTS: &[(&str, &str)] = &[
    ("( ", " )"),
    ("(", ") "),
    ("{ ", "; }"),
    ("if ", "; then a; fi"),
    ("f() { ", "; }"),
    ("a $( ", " )"),
    ("a \"$(", ")\""),
    ("a <(", ")"),
    ("$((a); ", ")"),
    ("$((a); $( ", " ))"),
    ("(($( ", " )) )"),
    ("$((1+", "))"),
    ("${a:-", "}"),
    ("\"${a/", "/b}\""),
    ("${a[", "]}"),
    ("a[$(", ")]=1"),
    ("a=([0]={a,b}$(", "))"),
    ("declare a=$(", ")"),
    ("{a,", "}"),
    ("[[ $(", ") ]]"),
    ("for ((;$(", ");)) { a; }"),
];

#[test]
fn work_is_linear_in_length() {
    let nested = NESTS.iter().map(|(open, close)| format!("{}a{}\n", open.repeat(3), close.repeat(3)));
    let flat =
        ["a; ", "a|", "a ", "{a,b}", "{", "$(a)", "\"a\"", "~:", "a[", "a <<E\n$(a)\nE\n", "a=(b) ", "! "]
            .map(String::from);
    for unit in nested.chain(flat) {
        for (before, after) in [("", "a"), ("a <<X\n", "\nX"), ("$((", "))"), ("a=", "")] {
            let [short, long] = [20, 200].map(|count| steps(&[before, &unit.repeat(count), after].concat()));
            assert!(long <= 12 * short, "{before}{unit}: {short} then {long} steps");
        }
    }
}

/// Each level reads the text inside it a fixed number of times; backtracking would double the work instead.
#[test]
fn work_per_byte_is_bounded_by_depth() {
    for (open, close) in NESTS {
        for depth in [10, 60] {
            for text in [[&open.repeat(depth), "a", &close.repeat(depth)].concat(), open.repeat(depth)] {
                let steps = steps(&text);
                assert!(steps <= 4 * depth * text.len(), "{open}: {steps} steps for {} bytes", text.len());
            }
        }
    }
}

/// Unoptimised frames are large, hence the stack. The cases in `syntax-errors.sh` run on the real one.
#[test]
fn absurd_nesting_is_an_error() {
    let test = || {
        for (open, close) in NESTS {
            let text = [&open.repeat(2000), "a", &close.repeat(2000)].concat();
            assert!(format!("{:?}", parse(&text).map_err(|_| "Error(")).contains("Error("), "{open}");
        }
        let error = parse(&["[[ ", &"( ".repeat(2000)].concat()).unwrap_err();
        assert_eq!(error.messages, [b"syntax error: nested too deeply (the limit is 256 levels)"]);
        for unit in ["(", "-", "a=", "2**", "a?b:", "a["] {
            assert!(
                format!("{:?}", parse_arith(unit.repeat(2000).as_bytes(), EXTGLOB)).contains("Error("),
                "{unit}"
            );
        }
        // Chains are flat, however long.
        assert!(parse(&format!("a{} $((1{}))", " && a | b".repeat(5000), "+1".repeat(5000))).is_ok());
    };
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}
