//! What to answer before a tool call.

use super::obligation::Standing;
use super::{Decider, Mode, message, note, outbox, wording};
use crate::action::Action;
use crate::document::Freshness;
use crate::event::{Call, Verdict};
use crate::library::Hit;
use crate::lockfile::{Kind, Strength};
use crate::log::{Decision, Note};
use crate::state::{self, Conversation, Denial, Message, Preface};
use std::cmp::Reverse;

const HOLD_SECONDS: u64 = 120;
const RECENT_RULES: usize = 6;

/// What stands in a call's way.
#[derive(Default)]
struct Objections<'a> {
    messages: Vec<(Message, &'a Hit)>,
    /// Rules whose passage went out with an earlier denial of this batch.
    held: Vec<&'a Hit>,
    /// How often the most repeated ban has now denied.
    repeats: u32,
    /// Whether the call changes something after an earlier one of its batch was denied.
    follows_denial: bool,
}

impl Objections<'_> {
    fn holds(&self) -> bool {
        self.follows_denial || !self.held.is_empty()
    }
}

impl<'a> Decider<'a> {
    pub(super) fn before(&mut self, call: &Call) {
        self.expire_holds(call);
        // The host keeps one hook's reason, so every asking of one call must get the same.
        let fingerprint = call.fingerprint();
        if let Some(denial) = self.conversation.batch.iter().find(|denial| denial.call == fingerprint) {
            self.outcome.reply.verdict = Some((denial.verdict, denial.reason.clone()));
            return;
        }
        self.count_call(call);
        let mut hits: Vec<&Hit> = self.findings.hits.iter().filter(|hit| hit.kind != Kind::Calls).collect();
        hits.sort_by_key(|hit| (Reverse(hit.strength), !hit.is_exact()));
        hits.retain(|hit| self.admits(hit));
        let denied_earlier = self.conversation.batch.iter().any(|denial| denial.verdict == Verdict::Deny);
        if !denied_earlier {
            self.note_retry(fingerprint);
        }
        let changes = |action: &Action| action.kind == Kind::Command && !action.only_looks;
        let follows_denial = denied_earlier && self.findings.actions.iter().any(changes);
        let mut objections = Objections { follows_denial, ..Objections::default() };
        for hit in hits {
            self.weigh(hit, &mut objections);
        }
        if !objections.messages.is_empty() {
            self.object(call, objections);
        } else if objections.holds() {
            objections.held.iter().for_each(|hit| self.note(Decision::Hold, hit));
            self.outcome.notes.extend(objections.held.is_empty().then(|| Note::of(Decision::Hold)));
            self.outcome.reply.verdict = Some((Verdict::Deny, wording::HELD.to_owned()));
        }
        let is_denial = |note: &&mut Note| matches!(note.decision, Decision::Block | Decision::Deny | Decision::Hold);
        if let Some(note) = self.outcome.notes.iter_mut().find(is_denial) {
            note.call_tokens = call.tokens.max(1);
        }
    }

    /// The end of a batch may never be announced. Where none ever is, only a second hook on this very call shares one.
    fn expire_holds(&mut self, call: &Call) {
        let Conversation { batch, unread, .. } = self.conversation;
        let (batches, before) = (self.event.channel.batches, batch.len());
        let is_recent = |denial: &Denial| self.circumstances.now.abs_diff(denial.at) < HOLD_SECONDS;
        batch.retain(|denial| is_recent(denial) && (batches || (!call.id.is_empty() && denial.id == call.id)));
        if !batches || batch.len() < before {
            unread.clear();
        }
    }

    fn weigh(&mut self, hit: &'a Hit, objections: &mut Objections<'a>) {
        let passage = hit.passage();
        if hit.is_exact() {
            state::remember(&mut self.conversation.recent, hit.key, RECENT_RULES);
        }
        let has_needs = !hit.rule.needs.is_empty() && hit.is_exact();
        let denied_in_batch =
            self.conversation.batch.iter().flat_map(|denial| &denial.messages).any(|sent| sent.key == passage);
        let mut missing = Vec::new();
        if has_needs {
            match self.standing(hit) {
                Standing::Met => return,
                Standing::Reminded if denied_in_batch => return objections.held.push(hit),
                Standing::Reminded => return self.note(Decision::Skipped, hit),
                Standing::Missing(lines) => missing = lines,
            }
        }
        let strength = self.escalated(hit);
        let enforcing = self.circumstances.mode == Mode::Enforce;
        let is_new = has_needs || !self.has_sent(passage);
        let with_missing = |preface, decision| {
            let mut message = message(hit, preface, decision);
            message.runs.extend(missing.clone());
            message
        };
        match strength {
            Strength::Block if enforcing => {
                let count = self.conversation.blocks.entry(hit.key).or_default();
                *count += u32::from(!denied_in_batch);
                objections.repeats = objections.repeats.max(*count);
                objections.messages.push((with_missing(Preface::Ban, Decision::Block), hit));
            }
            Strength::Ask if enforcing => objections.messages.push((with_missing(Preface::Ban, Decision::Ask), hit)),
            _ if objections.messages.iter().any(|(sent, _)| sent.key == passage) && !has_needs => {
                self.outcome.notes.extend(hit.is_exact().then(|| note(Decision::Pass, hit)));
            }
            Strength::RequireRead if enforcing && self.circumstances.remembers && is_new => {
                objections.messages.push((with_missing(Preface::Call, Decision::Deny), hit));
            }
            Strength::RequireRead if enforcing && denied_in_batch => objections.held.push(hit),
            // It went out as context with a sibling, so the model has not read it yet.
            Strength::RequireRead if enforcing && self.conversation.unread.contains(&passage) => {
                objections.messages.push((with_missing(Preface::Call, Decision::Deny), hit));
            }
            _ => {
                if strength == Strength::Block {
                    self.note(Decision::WouldBlock, hit);
                }
                if is_new {
                    self.conversation.outbox.push_back(with_missing(Preface::Call, Decision::Inject));
                } else if hit.is_exact() && strength != Strength::Block {
                    self.note(Decision::Pass, hit);
                }
            }
        }
    }

    /// One step stronger, for a rule that asks for it and was broken again and again after it had been read.
    fn escalated(&mut self, hit: &Hit) -> Strength {
        let passage = hit.passage();
        let was_read = self.conversation.seen.contains_key(&passage) && !self.conversation.unread.contains(&passage);
        if !(hit.rule.escalate && hit.is_exact() && was_read && hit.freshness == Freshness::Intact) {
            return hit.strength;
        }
        let (turn, delivery) = (self.session.turn, &self.findings.delivery);
        let breaches = self.conversation.breaches.entry(hit.key).or_default();
        breaches.retain(|then| turn.saturating_sub(*then) < delivery.escalate_turns);
        if breaches.len() + 1 < delivery.escalate_after {
            breaches.push(turn);
            return hit.strength;
        }
        if hit.strength > Strength::Inject {
            return Strength::Block;
        }
        breaches.clear();
        self.conversation.seen.remove(&passage);
        Strength::RequireRead
    }

    fn object(&mut self, call: &Call, objections: Objections) {
        let has = |decision| objections.messages.iter().any(|(message, _)| message.note.decision == decision);
        let (banned, asks, to_read) = (has(Decision::Block), has(Decision::Ask), has(Decision::Deny));
        // A person who approves would let the call run unread, so reading comes first and asking at the retry.
        let can_ask = self.event.channel.can_ask;
        let (verdict, lead) = match (banned, asks) {
            (true, _) => (Verdict::Deny, wording::blocked(objections.repeats)),
            (_, true) if !can_ask => (Verdict::Deny, wording::ASK_THEM),
            (_, true) if !to_read && !objections.holds() => (Verdict::Ask, wording::ASK),
            _ => (Verdict::Deny, wording::READ_FIRST),
        };
        let has_parts = self.findings.actions.iter().filter(|action| action.kind == Kind::Command).count() > 1;
        let reassures = call.is_script() && verdict == Verdict::Deny && (has_parts || objections.repeats < 2);
        let lead = [lead, if reassures { wording::NOTHING_RAN } else { "" }].concat();
        for (message, hit) in &objections.messages {
            let is_final =
                message.note.decision == Decision::Block || (message.note.decision == Decision::Ask && !can_ask);
            if is_final && self.circumstances.remembers {
                self.tell(format!(
                    "to let this through, put the line `nunchi allow {}` in your next prompt.",
                    hit.rule.id
                ));
            }
            if verdict == Verdict::Deny {
                self.await_retry(call, hit, note(Decision::RetryNone, hit));
            }
        }
        let messages: Vec<Message> = objections.messages.into_iter().map(|(message, _)| message).collect();
        let mut queue = messages.iter().cloned().collect();
        let (reason, sent) = outbox::pack(&lead, &mut queue, self.event.channel.reason);
        let reason = if sent.is_empty() { format!("{lead}{}", wording::SEE_CONTEXT) } else { reason };
        self.record(sent);
        // What did not fit follows as context, with no second denial. The reason of an `ask` is shown to the person only.
        let for_the_model = messages.iter().filter(|message| verdict == Verdict::Ask && message.source != "nunchi");
        queue.extend(for_the_model.map(|message| Message {
            note: Note { decision: Decision::Continue, ..message.note.clone() },
            ..message.clone()
        }));
        queue
            .into_iter()
            .rev()
            .for_each(|message| self.conversation.outbox.push_front(Message { preface: Preface::Call, ..message }));
        let denial = Denial {
            id: call.id.clone(),
            call: call.fingerprint(),
            at: self.circumstances.now,
            verdict,
            reason: reason.clone(),
            messages,
        };
        self.conversation.batch.push(denial);
        self.outcome.reply.verdict = Some((verdict, reason));
    }
}
