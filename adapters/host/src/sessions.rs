//! Sessions by name.

use std::sync::{Arc, Weak};

use glass::__private::serial;
use glass::{Error, ErrorCode, Result, Session, State};

use crate::feed::{Feed, Feeds};

/// The most that run at once, and the most stopped ones whose logs are kept.
const MAX_SESSIONS: usize = 64;

/// In the order in which they were started.
#[derive(Debug, Default)]
pub(crate) struct Sessions {
    entries: Vec<Entry>,
    feeds: Feeds,
}

#[derive(Debug)]
struct Entry {
    session: Session,
    claim: Weak<()>,
}

/// Counts a session as running while its start is under way.
pub(crate) struct Claim {
    replaced: Option<Session>,
    _held: Arc<()>,
}

impl Claim {
    /// The running session that had the name.
    pub(crate) fn replaced(&self) -> Option<&Session> {
        self.replaced.as_ref()
    }
}

impl Entry {
    fn is_running(&self) -> bool {
        self.claim.strong_count() > 0 || self.session.state() != State::Stopped
    }
}

impl Sessions {
    /// The session called `name`, or else the last one started.
    pub(crate) fn get(&self, name: Option<&str>) -> Result<Session> {
        let found =
            self.entries.iter().rfind(|entry| name.is_none_or(|n| entry.session.name() == n));
        found.map(|entry| entry.session.clone()).ok_or_else(|| {
            let names: Vec<_> = self.entries.iter().map(|entry| entry.session.name()).collect();
            let message = match name.filter(|_| !names.is_empty()) {
                Some(name) => format!("there is no session {name:.100?}, only {names:?}"),
                None => "there is no session; call start first".to_owned(),
            };
            Error::new(ErrorCode::NoSession, message)
        })
    }

    pub(crate) fn all(&self) -> Vec<Session> {
        self.entries.iter().map(|entry| entry.session.clone()).collect()
    }

    /// Refuses to bring one more session to life, if `name` would be one too many.
    pub(crate) fn check_room_for(&self, name: &str) -> Result<()> {
        let others = self.entries.iter().filter(|entry| entry.session.name() != name);
        if others.filter(|entry| entry.is_running()).count() >= MAX_SESSIONS {
            let message = "64 sessions are running, which is the limit; stop one first";
            return Err(Error::new(ErrorCode::InvalidInput, message));
        }
        Ok(())
    }

    /// Gives `session` its name, and makes it the default.
    pub(crate) fn claim(&mut self, session: &Session) -> Result<Claim> {
        self.check_room_for(session.name())?;
        let old = self.entries.iter().position(|entry| entry.session.name() == session.name());
        let old = old.map(|index| self.entries.remove(index)).filter(Entry::is_running);

        let stopped: Vec<_> =
            (0..self.entries.len()).filter(|&i| !self.entries[i].is_running()).collect();
        if stopped.len() >= MAX_SESSIONS {
            self.entries.remove(stopped[0]);
        }
        self.feeds.add(session);
        let held = Arc::new(());
        self.entries.push(Entry { session: session.clone(), claim: Arc::downgrade(&held) });
        Ok(Claim { replaced: old.map(|entry| entry.session), _held: held })
    }

    pub(crate) fn remove(&mut self, session: &Session) {
        self.entries.retain(|entry| serial(&entry.session) != serial(session));
    }

    pub(crate) fn feed(&mut self) -> Feed {
        self.feeds.open(&self.all())
    }

    pub(crate) fn take_running(&mut self) -> Vec<Session> {
        self.entries.drain(..).filter(Entry::is_running).map(|entry| entry.session).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session(name: impl Into<String>) -> Session {
        glass::Launch::new("true").name(name).prepare().unwrap()
    }

    #[test]
    fn the_limit_counts_running_sessions_only() {
        let mut sessions = Sessions::default();
        let mut claims: Vec<_> =
            (0..64).map(|n| sessions.claim(&session(n.to_string())).unwrap()).collect();

        let refusal = sessions.claim(&session("extra")).err().unwrap();
        assert!(refusal.message().contains("64 sessions"));
        assert!(sessions.claim(&session("7")).unwrap().replaced().is_some());

        claims.clear();
        sessions.claim(&session("extra")).unwrap();
        assert_eq!(sessions.get(None).unwrap().name(), "extra");
        assert_eq!(sessions.get(Some("0")).unwrap_err().code(), ErrorCode::NoSession);
    }
}
