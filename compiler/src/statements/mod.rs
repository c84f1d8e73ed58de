//! The third pass: what a passage says, with what its headings, lead-ins and document add to that.

mod clauses;
mod subject;
mod tokens;

pub use clauses::{Clause, Sentence};
pub use subject::Subject;

use crate::knowledge::{Class, Knowledge, Meaning, Topic, lower};
use crate::passages::{Form, Part, Passage, is_shell};
use crate::sources::Source;
use Meaning::*;
use std::rc::Rc;
use tokens::{Token, What};

/// A heading, lead-in or column name.
#[derive(Default)]
pub struct Label<'k> {
    pub sentences: Vec<Sentence<'k>>,
    /// `Bans`, `Cautions` or `Good`, if that is all that it says about what follows.
    pub polarity: Option<Meaning>,
    pub kinds: Vec<Meaning>,
    pub text: String,
}

pub struct Statements<'k> {
    pub form: Form,
    /// What the document's name says that it is about.
    pub document: Rc<Vec<&'k Topic>>,
    /// Headings and then lead-ins, outermost first.
    pub labels: Vec<Rc<Label<'k>>>,
    pub sentences: Vec<Sentence<'k>>,
    pub samples: Vec<Sample>,
    /// Whether the next passage opens with an exception, which may be to this one.
    pub exception_follows: bool,
    pub is_foreign: bool,
}

/// A stretch of a code block.
pub struct Sample {
    pub language: String,
    pub text: String,
    pub is_bad: bool,
}

impl<'k> Statements<'k> {
    pub fn clauses(&self) -> impl Iterator<Item = &Clause<'k>> {
        self.sentences.iter().flatten()
    }

    /// What the nearest heading or lead-in that tells says of its section: rules, reference or procedure.
    pub fn section_is(&self) -> Option<Meaning> {
        self.labels
            .iter()
            .rev()
            .find_map(|label| [Rules, Procedure, Reference].into_iter().find(|kind| label.kinds.contains(kind)))
    }
}

impl<'k> Label<'k> {
    pub fn clauses(&self) -> impl Iterator<Item = &Clause<'k>> {
        self.sentences.iter().flatten()
    }
}

fn is_label(meaning: Meaning) -> bool {
    matches!(meaning, Bans | Cautions | Good | Rules | Reference | Procedure)
}

pub fn read<'k>(source: &Source, passages: &[Passage], knowledge: &'k Knowledge) -> Vec<Statements<'k>> {
    let reader = Reader { knowledge, japanese: Knowledge::is_japanese(&source.text) };
    let headings = &source.document.headings;
    let titles: Vec<Rc<Label>> =
        headings.iter().map(|heading| Rc::new(reader.label(&heading.title.replace('*', "")))).collect();
    let document = Rc::new(reader.document_topics(source));
    let foreign_document = knowledge.is_foreign(&lower(&source.text));
    let mut all: Vec<Statements> = Vec::new();
    let mut ancestors: Vec<usize> = Vec::new();
    let mut next_heading = 0;
    for passage in passages {
        let opens_section = passage.heading.is_some_and(|own| own >= next_heading);
        for index in next_heading..passage.heading.map_or(0, |own| own + 1) {
            ancestors.retain(|above| headings[*above].level < headings[index].level);
            // A lone title names the project, not the section.
            ancestors.extend((!headings[index].path.is_empty()).then_some(index));
            next_heading = index + 1;
        }
        let mut labels: Vec<Rc<Label>> = ancestors.iter().map(|index| Rc::clone(&titles[*index])).collect();
        let heading_states_rule = |label: &&Rc<Label>| {
            opens_section
                && label.polarity.is_none()
                && label.clauses().any(|c| c.is(&[Prohibition]) && !c.subjects.is_empty())
        };
        let mut sentences =
            labels.last().filter(heading_states_rule).map(|label| label.sentences.clone()).unwrap_or_default();
        labels.extend(passage.lead_ins.iter().map(|text| Rc::new(reader.label(text))));
        let inherited = labels
            .iter()
            .rev()
            .take(1 + usize::from(!passage.lead_ins.is_empty()))
            .find(|label| label.polarity.is_some());
        let (mut samples, mut is_foreign) = (Vec::new(), foreign_document);
        let mut above = inherited.and_then(|label| label.polarity);
        for (index, part) in passage.parts.iter().enumerate() {
            match part {
                Part::Prose { text, label } => {
                    let own = Some(reader.label(label)).filter(|label| label.polarity.is_some());
                    let listed = index == 0 && passage.form != Form::LeadIn;
                    sentences.extend(reader.prose(text, own.as_ref().or(inherited.map(Rc::as_ref).filter(|_| listed))));
                    is_foreign |= text.len() > 40
                        && knowledge.is_foreign(&lower(&text.split('`').step_by(2).collect::<Vec<_>>().join(" ")));
                    above = reader.label(text).polarity.or(above);
                }
                Part::Code { language, text } => samples.extend(reader.samples(language, text, above)),
            }
        }
        sentences.extend(bad_commands(&samples, knowledge));
        settle_ambiguous(&mut sentences, knowledge);
        let opens_with_exception =
            sentences.iter().flatten().next().is_some_and(|clause| clause.is(&[Exception, Consent]));
        if let Some(previous) = all.last_mut().filter(|_| !opens_section) {
            previous.exception_follows =
                opens_with_exception && !sentences.iter().flatten().any(|clause| clause.is(&[Prohibition]));
        }
        all.push(Statements {
            form: passage.form,
            document: Rc::clone(&document),
            labels,
            sentences,
            samples,
            exception_follows: false,
            is_foreign,
        });
    }
    all
}

/// `find` is a program beside `fd`, or where it is run; elsewhere it is as likely a method.
fn settle_ambiguous(sentences: &mut [Sentence], knowledge: &Knowledge) {
    // "Use `rg`, not grep" leaves out the backticks.
    let is_plain_program = |word: &mut String| knowledge.is_program(word) && !knowledge.facts.ambiguous.contains(word);
    for clause in sentences.iter_mut().flatten().filter(|clause| clause.is_negative() && clause.leftover.len() < 4) {
        clause.subjects.extend(clause.leftover.extract_if(.., is_plain_program).map(Subject::Command));
    }
    let is_call = |clause: &Clause| {
        clause.has(Run) || clause.subjects.iter().any(|subject| matches!(subject, Subject::Command(_)))
    };
    if sentences.iter().flatten().any(is_call) {
        for subject in sentences.iter_mut().flatten().flat_map(|clause| &mut clause.subjects) {
            if let Subject::Name(name) = subject
                && knowledge.is_program(name)
            {
                *subject = Subject::Command(std::mem::take(name));
            }
        }
    }
}

/// The commands of a block that is marked as bad, as if a sentence advised against them.
fn bad_commands<'k>(samples: &[Sample], knowledge: &'k Knowledge) -> Option<Sentence<'k>> {
    let lines = samples
        .iter()
        .filter(|sample| sample.is_bad && is_shell(&sample.language))
        .flat_map(|sample| sample.text.lines());
    let subjects = lines.map(|line| Subject::of_span(line.split(" #").next().unwrap_or(line), knowledge));
    let subjects: Vec<Subject> =
        subjects.filter(|subject| matches!(subject, Subject::Command(_) | Subject::Topic(_))).collect();
    (!subjects.is_empty())
        .then(|| vec![Clause { role: Some(Discouragement), cue: "bad example".into(), subjects, ..Clause::default() }])
}

struct Reader<'k> {
    knowledge: &'k Knowledge,
    japanese: bool,
}

impl<'k> Reader<'k> {
    fn tokens(&self, text: &str) -> Vec<Token<'k>> {
        if text.is_empty() { Vec::new() } else { tokens::tokenise(text, self.knowledge, self.japanese) }
    }

    fn label(&self, text: &str) -> Label<'k> {
        let tokens = self.tokens(text);
        let kinds =
            tokens.iter().filter_map(Token::cue).map(|cue| cue.means).filter(|means| is_label(*means)).collect();
        let is_word = |token: &&Token| {
            matches!(token.what, What::Unknown | What::Subject(_))
                && !text[token.at.clone()].chars().all(|c| c.is_ascii_digit())
        };
        let in_label = |word: &Token| {
            tokens.iter().any(|t| {
                t.cue().is_some_and(|cue| is_label(cue.means)) && t.at.start <= word.at.start && word.at.end <= t.at.end
            })
        };
        let only_labels = tokens.iter().filter(is_word).all(in_label);
        let has = |meaning| tokens.iter().any(|token| token.means(&[meaning]));
        let named = match (has(Bans), has(Cautions), has(Good)) {
            (true, _, false) => Some(Bans),
            (false, true, false) => Some(Cautions),
            (false, false, true) => Some(Good),
            _ => None,
        };
        let sentences = clauses::sentences(text, tokens.clone());
        // "Never edit these files:" bans what follows; "Never use npm. Instead:" does not.
        let last = sentences.last().and_then(|sentence| sentence.last()).filter(|clause| clause.subjects.is_empty());
        let led = last.filter(|_| !(has(Good) && only_labels)).and_then(|clause| match clause.role? {
            Prohibition if clause.leftover.is_empty() => Some(Bans),
            Prohibition | Discouragement if clause.leftover.len() < 3 && text.trim_end().ends_with([':', '：']) => {
                Some(Cautions)
            }
            _ => None,
        });
        Label { polarity: named.filter(|_| only_labels).or(led), sentences, kinds, text: text.to_owned() }
    }

    /// Under a label that bans, or after a ❌, the opening words are the banned thing unless they have a mood of their own.
    fn prose(&self, text: &str, label: Option<&Label<'k>>) -> Vec<Sentence<'k>> {
        let mut sentences = clauses::sentences(text, self.tokens(text));
        let opening =
            text.trim_start().split([':', '：', ' ']).next().filter(|word| !word.contains('`')).unwrap_or_default();
        let is_mark = !opening.contains(char::is_alphanumeric)
            || text[text.find(opening).unwrap_or(0) + opening.len()..].starts_with([':', '：']);
        let own = Some(self.label(if is_mark { opening } else { "" })).filter(|label| label.polarity.is_some());
        let Some(label) = own.as_ref().or(label) else { return sentences };
        let role = match label.polarity {
            Some(Bans) => Prohibition,
            Some(Cautions) => Discouragement,
            _ => return sentences,
        };
        if let Some(sentence) = sentences
            .first_mut()
            .filter(|sentence| !sentence.iter().any(|c| c.is(&[Prohibition, Discouragement, Obligation, Contrast])))
        {
            let skipped = usize::from(own.is_some() && opening.contains(char::is_alphanumeric));
            if let Some(first) = sentence.get_mut(skipped).filter(|clause| clause.role.is_none()) {
                (first.role, first.cue) = (Some(role), label.text.trim().to_owned());
                first
                    .marks
                    .extend(label.clauses().flat_map(|clause| &clause.marks).filter(|mark| **mark != Imperative));
                first.within.extend(label.clauses().flat_map(|clause| clause.within.iter().cloned()));
            }
        }
        sentences
    }

    /// Splits a code block at comments that say "good" or "bad".
    fn samples(&self, language: &str, text: &str, above: Option<Meaning>) -> Vec<Sample> {
        let new = |is_bad| Sample { language: language.to_owned(), text: String::new(), is_bad };
        let mut samples = vec![new(matches!(above, Some(Bans | Cautions)))];
        for line in text.lines() {
            let comment = ["//", "# ", "-- "].iter().find_map(|start| line.split_once(start));
            let verdict = comment.and_then(|(_, comment)| {
                let first = self
                    .knowledge
                    .scan(&lower(comment.trim()), self.japanese)
                    .into_iter()
                    .filter(|found| found.at.start == 0);
                first
                    .filter_map(|found| match found.what {
                        crate::knowledge::Word::Cue(cue)
                            if matches!(cue.means, Bans | Cautions | Prohibition | Discouragement) =>
                        {
                            Some(true)
                        }
                        crate::knowledge::Word::Cue(cue) => (cue.means == Good).then_some(false),
                        crate::knowledge::Word::Topic(_) => None,
                    })
                    .max()
            });
            let resumed = samples.last().is_some_and(|sample| sample.is_bad);
            samples.extend(verdict.map(new));
            samples.last_mut().into_iter().for_each(|sample| sample.text.extend([line, "\n"]));
            // A verdict at the end of a line is about that line alone.
            samples.extend(
                (verdict.is_some() && comment.is_some_and(|(code, _)| !code.trim().is_empty())).then(|| new(resumed)),
            );
        }
        samples
    }

    /// A file's name counts first, then its title, then the words that import it. CLAUDE.md and its like are about everything.
    fn document_topics(&self, source: &Source) -> Vec<&'k Topic> {
        let stem = source.name.rsplit('/').next().and_then(|file| file.split('.').next()).unwrap_or_default();
        if matches!(stem, "CLAUDE" | "AGENTS" | "GEMINI" | "README" | "CONTRIBUTING" | "copilot-instructions" | "") {
            return Vec::new();
        }
        let title = source
            .document
            .headings
            .first()
            .filter(|heading| heading.path.is_empty())
            .map_or("", |heading| &heading.title);
        let topics = |text: &str| -> Vec<&Topic> {
            let is_own_name = |topic: &&Topic| matches!(topic.class, Class::Language(_)) && topic.id == lower(text);
            let found = self.tokens(text).into_iter().filter_map(|token| token.subject()?.topic());
            found.chain(self.knowledge.topics().iter().filter(is_own_name)).collect()
        };
        [&stem.replace(['-', '_'], " "), title, &source.introduction]
            .into_iter()
            .map(topics)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }
}
