//! A small MCP client over a server's standard streams.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Long enough for a loaded machine. Only a failing test waits it out.
pub const TIMEOUT: Duration = Duration::from_secs(60);
pub const SERVER: &str = env!("CARGO_BIN_EXE_glass-mcp");
pub const PYTHON: &str = "/usr/bin/python3";

/// The Tk canvas that prints its input.
pub fn board_script() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/apps/board.py").canonicalize().unwrap()
}

/// The arguments that start the Tk canvas, and `more`.
pub fn board(more: Value) -> Value {
    let mut arguments = json!({ "run": [PYTHON, "-B", board_script()] });
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

/// Runs `program` with as few variables as real clients pass.
pub fn bare(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    let kept = ["HOME", "PATH", "GLASS_BACKEND"];
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| kept.iter().any(|k| name == k)));
    command
}

/// Waits for something that gives no signal.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < TIMEOUT, "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A tool's reply.
#[derive(Debug)]
pub struct Answer {
    pub envelope: Value,
    /// The blocks after the envelope.
    pub blocks: Vec<Value>,
}

impl Answer {
    /// The app's text, without its fences.
    #[track_caller]
    pub fn text(&self) -> &str {
        let fenced = self.blocks[0]["text"].as_str().unwrap();
        fenced.split_once('\n').unwrap().1.rsplit_once('\n').unwrap().0
    }

    #[track_caller]
    pub fn result(&self) -> &Value {
        assert_eq!(self.envelope["ok"], true, "{self:?}");
        &self.envelope["result"]
    }

    /// Asserts that the call failed with `code`, and gives the message.
    #[track_caller]
    pub fn refusal(&self, code: &str) -> &str {
        assert_eq!(self.envelope["error"]["code"], code, "{self:?}");
        self.envelope["error"]["message"].as_str().unwrap()
    }
}

pub struct Client {
    pub server: Child,
    incoming: Receiver<Value>,
    /// Messages that came while another was waited for.
    pub unread: Vec<Value>,
    last_id: u64,
}

impl Client {
    pub fn new() -> Self {
        Self::of(&mut bare(SERVER))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, incoming) = mpsc::channel();
        let mut messages = lines.map(|line| serde_json::from_str(&line).expect("only JSON"));
        std::thread::spawn(move || messages.try_for_each(|message| sender.send(message)));

        let mut client = Self { server, incoming, unread: Vec::new(), last_id: 0 };
        let info = json!({ "name": "test", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info });
        let id = client.request("initialize", hello);
        client.response(id);
        client.notify("notifications/initialized", json!({}));
        client
    }

    fn send(&mut self, message: Value) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        id
    }

    /// The first message that is `wanted`.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            if let Some(index) = self.unread.iter().position(&wanted) {
                return self.unread.remove(index);
            }
            let left = deadline.saturating_duration_since(Instant::now());
            self.unread.push(self.incoming.recv_timeout(left).expect("the server should answer"));
        }
    }

    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        self.receive(|message| message["id"] == id)["result"].take()
    }

    /// Calls a tool without waiting for its answer.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.request(
            "tools/call",
            json!({ "name": format!("glass_{tool}"), "arguments": arguments }),
        )
    }

    pub fn cancel(&mut self, id: u64) {
        self.notify("notifications/cancelled", json!({ "requestId": id }));
    }

    /// Also checks what holds for every reply.
    #[track_caller]
    pub fn answer(&mut self, id: u64) -> Answer {
        let result = self.response(id);
        assert!(result.get("structuredContent").is_none());
        let mut blocks = result["content"].as_array().unwrap().clone();
        let size: usize = blocks.iter().filter_map(|b| b["text"].as_str()).map(str::len).sum();
        assert!(size <= 25_000, "{size} bytes of text");
        let envelope: Value = blocks.remove(0)["text"].as_str().unwrap().parse().unwrap();
        assert_eq!(result["isError"] == true, envelope["ok"] == false);
        Answer { envelope, blocks }
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Answer {
        let id = self.begin(tool, arguments);
        self.answer(id)
    }

    /// The result of a call that has to succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).result().clone()
    }

    /// Asserts that a session logs a line that holds `text`, or has, and gives that line.
    #[track_caller]
    pub fn logged(&mut self, session: &str, text: &str) -> String {
        let wait =
            json!({ "session": session, "contains": text, "cursor": 0, "timeout_ms": 30_000 });
        let answer = self.call("wait_for_log", wait);
        let matched = answer.result()["matched"] == true;
        assert!(matched, "no {text:?} in {:?}", self.call("logs", json!({ "session": session })));
        answer.text().to_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        let _ = self.server.wait();
    }
}
