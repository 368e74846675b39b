use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixListener};

use super::*;
use crate::backend::{bus, x11};
use crate::{ErrorCode, Size};

/// Whether the app can connect to a Unix socket; `@` marks an abstract one.
async fn reaches(rig: &Rig, socket: &str) -> bool {
    let code = format!(
        "import socket; print(socket.socket(socket.AF_UNIX).connect_ex({socket:?}.replace('@', chr(0))))"
    );
    rig.output(&[PYTHON, "-S", "-c", &code]).await == "0"
}

#[tokio::test]
async fn only_what_is_granted_shows_and_the_private_home_lasts() {
    for level in CONFINED {
        let mut rig = Rig::new(level).await;
        let secret = rig.write("secret", "");
        rig.write("docs/a", "read");
        let out = rig.write("out/a", "");
        rig.spec.readable.push("../docs".into());
        rig.spec.writable.push(out.parent().unwrap().into());
        let script = "touch here ~/out/b ~/private /tmp/t $XDG_RUNTIME_DIR/r; cat ~/docs/a; echo
            for path in ~/docs/b /usr/b /b; do touch $path 2>/dev/null && echo wrote $path; done
            [ $(id -u) != 0 ] && grep CapEff /proc/self/status";
        assert_eq!(rig.shell(script).await, "read\nCapEff:\t0000000000000000");
        assert_eq!(rig.shell("ls -1 ~").await, "docs\nout\nprivate\nproject");
        assert!(rig.spec.cwd.join("here").exists() && out.with_file_name("b").exists());
        assert!(secret.exists() && !secret.with_file_name("private").exists());

        for cwd in [rig.home.path().to_owned(), "/".into()] {
            rig.spec.cwd = cwd;
            rig.spec.readable.clear();
            rig.shell("! test -e ~/secret && ! test -w /").await;
        }
        rig.spec.readable.push("/no/such".into());
        assert_eq!(rig.launch(&["true"]).await.err().unwrap().code(), ErrorCode::InvalidInput);
    }
}

#[tokio::test]
async fn a_path_may_pass_through_a_hidden_folder_that_stays_empty() {
    let rig = Rig::new(Sandbox::Default).await;
    let secret = rig.write("aside/deep/secret", "");
    rig.write("app/main.py", "import os; print(os.listdir(os.path.expanduser('~/aside/deep')))");
    let script = secret.with_file_name("../../app/main.py");
    for _ in 0..2 {
        assert_eq!(rig.output(&[PYTHON, text(&script)]).await, "[]");
    }
}

#[tokio::test]
async fn programs_under_home_find_what_they_need() {
    let mut rig = Rig::new(Sandbox::Default).await;
    let home = rig.home.path().to_owned();
    rig.spec.cwd = home.clone();
    rig.write("secret.py", "");
    rig.write("app/helper.py", "NAME = 'sibling'");
    rig.write("app/main.py", "import helper; print(helper.NAME)");
    assert_eq!(rig.output(&[PYTHON, "app/main.py"]).await, "sibling");

    rig.write("near.py", "import os; SEEN = os.path.exists('sec' + 'ret.py')");
    rig.write("top.py", "import near; print(near.SEEN)");
    assert_eq!(rig.output(&[PYTHON, "top.py"]).await, "False");

    let version = rig.write(".pyenv/versions/3/bin/snake", "#!/bin/sh\necho from pyenv");
    rig.write(".pyenv/shims/snake", "#!/bin/sh\nexec $HOME/.pyenv/versions/3/bin/snake");
    let path = format!("{}/.pyenv/shims:/usr/bin:/bin", text(&home));
    rig.spec.inherited.insert("PATH".into(), path.into());
    let script = rig.write("tools/run", "#!/usr/bin/env snake\n");
    symlink(&script, home.join("link")).unwrap();
    for argv in [
        &["snake"][..],
        &["./link"],
        &["./link"],
        &["sh", "-c", "cd / && snake"],
        &[text(&version)],
    ] {
        assert_eq!(rig.output(argv).await, "from pyenv");
    }

    let made = std::process::Command::new(PYTHON)
        .args(["-m", "venv", "--without-pip"])
        .arg(home.join("venv"))
        .status();
    assert!(made.unwrap().success());
    let lib = fs::read_dir(home.join("venv/lib")).unwrap().next().unwrap().unwrap().path();
    fs::write(lib.join("site-packages/editable.pth"), text(&home.join("app"))).unwrap();
    assert_eq!(rig.output(&["venv/bin/python", "-c", "import main"]).await, "sibling");

    rig.write("crate/target/debug/data", "built");
    rig.write("crate/target/debug/examples/demo", "#!/bin/sh\ncat ${0%/*}/../data");
    assert_eq!(rig.output(&["crate/target/debug/examples/demo"]).await, "built");
    rig.write("notes/today", "an argument");
    assert_eq!(rig.output(&["cat", "notes/today"]).await, "an argument");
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
        let mut rig = Rig::new(level).await;
        let is_open = level == Sandbox::Off;
        let own = rig.spec.cwd.join("own");
        let _own = UnixListener::bind(&own).unwrap();
        for readable in [vec![], vec![std::env::temp_dir(), other.runtime_dir()]] {
            rig.spec.readable = readable;
            assert!(reaches(&rig, text(&own)).await);
            assert_eq!(reaches(&rig, text(&agent)).await, is_open, "{level}");
            assert_eq!(reaches(&rig, text(&other_bus)).await, is_open, "{level}");
        }
        let has_network = level != Sandbox::Strict;
        assert_eq!(reaches(&rig, &format!("@{}", text(&agent))).await, is_open, "{level}");
        assert_eq!(rig.output(&[PYTHON, "-S", "-c", &dial]).await == "0", has_network);
    }
}

#[tokio::test]
async fn real_clients_reach_the_sessions_display_and_bus() {
    for level in LEVELS {
        let mut rig = Rig::new(level).await;
        let display =
            x11::start(&rig.scope, Size::new(640, 480), Default::default()).await.unwrap();
        rig.access = display.access.clone();
        rig.access.extend(&bus::start(&rig.scope, "bus").await.unwrap().access);
        rig.output(&["xterm", "-e", "touch", "ran"]).await;
        assert!(rig.spec.cwd.join("ran").exists());
        let (daemon, call) = ("org.freedesktop.DBus", "org.freedesktop.DBus.GetId");
        rig.output(&["dbus-send", "--print-reply", &format!("--dest={daemon}"), "/", call]).await;
        rig.output(&["gdbus", "call", "-e", "-d", daemon, "-o", "/", "-m", call]).await;
        // As zbus does it: the client names its user, and tries nothing else.
        let external = "import os, socket\n\
            bus = socket.socket(socket.AF_UNIX); bus.connect(os.environ['DBUS_SESSION_BUS_ADDRESS'][10:])\n\
            bus.send(b'\\0AUTH EXTERNAL %s\\r\\n' % str(os.getuid()).encode().hex().encode())\n\
            print(bus.recv(99).split()[0].decode())";
        assert_eq!(rig.output(&[PYTHON, "-S", "-c", external]).await, "OK");
    }
}

#[tokio::test]
async fn a_display_that_also_listens_abstractly_is_reached() {
    let scope = Scope::new().await.unwrap();
    let args = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "64x64x24"];
    let mut server = scope.service(Tool::Xvfb, &args.map(Into::into), &[]).await.unwrap();
    let name = format!(":{}", server.first_line().await.unwrap());
    for level in CONFINED {
        let mut rig = Rig::new(level).await;
        rig.access = x11::connect(&rig.scope, &name).await.unwrap().access;
        let code = "import tkinter; print(tkinter.Tk().winfo_screenwidth())";
        assert_eq!(rig.output(&[PYTHON, "-c", code]).await, "64");
    }
}

#[tokio::test]
async fn an_app_can_have_a_sandbox_of_its_own_but_not_the_kernels_settings() {
    for level in CONFINED {
        let rig = Rig::new(level).await;
        let nested = "bwrap --unshare-all --ro-bind / / --dev /dev";
        assert_eq!(rig.shell(&format!("{nested} echo inside")).await, "inside");
        let is_writable = "test -w /proc/sys/kernel/core_pattern";
        rig.shell(&format!("! {is_writable} && ! {nested} --proc /proc {is_writable}")).await;
        let (exit, _) = rig.run(&["sh", "-c", &format!("{nested} --proc /proc true")]).await;
        assert_eq!(exit == Exit::Code(0), !is_root(), "only root may not mount a /proc");
    }
}
