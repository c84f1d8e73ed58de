//! `nunchi-hook`: one payload in, one reply or nothing out, and always exit code 0.

use crate::decision::{self, Circumstances, Mode, Outcome};
use crate::event::{Event, Happening, Reply, Start};
use crate::fingerprint::Fingerprint;
use crate::host::Host;
use crate::library::{Findings, Library};
use crate::places::{self, Places};
use crate::store::{self, Snapshot, StateFile};
use crate::{limits, log};
use jiff::Timestamp;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, panic};

const USAGE: &str =
    "nunchi-hook [--host claude|codex|gemini]\nReads one hook payload on standard input. `nunchi init` registers it.";

pub fn main() {
    panic::set_hook(Box::new(|_| {}));
    let places = Places::of_user();
    if let Some(answer) = guarded(places.as_ref(), || run(places.as_ref())) {
        // With standard output closed there is nobody left to tell.
        let _ = io::stdout().write_all((answer + "\n").as_bytes());
    }
}

/// Whatever goes wrong, the call proceeds, and the person hears of it at most once an hour.
fn guarded(places: Option<&Places>, run: impl FnOnce() -> Result<Option<String>, String>) -> Option<String> {
    let ran = panic::catch_unwind(panic::AssertUnwindSafe(run));
    ran.unwrap_or_else(|_| Err("the hook crashed; please report this".into())).unwrap_or_else(|fault| {
        let marker = format!("fault-{}", Fingerprint::of(fault.split(':').next().unwrap_or_default()));
        let is_due = store::is_due(places?, &marker, Duration::from_secs(60 * 60));
        let notices = is_due.then(|| format!("{fault}. The call was not checked.")).into_iter().collect();
        Host::default().answer("", Reply { notices, ..Reply::default() })
    })
}

fn run(places: Option<&Places>) -> Result<Option<String>, String> {
    let mut notices = Vec::new();
    let mut host = Host::default();
    let mut arguments = env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    while let Some(argument) = arguments.next() {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version" | "-V", _) => return Ok(Some(concat!("nunchi-hook ", env!("CARGO_PKG_VERSION")).into())),
            ("--help" | "-h", _) => return Ok(Some(USAGE.into())),
            ("--host", name) => {
                let name = if name.is_empty() { arguments.next().unwrap_or_default() } else { name.into() };
                host = Host::named(&name).ok_or(format!("the hook knows no host called `{name}`"))?;
            }
            _ => notices.push(format!("the hook ignored the unknown argument `{argument}`.")),
        }
    }
    if io::stdin().is_terminal() {
        return Ok(Some(USAGE.into()));
    }
    let payload = read_payload()?;
    let mode = match env::var("NUNCHI_MODE").unwrap_or_default().trim().to_lowercase().as_str() {
        "" | "enforce" => Mode::Enforce,
        "remind" => Mode::Remind,
        "log" => Mode::Log,
        "off" => return Ok(None),
        other => {
            notices
                .push(format!("NUNCHI_MODE={other} is none of enforce, remind, log and off, so rules are enforced."));
            Mode::Enforce
        }
    };
    let home = places.map(|places| places.home.as_path());
    let (event, name) =
        host.event(&payload, home).map_err(|error| format!("the hook cannot read its payload: {error}"))?;
    let reply = Run { places, host, mode, now: Timestamp::now(), library: Library::new(places.cloned(), host) }
        .answer(event, notices);
    Ok(host.answer(&name, reply))
}

fn read_payload() -> Result<String, String> {
    let mut bytes = Vec::with_capacity(8 * 1024);
    let fault = |error: io::Error| format!("the hook cannot read its payload: {error}");
    io::stdin().take(limits::PAYLOAD_BYTES + 1).read_to_end(&mut bytes).map_err(fault)?;
    if bytes.len() as u64 > limits::PAYLOAD_BYTES {
        // The host is still writing, and would take a closed pipe for a failure.
        io::copy(&mut io::stdin(), &mut io::sink()).map_err(fault)?;
        return Err(format!("the payload is larger than the limit of {} MiB", limits::PAYLOAD_BYTES >> 20));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

struct Run<'a> {
    places: Option<&'a Places>,
    host: Host,
    mode: Mode,
    now: Timestamp,
    library: Library,
}

impl Run<'_> {
    fn answer(mut self, mut event: Event, notices: Vec<String>) -> Reply {
        if matches!(event.happening, Happening::Other) {
            return Reply::default();
        }
        let mut findings = self.library.gather(&event);
        findings.notices.extend(notices);
        let remembered = self.places.ok_or_else(|| io::Error::other("there is no home directory"));
        let outcome = remembered.and_then(|places| self.decide_and_remember(places, &mut event, &findings));
        let mut outcome = outcome.unwrap_or_else(|error| {
            findings.notices.push(format!("cannot keep state ({error}), so bans hold but other rules only remind."));
            self.decide(&event, &findings, &mut Snapshot::default(), false)
        });
        if let (Err(error), Happening::Start(_)) = (self.log(&event, &findings, &outcome), &event.happening) {
            outcome.reply.notices.push(format!("cannot write the log ({error})."));
        }
        if let (Happening::Start(Start::Fresh), Some(places)) = (&event.happening, self.places) {
            store::sweep(places, self.library.preferences().and_then(|preferences| preferences.log_retention_days));
        }
        outcome.reply
    }

    fn decide(&self, event: &Event, findings: &Findings, state: &mut Snapshot, remembers: bool) -> Outcome {
        let delivers = !(findings.hits.is_empty() && findings.pins.is_empty());
        let circumstances = Circumstances {
            now: self.now.as_second(),
            mode: self.mode,
            stop_reminders: env::var_os("NUNCHI_STOP").is_none_or(|value| value != "off"),
            tokens: delivers.then(|| self.host.context_tokens(event)).flatten(),
            remembers,
        };
        decision::decide(event, findings, &circumstances, &mut state.session, &mut state.conversation)
    }

    fn decide_and_remember(&mut self, places: &Places, event: &mut Event, findings: &Findings) -> io::Result<Outcome> {
        let path = store::path(places, &event.session, "");
        let mut main = match StateFile::open_existing(&path) {
            Ok(file) => file,
            // Most calls leave nothing to remember, and then no file is made.
            Err(_) => {
                let mut state = Snapshot::default();
                let outcome = self.decide(event, findings, &mut state, true);
                if state == Snapshot::default() && (self.host != Host::Gemini || findings.root.is_none()) {
                    return Ok(outcome);
                }
                StateFile::create(&path)?
            }
        };
        let mut state = main.snapshot.clone();
        let mut notes = Vec::new();
        if self.host == Host::Gemini && state.session.bookmark.complete(event) {
            let happening = Happening::Start(Start::Compacted);
            let compaction = Event { happening, dir: event.dir.clone(), ..Event::default() };
            let findings = self.library.gather(&compaction);
            notes = self.decide(&compaction, &findings, &mut state, true).notes;
        }
        let mut outcome = if event.agent.is_empty() {
            self.decide(event, findings, &mut state, true)
        } else {
            let mut own = StateFile::create(&store::path(places, &event.session, &event.agent))?;
            let mut joint = own.snapshot.clone();
            joint.session = std::mem::take(&mut state.session);
            let outcome = self.decide(event, findings, &mut joint, true);
            state.session = std::mem::take(&mut joint.session);
            if joint != own.snapshot {
                own.save(joint)?;
            }
            outcome
        };
        if self.host == Host::Gemini
            && matches!(event.happening, Happening::Before(_))
            && outcome.reply.verdict.is_none()
        {
            state.session.bookmark.note_started(&findings.actions);
        }
        if state != main.snapshot {
            main.save(state)?;
        }
        outcome.notes.splice(..0, notes);
        Ok(outcome)
    }

    fn log(&self, event: &Event, findings: &Findings, outcome: &Outcome) -> io::Result<()> {
        if outcome.notes.is_empty() {
            return Ok(());
        }
        let root = findings.root.as_deref().or_else(|| places::root_of(&event.dir)).unwrap_or(&event.dir);
        let project = places::main_checkout(root);
        let own_log = || Some(self.places?.logs(&project).join(format!("{}.jsonl", self.now.strftime("%F"))));
        let Some(path) = env::var_os("NUNCHI_LOG").filter(|path| !path.is_empty()).map(PathBuf::from).or_else(own_log)
        else {
            return Ok(());
        };
        let name = Path::new(project.file_name().unwrap_or_default()).to_string_lossy();
        let stamp = log::Stamp {
            v: log::VERSION,
            ts: Timestamp::from_millisecond(self.now.as_millisecond()).unwrap_or(self.now),
            host: self.host,
            project: &name,
            session: &event.session,
            agent: &event.agent,
            mode: self.mode,
        };
        log::append(&path, &stamp, &outcome.notes)
    }
}

#[test]
fn a_panic_lets_the_call_pass_and_is_told_once() {
    let home = tempfile::tempdir().unwrap();
    let places = Places { home: home.path().into(), state: home.path().into(), preferences: home.path().into() };
    let told = guarded(Some(&places), || panic!("a bug")).unwrap();
    assert_eq!(told, r#"{"systemMessage":"nunchi: the hook crashed; please report this. The call was not checked."}"#);
    assert_eq!(guarded(Some(&places), || panic!("a bug")), None);
}
