//! A block that catches what the documents recommend is wrong by construction.

use super::{Placed, Probe, command_actions};
use anyhow::Result;
use nunchi_runtime::lockfile::{Kind, Strength};
use std::collections::{BTreeMap, HashSet};

/// A command that some passage tells the agent to run.
pub struct Recommendation {
    pub command: String,
    pub source: String,
    pub line: usize,
    pub under: String,
}

/// The nearer document wins in its folder. Between equals the block steps down, and the person is told.
pub fn resolve(
    rules: &mut [Placed],
    recommended: &[Recommendation],
    patterns: BTreeMap<String, String>,
) -> Result<Vec<String>> {
    let bans_command = |placed: &&mut Placed| {
        placed.is_ban && placed.rule.triggers.iter().any(|trigger| trigger.on == Kind::Command && trigger.is_exact())
    };
    let mut bans: Vec<&mut Placed> = rules.iter_mut().filter(bans_command).collect();
    if bans.is_empty() {
        return Ok(Vec::new());
    }
    let probe = Probe::new(patterns, bans.iter().map(|placed| &placed.rule))?;
    let mut warnings = Vec::new();
    let mut tried = HashSet::new();
    for advice in recommended.iter().filter(|advice| tried.insert((&advice.command, &advice.under))) {
        for position in probe.matches(&command_actions(&advice.command, &advice.under)) {
            let Placed { rule, line, doubt, is_corrected, .. } = &mut *bans[position];
            if advice.under.len() > rule.under.len() {
                rule.not_under.extend((!rule.not_under.contains(&advice.under)).then(|| advice.under.clone()));
            } else if rule.strength == Strength::Block {
                let outcome = if *is_corrected {
                    "the block stands, as it was asked for"
                } else {
                    "so it is denied once, not blocked"
                };
                warnings.push(format!(
                    "{}:{} bans `{}`, which {}:{} recommends; {outcome}",
                    rule.source,
                    *line + 1,
                    advice.command,
                    advice.source,
                    advice.line + 1
                ));
                if !*is_corrected {
                    rule.strength = Strength::RequireRead;
                    *doubt = format!("{} recommends `{}`", advice.source, advice.command);
                    rule.why += &format!("; no block, as {doubt}");
                }
            }
        }
    }
    Ok(warnings)
}
