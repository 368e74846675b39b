use super::*;
use crate::Stream;

#[tokio::test]
async fn arguments_arrive_as_they_were_given() {
    let fixture = Fixture::new(Sandbox::Off).await;
    let arguments = [&HOSTILE[..], &["a\tb\nc", r#"\\"\"#]].concat();
    assert_eq!(fixture.received(&["puppet", "echo"], &arguments).await, arguments);
}

#[tokio::test]
async fn arguments_stay_text_through_a_batch_file() {
    let fixture = Fixture::new(Sandbox::Off).await;
    fs::write(fixture.spec.cwd.join("wrapper.cmd"), "@puppet echo %*\r\n").unwrap();
    assert_eq!(fixture.received(&["wrapper"], &HOSTILE).await, HOSTILE);
    let refusal = fixture.launch(&["wrapper", "a\r\necho injected"]).await.err().unwrap();
    assert_eq!(refusal.code(), ErrorCode::InvalidInput);
}

#[tokio::test]
async fn a_program_is_found_by_the_apps_own_path_and_pathext() {
    let mut fixture = Fixture::new(Sandbox::Off).await;
    fs::write(fixture.spec.cwd.join("puppet.bat"), "@echo batch\r\n").unwrap();
    fs::write(fixture.spec.cwd.join("app.py"), "").unwrap();
    fixture.spec.env.insert("pathext".into(), ".PY;.BAT;.EXE".into());
    assert_eq!(fixture.output(&["PUPPET"]).await, "batch");
    assert_eq!(fixture.output(&["./puppet.exe", "cwd"]).await, fixture.spec.cwd.to_str().unwrap());

    fixture.spec.env.insert("PATH".into(), String::new());
    for (name, said) in [
        ("puppet", r"write .\puppet"),
        (r".\app.py", "name its interpreter"),
        (r"bin\gone.exe", "does not exist"),
    ] {
        let error = fixture.launch(&[name]).await.err().unwrap();
        assert!(
            error.code() == ErrorCode::LaunchFailed && error.message().contains(said),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_variable_replaces_one_that_differs_only_in_case() {
    let mut fixture = Fixture::new(Sandbox::Off).await;
    let inherited = [("MODE", "old"), ("glass_token", "secret")];
    fixture.spec.inherited.extend(inherited.map(|(name, value)| (name.into(), value.into())));
    fixture.spec.env.insert("Mode".into(), "né".into());
    assert_eq!(fixture.output(&["puppet", "env", "mode"]).await, "Mode=né");
    assert_eq!(fixture.output(&["puppet", "env", "GLASS_TOKEN"]).await, "");
}

#[tokio::test]
async fn all_output_is_in_the_logs_once_the_exit_is_known() {
    let fixture = Fixture::new(Sandbox::Off).await;
    assert!(fixture.output(&["puppet", "flood", "20000"]).await.ends_with("\n19998\n19999"));
    assert_eq!(fixture.run(&["puppet", "fail", "3"]).await, (Exit::Code(3), "it broke".into()));
    assert_eq!(fixture.logs.last(0, 9, |stream, _| stream == Stream::Stderr).0.len(), 1);
}

#[tokio::test]
async fn a_crash_is_known_by_its_exception() {
    let fixture = Fixture::new(Sandbox::Off).await;
    assert_eq!(fixture.run(&["puppet", "crash"]).await.0, Exit::Signal("STATUS_ACCESS_VIOLATION"));
}

#[tokio::test]
async fn a_build_is_a_command_of_cmd() {
    let fixture = Fixture::new(Sandbox::Off).await;
    let build = |command| bounded(fixture.scope.build(command, &fixture.spec, &fixture.logs));
    build(r#"puppet echo "a b" > "out put.txt" && echo done"#).await.unwrap();
    assert_eq!(fs::read_to_string(fixture.spec.cwd.join("out put.txt")).unwrap(), "[\"a b\"]\n");
    let error = build("puppet fail 7").await.unwrap_err();
    assert_eq!((error.code(), error.exit()), (ErrorCode::BuildFailed, Some(Exit::Code(7))));
    assert_eq!(error.app_text(), ["it broke"]);
    assert_eq!(build("echo a\necho b").await.unwrap_err().code(), ErrorCode::InvalidInput);
}
