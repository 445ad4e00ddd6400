//! Saliency of ready pictures.

use crate::common::*;
use crate::reference::{self, Map};
use crate::saliency::assert_close;
use mindseye_perception::*;
use mindseye_shaders::DeviceExt;

fn picture(width: u32, pixels: &[[u8; 3]]) -> Picture<'_> {
    Picture::new(width, pixels.len() as u32 / width, pixels.as_flattened()).unwrap()
}

fn for_every_backend(pictures: &[Picture<'_>], model: Model, cells: u32, check: impl Fn(&[SaliencyMap])) {
    for device in devices() {
        println!("on {device}");
        let mut maps = Vec::new();
        Saliency::new(device).cells(cells).analyse(pictures, model, &mut maps).unwrap();
        assert_eq!(maps.len(), pictures.len());
        check(&maps);
    }
}

#[test]
fn ava_gives_the_values_of_its_equations() {
    let still = [[255, 0, 0], [0, 0, 255], [255, 255, 0], [255; 3], [0; 3]];
    let pictures = [picture(5, &still), picture(1, &still[3..4]).after(picture(1, &still[4..])).unwrap()];
    for_every_backend(&pictures, Model::Ava, 64, |maps| {
        assert_close(maps[0].values(), &[1.0 / 3.0, 1.0 / 3.0, 2.0 / 3.0, 0.25, 0.0]);
        assert_close(maps[1].values(), &[0.5]);
    });
}

#[test]
fn contrast_of_stills_and_films_matches_the_reference() {
    let mut random = random(30);
    let frames = [5, 7].map(|patch| {
        let colors: Vec<[u8; 3]> = (0..256).map(|_| any_color(&mut random)).collect();
        (0..4096).map(|pixel| colors[pixel / 64 / patch * 16 + pixel % 64 / patch]).collect::<Vec<_>>()
    });
    let still = picture(64, &frames[0]);
    let pictures = [still, picture(64, &frames[1]).after(still).unwrap()];
    for cells in GRIDS {
        let [one, two] = frames.each_ref().map(|frame| reference::pool(frame, 64, cells as usize));
        let change = one.iter().zip(&two).map(|(a, b)| (reference::brightness(*a) - reference::brightness(*b)).abs());
        let expected = [(&one, Map::new(cells as i32, |_, _| 0.0)), (&two, Map(change.collect()))]
            .map(|(colors, change)| reference::smooth_map(&reference::contrast(colors, &change, Focus::default())));
        for_every_backend(&pictures, Model::Contrast, cells, |maps| {
            for (map, expected) in maps.iter().zip(&expected) {
                assert_close(map.values(), &reference::stretch(expected, 64, 64));
            }
        });
    }
}

#[test]
fn a_uniform_picture_of_any_size_gives_a_finite_map_and_no_objects() {
    let frames = [
        (1, vec![[255; 3]; 1]),
        (64, vec![[0; 3]; 4096]),
        (3, vec![RED; 3 * 500]),
        (333, vec![[255, 255, 0]; 333 * 100]),
    ];
    let pictures = frames.each_ref().map(|(width, pixels)| picture(*width, pixels));
    for (model, cells, highest) in [(Model::Contrast, 64, 1e-6), (Model::Contrast, 16, 1e-6), (Model::Ava, 64, 0.67)] {
        for_every_backend(&pictures, model, cells, |maps| {
            for map in maps {
                assert!(map.objects().is_empty());
                assert!(every(map.values(), |value| (0.0..highest).contains(value)));
            }
        });
    }
}

#[test]
fn objects_are_the_connected_salient_regions() {
    // A yellow U, whose arms meet only at the bottom, and a red square in the corner, on black; two pixels to a cell.
    let is_u = |x, y| (20..60).contains(&x) && (40..80).contains(&y) && !((30..50).contains(&x) && y < 70);
    let color = |x, y| if is_u(x, y) { [255, 255, 0] } else { [if x >= 118 && y >= 120 { 255 } else { 0 }, 0, 0] };
    let pixels: Vec<[u8; 3]> = (0..128 * 128).map(|pixel| color(pixel % 128, pixel / 128)).collect();
    for_every_backend(&[picture(128, &pixels)], Model::Ava, 64, |maps| {
        let found: Vec<_> = maps[0].objects().iter().map(|object| (object.pixels, object.bounds)).collect();
        assert_eq!(found, [(40 * 40 - 20 * 30, [20, 40, 59, 79]), (80, [118, 120, 127, 127])]);
    });
    // At eight pixels to a cell, each takes in the cells that it touches.
    for_every_backend(&[picture(128, &pixels)], Model::Ava, 16, |maps| {
        let found: Vec<_> = maps[0].objects().iter().map(|object| (object.pixels, object.bounds)).collect();
        assert_eq!(found, [(48 * 40 - 16 * 24, [16, 40, 63, 79]), (16 * 8, [112, 120, 127, 127])]);
    });
    let is_cat = |x: i32, y: i32| (x - 150).abs() < 8 && (y - 30).abs() < 6;
    let pixels: Vec<[u8; 3]> =
        (0..200 * 100).map(|pixel| if is_cat(pixel % 200, pixel / 200) { [0; 3] } else { [250; 3] }).collect();
    for cells in GRIDS {
        for_every_backend(&[picture(200, &pixels)], Model::Contrast, cells, |maps| {
            let [cat_on_snow] = maps[0].objects() else { panic!("{:?}", maps[0].objects()) };
            assert!(cat_on_snow.peak[0].abs_diff(150) < 8 && cat_on_snow.peak[1].abs_diff(30) < 6);
        });
    }
}

#[test]
fn a_picture_that_does_not_add_up_is_refused() {
    assert_eq!(Picture::new(2, 2, &[0; 11]).unwrap_err().field(), "rgb");
    assert_eq!(Picture::check_size(1 << 15, 1 << 15).unwrap_err().field(), "width × height");
    assert_eq!(Picture::new(0, 2, &[]).unwrap_err().field(), "width");
    assert_eq!(picture(2, &[RED; 2]).after(picture(1, &[RED; 2])).unwrap_err().field(), "size");
}

#[test]
fn how_a_batch_of_pictures_is_cut_changes_no_bit() {
    let mut random = random(7);
    let bytes: Vec<u8> = (0..7 * 3 * 20 * 20).map(|_| random.below(256) as u8).collect();
    let stills: Vec<Picture<'_>> = bytes.chunks(3 * 20 * 20).map(|rgb| Picture::new(20, 20, rgb).unwrap()).collect();
    // A chunk that has a frame of a film is laid out in another way.
    let mut pictures = stills.clone();
    pictures[4] = stills[4].after(stills[3]).unwrap();
    let device = Device::new(Backend::Gpu).unwrap();
    let cut = |allowance: u64| {
        device.gpu().unwrap().fix_allowance(allowance);
        let before = device.traffic().submissions;
        let mut maps = Vec::new();
        Saliency::new(&device).analyse(&pictures, Model::Contrast, &mut maps).unwrap();
        let values: Vec<f32> = maps.iter().flat_map(SaliencyMap::values).copied().collect();
        (values, device.traffic().submissions - before)
    };
    let [whole, pairs, singles] = [u64::MAX, 4_000_000, 1].map(cut);
    assert_eq!([whole.1, pairs.1, singles.1], [1, 4, 7]);
    assert!(whole.0 == pairs.0 && whole.0 == singles.0);
}
