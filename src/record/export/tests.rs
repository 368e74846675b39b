use std::time::Duration;

use serde_json::json;

use super::*;
use crate::Selector;
use crate::record::script::Slot::One;
use crate::record::script::{Predicate, Secret};

#[cfg(unix)]
const HOSTILE: &str =
    "'\"\"\" \"# \\ \n\t\r\u{0}\u{85}\u{2028}\u{202e}\u{e0041} å😀 ${x} $(id) `id` %s {a}";

fn source(language: Language, lines: Vec<Line>) -> String {
    let launch = json!({ "run": ["app", "-v"], "cwd": "/app", "env": { "API_TOKEN": "abc123" } });
    write(language, Some("Sign in"), launch.as_object().unwrap(), lines, None).unwrap().source
}

fn selector(text: &str) -> Selector {
    text.parse().unwrap()
}

fn typing(text: &str) -> Vec<Line> {
    let secret = Some(Secret::password("text", Fingerprint::of("hunter2")));
    let password = Command { secret, ..Command::fill(None).on(selector("textbox")) };
    vec![Line::Command(Command::type_text(Some(text))), Line::Command(password)]
}

#[cfg(unix)]
fn output(program: &str, script: &str) -> String {
    let mut command = std::process::Command::new(program);
    let command = command.args(["-c", script]).envs([("API_TOKEN", "t"), ("GLASS_TOKEN", "g")]);
    let output = command.env("PASSWORD", "p\"'\\ \t$x").output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn python_and_the_shell_read_back_any_text_as_it_was() {
    let run = "import json; from unittest.mock import Mock; launch = Mock(); test_sign_in(launch)\n\
        print(json.dumps([launch().type_text.call_args[0][0], launch().locator().fill.call_args[0][0]]))";
    let said = output("/usr/bin/python3", &(source(Language::Pytest, typing(HOSTILE)) + run));
    assert_eq!(serde_json::from_str::<Value>(&said).unwrap(), json!([HOSTILE, "p\"'\\ \t$x"]));

    let said =
        output("sh", &format!("curl() {{ cat; }}\n{}", source(Language::Curl, typing(HOSTILE))));
    let bodies: Vec<Value> =
        serde_json::Deserializer::from_str(&said).into_iter().map(Result::unwrap).collect();
    assert_eq!(bodies[0]["env"], json!({ "API_TOKEN": "t" }));
    assert_eq!(json!([bodies[1]["text"], bodies[2]["text"]]), json!([HOSTILE, "p\"'\\ \t$x"]));
}

#[test]
fn typescript_mirrors_python_in_camel_case() {
    let mut lines = typing("a\u{2028}\"b\"");
    let unchecked = Assertion { is_negated: true, ..Predicate::Checked.of(selector("checkbox")) };
    let logged = Assertion::from(Predicate::LogMatches("(?i)\\d".into()))
        .with("timeout", Argument::Duration(Duration::from_secs(9)));
    lines.extend([unchecked, logged].map(Line::Assertion));
    let expected = r#"import { test } from "node:test";

import { expect, launch } from "glass-gui";

test("Sign in", async (t) => {
  const app = await launch(["app", "-v"], { env: { "API_TOKEN": process.env.API_TOKEN! } });
  t.after(() => app.close());

  await app.typeText('a\u2028"b"');
  await app.locator("textbox").fill(process.env.PASSWORD!);
  await expect(app.locator("checkbox")).not.toBeChecked();
  await expect(app).toHaveLog(new RegExp("\\d", "i"), { timeout: 9000 });
});
"#;
    assert_eq!(source(Language::Typescript, lines), expected);
}

#[test]
fn rust_literals_hold_any_text() {
    assert_eq!(literal::rust("a \"b\""), r##"r#"a "b""#"##);
    assert_eq!(literal::rust("\"#"), r##""\"#""##);
    assert_eq!(literal::rust("\"\n\u{202e}"), r#""\"\n\u{202e}""#);
}

#[test]
fn the_app_s_folder_is_found_from_the_test_s_if_they_are_near() {
    let root = tempfile::tempdir().unwrap();
    let way = |folder: &str, home: &str| {
        portable::relative(&root.path().join(folder), &root.path().join(home))
    };
    assert_eq!(way("a", "a").as_deref(), Some("."));
    assert_eq!(way("a/app", "a/tests/gui").as_deref(), Some("../../app"));
    assert_eq!(way("/usr", "a"), None);
}

#[test]
fn a_lint_s_rules_and_elements_are_spelt_as_each_language_takes_them() {
    let lint = Assertion::from(Predicate::Lint)
        .with("skip", Argument::Each(vec![Argument::choice("Rule", crate::Rule::TinyTarget)]))
        .with("ignore", Argument::Each(vec![Argument::Locator(selector("slider"))]));
    for (language, expected) in [
        (Language::Pytest, r#"(skip=["tiny_target"], ignore=[app.locator("slider")])"#),
        (Language::Typescript, r#"({ skip: ["tiny_target"], ignore: [app.locator("slider")] })"#),
        (Language::Rust, r#"().skip(glass::Rule::TinyTarget).ignore(&app.locator("slider"))"#),
        (Language::Flow, "{lint: true, skip: [tiny_target], ignore: [slider]}"),
    ] {
        let source = source(language, vec![Line::Assertion(lint.clone())]);
        assert!(source.contains(expected), "{source}");
    }
}

#[test]
fn a_file_that_is_gone_is_a_variable() {
    let files = ["/gone/a\nb", "/bin/sh"].map(|file| Argument::input_file(file.as_ref()));
    let upload = Command::new("web").on(selector("button")).file_method("upload", &[One("files")]);
    let web =
        |method, file| Command::new("web").with("path", file).file_method(method, &[One("path")]);
    let lines = Vec::from(
        [
            upload.with("files", Argument::List(files.into())),
            web("export_state", Argument::output_file("/gone/state".as_ref())),
            web("import_state", Argument::input_file("/gone/state".as_ref())),
            web("download", Argument::output_file("/bin/new".as_ref())),
        ]
        .map(Line::Command),
    );
    let expected = r#"
    # FILE is the path of "a\nb".
    app.web.upload([os.environ["FILE"], "/bin/sh"], element=app.locator("button"))
    # FILE_2 is the path of "state".
    app.web.export_state(os.environ["FILE_2"])
    app.web.import_state(os.environ["FILE_2"])
    app.web.download("/bin/new")
"#;
    let upload = r#"upload([process.env.FILE!, "/bin/sh"], { element: app.locator("button") })"#;
    for (language, expected) in [(Language::Pytest, expected), (Language::Typescript, upload)] {
        let source = source(language, lines.clone());
        assert!(source.contains(expected), "{source}");
    }
}

#[test]
fn an_export_replaces_only_an_export() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    save(&file, "first", &[]).unwrap();
    save(&file, "second", &[Fingerprint::of("first")]).unwrap();
    save(&file, "third", &[Fingerprint::of("first")]).unwrap_err();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "second");
}

#[test]
fn an_exit_is_spelt_as_each_language_takes_it() {
    let exits = [Predicate::ExitCode(3), Predicate::ExitSignal("SIGABRT".into())];
    let lines = Vec::from(exits.map(|exit| Line::Assertion(exit.into())));
    for (language, expected) in [
        (Language::Pytest, ["to_have_exited(3)", r#"to_have_exited(signal="SIGABRT")"#]),
        (Language::Typescript, ["toHaveExited(3)", r#"toHaveExited("SIGABRT")"#]),
        (Language::Rust, [".exit_code(3)", r#".exit_signal("SIGABRT")"#]),
        (Language::Flow, ["expect: {exit: 3}", "expect: {exit: SIGABRT}"]),
        (Language::Curl, [r#"{"expect": "exit", "code": 3}"#, r#""signal": "SIGABRT"}"#]),
    ] {
        let source = source(language, lines.clone());
        assert!(expected.iter().all(|part| source.contains(part)), "{source}");
    }
}
