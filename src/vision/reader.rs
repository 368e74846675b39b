//! Reading the lines of text in a frame with Tesseract.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{fs, io};

use super::ink::{Ink, Strip};
use super::layout::shared_rows;
use super::words::{TextLine, Word};
use super::{MIN_CONTRAST, text_areas, text_areas_near};
use crate::process::{Scope, Tool};
use crate::runtime::{compute, lock};
use crate::{Error, Exit, Frame, Rect, Result, env};

const MAX_LINES: usize = 2000;
/// How many lines one run reads. What it has read is kept if the call then times out.
const BATCH: usize = 150;
const MAX_REMEMBERED_BYTES: usize = 16 << 20;

/// Reads text in frames.
///
/// Remembers what it has read, so that a wait only pays for the lines that change.
#[derive(Default)]
pub(crate) struct Reader {
    last: Mutex<Option<(Frame, Arc<Vec<TextLine>>)>>,
    last_areas: Mutex<Option<(Frame, Vec<Rect>)>>,
    known: Mutex<HashMap<LineKey, Arc<Vec<Word>>>>,
}

/// A line's width and pixels.
type LineKey = (u32, Vec<u8>);

fn key(ink: &Ink) -> LineKey {
    (ink.area.width, ink.patch.to_rgb())
}

impl Reader {
    /// Reads the lines in `frame`, with bounds relative to it.
    pub(crate) async fn read(&self, scope: &Scope, frame: &Frame) -> Result<Arc<Vec<TextLine>>> {
        // Checked first, since a window with no text would otherwise prove any absent.
        Tool::Tesseract.find()?;
        if let Some((_, lines)) = lock(&self.last).as_ref().filter(|(last, _)| last == frame) {
            return Ok(lines.clone());
        }
        let whole = frame.clone();
        let areas = compute(move || Ok(text_areas(&whole, MIN_CONTRAST))).await?;
        if areas.len() > MAX_LINES {
            return Err(Error::invalid_input(format!(
                "the picture has over {MAX_LINES} pieces that may be text; read a region"
            )));
        }
        let lines = Arc::new(self.read_areas(scope, frame, areas).await?);
        *lock(&self.last) = Some((frame.clone(), lines.clone()));
        Ok(lines)
    }

    /// The areas of `frame` that may be text. Only the rows that differ from the last frame are
    /// looked at.
    pub(crate) async fn areas(&self, frame: &Frame) -> Result<Vec<Rect>> {
        let last = lock(&self.last_areas).clone().filter(|(last, _)| last.size() == frame.size());
        let whole = frame.clone();
        let areas = compute(move || {
            let Some((last, mut areas)) = last else { return Ok(text_areas(&whole, MIN_CONTRAST)) };
            if let Some(changed) = whole.changed_area(&last, &[]) {
                areas.retain(|area| shared_rows(*area, changed) < 0);
                areas.extend(text_areas_near(&whole, changed));
            }
            Ok(areas)
        });
        let areas = areas.await?;
        *lock(&self.last_areas) = Some((frame.clone(), areas.clone()));
        Ok(areas)
    }

    /// Reads the lines in some `areas` of `frame`.
    pub(crate) async fn read_areas(
        &self,
        scope: &Scope,
        frame: &Frame,
        areas: Vec<Rect>,
    ) -> Result<Vec<TextLine>> {
        let (program, whole) = (Tool::Tesseract.find()?, frame.clone());
        let inks = compute(move || {
            let inks = areas.into_iter().filter_map(|area| Ink::at(&whole, area));
            Ok(inks.map(|ink| (key(&ink), Arc::new(ink))).collect::<Vec<_>>())
        });
        let inks = inks.await?;

        let (mut words, mut unread) = (HashMap::new(), HashMap::new());
        for (key, ink) in &inks {
            match lock(&self.known).get(key) {
                Some(known) => drop(words.insert(key, known.clone())),
                None => drop(unread.insert(key, ink.clone())),
            }
        }
        for batch in Vec::from_iter(unread).chunks(BATCH) {
            let read = recognise(scope, &program, batch.iter().map(|it| it.1.clone()).collect());
            let read = read.await?;
            let mut known = lock(&self.known);
            if known.keys().map(|(_, bytes)| bytes.len()).sum::<usize>() > MAX_REMEMBERED_BYTES {
                known.clear();
            }
            for (&(key, _), line) in batch.iter().zip(read.into_iter().map(Arc::new)) {
                known.insert(key.clone(), line.clone());
                words.insert(key, line);
            }
        }
        let lines = inks.iter().filter_map(|(key, ink)| TextLine::of(words.get(key)?, ink.area));
        Ok(lines.collect())
    }
}

/// The words of each line, with bounds in its patch.
async fn recognise(scope: &Scope, program: &Path, inks: Vec<Arc<Ink>>) -> Result<Vec<Vec<Word>>> {
    let workspace = scope.workspace()?;
    let (list, result) = (workspace.path().join("list"), workspace.path().join("result"));
    let failed = |cause: io::Error| Error::backend_failed(format!("cannot run tesseract: {cause}"));
    let (pages, patches) = (list.clone(), inks.clone());
    let strips = compute(move || {
        let strips: Option<Vec<Strip>> = patches.iter().map(|ink| ink.strip()).collect();
        let strips = strips.ok_or_else(|| Error::backend_failed("a line of text has no pixels"))?;
        let mut names = Vec::new();
        for (index, strip) in strips.iter().enumerate() {
            let file = pages.with_file_name(format!("{index}.pgm"));
            fs::write(&file, &strip.file).map_err(failed)?;
            names.extend([file.as_os_str().as_encoded_bytes(), b"\n"].concat());
        }
        fs::write(&pages, names).map_err(failed)?;
        Ok(strips)
    });
    let strips = strips.await?;

    let language = env::OCR_LANGUAGE.value().unwrap_or_else(|| "eng".into());
    // Each file is one line, which is known to be dark on light.
    let options = "--psm 7 --dpi 300 -c tessedit_do_invert=0 -c tessedit_create_tsv=1";
    let arguments = [list.into(), result.clone().into(), "-l".into(), language];
    let arguments = arguments.into_iter().chain(options.split(' ').map(OsString::from));
    // Its threads spin while they wait, which is slower than having none.
    let mut variables = vec![("OMP_THREAD_LIMIT", "1".into())];
    variables.extend(env::lookup("TESSDATA_PREFIX").map(|folder| ("TESSDATA_PREFIX", folder)));
    let output = scope.run_tool(program, arguments.collect::<Vec<_>>(), &variables).await?;
    if output.exit != Exit::Code(0) {
        let message = format!(
            "tesseract failed ({}); it needs the data of its language, which is {} or else eng",
            output.exit,
            env::OCR_LANGUAGE.name()
        );
        return Err(Error::missing_dependency(message).with_app_text(output.error_lines()));
    }

    let table = fs::read(result.with_extension("tsv")).map_err(failed)?;
    let mut lines = vec![Vec::new(); inks.len()];
    for row in String::from_utf8_lossy(&table).lines() {
        if let Some((page, left, width, confidence, text)) = parse_word(row)
            && let Some((strip, ink)) = strips.get(page).zip(inks.get(page))
        {
            let (start, end) = (strip.column(left), strip.column(left.saturating_add(width)));
            let height = ink.area.height.saturating_sub(2).max(1);
            let bounds = Rect::new(start as i32, 1, end.saturating_sub(start).max(1), height);
            lines[page].push(Word { text: text.to_owned(), bounds, confidence });
        }
    }
    Ok(lines)
}

/// The page from 0, left edge, width, confidence and text in a row of Tesseract's table.
fn parse_word(row: &str) -> Option<(usize, u32, u32, f32, &str)> {
    let fields: Vec<_> = row.split('\t').collect();
    let ["5", page, _, _, _, _, left, _, width, _, confidence, text] = fields[..] else {
        return None;
    };
    let (page, text) = (page.parse::<usize>().ok()?.checked_sub(1)?, text.trim());
    let word = (page, left.parse().ok()?, width.parse().ok()?, confidence.parse().ok()?, text);
    (!text.is_empty()).then_some(word)
}
