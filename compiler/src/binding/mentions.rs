//! The activities, commands and paths that an instruction names without timing itself by them.

use super::patterns::{self, Command};
use super::{Binder, Draft, Force, Ground};
use crate::knowledge::{Class, Meaning::*, Topic};
use crate::passages::Form;
use crate::statements::{Clause, Subject};
use nunchi_runtime::document::Shape;
use nunchi_runtime::lockfile::{Kind, Strength, Trigger};

impl<'k> Binder<'_, 'k> {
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
        let is_rule = self.force == Force::Firm || self.said.section_is() != Some(Reference);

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
        let mut checks: Vec<&Topic> =
            self.recommended().iter().flat_map(|command| self.activities_in(command)).collect();
        let is_chain =
            self.recommended().iter().any(|command| command.contains("&&") && self.activities_in(command).len() > 2);
        checks.retain(|topic| topic.activity().is_some_and(|activity| activity.check));
        let is_duty = all().any(|clause| clause.is(&[Obligation]));
        let follows_change =
            all().any(|clause| clause.is(&[After]) || clause.topics().any(|topic| topic.id == "coding"));
        let is_gate = names("finish") || is_chain || !checks.is_empty() && follows_change;
        // "Every change must come with tests" is checked when the change is handed in.
        let goes_with_change = self.force == Force::Firm
            && (names("changelog")
                || names("changesets")
                || (is_duty || follows_change)
                    && names("coding")
                    && ["tests", "docs", "readme"].into_iter().any(names));
        let moments = [("commit", is_gate), ("pull-request", is_gate || goes_with_change)];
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

    /// What a command does, going by its words and its program.
    pub(super) fn activities_in(&self, command: &str) -> Vec<&'k Topic> {
        let of_word = |word: &str| match self.knowledge.tool_run_by(word).map(|tool| &tool.class) {
            Some(Class::Tool(tool)) => self.knowledge.topic(&tool.activity),
            _ => self.knowledge.topic(if word == "fmt" { "format" } else { word }),
        };
        let words = command.split([' ', ':', '-', '_', '/', '.']).filter_map(of_word);
        let mut topics: Vec<&Topic> =
            words.filter(|topic| topic.activity().is_some_and(|activity| activity.check)).collect();
        topics.dedup();
        topics
    }

    /// "Always test with `make test`" is about every other way to run the tests.
    pub(super) fn alternatives(&self) -> Vec<Draft> {
        let insists = |clause: &&Clause| {
            (clause.is(&[Obligation]) || clause.has(Only)) && clause.has(Use)
                || clause.has(Use) && clause.has(Imperative)
        };
        let is_timed = self.said.clauses().any(|clause| clause.is(&[Before, After, Condition]));
        let offered: Vec<Command> = self.recommended().iter().filter_map(|span| Command::innermost(span)).collect();
        let mut drafts = Vec::new();
        for clause in self.said.clauses().filter(insists).filter(|_| !is_timed) {
            let spans = clause.subjects.iter().filter(|subject| matches!(subject, Subject::Command(_)));
            let spans: Vec<&str> =
                spans.map(Subject::text).filter(|span| self.activities_in(span).len() == 1).collect();
            for topic in spans.iter().flat_map(|span| self.activities_in(span)) {
                let mut triggers: Vec<Trigger> =
                    topic.activity().into_iter().flat_map(|activity| activity.exact_triggers()).collect();
                for own in offered
                    .iter()
                    .flat_map(|command| command.base(&self.knowledge.facts).trigger(&self.knowledge.facts).line.0)
                {
                    triggers.iter_mut().for_each(|trigger| trigger.not_line.add(&own));
                }
                let strength =
                    if clause.role.is_none() && !clause.has(Only) { Strength::Inject } else { Strength::RequireRead };
                drafts.push(Draft::new(
                    Ground::Mention,
                    strength,
                    &topic.id,
                    format!("another way to {}", topic.id),
                    triggers,
                ));
            }
        }
        drafts
    }

    /// A demand that speaks of a command, other than to recommend it, is about how that command is run.
    pub(super) fn commands(&self) -> Vec<Draft> {
        let facts = &self.knowledge.facts;
        let is_demand =
            |clause: &Clause| clause.is(&[Obligation, Prohibition]) && !clause.is_aside && !clause.is_terse();
        let is_demanded = |base: &Command| {
            let names = |clause: &Clause| clause.named().any(|subject| subject.text().contains(&base.words.join(" ")));
            self.said.form != Form::Row
                && self.said.sentences.iter().any(|s| s.iter().any(is_demand) && s.iter().any(names))
        };
        let asked = self.said.clauses().filter(|clause| clause.is_directive()).flat_map(|clause| &clause.subjects);
        let options: Vec<String> = asked
            .filter(|subject| matches!(subject, Subject::Flag(_)))
            .map(|flag| patterns::option(flag.text()))
            .collect();
        let recommended: Vec<Command> = self.recommended().iter().filter_map(|span| Command::innermost(span)).collect();
        let spans = self
            .said
            .clauses()
            .flat_map(Clause::named)
            .filter(|subject| self.force == Force::Firm && matches!(subject, Subject::Command(_)));
        let bases = spans
            .filter_map(|span| Command::innermost(span.text()))
            .filter(|command| !command.only_looks)
            .map(|command| command.base(facts));
        // The steps of a release or a deployment are that activity.
        let is_step = !self.inherited(Topic::is_weighty).is_empty() && self.force == Force::Firm;
        let is_offered = |base: &Command| {
            !(is_step && base.program().contains('.'))
                && recommended.iter().any(|command| command.words.starts_with(&base.words))
        };
        let is_wide = |base: &Command| {
            base.words.len() == 1
                && (facts.everyday.contains(&base.words[0]) || facts.script_runners.contains(&base.words[0]))
        };

        let draft = |base: Command| {
            let strength = if is_demanded(&base) || is_step && base.program().contains('.') {
                Strength::RequireRead
            } else {
                Strength::Inject
            };
            let (name, mut trigger) = (base.words.join(" "), base.trigger(facts));
            trigger.not_line.0.clone_from(&options);
            Draft::new(Ground::Mention, strength, &name, format!("names, command {name}"), vec![trigger])
        };
        bases.filter(|base| !is_offered(base) && !is_wide(base)).take(3).map(draft).collect()
    }

    /// "Always use `uv run pytest`" is about a call of `pytest` in any other form.
    pub(super) fn forms(&self) -> Vec<Draft> {
        let facts = &self.knowledge.facts;
        let mut drafts = self.runners();
        for clause in
            self.said.clauses().filter(|clause| clause.is_directive() || (clause.has(Use) && clause.role.is_none()))
        {
            let strength =
                if clause.is(&[Obligation]) || clause.has(Only) { Strength::RequireRead } else { Strength::Inject };
            let flags: Vec<&str> = clause
                .subjects
                .iter()
                .filter(|subject| matches!(subject, Subject::Flag(_)))
                .map(Subject::text)
                .collect();
            let own =
                clause.subjects.iter().filter(|subject| matches!(subject, Subject::Command(_))).map(Subject::text);
            let mut spans: Vec<&str> = own.collect();
            if let ([flag], [], Strength::RequireRead) = (&flags[..], &spans[..], strength) {
                // An option that is demanded by itself is for the commands that the document shows with it.
                let shown = self
                    .source
                    .document
                    .lines
                    .iter()
                    .filter(|line| line.shape == Shape::Code && line.text.contains(flag));
                spans.extend(shown.take(3).filter_map(|line| line.text.split('#').next()));
            }
            for span in spans {
                let Some(command) = Command::innermost(span).filter(|command| !command.only_looks) else { continue };
                let mut trigger = command.base(facts).trigger(facts);
                match (command.wrapper(), flags.first().copied().or(command.options().next().map(String::as_str))) {
                    (Some(wrapper), _) if !wrapper.starts_with('-') => {
                        trigger.not_prefix.add(patterns::escape(&wrapper))
                    }
                    (_, Some(option)) if strength > Strength::Inject || !flags.is_empty() => {
                        trigger.not_line.add(patterns::option(option))
                    }
                    _ => continue,
                }
                drafts.push(Draft::new(
                    Ground::Mention,
                    strength,
                    &command.base(facts).words.join(" "),
                    format!("a form of {}", command.program()),
                    vec![trigger],
                ));
            }
        }
        drafts
    }

    /// "Always use `bundle exec`" is about the programs that it would run.
    fn runners(&self) -> Vec<Draft> {
        let offered =
            self.said.clauses().filter(|clause| clause.is_directive() || clause.has(Use) && !clause.is_negative());
        let draft = |subject: &Subject| {
            let command = Command::all(subject.text()).into_iter().next()?;
            let runner = command.words.join(" ");
            let programs = self.knowledge.facts.runners.get(&runner)?;
            let trigger =
                Trigger { not_prefix: patterns::escape(command.program()).into(), ..patterns::programs(programs) };
            Some(Draft::new(
                Ground::Ban,
                Strength::RequireRead,
                &runner,
                format!("run through {runner}"),
                vec![trigger],
            ))
        };
        offered
            .flat_map(Clause::named)
            .filter(|subject| matches!(subject, Subject::Command(_)))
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
            let spelled = || {
                clause
                    .named()
                    .last()
                    .map(Subject::text)
                    .filter(|_| clause.leftover.first().is_some_and(|word| word == "MCP"))
            };
            let name = before.or_else(spelled)?.split(['.', ' ']).next()?.to_lowercase();
            (name.len() > 3).then(|| (name.clone(), patterns::tool(&format!("mcp__*{name}"))))
        });
        let strength = if self.force == Force::Firm { Strength::RequireRead } else { Strength::Inject };
        let draft = |(name, trigger): (String, Trigger)| {
            Draft::new(Ground::Mention, strength, &name, format!("names, tool {name}"), vec![trigger])
        };
        named.take(4).chain(servers.take(1)).map(draft).collect()
    }
}
