//! Mappings and guard pages.

use std::ops::Range;
use std::sync::LazyLock;
use std::{env, io, ptr};

use super::check;

/// Marks pages so that touching them faults, without splitting the mapping. From Linux 6.13.
const MADV_GUARD_INSTALL: libc::c_int = 102;

/// The size of a page: 4, 16 or 64 KiB.
pub fn page_size() -> usize {
    // SAFETY: the call takes no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Reserves `len` bytes of zeros, which take no memory until they are touched.
pub fn map(len: usize) -> io::Result<Range<usize>> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
    // SAFETY: the kernel picks addresses that nothing else uses.
    let start = unsafe { libc::mmap(ptr::null_mut(), len, access, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // One huge page would commit eight stacks whole. A kernel that has none refuses, harmlessly.
    // SAFETY: advice about our own new mapping.
    unsafe { libc::madvise(start, len, libc::MADV_NOHUGEPAGE) };
    let start = start.expose_provenance();
    Ok(start..start + len)
}

/// Gives back addresses from [`map`].
///
/// # Safety
/// Nothing uses them any more.
pub unsafe fn unmap(addresses: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(pointer(addresses.start), addresses.len()) };
}

/// Gives back the memory behind whole pages from [`map`], and keeps their addresses and guards.
///
/// # Safety
/// Nothing needs what they hold.
pub unsafe fn discard(pages: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { libc::madvise(pointer(pages.start), pages.len(), libc::MADV_DONTNEED) };
}

/// Gives back the free pages in the middle of glibc's heap, which `free` alone never does.
pub fn trim_heap() {
    // SAFETY: the call takes no pointers.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}

/// Makes any touch of whole pages from [`map`] fault. This splits their mapping.
///
/// # Safety
/// Nothing uses them any more.
pub unsafe fn forbid(pages: Range<usize>) -> io::Result<()> {
    // SAFETY: the caller's promise.
    check(unsafe { libc::mprotect(pointer(pages.start), pages.len(), libc::PROT_NONE) }).map(drop)
}

/// Makes any touch of the page at `start` fault, by a guard marker if the kernel has them.
///
/// # Safety
/// The page is from [`map`], and nothing uses it.
pub unsafe fn guard_page(start: usize) -> io::Result<()> {
    // Markers are refused in memory that `mlockall` has locked.
    // SAFETY: the caller's promise.
    if has_guard_markers() && unsafe { install_marker(start) }.is_ok() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    unsafe { forbid(start..start + page_size()) }
}

/// Whether guard markers work here. `GMP_GUARD_MARKERS=off` says no, as an older kernel would.
pub fn has_guard_markers() -> bool {
    static WORK: LazyLock<bool> = LazyLock::new(|| {
        let setting = env::var("GMP_GUARD_MARKERS").unwrap_or_default();
        !setting.trim().eq_ignore_ascii_case("off") && a_marker_faults()
    });
    *WORK
}

/// An emulator may accept the advice and ignore it, so ask the kernel to read a marked page.
fn a_marker_faults() -> bool {
    let Ok(page) = map(page_size()) else {
        return false;
    };
    // SAFETY: the page is ours alone, and `access` reports a bad address as an error.
    unsafe {
        let faults = install_marker(page.start).is_ok()
            && check(libc::access(pointer(page.start).cast(), libc::F_OK))
                .is_err_and(|error| error.raw_os_error() == Some(libc::EFAULT));
        unmap(page);
        faults
    }
}

/// # Safety
/// As for [`guard_page`].
unsafe fn install_marker(start: usize) -> io::Result<()> {
    // SAFETY: the caller's promise.
    check(unsafe { libc::madvise(pointer(start), page_size(), MADV_GUARD_INSTALL) }).map(drop)
}

fn pointer(address: usize) -> *mut libc::c_void {
    ptr::with_exposed_provenance_mut(address)
}
