//! A drill's scenario as a Go program, laid out as gofmt would.

use scenario::{Op, Scenario, Statement};

use super::{MAIN, Number, channel_name};

/// gofmt keeps a function literal on one line up to this many statements.
const STATEMENTS_ON_A_LINE: usize = 5;

/// The program prints once, at the end: a write is a system call, and sysmon may hand off the P
/// during one, which would change the order.
pub fn go_source(drill: &Scenario) -> String {
    let mut lines = vec![
        "runtime.GOMAXPROCS(1)".to_owned(),
        "time.Sleep(time.Millisecond) // lets the runtime's own goroutines settle".into(),
    ];
    for (c, capacity) in drill.capacities.iter().enumerate() {
        lines.push(match capacity {
            0 => format!("{} := make(chan bool)", channel_name(c)),
            _ => format!("{} := make(chan bool, {capacity})", channel_name(c)),
        });
    }
    lines.push("var wg sync.WaitGroup".into());
    lines.extend(statements(drill, MAIN));
    lines.push("fmt.Println(said)".into());
    format!(
        "package main\n\nimport (\n\t\"fmt\"\n\t\"runtime\"\n\t\"sync\"\n\t\"time\"\n)\n\n\
         var said []int\n\nfunc say(n int) {{ said = append(said, n) }}\n\n\
         func main() {{\n{}}}\n",
        block(&lines)
    )
}

fn statements(drill: &Scenario, g: Number) -> Vec<String> {
    let is_long = |body: &[String]| {
        body.len() > STATEMENTS_ON_A_LINE || body.iter().any(|it| it.starts_with("go "))
    };
    let statement = |Statement { op, .. }: &Statement| match *op {
        Op::Log(ref number) => format!("say({number})"),
        Op::Go { body, .. } => match statements(drill, body) {
            body if is_long(&body) => format!("go func() {{\n{}}}()", block(&body)),
            body => format!("go func() {{ {} }}()", body.join("; ")),
        },
        Op::Gosched => "runtime.Gosched()".into(),
        Op::Send(c) => format!("{} <- true", channel_name(c)),
        Op::Recv(c) => format!("<-{}", channel_name(c)),
        Op::Close(c) => format!("close({})", channel_name(c)),
        Op::Add { count, .. } => format!("wg.Add({count})"),
        Op::Done(_) => "wg.Done()".into(),
        Op::Wait(_) => "wg.Wait()".into(),
        Op::Drain(_) | Op::Repeat { .. } => unreachable!("a drill has no loops"),
    };
    drill.bodies[g].iter().map(statement).collect()
}

fn block(statements: &[String]) -> String {
    let lines = statements.iter().flat_map(|statement| statement.lines());
    lines.map(|line| format!("\t{line}\n")).collect()
}
