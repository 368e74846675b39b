//! A screenshot baseline: a PNG with the version of its format in a `tEXt` chunk.

use std::io::Cursor;

use crate::frame::encode_png;
use crate::{Error, Frame, Result};

/// The keyword of the chunk, whose text is the version.
const KEYWORD: &str = "glass baseline format";
const FORMAT: &str = "1";

pub(super) fn encode(frame: &Frame) -> Result<Vec<u8>> {
    encode_png(frame, &[(KEYWORD, FORMAT)])
        .map_err(|cause| Error::invalid_input(format!("cannot encode the baseline: {cause}")))
}

/// Reads a baseline. One without the chunk, as editors and optimisers leave it, is of version 1.
pub(super) fn decode(file: &[u8]) -> Result<Frame> {
    if file.starts_with(b"version https://git-lfs") {
        return Err(Error::invalid_input("this is a Git LFS pointer; run `git lfs pull`"));
    }
    if version(file).is_some_and(|version| version != FORMAT) {
        return Err(Error::invalid_input(
            "this version of glass reads only format 1; update glass, or write the file again",
        ));
    }
    Frame::decode(file)
}

fn version(file: &[u8]) -> Option<String> {
    let reader = png::Decoder::new(Cursor::new(file)).read_info().ok()?;
    let mut chunks = reader.info().uncompressed_latin1_text.iter();
    chunks.find(|chunk| chunk.keyword == KEYWORD).map(|chunk| chunk.text.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ImageFormat;
    use crate::fuzz::Fuzz;

    const SAMPLE: &[u8] = include_bytes!("samples/format-1.png");
    /// Where the signature, the header and the `tEXt` chunk end.
    const PIXELS_AT: usize = 68;

    #[test]
    fn format_1_opens_and_is_what_is_written() {
        let frame = decode(SAMPLE).unwrap();
        assert_eq!(frame.to_rgb(), [10, 20, 30, 255, 0, 255]);
        let written = encode(&frame).unwrap();
        assert_eq!(written[..PIXELS_AT], SAMPLE[..PIXELS_AT]);
        assert_eq!(Frame::decode(&written).unwrap(), frame);
        assert_eq!(decode(&frame.encode(ImageFormat::Png).unwrap()).unwrap(), frame);
    }

    #[test]
    fn a_later_format_and_a_file_that_is_cut_short_are_refused() {
        let later = encode_png(&decode(SAMPLE).unwrap(), &[(KEYWORD, "2")]).unwrap();
        assert!(decode(&later).unwrap_err().message().contains("only format 1"));
        assert!((0..PIXELS_AT + 11).all(|length| decode(&SAMPLE[..length]).is_err()));
    }

    #[test]
    fn fuzzed_baselines_are_written_back_as_they_were_read() {
        let frame = decode(SAMPLE).unwrap();
        let formats = [ImageFormat::Png, ImageFormat::Webp, ImageFormat::Jpeg];
        let samples = formats.map(|format| frame.encode(format).unwrap());
        Fuzz::of(samples.into_iter().chain([SAMPLE.to_vec()])).bytes(|file| {
            let Ok(frame) = decode(file) else { return false };
            if frame.width() * frame.height() < 10_000 {
                assert_eq!(decode(&encode(&frame).unwrap()).unwrap(), frame);
            }
            true
        });
    }
}
