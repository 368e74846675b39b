//! A launch as the arguments of the `start` tool, for a test that is to repeat it.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::Launch;
use crate::{Backend, Interaction};

impl Launch {
    /// The arguments of `start` for this launch: the working folder, and whatever differs from the
    /// defaults.
    pub(super) fn recipe(&self, cwd: &Path, backend: Backend) -> Map<String, Value> {
        let texts =
            |paths: &[PathBuf]| paths.iter().map(|it| json!(it.to_string_lossy())).collect();
        let run: Vec<_> = self.argv.iter().map(|word| word.to_string_lossy()).collect();
        let hint = [("title", &self.hint.title), ("class", &self.hint.class)];
        let hint =
            hint.into_iter().filter_map(|(key, it)| Some((key.to_owned(), json!(it.as_ref()?))));
        // A test of a desktop app runs on whichever display its runner chooses.
        let is_desktop = backend.is_desktop();
        let arguments = [
            ("run", json!(run)),
            ("cwd", json!(cwd.to_string_lossy())),
            ("build", json!(self.build)),
            ("env", json!(self.env)),
            ("backend", json!((!is_desktop).then_some(backend))),
            ("sandbox", json!(self.sandbox)),
            ("readable", texts(&self.readable)),
            ("writable", texts(&self.writable)),
            ("home", json!(self.home.as_deref().map(Path::to_string_lossy))),
            ("window_hint", Value::Object(hint.collect())),
            ("a11y", json!((!self.a11y).then_some(false))),
            ("interaction", json!(Some(self.interaction).filter(|it| *it != Interaction::Fast))),
            ("size", json!(self.size.map(|size| size.to_string()))),
            ("scale", json!(self.scale)),
            ("theme", json!(self.theme)),
            ("locale", json!(self.locale)),
            ("clock", json!(self.clock)),
            ("timezone", json!(self.timezone)),
            ("headed", json!(self.web.headed.then_some(true))),
            ("profile", json!(self.web.profile)),
            ("attach", json!(self.web.attach)),
            ("web", json!(self.web.embedded.then_some(true))),
            ("timeout_ms", json!(self.timeout.map(crate::runtime::millis))),
        ];
        let is_set = |value: &Value| !value.is_null() && *value != json!([]) && *value != json!({});
        let given = arguments.into_iter().filter(|(_, value)| is_set(value));
        given.map(|(name, value)| (name.to_owned(), value)).collect()
    }
}
