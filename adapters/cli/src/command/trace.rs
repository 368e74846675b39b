//! The command line of `glass trace`. With a file it needs no daemon; without, it asks a session.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::{Map, json};

use super::{Call, Task};

const DEFAULT_FILE: &str = "trace.jsonl";

/// What to do with a trace's file.
#[derive(Debug)]
pub enum TraceRequest {
    Show { file: PathBuf, step: Option<u64>, all: bool },
    View { file: PathBuf, out: PathBuf },
}

pub fn declare() -> Command {
    let path = |name| Arg::new(name).value_name("FILE").value_parser(value_parser!(PathBuf));
    let source = || path("file").help("A trace (default: the session's)");
    let step = Arg::new("step").long("step").value_name("N").value_parser(value_parser!(u64));
    let all = Arg::new("all").long("all").action(ArgAction::SetTrue).requires("file");
    Command::new("trace")
        .about("Record a session's steps, and show them as text, a page or an animation")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([
            (Command::new("start").about("Record the session from now on"))
                .arg(path("file").default_value(DEFAULT_FILE).help("Where to")),
            Command::new("stop").about("Record no more"),
            Command::new("show").about("Print a trace as text").args([
                source(),
                step.help("Print all about one step, with its outline"),
                all.conflicts_with("step").help("Print every step of the file, also past 25 kB"),
            ]),
            Command::new("view").about("Write a trace as one HTML page, or as a GIF").args([
                source(),
                (path("out").short('o').long("out"))
                    .help("A name that ends in .html or .gif (default: the trace's, with .html)"),
            ]),
        ])
        .after_help(super::examples(
            "start --trace run.jsonl -- ./app
             trace show run.jsonl --step 3
             trace view run.jsonl
             trace view run.jsonl -o run.gif",
        ))
}

/// The task that the command line asks for. The error is a message about bad usage.
pub fn task(matches: &ArgMatches) -> Result<Task, String> {
    let (verb, given) = matches.subcommand().ok_or("say start, stop, show or view")?;
    let path = |name| given.try_get_one::<PathBuf>(name).ok().flatten().cloned();
    let step = given.try_get_one::<u64>("step").ok().flatten().copied();
    let (record, path) = match (verb, path("file")) {
        ("show", Some(file)) => {
            return Ok(Task::Trace(TraceRequest::Show { file, step, all: given.get_flag("all") }));
        }
        ("view", Some(file)) => {
            let out = path("out").unwrap_or_else(|| file.with_extension("html"));
            return Ok(Task::Trace(TraceRequest::View { file, out }));
        }
        ("view", None) => (None, path("out").or(Some("trace.html".into()))),
        ("start", file) => (Some(true), file),
        ("stop", _) => (Some(false), None),
        _ => (None, None),
    };
    let path = path.map(|it| it.into_os_string().into_string()).transpose();
    let path = path.map_err(|path| format!("{path:?} is not UTF-8"))?;
    let session = given.get_one::<String>("session");
    let all =
        json!({ "op": "trace", "record": record, "path": path, "step": step, "session": session });
    let mut arguments: Map<_, _> = all.as_object().cloned().unwrap_or_default();
    arguments.retain(|_, value| !value.is_null());
    super::paths::anchor_paths(&mut arguments)?;
    Ok(Task::Call(Call { tool: "inspect", arguments, out: None }))
}
