//! Converting in a child process of this program. A parser's stack overflow, endless loop or huge
//! allocation cannot be caught, so it must cost only that process.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use super::outcome::{Fault, MAX_PROCESSOR_SECONDS, Outcome};
use crate::formats::Format;

type Converter = fn(Format, &[u8]) -> Outcome;

/// The first argument of a child. The second is its [`Job`], and the file comes on stdin.
const FLAG: &str = "--pressmark-convert";
const STACK_BYTES: usize = 64 << 20;
/// By the clock, for systems that cannot limit processor time. A busy machine needs the margin.
const LONGEST_RUN: Duration = Duration::from_secs(5 * MAX_PROCESSOR_SECONDS);

/// The format, and the file's length.
type Job = (Format, usize);

/// Set once this program is known to answer to [`FLAG`].
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// In a child this does the work and never returns.
pub fn enable(converter: Converter) {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == FLAG) {
        let job = arguments.next().unwrap_or_default();
        std::process::exit(i32::from(serve(converter, &job.to_string_lossy()).is_err()));
    }
    // This link still leads to the running program after an upgrade has replaced its file.
    let own = Some(PathBuf::from("/proc/self/exe"))
        .filter(|link| cfg!(target_os = "linux") && link.exists());
    if let Some(program) = own.or_else(|| std::env::current_exe().ok()) {
        PROGRAM.get_or_init(|| program);
    }
}

pub fn run(converter: Converter, format: Format, bytes: &[u8]) -> Outcome {
    let Some(program) = PROGRAM.get() else { return on_large_stack(converter, format, bytes) };
    let output = ask(Command::new(program), format, bytes)
        .map_err(|error| Fault::Unavailable(format!("no process could be started ({error})")))?;
    match postcard::from_bytes(&output.stdout) {
        Ok(outcome) if output.status.success() => outcome,
        _ => Err(cause_of_death(&output)),
    }
}

fn ask(mut command: Command, format: Format, bytes: &[u8]) -> io::Result<Output> {
    let mut child = command
        .args([FLAG, &serde_json::to_string::<Job>(&(format, bytes.len()))?])
        // Files are converted side by side, so each gets one core.
        .env("RAYON_NUM_THREADS", "1")
        // What the allocator reserves ahead counts against the limit on memory.
        .env("MIMALLOC_ARENA_RESERVE", "64MiB")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // It stays open until the child is done. If the write fails, the child's end tells why.
    let mut stdin = child.stdin.take();
    stdin.as_mut().map(|stdin| stdin.write_all(bytes));
    child.wait_with_output()
}

fn serve(converter: Converter, job: &str) -> io::Result<()> {
    let (format, length): Job = serde_json::from_str(job)?;
    #[cfg(unix)]
    limit_this_process(length);
    let mut bytes = vec![0; length];
    io::stdin().read_exact(&mut bytes)?;
    // Stdin closes when the parent is gone.
    thread::spawn(|| std::process::exit(io::stdin().read(&mut [0]).map_or(1, |_| 1)));
    thread::spawn(|| {
        thread::sleep(LONGEST_RUN);
        std::process::exit(1)
    });
    let outcome = on_large_stack(converter, format, &bytes);
    let mut stdout = io::stdout();
    stdout.write_all(&postcard::to_allocvec(&outcome).map_err(io::Error::other)?)?;
    stdout.flush()
}

fn on_large_stack(converter: Converter, format: Format, bytes: &[u8]) -> Outcome {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || converter(format, bytes))
            .map_err(|error| Fault::Unavailable(format!("no thread could be started ({error})")))?;
        worker.join().unwrap_or_else(|_| Err(Fault::damaged("the converter failed on it")))
    })
}

/// A limit that cannot be set is one that the system lacks, or has set lower already.
#[cfg(unix)]
fn limit_this_process(file_bytes: usize) {
    use rustix::process::{Resource, Rlimit, getrlimit, nice, setrlimit};
    for (resource, limit) in [
        (Resource::Data, super::outcome::MAX_MEMORY_BYTES),
        (Resource::Cpu, MAX_PROCESSOR_SECONDS),
        (Resource::Core, 0),
    ] {
        let Rlimit { current, maximum } = getrlimit(resource);
        let current = Some(current.map_or(limit, |current| current.min(limit)));
        setrlimit(resource, Rlimit { current, maximum }).ok();
    }
    // A request may be waiting for a small file.
    if file_bytes > 1 << 20 {
        nice(10).ok();
    }
}

fn cause_of_death(output: &Output) -> Fault {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&output.status) == Some(libc::SIGXCPU) {
        return Fault::OutOfTime;
    }
    // The last words of Rust's runtime.
    let stderr = String::from_utf8_lossy(&output.stderr);
    if stderr.contains("memory allocation of") {
        Fault::OutOfMemory
    } else if stderr.contains("overflowed its stack") {
        Fault::TooComplex("its parts are nested too deeply".to_owned())
    } else {
        Fault::Unavailable(format!("the converter was stopped ({})", output.status))
    }
}
