//! Which flows a run is of: those in its files and folders, as far as its tags choose them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::source::{Fault, Source, suggestion};
use super::{Flow, Refusal, Request, compile, tree};
use crate::show::Printer;

/// What a file in a folder is.
enum FileRole {
    Flow,
    SubFlow,
    Other,
}

/// The flows, and the files that are refused.
pub fn load(request: &Request, printer: Printer) -> (Vec<Flow>, Vec<Refusal>) {
    let (mut flows, mut refusals, mut sub_flows) = (Vec::new(), Vec::new(), Vec::new());
    for given in &request.files {
        let is_folder = given.is_dir();
        for path in if is_folder { files_in(given) } else { vec![Ok(given.clone())] } {
            let source = path.and_then(|path| Source::read(&path));
            let read = source.as_ref().unwrap_or_else(|refusal| &refusal.source);
            match if is_folder { role_of(read) } else { FileRole::Flow } {
                FileRole::Other => {}
                FileRole::SubFlow => sub_flows.push(read.path.clone()),
                FileRole::Flow => match source.and_then(|it| compile::flow(it, &request.variables))
                {
                    Ok(flow) => flows.push(flow),
                    Err(refusal) => refusals.push(refusal),
                },
            }
        }
    }
    let steps = flows.iter().flat_map(|flow| &flow.steps);
    let used: HashSet<_> = steps.map(|step| &step.origin.0.path).collect();
    let used: HashSet<_> = used.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_unused = |path: &&PathBuf| path.canonicalize().is_ok_and(|it| !used.contains(&it));
    for path in sub_flows.iter().filter(is_unused).filter(|_| refusals.is_empty()) {
        printer.note(&format!(
            "{} is not run: it has no launch, and no flow uses its steps",
            path.display()
        ));
    }
    (flows, refusals)
}

/// The YAML and JSON files under `folder`, by name.
fn files_in(folder: &Path) -> Vec<Result<PathBuf, Refusal>> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
    };
    let has_ending = |entry: &DirEntry| {
        let ending = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        entry.path().is_file() && ["yaml", "yml", "json"].iter().any(|it| ending == *it)
    };
    let unreadable = |cause: walkdir::Error| {
        let source = Source { path: folder.to_owned(), text: String::new() };
        source.refuse(Fault { place: None, message: format!("cannot read the folder: {cause}") })
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched);
    let files = entries.filter(|entry| entry.as_ref().map_or(true, has_ending));
    files.map(|entry| entry.map(DirEntry::into_path).map_err(unreadable)).collect()
}

/// One that cannot be read or parsed counts as a flow unless it is plainly none, so that it is
/// refused and not passed over.
fn role_of(source: &Source) -> FileRole {
    let Ok(top) = tree::parse(source).and_then(|root| root.fields("a flow")) else {
        let may_be_flow = source.text.is_empty() || source.text.to_lowercase().contains("steps");
        return if may_be_flow { FileRole::Flow } else { FileRole::Other };
    };
    let has = |key: &str| top.iter().any(|entry| entry.key == key);
    let has_stray = top.iter().any(|entry| !compile::KEYS.contains(&entry.key.as_str()));
    match (has("launch"), has("steps")) {
        (false, false) => FileRole::Other,
        (false, true) if !has_stray => FileRole::SubFlow,
        _ => FileRole::Flow,
    }
}

/// The flows that the request's tags choose, or what is wrong with the request.
pub fn choose(mut flows: Vec<Flow>, request: &Request) -> Result<Vec<Flow>, String> {
    let variables = request.variables.iter().map(|(name, _)| name);
    check_known("--var", "variable", variables, flows.iter().flat_map(|flow| &flow.variables))?;
    check_known("--tag", "tag", request.tags.iter(), flows.iter().flat_map(|flow| &flow.tags))?;
    let has_any = |flow: &Flow, tags: &[String]| tags.iter().any(|tag| flow.tags.contains(tag));
    flows.retain(|flow| {
        (request.tags.is_empty() || has_any(flow, &request.tags))
            && !has_any(flow, &request.skipped_tags)
    });
    match (&*flows, request.from) {
        ([], _) => {
            Err("there is no flow to run; one has a launch and steps, and passes the tags"
                .to_owned())
        }
        ([flow], Some(line)) if flow.start_at(line).is_none() => Err(format!(
            "--from {line}: no step begins on that line of {}",
            flow.source.path.display()
        )),
        ([_, _, ..], Some(_)) => Err("--from is for one flow".to_owned()),
        _ => Ok(flows),
    }
}

fn check_known<'a>(
    flag: &str,
    noun: &str,
    mut given: impl Iterator<Item = &'a String>,
    known: impl Iterator<Item = &'a String>,
) -> Result<(), String> {
    let known: Vec<_> = known.map(String::as_str).collect();
    given.find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |name| {
        Err(format!("{flag} {name}: no flow has such a {noun}{}", suggestion(name, known)))
    })
}

impl Flow {
    /// The index of the first step on `line`, or in a loop that begins there.
    pub(super) fn start_at(&self, line: usize) -> Option<usize> {
        let own = self.steps.iter().enumerate().take(self.steps.len() - 1).skip(1);
        let first = own.clone().find(|(_, step)| step.place.line >= line)?;
        let opens_block = self.source.line(line).trim_start().starts_with(['-', '{']);
        (first.1.place.line == line || opens_block).then_some(first.0)
    }
}
