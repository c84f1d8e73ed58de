//! A replay for a terminal.

use super::{Effects, Replay};
use crate::commands::report::figures::{estimate, minute, number, period, several, short_id, signed_estimate, size};
use crate::commands::report::table::Builder;
use crate::commands::report::text::{CALLS, Headline, LEDGER, Tone, headlines, sections, title, wrap};
use crate::terminal::{GOOD, WARNING, paint};
use std::collections::HashSet;
use unicode_width::UnicodeWidthChar;

const MOST_ROWS: usize = 15;
const CALL_WIDTH: usize = 40;

pub fn render(replay: &Replay) -> String {
    let broken =
        replay.violations.iter().map(|violation| (&violation.session, &violation.agent, violation.ts, &violation.call));
    let broken = broken.collect::<HashSet<_>>().len() as u64;
    let Effects { deliveries, interruptions, .. } = replay.as_loaded;
    let of_all = format!("of {} would have been interrupted", number(replay.calls));
    sections([
        title("nunchi replay", &subtitle(replay)),
        headlines(&[
            Headline::new(broken, CALLS, "went against a ban, and would have been blocked", Tone::Stopped),
            Headline::new(deliveries, ["passage", "passages"], "would have been delivered", Tone::Good),
            Headline::new(interruptions, CALLS, &of_all, Tone::Doubtful),
        ]),
        violations(replay),
        rules(replay),
        ledger(replay),
        verdict(replay),
    ])
}

fn subtitle(replay: &Replay) -> String {
    let mut parts = vec![several(replay.conversations, "conversation", "conversations")];
    parts.extend((replay.subagents > 0).then(|| several(replay.subagents, "subagent", "subagents")));
    parts.extend((replay.compactions > 0).then(|| several(replay.compactions, "compaction", "compactions")));
    parts.extend(replay.first.zip(replay.last).map(|(first, last)| period(first, last)));
    parts.join(" · ")
}

fn violations(replay: &Replay) -> String {
    Builder::over(&replay.violations, MOST_ROWS)
        .text("Ban", |violation| violation.rule.clone())
        .text("Call", |violation| shortened(&violation.call))
        .text("Ran", |violation| violation.ran.map_or("unknown", |ran| if ran { "yes" } else { "no" }).to_owned())
        .text("When", |violation| minute(violation.ts))
        .text("Conversation", |violation| short_id(&violation.session).to_owned())
        .done()
        .for_terminal()
}

fn shortened(call: &str) -> String {
    let mut width = 0;
    let overflows = |c: char| {
        width += c.width().unwrap_or(1);
        width > CALL_WIDTH
    };
    call.find(overflows).map_or_else(|| call.to_owned(), |end| format!("{}…", &call[..end]))
}

fn rules(replay: &Replay) -> String {
    Builder::over(replay.rules.iter().filter(|rule| rule.deliveries > 0), MOST_ROWS)
        .text("Rule", |rule| rule.id.clone())
        .text("Strength", |rule| rule.strength.map(|strength| strength.to_string()).unwrap_or_default())
        .count("Deliveries", |rule| rule.deliveries)
        .count("Interruptions", |rule| rule.interruptions)
        .amount("Sent", size, |rule| rule.bytes)
        .done()
        .for_terminal()
}

fn ledger(replay: &Replay) -> String {
    let row = |label: &'static str, figure: &dyn Fn(&Effects) -> String| {
        (label, figure(&replay.as_loaded), replay.slimmed.as_ref().map(figure).unwrap_or_default())
    };
    let mut rows = Vec::from(LEDGER.map(|(label, figure)| row(label, &|effects| figure(&effects.estimated_tokens))));
    rows.push(row("Net over all requests", &|effects| signed_estimate(effects.estimated_net_over_requests)));
    Builder::over(&rows, rows.len())
        .text("Tokens (~ estimated)", |row| row.0.to_owned())
        .figure("With init", |row| row.1.clone())
        .figure("With slim too", |row| row.2.clone())
        .done()
        .for_terminal()
}

fn verdict(replay: &Replay) -> String {
    let Some(slimmed) = &replay.slimmed else {
        let cost = estimate(replay.as_loaded.estimated_tokens.tokens.cost());
        let words = format!("nunchi would have cost {cost} tokens and saved none: no document here is worth slimming.");
        return paint(WARNING, wrap(&words, ""));
    };
    let net = slimmed.estimated_tokens.net;
    let (amount, documents) =
        (estimate(net.unsigned_abs()), several(replay.slimmed_documents.len() as u64, "document", "documents"));
    let (style, outcome) = match (net, slimmed.estimated_net_over_requests) {
        (..=0, _) => (WARNING, format!("cost {amount} tokens more than it saved")),
        (_, ..0) => (WARNING, "cost more than it saved, because of the requests that retries add".to_owned()),
        _ => (GOOD, format!("saved {amount} tokens more than it cost")),
    };
    let interruptions = several(slimmed.interruptions, "interruption", "interruptions");
    paint(style, wrap(&format!("With {documents} slimmed, and {interruptions}, nunchi would have {outcome}."), ""))
}
