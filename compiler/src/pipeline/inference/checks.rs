//! The commands that a document names for linting, testing and the like. Running one meets the duty to do that.

use super::Inference;
use crate::knowledge::{Topic, Word, lower};
use crate::pipeline::binding::Command;
use crate::pipeline::passages::is_shell;
use crate::pipeline::statements::{Clause, Subject};

impl<'k> Inference<'_, 'k> {
    pub(super) fn named_checks(&self) -> Vec<(&'k Topic, Command)> {
        if self.said.clauses().any(Clause::is_negative) {
            return Vec::new();
        }
        let facts = &self.knowledge.facts;
        let fits = |(check, command): &(&Topic, Command)| {
            !command.only_looks && self.checks_in(&command.written).iter().all(|own| own == check)
        };
        let named = self.checks_in_prose().into_iter().chain(self.checks_in_comments()).filter(fits);
        named.map(|(check, command)| (check, command.base(facts))).filter(|(_, base)| !base.is_wide(facts)).collect()
    }

    /// "Tests" stands for testing as well as for the files.
    pub(super) fn check_for(&self, topic: &Topic) -> Option<&'k Topic> {
        let mut checks = self.knowledge.topics().iter().filter(|own| own.activity().is_some_and(|own| own.check));
        checks.find(|check| *check == topic || self.place_of(check) == Some(topic))
    }

    fn only_check<'t>(&self, topics: impl Iterator<Item = &'t Topic>) -> Option<&'k Topic> {
        let mut checks = topics.filter_map(|topic| self.check_for(topic));
        let first = checks.next()?;
        checks.all(|other| other == first).then_some(first)
    }

    /// "Lint with `x`": the one check that the passage or its heading is about, and the commands that it gives.
    fn checks_in_prose(&self) -> Vec<(&'k Topic, Command)> {
        let mut topics = Vec::from_iter(self.named().filter_map(Subject::topic));
        if topics.iter().all(|topic| self.check_for(topic).is_none()) {
            topics = self.inherited(|topic| topic.activity().is_some_and(|activity| activity.check));
        }
        let Some(check) = self.only_check(topics.into_iter()) else { return Vec::new() };
        let spans = self.named().filter_map(Subject::command).filter_map(Command::innermost);
        spans.chain(self.offered.clone()).map(|command| (check, command)).collect()
    }

    /// A line of a script whose comment, behind or above it, names one check.
    fn checks_in_comments(&self) -> Vec<(&'k Topic, Command)> {
        let scripts = self.said.samples.iter().filter(|sample| is_shell(&sample.language) && !sample.is_bad);
        let (mut named, mut above) = (Vec::new(), "");
        for line in scripts.flat_map(|sample| sample.text.lines()) {
            let (code, comment) = line.split_once("# ").unwrap_or((line, above));
            let topics = self.knowledge.scan(&lower(comment), false).into_iter().filter_map(|found| match found.what {
                Word::Topic(topic) => Some(topic),
                Word::Cue(_) => None,
            });
            named.extend(self.only_check(topics).and_then(|check| Some((check, Command::innermost(code)?))));
            above = if line.trim_start().starts_with('#') { comment } else { "" };
        }
        named
    }
}
