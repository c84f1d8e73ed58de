//! Asks another program, without waiting long.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// What it prints, whatever its exit code. One that takes longer is ended.
pub(super) fn output_within(command: &mut Command, patience: Duration) -> io::Result<String> {
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (output, (sender, receiver)) = (child.stdout.take(), mpsc::channel());
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        output?.read_to_end(&mut bytes).ok()?;
        sender.send(bytes).ok()
    });
    let answer = receiver.recv_timeout(patience);
    let _ = (child.kill(), child.wait());
    Ok(String::from_utf8_lossy(&answer.map_err(|_| io::ErrorKind::TimedOut)?).into_owned())
}

/// The `nunchi` that came with this hook.
pub(crate) fn compiler() -> io::Result<Command> {
    let beside = std::env::current_exe()?.with_file_name("nunchi");
    Ok(Command::new(beside.with_extension(std::env::consts::EXE_EXTENSION)))
}

/// The hook may ask twice in one event, and the host allows it ten seconds.
pub(super) fn ask_compiler(question: &str, root: &Path) -> io::Result<String> {
    output_within(compiler()?.arg(question).current_dir(root), Duration::from_secs(4))
}
