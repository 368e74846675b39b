//! The colours and the language that an app is asked to use.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::quote;
use crate::{Error, Result};

/// The colour scheme that an app is told the user prefers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Theme {
    /// Dark text on a light ground.
    Light,
    /// Light text on a dark ground.
    Dark,
}

impl fmt::Display for Theme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Light => "light",
            Self::Dark => "dark",
        })
    }
}

/// A language and perhaps a country. It prints as `de-DE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Locale {
    pub language: String,
    pub country: Option<String>,
}

impl FromStr for Locale {
    type Err = Error;

    /// Takes `de`, `de-DE`, `de_DE` and `de_DE.UTF-8`.
    fn from_str(text: &str) -> Result<Self> {
        let lower = text.to_ascii_lowercase();
        let name = lower.strip_suffix(".utf-8").or(lower.strip_suffix(".utf8")).unwrap_or(&lower);
        let (language, country) =
            name.split_once(['-', '_']).map_or((name, None), |(first, rest)| (first, Some(rest)));
        let is_code = |code: &str, longest| {
            (2..=longest).contains(&code.len()) && code.bytes().all(|c| c.is_ascii_lowercase())
        };
        if !is_code(language, 3) || country.is_some_and(|country| !is_code(country, 2)) {
            return Err(Error::invalid_input(format!(
                "{} is no locale; give a language and a country, such as de-DE",
                quote(text)
            )));
        }
        Ok(Self { language: language.into(), country: country.map(str::to_ascii_uppercase) })
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.language)?;
        self.country.iter().try_for_each(|country| write!(f, "-{country}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locale_has_several_spellings_and_is_never_a_path() {
        for spelling in ["pt-BR", "pt_br", "PT_BR.UTF-8", "pt_BR.utf8"] {
            assert_eq!(spelling.parse::<Locale>().unwrap().to_string(), "pt-BR");
        }
        for bad in ["", "german", "de_", "../de", "de_DE.latin1", "de-DE-x", "dé"] {
            assert!(bad.parse::<Locale>().is_err(), "{bad}");
        }
    }
}
