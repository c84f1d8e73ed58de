//! Broad triggers: the evidence that a call is of the kind that a passage is about. Their weights add up.

use super::patterns::{self, Command};
use super::scope::SOURCE;
use super::{Binder, Force};
use crate::knowledge::{Class, Meaning::*, Topic, Word};
use crate::pipeline::passages::is_shell;
use crate::pipeline::statements::{Clause, Subject};
use nunchi_runtime::lockfile::{Kind, Trigger};

const FAINT: u8 = 1;
const GENERAL: u8 = 2;
const OF_SECTION: u8 = 3;
const NAMED: u8 = 4;
const PATH: u8 = 6;
/// A person must be able to review them.
const MOST_TOPICS: usize = 5;

/// The evidence of a passage that could be about any code.
pub const ANY_EDIT: &str = "any-edit";

#[derive(Default)]
pub(super) struct Broad {
    pub triggers: Vec<Trigger>,
    /// What they come from, most telling first.
    pub evidence: Vec<String>,
    /// Whether some write is sure to come before the passage matters.
    pub is_about_code: bool,
}

impl Broad {
    fn add(&mut self, evidence: &str, weight: u8, triggers: impl IntoIterator<Item = Trigger>) {
        for trigger in triggers {
            let weight = if trigger.is_exact() { weight } else { weight.min(trigger.weight) };
            match self.triggers.iter_mut().find(|known| Trigger { weight: known.weight, ..trigger.clone() } == **known)
            {
                Some(known) => known.weight = known.weight.max(weight),
                None => {
                    self.triggers.push(Trigger { weight, ..trigger });
                    self.evidence
                        .extend((!self.evidence.iter().any(|known| known == evidence)).then(|| evidence.to_owned()));
                }
            }
        }
    }
}

fn write_to(path: &str) -> Trigger {
    Trigger { path: path.into(), ..Trigger::on(Kind::Write) }
}

impl<'k> Binder<'_, 'k> {
    pub(super) fn broad(&self, has_exact: bool) -> Broad {
        let mut broad = Broad::default();
        let own: Vec<&Subject> = self.said.clauses().flat_map(Clause::named).collect();
        let labels = || self.said.labels.iter().rev().take(3).flat_map(|label| label.clauses());
        let of_labels: Vec<&Subject> = labels().flat_map(Clause::named).collect();
        let document_files = self.document_files().or_else(|| self.own_folder());
        let languages = self.inherited(|topic| matches!(topic.class, Class::Language(_)));
        let code = document_files.clone().or_else(|| self.any_of(languages.iter().filter_map(|t| t.files()).collect()));
        let code = code.as_deref().unwrap_or(SOURCE);

        for (subjects, weight, most) in [(&own, PATH, 4), (&of_labels, NAMED, 2)] {
            let paths: Vec<&&Subject> =
                subjects.iter().filter(|subject| matches!(subject, Subject::Path(_))).take(most).collect();
            let files = self.any_of(paths.iter().filter_map(|path| self.files(path)).collect());
            broad.add(paths.first().map_or("", |path| path.text()), weight, files.map(|files| write_to(&files)));
        }
        if self.force == Force::Note {
            return broad;
        }
        let mut topics: Vec<(&Topic, u8)> = Vec::new();
        let inherited =
            of_labels.iter().filter_map(|subject| subject.topic()).chain(self.inherited(|t| t.files().is_some()));
        let inherited = inherited.chain(self.said.document.iter().copied()).map(|topic| (topic, OF_SECTION));
        let named = own.iter().filter_map(|subject| subject.topic()).take(MOST_TOPICS).map(|topic| (topic, NAMED));
        let hinted = self.hinted(&own).into_iter().map(|topic| (topic, GENERAL));
        for (topic, weight) in
            named.chain(inherited).chain(hinted).chain(self.said.leads_to.iter().map(|topic| (*topic, GENERAL)))
        {
            topics.extend((!topics.iter().any(|(known, _)| *known == topic)).then_some((topic, weight)));
        }
        // Under "Git", a rule on commits has nothing to say to a push.
        topics.retain(|(topic, _)| !has_exact || topic.activity().is_none_or(|activity| activity.implies.is_empty()));
        topics.iter().for_each(|(topic, weight)| broad.add(&topic.id, *weight, self.signs_of(topic, code)));
        self.spans_in_calls(&mut broad);
        // The choice of a library matters when another is added.
        let is_library = |subject: &Subject| {
            self.is_library(subject.text())
                || subject.topic().is_some_and(|t| matches!(t.class, Class::Tool(_)) && t.programs().is_empty())
        };
        let chooses = self.said.clauses().any(|clause| {
            (clause.has(Use) || clause.has(Only) || clause.is_negative()) && clause.subjects.iter().any(is_library)
        });
        let additions = self.knowledge.topic("dependency").filter(|_| chooses);
        broad.add("dependency", GENERAL, additions.into_iter().flat_map(Topic::exact_triggers));
        for sample in self.said.samples.iter().filter(|sample| !is_shell(&sample.language)) {
            let is_language = |topic: &&Topic| matches!(&topic.class, Class::Language(language) if language.fences.contains(&sample.language));
            let language = self.knowledge.topics().iter().find(is_language);
            language
                .into_iter()
                .for_each(|topic| broad.add(&topic.id, GENERAL, topic.files().map(|files| write_to(&files))));
        }

        let is_code_topic =
            |topic: &Topic| matches!(topic.class, Class::Concept(_) | Class::Language(_)) || topic.id == "coding";
        let names_code = own.iter().any(|subject| matches!(subject, Subject::Name(_)))
            || topics.iter().any(|(topic, _)| is_code_topic(topic));
        let names_call = own.iter().any(|subject| matches!(subject, Subject::Command(_)))
            || topics.iter().any(|(topic, _)| topic.is_weighty());
        let section_has_files = !self.inherited(|topic| topic.files().is_some() || topic.id == "test").is_empty();
        // "After changing …" and "when you add …" are about edits, whatever is changed.
        let is_change = |clause: &Clause| {
            clause.topics().any(|topic| topic.id == "coding")
                || clause.is(&[Before, After, Condition])
                    && [Edit, Create, Use].into_iter().any(|verb| clause.has(verb))
        };
        let names_change = self.said.clauses().chain(labels().filter(|clause| clause.is_circumstance())).any(is_change);
        let in_activity_section = !self.inherited(Topic::is_weighty).is_empty();
        // A description of code is also needed to read it, or to answer a question, and no write comes before that.
        let is_rule = self.force == Force::Firm || self.said.section_is() == Some(Rules);
        broad.is_about_code = !names_call && (names_code && is_rule || section_has_files) || document_files.is_some();
        if document_files.is_some() {
            broad.add("its paths", NAMED, [write_to(code)]);
        } else if self.said.document.iter().all(|topic| is_code_topic(topic)) && (names_change || !in_activity_section)
        {
            let is_general = names_change
                || names_code
                || !(names_call || has_exact || section_has_files && self.force < Force::Firm);
            let weight = match self.force {
                Force::Firm if names_change => NAMED,
                Force::Firm if !section_has_files => GENERAL,
                _ => FAINT,
            };
            broad.add(ANY_EDIT, weight, is_general.then(|| write_to(code)));
            let is_new = self.said.clauses().chain(labels()).any(|clause| clause.has(Create) && !clause.is_negative());
            broad.add("new-files", GENERAL, is_new.then(|| Trigger { new: Some(true), ..write_to(code) }));
            let is_timed = self.said.clauses().any(|clause| clause.is(&[Before, After]) && clause.has(Edit))
                && self.force == Force::Firm;
            let is_about_call = has_exact && !is_general && topics.iter().any(|(topic, _)| topic.is_weighty());
            broad.add(
                ANY_EDIT,
                if is_timed { GENERAL } else { FAINT },
                (!is_about_call).then(|| Trigger::on(Kind::Write)),
            );
        }
        broad
    }

    /// The kinds and concepts that a passage's code suggests: `*.spec.ts` is about tests, and `bail!` about errors.
    fn hinted(&self, own: &[&Subject<'k>]) -> Vec<&'k Topic> {
        let spans =
            own.iter().filter(|subject| matches!(subject, Subject::Name(_) | Subject::Path(_))).map(|span| span.text());
        let code = spans.collect::<Vec<_>>().join("\n");
        let mut words = String::new();
        for (previous, c) in std::iter::once(' ').chain(code.chars()).zip(code.chars()) {
            words.extend((previous.is_lowercase() && c.is_uppercase()).then_some(' '));
            words.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        }
        let by_words = self.knowledge.scan(&words, false).into_iter().filter_map(|found| match found.what {
            Word::Topic(topic) if matches!(topic.class, Class::Kind(_) | Class::Concept(_)) => Some(topic),
            _ => None,
        });
        let mut topics: Vec<&Topic> = Vec::new();
        for topic in by_words.chain(self.knowledge.concepts_in(&code)) {
            topics.extend((!topics.contains(&topic) && topics.len() < 2).then_some(topic));
        }
        topics
    }

    /// How a topic shows in a call.
    fn signs_of(&self, topic: &Topic, code: &str) -> Vec<Trigger> {
        let in_text = |text: &String| (!text.is_empty()).then(|| Trigger { text: text.into(), ..write_to(code) });
        let in_path = |path: &String| (!path.is_empty()).then(|| write_to(path));
        match &topic.class {
            Class::Activity(activity) if activity.routine => Vec::new(),
            Class::Activity(activity) => activity.triggers.clone(),
            Class::Kind(kind) => {
                topic.files().as_ref().and_then(in_path).into_iter().chain(in_text(&kind.text)).collect()
            }
            Class::Language(language) => vec![Trigger { weight: GENERAL, ..write_to(&language.path) }],
            Class::Concept(concept) => in_text(&concept.text).into_iter().collect(),
            Class::Tool(tool) => {
                let is_everyday = topic.is_package_manager()
                    || tool.programs.iter().any(|name| self.knowledge.facts.everyday.contains(name));
                let run = (!tool.programs.is_empty() && !is_everyday).then(|| patterns::programs(&tool.programs));
                let tests = (tool.activity == "test").then(|| write_to("{tests}"));
                run.into_iter().chain(tests.or(in_path(&tool.path))).chain(in_text(&tool.text)).collect()
            }
        }
    }

    /// A passage that says more of a command than "use it" is worth having when it runs.
    fn spans_in_calls(&self, broad: &mut Broad) {
        let facts = &self.knowledge.facts;
        let says_more = self.said.leftover_words() > 2;
        let subjects = || self.said.clauses().flat_map(Clause::named);
        let commands = subjects()
            .filter(|subject| matches!(subject, Subject::Command(_)))
            .filter_map(|span| Command::innermost(span.text()));
        let offered = &self.offered;
        let is_timed = self.said.clauses().any(|clause| clause.is(&[Before, After]));
        for topic in self.recommended.iter().flat_map(|span| self.activities_in(span)).filter(|_| !is_timed).take(2) {
            let mut others: Vec<Trigger> = topic.exact_triggers().collect();
            for own in offered.iter().take(3).filter(|command| command.options().next().is_none()) {
                others.iter_mut().for_each(|trigger| trigger.not_line.0.extend(own.base(facts).trigger(facts).line.0));
            }
            broad.add(&topic.id, OF_SECTION, others);
        }
        for base in
            commands.filter(|command| says_more && !command.only_looks).take(3).map(|command| command.base(facts))
        {
            if base.words.len() > 1
                || !(facts.script_runners.contains(&base.words[0]) || facts.everyday.contains(&base.words[0]))
            {
                broad.add(&base.words.join(" "), PATH, [base.trigger(facts)]);
            }
        }
    }
}
