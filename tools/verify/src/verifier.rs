//! Keeps a child process that holds the driver, so that a shader can take down nothing else.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use crate::serve::{self, Message, Question, Side};
use crate::{Doubt, Report, Request, Verdict, VulkanRequest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// The one that EGL prefers, and on Vulkan a GPU if there is one.
    Default,
    /// Mesa's software renderer, which on Vulkan is lavapipe.
    Llvmpipe,
    /// Mesa's interpreter, which is slow and has no tessellation, but has faults of its own rather than llvmpipe's.
    Softpipe,
}

/// For Mesa, unless the user has set them. Compiling takes far longer than drawing.
const ENVIRONMENT: [(&str, &str); 3] =
    [("LP_NUM_THREADS", "0"), ("GALLIVM_PERF", "nopt"), ("allow_glsl_extension_directive_midshader", "true")];

/// It can run more than it claims to.
const SOFTPIPE: [(&str, &str); 3] =
    [("GALLIUM_DRIVER", "softpipe"), ("MESA_GL_VERSION_OVERRIDE", "4.5COMPAT"), ("MESA_GLSL_VERSION_OVERRIDE", "450")];

pub struct Verifier {
    program: PathBuf,
    arguments: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
    driver: Driver,
    timeout: Duration,
    server: Option<Server>,
    renderer: Option<String>,
    /// The last question whose original the driver did not live through with special inputs.
    too_much_for: Option<Question>,
}

struct Server {
    child: Child,
    requests: ChildStdin,
    messages: Receiver<Message>,
}

impl Verifier {
    /// `program`, given `arguments`, must call [`serve`](crate::serve). It starts when it is first needed.
    ///
    /// `timeout` is for each run of one side through all its trials.
    pub fn new(program: impl Into<PathBuf>, arguments: &[&str], driver: Driver, timeout: Duration) -> Self {
        let arguments = arguments.iter().map(Into::into).collect();
        let environment = ENVIRONMENT.map(|(name, value)| (name, value.into())).into();
        Self {
            program: program.into(),
            arguments,
            environment,
            driver,
            timeout,
            server: None,
            renderer: None,
            too_much_for: None,
        }
    }

    /// Sets a variable for the driver, unless the user has.
    pub fn with_variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((name, value.into()));
        self
    }

    /// The driver's name for itself, once it has been used.
    pub fn renderer(&self) -> Option<&str> {
        self.renderer.as_deref()
    }

    /// What was learnt of an original is kept for as long as the requests that follow have the same one.
    pub fn compare(&mut self, request: &Request) -> Report {
        self.answer(Question::Gl(request.clone()))
    }

    pub fn compare_on_vulkan(&mut self, request: VulkanRequest) -> Report {
        if self.driver == Driver::Softpipe {
            return Verdict::Unjudged(Doubt::NoDriver, "softpipe has no Vulkan".to_owned()).into();
        }
        self.answer(Question::Vulkan(request))
    }

    fn answer(&mut self, mut question: Question) -> Report {
        if self.too_much_for.as_ref().is_none_or(|known| !known.has_original_of(&question)) {
            let report = self.ask(&question);
            let has_failed = self.server.is_none() && matches!(report.verdict, Verdict::Unjudged(Doubt::Original, _));
            if !has_failed || !question.settings().has_special_inputs {
                return report;
            }
            self.too_much_for = Some(question.clone());
        }
        question.settings().has_special_inputs = false;
        let mut report = self.ask(&question);
        let note = "only ordinary inputs were tried, since with the others the original hangs or kills the driver";
        report.notes.extend((report.verdict == Verdict::Same).then(|| note.to_owned()));
        report
    }

    fn ask(&mut self, question: &Question) -> Report {
        let mut server = match self.server.take().map_or_else(|| self.start(), Ok) {
            Ok(server) => server,
            Err(cause) => {
                return Verdict::Unjudged(Doubt::NoDriver, format!("cannot start {}: {cause}", self.program.display()))
                    .into();
            }
        };
        // If it has died, the messages will say so.
        _ = serve::send(&mut server.requests, &(self.driver != Driver::Default, question));
        let mut running = None;
        let what = loop {
            match server.messages.recv_timeout(self.timeout) {
                Ok(Message::Opened(renderer)) => self.renderer = Some(renderer),
                Ok(Message::Running(side)) => running = Some(side),
                Ok(Message::Done(report)) => {
                    self.server = Some(server);
                    return report;
                }
                Err(RecvTimeoutError::Timeout) => break format!("gave no answer in {} s", self.timeout.as_secs_f64()),
                Err(RecvTimeoutError::Disconnected) => {
                    _ = server.child.kill();
                    break format!(
                        "died ({})",
                        server.child.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string())
                    );
                }
            }
        };
        let (doubt, place) = match running {
            Some(Side::Original) => (Doubt::Original, "on the original"),
            Some(Side::Other) => (Doubt::Other, "on the other, though not on the original"),
            None if self.renderer.is_some() && matches!(question, Question::Gl(_)) => {
                (Doubt::Original, "before it ran a shader")
            }
            None => (Doubt::NoDriver, "as it started"),
        };
        Verdict::Unjudged(doubt, format!("the driver {what} {place}")).into()
    }

    fn start(&self) -> io::Result<Server> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.envs(self.environment.iter().filter(|(name, _)| env::var_os(name).is_none()).cloned());
        match self.driver {
            Driver::Default => &mut command,
            Driver::Llvmpipe => command.env("GALLIUM_DRIVER", "llvmpipe"),
            Driver::Softpipe => command.envs(SOFTPIPE),
        };
        let mut child = command.spawn()?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (sender, messages) = mpsc::channel();
        let mut replies = BufReader::new(replies);
        thread::spawn(move || while serve::receive(&mut replies).is_ok_and(|message| sender.send(message).is_ok()) {});
        Ok(Server { child, requests, messages })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
