//! logcat.

use crate::Exit;
use crate::backend::android::journal::{Entry, Journal, ProcessStatus};
use crate::fuzz::Fuzz;
use crate::logs::Logs;

const START: &str = "\
--------- beginning of main
03-01 10:00:00.001  2301  2301 I art     : early
03-01 10:00:00.002   500   520 I ActivityManager: Start proc 2301:com.a/u0a70 for activity com.a/.Main
03-01 10:00:00.003   500   520 I ActivityManager: Start proc 2400:com.ab/u0a71 for service {com.ab/.S}
03-01 10:00:00.004   500   520 I ActivityManager: Start proc 2500:com.a:sync/u0a70 for service {com.a/.S}
03-01 10:00:00.005  2400  2400 W Other   : not ours
03-01 10:00:00.006  2500  2501 W My Tag: a: b
";

/// The log and the fate after `START` and `lines`, each of which is `pid level tag: text`.
fn after(lines: &[&str]) -> (Vec<String>, ProcessStatus) {
    let stamp = |line: &&str| format!("03-01 10:00:01.000 {}", line.replacen(' ', " 1 ", 1));
    read(&format!("{START}{}", lines.iter().map(stamp).collect::<Vec<_>>().join("\n")))
}

fn read(text: &str) -> (Vec<String>, ProcessStatus) {
    let logs = Logs::default();
    let mut journal = Journal::new("com.a", logs.clone());
    text.lines().filter_map(Entry::parse).for_each(|entry| journal.read(&entry));
    (logs.first(0, 99, |_, _| true).0.into_iter().map(|line| line.text).collect(), journal.status)
}

#[test]
fn only_the_packages_processes_are_logged() {
    let (lines, status) = after(&[]);
    assert_eq!(lines, ["I/art: early", "W/My Tag: a: b"]);
    assert_eq!(
        status,
        ProcessStatus { process: Some((2301, "com.a".into())), ..ProcessStatus::default() }
    );
}

#[test]
fn each_way_of_ending_is_told() {
    let died = "500 I ActivityManager: Process com.a (pid 2301) has died: fg  TOP";
    let killed = "300 I Zygote  : Process 2301 exited due to signal 9 (Killed)";
    let segv = "2301 F libc    : Fatal signal 11 (SIGSEGV), code 1, fault addr 0x0 in tid 2301";
    let stopped = "500 I ActivityManager: Killing 2301:com.a/u0a70 (adj 0): stop com.a";
    let cases: [(&[&str], _, _); 10] = [
        (&["2301 E AndroidRuntime: FATAL EXCEPTION: main"], Some(Exit::Code(1)), false),
        (&["2301 E AndroidRuntime: FATAL EXCEPTION: main", killed], Some(Exit::Code(1)), true),
        (&[segv, died], Some(Exit::Signal("SIGSEGV")), true),
        (
            &["300 I Zygote: Process 2301 exited due to signal (6)"],
            Some(Exit::Signal("SIGABRT")),
            true,
        ),
        (&["300 I Zygote: Process 2301 exited cleanly (3)"], Some(Exit::Code(3)), true),
        (
            &["2301 F libc: Fatal signal 31 (SIGSYS), code 1 (SYS_SECCOMP) in tid 2301"],
            Some(Exit::Signal("SIGSYS")),
            false,
        ),
        (&[stopped], Some(Exit::Signal("SIGKILL")), true),
        (&[died], None, true),
        (&["2500 E AndroidRuntime: FATAL EXCEPTION: main"], None, false),
        (&["2301 I ActivityManager: Process com.a (pid 2301) has died"], None, false),
    ];
    for (lines, ending, has_died) in cases {
        let (_, status) = after(lines);
        assert_eq!((status.ending, status.has_died), (ending, has_died), "{lines:?}");
    }
}

#[test]
fn what_the_system_reports_of_the_app_is_in_its_log() {
    let (lines, status) = after(&[
        "500 E ActivityManager: ANR in com.ab (com.ab/.Main)",
        "500 E ActivityManager: Reason: another's",
        "500 E ActivityManager: ANR in com.a (com.a/.Main)",
        "500 E ActivityManager: Reason: Input dispatching timed out",
        "500 E ActivityManager: Load: 0.5 / 0.4 / 0.3",
        "900 F DEBUG   : pid: 2301, tid: 2301, name: com.a  >>> com.a <<<",
        "900 F DEBUG   : backtrace:",
        "900 F DEBUG   : *** *** *** ***",
        "900 F DEBUG   : pid: 2400, tid: 2400, name: com.ab  >>> com.ab <<<",
    ]);
    let wanted = [
        "E/ActivityManager: ANR in com.a (com.a/.Main)",
        "E/ActivityManager: Reason: Input dispatching timed out",
        "F/DEBUG: pid: 2301, tid: 2301, name: com.a  >>> com.a <<<",
        "F/DEBUG: backtrace:",
    ];
    assert_eq!((&lines[2..], status.freezes), (&wanted.map(String::from)[..], 1));
}

#[test]
fn a_process_that_the_manifest_has_renamed_is_the_apps() {
    let (lines, status) = read(
        "\
03-01 10:00:00.001 500 520 I ActivityManager: Start proc 7:org.ui/u0a70 for top-activity {com.a/.M}
03-01 10:00:00.002 500 520 E ActivityManager: ANR in org.ui (com.a/.M)",
    );
    assert_eq!((lines.len(), status.freezes), (1, 1));
}

#[test]
fn fuzzed_logs_give_clean_lines() {
    let endings = [
        "2301 1 F libc    : Fatal signal 11 (SIGSEGV), code 1",
        "2301 1 I art     : System.exit called, status: 3",
        "300 1 I Zygote  : Process 2301 exited due to signal (6)",
        "500 1 I ActivityManager: Killing 2301:com.a/u0a70 (adj 0): stop com.a",
        "500 1 E ActivityManager: ANR in com.a (com.a/.Main)",
        "900 1 F DEBUG   : pid: 2301, tid: 2301, name: com.a  >>> com.a <<<",
    ];
    Fuzz::of(endings.map(|line| format!("{START}03-01 10:00:01.000 {line}\n"))).text(|text| {
        let (lines, status) = read(text);
        assert!(!lines.concat().contains(|c: char| c.is_ascii_control() && c != '\t'));
        status.process.is_some()
    });
}
