//! Files: saving the image that a call returns, comparing two, and showing a trace.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use glass::__private::trace_summary;
use glass::{DiffOptions, Error, ErrorCode, Frame, ImageFormat, Result, Trace};
use serde_json::json;

use crate::answer::Answer;
use crate::command::TraceRequest;

/// Saves to `out`, or else to the first `screenshot-N` that the current folder does not have.
pub fn save_image(bytes: &[u8], format: ImageFormat, out: Option<&Path>) -> Result<PathBuf> {
    if let Some(out) = out {
        return save(&Frame::decode(bytes)?, out);
    }
    let extension = format.mime_type().trim_start_matches("image/");
    let mut number = 0_u64;
    loop {
        number += 1;
        let path = PathBuf::from(format!("screenshot-{number}.{extension}"));
        match write_new(&path, bytes) {
            Ok(()) => return Ok(absolute(&path)),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            Err(cause) => {
                let message =
                    format!("cannot write {:?}: {cause}; name another file", absolute(&path));
                return Err(Error::new(ErrorCode::Denied, message));
            }
        }
    }
}

/// Makes a file that must not exist yet, whole or not at all.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(bytes);
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

fn save(frame: &Frame, path: &Path) -> Result<PathBuf> {
    frame.save(path).map(|()| absolute(path))
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

pub fn trace(request: &TraceRequest) -> Result<Answer> {
    match request {
        TraceRequest::Show { file, step, all } => {
            let trace = Trace::open(file)?;
            let text = match step {
                Some(number) => trace.step(*number)?,
                None if *all => trace.to_string(),
                None => trace_summary(&trace),
            };
            Ok(Answer { app_text: Some(text), ..Answer::of(json!({})) })
        }
        TraceRequest::View { file, out } => {
            Trace::open(file)?.save(out)?;
            Ok(Answer::of(json!({ "path": absolute(out).to_string_lossy() })))
        }
    }
}

/// Compares two image files. Files that differ are an unmatched answer.
pub fn diff(files: &[PathBuf; 2], options: &DiffOptions, out: Option<&Path>) -> Result<Answer> {
    let [expected, actual] = files;
    let (expected, actual) = std::thread::scope(|scope| {
        let other = std::thread::Builder::new().spawn_scoped(scope, || Frame::open(expected));
        let actual = Frame::open(actual);
        let other = other.ok().and_then(|other| other.join().ok());
        (other.unwrap_or_else(|| Frame::open(expected)), actual)
    });
    let (expected, actual) = (expected?, actual?);
    let diff = actual.diff(&expected, options)?;
    let mut result = json!(diff);
    if expected.size() != actual.size() {
        result["expected_size"] = json!(expected.size());
        result["actual_size"] = json!(actual.size());
    }
    let mut answer = Answer::of(result);
    answer.unmatched = diff.changed_pixels > 0;
    if let Some(out) = out {
        answer.images.push(save(&actual.diff_image(&expected, options)?, out)?);
    }
    Ok(answer)
}
