//! Pictures through the saliency shaders.

use super::map::Sink;
use super::picture::Picture;
use crate::gpu::buffers::{Buffers, Inputs};
use crate::gpu::layout::WORD;
use crate::gpu::network;
use crate::request::Model;
use crate::resample;
use fearless_simd::{Level, dispatch};
use mindseye_shaders::vision::{self, Batch, CellGrid, HEADER_WORDS, Header, NEUTRAL_WEIGHTS, NONE, TILE, View};
use mindseye_shaders::{DeviceError, Gpu, Readback, Submission, Work, kernels};
use mindseye_world::layout::pack;
use rayon::prelude::*;

/// Four planes of this many words take half of the default binding limit.
const CHUNK_WORDS: usize = 1 << 22;
/// The instructions of `contrast` and `smooth_map` for one cell.
const CELL_OPERATIONS: usize = 450;

/// The instructions and the words of `planes` that one picture takes.
fn load(model: Model, grid: CellGrid) -> (usize, usize) {
    let networks = usize::from(model == Model::Learned);
    (grid.cells() * CELL_OPERATIONS + networks * network::OPERATIONS, 4 * grid.cells() + networks * network::words())
}

/// For `contrast`, and for `learned`, which builds on it.
pub fn contrast(
    gpu: &Gpu,
    simd: Level,
    buffers: &mut (Buffers, Inputs),
    model: Model,
    grid: CellGrid,
    pictures: &[Picture<'_>],
    maps: &mut [Sink<'_>],
) -> Result<(), DeviceError> {
    let mut waiting = pictures;
    let mut chunks = std::iter::from_fn(|| {
        let (operations, words) = load(model, grid);
        let affordable = usize::try_from(gpu.allowance(Work::Pictures)).unwrap_or(usize::MAX) / operations;
        let count = affordable.min(4 * CHUNK_WORDS / words).max(1).min(waiting.len());
        let chunk = waiting.split_off(..count).filter(|chunk| !chunk.is_empty())?;
        Some(launch_contrast(gpu, simd, buffers, model, grid, chunk).map(|readback| (count, readback)))
    });
    let mut unfilled = maps;
    let mut next = chunks.next();
    while let Some(chunk) = next {
        let (count, readback) = chunk?;
        let maps = unfilled.split_off_mut(..count).expect("there is a map for every picture");
        // The next chunk computes while this one is read.
        next = chunks.next();
        readback.wait(gpu, |words| {
            let (headers, cells) = words.split_at(maps.len() * HEADER_WORDS as usize);
            let headers: &[Header] = bytemuck::cast_slice(headers);
            if headers.iter().any(|header| header.marks != vision::SURVEYED) {
                return Err(DeviceError::Failed("it left a saliency map unfinished".into()));
            }
            let cells = bytemuck::cast_slice::<_, f32>(cells).par_chunks(grid.cells());
            maps.par_iter_mut()
                .zip(cells)
                .for_each(|(map, cells)| dispatch!(simd, simd => map.set_from_cells(simd, grid, cells)));
            Ok(())
        })??;
    }
    Ok(())
}

fn launch_contrast(
    gpu: &Gpu,
    simd: Level,
    (buffers, inputs): &mut (Buffers, Inputs),
    model: Model,
    grid: CellGrid,
    pictures: &[Picture<'_>],
) -> Result<Readback, DeviceError> {
    let count = pictures.len();
    let plane = pictures.len() * grid.cells();
    let is_film = pictures.iter().any(|picture| picture.previous.is_some());
    let mut frames = vec![0; plane * (1 + usize::from(is_film))];
    frames.par_chunks_mut(grid.cells()).enumerate().for_each(|(index, cells)| {
        let picture = &pictures[index % count];
        dispatch!(simd, simd => resample::pool(simd, picture.frames()[index / count], picture.width, grid, cells));
    });
    // Four planes: the colours, those of the frame before, the response, and the map. Any tensors follow.
    let is_learned = model == Model::Learned;
    let (operations, words) = load(model, grid);
    let batch = Batch {
        cell_color: 0,
        previous: if is_film { plane as u32 } else { NONE },
        response: 2 * plane as u32,
        map: 3 * plane as u32,
        network: if is_learned { 4 * plane as u32 } else { NONE },
        ..Batch::empty()
    };
    inputs.batch.write(gpu, &[batch])?;
    inputs.views.write(gpu, &vec![View { weights: NEUTRAL_WEIGHTS, ..View::default() }; count])?;
    let header_words = count * HEADER_WORDS as usize;
    buffers.results.reserve(gpu, WORD * header_words)?;
    buffers.planes.reserve(gpu, WORD * words * count)?;
    if is_learned {
        buffers.upload_weights(gpu)?;
    }
    buffers.planes.write_at(gpu, 0, &frames);

    let bindings = buffers.with(inputs);
    let mut submission = Submission::new(gpu, &bindings);
    submission.declare(Work::Pictures, (count * operations) as u64);
    submission.clear(&buffers.results, header_words);
    submission.dispatch(&kernels::CONTRAST.on(grid), [count as u32, 1, 1]);
    if is_learned {
        network::dispatch(&mut submission, count as u32);
    }
    submission.dispatch(&kernels::SMOOTH.on(grid), [count as u32, 1, 1]);
    submission.read_back(&[(&buffers.results, 0..header_words), (&buffers.planes, 3 * plane..4 * plane)])
}

/// `ava` judges each pixel alone, so all pictures go through it as one stream of pixels. A chunk is too little work
/// to need an allowance.
pub fn ava(
    gpu: &Gpu,
    (buffers, inputs): &mut (Buffers, Inputs),
    pictures: &[Picture<'_>],
    maps: &mut [Sink<'_>],
) -> Result<(), DeviceError> {
    const ROW: usize = 256;
    let mut frames =
        [0, 1].map(|frame| pictures.iter().flat_map(move |picture| picture.frames()[frame]).copied().map(pack));
    let mut values = maps.iter_mut().flat_map(|map| &mut *map.values);
    loop {
        let [colors, previous] = frames.each_mut().map(|frame| frame.take(CHUNK_WORDS).collect::<Vec<u32>>());
        if colors.is_empty() {
            return Ok(());
        }
        let rows = colors.len().div_ceil(ROW) as u32;
        let plane = colors.len().next_multiple_of(ROW);
        let batch = Batch {
            size: [ROW as u32, rows],
            color: 0,
            previous: plane as u32,
            response: 2 * plane as u32,
            ..Batch::empty()
        };
        inputs.batch.write(gpu, &[batch])?;
        buffers.planes.reserve(gpu, WORD * 3 * plane)?;
        buffers.planes.write_at(gpu, 0, &colors);
        buffers.planes.write_at(gpu, WORD * plane, &previous);
        let bindings = buffers.with(inputs);
        let mut submission = Submission::new(gpu, &bindings);
        submission.dispatch(&kernels::AVA, [ROW as u32 / TILE, rows.div_ceil(TILE), 1]);
        let readback = submission.read_back(&[(&buffers.planes, 2 * plane..2 * plane + colors.len())])?;
        readback.wait(gpu, |words| {
            for (word, value) in words.iter().zip(&mut values) {
                *value = f32::from_bits(*word);
            }
        })?;
    }
}
