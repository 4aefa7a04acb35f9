//! The history.

use insta::assert_snapshot;

scenarios! {
    fn arrows_and_control_r_recall_commands(console) {
        for command in ["echo first", "echo second", "true"] {
            console.run(command);
        }
        console.press("\x1b[A\x1b[A\x1b[A\x1b[B");
        console.see("$ echo second▮");
        console.press("\x15\x12fir");
        console.see("(reverse-i-search)`fir': echo ▮first");
        assert_eq!(console.run(""), "first\n");
    }

    fn exclamation_marks_expand(console) {
        for command in ["echo one two", "!! three", "echo !$ '!!'", "^three^four"] {
            console.run(command);
        }
        console.press("!missing\r");
        console.finish();
        console.run("history");
        assert_snapshot!("expansion", console.see("$ ▮"));
    }

    fn a_command_of_several_lines_is_one_entry(console) {
        console.run("for i in 1\rdo\recho $i |\rcat\rdone");
        console.run("echo 'a\rb'");
        assert_eq!(console.run("fc -ln"), "\t for i in 1; do echo $i | cat; done\n\t echo 'a\nb'\n");
    }

    fn variables_and_builtins_govern_the_list(console) {
        for command in ["HISTCONTROL=ignoreboth HISTIGNORE='ls*'", "true", "true", " secret=1", "ls", "history -d 1"] {
            console.run(command);
        }
        console.run("history -s echo added");
        assert_eq!(console.run("fc -s added=changed"), "echo changed\nchanged\n");
        assert_eq!(console.run("fc -e 'sed -i s/changed/edited/'"), "echo edited\nedited\n");
        let expected = "    1  true\n    2  history -d 1\n    3  echo added\n    4  echo changed\n    5  echo edited\n";
        assert_eq!(console.run(" history"), expected);
    }

    fn the_next_shell_finds_it_in_the_file(console) {
        console.start("bash");
        console.expect("\x1b]133;B");
        console.run("echo remembered");
        console.press("\x04");
        console.finish();
        console.start("bash");
        console.expect("\x1b]133;B");
        console.press("\x10");
        console.see("echo remembered▮");
    }
}
