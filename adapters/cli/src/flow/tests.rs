use super::variables::{Syntax, Variables};
use super::*;
use crate::fuzz::Fuzz;

const SAMPLE: &[u8] = include_bytes!("../../tests/flows/version1.yaml");

fn read(bytes: &[u8]) -> Result<Flow, String> {
    let source = Source::decode(Path::new("/f.yaml"), bytes);
    let flow = source.and_then(|source| compile::flow(source, &[]));
    flow.map_err(|refusal| report::refusal_text(&refusal))
}

/// Each step's calls, without the arguments that all have.
fn calls(bytes: &[u8]) -> Vec<Value> {
    let steps = read(bytes).unwrap_or_else(|message| panic!("{message}")).steps;
    let calls = steps.into_iter().flat_map(|step| match step.action {
        Action::Call(name, arguments) => vec![(name, arguments)],
        Action::Expect(claims) | Action::Condition(claims) => claims,
        Action::Launch | Action::Pause | Action::End => Vec::new(),
    });
    let brief = |(name, mut arguments): (&str, Value)| {
        arguments.as_object_mut().unwrap().retain(|name, value| name != "return" && value != "900");
        json!({ name: arguments })
    };
    calls.map(brief).collect()
}

#[test]
fn version_1_stays_readable() {
    let (save, folder) = (r#"button "Save""#, std::path::absolute("/").unwrap());
    let expected = [
        json!({"click_element": {"target": save}}),
        json!({"click": {"x": "120", "y": "40"}}),
        json!({"click_element": {"target": save, "count": "2"}}),
        json!({"set_value": {"target": "#3", "text": "007"}}),
        json!({"set_value": {"target": "textbox", "text": "1.10"}}),
        json!({"set_value": {"target": r#"textbox [label="Åsa"]"#, "text": "no"}}),
        json!({"type": {"text": "0x10"}}),
        json!({"type": {"text": "null"}}),
        json!({"key": {"chord": "ctrl+s"}}),
        json!({"act": {"target": "checkbox", "op": "check"}}),
        json!({"act": {"value": "File > Open", "op": "menu"}}),
        json!({"wait_for_element": {"target": "dialog", "condition": "disappears"}}),
        json!({"screenshot": {"path": folder.join("out/end.png")}}),
        json!({"restart": {}}),
        json!({"visible": {"target": r#"text "Hello, Åsa""#}}),
        json!({"enabled": {"target": save, "not": true, "timeout_ms": "5"}}),
        json!({"log": {"expected": "saved", "stream": "stdout"}}),
        json!({"to_match_screenshot": {"name": "end", "folder": folder.join("snapshots").join("f")}}),
        json!({"exit": {"code": "3"}}),
    ];
    assert_eq!(calls(SAMPLE), expected);
    let launch = format!("{:?}", read(SAMPLE).unwrap().launch);
    assert!(launch.contains(r#"["app", "--name", "Åsa"]"#), "{launch}");
    assert!(launch.contains(r#""Mixed_Case": "007""#), "{launch}");
}

/// The other steps are commands, which have a snapshot of their own.
#[test]
fn the_keys_are_as_their_snapshot() {
    let claims = expectation::CLAIMS.iter().map(|(key, name, _)| format!("expect {key}, {name}\n"));
    let blocks =
        blocks::BLOCKS.iter().map(|(key, others)| format!("{key}: {}\n", others.join(", ")));
    let keys: String =
        compile::KEYS.iter().map(|key| format!("{key}\n")).chain(claims).chain(blocks).collect();
    crate::snapshot::assert_stored("tests/flows/keys.txt", &keys);
}

#[test]
fn a_flow_reaches_android_and_its_gestures() {
    let flow = "version: 1\nlaunch: [com.example/.Main, --es, user, Ada]\nsteps:
      - gesture:
          pointers: [&finger {from: {x: 1, y: 2}, to: {x: 3, y: 4}}, *finger]";
    let finger = json!({"from": {"x": "1", "y": "2"}, "to": {"x": "3", "y": "4"}});
    assert_eq!(calls(flow.as_bytes()), [json!({"gesture": {"pointers": [finger, finger]}})]);
    let session = read(flow.as_bytes()).unwrap().launch.prepare().unwrap();
    assert_eq!(session.backend(), glass::Backend::Android);
}

#[test]
fn a_flow_is_the_same_however_it_was_saved() {
    assert_eq!(calls(include_bytes!("../../tests/flows/notepad.yaml")), calls(SAMPLE));
    assert_eq!(calls(include_bytes!("../../tests/flows/retyped.yaml")), calls(SAMPLE));
    let json = "{\n\t\"launch\":\"app\",\n\t\"steps\":[\n\t\t{\"type\":{\"target\":null,\
        \"text\":\"\\ud83d\\ude42\\/\\\\ud83d\"}}],\"version\":1.0}";
    assert_eq!(calls(json.as_bytes()), [json!({"type": {"target": null, "text": "🙂/\\ud83d"}})]);
}

#[test]
fn a_fault_has_its_place_and_its_cause() {
    let mut wrong = Vec::new();
    for (step, place, cause) in [
        ("  - clik: button", "4:5", r#"did you mean "click""#),
        ("  - click: button [chekced]", "4:20", "`checked`"),
        ("  - click: \"Save\"", "4:13", "outer quotes"),
        ("  - click: #12", "4:5", "comment"),
        ("  - type: “Ada”", "4:11", "curly"),
        ("  - type: Issue #12", "4:16", "comment"),
        ("  - type: !important", "4:", "quotes"),
        ("  - key: ctrl+nokey", "4:10", "nokey"),
        ("  - key:Return", "4:5", "a colon and a space"),
        ("  - click: {target: button, cuont: 2}", "4:29", r#"did you mean "count""#),
        ("  - click: {target: button, count: two}", "4:36", "whole number"),
        ("  - fill: {target: textbox, text: Hello, world}", "4:42", "comma"),
        ("  - fill: {target: textbox [nth=0], text: a}", "4:", "single quotes"),
        ("  - type: a\n    Type: b", "5:5", "twice"),
        ("  - type: a\n    key: b", "5:5", "begin it with"),
        ("  - type: ${nobody}", "4:11", "--var nobody="),
        ("  - expect: {target: button, visble: true}", "4:30", r#"did you mean "visible""#),
        ("  - expect: {visible: true}", "4:23", "target"),
        ("  - expect: {log_matches: (}", "4:27", "unclosed"),
        ("  - wait: 500", "4:11", "never for a fixed time"),
        ("  - wait: 1.5 s", "4:11", "never for a fixed time"),
        ("  - sleep: 500", "4:5", "never for a fixed time"),
        ("  - pause: 500", "4:5", "never for a fixed time"),
        ("  - if: button", "4:5", "under then"),
        ("  - {if: button, then: [restart], els: [stop]}", "4:35", r#"did you mean "else""#),
        ("  - {if: {screenshot: a}, then: [restart]}", "4:6", "cannot be a baseline"),
        ("  - {for_each: [], steps: [restart]}", "4:16", "no row"),
        ("  - {for_each: [a, nokey], steps: [key: '${item}']}", "4:41", "row 2: "),
        ("  - {for_each: [a], steps: [restart]}\n  - type: ${item}", "5:11", "no variable"),
        ("  - flow: nowhere.yaml", "4:11", "cannot read"),
        ("  - expect: {target: listitem, texts: One}", "4:39", "a list of texts"),
        ("  - click: css=a[", "4:16", "not valid CSS"),
        ("  - expect: css=a:visible", "4:17", "browsers have no :visible"),
        ("  - move: {x: 1, y: 2, button: left}", "4:24", "use click, or drag"),
        ("  - diff: before", "4:5", "check nothing"),
        ("\t- key: a", "4:", "tabs"),
        ("\u{a0}\u{a0}- key: a", "4:", "non-breaking"),
        ("  – key: a", "4:", "plain -"),
        ("  - key: a\n---\nversion: 1", "6:1", "second document"),
    ] {
        let flow = format!("version: 1\nlaunch: app\nsteps:\n{step}\n");
        let message = read(flow.as_bytes()).err().unwrap_or_default();
        if !message.starts_with(&format!("/f.yaml:{place}")) || !message.contains(cause) {
            wrong.push(format!("{step}\n{message}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));

    let message = read(b"version: 1\nlaunch: app\nsteps:\n  - clik: x").err().unwrap();
    assert!(message.ends_with("\n  4 |   - clik: x\n    |     ^"), "{message}");
}

/// The titles and texts of the steps of `main.yaml` among these files.
fn read_files(files: &[(&str, &[u8])]) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let flow = Source::read(&folder.path().join("main.yaml")).and_then(|it| compile::flow(it, &[]));
    let steps = flow.map_err(|refusal| report::refusal_text(&refusal))?.steps;
    let typed = |step: &FlowStep| match &step.action {
        Action::Call(_, arguments) => {
            Some(format!("{} = {}", step.title, arguments["text"].as_str()?))
        }
        _ => None,
    };
    Ok(steps.iter().filter_map(typed).collect())
}

#[test]
fn a_sub_flow_has_its_own_variables() {
    let greet = b"version: 1\nvars: {who: , word: Hi}\nsteps:\n- type: ${word} ${who}";
    let with = |steps: &str| {
        let main = format!("version: 1\nvars: {{word: Mine}}\nlaunch: app\nsteps:\n{steps}");
        read_files(&[("main.yaml", main.as_bytes()), ("greet.yaml", greet)])
    };
    let typed = with("- {flow: greet.yaml, with: {who: '${word}'}}\n- type: ${word}").unwrap();
    assert_eq!(typed, ["greet: type ${word} ${who} = Hi Mine", "type ${word} = Mine"]);
    assert!(with("- flow: greet.yaml").unwrap_err().contains("needs who"));
    assert!(with("- {flow: greet.yaml, with: {whoo: a}}").unwrap_err().contains("did you mean"));
    assert!(with("- flow: main.yaml").unwrap_err().contains("uses itself"));
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let with = |name: &str, data: &[u8]| {
        let steps = format!("[{{for_each: {name}, steps: [type: '${{First_name}}/${{n}}']}}]");
        let main = format!("version: 1\nlaunch: app\nsteps: {steps}");
        let titles = read_files(&[("main.yaml", main.as_bytes()), (name, data)])?;
        Ok::<_, String>(
            titles.iter().map(|it| it.split_once(" = ").unwrap().1.to_owned()).collect::<Vec<_>>(),
        )
    };
    let tabs = "\u{feff}First name\tn\r\nÅsa, ${x}\t007\r\nBo\t\r\n";
    let utf16: Vec<_> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, data) in [
        ("a.csv", "First name,n\n\"Åsa, ${x}\",007\nBo,".as_bytes()),
        ("a.CSV", "\u{feff}First name; n;\r\nÅsa, ${x};007;\r\nBo;;\r\n;;\r\n\r\n".as_bytes()),
        ("a.txt", &utf16),
        (
            "a.json",
            r#"[{"First name": "Åsa, ${x}", "n": "007"}, {"First name": "Bo", "n": null}]"#
                .as_bytes(),
        ),
    ] {
        assert_eq!(with(name, data).unwrap(), ["Åsa, ${x}/007", "Bo/"], "{name}");
    }
    assert!(
        with("a.csv", b"First name,n\n\xc5sa,1")
            .unwrap_err()
            .contains("a.csv:2:1: this is not UTF-8")
    );
    assert!(
        with("a.csv", b"First name,n\nA,1,2")
            .unwrap_err()
            .contains("a.csv:2:1: this row has 3 cells")
    );
}

#[test]
fn loops_in_loops_end_at_the_limit() {
    let nest =
        |inner: String, _| format!("{{for_each: [{}], steps: [{inner}]}}", "a, ".repeat(100));
    let flow =
        format!("version: 1\nlaunch: app\nsteps: [{}]", (0..6).fold("pause".to_owned(), nest));
    assert!(read(flow.as_bytes()).err().unwrap().contains("100,000 steps"));
}

#[test]
fn a_file_that_is_no_flow_says_why() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let bomb = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    for (file, cause) in [
        (&b"launch: app\nsteps: [restart]"[..], "has no version"),
        (b"version: 1\nlaunch: FOO=1 xterm\nsteps: [restart]", "set FOO with env"),
        (b"version: 2\nnovelty: 1", "update glass"),
        (b"version: 1\nlaunch: app\nsteps: []", "1 to 10,000 steps"),
        (b"version: 1\nlaunch: app\nstep: []", r#"did you mean "steps""#),
        (b"version: 1\nname: \xc5sa", "2:7: this is not UTF-8"),
        ("version:\u{a0}1\nlaunch: app".as_bytes(), "1:9: this is a non-breaking"),
        (b"```yaml\nversion: 1\n```", "code fence"),
        (b"// mine\n{\"version\": 1}", "JSON has none"),
        (b"# nothing", "holds no flow"),
        (bomb.as_bytes(), "16 MiB"),
        ("- ".repeat(5000).as_bytes(), "32 levels"),
    ] {
        let message = read(file).err().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_is_utf8_or_utf16_with_or_without_a_byte_order_mark() {
    let decode = |bytes: &[u8]| Source::decode(Path::new("f"), bytes).ok().map(|it| it.text);
    let plain = "name: Åsa 😀";
    for text in [plain.to_owned(), format!("\u{feff}{plain}")] {
        assert_eq!(decode(text.as_bytes()).unwrap(), plain);
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
            assert_eq!(decode(&bytes).unwrap(), plain);
            assert_eq!(decode(&bytes[..bytes.len() - 1]), None);
        }
    }
}

#[test]
fn a_fault_does_not_repeat_a_long_value() {
    let flow = format!("version: 1\nlaunch: app\nsteps: [screenshot: {}]", "é".repeat(50_000));
    let message = read(flow.as_bytes()).err().unwrap();
    assert!(message.len() < 1500 && message.contains(".png"), "{message:.2000}");
}

#[test]
fn variables_cannot_fill_the_memory() {
    let doubled = (1..12).map(|n| format!("  v{n}: ${{v{0}}}${{v{0}}}\n", n - 1));
    let copied = (0..20).map(|n| format!("  w{n}: ${{v11}}\n"));
    let variables: String = doubled.chain(copied).collect();
    let first = "x".repeat(1000);
    let flow =
        format!("version: 1\nlaunch: app\nsteps: [restart]\nvars:\n  v0: {first}\n{variables}");
    let message = read(flow.as_bytes()).err().unwrap();
    assert!(message.contains("with its variables, the flow is over the limit of 16 MiB"));
}

/// Either would take minutes if each part had those before it read again.
#[test]
fn a_long_command_is_read_once() {
    let launches = [
        format!("{{run: app, build: '{}'}}", "${v}".repeat(60_000)),
        format!("app{}", " -c".repeat(60_000)),
    ];
    for launch in launches {
        let flow = format!("version: 1\nvars: {{v: a}}\nlaunch: {launch}\nsteps: [restart]");
        assert_eq!(read(flow.as_bytes()).err(), None);
    }
}

#[test]
fn a_value_stays_one_value() {
    let value = r#"a" >> b' $(c) {d}/\"#;
    let mut variables = Variables::default();
    variables.values.insert("v".into(), Some(value.into()));
    let mut expand = |text, syntax| variables.expand(text, syntax);

    let whole = format!("button {value:?}").replace("\\'", "'");
    for selector in [r#"button "${v}""#, "button '${v}'"] {
        let selector = expand(selector, Syntax::Selector).unwrap();
        assert_eq!(selector.parse::<glass::Selector>().unwrap().to_string(), whole);
    }
    let regex = expand("text /^${v}$/", Syntax::Selector).unwrap();
    assert!(regex.parse::<glass::Selector>().is_ok() && !regex.contains(">>"), "{regex}");
    assert!(expand("button ${v}", Syntax::Selector).is_err());
    assert!(expand("print(${v})", Syntax::Code).is_err());
    let script = expand("f(${v}, 'x${v}')", Syntax::JavaScript).unwrap();
    assert!(script.starts_with(r#"f("a\u{22}"#) && script.contains(r"'xa\u{22}"), "{script}");
    assert_eq!(script.matches(['"', '\'', '(']).count(), 5, "{script}");
    assert_eq!(expand("$${v} $5", Syntax::Plain).unwrap(), "${v} $5");
    assert!(expand("{TAB}${v}", Syntax::Keys).unwrap().contains("{{}d{}}"));
    assert!(expand("make ${v}", Syntax::Cmd).unwrap_err().contains("double quote"));
}

#[test]
fn a_script_for_a_windows_shell_takes_no_variable() {
    for shell in [r"'C:\Windows\CMD.exe', /C", "pwsh, -NoProfile, -Command"] {
        let launch = format!("{{run: [{shell}, echo, 'a${{v}}']}}");
        let flow = format!("version: 1\nvars: {{v: a}}\nlaunch: {launch}\nsteps: [restart]");
        assert!(read(flow.as_bytes()).err().unwrap().contains("part of a program"), "{shell}");
    }
}

#[cfg(windows)]
#[test]
fn cmd_reads_a_value_as_text() {
    use std::os::windows::process::CommandExt;

    let value = r"a & b' > c\d ^ |";
    let mut variables = Variables::default();
    variables.values.extend([("v".into(), Some(value.into())), ("none".into(), Some("".into()))]);
    let script = variables.expand(r#"echo ${v} "it's\" "${v}" ${none}"#, Syntax::Cmd).unwrap();
    let mut shell = std::process::Command::new("cmd");
    shell.raw_arg(format!(r#"/d /s /c "{script}""#)).envs(&variables.exported);
    let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    assert_eq!(printed.trim_end(), format!(r#""{value}" "it's\" "{value}" """#));
}

#[cfg(unix)]
#[test]
fn a_shell_reads_a_value_as_text() {
    let value = r#"a" >> b' $(c) {d}/\"#;
    let mut variables = Variables::default();
    variables.values.insert("v".into(), Some(value.into()));
    let mut expand = |text, syntax| variables.expand(text, syntax);
    let script = expand(r#"printf '%s\n' ${v} "${v}" '${v}'"#, Syntax::Shell).unwrap();
    let mut shell = std::process::Command::new("sh");
    let printed = shell.args(["-c", &script]).envs(&variables.exported).output().unwrap().stdout;
    assert_eq!(String::from_utf8(printed).unwrap(), format!("{value}\n").repeat(3));
}

#[test]
fn fuzzed_flows_are_read_or_refused_in_plain_text() {
    let json = r#"{"version": 1, "vars": {"a": "\ud83d\ude42"}, "launch": {"run": ["sh", "-c", "b ${a}"],
        "size": "640x480"}, "steps": [{"key": "{TAB 2}${a}"}, {"expect": {"outline": "window\n button"}}]}"#;
    let notepad = include_bytes!("../../tests/flows/notepad.yaml");
    let retyped = include_bytes!("../../tests/flows/retyped.yaml");
    Fuzz::of([SAMPLE, json.as_bytes(), notepad, retyped]).bytes(|file| {
        let Err(message) = read(file) else { return true };
        assert!(message.starts_with("/f.yaml") && message.len() < 40_000, "{message:.200}");
        assert!(!message.contains(|c: char| c.is_control() && !"\n\t".contains(c)), "{message:?}");
        false
    });
}

#[test]
fn fuzzed_values_stay_inside_their_quotes() {
    Fuzz::of([r#"a" >> b' $(c) {d}/\"#, "1 [nth=0])];"]).cases(200).text(|value| {
        let mut variables = Variables::default();
        variables.values.insert("v".into(), Some(value.into()));
        let selector = variables.expand("button '${v}' [nth=1]", Syntax::Selector).unwrap();
        let spelt: String = value.chars().flat_map(char::escape_unicode).collect();
        let Ok(wanted) = format!("button '{spelt}' [nth=1]").parse::<glass::Selector>() else {
            return false;
        };
        assert_eq!(selector.parse::<glass::Selector>().unwrap(), wanted);
        true
    });
}
