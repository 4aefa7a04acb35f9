//! Standard output, with the graph down its left side if one is drawn.

use command::Output;
use git_diff::Sink;
use git_diff::text::lines;
use git_repo::Result;

use crate::Graph;

pub struct Page {
    pub out: Output,
    pub graph: Option<Graph>,
}

impl Page {
    /// Appends the graph's rows up to and including the start of the commit's own.
    pub fn start_commit(&mut self, text: &mut Vec<u8>) {
        let Some(graph) = &mut self.graph else { return };
        while !graph.row(text) && !graph.is_settled() {
            text.push(b'\n');
        }
    }

    /// Appends the graph's part of a line.
    pub fn start_line(&mut self, text: &mut Vec<u8>) {
        if let Some(graph) = &mut self.graph {
            graph.filler(text);
        }
    }

    /// Appends `message`, whose first line has been started, and whatever rows the graph needs beyond it.
    pub fn add_message(&mut self, text: &mut Vec<u8>, message: &[u8]) {
        for (index, line) in lines(message).into_iter().enumerate() {
            if index > 0 {
                self.start_line(text);
            }
            text.extend(line);
        }
        let is_terminated = message.ends_with(b"\n");
        while self.graph.as_ref().is_some_and(|graph| !graph.is_settled()) {
            text.extend((!is_terminated).then_some(b'\n'));
            self.start_line(text);
            text.extend(is_terminated.then_some(b'\n'));
        }
    }
}

impl Sink for Page {
    fn emit(&mut self, text: &[u8]) -> Result<()> {
        if self.graph.is_none() {
            return self.out.emit(text);
        }
        let mut drawn = Vec::new();
        for line in lines(text) {
            self.start_line(&mut drawn);
            drawn.extend(line);
        }
        self.out.emit(&drawn)
    }

    /// In bytes, as git has it: colours make the table narrower.
    fn margin(&mut self) -> usize {
        let mut start = Vec::new();
        self.start_line(&mut start);
        start.len()
    }
}
