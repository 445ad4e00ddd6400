//! `saliency`, on pictures as people have them.

use crate::{Desk, number};
use image::{DynamicImage, GrayImage, ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};
use std::fs::File;
use std::path::Path;

/// White, 60×40, with a dark square whose middle is at (`x`, 10).
fn spot(x: u32) -> RgbImage {
    RgbImage::from_fn(60, 40, |column, row| {
        Rgb([if column.abs_diff(x) <= 2 && row.abs_diff(10) <= 2 { 0 } else { 255 }; 3])
    })
}

/// The place of a picture's best object.
fn best(desk: &Desk, image: &str) -> [u32; 2] {
    let line = desk.lines("out/objects.csv").into_iter().find(|line| line.starts_with(&format!("{image},1,"))).unwrap();
    [3, 4].map(|column| line.split(',').nth(column).unwrap().parse().unwrap())
}

#[track_caller]
fn assert_near(got: [u32; 2], expected: [u32; 2]) {
    assert!(got[0].abs_diff(expected[0]) <= 2 && got[1].abs_diff(expected[1]) <= 2, "{got:?}");
}

/// Saves a black and white picture with few bits to a pixel, or with a palette, as `image` cannot.
fn save_packed(path: &Path, picture: &GrayImage, bits: u8, has_palette: bool) {
    let mut encoder = png::Encoder::new(File::create(path).unwrap(), picture.width(), picture.height());
    encoder.set_depth(png::BitDepth::from_u8(bits).unwrap());
    if has_palette {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(vec![0, 0, 0, 255, 255, 255]);
    }
    let white = if has_palette { 1 } else { (1 << bits) - 1 };
    let per_byte = 8 / usize::from(bits);
    let pack = |pixels: &[u8]| {
        let codes = (0..per_byte).map(|index| if pixels.get(index) == Some(&0) { 0 } else { white });
        codes.fold(0_u16, |byte, code| byte << bits | code) as u8
    };
    let rows = picture.chunks(picture.width() as usize);
    let data: Vec<u8> = rows.flat_map(|row| row.chunks(per_byte).map(pack)).collect();
    encoder.write_header().unwrap().write_image_data(&data).unwrap();
}

#[test]
fn objects_are_found_on_the_grid_that_is_asked_for() {
    let desk = Desk::new();
    RgbImage::from_fn(64, 64, |x, y| Rgb([if [x, y] == [21, 41] { 255 } else { 0 }, 0, 0]))
        .save(desk.path("dot.png"))
        .unwrap();
    // The middle of the cell that holds the dot.
    for (cells, peak) in [(64, [21, 41]), (16, [22, 42])] {
        desk.json(&format!("saliency dot.png --out out --model ava --cells {cells} --backend cpu"));
        assert_eq!(best(&desk, "dot.png"), peak);
    }
    for command in ["saliency dot.png --out out", "perceive frame.json --out out", "bench perception"] {
        desk.assert_refuses(&format!("{command} --cells 48"), "must be 16, 32 or 64, but is 48");
    }
}

#[test]
fn every_kind_of_png_gives_the_same_map() {
    let desk = Desk::new();
    let plain = DynamicImage::from(spot(45));
    let grey = plain.to_luma8();
    // What is transparent counts as white, whatever colour it hides.
    let cut_out =
        RgbaImage::from_fn(
            60,
            40,
            |x, y| {
                if grey[(x, y)][0] == 0 { Rgba([0, 0, 0, 255]) } else { Rgba([x as u8, 0, 99, 0]) }
            },
        );
    let kinds: [DynamicImage; 7] = [
        plain.clone(),
        plain.to_luma8().into(),
        plain.to_luma16().into(),
        plain.to_luma_alpha16().into(),
        plain.to_rgb16().into(),
        DynamicImage::from(cut_out.clone()).to_rgba16().into(),
        cut_out.into(),
    ];
    for (number, picture) in kinds.iter().enumerate() {
        picture.save(desk.path(&format!("in/{number}.png"))).unwrap();
    }
    let packed = [(1, false), (2, false), (4, false), (1, true), (4, true), (8, true)];
    for (number, (bits, has_palette)) in (7..).zip(packed) {
        save_packed(&desk.path(&format!("in/{number}.png")), &grey, bits, has_palette);
    }
    desk.write("in/notes.txt", "not a picture");

    for backend in ["cpu", "gpu"] {
        assert_eq!(desk.json(&format!("saliency in --out out --backend {backend}"))["images"], 13);
        assert!(desk.npy("out/0.npy").0.contains("(40, 60, )"));
        assert_near(best(&desk, "0.png"), [45, 10]);
        let first = desk.floats("out/0.npy");
        assert_eq!(first.len(), 40 * 60);
        for number in 1..13 {
            assert!(desk.floats(&format!("out/{number}.npy")) == first, "picture {number} on {backend}");
        }
        // Otherwise the next backend could pass with this one's files.
        std::fs::remove_dir_all(desk.path("out")).unwrap();
    }
}

#[test]
fn a_jpeg_is_turned_as_its_exif_data_says() {
    let desk = Desk::new();
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 95);
    // One entry: orientation 6, a quarter turn clockwise.
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
    spot(45).write_with_encoder(encoder).unwrap();
    desk.write("phone.JPG", bytes);
    desk.json("saliency phone.JPG --out out");
    assert!(desk.npy("out/phone.npy").0.contains("(60, 40, )"));
    assert_near(best(&desk, "phone.JPG"), [29, 45]);
    assert_eq!(image::image_dimensions(desk.path("out/phone.png")).unwrap(), (40, 60));
}

#[test]
fn a_single_pixel_and_a_phones_picture_both_work() {
    let desk = Desk::new();
    RgbImage::new(1, 1).save(desk.path("dot.png")).unwrap();
    let is_dark = |x: u32, y: u32| x.abs_diff(1000) < 150 && y.abs_diff(2000) < 150;
    let big = GrayImage::from_fn(4032, 3024, |x, y| [if is_dark(x, y) { 0 } else { 200 }].into());
    big.save(desk.path("big.png")).unwrap();
    assert_eq!(desk.json("saliency dot.png big.png --out out")["objects"], 1);
    assert!(desk.floats("out/dot.npy")[0] < 1e-6);
    assert_eq!(desk.floats("out/big.npy").len(), 4032 * 3024);
    let [x, y] = best(&desk, "big.png");
    assert!(is_dark(x, y));
}

#[test]
fn a_folder_of_frames_is_a_film_in_the_order_of_its_numbers() {
    let desk = Desk::new();
    for (name, x) in [("f9", 20), ("f10", 30), ("f11", 30)] {
        spot(x).save(desk.path(&format!("film/{name}.png"))).unwrap();
    }
    desk.json("saliency film --out out --sequence --model ava");
    // A dark pixel has nothing but its change: a quarter in the frame in which it turns dark.
    let at_spot =
        [("f9", 20), ("f10", 30), ("f11", 30)].map(|(name, x)| desk.floats(&format!("out/{name}.npy"))[10 * 60 + x]);
    assert!(at_spot.iter().zip([0.0, 0.25, 0.0]).all(|(got, expected)| (got - expected).abs() < 1e-6), "{at_spot:?}");
    RgbImage::new(5, 5).save(desk.path("film/f12.png")).unwrap();
    desk.assert_refuses(
        "saliency film --out other --sequence",
        "f12.png: `size` is 5×5, but the frame before is 60×40",
    );
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let desk = Desk::new();
    spot(10).save(desk.path("a/same.png")).unwrap();
    spot(50).save(desk.path("b/same.png")).unwrap();
    desk.json("saliency a b --out out");
    assert_eq!(desk.files("out"), ["objects.csv", "same-2.npy", "same-2.png", "same.npy", "same.png"]);
    assert_near(best(&desk, "same-2.png"), [50, 10]);
    desk.assert_refuses("saliency a/same.png --out a", "would overwrite the input");
    assert_eq!(desk.files("a"), ["same.png"]);
}

#[test]
fn a_broken_picture_is_named_and_leaves_the_folder_as_it_was() {
    let desk = Desk::new();
    spot(10).save(desk.path("good.png")).unwrap();
    desk.write("cut.png", &std::fs::read(desk.path("good.png")).unwrap()[..80]);
    desk.write("text.png", "hello");
    desk.write("out/objects.csv", "earlier");
    for name in ["cut.png", "text.png", "gone.png"] {
        desk.assert_refuses(&format!("saliency good.png {name} --out out"), &format!("{name}: "));
    }
    assert_eq!(desk.files("out"), ["objects.csv"]);
    assert_eq!(desk.read("out/objects.csv"), "earlier");
}

#[test]
fn fixations_score_the_model_beside_a_centre_bias() {
    let desk = Desk::new();
    spot(8).save(desk.path("left.png")).unwrap();
    spot(51).save(desk.path("right.png")).unwrap();
    desk.write("gaze.csv", "image,x,y\nleft.png,8,10\nright,51,10\n");
    let scores = desk.json("saliency left.png right.png --out out --fixations gaze.csv")["scores"].clone();
    // The two places mirror each other, so the baseline cannot tell them apart.
    assert_eq!(scores["centre_bias"]["shuffled_auc"], 0.5);
    assert_eq!(scores["model"]["shuffled_auc"], 1.0);
    assert!(number(&scores["centre_bias"]["nss"]) < 0.0);
    assert!(number(&scores["model"]["nss"]) > 3.0);
}
