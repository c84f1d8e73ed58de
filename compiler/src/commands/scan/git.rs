//! Git, run so that nothing in a repository's configuration or attributes starts a program.

use anyhow::{Context, Result, bail};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Git {
    root: PathBuf,
    settings: Vec<(OsString, &'static str)>,
}

impl Git {
    pub fn open(root: &Path) -> Result<Self> {
        let settings = [("core.fsmonitor", "false"), ("core.hooksPath", "/dev/null"), ("log.showSignature", "false")];
        let mut git = Self { root: root.to_owned(), settings: settings.map(|(key, value)| (key.into(), value)).into() };
        git.run(&["rev-parse", "--git-dir"]).context("scan needs a git repository")?;
        // Even a listing of changed names runs a file's clean filter, and no option says not to.
        let keys = git.run(&["config", "-z", "--name-only", "--list"])?;
        let filters = fields(&keys).filter(|key| key.starts_with(b"filter."));
        git.settings.extend(filters.map(|key| (os_string(key), "")));
        Ok(git)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("--no-pager").args(arguments).current_dir(&self.root).stdin(Stdio::null());
        // A partial clone would fetch what it lacks, by whatever transport it names.
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_OPTIONAL_LOCKS", "0")]);
        // Unlike `-c`, these take a key with `=` in it. They follow any that the caller has set.
        let first = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        for (index, (key, value)) in (first..).zip(&self.settings) {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env("GIT_CONFIG_COUNT", (first + self.settings.len()).to_string());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.command(arguments).output().context("cannot run git")?;
        if !output.status.success() {
            bail!("git {} failed: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(output.stdout)
    }

    fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim().to_owned())
    }

    fn commit(&self, name: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    /// Before the first commit, the empty tree.
    pub fn head(&self) -> Result<String> {
        self.commit("HEAD").map_or_else(|| self.line(&["hash-object", "-t", "tree", "--stdin"]), Ok)
    }

    /// Where HEAD left `base`, so that what others have added there since is no change of ours.
    pub fn fork_point(&self, base: &str) -> Result<String> {
        const FETCH: &str = "in a shallow clone, fetch the history first (`fetch-depth: 0` in GitHub Actions)";
        let commit = self.commit(base).with_context(|| format!("git knows no commit `{base}`; {FETCH}"))?;
        let shared = self.line(&["merge-base", &commit, "HEAD"]).ok();
        shared.with_context(|| format!("`{base}` and HEAD share no history; {FETCH}"))
    }

    /// Each commit's short name and message, oldest first.
    pub fn messages_since(&self, commit: &str) -> Result<Vec<(String, String)>> {
        let range = format!("{commit}..HEAD");
        let options = ["-z", "--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%h %B"];
        let log = self.run(&[&["log"], &options[..], &[&range, "--"]].concat())?;
        let split = |entry| String::from_utf8_lossy(entry).split_once(' ').map(|(id, text)| (id.into(), text.into()));
        Ok(fields(&log).filter_map(split).collect())
    }

    pub fn blobs(&self) -> Result<Blobs> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        Ok(Blobs { output: BufReader::new(child.stdout.take().context("cannot read from git")?), child })
    }
}

/// One git process for all of a diff's blobs.
pub struct Blobs {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Blobs {
    /// None if it is larger than `limit`.
    pub fn read(&mut self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        self.child.stdin.as_mut().context("cannot write to git")?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.with_context(|| format!("git lacks the object {id}; in a partial clone, fetch it first"))?;
        let mut bytes = Vec::new();
        let kept = self.output.by_ref().take(if size > limit { 0 } else { size }).read_to_end(&mut bytes)?;
        io::copy(&mut self.output.by_ref().take(size + 1 - kept as u64), &mut io::sink())?;
        Ok((size <= limit).then_some(bytes))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The parts of what git prints under `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

pub fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
