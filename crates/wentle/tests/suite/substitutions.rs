//! A `>( )` belongs to its command, which waits for it unless it cannot finish.

use std::time::Duration;

use wentle::{Limit, Size};

use crate::sessions::ask;
use crate::{sandbox, stdout};

/// Scripts and their output, which is the same in a new shell and in a session.
const SCRIPTS: [(&str, &str); 16] = [
    ("seq 3 > >(sleep .05; cat)", "1\n2\n3\n"),
    ("echo a > >(while read line; do sleep .05; echo $line; done | cat)", "a\n"),
    ("echo a | tee >(read -t .05 <> <(:); cat) >/dev/null", "a\n"),
    ("echo a > >(tee >(sleep .05; cat) >/dev/null)", "a\n"),
    ("echo a > >(cat - <(sleep .05; echo b))", "a\nb\n"),
    ("bash -c 'exec > >(sleep .05; cat); echo a'", "a\n"),
    ("trap '' INT QUIT; echo a > >(sleep .05; cat)", "a\n"),
    ("exec > >(sleep .05; cat); echo a", "a\n"),
    ("exec > >(sleep .05; cat); echo a; sleep 1000 &", "a\n"),
    // These leave something that cannot finish, or that is meant to run on.
    ("exec 3> >(cat; sleep 1000); echo a >&3; sleep 1000 &", "a\n"),
    ("exec 3> >(while :; do read -t 1000 line && echo $line; done); echo a >&3; sleep 1000 &", "a\n"),
    ("mkfifo never; echo a > >(cat; cat never)", "a\n"),
    ("echo a > >(cat; sleep infinity)", "a\n"),
    ("echo a > >(cat; sleep 1000 &)", "a\n"),
    ("echo a; : > >(sleep 1000) & wait", "a\n"),
    ("head -1 <(echo a; sleep 1000)", "a\n"),
];

#[tokio::test]
async fn a_command_has_the_output_of_its_substitutions() {
    for (script, expected) in SCRIPTS {
        assert_eq!(stdout(&sandbox(), script).await, expected, "{script}");
    }
    let sandbox = sandbox();
    let output = sandbox.script("echo a > >(sleep .05; cat)").pty(Size::default()).output().await.unwrap();
    assert_eq!(output.stdout, b"a\r\n");
}

#[tokio::test]
async fn so_does_a_command_in_a_session() {
    for (script, expected) in SCRIPTS {
        let sandbox = sandbox();
        assert_eq!(ask(&sandbox.session().await.unwrap(), script).await, expected, "{script}");
    }
}

#[tokio::test]
async fn one_that_writes_only_to_a_file_is_waited_for() {
    for work in ["sleep .05; cat", "sort -n"] {
        let sandbox = sandbox();
        stdout(&sandbox, &format!("exec &>/dev/null; seq 100000 > >({work} >file)")).await;
        assert_eq!(sandbox.process_count(), 0);
        assert_eq!(stdout(&sandbox, "wc -l <file").await, "100000\n");
    }
}

#[tokio::test]
async fn the_timeout_covers_the_wait() {
    let sandbox = sandbox();
    let command = sandbox.script(": > >(sleep 1000)").timeout(Duration::from_millis(50));
    assert_eq!(command.output().await.unwrap().status.limit(), Some(Limit::Timeout));
    assert_eq!(sandbox.process_count(), 0);
}

#[tokio::test]
async fn a_session_whose_output_is_filtered_gives_each_command_its_own() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    assert_eq!(ask(&session, "exec 3>&1 > >(tee log); echo first").await, "first\n");
    for round in 0..200 {
        assert_eq!(ask(&session, &format!("echo {round}")).await, format!("{round}\n"));
    }
    ask(&session, "exec > >(while read line; do sleep .01; echo \"<$line>\"; done)").await;
    assert_eq!(ask(&session, "echo a; echo b").await, "<a>\n<b>\n");
    let output = session.script("sleep 1000").timeout(Duration::from_millis(50)).output().await.unwrap();
    assert_eq!(output.status.limit(), Some(Limit::Timeout));
    assert_eq!(ask(&session, "echo c; exec >&3").await, "<c>\n");
    assert_eq!(ask(&session, "wc -l <log").await, "204\n");
}

#[tokio::test]
async fn a_session_tells_its_background_jobs_by_how_they_were_started() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    assert_eq!(ask(&session, "set -m; while :; do :; done & echo started").await, "started\n");
}
