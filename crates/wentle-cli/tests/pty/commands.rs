//! Commands typed at the prompt print all that they should.

use insta::assert_snapshot;

use crate::route::Link;

scenarios! {
    /// In a similar product these printed nothing: `fd_write` failed with EFAULT, and the shell's stderr was lost.
    fn compound_commands_and_diagnostics_reach_the_screen(console) {
        for command in [
            "echo one",
            "echo b; echo c",
            "echo d && echo e",
            "echo a | cat",
            "(echo sub)",
            "echo `echo backtick`",
            "echo 'semi;colon'",
            "sh -c 'echo b; echo c'",
            "sh -c 'echo to-stderr 1>&2'",
        ] {
            console.run(command);
        }
        assert_snapshot!("compound_commands", console.see("$ ▮"));

        let system = console.run("uname -a");
        assert!(system.contains(" wentle ") && system.lines().count() == 1, "{system}");
        console.start("nosuchcmd");
        assert_eq!(console.finish(), ("bash: nosuchcmd: command not found\n".into(), Some(127)));
        assert_eq!(console.run("echo b; echo c 2>/tmp/e2"), "b\nc\n");
        assert_eq!(console.run("wc -c < /tmp/e2"), "0\n");
    }

    fn errors_do_not_end_the_shell(console) {
        console.start("fi");
        assert_eq!(console.finish(), ("bash: syntax error near unexpected token `fi'\n".into(), Some(2)));
        assert_eq!(console.run("echo ${nothing?}; echo not reached"), "bash: nothing: parameter not set\n");
        assert_eq!(console.run("echo alive"), "alive\n");
    }

    fn a_flood_arrives_whole_and_in_order(console) {
        let expected: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
        let output = console.run("seq 100000");
        assert_eq!(output.split('\n').zip(expected.split('\n')).find(|(got, wanted)| got != wanted), None);
        assert_eq!(output.len(), expected.len());
    }

    fn exit_and_end_of_input_end_the_shell_with_its_status(console) {
        console.start("bash");
        console.expect("\x1b]133;B");
        console.press("exit 7\r");
        console.expect("\x1b]133;D;7");
        console.see("$ ▮");
        console.press("\x04");
        assert_eq!(console.wait(), 7);
        assert!(console.screen().ends_with("$ exit\n▮"), "{}", console.screen());
        assert!(!console.emulated().bracketed_paste());
    }

    fn output_before_an_immediate_exit_is_kept(console) {
        console.press("exec seq 3\r");
        assert_eq!(console.wait(), 0);
        assert_eq!(console.screen(), "$ exec seq 3\n1\n2\n3\n▮");
        if let Link::Library(link) = &console.link {
            assert_eq!(link.terminal.screen().to_string(), "$ exec seq 3\n1\n2\n3");
        }
    }
}
