//! Which files of a repository are rule documents.

use super::{Entry, Loading};
use globset::GlobSet;
use ignore::gitignore::Gitignore;
use ignore::overrides::Override;
use nunchi_runtime::files;
use nunchi_runtime::host::Host;
use std::path::Path;

/// What an `include` such as `docs/**` takes, besides files with no extension.
const PROSE: [&str; 7] = ["md", "mdc", "mdx", "markdown", "txt", "rst", "adoc"];

/// The documents that `nunchi.toml` adds and leaves out.
#[derive(Default)]
pub struct Selection {
    pub include: GlobSet,
    pub exclude: GlobSet,
}

/// In order of precedence: where the same passage stands in several, the first counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Claude,
    ClaudeFolder,
    ClaudeRules,
    Agents,
    AgentsFolder,
    Gemini,
    Other,
}

/// What kind of document a path is, and the folder that it governs.
fn classify(name: &str) -> Option<(Family, &str)> {
    let is_folder = |folder: &&str| folder.is_empty() || folder.ends_with('/');
    let under = |marker: &str, ending: &str| Some(name.strip_suffix(ending)?.split_once(marker)?.0).filter(is_folder);
    let named = |file: &str| name.strip_suffix(file).filter(is_folder);
    let families = [
        (Family::ClaudeRules, under(".claude/rules/", ".md")),
        (Family::Other, under(".cursor/rules/", ".mdc").or(under(".cursor/rules/", ".md"))),
        (Family::Other, under(".github/instructions/", ".instructions.md")),
        (Family::Other, named(".github/copilot-instructions.md").or(named(".cursorrules"))),
        (Family::ClaudeFolder, named(".claude/CLAUDE.md")),
        (Family::AgentsFolder, named(".claude/AGENTS.md")),
        (Family::Claude, named("CLAUDE.md")),
        (Family::Agents, named("AGENTS.md").or(named("AGENTS.override.md"))),
        (Family::Gemini, named("GEMINI.md")),
    ];
    families.into_iter().find_map(|(family, folder)| Some((family, folder?)))
}

/// Shallow ones first, so that a document which the root also imports applies everywhere. With warnings.
/// What matches `despite_git` is found even where it is git-ignored.
pub(super) fn entries(root: &Path, selection: &Selection, despite_git: Override) -> (Vec<Entry>, Vec<String>) {
    let (mut names, mut warnings) = (Vec::new(), Vec::new());
    for name in walk(root, despite_git).into_iter().filter(|name| !selection.exclude.is_match(name)) {
        // The walk follows no symlink, but a folder of rules is often one, to a place that several tools share.
        let holds_rules = [".claude", ".cursor"].iter().any(|tool| {
            name.rsplit('/').next() == Some(tool) || format!("{name}/").contains(&format!("{tool}/rules/"))
        });
        match (holds_rules && root.join(&name).is_dir()).then(|| files::inside(root, &name)) {
            Some(Ok(folder)) => {
                names.extend(walk(&folder, Override::empty()).into_iter().map(|inner| format!("{name}/{inner}")))
            }
            Some(Err(_)) => warnings.push(format!("{name} is outside the repository, so it is not compiled")),
            None => names.push(name),
        }
    }
    let mut found: Vec<(usize, &str, Family, &str)> = Vec::new();
    for name in &names {
        let included = || selection.include.is_match(name).then_some((Family::Other, ""));
        let class = classify(name).or_else(included);
        found.extend(class.map(|(family, under)| (under.matches('/').count(), under, family, name.as_str())));
    }
    found.sort();
    let has_claude = ["CLAUDE.md", ".claude/CLAUDE.md"].iter().any(|name| root.join(name).exists());
    let entry = |(_, under, family, name): (usize, &str, Family, &str)| {
        let by_claude = family < Family::Agents || (name.ends_with("AGENTS.md") && !has_claude);
        let loading = match (by_claude, under) {
            (false, _) => Loading::Never,
            (true, "") => Loading::AtStart,
            (true, _) => Loading::Later,
        };
        let hops = if family == Family::Gemini { Host::GEMINI } else { Host::CLAUDE }.import_hops();
        Entry { name: name.to_owned(), under: under.to_owned(), loading, hops }
    };
    (found.into_iter().map(entry).collect(), warnings)
}

/// The files and symlinks below a folder that could be prose, in order.
fn walk(folder: &Path, despite_git: Override) -> Vec<String> {
    let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let walker = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .overrides(despite_git)
        .filter_entry(move |entry| match (is_folder(entry), entry.path().extension()) {
            (true, _) => entry.file_name() != ".git" && entry.path().join(".git").symlink_metadata().is_err(),
            (false, Some(extension)) => PROSE.iter().any(|prose| extension == *prose),
            (false, None) => entry.file_name() != ".git" && entry.file_name() != ".DS_Store",
        })
        .build_parallel();
    let (sender, receiver) = std::sync::mpsc::channel();
    walker.run(|| {
        Box::new(|entry| {
            // A folder that cannot be listed holds nothing that the host could load either.
            if let Some(entry) = entry.ok().filter(|entry| !is_folder(entry)) {
                let _ = sender.send(files::slashes(entry.path().strip_prefix(folder).unwrap_or(entry.path())));
            }
            ignore::WalkState::Continue
        })
    });
    drop(sender);
    let mut names: Vec<String> = receiver.into_iter().collect();
    names.sort();
    names
}

/// Whether a teammate's checkout may lack the file. Only the repository's own `.gitignore` files count.
pub fn is_personal(root: &Path, name: &str) -> bool {
    let path = root.join(name);
    let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let mut verdicts = folders.filter_map(|folder| {
        let rules = Some(folder.join(".gitignore")).filter(|file| file.is_file())?;
        let verdict = Gitignore::new(rules).0.matched_path_or_any_parents(&path, false).map(|_| ());
        (!verdict.is_none()).then(|| verdict.is_ignore())
    });
    name.ends_with("CLAUDE.local.md") || name.starts_with(".git/") || verdicts.next() == Some(true)
}
