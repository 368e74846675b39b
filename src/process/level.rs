//! Sandbox levels, and the floor that an operator can set for them.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, env};

/// How far an app is confined.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sandbox {
    /// Not at all.
    Off,
    /// A read-only file system, a private home, and nothing of the host's desktop.
    #[default]
    Default,
    /// The same, with no network.
    Strict,
}

impl Sandbox {
    /// The level to use, given `GLASS_SANDBOX` and `GLASS_SANDBOX_FLOOR`.
    pub(crate) fn resolve(requested: Option<Sandbox>) -> Result<Sandbox> {
        // A session's own variables can raise this process's floor, but not lower it.
        let own = env::Overrides::default().during(|| env::SANDBOX_FLOOR.parse())?;
        let floor = env::SANDBOX_FLOOR.parse()?.max(own).unwrap_or(Self::Off);
        match requested {
            Some(level) => level.at_least(floor),
            None => Ok(env::SANDBOX.parse::<Self>()?.unwrap_or_default().max(floor)),
        }
    }

    fn at_least(self, floor: Self) -> Result<Self> {
        if self >= floor {
            return Ok(self);
        }
        Err(Error::denied(format!(
            "sandbox `{self}` is below the operator's GLASS_SANDBOX_FLOOR; ask for `{floor}` or leave it out"
        )))
    }
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Off => "off",
            Self::Default => "default",
            Self::Strict => "strict",
        })
    }
}

impl FromStr for Sandbox {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Off, Self::Default, Self::Strict]
            .into_iter()
            .find(|level| level.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| {
                Error::invalid_input(format!(
                    "{text:?} is not a sandbox level; use off, default or strict"
                ))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorCode;

    #[test]
    fn a_level_below_the_floor_is_denied() {
        assert_eq!(Sandbox::Off.at_least(Sandbox::Default).unwrap_err().code(), ErrorCode::Denied);
        assert_eq!(Sandbox::Strict.at_least(Sandbox::Default).unwrap(), Sandbox::Strict);
    }

    #[test]
    fn only_known_levels_parse() {
        assert_eq!("Strict".parse::<Sandbox>().unwrap(), Sandbox::Strict);
        assert_eq!("none".parse::<Sandbox>().unwrap_err().code(), ErrorCode::InvalidInput);
    }
}
