//! Which files a passage is about.

use super::{Binder, patterns};
use crate::knowledge::{Class, Topic};
use crate::pipeline::statements::{Clause, Subject};
use nunchi_runtime::lockfile::{Kind, Trigger};

pub(super) const SOURCE: &str = "{source}";

impl<'k> Binder<'_, 'k> {
    /// What the nearest heading or lead-in names that `wanted` accepts, or else the document's name.
    pub(super) fn inherited(&self, wanted: impl Fn(&Topic) -> bool) -> Vec<&'k Topic> {
        let of_label = |label: &std::rc::Rc<crate::pipeline::statements::Label<'k>>| {
            label.clauses().flat_map(Clause::topics).collect::<Vec<_>>()
        };
        let levels = self.said.labels.iter().rev().map(of_label).chain([self.said.document.to_vec()]);
        levels
            .map(|topics| topics.into_iter().filter(|topic| wanted(topic)).collect::<Vec<_>>())
            .find(|topics| !topics.is_empty())
            .unwrap_or_default()
    }

    /// The files that a place stands for.
    pub(super) fn files(&self, subject: &Subject) -> Option<String> {
        match subject {
            Subject::Path(path) => Some(patterns::path(path)),
            subject => subject.topic()?.files(),
        }
    }

    /// A write to the files where a rule about content holds: those that it names, else those of its section, else any source.
    pub(super) fn write_in(&self, within: &[&Subject<'k>], outside: &[Subject<'k>]) -> Trigger {
        let mut trigger = Trigger::on(Kind::Write);
        let of_class = |is_language: bool| {
            let is_wanted = |topic: &Topic| {
                matches!((&topic.class, is_language), (Class::Language(_), true) | (Class::Kind(_), false))
            };
            let named = within.iter().filter(|subject| subject.topic().map_or(!is_language, is_wanted));
            let named: Vec<&Subject> = named.copied().filter(|subject| self.files(subject).is_some()).collect();
            let inherited = self.inherited(|topic| is_wanted(topic) || (!is_language && topic.id == "test"));
            let as_kind = |topic: &'k Topic| {
                Subject::Topic(if topic.id == "test" { self.knowledge.topic("tests").unwrap_or(topic) } else { topic })
            };
            if named.is_empty() {
                inherited.into_iter().map(as_kind).collect()
            } else {
                named.into_iter().cloned().collect::<Vec<Subject>>()
            }
        };
        let mut is_typed = false;
        for (places, is_language) in [(of_class(false), false), (of_class(true), true)] {
            for topic in places.iter().filter_map(Subject::topic) {
                is_typed |= is_language;
                if let Class::Kind(kind) = &topic.class {
                    self.knowledge
                        .topic(&kind.except)
                        .and_then(Topic::files)
                        .into_iter()
                        .for_each(|files| trigger.not_path.add(files));
                    is_typed |= !kind.named && !kind.path.contains("/)") || topic.id == "docs";
                }
            }
            is_typed |= places.iter().any(|place| matches!(place, Subject::Path(path) if path.rsplit('/').next().is_some_and(|name| name.contains('.'))));
            self.any_of(places.iter().filter_map(|place| self.files(place)).collect())
                .into_iter()
                .for_each(|files| trigger.path.add(files));
        }
        if let Some(files) = self.document_files() {
            trigger.path.add(files);
        }
        match (is_typed, trigger.path == "{tests}".into()) {
            (true, _) => {}
            // Tests come in formats of their own.
            (false, true) => trigger.not_path.add("{docs}"),
            (false, false) => trigger.path.add(SOURCE),
        }
        outside.iter().filter_map(|place| self.files(place)).for_each(|files| trigger.not_path.add(files));
        trigger
    }

    /// The folder of a passage that opens like "Code in `src/payments/` must ...". "Put it in `lib/`" is about other places too.
    pub(super) fn own_folder(&self) -> Option<String> {
        let opening = self
            .said
            .clauses()
            .next()
            .filter(|clause| clause.role.is_none() && !clause.is_directive() && !clause.has_verb())?;
        let is_folder = |place: &&Subject| matches!(place, Subject::Path(path) if path.ends_with(['/', '*']));
        let follows = self.said.leftover_words() > 3;
        self.any_of(
            opening.within.iter().filter(is_folder).filter(|_| follows).filter_map(|place| self.files(place)).collect(),
        )
    }

    /// What the front matter restricts the document to.
    pub(super) fn document_files(&self) -> Option<String> {
        self.any_of(
            self.source.front_matter.globs().iter().map(|glob| patterns::glob(glob, &self.source.under)).collect(),
        )
    }

    pub(super) fn any_of(&self, mut patterns: Vec<String>) -> Option<String> {
        let mut seen = std::collections::HashSet::new();
        patterns.retain(|pattern| seen.insert(pattern.clone()));
        if patterns.len() > 1 {
            let files = |name: &str| match &self.knowledge.topic(name.strip_prefix('{')?.strip_suffix('}')?)?.class {
                Class::Kind(kind) => Some(kind.path.clone()),
                _ => None,
            };
            patterns = patterns.into_iter().map(|pattern| files(&pattern).unwrap_or(pattern)).collect();
        }
        (!patterns.is_empty()).then(|| patterns.join("|"))
    }
}
