//! The command line of `glass run`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::flow::Request;

pub fn declare() -> Command {
    let path = |name| Arg::new(name).value_parser(value_parser!(PathBuf));
    let assignment = |text: &str| {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
        Ok::<_, &str>((name.to_owned(), value.to_owned()))
    };
    Command::new("run")
        .about("Run flows: a launch and its steps, from YAML or JSON")
        .args([
            path("files").value_name("FLOW").required(true).num_args(1..),
            (Arg::new("var").long("var").value_name("NAME=VALUE").value_parser(assignment))
                .action(ArgAction::Append)
                .help("Set a variable [repeatable]"),
            (Arg::new("check").long("check").action(ArgAction::SetTrue))
                .conflicts_with_all(["repeat", "junit"])
                .help("Only validate; launch nothing"),
            (Arg::new("repeat").long("repeat").value_name("N"))
                .value_parser(value_parser!(u32).range(1..=10_000))
                .help("Run N times, and report each step's pass rate and timing"),
            path("junit").long("junit").value_name("FILE").help("Write a JUnit XML report"),
            (path("evidence").long("evidence").value_name("FOLDER").default_value("glass-results"))
                .help("Where a failure's screenshot, outline and logs go"),
        ])
        .after_help(super::examples(
            "run login.yaml --var user=Ada
             run --check flows/*.yaml
             run login.yaml --repeat 20 --junit report.xml",
        ))
}

pub fn request(matches: &ArgMatches) -> Request {
    Request {
        files: matches.get_many("files").into_iter().flatten().cloned().collect(),
        variables: matches.get_many("var").into_iter().flatten().cloned().collect(),
        check: matches.get_flag("check"),
        repeat: matches.get_one("repeat").copied().unwrap_or(1),
        junit: matches.get_one("junit").cloned(),
        evidence: matches.get_one("evidence").cloned().unwrap_or_default(),
    }
}
