//! `--publish`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;

use crate::{run, wentle};

#[test]
fn a_published_port_is_on_loopback_and_leads_into_the_sandbox() {
    let mut command = wentle(&["--publish", "0:80", "-c", "echo pong | nc -lv 80; read"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address =
        notes.find_map(|line| Some(line.split_once("port 80 is published at ")?.1.to_owned())).unwrap();
    assert!(address.starts_with("127.0.0.1:"), "{address}");
    notes.find(|line| line.starts_with("Listening")).unwrap();

    let (mut client, mut answer) =
        (TcpStream::connect(address).unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (mut pong, mut ping) = ([0; 5], String::new());
    client.read_exact(&mut pong).unwrap();
    client.write_all(b"ping\n").and_then(|()| client.shutdown(Shutdown::Write)).unwrap();
    answer.read_line(&mut ping).unwrap();
    assert_eq!((&pong, &*ping, client.read(&mut [0]).unwrap()), (b"pong\n", "ping\n", 0));
    child.wait().unwrap();
}

#[test]
fn a_port_that_cannot_be_published_is_an_error() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let in_use = format!("{}:80", taken.local_addr().unwrap());
    for (value, why) in [("80", "expected [ADDRESS:]PORT:PORT"), ("80:0", "expected"), (&in_use, "in use")] {
        let (status, output, error) = run(&mut wentle(&["--publish", value, "-c", "echo ran"]));
        assert!(status == 125 && output.is_empty() && error.contains(why), "{error}");
    }
}
