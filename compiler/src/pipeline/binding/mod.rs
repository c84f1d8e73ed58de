//! The fourth pass: binds what a passage says to triggers and strengths.

mod bans;
mod broad;
mod content;
mod duties;
mod force;
mod implied;
mod mentions;
pub mod patterns;
mod scope;
mod usage;
mod violations;

pub use broad::ANY_EDIT;
#[cfg(test)]
pub use content::idiom;

use force::Force;
use patterns::Command;

use crate::knowledge::{Knowledge, Meaning::*, Topic};
use crate::pipeline::passages::{Form, is_shell};
use crate::pipeline::sources::Source;
use crate::pipeline::statements::{Clause, Statements, Subject};
use nunchi_runtime::lockfile::{Kind, Need, Strength, Trigger};

/// Exact triggers of one strength, for one reason.
#[derive(Clone, Default)]
pub struct Draft {
    pub ground: Ground,
    pub strength: Strength,
    /// What the rule is named after.
    pub subject: String,
    pub why: String,
    /// Why a prohibition is no block.
    pub doubt: String,
    pub triggers: Vec<Trigger>,
    pub needs: Vec<Need>,
}

/// What kind of statement a draft comes from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ground {
    /// Its triggers are meant to catch a violation.
    Ban,
    Timed,
    Activity,
    /// It names a command, path or tool that the agent may never reach unless it is told.
    #[default]
    Mention,
}

impl Draft {
    pub fn new(ground: Ground, strength: Strength, subject: &str, why: String, triggers: Vec<Trigger>) -> Self {
        Self { ground, strength, subject: subject.to_owned(), why, triggers, ..Self::default() }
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

struct Binder<'a, 'k> {
    said: &'a Statements<'k>,
    source: &'a Source,
    knowledge: &'k Knowledge,
    force: Force,
    /// The commands that the passage tells the agent to run, as written and as parsed.
    recommended: Vec<String>,
    offered: Vec<Command>,
}

pub fn bind<'k>(said: &Statements<'k>, source: &Source, knowledge: &'k Knowledge) -> Binding {
    let recommended = recommended(said, knowledge);
    let offered = recommended.iter().filter_map(|span| Command::innermost(span)).collect();
    let mut binder = Binder { said, source, knowledge, force: force::of(said, source), recommended, offered };
    let in_topical_document = !said.document.is_empty() || binder.document_files().is_some();
    if in_topical_document && binder.force < Force::Implied {
        binder.force = Force::Implied;
    }
    let has = |role| said.clauses().any(|clause| clause.is(&[role]));
    let demand = said.clauses().find(|clause| clause.is(&[Prohibition, Obligation]) && !clause.is_aside);
    let mut binding = Binding {
        recommended: binder.recommended.clone(),
        demand: demand.map(|clause| clause.cue.to_lowercase()),
        wants_consent: has(Consent) && has(Prohibition),
        ..Binding::default()
    };
    let bans = binder.bans();
    if binder.is_conduct() && bans.is_empty() {
        return Binding { rest: Rest::Conduct, ..binding };
    }
    let mut exact = binder.without();
    let mut add = |drafts: Vec<Draft>| {
        let known = exact.len();
        for draft in drafts {
            let is_new = !exact[..known].iter().any(|earlier| earlier.subject == draft.subject);
            exact.extend(is_new.then_some(draft));
        }
    };
    add(bans);
    if binder.force >= Force::Implied || said.form == Form::Comment {
        add(binder.timed());
    }
    // A short passage that names the violating call itself, or is checked, has no more to say at other calls.
    let is_closed = |draft: &Draft| {
        let on_calls = draft.triggers.iter().all(|trigger| trigger.on != Kind::Write && trigger.text.is_empty());
        draft.ground == Ground::Ban && (on_calls || draft.strength == Strength::Block) || !draft.needs.is_empty()
    };
    let says_more = |clause: &Clause| {
        let has_kin = |topic: &Topic| topic.activity().is_some_and(|activity| !activity.also.is_empty());
        clause.is_directive() && clause.topics().any(|topic| topic.is_weighty() || has_kin(topic))
    };
    let is_settled = !exact.is_empty()
        && exact.iter().all(is_closed)
        && said.sentences.len() <= 2
        && (exact.iter().any(|draft| draft.strength == Strength::Block || !draft.needs.is_empty())
            || said.leftover_words() <= 2)
        && !said.clauses().any(says_more)
        && !in_topical_document;
    if binder.force >= Force::Implied && said.form != Form::Comment {
        let general = match is_settled {
            true => Vec::new(),
            false => [
                binder.activities(),
                binder.gates(),
                binder.commands(),
                binder.alternatives(),
                binder.paths(),
                binder.tools(),
            ]
            .concat(),
        };
        let looser = binder.forms().into_iter().chain(general);
        let looser: Vec<Draft> =
            looser.filter(|draft| !exact.iter().any(|known| known.subject == draft.subject)).collect();
        exact.extend(looser);
    }
    let is_timed_comment = said.form == Form::Comment
        && [After, Obligation, Advice, Prohibition, Discouragement, Contrast].into_iter().any(has);
    if !is_settled && (binder.force > Force::None && said.form != Form::Comment || is_timed_comment) {
        let broad = binder.broad(!exact.is_empty());
        (binding.broad, binding.evidence) = (broad.triggers, broad.evidence);
        binding.slimmed = broad.is_about_code.then_some(Strength::Inject);
    }
    // Several rules are often about committing, but only one about each check.
    for draft in exact.iter_mut().filter(|draft| draft.needs.len() == 1) {
        draft.subject = format!("{} {}", draft.subject, draft.needs[0].name.trim_start_matches("a "));
    }
    binding.exact = exact;
    binder.settle(&mut binding, in_topical_document);
    binding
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
                Force::Implied | Force::Note | Force::None => Rest::Description,
            };
            return;
        }
        // "Use `make ci`" must be known before the agent thinks of it; a ban or a timed duty can wait for its call.
        let awaits_call = |draft: &Draft| draft.ground != Ground::Mention;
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

fn recommended(said: &Statements, knowledge: &Knowledge) -> Vec<String> {
    let has_ban = said.clauses().any(Clause::is_negative);
    let is_offered = |clause: &&Clause| {
        let is_listed = clause.leftover.is_empty() && !has_ban;
        !clause.is_negative()
            && !clause.is(&[Reason, Condition, Before, After])
            && (clause.is_directive() || is_listed || (clause.has(Use) || clause.has(Run)) && clause.leftover.len() < 2)
    };
    let spelled = |subject: &Subject| match subject {
        Subject::Command(span) => Some(span.clone()),
        _ => None,
    };
    let spans = said.clauses().filter(is_offered).flat_map(|clause| &clause.subjects).filter_map(spelled);
    let scripts = said
        .samples
        .iter()
        .filter(|sample| !sample.is_bad && is_shell(&sample.language) && !(has_ban && said.sentences.len() == 1));
    let lines = scripts.flat_map(|sample| sample.text.lines()).map(|line| line.trim().trim_start_matches("$ "));
    let is_command = |line: &&str| knowledge.is_program(line.split(' ').next().unwrap_or_default());
    spans.chain(lines.filter(is_command).map(str::to_owned)).collect()
}
