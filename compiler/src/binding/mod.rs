//! The fourth pass: binds what a passage says to triggers and strengths.

mod bans;
mod broad;
mod duties;
pub mod patterns;
mod scope;

use crate::knowledge::{Concept, Knowledge, Meaning::*, Topic};
use crate::passages::{Form, is_shell};
use crate::sources::Source;
use crate::statements::{Clause, Statements, Subject};
use nunchi_runtime::lockfile::{Kind, Need, Strength, Trigger};

/// Exact triggers of one strength, for one reason.
#[derive(Clone, Default)]
pub struct Draft {
    pub strength: Strength,
    /// What the rule is named after.
    pub subject: String,
    pub why: String,
    /// Why a prohibition is no block.
    pub doubt: String,
    pub triggers: Vec<Trigger>,
    pub needs: Vec<Need>,
}

impl Draft {
    pub fn new(strength: Strength, subject: &str, why: String, triggers: Vec<Trigger>) -> Self {
        Self { strength, subject: subject.to_owned(), why, triggers, ..Self::default() }
    }
}

/// All that inference makes of one passage.
#[derive(Default)]
pub struct Binding {
    pub exact: Vec<Draft>,
    pub broad: Vec<Trigger>,
    /// What the broad triggers come from, most telling first.
    pub evidence: Vec<String>,
    /// The strength that the passage takes if its document is slimmed; none if it must stay.
    pub slimmed: Option<Strength>,
    /// Why there is no trigger, if there is none.
    pub rest: Rest,
    /// The cue that makes it a ban or an obligation.
    pub demand: Option<String>,
    /// Whether it bans something "unless asked".
    pub wants_consent: bool,
    /// The commands that it tells the agent to run.
    pub recommended: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rest {
    #[default]
    Description,
    Conduct,
    NoAction,
    Procedure,
    SwitchedOff,
    KeptOn,
}

/// How surely a passage is a rule.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Force {
    /// A description, a feature list or a catalogue of commands.
    None,
    /// No cue, but it stands where rules stand.
    Implied,
    Firm,
}

struct Binder<'a, 'k> {
    said: &'a Statements<'k>,
    source: &'a Source,
    knowledge: &'k Knowledge,
    force: Force,
}

pub fn idiom(concept: &Concept) -> Trigger {
    let write = Trigger::on(Kind::Write);
    match concept.in_comments {
        true => Trigger { text: concept.idiom.as_str().into(), ..write },
        false => Trigger { code: concept.idiom.as_str().into(), ..write },
    }
}

pub fn bind<'k>(said: &Statements<'k>, source: &Source, knowledge: &'k Knowledge) -> Binding {
    let binder = Binder { said, source, knowledge, force: force(said, source) };
    let demands = |clause: &&Clause| clause.is(&[Prohibition, Obligation]);
    let mut binding = Binding {
        recommended: binder.recommended(),
        demand: said.clauses().find(demands).map(|clause| clause.cue.to_lowercase()),
        wants_consent: said.clauses().any(|clause| clause.is(&[Consent]))
            && said.clauses().any(|clause| clause.is(&[Prohibition])),
        ..Binding::default()
    };
    let bans = binder.bans();
    let in_topical_document = !said.document.is_empty() || binder.document_files().is_some();
    if binder.is_conduct() && bans.is_empty() {
        return Binding { rest: Rest::Conduct, ..binding };
    }
    let is_rule = binder.force > Force::None || in_topical_document;
    let mut precise = binder.without();
    precise.extend(
        bans.into_iter().filter(|ban| !precise.iter().any(|duty| duty.subject == ban.subject)).collect::<Vec<_>>(),
    );
    if is_rule
        || said.form == Form::Comment
        || said.labels.iter().flat_map(|label| label.clauses()).any(|clause| clause.is(&[Before]))
    {
        precise.extend(binder.timed());
    }
    if is_rule && said.form != Form::Comment {
        // A passage that names the violation itself has no more to say at every call of its section's kind.
        let is_settled = !precise.is_empty()
            && said.sentences.len() <= 2
            && !in_topical_document
            && precise
                .iter()
                .all(|draft| draft.triggers.iter().all(|t| t.on != Kind::Write) && !draft.why.contains("path"));
        let general = if is_settled { Vec::new() } else { binder.activities() };
        let looser = binder.forms().into_iter().chain(general).chain(binder.paths());
        let looser: Vec<Draft> =
            looser.filter(|draft| !precise.iter().any(|known| known.subject == draft.subject)).collect();
        let only_bans_calls =
            is_settled && precise.iter().all(|draft| !draft.why.starts_with("timed") || !draft.needs.is_empty());
        precise.extend(looser);
        if !only_bans_calls {
            let broad = binder.broad(!precise.is_empty());
            (binding.broad, binding.evidence) = (broad.triggers, broad.evidence);
            binding.slimmed = broad.is_about_code.then_some(Strength::Inject);
        }
    }
    binding.exact = precise;
    binder.settle(&mut binding, in_topical_document);
    binding
}

fn force(said: &Statements, source: &Source) -> Force {
    let is_firm = |clause: &Clause| clause.is_directive() || clause.is(&[Prohibition, Discouragement]);
    let opens_with = |test: fn(&Subject) -> bool| {
        said.clauses().next().is_some_and(|first| {
            first.role.is_none() && first.leftover.is_empty() && !first.has_verb() && first.subjects.iter().any(test)
        })
    };
    let is_command = |subject: &Subject| matches!(subject, Subject::Command(_));
    let has_mood =
        said.clauses().any(|clause| clause.is(&[Prohibition, Discouragement, Obligation, Advice, Contrast, Before]));
    let section = said.section_is();
    let lists_commands = said.clauses().any(|clause| clause.subjects.iter().any(is_command))
        && said.clauses().count() <= 3
        && said.form != Form::Paragraph
        && said
            .clauses()
            .find(|clause| clause.subjects.iter().any(is_command))
            .is_some_and(|clause| clause.leftover.is_empty() && !clause.has_verb());
    let only_shows_commands = said.samples.iter().any(|sample| is_shell(&sample.language))
        && said.clauses().all(|clause| clause.leftover.len() < 6);
    let is_entry = opens_with(is_command) || lists_commands || only_shows_commands;
    let led_by_rule = said.labels.last().is_some_and(|label| {
        label.polarity.is_some() || label.clauses().any(|clause| clause.is(&[Obligation, Prohibition, Before]))
    });
    let names_code =
        said.clauses().flat_map(Clause::named).any(|subject| matches!(subject, Subject::Name(_) | Subject::Path(_)));
    let is_listed = !matches!(said.form, Form::Paragraph | Form::LeadIn);
    let in_topical_section =
        said.labels.iter().flat_map(|label| label.clauses()).flat_map(Clause::topics).next().is_some();
    if said.form == Form::LeadIn && !has_mood || is_entry && !has_mood && !led_by_rule {
        Force::None
    } else if said.clauses().any(is_firm) || led_by_rule {
        Force::Firm
    } else if section == Some(Rules) || has_mood || source.name.contains("/rules/") {
        Force::Implied
    } else if section == Some(Reference) && !(in_topical_section && names_code) || said.labels.is_empty() && !is_listed
    {
        Force::None
    } else if (is_listed && (names_code || in_topical_section))
        || (in_topical_section && (names_code || !said.samples.is_empty()))
    {
        Force::Implied
    } else {
        Force::None
    }
}

impl Binder<'_, '_> {
    /// How the agent talks to the person has no action to wait for.
    fn is_conduct(&self) -> bool {
        let is_conduct = |topic: &Topic| topic.id == "conduct";
        let own: Vec<&Topic> = self.said.clauses().flat_map(Clause::topics).collect();
        let names_action = own.iter().any(|topic| topic.is_weighty())
            || self
                .said
                .clauses()
                .flat_map(Clause::named)
                .any(|subject| subject.topic().is_none() && !matches!(subject, Subject::Quote(_)));
        let in_section =
            self.said.labels.last().is_some_and(|label| label.clauses().flat_map(Clause::topics).any(is_conduct));
        !names_action && (own.iter().any(|topic| is_conduct(topic)) || in_section && own.is_empty())
    }

    fn recommended(&self) -> Vec<String> {
        let has_ban = self.said.clauses().any(Clause::is_negative);
        let is_offered = |clause: &&Clause| {
            !clause.is_negative()
                && !clause.is(&[Reason, Condition, Before, After])
                && (clause.is_directive()
                    || clause.has(Use)
                    || clause.has(Run)
                    || (clause.leftover.is_empty() && !has_ban))
        };
        let spelled = |subject: &Subject| match subject {
            Subject::Command(span) => Some(span.clone()),
            _ => None,
        };
        let spans = self.said.clauses().filter(is_offered).flat_map(|clause| &clause.subjects).filter_map(spelled);
        let scripts = self.said.samples.iter().filter(|sample| {
            !sample.is_bad && is_shell(&sample.language) && !(has_ban && self.said.sentences.len() == 1)
        });
        let lines = scripts.flat_map(|sample| sample.text.lines()).map(|line| line.trim().trim_start_matches("$ "));
        let is_command = |line: &&str| self.knowledge.is_program(line.split(' ').next().unwrap_or_default());
        spans.chain(lines.filter(is_command).map(str::to_owned)).collect()
    }

    /// Decides whether the triggers are sure, and what a passage without any is.
    fn settle(&self, binding: &mut Binding, in_topical_document: bool) {
        let triggers = || binding.exact.iter().flat_map(|draft| &draft.triggers);
        if triggers().next().is_none() && binding.broad.is_empty() {
            binding.rest = match self.force {
                _ if self.said.form == Form::Step
                    || self.said.section_is() == Some(Procedure) && !self.said.samples.is_empty() =>
                {
                    Rest::Procedure
                }
                Force::Firm => Rest::NoAction,
                Force::Implied | Force::None => Rest::Description,
            };
            return;
        }
        // "Use `make ci`" must be known before the agent thinks of it; a ban or a timed duty can wait for its call.
        let awaits_call = |draft: &Draft| {
            !draft.why.starts_with("names path")
                && !draft.why.starts_with("names tool")
                && !draft.why.starts_with("a form")
        };
        let is_sure = in_topical_document
            || binding.slimmed.is_some()
            || (binding.exact.iter().any(awaits_call) && self.said.sentences.len() <= 3);
        let is_demand = binding.demand.is_some()
            || self.said.clauses().any(|clause| clause.has(Imperative) && clause.role.is_none());
        let strength = if is_demand { Strength::RequireRead } else { Strength::Inject };
        binding.slimmed =
            (is_sure && triggers().all(|trigger| trigger.on != Kind::Finish) && self.said.form != Form::Comment)
                .then_some(strength);
    }
}
