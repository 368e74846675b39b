//! The XML that `uiautomator dump` writes.

use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};

use super::layout::rectangle;
use crate::Rect;
use crate::a11y::Tree;

const MAX_VIEWS: usize = 20_000;

/// The shell command that prints a dump.
///
/// Each dump has a file of its own, since one that was given up on may still write. The exit code
/// is 0 even for a failure, so only the XML counts.
pub(super) fn command() -> String {
    format!(
        "f=/data/local/tmp/glass-{:016x}.xml; trap 'rm -f $f' EXIT; trap exit HUP; \
         uiautomator dump $f >&2; cat $f 2>/dev/null",
        fastrand::u64(..)
    )
}

bitflags::bitflags! {
    /// The attributes that are `true`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Flags: u16 {
        const CHECKABLE = 1;
        const CHECKED = 1 << 1;
        const CLICKABLE = 1 << 2;
        const ENABLED = 1 << 3;
        const FOCUSABLE = 1 << 4;
        const FOCUSED = 1 << 5;
        const SCROLLABLE = 1 << 6;
        const PASSWORD = 1 << 7;
        const SELECTED = 1 << 8;
    }
}

/// A `<node>`. Only what is on the screen is dumped, and its bounds are clipped to that.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct View {
    pub class: String,
    pub resource: String,
    pub text: String,
    pub description: String,
    /// The hint, which is only dumped from API 36 on.
    pub hint: String,
    pub flags: Flags,
    pub bounds: Rect,
    pub children: Vec<View>,
    /// Whether it has children past the limits of depth or number.
    pub is_cut: bool,
}

static ESCAPE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:&#x?[0-9a-fA-F]+;)+|&[a-z]+;").ok());

/// Resolves the entities in an attribute's value.
///
/// Some serialisers write an emoji as two numbered surrogates, which XML parsers refuse.
fn unescape(raw: &str) -> String {
    let character = |number: &str| {
        let code = match number.strip_prefix('x') {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => number.parse(),
        };
        let code = code.unwrap_or(char::REPLACEMENT_CHARACTER.into());
        let whole = char::from_u32(code).map(|c| c.encode_utf16(&mut [0; 2]).to_vec());
        whole.unwrap_or_else(|| vec![code.try_into().unwrap_or(0xfffd)])
    };
    let replace = |found: &Captures<'_>| match &found[0] {
        named if !named.starts_with("&#") => {
            quick_xml::escape::unescape(named).map_or(named.into(), Into::into)
        }
        run => {
            let numbers = run.split(['&', '#', ';']).filter(|number| !number.is_empty());
            String::from_utf16_lossy(&numbers.flat_map(character).collect::<Vec<_>>())
        }
    };
    ESCAPE.as_ref().map_or(raw.into(), |escape| escape.replace_all(raw, replace).into_owned())
}

impl View {
    fn of(tag: &BytesStart<'_>) -> Option<Self> {
        let mut view = Self::default();
        for attribute in tag.attributes() {
            let attribute = attribute.ok()?;
            let name = String::from_utf8_lossy(attribute.key.as_ref().as_ref());
            let value = String::from_utf8_lossy(attribute.value.as_ref().as_ref());
            match &*name {
                "class" => view.class = unescape(&value),
                "resource-id" => view.resource = unescape(&value),
                "text" => view.text = unescape(&value),
                "content-desc" => view.description = unescape(&value),
                "hint" => view.hint = unescape(&value),
                "bounds" => view.bounds = rectangle(&value)?,
                _ if value == "true" => {
                    view.flags |= Flags::from_name(&name.to_uppercase()).unwrap_or_default();
                }
                _ => {}
            }
        }
        Some(view)
    }

    /// The root of the active window. `None` unless the document is whole.
    pub(super) fn parse(xml: &str) -> Option<Self> {
        let mut reader = Reader::from_str(&xml[xml.find("<hierarchy")?..]);
        reader.config_mut().expand_empty_elements = true;
        // The first stands for `<hierarchy>`.
        let mut open = Vec::<View>::new();
        let (mut count, mut skipped) = (0, 0_usize);
        loop {
            match reader.read_event().ok()? {
                Event::Start(_)
                    if skipped > 0 || count > MAX_VIEWS || open.len() >= Tree::MAX_DEPTH =>
                {
                    open.last_mut()?.is_cut = true;
                    skipped += 1;
                }
                Event::Start(tag) => {
                    open.push(Self::of(&tag)?);
                    count += 1;
                }
                Event::End(_) if skipped > 0 => skipped -= 1,
                Event::End(_) => match (open.pop()?, open.last_mut()) {
                    (view, Some(parent)) => parent.children.push(view),
                    (hierarchy, None) => return hierarchy.children.into_iter().next(),
                },
                Event::Eof => return None,
                _ => {}
            }
        }
    }

    pub(super) fn is(&self, flag: Flags) -> bool {
        self.flags.contains(flag)
    }

    /// All below it, in the order of the document.
    pub(super) fn descendants(&self) -> impl Iterator<Item = &View> {
        let mut stack: Vec<_> = self.children.iter().rev().collect();
        std::iter::from_fn(move || {
            let view = stack.pop()?;
            stack.extend(view.children.iter().rev());
            Some(view)
        })
    }
}
