//! Numbered records in one block of bytes, each with its own checksum, so that a reader touches only what it needs.

use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::ops::Deref;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(super) type Record = u32;

/// Offset, length and checksum.
const SLOT: usize = 12;

#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    slots: Vec<[u32; 3]>,
}

impl Writer {
    pub(super) fn add_bytes(&mut self, content: &[u8]) -> Record {
        let record = self.slots.len() as Record;
        self.slots.push([self.bytes.len() as u32, content.len() as u32, checksum(record, content)]);
        self.bytes.extend(content);
        record
    }

    pub(super) fn add(&mut self, value: &impl Serialize) -> Record {
        self.add_bytes(&postcard::to_stdvec(value).unwrap_or_default())
    }

    /// The records, their slots, and the number of records.
    pub(super) fn finish(mut self) -> Vec<u8> {
        let count = self.slots.len() as u32;
        self.bytes.extend(self.slots.into_iter().flatten().chain([count]).flat_map(u32::to_le_bytes));
        self.bytes
    }
}

fn checksum(record: Record, content: &[u8]) -> u32 {
    xxh3_64_with_seed(content, record.into()) as u32
}

pub(super) struct Image {
    bytes: Box<dyn Deref<Target = [u8]>>,
    damaged: Cell<bool>,
}

impl Image {
    pub(super) fn new(bytes: impl Deref<Target = [u8]> + 'static) -> Self {
        Self { bytes: Box::new(bytes), damaged: Cell::new(false) }
    }

    pub(super) fn all(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether a record has failed to read, which makes every answer so far suspect.
    pub(super) fn is_damaged(&self) -> bool {
        self.damaged.get()
    }

    pub(super) fn last(&self) -> Option<Record> {
        u32::from_le_bytes(*self.bytes.last_chunk()?).checked_sub(1)
    }

    pub(super) fn bytes(&self, record: Record) -> Option<&[u8]> {
        let read = || {
            let later = self.last()?.checked_sub(record)? as usize;
            let slot = self.bytes.len().checked_sub(4 + (later + 1) * SLOT)?;
            let number = |index: usize| Some(u32::from_le_bytes(*self.bytes.get(slot + 4 * index..)?.first_chunk()?));
            let content = self.bytes.get(number(0)? as usize..)?.get(..number(1)? as usize)?;
            (checksum(record, content) == number(2)?).then_some(content)
        };
        self.vouch(read())
    }

    pub(super) fn get<'a, T: Deserialize<'a>>(&'a self, record: Record) -> Option<T> {
        self.vouch(postcard::from_bytes(self.bytes(record)?).ok())
    }

    pub(super) fn vouch<T>(&self, value: Option<T>) -> Option<T> {
        self.damaged.set(self.damaged.get() || value.is_none());
        value
    }
}
