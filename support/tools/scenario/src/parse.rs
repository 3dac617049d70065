//! From text to a [`Scenario`].

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail};

use crate::{Op, PERIOD, Scenario, Statement, WAIT_GROUPS, limits};

/// What may stand outside a body, after `phase`.
const DECLARATIONS: &[&str] = &["chan C CAPACITY", "body NAME"];
/// What may stand inside one.
const STATEMENTS: &[&str] = &[
    "go BODY [N]",
    "log WORD",
    "gosched",
    "send C",
    "recv C",
    "drain C",
    "close C",
    "add W N",
    "done W",
    "wait W",
    "repeat N",
    "end",
];

impl FromStr for Scenario {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        limits::check_size(text.len())?;
        let lines = split(text)?;
        let names = body_names(&lines)?;
        let parser = Parser {
            lines: lines.iter(),
            names: &names,
            capacities: Vec::new(),
        };
        let scenario = parser.scenario()?;
        limits::check_work(&scenario, &names)?;
        Ok(scenario)
    }
}

/// A line that is not blank or only a comment.
struct Line<'a> {
    number: usize,
    /// The first word, in lower case.
    keyword: String,
    arguments: Vec<&'a str>,
}

fn split(text: &str) -> Result<Vec<Line<'_>>> {
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        if line.trim().contains('\r') {
            bail!(
                "line {number}: a bare carriage return; save the file with LF or CRLF line endings"
            );
        }
        let code = line.split('#').next().unwrap_or_default();
        let words: Vec<_> = code.split_whitespace().collect();
        if words.iter().any(|word| word.len() > limits::WORD) {
            bail!(
                "line {number}: a word may be at most {} bytes long",
                limits::WORD
            );
        }
        if let Some((keyword, arguments)) = words.split_first() {
            lines.push(Line {
                number,
                keyword: keyword.to_ascii_lowercase(),
                arguments: arguments.to_vec(),
            });
        }
    }
    Ok(lines)
}

/// Collects the names first, because a `go` may come before the body that it starts.
fn body_names<'a>(lines: &[Line<'a>]) -> Result<Vec<&'a str>> {
    let mut names = Vec::new();
    for line in lines.iter().filter(|line| line.keyword == "body") {
        let [name] = line.arguments[..] else {
            return Err(line.unreadable(DECLARATIONS));
        };
        if names.contains(&name) {
            return Err(line.error(format!("body {name:?} is defined twice")));
        }
        if names.len() == limits::BODIES {
            return Err(line.error(format!("more than {} bodies", limits::BODIES)));
        }
        names.push(name);
    }
    Ok(names)
}

impl Line<'_> {
    fn error(&self, message: impl Display) -> Error {
        anyhow!("line {}: {message}", self.number)
    }

    /// Shows the right form of this line's keyword, or else all the `forms` allowed here.
    fn unreadable(&self, forms: &[&str]) -> Error {
        let keyword = self.keyword.as_str();
        let own = forms
            .iter()
            .find(|it| it.split(' ').next() == Some(keyword));
        self.error(match own {
            Some(form) => format!("`{keyword}` is written `{form}`"),
            None => format!(
                "{keyword:?} means nothing here. The choices are: {}",
                forms.join(", ")
            ),
        })
    }

    fn number(&self, word: &str, what: &str, most: usize) -> Result<usize> {
        let number = word.parse().ok().filter(|&number| number <= most);
        let message = || format!("{what} must be a number from 0 to {most}, not {word:?}");
        number.ok_or_else(|| self.error(message()))
    }

    fn count(&self, word: &str) -> Result<usize> {
        self.number(word, "a count", limits::NUMBER)
    }

    fn group(&self, word: &str) -> Result<usize> {
        self.number(word, "a wait group", WAIT_GROUPS - 1)
    }
}

struct Parser<'a> {
    lines: std::slice::Iter<'a, Line<'a>>,
    names: &'a [&'a str],
    capacities: Vec<usize>,
}

impl Parser<'_> {
    fn scenario(mut self) -> Result<Scenario> {
        let phase = self.phase()?;
        let mut bodies = Vec::new();
        while let Some(line) = self.lines.next() {
            match (line.keyword.as_str(), &line.arguments[..]) {
                ("chan", [number, capacity]) => self.declare_channel(line, number, capacity)?,
                ("body", [_]) => bodies.push(self.block(line, 0)?),
                _ => return Err(line.unreadable(DECLARATIONS)),
            }
        }
        Ok(Scenario {
            phase,
            main: self.body("main")?,
            capacities: self.capacities,
            bodies,
        })
    }

    fn phase(&mut self) -> Result<usize> {
        let advice = "a scenario starts with `phase N`, such as `phase 1`";
        let empty = || anyhow!("there are no statements; {advice}");
        let line = self.lines.next().ok_or_else(empty)?;
        match (line.keyword.as_str(), &line.arguments[..]) {
            ("phase", [phase]) => line.number(phase, "the phase", PERIOD - 1),
            ("phase", _) => Err(line.error(advice)),
            (other, _) => Err(line.error(format!("{advice}, not with {other:?}"))),
        }
    }

    fn declare_channel(&mut self, line: &Line, number: &str, capacity: &str) -> Result<()> {
        let next = self.capacities.len();
        if next == limits::CHANNELS {
            return Err(line.error(format!("more than {next} channels")));
        }
        if number.parse() != Ok(next) {
            let message = format!("channels are numbered in order, so this must be `chan {next}`");
            return Err(line.error(message));
        }
        let capacity = line.number(capacity, "a capacity", limits::NUMBER)?;
        self.capacities.push(capacity);
        Ok(())
    }

    /// Reads statements up to the `end` that closes `opener`.
    fn block(&mut self, opener: &Line, depth: usize) -> Result<Vec<Statement>> {
        if depth > limits::NESTING {
            let message = format!("`repeat` may nest at most {} deep", limits::NESTING);
            return Err(opener.error(message));
        }
        let mut block = Vec::new();
        while let Some(line) = self.lines.next().filter(|line| line.keyword != "body") {
            if line.keyword == "end" && line.arguments.is_empty() {
                return Ok(block);
            }
            block.push(Statement {
                line: line.number,
                op: self.op(line, depth)?,
            });
        }
        Err(opener.error(format!("this `{}` has no `end`", opener.keyword)))
    }

    fn op(&mut self, line: &Line, depth: usize) -> Result<Op> {
        let chan = |word| self.channel(line, word);
        Ok(match (line.keyword.as_str(), &line.arguments[..]) {
            ("go", [name, count @ ..]) if count.len() <= 1 => Op::Go {
                body: self.body(name).map_err(|message| line.error(message))?,
                count: count.first().map_or(Ok(1), |word| line.count(word))?,
            },
            ("log", [word]) => Op::Log((*word).to_owned()),
            ("gosched", []) => Op::Gosched,
            ("send", [c]) => Op::Send(chan(c)?),
            ("recv", [c]) => Op::Recv(chan(c)?),
            ("drain", [c]) => Op::Drain(chan(c)?),
            ("close", [c]) => Op::Close(chan(c)?),
            ("add", [group, count]) => Op::Add {
                group: line.group(group)?,
                count: line.count(count)?,
            },
            ("done", [group]) => Op::Done(line.group(group)?),
            ("wait", [group]) => Op::Wait(line.group(group)?),
            ("repeat", [count]) => Op::Repeat {
                count: line.count(count)?,
                block: self.block(line, depth + 1)?,
            },
            _ => return Err(line.unreadable(STATEMENTS)),
        })
    }

    fn channel(&self, line: &Line, word: &str) -> Result<usize> {
        match self.capacities.len().checked_sub(1) {
            Some(last) => line.number(word, "a declared channel", last),
            None => Err(line.error("no channel is declared yet; put `chan 0 0` above this body")),
        }
    }

    /// Finds a body by its exact name, or else by the only name that differs just in letter case.
    fn body(&self, name: &str) -> Result<usize> {
        let indices = || 0..self.names.len();
        let exact = indices().find(|&index| self.names[index] == name);
        let mut similar = indices().filter(|&index| self.names[index].eq_ignore_ascii_case(name));
        let found = exact.or_else(|| similar.next().filter(|_| similar.next().is_none()));
        found.with_context(|| match self.names {
            [] => format!("no body is named {name:?}"),
            names => format!("no body is named {name:?}. The choices are: {names:?}"),
        })
    }
}
