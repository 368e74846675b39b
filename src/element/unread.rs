//! Adds to a tree what the pixels show beside it: the mark on each unread part, its lines of text,
//! and the fields that those label.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::UiState;
use super::canvas::{insert, node_of};
use crate::a11y::{DrawnQuery, Engine, Node, Pattern, States, Tree};
use crate::runtime::compute;
use crate::session::{AppRun, UnreadPart, Views};
use crate::vision::{Account, TextLine, field_beside};
use crate::{Error, ErrorCode, Rect, Result, Role, Selector};

/// The line as `pattern` matches it, if it does: narrowed to the words that are asked for, and
/// forgiving what `ocr=` forgives.
fn as_sought(line: &TextLine, pattern: &Pattern) -> Option<TextLine> {
    let narrowed = pattern.literal().and_then(|text| line.narrowed_to(text));
    let mut readings = narrowed.into_iter().chain([line.clone()]);
    readings.find(|it| pattern.matches_name(&it.text, true))
}

impl AppRun {
    /// `ui` with its unread parts, and with the drawn fields that the `selectors` ask for.
    ///
    /// With `doubts_names`, it also has the texts that they ask for which an element draws in place
    /// of its name.
    pub(super) async fn with_unread_parts(
        &self,
        ui: UiState,
        selectors: &[Selector],
        doubts_names: bool,
        max_wait: Duration,
    ) -> Result<UiState> {
        if !Account::may_lack_text(&ui.view) {
            return Ok(ui);
        }
        let Some(capture) = self.try_capture(&ui.windows).await else { return Ok(ui) };
        let areas = self.spots.reader.areas(&capture.frame).await?;
        let queries: Vec<_> = selectors.iter().flat_map(Selector::drawn_queries).collect();
        let texts = queries.iter().filter_map(|query| match query {
            DrawnQuery::Text(pattern) if doubts_names => Some(*pattern),
            _ => None,
        });
        let (texts, mut misnamed): (Vec<_>, _) = (texts.collect(), Vec::new());
        if !texts.is_empty() {
            let read = self.misnamed_lines(&ui.windows, &ui.view, &capture, &areas);
            let lines = match timeout(max_wait, read).await {
                Ok(Err(error)) if error.code() == ErrorCode::MissingDependency => Vec::new(),
                Ok(lines) => lines?,
                Err(_) => return Err(Error::timeout("the window's text is still being read")),
            };
            misnamed.extend(lines.into_iter().filter_map(|(item, line)| {
                let mut unmatched = texts.iter().filter(|it| !it.matches_name(item.name(), true));
                Some((item.id(), item.surface()?, unmatched.find_map(|it| as_sought(&line, it))?))
            }));
        }
        let (parts, failure) =
            self.unread_parts(&ui.windows, &ui.view, &capture, areas, max_wait).await?;
        if parts.is_empty() && misnamed.is_empty() {
            return Ok(ui);
        }
        let corner = capture.area.origin().offset(ui.windows.origin());
        let mut tree = Tree::clone(ui.view.tree());
        let drawn = |clue: String, name, bounds, surface| {
            let spot = self.spots.spot(&(Engine::Ocr, clue), name, bounds, surface);
            Node { states: States::DRAWN, ..node_of(spot) }
        };
        // A text may be read twice: by itself, and in one line with its neighbours.
        let mut taken = Vec::<Rect>::new();
        misnamed.sort_by_key(|(.., line)| line.bounds.height);
        for (holder, surface, line) in misnamed {
            if taken.iter().any(|other| line.bounds.contains(other.center())) {
                continue;
            }
            taken.push(line.bounds);
            insert(&mut tree, holder, drawn(line.text.clone(), line.text, line.bounds, surface));
        }
        for UnreadPart { holder, lines } in parts {
            tree.nodes.entry(holder).and_modify(|it| Arc::make_mut(it).states |= States::UNREAD);
            for (line, surface) in lines {
                let sought = queries.iter().find_map(|query| {
                    let (DrawnQuery::Text(pattern) | DrawnQuery::Field(pattern)) = query;
                    Some((as_sought(&line, pattern)?, matches!(query, DrawnQuery::Field(_))))
                });
                let (shown, is_label) = sought.unwrap_or((line.clone(), false));
                if taken.iter().any(|other| shown.bounds.contains(other.center())) {
                    continue;
                }
                let text = drawn(shown.text.clone(), shown.text, shown.bounds, surface);
                let Some(label) = insert(&mut tree, holder, text).filter(|_| is_label) else {
                    continue;
                };
                let (frame, place) = (capture.frame.clone(), line.bounds.relative_to(corner));
                if let Some(area) = compute(move || Ok(field_beside(&frame, place))).await? {
                    let field = drawn(line.text, String::new(), area.offset(corner), surface);
                    let field = Node {
                        role: Role::Generic,
                        native: "drawn field".into(),
                        labelled_by: vec![label],
                        ..field
                    };
                    insert(&mut tree, holder, field);
                }
            }
        }
        let mut checked = UiState::new(&Views::default(), Arc::new(tree), ui.windows);
        checked.hints.extend(failure.map(|error| format!("… [unread]: {}", error.message())));
        Ok(checked)
    }
}
