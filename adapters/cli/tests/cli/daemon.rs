//! The daemon's life, and who can reach it.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use crate::support::{APP, GLASS, Ran, User, children, eventually, is_alive, signal};

#[test]
fn it_holds_nothing_of_its_caller() {
    let user = User::new();
    let script = format!("reply=$(glass start {APP} 7>&1 2>&1); echo $reply");
    assert!(user.shell(&script).ok().contains("session=default"));
    let daemon = user.daemon();
    assert_eq!(fs::read_link(format!("/proc/{daemon}/cwd")).unwrap().as_os_str(), "/");
    // SAFETY: the call takes a number.
    assert_eq!(unsafe { libc::getsid(daemon) }, daemon);
    assert_eq!(user.socket().metadata().unwrap().mode() & 0o777, 0o600);
    assert_eq!(user.daemon_folder().metadata().unwrap().mode() & 0o777, 0o700);
}

#[test]
fn first_commands_that_race_share_one_daemon() {
    let user = User::new();
    let start = |n| user.command(&format!("-s s{n} start ./missing")).stderr(Stdio::null()).spawn();
    let clients: Vec<_> = (0..6).map(|n| start(n).unwrap()).collect();
    for mut client in clients {
        assert_eq!(client.wait().unwrap().code(), Some(1));
    }
    assert_eq!(user.ok("sessions").lines().count(), 6);
}

#[test]
fn each_start_brings_its_own_folder_and_variables() {
    let user = User::new();
    let start = |flags: &str, variables: &[(&str, &str)]| {
        Ran::of(user.command(&format!("start {flags} {APP}")).envs(variables.iter().copied()))
    };
    let first = [("MARK", "first"), ("GLASS_SANDBOX_FLOOR", "default"), ("GLASS_SH", "no-sh")];
    start("", &first).fails(1, &format!("{}/no-sh", user.folder.display()));
    start("--sandbox off", &[("GLASS_SANDBOX_FLOOR", "off")]).fails(1, "denied");
    start("--sandbox default", &[("GLASS_SANDBOX_FLOOR", "strict")]).fails(1, "denied");
    start("", &[("GLASS_BACKEND", "nonesuch")]).fails(1, "nonesuch");
    start("", &[("GLASS_BWRAP", "/no/bwrap")]).fails(1, "/no/bwrap");

    let second = "mkdir sub; cd sub; cp ../app.py .; export GLASS_AUDIT_LOG=audit.jsonl";
    user.shell(&format!("{second}; GLASS_AUDIT_CONTENT=full glass start {APP}")).ok();
    user.logged(&format!("cwd {}/sub", user.folder.display()));
    user.logged("mark None");
    user.ok("type 'longer than a prefix'");
    let audit = fs::read_to_string(user.folder.join("sub/audit.jsonl")).unwrap();
    assert!(audit.contains("longer than a prefix"), "{audit}");
    start("", &[("MARK", "third")]).ok();
    user.logged("mark third");
}

#[test]
fn no_sandboxed_app_reaches_the_socket() {
    let user = User::new();
    let (socket, folder, base) = (user.socket(), user.daemon_folder(), user.base());
    let (socket, folder, base) = (socket.display(), folder.display(), base.display());
    let app = user.folder.join("app.py");
    let verdict = |flags: &str| {
        user.ok(&format!("start {flags} -- /usr/bin/python3 {} {socket}", app.display()));
        user.ok("wait-for-log socket --cursor 0 --timeout-ms 30000")
    };
    assert!(verdict("--sandbox off").contains("socket reached"));
    for flags in [
        "--cwd /tmp".to_owned(),
        format!("--readable /tmp --writable {base}"),
        format!("--writable {folder} --readable {socket}"),
    ] {
        assert!(verdict(&format!("--sandbox default {flags}")).contains("out of reach"), "{flags}");
    }
}

#[test]
fn a_folder_that_others_can_write_to_is_refused() {
    let user = User::new();
    fs::create_dir(user.daemon_folder()).unwrap();
    fs::set_permissions(user.daemon_folder(), Permissions::from_mode(0o777)).unwrap();
    user.run("start app").fails(1, "not a private folder");
    fs::remove_dir(user.daemon_folder()).unwrap();
    std::os::unix::fs::symlink(&user.folder, user.daemon_folder()).unwrap();
    user.run("start app").fails(1, "not a private folder");
    assert!(!user.socket().exists());
}

#[test]
fn it_exits_when_idle_but_not_before() {
    let user = User::new();
    Ran::of(user.command(&format!("start {APP}")).env("GLASS_DAEMON_IDLE_MS", "0")).ok();
    let daemon = user.daemon();
    // Binding again takes the same look around that would find it idle.
    fs::remove_dir_all(user.daemon_folder()).unwrap();
    eventually("it listens again", || user.ok("sessions").contains("running"));
    user.ok("stop");
    eventually("it exits", || !is_alive(daemon));
    assert!(!user.daemon_folder().exists());
}

#[test]
fn a_signal_leaves_nothing_behind() {
    let user = User::new();
    for ending in [libc::SIGKILL, libc::SIGTERM] {
        user.start("");
        let daemon = user.daemon();
        let processes = children(daemon);
        assert!(!processes.is_empty());
        signal(daemon, ending);
        eventually("all have ended", || !processes.iter().chain([&daemon]).any(|&it| is_alive(it)));
        assert_eq!(user.daemon_folder().exists(), ending == libc::SIGKILL);
    }
}

#[test]
fn a_frozen_daemon_is_reported_and_can_be_ended() {
    let user = User::new();
    user.run("start ./missing").fails(1, "launch_failed");
    let daemon = user.daemon();
    signal(daemon, libc::SIGSTOP);
    user.run("sessions").fails(1, "glass shutdown");
    assert!(user.ok("shutdown").contains("killed"));
    eventually("it is gone", || !is_alive(daemon));
    assert!(!user.daemon_folder().exists());
}

#[test]
fn another_build_replaces_it_only_when_no_app_runs() {
    let user = User::new();
    let other = user.base().join("other");
    Ran::of(user.program("cp", GLASS).arg(&other)).ok();
    user.start("-s old");
    let old = user.daemon();
    Ran::of(&mut user.program(&other, "start ./missing")).fails(1, "another build");
    assert!(Ran::of(&mut user.program(&other, "sessions")).ok().contains("running"));
    assert_eq!(user.daemon(), old);
    user.ok("-s old stop");
    Ran::of(&mut user.program(&other, "start ./missing")).fails(1, "launch_failed");
    assert_ne!(user.daemon(), old);
}

#[test]
fn a_daemon_of_another_protocol_is_sent_nothing() {
    let user = User::new();
    fs::create_dir(user.daemon_folder()).unwrap();
    fs::set_permissions(user.daemon_folder(), Permissions::from_mode(0o700)).unwrap();
    let listener = UnixListener::bind(user.socket()).unwrap();
    let future = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(b"{\"protocol\":99,\"build\":\"9.0\",\"running\":1}\n").unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap()
    });
    user.run("stop").fails(1, "(9.0), with 1 running");
    assert_eq!(future.join().unwrap(), 0);
}

#[test]
fn a_shared_display_is_entered_with_the_callers_cookie() {
    let user = User::new();
    let report = r#"echo "$DISPLAY $XAUTHORITY"; exec /usr/bin/python3 app.py"#;
    user.ok(&format!("start -s owner --backend x11 --sandbox off -- sh -c '{report}'"));
    let log = user.ok("logs --stream stdout");
    let (display, authority) = log.lines().next().unwrap().split_once(' ').unwrap();
    let start = |authority| {
        let mut command = user.command(&format!("start -s guest --backend x11 {APP}"));
        Ran::of(command.env("GLASS_DISPLAY", display).env("XAUTHORITY", authority))
    };
    start("/dev/null").fails(1, "refused");
    start(authority).ok();
}
