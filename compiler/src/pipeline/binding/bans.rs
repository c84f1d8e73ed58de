//! Prohibitions. One becomes a block only if all of its clause is understood and nothing nearby softens it.

use super::content::WRAPPED;
use super::violations::Violation;
use super::{Binder, Draft, Ground};
use crate::knowledge::Meaning::*;
use crate::pipeline::passages::Form;
use crate::pipeline::statements::{Clause, Sentence, Subject};
use nunchi_runtime::lockfile::{Kind, Strength};

impl<'k> Binder<'_, 'k> {
    pub(super) fn bans(&self) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for sentence in &self.said.sentences {
            for index in (0..sentence.len()).filter(|index| sentence[*index].is_negative()) {
                let ban = self.whole_ban(sentence, index);
                let doubt = self.doubt(&ban, sentence);
                for subject in &ban.subjects {
                    let violation = self.violation(&ban, sentence, subject);
                    let Some(mut violation) = violation else { continue };
                    // What may not be committed to a branch may not be pushed there either.
                    if subject.text() == "commit"
                        && ban
                            .named()
                            .map(Subject::text)
                            .chain(ban.leftover.iter().map(String::as_str))
                            .any(|word| self.is_branch(word))
                    {
                        violation.triggers.extend(
                            self.knowledge.topic("push-main").into_iter().flat_map(|push| push.exact_triggers()),
                        );
                    }
                    if !ban.targets.is_empty() && subject.text().ends_with("push") {
                        // A push that names no branch may go there too, but that is not sure.
                        drafts.push(draft(&ban, Some("the branch may go unnamed".into()), subject, violation.clone()));
                        let target = format!(r" \+?(\S+:)?({})( |$)", ban.targets.join("|"));
                        violation.triggers.iter_mut().for_each(|trigger| trigger.line.add(&target));
                    }
                    drafts.push(draft(&ban, doubt.clone(), subject, violation));
                }
            }
            drafts.extend(
                [self.rivals(sentence), self.replaced_language(sentence), self.generated(sentence)]
                    .into_iter()
                    .flatten(),
            );
        }
        drafts
    }

    /// A negative clause, joined with the parts of its passage that belong to it.
    fn whole_ban(&self, sentence: &Sentence<'k>, index: usize) -> Clause<'k> {
        let mut ban = sentence[index].clone();
        let same_segment = |other: &&Clause<'k>| other.segment == sentence[index].segment && other.role.is_none();
        let is_remedy = |before: &Clause| before.has_verb() && !before.subjects.is_empty() && !ban.subjects.is_empty();
        let before =
            sentence[..index].last().filter(same_segment).filter(|before| !ban.is(&[Contrast]) && !is_remedy(before));
        // In 원칙적으로 and 原則, a hedge stands between the thing and its ban.
        let hedged = sentence[..index].iter().rev().skip(1).take(1).find(same_segment);
        let before = before.or(hedged.filter(|_| ban.subjects.is_empty() && sentence[index - 1].subjects.is_empty()));
        for part in before.into_iter().chain(sentence.get(index + 1).filter(same_segment)) {
            // In "components must not import `x`" the first words are a place; in "`x` must not be edited", the thing.
            if ban.subjects.is_empty() {
                ban.subjects.clone_from(&part.subjects);
            } else {
                let (places, others): (Vec<_>, Vec<_>) =
                    part.subjects.iter().cloned().partition(|s| self.files(s).is_some());
                ban.within.extend(places);
                ban.leftover.extend(others.iter().map(|other| other.text().to_owned()));
            }
            ban.leftover.extend_from_slice(&part.leftover);

            ban.within.extend_from_slice(&part.within);
            ban.outside.extend_from_slice(&part.outside);
            ban.marks.extend(&part.marks);
        }
        let means_files =
            ban.subjects.iter().all(|subject| matches!(subject.text(), "generated-files" | "delete-files"));
        let names_path = |place: &Subject| matches!(place, Subject::Path(_));
        if means_files
            && (ban.has(Edit) || ban.has(Delete))
            && (ban.within.iter().any(names_path) || ban.subjects.is_empty() && !ban.within.is_empty())
        {
            // "Files in `gen/`" are that folder.
            ban.subjects = std::mem::take(&mut ban.within);
        } else if means_files && ban.leftover.is_empty() {
            ban.subjects.extend(self.antecedents(&ban, &sentence[index]));
        }
        // "In new code" is wherever the agent writes.
        ban.within.retain(|place| place.text() != "coding");
        if ban.is(&[Discouragement]) && ban.has(Edit) && sentence.iter().any(|clause| clause.has(Generated)) {
            // Such an edit is lost, however politely it is advised against.
            ban.role = Some(Prohibition);
        }
        self.take_branches(&mut ban);
        let places =
            self.said.labels.last().into_iter().flat_map(|label| label.clauses()).flat_map(|clause| &clause.within);
        let folders = places.filter(|place| matches!(place, Subject::Path(path) if path.ends_with('/')));
        let folders: Vec<Subject> =
            folders.filter(|folder| !ban.has(Edit) && !ban.within.contains(folder)).cloned().collect();
        ban.within.extend(folders);
        ban.outside
            .extend(self.said.clauses().filter(|clause| self.excepts_places(clause)).flat_map(Clause::named).cloned());
        ban
    }

    fn is_branch(&self, word: &str) -> bool {
        self.knowledge.facts.branches.iter().any(|branch| branch == word)
    }

    /// In "never force-push to `main`", the branch is an argument of the banned command.
    fn take_branches(&self, ban: &mut Clause<'k>) {
        let is_branch = |word: &str| self.is_branch(word);
        let names_branch = ban.named().map(Subject::text).chain(ban.leftover.iter().map(String::as_str)).any(is_branch);
        if names_branch && ban.topics().any(|topic| matches!(topic.id.as_str(), "push" | "force-push")) {
            let is_about_branch = |subject: &Subject| is_branch(subject.text()) || subject.text() == "branch";
            let mut branches: Vec<String> = ban.leftover.extract_if(.., |word| is_branch(word)).collect();
            for list in [&mut ban.subjects, &mut ban.within] {
                branches.extend(
                    list.extract_if(.., |subject| is_about_branch(subject)).map(|subject| subject.text().to_owned()),
                );
            }
            ban.leftover.retain(|word| word != "on");
            ban.targets = branches.into_iter().filter(|word| is_branch(word)).collect();
        }
    }

    /// "Except in tests" is an exception that a trigger can hold.
    fn excepts_places(&self, clause: &Clause) -> bool {
        clause.is(&[Exception, Permission])
            && clause.leftover.is_empty()
            && clause.named().next().is_some()
            && clause.named().all(|place| self.files(place).is_some())
    }

    /// What "do not edit it" refers to: the first thing that the passage names.
    fn antecedents(&self, ban: &Clause<'k>, own: &Clause<'k>) -> Vec<Subject<'k>> {
        let fits = |subject: &&Subject| match subject {
            Subject::Path(_) => !ban.has(Run) && !ban.has(Use),
            Subject::Command(_) => ban.has(Run) || ban.has(Use),
            _ => !ban.has_verb() && !ban.is(&[Contrast]) && subject.idiom(self.knowledge).is_some(),
        };
        let mut earlier = self.said.clauses().take_while(|clause| !std::ptr::eq(*clause, own));
        let first = earlier.find(|clause| clause.named().any(|subject| subject.topic().is_none() || fits(&subject)));
        // Of "`a` is generated from `b`", only `a`.
        let count = |clause: &Clause| if clause.leftover.is_empty() && !clause.has(Generated) { usize::MAX } else { 1 };
        let first = first.filter(|clause| {
            clause.has(Generated) && !clause.is_negative()
                || clause.role.is_none() && !clause.is_directive() && !clause.has(Use)
        });
        first.into_iter().flat_map(|clause| clause.named().filter(fits).take(count(clause))).cloned().collect()
    }

    /// Whether another sentence sets a scene for the ban or takes some of it back, or it is one step or one option's effect.
    fn is_qualified_elsewhere(&self, ban: &Clause, own: &Sentence) -> bool {
        let names_span = |clause: &Clause| clause.named().any(|subject| subject.topic().is_none());
        let position = self.said.sentences.iter().position(|sentence| std::ptr::eq(sentence, own)).unwrap_or(0);
        let (earlier, later) = self.said.sentences.split_at(position);
        let sets_scene = earlier.last().is_some_and(|sentence| {
            sentence.iter().any(|clause| clause.is(&[Condition])) && !sentence.iter().any(names_span)
        });
        // "Use it only in helpers" and "but run it for a release" are about the banned thing itself.
        let takes_back = |clause: &Clause| {
            let is_about_it = (clause.has(Use) || clause.has(Run))
                && clause.has(Pronoun)
                && clause.subjects.iter().all(|s| s.topic().is_some());
            (clause.role.is_none() && is_about_it || clause.is(&[Permission]) && clause.is_empty()) && !ban.has(Edit)
        };
        let is_option = |clause: &Clause| {
            let is_key = |subject: &Subject| {
                matches!(subject, Subject::Flag(_) | Subject::Name(_)) && !ban.subjects.contains(subject)
            };
            clause.role.is_none()
                && clause.leftover.is_empty()
                && !clause.has_verb()
                && matches!(&clause.subjects[..], [only] if is_key(only))
        };
        let bans_command = ban.subjects.iter().any(|subject| {
            matches!(subject, Subject::Command(_)) || subject.topic().is_some_and(|t| t.activity().is_some())
        });
        let heading = self.said.labels.last().and_then(|label| label.clauses().next());
        let is_step = self.said.form == Form::Step
            && self.said.section_is() == Some(Procedure)
            && self.said.labels.last().is_some_and(|l| l.clauses().any(|c| c.topics().any(|t| t.is_weighty())));
        sets_scene
            || later.iter().flatten().any(takes_back)
            || bans_command && (is_step || heading.into_iter().chain(self.said.clauses().take(1)).any(is_option))
    }

    /// Why a ban is not flat, if it is not.
    pub(super) fn doubt(&self, ban: &Clause, sentence: &Sentence) -> Option<String> {
        // A circumstance further on belongs to whatever is said with it there.
        let stands_alone = |clause: &Clause| {
            sentence
                .iter()
                .all(|other| other.segment < clause.segment || other.is_circumstance() || other.segment == ban.segment)
        };
        let limits =
            |clause: &&Clause| clause.is_circumstance() && (clause.segment <= ban.segment || stands_alone(clause));
        // "May" alone is as often a guess as a leave.
        let offers_other = |clause: &Clause| {
            clause.within.is_empty()
                && clause.subjects.iter().any(|subject| subject.topic().is_none() && !ban.subjects.contains(subject))
        };
        let softens = |clause: &&Clause| {
            let is_leave =
                clause.is(&[Permission]) && (clause.has_verb() || clause.cue.len() > 3) && !offers_other(clause);
            // In ただし … は例外, two cues mark one exception.
            let is_echo = clause.is(&[Exception])
                && clause.is_empty()
                && self.said.clauses().any(|other| self.excepts_places(other));
            (clause.is(&[Exception, Consent]) || is_leave) && !is_echo
        };
        let bans_edit = ban.has(Edit) || ban.subjects.iter().all(|subject| matches!(subject, Subject::Name(_)));
        let frames = |clause: &&Clause| clause.is_circumstance() && !(bans_edit && clause.is(&[Before, After]));
        let labels = self.said.labels.iter().filter_map(|label| label.sentences.last()).flatten();
        let nearby = sentence.iter().filter(limits).chain(self.said.clauses().filter(softens));
        // "When committing" and "when writing code" only repeat where the ban is met.
        let is_setting = |subject: &Subject| matches!(subject.text(), "commit" | "coding");
        let repeats = |clause: &Clause| {
            clause.is(&[Condition])
                && clause.leftover.is_empty()
                && clause.named().next().is_some()
                && clause.named().all(is_setting)
        };
        let limit = nearby.chain(labels.filter(frames)).find(|clause| !self.excepts_places(clause) && !repeats(clause));
        let is_generated =
            ban.has(Edit) && sentence.iter().any(|clause| clause.has(Generated)) && ban.leftover.len() < 4;
        if !ban.is(&[Prohibition]) {
            Some("it is advice".into())
        } else if let Some(clause) = limit {
            Some(format!("\"{}\" limits it", clause.cue.trim()))
        } else if self.is_qualified_elsewhere(ban, sentence) {
            Some("the words around it qualify it".into())
        } else if self.said.exception_follows {
            Some("an exception stands near it".into())
        } else if self.said.is_cut_short {
            Some("the passage is too long to be read whole".into())
        } else if self.said.is_foreign {
            Some("the language has no lexicon".into())
        } else if ban.has(Only) || ban.leftover.len() > ban.harmless && !is_generated {
            Some(format!("\"{}\" may narrow it", ban.leftover.iter().take(4).cloned().collect::<Vec<_>>().join(" ")))
        } else if ban.is_terse() && (ban.is_aside || matches!(self.said.form, Form::Row | Form::Comment)) {
            Some("it may only describe".into())
        } else {
            None
        }
    }
}

fn draft(ban: &Clause, doubt: Option<String>, subject: &Subject, violation: Violation) -> Draft {
    let is_prohibition = ban.is(&[Prohibition]);
    let writes = violation.triggers.iter().all(|trigger| trigger.on == Kind::Write);
    let is_vague = matches!(subject, Subject::Name(_) | Subject::Quote(_))
        && (violation.doubt.is_some_and(|doubt| doubt != WRAPPED) || ban.leftover.len() > 4);
    let doubt = doubt.or(violation.doubt.map(str::to_owned));
    let strength = match doubt {
        None => Strength::Block,
        // An edit is easy to amend, and a denied one has to be written again.
        Some(_) if writes && (!is_prohibition || is_vague) => Strength::Inject,
        Some(_) => Strength::RequireRead,
    };
    let mood = if is_prohibition { "prohibition" } else { "advice against" };
    let why = format!("{mood} ({}), {}", ban.cue.trim().to_lowercase(), violation.name);
    let doubt = doubt.filter(|_| is_prohibition).unwrap_or_default();
    Draft { doubt, ..Draft::new(Ground::Ban, strength, subject.text(), why, violation.triggers) }
}
