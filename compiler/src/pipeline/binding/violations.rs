//! The calls that break a ban, by the kind of thing that is banned.

use super::Binder;
use super::patterns::{self, Command};
use crate::knowledge::{Class, Meaning::*, Topic};
use crate::pipeline::statements::{Clause, Sentence, Subject};
use nunchi_runtime::lockfile::{Kind, Trigger};

/// Triggers for one banned thing, and why they may catch more than the thing itself.
#[derive(Clone)]
pub(super) struct Violation {
    pub triggers: Vec<Trigger>,
    pub name: String,
    pub doubt: Option<&'static str>,
}

impl Violation {
    pub(super) fn of(trigger: Trigger, name: String) -> Self {
        Self { triggers: vec![trigger], name, doubt: None }
    }

    pub(super) fn doubt_if(self, condition: bool, doubt: &'static str) -> Self {
        Self { doubt: self.doubt.or(condition.then_some(doubt)), ..self }
    }
}

impl<'k> Binder<'_, 'k> {
    pub(super) fn violation(
        &self,
        ban: &Clause<'k>,
        sentence: &Sentence<'k>,
        subject: &Subject<'k>,
    ) -> Option<Violation> {
        let is_text =
            matches!(subject, Subject::Name(_) | Subject::Quote(_)) || subject.idiom(self.knowledge).is_some();
        let messages = if is_text { self.message_context(ban) } else { Vec::new() };
        if !messages.is_empty() {
            return self.in_message(subject, &messages);
        }
        // In "never claim that `make` passes", the verb is not about running it.
        let is_mention = !ban.has_verb() && ban.leftover.len() > 2 && ban.is(&[Prohibition]) && !ban.is_terse();
        let violation = match subject {
            Subject::Command(_) | Subject::Flag(_) | Subject::Assignment(_) if is_mention && ban.subjects.len() > 2 => {
                return None;
            }
            Subject::Command(_) | Subject::Flag(_) | Subject::Assignment(_) => self.command(ban, sentence, subject)?,
            Subject::McpTool(name) => Violation::of(patterns::tool(name), format!("tool {name}")),
            Subject::Path(path) if self.is_library(path.trim_end_matches(".js")) => self.content(ban, subject)?,
            Subject::Path(_) => self.path(ban, subject)?,
            Subject::Name(name) if ban.has(Run) && !name.contains(' ') => {
                let trigger = Trigger { line: patterns::code(name).into(), ..Trigger::on(Kind::Command) };
                Violation::of(trigger, format!("command with {name}"))
                    .doubt_if(true, "the name may be in other commands")
            }
            Subject::Name(_) | Subject::Quote(_) => self.content(ban, subject)?,
            Subject::Topic(topic) => self.topic(ban, subject, topic)?,
        };
        let is_call = violation.triggers.first().is_some_and(|trigger| trigger.on == Kind::Command);
        let is_path = matches!(subject, Subject::Path(_));
        // Whether another subject is one more banned thing, rather than something that narrows this one.
        let is_peer = |other: &Subject| match other.topic().map(|topic| &topic.class) {
            Some(Class::Activity(_)) if is_path => ban.has(Edit) || ban.has(Read) || is_call,
            Some(Class::Activity(activity)) => is_call && (activity.bannable || matches!(subject, Subject::Command(_))),
            Some(Class::Tool(_)) => is_call || is_path || other.text().contains(subject.text()),
            Some(_) => !is_call || is_path,
            None if ban.is_list => true,
            None if is_path => matches!(other, Subject::Path(_)),
            None => {
                is_call != matches!(other, Subject::Path(_) | Subject::Name(_) | Subject::Quote(_))
                    || !is_call && matches!(other, Subject::Command(_))
            }
        };
        // "Never push `--tags`" and "never force push" are not about every push.
        let carries = |other: &Subject| {
            matches!(other, Subject::Flag(_)) || other.text().split('-').any(|part| part == subject.text())
        };
        let mut others = ban.subjects.iter().filter(|other| *other != subject);
        let is_narrowed = !ban.has_examples
            && others.any(|other| !is_peer(other) || is_call && subject.topic().is_some() && carries(other));
        let in_unknown_place =
            ban.within.iter().chain(&ban.outside).any(|place| is_call || self.files(place).is_none());
        Some(
            violation
                .doubt_if(is_narrowed, "the clause names more than this")
                .doubt_if(in_unknown_place, "it holds in one place only"),
        )
    }

    fn topic(&self, ban: &Clause<'k>, subject: &Subject<'k>, topic: &Topic) -> Option<Violation> {
        match &topic.class {
            Class::Activity(activity) => {
                let is_plain = ban.leftover.is_empty()
                    && ban.subjects.len() == 1
                    && !ban.is(&[Contrast])
                    && !ban.is_terse()
                    && !activity.routine;
                // "Library only (no tests)" describes a command.
                let describes =
                    ban.is_terse() && (ban.is_aside || self.said.form == crate::pipeline::passages::Form::Comment);
                let triggers: Vec<Trigger> = activity.exact_triggers().collect();
                let violation = Violation { name: format!("activity {}", topic.id), doubt: None, triggers };
                let applies = !violation.triggers.is_empty()
                    && !describes
                    && (activity.weighty || activity.bannable || activity.deliberate || is_plain);
                applies.then(|| violation.doubt_if(!activity.bannable, "not every such call breaks it"))
            }
            Class::Kind(kind) if kind.bannable => self.path(ban, subject),
            Class::Concept(concept) if !concept.idiom.is_empty() => self.content(ban, subject),
            Class::Tool(tool)
                if !tool.programs.is_empty()
                    && ban.leftover.len() < 2 + usize::from(ban.has_verb())
                    && (ban.has_verb() || ban.leftover.is_empty())
                    && (!tool.job.is_empty()
                        || ban.has(Run)
                        || ban.has(Use)
                            && ban
                                .subjects
                                .iter()
                                .all(|other| other.topic().is_some_and(|t| !t.programs().is_empty()))) =>
            {
                Some(self.tool(topic).doubt_if(
                    tool.job.is_empty() && !ban.has(Run) && !ban.topics().any(Topic::is_package_manager),
                    "the name may mean more than the program",
                ))
            }
            Class::Tool(_) if self.is_library(&topic.id) => self.content(ban, subject),
            _ => None,
        }
    }

    fn command(&self, ban: &Clause, sentence: &Sentence, subject: &Subject) -> Option<Violation> {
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
        if let Some(tool) =
            self.knowledge.tool_run_by(command.program()).filter(|tool| is_alone && tool.is_package_manager())
        {
            return Some(self.tool(tool));
        }
        let mut trigger = command.trigger(facts);
        if let Some(assignment) = command.wrapper() {
            trigger.prefix.add(patterns::escape(&assignment));
        }
        let remedies = &self.offered;
        let remedies = remedies.iter().filter(|remedy| remedy.words.starts_with(&command.words));
        let mut is_bare = ban.has(Bare);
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
        for missing in sentence.iter().filter(|clause| clause.is(&[Without])).flat_map(|clause| &clause.subjects) {
            if let Subject::Flag(flag) = missing {
                trigger.not_line.add(patterns::option(flag));
            }
        }
        let wraps = Command::all(&format!("{span} x")).len() > 1;
        let violation = Violation::of(trigger, format!("command {}", command.words.join(" ")));
        Some(
            violation
                .doubt_if(command.is_partial, "the command has a part that is left open")
                .doubt_if(command.only_looks && !wraps, "the command changes nothing")
                .doubt_if(
                    is_alone && facts.everyday.iter().any(|name| name == command.program()),
                    "the program has many uses",
                ),
        )
    }

    fn tool(&self, topic: &Topic) -> Violation {
        let mut trigger =
            Trigger { not_line: self.knowledge.facts.inquiry.as_str().into(), ..patterns::programs(topic.programs()) };
        let remedies = self.offered.iter();
        let wrappers = remedies
            .filter(|command| topic.programs().contains(&command.words[0]))
            .filter_map(|command| command.wrapper());
        wrappers.for_each(|wrapper| trigger.not_prefix.add(patterns::escape(&wrapper)));
        Violation::of(trigger, format!("tool {}", topic.id))
    }

    fn path(&self, clause: &Clause<'k>, subject: &Subject<'k>) -> Option<Violation> {
        // Every package of a monorepo has a `src/index.ts`, and the ban means one of them.
        let is_common = ["src/", "lib/", "app/"].iter().any(|folder| subject.text().starts_with(folder));
        let files = if is_common { patterns::glob(subject.text(), &self.source.under) } else { self.files(subject)? };
        let mut place = Trigger { path: files.into(), ..Trigger::default() };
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
            .any(|topic| matches!(&topic.class, Class::Kind(kind) if kind.append_only) && kind_of(&topic));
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
        if clause.topics().any(|topic| matches!(topic.id.as_str(), "commit" | "stage" | "secrets" | "push")) {
            let file =
                patterns::escape(path.trim_start_matches("./").trim_end_matches(['*', '/'])).replace(r"\*", r"\S*");
            let start = if path.starts_with('.') && path.matches('.').count() > 1 || path.starts_with('*') {
                r"\S*"
            } else {
                r"(\S*/)?"
            };
            let end = if path.ends_with(['*', '/']) { "" } else { "(/| |$)" };
            let line = format!("^git add( .*)? {start}{file}{end}").into();
            let not_line = self.knowledge.facts.templates.replace('$', "( |$)").into();
            let violation = Violation::of(Trigger { line, not_line, ..Trigger::on(Kind::Command) }, name);
            let commits = clause.topics().any(|topic| matches!(topic.id.as_str(), "commit" | "stage"));
            return Some(violation.doubt_if(!commits, "it is not plainly about committing"));
        }
        (clause.leftover.len() < 3 && clause.is(&[Prohibition]))
            .then(|| Violation::of(on(Kind::Write), name).doubt_if(true, "it does not say what is banned there"))
    }
}
