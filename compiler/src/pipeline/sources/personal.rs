//! The documents that only one person has. They compile to lockfiles outside the checkout.

use super::{Audience, Entry, Loading, Selection, Source, Sources, discovery, read};
use anyhow::Result;
use nunchi_runtime::files;
use std::path::Path;

/// `CLAUDE.local.md`, and a root document that git ignores; without what the team's lockfile already has.
pub fn of_checkout(root: &Path, shared: &[Source]) -> Result<Option<Sources>> {
    let names = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "CLAUDE.local.md"].map(str::to_owned);
    let names = names.into_iter().filter(|name| discovery::is_personal(root, name));
    let mut sources = read_existing(root, names, Audience::Local)?;
    if let Some(Sources { all, .. }) = &mut sources {
        all.retain(|own| shared.iter().all(|source| source.name != own.name || !source.under.is_empty()));
    }
    Ok(sources)
}

pub fn of_user(home: &Path) -> Result<Option<Sources>> {
    let mut walk = ignore::WalkBuilder::new(home.join(".claude/rules"));
    let folder = walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp).build();
    let rules = folder.flatten().filter_map(|entry| Some(files::slashes(entry.path().strip_prefix(home).ok()?)));
    let names = std::iter::once(".claude/CLAUDE.md".to_owned()).chain(rules.filter(|name| name.ends_with(".md")));
    read_existing(home, names, Audience::User)
}

fn read_existing(base: &Path, names: impl Iterator<Item = String>, audience: Audience) -> Result<Option<Sources>> {
    let entry = |name| Entry { name, under: String::new(), loading: Loading::AtStart, hops: discovery::CLAUDE_HOPS };
    let entries: Vec<Entry> = names.filter(|name| base.join(name).exists()).map(entry).collect();
    (!entries.is_empty()).then(|| read(base, entries, audience, &Selection::default())).transpose()
}
