//! Decides when an app's reaction to input is over. It reads no clock and asks no app.

use tokio::time::Instant;

use crate::Rect;
use crate::timing::{MOTION_TIMEOUT, REACTION_QUIET, WORK_TIMEOUT};

/// How many repaints make an animation. An app that animates is always busy, so that tells nothing.
const ANIMATION_REPAINTS: u32 = 3;

/// One observation of the app.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    /// Whether there is no window, or the active one has not painted, so that more is to come.
    pub is_blank: bool,
    /// Whether a line was logged, or a window came, went or changed.
    pub has_news: bool,
    /// The rectangle around the pixels that changed since the last sample.
    pub repainted: Option<Rect>,
    pub is_busy: bool,
}

/// What to do after a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Next {
    Done,
    /// Read the tree, and give its revision to [`Reaction::observe_tree`].
    ReadTree,
    /// Take a sample at the next event, or else at this time.
    WaitUntil(Instant),
}

/// The state of one wait for the app's reaction.
///
/// The wait is over after a quiet period, in which nothing is new and the app is idle. Motion that
/// stays in one place, as a caret's or a spinner's does, is not new.
pub(super) struct Reaction {
    began: Instant,
    with_tree: bool,
    /// Whether the app has outlasted a wait without going idle, as a game does.
    is_restless: bool,
    /// When the current quiet period began, and the tree's revision early in it.
    quiet_since: Instant,
    revision: Option<u64>,
    sampled_at: Instant,
    /// The rectangle around all repaints so far, and their number.
    repainted: Option<Rect>,
    repaints: u32,
}

impl Reaction {
    pub(super) fn new(now: Instant, with_tree: bool, is_restless: bool) -> Self {
        Self {
            began: now,
            with_tree,
            is_restless,
            quiet_since: now,
            revision: None,
            sampled_at: now,
            repainted: None,
            repaints: 0,
        }
    }

    pub(super) fn is_restless(&self) -> bool {
        self.is_restless
    }

    pub(super) fn is_animating(&self) -> bool {
        self.repaints >= ANIMATION_REPAINTS
    }

    pub(super) fn observe(&mut self, sample: Sample, now: Instant) -> Next {
        self.sampled_at = now;
        let mut has_news = sample.has_news;
        if let Some(area) = sample.repainted {
            self.repaints += 1;
            has_news |= !self.repainted.is_some_and(|known| known.encloses(area));
            self.repainted = Some(self.repainted.map_or(area, |known| known.union(area)));
        }
        let is_busy = sample.is_busy && !self.is_animating();
        let is_working = sample.is_blank || (is_busy && !self.is_restless);
        self.is_restless &= is_busy || self.is_animating();
        if has_news || is_working {
            (self.quiet_since, self.revision) = (now, None);
        }
        if now >= self.began + if is_working { WORK_TIMEOUT } else { MOTION_TIMEOUT } {
            self.is_restless |= is_busy;
            return Next::Done;
        }
        let needs_first_reading =
            self.revision.is_none() && now >= self.quiet_since + REACTION_QUIET / 4;
        match self.with_tree && (self.is_quiet() || needs_first_reading) {
            true => Next::ReadTree,
            false => self.done_or_wait(),
        }
    }

    pub(super) fn observe_tree(&mut self, revision: u64, now: Instant) -> Next {
        if self.revision.replace(revision).is_some_and(|earlier| earlier != revision) {
            self.quiet_since = now;
        }
        self.done_or_wait()
    }

    /// Whether the quiet period was long enough at the last sample.
    fn is_quiet(&self) -> bool {
        self.sampled_at >= self.quiet_since + REACTION_QUIET
    }

    fn done_or_wait(&self) -> Next {
        if self.is_quiet() {
            return Next::Done;
        }
        // Going idle sends no event.
        let poll = self.sampled_at + REACTION_QUIET / 3;
        Next::WaitUntil(poll.min(self.quiet_since + REACTION_QUIET))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// What an app shows at each millisecond, and the revision of its tree then.
    type Script = fn(u64) -> (Sample, u64);

    const IDLE: Sample =
        Sample { is_blank: false, has_news: false, repainted: None, is_busy: false };

    /// Looks every 10 ms. Gives when the reaction is over, and whether the app is then restless.
    fn play(script: Script, with_tree: bool, is_restless: bool) -> (u64, bool) {
        let began = Instant::now();
        let mut reaction = Reaction::new(began, with_tree, is_restless);
        for ms in (0..5000).step_by(10) {
            let ((sample, revision), now) = (script(ms), began + Duration::from_millis(ms));
            let mut next = reaction.observe(sample, now);
            if next == Next::ReadTree {
                next = reaction.observe_tree(revision, now);
            }
            match next {
                Next::Done => return (ms, reaction.is_restless()),
                Next::WaitUntil(time) => assert!(now < time && time <= now + REACTION_QUIET),
                Next::ReadTree => panic!("the tree is asked for twice at {ms} ms"),
            }
        }
        panic!("the reaction never ends")
    }

    fn repaint(x: u64) -> Sample {
        Sample { repainted: Some(Rect::new(x as i32, 0, 5, 5)), ..IDLE }
    }

    #[test]
    fn a_reaction_ends_after_a_quiet_spell_or_at_its_limit() {
        let cases: [(&str, Script, u64); 9] = [
            ("nothing happens", |_| (IDLE, 0), 50),
            ("a late log line", |ms| (Sample { has_news: ms == 40, ..IDLE }, 0), 90),
            ("a spinner in one place", |_| (repaint(0), 0), 50),
            ("something that slides for a while", |ms| (repaint(ms.min(120)), 0), 170),
            ("something that never stops sliding", |ms| (repaint(ms), 0), 400),
            ("work with nothing drawn", |ms| (Sample { is_busy: ms <= 300, ..IDLE }, 0), 350),
            (
                "a window that is blank at first",
                |ms| (Sample { is_blank: ms <= 200, ..IDLE }, 0),
                250,
            ),
            ("a window that stays blank", |_| (Sample { is_blank: true, ..IDLE }, 0), 1500),
            (
                "an animation that keeps it busy",
                |_| (Sample { is_busy: true, ..repaint(0) }, 0),
                60,
            ),
        ];
        for (what, script, ends) in cases {
            for with_tree in [false, true] {
                assert_eq!(play(script, with_tree, false), (ends, false), "{what}");
            }
        }
    }

    #[test]
    fn a_change_in_the_tree_alone_counts_if_the_tree_is_watched() {
        let cases: [(&str, Script, bool, u64); 4] = [
            ("before its first reading", |ms| (IDLE, u64::from(ms >= 10)), true, 50),
            ("within the quiet spell", |ms| (IDLE, u64::from(ms >= 30)), true, 100),
            ("all the time", |ms| (IDLE, ms), true, 400),
            ("unwatched", |ms| (IDLE, ms), false, 50),
        ];
        for (when, script, with_tree, ends) in cases {
            assert_eq!(play(script, with_tree, false).0, ends, "{when}");
        }
    }

    #[test]
    fn an_app_that_never_rests_is_waited_for_once() {
        let busy: Script = |_| (Sample { is_busy: true, ..IDLE }, 0);
        let cases = [
            ("the first time", busy, false, (1500, true)),
            ("the next time", busy, true, (50, true)),
            ("once it rests", |_| (IDLE, 0), true, (50, false)),
        ];
        for (when, script, is_restless, outcome) in cases {
            assert_eq!(play(script, false, is_restless), outcome, "{when}");
        }
    }
}
