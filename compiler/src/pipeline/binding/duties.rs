//! What is to be done at, before or after an action.

use super::patterns::{self, Command};
use super::{Binder, Draft, Force, Ground};
use crate::knowledge::{Meaning::*, Topic};

use crate::pipeline::statements::{Clause, Subject};
use nunchi_runtime::lockfile::{Kind, Need, Strength, Trigger};

impl<'a, 'k> Binder<'a, 'k> {
    /// Rules timed by an event: "before committing", "after changing `schema.sql`", "when you run `x`".
    pub(super) fn timed(&self) -> Vec<Draft> {
        let is_timing = |clause: &&Clause| clause.is(&[Before, After, Condition]);
        let from_labels = self
            .said
            .labels
            .iter()
            .rev()
            .take(3)
            .flat_map(|label| label.clauses())
            .filter(is_timing)
            .map(|clause| (clause, None));
        let own = self
            .said
            .sentences
            .iter()
            .flat_map(|sentence| sentence.iter().filter(is_timing).map(move |clause| (clause, Some(sentence))));
        let mut drafts = Vec::new();
        for (event, sentence) in own.chain(from_labels) {
            let main: Vec<&Clause> =
                sentence.map_or_else(|| self.said.clauses().collect(), |sentence| sentence.iter().collect());
            let needs = if event.is(&[Before]) { self.needs(&main, event) } else { Vec::new() };
            drafts.extend(self.unknown_event(event));
            for subject in event.named() {
                let Some((strength, triggers)) = self.moment(event, subject, !needs.is_empty()) else { continue };
                let why = format!("timed ({}), {}", event.cue.to_lowercase(), subject.text());
                let checks_runs = needs.iter().any(|need| need.by.as_ref().is_some_and(|by| by.on == Kind::Command));
                // A run cannot be demanded before an edit: the edit itself would outdate it.
                let applies = strength > Strength::Inject
                    && !(checks_runs && triggers.iter().any(|trigger| trigger.on == Kind::Write));
                drafts.push(Draft {
                    needs: if applies { needs.clone() } else { Vec::new() },
                    ..Draft::new(Ground::Timed, strength, subject.text(), why, triggers)
                });
            }
        }
        drafts
    }

    /// "Before rebuilding" names no known activity, but a command that does it will have the word in it.
    fn unknown_event(&self, event: &Clause) -> Option<Draft> {
        let word = event
            .leftover
            .first()
            .filter(|_| event.is(&[Before]) && event.leftover.len() < 3 && self.force == Force::Firm)?;
        let stem = word
            .strip_suffix("ing")
            .filter(|stem| stem.len() > 4 && stem.bytes().all(|byte| byte.is_ascii_lowercase()))?;
        let trigger = Trigger { line: format!(r"^(\S+ )?(run )?[a-z-]*\b{stem}").into(), ..Trigger::on(Kind::Command) };
        let why = format!("timed ({}), {word}", event.cue.to_lowercase());
        Some(Draft::new(Ground::Mention, Strength::RequireRead, stem, why, vec![trigger]))
    }

    fn moment(&self, event: &Clause, subject: &Subject<'k>, is_checked: bool) -> Option<(Strength, Vec<Trigger>)> {
        let is_before = event.is(&[Before]);
        let stops = |stops: bool| if stops && !event.is(&[After]) { Strength::RequireRead } else { Strength::Inject };
        let write = |files: String| vec![Trigger { path: files.into(), ..Trigger::on(Kind::Write) }];
        Some(match subject {
            Subject::Command(span) => (
                stops(is_before || self.force == Force::Firm && event.leftover.len() < 2),
                vec![Command::innermost(span).filter(|c| !c.only_looks)?.trigger(&self.knowledge.facts)],
            ),
            Subject::Assignment(text) => {
                let prefix = patterns::escape(text.split('=').next()?);
                (
                    stops(self.force == Force::Firm),
                    vec![Trigger { prefix: prefix.into(), ..Trigger::on(Kind::Command) }],
                )
            }
            Subject::Path(_) if !event.has(Read) => (stops(is_before && is_checked), write(self.files(subject)?)),
            Subject::Topic(topic) if topic.id == "finish" => {
                // An extra turn is dear, so only a real duty gets one.
                let is_duty =
                    self.said.clauses().any(|clause| clause.is_directive() || clause.is(&[Prohibition])) || is_checked;
                (is_before && is_duty).then(|| (Strength::RequireRead, vec![Trigger::on(Kind::Finish)]))?
            }
            Subject::Topic(topic)
                if topic.files().is_some()
                    && is_before
                    && is_checked
                    && (event.has(Edit) || event.has(Create) || event.has(Use)) =>
            {
                (Strength::RequireRead, write(topic.files()?))
            }
            Subject::Topic(topic) => {
                let activity = topic
                    .activity()
                    .filter(|activity| !activity.routine && (activity.weighty || is_before || !activity.check))?;
                let triggers: Vec<Trigger> = activity.exact_triggers().collect();
                (!triggers.is_empty()).then(|| {
                    (
                        stops(
                            activity.weighty
                                || is_checked
                                || activity.deliberate && event.leftover.len() < 2
                                || is_before && !activity.check,
                        ),
                        triggers,
                    )
                })?
            }
            _ => return None,
        })
    }

    /// What must have been run or read first, if that is all that the passage asks and it asks it always.
    fn needs(&self, clauses: &[&Clause<'k>], event: &Clause) -> Vec<Need> {
        let facts = &self.knowledge.facts;
        let hedges = |clause: &Clause| {
            !std::ptr::eq(clause, event) && clause.is(&[Condition, Exception, Consent, Permission, After, Advice])
        };
        let mentions_event = |clause: &&Clause| !clause.is_circumstance() && clause.topics().any(Topic::is_weighty);
        if self.said.clauses().any(hedges) || self.said.clauses().any(|clause| mentions_event(&clause)) {
            return Vec::new();
        }
        let mut needs: Vec<Need> = Vec::new();
        let mut add = |name: String, by: Trigger| {
            needs.extend((!needs.iter().any(|need| need.name == name)).then_some(Need { name, by: Some(by) }))
        };
        let asked =
            clauses.iter().filter(|clause| !clause.is_circumstance() && !clause.is_negative() && !clause.is(&[Reason]));
        let lines = self.said.samples.iter().filter(|sample| {
            crate::pipeline::passages::is_shell(&sample.language) && !sample.is_bad && sample.text.lines().count() < 6
        });
        let mut commands: Vec<&str> =
            lines.flat_map(|sample| sample.text.lines()).filter(|line| !line.trim().starts_with('#')).collect();
        let mut checks = Vec::new();
        for clause in asked {
            for subject in &clause.subjects {
                match subject {
                    Subject::Command(span) => commands.push(span),
                    Subject::Path(path) if clause.has(Read) && !path.ends_with('/') && !path.contains('*') => {
                        add(
                            format!("`{path}`"),
                            Trigger { path: patterns::path(path).into(), ..Trigger::on(Kind::Read) },
                        );
                    }
                    Subject::Topic(topic) if clause.has(Run) || clause.leftover.len() < 2 => {
                        checks.extend(self.knowledge.topic(if topic.id == "tests" && clause.has(Run) {
                            "test"
                        } else {
                            &topic.id
                        }));
                    }
                    _ => {}
                }
            }
        }
        let commands: Vec<Command> =
            commands.iter().flat_map(|span| span.split("&&")).filter_map(Command::innermost).collect();
        if commands.iter().any(|command| command.only_looks) || commands.len() > 6 {
            return Vec::new();
        }
        for command in &commands {
            add(format!("`{}`", command.base(facts).words.join(" ")), command.base(facts).trigger(facts));
        }
        for (topic, activity) in checks
            .iter()
            .filter_map(|topic| Some((topic, topic.activity()?)))
            .filter(|(_, activity)| activity.check && commands.is_empty())
        {
            let lines =
                activity.exact_triggers().filter_map(|trigger| trigger.line.0.first().cloned()).collect::<Vec<_>>();
            add(
                format!("a {} command", topic.id),
                Trigger { line: lines.join("|").into(), ..Trigger::on(Kind::Command) },
            );
        }
        needs
    }

    /// "Never commit without running the tests" is a duty, and is checked like one.
    pub(super) fn without(&self) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for sentence in &self.said.sentences {
            let Some(ban) = sentence.iter().find(|clause| clause.is(&[Prohibition])) else { continue };
            let missing = sentence.iter().filter(|clause| clause.is(&[Without]));
            let missing: Vec<Clause> = missing.map(|clause| Clause { role: None, ..clause.clone() }).collect();
            // "Never finish with a failing build" names the check in the ban itself.
            let is_finish = ban.topics().any(|topic| topic.id == "finish");
            let own = Clause { role: None, marks: vec![Run], ..ban.clone() };
            let asked: Vec<&Clause> =
                if missing.is_empty() && is_finish { vec![&own] } else { missing.iter().collect() };
            let needs = self.needs(&asked, ban);
            for topic in ban.topics() {
                let triggers = match topic.activity() {
                    _ if topic.id == "finish" => vec![Trigger::on(Kind::Finish)],
                    Some(activity) if activity.weighty && !needs.is_empty() => activity.exact_triggers().collect(),
                    _ => continue,
                };
                let why = format!("duty ({}), {}", ban.cue.to_lowercase(), topic.id);
                drafts.push(Draft {
                    needs: needs.clone(),
                    ..Draft::new(Ground::Timed, Strength::RequireRead, &topic.id, why, triggers)
                });
            }
        }
        drafts
    }
}
