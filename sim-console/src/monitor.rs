//! Reports a host program's launches and findings as it runs. One cause is shown once, however often it recurs.

use anyhow::{Result, ensure};
use sim_core::Observer;
use sim_launch::program::{Event, FailedCall, ProgramRun, Setup, Task, Work};
use sim_launch::{Launched, Observers};
use sim_report::export::{Exports, Page};
use sim_report::program::Ended;
use sim_report::style::{ERROR, FAINT, paint};
use sim_report::{Context, program};
use sim_runtime::{HostFinding, Monitor, Notice, Runtime, abi};
use sim_study::profile::Profiler;

use crate::compiler::RunTimeCompiler;
use crate::flags::{DeviceFlags, TERMS};
use crate::log::{Drawing, Entry, Log};
use crate::terminal::{self, Progress};

/// Puts such a device behind the C interface, until the process exits. If it `prints`, text goes to standard error.
/// The reader of `log` writes the page.
pub fn install(flags: &DeviceFlags, log: Log, prints: bool) -> Result<()> {
    install_with(flags, Some(log), prints, Role::Child)
}

/// Who has the last word on a program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A parent writes the page and sets the status.
    Child,
    /// This process writes the page. If it `sets_status`, an error finding or a kernel that cannot be simulated fails it.
    Library { sets_status: bool },
}

pub(crate) fn install_with(flags: &DeviceFlags, log: Option<Log>, prints: bool, role: Role) -> Result<()> {
    extern "C" fn finish() {
        abi::finish();
    }
    let (setup, exports) = (flags.setup()?, flags.exports.exports()?);
    let (product, options) = (setup.product.clone(), setup.options);
    let compiler = RunTimeCompiler { product: product.clone(), prints, planner: Default::default() };
    let progress = KernelProgress { enabled: prints, running: None };
    let observers = Observers { profiler: Profiler::new(product.clone(), exports.events()), progress };
    let topics = [("launches", 100), ("findings", 20), ("failed calls", 10)];
    let [launches, findings, failed_calls] = topics.map(|(noun, most)| Topic { noun, room: prints.then_some(most) });
    let reporter = Reporter {
        setup,
        exports,
        log,
        role,
        run: ProgramRun::default(),
        exported: Vec::new(),
        observers,
        launches,
        findings,
        failed_calls,
    };
    ensure!(
        abi::install(Runtime::new(product, options, reporter), flags.aicpu_dir.clone()),
        "a device is installed already"
    );
    abi::install_compiler(compiler);
    // SAFETY: `finish` does not unwind. It is registered before the program's destructors, so it runs after them.
    unsafe { libc::atexit(finish) };
    Ok(())
}

struct Reporter {
    setup: Setup,
    exports: Exports,
    log: Option<Log>,
    role: Role,
    run: ProgramRun,
    /// The launches, if there are exports to write.
    exported: Vec<Launched>,
    observers: Observers<KernelProgress>,
    launches: Topic,
    findings: Topic,
    failed_calls: Topic,
}

impl Reporter {
    fn report(&mut self, event: Event) {
        self.observers.progress.running = None;
        self.log.iter().for_each(|log| log.write(&Entry::Event(&event)));
        match &event {
            Event::Task(task) => {
                if let Task { work: Work::Kernel(launched), .. } = task
                    && !launched.report.output.is_empty()
                {
                    flush_program_output();
                    // A closed standard output is for the program to notice.
                    terminal::print(&launched.report.output).ok();
                }
                self.launches.show(|| program::task_line(task, &self.setup));
            }
            Event::Unsupported(message) => self.findings.show(|| format!("{}: {message}", paint(ERROR, "error"))),
            Event::FailedCall(call) => self.failed_calls.show(|| program::failed_call_line(call)),
            Event::Race(_) | Event::Finding(_) => {}
        }
        for finding in self.run.add(&event, &self.setup) {
            let map = || match &event {
                Event::Task(Task { work: Work::Kernel(it), .. }) => program::exhausted_map(finding, &it.report),
                _ => None,
            };
            self.findings.show(|| Context::of_program(&self.setup, TERMS).text(finding) + &map().unwrap_or_default());
        }
        // A program may run for ever, and only the exports look back.
        self.run.failed_calls.clear();
        if let (Event::Task(Task { work: Work::Kernel(launched), .. }), true) = (event, self.exports.wanted()) {
            self.exported.push(*launched);
        }
    }
}

impl Monitor for Reporter {
    fn notice(&mut self, notice: Notice) {
        let event = Event::new(notice, &mut self.observers.profiler);
        self.report(event);
    }

    fn finding(&mut self, finding: HostFinding) {
        self.report(Event::Finding(finding));
    }

    fn failed_call(&mut self, function: &str, code: i32, message: &str) {
        self.report(Event::FailedCall(FailedCall { function: function.into(), code, message: message.into() }));
    }

    fn unsupported(&mut self, message: String) {
        self.report(Event::Unsupported(message));
    }

    fn program_ended(&mut self) {
        let (context, launches) = (Context::of_program(&self.setup, TERMS), Vec::from_iter(&self.exported));
        let ended = Ended { run: &self.run, setup: &self.setup, status: 0, signal: None, compile_s: 0.0, run_s: 0.0 };
        let draw = || Page::of_program(&ended, &launches, TERMS);
        let page = if self.role == Role::Child { Ok(()) } else { self.exports.write_page(draw) };
        if let Err(error) = self.exports.write(&context, &launches, &terminal::message).and(page) {
            terminal::error(&error);
            self.log.iter().for_each(|log| log.write(&Entry::ExportFailed));
        }
        if let (Some(log), Role::Child) = (&self.log, self.role) {
            let page = self.exports.html.is_some().then(draw);
            log.write(&Entry::Exported(page.map(|it| Drawing { title: it.title, document: it.document.to_string() })));
        }
        if let (status @ 1.., Role::Library { sets_status: true }) = (self.run.status(0), self.role) {
            // SAFETY: the process is exiting, and the program's own destructors have run.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(status.into());
            }
        }
    }

    fn observer(&mut self) -> Option<&mut dyn Observer> {
        Some(&mut self.observers)
    }
}

/// A kind of message, of which only the first few are shown. The JSON report has them all.
struct Topic {
    noun: &'static str,
    /// How many more are shown, until there is nothing more to say.
    room: Option<usize>,
}

impl Topic {
    fn show(&mut self, text: impl FnOnce() -> String) {
        let Some(room) = self.room else { return };
        self.room = room.checked_sub(1);
        flush_program_output();
        let rest = || paint(FAINT, format!("note: further {} are not shown; --json lists them all", self.noun));
        terminal::message(&if room > 0 { text() } else { rest() });
    }
}

/// Shows progress for as long as some kernel runs.
struct KernelProgress {
    enabled: bool,
    running: Option<Progress>,
}

impl Observer for KernelProgress {
    fn progress(&mut self, cycle: u64) {
        if self.enabled {
            self.running.get_or_insert_default().progress(cycle);
        }
    }
}

/// Keeps our lines in order with what the program has printed so far.
fn flush_program_output() {
    unsafe extern "C" {
        #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the C library sets `stdout` before any of our code runs.
    unsafe { libc::fflush(stdout) };
}
