//! Bans on what is written: in code, and in the messages of commits and pull requests.

use super::scope::SOURCE;
use super::violations::Violation;
use super::{Binder, patterns};
use crate::knowledge::{Class, Concept, Meaning::*, Topic};
use crate::pipeline::statements::{Clause, Subject};
use nunchi_runtime::lockfile::{Kind, Trigger};

/// How the things begin that are only ever found in a comment.
const IN_COMMENTS: [&str; 8] = ["//", "# ", "/*", "@ts-", "eslint-", "TODO", "FIXME", "noqa"];

pub(super) const WRAPPED: &str = "whatever wraps it has to use it";

pub fn idiom(concept: &Concept) -> Trigger {
    let write = Trigger::on(Kind::Write);
    match concept.in_comments {
        true => Trigger { text: concept.idiom.as_str().into(), ..write },
        false => Trigger { code: concept.idiom.as_str().into(), ..write },
    }
}

impl<'k> Binder<'_, 'k> {
    pub(super) fn content(&self, ban: &Clause<'k>, subject: &Subject<'k>) -> Option<Violation> {
        let is_place = |other: &&Subject| other.topic().is_some_and(|topic| topic.files().is_some());
        let within: Vec<&Subject> = ban.within.iter().chain(ban.subjects.iter().filter(is_place)).collect();
        let mut trigger = self.write_in(&within, &ban.outside);
        // The file that the passage points to is where the banned thing is wrapped.
        let others = self.said.clauses().filter(|clause| !clause.is_negative()).flat_map(Clause::named);
        let is_wrapper = |path: &&Subject| {
            matches!(path, Subject::Path(file) if !file.ends_with(['/', '*']) && !file.ends_with(".md"))
                && !within.contains(path)
        };
        let wrappers: Vec<String> = others.filter(is_wrapper).filter_map(|path| self.files(path)).collect();
        let has_unknown_wrapper = ban.has(Manual) && wrappers.is_empty();
        wrappers.into_iter().for_each(|files| trigger.not_path.add(files));
        let text = subject.text().strip_suffix(".js").filter(|name| self.is_library(name)).unwrap_or(subject.text());
        let name = format!("content {text}");
        let other_verb = !ban.has(Use) && [Edit, Delete, Read, Run].into_iter().any(|verb| ban.has(verb));
        let bare = self.knowledge.topic(&format!("bare-{text}")).filter(|_| ban.has(Bare));
        if let Some(Class::Concept(concept)) = bare.or(subject.idiom(self.knowledge)).map(|topic| &topic.class) {
            (trigger.code, trigger.text) = (idiom(concept).code, idiom(concept).text);
            if let Some(files) = self.knowledge.topic(&concept.language).and_then(Topic::files) {
                trigger.path.0.retain(|path| path != SOURCE);
                trigger.path.add(files);
            }
            // "No `print()` debugging" is about the span, not about everything that the words could mean.
            let spelled_beside = subject.topic().is_some()
                && !ban.is_list
                && ban
                    .subjects
                    .iter()
                    .any(|other| matches!(other, Subject::Name(name) if name.contains(char::is_alphabetic)));
            return Some(
                Violation::of(trigger, name)
                    .doubt_if(other_verb || spelled_beside, "it is not plainly about writing this"),
            );
        }
        let is_word = text.chars().all(|c| c.is_alphabetic() || " -".contains(c))
            && !text.chars().skip(1).any(char::is_uppercase);
        let is_keyword =
            self.knowledge.facts.keywords.iter().any(|keyword| text.split(' ').any(|word| word == keyword));
        let is_quote = matches!(subject, Subject::Quote(_));
        let is_mention = (is_word && !is_keyword || is_quote) && !ban.has(Use) && !ban.leftover.is_empty();
        if text.chars().filter(|c| c.is_alphanumeric()).count() < 2 || other_verb || is_mention {
            return None;
        }
        if self.is_library(text) || text.starts_with('@') && text.contains('/') {
            trigger.text.add(patterns::import(text));
            let added = Trigger { line: patterns::installation(text).into(), ..Trigger::on(Kind::Command) };
            let everywhere = ban.within.is_empty() && ban.outside.is_empty() && trigger.path == SOURCE.into();
            return Some(Violation {
                triggers: [Some(trigger), everywhere.then_some(added)].into_iter().flatten().collect(),
                name,
                doubt: has_unknown_wrapper.then_some(WRAPPED),
            });
        }
        let in_raw_text =
            is_quote || text.contains(['"', '\'']) || IN_COMMENTS.iter().any(|start| text.starts_with(start));
        let facts = &self.knowledge.facts;
        let is_builtin = facts.keywords.iter().chain(&facts.builtins).any(|name| name == text.trim_end_matches("()"));
        let pattern = if is_builtin { patterns::builtin(text) } else { patterns::code(text) };
        if in_raw_text {
            trigger.text.add(pattern)
        } else {
            trigger.code.add(pattern)
        }
        let is_member = text.strip_prefix('.').is_some_and(|member| member.chars().all(char::is_alphabetic));
        let is_open = text.contains('<') && text.contains('>') && text.contains(' ') || text.ends_with("_*");
        Some(
            Violation::of(trigger, name)
                .doubt_if(is_word && !is_keyword || is_member || is_quote, "the word has other uses")
                .doubt_if(is_open, "it has a placeholder")
                .doubt_if(has_unknown_wrapper, WRAPPED),
        )
    }

    pub(super) fn is_library(&self, name: &str) -> bool {
        self.knowledge.facts.libraries.iter().any(|library| library == name)
    }

    /// The activities whose message a clause is about.
    pub(super) fn message_context(&self, clause: &Clause<'k>) -> Vec<&'k Topic> {
        if clause.within.iter().any(|place| self.files(place).is_some()) {
            return Vec::new();
        }
        let has_message = |topic: &Topic| topic.activity().is_some_and(|activity| activity.has_message);
        let named: Vec<&Topic> = clause.topics().filter(|topic| has_message(topic)).collect();
        let is_trailer = clause
            .subjects
            .iter()
            .any(|subject| ["co-author", "ai-attribution"].iter().any(|id| subject.text().to_lowercase().contains(id)));
        let commits_it = clause.within.is_empty() && !clause.has(Use) && !is_trailer;
        match (named.is_empty(), commits_it) {
            (false, true) => Vec::new(),
            (false, false) => named,
            (true, _) if is_trailer => self.knowledge.topic("commit").into_iter().collect(),
            (true, _) if clause.is(&[Contrast]) => Vec::new(),
            (true, _) => self.inherited(has_message),
        }
    }

    pub(super) fn in_message(&self, subject: &Subject<'k>, activities: &[&Topic]) -> Option<Violation> {
        let pattern = match subject.topic().map(|topic| &topic.class) {
            Some(Class::Concept(concept)) => concept.in_comments.then(|| concept.idiom.clone())?,
            _ => format!("(?i){}", patterns::code(subject.text())),
        };
        let triggers = activities.iter().flat_map(|topic| topic.exact_triggers());
        let triggers = triggers.map(|trigger| Trigger { text: pattern.as_str().into(), ..trigger }).collect();
        let violation = Violation { triggers, name: format!("message {}", subject.text()), doubt: None };
        Some(violation.doubt_if(subject.topic().is_none() && subject.text().len() < 10, "short words have other uses"))
    }
}
