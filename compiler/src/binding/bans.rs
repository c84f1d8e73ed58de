//! Prohibitions. One becomes a block only if all of its clause is understood and nothing nearby softens it.

use super::patterns::{self, Command};
use super::{Binder, Draft, idiom};
use crate::knowledge::{Class, Meaning::*, Topic};
use crate::statements::{Clause, Sentence, Subject};
use nunchi_runtime::lockfile::{Kind, Strength, Trigger};

/// A negative clause, joined with the parts of its sentence that belong to it.
struct Ban<'a, 'k> {
    clause: Clause<'k>,
    sentence: &'a Sentence<'k>,
    /// Why it is no flat ban, if it is not.
    doubt: Option<String>,
}

/// Triggers for one banned thing, and why they may catch more than the thing itself.
struct Violation {
    triggers: Vec<Trigger>,
    name: String,
    doubt: Option<&'static str>,
}

impl Violation {
    fn of(trigger: Trigger, name: String) -> Self {
        Self { triggers: vec![trigger], name, doubt: None }
    }

    fn doubt_if(self, condition: bool, doubt: &'static str) -> Self {
        Self { doubt: self.doubt.or(condition.then_some(doubt)), ..self }
    }
}

impl<'a, 'k> Binder<'a, 'k> {
    pub(super) fn bans(&self) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for sentence in &self.said.sentences {
            for index in (0..sentence.len()).filter(|index| sentence[*index].is_negative()) {
                let ban = self.ban(sentence, index);
                for (subject, violation) in
                    ban.clause.subjects.iter().filter_map(|subject| Some((subject, self.violation(&ban, subject)?)))
                {
                    drafts.push(self.draft(&ban, subject, violation));
                }
            }
            drafts.extend(self.rivals(sentence));
            drafts.extend(self.generated(sentence));
        }
        drafts
    }

    fn draft(&self, ban: &Ban, subject: &Subject, violation: Violation) -> Draft {
        let doubt = ban.doubt.clone().or(violation.doubt.map(str::to_owned));
        let is_prohibition = ban.clause.is(&[Prohibition]);
        let writes = violation.triggers.iter().all(|trigger| trigger.on == Kind::Write);
        let is_vague = matches!(subject, Subject::Name(_) | Subject::Quote(_))
            && (violation.doubt.is_some() || ban.clause.leftover.len() > 4);
        let strength = match doubt {
            None => Strength::Block,
            // An edit is easy to amend, and a denied one has to be written again.
            Some(_) if writes && (!is_prohibition || is_vague) => Strength::Inject,
            Some(_) => Strength::RequireRead,
        };
        let mood = if is_prohibition { "prohibition" } else { "advice against" };
        let why = format!("{mood} ({}), {}", ban.clause.cue.to_lowercase(), violation.name);
        let doubt = doubt.filter(|_| is_prohibition).unwrap_or_default();
        Draft { doubt, ..Draft::new(strength, subject.text(), why, violation.triggers) }
    }

    fn ban(&self, sentence: &'a Sentence<'k>, index: usize) -> Ban<'a, 'k> {
        let mut clause = sentence[index].clone();
        let same_segment = |other: &&Clause<'k>| other.segment == sentence[index].segment && other.role.is_none();
        let before = sentence[..index].last().filter(same_segment).filter(|_| !clause.is(&[Contrast]));
        let is_remedy =
            |before: &Clause| before.has_verb() && !before.subjects.is_empty() && !clause.subjects.is_empty();
        for part in
            before.filter(|before| !is_remedy(before)).into_iter().chain(sentence.get(index + 1).filter(same_segment))
        {
            // In "components must not import `x`" the first words are a place; in "`x` must not be edited", the thing.
            let has_own = !clause.subjects.is_empty();
            let (places, things): (Vec<_>, Vec<_>) =
                part.subjects.iter().cloned().partition(|s| has_own && self.files(s).is_some());
            clause.leftover.extend(
                things
                    .iter()
                    .filter(|_| has_own)
                    .map(|thing| thing.text().to_owned())
                    .chain(part.leftover.iter().cloned()),
            );
            clause.subjects.extend(things.into_iter().filter(|_| !has_own));
            clause.within.extend(places.into_iter().chain(part.within.iter().cloned()));
            clause.outside.extend(part.outside.iter().cloned());
            clause.marks.extend(&part.marks);
        }
        let means_generated = |subject: &Subject| subject.text() == "generated-files";
        if clause.subjects.is_empty() && clause.has(Edit) && !clause.within.is_empty() {
            clause.subjects = std::mem::take(&mut clause.within);
        } else if clause.subjects.iter().all(means_generated) && clause.leftover.is_empty() {
            clause.subjects.extend(self.antecedents(&clause, &sentence[index]));
        }
        if clause.has(Edit) && clause.subjects.iter().all(|subject| subject.topic().is_some()) {
            // "Generated files in `gen/`" are that folder.
            let (paths, rest) = clause.within.drain(..).partition(|place| matches!(place, Subject::Path(_)));
            let paths: Vec<Subject> = paths;
            clause.within = rest;
            if !paths.is_empty() && clause.subjects.iter().all(means_generated) {
                clause.subjects = paths;
            } else {
                clause.within.extend(paths);
            }
        }
        Ban { doubt: self.doubt(&clause, sentence), clause, sentence }
    }

    /// What "do not edit it" refers to: the first thing that the passage names.
    fn antecedents(&self, ban: &Clause<'k>, own: &Clause<'k>) -> Vec<Subject<'k>> {
        let fits = |subject: &&Subject| match subject {
            Subject::Path(_) => !ban.has(Run) && !ban.has(Use),
            Subject::Command(_) => !ban.has(Edit),
            _ => false,
        };
        let earlier = self.said.clauses().take_while(|clause| !std::ptr::eq(*clause, own));
        let first = earlier
            .filter(|clause| clause.named().any(|s| s.topic().is_none()))
            .take(1)
            .filter(|clause| !clause.is_directive());
        // Of "`a` is generated from `b`", only `a`.
        let all = |clause: &Clause| clause.leftover.is_empty() && !clause.has(Generated);
        first
            .flat_map(|clause| clause.named().filter(fits).take(if all(clause) { usize::MAX } else { 1 }))
            .cloned()
            .collect()
    }

    fn doubt(&self, ban: &Clause, sentence: &Sentence) -> Option<String> {
        let softens = |clause: &&Clause| clause.is(&[Exception, Consent, Permission]);
        let conditional_label =
            self.said.labels.iter().flat_map(|label| label.clauses()).find(|clause| clause.is_circumstance());
        let circumstance = sentence
            .iter()
            .find(|clause| clause.is_circumstance())
            .or(self.said.clauses().find(softens))
            .or(conditional_label);
        let is_generated =
            ban.has(Edit) && sentence.iter().any(|clause| clause.has(Generated)) && ban.leftover.len() < 4;
        if !ban.is(&[Prohibition]) {
            Some("it is advice".into())
        } else if let Some(clause) = circumstance {
            Some(format!("\"{}\" limits it", clause.cue))
        } else if self.said.exception_follows {
            Some("an exception follows".into())
        } else if self.said.is_foreign {
            Some("the language has no lexicon".into())
        } else if ban.has(Only) || !ban.leftover.is_empty() && !is_generated {
            Some(format!("\"{}\" may narrow it", ban.leftover.iter().take(4).cloned().collect::<Vec<_>>().join(" ")))
        } else {
            None
        }
    }

    fn violation(&self, ban: &Ban<'_, 'k>, subject: &Subject<'k>) -> Option<Violation> {
        let clause = &ban.clause;
        let message_of: Vec<&Topic> = match clause.within.iter().any(|place| self.files(place).is_some()) {
            true => Vec::new(),
            false => self.message_context(clause),
        };
        let is_text =
            matches!(subject, Subject::Name(_) | Subject::Quote(_)) || subject.idiom(self.knowledge).is_some();
        if is_text && !message_of.is_empty() {
            return self.in_message(subject, &message_of);
        }
        let violation = match subject {
            Subject::Command(_) | Subject::Flag(_) | Subject::Assignment(_) => self.command(ban, subject)?,
            Subject::McpTool(name) => {
                let name_pattern = format!("^{}", patterns::escape(name).replace(r"\*", ".*"));
                Violation::of(Trigger { name: name_pattern.into(), ..Trigger::on(Kind::Tool) }, format!("tool {name}"))
            }
            Subject::Path(_) => self.path(clause, subject)?,
            Subject::Name(_) | Subject::Quote(_) => self.content(clause, subject)?,
            Subject::Topic(topic) => match &topic.class {
                Class::Activity(activity)
                    if activity.bannable || activity.weighty || clause.leftover.len() < 3 && !activity.routine =>
                {
                    let triggers: Vec<Trigger> = activity.exact_triggers().collect();
                    let violation = Violation { name: format!("activity {}", topic.id), doubt: None, triggers };
                    let is_incidental = !activity.weighty
                        && !activity.bannable
                        && (clause.subjects.len() > 1 || !clause.is(&[Prohibition]));
                    (!violation.triggers.is_empty() && !is_incidental)
                        .then_some(violation)?
                        .doubt_if(!activity.bannable, "not every such call breaks it")
                }
                Class::Kind(kind) if kind.bannable => self.path(clause, subject)?,
                Class::Concept(concept) if !concept.idiom.is_empty() => self.content(clause, subject)?,
                Class::Tool(tool)
                    if !tool.programs.is_empty()
                        && (!tool.job.is_empty()
                            || clause.has(Run)
                            || clause.has(Use) && clause.subjects.len() == 1) =>
                {
                    self.tool(topic)
                        .doubt_if(tool.job.is_empty() && !clause.has(Run), "the name may mean more than the program")
                }
                _ => return None,
            },
        };
        let is_call = violation.triggers.iter().any(|trigger| trigger.on == Kind::Command);
        let is_deed = |other: &Subject| match other.topic().map(|topic| &topic.class) {
            Some(Class::Activity(activity)) => activity.bannable,
            Some(Class::Tool(_)) => is_call || matches!(subject, Subject::Path(_)),
            Some(Class::Kind(_) | Class::Concept(_) | Class::Language(_)) => !is_call,
            None => is_call != matches!(other, Subject::Path(_) | Subject::Name(_) | Subject::Quote(_)),
        };
        let is_spelled_out = |other: &Subject| {
            other.topic().is_some()
                && matches!(subject, Subject::Command(_))
                && !other.topic().is_some_and(|t| t.files().is_some())
        };
        let is_narrowed =
            clause.subjects.iter().any(|other| other != subject && !is_deed(other) && !is_spelled_out(other));
        // "Never push `--tags`" is about the option, not about pushing.
        let is_carrier = subject.topic().is_some()
            && is_call
            && clause.subjects.iter().any(|other| {
                matches!(other, Subject::Flag(_))
                    || (subject.text() == "push" && other != subject && other.text().contains("push"))
            });
        let in_unknown_place =
            clause.within.iter().chain(&clause.outside).any(|place| is_call || self.files(place).is_none());
        Some(
            violation
                .doubt_if(is_narrowed || is_carrier, "the clause names more than this")
                .doubt_if(in_unknown_place, "it holds in one place only"),
        )
    }

    fn command(&self, ban: &Ban<'_, 'k>, subject: &Subject) -> Option<Violation> {
        let facts = &self.knowledge.facts;
        let on_command = Trigger::on(Kind::Command);
        let span = match subject {
            Subject::Flag(flag) => {
                let trigger = Trigger { line: patterns::option(flag).into(), ..on_command };
                let is_distinct = flag.trim_start_matches('-').contains('-') && !flag.contains(' ');
                return (flag.len() > 2).then(|| {
                    Violation::of(trigger, format!("option {flag}"))
                        .doubt_if(!is_distinct, "many programs have this option")
                });
            }
            Subject::Assignment(assignment) => {
                let trigger =
                    Trigger { prefix: format!("(^| ){}( |$)", patterns::escape(assignment)).into(), ..on_command };
                return Some(Violation::of(trigger, format!("setting {assignment}")));
            }
            _ => subject.text(),
        };
        let command = Command::all(span).into_iter().next()?;
        let is_alone = command.words.len() == 1;
        if let Some(tool) = self.knowledge.tool_run_by(command.program()).filter(|tool| is_alone && is_manager(tool)) {
            return Some(self.tool(tool));
        }
        let mut trigger = command.trigger(facts);
        if let Some(assignment) = command.wrapper() {
            trigger.prefix.add(patterns::escape(&assignment));
        }
        let remedies: Vec<Command> = self.recommended().iter().filter_map(|span| Command::innermost(span)).collect();
        let remedies = remedies.iter().filter(|remedy| remedy.words.starts_with(&command.words));
        let mut is_bare = ban.clause.has(Bare);
        for remedy in remedies {
            match (remedy.wrapper(), remedy.options().next()) {
                (Some(wrapper), _) => trigger.not_prefix.add(patterns::escape(&wrapper)),
                (None, Some(option)) => trigger.not_line.add(patterns::option(option)),
                (None, None) => is_bare |= remedy.words.len() > command.words.len(),
            }
        }
        if is_bare && trigger.not_prefix.is_empty() {
            trigger.line = trigger.line.0.first()?.replace("( |$)", "$").into();
            trigger.line.0.extend(command.trigger(facts).line.0.into_iter().skip(1));
        }
        for missing in ban.sentence.iter().filter(|clause| clause.is(&[Without])).flat_map(|clause| &clause.subjects) {
            if let Subject::Flag(flag) = missing {
                trigger.not_line.add(patterns::option(flag));
            }
        }
        let wraps = Command::all(&format!("{span} x")).len() > 1;
        let violation = Violation::of(trigger, format!("command {}", command.words.join(" ")));
        Some(
            violation
                .doubt_if(command.is_partial, "the command has a part that is left open")
                .doubt_if(command.only_looks && !wraps, "the command changes nothing"),
        )
    }

    fn tool(&self, topic: &Topic) -> Violation {
        let programs = if let Class::Tool(tool) = &topic.class { &tool.programs[..] } else { &[] };
        let line =
            format!("^({})( |$)", programs.iter().map(|name| patterns::escape(name)).collect::<Vec<_>>().join("|"));
        let mut trigger = Trigger {
            line: line.into(),
            not_line: self.knowledge.facts.inquiry.as_str().into(),
            ..Trigger::on(Kind::Command)
        };
        let wrapped = self
            .recommended()
            .into_iter()
            .filter_map(|span| Command::innermost(&span))
            .filter(|command| programs.contains(&command.words[0]));
        wrapped
            .filter_map(|command| command.wrapper())
            .for_each(|wrapper| trigger.not_prefix.add(patterns::escape(&wrapper)));
        Violation::of(trigger, format!("tool {}", topic.id))
    }

    fn path(&self, clause: &Clause<'k>, subject: &Subject<'k>) -> Option<Violation> {
        let mut place = Trigger { path: self.files(subject)?.into(), ..Trigger::default() };
        clause.within.iter().filter_map(|within| self.files(within)).for_each(|files| place.path.add(files));
        clause.outside.iter().filter_map(|outside| self.files(outside)).for_each(|files| place.not_path.add(files));
        if subject.text().starts_with(".env") && subject.text().contains('*') {
            place.not_path.add(&self.knowledge.facts.templates);
        }
        let kind_of = |topic: &&Topic| {
            subject.topic() == Some(topic)
                || subject.text().to_lowercase().contains(topic.id.trim_end_matches("-files"))
        };
        let append_only = self
            .knowledge
            .topics()
            .iter()
            .filter(kind_of)
            .any(|topic| matches!(&topic.class, Class::Kind(kind) if kind.append_only));
        let is_generated = clause.has(Generated) || self.said.clauses().any(|clause| clause.has(Generated));
        let edits = clause.has(Edit)
            || (!clause.has_verb() && is_generated && clause.topics().all(|topic| topic.activity().is_none()));
        let on = |on| Trigger { on, ..place.clone() };
        let mut triggers = Vec::new();
        if edits || clause.has(Create) {
            let new = if !edits { Some(true) } else { (append_only && !clause.has(Create)).then_some(false) };
            triggers.push(Trigger { new, ..on(Kind::Write) });
        }
        triggers.extend(
            [(Read, Kind::Read), (Delete, Kind::Delete)]
                .into_iter()
                .filter(|(verb, _)| clause.has(*verb))
                .map(|(_, kind)| on(kind)),
        );
        let name = format!("path {}", subject.text());
        if !triggers.is_empty() {
            let is_wide =
                matches!(subject.text(), "src" | "src/" | "lib/" | "app/") || subject.text().contains(['<', '{']);
            return Some(Violation { triggers, name, doubt: None }.doubt_if(is_wide, "the path is too wide"));
        }
        let Subject::Path(path) = subject else { return None };
        if clause.topics().any(|topic| matches!(topic.id.as_str(), "commit" | "stage")) {
            let line = format!("^git add .*{}", patterns::escape(path.trim_matches(['*', '/'])).replace(r"\*", ".*"));
            return Some(
                Violation::of(Trigger { line: line.into(), ..Trigger::on(Kind::Command) }, name)
                    .doubt_if(true, "staging is not yet committing"),
            );
        }
        (clause.leftover.len() < 3 && clause.is(&[Prohibition]))
            .then(|| Violation::of(on(Kind::Write), name).doubt_if(true, "it does not say what is banned there"))
    }

    fn content(&self, clause: &Clause<'k>, subject: &Subject<'k>) -> Option<Violation> {
        let is_place = |other: &&Subject| other.topic().is_some_and(|topic| topic.files().is_some());
        let within: Vec<&Subject> = clause.within.iter().chain(clause.subjects.iter().filter(is_place)).collect();
        let mut trigger = self.write_in(&within, &clause.outside.iter().collect::<Vec<_>>());
        let text = subject.text();
        let name = format!("content {text}");
        let only_written = clause.has(Edit) || clause.has(Delete) || clause.has(Read) || clause.has(Run);
        if let Some(Class::Concept(concept)) = subject.idiom(self.knowledge).map(|topic| &topic.class) {
            (trigger.code, trigger.text) = (idiom(concept).code, idiom(concept).text);
            if let Some(files) = self.knowledge.topic(&concept.language).and_then(Topic::files) {
                trigger.path.0.retain(|path| path != super::scope::SOURCE);
                trigger.path.add(files);
            }
            // "No `print()` debugging" is about the span, not about everything that the words could mean.
            let spelled_beside =
                subject.topic().is_some() && clause.subjects.iter().any(|other| matches!(other, Subject::Name(_)));
            return Some(
                Violation::of(trigger, name)
                    .doubt_if(only_written || spelled_beside, "it is not plainly about writing this"),
            );
        }
        if text.chars().filter(|c| c.is_alphanumeric()).count() < 2 || only_written && !clause.has(Use) {
            return None;
        }
        let is_word = text.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_keyword = self.knowledge.facts.keywords.iter().any(|keyword| keyword == text);
        let is_package =
            text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"@/-".contains(&byte))
                && !is_keyword
                && !text.starts_with("@ts-")
                && (!text.starts_with('@') || text.contains('/'));
        let in_comment = matches!(subject, Subject::Quote(_))
            || text.contains(['"', '\''])
            || ["//", "#", "/*", "@ts-", "eslint-", "TODO", "FIXME", "noqa"]
                .iter()
                .any(|start| text.starts_with(start));
        if is_package && !in_comment && (!is_word || clause.leftover.is_empty() && self.names_library(text)) {
            trigger.text.add(patterns::import(text));
        } else if in_comment {
            trigger.text.add(patterns::code(text));
        } else {
            trigger.code.add(patterns::code(text));
        }
        let is_plain = (is_word && !is_keyword && trigger.text.is_empty())
            || (text.chars().all(char::is_alphabetic) && text.chars().skip(1).all(char::is_lowercase) && !is_word);
        let violation = Violation::of(trigger, name).doubt_if(is_plain, "the word has other uses");
        Some(
            violation
                .doubt_if(matches!(subject, Subject::Quote(_)), "quoted words have other uses")
                .doubt_if(text.contains('<') && text.contains('>') && text.contains(' '), "it has a placeholder"),
        )
    }

    fn names_library(&self, word: &str) -> bool {
        self.knowledge.topic(word).is_some_and(|topic| matches!(topic.class, Class::Tool(_)))
    }

    /// The activities whose message a clause is about.
    fn message_context(&self, clause: &Clause<'k>) -> Vec<&'k Topic> {
        let has_message = |topic: &Topic| topic.activity().is_some_and(|activity| activity.has_message);
        let named: Vec<&Topic> = clause.topics().filter(|topic| has_message(topic)).collect();
        let is_trailer = clause.subjects.iter().any(|subject| subject.text().to_lowercase().contains("co-author"));
        let commits_it = clause.within.is_empty() && !clause.has(Use) && !is_trailer;
        match (named.is_empty(), commits_it) {
            (false, true) => Vec::new(),
            (false, false) => named,
            (true, _) if is_trailer => self.knowledge.topic("commit").into_iter().collect(),
            (true, _) => self.inherited(has_message),
        }
    }

    fn in_message(&self, subject: &Subject<'k>, activities: &[&Topic]) -> Option<Violation> {
        let pattern = match subject.topic().map(|topic| &topic.class) {
            Some(Class::Concept(concept)) => concept.in_comments.then(|| concept.idiom.clone())?,
            _ => format!("(?i){}", patterns::code(subject.text())),
        };
        let triggers =
            activities.iter().filter_map(|topic| topic.activity()).flat_map(|activity| activity.exact_triggers());
        let triggers = triggers.map(|trigger| Trigger { text: pattern.as_str().into(), ..trigger }).collect();
        let violation = Violation { triggers, name: format!("message {}", subject.text()), doubt: None };
        Some(violation.doubt_if(subject.topic().is_none() && subject.text().len() < 10, "short words have other uses"))
    }

    /// "pnpm only" and "use pnpm" are about the other package managers.
    fn rivals(&self, sentence: &Sentence<'k>) -> Option<Draft> {
        let tool_of = |subject: &Subject<'k>| match subject {
            Subject::Command(span) if !span.contains(' ') => self.knowledge.tool_run_by(span),
            _ => subject.topic(),
        };
        let is_choice = |clause: &&Clause| !clause.is_negative() && !clause.is_circumstance() && !clause.is(&[Reason]);
        let managers = |clause: &Clause<'k>| {
            clause.subjects.iter().filter_map(tool_of).filter(|topic| is_manager(topic)).collect::<Vec<_>>()
        };
        let clause = sentence.iter().filter(is_choice).find(|clause| !managers(clause).is_empty())?;
        let chosen = managers(clause)[0];
        let about_packages = sentence.iter().flat_map(Clause::topics).any(|topic| topic.id == "dependency");
        if !(clause.is_directive() || clause.has(Use) || about_packages && clause.leftover.len() < 3) {
            return None;
        }
        let job = |topic: &'k Topic| if let Class::Tool(tool) = &topic.class { tool.job.as_str() } else { "" };
        let accepted: Vec<&Topic> = self
            .said
            .clauses()
            .filter(|clause| !clause.is_negative())
            .flat_map(|clause| {
                let run = clause
                    .subjects
                    .iter()
                    .filter_map(|subject| self.knowledge.tool_run_by(subject.text().split(' ').next()?));
                managers(clause).into_iter().chain(run)
            })
            .collect();
        let rivals =
            self.knowledge.topics().iter().filter(|topic| job(topic) == job(chosen) && !accepted.contains(topic));
        let programs: Vec<&str> = rivals
            .flat_map(|topic| if let Class::Tool(tool) = &topic.class { &tool.programs[..] } else { &[] })
            .map(String::as_str)
            .collect();
        let line = format!("^({})( |$)", programs.join("|"));
        let trigger = Trigger {
            line: line.into(),
            not_line: self.knowledge.facts.inquiry.as_str().into(),
            ..Trigger::on(Kind::Command)
        };
        let as_ban = Clause { role: Some(Prohibition), marks: Vec::new(), ..clause.clone() };
        let is_flat = clause.has(Only)
            && clause.within.is_empty()
            && !clause.is(&[Advice])
            && self.doubt(&as_ban, sentence).is_none();
        let strength = if is_flat { Strength::Block } else { Strength::RequireRead };
        let why = format!("{} {}, so not its rivals", if clause.has(Only) { "only" } else { "use" }, chosen.id);
        (!programs.is_empty()).then(|| Draft::new(strength, &chosen.id, why, vec![trigger]))
    }

    /// Calling a file generated warns against editing it, even without a ban.
    fn generated(&self, sentence: &Sentence<'k>) -> Option<Draft> {
        let clause = sentence
            .iter()
            .find(|clause| clause.has(Generated) && !clause.is_negative() && !clause.is_circumstance())?;
        let is_path = |subject: &&Subject| matches!(subject, Subject::Path(_));
        let is_plain = |clause: &&Clause| clause.role.is_none() && !clause.is_directive();
        let path = sentence
            .iter()
            .take(1)
            .chain([clause])
            .filter(is_plain)
            .find_map(|clause| clause.named().find(|s| s.topic().is_none()).filter(is_path))?;
        let trigger = Trigger { path: self.files(path)?.into(), ..Trigger::on(Kind::Write) };
        Some(Draft::new(Strength::Inject, path.text(), format!("generated, path {}", path.text()), vec![trigger]))
    }
}

fn is_manager(topic: &Topic) -> bool {
    matches!(&topic.class, Class::Tool(tool) if tool.job.ends_with("-packages"))
}
