//! TCP with `std::net`'s methods. A call that would block parks the goroutine instead.
//!
//! A socket belongs to the runtime that made it, and is closed when that ends. To keep one, convert
//! it to its `std::net` type first.
//!
//! ```
//! use std::io::{Read, Write};
//! use gmp::net::{TcpListener, TcpStream};
//!
//! # unsafe { gmp::Runtime::new().run(|| -> std::io::Result<()> {
//! let listener = TcpListener::bind("127.0.0.1:0")?;
//! let mut client = TcpStream::connect(listener.local_addr()?)?;
//! gmp::go(move || listener.accept().unwrap().0.write_all(b"hello").unwrap());
//!
//! let mut greeting = String::new();
//! client.read_to_string(&mut greeting)?;
//! assert_eq!(greeting, "hello");
//! # Ok(()) }) }.unwrap();
//! ```

mod convert;
mod lane;
mod listener;
mod socket;
mod stream;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

pub use listener::TcpListener;
pub use stream::TcpStream;

/// Tries each address that `addresses` stands for, until one works.
fn first_that_works<T>(
    addresses: impl ToSocketAddrs,
    mut attempt: impl FnMut(SocketAddr) -> io::Result<T>,
) -> io::Result<T> {
    let mut result = Err(io::Error::new(
        io::ErrorKind::InvalidInput,
        "the name stands for no address",
    ));
    // Looking up a name blocks the thread.
    for address in crate::syscall(|| addresses.to_socket_addrs())? {
        result = attempt(address);
        if result.is_ok() {
            break;
        }
    }
    result
}
