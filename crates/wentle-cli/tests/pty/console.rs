//! A keyboard and an emulated screen, on either route.

use std::num::NonZero;

use wentle::Size;

use crate::route::{Link, Route, Silence};

pub const SIZE: Size = Size::new(80, 24);

const OUTPUT_MARK: &str = "\x1b]133;C\x07";
const END_MARK: &str = "\x1b]133;D";
const INPUT_MARK: &str = "\x1b]133;B\x07";

pub struct Console {
    pub link: Link,
    emulator: vt100::Parser,
    /// All that the terminal was sent.
    pub transcript: Vec<u8>,
    /// How much of it [`Self::expect`] has passed.
    seen: usize,
}

fn sides(size: Size) -> [NonZero<u16>; 2] {
    [size.rows, size.columns].map(|side| side.try_into().unwrap())
}

impl Console {
    pub fn new(link: Link) -> Self {
        let [rows, columns] = sides(SIZE);
        Self { link, emulator: vt100::Parser::new(rows, columns, 0), transcript: Vec::new(), seen: 0 }
    }

    /// An interactive shell whose prompt is `$ `.
    pub fn at_prompt(route: Route) -> Self {
        let mut console = Self::new(Link::start(route, SIZE, &[], &[]));
        console.expect(INPUT_MARK);
        console.run("PS1='$ '; history -c");
        console.clear();
        console
    }

    /// Clears the screen, at a prompt.
    pub fn clear(&mut self) {
        self.press("\x0c");
        self.expect(INPUT_MARK);
    }

    pub fn press(&mut self, keys: &str) {
        self.link.send(keys.as_bytes());
    }

    pub fn resize(&mut self, size: Size) {
        let [rows, columns] = sides(size);
        self.emulator.screen_mut().set_size(rows, columns);
        self.link.resize(size);
    }

    /// Types a command, and waits until the shell has begun to run it.
    pub fn start(&mut self, command: &str) {
        self.press(&format!("{command}\r"));
        self.expect(OUTPUT_MARK);
    }

    /// Waits for the next prompt. Returns what was printed before it, with plain newlines, and the last status.
    #[track_caller]
    pub fn finish(&mut self) -> (String, Option<u8>) {
        let output = self.expect(END_MARK).replace("\r\n", "\n");
        let status = self.expect("\x07").strip_prefix(';').map(|status| status.parse().unwrap());
        self.expect(INPUT_MARK);
        (output, status)
    }

    /// Waits for the next prompt, and returns the last status.
    #[track_caller]
    pub fn status(&mut self) -> u8 {
        self.finish().1.expect("no command ran")
    }

    /// Runs a command, and returns what it printed.
    #[track_caller]
    pub fn run(&mut self, command: &str) -> String {
        self.start(command);
        self.finish().0
    }

    /// Starts a command that prints `ready` once it can be disturbed, and waits for that.
    #[track_caller]
    pub fn start_until_ready(&mut self, command: &str) {
        self.start(command);
        self.expect("ready\r\n");
    }

    /// Waits for `text` in the output that has not been passed yet. Returns what came before it.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        let mut from = self.seen;
        loop {
            if let Some(at) =
                self.transcript[from..].windows(text.len()).position(|own| own == text.as_bytes())
            {
                let before = String::from_utf8_lossy(&self.transcript[self.seen..from + at]).into_owned();
                self.seen = from + at + text.len();
                return before;
            }
            from = from.max(self.transcript.len().saturating_sub(text.len()));
            self.receive(text);
        }
    }

    /// Waits until the screen, with `▮` at the cursor, ends with `ending`. Returns all of it.
    #[track_caller]
    pub fn see(&mut self, ending: &str) -> String {
        self.see_where(ending, |screen| screen.ends_with(ending))
    }

    /// Waits until the screen's first row is `first`, and then as [`Self::see`] does.
    #[track_caller]
    pub fn see_page(&mut self, first: &str, ending: &str) -> String {
        let is_page = |screen: &str| screen.lines().next() == Some(first) && screen.ends_with(ending);
        self.see_where(&format!("{first}...{ending}"), is_page)
    }

    /// Waits until the screen passes `test`, which `awaited` describes. Returns all of it.
    #[track_caller]
    pub fn see_where(&mut self, awaited: &str, test: impl Fn(&str) -> bool) -> String {
        while !test(&self.screen()) {
            self.receive(awaited);
        }
        self.screen()
    }

    /// Waits for the program to end, and returns its status.
    #[track_caller]
    pub fn wait(&mut self) -> i32 {
        loop {
            match self.link.receive() {
                Ok(output) => self.show(&output),
                Err(Silence::Ended) => return self.link.wait(),
                Err(Silence::TimedOut) => panic!("still running, with this screen:\n{}", self.screen()),
            }
        }
    }

    pub fn emulated(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    /// The rows, with `▮` inserted at the cursor.
    pub fn screen(&self) -> String {
        let screen = self.emulated();
        let (columns, (row, column)) = (screen.size().1.get(), screen.cursor_position());
        let mut rows: Vec<_> = screen.rows(0, columns).collect();
        let cells = (0..column)
            .filter_map(|column| screen.cell(row, column))
            .filter(|cell| !cell.is_wide_continuation());
        let before: String =
            cells.map(|cell| if cell.has_contents() { cell.contents() } else { " " }).collect();
        let own = &mut rows[usize::from(row)];
        *own = format!("{before}▮{}", own.get(before.len()..).unwrap_or_default());
        rows.iter().map(|row| row.trim_end()).collect::<Vec<_>>().join("\n").trim_end().into()
    }

    #[track_caller]
    fn receive(&mut self, awaited: &str) {
        match self.link.receive() {
            Ok(output) => self.show(&output),
            Err(silence) => {
                let tail = self.transcript[self.transcript.len().saturating_sub(400)..].escape_ascii();
                panic!(
                    "{silence:?} while waiting for {awaited:?}\nscreen:\n{}\nlast output: {tail}",
                    self.screen()
                );
            }
        }
    }

    fn show(&mut self, output: &[u8]) {
        self.emulator.process(output);
        self.transcript.extend(output);
    }
}
