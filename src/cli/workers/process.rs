//! The system's calls for child processes that go on with this program's own data.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitStatus;

use crate::cli::Status;

pub struct Child(libc::pid_t);

impl Child {
    /// Runs `work` in a copy of this process, whose standard error is `errors`. The caller must be the only thread:
    /// a lock that another held would never be released in the copy.
    pub fn fork(errors: BorrowedFd<'_>, work: impl FnOnce()) -> io::Result<Self> {
        // SAFETY: There is no other thread, so the copy's memory is in a state that it can go on from.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                // A child that is stuck in a shader must not outlive a run that was killed.
                #[cfg(target_os = "linux")]
                let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
                // SAFETY: `errors` is open, and nothing owns the descriptor of standard error.
                unsafe { libc::dup2(errors.as_raw_fd(), libc::STDERR_FILENO) };
                let status = panic::catch_unwind(AssertUnwindSafe(work)).map_or(Status::Fault, |()| Status::Done);
                // SAFETY: It has no conditions. Buffers and destructors are left to the parent.
                unsafe { libc::_exit(status as i32) }
            }
            id => Ok(Self(id)),
        }
    }

    pub fn wait(self) -> io::Result<ExitStatus> {
        let mut status = 0;
        // SAFETY: The pointer is to a live integer.
        retry(|| unsafe { libc::waitpid(self.0, &mut status, 0) })?;
        Ok(ExitStatus::from_raw(status))
    }
}

/// Waits until some of `streams` can be read or have been closed, and gives their indices.
pub fn readable<'s>(streams: impl Iterator<Item = BorrowedFd<'s>>) -> io::Result<Vec<usize>> {
    let watch = |stream: BorrowedFd<'_>| libc::pollfd { fd: stream.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    let mut watched: Vec<_> = streams.map(watch).collect();
    // SAFETY: The pointer and the length are those of one live array.
    retry(|| unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as libc::nfds_t, -1) })?;
    Ok((0..watched.len()).filter(|&index| watched[index].revents != 0).collect())
}

fn retry(mut call: impl FnMut() -> libc::c_int) -> io::Result<()> {
    while call() == -1 {
        let cause = io::Error::last_os_error();
        if cause.kind() != io::ErrorKind::Interrupted {
            return Err(cause);
        }
    }
    Ok(())
}
