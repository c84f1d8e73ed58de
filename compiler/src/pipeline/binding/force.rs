//! How surely a passage is a rule.

use crate::knowledge::Meaning::*;
use crate::pipeline::passages::{Form, is_shell};
use crate::pipeline::sources::Source;
use crate::pipeline::statements::{Clause, Statements, Subject};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Force {
    /// A description, a feature list or a catalogue of commands.
    None,
    /// A description of one file, worth having when that file is written.
    Note,
    /// No cue, but it stands where rules stand.
    Implied,
    Firm,
}

pub(super) fn of(said: &Statements, source: &Source) -> Force {
    let is_command = |subject: &Subject| {
        matches!(subject, Subject::Command(_))
            || subject.topic().is_some_and(|topic| topic.activity().is_some_and(|a| !a.spellings.is_empty()))
    };
    let named = || said.clauses().flat_map(Clause::named);
    let has_mood = said.clauses().any(|clause| {
        (!clause.is_aside || clause.has_verb())
            && clause.is(&[Prohibition, Discouragement, Obligation, Advice, Contrast, Before, After])
    });
    let is_label = |clause: &&Clause| clause.leftover.is_empty() && !clause.has_verb() && clause.role.is_none();
    let lists_command = said.form != Form::Paragraph
        && said
            .clauses()
            .take(2)
            .filter(is_label)
            .any(|clause| clause.subjects.iter().any(|subject| matches!(subject, Subject::Command(_))))
        && said.leftover_words() < 10;
    let shows_commands = said.samples.iter().any(|sample| is_shell(&sample.language))
        && said.clauses().all(|clause| clause.leftover.len() < 6)
        && !named().any(is_command);
    let led_by_rule = said.labels.last().is_some_and(|label| {
        label.polarity.is_some() || label.clauses().any(|clause| clause.is(&[Obligation, Prohibition, Before, After]))
    });
    let names_code = named().any(|subject| matches!(subject, Subject::Name(_) | Subject::McpTool(_)))
        || said.samples.iter().any(|sample| !is_shell(&sample.language));
    let names_path = named().any(|subject| matches!(subject, Subject::Path(_)));
    let is_listed = !matches!(said.form, Form::Paragraph | Form::LeadIn);
    let in_topical_section =
        said.labels.iter().flat_map(|label| label.clauses()).flat_map(Clause::topics).next().is_some();
    let is_firm = said.clauses().any(|clause| {
        clause.is_directive() || clause.is(&[Prohibition, Discouragement]) && (!clause.is_aside || clause.has_verb())
    });
    let is_file_note = names_path && is_listed && said.clauses().next().is_some_and(|first| first.leftover.is_empty());
    let has_details = said.leftover_words() > 5;
    let only_introduces =
        said.form == Form::LeadIn && !(has_details || names_path || names_code || named().any(is_command));
    let is_catalogue = (lists_command || shows_commands) && !led_by_rule;
    let is_reference = (said.section_is() == Some(Reference) || is_file_note) && !names_code;
    let is_specific = names_path
        || has_details && named().any(is_command)
        || in_topical_section && is_listed
        || said.form == Form::Item && has_details;
    let explains_topic = in_topical_section && has_details && named().next().is_some();
    if (only_introduces || is_catalogue) && !has_mood {
        Force::None
    } else if is_firm || led_by_rule {
        Force::Firm
    } else if said.section_is() == Some(Rules) || has_mood || source.name.contains("/rules/") {
        Force::Implied
    } else if is_reference {
        if names_path && has_details { Force::Note } else { Force::None }
    } else if names_code || explains_topic || (!said.labels.is_empty() && is_specific) {
        Force::Implied
    } else {
        Force::None
    }
}
