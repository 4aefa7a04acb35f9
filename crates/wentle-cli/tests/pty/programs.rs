//! Programs that behave differently on a terminal.

use insta::assert_snapshot;

scenarios! {
    fn stty_shows_changes_and_restores_settings(console) {
        console.run("stty -a");
        console.run("saved=$(stty -g); stty erase ^H -icanon min 2 tab3; stty; stty $saved; stty");
        console.run("stty bogus; stty <<<''");
        assert_snapshot!("stty", console.see("$ ▮"));
    }

    fn tty_names_the_terminal(console) {
        assert_eq!(console.run("echo through > $(tty); tty </dev/null; echo $?"), "through\nnot a tty\n1\n");
    }

    fn reset_rescues_a_raw_terminal(console) {
        let modes = console.run("stty -g");
        console.run("stty raw -echo; tput smcup civis");
        console.run("reset");
        assert_eq!(console.see("$ ▮"), "$ ▮");
        assert!(!console.emulated().hide_cursor());
        assert_eq!(console.run("stty -g"), modes);
    }

    fn clear_and_tput_drive_the_screen(console) {
        console.run("seq 5; clear; tput cup 2 4; tput setaf 1; echo $(tput cols); tput sgr0");
        assert_eq!(console.see("$ ▮"), "\n\n    80\n$ ▮");
        assert_eq!(console.emulated().cell(2, 4).unwrap().fgcolor(), vt100::Color::Idx(1));
    }

    fn read_hides_counts_prompts_edits_and_times_out(console) {
        for (options, keys, shown) in [
            ("-s", "secret\r", "[secret]\n"),
            ("-n 2", "é2", "é2[é2]\n"),
            ("-e -i draft", "\x01a \r", "[a draft]\n"),
        ] {
            console.start(&format!("read {options} -p 'ask: ' x; echo \"[$x]\""));
            console.expect("ask: ");
            console.press(keys);
            let output = console.finish().0;
            assert!(output == shown || (options.starts_with("-e") && output.ends_with(shown)), "{output:?}");
        }
        assert_eq!(console.run("read -t 0.05; echo $?"), "142\n");
    }

    fn an_interrupted_silent_read_turns_echo_back_on(console) {
        console.start("read -s -p ask:");
        console.expect("ask:");
        console.press("\x03");
        console.finish();
        assert!(!console.run("stty").contains("-echo"));
    }

    fn select_asks_until_it_is_answered(console) {
        console.start("select x in red green; do [ $x ] && break; done; echo $x");
        for answer in ["9\r", "2\r"] {
            console.expect("#? ");
            console.press(answer);
        }
        console.finish();
        console.see("1) red\n2) green\n#? 9\n#? 2\ngreen\n$ ▮");
    }

    fn ls_and_grep_adapt_to_a_terminal(console) {
        console.run("mkdir dir; touch a b");
        assert_eq!(console.run(r"\ls; \ls | cat"), "a  b  dir\na\nb\ndir\n");
        for command in ["ls --color=auto", "grep --color=auto b <<<abc"] {
            assert!(console.run(command).contains("\x1b["), "{command}");
            assert!(!console.run(&format!("{command} | cat")).contains('\x1b'), "{command}");
        }
    }

    fn filters_answer_each_line_as_it_is_typed(console) {
        for filter in ["grep -o b", "sed s/abc/b/", "awk '{ print \"b\" }'", "cut -c 2", "tr -d ac"] {
            console.start_until_ready(&format!("echo ready; \\{filter}"));
            console.press("abc\r");
            console.expect("abc\r\nb\r\n");
            console.press("\x04");
            assert_eq!(console.status(), 0);
        }
    }
}
