//! Properties that tie comparing, writing, reading and applying together.

use super::*;

fn random_text(random: &mut fastrand::Rng) -> Vec<u8> {
    let choices: [&[u8]; 8] = [b"a\n", b"b\n", b"c\n", b"\n", b"-- d\n", b"\te\n", b"\\\n", b"\xff\n"];
    let mut text =
        (0..random.usize(..40)).flat_map(|_| choices[random.usize(..8)]).copied().collect::<Vec<_>>();
    text.extend(random.bool().then_some(b'z'));
    text
}

fn patched(text: &[u8], hunks: &[Hunk]) -> Vec<u8> {
    let mut target = Target::new(text);
    for hunk in hunks {
        let place = target.locate(hunk, Tolerance::default()).expect("the hunk fits");
        assert_eq!(place.offset, 0);
        target.apply(hunk, place);
    }
    target.finish()
}

#[test]
fn a_diff_in_any_format_reads_back_and_applies_both_ways() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..1500 {
        let (old_text, new_text) = (random_text(&mut random), random_text(&mut random));
        let (old, new) = (lines(&old_text), lines(&new_text));
        let format = [Format::Unified, Format::Context, Format::Normal][round % 3];
        let context = if format == Format::Normal { 0 } else { random.usize(..4) };
        let changes = changes(&old, &new, &Settings { horizon: context, ..Settings::default() });
        let mut patch = Vec::new();
        for changes in group(&changes, context, |_| false) {
            let (mut writer, hunk) = (Writer::new(&mut patch), Hunk::new(&old, &new, changes, context));
            match format {
                Format::Unified => writer.unified(&hunk).unwrap(),
                Format::Context => writer.context(&hunk).unwrap(),
                Format::Normal => writer.normal(&hunk).unwrap(),
            }
        }
        let mut reader = PatchReader::new(&patch, false);
        assert_eq!(reader.next_header().map(|header| header.format), (old != new).then_some(format));
        let mut hunks = reader.hunks(format).unwrap();
        assert_eq!(patched(&old_text, &hunks), new_text, "{}", patch.escape_ascii());
        hunks.iter_mut().for_each(Hunk::reverse);
        assert_eq!(patched(&new_text, &hunks), old_text, "{}", patch.escape_ascii());
    }
}

#[test]
fn a_minimal_diff_keeps_a_longest_common_subsequence() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let (old, new) = (random_text(&mut random), random_text(&mut random));
        let (old, new) = (lines(&old), lines(&new));
        let mut longest = vec![0; new.len() + 1];
        for line in &old {
            let above = longest.clone();
            for (y, other) in new.iter().enumerate() {
                longest[y + 1] = if line == other { above[y] + 1 } else { longest[y].max(above[y + 1]) };
            }
        }
        let changes = changes(&old, &new, &Settings { minimal: true, ..Settings::default() });
        assert_eq!(
            old.len() - changes.iter().map(|change| change.old.len()).sum::<usize>(),
            longest[new.len()]
        );
    }
}

#[test]
fn a_search_that_gives_up_still_keeps_only_common_lines() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let texts = [(); 2].map(|()| (0..random.usize(..40)).map(|_| random.u32(..4)).collect::<Vec<_>>());
        let marks = exact::mark(&texts[0], &texts[1], 4, random.usize(1..6));
        let kept = |side: usize| texts[side].iter().zip(&marks[side]).filter(|it| !it.1).map(|it| it.0);
        assert!(kept(0).eq(kept(1)), "{texts:?}");
    }
}

#[test]
fn a_block_moved_in_a_long_text_is_the_only_change() {
    let text: String = (0..20_000).map(|number| format!("{number}\n")).collect();
    let old = lines(text.as_bytes());
    let moved = [&old[600..], &old[..600]].concat();
    for (old, new) in [(&old, &moved), (&moved, &old)] {
        let changes = changes(old, new, &Settings::default());
        assert_eq!(changes.iter().map(|change| change.old.len() + change.new.len()).sum::<usize>(), 1200);
    }
}

#[test]
fn a_damaged_patch_never_panics() {
    let sample = b"diff --git a/x b/y\nrename to y\n--- \"a\\170\"\t1970-01-01 00:00:00 +0000\n+++ b\n@@ -1,3 +1,2 @@\n a\n-b\n c\n\
        ***************\n*** 1,2 ****\n! a\n  b\n--- 1,2 ----\n! c\n  b\n2c2\n< a\n---\n> b\n\\ none\n";
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..5000 {
        let mut patch = sample.to_vec();
        for _ in 0..4 {
            patch[random.usize(..sample.len())] = *random.choice(b"0129 \n+-,\\").unwrap();
        }
        let mut reader = PatchReader::new(&patch[..random.usize(..=sample.len())], false);
        while let Some(Ok(hunks)) = reader.next_header().map(|header| reader.hunks(header.format)) {
            let mut target = Target::new(b"a\nb\nc\n");
            for hunk in &hunks {
                let tolerance = Tolerance { fuzz: random.usize(..3), loose_blanks: random.bool() };
                if let Some(place) = target.locate(hunk, tolerance) {
                    target.apply(hunk, place);
                }
            }
            assert!(target.finish().len() < sample.len());
        }
    }
}

#[test]
fn lines_whose_numbers_share_a_low_byte_are_told_apart() {
    let marks = exact::mark(&[1, 2, 3, 4], &[257, 2, 259, 4], 260, usize::MAX);
    assert_eq!(marks, [[true, false, true, false]; 2]);
}
