//! The grammar of selectors, with the other spellings that it accepts.

use super::scanner::Scanner;
use super::{
    Engine, Filter, Key, MAX_BYTES, MAX_NESTING, Pattern, Selector, SelectorStep, meaning_of,
};
use crate::a11y::{ElementId, Role, State, text};
use crate::{Error, Result};

const MAX_REGEXES: usize = 16;
/// The keys of filters that are neither states nor properties.
const OTHER_KEYS: [&str; 5] = ["has", "has_not", "has_text", "has_not_text", "nth"];

pub(super) fn selector(source: &str) -> Result<Selector> {
    if source.len() > MAX_BYTES {
        return Err(Error::invalid_input(format!(
            "the selector has {} bytes and the limit is {MAX_BYTES}; match part of a long name \
             with ~\"…\"",
            source.len()
        )));
    }
    let mut parser = Parser { input: Scanner::new(source), nesting: 0, regexes: 0 };
    // The mark in front of a line in a report of changes.
    for mark in ["+", "-", "~"] {
        let mut ahead = parser.input;
        if ahead.eat(mark) && (ahead.peek() == Some('#') || ahead.rest.starts_with("ocr=")) {
            parser.input = ahead;
        }
    }
    let selector = parser.chain()?;
    match parser.input.peek() {
        None => Ok(selector),
        Some(c) if c.is_alphanumeric() => {
            Err(parser.input.error(r#"unexpected word; a name goes in quotes: button "Save""#))
        }
        Some(_) => Err(parser.input.error("expected `[`, `>>`, `>` or the end")),
    }
}

/// Parses filters that stand alone, such as `[checked] [level=2]`.
pub(super) fn filters(source: &str) -> Result<Vec<Filter>> {
    let mut parser = Parser { input: Scanner::new(source), nesting: 0, regexes: 0 };
    let mut filters = Vec::new();
    while parser.input.peek().is_some() {
        parser.input.expect("[")?;
        filters.push(parser.filter()?);
        parser.input.expect("]")?;
    }
    Ok(filters)
}

struct Parser<'a> {
    input: Scanner<'a>,
    nesting: usize,
    regexes: usize,
}

impl<'a> Parser<'a> {
    fn chain(&mut self) -> Result<Selector> {
        let mut selector = Selector::of(self.step()?);
        while self.input.eat(">") {
            let is_child = !self.input.rest.starts_with('>');
            if !is_child {
                self.input.eat(">");
            }
            if !is_child && self.eat_key("nth") {
                selector = selector.nth(self.input.number("a whole number")?);
            } else if !is_child && self.input.eat(":scope") {
                selector.steps.last_mut().map(|last| self.filters(last)).transpose()?;
            } else {
                selector.steps.push(SelectorStep { is_child, ..self.step()? });
            }
        }
        Ok(selector)
    }

    fn step(&mut self) -> Result<SelectorStep> {
        self.input.peek();
        let start = self.input;
        let mut step = SelectorStep::default();
        if self.input.eat("..") {
            step.is_parent = true;
        } else if self.is_at_alternative() {
            step.alternatives = self.alternatives()?;
        } else if !self.keyed_head(&mut step)? {
            self.id(&mut step)?;
            if !self.input.eat("*") && self.input.peek().is_some_and(char::is_alphabetic) {
                step.role = Some(self.role()?);
            }
            step.name = self.pattern()?;
            self.bounds()?;
        }
        self.filters(&mut step)?;
        if self.input.rest.len() == start.rest.len() {
            return Err(start.error(r#"expected an #id, a role, a "name" or a [filter]"#));
        }
        Ok(step)
    }

    /// Whether a bracket is next that does not begin bounds.
    fn is_at_alternative(&self) -> bool {
        let mut ahead = self.input;
        ahead.eat("(") && !ahead.peek().is_some_and(|c| c.is_ascii_digit() || c == '-')
    }

    /// Reads `(a) or (b)`, with any number of sides.
    fn alternatives(&mut self) -> Result<Vec<Selector>> {
        let mut sides = vec![self.nested()?];
        while self.input.eat("or") {
            sides.push(self.nested()?);
        }
        match sides.len() {
            1 => Err(self.input.error("expected `or` and another selector in brackets")),
            _ => Ok(sides),
        }
    }

    /// Reads a selector in brackets.
    fn nested(&mut self) -> Result<Selector> {
        if self.nesting == MAX_NESTING {
            let message = format!("the limit is {MAX_NESTING} levels of `has` and `or`");
            return Err(self.input.error(message));
        }
        self.input.expect("(")?;
        self.nesting += 1;
        let inner = self.chain()?;
        self.nesting -= 1;
        self.input.expect(")").map(|()| inner)
    }

    fn filters(&mut self, step: &mut SelectorStep) -> Result<()> {
        while self.input.eat("[") {
            let (before, filter) = (self.input, self.filter()?);
            let is_seen = matches!(filter, Filter::Nth(_) | Filter::State(State::Visible, _));
            if step.is_in_pixels() && !is_seen {
                return Err(before.error("pixels do not tell that; ocr= and image= take only nth"));
            }
            step.add(filter);
            self.input.expect("]")?;
        }
        Ok(())
    }

    /// Takes `key=` if that is next.
    fn eat_key(&mut self, key: &str) -> bool {
        let mut ahead = self.input;
        let found = ahead.word().eq_ignore_ascii_case(key) && ahead.eat("=");
        if found {
            self.input = ahead;
        }
        found
    }

    /// Reads a head such as `css=…`, `text=Save` or `role=button;name=Save`, if one is next.
    fn keyed_head(&mut self, step: &mut SelectorStep) -> Result<bool> {
        if let Some((_, engine)) = Engine::ALL.into_iter().find(|(word, _)| self.eat_key(word)) {
            #[cfg(feature = "browser")]
            let start = self.input;
            let quoted = self.input.at_quote();
            let query = if quoted { self.input.string()? } else { self.bare(">>")?.to_owned() };
            if engine == Engine::Css {
                #[cfg(feature = "browser")]
                super::css::check(&query)
                    .map_err(|fault| start.error(format!("this is not valid CSS: {fault}")))?;
            } else if query.trim().is_empty() {
                return Err(self.input.error("expected a text to read, or the path of a picture"));
            }
            step.engine = Some((engine, query));
            self.bounds()?;
            return Ok(true);
        }
        if self.eat_key("text") {
            step.is_text = true;
            step.name = Some(match self.pattern()? {
                Some(pattern) => pattern,
                None => Pattern::contains(self.bare(">>")?),
            });
            return Ok(true);
        }
        let mut ahead = self.input;
        if ahead.word().is_empty() || !ahead.eat("=") {
            return Ok(false);
        }
        loop {
            if step.role.is_none() && self.eat_key("role") {
                step.role = Some(self.role()?);
            } else {
                let start = self.input;
                let key = meaning_of(&Key::ALL, self.input.word()).ok_or_else(|| {
                    start.error("expected role=, name=, text=, label=, id=, css=, ocr= or image=")
                })?;
                self.input.expect("=")?;
                step.add(Filter::Property(key, self.pattern_or_bare(";")?));
            }
            if !self.input.eat(";") {
                return Ok(true);
            }
        }
    }

    fn id(&mut self, step: &mut SelectorStep) -> Result<()> {
        let mut ahead = self.input;
        if ahead.eat("r") && ahead.rest.starts_with(|c: char| c.is_ascii_digit()) {
            self.input = ahead;
            step.revision = Some(self.input.number("a revision")?);
            self.input.expect(":b")?;
        } else if !self.input.eat("#") {
            return Ok(());
        }
        let what = r#"an element's number; for a developer's id, use [id="…"]"#;
        step.id = Some(ElementId(self.input.number(what)?));
        Ok(())
    }

    fn role(&mut self) -> Result<Role> {
        let start = self.input;
        let word = if self.input.at_quote() { &self.input.string()? } else { self.input.word() };
        word.parse().map_err(|error: Error| {
            start.error(format!("{}, and a name goes in quotes", error.message()))
        })
    }

    fn pattern(&mut self) -> Result<Option<Pattern>> {
        let start = self.input;
        Ok(Some(match self.input.peek() {
            _ if self.input.at_quote() => Pattern::exact(&self.input.string()?),
            Some('~') => {
                self.input.eat("~");
                Pattern::contains(&self.input.string()?)
            }
            Some('/') => {
                self.regexes += 1;
                if self.regexes > MAX_REGEXES {
                    return Err(start.error(format!("the limit is {MAX_REGEXES} expressions")));
                }
                let (source, flags) = self.input.regex()?;
                Pattern::regex(source, flags).map_err(|error| start.error(error.message()))?
            }
            _ => return Ok(None),
        }))
    }

    fn pattern_or_bare(&mut self, end: &str) -> Result<Pattern> {
        match self.pattern()? {
            Some(pattern) => Ok(pattern),
            None => Ok(Pattern::exact(self.bare(end)?)),
        }
    }

    /// Reads text without quotes, up to `end`, the next step or the end of the brackets around it.
    fn bare(&mut self, end: &str) -> Result<&'a str> {
        let start = self.input;
        let nested = self.nesting > 0;
        let closes = |rest: &str| {
            let after = rest.strip_prefix(')').filter(|_| nested).map(str::trim_start);
            after.is_some_and(|it| it.is_empty() || it.starts_with(']') || it.starts_with("or ("))
        };
        let stops = |rest: &str| rest.starts_with(end) || rest.starts_with(">>") || closes(rest);
        match self.input.until(stops).trim() {
            "" => Err(start.error("expected a value")),
            text => Ok(text),
        }
    }

    /// Reads `(x,y WxH)`, which is ignored.
    fn bounds(&mut self) -> Result<()> {
        if self.input.eat("(") {
            for separator in [",", "", "x", ")"] {
                self.input.number::<i64>("bounds, as in (10,20 300x40)")?;
                self.input.expect(separator)?;
            }
        }
        Ok(())
    }

    fn filter(&mut self) -> Result<Filter> {
        if self.eat_key("nth") {
            return Ok(Filter::Nth(self.input.number("a whole number")?));
        }
        if self.eat_key("has") {
            return self.nested().map(Filter::Has);
        }
        if self.eat_key("has_not") {
            return self.nested().map(Filter::HasNot);
        }
        for (key, wanted) in [("has_text", true), ("has_not_text", false)] {
            if self.eat_key(key) {
                let text = match self.pattern()? {
                    Some(pattern) => pattern,
                    None => Pattern::contains(self.bare("]")?),
                };
                return Ok(Filter::HasText(text, wanted));
            }
        }
        let negated = self.input.eat("!");
        let start = self.input;
        let word = self.input.word();
        let word = if word.eq_ignore_ascii_case("pressed") { "checked" } else { word };
        if let Some(state) = meaning_of(&State::ALL, word) {
            return Ok(Filter::State(state, self.truth()? != negated));
        }
        match meaning_of(&Key::ALL, word) {
            Some(_) if negated => Err(start.error("only a state can be negated")),
            Some(key) if self.input.eat("*=") => {
                let quoted = self.input.at_quote();
                let part = if quoted { &self.input.string()? } else { self.bare("]")? };
                Ok(Filter::Property(key, Pattern::contains(part)))
            }
            Some(key) if self.input.eat("=") => {
                Ok(Filter::Property(key, self.pattern_or_bare("]")?))
            }
            Some(_) => Err(self.input.error("expected `=` or `*=`")),
            None if word.is_empty() => Err(start.error("expected a state or a key")),
            None if OTHER_KEYS.contains(&word) => {
                Err(start.error(r#"expected [has=(selector)], [has_text=~"text"] or [nth=N]"#))
            }
            None => {
                let states = State::ALL.map(|(word, _)| word).into_iter();
                let known = states.chain(Key::ALL.map(|(word, _)| word)).chain(OTHER_KEYS);
                let nearest =
                    text::nearest(word, known.map(|word| (word, word))).unwrap_or_default();
                Err(start.error(format!("unknown state or key; the nearest is `{nearest}`")))
            }
        }
    }

    /// Reads the `=true` or `=false` that may follow a state.
    fn truth(&mut self) -> Result<bool> {
        if !self.input.eat("=") {
            return Ok(true);
        }
        let start = self.input;
        let word = if self.input.at_quote() { &self.input.string()? } else { self.input.word() };
        word.parse().map_err(|_| start.error("expected `true` or `false`"))
    }
}
