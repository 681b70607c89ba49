//! Child processes that are each sent the number of a job, and send back its result.

use std::io::{self, BufReader, Read, Write};
use std::net;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::claims::{Claim, Claims};
use super::job::{Crash, Peers, Turn};
use super::process::{self, Child};
use crate::cli::{messages, say};

/// From a child, which then waits for a [`Claim`] or for its next job.
#[derive(Deserialize, Serialize)]
enum Report<T> {
    Claims(u128),
    Ended(Turn<T>),
}

/// Does the jobs `0..count` in up to `width` processes, and gives `take` each result as it comes.
pub fn run<T: Serialize + DeserializeOwned>(
    count: usize,
    mut width: usize,
    work: &(impl Fn(usize, &Peers) -> Turn<T> + Sync),
    mut take: impl FnMut(usize, Result<T, Crash>),
) -> io::Result<()> {
    // It is settled by the first call, and a child's standard error is no terminal.
    messages::has_colour();
    let (mut fresh, mut claims, mut held) = (0..count, Claims::default(), None);
    let (mut busy, mut idle, mut results) = (Vec::<(Worker, usize)>::new(), Vec::<Worker>::new(), Vec::new());
    loop {
        while busy.len() < width
            && let Some(job) = held.take().or_else(|| claims.next_ready()).or_else(|| fresh.next())
        {
            match idle.pop().map_or_else(|| Worker::start(work, &mut busy), Ok) {
                Ok(worker) => busy.push(worker.assign(job)),
                Err(cause) if busy.is_empty() => return Err(cause),
                // Under a limit on processes, those that could start do all the work.
                Err(_) => (held, width) = (Some(job), busy.len()),
            }
        }
        // Only now, so that no child waits for it.
        results.drain(..).for_each(|(job, result)| take(job, result));
        if busy.is_empty() {
            idle.iter().for_each(Worker::dismiss);
            idle.into_iter().for_each(|worker| _ = worker.stop());
            return Ok(());
        }
        for index in process::readable(busy.iter().map(|(worker, _)| worker.channel.as_fd()))?.into_iter().rev() {
            let (worker, job) = busy.swap_remove(index);
            match receive(&worker.channel) {
                Ok(Report::Claims(key)) => {
                    _ = send(&worker.channel, &claims.claim(job, key));
                    busy.push((worker, job));
                }
                Ok(Report::Ended(turn)) => {
                    worker.said().iter().for_each(|text| say(text));
                    idle.push(worker);
                    match turn {
                        Turn::Done(result, legacy) => {
                            claims.finish(job, legacy);
                            results.push((job, Ok(result)));
                        }
                        Turn::Again => claims.postpone(job),
                    }
                }
                Err(_) => {
                    claims.finish(job, None);
                    results.push((job, Err(worker.stop())));
                }
            }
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
    /// `others` are all that there are.
    fn start<T: Serialize>(
        work: &(impl Fn(usize, &Peers) -> Turn<T> + Sync),
        others: &mut Vec<(Self, usize)>,
    ) -> io::Result<Self> {
        let ((channel, own_channel), (errors, own_errors)) = (UnixStream::pair()?, UnixStream::pair()?);
        // It is read only between jobs, so what does not fit must be lost rather than waited for.
        errors.set_nonblocking(true).and_then(|()| own_errors.set_nonblocking(true))?;
        let (mut channel, own_channel) = (Some(channel), Arc::new(own_channel));
        let child = Child::fork(own_errors.as_fd(), || {
            // The child closes the ends that are the parent's.
            channel = None;
            others.clear();
            _ = serve(&own_channel, work);
        })?;
        Ok(Self { child, channel: channel.expect("only the child closes it"), errors })
    }

    fn assign(self, job: usize) -> (Self, usize) {
        // If it has died, that shows when its result is read.
        _ = send(&self.channel, &job);
        (self, job)
    }

    fn said(&self) -> Option<String> {
        let mut bytes = Vec::new();
        _ = (&self.errors).read_to_end(&mut bytes);
        Some(String::from_utf8_lossy(&bytes).trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn dismiss(&self) {
        _ = self.channel.shutdown(net::Shutdown::Both);
    }

    /// Says how it ended.
    fn stop(self) -> Crash {
        self.dismiss();
        let said = self.said();
        let ending = self.child.wait().map_or_else(|_| "an unknown status".to_owned(), |status| status.to_string());
        Crash { ending, said }
    }
}

fn serve<T: Serialize>(channel: &Arc<UnixStream>, work: impl Fn(usize, &Peers) -> Turn<T>) -> io::Result<()> {
    let own = Arc::clone(channel);
    let claim = move |key| send(&own, &Report::<()>::Claims(key)).and_then(|()| receive(&own)).unwrap_or(Claim::Yours);
    let peers = Peers(Arc::new(claim));
    loop {
        send(channel, &Report::Ended(work(receive(channel)?, &peers)))?;
    }
}

const HEAD_BYTES: usize = size_of::<usize>();

fn send(mut channel: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; HEAD_BYTES]).expect("a message is plain data");
    let length = bytes.len() - HEAD_BYTES;
    bytes[..HEAD_BYTES].copy_from_slice(&length.to_ne_bytes());
    channel.write_all(&bytes)
}

/// The two sides take turns, so the buffer can hold nothing of the next message.
fn receive<T: DeserializeOwned>(channel: &UnixStream) -> io::Result<T> {
    let (mut reader, mut head) = (BufReader::new(channel), [0; HEAD_BYTES]);
    reader.read_exact(&mut head)?;
    let mut bytes = vec![0; usize::from_ne_bytes(head)];
    reader.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(|_| io::ErrorKind::InvalidData.into())
}
