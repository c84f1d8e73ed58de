//! Patterns for paths. Every glob that nunchi reads is in globset's dialect, and goes through [`readings`].

use super::text::escape;
use globset::{Glob, GlobBuilder};

/// A segment such as `[id]` is a class, and in many web frameworks also a name, so it is read both ways.
pub fn readings(written: &str) -> Result<Vec<Glob>, globset::Error> {
    let glob = without_placeholders(&written.replace('\\', "/"));
    let build = |glob: &str| {
        GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).empty_alternates(true).build()
    };
    if !glob.split('/').any(|segment| segment.starts_with('[') && segment.contains(']')) {
        return Ok(vec![build(&glob)?]);
    }
    let literal = build(&glob.replace('[', r"\[").replace(']', r"\]"))?;
    Ok(std::iter::once(literal).chain(build(&glob)).collect())
}

/// Why a glob of some front matter matches no file, if it is plain that it does not.
pub fn fault(written: &str) -> Option<String> {
    let signs = [
        (written.starts_with('!'), "there is no negation; a directive can add `except`"),
        (written.starts_with("../"), "it leads out of the folder"),
        (written.contains('(') && written.contains('|'), "write alternatives as `{a,b}`"),
        (written.contains(" *"), "part globs with commas"),
    ];
    let cause = signs.into_iter().find(|(holds, _)| *holds).map(|(_, cause)| cause.to_owned());
    cause.or(readings(written).err().map(|error| error.kind().to_string()))
}

/// `<name>` and `{name}` stand for any name, and a space after a comma in braces is no part of one.
fn without_placeholders(glob: &str) -> String {
    let mut plain = String::new();
    for piece in glob.split_inclusive(['>', '}']) {
        let opener = if piece.ends_with('>') { '<' } else { '{' };
        match piece.rfind(opener).filter(|_| piece.ends_with(['>', '}'])).map(|at| piece.split_at(at)) {
            Some((before, inside)) if inside.contains([',', '/']) => plain.extend([before, &inside.replace(", ", ",")]),
            Some((before, _)) => plain.extend([before.trim_end_matches('*'), "*"]),
            None => plain += piece,
        }
    }
    plain
}

/// A path as prose names it: anywhere in the tree, with all that is below it.
pub(super) fn mentioned(written: &str) -> String {
    match (written.strip_prefix("~/"), written.strip_prefix('/')) {
        (Some(rest), _) => pattern("^/.*/", rest),
        (_, Some(rest)) => pattern("^/?", rest),
        _ => pattern("(^|/)", written.trim_start_matches("../").trim_start_matches("./").trim_start_matches("**/")),
    }
}

/// A glob as a setting names it: from `under`, unless it has no folder at all.
pub(super) fn setting(written: &str, under: &str) -> String {
    let written = written.replace('\\', "/");
    match written.trim_end_matches('/').contains('/') && !written.starts_with(['~', '*', '/']) {
        true => pattern(&format!("^{}", escape(under)), written.trim_start_matches("./")),
        false => mentioned(&written),
    }
}

fn pattern(start: &str, glob: &str) -> String {
    let body = glob.trim_end_matches("/...").trim_end_matches("**/*").trim_end_matches("**");
    let is_file = glob.rsplit('/').next().is_some_and(|name| name.contains('.') && !name.starts_with('.'));
    let end = match (body.is_empty() || body.ends_with('/'), is_file) {
        (true, _) => "",
        (_, true) => "$",
        _ => "(/|$)",
    };
    // Prose has paths that are no glob at all.
    let bodies = readings(body).map_or_else(|_| vec![escape(body)], |all| all.iter().map(readable).collect());
    Vec::from_iter(bodies.iter().map(|body| format!("{start}{body}{end}"))).join("|")
}

/// globset's regex, without its anchors and as a person would write it.
fn readable(glob: &Glob) -> String {
    let regex = glob.regex().trim_start_matches("(?-u)^");
    let mut regex = regex.strip_suffix('$').unwrap_or(regex).to_owned();
    for letter in glob.glob().chars().filter(|c| !c.is_ascii()).map(String::from) {
        regex = regex.replace(&letter.bytes().map(|byte| format!(r"\x{byte:02x}")).collect::<String>(), &letter);
    }
    let plainer = [("(?:/?|.*/)", "(.*/)?"), ("(?:/|/.*/)", "/(.*/)?"), ("(?:", "("), (r"\-", "-")];
    plainer.iter().fold(regex, |regex, (long, short)| regex.replace(long, short))
}
