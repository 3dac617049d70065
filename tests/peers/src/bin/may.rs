//! The workloads on may. It takes two mappings for each stack, so those that would pass
//! `vm.max_map_count` are left out.

use std::io::{Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::{mem, thread};

use may::coroutine::{Builder, yield_now};
use may::net::{TcpListener, TcpStream};
use may::sync::{Mutex, Semphore, SyncFlag, mpmc, mpsc, spsc};
use workloads::contest::*;

fn main() {
    let mut run = Run::from_arguments();
    // The pool of stacks is filled before the clock starts, so it is sized to the workload.
    let pool = match run.workload.as_str() {
        "chain" => 16,
        "compute" => 12_000,
        _ => 1024,
    };
    // Sizes are in words: 16 KiB for each task, and 256 KiB for the first.
    (may::config().set_workers(run.procs))
        .set_stack_size(0x800)
        .set_pool_capacity(pool);
    let workload = move || {
        run.start();
        match run.workload.as_str() {
            "chain" => chain(&run),
            "goyield" => take_turns(&run),
            "pingpong" => pingpong(&run),
            "ring" => ring(&run),
            "pipeline" => pipeline(&run),
            "mutex" => mutex(&run),
            "compute" => compute(&mut run),
            "echo" => echo(&mut run),
            "blocking" => blocking(&run),
            other => panic!("no workload is called {other}"),
        }
        run.report()
    };
    // SAFETY: as in `go`.
    let first = unsafe { Builder::new().stack_size(0x8000).spawn(workload) };
    first.unwrap().join().unwrap()
}

fn go(task: impl FnOnce() + Send + 'static) {
    // SAFETY: no workload uses a thread-local, or much stack.
    unsafe { may::coroutine::spawn(task) };
}

/// A wait group and a checksum in one: it opens when the amounts add up to the total.
struct Latch(AtomicUsize, SyncFlag);

impl Latch {
    fn new(total: usize) -> &'static Self {
        leak(Self(AtomicUsize::new(total), SyncFlag::new()))
    }

    fn done(&self, amount: usize) {
        if self.0.fetch_sub(amount, AcqRel) == amount {
            self.1.fire();
        }
    }

    fn wait(&self) {
        self.1.wait();
        assert_eq!(self.0.load(Acquire), 0);
    }
}

fn chain(&Run { n, .. }: &Run) {
    fn link(i: usize, n: usize, sum: usize, out: spsc::Sender<usize>) {
        go(move || match i == n {
            true => out.send(sum + i).unwrap(),
            false => link(i + 1, n, sum + i, out),
        });
    }
    let (out, result) = spsc::channel();
    link(1, n, 0, out);
    assert_eq!(result.recv().unwrap(), triangle(n));
}

fn take_turns(&Run { n, width, .. }: &Run) {
    let latch = Latch::new(width);
    for _ in 0..width {
        go(move || {
            (0..n / width).for_each(|_| yield_now());
            latch.done(1);
        });
    }
    latch.wait();
}

/// may has only unbounded channels. One value is in flight.
fn pingpong(&Run { n, .. }: &Run) {
    let ((there, inbox), (outbox, back)) = (spsc::channel::<usize>(), spsc::channel());
    go(move || {
        inbox
            .into_iter()
            .for_each(|value| outbox.send(value + 1).unwrap())
    });
    let mut value = 0;
    for _ in 0..n {
        there.send(value).unwrap();
        value = back.recv().unwrap();
    }
    assert_eq!(value, n);
}

fn ring(&Run { n, width, .. }: &Run) {
    let (mut outboxes, inboxes): (Vec<_>, Vec<_>) =
        (0..width).map(|_| spsc::channel::<usize>()).unzip();
    let (finish, last) = mpsc::channel();
    outboxes[0].send(n).unwrap();
    outboxes.rotate_left(1);
    for (i, (outbox, inbox)) in outboxes.into_iter().zip(inboxes).enumerate() {
        let finish = finish.clone();
        go(move || {
            for hops in inbox {
                match hops {
                    0 => return finish.send(i).unwrap(),
                    _ => outbox.send(hops - 1).unwrap(),
                }
            }
        });
    }
    assert_eq!(last.recv().unwrap(), n % width);
}

/// A semaphore bounds the unbounded channel.
fn pipeline(&Run { n, width, .. }: &Run) {
    let (outbox, inbox) = mpmc::channel();
    let (room, latch) = (leak(Semphore::new(width)), Latch::new(4 * triangle(n / 4)));
    for _ in 0..4 {
        let (outbox, inbox) = (outbox.clone(), inbox.clone());
        go(move || {
            for i in 1..=n / 4 {
                room.wait();
                outbox.send(i).unwrap();
            }
        });
        go(move || {
            let mut sum = 0;
            for _ in 0..n / 4 {
                sum += inbox.recv().unwrap();
                room.post();
            }
            latch.done(sum);
        });
    }
    latch.wait();
}

fn mutex(&Run { n, width, .. }: &Run) {
    let (count, latch) = (leak(Mutex::new(0)), Latch::new(width));
    for _ in 0..width {
        go(move || {
            (0..n / width).for_each(|_| *count.lock().unwrap() += 1);
            latch.done(1);
        });
    }
    latch.wait();
    assert_eq!(*count.lock().unwrap(), n / width * width);
}

fn compute(run: &mut Run) {
    let checksum = round_checksum(run.width);
    run.start();
    for _ in 0..run.n / run.width {
        let latch = Latch::new(checksum);
        (0..run.width).for_each(|i| go(move || latch.done(work(i))));
        latch.wait();
    }
}

fn echo(run: &mut Run) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let clients = Vec::from_iter((0..run.width).map(|_| {
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (mut server, _) = listener.accept().unwrap();
        [&client, &server]
            .iter()
            .for_each(|end| end.set_nodelay(true).unwrap());
        go(move || {
            let mut buffer = [0; 1024];
            while let Ok(len @ 1..) = server.read(&mut buffer) {
                server.write_all(&buffer[..len]).unwrap();
            }
        });
        client
    }));
    run.start();
    let rounds = run.n / run.width;
    let latch = Latch::new(run.width * triangle(rounds));
    for mut client in clients {
        go(move || {
            let (mut buffer, mut sum) = ([0; MESSAGE], 0);
            for i in 1..=rounds {
                client.write_all(&message(i)).unwrap();
                client.read_exact(&mut buffer).unwrap();
                sum += number_in(&buffer);
            }
            mem::forget(client);
            latch.done(sum);
        });
    }
    latch.wait();
}

/// may has no pool for blocking calls, so each task has a thread of its own to make them.
fn blocking(&Run { n, width, .. }: &Run) {
    let latch = Latch::new(width);
    for _ in 0..width {
        go(move || {
            let ((ask, asked), (reply, replied)) = (std::sync::mpsc::channel(), mpsc::channel());
            thread::spawn(move || {
                for () in asked {
                    thread::sleep(MS);
                    reply.send(()).unwrap();
                }
            });
            for _ in 0..n / width {
                ask.send(()).unwrap();
                replied.recv().unwrap();
            }
            latch.done(1);
        });
    }
    latch.wait();
}
