//! Patterns against examples, and against a matcher that is too simple to be wrong.

use fastrand::Rng;
use shell_pattern::{Options, Pattern, has_wildcards, push_escaped, unescape};

const UTF8: Options = Options { extglob: true, nocase: false, utf8: true };

fn pattern(text: &str) -> Pattern {
    Pattern::new(text.as_bytes(), UTF8)
}

#[test]
fn brackets() {
    let matching = [
        ("[]a]", "]"),
        ("[!]]", "a"),
        ("[a-]", "-"),
        ("[[:upper:]_]", "É"),
        ("[\\]]", "]"),
        ("[a", "[a"),
        ("[α-ω]", "μ"),
    ];
    for (text, subject) in matching {
        assert!(pattern(text).matches(subject.as_bytes()), "{text}");
    }
    for (text, subject) in
        [("[z-a]", "m"), ("[^a]", "a"), ("[a\\-c]", "b"), ("[[:nope:]]", "n"), ("[[:digit:]]", "٣")]
    {
        assert!(!pattern(text).matches(subject.as_bytes()), "{text}");
    }
}

#[test]
fn characters_follow_the_locale() {
    let bytes = Options { utf8: false, ..UTF8 };
    assert!(pattern("?").matches("é".as_bytes()) && pattern("??").matches(b"\xc3("));
    assert!(Pattern::new(b"??", bytes).matches("é".as_bytes()));
    assert!(!Pattern::new(b"\xc3*", UTF8).matches("é".as_bytes()));
    assert!(Pattern::new("é[a-c]X".as_bytes(), Options { nocase: true, ..UTF8 }).matches("ÉBx".as_bytes()));
}

#[test]
fn wildcards_spare_leading_dots_and_slashes() {
    for text in ["*", "?a", "[.]a", "*.a", "!(b)", "@(*)"] {
        assert!(pattern(text).matches(b".a") && !pattern(text).matches_file_name(b".a"), "{text}");
    }
    for text in [".*", "@(b|.a)", "?(b).a"] {
        assert!(pattern(text).matches_file_name(b".a"), "{text}");
    }
    assert!(pattern("*/?").matches_path(b"a/b"));
    assert!(["*", "a?b", "!(c)"].iter().all(|text| !pattern(text).matches_path(b"a/b")));
}

#[test]
fn escaped_text_matches_only_itself() {
    let literal = br"a*?[!b-c]\@(d|e)";
    let mut text = Vec::new();
    push_escaped(&mut text, literal);
    assert_eq!(Pattern::new(&text, UTF8).literal(), Some(&literal[..]));
    assert_eq!(unescape(&text), literal);
    assert!(!has_wildcards(&text, true) && has_wildcards(literal, false));
}

/// A backtracking matcher would not finish these.
#[test]
fn no_pattern_takes_exponential_time() {
    let subject = [b'a'; 60];
    for text in
        ["*a".repeat(30), "*(a|aa)".repeat(10), ["+(".repeat(20), "a".into(), ")".repeat(20)].concat()]
    {
        assert!(!pattern(&(text + "b")).matches(&subject));
    }
    assert!(pattern(&["!(".repeat(12), "*a".into(), ")".repeat(12)].concat()).matches(&subject));
}

enum Model {
    Literal(char),
    Any,
    Star,
    Group(char, Vec<Vec<Model>>),
}

const LETTERS: [char; 3] = ['a', 'b', 'é'];

fn random_model(rng: &mut Rng, depth: u32, text: &mut String) -> Vec<Model> {
    let mut node = |rng: &mut Rng| {
        let sign = rng.choice(
            "abéab?*@?*+!".chars().enumerate().take(if depth > 0 { 12 } else { 7 }).collect::<Vec<_>>(),
        );
        let (index, sign) = sign.unwrap();
        text.push(sign);
        match index {
            0..5 => Model::Literal(sign),
            5 => Model::Any,
            6 => Model::Star,
            _ => {
                let alternatives = ['(', '|'].into_iter().take(rng.usize(1..3)).map(|separator| {
                    text.push(separator);
                    random_model(rng, depth - 1, text)
                });
                let group = Model::Group(sign, alternatives.collect());
                text.push(')');
                group
            }
        }
    };
    (0..rng.usize(..5)).map(|_| node(rng)).collect()
}

fn model_matches(nodes: &[Model], text: &[char]) -> bool {
    let Some((first, rest)) = nodes.split_first() else { return text.is_empty() };
    (0..=text.len()).any(|cut| node_matches(first, &text[..cut]) && model_matches(rest, &text[cut..]))
}

fn node_matches(node: &Model, text: &[char]) -> bool {
    let Model::Group(kind, alternatives) = node else {
        return match node {
            Model::Literal(letter) => text == [*letter],
            Model::Any => text.len() == 1,
            _ => true,
        };
    };
    let once = |text: &[char]| alternatives.iter().any(|nodes| model_matches(nodes, text));
    match kind {
        '!' => !once(text),
        '?' | '*' if text.is_empty() => true,
        '?' | '@' => once(text),
        _ => once(text) || (1..text.len()).any(|cut| once(&text[..cut]) && node_matches(node, &text[cut..])),
    }
}

#[test]
fn every_operation_agrees_with_the_model() {
    let mut rng = Rng::with_seed(1);
    for round in 0..6000 {
        let mut text = String::new();
        let model = random_model(&mut rng, round % 3, &mut text);
        let letters: Vec<char> = (0..rng.usize(..6)).map(|_| LETTERS[rng.usize(..3)]).collect();
        let (subject, count) = (String::from_iter(&letters), letters.len());
        let (pattern, bytes) = (pattern(&text), subject.as_bytes());
        let offset = |index: usize| letters[..index].iter().map(|letter| letter.len_utf8()).sum::<usize>();
        let (model, letters) = (&model, &letters);
        let ends = |start: usize| {
            (start..=count).filter(move |&end| model_matches(model, &letters[start..end])).map(offset)
        };
        let starts = || (0..=count).filter(|&start| model_matches(model, &letters[start..])).map(offset);

        let context = format!("{text} on {subject}");
        assert_eq!(pattern.matches(bytes), model_matches(model, letters), "{context}");
        assert_eq!(pattern.match_prefix(bytes, false), ends(0).min(), "{context}");
        assert_eq!(pattern.match_prefix(bytes, true), ends(0).max(), "{context}");
        assert_eq!(pattern.match_suffix(bytes, false), starts().max(), "{context}");
        assert_eq!(pattern.match_suffix(bytes, true), starts().min(), "{context}");
        let from = rng.usize(..=count);
        let leftmost = (from..=count).find_map(|start| Some(offset(start)..ends(start).max()?));
        assert_eq!(pattern.find(bytes, offset(from)), leftmost, "{context}");
    }
}
