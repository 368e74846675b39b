//! From a file's text to a flow that is checked whole.

use std::path::Path;

use glass::{Launch, Tool};
use serde_json::{Value, json};

use super::arguments::Reader;
use super::source::{Checked, Fault, Place, Source, quote, shorten, suggestion};
use super::step::{self, Defaults};
use super::tree::{self, Content, Entry, Node};
use super::variables::{Syntax, Variables, is_name};
use super::{Action, Flow, FlowStep, Refusal, launch, stem};

/// The newest format that this glass reads.
const VERSION: u32 = 1;
pub const KEYS: [&str; 6] = ["version", "name", "vars", "timeout_ms", "launch", "steps"];
const MAX_STEPS: usize = 10_000;
const MAX_FAULTS: usize = 20;

/// A flow's name, its launch if that is sound, its steps, and the names of its variables.
type Parts = (String, Option<Launch>, Vec<FlowStep>, Vec<String>);

/// The flow and the names of its variables. `given` are values that go before its own.
pub fn flow(source: Source, given: &[(String, String)]) -> Result<(Flow, Vec<String>), Refusal> {
    let mut faults = Vec::new();
    match parts(&source, given, &mut faults) {
        Ok((name, Some(launch), steps, known)) if faults.is_empty() => {
            return Ok((Flow { name, source, launch, steps }, known));
        }
        Ok(_) => {}
        Err(fault) => faults.push(fault),
    }
    faults.sort_by_key(|fault| fault.place);
    Err(Refusal { source, faults })
}

/// Reads the parts of a flow. A fault that leaves the rest readable goes to `faults`, and any other
/// is the error.
fn parts(source: &Source, given: &[(String, String)], faults: &mut Vec<Fault>) -> Checked<Parts> {
    let root = tree::parse(source)?;
    let top = root.fields("a flow, which has version, launch and steps")?;
    let entry = |key: &str| top.iter().find(|entry| entry.key == key && !entry.value.is_null());
    check_version(entry("version"), root.place)?;
    if let Some(stray) = top.iter().find(|entry| !KEYS.contains(&entry.key.as_str())) {
        let (key, near) = (quote(&stray.key), suggestion(&stray.key, KEYS));
        return Err(stray
            .place
            .fault(format!("a flow has no {key}{near}; it has {}", KEYS.join(", "))));
    }
    let needed = |key| entry(key).ok_or_else(|| root.place.fault(format!("the flow has no {key}")));

    let path = std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone());
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut reader = Reader { variables: variables(entry("vars"), given)?, folder };
    let name = entry("name").map(|name| reader.text(&name.value, Syntax::Plain)).transpose()?;
    let defaults = Defaults {
        timeout_ms: entry("timeout_ms").map(|it| timeout(it, &mut reader)).transpose()?,
        baselines: folder.join("snapshots").join(stem(&path)).to_string_lossy().into_owned(),
    };
    let start = needed("launch")?;
    let launch = launch::read(start, &mut reader).map_err(|fault| faults.push(fault)).ok();

    let list = &needed("steps")?.value;
    let items = match &list.content {
        Content::List(items) if (1..=MAX_STEPS).contains(&items.len()) => items,
        Content::List(_) => return Err(list.place.fault("a flow has 1 to 10,000 steps")),
        _ => {
            return Err(list
                .place
                .fault("expected a list of steps, each of which begins with `- `"));
        }
    };
    let mut steps =
        vec![FlowStep { place: start.place, title: "launch".into(), action: Action::Launch }];
    for item in items {
        match step::read(item, &mut reader, &defaults) {
            Ok(step) => steps.push(step),
            Err(fault) => faults.push(fault),
        }
        if faults.len() >= MAX_FAULTS {
            break;
        }
    }
    let place = steps.last().map_or(start.place, |last| last.place);
    steps.push(FlowStep { place, title: "end".into(), action: Action::End });

    let declared = entry("vars").into_iter().flat_map(|vars| declarations(&vars.value));
    let known = declared.map(|entry| entry.key.clone()).chain(reader.variables.used).collect();
    Ok((name.map_or_else(|| stem(&path), |name| shorten(&name, 200)), launch, steps, known))
}

fn check_version(entry: Option<&Entry>, start: Place) -> Checked<()> {
    let Some(Entry { value, .. }) = entry else {
        return Err(
            start.fault(format!("the flow has no version; begin it with `version: {VERSION}`"))
        );
    };
    match value.text().and_then(|text| text.trim().parse::<f64>().ok()) {
        Some(version) if version == f64::from(VERSION) => Ok(()),
        Some(version) if version > f64::from(VERSION) => Err(value.place.fault(format!(
            "the flow is of version {version}, and glass {} reads version {VERSION}; update glass",
            env!("CARGO_PKG_VERSION")
        ))),
        _ => Err(value
            .place
            .fault(format!("this is no version of the format; write `version: {VERSION}`"))),
    }
}

fn declarations(vars: &Node) -> &[Entry] {
    if let Content::Map(entries) = &vars.content { entries } else { &[] }
}

fn variables(vars: Option<&Entry>, given: &[(String, String)]) -> Checked<Variables> {
    let mut variables = Variables::default();
    if let Some(vars) = vars.filter(|vars| !matches!(vars.value.content, Content::Map(_))) {
        return Err(vars.value.place.fault("expected variables, each as `name: value`"));
    }
    for Entry { key, place, value } in vars.into_iter().flat_map(|vars| declarations(&vars.value)) {
        if !is_name(key) {
            return Err(place
                .fault("a variable's name has letters, digits and _, and starts with no digit"));
        }
        // One may be made of those above it.
        let mut reader = Reader { variables, folder: Path::new("") };
        let value = match (given.iter().rfind(|(name, _)| name == key), &value.content) {
            (Some((_, value)), _) => Some(value.clone()),
            (None, Content::Nothing) => None,
            (None, _) => Some(reader.text(value, Syntax::Plain)?),
        };
        variables = reader.variables;
        variables.values.insert(key.clone(), value);
    }
    variables.values.extend(given.iter().map(|(name, value)| (name.clone(), Some(value.clone()))));
    Ok(variables)
}

fn timeout(entry: &Entry, reader: &mut Reader<'_>) -> Checked<Value> {
    let timeout = Value::from(reader.text(&entry.value, Syntax::Plain)?);
    let checked =
        Tool::named("stop").and_then(|any| any.validate(json!({ "timeout_ms": timeout })));
    checked.map(|()| timeout).map_err(|error| entry.value.place.fault(error.message()))
}
