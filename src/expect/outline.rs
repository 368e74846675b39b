//! Comparing the outline with a stored one.

use std::time::Duration;

use tokio::time::Instant;

use super::claim::Check;
use super::element::{self, NO_TREE, Question, has_tree, unread};
use super::stored::Baseline;
use crate::a11y::Template;
use crate::element::{TreeWatcher, UiState};
use crate::op::ExpectOutlineFile;
use crate::{ElementId, Error, Result, Selector};

/// How long an outline has to stay the same before it is written.
const QUIET: Duration = Duration::from_millis(300);

impl ExpectOutlineFile {
    pub(super) async fn expect(&self, check: &Check<'_>, target: Option<&Selector>) -> Result<()> {
        let baseline = self.stored.open(check, "outline").await?;
        let Some(template) = baseline.expected(parse)? else {
            return record(check, target, &baseline).await;
        };
        let result = element::expect(check, &Question::Outline(target, template)).await;
        result.map_err(|error| error.with_app_text([format!("file: {}", baseline.path.display())]))
    }
}

fn parse(file: &[u8]) -> Result<Template> {
    let text = str::from_utf8(file).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| Error::invalid_input("this is not UTF-8 text; save it as that"))?.parse()
}

/// Writes the outline once it is whole and has stopped changing.
async fn record(check: &Check<'_>, target: Option<&Selector>, baseline: &Baseline) -> Result<()> {
    let run = check.caught_up().await?;
    run.wait_for_reaction(true).await?;
    let mut watcher = TreeWatcher::new(&run, check.cx.deadline)?;
    let mut last = None::<(String, Instant)>;
    loop {
        watcher.accessibility.invalidate(None);
        let looked_at = Instant::now();
        let (ui, roots) = look(&mut watcher, target).await?;
        let text = Template::render(&ui.view, &roots);
        let is_first = last.is_none();
        last.take_if(|(earlier, _)| *earlier != text);
        let still_at = last.get_or_insert_with(|| (text.clone(), Instant::now())).1 + QUIET;
        if is_first {
            watcher.deadline = watcher.deadline.max(still_at);
        }

        let items = roots.iter().filter_map(|id| ui.view.get(*id));
        let mut faults: Vec<_> = items.flat_map(|root| unread(root, false)).collect();
        // The header is a line, and so is a window with nothing in it.
        if text.lines().count() <= if target.is_some() { 1 } else { 2 } {
            faults.push("the outline is empty".to_owned());
        }
        if target.is_none() && !has_tree(&ui) {
            faults.push(NO_TREE.to_owned());
        }
        let is_still = looked_at >= still_at;
        if is_still && faults.is_empty() {
            let old = baseline.content.as_deref().and_then(|file| parse(file).ok());
            return match old.is_some_and(|old| old.matches(&ui.view, &roots)) {
                true => Ok(()),
                false => baseline.write(text.into_bytes()).await,
            };
        }
        if looked_at >= watcher.deadline {
            faults.extend((!is_still).then(|| "the outline keeps changing".to_owned()));
            return Err(check.timed_out_since("no baseline was written").with_app_text(faults));
        }
        watcher.changed_before(if is_still { watcher.deadline } else { still_at }).await;
    }
}

async fn look(
    watcher: &mut TreeWatcher<'_>,
    target: Option<&Selector>,
) -> Result<(UiState, Vec<ElementId>)> {
    let Some(selector) = target else {
        let ui = watcher.ui_state().await?;
        let roots = ui.outline_roots();
        return Ok((ui, roots));
    };
    watcher.one(selector).await.map(|(ui, id)| (ui, vec![id]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("samples/format-1.outline");

    fn read(text: &str) -> String {
        format!("{:?}", parse(text.as_bytes()).unwrap())
    }

    #[test]
    fn format_1_opens_however_an_editor_saved_it() {
        assert!(read(SAMPLE).contains("Pinned"));
        for saved in [
            format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
            SAMPLE.replace("  ", "\t"),
            SAMPLE.replace("    ", "\t"),
        ] {
            assert_eq!(read(&saved), read(SAMPLE), "{saved:?}");
        }
    }

    #[test]
    fn a_later_format_and_another_encoding_are_refused() {
        let refusal = |file: &[u8]| parse(file).unwrap_err().to_string();
        assert!(refusal(SAMPLE.replace("format 1", "format 3").as_bytes()).contains("format 2"));
        let wide: Vec<_> = SAMPLE.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(refusal(&wide).contains("not UTF-8"));
    }
}
