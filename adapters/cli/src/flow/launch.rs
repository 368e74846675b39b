//! A flow's `launch`.

use glass::__private::check_arguments;
use glass::{ErrorCode, Launch, Tool};
use serde_json::{Value, json};

use super::arguments::{Reader, blame, is_switch};
use super::source::Checked;
use super::tree::{Content, Entry, Node};
use super::variables::Syntax;

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh"];
const WINDOWS_SHELLS: &[&str] = &["cmd", "powershell", "pwsh"];
const INTERPRETERS: &[&str] = &["python", "node", "perl", "ruby", "fish"];

pub fn read(start: &Entry, reader: &mut Reader<'_>) -> Checked<Launch> {
    let entries = match start.value.content {
        Content::Map(_) => start.value.fields("the launch")?,
        _ => vec![Entry { key: "run".to_owned(), ..start.clone() }],
    };
    let (run, others): (Vec<_>, Vec<_>) = entries.iter().cloned().partition(|it| it.key == "run");
    let mut arguments = reader.arguments(
        &others,
        |name| Tool::named("start").is_ok_and(|it| is_switch(it, name)),
        None,
    )?;
    if let Some(run) = run.first() {
        arguments.insert("run".to_owned(), command(&run.value, reader)?.into());
    }
    let has_cwd = arguments.get("cwd").is_some_and(|cwd| !cwd.is_null());
    let refuse = |error| blame(&error, &entries, start.place);
    let mut launch = Launch::from_json(arguments.into()).map_err(refuse)?;
    if !has_cwd {
        launch = launch.cwd(reader.folder);
    }
    for (name, value) in &reader.variables.exported {
        launch = launch.env(name, value);
    }
    // What this machine lacks or forbids is no fault of the file.
    match launch.clone().prepare() {
        Err(error) if error.code() == ErrorCode::InvalidInput => Err(refuse(error)),
        _ => Ok(launch),
    }
}

/// The words of `run`. One text is split before variables are put in, so none adds a word.
fn command(run: &Node, reader: &mut Reader<'_>) -> Checked<Vec<String>> {
    let words = match (&run.content, run.text()) {
        (Content::List(words), _) => words.clone(),
        (_, Some(line)) if reader.folder.join(line).is_file() => vec![run.clone()],
        (_, Some(line)) => {
            let split = Tool::named("start")
                .and_then(|start| check_arguments(start, json!({ "run": line })));
            let split = split.map_err(|error| run.place.fault(error.message()))?;
            let words = split.get("run").and_then(Value::as_array).into_iter().flatten();
            let node = |text: &str| Node {
                place: run.place,
                content: Content::Text { text: text.into(), is_quoted: true },
            };
            words.filter_map(Value::as_str).map(node).collect()
        }
        _ => return Err(run.place.fault("expected the program and its arguments")),
    };
    let mut done: Vec<String> = Vec::new();
    let (mut has_shell, mut has_interpreter) = (false, false);
    // After `cmd /c`, all the words are one script.
    let (mut has_windows_shell, mut is_script) = (false, false);
    for word in &words {
        let program = done.last().and_then(|last| last.rsplit(['/', '\\']).next());
        let program = program.unwrap_or_default().to_ascii_lowercase();
        let program = program.trim_end_matches(".exe");
        has_shell |= SHELLS.contains(&program);
        has_windows_shell |= WINDOWS_SHELLS.contains(&program);
        is_script |= has_windows_shell && ["c", "k", "-c", "-command"].contains(&program);
        has_interpreter |= INTERPRETERS.iter().any(|name| program.starts_with(name));
        let flag = done
            .last()
            .and_then(|last| last.strip_prefix('-'))
            .filter(|flag| !flag.starts_with('-'));
        let syntax = match flag {
            _ if is_script => Syntax::Code,
            Some(flag) if flag.contains('c') && has_shell => Syntax::Shell,
            Some("c" | "e") if has_interpreter => Syntax::Code,
            _ => Syntax::Plain,
        };
        done.push(reader.text(word, syntax)?);
    }
    Ok(done)
}
