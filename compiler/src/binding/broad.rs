//! Broad triggers: the evidence that a call is of the kind that a passage is about. Their weights add up.

use super::patterns::{self, Command};
use super::scope::SOURCE;
use super::{Binder, Force};
use crate::knowledge::{Class, Topic};
use crate::statements::{Clause, Subject};
use nunchi_runtime::lockfile::{Kind, Trigger};

const ANY_SOURCE: u8 = 1;
const GENERAL: u8 = 2;
const OF_SECTION: u8 = 3;
const NAMED: u8 = 4;
const PATH: u8 = 6;
/// A person must be able to review them.
const MOST_TOPICS: usize = 5;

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
            let trigger =
                Trigger { weight: if trigger.is_exact() { weight } else { weight.min(trigger.weight) }, ..trigger };
            if !self.triggers.iter().any(|known| Trigger { weight: known.weight, ..trigger.clone() } == *known) {
                self.triggers.push(trigger);
                self.evidence
                    .extend((!self.evidence.iter().any(|known| known == evidence)).then(|| evidence.to_owned()));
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
        let of_labels: Vec<&Subject> =
            self.said.labels.iter().rev().take(2).flat_map(|label| label.clauses()).flat_map(Clause::named).collect();
        let document_files = self.document_files();
        let languages = self.inherited(|topic| matches!(topic.class, Class::Language(_)));
        let code = document_files
            .clone()
            .or_else(|| self.any_of(languages.iter().filter_map(|topic| topic.files()).collect()));
        let code = code.as_deref().unwrap_or(SOURCE);

        for subject in own.iter().filter(|subject| matches!(subject, Subject::Path(_))).take(4) {
            broad.add(subject.text(), PATH, self.files(subject).map(|files| write_to(&files)));
        }
        for subject in of_labels.iter().filter(|subject| matches!(subject, Subject::Path(_))).take(2) {
            broad.add(subject.text(), NAMED, self.files(subject).map(|files| write_to(&files)));
        }
        self.commands(&mut broad, has_exact);
        let mut topics: Vec<(&Topic, u8)> = Vec::new();
        let inherited = of_labels
            .iter()
            .filter_map(|subject| subject.topic())
            .chain(self.inherited(|topic| topic.files().is_some()));
        let own_topics = own.iter().filter_map(|subject| subject.topic()).take(MOST_TOPICS);
        for (topic, weight) in own_topics
            .map(|topic| (topic, NAMED))
            .chain(inherited.chain(self.said.document.iter().copied()).map(|topic| (topic, OF_SECTION)))
        {
            topics.extend((!topics.iter().any(|(known, _)| *known == topic)).then_some((topic, weight)));
        }
        for (topic, weight) in &topics {
            broad.add(&topic.id, *weight, self.signs_of(topic, code));
        }
        for sample in &self.said.samples {
            let is_language = |topic: &&Topic| matches!(&topic.class, Class::Language(language) if language.fences.contains(&sample.language));
            let language = self
                .knowledge
                .topics()
                .iter()
                .find(is_language)
                .filter(|_| !crate::passages::is_shell(&sample.language));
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
        let names_change = own.iter().any(|subject| subject.text() == "coding");
        broad.is_about_code = !names_call && (names_code || section_has_files) || document_files.is_some();
        let elsewhere = (!self.said.document.is_empty()
            && !self.said.document.iter().any(|topic| is_code_topic(topic)))
            || (section_has_files && code == SOURCE && !names_change && self.force < Force::Firm);
        let in_activity_section = !self.inherited(Topic::is_weighty).is_empty();
        if document_files.is_some() {
            broad.add("its paths", NAMED, [write_to(code)]);
        } else if !elsewhere && (names_change || (names_code && !in_activity_section) || !(names_call || has_exact)) {
            broad.add(
                "any-edit",
                if names_change && self.force == Force::Firm { GENERAL } else { ANY_SOURCE },
                [write_to(code)],
            );
        }
        broad
    }

    /// How a topic shows in a call.
    fn signs_of(&self, topic: &Topic, code: &str) -> Vec<Trigger> {
        let in_text = |text: &String| (!text.is_empty()).then(|| Trigger { text: text.into(), ..write_to(code) });
        let in_path = |path: &String| (!path.is_empty()).then(|| write_to(path));
        match &topic.class {
            Class::Activity(activity) if activity.routine => Vec::new(),
            Class::Activity(activity) => {
                let tests = self.knowledge.topic("tests");
                let renamed = |trigger: &Trigger| match tests.map(|tests| (&tests.class, tests.files())) {
                    Some((Class::Kind(kind), Some(name))) if trigger.path == kind.path.as_str().into() => {
                        Trigger { path: name.into(), ..trigger.clone() }
                    }
                    _ => trigger.clone(),
                };
                activity.triggers.iter().map(renamed).collect()
            }
            Class::Kind(kind) => {
                topic.files().as_ref().and_then(in_path).into_iter().chain(in_text(&kind.text)).collect()
            }
            Class::Language(language) => vec![Trigger { weight: GENERAL, ..write_to(&language.path) }],
            Class::Concept(concept) => in_text(&concept.text).into_iter().collect(),
            Class::Tool(tool) => {
                let line = format!(
                    "^({})( |$)",
                    tool.programs.iter().map(|name| patterns::escape(name)).collect::<Vec<_>>().join("|")
                );
                let is_everyday = tool.job.ends_with("-packages")
                    || tool.activity == "git"
                    || tool.programs.iter().any(|name| name == "git");
                let run = (!tool.programs.is_empty() && !is_everyday)
                    .then(|| Trigger { line: line.into(), ..Trigger::on(Kind::Command) });
                run.into_iter().chain(in_path(&tool.path)).chain(in_text(&tool.text)).collect()
            }
        }
    }

    /// A passage that says more about a command than "use it" is worth having when it runs.
    fn commands(&self, broad: &mut Broad, has_exact: bool) {
        let facts = &self.knowledge.facts;
        let says_more = self.said.clauses().map(|clause| clause.leftover.len()).sum::<usize>() > 2 && !has_exact;
        for span in
            self.said.clauses().flat_map(Clause::named).filter(|subject| matches!(subject, Subject::Command(_))).take(3)
        {
            let Some(command) = Command::innermost(span.text()).filter(|command| !command.only_looks) else { continue };
            let base = command.base(facts);
            if says_more && (base.words.len() > 1 || !facts.script_runners.contains(&base.words[0])) {
                broad.add(&base.words.join(" "), PATH, [base.trigger(facts)]);
            }
        }
    }
}
