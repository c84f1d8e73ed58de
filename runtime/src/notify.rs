//! When the person wants to hear, through a webhook, that a turn of a long conversation has ended. `nunchi` sends it.

use crate::state::Session;
use serde::{Deserialize, Serialize};

/// With this argument and the [`Figures`] as JSON, `nunchi` posts the message.
pub const REQUEST: &str = "notify-for-hook";

/// The table `[notify]` of the person's preferences.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notify {
    pub url: String,
    #[serde(default)]
    pub format: Format,
    /// Telegram takes a number or a channel's name.
    pub chat_id: Option<serde_json::Value>,
    pub after_tokens: Option<u64>,
    pub after_minutes: Option<u64>,
    #[serde(default = "half_an_hour")]
    pub every_minutes: u64,
}

fn half_an_hour() -> u64 {
    30
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Slack,
    Discord,
    Telegram,
    #[default]
    Json,
}

/// All that a message may hold.
#[derive(Debug, Serialize, Deserialize)]
pub struct Figures {
    pub project: String,
    pub host: String,
    /// Nothing where the host does not tell.
    pub tokens: Option<u64>,
    pub minutes: u64,
}

impl Notify {
    /// The conversation's age in minutes, if a message is due at the end of this turn. It then counts as sent.
    pub(crate) fn take_turn(&self, session: &mut Session, now: i64, tokens: Option<u64>) -> Option<u64> {
        let minutes_since = |then: i64| now.saturating_sub(then).max(0).unsigned_abs() / 60;
        let minutes = minutes_since(*session.began_at.get_or_insert(now));
        let is_long = self.after_minutes.is_some_and(|least| minutes >= least)
            || self.after_tokens.zip(tokens).is_some_and(|(least, tokens)| tokens >= least);
        let is_due = is_long && session.notified_at.is_none_or(|then| minutes_since(then) >= self.every_minutes);
        is_due.then(|| session.notified_at = Some(now)).map(|()| minutes)
    }
}

#[test]
fn a_message_is_due_past_either_threshold_and_then_once_in_the_interval() {
    let notify: Notify =
        toml::from_str("url = ''\nafter_minutes = 20\nafter_tokens = 1000\nevery_minutes = 10").unwrap();
    let mut session = Session::default();
    let turns = [
        (0, None),
        (5, Some(999)),
        (6, Some(1000)),
        (15, Some(2000)),
        (16, Some(9)),
        (20, None),
        (29, None),
        (30, None),
    ];
    let due = turns.iter().filter_map(|(minute, tokens)| notify.take_turn(&mut session, 60 * minute, *tokens));
    assert_eq!(Vec::from_iter(due), [6, 20, 30]);
}
