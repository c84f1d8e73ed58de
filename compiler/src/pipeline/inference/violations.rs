//! The calls that break a ban, by the kind of thing that is banned.

use super::{Inference, scope::files};
use crate::knowledge::{Class, Meaning::*, Topic, Trait};
use crate::pipeline::binding::{Calls, Command, Condition as When, Doubt, Files, Target};
use crate::pipeline::passages::Form;
use crate::pipeline::statements::{Clause, Sentence, Subject};
use nunchi_runtime::lockfile::{Kind, Role};

impl<'k> Inference<'_, 'k> {
    pub(super) fn violations(
        &self,
        ban: &Clause<'k>,
        sentence: &Sentence<'k>,
        subject: &Subject<'k>,
    ) -> Vec<Target<'k>> {
        if let Some(in_messages) = self.in_messages(ban, subject) {
            return in_messages;
        }
        // In "never claim that `make` passes", the verb is not about running it.
        let is_mention = !ban.has_verb() && !self.is_plain(ban) && ban.is(&[Prohibition]) && !ban.is_terse();
        let call = |calls| Target::violation("", calls);
        let targets = match subject {
            Subject::Command(_) | Subject::Flag(_) | Subject::Assignment(_) if is_mention && ban.is_list => Vec::new(),
            Subject::Command(span) => Vec::from_iter(self.command(ban, sentence, span)),
            Subject::Flag(flag) if flag.len() > "-f".len() => {
                let is_distinct = flag.trim_start_matches('-').contains('-');
                vec![
                    call(Calls::COMMANDS)
                        .when([When::WithOption(flag.clone())])
                        .doubt_if(!is_distinct, Doubt::OtherUses),
                ]
            }
            Subject::Flag(_) => Vec::new(),
            Subject::Assignment(setting) => vec![call(Calls::COMMANDS).when([When::Setting(setting.clone())])],
            Subject::McpTool(name) => vec![call(Calls::Tools(vec![format!("{name}*")]))],
            Subject::Path(path) if !self.is_library(path.trim_end_matches(".js")) => self.path(ban, subject),
            Subject::Path(_) | Subject::Name(_) | Subject::Quote(_) => self.content(ban, subject),
            Subject::Topic(topic) => self.topic(ban, subject, topic),
        };
        let is_call = targets.first().is_some_and(|target| target.calls.kind() == Kind::Command);
        let narrowing = ban.subjects.iter().find(|other| !ban.has_examples && narrows(ban, other, subject, is_call));
        let in_unknown_place = ban.within.iter().chain(&ban.outside).any(|place| is_call || !place.is_place());
        let doubted = |target: Target<'k>| {
            let words = narrowing.map(Subject::text).unwrap_or_default().to_owned();
            target.doubt_if(narrowing.is_some(), Doubt::Unexpressed(words)).doubt_if(in_unknown_place, Doubt::OnePlace)
        };
        targets.into_iter().map(doubted).collect()
    }

    fn topic(&self, ban: &Clause<'k>, subject: &Subject<'k>, topic: &'k Topic) -> Vec<Target<'k>> {
        let is_alone = ban.leftover.is_empty() && ban.subjects.len() == 1;
        match &topic.class {
            // "Library only (no tests)" describes a command.
            Class::Activity(_)
                if ban.is_terse()
                    && (ban.is_aside
                        || self.said.form == Form::Comment
                        || !ban.leftover.is_empty() && !self.has(&[Consent])) =>
            {
                Vec::new()
            }
            Class::Activity(activity) if topic.has_calls() => {
                let is_plain = is_alone && !ban.is(&[Contrast]) && !ban.is_terse() && !activity.routine;
                // "Never commit secrets" is about commits, and most of those are fine.
                let wants_consent = self.has(&[Consent]) && self.is_plain(ban) && ban.subjects.len() == 1;
                let is_the_deed = (is_plain || wants_consent) && ban.within.is_empty()
                    || activity.bannable && !topic.is(Trait::Ordinary);
                let role = if is_the_deed { Role::Violation } else { Role::Occasion };
                let target = Target { role, ..Target::violation("", Calls::Activity(topic)) };
                match activity.weighty || activity.bannable || activity.deliberate || is_plain {
                    true => vec![target.doubt_if(!activity.bannable, Doubt::NotEveryCall)],
                    false => Vec::new(),
                }
            }
            Class::Kind(kind) if kind.bannable => self.path(ban, subject),
            Class::Concept(concept) if !concept.idiom.is_empty() => self.content(ban, subject),
            Class::Tool(tool) if !tool.programs.is_empty() => {
                let all_programs =
                    ban.subjects.iter().all(|other| other.topic().is_some_and(|t| !t.programs().is_empty()));
                let is_plain = if ban.has_verb() { self.is_plain(ban) } else { ban.leftover.is_empty() };
                let is_sure = !tool.job.is_empty() || ban.has(Run);
                match is_plain && (is_sure || ban.has(Use) && all_programs) {
                    true => vec![
                        self.tool(topic)
                            .doubt_if(!is_sure && !ban.topics().any(Topic::is_package_manager), Doubt::OtherUses),
                    ],
                    false => Vec::new(),
                }
            }
            Class::Tool(_) if self.is_library(&topic.id) => self.content(ban, subject),
            _ => Vec::new(),
        }
    }

    fn command(&self, ban: &Clause, sentence: &Sentence, span: &str) -> Option<Target<'k>> {
        let command = Command::outermost(span)?;
        let tool = self.knowledge.tool_run_by(command.program());
        if let Some(manager) = tool.filter(|tool| command.words.len() == 1 && tool.is_package_manager()) {
            return Some(self.tool(manager));
        }
        // The passage's remedy is never what it bans.
        let (mut conditions, mut is_bare) = (Vec::new(), ban.has(Bare));
        for remedy in self.offered.iter().filter(|remedy| remedy.words.starts_with(&command.words)) {
            match (remedy.wrapper(), remedy.options().next()) {
                (Some(wrapper), _) => conditions.push(When::NotThrough(wrapper)),
                (None, Some(option)) => conditions.push(When::WithoutOption(option.clone())),
                (None, None) => is_bare |= remedy.words.len() > command.words.len(),
            }
        }
        if is_bare && !conditions.iter().any(|condition| matches!(condition, When::NotThrough(_))) {
            conditions.push(When::NoArguments);
        }
        let missing = sentence.iter().filter(|clause| clause.is(&[Without])).flat_map(|clause| &clause.subjects);
        conditions.extend(missing.filter_map(Subject::flag).map(|flag| When::WithoutOption(flag.into())));
        let wraps = Command::all(&format!("{span} x")).len() > 1;
        let (only_looks, is_wide) = (command.only_looks && !wraps, command.is_wide(&self.knowledge.facts));
        let target = Target::violation("", Calls::Command(command)).when(conditions);
        Some(target.doubt_if(only_looks, Doubt::ChangesNothing).doubt_if(is_wide, Doubt::OtherUses))
    }

    fn tool(&self, topic: &Topic) -> Target<'k> {
        let remedies = self.offered.iter().filter(|command| topic.programs().contains(&command.words[0]));
        let target = Target::violation("", Calls::Programs(topic.programs().to_vec())).when([When::NoInquiry]);
        target.when(remedies.filter_map(Command::wrapper).map(When::NotThrough))
    }

    fn path(&self, ban: &Clause<'k>, subject: &Subject<'k>) -> Vec<Target<'k>> {
        let written = subject.text();
        let (top, below) = written.split_once('/').unwrap_or((written, ""));
        // Every package of a monorepo has a `src/index.ts`, and the ban means one of them.
        let is_common = self.knowledge.facts.common_folders.iter().any(|folder| folder == top);
        let own = if is_common { Some(Files::Glob(written.into())) } else { files(subject) };
        let places = own.into_iter().chain(ban.within.iter().filter_map(files)).map(|place| When::In(vec![place]));
        let mut conditions: Vec<When> = places.chain(ban.outside.iter().filter_map(files).map(When::NotIn)).collect();
        if written.starts_with('.') && written.ends_with('*') {
            conditions.extend(self.knowledge.with(Trait::Template).map(Files::Of).map(When::NotIn));
        }
        let on = |kind| Target::violation("", Calls::Any(kind)).when(conditions.clone());
        let is_append_only = self.knowledge.topics().iter().any(|topic| {
            matches!(&topic.class, Class::Kind(kind) if kind.append_only)
                && written.to_lowercase().contains(topic.id.trim_end_matches("-files"))
        });
        let is_generated = ban.has(Generated) || self.said.clauses().any(|clause| clause.has(Generated));
        let edits =
            ban.has(Edit) || !ban.has_verb() && is_generated && ban.topics().all(|topic| topic.activity().is_none());
        let mut targets = match (edits, ban.has(Create)) {
            (true, false) if is_append_only => vec![on(Kind::Write).when([When::New(false)])],
            (true, _) => vec![on(Kind::Write)],
            (false, true) => vec![on(Kind::Write).when([When::New(true)])],
            (false, false) => Vec::new(),
        };
        let others = [(Read, Kind::Read), (Delete, Kind::Delete)].into_iter().filter(|(verb, _)| ban.has(*verb));
        targets.extend(others.map(|(_, kind)| on(kind)));
        let is_wide = is_common && below.is_empty() || written.contains(['<', '{']);
        let stages = ban.topics().any(|topic| topic.is(Trait::Stages));
        match subject {
            Subject::Path(path)
                if targets.is_empty() && (stages || ban.topics().any(|topic| topic.is(Trait::Leaks))) =>
            {
                vec![Target::violation("", Calls::Stage(path.clone())).doubt_if(!stages, Doubt::UnclearVerb)]
            }
            Subject::Path(_) if targets.is_empty() && self.is_plain(ban) && ban.is(&[Prohibition]) => {
                vec![on(Kind::Write).doubt_if(true, Doubt::UnclearVerb)]
            }
            _ => targets.into_iter().map(|target| target.doubt_if(is_wide, Doubt::NotEveryCall)).collect(),
        }
    }
}

/// Whether another subject of the ban narrows this one, rather than being one more banned thing.
fn narrows(ban: &Clause, other: &Subject, subject: &Subject, is_call: bool) -> bool {
    let is_path = subject.path().is_some();
    let is_peer = match other.topic().map(|topic| &topic.class) {
        Some(Class::Activity(_)) if is_path => ban.has(Edit) || ban.has(Read) || is_call,
        Some(Class::Activity(activity)) => is_call && (activity.bannable || subject.command().is_some()),
        Some(Class::Tool(_)) => is_call || is_path || other.text().contains(subject.text()),
        Some(_) => !is_call || is_path,
        None if ban.is_list => true,
        None if is_path => other.path().is_some(),
        None => {
            is_call != matches!(other, Subject::Path(_) | Subject::Name(_) | Subject::Quote(_))
                || !is_call && other.command().is_some()
        }
    };
    // "Never push `--tags`" and "never force push" are not about every push.
    let carries = other.flag().is_some() || other.text().split('-').any(|part| part == subject.text());
    other != subject && (!is_peer || is_call && subject.topic().is_some() && carries)
}
