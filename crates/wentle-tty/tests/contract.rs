//! What a comparison with Linux cannot observe: signals, timers, delimiters and back-pressure.

use std::time::Duration;

use wentle_abi::tty::*;
use wentle_abi::{Signal, SignalSet};
use wentle_tty::{LineDiscipline, Read};

fn terminal(change: impl FnOnce(&mut Termios)) -> LineDiscipline {
    let (mut terminal, mut modes) = (LineDiscipline::new(), Termios::SANE);
    change(&mut modes);
    terminal.set_modes(modes);
    terminal
}

fn raw(minimum: u8, tenths: u8) -> LineDiscipline {
    terminal(|modes| {
        modes.lflag &= !(ICANON | ECHO | ISIG);
        (modes.cc[VMIN], modes.cc[VTIME]) = (minimum, tenths);
    })
}

fn screen(terminal: &mut LineDiscipline) -> Vec<u8> {
    let (mut all, mut buffer) = (Vec::new(), [0; 1000]);
    while terminal.has_output() {
        let count = terminal.transmit(&mut buffer);
        all.extend(&buffer[..count]);
    }
    all
}

#[test]
fn signal_keys_raise_signals_and_discard_input_but_not_output() {
    for (key, signal, echo) in [(3, Signal::INT, "^C"), (28, Signal::QUIT, "^\\"), (26, Signal::TSTP, "^Z")] {
        let mut terminal = LineDiscipline::new();
        terminal.write(b"kept");
        let received = terminal.receive(&[b'x', b'\r', key, b'y']);
        assert_eq!((received.consumed, received.signals), (3, SignalSet::EMPTY.with(signal)));
        assert!(!terminal.can_read());
        assert_eq!(screen(&mut terminal), format!("kept{echo}").as_bytes());
    }
}

#[test]
fn a_signal_key_is_data_when_quoted_or_without_isig() {
    assert!(LineDiscipline::new().receive(b"\x16\x03").signals.is_empty());
    let mut terminal = raw(1, 0);
    assert!(terminal.receive(b"\x03").signals.is_empty());
    assert_eq!(terminal.available(), 1);
}

#[test]
fn vmin_and_vtime_decide_when_a_read_returns() {
    let (buffer, timer) = (&mut [0; 8], Some(Duration::from_millis(500)));
    assert_eq!(raw(0, 0).read(buffer, None, false), Read::Done(0));
    assert_eq!(raw(0, 5).read(buffer, None, false), Read::Wait(timer));
    assert_eq!(raw(0, 5).read(buffer, None, true), Read::Done(0));

    let mut terminal = raw(3, 5);
    assert_eq!(terminal.read(buffer, None, false), Read::Wait(None));
    terminal.receive(b"ab");
    assert_eq!(terminal.read(buffer, None, false), Read::Wait(timer));
    assert_eq!(terminal.read(buffer, None, true), Read::Done(2));

    let mut terminal = raw(3, 0);
    terminal.receive(b"ab");
    assert_eq!(terminal.read(buffer, None, false), Read::Wait(None));
    assert_eq!(terminal.read(&mut buffer[..2], None, false), Read::Done(2));
}

#[test]
fn a_delimiter_ends_a_read_and_leaves_the_rest() {
    for mut terminal in [LineDiscipline::new(), raw(9, 0)] {
        terminal.receive(b"ab:cd\n");
        assert_eq!(terminal.read(&mut [0; 16], Some(b':'), false), Read::Done(3));
        assert_eq!(terminal.available(), 3);
    }
}

#[test]
fn a_full_input_queue_pushes_back_and_loses_nothing() {
    let keys = b"0123456\n".repeat(2000);
    for mut terminal in [LineDiscipline::new(), raw(1, 0)] {
        let mut sent = terminal.receive(&keys).consumed;
        assert_eq!(sent, 4095);
        let (mut got, mut buffer) = (Vec::<u8>::new(), [0; 100]);
        while let Read::Done(count) = terminal.read(&mut buffer, None, false) {
            got.extend(&buffer[..count]);
            sent += terminal.receive(&keys[sent..]).consumed;
        }
        assert_eq!(got, keys);
    }
}

#[test]
fn a_full_output_queue_pushes_back_and_echo_waits_its_turn() {
    let mut terminal = LineDiscipline::new();
    let written = terminal.write(&b"y\n".repeat(1 << 20));
    assert!(written < 1 << 16 && !terminal.can_write());
    assert_eq!(terminal.write(b"more"), 0);
    assert_eq!(terminal.receive(b"\x03").signals, SignalSet::EMPTY.with(Signal::INT));
    let shown = screen(&mut terminal);
    assert_eq!(shown.len(), written + written / 2 + 2);
    assert!(shown.ends_with(b"^C") && terminal.can_write());
}

#[test]
fn echo_that_nobody_reads_stays_bounded() {
    let mut terminal = LineDiscipline::new();
    assert_eq!(terminal.receive(&b"a\x7f".repeat(200_000)).consumed, 400_000);
    assert!(screen(&mut terminal).len() < 80_000);
}

#[test]
fn the_start_key_gets_past_a_full_input_queue() {
    let mut terminal = raw(1, 0);
    terminal.receive(b"\x13");
    terminal.receive(&[b'x'; 5000]);
    assert!(!terminal.can_write());
    assert_eq!(terminal.receive(b"x\x11").consumed, 0);
    assert!(terminal.can_write());
}
