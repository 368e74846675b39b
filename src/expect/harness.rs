//! What can be told about the Rust test that is running: its name, its files, its folder.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use crate::Backend;
use crate::record::Caller;
use crate::runtime::lock;
use crate::text::cut;

/// Says whose a folder is, so that only the same test's next run replaces it.
const OWNER_FILE: &str = ".owner";

/// The name of this program, if it is a test that cargo or nextest runs. Both set the package's
/// folder, and unlike `cargo run` they start a file whose name ends in a hash.
static TEST_PROGRAM: LazyLock<Option<String>> = LazyLock::new(|| {
    env::var_os("CARGO_MANIFEST_DIR")?;
    let program = env::current_exe().ok()?;
    let (name, hash) = program.file_stem()?.to_str()?.rsplit_once('-')?;
    (hash.len() == 16 && hash.bytes().all(|c| c.is_ascii_hexdigit())).then(|| name.to_owned())
});

/// Whether this is a test program, and the thread is none of glass's own.
pub(super) fn is_test_code() -> bool {
    TEST_PROGRAM.is_some() && std::thread::current().name() != Some("glass")
}

/// The test that this thread runs. The standard harness names each thread after its test.
pub(super) fn current_test() -> Option<String> {
    TEST_PROGRAM.as_ref()?;
    let thread = std::thread::current();
    let name = thread.name().filter(|name| !matches!(*name, "" | "main" | "glass"))?;
    name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':' | '#')).then(|| name.into())
}

/// The line at `location`, if this thread runs a test.
pub(crate) fn caller_at(location: &'static Location<'static>) -> Option<Caller> {
    static SOURCES: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());
    let (test, file, line) = (current_test()?, location.file(), location.line());
    let read = || locate(Path::new(file)).and_then(|path| fs::read_to_string(path).ok());
    let mut sources = lock(&SOURCES);
    let source = sources.entry(file).or_insert_with(|| read().unwrap_or_default());
    let code = source.lines().nth(line.saturating_sub(1) as usize).map(|it| it.trim().to_owned());
    Some(Caller { test: Some(test), file: file.to_owned(), line, code })
}

fn package() -> PathBuf {
    let folder = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    folder.or_else(|| env::current_dir().ok()).unwrap_or_default()
}

fn workspace(package: &Path) -> &Path {
    package.ancestors().find(|folder| folder.join("Cargo.lock").is_file()).unwrap_or(package)
}

/// The file that the compiler knew as `source`, a path that starts at the workspace's root.
pub(super) fn locate(source: &Path) -> Option<PathBuf> {
    locate_from(&package(), source)
}

fn locate_from(package: &Path, source: &Path) -> Option<PathBuf> {
    let roots = [workspace(package)].into_iter().chain(package.ancestors());
    roots.map(|root| root.join(source)).find(|file| file.is_file())
}

/// `target/glass/<test>`, emptied of an earlier run's evidence when it is first asked for.
pub(super) fn folder_of(test: &str, backend: Backend) -> io::Result<PathBuf> {
    static CLAIMED: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    let package = package();
    let program = TEST_PROGRAM.as_deref().unwrap_or_default();
    let owner = format!("{}\n{program}\n{test}\n{backend}\n", package.display());
    let mut claimed = lock(&CLAIMED);
    if let Some(folder) = claimed.get(&owner) {
        return Ok(folder.clone());
    }
    let target = env::var_os("CARGO_TARGET_DIR").filter(|folder| !folder.is_empty());
    let target = workspace(&package).join(target.unwrap_or_else(|| "target".into()));
    let folder = claim(&target.join("glass"), cut(&test.replace("::", "-"), 200), &owner)?;
    claimed.insert(owner, folder.clone());
    Ok(folder)
}

/// An empty folder called `name`, or `name-2` and so on while those belong to others.
fn claim(parent: &Path, name: &str, owner: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    for number in 1..1000 {
        let folder =
            parent.join(if number == 1 { name.to_owned() } else { format!("{name}-{number}") });
        if fs::read_to_string(folder.join(OWNER_FILE)).is_ok_and(|found| found == owner) {
            fs::remove_dir_all(&folder)?;
        }
        match fs::create_dir(&folder) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            made => return made.and(fs::write(folder.join(OWNER_FILE), owner)).map(|()| folder),
        }
    }
    Err(io::Error::other(format!("{} is full of old evidence; delete it", parent.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_knows_its_name_and_other_threads_do_not() {
        let name = "expect::harness::tests::a_test_knows_its_name_and_other_threads_do_not";
        assert_eq!(current_test().as_deref(), Some(name));
        assert_eq!(std::thread::spawn(current_test).join().unwrap(), None);
    }

    #[test]
    fn a_source_file_is_found_from_a_member_of_its_workspace() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        for file in ["Cargo.lock", "app/tests/gui.rs", "app/app/tests/gui.rs"] {
            crate::atomic_file::write_atomically(&root.join(file), b"").unwrap();
        }
        let (member, file) = (root.join("app"), root.join("app/tests/gui.rs"));
        assert_eq!(locate_from(&member, Path::new("app/tests/gui.rs")), Some(file.clone()));
        assert_eq!(locate_from(&member, &file), Some(file));
        assert_eq!(locate_from(&member, Path::new("tests/gone.rs")), None);
    }

    #[test]
    fn only_its_own_next_run_replaces_the_folder_of_a_test() {
        let root = tempfile::tempdir().unwrap();
        let first = claim(root.path(), "saves", "one program").unwrap();
        fs::write(first.join("logs.txt"), "old").unwrap();

        assert_eq!(claim(root.path(), "saves", "another").unwrap(), root.path().join("saves-2"));
        assert!(first.join("logs.txt").exists());
        assert_eq!(claim(root.path(), "saves", "one program").unwrap(), first);
        assert!(!first.join("logs.txt").exists());
    }
}
