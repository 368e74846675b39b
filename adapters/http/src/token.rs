//! The bearer token: making, keeping, reading and comparing it.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use glass::__private::{FileKind, owner_only};
use glass::{Error, ErrorCode, Result};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tempfile::{Builder, NamedTempFile};

const VARIABLE: &str = "GLASS_TOKEN";
const MAX_LENGTH: usize = 1024;

/// A secret that callers have to show. `Debug` does not print it.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// 256 random bits, in hex.
    pub fn generate() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|cause| {
            Error::new(ErrorCode::BackendFailed, format!("there is no randomness: {cause}"))
        })?;
        Ok(Self(bytes.iter().map(|byte| format!("{byte:02x}")).collect()))
    }

    /// The token in `file`, or else in `GLASS_TOKEN`, if there is one.
    pub fn given(file: Option<&Path>) -> Result<Option<Self>> {
        match (file, std::env::var_os(VARIABLE).filter(|value| !value.is_empty())) {
            (Some(file), _) => Self::read(file).map(Some),
            (None, Some(value)) => Self::parse(value.as_encoded_bytes(), VARIABLE).map(Some),
            (None, None) => Ok(None),
        }
    }

    /// A [given](Self::given) token, or else the user's own, which is made on first use. With it
    /// comes the file that holds it, unless that is the variable.
    pub fn given_or_kept(file: Option<&Path>) -> Result<(Self, Option<PathBuf>)> {
        match Self::given(file)? {
            Some(token) => Ok((token, file.map(Path::to_owned))),
            None => Self::kept().map(|(token, file)| (token, Some(file))),
        }
    }

    fn kept() -> Result<(Self, PathBuf)> {
        let file = own_folder()?.join("token");
        if !file.exists() {
            let made = draft(&file, &Self::generate()?.0)
                .and_then(|it| it.persist_noclobber(&file).map_err(|refusal| refusal.error));
            // Where two servers start at once, both take the first one's.
            if let Some(cause) = made.err().filter(|cause| cause.kind() != ErrorKind::AlreadyExists)
            {
                return Err(invalid(format!("cannot keep a token in {file:?}: {cause}")));
            }
        }
        if owner_only::is_exposed(&file) {
            let message = format!("others can read {file:?}; remove it to get a new token");
            return Err(Error::new(ErrorCode::Denied, message));
        }
        Ok((Self::read(&file)?, file))
    }

    /// Writes it to a file that only its owner can read, in place of an older token.
    pub fn save(&self, file: &Path) -> Result<()> {
        if fs::metadata(file).is_ok_and(|found| !found.is_file()) {
            return Err(invalid(format!("{file:?} is not a plain file")));
        }
        let saved = FileKind::Token.check(file).and_then(|()| draft(file, &self.0));
        let saved = saved.and_then(|it| it.persist(file).map_err(|it| it.error));
        saved.map(drop).map_err(|cause| invalid(format!("cannot write {file:?}: {cause}")))
    }

    /// The secret itself, for the one who is to have it. Never log it.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Whether a caller has shown this token. Digests are compared, so that the time tells nothing
    /// of the length either.
    pub(crate) fn matches(&self, shown: &[u8]) -> bool {
        Sha256::digest(shown)[..].ct_eq(&Sha256::digest(&self.0)[..]).into()
    }

    fn read(file: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        (File::open(file).and_then(|it| it.take(2 * MAX_LENGTH as u64).read_to_end(&mut bytes)))
            .map_err(|cause| invalid(format!("cannot read the token in {file:?}: {cause}")))?;
        Self::parse(&bytes, &format!("{file:?}"))
    }

    /// The token in `bytes`. A refusal names their `source`.
    pub fn parse(bytes: &[u8], source: &str) -> Result<Self> {
        let bytes = bytes.trim_ascii();
        if (1..=MAX_LENGTH).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_graphic) {
            return Ok(Self(String::from_utf8_lossy(bytes).into_owned()));
        }
        Err(invalid(format!(
            "{source} holds no token, which is 1 to 1,024 ASCII characters and no space; \
             `glass-mcp gen-token` makes one"
        )))
    }
}

/// The folder for the user's secrets, which is made if need be. It is under the home folder
/// whatever `XDG_STATE_HOME` says, since the sandbox hides home.
pub(crate) fn own_folder() -> Result<PathBuf> {
    let home = std::env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
        invalid(format!("there is no home folder to keep a token in; set {VARIABLE}"))
    })?;
    let folder = home.join(".local").join("state").join("glass");
    owner_only::create_private_folder(&folder)
        .map_err(|cause| invalid(format!("cannot keep a token in {folder:?}: {cause}")))?;
    Ok(folder)
}

/// A temporary file beside `file`, which is owner-only from the start.
pub(crate) fn draft(file: &Path, line: &str) -> io::Result<NamedTempFile> {
    let file = std::path::absolute(file)?;
    let mut draft =
        Builder::new().make_in(file.parent().unwrap_or(&file), owner_only::create_owner_only)?;
    writeln!(draft, "{line}")?;
    Ok(draft)
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidInput, message)
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(…)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_token_matches() {
        let token = Token::parse(b" s3cret\n", "a test").unwrap();
        assert!(token.matches(b"s3cret"));
        for other in ["", "s3cre", "s3cret ", "s3cretx", "S3cret"] {
            assert!(!token.matches(other.as_bytes()), "{other}");
        }
    }

    #[test]
    fn a_saved_token_is_for_its_owner_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (file, token) = (folder.path().join("token"), Token::generate().unwrap());
        fs::write(&file, "my notes").unwrap();
        assert!(token.save(&file).is_err());
        fs::write(&file, Token::generate().unwrap().reveal()).unwrap();
        token.save(&file).unwrap();
        assert!(!owner_only::is_exposed(&file));
        assert_eq!(Token::read(&file).unwrap().reveal(), token.reveal());
    }

    #[test]
    fn it_is_neither_printed_nor_quoted_in_a_refusal() {
        let token = Token::generate().unwrap();
        assert_ne!(token.reveal(), Token::generate().unwrap().reveal());
        assert!(!format!("{token:?}").contains(token.reveal()));
        let refusal = Token::parse(b"two words", "a test").unwrap_err();
        assert!(!refusal.to_string().contains("words"), "{refusal}");
    }
}
