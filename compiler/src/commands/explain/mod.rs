//! What `explain` finds, and how it is shown.

pub mod call;
pub(super) mod command;
pub mod passage;

use crate::pipeline::binding::Reason;
use crate::pipeline::lock::inline;
use crate::terminal::{BAD, FAINT, STRONG, WARNING, paint, plain, say};
use nunchi_runtime::lockfile::{Kind, Origin, Role, Rule, Strength, Trigger};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Explanation {
    summary: String,
    rules: Vec<Explained>,
    /// Broad matches that lost the ranking.
    outranked: Vec<Explained>,
    #[serde(skip)]
    shows_triggers: bool,
}

#[derive(Serialize)]
struct Explained {
    id: String,
    strength: Strength,
    source: String,
    section: Vec<String>,
    text: String,
    applies: String,
    role: Role,
    origin: Origin,
    why: String,
    triggers: Vec<Trigger>,
    needs: Vec<String>,
    /// The kind of action that matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    on: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<Rank>,
}

#[derive(Serialize)]
struct Rank {
    score: f32,
    weight: u32,
    shared_words: f32,
}

impl Explained {
    fn of(rule: &Rule) -> Self {
        let Rule { id, strength, source, section, role, origin, why, triggers, .. } = rule.clone();
        let why = match origin {
            _ if !why.is_empty() => why,
            Origin::Inferred => Reason::Mention.to_string(),
            Origin::Learned => "a model named these calls".into(),
            _ => Reason::Named.to_string(),
        };
        let applies = rule.applies_to();
        let needs = rule.needs.iter().map(|need| need.name.clone()).collect();
        Self {
            id,
            strength,
            source,
            section,
            text: rule.text.join("\n"),
            applies,
            role,
            origin,
            why,
            triggers,
            needs,
            on: None,
            rank: None,
        }
    }

    fn rank(&self) -> String {
        let shown = |rank: &Rank| {
            format!("score {:.1} from weight {} and shared words {:.1}", rank.score, rank.weight, rank.shared_words)
        };
        self.rank.as_ref().map(shown).unwrap_or_default()
    }
}

impl Explanation {
    pub fn print(&self) {
        say(plain(&self.summary));
        for rule in &self.rules {
            let style = match rule.strength {
                Strength::Block => BAD,
                Strength::Ask | Strength::RequireRead => WARNING,
                Strength::Inject => STRONG,
            };
            let origin = std::iter::once(&rule.source).chain(&rule.section).cloned().collect::<Vec<_>>().join(" › ");
            say(format_args!(
                "\n{}  {}  {}",
                paint(style, rule.strength),
                paint(STRONG, &rule.id),
                paint(FAINT, origin)
            ));
            rule.text.lines().for_each(|line| say(format_args!("    {}", plain(line))));
            let detail =
                |name: &str, value: &str| say(format_args!("  {}", paint(FAINT, format_args!("{name}: {value}"))));
            if !rule.applies.is_empty() {
                detail(&rule.role.to_string(), &rule.applies);
            }
            detail("why", &format!("{} [{}]", rule.why, rule.origin));
            rule.rank.iter().for_each(|_| detail("broad", &rule.rank()));
            rule.needs.iter().for_each(|need| detail("silent after", need));
            for trigger in rule.triggers.iter().filter(|_| self.shows_triggers) {
                detail("trigger", &serde_json::to_value(trigger).map(|value| inline(&value)).unwrap_or_default());
            }
        }
        if !self.outranked.is_empty() {
            say("\nBroad matches beyond the budget, not sent:");
        }
        self.outranked
            .iter()
            .for_each(|rule| say(format_args!("  {}  {}", plain(&rule.id), paint(FAINT, rule.rank()))));
    }
}
