//! Keeps this account and this machine's folders out of a test.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::{Language, free_name, literal};
use crate::env;
use crate::record::script::{Argument, Arguments, Line};

/// The arguments of a launch that hold paths, which start at its working folder.
const LAUNCH_PATHS: [&str; 4] = ["run", "readable", "writable", "home"];

/// The variable that stands for the folder in which the test is run.
pub(super) const WORKING_FOLDER: &str = "PWD";

fn is_personal(path: &Path) -> bool {
    let home = env::lookup("HOME").or_else(|| env::lookup("USERPROFILE")).map(PathBuf::from);
    home.is_some_and(|home| home.parent().is_some() && path.starts_with(home))
}

/// The variables that stand for paths, and the notes that say so.
pub(super) struct PathVariables<'a> {
    names: HashMap<PathBuf, String>,
    taken: &'a mut Vec<String>,
}

impl<'a> PathVariables<'a> {
    pub(super) fn new(taken: &'a mut Vec<String>) -> Self {
        Self { names: HashMap::new(), taken }
    }

    /// The variable for `path`. A new one is explained in `lines`.
    fn of(&mut self, stem: &str, path: &Path, lines: &mut Vec<Line>) -> Argument {
        let name = self.names.entry(path.to_owned()).or_insert_with(|| {
            let file = literal::json(&path.file_name().unwrap_or_default().to_string_lossy());
            let name = free_name(stem, self.taken);
            lines.push(Line::Note(format!("{name} is the path of {file}.")));
            name
        });
        Argument::Variable(name.clone())
    }

    /// Has the test read from a variable each file that is in the account's home, or is gone, as
    /// that of a remote client is once its call has ended.
    pub(super) fn replace_files(&mut self, lines: Vec<Line>) -> Vec<Line> {
        let mut replaced = Vec::new();
        for mut line in lines {
            if let Line::Command(command) = &mut line {
                for it in command.arguments.values_mut() {
                    let Argument::File { path, is_read } = it.clone() else { continue };
                    let needed = path.parent().filter(|_| !is_read).unwrap_or(&path);
                    if is_personal(&path) || !(needed.as_os_str().is_empty() || needed.exists()) {
                        *it = self.of("FILE", &path, &mut replaced);
                    }
                }
            }
            replaced.push(line);
        }
        replaced
    }

    /// Rewrites the paths of a launch, for a test that runs in `home`, or anywhere if that is not
    /// known. Returns the way from there to the app's folder, if the launch is to take that.
    pub(super) fn replace_in_launch(
        &mut self,
        launch: &mut Arguments,
        home: Option<&Path>,
        language: Language,
        notes: &mut Vec<Line>,
    ) -> Option<String> {
        let cwd = PathBuf::from(launch.get("cwd")?.text()?);
        let way = home.and_then(|home| relative(&cwd, home));
        let mut needs_folder = launch.get("build").is_some();
        for (name, value) in launch.iter_mut().filter(|(name, _)| LAUNCH_PATHS.contains(&&**name)) {
            let items = match value {
                Argument::List(items) => items.as_mut_slice(),
                single => std::slice::from_mut(single),
            };
            for (index, item) in items.iter_mut().enumerate() {
                let Some(path) = item.text().map(PathBuf::from) else { continue };
                let follows = cwd.parent().is_some() && (way.is_some() || home.is_none());
                match path.strip_prefix(&cwd).ok().filter(|_| follows).and_then(Path::to_str) {
                    Some(inside) => {
                        // A bare name would be looked up in `PATH`.
                        let is_bare = inside.is_empty() || (name == "run" && index == 0);
                        let lead = if is_bare { "./" } else { "" };
                        *item = Argument::Text(format!("{lead}{}", with_slashes(inside)));
                        needs_folder = true;
                    }
                    None if is_personal(&path) => *item = self.of("FILE", &path, notes),
                    None => needs_folder |= path.is_relative() && cwd.join(path).exists(),
                }
            }
        }
        match home {
            _ if way.is_some() => {}
            _ if !needs_folder => drop(launch.take("cwd")),
            Some(_) => launch.set("cwd", self.of("APP_FOLDER", &cwd, notes)),
            None => {
                let verb = if language == Language::Flow { "Keep" } else { "Run" };
                notes.push(Line::Note(format!(
                    "{verb} this in the folder that the app was started in."
                )));
                match language {
                    // The server has a working folder of its own.
                    Language::Typescript | Language::Curl => {
                        launch.set("cwd", Argument::Variable(WORKING_FOLDER.into()))
                    }
                    _ => drop(launch.take("cwd")),
                }
            }
        }
        way
    }
}

fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from `home` to `folder`, if they are near enough to be parts of one project.
pub(super) fn relative(folder: &Path, home: &Path) -> Option<String> {
    let real = |path: &Path| {
        let known = path.ancestors().find_map(|up| Some((dunce::canonicalize(up).ok()?, up)))?;
        Some(known.0.join(path.strip_prefix(known.1).ok()?))
    };
    let (folder, home) = (real(folder)?, real(home)?);
    let shared = folder.components().zip(home.components()).take_while(|(a, b)| a == b).count();
    let ups = home.components().count() - shared;
    let way: PathBuf = std::iter::repeat_n(Component::ParentDir, ups)
        .chain(folder.components().skip(shared))
        .collect();
    let root = home.components().take_while(|part| !matches!(part, Component::Normal(_))).count();
    let enters_account = is_personal(&folder) && !is_personal(&home);
    let is_near = !enters_account && (ups == 0 || (ups <= 3 && shared > root));
    let way = way.to_str().filter(|_| is_near)?;
    Some(with_slashes(if way.is_empty() { "." } else { way }))
}
