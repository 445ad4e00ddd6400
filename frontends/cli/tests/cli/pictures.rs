//! `saliency`, on pictures as people have them.

use crate::Desk;
use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};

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

fn is_near(got: [u32; 2], expected: [u32; 2]) -> bool {
    got[0].abs_diff(expected[0]) <= 2 && got[1].abs_diff(expected[1]) <= 2
}

#[test]
fn every_kind_of_png_gives_the_same_map() {
    let (desk, plain) = (Desk::new(), DynamicImage::from(spot(45)));
    // What is transparent counts as white, whatever colour it hides.
    let cut_out = RgbaImage::from_fn(60, 40, |x, y| {
        if spot(45)[(x, y)][0] == 0 { Rgba([0, 0, 0, 255]) } else { Rgba([x as u8, 0, 99, 0]) }
    });
    let kinds: [DynamicImage; 7] = [
        plain.clone(),
        plain.to_luma8().into(),
        plain.to_luma16().into(),
        plain.to_luma_alpha16().into(),
        plain.to_rgb16().into(),
        DynamicImage::from(cut_out.clone()).to_rgba16().into(),
        cut_out.into(),
    ];
    kinds.iter().enumerate().for_each(|(n, picture)| picture.save(desk.path(&format!("in/{n}.png"))).unwrap());
    let packed = [(1, false), (2, false), (4, false), (1, true), (4, true), (8, true)];
    for (n, (bits, has_palette)) in (7..).zip(packed) {
        let mut encoder = png::Encoder::new(std::fs::File::create(desk.path(&format!("in/{n}.png"))).unwrap(), 60, 40);
        encoder.set_depth(png::BitDepth::from_u8(bits).unwrap());
        if has_palette {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(vec![0, 0, 0, 255, 255, 255]);
        }
        let (white, per_byte) = (if has_palette { 1 } else { (1 << bits) - 1 }, 8 / usize::from(bits));
        let byte = |pixels: &[u8]| {
            (0..per_byte).fold(0_u16, |byte, i| byte << bits | if pixels.get(i) == Some(&0) { 0 } else { white }) as u8
        };
        let data: Vec<u8> = plain.to_luma8().chunks(60).flat_map(|row| row.chunks(per_byte).map(byte)).collect();
        encoder.write_header().unwrap().write_image_data(&data).unwrap();
    }
    desk.write("in/notes.txt", "not a picture");
    for backend in ["cpu", "gpu"] {
        assert_eq!(desk.json(&format!("saliency in --out out --backend {backend}"))["images"], 13);
        assert!(desk.npy("out/0.npy").0.contains("(40, 60, )") && is_near(best(&desk, "0.png"), [45, 10]));
        assert!((1..13).all(|n| desk.floats(&format!("out/{n}.npy")) == desk.floats("out/0.npy")));
    }
}

#[test]
fn a_jpeg_is_turned_as_its_exif_data_says() {
    let (desk, mut bytes) = (Desk::new(), Vec::new());
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 95);
    // One entry: orientation 6, a quarter turn clockwise.
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
    spot(45).write_with_encoder(encoder).unwrap();
    desk.write("phone.JPG", bytes);
    desk.json("saliency phone.JPG --out out");
    assert!(desk.npy("out/phone.npy").0.contains("(60, 40, )") && is_near(best(&desk, "phone.JPG"), [29, 45]));
    assert_eq!(image::image_dimensions(desk.path("out/phone.png")).unwrap(), (40, 60));
}

#[test]
fn a_single_pixel_and_a_phones_picture_both_work() {
    let desk = Desk::new();
    RgbImage::new(1, 1).save(desk.path("dot.png")).unwrap();
    image::GrayImage::from_fn(4032, 3024, |x, y| {
        [if x.abs_diff(1000) < 150 && y.abs_diff(2000) < 150 { 0 } else { 200 }].into()
    })
    .save(desk.path("big.png"))
    .unwrap();
    assert_eq!(desk.json("saliency dot.png big.png --out out")["objects"], 1);
    assert!(desk.floats("out/dot.npy")[0] < 1e-6 && desk.npy("out/big.npy").1.len() == 4 * 4032 * 3024);
    let [x, y] = best(&desk, "big.png");
    assert!(x.abs_diff(1000) < 150 && y.abs_diff(2000) < 150);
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
    assert!(is_near(best(&desk, "same-2.png"), [50, 10]));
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
    assert!(desk.files("out") == ["objects.csv"] && desk.lines("out/objects.csv") == ["earlier"]);
}

#[test]
fn fixations_score_the_model_beside_a_centre_bias() {
    let desk = Desk::new();
    spot(8).save(desk.path("left.png")).unwrap();
    spot(51).save(desk.path("right.png")).unwrap();
    desk.write("gaze.csv", "image,x,y\nleft.png,8,10\nright,51,10\n");
    let scores = desk.json("saliency left.png right.png --out out --fixations gaze.csv")["scores"].clone();
    // The two places mirror each other, so the baseline cannot tell them apart.
    assert!(scores["model"]["shuffled_auc"] == 1.0 && scores["centre_bias"]["shuffled_auc"] == 0.5, "{scores}");
    assert!(scores["model"]["nss"].as_f64().unwrap() > 3.0 && scores["centre_bias"]["nss"].as_f64().unwrap() < 0.0);
}
