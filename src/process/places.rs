//! Where systems keep the outside programs that are not on `PATH`.

use std::env::consts::OS;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Tool, packages};
use crate::env;

/// The places where a tool may be installed, each as the variables that may name a folder and the
/// rest of the path. The first that exists wins.
type Places = &'static [(&'static [&'static str], &'static str)];

const PROGRAMS: &[&str] = &["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
/// The folders that hold `Applications` on macOS. The empty name stands for the root.
const APPLICATIONS: &[&str] = &["", "HOME"];

pub(super) fn is_used(tool: Tool) -> bool {
    use Tool::*;
    match tool {
        Xvfb | Sway | Xwayland | Bwrap | DbusDaemon | AtspiLauncher | AtspiRegistry | Gdb
        | Localedef => OS == "linux",
        SbieIni => OS == "windows",
        Shell => OS != "windows",
        _ => true,
    }
}

/// Where the tool's own installer puts it.
pub(super) fn usual(tool: Tool) -> Vec<PathBuf> {
    let folder = |name: &str| match name {
        "" => Some(PathBuf::from("/")),
        name => env::lookup(name).map(PathBuf::from).filter(|path| path.is_absolute()),
    };
    let paths = |(bases, rest): &(&'static [&str], &'static str)| {
        let rest = *rest;
        bases.iter().filter_map(move |base| Some(folder(base)?.join(rest)))
    };
    places(tool).iter().flat_map(paths).collect()
}

/// The folders that at-spi2-core's service files name, which is the only way to its programs where
/// each package has a prefix of its own, as on NixOS.
pub(super) fn declared(tool: Tool) -> Vec<PathBuf> {
    const SERVICES: [&str; 2] = [
        "dbus-1/accessibility-services/org.a11y.atspi.Registry.service",
        "dbus-1/services/org.a11y.Bus.service",
    ];
    if !matches!(tool, Tool::AtspiLauncher | Tool::AtspiRegistry) {
        return Vec::new();
    }
    let listed =
        |name| Vec::from_iter(std::env::split_paths(&env::lookup(name).unwrap_or_default()));
    let prefixes: Vec<_> =
        listed("PATH").iter().filter_map(|bin| Some(bin.parent()?.to_owned())).collect();
    let data =
        listed("XDG_DATA_DIRS").into_iter().chain(prefixes.iter().map(|it| it.join("share")));
    let files =
        data.filter(|it| it.is_absolute()).flat_map(|it| SERVICES.map(|file| it.join(file)));
    let folder = |file| {
        let text = fs::read_to_string(file).ok()?;
        let line = text.lines().find_map(|line| line.strip_prefix("Exec="))?;
        Some(Path::new(shlex::split(line)?.first()?).parent()?.to_owned())
    };
    let folders = files.filter_map(folder).chain(prefixes.iter().map(|it| it.join("libexec")));
    folders.filter(|folder| folder.is_absolute()).collect()
}

/// Whether a program is a snap, or a script that starts one, as Ubuntu's `chromium-browser` is.
pub(super) fn is_snap(program: &Path) -> bool {
    let Ok(real) = program.canonicalize() else { return false };
    let mut head = Vec::new();
    let _ = File::open(&real).and_then(|file| file.take(8 << 10).read_to_end(&mut head));
    let mentions = |text: &str| memchr::memmem::find(&head, text.as_bytes()).is_some();
    real.ends_with("snap")
        || program.parent().is_some_and(|folder| folder.ends_with("snap/bin"))
        || (head.starts_with(b"#!") && (mentions("/snap/bin/") || mentions("snap run ")))
}

fn places(tool: Tool) -> Places {
    match (OS, tool) {
        ("windows", Tool::Chrome) => &[
            (PROGRAMS, r"Google\Chrome\Application\chrome.exe"),
            (PROGRAMS, r"Chromium\Application\chrome.exe"),
            (PROGRAMS, r"Microsoft\Edge\Application\msedge.exe"),
        ],
        ("windows", Tool::SbieIni) => &[
            (&["ProgramFiles"], r"Sandboxie-Plus\SbieIni.exe"),
            (&["ProgramFiles"], r"Sandboxie\SbieIni.exe"),
        ],
        ("windows", Tool::Tesseract) => &[
            (PROGRAMS, r"Tesseract-OCR\tesseract.exe"),
            (&["LOCALAPPDATA"], r"Programs\Tesseract-OCR\tesseract.exe"),
        ],
        ("macos", Tool::Chrome) => &[
            (APPLICATIONS, "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
            (APPLICATIONS, "Applications/Chromium.app/Contents/MacOS/Chromium"),
            (APPLICATIONS, "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        ],
        ("macos", Tool::Tesseract) => &[(&[""], "opt/homebrew/bin/tesseract")],
        _ => &[],
    }
}

/// How to install the tool, where no distribution's package will do.
pub(super) fn remedy(tool: Tool) -> Option<String> {
    let command = match (OS, tool) {
        ("linux", Tool::Chrome) if packages::is_ubuntu() => {
            let advice = "install Google Chrome's .deb from https://www.google.com/chrome, or set \
                GLASS_CHROME, since Ubuntu's own chromium is a snap";
            return Some(advice.into());
        }
        ("linux", _) => return None,
        ("windows", Tool::Chrome) => "winget install Google.Chrome",
        ("windows", Tool::SbieIni) => "winget install Sandboxie.Plus",
        ("windows", Tool::Tesseract) => "winget install UB-Mannheim.TesseractOCR",
        ("macos", Tool::Chrome) => "brew install --cask google-chrome",
        ("macos", Tool::Tesseract) => "brew install tesseract",
        _ => return Some(format!("install {}, and put it on PATH", tool.name())),
    };
    Some(format!("run `{command}`"))
}
