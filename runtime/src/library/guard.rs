//! The one built-in rule: the agent's changes to nunchi's own controls go to the person first.

use super::{Hit, Reach};
use crate::action::{Action, Extent};
use crate::document::{DIRECTIVE, Freshness};
use crate::fingerprint::Fingerprint;
use crate::lockfile::{Kind, Rule, Strength};
use crate::places::{CONFIG, LOCKFILE, Places};
use crate::{files, limits};

const ID: &str = "nunchi/controls";
const SETTINGS: [&str; 4] =
    [".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".gemini/settings.json"];

pub(super) fn hit(action: &Action, index: usize, path: &str, places: Option<&Places>) -> Option<Hit> {
    touches_controls(action, places).then(|| Hit {
        rule: Rule { id: ID.into(), source: "nunchi".into(), strength: Strength::Ask, ..Rule::default() },
        key: Fingerprint::of(ID),
        runs: vec!["This changes which rules apply to the agent, and that is the person's decision.".into()],
        freshness: Freshness::Intact,
        strength: Strength::Ask,
        reach: Reach::Exact,
        action: index,
        kind: action.kind,
        subject: if action.file.is_some() { path } else { action.program() }.to_owned(),
    })
}

fn touches_controls(action: &Action, places: Option<&Places>) -> bool {
    let Some(file) = action.file.as_deref().filter(|_| action.kind != Kind::Read) else {
        let mut words = action.line.split(' ');
        return words.next() == Some("nunchi")
            && matches!(words.next(), Some("uninstall" | "mute"))
            && !action.line.contains(" --help");
    };
    let changes = |test: &dyn Fn(&str) -> bool| {
        // Without the text of a change, as with `sed -i` or `rm`, the file's own content has to tell.
        let opaque = action.text.is_empty() && action.removed.is_empty();
        let held = || files::read_text(file, limits::DOCUMENT_BYTES).is_ok_and(|text| test(&text));
        test(&action.text)
            || test(&action.removed)
            || (is_settings(file) && (opaque || action.extent == Extent::Whole) && held())
    };
    let is_document = file.extension().is_some_and(|extension| extension == "md" || extension == "mdc");
    file.ends_with(LOCKFILE)
        || file.ends_with(CONFIG)
        || places.is_some_and(|places| file == places.preferences || file.starts_with(&places.state))
        || (is_settings(file)
            && changes(&|text| ["nunchi", "NUNCHI_", "disableAllHooks"].iter().any(|word| text.contains(word))))
        || (is_document
            && changes(&|text| text.split("<!--").skip(1).any(|comment| comment.trim_start().starts_with(DIRECTIVE))))
}

fn is_settings(file: &std::path::Path) -> bool {
    SETTINGS.iter().any(|settings| file.ends_with(settings))
}
