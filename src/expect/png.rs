//! A screenshot baseline: a PNG with the version of its format in a `tEXt` chunk.

use crate::{Error, Frame, ImageFormat, Result};

/// The chunk's type and keyword, which the version follows.
const LABEL: &[u8] = b"tEXtglass baseline format\0";
const FORMAT: &[u8] = b"1";
const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The signature and the header chunk, which has to come first.
const HEADER_BYTES: usize = 33;

pub(super) fn encode(frame: &Frame) -> Result<Vec<u8>> {
    let body = [LABEL, FORMAT].concat();
    let length = (body.len() as u32 - 4).to_be_bytes();
    let chunk = [&length[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat();
    let mut file = frame.encode(ImageFormat::Png)?;
    file.splice(HEADER_BYTES..HEADER_BYTES, chunk);
    Ok(file)
}

/// A file without the chunk, as editors and optimisers leave it, is of version 1.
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

fn version(file: &[u8]) -> Option<&[u8]> {
    let mut rest = file.strip_prefix(SIGNATURE)?;
    loop {
        let (length, chunk) = rest.split_first_chunk()?;
        let length = usize::try_from(u32::from_be_bytes(*length)).ok()?;
        let (body, after) = chunk.split_at_checked(length.checked_add(4)?)?;
        if let Some(version) = body.strip_prefix(LABEL) {
            return Some(version);
        }
        rest = after.get(4..)?;
    }
}
