//! Which backends there are, and how each is put together from its parts.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Accessibility, Display, atspi, bus, x11};
use crate::process::{Access, Scope};
use crate::text::quote;
use crate::{Error, Result, Size, env};

const DEFAULT_SIZE: Size = Size::new(1280, 800);

/// The kind of display that an app runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Backend {
    /// A private Xvfb, or the display in `GLASS_DISPLAY`.
    #[default]
    X11,
}

impl Backend {
    const ALL: &[Backend] = &[Backend::X11];

    /// The name, such as `x11`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::X11 => "x11",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|backend| backend.as_str().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|backend| backend.as_str()).collect();
            Error::invalid_input(format!("no backend {}; use {}", quote(name), names.join(" or ")))
        })
    }
}

/// Everything that decides what an app's surroundings are like.
#[derive(Clone, Debug)]
pub(crate) struct DesktopSpec {
    pub backend: Backend,
    size: Size,
    existing_display: Option<String>,
    accessibility: bool,
}

impl DesktopSpec {
    /// Fills in what the caller left open from the environment and the defaults.
    pub(crate) fn resolve(
        backend: Option<Backend>,
        size: Option<Size>,
        accessibility: bool,
    ) -> Result<Self> {
        let backend = env::BACKEND.unless(backend)?.unwrap_or_default();
        let existing_display = env::DISPLAY.parse()?;
        if existing_display.is_some() && size.is_some() {
            return Err(Error::invalid_input("size is for a private display; unset GLASS_DISPLAY"));
        }
        let size = env::XVFB_SCREEN.unless(size)?.unwrap_or(DEFAULT_SIZE);
        size.check_sides()?;
        Ok(Self { backend, size, existing_display, accessibility })
    }
}

/// An app's surroundings: a display and its buses.
pub(crate) struct Desktop {
    pub display: Display,
    pub accessibility: Option<Arc<dyn Accessibility>>,
    /// How an app reaches all of it.
    pub access: Access,
}

impl Desktop {
    /// Starts the display and the buses side by side.
    pub(crate) async fn start(scope: &Scope, spec: &DesktopSpec) -> Result<Self> {
        let display = async {
            match (spec.backend, &spec.existing_display) {
                (Backend::X11, None) => x11::start(scope, spec.size).await,
                (Backend::X11, Some(name)) => x11::connect(scope, name).await,
            }
        };
        let buses = async {
            let bus = bus::start(scope, "bus").await?;
            let registry = match spec.accessibility {
                true => Some(atspi::Registry::start(scope, &bus).await?),
                false => None,
            };
            Ok((bus, registry))
        };
        let (display, (bus, registry)) = tokio::try_join!(display, buses)?;

        let mut access = display.access.clone();
        access.extend(&bus.access);
        let accessibility = match registry {
            Some(registry) => {
                let (mirror, publishing) = registry.mirror(display.screen.clone()).await?;
                access.extend(&publishing);
                Some(mirror)
            }
            None => {
                access.env.insert("NO_AT_BRIDGE".into(), "1".into());
                access.env.insert("GTK_A11Y".into(), "none".into());
                None
            }
        };
        Ok(Self { display, accessibility, access })
    }
}
