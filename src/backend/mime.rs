//! A [`Clip`] as X11 and Wayland carry it: bytes under the name of a media type.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use super::web::file_url;
use super::{Clip, ClipFormat, clipboard_lacks};
use crate::Result;

/// The same content under each type that it is offered as.
pub(super) type Offered = Vec<(&'static str, Arc<[u8]>)>;

pub(super) const UTF8_STRING: &str = "UTF8_STRING";
/// What the file managers of GTK look for in place of a list of addresses.
const GNOME_FILES: &str = "x-special/gnome-copied-files";

/// The types under which `format` is offered and read, best first.
pub(super) fn types(format: ClipFormat) -> &'static [&'static str] {
    match format {
        ClipFormat::Text => &["text/plain;charset=utf-8", UTF8_STRING, "text/plain"],
        ClipFormat::Html => &["text/html"],
        ClipFormat::Image => &["image/png"],
        ClipFormat::Files => &["text/uri-list"],
    }
}

pub(super) fn encode(clip: Clip) -> Offered {
    let under = |format, bytes: Vec<u8>| {
        let bytes = Arc::<[u8]>::from(bytes);
        Vec::from_iter(types(format).iter().map(|kind| (*kind, bytes.clone())))
    };
    match clip {
        Clip::Text(text) => under(ClipFormat::Text, text.into()),
        Clip::Html(html) => under(ClipFormat::Html, html.into()),
        Clip::Image(png) => under(ClipFormat::Image, png),
        Clip::Files(paths) => {
            let urls = Vec::from_iter(paths.iter().map(|path| file_url(path)));
            let mut offered = under(ClipFormat::Files, (urls.join("\r\n") + "\r\n").into());
            offered.push((GNOME_FILES, format!("copy\n{}", urls.join("\n")).as_bytes().into()));
            offered
        }
    }
}

pub(super) fn decode(format: ClipFormat, bytes: Vec<u8>) -> Result<Clip> {
    let text = || String::from_utf8_lossy(&bytes);
    Ok(match format {
        ClipFormat::Text => Clip::Text(text().into_owned()),
        ClipFormat::Html => Clip::Html(text().trim_end_matches('\0').to_owned()),
        ClipFormat::Image => Clip::Image(bytes),
        ClipFormat::Files => {
            let paths = Vec::from_iter(text().lines().filter_map(path_of));
            if paths.is_empty() {
                return Err(clipboard_lacks(format));
            }
            Clip::Files(paths)
        }
    })
}

fn path_of(url: &str) -> Option<PathBuf> {
    let rest = url.trim_end_matches('\0').strip_prefix("file:")?;
    let path = match rest.strip_prefix("//") {
        Some(with_host) => &with_host[with_host.find('/')?..],
        None => rest,
    };
    Some(OsString::from_vec(percent_encoding::percent_decode_str(path).collect()).into())
}

#[test]
fn a_list_of_files_is_read_as_apps_write_it() {
    let list = b"# a comment\r\nfile:///a%20b/%C3%A5\r\nhttp://x/y\nfile://host/c\nfile:/d\0";
    let files = Clip::Files(["/a b/\u{e5}", "/c", "/d"].map(PathBuf::from).into());
    assert_eq!(decode(ClipFormat::Files, list.into()).unwrap(), files);
    assert_eq!(decode(ClipFormat::Files, encode(files.clone())[0].1.to_vec()).unwrap(), files);
    assert!(decode(ClipFormat::Files, b"http://x/y".into()).is_err());
}
