//! Lists of steps, written out into one: sub-flows, conditions and loops.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::arguments::{Reader, truth};
use super::source::{Checked, Fault, Place, Source, quote, shorten, suggestion};
use super::step::{self, Defaults};
use super::tree::{Content, Entry, Node};
use super::variables::Syntax;
use super::{Action, FlowStep, compile, expectation, rows, stem};

/// The key that makes a step a block, and the others that the block takes.
pub const BLOCKS: [(&str, &[&str]); 3] =
    [("flow", &["with"]), ("if", &["then", "else", "timeout_ms"]), ("for_each", &["as", "steps"])];
const MAX_LISTED: usize = 10_000;
const MAX_STEPS: usize = 100_000;
const MAX_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 8;
const MAX_FAULTS: usize = 20;

/// What the steps of one list have in common.
#[derive(Clone)]
pub struct Scope {
    pub source: Arc<Source>,
    pub defaults: Defaults,
    /// Where the flow's own file uses the sub-flow that they are in.
    pub used_at: Option<Place>,
    pub guard: Option<(usize, bool)>,
    /// Leads each title, as in `login: row 2: `.
    pub prefix: String,
}

/// The steps so far.
#[derive(Default)]
pub struct Steps {
    pub all: Vec<FlowStep>,
    /// How many items have been read, and what their arguments come to.
    count: usize,
    bytes: usize,
    /// The sub-flows that are being read, outermost first.
    open: Vec<PathBuf>,
    parsed: HashMap<PathBuf, (Arc<Source>, Rc<compile::Top>)>,
}

impl Steps {
    pub fn push(&mut self, scope: &Scope, place: Place, title: &str, action: Action) {
        self.bytes += match &action {
            Action::Call(_, arguments) => arguments.to_string().len(),
            Action::Expect(claims) | Action::Condition(claims) => {
                claims.iter().map(|(_, arguments)| arguments.to_string().len()).sum()
            }
            Action::Launch | Action::Pause | Action::End => 0,
        };
        self.all.push(FlowStep {
            place: scope.used_at.unwrap_or(place),
            origin: (scope.source.clone(), place),
            title: format!("{}{title}", scope.prefix),
            action,
            guard: scope.guard,
        });
    }

    fn is_too_large(&self) -> bool {
        self.count > MAX_STEPS || self.bytes > MAX_BYTES
    }

    /// Adds the steps of a list, and gives what is wrong with them.
    pub fn add(&mut self, list: &Node, scope: &Scope, reader: &mut Reader<'_>) -> Vec<Fault> {
        let items = match &list.content {
            Content::List(items) if (1..=MAX_LISTED).contains(&items.len()) => items,
            Content::List(_) => return vec![list.place.fault("a list has 1 to 10,000 steps")],
            _ => {
                return vec![
                    list.place.fault("expected a list of steps, each of which begins with `- `"),
                ];
            }
        };
        let mut faults = Vec::new();
        for item in items {
            self.count += 1;
            match self.is_too_large() {
                true => {
                    faults.push(item.place.fault(
                        "written out, the flow is over the limit of 100,000 steps or 64 MiB",
                    ))
                }
                false => faults
                    .extend(self.item(item, scope, reader).unwrap_or_else(|fault| vec![fault])),
            }
            if faults.len() >= MAX_FAULTS || (self.is_too_large() && !faults.is_empty()) {
                break;
            }
        }
        faults
    }

    fn item(&mut self, item: &Node, scope: &Scope, reader: &mut Reader<'_>) -> Checked<Vec<Fault>> {
        let entries =
            if let Content::Map(_) = item.content { item.fields("a step")? } else { Vec::new() };
        let get = |key: &str| entries.iter().find(|entry| entry.key == key);
        let Some((head, others)) =
            BLOCKS.iter().find_map(|(key, others)| Some((get(key)?, others)))
        else {
            let (place, title, action) = step::read(item, reader, &scope.defaults)?;
            self.push(scope, place, &title, action);
            return Ok(Vec::new());
        };
        if let Some(stray) =
            entries.iter().find(|it| it.key != head.key && !others.contains(&it.key.as_str()))
        {
            let (key, near) = (quote(&stray.key), suggestion(&stray.key, others.iter().copied()));
            return Err(stray.place.fault(format!(
                "{} takes no {key}{near}; it takes {}",
                head.key,
                others.join(", ")
            )));
        }
        let needed =
            |key| get(key).ok_or_else(|| head.place.fault(format!("list the steps under {key}")));
        match head.key.as_str() {
            "flow" => self.sub_flow(head, get("with"), scope, reader).map(|()| Vec::new()),
            "if" => self.condition(
                head,
                get("timeout_ms"),
                [Some(needed("then")?), get("else")],
                scope,
                reader,
            ),
            _ => self.each(head, get("as"), &needed("steps")?.value, scope, reader),
        }
    }

    fn sub_flow(
        &mut self,
        head: &Entry,
        with: Option<&Entry>,
        scope: &Scope,
        reader: &mut Reader<'_>,
    ) -> Checked<()> {
        let (path, place) =
            (reader.folder.join(reader.text(&head.value, Syntax::Plain)?), head.value.place);
        let file = path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.open.contains(&file) || self.open.len() >= MAX_DEPTH {
            return Err(
                place.fault("this flow uses itself, or flows are nested deeper than 8 levels")
            );
        }
        let (source, top) = self.parse(&path).map_err(|refusal| refusal.at(place))?;
        let refuse = |fault| source.fault_at(fault, place);

        let arguments = match with.map(|with| (&with.value.content, with.value.place)) {
            Some((Content::Map(arguments), _)) => arguments.as_slice(),
            Some((_, place)) => {
                return Err(place.fault("expected variables, each as `name: value`"));
            }
            None => &[],
        };
        let mut given = Vec::new();
        for Entry { key, place, value } in arguments {
            if top.declared().all(|name| name != key) {
                let near = suggestion(key, top.declared());
                return Err(
                    place.fault(format!("the sub-flow has no {} in its vars{near}", quote(key)))
                );
            }
            given.push((key.clone(), reader.text(value, Syntax::Plain)?));
        }
        let variables = top.variables(&given, reader.variables.bytes_used).map_err(refuse)?;
        if let Some((name, _)) = variables.values.iter().find(|(_, value)| value.is_none()) {
            return Err(head.place.fault(format!("the sub-flow needs {name}; give it under with")));
        }
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut inner = Reader { variables, folder };
        let timeout_ms =
            top.timeout(&mut inner).map_err(refuse)?.or(scope.defaults.timeout_ms.clone());
        let scope = Scope {
            source: source.clone(),
            defaults: Defaults { timeout_ms, ..scope.defaults.clone() },
            used_at: scope.used_at.or(Some(head.place)),
            guard: scope.guard,
            prefix: format!("{}{}: ", scope.prefix, shorten(&stem(&path), 40)),
        };
        let list = &top.needed("steps").map_err(refuse)?.value;
        self.open.push(file);
        let faults = self.add(list, &scope, &mut inner);
        self.open.pop();
        reader.variables.bytes_used = inner.variables.bytes_used;
        faults.into_iter().next().map_or(Ok(()), |fault| Err(refuse(fault)))
    }

    fn parse(&mut self, path: &Path) -> Result<(Arc<Source>, Rc<compile::Top>), super::Refusal> {
        if let Some(known) = self.parsed.get(path) {
            return Ok(known.clone());
        }
        let source = Source::read(path)?;
        match compile::Top::of(&source) {
            Ok(top) => Ok(self
                .parsed
                .entry(path.to_owned())
                .or_insert((source.into(), top.into()))
                .clone()),
            Err(fault) => Err(source.refuse(fault)),
        }
    }

    fn condition(
        &mut self,
        head: &Entry,
        timeout: Option<&Entry>,
        branches: [Option<&Entry>; 2],
        scope: &Scope,
        reader: &mut Reader<'_>,
    ) -> Checked<Vec<Fault>> {
        let text =
            head.value.text().map(|_| reader.text(&head.value, Syntax::Plain)).transpose()?;
        // With no claims a condition holds, so one that is false has its branches exchanged.
        let (claims, first) = match text.as_deref().and_then(truth) {
            Some(truth) => (Vec::new(), truth),
            None => {
                let defaults = Defaults { timeout_ms: Some(0.into()), ..scope.defaults.clone() };
                (
                    expectation::read(
                        head,
                        timeout.into_iter().cloned().collect(),
                        reader,
                        &defaults,
                    )?,
                    true,
                )
            }
        };
        if claims.iter().any(|(_, arguments)| arguments.get("folder").is_some()) {
            return Err(head.place.fault("a condition cannot be a baseline"));
        }
        let index = self.all.len();
        self.push(scope, head.place, &step::title(head, &[]), Action::Condition(claims));
        let mut faults = Vec::new();
        for (branch, wanted) in branches.into_iter().zip([first, !first]) {
            let scope = Scope { guard: Some((index, wanted)), ..scope.clone() };
            faults.extend(
                branch.into_iter().flat_map(|branch| self.add(&branch.value, &scope, reader)),
            );
        }
        Ok(faults)
    }

    fn each(
        &mut self,
        head: &Entry,
        name: Option<&Entry>,
        list: &Node,
        scope: &Scope,
        reader: &mut Reader<'_>,
    ) -> Checked<Vec<Fault>> {
        let name =
            name.map(|it| rows::variable(it.value.text().unwrap_or_default(), it.value.place));
        let name = name.transpose()?.unwrap_or_else(|| "item".to_owned());
        for (row, number) in rows::read(&head.value, &name, reader)?.into_iter().zip(1..) {
            let values = &mut reader.variables.values;
            let hidden: Vec<_> = row
                .into_iter()
                .map(|(name, value)| (values.insert(name.clone(), Some(value)), name))
                .collect();
            let scope =
                Scope { prefix: format!("{}row {number}: ", scope.prefix), ..scope.clone() };
            let mut faults = self.add(list, &scope, reader);
            for (outer, name) in hidden.into_iter().rev() {
                match outer {
                    Some(value) => reader.variables.values.insert(name, value),
                    None => reader.variables.values.remove(&name),
                };
            }
            if !faults.is_empty() {
                faults
                    .iter_mut()
                    .for_each(|fault| fault.message.insert_str(0, &format!("row {number}: ")));
                return Ok(faults);
            }
        }
        Ok(Vec::new())
    }
}
