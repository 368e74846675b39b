//! Frames, exact comparison and image files.

use std::fs;
use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, Luma, LumaA, Rgba};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::testing::{painted, plain};
use super::*;
use crate::{ErrorCode, Point};

fn pattern(x: u32, y: u32) -> [u8; 3] {
    [(x * 3) as u8, (y * 5) as u8, 90]
}

fn exact() -> DiffOptions {
    DiffOptions::new().mode(DiffMode::Exact)
}

#[track_caller]
fn refusal<T: fmt::Debug>(result: Result<T>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidInput, "{error}");
    error.to_string()
}

fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A PNG file with the given chunks after its header.
fn raw_png(width: u32, height: u32, colour_type: u8, chunks: &[(&[u8], &[u8])]) -> Vec<u8> {
    let header =
        [&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, colour_type, 0, 0, 0]].concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, data) in [&[(&b"IHDR"[..], &header[..])], chunks, &[(b"IEND", b"")]].concat() {
        let body = [name, data].concat();
        let step = |crc: u32, _| (crc >> 1) ^ (0xEDB8_8320 * (crc & 1));
        let crc = !body.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
        file.extend([&(data.len() as u32).to_be_bytes()[..], &body, &crc.to_be_bytes()].concat());
    }
    file
}

#[test]
fn the_fourth_byte_never_counts() {
    let (a, b) = (painted(70, 9, 0, pattern), painted(70, 9, 77, pattern));
    assert_eq!(a, b);
    assert_eq!(a.changed_area(&b, &[]), None);
    assert_eq!(a.shrink_to(20).unwrap(), b.shrink_to(20).unwrap());
    assert_eq!(a.encode(ImageFormat::Png).unwrap(), b.encode(ImageFormat::Png).unwrap());
    assert_ne!(a, a.with_filled(&[Rect::new(69, 8, 5, 5)], [1, 2, 3]));
    assert_ne!(plain(2, 3, [0; 3]), plain(3, 2, [0; 3]));
    assert_eq!(format!("{a:?}"), "Frame(70x9)");
}

#[test]
fn a_change_is_found_anywhere_in_the_widest_row() {
    let frame = plain(Size::MAX_SIDE, 1, [7; 3]);
    for x in [0, 31, 32, 2047, 2048, 9000, 16_383] {
        let spot = Rect::new(x, 0, 1, 1);
        assert_eq!(frame.changed_area(&frame.with_filled(&[spot], [7, 7, 8]), &[]), Some(spot));
    }
}

#[test]
fn pixels_must_fill_the_size() {
    assert!(Frame::from_bgrx(Size::new(2, 2), vec![0; 15]).is_err());
    refusal(Frame::from_bgrx(Size::new(0, 2), Vec::new()));
}

#[test]
fn crops_are_clipped() {
    let frame = painted(10, 10, 0, pattern);
    let part = frame.crop(Rect::new(7, -2, 9, 4)).unwrap();
    assert_eq!(part, painted(3, 2, 0, |x, y| pattern(x + 7, y)));
    assert_eq!(
        (part.pixel(2, 1), part.pixel(3, 0), part.pixel(0, 2)),
        (Some(pattern(9, 1)), None, None)
    );
    assert_eq!(frame.crop(Rect::new(10, 0, 5, 5)), None);
}

#[test]
fn shrinking_keeps_shape_and_colour() {
    let frame = plain(200, 50, [10, 120, 250]);
    assert_eq!(frame.shrink_to(40).unwrap(), plain(40, 10, [10, 120, 250]));
    assert_eq!(frame.shrink_to(1).unwrap().size(), Size::new(1, 1));
    assert_eq!(frame.shrink_to(u32::MAX).unwrap(), frame);
    refusal(frame.shrink_to(0));
}

#[test]
fn comparisons_that_cannot_fail_are_refused() {
    let frame = plain(10, 10, [0; 3]);
    let refused = |options: DiffOptions| refusal(frame.diff(&frame, &options));
    assert!(refused(exact().region(Rect::new(10, 0, 5, 5))).contains("outside"));
    assert!(refused(exact().region(Rect::new(1, 1, 0, 5))).contains("empty"));
    let halves = exact().ignore(Rect::new(0, 0, 6, 10)).ignore(Rect::new(4, -1, 9, 20));
    assert!(refused(halves).contains("ignore"));
    refused(exact().threshold(0.1));
    refused(DiffOptions::new().tolerance(1));
    refused(DiffOptions::new().threshold(f64::NAN));
    refused(DiffOptions::new().threshold(1.5));
}

fn rects() -> impl Strategy<Value = Rect> {
    (-9..80, -3..12, 0..90u32, 0..12u32)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn diffs_agree_with_counting_pixel_by_pixel(
        sizes in prop::array::uniform2((1..100u32, 1..12u32)),
        (spot, colour) in (rects(), any::<[u8; 3]>()),
        region in prop::option::of(rects()),
        ignore in prop::collection::vec(rects(), 0..4),
        tolerance in prop_oneof![Just(0), any::<u8>()],
    ) {
        let a = painted(sizes[0].0, sizes[0].1, 3, pattern).with_filled(&[spot], colour);
        let b = painted(sizes[1].0, sizes[1].1, 8, pattern);
        let (mut changed, mut total, mut ignored) = (Vec::new(), 0, 0);
        for point in (0..1200).map(|i| Point::new(i % 100, i / 100)) {
            let pair = [&a, &b].map(|frame| frame.pixel(point.x as u32, point.y as u32));
            if pair == [None; 2] || region.is_some_and(|region| !region.contains(point)) {
                continue;
            }
            if ignore.iter().any(|hole| hole.contains(point)) {
                ignored += 1;
                continue;
            }
            total += 1;
            if !matches!(pair, [Some(a), Some(b)] if (0..3).all(|c| a[c].abs_diff(b[c]) <= tolerance)) {
                changed.push(Rect::at(point, Size::new(1, 1)));
            }
        }
        let perceptual = DiffOptions { region, ignore, ..DiffOptions::new() };
        let options = perceptual.clone().mode(DiffMode::Exact).tolerance(tolerance);
        if total == 0 {
            refusal(a.diff(&b, &options));
            return Ok(());
        }
        let diff = a.diff(&b, &options).unwrap();
        prop_assert_eq!((diff.changed_pixels, diff.total_pixels), (changed.len() as u64, total));
        prop_assert_eq!(diff.ignored_pixels, ignored);
        prop_assert_eq!(diff.bbox, changed.iter().copied().reduce(Rect::union));
        let marked = a.diff_image(&b, &options).unwrap().to_rgb();
        prop_assert_eq!(marked.chunks(3).filter(|rgb| *rgb == [255, 0, 0]).count(), changed.len());
        if region.is_none() && tolerance == 0 {
            prop_assert_eq!(a.changed_area(&b, &options.ignore), diff.bbox);
        }
        prop_assert_eq!(a.diff(&b, &perceptual).unwrap(), b.diff(&a, &perceptual).unwrap());
    }
}

#[test]
fn files_come_back_as_they_were_saved() {
    let (folder, frame) = (tempfile::tempdir().unwrap(), painted(71, 37, 5, pattern));
    for (name, tolerance) in [("new/a.png", 0), ("a.WEBP", 0), ("a.jpg", 12)] {
        let path = folder.path().join(name);
        frame.save(&path).unwrap();
        let written = image::guess_format(&fs::read(&path).unwrap()).unwrap();
        assert_eq!(written.to_mime_type(), ImageFormat::of_path(&path).unwrap().mime_type());
        let diff = frame.diff(&Frame::open(&path).unwrap(), &exact().tolerance(tolerance));
        assert_eq!(diff.unwrap().changed_pixels, 0, "{name}");
    }
    assert_eq!(Frame::open(folder.path().join("b.png")).unwrap_err().code(), ErrorCode::NotFound);
}

#[test]
fn a_failed_save_leaves_nothing() {
    let (folder, frame) = (tempfile::tempdir().unwrap(), plain(2, 2, [0; 3]));
    fs::create_dir(folder.path().join("folder.png")).unwrap();
    // The long name fails only at the last step, when the draft is renamed.
    for name in ["a.gif", "folder.png", &format!("{}.png", "a".repeat(300))] {
        refusal(frame.save(folder.path().join(name)));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn every_kind_of_png_is_blended_on_white() {
    let first = |file: Vec<u8>| Frame::decode(&file).unwrap().pixel(0, 0).unwrap();
    assert_eq!(first(png(ImageBuffer::from_pixel(1, 1, Luma([0x8080u16])))), [128; 3]);
    assert_eq!(first(png(ImageBuffer::from_pixel(1, 1, LumaA([0u8, 0])))), [255; 3]);
    assert_eq!(
        first(png(ImageBuffer::from_pixel(1, 1, Rgba([255u8, 0, 55, 51])))),
        [255, 204, 215]
    );
    let index_zero = [0x78, 1, 1, 2, 0, 0xfd, 0xff, 0, 0, 0, 2, 0, 1];
    assert_eq!(
        first(raw_png(1, 1, 3, &[(b"PLTE", &[9, 8, 7]), (b"IDAT", &index_zero)])),
        [9, 8, 7]
    );
}

#[test]
fn huge_images_are_refused_from_their_header() {
    let claim =
        |width, height| refusal(Frame::decode(&raw_png(width, height, 0, &[(b"IDAT", b"x")])));
    assert!(claim(16_385, 1).contains("16384"));
    assert!(claim(16_000, 16_000).contains("256 MiB"));
}

#[test]
fn damaged_files_are_errors() {
    let mut random = fastrand::Rng::with_seed(1);
    for format in [ImageFormat::Png, ImageFormat::Webp, ImageFormat::Jpeg] {
        let file = painted(16, 9, 0, pattern).encode(format).unwrap();
        for length in [0, 5, 30, file.len() / 2, file.len() - 20] {
            refusal(Frame::decode(&file[..length]));
        }
        for _ in 0..40 {
            let mut damaged = file.clone();
            damaged[random.usize(..file.len())] ^= 1 << random.u8(..8);
            if let Err(error) = Frame::decode(&damaged) {
                assert_eq!(error.code(), ErrorCode::InvalidInput);
            }
        }
    }
}

#[test]
#[cfg(feature = "image-formats")]
fn a_photo_is_turned_as_its_orientation_says() {
    use image::ImageEncoder;
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    let dark_on_the_left = Vec::from_iter((0..16 * 8).map(|at| if at % 16 < 8 { 0 } else { 255 }));
    encoder.write_image(&dark_on_the_left, 16, 8, image::ExtendedColorType::L8).unwrap();
    let frame = Frame::decode(&file).unwrap();
    assert_eq!(frame.size(), Size::new(8, 16));
    assert!(frame.pixel(4, 2).unwrap()[0] < 50 && frame.pixel(4, 13).unwrap()[0] > 200);
}
