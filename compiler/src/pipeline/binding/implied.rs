//! Bans that go unsaid: choosing a tool or a language rules out its rivals, and a generated file is not for editing.

use super::patterns;
use super::{Binder, Draft, Ground};
use crate::knowledge::{Class, Meaning::*, Topic};
use crate::pipeline::statements::{Clause, Sentence, Subject};
use nunchi_runtime::lockfile::{Kind, Strength, Trigger};

impl<'k> Binder<'_, 'k> {
    /// "pnpm only" and "use pnpm" are about the other package managers.
    pub(super) fn rivals(&self, sentence: &Sentence<'k>) -> Option<Draft> {
        let tool_of = |subject: &Subject<'k>| match subject {
            Subject::Command(span) if !span.contains(' ') => self.knowledge.tool_run_by(span),
            _ => subject.topic(),
        };
        let is_choice = |clause: &&Clause| !clause.is_negative() && !clause.is_circumstance() && !clause.is(&[Reason]);
        let choices = |clause: &Clause<'k>| {
            clause.subjects.iter().filter_map(tool_of).filter(|topic| !topic.job().is_empty()).collect::<Vec<_>>()
        };
        let clause = sentence.iter().filter(is_choice).find(|clause| !choices(clause).is_empty())?;
        let chosen = choices(clause)[0];
        let about_packages = sentence.iter().flat_map(Clause::topics).any(|topic| topic.id == "dependency");
        let is_stated = clause.is_directive() || clause.has(Use) || about_packages && clause.leftover.len() < 3;
        if !is_stated || clause.leftover.len() > 4 {
            return None;
        }
        let offered = self.said.clauses().filter(|clause| !clause.is_negative());
        let accepted: Vec<&Topic> = offered
            .flat_map(|clause| {
                let run =
                    clause.subjects.iter().filter_map(|s| self.knowledge.tool_run_by(s.text().split(' ').next()?));
                choices(clause).into_iter().chain(run)
            })
            .collect();
        let rivals =
            self.knowledge.topics().iter().filter(|topic| topic.job() == chosen.job() && !accepted.contains(topic));
        let programs: Vec<&String> = rivals.flat_map(Topic::programs).collect();
        let trigger = Trigger {
            not_line: self.knowledge.facts.inquiry.as_str().into(),
            ..patterns::programs(programs.iter().copied())
        };
        let harmless = if about_packages { 2 } else { clause.harmless };
        let as_ban =
            Clause { role: Some(Prohibition), cue: "never".into(), marks: Vec::new(), harmless, ..clause.clone() };
        let is_flat = clause.has(Only)
            && chosen.is_package_manager()
            && clause.within.iter().all(|place| place.text() == "dependency")
            && !clause.is(&[Advice])
            && self.doubt(&as_ban, sentence).is_none();
        let strength = if is_flat { Strength::Block } else { Strength::RequireRead };
        let why = format!("{} {}, so not its rivals", if clause.has(Only) { "only" } else { "use" }, chosen.id);
        (!programs.is_empty()).then(|| Draft::new(Ground::Ban, strength, &chosen.id, why, vec![trigger]))
    }

    /// "Kotlin only" is about new Java files.
    pub(super) fn replaced_language(&self, sentence: &Sentence<'k>) -> Option<Draft> {
        let is_choice = |clause: &&Clause| !clause.is_negative() && (clause.has(Only) || clause.is(&[Obligation]));
        sentence.iter().filter(is_choice).flat_map(Clause::topics).find_map(|topic| {
            let Class::Language(language) = &topic.class else { return None };
            let path = self.knowledge.topic(&language.replaces)?.files()?.into();
            let trigger = Trigger { path, new: Some(true), ..Trigger::on(Kind::Write) };
            let why = format!("only {}, so no new {}", topic.id, language.replaces);
            Some(Draft::new(Ground::Ban, Strength::RequireRead, &topic.id, why, vec![trigger]))
        })
    }

    /// Calling a file generated warns against editing it, even without a ban.
    pub(super) fn generated(&self, sentence: &Sentence<'k>) -> Option<Draft> {
        let is_plain = |clause: &&Clause| clause.role.is_none() && !clause.is_directive();
        let clause = sentence.iter().filter(is_plain).find(|clause| clause.has(Generated))?;
        let first_span = |clause: &Clause<'k>| clause.named().find(|subject| subject.topic().is_none()).cloned();
        let path = sentence.iter().take(1).chain([clause]).filter(is_plain).find_map(first_span)?;
        let trigger = Trigger { path: self.files(&path)?.into(), ..Trigger::on(Kind::Write) };
        let why = format!("generated, path {}", path.text());
        Some(Draft::new(Ground::Ban, Strength::Inject, path.text(), why, vec![trigger]))
    }
}
