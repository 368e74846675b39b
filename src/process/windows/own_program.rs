//! Finding a program that has this library in it, to run a part of the library in another process.

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use windows::Win32::Foundation::HMODULE;
use windows::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};
use windows::core::PCWSTR;

use super::handle::os;
use super::program::has_extension;

/// The most UTF-16 units in a path.
const MAX_PATH: usize = 32_768;

/// The host's own program, or the `glass.exe` that was installed with the DLL which holds this code.
pub(super) fn locate() -> io::Result<PathBuf> {
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let (mut module, mut path) = (HMODULE::default(), vec![0; MAX_PATH]);
    // SAFETY: with these flags the name is any address in the module, and is not read.
    let length = unsafe {
        GetModuleHandleExW(flags, PCWSTR(locate as *const u16), &mut module).map_err(os)?;
        GetModuleFileNameW(Some(module), &mut path)
    };
    path.truncate(length as usize);
    program_for(OsString::from_wide(&path).as_ref())
}

fn program_for(module: &Path) -> io::Result<PathBuf> {
    if has_extension(module, &["exe"]) {
        return Ok(module.into());
    }
    // pip puts a wheel's programs in `Scripts`, some folders above its modules.
    let installed = module.ancestors().take(5).map(|it| it.join(r"Scripts\glass.exe"));
    let mut places = installed.chain([module.with_file_name("glass.exe")]);
    let missing = || format!("there is no glass.exe beside {}", module.display());
    places.find(|it| it.is_file()).ok_or_else(|| io::Error::other(missing()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_python_module_has_the_program_of_its_wheel() {
        let venv = tempfile::tempdir().unwrap();
        let module = venv.path().join(r"Lib\site-packages\glass_gui\_native.pyd");
        assert!(program_for(&module).unwrap_err().to_string().contains("no glass.exe"));
        let program = venv.path().join(r"Scripts\glass.exe");
        std::fs::create_dir(program.parent().unwrap()).unwrap();
        std::fs::write(&program, "").unwrap();
        assert_eq!(program_for(&module).unwrap(), program);
        assert_eq!(locate().unwrap(), std::env::current_exe().unwrap());
    }
}
