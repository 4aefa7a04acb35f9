//! `less` and `more`.

use insta::assert_snapshot;
use wentle::Size;

scenarios! {
    fn less_pages_searches_and_gives_the_screen_back(console) {
        console.start("seq 100 > numbers; less numbers");
        console.see_page("1", "\n23\nnumbers▮");
        for (keys, first, ending) in [
            (" ", "24", "\n46\n:▮"),
            ("\x1b[A", "23", "\n45\n:▮"),
            ("G", "78", "\n100\n(END)▮"),
            ("10g", "10", "\n32\n:▮"),
            ("/5$\rn", "25", "\n47\n:▮"),
            ("/nothing\r", "25", "\nPattern not found▮"),
            ("=", "25", "\nnumbers lines 25-47/100 45%▮"),
        ] {
            console.press(keys);
            console.see_page(first, ending);
        }
        console.press("q");
        assert_eq!(console.status(), 0);
        assert_eq!(console.see("$ ▮"), "$ seq 100 > numbers; less numbers\n$ ▮");
    }

    fn less_follows_a_resize(console) {
        console.start("yes $(seq 20) | less -N");
        console.see(":▮");
        console.resize(Size::new(40, 6));
        assert_snapshot!("less_resized", console.see("      3 1 2 3 4 5 6 7 8 9 10 11 12 13 14\n:▮"));
        console.press("q");
        assert_eq!(console.status(), 0);
    }

    fn less_shows_control_characters_and_lets_only_colours_through(console) {
        console.start(r"printf '\e[31mred\e[m\t\a\377語\e[2J\n' | less -R");
        console.see_page("red     ^G<FF>語^[[2J", "~\n(END)▮");
        assert_eq!(console.emulated().cell(0, 0).unwrap().fgcolor(), vt100::Color::Idx(1));
    }

    fn less_can_be_stopped_and_resumed(console) {
        console.start("seq 100 > numbers; less +50 numbers");
        console.see_page("50", "\n72\n:▮");
        console.press("\x1a");
        assert_eq!(console.status(), 148);
        assert!(!console.emulated().alternate_screen());
        console.start("fg");
        console.see_page("50", "\n72\n:▮");
        console.press("j");
        console.see_page("51", "\n73\n:▮");
    }

    fn less_is_cat_when_its_output_is_not_a_terminal(console) {
        assert_eq!(console.run("seq 1000 | less | tail -n 1"), "1000\n");
        assert_eq!(console.run("seq 2 | less -F"), "1\n2\n");
    }

    fn more_stops_at_the_end_and_leaves_the_text(console) {
        console.start("seq 30 > numbers; more numbers");
        console.see_page("1", "\n23\n--More--(74%)▮");
        console.press(" ");
        console.finish();
        console.see_page("8", "\n30\n$ ▮");
    }
}
