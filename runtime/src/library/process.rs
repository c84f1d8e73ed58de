//! Asks another program, without waiting long.

use std::io::{self, Read};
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
