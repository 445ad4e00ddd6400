//! A column that knows which of its pages have changed, so that only those go to a device.

use bytemuck::{Pod, bytes_of};
use mindseye_shaders::Device;
use mindseye_types::Spread;
use rayon::prelude::*;
use std::ops::{Deref, Range};

const PAGE_ITEMS: usize = 256;
/// An item takes a few nanoseconds.
const PAGES_PER_THREAD: usize = 16;

#[derive(Default)]
pub struct Paged<T> {
    items: Vec<T>,
    /// Counts the updates.
    revision: u64,
    /// For each page, the update that last changed it.
    page_revisions: Vec<u64>,
}

impl<T> Deref for Paged<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Pod + Send> Paged<T> {
    /// As [`update`](Self::update), for only some of its items if those are named.
    pub fn update_among(
        &mut self,
        device: &Device,
        length: usize,
        only: Option<&[u32]>,
        item: impl Fn(usize, &T) -> T + Sync,
    ) -> bool {
        let Some(indices) = only else { return self.update(device, length, item) };
        self.revision += 1;
        let mut has_changed = false;
        for index in indices.iter().map(|index| *index as usize) {
            let new = item(index, &self.items[index]);
            if bytes_of(&new) != bytes_of(&self.items[index]) {
                self.items[index] = new;
                self.page_revisions[index / PAGE_ITEMS] = self.revision;
                has_changed = true;
            }
        }
        has_changed
    }

    /// Gives it `length` items. `item` makes each from its index and its old value. Gives whether any has changed.
    pub fn update(&mut self, device: &Device, length: usize, item: impl Fn(usize, &T) -> T + Sync) -> bool {
        let known = self.items.len();
        self.revision += 1;
        let revision = self.revision;
        self.items.resize(length, T::zeroed());
        self.page_revisions.resize(length.div_ceil(PAGE_ITEMS), revision);
        let pages = self.items.par_chunks_mut(PAGE_ITEMS).zip(&mut self.page_revisions).enumerate();
        pages.spread(device, PAGES_PER_THREAD, |(page, (items, page_revision))| {
            let first = page * PAGE_ITEMS;
            let mut has_changed = first + items.len() > known;
            for (index, stored) in (first..).zip(items) {
                let new = item(index, stored);
                has_changed = has_changed || bytes_of(&new) != bytes_of(stored);
                *stored = new;
            }
            if has_changed {
                *page_revision = revision;
            }
        });
        length != known || self.page_revisions.contains(&revision)
    }

    /// For changes that need not reach a device.
    pub fn untracked(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The runs of items whose pages have changed since a revision. Since 0, all have.
    pub fn changed_since(&self, revision: u64) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.page_revisions.chunk_by(move |a, b| (*a > revision) == (*b > revision)).filter_map(move |run| {
            let items = start..self.items.len().min(start + run.len() * PAGE_ITEMS);
            start = items.end;
            (run[0] > revision).then_some(items)
        })
    }
}
