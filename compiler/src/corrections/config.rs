//! `nunchi.toml`.

use super::{Correction, PATTERN_HELP, explain};
use crate::diagnostic::{File, suggestion};
use crate::knowledge::{Additions, data};
use crate::sources::Selection;
use anyhow::{Result, bail};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use nunchi_runtime::lockfile::{Delivery, Strength};
use nunchi_runtime::places::CONFIG;
use nunchi_runtime::{files, limits};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use toml::Spanned;

const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Option<Spanned<u32>>,
    requires: Option<Spanned<String>>,
    include: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
    pub max_strength: Option<Strength>,
    pub packs: Vec<Spanned<String>>,
    pub delivery: Delivery,
    pub catalogue: Additions,
    pub correct: BTreeMap<Spanned<String>, Correction>,
    rule: Vec<Spanned<toml::Table>>,
    #[serde(skip)]
    pub own_rules: Vec<OwnRule>,
    #[serde(skip)]
    text: String,
}

/// A whole rule, written by hand.
pub struct OwnRule {
    pub id: String,
    /// What to say, or else the document to send whole.
    pub message: String,
    pub source: String,
    pub correction: Correction,
    pub span: Range<usize>,
}

impl Config {
    pub fn load(root: &Path) -> Result<Self> {
        match files::inside(root, CONFIG).and_then(|path| files::read_text(&path, limits::DOCUMENT_BYTES)) {
            Ok(text) => Self::parse(&text),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => bail!("cannot read {CONFIG}: {error}"),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        /// Read first, since a file for a newer nunchi may have keys that this one would call misspelt.
        #[derive(Deserialize)]
        struct Demands {
            version: Option<Spanned<u32>>,
            requires: Option<Spanned<String>>,
        }

        let file = File { name: CONFIG, text };
        let invalid = |error: toml::de::Error| {
            let (message, help) = explain(error.message());
            file.error(error.span().unwrap_or_default(), &message, &help)
        };
        let Demands { version, requires } = toml::from_str(text).map_err(invalid)?;
        if let Some(version) = version.filter(|version| *version.get_ref() > VERSION) {
            return Err(file.error(
                version.span(),
                &format!("this nunchi reads {CONFIG} up to version {VERSION}"),
                "upgrade nunchi",
            ));
        }
        if let Some(requires) = requires {
            check_requirement(requires.get_ref())
                .map_err(|(message, help)| file.error(requires.span(), &message, help))?;
        }
        let mut config = Self { text: text.to_owned(), ..toml::from_str(text).map_err(invalid)? };
        config.own_rules = config.rule.iter().map(|table| config.own_rule(table)).collect::<Result<_>>()?;
        let corrections = config.correct.iter().map(|(id, correction)| (id.span(), correction));
        for (span, correction) in
            corrections.chain(config.own_rules.iter().map(|rule| (rule.span.clone(), &rule.correction)))
        {
            if let Some((pattern, cause)) = correction.bad_pattern() {
                return Err(config.error_at(span, pattern, &format!("bad pattern: {cause}"), PATTERN_HELP));
            }
        }
        let packs = || data::PACKS.iter().map(|(name, _)| *name);
        if let Some(pack) = config.packs.iter().find(|pack| !packs().any(|name| name == pack.get_ref())) {
            let help = suggestion(pack.get_ref(), packs())
                .unwrap_or_else(|| format!("the packs are: {}", packs().collect::<Vec<_>>().join(", ")));
            return Err(file.error(pack.span(), &format!("unknown pack `{}`", pack.get_ref()), &help));
        }
        Ok(config)
    }

    fn own_rule(&self, entry: &Spanned<toml::Table>) -> Result<OwnRule> {
        let mut table = entry.get_ref().clone();
        let [id, message, source] = ["id", "message", "source"]
            .map(|key| table.remove(key).and_then(|value| Some(value.as_str()?.trim().to_owned())).unwrap_or_default());
        let correction = table.try_into().map_err(|error: toml::de::Error| {
            let (message, help) =
                explain(&error.message().replace("expected one of ", "expected one of `id`, `message`, `source`, "));
            self.error_at(entry.span(), message.split('`').nth(1).unwrap_or_default(), &message, &help)
        })?;
        if id.is_empty() || id.contains(char::is_whitespace) || message.is_empty() == source.is_empty() {
            let help = "give it an `id` without spaces, and either a `message` or a `source` document";
            return Err(self.file().error(entry.span(), "this rule is incomplete", help));
        }
        Ok(OwnRule { id, message, source, correction, span: entry.span() })
    }

    pub fn file(&self) -> File<'_> {
        File { name: CONFIG, text: &self.text }
    }

    /// Points at the first `word` from the start of `span`, or else at the span.
    pub fn error_at(&self, span: Range<usize>, word: &str, message: &str, help: &str) -> anyhow::Error {
        let found = self.text[span.start..]
            .find(word)
            .filter(|_| !word.is_empty())
            .map(|at| span.start + at..span.start + at + word.len());
        self.file().error(found.unwrap_or(span), message, help)
    }

    pub fn selection(&self) -> Result<Selection> {
        let set = |globs: &[Spanned<String>]| -> Result<GlobSet> {
            let mut set = GlobSetBuilder::new();
            for written in globs {
                let glob = written.get_ref().replace('\\', "/");
                if glob.starts_with(['/', '~']) || glob.split('/').any(|part| part == "..") {
                    return Err(self.file().error(
                        written.span(),
                        "this is outside the repository",
                        "write a path from the repository's root",
                    ));
                }
                let glob = GlobBuilder::new(glob.trim_start_matches("./").trim_end_matches('/'))
                    .literal_separator(true)
                    .build();
                set.add(glob.map_err(|error| {
                    self.file().error(
                        written.span(),
                        &format!("bad glob: {}", error.kind()),
                        "write it like `docs/**/*.md`",
                    )
                })?);
            }
            Ok(set.build()?)
        };
        Ok(Selection { include: set(&self.include)?, exclude: set(&self.exclude)? })
    }

    /// The `include` entries that name none of these documents.
    pub fn idle_includes<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let is_idle = |glob: &&str| {
            globset::Glob::new(glob.trim_start_matches("./")).is_ok_and(|glob| {
                let matcher = glob.compile_matcher();
                !names.iter().any(|name| matcher.is_match(name))
            })
        };
        self.include.iter().map(|glob| glob.get_ref().as_str()).filter(is_idle)
    }
}

/// A bare version is the least that will do; otherwise Cargo's syntax.
fn check_requirement(written: &str) -> Result<(), (String, &'static str)> {
    let bounded =
        if written.starts_with(|c: char| c.is_ascii_digit()) { format!(">={written}") } else { written.to_owned() };
    let wanted = semver::VersionReq::parse(&bounded)
        .map_err(|error| (format!("bad version: {error}"), "write it like `0.1` or `=0.1.0`"))?;
    let own = env!("CARGO_PKG_VERSION");
    match semver::Version::parse(own).is_ok_and(|own| wanted.matches(&own)) {
        true => Ok(()),
        false => {
            Err((format!("this repository requires nunchi {wanted}, and this is {own}"), "install a version that fits"))
        }
    }
}
