//! The report's sentences, the same in a terminal and on the page. Commands stand between backticks.

use super::Report;
use super::advice::{Advice, Symptom};
use super::figures::{estimate, number, period, several, short_id, size};
use crate::history::log::PLUGIN_HOST;

#[derive(Clone, Copy)]
pub enum Tone {
    Stopped,
    Good,
    Doubtful,
}

pub struct Headline {
    pub value: u64,
    pub label: String,
    pub tone: Tone,
}

impl Headline {
    pub fn new(value: u64, [one, many]: [&str; 2], rest: &str, tone: Tone) -> Self {
        Self { value, label: format!("{} {rest}", if value == 1 { one } else { many }), tone }
    }
}

pub const CALLS: [&str; 2] = ["call", "calls"];

impl Report {
    pub(super) fn subtitle(&self) -> String {
        let subagents = self.conversations.iter().filter(|row| !row.agent.is_empty()).count() as u64;
        let mut parts = vec![several(self.conversations.len() as u64 - subagents, "conversation", "conversations")];
        parts.extend((subagents > 0).then(|| several(subagents, "subagent", "subagents")));
        parts.push(self.hosts.iter().map(|row| row.host.as_str()).take(8).collect::<Vec<_>>().join(", "));
        parts.extend(self.first.zip(self.last).map(|(first, last)| period(first, last)));
        parts.retain(|part| !part.is_empty());
        parts.join(" · ")
    }

    /// What a doubter asks first.
    pub(super) fn headlines(&self) -> Vec<Headline> {
        let totals = &self.totals;
        let mut lines = vec![Headline::new(totals.blocked, CALLS, "blocked by a ban", Tone::Stopped)];
        if totals.would_block > 0 {
            lines.push(Headline::new(totals.would_block, CALLS, "would have been blocked (trial mode)", Tone::Stopped));
        }
        let changed = totals.changed + totals.dropped;
        lines.push(Headline::new(changed, ["denied call", "denied calls"], "changed or dropped", Tone::Good));
        lines.push(Headline::new(totals.unchanged, ["denial", "denials"], "changed nothing", Tone::Doubtful));
        if let Some(all) = &self.without_hook {
            let missed = all.iter().filter(|one| !one.before_first_log).count() as u64;
            lines.push(Headline::new(
                missed,
                ["conversation", "conversations"],
                "ran without the hook",
                Tone::Doubtful,
            ));
        }
        lines
    }

    pub(super) fn facts(&self) -> Vec<String> {
        let totals = &self.totals;
        let documents: u64 = self.documents.iter().filter_map(|row| row.size).sum();
        let (deliveries, rearms) =
            (several(totals.deliveries, "delivery", "deliveries"), several(totals.rearms, "re-arm", "re-arms"));
        let mut facts = vec![format!("{deliveries}, and {rearms} after compaction.")];
        if totals.bytes > 0 {
            let each = size(self.per_conversation(totals.bytes));
            let against =
                if documents > 0 { format!(", against {} of documents", size(documents)) } else { String::new() };
            facts.push(format!("{} sent: {each} a conversation{against}.", size(totals.bytes)));
        }
        if totals.would_deliver > 0 {
            let passages = several(totals.would_deliver, "passage", "passages");
            facts.push(format!("In log mode {passages} would have been delivered; the agent got none."));
        }
        let others = [
            (totals.blocked_and_repeated, "tried again after a block"),
            (totals.held, "held behind a denied call"),
            (totals.asked, "left to the person"),
            (totals.lifted, "let through by a lifted rule"),
        ];
        let others =
            others.iter().filter(|(value, _)| *value > 0).map(|(value, what)| format!("{} {what}", number(*value)));
        let others = others.collect::<Vec<_>>().join(", ");
        facts.extend((!others.is_empty()).then(|| format!("Calls: {others}.")));
        facts.extend(self.obligations());
        facts.extend(self.missed());
        facts
    }

    fn obligations(&self) -> Option<String> {
        let totals = &self.totals;
        let [met, reminded, skipped] = [totals.met, totals.met_after_reminder, totals.skipped].map(number);
        let unknown = match totals.met_with_unknown_result {
            0 => String::new(),
            runs => format!(" Of those met, {} ran with an unknown result.", number(runs)),
        };
        (totals.met + totals.met_after_reminder + totals.skipped > 0).then(|| {
            format!("Obligations: {met} met unprompted, {reminded} met after the reminder, {skipped} skipped.{unknown}")
        })
    }

    fn missed(&self) -> Vec<String> {
        let (earlier, missed): (Vec<_>, Vec<_>) =
            self.without_hook.iter().flatten().partition(|one| one.before_first_log);
        let latest = missed.last().map(|one| {
            let others = if missed.len() > 1 { format!(" and {} more", missed.len() - 1) } else { String::new() };
            format!("The hook never ran in {}{others}; `nunchi doctor` looks for the cause.", short_id(&one.session))
        });
        let earlier = (!earlier.is_empty()).then(|| {
            let conversations = several(earlier.len() as u64, "conversation is", "conversations are");
            format!("{conversations} older than the log; `nunchi replay` shows what would have fired.")
        });
        latest.into_iter().chain(earlier).collect()
    }

    /// Whether nunchi saved more than it cost, and that in words.
    pub(super) fn verdict(&self) -> (bool, String) {
        let all = self.savings.all;
        let amount = estimate(all.net.unsigned_abs());
        let week = self.savings.seven_day_average.as_ref().and_then(|week| week.measured.as_ref());
        let retries_outweigh = all.net > 0 && week.is_some_and(|week| week.estimated_net_over_requests < 0);
        let mut words = match (all.net, all.tokens.avoided) {
            (0, 0) => "No cost or saving was logged.".to_owned(),
            (_, 0) => format!(
                "nunchi cost {amount} tokens and saved none: the documents still load whole. See `nunchi slim`."
            ),
            (..0, _) => format!("nunchi cost {amount} tokens more than it saved."),
            _ if retries_outweigh => format!(
                "nunchi kept {amount} tokens out of the context, but with the requests that retries added, \
                 it lately cost more than it saved."
            ),
            _ => format!("nunchi saved {amount} tokens more than it cost."),
        };
        if self.hosts.iter().any(|row| row.host == PLUGIN_HOST) {
            words += " The Python plugin's logs have no sizes.";
        }
        (all.net > 0 && !retries_outweigh, words)
    }

    /// The rules to correct, and those that never fired.
    pub(super) fn advice_by_urgency(&self) -> (&[Advice], &[Advice]) {
        self.advice.split_at(self.advice.partition_point(|advice| advice.symptom != Symptom::NeverFired))
    }
}
