//! Takes each document through the passes that need no other: passages, statements, bindings, rules.

use crate::diagnostic::Mistake;
use crate::knowledge::Knowledge;
use crate::pipeline::binding::{self, Binding, Rest};
use crate::pipeline::corrections::directive::{self, Directive};
use crate::pipeline::corrections::{Correction, legacy};
use crate::pipeline::passages::{self, Form, Passage};
use crate::pipeline::rules::conflicts::Recommendation;
use crate::pipeline::rules::{self, Placed};
use crate::pipeline::sources::Source;
use crate::pipeline::statements;
use anyhow::Result;
use nunchi_runtime::lockfile::{Rule, Strength, Trigger};
use std::collections::HashMap;
use std::ops::Range;

/// What became of one passage.
pub struct Fate {
    pub source: String,
    pub lines: Range<usize>,
    pub text: String,
    /// Why it is no rule, if it is none.
    pub rest: Option<Rest>,
    /// Whether it is a ban or an obligation that got no trigger of its own.
    pub is_unbound: bool,
    /// The document in which the same passage came first.
    pub repeats: Option<String>,
}

/// What the documents so far have yielded.
#[derive(Default)]
pub(super) struct Harvest {
    pub rules: Vec<Placed>,
    pub fates: Vec<Fate>,
    pub recommended: Vec<Recommendation>,
    pub warnings: Vec<String>,
    /// Each passage by its folder and text.
    seen: HashMap<(String, String), Vec<Sighting>>,
}

struct Sighting {
    source: String,
    inferred: Vec<Trigger>,
    made: Vec<(Strength, Vec<Trigger>)>,
}

impl Harvest {
    pub fn add(&mut self, source: &Source, knowledge: &Knowledge) -> Result<()> {
        if legacy::is_legacy(source) {
            let rule = legacy::rule(source, knowledge, &mut self.warnings)?;
            self.rules.extend(rule.map(|rule| Placed { rule, is_corrected: true, ..Placed::default() }));
            return Ok(());
        }
        let passages = passages::cut(&source.document);
        let directives = directive::read(source, &passages, knowledge)?;
        let mut corrections: Vec<Vec<&Correction>> = vec![Vec::new(); passages.len()];
        for directive in &directives {
            directive.passages.iter().for_each(|at| corrections[*at].push(&directive.correction));
        }
        let mut outcomes = Vec::new();
        for ((passage, said), own) in
            passages.iter().zip(statements::read(source, &passages, knowledge)).zip(corrections)
        {
            outcomes.push(self.add_passage(source, passage, binding::bind(&said, source, knowledge), &own, knowledge));
        }
        directives.iter().try_for_each(|directive| self.check(directive, &outcomes, source, knowledge))
    }

    /// Gives back the rules of a passage that has directives, for those to be checked against.
    fn add_passage(
        &mut self,
        source: &Source,
        passage: &Passage,
        mut binding: Binding,
        corrections: &[&Correction],
        knowledge: &Knowledge,
    ) -> Result<Vec<Rule>, Rest> {
        let lines = passage.lines();
        for command in std::mem::take(&mut binding.recommended) {
            let (source, under) = (source.name.clone(), source.under.clone());
            self.recommended.push(Recommendation { command, source, line: lines.start, under });
        }
        // A comment in a code block goes wherever a directive sends the whole block.
        let redirects = |own: &&Correction| own.pin || !own.own_triggers(&knowledge.facts, "").is_empty();
        if passage.form == Form::Comment && corrections.iter().any(redirects) {
            return Ok(Vec::new());
        }
        let is_vague = binding.exact.is_empty() && binding.evidence.iter().all(|what| what == binding::ANY_EDIT);
        let is_unbound = binding.demand.is_some()
            && is_vague
            && corrections.is_empty()
            && binding.rest != Rest::Conduct
            && passage.form != Form::LeadIn;
        let inferred = binding.exact.iter().flat_map(|draft| &draft.triggers).chain(&binding.broad).cloned().collect();
        let made = rules::of_passage(source, passage, binding, corrections, knowledge);
        let rules = || made.iter().flatten().map(|placed| &placed.rule);
        let sighting = Sighting {
            source: source.name.clone(),
            inferred,
            made: rules().map(|rule| (rule.strength, rule.triggers.clone())).collect(),
        };
        let repeats = self.first_sighting(source, passage, sighting, corrections.is_empty()).filter(|_| made.is_ok());
        let rest = made.as_ref().err().copied();
        let governed = rules().filter(|_| !corrections.is_empty()).cloned().collect();
        self.rules.extend(made.into_iter().flatten().filter(|_| repeats.is_none()));
        if passage.form != Form::Comment || rest.is_none() {
            let (source, text) = (source.name.clone(), source.document.text(lines.clone()));
            self.fates.push(Fate { source, lines, text, rest, is_unbound: is_unbound && repeats.is_none(), repeats });
        }
        rest.map_or(Ok(governed), Err)
    }

    /// A copy in another document follows the first, so that one comment corrects both.
    fn first_sighting(&mut self, source: &Source, passage: &Passage, this: Sighting, is_plain: bool) -> Option<String> {
        let text = passage.runs.iter().map(|run| source.document.text(run.clone())).collect();
        let earlier = self.seen.entry((source.under.clone(), text)).or_default();
        let is_copy = |first: &Sighting| is_plain && first.source != this.source && first.inferred == this.inferred;
        let first = earlier.iter().find(|first| first.made == this.made || is_copy(first));
        let first = first.map(|first| first.source.clone());
        earlier.extend(first.is_none().then_some(this));
        first
    }

    /// A directive that achieves nothing is never passed over in silence.
    fn check(
        &mut self,
        directive: &Directive,
        outcomes: &[Result<Vec<Rule>, Rest>],
        source: &Source,
        knowledge: &Knowledge,
    ) -> Result<()> {
        let report = |mistake| source.file().error_on_line(directive.line, mistake);
        let own = || directive.passages.iter().map(|at| &outcomes[*at]);
        if own().all(|outcome| matches!(outcome, Err(Rest::SwitchedOff | Rest::KeptOn))) {
            return Ok(());
        }
        let rules: Vec<&Rule> = own().flatten().flatten().collect();
        let has_exact = rules.iter().flat_map(|rule| &rule.triggers).any(Trigger::is_exact);
        if directive.correction.strength > Some(Strength::RequireRead) && !has_exact {
            let help = "say what to stop, as in `command=\"git push\"`, or with `path=` or `text=`";
            return Err(report(Mistake::new("", "this passage has no exact trigger to give that strength", help)));
        }
        if rules.is_empty() && !directive.correction.silences() {
            self.warnings.push(format!(
                "{}:{}: this directive does nothing, as its passage has no trigger; name one with `command=` or `path=`",
                source.name,
                directive.line + 1
            ));
        }
        rules::check_examples(&directive.correction, &rules, knowledge).map_err(report)
    }
}
