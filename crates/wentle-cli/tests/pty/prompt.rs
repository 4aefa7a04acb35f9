//! The prompt and the line editor. `shell-editor` tests each key; these show that it is wired to the shell.

use insta::assert_snapshot;
use wentle::Size;

use crate::console::{Console, SIZE};
use crate::route::{Link, Route};

scenarios! {
    fn prompts_expand_escapes_after_prompt_command(console) {
        console.run(r"n=0; PROMPT_COMMAND='((++n))'; PS0='go\n'; PS1='\u@\h\n\[\e[32m\]\w\[\e[m\] $n:$? \$ '");
        console.run("cd; false");
        console.press("x\x01");
        console.see("\nuser@wentle\n/workspace 1:0 $ cd; false\ngo\nuser@wentle\n~ 2:1 $ ▮x");
    }

    fn bashrc_is_read(console) {
        console.run("echo 'PS1=\"rc> \"; alias hi=\"echo hello\"' > ~/.bashrc");
        console.start("exec bash");
        console.see("rc> ▮");
        assert_eq!(console.run("hi"), "hello\n");
    }

    fn unfinished_commands_continue_at_ps2(console) {
        for line in ["for i in 1 2\r", "do cat <<E\r", "$i 'a!!\r", "E\r"] {
            console.press(line);
            console.expect("> ");
        }
        console.run("done");
        console.press("if true\r");
        console.see("> ▮");
        console.press("then");
        console.see("> then▮");
        console.press("\x03");
        console.finish();
        console.run("echo $?");
        assert_snapshot!("continuation", console.see("$ ▮"));
    }

    fn emacs_keys_edit_the_line(console) {
        console.press("two three\x17\x01echo \x19 \x05\x1b[D\x1b[D");
        console.see("$ echo three tw▮o");
        assert_eq!(console.run("\x0b"), "three tw\n");
    }

    fn tab_completes_commands_files_and_variables(console) {
        console.run("mkdir -p 'some dir' ~/sub; touch 'some dir'/{apple,apricot}; LONG_NAME=1");
        console.clear();
        console.press("basena\tso\t");
        console.see("$ basename some\\ dir/▮");
        console.press("\t\t\t");
        console.see("apple    apricot\n$ basename some\\ dir/ap▮");
        console.press("r\t$LONG_\t~/s\t");
        console.see("$ basename some\\ dir/apricot $LONG_NAME ~/sub/▮");
    }

    fn completion_rules_are_obeyed(console) {
        console.run("f() { COMPREPLY=($(compgen -W \"$3-$COMP_CWORD other\" -- \"$2\")); }; complete -F f tool");
        console.press("tool first f\t");
        console.see("$ tool first first-2 ▮");
    }

    fn a_paste_waits_for_enter(console) {
        assert!(console.emulated().bracketed_paste());
        console.press("\x1b[200~echo one\recho 'a\tb'\x1b[201~");
        assert_eq!(console.see("b'▮"), "$ echo one\necho 'a b'▮");
        assert_eq!(console.run(""), "one\na\tb\n");
    }

    fn wide_characters_wrap_and_survive_a_resize(console) {
        let text = "語".repeat(40);
        console.press(&format!("echo {text}\x01"));
        assert_eq!(console.see("\n語語語語"), format!("$ ▮echo {}\n語語語語", "語".repeat(36)));
        console.resize(Size::new(100, 24));
        console.see(&format!("$ ▮echo {text}"));
        assert_eq!(console.run(""), format!("{text}\n"));
    }

    fn a_line_may_be_longer_than_the_terminals_queue(console) {
        console.press(&format!("x={}", "a".repeat(6000)));
        assert_eq!(console.run("; echo ${#x}"), "6000\n");
    }

    fn type_ahead_goes_to_whoever_reads_next(console) {
        console.press("read a; read b\rone\rtwo\recho $a $b\r");
        console.finish();
        console.see("one two\n$ ▮");

        console.start_until_ready("echo ready; read");
        console.press("\recho typed ahead\r\x04");
        assert_eq!(console.wait(), 0);
        assert!(console.screen().ends_with("\ntyped ahead\n$ exit\n▮"), "{}", console.screen());
    }

    fn keys_after_control_c_start_the_next_line(console) {
        console.press("abandoned");
        console.see("abandoned▮");
        console.press("\x03echo $?\r");
        assert!(console.see("$ echo $?\n130\n$ ▮").starts_with("$ abandoned^C\n"));
    }

    fn marks_bracket_the_prompt_the_input_and_the_output(console) {
        console.press("echo hi; false\r");
        assert_eq!(
            console.expect("\x1b]133;B\x07"),
            "echo hi; false\r\n\x1b[?2004l\x1b]133;C\x07hi\r\n\x1b]133;D;1\x07\x1b[?2004h\x1b]133;A\x07$ "
        );
        console.press("\r");
        assert_eq!(console.finish().1, None);
    }

    fn bind_changes_a_key(console) {
        console.run(r#"bind '"\C-t": "echo bound\r"' 'set completion-ignore-case on'; touch README"#);
        console.press("\x14");
        console.see("\nbound\n$ ▮");
        console.press("cat read\t");
        console.see("$ cat README ▮");
    }

    fn stty_echo_off_hides_typing(console) {
        console.run("stty -echo");
        console.run("echo $((6 * 7))");
        console.see("$ stty -echo\n$ 42\n$ ▮");
    }
}

#[test]
fn a_dumb_terminal_gets_no_escape_sequences() {
    for route in [Route::Library, Route::Binary] {
        let mut console = Console::new(Link::start(route, SIZE, &[("TERM", "dumb")], &[]));
        console.see("$ ▮");
        console.press("echo oe\x02n\r\x1b[A\x17two\rseq 30 | less | tail -n 1; clear; exit\r");
        console.wait();
        assert!(console.screen().contains("echo one\none\n") && console.screen().contains("echo two\ntwo\n"));
        assert!(!console.transcript.contains(&0x1b), "{}", console.transcript.escape_ascii());
    }
}
