//! Where an X server listens, and the credentials that it asks for.

use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tokio::net::{TcpStream, UnixStream};
use x11rb::reexports::x11rb_protocol::parse_display::{ConnectAddress, parse_display};
use x11rb::reexports::x11rb_protocol::xauth::Family;
use x11rb::rust_connection::DefaultStream;

use crate::{Error, Result, env};

const COOKIE: &[u8] = b"MIT-MAGIC-COOKIE-1";

/// An X authorization: the protocol's name and its data.
#[derive(Clone, Default)]
pub(super) struct Credentials {
    pub name: Vec<u8>,
    pub data: Vec<u8>,
}

impl Credentials {
    pub(super) fn generate() -> Result<Self> {
        let mut data = vec![0; 16];
        getrandom::fill(&mut data)
            .map_err(|cause| Error::backend_failed(format!("cannot make a cookie: {cause}")))?;
        Ok(Self { name: COOKIE.to_vec(), data })
    }

    /// The cookie for a display in the session's authority file, which may not be this process's.
    fn find(family: Family, host: &[u8], number: u16) -> Option<Self> {
        fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
            bytes.split_off(..count)
        }
        fn short(bytes: &mut &[u8]) -> Option<u16> {
            Some(u16::from_be_bytes(take(bytes, 2)?.try_into().ok()?))
        }
        let in_home = || Some(Path::new(&env::lookup("HOME")?).join(".Xauthority"));
        let path = env::lookup("XAUTHORITY").map(PathBuf::from).or_else(in_home)?;
        let file = std::fs::read(path).ok()?;
        let mut rest = file.as_slice();
        loop {
            let its_family = Family::from(short(&mut rest)?);
            let mut field = || short(&mut rest).and_then(|length| take(&mut rest, length.into()));
            let (its_host, display, name, data) = (field()?, field()?, field()?, field()?);
            if (its_family == Family::WILD || (its_family, its_host) == (family, host))
                && (display.is_empty() || display == number.to_string().as_bytes())
                && name == COOKIE
            {
                return Some(Self { name: name.to_vec(), data: data.to_vec() });
            }
        }
    }

    /// Writes an owner-only authority file for display `number`, and for no other.
    pub(super) fn save(&self, folder: &Path, number: u16) -> Result<PathBuf> {
        const LOCAL: u16 = 256;
        const ANY_HOST: u16 = 0xffff;
        let host = rustix::system::uname();
        let number = number.to_string();
        let mut bytes = Vec::new();
        // Some client libraries know no wildcard, and a sandbox may have another host name.
        for (family, host) in [(LOCAL, host.nodename().to_bytes()), (ANY_HOST, &[])] {
            bytes.extend(family.to_be_bytes());
            for field in [host, number.as_bytes(), &self.name, &self.data] {
                bytes.extend((field.len() as u16).to_be_bytes());
                bytes.extend(field);
            }
        }
        let path = folder.join("Xauthority");
        let mut options = std::fs::File::options();
        options.write(true).create(true).truncate(true).mode(0o600);
        options.open(&path).and_then(|mut file| io::Write::write_all(&mut file, &bytes)).map_err(
            |cause| Error::backend_failed(format!("cannot write {}: {cause}", path.display())),
        )?;
        Ok(path)
    }
}

/// A connected socket, before the handshake.
pub(super) struct Socket {
    pub stream: DefaultStream,
    pub screen: usize,
    pub credentials: Credentials,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Endpoint {
    Unix(PathBuf),
    Tcp(String, u16),
}

/// One screen of one X server. Different spellings of a name give equal addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Address {
    endpoints: Vec<Endpoint>,
    pub number: u16,
    screen: u16,
}

impl Address {
    pub(super) fn parse(name: &str) -> Result<Self> {
        let invalid =
            || Error::invalid_input(format!("{name:?} is not an X display's name, such as \":0\""));
        let parsed = parse_display(Some(name)).map_err(|_| invalid())?;
        let (number, screen) = (parsed.display, parsed.screen);
        if matches!(parsed.host.as_str(), "" | "unix") {
            return Ok(Self { screen, ..Self::local(number) });
        }
        const FIRST_PORT: u16 = 6000;
        number.checked_add(FIRST_PORT).ok_or_else(invalid)?;
        let endpoints = parsed.connect_instruction().filter_map(|address| match address {
            ConnectAddress::Hostname(host, port) => Some(Endpoint::Tcp(host.to_owned(), port)),
            ConnectAddress::Socket(path) => Some(Endpoint::Unix(path.into())),
            _ => None,
        });
        Ok(Self { endpoints: endpoints.collect(), number, screen })
    }

    pub(super) fn local(number: u16) -> Self {
        let path = socket_path(number);
        let in_abstract_namespace = format!("\0{}", path.display()).into();
        let endpoints = vec![Endpoint::Unix(path), Endpoint::Unix(in_abstract_namespace)];
        Self { endpoints, number, screen: 0 }
    }

    /// The socket file that a sandbox has to show, if there is one.
    pub(super) fn socket_file(&self) -> Option<PathBuf> {
        self.endpoints.iter().find_map(|endpoint| match endpoint {
            Endpoint::Unix(path) if path.exists() => Some(path.clone()),
            _ => None,
        })
    }

    /// Connects with `credentials`, or else with those in the authority file.
    pub(super) async fn dial(&self, credentials: Option<&Credentials>) -> Result<Socket> {
        let mut first_failure = None;
        for endpoint in &self.endpoints {
            match endpoint.dial().await {
                Ok((stream, (family, host))) => {
                    let credentials = credentials.cloned().unwrap_or_else(|| {
                        Credentials::find(family, &host, self.number).unwrap_or_default()
                    });
                    return Ok(Socket { stream, screen: self.screen.into(), credentials });
                }
                Err(cause) => first_failure = first_failure.or(Some(cause)),
            }
        }
        let cause = first_failure.unwrap_or_else(|| io::ErrorKind::Unsupported.into());
        Err(Error::backend_failed(format!("cannot reach the X server ({cause}); is it running?")))
    }
}

impl Endpoint {
    async fn dial(&self) -> io::Result<(DefaultStream, (Family, Vec<u8>))> {
        match self {
            Self::Unix(path) => {
                DefaultStream::from_unix_stream(UnixStream::connect(path).await?.into_std()?)
            }
            Self::Tcp(host, port) => {
                let stream = TcpStream::connect((host.trim_matches(['[', ']']), *port)).await?;
                stream.set_nodelay(true)?;
                DefaultStream::from_tcp_stream(stream.into_std()?)
            }
        }
    }
}

pub(super) const SOCKET_FOLDER: &str = "/tmp/.X11-unix";

pub(super) fn socket_path(number: u16) -> PathBuf {
    format!("{SOCKET_FOLDER}/X{number}").into()
}
