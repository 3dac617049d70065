//! A check's process, and all those that it starts.

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::transcript::Transcript;

/// A running check. Dropping this kills it, with every process that it has started.
pub struct Process {
    child: Child,
    /// Leads the check's process group, and kills the group when its standard input closes. The
    /// kernel closes that however the supervisor ends, even by SIGKILL.
    killer: Child,
    socket: UnixStream,
    output: PipeReader,
}

impl Process {
    pub fn start(mut command: Command, capture_stdout: bool) -> io::Result<Self> {
        // The check's group does not get the terminal's signals, so Ctrl-Z would stop only its
        // watchdog. The check inherits the second setting, which lets it write to the terminal.
        for signal in [libc::SIGTSTP, libc::SIGTTOU] {
            // SAFETY: ignoring a signal runs no code.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
        }
        let killer = Command::new("/bin/sh")
            .args(["-c", "read line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .process_group(0)
            .spawn()?;
        let group = killer.id() as i32;
        // Under qemu, `spawn` can return before the group exists. If it does exist, this is harmless.
        // SAFETY: the call takes no pointers.
        unsafe { libc::setpgid(group, group) };
        let (socket, their_socket) = UnixStream::pair()?;
        let (output, their_output) = io::pipe()?;
        if capture_stdout {
            command.stdout(their_output.try_clone()?);
        }
        command.stdin(OwnedFd::from(their_socket));
        command.stderr(their_output).env("RUST_BACKTRACE", "0");
        Ok(Self {
            child: command.process_group(group).spawn()?,
            killer,
            socket,
            output,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Returns whether the request could be sent.
    pub fn ask_for_snapshot(&mut self) -> bool {
        self.socket.write_all(b"?").is_ok()
    }

    /// Records what the process says for `period`. Returns at once if it exits, with its status.
    pub fn listen(
        &mut self,
        transcript: &mut Transcript,
        period: Duration,
    ) -> io::Result<Option<ExitStatus>> {
        let deadline = Instant::now() + period;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if let Some(status) = self.child.try_wait()? {
                // A process that it left behind could keep printing, so there is a limit.
                let mut reads = (0..64).map(|_| self.read(transcript, Duration::ZERO));
                reads.find(|&bytes| bytes == 0);
                return Ok(Some(status));
            }
            self.read(transcript, left);
        }
        Ok(None)
    }

    /// Waits up to `limit` for messages or output, and records some. Returns how many bytes.
    fn read(&mut self, transcript: &mut Transcript, limit: Duration) -> usize {
        let mut sources =
            [self.socket.as_raw_fd(), self.output.as_raw_fd()].map(|fd| libc::pollfd {
                fd,
                events: libc::POLLIN,
                revents: 0,
            });
        let millis = limit.as_micros().div_ceil(1000) as i32;
        // SAFETY: the pointer is to two live `pollfd`s.
        unsafe { libc::poll(sources.as_mut_ptr(), 2, millis) };
        let (mut buffer, mut messages, mut output) = ([0; 1 << 16], 0, 0);
        if sources[0].revents != 0 {
            messages = self.socket.read(&mut buffer).unwrap_or(0);
            transcript.record_messages(&buffer[..messages]);
        }
        if sources[1].revents != 0 {
            output = self.output.read(&mut buffer).unwrap_or(0);
            transcript.record_output(&buffer[..output]);
        }
        messages + output
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // `wait` begins by closing the killer's standard input.
        let _ = (self.killer.wait(), self.child.kill(), self.child.wait());
    }
}
