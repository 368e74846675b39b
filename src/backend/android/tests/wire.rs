//! adb, the control service, screencap and `run`.

use std::ffi::OsString;
use std::path::Path;

use futures_util::FutureExt;
use proptest::prelude::*;
use prost::Message;

use crate::backend::android::adb::{Output, Server, parse_devices, read_output};
use crate::backend::android::control::{ClipData, DiscoveryFile, TouchEvent};
use crate::backend::android::device::Properties;
use crate::backend::android::lease::{self, Lease};
use crate::backend::android::{AndroidSpec, capture, grpc, launcher_packages, sdk};
use crate::fuzz::Fuzz;
use crate::{ErrorCode, Point, Result, Sandbox, env};

fn output_of(mut bytes: &[u8]) -> Option<Output> {
    read_output(&mut bytes).now_or_never()?.ok()
}

#[test]
fn output_with_no_exit_code_is_not_whole() {
    let stream = b"\x01\x02\0\0\0a\n\x02\x01\0\0\0!\x01\x01\0\0\0b\x03\x01\0\0\0\x07";
    let whole = Output { stdout: b"a\nb".into(), stderr: b"!".into(), code: 7 };
    assert_eq!(output_of(stream), Some(whole));
    for end in 0..stream.len() {
        assert_eq!(output_of(&stream[..end]), None);
    }
}

#[test]
fn a_failure_with_exit_code_0_is_one() {
    let failed = |text: &str| Output { stdout: text.into(), ..Output::default() }.has_failed();
    assert!(failed("Starting: Intent { cmp=a.b/.C }\nError type 3\nError: Activity class"));
    assert!(failed("Starting: Intent { }\njava.lang.SecurityException: Permission Denial"));
    assert!(!failed("Starting: Intent { cmp=a.b/.Error }\nWarning: Activity not started"));
}

#[test]
fn devices_and_servers_are_read_as_adb_writes_them() {
    let listed = parse_devices("emulator-5554\tdevice\nR58M\tno permissions (udev)\n\n");
    let listed: Vec<_> = listed.iter().map(|it| (&*it.serial, &*it.state)).collect();
    assert_eq!(listed, [("emulator-5554", "device"), ("R58M", "no permissions (udev)")]);

    let server = |text| Server::parse(text).map(|it| (it.to_string(), it.is_local()));
    assert_eq!(server("5038"), Some(("127.0.0.1:5038".into(), true)));
    assert_eq!(server("tcp:localhost:1"), Some(("127.0.0.1:1".into(), true)));
    assert_eq!(server("tcp:lab.example:5037"), Some(("lab.example:5037".into(), false)));
    assert_eq!(server("localfilesystem:/a"), None);
}

#[test]
fn an_emulator_has_one_holder_under_either_of_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let home = [("ANDROID_USER_HOME".into(), folder.path().into())];
    env::Overrides::new(home.into()).during(|| {
        let held = Lease::take("emulator-5554").unwrap().unwrap();
        assert!(Lease::take("127.0.0.1:5555").unwrap().is_none());
        assert!(Lease::take("emulator-5556").unwrap().is_some());
        drop(held);
        assert!(Lease::take("localhost:5555").unwrap().is_some());
    });
}

#[test]
fn properties_tell_an_emulator_on_every_level() {
    let old = Properties::parse("[ro.kernel.qemu]: [1]\r\n[ro.build.version.sdk]: [24]\r\n");
    assert_eq!(
        (old.is_emulator(), old.api(), old.avd(), old.has_booted()),
        (true, 24, None, false)
    );
    let new = "[ro.boot.qemu]: [1]\n[ro.boot.qemu.avd_name]: [Pixel]\n[sys.boot_completed]: [1]";
    let new = Properties::parse(new);
    assert_eq!((new.is_emulator(), new.avd(), new.has_booted()), (true, Some("Pixel"), true));
    assert!(!Properties::parse("[ro.kernel.qemu]: [0]\n[ro.boot.qemu]: []").is_emulator());
}

#[test]
fn listings_leave_out_what_is_no_entry() {
    let lines = ["INFO    | Storing crashdata in: /tmp/x", "Pixel_8", ""].map(String::from);
    assert_eq!(sdk::avd_names(&lines), ["Pixel_8"]);
    let homes = "com.android.launcher3/.Launcher\ncom.android.settings/.FallbackHome\n";
    assert_eq!(launcher_packages(homes), ["com.android.launcher3"]);
}

#[test]
fn messages_have_the_field_numbers_of_the_emulators_proto_file() {
    let fingers = [Point::new(1, 2), Point::new(300, 4)];
    assert_eq!(
        TouchEvent::of(&fingers, true).encode_to_vec(),
        b"\x0a\x07\x08\x01\x10\x02\x20\x80\x04\x0a\x0a\x08\xac\x02\x10\x04\x18\x01\x20\x80\x04"
    );
    assert_eq!(TouchEvent::of(&fingers[..1], false).encode_to_vec(), b"\x0a\x04\x08\x01\x10\x02");
    assert_eq!(ClipData { text: "é".into() }.encode_to_vec(), b"\x0a\x02\xc3\xa9");
    assert_eq!(grpc::unframe(b"\0\0\0\0\x02ab"), Some(&b"ab"[..]));
    assert_eq!(grpc::unframe(b"\0\0\0\0\x03ab"), None);
    assert_eq!(grpc::unframe(b"\x01\0\0\0\x02ab"), None);

    let file = DiscoveryFile::parse("port.serial=5554\r\ngrpc.token=YQ==\ngrpc.port=none\n");
    assert_eq!((file.port("port.serial"), file.port("grpc.port")), (Some(5554), None));
    assert_eq!(file.get("grpc.token"), Some("YQ=="));
}

fn screencap(header: &[u32], pixels: &[u8]) -> Vec<u8> {
    header.iter().flat_map(|word| word.to_le_bytes()).chain(pixels.iter().copied()).collect()
}

#[test]
fn a_frame_is_decoded_behind_either_header_in_every_format() {
    let formats: [(u32, &[u8]); 5] = [
        (1, &[255, 0, 0, 0, 0, 255, 255, 255]),
        (2, &[255, 0, 0, 9, 0, 255, 255, 9]),
        (3, &[255, 0, 0, 0, 255, 255]),
        (4, &[0, 0xf8, 0xff, 0x07]),
        (5, &[0, 0, 255, 255, 255, 255, 0, 255]),
    ];
    for (format, pixels) in formats {
        for header in [&[2, 1, format][..], &[2, 1, format, 1]] {
            let frame = capture::decode(screencap(header, pixels)).unwrap();
            assert_eq!(frame.to_rgb(), [255, 0, 0, 0, 255, 255], "{header:?}");
            assert!(capture::decode(screencap(header, &pixels[1..])).is_none());
        }
    }
}

fn spec(run: &[&str], sandbox: Sandbox) -> Result<AndroidSpec> {
    let run: Vec<OsString> = run.iter().map(Into::into).collect();
    AndroidSpec::resolve(&run, Path::new("project"), sandbox)
}

#[test]
fn run_is_an_activity_with_an_apk_on_either_side() {
    let first = spec(&["a.apk", "com.a/.Main$In", "--es", "it's"], Sandbox::Default).unwrap();
    assert_eq!(first, spec(&["com.a/.Main$In", "a.apk", "--es", "it's"], Sandbox::Off).unwrap());
    assert_eq!(first.apk, Some(Path::new("project").join("a.apk")));
    assert_eq!(first.arguments, r" '--es' 'it'\''s'");
    assert_eq!(spec(&["com.a"], Sandbox::Off).unwrap().activity, None);
    for bad in ["a.apk", "notes", "com.a/", "com.a;reboot/.B", "-S.a/.B", "./app"] {
        assert_eq!(
            spec(&[bad], Sandbox::Off).unwrap_err().code(),
            ErrorCode::InvalidInput,
            "{bad}"
        );
    }
    assert_eq!(spec(&["com.a"], Sandbox::Strict).unwrap_err().code(), ErrorCode::Unsupported);
}

#[test]
fn fuzzed_packets_give_no_more_than_they_hold() {
    let shell = b"\x01\x02\0\0\0a\n\x02\x07\0\0\0Error: \x03\x01\0\0\0\x07";
    Fuzz::of([&shell[..], b"\0\0\0\0\x02ab"]).bytes(|bytes| {
        let printed = output_of(bytes).map(|it| it.stdout.len() + it.stderr.len());
        let length = printed.or(grpc::unframe(bytes).map(<[u8]>::len));
        length.inspect(|length| assert!(*length < bytes.len())).is_some()
    });
}

#[test]
fn fuzzed_screencaps_are_whole_frames() {
    let samples = [screencap(&[2, 2, 1, 0], &[9; 16]), screencap(&[3, 1, 4], &[9; 6])];
    Fuzz::of(samples).bytes(|bytes| {
        let Some(frame) = capture::decode(bytes.to_vec()) else { return false };
        assert_eq!(frame.to_rgb().len() as u32, frame.width() * frame.height() * 3);
        true
    });
}

#[test]
fn fuzzed_answers_of_commands_are_read() {
    let samples = [
        "Starting: Intent { cmp=a.b/.C }\nError type 3\nError: Activity class does not exist.",
        "Performing Streamed Install\nFailure [INSTALL_FAILED_OLDER_SDK: 24]",
        "priority=0 match=0x108000\ncom.android.launcher3/.Launcher\n",
        "[ro.boot.qemu]: [1]\r\n[ro.build.version.sdk]: [35]\r\n",
        "emulator-5554\tdevice\n127.0.0.1:5555\toffline\n",
        "port.serial=5554\ngrpc.token=YQ==\n",
        "tcp:[::1]:5037",
    ];
    Fuzz::of(samples).text(|text| {
        let output = Output { stdout: text.into(), ..Output::default() };
        let _ = (output.has_failed(), output.error_lines(), Server::parse(text));
        let _ = (Properties::parse(text).api(), DiscoveryFile::parse(text).port("port.serial"));
        parse_devices(text).iter().for_each(|device| drop(lease::identity(&device.serial)));
        assert!(launcher_packages(text).iter().all(|name| !name.contains(['/', '\n'])));
        true
    });
}

#[test]
fn fuzzed_arguments_reach_the_devices_shell_as_they_are() {
    Fuzz::of(["com.a/.Main$In\n--es\nit's $(a) \"b\"", "com.a\n--ei\nn\n1"]).text(|text| {
        let run: Vec<_> = text.split('\n').collect();
        let Ok(spec) = spec(&run, Sandbox::Off) else { return false };
        if spec.apk.is_none() {
            assert_eq!(shlex::split(&spec.arguments).unwrap(), run[1..]);
        }
        true
    });
}

proptest! {
    #[test]
    fn a_frame_is_as_large_as_its_header_says(
        header in prop::collection::vec(prop_oneof![9 => 0..6_u32, 1 => any::<u32>()], 3..5),
        pixels in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        if let Some(frame) = capture::decode(screencap(&header, &pixels)) {
            prop_assert_eq!([frame.width(), frame.height()], &header[..2]);
        }
    }
}
