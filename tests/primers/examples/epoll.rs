//! One thread watches three sockets, and hears which of them has data.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use libc::{EPOLL_CTL_ADD, EPOLLET, EPOLLIN, epoll_event};

fn main() -> io::Result<()> {
    // SAFETY: the call takes no pointers.
    let epoll = unsafe { libc::epoll_create1(0) };
    assert!(epoll >= 0, "{}", io::Error::last_os_error());

    let mut connections = Vec::new();
    for token in 0..3 {
        let (server, client) = UnixStream::pair()?;
        server.set_nonblocking(true)?;
        // Report data (EPOLLIN), once for each arrival (EPOLLET), under a number that we choose.
        let events = (EPOLLIN | EPOLLET) as u32;
        let mut wish = epoll_event { events, u64: token };
        // SAFETY: the kernel only reads `wish`.
        let added = unsafe { libc::epoll_ctl(epoll, EPOLL_CTL_ADD, server.as_raw_fd(), &mut wish) };
        assert!(added == 0, "{}", io::Error::last_os_error());
        connections.push((server, client));
    }

    // The tokens of the sockets that have news. It waits for at most 100 ms.
    let poll = || {
        let mut buffer = [epoll_event { events: 0, u64: 0 }; 8];
        // SAFETY: the buffer has room for 8 events.
        let count = unsafe { libc::epoll_wait(epoll, buffer.as_mut_ptr(), 8, 100) };
        assert!(count >= 0, "{}", io::Error::last_os_error());
        Vec::from_iter(buffer[..count as usize].iter().map(|event| event.u64))
    };

    let (server, client) = &mut connections[2];
    let too_early = server.read(&mut [0; 16]).unwrap_err();
    assert_eq!(too_early.kind(), ErrorKind::WouldBlock);

    client.write_all(b"hello")?;
    assert_eq!(poll(), [2]);
    // The data is still unread, but the kernel has said so once, and does not say it again.
    assert_eq!(poll(), []);
    assert_eq!(server.read(&mut [0; 16])?, 5);
    println!("Socket 2 had data, and epoll said so once.");
    Ok(())
}
