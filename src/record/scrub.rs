//! Keeps typed text out of records, also where the app repeats it in its log or its window.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::audit::Redaction;
use crate::a11y::Quoted;

/// Shorter text turns up everywhere by chance.
const MIN_BYTES: usize = 4;
/// How many passwords, and how many other texts, are remembered.
const MAX_KNOWN: usize = 128;
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const SECRET: &str = "•••";

static FIELD_VALUE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(#\d+ (?:textbox|searchbox)\b.*) \[value\*?="((?:[^"\\\n]|\\.)*)"\]"#).ok()
});

/// The length and rolling hash of a text: enough to know it again, without keeping it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fingerprint {
    bytes: usize,
    hash: u64,
}

impl Fingerprint {
    pub(super) fn of(text: &str) -> Self {
        Self { bytes: text.len(), hash: text.bytes().fold(0, roll) }
    }

    /// That of the two texts in a row.
    pub(super) fn then(self, next: Self) -> Self {
        let hash = self.hash.wrapping_mul(next.weight()).wrapping_add(next.hash);
        Self { bytes: self.bytes + next.bytes, hash }
    }

    fn weight(self) -> u64 {
        BASE.wrapping_pow(self.bytes as u32)
    }

    /// Where it first starts in `text`.
    fn find(self, text: &str) -> Option<usize> {
        let (bytes, weight) = (text.as_bytes(), self.weight());
        let mut hash = bytes.get(..self.bytes)?.iter().copied().fold(0, roll);
        for start in 0.. {
            let end = start + self.bytes;
            if hash == self.hash && text.is_char_boundary(start) && text.is_char_boundary(end) {
                return Some(start);
            }
            let leaving = u64::from(bytes[start]).wrapping_mul(weight);
            hash = roll(hash, *bytes.get(end)?).wrapping_sub(leaving);
        }
        None
    }
}

fn roll(hash: u64, byte: u8) -> u64 {
    hash.wrapping_mul(BASE).wrapping_add(byte.into())
}

/// What has been typed in a session.
#[derive(Clone, Default)]
pub(super) struct Scrubber {
    secrets: VecDeque<Fingerprint>,
    /// Each with its start.
    texts: VecDeque<(Fingerprint, String)>,
    /// Each key of the password that is being typed, until a step types none.
    unfinished: Vec<Fingerprint>,
    /// Whether `secrets` has that password only for those keys' sake.
    is_provisional: bool,
}

/// The parts of `text` that can stand in a line, as they are and as an outline quotes them.
fn spellings(text: &str) -> Vec<String> {
    let parts = text.split(char::is_control).filter(|part| part.len() >= MIN_BYTES).take(16);
    let both = parts.flat_map(|part| {
        let quoted = Quoted(part).to_string();
        [part.to_owned(), quoted[1..quoted.len() - 1].to_owned()]
    });
    both.collect()
}

fn remember<T: PartialEq>(known: &mut VecDeque<T>, item: T) {
    known.retain(|other| *other != item);
    known.push_back(item);
    if known.len() > MAX_KNOWN {
        known.pop_front();
    }
}

impl Scrubber {
    /// `goes_on` if it adds to whatever was typed just before.
    pub(super) fn learn_secret(&mut self, text: &str, goes_on: bool) {
        if !goes_on {
            self.end_secret();
        }
        let keys = text.trim_end_matches(char::is_control).chars().take(MAX_KNOWN);
        let keys: Vec<_> = keys.map(|key| Fingerprint::of(key.encode_utf8(&mut [0; 4]))).collect();
        self.edit_secret(|typed| typed.extend(keys));
        for part in spellings(text) {
            remember(&mut self.secrets, Fingerprint::of(&part));
            self.is_provisional = false;
        }
    }

    /// Notes a BackSpace.
    pub(super) fn erase_key(&mut self) {
        self.edit_secret(|typed| typed.truncate(typed.len().saturating_sub(1)));
    }

    /// The start of a password is forgotten as it grows, since that may be a common word.
    fn edit_secret(&mut self, edit: impl FnOnce(&mut Vec<Fingerprint>)) {
        let whole =
            |keys: &[_]| keys.iter().copied().fold(Fingerprint::default(), Fingerprint::then);
        let earlier = whole(&self.unfinished);
        if std::mem::take(&mut self.is_provisional) {
            self.secrets.retain(|known| *known != earlier);
        }
        edit(&mut self.unfinished);
        self.unfinished.truncate(MAX_KNOWN);
        let now = whole(&self.unfinished);
        if now.bytes >= MIN_BYTES && !self.secrets.contains(&now) {
            remember(&mut self.secrets, now);
            self.is_provisional = true;
        }
    }

    pub(super) fn learn_text(&mut self, text: &str) {
        for part in spellings(text) {
            remember(&mut self.texts, (Fingerprint::of(&part), part.chars().take(256).collect()));
        }
    }

    /// Notes a step that typed no password.
    pub(super) fn end_secret(&mut self) {
        (self.unfinished, self.is_provisional) = Default::default();
    }

    pub(super) fn holds_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| secret.find(text).is_some())
    }

    /// `text` with no password, and with as much of other typed text as `redaction` keeps.
    pub(super) fn clean(&self, text: &str, redaction: Redaction) -> String {
        let mut secrets: Vec<_> = self.secrets.iter().collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.bytes));
        let mut text =
            secrets.into_iter().fold(text.to_owned(), |text, it| replace(text, *it, SECRET));
        for (typed, start) in &self.texts {
            let kept = redaction.part(start);
            if kept.len() < start.len() {
                text = replace(text, *typed, &format!("{kept}…"));
            }
        }
        // A field may have been filled a key at a time, or show only the start of its text.
        let shorten = |found: &Captures<'_>| match redaction.part(&found[2]) {
            kept if kept.len() == found[2].len() => found[0].to_owned(),
            kept => format!("{} [value*=\"{}…\"]", &found[1], kept.trim_end_matches('\\')),
        };
        FIELD_VALUE.as_ref().map(|it| it.replace_all(&text, shorten).into_owned()).unwrap_or(text)
    }
}

fn replace(text: String, known: Fingerprint, with: &str) -> String {
    let (mut done, mut rest) = (String::new(), text.as_str());
    while let Some(start) = known.find(rest) {
        done.extend([&rest[..start], with]);
        rest = &rest[start + known.bytes..];
    }
    if rest.len() == text.len() { text } else { done + rest }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AuditContent;

    fn clean(scrubber: &Scrubber, text: &str, content: AuditContent) -> String {
        scrubber.clean(text, Redaction { content, prefix_len: 8 })
    }

    #[test]
    fn a_password_is_known_again_however_it_was_typed() {
        let mut scrubber = Scrubber::default();
        "hünter3".chars().for_each(|key| scrubber.learn_secret(&key.to_string(), true));
        scrubber.erase_key();
        scrubber.learn_secret("2", true);
        scrubber.end_secret();
        scrubber.learn_secret("ada\ts\"same\n", true);
        let log = r#"hünter2hünter2, a hünt; s"same, text "s\"same" by ada"#;
        let cleaned = clean(&scrubber, log, AuditContent::Full);
        assert_eq!(cleaned, r#"••••••, a hünt; •••, text "•••" by ada"#);
        assert!(scrubber.holds_secret("is hünter2") && !scrubber.holds_secret("hünter3"));
    }

    #[test]
    fn other_text_is_cut_as_the_audit_log_cuts_it() {
        let mut scrubber = Scrubber::default();
        scrubber.learn_text("Ada Lovelace");
        let text = "hi Ada Lovelace\n~ #3 textbox \"Notes\" [value=\"key by key\"] [focused]";
        let cleaned = |content| clean(&scrubber, text, content);
        assert_eq!(cleaned(AuditContent::Full), text);
        assert_eq!(
            cleaned(AuditContent::Redacted),
            "hi Ada Love…\n~ #3 textbox \"Notes\" [value*=\"key by k…\"] [focused]"
        );
        assert_eq!(
            cleaned(AuditContent::None),
            "hi …\n~ #3 textbox \"Notes\" [value*=\"…\"] [focused]"
        );
    }
}
