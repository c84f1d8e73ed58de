//! Fits passages into what the host will pass on. What does not fit waits for the next reply.

use super::{Decider, wording};
use crate::event::{Happening, Room, Verdict};
use crate::fingerprint::Fingerprint;
use crate::library::Briefing;
use crate::log::{Decision, Note};
use crate::state::{Parcel, Voice};
use crate::tokens;
use std::collections::{BTreeMap, VecDeque};

/// Room for the lines above a passage.
const INTRODUCTION: usize = 400;

/// A parcel, or the first part of one, that is in a reply.
pub(super) struct Sent {
    key: Option<Fingerprint>,
    note: Note,
}

impl Decider<'_> {
    pub(super) fn has_sent(&self, passage: Fingerprint) -> bool {
        self.conversation.seen.contains_key(&passage)
            || self.conversation.outbox.iter().any(|parcel| parcel.key == passage)
    }

    pub(super) fn send(&mut self, parcel: Parcel) {
        if !self.has_sent(parcel.key) {
            self.conversation.outbox.push_back(parcel);
        }
    }

    pub(super) fn flush(&mut self) {
        if matches!(self.outcome.reply.verdict, Some((Verdict::Deny, _))) {
            let about_call = self.conversation.outbox.iter_mut().filter(|parcel| parcel.voice == Voice::Call);
            about_call.for_each(|parcel| parcel.voice = Voice::Denied);
        }
        let (context, sent) = pack("", &mut self.conversation.outbox, self.event.channel.context);
        self.record(sent);
        self.outcome.reply.context = context;
        if self.findings.briefing.is_some()
            && self.conversation.outbox.iter().any(|p| p.note.decision == Decision::Briefing)
        {
            self.tell("slimmed documents have outgrown the start-up message; run `nunchi slim --write` again.".into());
        }
    }

    pub(super) fn record(&mut self, sent: Vec<Sent>) {
        // Right after a compaction the transcript still shows the old size.
        let size = self.circumstances.tokens.filter(|_| !matches!(self.event.happening, Happening::Start(_)));
        for Sent { key, note } in sent {
            if let Some(key) = key {
                self.conversation.seen.insert(key, size.unwrap_or(0));
                if matches!(self.event.happening, Happening::Before(_)) {
                    self.conversation.unread.insert(key);
                }
            }
            self.outcome.notes.push(note);
        }
    }
}

pub(super) fn briefing_parcels(briefing: &Briefing) -> Vec<Parcel> {
    let parcel = |source: &str, text: &String| Parcel {
        key: Fingerprint::of(source).and(text),
        voice: Voice::Standing,
        source: source.to_owned(),
        runs: vec![text.clone()],
        note: Note { source: source.to_owned(), ..Note::of(Decision::Briefing) },
        ..Parcel::default()
    };
    let remainders = briefing.remainders.iter().map(|(source, text)| parcel(source, text));
    std::iter::once(parcel("", &briefing.index)).chain(remainders).collect()
}

/// The briefing as the agent gets it.
pub fn briefing_text(briefing: &Briefing) -> String {
    pack("", &mut briefing_parcels(briefing).into(), Room::Utf16(usize::MAX)).0
}

/// Takes from the front of the queue as much as fits. Without a `lead`, each voice brings its own.
pub(super) fn pack(lead: &str, queue: &mut VecDeque<Parcel>, room: Room) -> (String, Vec<Sent>) {
    let mut page = Page { text: lead.to_owned(), has_lead: !lead.is_empty(), last: None, runs: Vec::new() };
    let mut sent = Vec::new();
    let (mut charged, mut used) = (0, room.measure(lead));
    gather_sections(queue);
    while let Some(parcel) = queue.front_mut().filter(|_| room != Room::None) {
        let (heading, body) = page.addition(parcel);
        let left = room.limit().saturating_sub(used + room.measure(&heading));
        let fitting = fitting_length(&body, left, room);
        // A passage is split only if no reply could hold it whole.
        if fitting < body.len()
            && (fitting == 0 || room.measure(&body) + INTRODUCTION < room.limit() && !sent.is_empty())
        {
            break;
        }
        page.text.extend([&heading, &body[..fitting]]);
        used += room.measure(&heading) + room.measure(&body[..fitting]);
        let added = &page.text[std::mem::replace(&mut charged, page.text.len())..];
        let note = Note { bytes: added.len() as u64, tokens: tokens::estimate(added), ..parcel.note.clone() };
        if fitting < body.len() {
            parcel.runs = vec![body[fitting..].trim_start_matches('\n').to_owned()];
            if parcel.note.decision != Decision::Briefing {
                parcel.note.decision = Decision::Continue;
            }
            sent.push(Sent { key: None, note });
            break;
        }
        sent.push(Sent { key: Some(parcel.key), note });
        page.runs.extend_from_slice(&parcel.runs);
        page.last = queue.pop_front();
    }
    (page.text.trim_start().to_owned(), sent)
}

/// Moves each passage up to the first one of its section, keeping the order otherwise.
fn gather_sections(queue: &mut VecDeque<Parcel>) {
    let place = |parcel: &Parcel| Fingerprint::of([parcel.voice as u8]).and(&parcel.source).and(&parcel.section);
    let firsts: BTreeMap<Fingerprint, usize> = queue.iter().map(place).zip(0..queue.len()).rev().collect();
    queue.make_contiguous().sort_by_cached_key(|parcel| firsts.get(&place(parcel)));
}

struct Page {
    text: String,
    has_lead: bool,
    last: Option<Parcel>,
    /// The runs under the current origin, so that a shared lead-in is not repeated.
    runs: Vec<String>,
}

impl Page {
    /// The lines that introduce the parcel, and its text.
    fn addition(&mut self, parcel: &Parcel) -> (String, String) {
        let last = self.last.as_ref();
        let mut heading = String::new();
        match last.map(|last| last.voice) {
            Some(voice) if voice == parcel.voice => {}
            None if self.has_lead => {}
            voice => heading = format!("\n\n{}", wording::lead(parcel.voice, voice == Some(Voice::Ban))),
        }
        let same_document = last.is_some_and(|last| last.source == parcel.source && heading.is_empty());
        if !same_document
            || last.is_some_and(|last| (&last.section, last.freshness) != (&parcel.section, parcel.freshness))
        {
            heading += &wording::origin(parcel, same_document);
            self.runs.clear();
        }
        let fresh = parcel.runs.iter().filter(|run| !self.runs.contains(run));
        (heading, fresh.flat_map(|run| ["\n", run]).collect())
    }
}

/// The most whole lines that fit, or if not even one does, the most characters.
fn fitting_length(text: &str, left: usize, room: Room) -> usize {
    if room.measure(text) <= left {
        return text.len();
    }
    let mut used = 0;
    let overflows = |(_, c): &(usize, char)| {
        used += room.measure(c.encode_utf8(&mut [0; 4]));
        used > left
    };
    let end = text.char_indices().find(overflows).map_or(text.len(), |(end, _)| end);
    text[..end].rfind('\n').filter(|end| *end > 0).unwrap_or(if left > room.limit() / 2 { end } else { 0 })
}
