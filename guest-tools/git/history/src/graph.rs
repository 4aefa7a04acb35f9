//! Draws the lanes to the left of `log --graph`.
//!
//! Each lane leads down to a commit that is yet to be shown. A commit takes these rows, in order, and leaves
//! out those that it has no use for:
//!
//! ```text
//! | | \       Widening: room for the dashes of an octopus merge
//! | *-. \     Commit
//! | |\ \ \    Forking: one edge to each parent
//! | |/ / /    Joining: edges move left, a cell a row, until each is in its lane
//! | | | |     Straight
//! ```

use std::rc::Rc;

use git_diff::colour;
use git_repo::ObjectId;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The commit before was never drawn.
    Gap,
    Widening,
    Commit,
    Forking,
    Joining,
    Straight,
}

#[derive(Clone, Copy)]
struct Lane {
    to: ObjectId,
    colour: usize,
}

/// How a commit's edges leave it.
#[derive(Clone, Copy, Default)]
struct Node {
    lane: usize,
    /// The first parent's lane is further left, so the fork opens with `/`.
    leans_left: bool,
    /// How far the lanes to its right are pushed. It is -1 if the last edge joins its neighbour at once.
    push: isize,
}

/// The state of the drawing.
pub struct Graph {
    /// The escape sequences that the lanes take in turn. There are none if it is plain.
    colours: Rc<[String]>,
    colour: usize,
    commit: Option<ObjectId>,
    mark: u8,
    parents: Vec<ObjectId>,
    node: Node,
    previous_node: Node,
    phase: Phase,
    previous_phase: Phase,
    widened: usize,
    above: Vec<Lane>,
    below: Vec<Lane>,
    /// For each character cell, the lane in `below` that the edge there is heading for.
    cells: Vec<Option<usize>>,
    /// The same, as the last joining row drew it.
    drawn: Vec<Option<usize>>,
    width: usize,
}

struct Row {
    text: Vec<u8>,
    width: usize,
    colours: Rc<[String]>,
}

impl Row {
    fn plain(&mut self, symbol: u8, count: usize) {
        self.text.extend(std::iter::repeat_n(symbol, count));
        self.width += count;
    }

    fn edge(&mut self, lane: Lane, symbol: u8) {
        if let Some(colour) = self.colours.get(lane.colour) {
            git_diff::put!(&mut self.text, colour, symbol, colour::RESET);
            self.width += 1;
        } else {
            self.plain(symbol, 1);
        }
    }
}

/// The colours of the lanes, from `log.graphColors` if that is set.
pub fn lane_colours(config: &git_repo::Config) -> Vec<String> {
    let usual = ["", "bold "].into_iter().flat_map(|weight| {
        ["red", "green", "yellow", "blue", "magenta", "cyan"].map(|name| format!("{weight}{name}"))
    });
    let chosen = config
        .string("log.graphColors")
        .map(|list| list.to_string().split_terminator(',').map(String::from).collect());
    let parse = |name: String| {
        let code = colour::parse(&name);
        if code.is_none() {
            git_repo::report::warning(format_args!("ignored invalid color '{name}' in log.graphColors"));
        }
        code
    };
    Vec::into_iter(chosen.unwrap_or_else(|| usual.collect())).filter_map(parse).collect()
}

impl Graph {
    /// An empty drawing.
    pub fn new(colours: Vec<String>) -> Self {
        Self {
            colour: colours.len().saturating_sub(1),
            colours: colours.into(),
            commit: None,
            mark: b'*',
            parents: Vec::new(),
            node: Node::default(),
            previous_node: Node::default(),
            phase: Phase::Straight,
            previous_phase: Phase::Straight,
            widened: 0,
            above: Vec::new(),
            below: Vec::new(),
            cells: Vec::new(),
            drawn: Vec::new(),
            width: 0,
        }
    }

    /// Whether only straight rows are left to draw for the current commit.
    pub fn is_settled(&self) -> bool {
        self.phase == Phase::Straight
    }

    /// Moves on to the next commit. `parents` are those that will be shown too.
    pub fn advance(&mut self, commit: ObjectId, parents: Vec<ObjectId>, mark: u8) {
        (self.commit, self.parents, self.mark) = (Some(commit), parents, mark);
        self.above = std::mem::take(&mut self.below);
        let known = self.above.iter().position(|lane| lane.to == commit);
        let node = Node { lane: known.unwrap_or(self.above.len()), ..Node::default() };
        self.previous_node = std::mem::replace(&mut self.node, node);
        self.cells = vec![None; 2 * (self.above.len() + self.parents.len())];
        (self.width, self.widened) = (0, 0);
        for index in 0..self.slots() {
            if index == self.node.lane {
                self.route_parents(known.is_none());
            } else {
                let lane = self.lane_below(self.above[index].to);
                self.route(lane);
            }
        }
        self.cells.truncate(self.cells.iter().rposition(Option::is_some).map_or(1, |last| last + 1));
        self.phase = if self.is_settled() { self.first_phase() } else { Phase::Gap };
    }

    fn first_phase(&self) -> Phase {
        if self.needs_room() { Phase::Widening } else { Phase::Commit }
    }

    /// The lanes above, and one for the commit if none leads to it.
    fn slots(&self) -> usize {
        self.above.len().max(self.node.lane + 1)
    }

    fn route_parents(&mut self, is_tip: bool) {
        let count = self.parents.len();
        for index in 0..count {
            if count > 1 || is_tip {
                self.colour = (self.colour + 1) % self.colours.len().max(1);
            }
            let lane = self.lane_below(self.parents[index]);
            if count == 1 || index > 0 {
                self.route(lane);
            } else if lane < self.node.lane {
                (self.node.leans_left, self.node.push) = (true, count as isize - 2);
                let reach = (2 * (self.node.lane - lane)).saturating_sub(3).max(1);
                self.cells[self.width - reach] = Some(lane);
            } else {
                self.node.push = count as isize - 1;
                self.cells[self.width] = Some(lane);
                self.width += 2;
            }
        }
        if count == 0 {
            self.width += 2;
        }
    }

    fn route(&mut self, lane: usize) {
        if self.node.push > 0 && self.cells[self.width - 2] == Some(lane) {
            self.node.push = -1;
        } else {
            self.cells[self.width] = Some(lane);
            self.width += 2;
        }
    }

    fn lane_below(&mut self, to: ObjectId) -> usize {
        self.below.iter().position(|lane| lane.to == to).unwrap_or_else(|| {
            let colour = self.above.iter().find(|lane| lane.to == to).map_or(self.colour, |lane| lane.colour);
            self.below.push(Lane { to, colour });
            self.below.len() - 1
        })
    }

    fn dashes(&self) -> usize {
        self.parents.len().saturating_sub(2 + usize::from(self.node.leans_left))
    }

    fn needs_room(&self) -> bool {
        self.node.lane + 1 < self.above.len() && self.widened < 2 * self.dashes()
    }

    fn phase_after_fork(&self) -> Phase {
        let is_home = |(cell, lane): (usize, &Option<usize>)| lane.is_none_or(|lane| lane == cell / 2);
        if self.cells.iter().enumerate().all(is_home) { Phase::Straight } else { Phase::Joining }
    }

    /// Appends the next row, and returns whether it has the commit's mark.
    pub fn row(&mut self, out: &mut Vec<u8>) -> bool {
        let mut row = Row { text: std::mem::take(out), width: 0, colours: Rc::clone(&self.colours) };
        let phase = self.phase;
        self.phase = match phase {
            Phase::Gap => {
                row.plain(b'.', 3);
                self.first_phase()
            }
            Phase::Widening => self.draw_widening(&mut row),
            Phase::Commit => self.draw_commit(&mut row),
            Phase::Forking => self.draw_fork(&mut row),
            Phase::Joining => self.draw_join(&mut row),
            Phase::Straight => {
                for &lane in &self.below {
                    row.edge(lane, b'|');
                    row.plain(b' ', 1);
                }
                Phase::Straight
            }
        };
        if phase != Phase::Straight && (phase != self.phase || phase == Phase::Commit) {
            self.previous_phase = phase;
        }
        row.plain(b' ', self.width.saturating_sub(row.width));
        *out = row.text;
        phase == Phase::Commit
    }

    /// Appends a row that is not the commit's own.
    pub fn filler(&mut self, out: &mut Vec<u8>) {
        if self.phase != Phase::Commit {
            self.row(out);
            return;
        }
        let mut row = Row { text: std::mem::take(out), width: 0, colours: Rc::clone(&self.colours) };
        for &lane in &self.above {
            row.edge(lane, b'|');
            let is_octopus = Some(lane.to) == self.commit && self.parents.len() > 2;
            row.plain(b' ', if is_octopus { 2 * (self.parents.len() - 2) } else { 1 });
        }
        row.plain(b' ', self.width.saturating_sub(row.width));
        (*out, self.previous_phase) = (row.text, Phase::Straight);
    }

    /// Whether the row above left this lane slanting to the right.
    fn was_pushed(&self, lane: usize) -> bool {
        self.previous_phase == Phase::Forking && self.previous_node.lane < lane
    }

    fn draw_widening(&mut self, row: &mut Row) -> Phase {
        for (index, &lane) in self.above.iter().enumerate() {
            let slants = index > self.node.lane && (self.widened > 0 || self.was_pushed(index));
            row.edge(lane, if slants { b'\\' } else { b'|' });
            row.plain(b' ', if index == self.node.lane { self.widened + 1 } else { 1 });
        }
        self.widened += 1;
        self.first_phase()
    }

    fn draw_commit(&self, row: &mut Row) -> Phase {
        for index in 0..self.slots() {
            if index == self.node.lane {
                row.plain(self.mark, 1);
                for dash in 1..=self.dashes() {
                    let Some(lane) = self.cell(2 * (index + dash + 1)) else { continue };
                    row.edge(self.below[lane], b'-');
                    row.edge(self.below[lane], if dash == self.dashes() { b'.' } else { b'-' });
                }
            } else {
                row.edge(self.above[index], self.passing_edge(index));
            }
            row.plain(b' ', 1);
        }
        if self.parents.len() > 1 { Phase::Forking } else { self.phase_after_fork() }
    }

    fn cell(&self, index: usize) -> Option<usize> {
        self.cells.get(index).copied().flatten()
    }

    /// How another lane passes the commit: it keeps the slant of the rows above and below, if they agree.
    fn passing_edge(&self, lane: usize) -> u8 {
        if lane > self.node.lane && self.node.push > 0 {
            let slants = self.node.push > 1 || self.previous_node.push > 0 && self.was_pushed(lane);
            return if slants { b'\\' } else { b'|' };
        }
        let came_left =
            self.previous_phase == Phase::Joining && self.drawn.get(2 * lane + 1) == Some(&Some(lane));
        if came_left && self.cell(2 * lane) < Some(lane) { b'/' } else { b'|' }
    }

    fn draw_fork(&self, row: &mut Row) -> Phase {
        let mut first_parent = None;
        for (index, &lane) in self.above[..self.node.lane].iter().enumerate() {
            row.edge(lane, b'|');
            match first_parent {
                _ if self.node.leans_left && index + 1 == self.node.lane => {}
                Some(parent) => row.edge(parent, b'_'),
                None => row.plain(b' ', 1),
            }
            first_parent = first_parent.or((lane.to == self.parents[0]).then_some(lane));
        }
        for (index, parent) in self.parents.iter().enumerate() {
            let Some(&lane) = self.below.iter().find(|lane| lane.to == *parent) else { continue };
            let symbol = b"/|\\"[(index + usize::from(!self.node.leans_left)).min(2)];
            row.edge(lane, symbol);
            if symbol == b'\\' && (self.node.push > 0 || index + 1 < self.parents.len()) {
                row.plain(b' ', 1);
            }
        }
        row.plain(b' ', usize::from(self.node.push == 0));
        for &lane in self.above.iter().skip(self.node.lane + 1) {
            row.edge(lane, if self.node.push > 0 { b'\\' } else { b'|' });
            row.plain(b' ', 1);
        }
        self.phase_after_fork()
    }

    /// Moves each edge towards its lane. The first that has far to go gets there at once, by underscores.
    fn draw_join(&mut self, row: &mut Row) -> Phase {
        let mut moved = vec![None; self.cells.len()];
        let mut shortcut = None;
        for (cell, lane) in self.cells.iter().enumerate().filter_map(|(cell, lane)| Some((cell, (*lane)?))) {
            if cell == 2 * lane {
                moved[cell] = Some(lane);
            } else if moved[cell - 1] != Some(lane) {
                let to = if moved[cell - 1].is_none() { cell - 1 } else { cell - 2 };
                moved[to] = Some(lane);
                if shortcut.is_none() {
                    shortcut = Some((to, lane));
                    (2 * lane + 3..cell.saturating_sub(2))
                        .step_by(2)
                        .for_each(|cell| moved[cell] = Some(lane));
                }
            }
        }
        self.drawn.clone_from(&moved);
        moved.pop_if(|last| last.is_none());
        let mut has_underscore = false;
        for (cell, slot) in moved.iter_mut().enumerate() {
            let (symbol, ends_here) = match (*slot, shortcut) {
                (None, _) => (b' ', false),
                (Some(lane), _) if cell == 2 * lane => (b'|', false),
                (Some(lane), Some((start, short))) if lane == short && cell != start => {
                    (b'_', cell != 2 * lane + 3)
                }
                _ => (b'/', has_underscore && shortcut.is_some_and(|(start, _)| cell <= start)),
            };
            has_underscore |= symbol == b'_';
            match *slot {
                Some(lane) => row.edge(self.below[lane], symbol),
                None => row.plain(symbol, 1),
            }
            slot.take_if(|_| ends_here);
        }
        self.cells = moved;
        self.phase_after_fork()
    }
}
