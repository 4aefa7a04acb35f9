//! `nano` and `vi`. Their commands have cases; here are the screen and the keyboard.

use wentle::Size;

use crate::console::Console;

/// Waits until the screen, with `▮` at the cursor, has `text`.
#[track_caller]
fn see_within(console: &mut Console, text: &str) {
    console.see_where(text, |screen| screen.contains(text));
}

scenarios! {
    fn nano_edits_and_saves(console) {
        console.start(r"printf 'one\r\ntwo\xff\r\n' > f; chmod 755 f; nano f");
        see_within(console, "nano  f\n▮one\ntwo<ff>\n");
        for (keys, text) in [
            ("\x0b\x1b[B\x15", "nano  f *\ntwo<ff>\none\n▮"),
            ("語é\x1b[D", "one\n語▮é\n"),
            ("\x7f\x1bu", "one\n語▮é\n"),
            ("\x17ONE\r", "\n▮one\n"),
            ("\x1c\r1\ra", "[ Replaced 1 occurrence ]"),
            ("\x1f1,3\r\x1ba\x05\x1b6\x01\x15", "\no<ff>▮two<ff>\n1\n"),
            ("\x18", "Save modified buffer? ▮"),
            ("y", "File Name to Write: f▮"),
        ] {
            console.press(keys);
            see_within(console, text);
        }
        console.press("\r");
        assert_eq!(console.status(), 0);
        assert_eq!(console.run(r"printf 'o\xfftwo\xff\r\n1\r\n語é\r\n' | cmp - f; stat -c %a f"), "755\n");
    }

    fn nano_loses_nothing_without_asking(console) {
        console.start("mkdir d; echo theirs > g; nano d/../absent/f");
        see_within(console, "[ New File ]");
        console.press("text\x18y\r");
        see_within(console, "[ Error writing d/../absent/f: No such file or directory ]");
        console.press("\x0f\x0bg\r");
        see_within(console, "File exists; OVERWRITE? ▮");
        console.press("n\x0f\x0bh\r\x18");
        assert_eq!(console.status(), 0);
        assert_eq!(console.run("cat g h"), "theirs\ntext\n");
    }

    fn vi_edits_undoes_and_replays(console) {
        console.start("seq 100 > f; vi f");
        console.see_page("▮1", "\n23\n\"f\" 100L, 292B");
        for (keys, first, ending) in [
            ("Ax", "1x▮", "\n23\n-- INSERT --"),
            ("\x1b[B\x1b[Ay\x03", "1x▮y", "\n23"),
            ("u", "▮1", "\n23"),
            ("\x06", "▮22", "\n44"),
            ("G", "78", "\n99\n▮100"),
            ("?^98", "78", "\n100\n?^98▮"),
            ("\rqaI-\x03jq2@a", "78", "\n-98\n-99\n▮-100"),
            (":3,$d\r:q\r", "1", "\n~\nNo write since last change (add ! to override)"),
        ] {
            console.press(keys);
            console.see_page(first, ending);
        }
        console.press("ZZ");
        assert_eq!(console.status(), 0);
        assert!(!console.emulated().alternate_screen());
        assert_eq!(console.run("cat f"), "1\n2\n");
    }

    fn vi_wraps_wide_characters_and_follows_a_resize(console) {
        console.start(r"printf 'a語語語語語\t|\e[2J\n' > f; vi f");
        console.see_page("▮a語語語語語     |^[[2J", "23B");
        console.press("5l");
        console.resize(Size::new(10, 4));
        console.see("a語語語語\n▮語     |^[\n[2J");
        console.press(":q\r");
        assert_eq!(console.status(), 0);
    }

    fn vi_keeps_unsaved_text_when_it_is_ended(console) {
        console.start("echo old > f; vi f");
        console.see("4B");
        console.press("onew\x03");
        see_within(console, "old\nne▮w");
        console.press("\x1a");
        assert_eq!(console.status(), 148);
        assert!(!console.emulated().alternate_screen());
        console.start("fg");
        see_within(console, "old\nne▮w");
        console.press(":r !kill $PPID\r");
        assert_eq!(console.status(), 1);
        assert_eq!(console.run("cat f f.save"), "old\nold\nnew\n");
    }
}
