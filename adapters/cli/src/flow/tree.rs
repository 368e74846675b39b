//! YAML or JSON as a tree that keeps each value's place, and each scalar as it is written.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Span, StrInput};

use super::source::{Checked, Fault, Place, Source, quote};

const MAX_DEPTH: usize = 32;
/// What a flow may come to with its aliases written out, in bytes.
const MAX_SIZE: usize = 16 << 20;
const NODE_SIZE: usize = 64;

#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Nothing is written, or JSON's `null`.
    Nothing,
    Text {
        text: String,
        is_quoted: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub place: Place,
    pub value: Node,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Whether it is left out, given that it is no text in which `null` would be a word.
    pub fn is_null(&self) -> bool {
        match &self.content {
            Content::Text { text, is_quoted: false } => {
                text == "~" || text.eq_ignore_ascii_case("null")
            }
            content => matches!(content, Content::Nothing),
        }
    }

    /// The entries of a map, with `timeout_ms` for `Timeout-MS` or `timeoutMs`.
    pub fn fields(&self, what: &str) -> Checked<Vec<Entry>> {
        let Content::Map(entries) = &self.content else {
            return Err(self.place.fault(format!("expected {what}")));
        };
        let spelt = |entry: &Entry| Entry { key: snake_case(&entry.key), ..entry.clone() };
        unique(entries.iter().map(spelt).collect())
    }
}

pub fn snake_case(word: &str) -> String {
    let mut spelt = String::new();
    let mut after_lower = false;
    for c in word.trim().chars() {
        if after_lower && c.is_uppercase() {
            spelt.push('_');
        }
        after_lower = c.is_lowercase();
        spelt.extend(if matches!(c, '-' | ' ') { '_' } else { c }.to_lowercase());
    }
    spelt
}

pub fn unique(entries: Vec<Entry>) -> Checked<Vec<Entry>> {
    let mut seen = HashSet::new();
    match entries.iter().find(|entry| !seen.insert(&entry.key)) {
        Some(again) => Err(again.place.fault(format!(
            "{} is given twice; remove one, or if it is a step of its own, begin it with `- `",
            quote(&again.key)
        ))),
        None => Ok(entries),
    }
}

pub fn parse(source: &Source) -> Checked<Node> {
    build(source).map_err(|fault| stray_sign(&source.text).unwrap_or(fault))
}

fn build(source: &Source) -> Checked<Node> {
    let is_json = source.text.trim_start().starts_with('{')
        || source.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let text = if is_json { json_as_yaml(&source.text) } else { source.text.clone() };
    let mut builder = Builder {
        source,
        lines: source.text.lines().collect(),
        events: Parser::new_from_str(&text),
        is_json,
        anchors: HashMap::new(),
        size: 0,
    };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) => match builder.node(event, span, 0)? {
                Node { content: Content::Nothing, .. } => {}
                node if root.is_none() => root = Some(node),
                node => {
                    return Err(node
                        .place
                        .fault("a second document starts here; a file holds one flow"));
                }
            },
        }
    }
    root.ok_or_else(|| Fault { place: None, message: "the file holds no flow".to_owned() })
}

/// Names what is often copied along with a flow, and which the parser only trips over later.
fn stray_sign(text: &str) -> Option<Fault> {
    for (line, number) in text.lines().zip(1..) {
        let (key, rest) = line.split_once(':').unwrap_or_default();
        let is_key = key
            .trim_start_matches(['-', ' '])
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (column, message) = if line.starts_with("```") {
            (1, "this is a Markdown code fence; remove it")
        } else if ["//", "/*"].iter().any(|sign| line.trim_start().starts_with(sign)) {
            (1, "a comment starts with #, and JSON has none")
        } else if is_key && rest.starts_with(['\u{a0}', '\u{202f}', '\u{3000}']) {
            (key.len() + 2, "this is a non-breaking or other special space; use a plain one")
        } else {
            continue;
        };
        return Some(Place { line: number, column }.fault(message));
    }
    None
}

/// Spells the pairs that JSON has for a character past U+FFFF as YAML does. The spaces that this
/// frees go after the string, so that places stay as they are.
fn json_as_yaml(json: &str) -> String {
    let (mut yaml, mut rest, mut freed) = (String::with_capacity(json.len()), json, 0);
    let unit = |text: &str, at: usize| {
        u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let mut is_escaped = false;
    while let Some(c) = rest.chars().next() {
        let pair = unit(rest, 0).zip(unit(rest, 6)).filter(|_| !is_escaped);
        let joined = pair.and_then(|(high, low)| char::decode_utf16([high, low]).next()?.ok());
        if let Some(joined) = joined.filter(|joined| joined.len_utf16() == 2) {
            yaml.push_str(&format!("\\U{:08x}", u32::from(joined)));
            (rest, freed) = (&rest[12..], freed + 2);
            continue;
        }
        yaml.push(c);
        if c == '"' && !is_escaped {
            yaml.push_str(&" ".repeat(std::mem::take(&mut freed)));
        }
        is_escaped = c == '\\' && !is_escaped;
        rest = &rest[c.len_utf8()..];
    }
    yaml
}

struct Builder<'a> {
    source: &'a Source,
    lines: Vec<&'a str>,
    events: Parser<'a, StrInput<'a>>,
    is_json: bool,
    /// With each one's size.
    anchors: HashMap<usize, (Node, usize)>,
    size: usize,
}

fn place_of(marker: Marker) -> Place {
    Place { line: marker.line(), column: marker.col() + 1 }
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Checked<(Event<'a>, Span)> {
        match self.events.next_event() {
            Some(event) => event.map_err(|error| self.syntax(&error)),
            None => Err(Place::START.fault("the file ends too early")),
        }
    }

    fn grow(&mut self, size: usize, place: Place) -> Checked<()> {
        self.size += size;
        match self.size > MAX_SIZE {
            true => {
                Err(place
                    .fault("with its aliases written out, the flow is over the limit of 16 MiB"))
            }
            false => Ok(()),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Checked<Node> {
        let (place, size_before) = (place_of(span.start), self.size);
        self.grow(NODE_SIZE, place)?;
        if depth > MAX_DEPTH {
            return Err(place.fault("this is nested deeper than the limit of 32 levels"));
        }
        let (content, anchor) = match event {
            Event::Scalar(_, _, _, Some(tag))
            | Event::SequenceStart(_, Some(tag))
            | Event::MappingStart(_, Some(tag))
                if !(tag.is_yaml_core_schema() && tag.suffix == "str") =>
            {
                return Err(
                    place.fault("to YAML a value that starts with ! has a tag; put it in quotes")
                );
            }
            Event::Scalar(text, style, anchor, _) => {
                self.grow(text.len(), place)?;
                (self.scalar(text.into_owned(), style, span)?, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.list(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
            Event::Alias(anchor) => {
                let known = self.anchors.get(&anchor).cloned();
                let (node, size) =
                    known.ok_or_else(|| place.fault("this alias is part of itself"))?;
                if depth + height(&node) > MAX_DEPTH {
                    return Err(place.fault("this is nested deeper than the limit of 32 levels"));
                }
                return self.grow(size, place).map(|()| node);
            }
            _ => return Err(place.fault("expected a value")),
        };
        let node = Node { place, content };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.size - size_before));
        }
        Ok(node)
    }

    fn scalar(&self, text: String, style: ScalarStyle, span: Span) -> Checked<Content> {
        if style != ScalarStyle::Plain {
            return Ok(Content::Text { text, is_quoted: true });
        }
        if text.is_empty() || (self.is_json && text == "null") {
            return Ok(Content::Nothing);
        }
        if text.starts_with(['“', '„', '‘']) && text.ends_with(['”', '“', '’']) {
            return Err(place_of(span.start).fault(
                "curly quotes do not quote; use \" or ', and if the curly ones are meant, put them inside those",
            ));
        }
        // In `type: Issue #12`, YAML drops the number.
        let line =
            self.lines.get(span.end.line().saturating_sub(1)).filter(|line| line.len() < 1000);
        let rest: String =
            line.into_iter().flat_map(|line| line.chars().skip(span.end.col())).collect();
        if rest
            .strip_prefix(" #")
            .is_some_and(|comment| comment.starts_with(|c: char| c.is_ascii_digit()))
        {
            return Err(place_of(span.end).fault(
                "to YAML, # starts a comment here; put the whole value in single quotes, or a space after the #",
            ));
        }
        Ok(Content::Text { text, is_quoted: false })
    }

    fn list(&mut self, depth: usize) -> Checked<Content> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Content::List(items)),
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Checked<Content> {
        let mut entries = Vec::new();
        loop {
            let name = match self.next()? {
                (Event::MappingEnd, _) => return unique(entries).map(Content::Map),
                (event, span) => self.node(event, span, depth + 1)?,
            };
            let (place, key) = (name.place, name.text().map(str::to_owned));
            let key = key.ok_or_else(|| {
                place.fault(
                    "expected a name here; put a value that starts with { or [ in single quotes",
                )
            })?;
            if let Some(hint) = look_alike(&key) {
                return Err(place.fault(hint));
            }
            let (event, span) = self.next()?;
            let mut value = self.node(event, span, depth + 1)?;
            if matches!(value.content, Content::Nothing) {
                value.place = place;
            }
            entries.push(Entry { key, place, value });
        }
    }

    /// The parser's complaint, with what is likely to be behind it.
    fn syntax(&self, error: &ScanError) -> Fault {
        let mut place = place_of(*error.marker());
        if place.line > self.lines.len() {
            let end = self.lines.last().map_or(0, |line| line.chars().count());
            place = Place { line: self.lines.len().max(1), column: end + 1 };
        }
        let line = self.source.line(place.line);
        let indent = &line[..line.len() - line.trim_start().len()];
        let hint = if indent.contains('\t') && !self.is_json {
            Some("indent with spaces, not tabs")
        } else if line.contains(['“', '”', '„', '‘']) {
            Some("curly quotes do not quote; use \" or '")
        } else if self.is_json {
            None
        } else if let Some(hint) = look_alike(line.trim_start_matches(' ')) {
            Some(hint)
        } else if error.info().contains("escape") {
            Some("in double quotes \\ starts an escape; use single quotes")
        } else if line.contains(['{', '[', '"']) || line.matches(": ").count() > 1 {
            Some(
                "put a value in single quotes if it holds `: `, starts with a sign, or has , [ or { inside brackets",
            )
        } else {
            Some("check the indentation")
        };
        let language = if self.is_json { "JSON" } else { "YAML" };
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        place.fault(format!("bad {language}: {}{hint}", error.info()))
    }
}

fn height(node: &Node) -> usize {
    match &node.content {
        Content::List(items) => 1 + items.iter().map(height).max().unwrap_or(0),
        Content::Map(entries) => 1 + entries.iter().map(|it| height(&it.value)).max().unwrap_or(0),
        _ => 0,
    }
}

/// What a word processor or a web page has put in place of YAML's own signs.
fn look_alike(start: &str) -> Option<&'static str> {
    match start.trim_start_matches(['-', ' ']).chars().next()? {
        '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' => {
            Some("this line has non-breaking or other special spaces; use plain ones")
        }
        '–' | '—' | '•' => Some("a step starts with a plain -, not a dash or a bullet"),
        _ => None,
    }
}
