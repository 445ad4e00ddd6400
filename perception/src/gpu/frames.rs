//! The colours of each eye's last look, which `ava` compares the next with. They stay on the device.

use super::layout::WORD;
use crate::pass::EyeKey;
use mindseye_shaders::vision::NONE;
use mindseye_shaders::{Buffer, DeviceError, Gpu, MAX_BINDING_BYTES, Submission};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Where a frame lies.
#[derive(Clone, Copy)]
struct Place {
    shelf: usize,
    index: usize,
}

/// A buffer for frames of one size. It never grows, so no frame is ever moved.
struct Shelf {
    buffer: Buffer,
    pixels: usize,
    capacity: usize,
    /// The next to be taken comes last.
    free: Vec<usize>,
}

impl Shelf {
    fn words(&self, index: usize) -> Range<usize> {
        index * self.pixels..(index + 1) * self.pixels
    }
}

/// Frames that follow each other both on a shelf and in a chunk, so that one copy moves them all.
#[derive(Clone)]
pub struct Run {
    shelf: usize,
    words: Range<usize>,
}

#[derive(Default)]
pub struct Frames {
    shelves: Vec<Shelf>,
    places: FxHashMap<EyeKey, Place>,
}

impl Frames {
    /// Where the frames of some eyes lie, in their order. An eye that is new here, or whose camera has changed size, starts
    /// with what `from_host` gives it, if that has the right size.
    pub fn locate(
        &mut self,
        gpu: &Gpu,
        keys: impl ExactSizeIterator<Item = EyeKey>,
        pixels: usize,
        mut from_host: impl FnMut(EyeKey) -> Vec<u32>,
    ) -> Result<Vec<Run>, DeviceError> {
        let count = keys.len();
        let mut runs: Vec<Run> = Vec::new();
        for key in keys {
            let place = match self.places.get(&key).filter(|place| self.shelves[place.shelf].pixels == pixels) {
                Some(place) => *place,
                None => self.admit(gpu, key, pixels, count, from_host(key))?,
            };
            let words = self.shelves[place.shelf].words(place.index);
            match runs.last_mut() {
                Some(run) if run.shelf == place.shelf && run.words.end == words.start => run.words.end = words.end,
                _ => runs.push(Run { shelf: place.shelf, words }),
            }
        }
        Ok(runs)
    }

    /// A new shelf has room for the `expected` frames, or doubles the room for their size.
    fn admit(
        &mut self,
        gpu: &Gpu,
        key: EyeKey,
        pixels: usize,
        expected: usize,
        mut frame: Vec<u32>,
    ) -> Result<Place, DeviceError> {
        self.forget(key);
        let has_room = self.shelves.iter().position(|shelf| shelf.pixels == pixels && !shelf.free.is_empty());
        if has_room.is_none() {
            let alike = self.shelves.iter().filter(|shelf| shelf.pixels == pixels);
            let so_far: usize = alike.map(|shelf| shelf.capacity).sum();
            let capacity = expected.max(so_far).min(MAX_BINDING_BYTES / (WORD * pixels));
            let mut buffer = Buffer::storage(gpu, "the eyes' last frames");
            buffer.reserve(gpu, WORD * pixels * capacity)?;
            self.shelves.push(Shelf { buffer, pixels, capacity, free: (0..capacity).rev().collect() });
        }
        let shelf = has_room.unwrap_or(self.shelves.len() - 1);
        let index = self.shelves[shelf].free.pop().expect("the shelf has room");
        if frame.len() != pixels {
            // That is no colour, so the kernel knows that there was no frame before.
            frame = vec![NONE; pixels];
        }
        self.shelves[shelf].buffer.write_at(gpu, WORD * pixels * index, &frame);
        self.places.insert(key, Place { shelf, index });
        Ok(Place { shelf, index })
    }

    /// Copies frames into `planes`, end to end from the word `start` on.
    pub fn load(&self, submission: &mut Submission<'_>, runs: &[Run], planes: &Buffer, mut start: usize) {
        for run in runs {
            submission.copy(&self.shelves[run.shelf].buffer, run.words.clone(), planes.raw(), start);
            start += run.words.len();
        }
    }

    /// The reverse of [`load`](Self::load).
    pub fn store(&self, submission: &mut Submission<'_>, runs: &[Run], planes: &Buffer, mut start: usize) {
        for run in runs {
            let end = start + run.words.len();
            submission.copy(planes, start..end, self.shelves[run.shelf].buffer.raw(), run.words.start);
            start = end;
        }
    }

    /// Reads back the frames of those eyes that `is_wanted` takes and that have looked.
    pub fn read(
        &self,
        gpu: &Gpu,
        is_wanted: impl Fn(&EyeKey) -> bool,
    ) -> Result<FxHashMap<EyeKey, Vec<u32>>, DeviceError> {
        let mut by_shelf = vec![Vec::new(); self.shelves.len()];
        for (key, place) in self.places.iter().filter(|(key, _)| is_wanted(key)) {
            by_shelf[place.shelf].push((*key, place.index));
        }
        let mut frames = FxHashMap::default();
        for (shelf, wanted) in self.shelves.iter().zip(by_shelf).filter(|(_, wanted)| !wanted.is_empty()) {
            let parts: Vec<_> = wanted.iter().map(|(_, index)| (&shelf.buffer, shelf.words(*index))).collect();
            Submission::new(gpu, &[]).read_back(&parts)?.wait(gpu, |words| {
                let all = wanted.iter().zip(words.chunks(shelf.pixels));
                frames.extend(all.filter(|(_, frame)| frame[0] != NONE).map(|((key, _), frame)| (*key, frame.into())));
            })?;
        }
        Ok(frames)
    }

    pub fn forget(&mut self, key: EyeKey) {
        if let Some(place) = self.places.remove(&key) {
            self.shelves[place.shelf].free.push(place.index);
        }
    }

    pub fn forget_all(&mut self, is_forgotten: impl Fn(&EyeKey) -> bool) {
        for (_, place) in self.places.extract_if(|key, _| is_forgotten(key)) {
            self.shelves[place.shelf].free.push(place.index);
        }
    }
}
