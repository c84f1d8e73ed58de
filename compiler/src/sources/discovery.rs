//! Which files of a repository are rule documents.

use super::{Entry, Loading};
use anyhow::Result;
use globset::GlobSet;
use ignore::gitignore::Gitignore;
use nunchi_runtime::files;
use std::ffi::OsStr;
use std::path::Path;

/// The documents that `nunchi.toml` adds and leaves out.
#[derive(Default)]
pub struct Selection {
    pub include: GlobSet,
    pub exclude: GlobSet,
}

impl Selection {
    pub(super) fn excludes(&self, name: &str) -> bool {
        self.exclude.is_match(name) || Path::new(name).ancestors().any(|folder| self.exclude.is_match(folder))
    }
}

/// In order of precedence: where the same passage stands in several, the first counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Claude,
    ClaudeFolder,
    ClaudeRules,
    Agents,
    Gemini,
    Other,
}

/// What kind of document a path is, and the folder that it governs.
fn classify(name: &str) -> Option<(Family, &str)> {
    let under = |marker: &str| {
        name.find(marker).map(|at| &name[..at]).filter(|folder| folder.is_empty() || folder.ends_with('/'))
    };
    let named = |file: &str| name.strip_suffix(file).filter(|folder| folder.is_empty() || folder.ends_with('/'));
    let families = [
        (Family::ClaudeRules, under(".claude/rules/").filter(|_| name.ends_with(".md"))),
        (Family::Other, under(".cursor/rules/").filter(|_| name.ends_with(".mdc") || name.ends_with(".md"))),
        (Family::Other, under(".github/instructions/").filter(|_| name.ends_with(".instructions.md"))),
        (Family::Other, named(".github/copilot-instructions.md").or(named(".cursorrules"))),
        (Family::ClaudeFolder, named(".claude/CLAUDE.md")),
        (Family::Claude, named("CLAUDE.md")),
        (Family::Agents, named("AGENTS.md").or(named("AGENTS.override.md"))),
        (Family::Gemini, named("GEMINI.md")),
    ];
    families.into_iter().find_map(|(family, folder)| Some((family, folder?)))
}

/// Shallow ones first, so that a document which the root also imports applies everywhere.
pub(super) fn entries(root: &Path, selection: &Selection) -> Result<Vec<Entry>> {
    let may_be_document =
        |name: &OsStr| [&b".md"[..], b".mdc", b".cursorrules"].iter().any(|end| name.as_encoded_bytes().ends_with(end));
    let any_name = !selection.include.is_empty();
    let walker = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(move |entry| match entry.file_type().is_some_and(|kind| kind.is_dir()) {
            true => entry.file_name() != ".git" && entry.path().join(".git").symlink_metadata().is_err(),
            false => any_name || may_be_document(entry.file_name()) || entry.file_name() == "rules",
        })
        .build_parallel();
    let (sender, receiver) = std::sync::mpsc::channel();
    walker.run(|| {
        Box::new(|entry| {
            // A folder that cannot be listed holds nothing that the host could load either.
            if let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir())) {
                let _ = sender.send(files::slashes(entry.path().strip_prefix(root).unwrap_or(entry.path())));
            }
            ignore::WalkState::Continue
        })
    });
    drop(sender);
    let names: Vec<String> = receiver.into_iter().flat_map(|name| through_linked_rules(root, name)).collect();
    let mut found: Vec<(usize, &str, Family, &str)> = Vec::new();
    for name in names.iter().filter(|name| !selection.excludes(name)) {
        let included = || selection.include.is_match(name).then_some((Family::Other, ""));
        found.extend(
            classify(name)
                .or_else(included)
                .map(|(family, under)| (under.matches('/').count(), under, family, name.as_str())),
        );
    }
    found.sort();
    let has_claude = ["CLAUDE.md", ".claude/CLAUDE.md"].iter().any(|name| root.join(name).exists());
    let entry = |(_, under, family, name): (usize, &str, Family, &str)| {
        let by_claude = family < Family::Agents || (name.ends_with("AGENTS.md") && !has_claude);
        let loading = if !by_claude {
            Loading::Never
        } else if under.is_empty() {
            Loading::AtStart
        } else {
            Loading::Later
        };
        Entry {
            name: name.to_owned(),
            under: under.to_owned(),
            loading,
            hops: if family == Family::Gemini { 5 } else { 4 },
        }
    };
    Ok(found.into_iter().map(entry).collect())
}

/// The walk follows no symlink, but `.claude/rules` is often one, to a folder that several tools share.
fn through_linked_rules(root: &Path, name: String) -> Vec<String> {
    let Some(folder) = name.ends_with("/rules").then(|| files::inside(root, &name).ok()).flatten() else {
        return vec![name];
    };
    let inner = ignore::WalkBuilder::new(&folder).standard_filters(false).build().flatten();
    inner
        .filter_map(|entry| Some(format!("{name}/{}", files::slashes(entry.path().strip_prefix(&folder).ok()?))))
        .collect()
}

/// Whether a teammate's checkout may lack the file. Only the repository's own `.gitignore` files count.
pub(super) fn is_personal(root: &Path, name: &str) -> bool {
    let path = root.join(name);
    let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let mut verdicts = folders.filter_map(|folder| {
        let rules = Some(folder.join(".gitignore")).filter(|file| file.is_file())?;
        let verdict = Gitignore::new(rules).0.matched_path_or_any_parents(&path, false).map(|_| ());
        (!verdict.is_none()).then(|| verdict.is_ignore())
    });
    name.ends_with("CLAUDE.local.md") || name.starts_with(".git/") || verdicts.next() == Some(true)
}
