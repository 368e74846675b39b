//! From a file's text to a flow that is checked whole.

use std::path::Path;
use std::sync::Arc;

use glass::Tool;
use serde_json::{Value, json};

use super::arguments::Reader;
use super::blocks::{Scope, Steps};
use super::source::{Checked, Fault, Place, Source, quote, shorten, suggestion};
use super::step::Defaults;
use super::tree::{self, Content, Entry, Node};
use super::variables::{Syntax, Variables, is_name};
use super::{Action, Flow, Refusal, launch, stem};

/// The newest format that this glass reads.
const VERSION: u32 = 1;
pub const KEYS: [&str; 7] = ["version", "name", "tags", "vars", "timeout_ms", "launch", "steps"];

/// The flow in a file. `given` are values that go before its own.
pub fn flow(source: Source, given: &[(String, String)]) -> Result<Flow, Refusal> {
    let (source, mut faults) = (Arc::new(source), Vec::new());
    match read(&source, given, &mut faults) {
        Ok(Some(flow)) if faults.is_empty() => return Ok(flow),
        Ok(_) => {}
        Err(fault) => faults.push(fault),
    }
    faults.sort_by_key(|fault| fault.place);
    Err(Refusal { source, faults })
}

/// Reads a flow. A fault that leaves the rest readable goes to `faults`, and any other is the error.
fn read(
    source: &Arc<Source>,
    given: &[(String, String)],
    faults: &mut Vec<Fault>,
) -> Checked<Option<Flow>> {
    let top = Top::of(source)?;
    let path = std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone());
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut reader = Reader { variables: top.variables(given, 0)?, folder };
    let name = top.entry("name").map(|name| reader.text(&name.value, Syntax::Plain)).transpose()?;
    let tags = top.entry("tags").map(|tags| read_tags(&tags.value, &mut reader)).transpose()?;
    let defaults = Defaults {
        timeout_ms: top.timeout(&mut reader)?,
        baselines: folder.join("snapshots").join(stem(&path)).to_string_lossy().into_owned(),
    };
    let start = top.needed("launch")?;
    let launch = launch::read(start, &mut reader).map_err(|fault| faults.push(fault)).ok();

    let scope = Scope {
        source: source.clone(),
        defaults,
        used_at: None,
        guard: None,
        prefix: String::new(),
    };
    let mut steps = Steps::default();
    steps.push(&scope, start.place, "launch", Action::Launch);
    faults.extend(steps.add(&top.needed("steps")?.value, &scope, &mut reader));
    let place = steps.all.last().map_or(start.place, |last| last.place);
    steps.push(&scope, place, "end", Action::End);

    Ok(launch.map(|launch| Flow {
        name: name.map_or_else(|| stem(&path), |name| shorten(&name, 200)),
        source: source.clone(),
        launch,
        steps: steps.all,
        tags: tags.unwrap_or_default(),
        variables: top.declared().map(str::to_owned).chain(reader.variables.used).collect(),
    }))
}

/// A list of tags, or one text with commas or spaces between them.
fn read_tags(node: &Node, reader: &mut Reader<'_>) -> Checked<Vec<String>> {
    let items =
        if let Content::List(items) = &node.content { items } else { std::slice::from_ref(node) };
    let texts =
        items.iter().map(|item| reader.text(item, Syntax::Plain)).collect::<Checked<Vec<_>>>()?;
    Ok(texts.join(" ").split([',', ' ']).filter(|tag| !tag.is_empty()).map(str::to_owned).collect())
}

/// The keys of a flow or a sub-flow.
pub struct Top {
    place: Place,
    entries: Vec<Entry>,
}

impl Top {
    pub fn of(source: &Source) -> Checked<Self> {
        let root = tree::parse(source)?;
        let top = Self {
            place: root.place,
            entries: root.fields("a flow, which has version, launch and steps")?,
        };
        check_version(top.entry("version"), root.place)?;
        let Some(stray) = top.entries.iter().find(|entry| !KEYS.contains(&entry.key.as_str()))
        else {
            return Ok(top);
        };
        let (key, near) = (quote(&stray.key), suggestion(&stray.key, KEYS));
        Err(stray.place.fault(format!("a flow has no {key}{near}; it has {}", KEYS.join(", "))))
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key && !entry.value.is_null())
    }

    pub fn needed(&self, key: &str) -> Checked<&Entry> {
        self.entry(key).ok_or_else(|| self.place.fault(format!("the flow has no {key}")))
    }

    fn declarations(&self) -> &[Entry] {
        match self.entry("vars").map(|vars| &vars.value.content) {
            Some(Content::Map(entries)) => entries,
            _ => &[],
        }
    }

    /// The names in `vars`.
    pub fn declared(&self) -> impl Iterator<Item = &str> {
        self.declarations().iter().map(|entry| entry.key.as_str())
    }

    /// Its variables, with `given` in place of its own values.
    pub fn variables(&self, given: &[(String, String)], bytes_used: usize) -> Checked<Variables> {
        let mut variables = Variables { bytes_used, ..Variables::default() };
        if let Some(vars) =
            self.entry("vars").filter(|it| !matches!(it.value.content, Content::Map(_)))
        {
            return Err(vars.value.place.fault("expected variables, each as `name: value`"));
        }
        for Entry { key, place, value } in self.declarations() {
            if !is_name(key) {
                return Err(place.fault(
                    "a variable's name has letters, digits and _, and starts with no digit",
                ));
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
        variables
            .values
            .extend(given.iter().map(|(name, value)| (name.clone(), Some(value.clone()))));
        Ok(variables)
    }

    pub fn timeout(&self, reader: &mut Reader<'_>) -> Checked<Option<Value>> {
        let Some(entry) = self.entry("timeout_ms") else { return Ok(None) };
        let timeout = Value::from(reader.text(&entry.value, Syntax::Plain)?);
        let checked =
            Tool::named("stop").and_then(|any| any.validate(json!({ "timeout_ms": timeout })));
        checked.map(|()| Some(timeout)).map_err(|error| entry.value.place.fault(error.message()))
    }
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
