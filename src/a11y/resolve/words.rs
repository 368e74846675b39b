//! A description as words, and how alike two words are.

use std::str::FromStr;

use crate::a11y::{Role, text};
use crate::{Error, Result};

const MAX_WORDS: usize = 24;
const MAX_BYTES: usize = 500;
/// How much of an element's text is looked at.
const MAX_CHARACTERS: usize = 300;
/// The likeness of a misspelt or shortened word.
const NEAR: f64 = 0.75;

/// Words that need not be found.
const FILLERS: &[&str] = &[
    "a", "an", "the", "this", "that", "s", "in", "on", "of", "for", "with", "called", "named",
    "labelled", "labeled",
];

/// A loose description of an element, split into words.
pub(crate) struct Description {
    pub(super) words: Vec<Word>,
}

pub(super) struct Word {
    pub text: String,
    /// The word joined to the one before it, and to the one after it.
    pub joined: Vec<String>,
    /// The roles that the word names, alone or as part of a pair.
    pub roles: Vec<Role>,
    pub is_filler: bool,
}

impl FromStr for Description {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let texts = split(source);
        if texts.is_empty() {
            return Err(Error::invalid_input("say what to find, as in: the save button"));
        }
        if texts.len() > MAX_WORDS || source.len() > MAX_BYTES {
            return Err(Error::invalid_input(
                "what to find is over the limit of 24 words or 500 bytes",
            ));
        }
        let word = |(index, text): (usize, &String)| {
            let around = &texts[index.saturating_sub(1)..texts.len().min(index + 2)];
            let joined: Vec<_> = around.windows(2).map(<[String]>::concat).collect();
            let roles = joined.iter().chain([text]).flat_map(|word| roles_called(word)).collect();
            Word { text: text.clone(), joined, roles, is_filler: FILLERS.contains(&text.as_str()) }
        };
        Ok(Self { words: texts.iter().enumerate().map(word).collect() })
    }
}

fn roles_called(word: &str) -> Vec<Role> {
    let named = word.parse::<Role>().ok();
    let fits = |role: &Role| match word {
        "field" | "input" => role.is_field(),
        "box" => role.is_field() || *role == Role::CheckBox,
        "toggle" | "tickbox" => role.is_toggle(),
        "item" => role.is_item() || Role::MenuItem.accepts(*role),
        "menu" => matches!(role, Role::Menu | Role::MenuItem),
        "option" => role.is_toggle() || Role::Option.accepts(*role),
        "icon" => matches!(role, Role::Img | Role::Button),
        "btn" => *role == Role::Button,
        _ => named.is_some_and(|named| named.accepts(*role)),
    };
    Role::ALL.iter().copied().filter(fits).collect()
}

/// The words of a text, in lower case. `saveAs` and `save_as` are two each, and a text of signs
/// only, such as `+`, is one.
pub(super) fn split(source: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in source.chars().take(MAX_CHARACTERS) {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(c);
    }
    let of_piece = |piece: &str| {
        let words = piece.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<_> = words.map(str::to_owned).collect();
        let sign = piece.trim_matches(['"', '\'']);
        if words.is_empty() && !sign.is_empty() { vec![sign.to_owned()] } else { words }
    };
    text::fold(&spaced).split(' ').flat_map(of_piece).collect()
}

/// How alike two words are: 1 if equal, less for a misspelling or the start of `found`, else 0.
pub(super) fn likeness(wanted: &str, found: &str) -> f64 {
    if wanted == found {
        return 1.0;
    }
    // Another number is another thing.
    if wanted.contains(char::is_numeric) {
        return 0.0;
    }
    let (length, other) = (wanted.chars().count(), found.chars().count());
    // Scripts from here on set no spaces between words.
    let is_part = wanted.starts_with(|c| c >= '\u{2e80}') && found.contains(wanted);
    let is_start = length >= 3 && found.starts_with(wanted);
    let slips = match length.max(other) {
        ..4 => 0,
        4..9 => 1,
        _ => 2,
    };
    // A slip is seldom in the first letter, and "unlock" is no misspelling of "lock".
    let is_misspelt = length.abs_diff(other) <= slips
        && wanted.chars().next() == found.chars().next()
        && strsim::osa_distance(wanted, found) <= slips;
    if is_part || is_start || is_misspelt { NEAR } else { 0.0 }
}
