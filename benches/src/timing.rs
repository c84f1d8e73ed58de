//! Whole processes, spawned directly and in turn, so that whatever else the machine does slows all alike.

use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// With this as its first argument, the benchmark only reports a program's peak memory.
pub const PEAK: &str = "--peak";

/// Seconds from spawning to exit, and the output.
pub fn run(command: &mut Command, input: &str) -> Result<(f64, String)> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = Instant::now();
    let mut child = command.spawn()?;
    child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes())).transpose()?;
    let output = child.wait_with_output()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok((seconds, String::from_utf8(output.stdout)?))
}

/// The median of each contestant's times. Each round starts with another one, and the first tenth only warms up.
pub fn medians(contestants: usize, rounds: usize, mut time: impl FnMut(usize) -> Result<f64>) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); contestants];
    for round in 0..rounds + rounds.div_ceil(10) {
        for contestant in (0..contestants).map(|turn| (round + turn) % contestants) {
            times[contestant].push(time(contestant)?);
        }
    }
    let median = |mut times: Vec<f64>| {
        times.drain(..rounds.div_ceil(10));
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    };
    Ok(times.into_iter().map(median).collect())
}

/// A contestant's time over the first one's. Empty if it did not take part.
pub fn ratio(times: &[f64], contestant: usize) -> String {
    times.get(contestant).map_or(String::new(), |time| format!("{:.2}", time / times[0]))
}

/// Files that are newer than a tick of the file system's clock are not cached.
pub fn let_files_settle() {
    std::thread::sleep(Duration::from_millis(2_100));
}

/// A child's peak includes that of the process that it was forked from, which is why this runs in a fresh, small one.
#[cfg(unix)]
pub fn print_peak_megabytes(program: OsString, arguments: impl Iterator<Item = OsString>) -> Result<()> {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure does nothing; it only makes this a real fork. All zeroes are a valid `rusage`.
    let usage = unsafe {
        Command::new(program).args(arguments).stdout(Stdio::null()).pre_exec(|| Ok(())).status()?;
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    print!("{:.1}", usage.ru_maxrss as f64 * unit / 1e6);
    Ok(())
}

#[cfg(not(unix))]
pub fn print_peak_megabytes(_: OsString, _: impl Iterator<Item = OsString>) -> Result<()> {
    anyhow::bail!("peak memory is measured on Unix only")
}
