//! The rows of the table. Each runs its workload in the best way that the stage allows.

use std::hint::black_box;
use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{iter, net, process};

use support::{Runtime, WaitGroup, go, gosched, goyield, syscall};
use workloads::echo::{self, Echo};
use workloads::threads::{self, spin_for, system_call};
use workloads::{channels, memory, repeat, spawning, timed, together};

use crate::subjects::Subject;

pub struct Workload {
    pub name: &'static str,
    pub description: &'static str,
    /// The first stage that can run it.
    pub since: u8,
    /// The stages that it shows the gain or the cost of.
    pub chapters: &'static [u8],
    pub measure: Measure,
}

pub enum Measure {
    /// How long this many operations take.
    Time(fn(Subject, usize) -> Duration),
    /// A figure that is the same every time.
    Once(fn(Subject) -> f64),
}

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "reuse",
        description: "goroutines a second, each starting the next and ending",
        since: 1,
        chapters: &[1, 2, 10],
        measure: Measure::Time(reuse),
    },
    Workload {
        name: "burst",
        description: "goroutines a second, in a new runtime that starts 10,000 before any has ended",
        since: 1,
        chapters: &[1],
        measure: Measure::Time(burst),
    },
    Workload {
        name: "yield",
        description: "switches a second, among 100 goroutines that call goyield",
        since: 2,
        chapters: &[2, 3, 9, 10],
        measure: Measure::Time(take_turns),
    },
    Workload {
        name: "pingpong",
        description: "round trips a second, over two unbuffered channels",
        since: 2,
        chapters: &[5, 7, 8, 10],
        measure: Measure::Time(|subject, trips| pingpong::<1>(subject, trips, 0)),
    },
    Workload {
        name: "payload",
        description: "the same, with values of 800 bytes and not 8",
        since: 2,
        chapters: &[],
        measure: Measure::Time(|subject, trips| pingpong::<100>(subject, trips, 0)),
    },
    Workload {
        name: "wakeup",
        description: "round trips a second, while 100 other goroutines are runnable",
        since: 2,
        chapters: &[3],
        measure: Measure::Time(|subject, trips| pingpong::<1>(subject, trips, 100)),
    },
    Workload {
        name: "fairness",
        description: "turns a second for a goroutine on the global queue, while the local one is busy",
        since: 2,
        chapters: &[3, 4],
        measure: Measure::Time(fairness),
    },
    Workload {
        name: "imbalance",
        description: "short computations a second on two Ps, all started by one goroutine",
        since: 2,
        chapters: &[4, 5],
        measure: Measure::Time(imbalance),
    },
    Workload {
        name: "blocking",
        description: "calls a second, by 16 goroutines whose calls each block for 1 ms",
        since: 2,
        chapters: &[6],
        measure: Measure::Time(blocking),
    },
    Workload {
        name: "quickcall",
        description: "system calls a second that return at once, made through syscall from stage 06 on",
        since: 2,
        chapters: &[6, 7],
        measure: Measure::Time(quick_calls),
    },
    Workload {
        name: "hog",
        description: "turns a second for a goroutine that is queued behind a 100 ms loop",
        since: 2,
        chapters: &[7],
        measure: Measure::Time(hog),
    },
    Workload {
        name: "parked",
        description: "parked goroutines in a gigabyte, growable ones from stage 08 on",
        since: 2,
        chapters: &[8],
        measure: Measure::Once(parked),
    },
    Workload {
        name: "connections",
        description: "echoes a second over 200 connections, each with two threads until stage 09",
        since: 6,
        chapters: &[9],
        measure: Measure::Time(connections),
    },
];

fn run<T: Send + 'static>(
    subject: Subject,
    procs: usize,
    main: impl FnOnce() -> T + Send + 'static,
) -> T {
    // SAFETY: no workload uses a thread-local.
    unsafe { Runtime::on(subject.steps).procs(procs).run(main) }
}

/// Stage 01 cannot wait, and has no need to: it drains its queue before `run` returns.
fn wait_if_able(subject: Subject, group: &WaitGroup) {
    if subject.stage > 1 {
        group.wait();
    }
}

fn reuse(subject: Subject, goroutines: usize) -> Duration {
    let shared = Arc::new((OnceLock::new(), WaitGroup::new()));
    let (for_main, for_last) = (shared.clone(), shared.clone());
    let start = run(subject, 1, move || {
        let (start, group) = (Instant::now(), &for_main.1);
        group.add(1);
        spawning::chain(goroutines, move || {
            let (ended, group) = &*for_last;
            ended.get_or_init(Instant::now);
            group.done();
        });
        wait_if_able(subject, group);
        start
    });
    *shared.0.wait() - start
}

fn burst(subject: Subject, goroutines: usize) -> Duration {
    const BURST: usize = 10_000;
    let one_burst = move || {
        let group = WaitGroup::new();
        group.add(BURST);
        for group in iter::repeat_n(group.clone(), BURST) {
            go(move || group.done());
        }
        wait_if_able(subject, &group);
    };
    let bursts = goroutines.div_ceil(BURST);
    let time = timed(|| (0..bursts).for_each(|_| run(subject, 1, one_burst)));
    time.mul_f64(goroutines as f64 / (bursts * BURST) as f64)
}

fn take_turns(subject: Subject, switches: usize) -> Duration {
    run(subject, 1, move || timed(|| repeat(switches, 100, goyield)))
}

fn pingpong<const WORDS: usize>(subject: Subject, trips: usize, bystanders: usize) -> Duration {
    run(subject, 1, move || {
        let crowd = Crowd::start(bystanders, usize::MAX, gosched);
        let time = timed(|| channels::pingpong::<WORDS>(trips));
        crowd.dismiss();
        time
    })
}

/// Goroutines that do something over and over, until dismissed or until they have had enough.
struct Crowd(Arc<AtomicBool>, WaitGroup);

impl Crowd {
    fn start(size: usize, most_turns: usize, turn: fn()) -> Self {
        let crowd = Self(Arc::default(), WaitGroup::new());
        crowd.1.add(size);
        for _ in 0..size {
            let (dismissed, group) = (crowd.0.clone(), crowd.1.clone());
            go(move || {
                let turns = (0..most_turns).take_while(|_| !dismissed.load(Relaxed));
                turns.for_each(|_| turn());
                group.done();
            });
        }
        crowd
    }

    fn dismiss(self) {
        self.0.store(true, Relaxed);
        self.1.wait();
    }
}

/// The total time that the main goroutine waits in `turns` calls of `gosched`, each behind a crowd.
fn wait_behind(subject: Subject, turns: usize, crowd: fn() -> Crowd) -> Duration {
    let one_turn = move |_| {
        let crowd = crowd();
        let wait = timed(gosched);
        crowd.dismiss();
        wait
    };
    run(subject, 1, move || (0..turns).map(one_turn).sum())
}

fn fairness(subject: Subject, turns: usize) -> Duration {
    wait_behind(subject, turns, || Crowd::start(10, 1000, goyield))
}

fn hog(subject: Subject, turns: usize) -> Duration {
    let crowd = || {
        // A P looks at the global queue first on every 61st tick, starting with tick 0. Move off
        // that tick, or `gosched` would return before the loop had run.
        goyield();
        Crowd::start(1, 1000, || spin_for(Duration::from_micros(100)))
    };
    wait_behind(subject, turns, crowd)
}

fn imbalance(subject: Subject, tasks: usize) -> Duration {
    // Few enough to fit in one ring, so that none overflows to where another P would find it.
    const BATCH: usize = 200;
    let compute = |seed| (0..20_000).fold(seed, |x: usize, _| black_box(x ^ (x << 13)));
    let batches = (0..tasks)
        .step_by(BATCH)
        .map(move |done| BATCH.min(tasks - done));
    let batch = move |size| together(size, move |index| _ = compute(index));
    run(subject, 2, move || timed(|| batches.for_each(batch)))
}

fn blocking(subject: Subject, calls: usize) -> Duration {
    let block = move || threads::blocking(calls, 16, subject.stage >= 6);
    run(subject, 1, move || timed(block))
}

fn quick_calls(subject: Subject, calls: usize) -> Duration {
    let call = move |_| _ = black_box(system_call(subject.stage >= 6, process::id));
    run(subject, 1, move || timed(|| (0..calls).for_each(call)))
}

fn parked(subject: Subject) -> f64 {
    let bytes_each = match subject.stage {
        8.. => memory::growable,
        _ => memory::parked,
    };
    1e9 / run(subject, 1, move || bytes_each(25_000, || ()))
}

/// Both ends of a new connection, for a stage that has no poller.
fn blocking_connection() -> [BlocksItsThread; 2] {
    let listener = net::TcpListener::bind("127.0.0.1:0").unwrap();
    let client = net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    [client, listener.accept().unwrap().0].map(BlocksItsThread)
}

struct BlocksItsThread(net::TcpStream);

impl Read for BlocksItsThread {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        syscall(|| self.0.read(buffer))
    }
}

/// One byte always fits in the kernel's buffer, so these never block.
impl Write for BlocksItsThread {
    fn write(&mut self, data: &[u8]) -> std::io::Result<usize> {
        self.0.write(data)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

fn connections(subject: Subject, echoes: usize) -> Duration {
    run(subject, 1, move || match subject.stage {
        9.. => time_echoes(echoes, echo::connection),
        _ => time_echoes(echoes, blocking_connection),
    })
}

fn time_echoes<S: Read + Write + Send + 'static>(n: usize, connect: fn() -> [S; 2]) -> Duration {
    const CONNECTIONS: usize = 200;
    let echo = Echo::new(CONNECTIONS, connect);
    // The first round makes the threads. A short one would mostly time its own start.
    echo.round::<1>(CONNECTIONS);
    let total = n.max(10 * CONNECTIONS);
    timed(|| echo.round::<1>(total)).mul_f64(n as f64 / total as f64)
}
