use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixListener};

use super::*;
use crate::backend::{bus, x11};
use crate::{ErrorCode, Size};

/// Whether the app can connect to a Unix socket; `@` marks an abstract one.
async fn reaches(fixture: &Fixture, socket: &str) -> bool {
    let code = format!(
        "import socket; print(socket.socket(socket.AF_UNIX).connect_ex({socket:?}.replace('@', chr(0))))"
    );
    fixture.output(&[PYTHON, "-S", "-c", &code]).await == "0"
}

#[tokio::test]
async fn only_what_is_granted_shows_and_the_private_home_lasts() {
    for level in CONFINED {
        let mut fixture = Fixture::new(level).await;
        let secret = fixture.write("secret", "");
        fixture.write("docs/a", "read");
        let out = fixture.write("out/a", "");
        fixture.spec.readable.push("../docs".into());
        fixture.spec.writable.push(out.parent().unwrap().into());
        let script = "touch here ~/out/b ~/private /tmp/t $XDG_RUNTIME_DIR/r; cat ~/docs/a; echo
            for path in ~/docs/b /usr/b /b; do touch $path 2>/dev/null && echo wrote $path; done
            [ $(id -u) != 0 ] && grep CapEff /proc/self/status";
        assert_eq!(fixture.shell(script).await, "read\nCapEff:\t0000000000000000");
        assert_eq!(fixture.shell("ls -1 ~").await, "docs\nout\nprivate\nproject");
        assert!(fixture.spec.cwd.join("here").exists() && out.with_file_name("b").exists());
        assert!(secret.exists() && !secret.with_file_name("private").exists());

        for cwd in [fixture.home.path().to_owned(), "/".into()] {
            fixture.spec.cwd = cwd;
            fixture.spec.readable.clear();
            fixture.shell("! test -e ~/secret && ! test -w /").await;
        }
        fixture.spec.readable.push("/no/such".into());
        assert_eq!(fixture.launch(&["true"]).await.err().unwrap().code(), ErrorCode::InvalidInput);
    }
}

#[tokio::test]
async fn a_path_may_pass_through_a_hidden_folder_that_stays_empty() {
    let fixture = Fixture::new(Sandbox::Default).await;
    let secret = fixture.write("aside/deep/secret", "");
    fixture
        .write("app/main.py", "import os; print(os.listdir(os.path.expanduser('~/aside/deep')))");
    let script = secret.with_file_name("../../app/main.py");
    for _ in 0..2 {
        assert_eq!(fixture.output(&[PYTHON, text(&script)]).await, "[]");
    }
}

#[tokio::test]
async fn programs_under_home_find_what_they_need() {
    let mut fixture = Fixture::new(Sandbox::Default).await;
    let home = fixture.home.path().to_owned();
    fixture.spec.cwd = home.clone();
    fixture.write("secret.py", "");
    fixture.write("app/helper.py", "NAME = 'sibling'");
    fixture.write("app/main.py", "import helper; print(helper.NAME)");
    assert_eq!(fixture.output(&[PYTHON, "app/main.py"]).await, "sibling");

    fixture.write("near.py", "import os; SEEN = os.path.exists('sec' + 'ret.py')");
    fixture.write("top.py", "import near; print(near.SEEN)");
    assert_eq!(fixture.output(&[PYTHON, "top.py"]).await, "False");

    let version = fixture.write(".pyenv/versions/3/bin/snake", "#!/bin/sh\necho from pyenv");
    fixture.write(".pyenv/shims/snake", "#!/bin/sh\nexec $HOME/.pyenv/versions/3/bin/snake");
    let path = format!("{}/.pyenv/shims:/usr/bin:/bin", text(&home));
    fixture.spec.inherited.insert("PATH".into(), path.into());
    let script = fixture.write("tools/run", "#!/usr/bin/env snake\n");
    symlink(&script, home.join("link")).unwrap();
    for argv in [
        &["snake"][..],
        &["./link"],
        &["./link"],
        &["sh", "-c", "cd / && snake"],
        &[text(&version)],
    ] {
        assert_eq!(fixture.output(argv).await, "from pyenv");
    }

    let made = std::process::Command::new(PYTHON)
        .args(["-m", "venv", "--without-pip"])
        .arg(home.join("venv"))
        .status();
    assert!(made.unwrap().success());
    let lib = fs::read_dir(home.join("venv/lib")).unwrap().next().unwrap().unwrap().path();
    fs::write(lib.join("site-packages/editable.pth"), text(&home.join("app"))).unwrap();
    assert_eq!(fixture.output(&["venv/bin/python", "-c", "import main"]).await, "sibling");

    fixture.write("crate/target/debug/data", "built");
    fixture.write("crate/target/debug/examples/demo", "#!/bin/sh\ncat ${0%/*}/../data");
    assert_eq!(fixture.output(&["crate/target/debug/examples/demo"]).await, "built");
    fixture.write("notes/today", "an argument");
    assert_eq!(fixture.output(&["cat", "notes/today"]).await, "an argument");
}

#[tokio::test]
async fn sockets_and_other_sessions_are_out_of_reach_even_when_their_folder_shows() {
    let other = Scope::new().await.unwrap();
    let other_bus = bus::start(&other, "bus").await.unwrap().access.paths.remove(0);
    let elsewhere = tempfile::tempdir().unwrap();
    let agent = elsewhere.path().join("agent");
    let _agent = UnixListener::bind(&agent).unwrap();
    let name = SocketAddr::from_abstract_name(text(&agent)).unwrap();
    let _abstract = UnixListener::bind_addr(&name).unwrap();
    let network = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let dial = format!(
        "import socket; print(socket.socket().connect_ex(('127.0.0.1', {})))",
        network.local_addr().unwrap().port()
    );

    for level in LEVELS {
        let mut fixture = Fixture::new(level).await;
        let is_open = level == Sandbox::Off;
        let own = fixture.spec.cwd.join("own");
        let _own = UnixListener::bind(&own).unwrap();
        for readable in [vec![], vec![std::env::temp_dir(), other.runtime_dir()]] {
            fixture.spec.readable = readable;
            assert!(reaches(&fixture, text(&own)).await);
            assert_eq!(reaches(&fixture, text(&agent)).await, is_open, "{level}");
            assert_eq!(reaches(&fixture, text(&other_bus)).await, is_open, "{level}");
        }
        let has_network = level != Sandbox::Strict;
        assert_eq!(reaches(&fixture, &format!("@{}", text(&agent))).await, is_open, "{level}");
        assert_eq!(fixture.output(&[PYTHON, "-S", "-c", &dial]).await == "0", has_network);
    }
}

#[tokio::test]
async fn real_clients_reach_the_sessions_display_and_bus() {
    for level in LEVELS {
        let mut fixture = Fixture::new(level).await;
        let display =
            x11::start(&fixture.scope, Size::new(640, 480), Default::default()).await.unwrap();
        fixture.access = display.access.clone();
        fixture.access.extend(&bus::start(&fixture.scope, "bus").await.unwrap().access);
        fixture.output(&["xterm", "-e", "touch", "ran"]).await;
        assert!(fixture.spec.cwd.join("ran").exists());
        let (daemon, call) = ("org.freedesktop.DBus", "org.freedesktop.DBus.GetId");
        fixture
            .output(&["dbus-send", "--print-reply", &format!("--dest={daemon}"), "/", call])
            .await;
        fixture.output(&["gdbus", "call", "-e", "-d", daemon, "-o", "/", "-m", call]).await;
        // As zbus does it: the client names its user, and tries nothing else.
        let external = "import os, socket\n\
            bus = socket.socket(socket.AF_UNIX); bus.connect(os.environ['DBUS_SESSION_BUS_ADDRESS'][10:])\n\
            bus.send(b'\\0AUTH EXTERNAL %s\\r\\n' % str(os.getuid()).encode().hex().encode())\n\
            print(bus.recv(99).split()[0].decode())";
        assert_eq!(fixture.output(&[PYTHON, "-S", "-c", external]).await, "OK");
    }
}

#[tokio::test]
async fn a_display_that_also_listens_abstractly_is_reached() {
    let scope = Scope::new().await.unwrap();
    let args = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "64x64x24"];
    let mut server = scope.service(Tool::Xvfb, &args.map(Into::into), &[]).await.unwrap();
    let name = format!(":{}", server.first_line().await.unwrap());
    for level in CONFINED {
        let mut fixture = Fixture::new(level).await;
        fixture.access = x11::connect(&fixture.scope, &name).await.unwrap().access;
        let code = "import tkinter; print(tkinter.Tk().winfo_screenwidth())";
        assert_eq!(fixture.output(&[PYTHON, "-c", code]).await, "64");
    }
}

#[tokio::test]
async fn an_app_can_have_a_sandbox_of_its_own_but_not_the_kernels_settings() {
    for level in CONFINED {
        let fixture = Fixture::new(level).await;
        let nested = "bwrap --unshare-all --ro-bind / / --dev /dev";
        assert_eq!(fixture.shell(&format!("{nested} echo inside")).await, "inside");
        let is_writable = "test -w /proc/sys/kernel/core_pattern";
        fixture.shell(&format!("! {is_writable} && ! {nested} --proc /proc {is_writable}")).await;
        let (exit, _) = fixture.run(&["sh", "-c", &format!("{nested} --proc /proc true")]).await;
        assert_eq!(exit == Exit::Code(0), !is_root(), "only root may not mount a /proc");
    }
}
