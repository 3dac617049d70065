//! Random scenarios.
//!
//! Each finishes under any order of scheduling, so a scheduler with a wrong rule prints a wrong log
//! instead of hanging. Go's logs are recorded by seed: after any change here, record them again.

use crate::PERIOD;

/// Whole lines of a scenario, each with its line end.
type Lines = String;
/// Adds some bodies, and returns the lines that start them.
type Pattern = fn(&mut Builder) -> Lines;

/// The text of the scenario for `seed`. Seeds take turns at three kinds: enough goroutines to
/// overflow the local queue, a few dozen on channels and wait groups, and both at once.
pub fn generate(seed: u64) -> String {
    let mut builder = Builder {
        random: SplitMix64(seed),
        declarations: Vec::new(),
        bodies: Vec::new(),
        groups: 0,
    };
    let (crowds, synchronises) = (seed % 3 != 1, !seed.is_multiple_of(3));
    let mut main = Lines::new();
    for pattern in builder.patterns(crowds, synchronises) {
        let start = pattern(&mut builder);
        main += &builder.maybe_delegate(start);
        if builder.random.between(1, 3) == 1 {
            main += "gosched\nlog main\n";
        }
    }
    let (phase, main) = (
        builder.random.between(0, PERIOD - 1),
        block("body main", &main),
    );
    let (channels, bodies) = (builder.declarations.concat(), builder.bodies.concat());
    format!("# Generated from seed {seed}.\nphase {phase}\n{channels}{main}{bodies}")
}

/// Written out, because a crate's generator is free to change its sequence in a new version.
struct SplitMix64(u64);

impl SplitMix64 {
    /// A number from `least` to `most`, both included.
    fn between(&mut self, least: usize, most: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        least + ((bits ^ (bits >> 31)) % (most - least + 1) as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() - 1)]
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.between(0, last));
        }
    }
}

fn block(opener: &str, inner: &str) -> Lines {
    let inner: Lines = inner.lines().map(|line| format!("  {line}\n")).collect();
    format!("{opener}\n{inner}end\n")
}

fn repeat(count: usize, inner: &str) -> Lines {
    block(&format!("repeat {count}"), inner)
}

struct Builder {
    random: SplitMix64,
    declarations: Vec<Lines>,
    bodies: Vec<Lines>,
    groups: usize,
}

impl Builder {
    fn patterns(&mut self, crowds: bool, synchronises: bool) -> Vec<Pattern> {
        let mut patterns: Vec<Pattern> = Vec::new();
        if crowds {
            patterns.resize(self.random.between(1, 2), Self::crowd);
        }
        for _ in 0..if synchronises { 1 } else { 3 } {
            patterns.push(self.random.pick(&[Self::tree, Self::spinner]));
        }
        if synchronises {
            let mut all: [Pattern; 5] = [
                Self::pool,
                Self::rally,
                Self::gate,
                Self::barrier,
                Self::limiter,
            ];
            self.random.shuffle(&mut all);
            patterns.extend(&all[..self.random.between(3, 5)]);
        }
        self.random.shuffle(&mut patterns);
        patterns
    }

    fn chan(&mut self, capacities: &[usize]) -> usize {
        let (chan, capacity) = (self.declarations.len(), self.random.pick(capacities));
        self.declarations.push(format!("chan {chan} {capacity}\n"));
        chan
    }

    fn group(&mut self) -> usize {
        self.groups += 1;
        self.groups - 1
    }

    /// Adds a body, and returns the line that starts `count` goroutines on it.
    fn go(&mut self, stem: &str, count: usize, body: &str) -> Lines {
        let name = format!("{stem}{}", self.bodies.len());
        self.bodies.push(block(&format!("body {name}"), body));
        format!("go {name} {count}\n")
    }

    fn go_between(&mut self, stem: &str, least: usize, most: usize, body: &str) -> Lines {
        let count = self.random.between(least, most);
        self.go(stem, count, body)
    }

    fn pause(&mut self) -> Lines {
        "gosched\n".repeat(self.random.pick(&[0, 0, 1, 1, 2]))
    }

    /// Sometimes hands `start` to a goroutine of its own.
    fn maybe_delegate(&mut self, start: Lines) -> Lines {
        if self.random.between(1, 10) > 3 {
            return start;
        }
        let starter = self.pause() + &start;
        self.go("starter", 1, &starter)
    }

    fn crowd(&mut self) -> Lines {
        let work = self.random.pick(&["log a", "log a\ngosched\nlog b"]);
        self.go_between("crowd", 130, 330, work)
    }

    fn tree(&mut self) -> Lines {
        let (mut stem, mut body) = ("leaf", self.pause() + "log leaf");
        for _ in 0..self.random.between(1, 2) {
            let children = self.go_between(stem, 1, 4, &body);
            (stem, body) = ("node", format!("log in\n{children}{}log out", self.pause()));
        }
        self.go_between(stem, 2, 6, &body)
    }

    fn spinner(&mut self) -> Lines {
        let spin = repeat(self.random.between(3, 25), "log spin\ngosched");
        self.go_between("spinner", 1, 4, &spin)
    }

    fn pool(&mut self) -> Lines {
        let (chan, group) = (self.chan(&[0, 0, 1, 2, 5]), self.group());
        let producers = self.random.between(1, 5);
        let send = format!("send {chan}\nlog sent\n{}", self.pause());
        let producer = repeat(self.random.between(2, 9), &send) + &format!("done {group}");
        let consumer = format!("{}drain {chan}", self.pause());
        let closer = format!("wait {group}\nclose {chan}\nlog closed");
        let mut starts = [
            self.go("producer", producers, &producer),
            self.go_between("consumer", 1, 5, &consumer),
            self.go("closer", 1, &closer),
        ];
        self.random.shuffle(&mut starts);
        format!("add {group} {producers}\n{}", starts.concat())
    }

    fn rally(&mut self) -> Lines {
        let (out, back) = (self.chan(&[0, 1]), self.chan(&[0, 1]));
        let turns = self.random.between(3, 40);
        let ping = repeat(turns, &format!("send {out}\nrecv {back}"));
        let pong = repeat(turns, &format!("recv {out}\nsend {back}"));
        self.go("ping", 1, &ping) + &self.go("pong", 1, &pong)
    }

    fn gate(&mut self) -> Lines {
        let chan = self.chan(&[0, 3]);
        let gated = format!("{}recv {chan}\n{}log through", self.pause(), self.pause());
        let opener = format!("gosched\n{}close {chan}\nlog opened", self.pause());
        self.go_between("gated", 3, 12, &gated) + &self.go("opener", 1, &opener)
    }

    fn barrier(&mut self) -> Lines {
        let (group, count) = (self.group(), self.random.between(3, 12));
        let arrive = format!("{}done {group}\nwait {group}\nlog past", self.pause());
        format!("add {group} {count}\n{}", self.go("arrive", count, &arrive))
    }

    fn limiter(&mut self) -> Lines {
        let chan = self.chan(&[1, 2, 3]);
        let limited = format!("send {chan}\nlog hold\ngosched\nrecv {chan}");
        self.go_between("limited", 4, 10, &limited)
    }
}
