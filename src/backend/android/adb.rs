//! A client of the adb server. Each request has a connection of its own, so dropping one ends it.

use std::fmt;
use std::path::Path;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::text::{quote, shorten};
use crate::{Error, Result, env};

const DEFAULT_PORT: u16 = 5037;
/// The most output of one command, which leaves room for a frame of the largest screen.
const MAX_OUTPUT: usize = 256 << 20;
const MAX_PACKET: u32 = 4 << 20;
const COMPLAINTS: usize = 12;

/// Where the adb server listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Server {
    host: String,
    pub port: u16,
}

/// A line of `adb devices`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Listed {
    pub serial: String,
    /// The state, which is `device` once it takes commands.
    pub state: String,
}

impl Server {
    /// The server named by the variables that adb itself reads.
    pub(super) fn from_env() -> Result<Self> {
        let text = |name| Some(env::lookup(name)?.to_string_lossy().into_owned());
        let set = |name| text(name).filter(|value| !value.is_empty()).map(|value| (name, value));
        let Some((name, value)) = set("ADB_SERVER_SOCKET").or(set("ANDROID_ADB_SERVER_PORT"))
        else {
            return Ok(Self::local(DEFAULT_PORT));
        };
        Self::parse(&value).ok_or_else(|| {
            Error::invalid_input(format!("{name}={} names no TCP port", quote(&value)))
        })
    }

    fn local(port: u16) -> Self {
        Self { host: "127.0.0.1".into(), port }
    }

    pub(super) fn parse(address: &str) -> Option<Self> {
        let address = address.strip_prefix("tcp:").unwrap_or(address);
        let (host, port) = address.rsplit_once(':').unwrap_or(("localhost", address));
        let port = port.parse().ok()?;
        Some(match host {
            "localhost" => Self::local(port),
            host => Self { host: host.trim_matches(['[', ']']).into(), port },
        })
    }

    /// Whether it runs on this machine, and so do its emulators.
    pub(super) fn is_local(&self) -> bool {
        self.host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
    }

    pub(super) async fn is_running(&self) -> bool {
        self.connect().await.is_ok()
    }

    async fn connect(&self) -> Result<TcpStream> {
        let stream =
            TcpStream::connect((self.host.as_str(), self.port)).await.map_err(|cause| {
                Error::backend_failed(format!(
                    "no adb server answers at {self} ({cause}); run adb start-server"
                ))
            })?;
        let _ = stream.set_nodelay(true);
        Ok(stream)
    }

    pub(super) async fn devices(&self) -> Result<Vec<Listed>> {
        let mut stream = self.connect().await?;
        let listing = async {
            request(&mut stream, "host:devices").await?;
            read_text(&mut stream).await
        };
        let failed = |cause| Error::backend_failed(format!("adb lists no devices: {cause}"));
        Ok(parse_devices(&listing.await.map_err(failed)?))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

pub(super) fn parse_devices(listing: &str) -> Vec<Listed> {
    let lines = listing.lines().filter_map(|line| line.split_once('\t'));
    lines
        .map(|(serial, state)| Listed { serial: serial.into(), state: state.trim().into() })
        .collect()
}

async fn request(stream: &mut TcpStream, service: &str) -> std::io::Result<()> {
    let length = u16::try_from(service.len()).map_err(|_| std::io::Error::other("too long"))?;
    stream.write_all(format!("{length:04x}{service}").as_bytes()).await?;
    let mut status = [0; 4];
    stream.read_exact(&mut status).await?;
    match &status {
        b"OKAY" => Ok(()),
        b"FAIL" => Err(std::io::Error::other(shorten(&read_text(stream).await?, 200))),
        _ => Err(std::io::Error::other("what answers is no adb server")),
    }
}

/// Reads a text that follows its length in four hexadecimal digits.
async fn read_text(stream: &mut TcpStream) -> std::io::Result<String> {
    let mut digits = [0; 4];
    stream.read_exact(&mut digits).await?;
    let length = u16::from_str_radix(&String::from_utf8_lossy(&digits), 16);
    let mut text = vec![0; length.map_err(std::io::Error::other)?.into()];
    stream.read_exact(&mut text).await?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Quotes `text` as one word that the device's shell passes on unchanged.
pub(super) fn word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// One device, as the server reaches it.
#[derive(Clone, Debug)]
pub(super) struct Adb {
    pub server: Server,
    pub serial: String,
}

/// What a command printed, and how it ended.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub code: u8,
}

impl Output {
    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// The first lines of both streams, for an error.
    pub(super) fn error_lines(&self) -> Vec<String> {
        let start = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(8192)]).into();
        let both: [String; 2] = [start(&self.stderr), start(&self.stdout)];
        let lines = both.iter().flat_map(|text| text.lines()).filter(|it| !it.trim().is_empty());
        lines.take(COMPLAINTS).map(|line| shorten(line, 600)).collect()
    }

    /// Whether the command failed. Android's commands often report that in words alone.
    pub(super) fn has_failed(&self) -> bool {
        let is_error = |line: &String| {
            ["Error", "Exception", "Security exception", "java."]
                .iter()
                .any(|it| line.starts_with(it))
        };
        self.code != 0 || self.error_lines().iter().any(is_error)
    }
}

/// A piece of adb's shell protocol.
pub(super) enum Packet {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(u8),
}

pub(super) async fn read_packet(stream: &mut (impl AsyncRead + Unpin)) -> std::io::Result<Packet> {
    let (kind, length) = (stream.read_u8().await?, stream.read_u32_le().await?);
    if length > MAX_PACKET {
        return Err(std::io::Error::other("a packet is too long"));
    }
    let mut data = vec![0; length as usize];
    stream.read_exact(&mut data).await?;
    match (kind, data.first()) {
        (1, _) => Ok(Packet::Stdout(data)),
        (2, _) => Ok(Packet::Stderr(data)),
        (3, Some(&code)) => Ok(Packet::Exit(code)),
        _ => Err(std::io::Error::other("a packet is of no known kind")),
    }
}

/// Reads a command's output up to its exit code, which alone proves that the output is whole.
pub(super) async fn read_output(stream: &mut (impl AsyncRead + Unpin)) -> std::io::Result<Output> {
    let mut output = Output::default();
    while output.stdout.len() + output.stderr.len() <= MAX_OUTPUT {
        match read_packet(stream).await? {
            Packet::Stdout(data) => output.stdout.extend_from_slice(&data),
            Packet::Stderr(data) => output.stderr.extend_from_slice(&data),
            Packet::Exit(code) => return Ok(Output { code, ..output }),
        }
    }
    Err(std::io::Error::other("its output has no end"))
}

impl Adb {
    fn lost(&self, cause: std::io::Error) -> Error {
        let cause = match cause.kind() {
            std::io::ErrorKind::UnexpectedEof => "it was disconnected".to_owned(),
            _ => cause.to_string(),
        };
        Error::backend_failed(format!(
            "lost the connection to {} ({cause}); try again once adb devices lists it",
            self.serial
        ))
    }

    async fn open(&self, service: &str) -> Result<TcpStream> {
        let mut stream = self.server.connect().await?;
        for step in [&format!("host:transport:{}", self.serial), service] {
            request(&mut stream, step).await.map_err(|cause| self.lost(cause))?;
        }
        Ok(stream)
    }

    /// Starts a shell command, whose [`Packet`]s the stream then holds.
    pub(super) async fn spawn(&self, command: &str) -> Result<BufReader<TcpStream>> {
        Ok(BufReader::with_capacity(64 << 10, self.open(&format!("shell,v2,raw:{command}")).await?))
    }

    pub(super) async fn shell(&self, command: &str) -> Result<Output> {
        read_output(&mut self.spawn(command).await?).await.map_err(|cause| self.lost(cause))
    }

    /// Installs an APK by streaming it to the package manager, so that no copy stays on the device.
    pub(super) async fn install(&self, apk: &Path) -> Result<()> {
        let unreadable = |cause| Error::launch_failed(format!("{}: {cause}", apk.display()));
        let file = tokio::fs::File::open(apk).await.map_err(unreadable)?;
        let details = file.metadata().await.map_err(unreadable)?;
        let size = details.len();
        if size == 0 || !details.is_file() {
            return Err(unreadable(std::io::Error::other("it is empty, or no file")));
        }
        let mut stream = self.open(&format!("exec:cmd package install -r -t -S {size}")).await?;
        let (reader, mut writer) = stream.split();
        let (mut reader, mut said) = (reader.take(64 << 10), Output::default());
        // A refusal may come before the last byte has gone.
        let send = async {
            let mut file = BufReader::with_capacity(256 << 10, file);
            let _ = tokio::io::copy_buf(&mut file, &mut writer).await;
            std::future::pending().await
        };
        tokio::select! {
            _ = reader.read_to_end(&mut said.stdout) => {}
            () = send => {}
        }
        if said.stdout.is_empty() {
            return Err(self.lost(std::io::ErrorKind::UnexpectedEof.into()));
        }
        if said.text().lines().any(|line| line.trim() == "Success") {
            return Ok(());
        }
        Err(Error::launch_failed(format!("the device refused to install {}", apk.display()))
            .with_app_text(said.error_lines()))
    }
}
