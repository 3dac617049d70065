//! Makes predict-the-output drills. The tutor runs this, so that it need not link the runtime.

mod explain;
mod program;
mod run;

use std::env;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use course::{Workbook, files};
use practice::prediction::{self, Prediction, STORED, STORED_SEEDS};

use program::{Program, Theme};

const USAGE: &str = "usage: cargo run -p predict -- COMMAND

  make SEED   print one drill as JSON
  record      store the drills that the book shows
  verify [N]  run the drills of seeds 1 to N (default 60) on Go 1.26";

/// Go looks at the global queue first on every 61st tick.
const PERIOD: u32 = 61;
/// How many numbers a learner is asked to put in order.
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=8;
/// On a busy machine sysmon can preempt even a short program, so most runs decide.
const RUNS_ON_GO: usize = 9;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["make", seed] => println!("{}", serde_json::to_string(&make(seed.parse()?))?),
        ["record"] => {
            prediction::store(
                &Workbook::current()?,
                (1..=STORED_SEEDS).map(make).collect(),
            )?;
            println!("Stored {STORED_SEEDS} drills in {STORED}.");
        }
        ["verify"] => verify(2 * STORED_SEEDS)?,
        ["verify", count] => verify(count.parse()?)?,
        _ => bail!(USAGE),
    }
    Ok(())
}

/// The first of a seed's programs that is worth asking, and has one answer at every tick count.
fn make(seed: u64) -> Prediction {
    let (theme, mut random) = (Theme::of(seed), fastrand::Rng::with_seed(seed));
    loop {
        let program = Program::random(theme, &mut random);
        // From tick 1 the program ends long before the 61 check, which keeps the story plain.
        let steps = run::run(&program, 1);
        let order = run::said(&steps);
        let agrees = |program: &Program, tick| run::said(&run::run(program, tick)) == order;
        if LENGTHS.contains(&order.len())
            && !order.is_sorted()
            && (theme != Theme::Yielding || !agrees(&program.without_yields(), 1))
            && (theme != Theme::Closing || steps.iter().any(|step| step.wakes() > 1))
            && (0..PERIOD).all(|tick| agrees(&program, tick))
        {
            let (source, turns) = (program.go_source(), explain::explain(&steps));
            return Prediction {
                seed,
                source,
                order,
                turns,
            };
        }
    }
}

fn verify(count: u64) -> Result<()> {
    let version = output(Command::new("go").args(["env", "GOVERSION"]))?;
    ensure!(
        version.starts_with("go1.26"),
        "the orders are Go 1.26's, but `go` is {version}"
    );
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let drills: Vec<_> = (1..=count).map(make).collect();
    files::write(&folder.join("go.mod"), "module drills\n\ngo 1.26\n")?;
    for Prediction { seed, source, .. } in &drills {
        files::write(&folder.join(format!("seed{seed}/main.go")), source)?;
    }
    let untidy = output(Command::new("gofmt").arg("-d").arg(folder))?;
    ensure!(
        untidy.is_empty(),
        "gofmt would change the programs:\n{untidy}"
    );
    output(Command::new("go").current_dir(folder).args([
        "build",
        "-ldflags=-s",
        "-o",
        "bin/",
        "./...",
    ]))?;

    let mut all_agreed = 0;
    for Prediction { seed, order, .. } in &drills {
        let run = |_| output(&mut Command::new(folder.join(format!("bin/seed{seed}"))));
        let runs = (0..RUNS_ON_GO).map(run).collect::<Result<Vec<_>>>()?;
        let expected = prediction::printed(order);
        let agreed = runs.iter().filter(|&printed| *printed == expected).count();
        ensure!(
            agreed > RUNS_ON_GO / 2,
            "seed {seed}: the drill says {expected}, and Go {runs:?}"
        );
        all_agreed += agreed;
    }
    println!(
        "Go agrees on all {count} drills, in {all_agreed} of {} runs.",
        drills.len() * RUNS_ON_GO
    );
    Ok(())
}

fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{stdout}{stderr}"
    );
    Ok(stdout.trim().into())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::path::Path;

    use super::*;

    #[test]
    fn the_stored_drills_are_current_and_all_different() {
        let workbook = Workbook::around(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
        let stored = prediction::stored(&workbook).unwrap();
        let fresh: Vec<_> = (1..=STORED_SEEDS).map(make).collect();
        assert!(
            stored == fresh,
            "{STORED} is stale: run `cargo run -p predict -- record`"
        );
        let sources: HashSet<_> = stored.iter().map(|it| &it.source).collect();
        assert_eq!(sources.len(), stored.len());
    }

    #[test]
    fn the_tick_count_really_changes_a_run() {
        use program::Op::*;
        let program = Program {
            bodies: vec![vec![Go(1), Gosched, Say, Wait], vec![Say, Done]],
            capacities: Vec::new(),
        };
        assert_eq!(run::said(&run::run(&program, 1)), [1, 0]);
        assert_eq!(run::said(&run::run(&program, 0)), [0, 1]);
    }
}
