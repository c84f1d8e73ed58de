//! The file from which the host loads what must stay of large slimmed documents. It ignores itself, so git never shows it.

use super::Plan;
use crate::pipeline::Compilation;
use crate::project::{Project, write_atomically};
use crate::setup::settings::Settings;
use anyhow::{Context, Result, bail};
use nunchi_runtime::host::{Host, claude};

/// Writes it for the documents that are slimmed now, or removes it if they need none.
pub fn refresh(project: &Project, compilation: &Compilation) -> Result<()> {
    let slimmed = claude::slimmed(&project.root);
    if slimmed.is_empty() {
        return remove(project);
    }
    let plan = Plan::new(project, compilation, &Settings::open_all(project, Host::Claude)?);
    let Some(text) = plan.remainder_file(&slimmed) else { return remove(project) };
    let path = project.root.join(claude::REMAINDER);
    if is_linked(project) {
        bail!("cannot write {}: one of its folders is a link", claude::REMAINDER);
    }
    write_atomically(&path.with_file_name(".gitignore"), b"*\n")?;
    write_atomically(&path, text.as_bytes())
}

pub fn remove(project: &Project) -> Result<()> {
    let path = project.root.join(claude::REMAINDER);
    if !path.is_file() || is_linked(project) {
        return Ok(());
    }
    std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    // What is left is harmless, and a folder that holds anything else stays.
    let _ = std::fs::remove_file(path.with_file_name(".gitignore"));
    let _ = path.ancestors().skip(1).take_while(|folder| *folder != project.root).try_for_each(std::fs::remove_dir);
    Ok(())
}

/// A link could lead out of the checkout, or into a folder that other projects load too.
pub(super) fn is_linked(project: &Project) -> bool {
    let path = project.root.join(claude::REMAINDER);
    path.ancestors().take_while(|folder| *folder != project.root).any(|folder| folder.is_symlink())
}
