//! The edge between an event and the files: finds the lockfiles that apply and gathers what a decision needs.

mod approaches;
mod briefing;
mod cache;
mod calls;
mod findings;
mod gather;
mod guard;
mod hits;
mod inspect;
mod mutes;
mod open_lockfile;
pub mod receipt;

pub use briefing::{Briefing, briefing};
pub use findings::{Findings, Hit, Mark, Presence, Reach};
pub use open_lockfile::{OpenLockfile, Owner};

use crate::action::Action;
use crate::files;
use crate::host::Host;
use crate::lockfile::{Flaw, Kind};
use crate::places::{self, LOCKFILE, Places};
use crate::preferences::Preferences;
use cache::Cache;
use mutes::Mutes;
use open_lockfile::Documents;
use std::cell::OnceCell;
use std::collections::BTreeMap;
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
    fixed: Option<Rc<Checkout>>,
    checkouts: BTreeMap<PathBuf, Rc<Checkout>>,
    by_folder: BTreeMap<PathBuf, Rc<Checkout>>,
    preferences: OnceCell<Result<Preferences, String>>,
}

/// The lockfiles that apply in one checkout.
pub struct Checkout {
    pub root: PathBuf,
    pub lockfiles: Vec<OpenLockfile>,
    faults: Vec<String>,
    slimmed: OnceCell<Vec<String>>,
    mutes: OnceCell<Mutes>,
}

impl Checkout {
    fn new(root: &Path, lockfiles: Vec<OpenLockfile>) -> Self {
        Self { root: root.to_owned(), lockfiles, faults: Vec::new(), slimmed: OnceCell::new(), mutes: OnceCell::new() }
    }

    fn watches(&self, kind: Kind) -> bool {
        self.lockfiles.iter().any(|lockfile| lockfile.rulebook.watches(kind))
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
        let (checkouts, by_folder) = Default::default();
        Self {
            places,
            host,
            cache: Cache::Use,
            only_delivers: false,
            fixed: None,
            checkouts,
            by_folder,
            preferences: OnceCell::new(),
        }
    }

    pub(crate) fn for_hook(places: Option<Places>, host: Host) -> Self {
        Self { only_delivers: true, ..Self::new(places, host) }
    }

    /// These lockfiles for every action, with `slimmed` taken as slimmed. Touches no state and no cache.
    pub fn fixed(root: &Path, lockfiles: Vec<OpenLockfile>, slimmed: Vec<String>) -> Self {
        let checkout = Checkout { slimmed: slimmed.into(), ..Checkout::new(root, lockfiles) };
        Self { fixed: Some(Rc::new(checkout)), ..Self::new(None, Host::default()) }
    }

    pub fn checkout(&mut self, folder: &Path) -> Rc<Checkout> {
        if let Some(known) = self.fixed.as_ref().or(self.by_folder.get(folder)) {
            return Rc::clone(known);
        }
        let root = places::root_of(folder).unwrap_or(folder);
        let checkout = self.checkouts.get(root).cloned().unwrap_or_else(|| Rc::new(self.load(root)));
        self.checkouts.insert(root.to_owned(), Rc::clone(&checkout));
        self.by_folder.insert(folder.to_owned(), Rc::clone(&checkout));
        checkout
    }

    fn load(&self, root: &Path) -> Checkout {
        let mut checkout = Checkout::new(root, Vec::new());
        let mut paths = vec![(Owner::Repository, root.join(LOCKFILE), root)];
        if let Some(places) = &self.places {
            paths.push((Owner::Local, places.local_lockfile(root), root));
            paths.push((Owner::User, places.user_lockfile(), &places.home));
        }
        for (owner, path, base) in paths {
            match cache::load(&path, Documents::new(owner, base), self.places.as_ref(), self.cache) {
                Ok(lockfile) => {
                    let fault = |flaw: &Flaw| format!("{} {flaw}. Rules that can be read still apply.", path.display());
                    checkout.faults.extend(lockfile.rulebook.flaws().first().map(fault));
                    checkout.lockfiles.push(lockfile);
                }
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                Err(error) if owner != Owner::Repository && error.kind() == io::ErrorKind::PermissionDenied => {}
                Err(error) => {
                    checkout.faults.push(format!("cannot read {}: {error}. Its rules do not apply.", path.display()))
                }
            }
        }
        checkout
    }

    /// If a cache has proved corrupt, forgets everything, so that the next look rebuilds it.
    fn discard_if_damaged(&mut self) -> bool {
        let damaged = self
            .checkouts
            .values()
            .flat_map(|checkout| &checkout.lockfiles)
            .any(|lockfile| lockfile.rulebook.is_damaged());
        if damaged {
            *self = Self { cache: Cache::Replace, ..Self::new(self.places.take(), self.host) };
        }
        damaged
    }

    pub(crate) fn preferences(&self) -> Option<&Preferences> {
        let places = self.places.as_ref()?;
        self.preferences.get_or_init(|| Preferences::load(places)).as_ref().ok()
    }

    fn slimmed<'a>(&self, checkout: &'a Checkout) -> &'a [String] {
        checkout.slimmed.get_or_init(|| self.host.slimmed(&checkout.root))
    }
}
