//! "Never pipe the tests into `tail`" bans neither the tests nor `tail`.

use super::Inference;
use crate::knowledge::Meaning::Pipe;
use crate::pipeline::binding::{Calls, Command, Condition as When, Doubt, Target};
use crate::pipeline::statements::{Clause, Subject};

impl<'k> Inference<'_, 'k> {
    /// None unless the ban is on piping into some program.
    pub(super) fn pipe(&self, ban: &Clause<'k>) -> Option<Vec<Target<'k>>> {
        let program = |subject: &Subject| subject.text().split(' ').next().unwrap_or_default().to_owned();
        let is_end = |subject: &&Subject| self.knowledge.facts.pipe_ends.contains(&program(subject));
        let (ends, sources): (Vec<&Subject>, Vec<&Subject>) = ban.named().partition(is_end);
        let first = ends.first().filter(|_| ban.has(Pipe))?;
        let calls = |source: &&Subject<'k>| match source {
            Subject::Topic(topic) if !topic.programs().is_empty() => Some(Calls::Programs(topic.programs().to_vec())),
            Subject::Topic(topic) => self.check_for(topic).map(Calls::Activity),
            other => Command::first(other.text()).map(Calls::Command),
        };
        let known = Vec::from_iter(sources.iter().filter_map(calls));
        let is_vague = known.is_empty() && !(sources.is_empty() && ban.leftover.is_empty());
        let has_options = ends.iter().any(|end| end.text().contains(' '));
        let target = |calls| {
            Target::violation(&format!("pipe {}", program(first)), calls)
                .when([When::PipedInto(ends.iter().copied().map(program).collect())])
                .doubt_if(is_vague, Doubt::MayDescribe)
                .doubt_if(has_options, Doubt::NotEveryCall)
        };
        Some(if known.is_empty() { vec![target(Calls::COMMANDS)] } else { known.into_iter().map(target).collect() })
    }
}
