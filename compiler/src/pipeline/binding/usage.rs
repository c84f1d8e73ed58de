//! Instructions on how a command is to be run, which are about the calls that run it some other way.

use super::patterns::{self, Command};
use super::{Binder, Draft, Force, Ground};
use crate::knowledge::{Class, Meaning::*, Topic};
use crate::pipeline::passages::Form;
use crate::pipeline::statements::{Clause, Subject};
use nunchi_runtime::document::Shape;
use nunchi_runtime::lockfile::{Strength, Trigger};

impl<'k> Binder<'_, 'k> {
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
        let offered = &self.offered;
        let mut drafts = Vec::new();
        for clause in self.said.clauses().filter(insists).filter(|_| !is_timed) {
            let spans = clause.subjects.iter().filter(|subject| matches!(subject, Subject::Command(_)));
            let spans: Vec<&str> =
                spans.map(Subject::text).filter(|span| self.activities_in(span).len() == 1).collect();
            for topic in spans.iter().flat_map(|span| self.activities_in(span)) {
                let mut triggers: Vec<Trigger> = topic.exact_triggers().collect();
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
        let recommended = &self.offered;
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
}
