//! Which variables an app or a build gets. Names that differ only in case are the same.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStrExt;

use crate::process::{Access, AppSpec, Sandbox, is_secret};

/// The variables without which sockets, temporary files and the shell do not work.
const VITAL: [&str; 7] =
    ["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "TEMP", "TMP"];

/// A set of variables, each with its name as last spelled and its value.
///
/// The key is the name in capitals, which also gives the order that Windows wants.
#[derive(Clone, Default)]
pub(super) struct Environment(BTreeMap<String, (OsString, OsString)>);

impl Environment {
    pub(super) fn for_build(spec: &AppSpec) -> Self {
        let mut env = Self::inherit(spec, |_, _| true);
        spec.env.iter().for_each(|(name, value)| env.set(name, value));
        env
    }

    pub(super) fn for_app(spec: &AppSpec, access: &Access) -> Self {
        let is_open = spec.sandbox == Sandbox::Off;
        let mut env = Self::inherit(spec, |name, value| is_open || !is_secret(name, value));
        env.set("PYTHONUNBUFFERED", "1");
        // Python would write to a pipe in the system's legacy code page.
        if env.get("PYTHONIOENCODING").is_none() {
            env.set("PYTHONIOENCODING", "utf-8");
        }
        access.env.iter().for_each(|(name, value)| env.set(name, value));
        spec.env.iter().for_each(|(name, value)| env.set(name, value));
        env
    }

    /// The smallest environment in which programs work.
    pub(super) fn vital() -> Self {
        let mut env = Self::default();
        for name in VITAL {
            std::env::var_os(name).inspect(|value| env.set(name, value));
        }
        env.set("PATH", super::program::system_folder());
        env
    }

    fn inherit(spec: &AppSpec, keeps: impl Fn(&OsStr, &OsStr) -> bool) -> Self {
        let mut env = Self::vital();
        for (name, value) in &spec.inherited {
            let is_valid = !name.is_empty() && !name.as_encoded_bytes().contains(&b'=');
            let is_withheld = ["GLASS_TOKEN", "ELECTRON_RUN_AS_NODE"]
                .iter()
                .any(|it| name.eq_ignore_ascii_case(it));
            if is_valid && !is_withheld && keeps(name, value) {
                env.set(name, value);
            }
        }
        env
    }

    pub(super) fn set(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) {
        self.0.insert(key(name.as_ref()), (name.as_ref().into(), value.as_ref().into()));
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.0.remove(&key(name.as_ref()));
    }

    pub(super) fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(&key(name.as_ref())).map(|(_, value)| value.as_os_str())
    }

    /// The environment block, as CreateProcess takes it.
    pub(super) fn block(&self) -> Vec<u16> {
        let mut block = Vec::new();
        for (name, value) in self.0.values() {
            let entry = name.encode_wide().chain([u16::from(b'=')]).chain(value.encode_wide());
            block.extend(entry.take_while(|&unit| unit != 0).chain([0]));
        }
        block.extend([0, 0]);
        block
    }
}

fn key(name: &OsStr) -> String {
    name.to_string_lossy().to_uppercase()
}
