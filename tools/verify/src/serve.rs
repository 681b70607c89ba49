//! The child process, and the messages between it and its parent.

use std::io::{self, BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::{process, thread};

use lunargoo_gl::{Api, Context, Device, Driver, Error, Gl};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::judge::Judge;
use crate::{Doubt, Report, Request, Settings, Verdict, VulkanRequest, vulkan};

/// Starts each message. What comes before it is skipped, since a driver may print to standard output.
const MARK: u8 = 0xF5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Side {
    Original,
    Other,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Question {
    Gl(Request),
    Vulkan(VulkanRequest),
}

impl Question {
    pub fn settings(&mut self) -> &mut Settings {
        match self {
            Self::Gl(Request { settings, .. }) | Self::Vulkan(VulkanRequest { settings, .. }) => settings,
        }
    }

    pub fn has_original_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Gl(own), Self::Gl(other)) => own.original == other.original,
            (Self::Vulkan(own), Self::Vulkan(other)) => own.original == other.original,
            _ => false,
        }
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Message {
    /// With the GL driver's name.
    Opened(String),
    Running(Side),
    Done(Report),
}

pub fn send(pipe: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_allocvec(value).map_err(io::Error::other)?;
    pipe.write_all(&[&[MARK][..], &(bytes.len() as u32).to_le_bytes(), &bytes].concat())?;
    pipe.flush()
}

pub fn receive<T: DeserializeOwned>(pipe: &mut impl BufRead) -> io::Result<T> {
    let mut length = [0; 4];
    pipe.skip_until(MARK)?;
    pipe.read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
    pipe.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

fn tell(message: &Message) {
    // If the parent has gone, so has standard input, and the process is about to end.
    _ = send(&mut io::stdout().lock(), message);
}

/// Tells the parent whom to blame if what comes next never ends.
pub fn announce(side: Side) {
    tell(&Message::Running(side));
}

/// The GL driver, with a context for each API that has been needed.
pub struct Machine {
    device: &'static Device,
    contexts: Vec<(Api, Context<'static>)>,
}

impl Machine {
    fn open(is_software: bool) -> Result<Self, Error> {
        let device = Device::open(if is_software { Driver::Software } else { Driver::Default })?;
        let mut machine = Self { device: Box::leak(Box::new(device)), contexts: Vec::new() };
        let renderer = machine.context(Api::Es)?.run(Gl::renderer)?;
        tell(&Message::Opened(renderer));
        Ok(machine)
    }

    fn context(&mut self, api: Api) -> Result<&mut Context<'static>, Error> {
        if self.contexts.iter().all(|known| known.0 != api) {
            self.contexts.push((api, self.device.context(api)?));
        }
        Ok(self.contexts.iter_mut().find(|known| known.0 == api).map(|known| &mut known.1).expect("it is there by now"))
    }

    pub fn run<T>(&mut self, side: Side, api: Api, work: impl FnOnce(&Gl) -> T) -> Result<T, Error> {
        announce(side);
        self.context(api)?.run(work)
    }
}

/// Answers a [`Verifier`](crate::Verifier) over standard input and output, and ends the process when that has gone.
pub fn serve() -> ! {
    let (sender, requests) = mpsc::channel::<(bool, Question)>();
    // On a thread of its own, so that a hung driver does not outlive the parent.
    thread::spawn(move || {
        while receive(&mut io::stdin().lock()).is_ok_and(|request| sender.send(request).is_ok()) {}
        process::exit(0)
    });
    let (mut judge, mut device) = (None, None);
    for (is_software, question) in requests {
        let answer = || match &question {
            Question::Gl(request) => match judge.get_or_insert_with(|| Machine::open(is_software).map(Judge::new)) {
                Ok(judge) => judge.judge(request),
                Err(error) => Verdict::Unjudged(Doubt::NoDriver, error.to_string()).into(),
            },
            Question::Vulkan(request) => match device.get_or_insert_with(|| lunargoo_vulkan::Device::open(is_software))
            {
                Ok(device) => vulkan::judge(device, request),
                Err(error) => Verdict::Unjudged(Doubt::NoDriver, error.to_string()).into(),
            },
        };
        let report = panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|cause| {
            let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            let detail = format!("a fault in lunargoo itself; please report it: {}", message.unwrap_or("a panic"));
            Verdict::Unjudged(Doubt::Other, detail).into()
        });
        tell(&Message::Done(report));
    }
    process::exit(0)
}
