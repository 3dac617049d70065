//! `just bench`: every workload on every stage that can run it.
//!
//! Each pair is measured by criterion in a process of its own, so that none inherits another's
//! heap or threads, and so that a learner's stage which crashes or hangs can be reported.

mod rows;
mod subjects;

use std::io::{IsTerminal, stderr};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use course::results::{Results, Row, STORED};
use course::{Workbook, files};
use criterion::{Criterion, SamplingMode};
use procfs::Current;

use crate::rows::{Measure, WORKLOADS, Workload};
use crate::subjects::Subject;

const METHOD: &str = "Each figure is criterion's median of 10 samples, taken over half a second \
    after a warm-up, in a release build with LTO and a process of its own. Workloads have one P \
    unless they say otherwise. Differences of under a tenth are within the noise.";

/// The file in which a child process leaves its figure.
const FIGURE: &str = "figure";

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    if let [workload, subject, folder] = &arguments[..] {
        let subject = subjects::all()[subject.parse::<usize>()?];
        return measure_here(
            &WORKLOADS[workload.parse::<usize>()?],
            subject,
            folder.as_ref(),
        );
    }
    let results = measure_all()?;
    println!("\n{}", results.table());
    println!("More is better. Under each figure is its ratio to the one on its left.");
    for row in &results.rows {
        println!("  {}: {}", row.name, row.description);
    }
    if arguments == ["--store"] {
        let json = serde_json::to_string_pretty(&results)? + "\n";
        files::write(&Workbook::current()?.path(STORED), json)?;
        println!("Stored in {STORED}.");
    }
    Ok(())
}

fn measure_all() -> Result<Results> {
    let subjects = subjects::all();
    let mut rows = Vec::new();
    for (index, workload) in WORKLOADS.iter().enumerate() {
        eprint!(
            "[{:2}/{}] {:<11}",
            index + 1,
            WORKLOADS.len(),
            workload.name
        );
        // From the right, so that a learner's stage that is not written yet says so at once.
        let mut figures = vec![None; subjects.len()];
        for (column, subject) in subjects.iter().enumerate().rev() {
            if subject.stage >= workload.since {
                eprint!(" {}", subject.name());
                figures[column] = Some(measure_in_child(index, column, subject)?);
            }
        }
        eprint!(
            "{}",
            if stderr().is_terminal() {
                "\r\x1b[K"
            } else {
                "\n"
            }
        );
        rows.push(Row {
            name: workload.name.to_owned(),
            description: workload.description.to_owned(),
            chapters: workload.chapters.to_vec(),
            figures,
        });
    }
    rows.retain(|row| row.figures.iter().any(Option::is_some));
    Ok(Results {
        machine: machine()?,
        method: METHOD.to_owned(),
        columns: subjects.iter().map(Subject::name).collect(),
        rows,
    })
}

fn measure_in_child(workload: usize, column: usize, subject: &Subject) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let output = Command::new(env::current_exe()?)
        .args([workload, column].map(|index| index.to_string()))
        .arg(folder.path())
        .stdout(Stdio::null())
        .output()?;
    ensure!(
        output.status.success(),
        "this could not be measured ({}).\n\n{}\nA stage must pass `just test {}` first.",
        output.status,
        String::from_utf8_lossy(&output.stderr),
        subject.stage
    );
    Ok(files::read(&folder.path().join(FIGURE))?.parse()?)
}

fn measure_here(workload: &Workload, subject: Subject, folder: &Path) -> Result<()> {
    thread::spawn(|| {
        thread::sleep(Duration::from_secs(60));
        eprintln!(
            "It did not end within a minute.\n{}",
            support::inspect::report_all()
        );
        process::exit(1);
    });
    let figure = match workload.measure {
        Measure::Once(measure) => measure(subject),
        Measure::Time(time) => 1e9 / median_nanos(folder, |count| time(subject, count as usize))?,
    };
    Ok(fs::write(folder.join(FIGURE), figure.to_string())?)
}

/// The time of one operation, given a way to time many.
fn median_nanos(folder: &Path, time: impl Fn(u64) -> Duration) -> Result<f64> {
    let mut criterion = Criterion::default()
        .output_directory(folder)
        .warm_up_time(Duration::from_millis(150))
        .measurement_time(Duration::from_millis(500))
        .sample_size(10)
        .nresamples(2000);
    let mut group = criterion.benchmark_group("group");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("workload", |bencher| bencher.iter_custom(&time));
    group.finish();
    let estimates = files::read(&folder.join("group/workload/new/estimates.json"))?;
    let estimates: serde_json::Value = serde_json::from_str(&estimates)?;
    (estimates["median"]["point_estimate"].as_f64()).context("criterion gave no median")
}

fn machine() -> Result<String> {
    let cpu = procfs::CpuInfo::current()?;
    let kernel = procfs::KernelVersion::current()?;
    let rustc = Command::new("rustc").arg("--version").output()?.stdout;
    Ok(format!(
        "{} cores of {}, with Linux {}.{} and {}",
        thread::available_parallelism()?,
        cpu.model_name(0).unwrap_or(env::consts::ARCH),
        kernel.major,
        kernel.minor,
        String::from_utf8(rustc)?
            .split(" (")
            .next()
            .unwrap_or_default()
    ))
}
