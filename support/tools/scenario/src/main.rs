//! Generates scenarios, and compares the stored logs with what real Go prints.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use scenario::{Scenario, generate, recorded};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cargo run -p scenario -- COMMAND

  generate SEED   print a random scenario
  check FILE      say whether a scenario can be read
  verify          run every stored scenario on Go 1.26, and compare the logs
  record          run them on Go 1.26, and store the logs";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let result = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["generate", seed] => match seed.parse() {
            Ok(seed) => Ok(generate(seed)),
            Err(_) => Err(format!("a seed is a whole number, not {seed:?}").into()),
        },
        ["check", file] => check(file),
        ["verify"] => verify(),
        ["record"] => record(),
        _ => Err(USAGE.into()),
    };
    match result {
        Ok(text) => {
            println!("{}", text.trim_end());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn check(file: &str) -> Result<String> {
    let scenario = Scenario::read(Path::new(file)).map_err(|error| format!("{file}: {error}"))?;
    let (bodies, channels) = (scenario.bodies.len(), scenario.capacities.len());
    Ok(format!("ok (bodies: {bodies}, channels: {channels})"))
}

fn verify() -> Result<String> {
    for (file, fresh) in ask_go()? {
        let stored = fs::read_to_string(&file)?;
        if !stored.lines().eq(fresh.lines()) {
            let same = stored.lines().zip(fresh.lines());
            let line = 1 + same.take_while(|(stored, fresh)| stored == fresh).count();
            return Err(format!("{}:{line}: Go now prints something else", file.display()).into());
        }
    }
    Ok("Go agrees with every stored log.".to_owned())
}

fn record() -> Result<String> {
    for (file, fresh) in ask_go()? {
        fs::write(file, fresh)?;
    }
    Ok("Stored Go's logs in tests/oracle.".to_owned())
}

/// Each file of results, with what Go says that it should hold.
fn ask_go() -> Result<Vec<(PathBuf, String)>> {
    let version = output(Command::new("go").args(["env", "GOVERSION"]))?;
    if !version.starts_with("go1.26") {
        return Err(format!("the logs are Go 1.26's, but `go` is {}", version.trim()).into());
    }
    let scratch = recorded::folder().join("../../target/oracle");
    fs::create_dir_all(&scratch)?;
    let (oracle, generated) = (scratch.join("oracle"), scratch.join("generated.scn"));
    let mut build = Command::new("go");
    build.current_dir(recorded::folder().join("go"));
    output(build.args(["build", "-buildvcs=false", "-o"]).arg(&oracle))?;

    let mut files = Vec::new();
    for file in recorded::open_scenarios()? {
        let log = output(Command::new(&oracle).arg(&file))?;
        files.push((file.with_extension("out"), log));
    }
    let mut summaries = format!("{}\n", recorded::HEADER);
    for seed in 0..recorded::SEEDS {
        fs::write(&generated, generate(seed))?;
        let log = output(Command::new(&oracle).arg(&generated));
        let log = log.map_err(|error| format!("seed {seed}: {error}"))?;
        summaries += &(recorded::summary(seed, &log) + "\n");
    }
    files.push((recorded::summaries_file(), summaries));
    Ok(files)
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output();
    let output = output.map_err(|error| format!("cannot run `{program}`: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
