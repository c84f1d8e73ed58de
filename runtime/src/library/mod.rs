//! The edge between an event and the files: finds the lockfiles that apply and gathers what a decision needs.

mod book;
mod briefing;
mod cache;
mod findings;
mod gather;
mod guard;
mod hits;
pub mod receipt;

pub use book::{Book, Owner};
pub use briefing::{Briefing, briefing};
pub use findings::{Findings, Hit, Mark, Reach};

use crate::action::Action;
use crate::host::{Host, claude};
use crate::lockfile::{Flaw, Kind};
use crate::places::{self, LOCKFILE, Places};
use crate::preferences::Preferences;
use crate::{export, files};
use book::Documents;
use cache::Cache;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Library {
    places: Option<Places>,
    host: Host,
    cache: Cache,
    /// Whether hits are only for sending, so that the many broad ones can do without their triggers.
    only_delivers: bool,
    /// Set where the rules are given rather than found, and the working tree may have moved on since the calls.
    fixed: Option<Rc<Shelf>>,
    shelves: BTreeMap<PathBuf, Rc<Shelf>>,
    by_folder: BTreeMap<PathBuf, Rc<Shelf>>,
    preferences: OnceCell<Result<Preferences, String>>,
}

/// The lockfiles that apply in one checkout.
pub struct Shelf {
    pub root: PathBuf,
    pub books: Vec<Book>,
    faults: Vec<String>,
    slimmed: OnceCell<Vec<String>>,
    muted: OnceCell<BTreeSet<String>>,
}

impl Shelf {
    fn new(root: &Path, books: Vec<Book>) -> Self {
        Self { root: root.to_owned(), books, faults: Vec::new(), slimmed: OnceCell::new(), muted: OnceCell::new() }
    }

    fn watches(&self, kind: Kind) -> bool {
        self.books.iter().any(|book| book.rulebook.watches(kind))
    }

    /// With forward slashes; a folder ends in one. Outside the checkout it stays absolute.
    pub fn path_of(&self, action: &Action) -> String {
        let path = action.file.as_ref().unwrap_or(&action.dir);
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        let is_folder = (action.file.is_none() || action.is_folder) && relative != Path::new("");
        files::slashes(relative) + if is_folder { "/" } else { "" }
    }
}

impl Library {
    pub fn new(places: Option<Places>, host: Host) -> Self {
        let (shelves, by_folder) = Default::default();
        Self {
            places,
            host,
            cache: Cache::Use,
            only_delivers: false,
            fixed: None,
            shelves,
            by_folder,
            preferences: OnceCell::new(),
        }
    }

    pub(crate) fn for_hook(places: Option<Places>, host: Host) -> Self {
        Self { only_delivers: true, ..Self::new(places, host) }
    }

    /// These books for every action, with `slimmed` taken as slimmed. Touches no state and no cache.
    pub fn fixed(root: &Path, books: Vec<Book>, slimmed: Vec<String>) -> Self {
        let shelf = Shelf { slimmed: slimmed.into(), ..Shelf::new(root, books) };
        Self { fixed: Some(Rc::new(shelf)), ..Self::new(None, Host::Claude) }
    }

    pub fn shelf(&mut self, folder: &Path) -> Rc<Shelf> {
        if let Some(known) = self.fixed.as_ref().or(self.by_folder.get(folder)) {
            return Rc::clone(known);
        }
        let root = places::root_of(folder).unwrap_or(folder);
        let shelf = self.shelves.get(root).cloned().unwrap_or_else(|| Rc::new(self.load(root)));
        self.shelves.insert(root.to_owned(), Rc::clone(&shelf));
        self.by_folder.insert(folder.to_owned(), Rc::clone(&shelf));
        shelf
    }

    fn load(&self, root: &Path) -> Shelf {
        let mut shelf = Shelf::new(root, Vec::new());
        let mut lockfiles = vec![(Owner::Repository, root.join(LOCKFILE), root)];
        if let Some(places) = &self.places {
            lockfiles.push((Owner::Local, places.local_lockfile(root), root));
            lockfiles.push((Owner::User, places.user_lockfile(), &places.home));
        }
        for (owner, path, base) in lockfiles {
            match cache::load(&path, Documents::new(owner, base), self.places.as_ref(), self.cache) {
                Ok(book) => {
                    let fault = |flaw: &Flaw| format!("{} {flaw}. Rules that can be read still apply.", path.display());
                    shelf.faults.extend(book.rulebook.flaws().first().map(fault));
                    shelf.books.push(book);
                }
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                Err(error) if owner != Owner::Repository && error.kind() == io::ErrorKind::PermissionDenied => {}
                Err(error) => {
                    shelf.faults.push(format!("cannot read {}: {error}. Its rules do not apply.", path.display()))
                }
            }
        }
        shelf
    }

    /// If a cache has proved corrupt, forgets everything, so that the next look rebuilds it.
    fn discard_if_damaged(&mut self) -> bool {
        let damaged = self.shelves.values().flat_map(|shelf| &shelf.books).any(|book| book.rulebook.is_damaged());
        if damaged {
            *self = Self { cache: Cache::Replace, ..Self::new(self.places.take(), self.host) };
        }
        damaged
    }

    pub(crate) fn preferences(&self) -> Option<&Preferences> {
        let places = self.places.as_ref()?;
        self.preferences.get_or_init(|| Preferences::load(places)).as_ref().ok()
    }

    fn muted<'a>(&self, shelf: &'a Shelf) -> &'a BTreeSet<String> {
        shelf.muted.get_or_init(|| {
            let muted = self.preferences().map(|preferences| &preferences.muted).filter(|muted| !muted.is_empty());
            muted
                .and_then(|all| all.get(&files::slashes(&places::main_checkout(&shelf.root))))
                .cloned()
                .unwrap_or_default()
        })
    }

    fn slimmed<'a>(&self, shelf: &'a Shelf) -> &'a [String] {
        shelf.slimmed.get_or_init(|| match self.host {
            Host::Claude => claude::slimmed(&shelf.root),
            Host::Codex => export::slimmed(&shelf.root, &[export::AGENTS]),
            // Its own file may import the other, or link to it.
            Host::Gemini => export::slimmed(&shelf.root, &[export::GEMINI, export::AGENTS]),
        })
    }
}
