//! Which backends there are, and how each is put together from its parts.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Accessibility, Display, Scale, atspi, bus, style, wayland, x11};
use crate::looks::Locale;
use crate::process::{Access, Scope};
use crate::text::quote;
use crate::{Error, Result, Size, Theme, env};

const DEFAULT_SIZE: Size = Size::new(1280, 800);

/// The kind of display that an app runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Backend {
    /// A private Xvfb, or the display in `GLASS_DISPLAY`.
    #[default]
    X11,
    /// A private headless sway.
    Wayland,
    /// Chrome or Chromium, whose pages are the windows.
    Browser,
}

impl Backend {
    const ALL: &[Backend] = &[Backend::X11, Backend::Wayland, Backend::Browser];

    /// The name, such as `x11`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::X11 => "x11",
            Self::Browser => "browser",
            Self::Wayland => "wayland",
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
    /// `None` for the default, which grows with the scale.
    size: Option<Size>,
    pub scale: Scale,
    pub theme: Option<Theme>,
    pub locale: Option<Locale>,
    existing_display: Option<String>,
    pub accessibility: bool,
}

impl DesktopSpec {
    /// Fills in what the caller left open from the environment and the defaults.
    pub(crate) fn resolve(
        backend: Option<Backend>,
        size: Option<Size>,
        accessibility: bool,
    ) -> Result<Self> {
        let backend = env::BACKEND.unless(backend)?.unwrap_or_default();
        let (existing_display, screen) = match backend {
            Backend::X11 | Backend::Browser => (env::DISPLAY.parse()?, env::XVFB_SCREEN),
            Backend::Wayland => (None, env::WAYLAND_SCREEN),
        };
        if existing_display.is_some() && size.is_some() {
            return Err(Error::invalid_input("size is for a private display; unset GLASS_DISPLAY"));
        }
        let size = screen.unless(size)?;
        size.map(Size::check_sides).transpose()?;
        let (scale, theme, locale) = Default::default();
        Ok(Self { backend, size, scale, theme, locale, existing_display, accessibility })
    }

    pub(crate) fn with_looks(
        self,
        scale: Option<f64>,
        theme: Option<Theme>,
        locale: Option<&str>,
    ) -> Result<Self> {
        let scale = scale.map_or(Ok(Scale::ONE), Scale::new)?;
        Ok(Self { scale, theme, locale: locale.map(str::parse).transpose()?, ..self })
    }

    /// What tells a baseline from those of other surroundings: `x11`, or `x11.dark.de-DE.2x`.
    pub(crate) fn variant(&self) -> String {
        let parts = [
            Some(self.backend.to_string()),
            self.theme.filter(|theme| *theme != Theme::Light).map(|theme| theme.to_string()),
            self.locale.as_ref().map(Locale::to_string),
            (self.scale != Scale::ONE).then(|| format!("{}x", self.scale)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(".")
    }

    /// Starts the display, or joins the existing one.
    pub(crate) async fn open_display(&self, scope: &Scope) -> Result<Display> {
        let size = self.size();
        let mut display = match (self.backend, &self.existing_display) {
            (Backend::Wayland, _) => return wayland::start(scope, size, self.scale).await,
            (Backend::X11 | Backend::Browser, None) => x11::start(scope, size, self.scale).await?,
            (Backend::X11 | Backend::Browser, Some(name)) => x11::connect(scope, name).await?,
        };
        let variables = self.scale.variables(display.shared).into_iter();
        display.access.env.extend(variables.map(|(name, value)| (name.into(), value.into())));
        Ok(display)
    }

    pub(super) fn size(&self) -> Size {
        self.size.unwrap_or(self.scale.to_pixels(DEFAULT_SIZE.into()).size())
    }

    /// The desktop of a headed browser, which needs neither an accessibility bus nor a locale.
    pub(super) fn bare(&self) -> Self {
        Self { accessibility: false, locale: None, ..self.clone() }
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
    /// The display that the user works on.
    pub(crate) async fn users_display() -> Result<Display> {
        let name = env::DISPLAY.value().or_else(|| env::lookup("DISPLAY"));
        let name = name.filter(|name| !name.is_empty()).ok_or_else(|| {
            Error::invalid_input("there is no X display to attach on; set DISPLAY or GLASS_DISPLAY")
        })?;
        x11::join(&name.to_string_lossy()).await
    }

    /// The surroundings that the app `pid` already has on that display.
    pub(crate) async fn join(display: Display, pid: u32, spec: &DesktopSpec) -> Self {
        let accessibility = match spec.accessibility {
            true => atspi::join(display.screen.clone(), pid).await,
            false => None,
        };
        Self { display, accessibility, access: Access::default() }
    }

    /// Starts the display and the buses side by side.
    pub(crate) async fn start(scope: &Scope, spec: &DesktopSpec) -> Result<Self> {
        let buses = async {
            let bus = bus::start(scope, "bus").await?;
            let registry = match spec.accessibility {
                true => Some(atspi::Registry::start(scope, &bus).await?),
                false => None,
            };
            Ok((bus, registry))
        };
        let language = async {
            match &spec.locale {
                Some(locale) => scope.locale(locale).await,
                None => Ok(Access::default()),
            }
        };
        let (display, (bus, registry), language) =
            tokio::try_join!(spec.open_display(scope), buses, language)?;

        let mut access = display.access.clone();
        access.extend(&bus.access);
        access.extend(&language);
        access.extend(&style::install(scope, spec.theme, display.shared || !scope.confines())?);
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
