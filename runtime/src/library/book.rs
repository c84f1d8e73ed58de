//! One lockfile, with the documents that it points to.

use crate::document::{Document, Freshness};
use crate::fingerprint::Fingerprint;
use crate::lockfile::Rule;
use crate::places::Places;
use crate::rulebook::Rulebook;
use crate::{files, limits};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Repository,
    /// This person, in this checkout.
    Local,
    /// This person, everywhere.
    User,
}

pub struct Book {
    pub owner: Owner,
    /// What sources are relative to.
    pub base: PathBuf,
    pub rulebook: Rulebook,
    documents: RefCell<BTreeMap<String, Option<Rc<Document>>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cache {
    Use,
    Replace,
}

impl Book {
    pub fn new(owner: Owner, base: &Path, rulebook: Rulebook) -> Self {
        Self { owner, base: base.to_owned(), rulebook, documents: RefCell::default() }
    }

    /// Only the person's own lockfile may point outside its base.
    pub fn document(&self, source: &str) -> Option<Rc<Document>> {
        let read = || {
            let path = match self.owner {
                Owner::User => self.base.join(source.trim_start_matches("~/")),
                Owner::Repository | Owner::Local => files::inside(&self.base, source).ok()?,
            };
            Some(Rc::new(Document::new(&files::read_text(&path, limits::DOCUMENT_BYTES).ok()?)))
        };
        self.documents.borrow_mut().entry(source.to_owned()).or_insert_with(read).clone()
    }

    pub fn passage(&self, rule: &Rule) -> (Vec<String>, Freshness) {
        if !rule.has_document() {
            return (rule.text.clone(), Freshness::Intact);
        }
        self.document(&rule.source)
            .map_or_else(|| (rule.text.clone(), Freshness::Gone), |document| document.passage(rule))
    }
}

/// The lockfile's rulebook, from the cache if that was built from the file as it now is.
pub(super) fn load(lockfile: &Path, places: Option<&Places>, cache: Cache) -> io::Result<Rulebook> {
    let status = lockfile.symlink_metadata()?;
    let status = match (status.is_symlink(), lockfile.parent()) {
        (true, Some(root)) => files::inside(root, lockfile)?.metadata()?,
        _ => status,
    };
    let (origin, changed) = identity(&status)?;
    let path = places.map(|places| places.caches().join(Fingerprint::of_path(lockfile).to_string()));
    if let Some(rulebook) = path.as_deref().filter(|_| cache == Cache::Use).and_then(|path| open_cache(path, origin)) {
        return Ok(rulebook);
    }
    // A file can change twice within one tick of its clock and look the same, so one that new is not cached.
    let coarse = changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
    let settled = changed.elapsed().is_ok_and(|age| age > Duration::from_millis(if coarse { 2_000 } else { 20 }));
    let rulebook = Rulebook::build(&files::read_text(lockfile, limits::LOCKFILE_BYTES)?, origin);
    if let Some(path) = path.filter(|_| settled) {
        // Without a cache the hook is only slower.
        let _ = files::replace_private(&path, rulebook.bytes());
    }
    Ok(rulebook)
}

fn open_cache(path: &Path, origin: Fingerprint) -> Option<Rulebook> {
    path.metadata().ok().filter(Metadata::is_file)?;
    // SAFETY: a cache is replaced by renaming and never written in place, so the mapped bytes stay as they are.
    Rulebook::open(unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?, origin)
}

/// The file's status and this build, and when the file last changed.
fn identity(status: &Metadata) -> io::Result<(Fingerprint, SystemTime)> {
    let nanoseconds = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
    #[cfg(unix)]
    let (inode, changed) = {
        use std::os::unix::fs::MetadataExt;
        (status.ino(), SystemTime::UNIX_EPOCH + Duration::new(status.ctime().max(0) as u64, status.ctime_nsec() as u32))
    };
    #[cfg(not(unix))]
    let (inode, changed) = (0u64, status.modified()?);
    let parts = [status.len().into(), inode.into(), nanoseconds(status.modified()?), nanoseconds(changed)];
    Ok((parts.map(u128::to_le_bytes).iter().fold(Fingerprint::of(env!("RUNTIME_BUILD")), Fingerprint::and), changed))
}
