//! Python on a terminal.

scenarios! {
    fn the_prompt_edits_completes_recalls_and_survives_ctrl_c(console) {
        console.start("python3 -q");
        console.expect(">>> ");
        console.press("40 + 2\x01100 + \r");
        console.expect("142");
        console.expect(">>> ");
        console.press("\x1b[A + 1\r");
        console.expect("143");
        console.press("divmo\t9, 4)\r");
        console.expect("(2, 1)");
        console.press("print(6 * 111); any(x for x in iter(int, 1))\r");
        console.expect("666");
        console.press("\x03");
        console.expect("KeyboardInterrupt");
        console.expect(">>> ");
        console.press("exit(3)\r");
        assert_eq!(console.status(), 3);
    }

    fn ctrl_c_raises_in_a_loop_a_sleep_and_a_join(console) {
        for wait in ["while True: pass", "time.sleep(999)", "t = threading.Thread(target=time.sleep, args=[999], daemon=True); t.start(); t.join()"] {
            let program = format!(r"import threading, time\ntry:\n print(6 * 111)\n {wait}\nexcept KeyboardInterrupt: exit(7)");
            console.start(&format!("python3 -c $'{program}'"));
            console.expect("666");
            console.press("\x03");
            assert_eq!(console.status(), 7, "{wait}");
        }
    }

    fn pdb_recalls_its_last_command(console) {
        console.start("python3 -c 'x = 111; breakpoint(); exit(x // 100)'");
        console.expect("(Pdb) ");
        console.press("p (x := x * 2)\r");
        console.expect("222");
        console.expect("(Pdb) ");
        console.press("\x1b[A + 1000\r");
        console.expect("1444");
        console.expect("(Pdb) ");
        console.press("c\r");
        assert_eq!(console.status(), 4);
    }
}
