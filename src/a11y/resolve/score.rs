//! How well a description fits one element.

use std::collections::BTreeSet;

use super::Clue;
use super::words::{Description, Word, likeness, split};
use crate::a11y::{Item, Role, text};

/// The credit for a word that only the element's surroundings explain.
const CONTEXT: f64 = 0.8;
/// The score of an element that is only described by its kind, as in "the slider".
const BY_KIND: f64 = 0.6;
/// The factor on the score of an element that takes no input, such as a field's label.
const PASSIVE: f64 = 0.8;
/// How much of a row is read for context.
const MAX_ROW_ELEMENTS: usize = 40;
/// Words that negate what follows. `don` is how "don't" begins once it is split.
const NEGATIONS: &[&str] = &["no", "not", "don", "dont", "never", "without"];

/// How well a description fits one element.
pub(super) struct Fit {
    pub score: f64,
    /// Whether every word is accounted for.
    pub complete: bool,
    /// Whether the words are also all of what the element is called, with the same spelling.
    pub exact: bool,
    pub evidence: BTreeSet<Clue>,
}

/// One of an element's texts.
struct Source {
    kind: Clue,
    weight: f64,
    words: Vec<String>,
    /// Which of `words` the description contains.
    found: Vec<bool>,
}

impl Source {
    fn new(kind: Clue, weight: f64, text: &str) -> Self {
        let words = split(text);
        Self { kind, weight, found: vec![false; words.len()], words }
    }

    /// Marks the word that is most like `word` as found, and returns their likeness. "e-mail" and
    /// "email" are the same, whichever side has which.
    fn look_for(&mut self, word: &Word) -> f64 {
        let mut best = (0.0, 0..0);
        for (index, own) in self.words.iter().enumerate() {
            let rest = word.text.strip_prefix(own.as_str());
            let found = if rest.is_some() && rest == self.words.get(index + 1).map(String::as_str) {
                (1.0, index..index + 2)
            } else if word.joined.contains(own) {
                (1.0, index..index + 1)
            } else {
                (likeness(&word.text, own), index..index + 1)
            };
            let is_new = self.found.get(index) == Some(&false);
            if found.0 > best.0
                || (found.0 == 1.0 && is_new && self.found.get(best.1.start) == Some(&true))
            {
                best = found;
            }
        }
        // "the" is not the start of "theme", nor "tab" that of "table".
        if best.0 < 1.0 && (word.is_filler || !word.roles.is_empty()) {
            return 0.0;
        }
        self.found.iter_mut().take(best.1.end).skip(best.1.start).for_each(|found| *found = true);
        best.0
    }

    /// Whether a word was found after a negation that the description lacks, as in "Don't save".
    fn is_negated(&self) -> bool {
        let words = self.words.iter().zip(&self.found);
        let mut rest =
            words.skip_while(|(word, found)| **found || !NEGATIONS.contains(&word.as_str()));
        rest.any(|(_, found)| *found)
    }

    fn share_found(&self) -> f64 {
        self.found.iter().filter(|found| **found).count() as f64 / self.found.len().max(1) as f64
    }
}

fn sources(item: Item<'_>) -> [Source; 4] {
    let name = text::name_key(item.name(), !item.role().is_item());
    // The text that happens to be near says less of a named field, and nothing of a named button.
    let (label, weight) = match item.stated_label() {
        None if name.is_empty() => (item.label(), 0.95),
        None if item.role().is_field() => (item.label(), 0.8),
        stated => (stated, 0.95),
    };
    [
        Source::new(Clue::Name, 1.0, &name),
        Source::new(Clue::Label, weight, &text::name_key(&label.unwrap_or_default(), true)),
        Source::new(Clue::Id, 0.85, &item.node().developer_id),
        Source::new(Clue::Description, 0.85, &item.node().description),
    ]
}

fn is_in_context(item: Item<'_>, word: &Word) -> bool {
    let has_word = |other: Item<'_>| split(other.name()).contains(&word.text);
    item.ancestors().any(|around| {
        let is_row = matches!(around.role(), Role::Row | Role::ListItem);
        word.roles.contains(&around.role())
            || (around.role() != Role::Window && has_word(around))
            || (is_row && around.descendants().take(MAX_ROW_ELEMENTS).any(has_word))
    })
}

/// Scores `item` against a description, or returns `None` if nothing fits.
///
/// `has_role` says that the caller asked for the item's role.
pub(super) fn fit(item: Item<'_>, description: &Description, has_role: bool) -> Option<Fit> {
    let mut sources = sources(item);
    let mut evidence = BTreeSet::new();
    let (mut credits, mut unexplained) = (Vec::new(), Vec::new());
    let mut is_named = false;
    for word in &description.words {
        let found = sources.iter_mut().map(|source| (source.look_for(word), &*source));
        let best = found.rev().max_by(|(a, s), (b, t)| (a * s.weight).total_cmp(&(b * t.weight)));
        let best = best.filter(|(likeness, _)| *likeness > 0.0);
        let is_its_role = word.roles.contains(&item.role());
        match best {
            // An id such as `save_button` repeats the role.
            Some((likeness, source)) if !is_its_role || source.kind <= Clue::Label => {
                evidence.insert(source.kind);
                evidence.extend((likeness < 1.0).then_some(Clue::NearSpelling));
                credits.push(likeness * source.weight);
                is_named |= !word.is_filler || source.share_found() == 1.0;
            }
            _ if is_its_role => drop(evidence.insert(Clue::Role)),
            _ if word.is_filler => {}
            _ => unexplained.push(word),
        }
    }
    let is_of_kind = evidence.contains(&Clue::Role);
    if !is_named && !is_of_kind {
        return None;
    }
    let (around, missing): (Vec<&Word>, Vec<&Word>) =
        unexplained.iter().copied().partition(|word| is_in_context(item, word));
    evidence.extend((!around.is_empty()).then_some(Clue::Context));
    // Only a control does the opposite; a message such as "No results" is about results.
    let complete = missing.is_empty() && !(item.is_interactive() && sources[0].is_negated());
    if !is_named {
        return complete.then_some(Fit { score: BY_KIND, complete, exact: false, evidence });
    }

    let used = sources.iter().filter(|source| evidence.contains(&source.kind));
    let share = used.map(Source::share_found).fold(0.0, f64::max);
    let credit = credits.iter().sum::<f64>() + CONTEXT * around.len() as f64;
    let mut score = credit / (credits.len() + unexplained.len()) as f64;
    score *= if share == 1.0 { 1.0 } else { 0.65 + 0.2 * share };
    if !(item.is_interactive() || is_of_kind || has_role) {
        score *= PASSIVE;
    }
    let is_loose = evidence.contains(&Clue::NearSpelling) || !around.is_empty();
    Some(Fit { score, complete, exact: complete && share == 1.0 && !is_loose, evidence })
}
