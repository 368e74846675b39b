//! Giving an app a locale, also one that the machine has not generated.

use std::collections::BTreeMap;
use std::ffi::{CString, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use tokio::sync::Mutex;

use crate::looks::Locale;
use crate::process::{Access, Exit, Package, Scope, Tool};
use crate::{Error, Result};

const SOURCES: &str = "/usr/share/i18n/locales";
const PACKAGE: Package =
    Package(["locales", "glibc-locale-source", "glibc", "glibc-i18ndata", "musl-locales"]);

/// The files of a compiled locale, by their paths within its folder.
type Files = Vec<(PathBuf, Vec<u8>)>;

/// The locales that this process has compiled, since each takes seconds.
static COMPILED: Mutex<BTreeMap<String, Arc<Files>>> = Mutex::const_new(BTreeMap::new());

impl Scope {
    /// The variables and files that make the C library, gettext and Qt use `locale`.
    pub(crate) async fn locale(&self, locale: &Locale) -> Result<Access> {
        let source = source_name(locale)?;
        let name = format!("{source}.UTF-8");
        let mut access = Access::default();
        let mut set = |name: &str, value: OsString| access.env.insert(name.into(), value);
        set("LANG", (&name).into());
        set("LC_ALL", (&name).into());
        set("LANGUAGE", format!("{source}:{}", locale.language).into());
        if !is_generated(&name) {
            let folder = self.dir().join("locales");
            let files = self.compile(&source).await?;
            write_files(&folder.join(&name), &files).map_err(cannot_keep)?;
            set("LOCPATH", (&folder).into());
            access.paths.push(folder);
        }
        Ok(access)
    }

    async fn compile(&self, source: &str) -> Result<Arc<Files>> {
        let mut compiled = COMPILED.lock().await;
        if let Some(files) = compiled.get(source) {
            return Ok(files.clone());
        }
        if !Path::new(SOURCES).join(source).is_file() {
            return Err(unknown(source));
        }
        let workspace = self.workspace()?;
        let target = workspace.path().join("locale");
        let arguments = ["-f", "UTF-8", "-i", source].map(OsString::from);
        let arguments = arguments.into_iter().chain([target.clone().into()]);
        let output = self.run_tool(&Tool::Localedef.find()?, arguments, &[]).await?;
        // With 1 it has only warned.
        if !matches!(output.exit, Exit::Code(0 | 1)) {
            let message = format!("localedef could not compile {source} ({})", output.exit);
            return Err(Error::backend_failed(message).with_app_text(output.error_lines()));
        }
        let files = Arc::new(read_files(&target, Path::new("")).map_err(cannot_keep)?);
        compiled.insert(source.to_owned(), files.clone());
        Ok(files)
    }
}

/// The name of a locale's source file, such as `de_DE`. A language alone stands for the country
/// of the same code, or its only one.
fn source_name(Locale { language, country }: &Locale) -> Result<String> {
    if let Some(country) = country.as_deref().or((language == "en").then_some("US")) {
        return Ok(format!("{language}_{country}"));
    }
    let namesake = format!("{language}_{}", language.to_ascii_uppercase());
    match &variants(language)[..] {
        all if all.contains(&namesake) || is_generated(&format!("{namesake}.UTF-8")) => {
            Ok(namesake)
        }
        [only] => Ok(only.clone()),
        _ => Err(unknown(language)),
    }
}

fn variants(language: &str) -> Vec<String> {
    let files = fs::read_dir(SOURCES).into_iter().flatten().flatten();
    let mut names: Vec<_> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
    names.retain(|name| {
        name.split_once('_').is_some_and(|(own, country)| own == language && country.len() == 2)
    });
    names.sort();
    names
}

fn unknown(name: &str) -> Error {
    if !Path::new(SOURCES).join("en_US").exists() {
        return Error::missing_dependency(format!(
            "this machine has no locale {name}, nor the sources to make it from; {}",
            PACKAGE.remedy()
        ));
    }
    let known = variants(name.split('_').next().unwrap_or(name));
    Error::invalid_input(match known.is_empty() {
        true => format!("there is no locale {name}; give one such as de-DE"),
        false => format!("there is no locale {name}; use one of {}", known.join(", ")),
    })
}

fn is_generated(name: &str) -> bool {
    let Ok(name) = CString::new(name) else { return false };
    // SAFETY: `name` is a C string, and the locale that is made is freed once and used by nothing.
    unsafe {
        let locale = libc::newlocale(libc::LC_ALL_MASK, name.as_ptr(), std::ptr::null_mut());
        if !locale.is_null() {
            libc::freelocale(locale);
        }
        !locale.is_null()
    }
}

fn read_files(root: &Path, below: &Path) -> io::Result<Files> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(below))? {
        let entry = entry?;
        let path = below.join(entry.file_name());
        match entry.file_type()?.is_dir() {
            true => files.extend(read_files(root, &path)?),
            false => files.push((path, fs::read(entry.path())?)),
        }
    }
    Ok(files)
}

fn write_files(root: &Path, files: &Files) -> io::Result<()> {
    files.iter().try_for_each(|(path, bytes)| {
        let path = root.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes))
    })
}

fn cannot_keep(cause: io::Error) -> Error {
    Error::backend_failed(format!("cannot store the compiled locale: {cause}"))
}
