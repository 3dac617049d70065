//! The workloads on tokio, with mimalloc, which is its strongest form.

use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::{mem, thread};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, Notify, mpsc, oneshot, watch};
use tokio::task::{self, spawn as go};
use tokio::time::sleep;
use workloads::contest::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut run = Run::from_arguments();
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder
        .worker_threads(run.procs)
        .enable_all()
        .build()
        .unwrap();
    let workload = runtime.spawn(async move {
        run.start();
        match run.workload.as_str() {
            "spawn" => spawn(&run).await,
            "chain" => chain(&run).await,
            "goyield" => take_turns(&run).await,
            "pingpong" => pingpong(&run).await,
            "ring" => ring(&run).await,
            "pipeline" => pipeline(&run).await,
            "mutex" => mutex(&run).await,
            "compute" => compute(&mut run).await,
            "skynet" => skynet(&run).await,
            "sleep" => sleepers(&run).await,
            "echo" => echo(&mut run).await,
            "blocking" => blocking(&run).await,
            "parked" => parked(&mut run).await,
            other => panic!("no workload is called {other}"),
        }
        run.report()
    });
    runtime.block_on(workload).unwrap()
}

/// A wait group and a checksum in one: it opens when the amounts add up to the total.
struct Latch(AtomicUsize, Notify);

impl Latch {
    fn new(total: usize) -> &'static Self {
        leak(Self(AtomicUsize::new(total), Notify::new()))
    }

    fn done(&self, amount: usize) {
        if self.0.fetch_sub(amount, AcqRel) == amount {
            self.1.notify_one();
        }
    }

    async fn wait(&self) {
        self.1.notified().await;
        assert_eq!(self.0.load(Acquire), 0);
    }
}

async fn spawn(&Run { n, .. }: &Run) {
    let latch = Latch::new(triangle(n));
    for i in 1..=n {
        go(async move { latch.done(i) });
    }
    latch.wait().await;
}

async fn chain(&Run { n, .. }: &Run) {
    fn link(i: usize, n: usize, sum: usize, out: oneshot::Sender<usize>) {
        go(async move {
            match i == n {
                true => out.send(sum + i).unwrap(),
                false => link(i + 1, n, sum + i, out),
            }
        });
    }
    let (out, result) = oneshot::channel();
    link(1, n, 0, out);
    assert_eq!(result.await.unwrap(), triangle(n));
}

async fn take_turns(&Run { n, width, .. }: &Run) {
    let latch = Latch::new(width);
    for _ in 0..width {
        go(async move {
            for _ in 0..n / width {
                task::yield_now().await;
            }
            latch.done(1);
        });
    }
    latch.wait().await;
}

/// tokio has no rendezvous channel, so these hold one value.
async fn pingpong(&Run { n, .. }: &Run) {
    let ((there, mut inbox), (outbox, mut back)) = (mpsc::channel::<usize>(1), mpsc::channel(1));
    go(async move {
        while let Some(value) = inbox.recv().await {
            outbox.send(value + 1).await.unwrap();
        }
    });
    let mut value = 0;
    for _ in 0..n {
        there.send(value).await.unwrap();
        value = back.recv().await.unwrap();
    }
    assert_eq!(value, n);
}

async fn ring(&Run { n, width, .. }: &Run) {
    let (outboxes, inboxes): (Vec<_>, Vec<_>) =
        (0..width).map(|_| mpsc::channel::<usize>(1)).unzip();
    let (finish, mut last) = mpsc::unbounded_channel();
    for (i, mut inbox) in inboxes.into_iter().enumerate() {
        let (outbox, finish) = (outboxes[(i + 1) % width].clone(), finish.clone());
        go(async move {
            while let Some(hops @ 1..) = inbox.recv().await {
                outbox.send(hops - 1).await.unwrap();
            }
            let _ = finish.send(i);
        });
    }
    outboxes[0].send(n).await.unwrap();
    assert_eq!(last.recv().await, Some(n % width));
}

/// tokio has no channel with several receivers. async-channel is the usual choice.
async fn pipeline(&Run { n, width, .. }: &Run) {
    let (outbox, inbox) = async_channel::bounded(width);
    let latch = Latch::new(4 * triangle(n / 4));
    for _ in 0..4 {
        let (outbox, inbox) = (outbox.clone(), inbox.clone());
        go(async move {
            for i in 1..=n / 4 {
                outbox.send(i).await.unwrap();
            }
        });
        go(async move {
            let mut sum = 0;
            for _ in 0..n / 4 {
                sum += inbox.recv().await.unwrap();
            }
            latch.done(sum);
        });
    }
    latch.wait().await;
}

async fn mutex(&Run { n, width, .. }: &Run) {
    let (count, latch) = (leak(Mutex::new(0)), Latch::new(width));
    for _ in 0..width {
        go(async move {
            for _ in 0..n / width {
                *count.lock().await += 1;
            }
            latch.done(1);
        });
    }
    latch.wait().await;
    assert_eq!(*count.lock().await, n / width * width);
}

async fn compute(run: &mut Run) {
    let checksum = round_checksum(run.width);
    run.start();
    for _ in 0..run.n / run.width {
        let latch = Latch::new(checksum);
        for i in 0..run.width {
            go(async move { latch.done(work(i)) });
        }
        latch.wait().await;
    }
}

async fn skynet(&Run { n, .. }: &Run) {
    fn node(out: mpsc::UnboundedSender<usize>, first: usize, size: usize) {
        if size == 1 {
            return drop(go(async move { out.send(first).unwrap() }));
        }
        go(async move {
            let (children, mut results) = mpsc::unbounded_channel();
            (0..10).for_each(|i| node(children.clone(), first + i * size / 10, size / 10));
            let mut sum = 0;
            for _ in 0..10 {
                sum += results.recv().await.unwrap();
            }
            out.send(sum).unwrap();
        });
    }
    let (out, mut result) = mpsc::unbounded_channel();
    node(out, 1, n);
    assert_eq!(result.recv().await, Some(triangle(n)));
}

async fn sleepers(&Run { n, .. }: &Run) {
    let latch = Latch::new(triangle(n));
    for i in 1..=n {
        go(async move {
            sleep(10 * MS).await;
            latch.done(i);
        });
    }
    latch.wait().await;
}

async fn echo(run: &mut Run) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut clients = Vec::new();
    for _ in 0..run.width {
        let client = TcpStream::connect(listener.local_addr().unwrap())
            .await
            .unwrap();
        let (mut server, _) = listener.accept().await.unwrap();
        [&client, &server]
            .iter()
            .for_each(|end| end.set_nodelay(true).unwrap());
        clients.push(client);
        go(async move {
            // After a short read, tokio skips the read that would only have said "not yet".
            let mut buffer = [0; 1024];
            while let Ok(len @ 1..) = server.read(&mut buffer).await {
                server.write_all(&buffer[..len]).await.unwrap();
            }
        });
    }
    run.start();
    let rounds = run.n / run.width;
    let latch = Latch::new(run.width * triangle(rounds));
    for mut client in clients {
        go(async move {
            let (mut buffer, mut sum) = ([0; 1024], 0);
            for i in 1..=rounds {
                client.write_all(&message(i)).await.unwrap();
                let mut got = 0;
                while got < MESSAGE {
                    got += client.read(&mut buffer[got..]).await.unwrap();
                }
                sum += number_in(&buffer);
            }
            mem::forget(client);
            latch.done(sum);
        });
    }
    latch.wait().await;
}

async fn blocking(&Run { n, width, .. }: &Run) {
    let latch = Latch::new(width);
    for _ in 0..width {
        go(async move {
            for _ in 0..n / width {
                task::spawn_blocking(|| thread::sleep(MS)).await.unwrap();
            }
            latch.done(1);
        });
    }
    latch.wait().await;
}

async fn parked(run: &mut Run) {
    let before = memory();
    let (open, gate) = watch::channel(());
    let (ready, latch) = (Latch::new(run.n), Latch::new(triangle(run.n)));
    for i in 1..=run.n {
        let mut gate = gate.clone();
        go(async move {
            ready.done(1);
            gate.changed().await.unwrap();
            latch.done(i);
        });
    }
    ready.wait().await;
    sleep(50 * MS).await;
    run.note_growth(before);
    open.send(()).unwrap();
    latch.wait().await;
}
