use super::*;
use crate::{ErrorCode, Stream};

#[tokio::test]
async fn a_signal_is_told_from_a_code_and_the_shell_stays_quiet() {
    for level in LEVELS {
        let fixture = Fixture::new(level).await;
        for (code, exit) in [
            ("exit 0", Exit::Code(0)),
            ("exit 134", Exit::Code(134)),
            ("kill -ABRT $$", Exit::Signal("SIGABRT")),
            ("kill -TERM 0", Exit::Signal("SIGTERM")),
            ("kill -INT $$", Exit::Signal("SIGINT")),
        ] {
            let code = format!("printf last; {code}");
            assert_eq!(fixture.run(&["sh", "-c", &code]).await, (exit, "last".into()), "{level}");
        }
        assert_eq!(fs::read_dir(&fixture.spec.cwd).unwrap().count(), 0);
    }
}

#[tokio::test]
async fn what_a_launcher_leaves_running_is_still_the_app() {
    for level in LEVELS {
        let fixture = Fixture::new(level).await;
        let launcher = "setsid env -i sh -c 'echo up; exec sleep 600' & exit 3";
        let app = fixture.launch(&["sh", "-c", launcher]).await.unwrap();
        assert_eq!(bounded(app.exited()).await, Exit::Code(3));
        fixture.logged("up").await;
        let owned =
            procfs::descendants(std::process::id()).into_iter().filter(|&pid| app.owns(pid));
        assert_eq!(owned.count(), 1, "{level}");
        assert!(!app.is_gone());
        app.terminate();
        bounded(app.gone()).await;
        assert_eq!(app.exit(), Some(Exit::Code(3)));
    }
}

#[tokio::test]
async fn the_app_inherits_no_descriptor_and_no_signal_setting() {
    let leak = rustix::io::fcntl_dupfd_cloexec(fs::File::open("/").unwrap(), 20).unwrap();
    rustix::io::fcntl_setfd(&leak, rustix::io::FdFlags::empty()).unwrap();
    for level in LEVELS {
        let fixture = Fixture::new(level).await;
        assert_eq!(
            fixture.shell("ls -1 /proc/$$/fd; readlink /proc/$$/fd/0").await,
            "0\n1\n2\n/dev/null"
        );
        let masks = fixture.output(&["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]).await;
        assert_eq!(masks, "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000");
    }
}

#[tokio::test]
async fn output_arrives_without_a_flush_or_a_newline() {
    for level in LEVELS {
        let fixture = Fixture::new(level).await;
        let code = "import ctypes, os, time\nctypes.CDLL(None).puts(b'from C')\nos.write(2, b'Name?')\ntime.sleep(600)";
        let app = fixture.launch(&[PYTHON, "-E", "-c", code]).await.unwrap();
        fixture.logged("Name?").await;
        app.flush_output().await;
        let of = |wanted| fixture.logs.first(0, 9, |stream, _| stream == wanted).0.remove(0).text;
        assert_eq!([of(Stream::Stdout), of(Stream::Stderr)], ["from C", "Name?"]);
        app.kill().await;
        assert_eq!((app.exit(), app.is_gone()), (Some(Exit::Signal("SIGKILL")), true));
    }
}

#[tokio::test]
async fn a_flood_is_counted_to_its_last_line() {
    let fixture = Fixture::new(Sandbox::Default).await;
    let app = fixture
        .launch(&["sh", "-c", "yes $(printf %0999d 0) | head -n 20000; echo end"])
        .await
        .unwrap();
    bounded(app.exited()).await;
    let range = fixture.logs.range();
    assert!(range.start > 0 && range.end == 20_001, "{range:?}");
    assert_eq!(fixture.logs.last(0, 1, |_, _| true).0[0].text, "end");
}

#[tokio::test]
async fn a_program_that_cannot_run_is_refused_with_the_cause() {
    for level in LEVELS {
        let fixture = Fixture::new(level).await;
        fixture.write("project/data", "text");
        fixture.write("project/script", "#!/no/such/interpreter\n");
        for (program, cause) in [
            ("no-such-program", "on PATH"),
            ("localhost:3000", "http://localhost:3000"),
            ("./missing", "does not exist"),
            ("./data", "is not executable"),
            ("./script", "/no/such/interpreter"),
        ] {
            let error = fixture.launch(&[program]).await.err().unwrap();
            assert_eq!(error.code(), ErrorCode::LaunchFailed);
            assert!(error.message().contains(cause), "{error}");
        }
    }
}

#[tokio::test]
async fn the_desktop_and_secrets_are_not_inherited() {
    for level in LEVELS {
        let mut fixture = Fixture::new(level).await;
        let inherited = ["WAYLAND_DISPLAY", "GLASS_TOKEN", "MY_API_KEY", "PLAIN", "A", "B"];
        fixture.spec.inherited.extend(inherited.map(|name| (name.into(), "host".into())));
        fixture.access.env.extend(["A", "B"].map(|name| (name.into(), "access".into())));
        fixture
            .spec
            .env
            .extend(["B", "odd.name", "OWN_TOKEN"].map(|name| (name.into(), "own $x".into())));
        let env = fixture.output(&["env"]).await;
        let value =
            |name: &str| env.lines().find_map(|line| line.strip_prefix(&format!("{name}=")));
        assert_eq!([value("WAYLAND_DISPLAY"), value("GLASS_TOKEN")], [None, None]);
        assert_eq!(value("MY_API_KEY").is_some(), level == Sandbox::Off);
        assert_eq!(["PLAIN", "A", "LANG"].map(value), ["host", "access", "C.UTF-8"].map(Some));
        assert_eq!(["B", "odd.name", "OWN_TOKEN"].map(value), [Some("own $x"); 3]);
    }
}

#[tokio::test]
async fn a_build_runs_unconfined_and_fails_with_its_last_lines() {
    let mut fixture = Fixture::new(Sandbox::Strict).await;
    fixture.write("notes", "seen");
    fixture.spec.inherited.insert("GLASS_TOKEN".into(), "secret".into());
    fixture.scope.build("echo earlier", &fixture.spec, &fixture.logs).await.unwrap();
    let command = "cat ~/notes; echo $GLASS_TOKEN; echo broken >&2; sleep 600 & exit 2";
    let error =
        bounded(fixture.scope.build(command, &fixture.spec, &fixture.logs)).await.unwrap_err();
    assert_eq!((error.code(), error.exit()), (ErrorCode::BuildFailed, Some(Exit::Code(2))));
    assert_eq!(error.app_text(), ["seen", "broken"]);
}

#[tokio::test]
async fn every_level_has_a_private_home_unless_one_is_given() {
    for level in LEVELS {
        let mut fixture = Fixture::new(level).await;
        let settings = fixture.write(".config/app", "mine");
        fixture.spec.inherited.insert("XDG_CONFIG_HOME".into(), settings.parent().unwrap().into());
        let change =
            "mkdir -p ~/.config; cat ~/.config/app 2>&-; echo changed >$XDG_CONFIG_HOME/app";
        assert_eq!(fixture.shell(change).await, "");
        assert_eq!(fs::read_to_string(&settings).unwrap(), "mine");
        assert!(fixture.scope.private_home().join(".config/app").exists());

        let seeded = fixture.write("seeded/.config/app", "seeded\n");
        fixture.spec.home = Home::Folder(fixture.home.path().join("seeded"));
        assert_eq!(fixture.shell(change).await, "seeded");
        fixture.spec.home = Home::Folder(fixture.home.path().into());
        assert_eq!(fixture.shell(change).await, "mine");
        fixture.scope.close().await;
        for file in [seeded, settings] {
            assert_eq!(fs::read_to_string(file).unwrap(), "changed\n");
        }
    }
}

#[tokio::test]
async fn packages_in_the_callers_home_are_still_found() {
    for level in LEVELS {
        let mut fixture = Fixture::new(level).await;
        let version = "import sys; print('%d.%d' % sys.version_info[:2])";
        let version = fixture.output(&[PYTHON, "-c", version]).await;
        fixture
            .write(&format!(".local/lib/python{version}/site-packages/mine.py"), "print('found')");
        for home in [Home::Private, Home::Folder(fixture.spec.cwd.join("new"))] {
            fixture.spec.home = home;
            assert_eq!(fixture.output(&[PYTHON, "-c", "import mine"]).await, "found");
        }
    }
}
