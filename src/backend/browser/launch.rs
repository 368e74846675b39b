//! Launching a browser or attaching to one, and opening the first page.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::timeout;

use super::policy::Policy;
use super::profile::Claim;
use super::spec::{Program, Source};
use super::{Browser, BrowserSpec, Destination, Emulation, Numbers, Setup, Tie, transport};
use crate::backend::{Desktop, DesktopSpec};
use crate::logs::Logs;
use crate::process::{Access, App, AppSpec, Scope, Tool};
use crate::{Error, ErrorCode, Result, Stream};

/// Nothing that talks to the network unasked, asks a question, slows a page that is not in front,
/// or makes pixels differ from run to run.
const FLAGS: &str = "--no-first-run --no-default-browser-check --disable-background-networking \
    --disable-component-update --disable-sync --disable-default-apps --disable-extensions \
    --disable-component-extensions-with-background-pages --disable-client-side-phishing-detection \
    --disable-domain-reliability --disable-breakpad --no-pings --metrics-recording-only \
    --disable-field-trial-config --disable-search-engine-choice-screen --disable-hang-monitor \
    --hide-crash-restore-bubble --disable-popup-blocking --disable-prompt-on-repost \
    --password-store=basic --use-mock-keychain --disable-dev-shm-usage --mute-audio \
    --disable-background-timer-throttling --disable-backgrounding-occluded-windows \
    --disable-renderer-backgrounding --disable-ipc-flooding-protection \
    --disable-back-forward-cache --disable-smooth-scrolling --force-color-profile=srgb \
    --disable-gpu --enable-unsafe-swiftshader \
    --disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,\
    NetworkTimeServiceQuerying,HttpsUpgrades,PaintHolding,Prerender2,PreconnectToSearch,\
    WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,SpareRendererForSitePerProcess";
/// Otherwise Chrome, when run as administrator, and Edge start themselves again without the pipe.
const WINDOWS_FLAGS: [&str; 2] = ["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"];
/// The variables that name the browser's temporary folder.
const TEMPORARY: &[&str] = cfg_select! {
    windows => &["TEMP", "TMP"],
    target_os = "macos" => &["TMPDIR", "MAC_CHROMIUM_TMPDIR"],
    _ => &["TMPDIR"],
};
const PIPE: &str = "--remote-debugging-pipe";
/// How long a browser whose pipe has closed gets to tell how it ended.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// What a session has to offer a browser.
pub(crate) struct Surroundings<'a> {
    pub scope: &'a Scope,
    pub app: &'a AppSpec,
    pub desktop: &'a DesktopSpec,
    pub logs: &'a Logs,
    pub numbers: &'a Numbers,
}

impl Surroundings<'_> {
    fn setup(&self, tie: Tie, policy: &Policy, exchange: Option<PathBuf>) -> Setup {
        let (policy, logs, numbers) = (policy.clone(), self.logs.clone(), self.numbers.clone());
        let (emulation, scale, claim, display) = Default::default();
        Setup { tie, policy, logs, numbers, exchange, emulation, scale, claim, display }
    }

    fn new_folder(&self) -> Result<PathBuf> {
        let folder = tempfile::Builder::new().prefix("web").tempdir_in(self.scope.runtime_dir());
        let failed =
            |cause| Error::launch_failed(format!("cannot make the browser's folder: {cause}"));
        Ok(folder.map_err(failed)?.keep())
    }
}

/// Gives the session's process, if it has one, and its browser with the first page loaded.
/// `access` is to the desktop that an app with a browser inside runs on.
pub(crate) async fn start(
    spec: &BrowserSpec,
    around: &Surroundings<'_>,
    access: Option<&Access>,
) -> Result<(Option<App>, Arc<Browser>)> {
    match &spec.source {
        Source::Launch(program) => launch(program, &spec.policy, around).await,
        Source::Attach { endpoint, url } => {
            let setup = around.setup(Tie::Attached, &spec.policy, None);
            let browser = Browser::connect(endpoint.connect().await?, setup).await?;
            let has_page = browser.front().is_ok();
            if let Some(url) = url.clone().or((!has_page).then(|| "about:blank".to_owned())) {
                browser.open(Destination::NewTab(url)).await?;
            }
            let (window, session) = browser.front()?;
            let _ = browser.measure(window, &session).await;
            Ok((None, browser))
        }
        Source::Embedded => {
            let mut app = around.app.clone();
            app.argv.push(PIPE.into());
            app.argv.extend(spec.policy.resolver_flag().map(Into::into));
            let access = access.cloned().unwrap_or_default();
            let (app, pipe) = around.scope.launch_with_pipe(&app, &access, around.logs).await?;
            let setup = around.setup(Tie::Embedded, &spec.policy, Some(around.new_folder()?));
            match Browser::connect(transport::pipe(pipe), setup).await {
                Ok(browser) => Ok((Some(app), browser)),
                Err(error) => Err(failure(error, &app, around.logs).await),
            }
        }
    }
}

/// Launches it with its own sandbox where that works. This depends on the kernel, AppArmor and the
/// browser's package together, so only the browser can tell.
async fn launch(
    program: &Program,
    policy: &Policy,
    around: &Surroundings<'_>,
) -> Result<(Option<App>, Arc<Browser>)> {
    let is_unsandboxed = &program.is_unsandboxed;
    is_unsandboxed.fetch_or(around.scope.forbids_nested_sandbox(), Ordering::Relaxed);
    let mut launched = launch_once(program, policy, around).await;
    if launched.as_ref().is_err_and(blames_its_sandbox)
        && !is_unsandboxed.swap(true, Ordering::Relaxed)
    {
        tracing::info!("the browser cannot set up its own sandbox, and is started without it");
        launched = launch_once(program, policy, around).await;
    }
    launched.inspect_err(|error| {
        let chatter = error.app_text().iter().filter(|_| error.exit().is_some());
        chatter.for_each(|line| around.logs.append(Stream::Stderr, line));
    })
}

/// Whether the browser exited at its start over its sandbox. It has no exit code for that.
fn blames_its_sandbox(error: &Error) -> bool {
    const COMPLAINTS: [&str; 4] =
        ["No usable sandbox", "SUID sandbox", "setuid sandbox", "Failed to move to new namespace"];
    let complains = |line: &String| COMPLAINTS.iter().any(|text| line.contains(text));
    error.exit().is_some() && error.app_text().iter().any(complains)
}

async fn launch_once(
    program: &Program,
    policy: &Policy,
    around: &Surroundings<'_>,
) -> Result<(Option<App>, Arc<Browser>)> {
    let chrome = Tool::Chrome.find()?;
    let claim = program.profile.as_deref().map(Claim::new).transpose()?;
    let folder = around.new_folder()?;
    let profile = claim.as_ref().map_or(folder.join("profile"), |claim| claim.data.clone());
    let DesktopSpec { scale, theme, locale, .. } = around.desktop.clone();

    let mut spec = around.app.clone();
    spec.argv = command_line(&chrome, program, policy, &profile);
    spec.argv.extend(looks(around.desktop).map(Into::into));
    spec.argv.push("about:blank".into());
    spec.writable.extend(claim.iter().map(|claim| claim.data.clone()));
    spec.readable.extend(program.folder.clone().filter(|folder| folder.is_dir()));
    let display = match program.headed {
        true => Desktop::for_browser(around.scope, around.desktop).await?,
        false => None,
    };
    let mut access = display.as_ref().map(|it| it.access.clone()).unwrap_or_default();
    // Otherwise it leaves crash reports in the home folder, and a socket in the temporary one.
    for &name in TEMPORARY.iter().chain(&["CHROME_CONFIG_HOME"]) {
        access.env.insert(name.into(), around.scope.runtime_dir().into());
    }

    if let Some(locale) = &locale {
        // On Linux this, and not its flag, is the language of what the browser itself writes.
        access.env.insert("LANGUAGE".into(), locale.to_string().replace('-', "_").into());
    }

    // The session's logs are the page's. The browser's own chatter matters only if it fails.
    let chatter = Logs::default();
    let (app, pipe) = around.scope.launch_with_pipe(&spec, &access, &chatter).await?;
    let viewport = (!program.headed).then(|| around.desktop.size());
    let locale = locale.map(|locale| locale.to_string());
    let emulation = Emulation { viewport, locale, theme, ..Emulation::default() };
    let setup = Setup {
        emulation,
        scale,
        claim,
        display,
        ..around.setup(Tie::Launched, policy, Some(folder))
    };
    let open = async {
        let browser = Browser::connect(transport::pipe(pipe), setup).await?;
        browser.until(|state| state.tabs.last().map(drop)).await?;
        browser.open(Destination::Address(program.url.clone())).await?;
        Ok(browser)
    };
    match open.await {
        Ok(browser) => Ok((Some(app), browser)),
        Err(error) => Err(failure(error, &app, &chatter).await),
    }
}

/// The flags for the size, scale and language.
fn looks(desktop: &DesktopSpec) -> impl Iterator<Item = String> {
    let size = desktop.scale.to_logical(desktop.size().into());
    let locale = desktop.locale.iter();
    let language = locale.flat_map(|it| [format!("--lang={it}"), format!("--accept-lang={it}")]);
    language.chain([
        format!("--window-size={},{}", size.width, size.height),
        format!("--force-device-scale-factor={}", desktop.scale),
    ])
}

fn command_line(
    chrome: &Path,
    program: &Program,
    policy: &Policy,
    profile: &Path,
) -> Vec<OsString> {
    let mut data = OsString::from("--user-data-dir=");
    data.push(profile);
    let mut line = vec![chrome.into(), PIPE.into(), data];
    line.extend(FLAGS.split_ascii_whitespace().map(Into::into));
    line.push(if program.headed { "--window-position=0,0" } else { "--headless" }.into());
    line.extend(WINDOWS_FLAGS.into_iter().filter(|_| cfg!(windows)).map(Into::into));
    line.extend(program.is_unsandboxed.load(Ordering::Relaxed).then(|| "--no-sandbox".into()));
    line.extend(policy.resolver_flag().map(Into::into));
    line.extend(program.flags.iter().cloned());
    line
}

/// If the process has ended, that is the cause, and its output tells why.
async fn failure(error: Error, app: &App, output: &Logs) -> Error {
    if error.code() != ErrorCode::AppExited || error.exit().is_some() {
        return error;
    }
    let exit = timeout(EXIT_TIMEOUT, app.exited()).await;
    let (lines, _) = output.last(0, 15, |_, _| true);
    let error = match exit {
        Ok(exit) => {
            Error::app_exited(format!("the browser exited ({exit}) before it showed a page"))
                .with_exit(exit)
        }
        Err(_) => Error::launch_failed("the program closed its debugging pipe; is it Chromium?"),
    };
    error.with_app_text(lines.into_iter().map(|line| line.text))
}

impl Browser {
    async fn open(&self, destination: Destination) -> Result<()> {
        self.navigate(&destination).await.map_err(|error| match error.code() {
            ErrorCode::NotFound => {
                Error::launch_failed(error.message()).with_app_text(error.app_text().to_vec())
            }
            _ => error,
        })
    }

    /// The browser as the display that its pages are on.
    pub(crate) fn desktop(self: &Arc<Self>, with_tree: bool) -> Desktop {
        Desktop::self_contained(self, with_tree)
    }
}
