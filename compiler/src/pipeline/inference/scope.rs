//! Which files a passage is about.

use super::Inference;
use crate::knowledge::{Class, Topic, Trait};
use crate::pipeline::binding::{Condition, Files};
use crate::pipeline::statements::{Clause, Subject};

/// The files that a place stands for.
pub(super) fn files<'k>(subject: &Subject<'k>) -> Option<Files<'k>> {
    match subject {
        Subject::Path(path) => Some(Files::Mentioned(path.clone())),
        subject => subject.topic().filter(|topic| topic.is_place()).map(Files::Of),
    }
}

pub(super) fn is_language(topic: &Topic) -> bool {
    matches!(topic.class, Class::Language(_))
}

impl<'k> Inference<'_, 'k> {
    /// What the nearest heading or lead-in names that `wanted` accepts, or else the document's name.
    pub(super) fn inherited(&self, wanted: impl Fn(&Topic) -> bool) -> Vec<&'k Topic> {
        let labels =
            self.said.labels.iter().rev().map(|label| Vec::from_iter(label.clauses().flat_map(Clause::topics)));
        let levels = labels.chain([self.said.document.to_vec()]);
        let mut levels = levels.map(|topics| Vec::from_iter(topics.into_iter().filter(|topic| wanted(topic))));
        levels.find(|topics| !topics.is_empty()).unwrap_or_default()
    }

    /// The files of a kind or a language, or those that an activity works on.
    pub(super) fn place_of(&self, topic: &Topic) -> Option<&'k Topic> {
        let id = topic.activity().filter(|own| own.check).map_or(&topic.id, |activity| &activity.files);
        self.knowledge.topic(id).filter(|topic| topic.is_place())
    }

    pub(super) fn in_source(&self) -> Condition<'k> {
        Condition::In(self.knowledge.with(Trait::Source).map(Files::Of).collect())
    }

    /// Where a rule about content holds: in the files that it names, else in those of its section, else in any source.
    pub(super) fn scope(&self, within: &[&Subject<'k>], outside: &[Subject<'k>]) -> Vec<Condition<'k>> {
        let (mut scope, mut has_format) = (Vec::new(), false);
        for of_language in [false, true] {
            let fits = |place: &Files| matches!(place, Files::Of(topic) if is_language(topic)) == of_language;
            let mut places: Vec<Files> = within.iter().filter_map(|subject| files(subject)).filter(fits).collect();
            if places.is_empty() {
                let place = |topic: &Topic| self.place_of(topic).map(Files::Of).filter(fits);
                places = self.inherited(|topic| place(topic).is_some()).into_iter().filter_map(place).collect();
            }
            places.dedup();
            let mut exceptions = Vec::new();
            for place in &places {
                has_format |= match place {
                    Files::Of(topic) => of_language || topic.is(Trait::AnyFormat),
                    Files::Mentioned(path) | Files::Glob(path) => {
                        path.rsplit('/').next().is_some_and(|name| name.contains('.'))
                    }
                };
                if let ([_], Files::Of(Topic { class: Class::Kind(kind), .. })) = (&places[..], place) {
                    exceptions.extend(self.knowledge.topic(&kind.except).map(Files::Of).map(Condition::NotIn));
                }
            }
            if !places.is_empty() {
                scope.extend([Condition::In(places)].into_iter().chain(exceptions));
            }
        }
        if let own @ [_, ..] = &self.document_files()[..] {
            scope.push(Condition::In(own.to_vec()));
        }
        if !has_format {
            scope.push(self.in_source());
        }
        scope.extend(outside.iter().filter_map(files).map(Condition::NotIn));
        scope
    }

    /// The folders of a passage that opens like "Code in `src/payments/` must ...". "Put it in `lib/`" is about other places too.
    pub(super) fn own_folders(&self) -> Vec<Files<'k>> {
        let is_opening = |clause: &&Clause| clause.role.is_none() && !clause.is_directive() && !clause.has_verb();
        let places = self.said.clauses().take(1).filter(is_opening).flat_map(|clause| &clause.within);
        let folders = places.filter(|place| place.path().is_some_and(|path| path.ends_with(['/', '*'])));
        if self.said.leftover_words() > self.limits.few_words {
            folders.filter_map(files).collect()
        } else {
            Vec::new()
        }
    }

    /// What the front matter restricts the document to.
    pub(super) fn document_files(&self) -> Vec<Files<'k>> {
        self.source.front_matter.globs().into_iter().map(Files::Glob).collect()
    }
}
