//! The saliency of ready pictures, as stills and as frames of a film.

use super::comparison::compare;
use super::finishes::any_color;
use super::pair::Pair;
use super::runner::{Case, Devices, Findings};
use super::scenes::random;
use super::tolerances::SALIENCY;
use mindseye::perception::{Model, Picture, Saliency, SaliencyMap};
use mindseye::{Device, Error};

/// The size of the model's grid, one above it, a thin one, and one that `ava` cuts into rows that do not come out even.
const SIZES: [[u32; 2]; 4] = [[64, 64], [65, 65], [3, 500], [333, 101]];

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("pictures with contrast", |devices| compare_maps(devices, Model::Contrast, 64, &SIZES)),
        Case::new("pictures on 32 cells", |devices| {
            compare_maps(devices, Model::Contrast, 32, &[[32, 32], [333, 101]])
        }),
        Case::new("pictures on 16 cells", |devices| compare_maps(devices, Model::Contrast, 16, &[[16, 16], [64, 64]])),
        Case::new("pictures with learned", |devices| compare_maps(devices, Model::Learned, 64, &SIZES)),
        Case::new("pictures with ava", |devices| compare_maps(devices, Model::Ava, 64, &SIZES)),
        Case::new("a picture of one pixel with ava", |devices| compare_maps(devices, Model::Ava, 64, &[[1, 1]])),
    ]
}

pub fn analyse(device: &Device, pictures: &[Picture<'_>], model: Model, cells: u32) -> Result<Vec<SaliencyMap>, Error> {
    let mut maps = Vec::new();
    Saliency::new(device).cells(cells).analyse(pictures, model, &mut maps)?;
    Ok(maps)
}

/// Squares of `side` pixels, each of any colour.
fn mosaic([width, height]: [u32; 2], side: u32) -> Vec<u8> {
    let square_of = |pixel: u32| pixel / width / side * width + pixel % width / side;
    (0..width * height).flat_map(|pixel| any_color(&mut random((side + square_of(pixel)) as usize))).collect()
}

/// All sizes go in one batch: each as a still, and as the frame after another.
fn compare_maps(devices: &Devices, model: Model, cells: u32, sizes: &[[u32; 2]]) -> Findings {
    let frames: Vec<[Vec<u8>; 2]> = sizes.iter().map(|size| [mosaic(*size, 7), mosaic(*size, 11)]).collect();
    let mut pictures = Vec::new();
    for (&[width, height], [first, second]) in sizes.iter().zip(&frames) {
        let still = Picture::new(width, height, first)?;
        pictures.extend([still, Picture::new(width, height, second)?.after(still)?]);
    }
    let maps = devices.try_map(|device| analyse(device, &pictures, model, cells))?;

    let mut comparisons = Vec::new();
    for (index, [width, height]) in sizes.iter().enumerate() {
        let pixels_of = |picture: usize| Pair::by_place(maps.map(|maps| maps[picture].values()));
        let pixels = [pixels_of(2 * index), pixels_of(2 * index + 1)].concat();
        comparisons.push(compare(format!("saliency at {width}x{height}"), SALIENCY, &pixels, |value| [**value]));
    }
    Ok(comparisons)
}
