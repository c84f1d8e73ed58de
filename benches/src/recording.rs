//! Conversations as lists of steps: recorded ones from a folder, or one that is made up.

use crate::checkout::Checkout;
use crate::documents;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const CASE: &str = "case.json";

/// A checkout with its documents, and what was done in it. `docs/speed.md` describes a step.
pub struct Recording {
    pub checkout: Checkout,
    pub conversations: Vec<Vec<Value>>,
}

/// The folder is one case, or holds several.
pub fn all_in(folder: &Path) -> Result<Vec<Recording>> {
    let inside = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut cases = Vec::from_iter(inside.chain([folder.to_owned()]).filter(|case| case.join(CASE).is_file()));
    ensure!(!cases.is_empty(), "{} has no {CASE}, nor has any folder in it", folder.display());
    cases.sort();
    cases.iter().map(|case| read(case).with_context(|| format!("cannot read {}", case.display()))).collect()
}

fn read(case: &Path) -> Result<Recording> {
    let checkout = Checkout::new()?;
    copy(&case.join("docs"), &checkout.root)?;
    let text = fs::read_to_string(case.join(CASE))?.replace("{root}", &checkout.root.to_string_lossy());
    let conversations = serde_json::from_value(serde_json::from_str::<Value>(&text)?["conversations"].take())?;
    Ok(Recording { checkout, conversations })
}

/// Without the permissions, since the original may be read-only.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        return Ok(fs::write(to, fs::read(from)?)?);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.flatten().try_for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())))
}

/// Ten turns, each of which looks, edits, tests and commits.
pub fn made_up() -> Result<Recording> {
    let checkout = Checkout::new()?;
    fs::write(checkout.root.join("CLAUDE.md"), documents::with_rules(1_000))?;
    let turn = |number: usize| {
        let file = checkout.root.join(format!("src/part_{number}.rs"));
        let calls = [
            ("Glob", json!({ "pattern": "src/*.rs" })),
            ("Grep", json!({ "pattern": "fn main", "path": checkout.root })),
            ("Read", json!({ "file_path": file })),
            ("Edit", json!({ "file_path": file, "old_string": "x", "new_string": documents::source() })),
            ("Bash", json!({ "command": format!("{} 2>&1 | tail -5", documents::command_for(number)) })),
            ("Bash", json!({ "command": "git status --short; git diff" })),
            ("Bash", json!({ "command": "git commit -am \"Add a part\"" })),
        ];
        let step = move |(tool, input)| json!({ "tool": tool, "input": input, "tokens": 10_000 * (number + 1) });
        [json!({ "prompt": true })].into_iter().chain(calls.map(step))
    };
    let conversations = vec![(0..10).flat_map(turn).collect()];
    Ok(Recording { checkout, conversations })
}
