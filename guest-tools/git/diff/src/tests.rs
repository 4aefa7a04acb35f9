//! Properties that hold for any pair of texts. The cases under `tests/cases` compare the output with git's.

use fastrand::Rng;
use git_repo::{Args, Config, Mode};

use crate::patch::{self, Image, ReadOptions, Tolerance};
use crate::text::{MergeRules, merge};
use crate::{Change, Differ, Options, Version};

fn text(rng: &mut Rng) -> Vec<u8> {
    const LINES: [&str; 9] = ["a\n", "b\n", "\n", "}\n", "  c d\n", "fn e\n", " \t\n", "é\r\n", "-- \n"];
    let lines: String = (0..rng.usize(..30)).map(|_| LINES[rng.usize(..LINES.len())]).collect();
    (lines + ["", "", "end"][rng.usize(..3)]).into()
}

fn diff(flags: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let config = Config::default();
    let mut options = Options::new(&config).unwrap();
    let mut args = Args::new("diff", flags.split(' ').chain(["--no-color", "-p"]).map(Into::into).collect());
    while let Some(flag) = args.next_flag().unwrap() {
        assert!(options.take_flag(&flag, &mut args).unwrap(), "{flag}");
    }
    let [old, new] = [old, new].map(|content| Version::in_memory(b"f", Mode::FILE, content.into()).unwrap());
    let (differ, mut out) = (Differ::new(None, &config, options).unwrap(), Vec::new());
    differ.write(&mut out, Change::between(old, new).as_slice()).unwrap();
    out
}

fn apply(patch: &[u8], old: &[u8], is_reversed: bool) -> Option<Vec<u8>> {
    let mut image = Image::new(old);
    for mut file in patch::read(patch, ReadOptions::default()).ok()? {
        if is_reversed {
            file.reverse();
        }
        if let Some([hunk, _]) = &file.binary {
            return hunk.as_ref()?.apply(old);
        }
        file.hunks.iter().try_for_each(|hunk| image.apply(hunk, &Tolerance::default()).map(drop))?;
    }
    Some(image.finish())
}

#[test]
fn a_patch_leads_from_either_text_to_the_other() {
    let mut rng = Rng::with_seed(1);
    for flags in ["-U3", "-U1", "-W", "--patience", "--histogram", "--minimal", "--binary"] {
        for _ in 0..200 {
            let start: &[u8] = if flags == "--binary" { b"\0" } else { b"" };
            let [old, new] = [(); 2].map(|()| [start, &text(&mut rng)].concat());
            let patch = diff(flags, &old, &new);
            assert_eq!(apply(&patch, &old, false).as_ref(), Some(&new), "{flags}");
            assert_eq!(apply(&patch, &new, true).as_ref(), Some(&old), "{flags}");
        }
    }
}

#[test]
fn a_patch_that_lost_a_line_of_a_hunk_is_refused() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let (old, new) = (text(&mut rng), text(&mut rng));
        let patch = diff("-U99", &old, &new);
        let mut lines = crate::text::lines(&patch);
        let body: Vec<_> = (5..lines.len()).filter(|&at| !lines[at].starts_with(b"\\")).collect();
        let Some(lost) = rng.choice(body) else { continue };
        lines.remove(lost);
        assert_eq!(apply(&lines.concat(), &old, false), None);
    }
}

#[test]
fn a_merge_takes_what_only_one_side_changed() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..300 {
        let (base, changed) = (text(&mut rng), text(&mut rng));
        for sides in [[&base[..], &changed], [&changed, &base], [&changed, &changed]] {
            let merged = merge([&base, sides[0], sides[1]], [b""; 3], MergeRules::default());
            assert!(merged.conflicts == 0 && merged.text == changed);
        }
    }
}
