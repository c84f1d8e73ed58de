//! The activities, paths and tools that an instruction names without timing itself by them.

use super::patterns;
use super::{Binder, Draft, Force, Ground};
use crate::knowledge::{Meaning::*, Topic};
use crate::pipeline::passages::Form;
use crate::pipeline::statements::{Clause, Subject};

use nunchi_runtime::lockfile::{Kind, Strength, Trigger};

impl Binder<'_, '_> {
    /// A rule about a call that is hard to take back arrives before it.
    pub(super) fn activities(&self) -> Vec<Draft> {
        let stops = |topic: &Topic| topic.activity().is_some_and(|activity| activity.weighty || activity.deliberate);
        let named = self.said.clauses().filter(|clause| !clause.is(&[Reason, After])).flat_map(Clause::topics);
        let named: Vec<&Topic> = named.filter(|topic| stops(topic)).collect();
        let in_section =
            self.inherited(|topic| stops(topic) || topic.activity().is_some_and(|a| !a.implies.is_empty()));
        // Under "Commits and pull requests", an item that names one of the two is about that one.
        let chooses = named.iter().any(|topic| in_section.contains(topic));
        let inherited = in_section.iter().filter(|topic| !chooses && (named.is_empty() || stops(topic)));
        let inherited =
            inherited.map(|topic| topic.activity().and_then(|a| self.knowledge.topic(&a.implies)).unwrap_or(topic));
        let follows = self.said.labels.last().is_some_and(|label| label.clauses().any(|clause| clause.is(&[After])));
        let is_rule = self.force == Force::Firm
            || (self.said.section_is() != Some(Reference) && !in_section.is_empty())
            || self.said.section_is() == Some(Rules);

        let draft = |(cue, topic): (&str, &Topic)| {
            let triggers = topic.activity()?.exact_triggers().collect();
            // What is easy to take back is stopped only by an instruction that is plainly about it.
            let is_plain = self.force == Force::Firm
                && (topic.id == "dependency" || in_section.contains(&topic) || self.said.sentences.len() == 1);
            let strength = if !follows && is_rule && (topic.is_weighty() || is_plain) {
                Strength::RequireRead
            } else {
                Strength::Inject
            };
            Some(Draft::new(Ground::Activity, strength, &topic.id, format!("{cue}, activity {}", topic.id), triggers))
        };
        let named = named.iter().take(4).map(|topic| ("names", *topic));
        let topics: Vec<(&str, &Topic)> = named.chain(inherited.map(|topic| ("under", topic))).collect();
        // A rule on branches is also about the push that goes around them.
        let is_demand = self
            .said
            .clauses()
            .any(|clause| clause.is(&[Obligation, Prohibition]) || clause.has(Only) || clause.has(Use));
        let related = topics.iter().filter(|_| is_demand).filter_map(|(_, topic)| topic.activity());
        let related: Vec<_> = related
            .flat_map(|activity| &activity.also)
            .filter_map(|id| Some(("names", self.knowledge.topic(id)?)))
            .collect();
        topics.into_iter().chain(related).filter_map(draft).collect()
    }

    /// What must hold when work is done must hold when it is committed.
    pub(super) fn gates(&self) -> Vec<Draft> {
        let labels = || self.said.labels.iter().flat_map(|label| label.clauses());
        let all = || self.said.clauses().chain(labels());
        let names = |id: &str| all().flat_map(Clause::topics).any(|topic| topic.id == id);
        let names_check = self.recommended.iter().any(|command| !self.activities_in(command).is_empty());
        let is_chain =
            self.recommended.iter().any(|command| command.contains("&&") && self.activities_in(command).len() > 2);

        let is_duty = all().any(|clause| clause.is(&[Obligation]));
        let follows_change =
            all().any(|clause| clause.is(&[After]) || clause.topics().any(|topic| topic.id == "coding"));
        let is_gate = names("finish") || is_chain || names_check && follows_change;
        // "Every change must come with tests" is checked when the change is handed in.
        let goes_with_change = self.force == Force::Firm
            && (names("changelog")
                || names("changesets")
                || (is_duty || follows_change)
                    && names("coding")
                    && ["tests", "docs", "readme"].into_iter().any(names));
        let moments = [
            ("commit", names("finish") || is_chain || is_gate && is_duty),
            ("pull-request", is_gate || goes_with_change),
        ];
        let draft = |(id, _): (&str, bool)| {
            let triggers = self.knowledge.topic(id)?.activity()?.exact_triggers().collect();
            Some(Draft::new(Ground::Mention, Strength::RequireRead, id, format!("when done, activity {id}"), triggers))
        };
        moments
            .into_iter()
            .filter(|(_, applies)| *applies && self.said.form != Form::LeadIn)
            .filter_map(draft)
            .collect()
    }

    /// An instruction that names a path is about writing there, unless it says to read it.
    pub(super) fn paths(&self) -> Vec<Draft> {
        let is_instruction = |clause: &&Clause| (clause.is_directive() || clause.is_negative()) && !clause.has(Read);
        let is_specific = |path: &&Subject| matches!(path, Subject::Path(path) if !matches!(path.trim_matches(['/', '.', '*']), "src" | "lib" | "app" | "packages" | ""));
        let in_heading = self
            .said
            .labels
            .last()
            .into_iter()
            .flat_map(|label| label.clauses())
            .filter(|clause| !clause.has(Read) && self.force == Force::Firm);
        let has_duty = self.said.clauses().any(|clause| clause.is(&[Obligation]));
        let opening = self.said.clauses().take(1).filter(|clause| has_duty && !clause.has(Read));
        let paths: Vec<&Subject> = self
            .said
            .clauses()
            .filter(is_instruction)
            .chain(opening)
            .chain(in_heading)
            .flat_map(Clause::named)
            .filter(is_specific)
            .collect();
        let draft = |path: &&Subject| {
            let trigger = Trigger { path: self.files(path)?.into(), ..Trigger::on(Kind::Write) };
            Some(Draft::new(
                Ground::Mention,
                Strength::Inject,
                path.text(),
                format!("names, path {}", path.text()),
                vec![trigger],
            ))
        };
        let removal = |path: &&Subject| {
            let trigger = Trigger { path: self.files(path)?.into(), ..Trigger::on(Kind::Delete) };
            let why = format!("names, removing {}", path.text());
            Some(Draft::new(
                Ground::Mention,
                Strength::RequireRead,
                &format!("remove {}", path.text()),
                why,
                vec![trigger],
            ))
        };
        let keeps = self.said.clauses().any(|clause| clause.has(Delete) || clause.is(&[Consent, Exception]));
        let paths = paths.iter().filter(|_| paths.len() <= 3);
        paths.clone().filter_map(draft).chain(paths.filter(|_| keeps).filter_map(removal)).collect()
    }

    /// An MCP tool by its name, or a server as in "the Sentry MCP".
    pub(super) fn tools(&self) -> Vec<Draft> {
        let named =
            self.said.clauses().flat_map(Clause::named).filter(|subject| matches!(subject, Subject::McpTool(_)));
        let named = named.map(|tool| (tool.text().to_owned(), patterns::tool(tool.text())));
        let clauses = self.said.clauses().chain(self.said.labels.iter().flat_map(|label| label.clauses()));
        let servers = clauses.filter_map(|clause| {
            let before = clause.leftover.windows(2).find(|pair| pair[1] == "MCP").map(|pair| pair[0].as_str());
            let spelled =
                clause.named().last().map(Subject::text).filter(|_| clause.leftover.iter().any(|word| word == "MCP"));
            let name = spelled.or(before)?.split(['.', ' ']).next()?.to_lowercase();
            (name.len() > 3).then(|| (name.clone(), patterns::tool(&format!("mcp__*{name}"))))
        });
        let strength = if self.force == Force::Firm { Strength::RequireRead } else { Strength::Inject };
        let draft = |(name, trigger): (String, Trigger)| {
            Draft::new(Ground::Mention, strength, &name, format!("names, tool {name}"), vec![trigger])
        };
        named.take(4).chain(servers.take(1)).map(draft).collect()
    }
}
