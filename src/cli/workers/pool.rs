//! Child processes that are each sent the number of a job, and send back its result.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::{net, panic, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Crash;
use super::process::{self, Child};
use crate::cli::parallel::STACK_BYTES;
use crate::cli::{messages, say};

/// Does the jobs `0..count` in up to `width` processes, and gives `take` each result as it comes.
pub fn run<T: Serialize + DeserializeOwned>(
    count: usize,
    width: usize,
    work: &(impl Fn(usize) -> T + Sync),
    mut take: impl FnMut(usize, Result<T, Crash>),
) -> io::Result<()> {
    // It is settled by the first call, and a child's standard error is no terminal.
    messages::has_colour();
    let (mut waiting, mut busy) = ((0..count).peekable(), Vec::<(Worker, usize)>::new());
    loop {
        while busy.len() < width
            && let Some(&job) = waiting.peek()
        {
            match Worker::start(work, &mut busy) {
                Ok(worker) => busy.push(worker.assign(job)),
                Err(cause) if busy.is_empty() => return Err(cause),
                // Under a limit on processes, those that could start do all the work.
                Err(_) => break,
            }
            waiting.next();
        }
        if busy.is_empty() {
            return Ok(());
        }
        for index in process::readable(busy.iter().map(|(worker, _)| worker.channel.as_fd()))?.into_iter().rev() {
            let (worker, job) = busy.swap_remove(index);
            let Some(result) = worker.result() else {
                take(job, Err(worker.stop()));
                continue;
            };
            worker.said().iter().for_each(|text| say(text));
            match waiting.next() {
                Some(next) => busy.push(worker.assign(next)),
                None => _ = worker.stop(),
            }
            take(job, Ok(result));
        }
    }
}

struct Worker {
    child: Child,
    channel: UnixStream,
    /// Its standard error, where LLVM and the C library say why they abort. That belongs in the culprit's message.
    errors: UnixStream,
}

impl Worker {
    fn start<T: Serialize>(work: &(impl Fn(usize) -> T + Sync), others: &mut Vec<(Self, usize)>) -> io::Result<Self> {
        let ((channel, own_channel), (errors, own_errors)) = (UnixStream::pair()?, UnixStream::pair()?);
        // It is read only between jobs, so what does not fit must be lost rather than waited for.
        errors.set_nonblocking(true).and_then(|()| own_errors.set_nonblocking(true))?;
        let mut channel = Some(channel);
        let child = Child::fork(own_errors.as_fd(), || {
            // The child closes the ends that are the parent's.
            channel = None;
            others.clear();
            let serve = || _ = serve(&own_channel, work);
            thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve) {
                Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
                Err(_) => serve(),
            });
        })?;
        Ok(Self { child, channel: channel.expect("only the child closes it"), errors })
    }

    fn assign(self, job: usize) -> (Self, usize) {
        // If it has died, that shows when its result is read.
        _ = (&self.channel).write_all(&job.to_ne_bytes());
        (self, job)
    }

    /// `None` if it has died.
    fn result<T: DeserializeOwned>(&self) -> Option<T> {
        let (length, mut bytes) = (read_number(&self.channel).ok()?, Vec::new());
        (&self.channel).take(length as u64).read_to_end(&mut bytes).ok()?;
        postcard::from_bytes(&bytes).ok()
    }

    fn said(&self) -> Option<String> {
        let mut bytes = Vec::new();
        _ = (&self.errors).read_to_end(&mut bytes);
        Some(String::from_utf8_lossy(&bytes).trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Says how it ended.
    fn stop(self) -> Crash {
        _ = self.channel.shutdown(net::Shutdown::Both);
        let said = self.said();
        let ending = self.child.wait().map_or_else(|_| "an unknown status".to_owned(), |status| status.to_string());
        Crash { ending, said }
    }
}

fn serve<T: Serialize>(mut channel: &UnixStream, work: impl Fn(usize) -> T) -> io::Result<()> {
    loop {
        let result = postcard::to_allocvec(&work(read_number(channel)?)).expect("a result is plain data");
        channel.write_all(&[&result.len().to_ne_bytes()[..], &result].concat())?;
    }
}

fn read_number(mut channel: &UnixStream) -> io::Result<usize> {
    let mut bytes = [0; size_of::<usize>()];
    channel.read_exact(&mut bytes).map(|()| usize::from_ne_bytes(bytes))
}
