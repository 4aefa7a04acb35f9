//! The terminals that guests make with `/dev/ptmx`.

use wentle::Limit;
use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, OpenFlags};

use crate::guest::Arg::Is;
use crate::guest::{Guest, report};
use crate::{builder, sandbox, stdout};

#[tokio::test]
async fn keys_go_in_and_output_comes_out_until_the_last_close() {
    let script = r#"exec 7<> /dev/ptmx; printf 'typo\177ed\n' >&7; exec 8<> /dev/pts/0; read -u 8 line; tty <&8
        echo "got $line" >&8; read -t 0 -u 7 && exec 8>&-; cat <&7 2>&1; test /dev/pts/0 -ef /dev/stdin < /dev/pts/0"#;
    let expected = "/dev/pts/0\ntypo\x08 \x08ed\r\ngot typed\r\ncat: -: Input/output error\n";
    assert_eq!(stdout(&sandbox(), script).await, expected);
}

#[tokio::test]
async fn a_session_takes_a_terminal_and_gets_its_signals() {
    let script = r#"exec 7<> /dev/ptmx
        start() { env --default-signal setsid -c bash -c "trap 'exit 1' HUP; trap 'exit 2' INT; echo ready > /dev/tty; read" <> /dev/pts/0 7>&- & }
        exec 8<> /dev/pts/0; start; read -u 7; ps -o tty= -p $!; setsid -wc true <&8 2>&1; printf '\3' >&7; wait $!; echo $?
        start; read -u 7; exec 7>&-; wait $!; echo $?; ls /dev/pts"#;
    let refusal = "setsid: failed to set the controlling terminal: Operation not permitted";
    assert_eq!(stdout(&sandbox(), script).await, format!("pts/0\n{refusal}\n2\n1\n"));
}

#[tokio::test]
async fn only_a_master_has_a_number() {
    let mut guest = Guest::default();
    for name in ["/dev/ptmx", "/dev/ptmx", "/dev/pts/1", "/dev/pts/2"] {
        let ([path, len], flags) = (guest.constant(name), OpenFlags::READ | OpenFlags::WRITE);
        guest.call("sys_open", &[Is(AT_FDCWD.into()), path, len, Is(flags.bits().into()), Is(0)]);
    }
    (3..=5).for_each(|fd| guest.call("sys_ptsname", &[Is(fd)]));
    let sandbox = guest.install().build().unwrap();
    let [missing, no_terminal] = [Errno::ENOENT, Errno::ENOTTY].map(|errno| -(errno as i32));
    assert_eq!(
        report(&sandbox.command("guest").output().await.unwrap().stderr),
        [3, 4, 5, missing, 0, 1, no_terminal]
    );
}

#[tokio::test]
async fn a_terminal_is_charged_while_either_side_is_open() {
    let sandbox = builder().memory(8 << 20).build().unwrap();
    let script = "for ((n = 0; n < 500; n++)); do exec 7<> /dev/ptmx {side}<> /dev/pts/$n || break; done";
    assert_eq!(sandbox.run(script).await.unwrap().status.limit(), Some(Limit::Memory));
    assert_eq!(sandbox.memory_used(), 0);
}

#[tokio::test]
async fn waiting_on_one_is_not_waiting_for_the_caller() {
    let sandbox = sandbox();
    let script = "exec 7<> /dev/ptmx 8<> /dev/pts/0; { sleep 0.05; echo >&7; } & read -u 8";
    let child = sandbox.script(script).spawn().unwrap();
    assert!(child.wait_for_input().await.exit_status().is_some_and(|status| status.success()));
}
