//! Short random programs, and their Go source.
//!
//! A program is built along one timeline, each channel serving a single meeting on it. So it
//! finishes in any order of scheduling, and no candidate can deadlock.

use fastrand::Rng;

/// A goroutine's number in the program, and its index. It is also what the goroutine says.
pub type Number = u8;
pub const MAIN: Number = 0;

/// gofmt keeps a function literal on one line up to this many statements.
const STATEMENTS_ON_A_LINE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Say,
    Go(Number),
    Gosched,
    Send(usize),
    Receive(usize),
    Close(usize),
    Done,
    Wait,
}

/// The rule that a program is built around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Spawning,
    Meeting,
    Buffer,
    Closing,
    Queueing,
    Yielding,
}

#[derive(Clone, Debug)]
pub struct Program {
    /// What each goroutine does, by its number.
    pub bodies: Vec<Vec<Op>>,
    /// Each channel's capacity.
    pub capacities: Vec<usize>,
}

impl Theme {
    /// Seeds take turns at the themes, the plainest first.
    pub fn of(seed: u64) -> Self {
        use Theme::*;
        let all = [Yielding, Spawning, Meeting, Buffer, Closing, Queueing];
        all[(seed % all.len() as u64) as usize]
    }
}

pub fn channel_name(index: usize) -> char {
    ['a', 'b', 'c'][index]
}

impl Program {
    pub fn random(theme: Theme, random: &mut Rng) -> Self {
        let mut program = Self {
            bodies: vec![Vec::new()],
            capacities: Vec::new(),
        };
        let nests = theme == Theme::Spawning || random.u8(..4) == 0;
        let last = if theme == Theme::Spawning {
            random.u8(4..=6)
        } else {
            random.u8(3..=4)
        };
        // Children come straight after their parents, so the source reads 1, 2, 3 from the top.
        let mut parents = vec![MAIN];
        for child in 1..=last {
            parents.truncate(if nests {
                random.usize(1..=parents.len().min(2))
            } else {
                1
            });
            program.push(parents[parents.len() - 1], Op::Go(child));
            program.bodies.push(Vec::new());
            program.maybe_say(child, random);
            parents.push(child);
        }
        program.add(theme, random);
        if theme != Theme::Spawning && random.bool() {
            program.add(Theme::Meeting, random);
        }
        for body in &mut program.bodies[1..] {
            body.extend((!body.contains(&Op::Say)).then_some(Op::Say));
            body.push(Op::Done);
        }
        program.push(MAIN, Op::Wait);
        program
    }

    /// The same program with no `Gosched`.
    pub fn without_yields(&self) -> Self {
        let mut program = self.clone();
        for body in &mut program.bodies {
            body.retain(|&op| op != Op::Gosched);
        }
        program
    }

    fn push(&mut self, g: Number, op: Op) {
        let body = &mut self.bodies[usize::from(g)];
        if op != Op::Say || body.last() != Some(&Op::Say) {
            body.push(op);
        }
    }

    fn maybe_say(&mut self, g: Number, random: &mut Rng) {
        if random.u8(..3) == 0 {
            self.push(g, Op::Say);
        }
    }

    /// Adds one event to the end of the timeline.
    fn add(&mut self, theme: Theme, random: &mut Rng) {
        use Op::*;
        let mut cast: Vec<Number> = (0..).take(self.bodies.len()).collect();
        random.shuffle(&mut cast);
        let c = self.capacities.len();
        let parts: &[&[Op]] = match theme {
            Theme::Spawning => &[&[]],
            // The 61 check can undo one yield, but not two in a row.
            Theme::Yielding => &[&[Gosched, Gosched]],
            Theme::Meeting => &[&[Send(c)], &[Receive(c)]],
            Theme::Buffer => &[&[Send(c), Say, Send(c)], &[Receive(c), Receive(c)]],
            Theme::Closing => &[&[Close(c)], &[Receive(c)], &[Receive(c)]],
            Theme::Queueing => &[&[Receive(c), Receive(c)], &[Send(c)], &[Send(c)]],
        };
        if parts.len() > 1 {
            self.capacities.push(usize::from(theme == Theme::Buffer));
        }
        for (&g, part) in cast.iter().zip(parts) {
            part.iter().chain(&[Say]).for_each(|&op| self.push(g, op));
        }
    }

    /// The program in Go, as gofmt lays it out.
    ///
    /// It prints once, at the end: a write is a system call, and sysmon may hand off the P
    /// during one, which would change the order.
    pub fn go_source(&self) -> String {
        let mut lines = vec![
            "runtime.GOMAXPROCS(1)".to_owned(),
            "time.Sleep(time.Millisecond) // lets the runtime's own goroutines settle".into(),
        ];
        for (index, capacity) in self.capacities.iter().enumerate() {
            let size = if *capacity == 0 {
                String::new()
            } else {
                format!(", {capacity}")
            };
            lines.push(format!("{} := make(chan bool{size})", channel_name(index)));
        }
        lines.push("var wg sync.WaitGroup".into());
        lines.push(format!("wg.Add({})", self.bodies.len() - 1));
        lines.extend(self.statements(MAIN));
        lines.push("fmt.Println(said)".into());
        format!(
            "package main\n\nimport (\n\t\"fmt\"\n\t\"runtime\"\n\t\"sync\"\n\t\"time\"\n)\n\n\
             var said []int\n\nfunc say(n int) {{ said = append(said, n) }}\n\n\
             func main() {{\n{}}}\n",
            block(&lines)
        )
    }

    fn statements(&self, g: Number) -> Vec<String> {
        let statement = |op: &Op| match *op {
            Op::Say => format!("say({g})"),
            Op::Go(child) => match self.statements(child) {
                body if body.len() > STATEMENTS_ON_A_LINE
                    || body.iter().any(|it| it.starts_with("go ")) =>
                {
                    format!("go func() {{\n{}}}()", block(&body))
                }
                body => format!("go func() {{ {} }}()", body.join("; ")),
            },
            Op::Gosched => "runtime.Gosched()".into(),
            Op::Send(c) => format!("{} <- true", channel_name(c)),
            Op::Receive(c) => format!("<-{}", channel_name(c)),
            Op::Close(c) => format!("close({})", channel_name(c)),
            Op::Done => "wg.Done()".into(),
            Op::Wait => "wg.Wait()".into(),
        };
        self.bodies[usize::from(g)].iter().map(statement).collect()
    }
}

fn block(statements: &[String]) -> String {
    let lines = statements.iter().flat_map(|statement| statement.lines());
    lines.map(|line| format!("\t{line}\n")).collect()
}
