//! The keyboard.

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, DEFAULT_TIMEOUT, Kind, Operation, Target};
use crate::a11y::{Node, States};
use crate::element::ElementAction;
use crate::input::keys::{self, Chord};
use crate::record::{Command, Content, Intent, Recording};
use crate::session::AppRun;
use crate::{Outcome, Reply, Result, env};

/// What a slow app may need for each key.
const TIME_PER_KEY: Duration = Duration::from_millis(20);

/// Type any Unicode text into the focused control, or a target. Newline is Return, tab is Tab.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Type {
    pub text: String,
    pub target: Option<Target>,
}

/// Press a chord (ctrl+s, Return, alt+F4) or a sequence ({CTRL+A}text{TAB 3}).
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Key {
    pub chord: String,
    pub target: Option<Target>,
}

/// The default timeout for pressing `count` keys.
pub(super) fn typing_time(count: usize) -> Duration {
    let dwell = env::TYPE_DWELL_MS.parse::<u16>().ok().flatten().unwrap_or(0);
    let each = TIME_PER_KEY + Duration::from_millis(dwell.into());
    DEFAULT_TIMEOUT + each.saturating_mul(count.try_into().unwrap_or(u32::MAX))
}

async fn press(cx: &Context<'_>, target: &Option<Target>, chords: &[Chord]) -> Result<Outcome> {
    // Until the app has been asked, the text may be a password.
    cx.set_secret(true);
    let run = cx.session.app_run()?;
    if let Some(selector) = Target::check(target)? {
        let mut action = ElementAction::new(cx, &run, selector.expected_revision())?;
        let outcome = action.press(selector, chords).await;
        return cx.finish(action, outcome?).await;
    }
    let perform = async {
        let (mut input, windows) = run.lock_input(&cx.delivery, cx.deadline).await?;
        windows.check_unblocked()?;
        let is_watched = cx.session.audit.is_some() || cx.session.announcer.has_listeners();
        // The history keeps typed text in any case.
        if is_watched || chords.iter().any(Chord::is_text) {
            note_recipient(cx, &run, chords).await;
        }
        input.press(chords, cx.session.settings.dwell).await?;
        Ok(Outcome::default())
    };
    cx.act(&run, perform).await
}

/// Tells the records whether these keys could reach a password field, or go to no field at all.
async fn note_recipient(cx: &Context<'_>, run: &AppRun, chords: &[Chord]) {
    let max_wait = Duration::from_secs(1) + run.lag();
    let tree = match &run.desktop.accessibility {
        Some(app) => match tokio::time::timeout(max_wait, app.tree(max_wait)).await {
            Ok(Ok(tree)) => tree,
            _ => return cx.set_secret(true),
        },
        None => Default::default(),
    };
    let moves_focus = chords.iter().rev().skip(1).any(|chord| !chord.is_text());
    let has_focus = |node: &Node| node.states.contains(States::FOCUSED);
    let mut passwords = tree.nodes.values().filter(|node| node.states.contains(States::PASSWORD));
    cx.set_secret(passwords.any(|field| moves_focus || has_focus(field)));
    if !tree.nodes.values().any(|node| has_focus(node) && node.role.is_field()) {
        cx.set_unseen();
    }
}

#[async_trait]
impl Operation for Type {
    type Output = Outcome;
    const NAME: &'static str = "type";
    const KIND: Kind = Kind::Action;
    const CONTENT_ARGUMENTS: &'static [&'static str] = &["text"];

    fn validate(&self) -> Result<()> {
        Target::check(&self.target).and(keys::of_text(&self.text)).map(drop)
    }

    fn target(&self) -> Option<String> {
        self.target.as_ref().map(Target::to_string)
    }

    fn timeout(&self) -> Duration {
        typing_time(self.text.chars().count())
    }

    fn content(&self) -> Option<Content> {
        Some(Content::Text(self.text.clone()))
    }

    fn recording(&self) -> Recording {
        Recording::new(Command::type_text(Some(&self.text)), Intent::Type)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Outcome> {
        press(cx, &self.target, &keys::of_text(&self.text)?).await
    }

    async fn reply(&self, outcome: Outcome) -> Result<Reply> {
        Ok(outcome.into_reply())
    }
}

impl Key {
    /// Whether it types characters, which the audit log treats as it does any typed text.
    fn holds_text(&self) -> bool {
        keys::parse(&self.chord).is_ok_and(|chords| chords.iter().any(Chord::is_text))
    }
}

#[async_trait]
impl Operation for Key {
    type Output = Outcome;
    const NAME: &'static str = "key";
    const CONTENT_ARGUMENTS: &'static [&'static str] = &["chord"];
    const KIND: Kind = Kind::Action;

    fn validate(&self) -> Result<()> {
        Target::check(&self.target).and(keys::parse(&self.chord)).map(drop)
    }

    fn target(&self) -> Option<String> {
        self.target.as_ref().map(Target::to_string)
    }

    fn timeout(&self) -> Duration {
        typing_time(keys::parse(&self.chord).map_or(0, |chords| chords.len() * 4))
    }

    fn content(&self) -> Option<Content> {
        self.holds_text().then(|| Content::Text(self.chord.clone()))
    }

    fn recording(&self) -> Recording {
        Recording::new(Command::key(&self.chord), Intent::Key)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Outcome> {
        press(cx, &self.target, &keys::parse(&self.chord)?).await
    }

    async fn reply(&self, outcome: Outcome) -> Result<Reply> {
        Ok(outcome.into_reply())
    }
}
