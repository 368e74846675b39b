//! The command for a tool: its declaration, and its words and flags as the tool's arguments.

use std::io::Read;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use glass::Tool;
use glass_host::{Listing, ToolSet};
use serde_json::{Map, Value, json};

use super::flags::{self, PATHS, dashed};
use super::forms::{FORMS, Form, web_words};
use super::{Call, Task};

type Arguments = Map<String, Value>;

const WORDS: &str = "words";
/// Above the longest text that any tool takes.
const MAX_INPUT: u64 = 65 << 20;

/// A form, with what the catalog says of its tool.
pub struct ToolCommand {
    form: Form,
    listing: Listing,
}

fn properties(listing: &Listing) -> impl Iterator<Item = (&String, &Value)> {
    listing.schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}

fn takes(listing: &Listing, argument: &str) -> bool {
    properties(listing).any(|(name, _)| name == argument)
}

impl ToolCommand {
    /// In the catalog's order.
    pub fn all() -> impl Iterator<Item = Self> {
        ToolSet::All.listings().into_iter().flat_map(|listing| {
            let tool = listing.name;
            let ops = FORMS.iter().copied().filter(move |it| it.tool == tool && !it.is_main());
            let forms = [Form::for_tool(tool)].into_iter().chain(ops);
            forms.map(move |form| Self { form, listing: listing.clone() })
        })
    }

    /// By its own name or its tool's, with dashes or underscores.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace('-', "_");
        let form = FORMS.iter().copied().find(|form| form.name == name);
        let listing = ToolSet::All.find(form.map_or(&name, |form| form.tool))?;
        Some(Self { form: form.unwrap_or_else(|| Form::for_tool(listing.name)), listing })
    }

    pub fn name(&self) -> &'static str {
        self.form.name
    }

    pub fn tool(&self) -> &'static str {
        self.form.tool
    }

    /// The value that it gives the tool's `op`.
    pub fn op(&self) -> Option<&'static str> {
        self.form.op.map(|(op, _)| op)
    }

    /// The arguments that bare words stand for, in order, given the first of them.
    pub fn words(&self, first: Option<&str>) -> Vec<&str> {
        self.slots_from(first).into_iter().map(bare).collect()
    }

    /// Flags are only worked out for the command that is used.
    pub fn declare(&self) -> Command {
        let Form { name, tool, op, .. } = self.form;
        let mut aliases = vec![name.to_owned()];
        aliases.extend([tool.to_owned(), dashed(tool)].into_iter().filter(|_| self.form.is_main()));
        aliases.retain(|alias| *alias != dashed(name));
        aliases.dedup();
        let about = match (op, tool) {
            (Some((_, about)), _) => about,
            _ if name == "find" => {
                "Rank the elements that loose words may mean. Exits with 1 unless one stands out."
            }
            (None, "click") => "Click an element, or the point x y.",
            (None, "diff") => "Compare the window with a baseline, or two image files.",
            (None, "wait_stable") => "Wait until the pixels stop changing.",
            (None, "navigate") => "Open a URL in the browser, or go through its history.",
            (None, "web") => "Read, wait on, script or set up the browser's page.",
            (None, "inspect") => "Any of lint, ocr, stack, trace and export-test, by its op.",
            (None, _) => &self.listing.description,
        };
        let gist = about.split(". ").next().and_then(|it| it.split("; ").next()).unwrap_or(about);
        let gist = gist.trim_end_matches('.');
        let mut command = Command::new(dashed(name)).aliases(aliases).about(gist.to_owned());
        if gist != about.trim_end_matches('.') {
            command = command.long_about(about.to_owned());
        }
        command.defer(|command| match Self::named(command.get_name()) {
            Some(this) => this.declare_arguments(command),
            None => command,
        })
    }

    fn declare_arguments(&self, mut command: Command) -> Command {
        let (name, tool) = (dashed(self.form.name), self.form.tool);
        let slots = self.slots();
        let shapes = match tool {
            "start" => vec!["-- APP [ARGS]...".to_owned(), "--attach WINDOW".to_owned()],
            _ if name == "find" => vec!["WORDS...".to_owned()],
            "click" => vec!["TARGET".to_owned(), "X Y".to_owned()],
            "diff" => vec!["NAME".to_owned(), "EXPECTED.png ACTUAL.png".to_owned()],
            "do" => vec!["JSON|FILE|-".to_owned()],
            _ => vec![slots.join(" ").to_uppercase()],
        };
        let usage = shapes.iter().map(|shape| format!("glass {name} [OPTIONS] {shape}"));
        command = command.override_usage(usage.collect::<Vec<_>>().join("\n       "));
        if !slots.is_empty() {
            let hint =
                if tool == "start" { ValueHint::CommandWithArguments } else { ValueHint::AnyPath };
            let words = Arg::new(WORDS).action(ArgAction::Append).num_args(1..).value_hint(hint);
            let words = words.allow_negative_numbers(true).trailing_var_arg(tool == "start");
            command = command.arg(words.hide(true));
        }
        for (name, field) in self.fields() {
            let is_word = slots.iter().any(|slot| bare(slot) == name);
            let declared = flags::declare(&name, &field).into_iter();
            command = command.args(declared.map(|arg| if is_word { arg.hide(true) } else { arg }));
        }
        if tool == "logs" {
            let follow = Arg::new("follow").short('f').long("follow").action(ArgAction::SetTrue);
            command = command.arg(follow.help("Go on printing until the app ends"));
        }
        if self.has_out() {
            let out = Arg::new("out").short('o').long("out").value_parser(value_parser!(PathBuf));
            command = command.arg(out.value_name("FILE").help("Write the image here"));
        }
        match self.form.examples {
            "" => command,
            examples => command.after_help(super::examples(examples)),
        }
    }

    fn has_out(&self) -> bool {
        takes(&self.listing, "include_image")
            || matches!(self.form.name, "marks" | "do" | "highlight")
    }

    /// The tool that `click` means when it is not given a point.
    pub fn twin(&self) -> Option<Self> {
        (self.form.tool == "click").then(|| Self::named("click_element"))?
    }

    /// The arguments that get a flag.
    fn fields(&self) -> Arguments {
        let twin = self.twin();
        let listings = twin.iter().chain([self]).map(|command| &command.listing);
        let mut fields: Arguments =
            listings.flat_map(properties).map(|(k, v)| (k.clone(), v.clone())).collect();
        if fields.shift_remove("session").is_some() {
            fields.entry("timeout_ms").or_insert_with(|| json!({ "type": "integer" }));
        }
        if self.form.name == "find" {
            fields.retain(|name, _| !matches!(name.as_str(), "level" | "bounds" | "max_nodes"));
        }
        if let Some(flags) = self.form.flags {
            fields.retain(|name, _| name == "timeout_ms" || flags.contains(&name.as_str()));
        } else if self.form.op.is_some() {
            let has_value = self.slots().iter().any(|slot| bare(slot) == "value");
            fields.retain(|name, _| match name.as_str() {
                "op" => false,
                "value" => has_value,
                "offset" => self.form.name == "read",
                _ => true,
            });
        }
        fields
    }

    fn slots_from(&self, first: Option<&str>) -> Vec<&str> {
        let own = first.filter(|_| self.form.tool == "web").and_then(web_words);
        own.map_or_else(|| self.slots(), |words| words.split_whitespace().collect())
    }

    fn slots(&self) -> Vec<&str> {
        if let Some(words) = self.form.words {
            return words.split_whitespace().collect();
        }
        let required = self.listing.schema.get("required").and_then(Value::as_array);
        let is_word = |(name, field): &(&String, &Value)| {
            required.is_some_and(|all| all.iter().any(|it| it == *name))
                && field["type"] != "array"
                && field["type"] != "object"
        };
        properties(&self.listing).filter(is_word).map(|(name, _)| name.as_str()).collect()
    }

    /// The error is a message about bad usage.
    pub fn task(&self, matches: &ArgMatches, input: &mut dyn Read) -> Result<Task, String> {
        let mut arguments = Arguments::new();
        for (name, field) in self.fields() {
            arguments.extend(flags::read(&name, &field, matches)?.map(|value| (name, value)));
        }
        let words = matches.try_get_many::<String>(WORDS).ok().flatten();
        let words: Vec<&str> = words.into_iter().flatten().map(String::as_str).collect();
        let out = matches.try_get_one::<PathBuf>("out").ok().flatten().cloned();
        if let Some(out) = out.as_ref().filter(|out| glass::ImageFormat::of_path(out).is_none()) {
            return Err(format!("end --out {out:?} in .png, .webp or .jpg"));
        }
        if let ("diff", &[expected, actual]) = (self.form.tool, words.as_slice()) {
            return diff_files([expected, actual], arguments, out);
        }

        let is_point = words.len() > 1
            || arguments.contains_key("x")
            || words.first().is_some_and(|word| word.parse::<f64>().is_ok());
        let twin = self.twin().filter(|_| !is_point);
        let this = twin.as_ref().unwrap_or(self);
        this.place(&words, &mut arguments, input)?;
        if let Some(flag) = this.flag_after_address(&words, &arguments) {
            return Err(format!(
                "put {flag} before the address; what follows that is for the browser"
            ));
        }
        if let Some((op, _)) = this.form.op {
            arguments.insert("op".to_owned(), op.into());
        }
        if takes(&this.listing, "include_image") {
            arguments.entry("include_image").or_insert(out.is_some().into());
        }
        if this.form.tool == "do"
            && out.is_some()
            && let Value::Object(then) = arguments.entry("then").or_insert(json!({}))
            && !then.contains_key("diff")
        {
            then.entry("screenshot").or_insert(json!({}));
        }
        if let Ok(tool) = Tool::named(this.form.tool) {
            arguments = tool.check(arguments.into()).map_err(|error| error.message().to_owned())?;
        }
        anchor_paths(&mut arguments)?;
        let session =
            matches.get_one::<String>("session").filter(|_| takes(&this.listing, "session"));
        arguments.extend(session.map(|name| ("session".to_owned(), name.as_str().into())));

        let call = Call { tool: this.form.tool, arguments, out };
        Ok(match call.tool {
            "logs" if matches.get_flag("follow") => Task::Follow(call),
            "doctor" => Task::Doctor { deep: is_true(&call.arguments, "deep")? },
            _ => Task::Call(call),
        })
    }

    /// A flag of `start` that would go to the browser, which ignores those that it does not know.
    fn flag_after_address<'a>(&self, words: &[&'a str], arguments: &Arguments) -> Option<&'a str> {
        let (first, rest) = words.split_first().filter(|_| self.form.tool == "start")?;
        let is_page = first.contains("://")
            || arguments.get("backend").is_some_and(|backend| backend == "browser")
            || ["headed", "profile"].iter().any(|name| arguments.contains_key(*name));
        let is_ours = |flag: &&str| {
            let name = flag.strip_prefix("--").unwrap_or_default().replace('-', "_");
            matches!(*flag, "-s" | "--session" | "--json") || takes(&self.listing, &name)
        };
        rest.iter().filter_map(|word| word.split('=').next()).find(is_ours).filter(|_| is_page)
    }

    /// Gives each word to the next argument that no flag has set.
    fn place(
        &self,
        words: &[&str],
        arguments: &mut Arguments,
        input: &mut dyn Read,
    ) -> Result<(), String> {
        let slots = self.slots_from(words.first().copied());
        let mut words = words.iter().copied();
        for slot in slots {
            let name = bare(slot);
            if arguments.contains_key(name) || name == "target" && arguments.contains_key("id") {
                continue;
            }
            let Some(word) = words.next() else {
                match slot.starts_with('[') || name == "run" && arguments.contains_key("attach") {
                    true => continue,
                    false => return Err(missing(name)),
                }
            };
            let value = match name {
                "find" => [word].into_iter().chain(&mut words).collect::<Vec<_>>().join(" ").into(),
                _ if slot.contains("...") => [word].into_iter().chain(&mut words).collect(),
                "actions" => {
                    let batch = batch(word, input)?;
                    *arguments = batch.into_iter().chain(std::mem::take(arguments)).collect();
                    continue;
                }
                "text" | "value" if word == "-" => read_all(input, "standard input")?.into(),
                _ => word.into(),
            };
            arguments.insert(name.to_owned(), value);
        }
        match words.next() {
            Some(word) => {
                Err(format!("{word:?} is one word too many; quote what belongs together"))
            }
            None => Ok(()),
        }
    }
}

fn bare(slot: &str) -> &str {
    slot.trim_matches(['[', ']', '.'])
}

fn missing(name: &str) -> String {
    match name {
        "run" => "APP is missing".to_owned(),
        "find" => "WORDS are missing".to_owned(),
        "target" => {
            "TARGET is missing (quote an id, as in '#12', or the shell drops it)".to_owned()
        }
        _ => format!("{} is missing", name.to_uppercase()),
    }
}

fn is_true(arguments: &Arguments, name: &str) -> Result<bool, String> {
    match arguments.get(name).and_then(Value::as_str) {
        Some(text) => text.parse().map_err(|_| format!("--{name} is true or false, not {text:?}")),
        None => Ok(false),
    }
}

fn diff_files(
    files: [&str; 2],
    mut options: Arguments,
    out: Option<PathBuf>,
) -> Result<Task, String> {
    if let Some(name) = ["name", "include_image"].iter().find(|name| options.contains_key(**name)) {
        return Err(format!("--{} is for a baseline, not for two files", dashed(name)));
    }
    options.insert("name".to_owned(), "files".into());
    let checked = Tool::named("diff").and_then(|tool| tool.check(options.into()));
    let checked = checked.map_err(|error| error.message().to_owned())?;
    let options = serde_json::from_value(checked.into()).map_err(|cause| cause.to_string())?;
    Ok(Task::DiffFiles { files: files.map(PathBuf::from), options, out })
}

/// The arguments of `do`, from JSON that is given, in a file, or on standard input.
fn batch(word: &str, input: &mut dyn Read) -> Result<Arguments, String> {
    let text = match word {
        "-" => read_all(input, "standard input")?,
        _ if word.trim_start().starts_with(['[', '{']) => word.to_owned(),
        _ => {
            let file = std::fs::File::open(word);
            read_all(&mut file.map_err(|cause| format!("cannot read {word:?}: {cause}"))?, word)?
        }
    };
    let actions = match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(Value::Object(arguments)) if arguments.contains_key("actions") => return Ok(arguments),
        Ok(actions) => actions,
        Err(cause) => return Err(format!("the actions are not JSON: {cause}")),
    };
    Ok(Map::from_iter([("actions".to_owned(), actions)]))
}

fn read_all(source: &mut dyn Read, name: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = source.take(MAX_INPUT + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| format!("cannot read {name}: {cause}"))? as u64 > MAX_INPUT {
        return Err(format!("{name} is over the limit of 64 MiB"));
    }
    String::from_utf8(bytes).map_err(|_| format!("{name} is not UTF-8 text"))
}

/// The daemon has no part in the caller's folder, so it gets absolute paths.
pub(super) fn anchor_paths(arguments: &mut Arguments) -> Result<(), String> {
    for (name, value) in arguments.iter_mut().filter(|(name, _)| *name != "env") {
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            single => std::slice::from_mut(single),
        };
        for item in items {
            match item {
                Value::Object(nested) => anchor_paths(nested)?,
                Value::String(path) if PATHS.contains(&name.as_str()) => {
                    let whole = std::path::absolute(&*path);
                    let whole = whole.map_err(|cause| format!("{name} {path:?}: {cause}"))?;
                    let whole = whole.into_os_string().into_string();
                    *path = whole.map_err(|whole| format!("{name} {whole:?} is not UTF-8"))?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}
