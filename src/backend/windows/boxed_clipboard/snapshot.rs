//! All that is on the desktop's clipboard, as plain bytes that can be put there again.

use windows::Win32::System::Ole::CF_HDROP;
use windows::core::w;

use crate::Result;
use crate::backend::windows::cannot;
use crate::backend::windows::clipboard::Open;
use crate::backend::windows::formats::{Block, named};
use crate::process::ClipboardSwitch;

const MAX_BYTES: usize = 512 << 20;

/// The format that keeps content out of the clipboard's history and off the user's other devices.
fn unlisted() -> u32 {
    named(w!("ExcludeClipboardContentFromMonitorProcessing"))
}

/// Whether a format means something only while its owner has the clipboard, or is made by Windows
/// from another.
fn is_transient(id: u32) -> bool {
    let (bitmap, old_metafile, palette) = (2, 3, 9);
    let of_ole = [w!("DataObject"), w!("Ole Private Data")].map(named);
    // Those that the owner displays, and those that are private to it.
    matches!(id, 0x80..=0x8e | 0x200..=0x3ff)
        || [bitmap, old_metafile, palette, unlisted()].contains(&id)
        || of_ole.contains(&id)
}

/// Whether a program outside any box has made the last copy. What glass puts there has no owner.
pub(super) fn has_user_copied(open: &Open) -> bool {
    open.owner().is_some_and(|pid| !ClipboardSwitch::is_boxed(pid))
}

/// Copies the clipboard's content. The error says what it holds that cannot be copied.
pub(super) fn take(open: &Open) -> Result<Vec<Block>, &'static str> {
    let mut ids = open.formats();
    // The owner streams these, as for an attachment of a mail. Real files have their paths too.
    let streamed =
        [w!("FileContents"), w!("FileGroupDescriptor"), w!("FileGroupDescriptorW")].map(named);
    if ids.contains(&streamed[0]) && !ids.contains(&CF_HDROP.0.into()) {
        return Err("files that are not on a disk");
    }
    ids.retain(|id| !is_transient(*id) && !streamed.contains(id));
    let (mut blocks, mut room) = (Vec::new(), MAX_BYTES);
    for &id in &ids {
        // Many programs list a format that they then do not make.
        let Ok(bytes) = open.bytes(id, room + 1) else { continue };
        room = room.checked_sub(bytes.len()).ok_or("more than 512 MiB")?;
        blocks.extend((!bytes.is_empty()).then_some((id, bytes)));
    }
    if blocks.is_empty() && !ids.is_empty() { Err("data that cannot be read") } else { Ok(blocks) }
}

/// Replaces the clipboard's content, and adds nothing to its history.
pub(super) fn put(open: &Open, blocks: &[Block]) -> Result<()> {
    let mark = (!blocks.is_empty()).then(|| (unlisted(), vec![0; 4]));
    open.write(blocks.iter().chain(&mark)).map_err(cannot("set the clipboard"))
}
