//! The browser backend, through the pipe that Chromium takes on Windows.
//!
//! The test launches the machine's Chrome or Edge. Wine has none, so there `GLASS_TEST_DEVTOOLS`
//! holds the WebSocket address of a Linux Chromium, and a stand-in relays the pipe to that.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::windows::io::{FromRawHandle, RawHandle};

use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::*;
use crate::Launch;

const DEVTOOLS: &str = "GLASS_TEST_DEVTOOLS";

pub(super) fn play_chrome(arguments: &[&str]) -> i32 {
    let pipes = arguments.iter().find_map(|it| it.strip_prefix("--remote-debugging-io-pipes="));
    let (input, output) = pipes.unwrap().split_once(',').unwrap();
    // SAFETY: the flag names two handles that were inherited for this.
    let [input, mut output] = [input, output].map(|number| unsafe {
        fs::File::from_raw_handle(number.parse::<usize>().unwrap() as RawHandle)
    });
    let address = std::env::var(DEVTOOLS).unwrap();
    let socket = TcpStream::connect(address.split('/').nth(2).unwrap()).unwrap();
    let (mut answers, _) = tungstenite::client(&address, socket.try_clone().unwrap()).unwrap();
    std::thread::spawn(move || {
        while let Ok(answer) = answers.read() {
            output.write_all(&[&answer.into_data()[..], b"\0"].concat()).unwrap();
        }
    });
    let mut commands = WebSocket::from_raw_socket(socket, Role::Client, None);
    for command in BufReader::new(input).split(0).map_while(std::io::Result::ok) {
        let command = String::from_utf8(command).unwrap();
        if command.contains("\"Browser.close\"") {
            break;
        }
        commands.send(Message::text(command)).unwrap();
    }
    0
}

async fn drive_a_page(sandbox: Sandbox, mut variables: Vec<(OsString, OsString)>) {
    let folder = tempfile::tempdir().unwrap();
    variables.extend(std::env::vars_os());
    if std::env::var_os(DEVTOOLS).is_some() {
        variables.push(("GLASS_CHROME".into(), puppet::install(folder.path(), "chrome").into()));
    }
    let page = "data:text/html,<button onclick=\"console.log('pressed')\">Save</button>";
    let launch = Launch::browser(page).sandbox(sandbox).cwd(folder.path()).inherit_env(variables);
    let max_wait = Duration::from_secs(120);
    let app = launch.timeout(max_wait).start().await.unwrap();
    app.locator(r#"button "Save""#).click().timeout(max_wait).await.unwrap();
    assert!(app.wait_for_log("pressed").timeout(max_wait).await.unwrap().matched);
    assert_eq!(
        app.screenshot().timeout(max_wait).await.unwrap().size(),
        crate::Size::new(1280, 800)
    );
    app.stop().await.unwrap();
}

/// One test, since the stand-ins share one browser.
#[tokio::test]
async fn a_page_is_driven_through_the_pipe_in_a_box_and_outside() {
    drive_a_page(Sandbox::Off, Vec::new()).await;
    sandboxie::with_stand_ins(async |home| {
        let ini = ("GLASS_SBIEINI".into(), home.join("SbieIni.exe").into());
        drive_a_page(Sandbox::Default, vec![ini]).await;
    })
    .await;
}
