//! Element actions, which are not built yet.
use crate::input::keys::Chord;
use crate::op::Context;
use crate::session::Live;
use crate::{Button, ClickMethod, Error, Modifier, Outcome, Result, Selector};
pub(crate) struct Actor<'a>(&'a Live);
pub(crate) fn menu_path(path: &str) -> Result<Vec<String>> {
    Ok(path.split('>').map(String::from).collect())
}
impl<'a> Actor<'a> {
    pub(crate) fn new(_: &Context<'_>, live: &'a Live, _: Option<u64>) -> Result<Self> {
        Ok(Self(live))
    }
    pub(crate) async fn finish(self, outcome: Result<Outcome>) -> Result<Outcome> {
        outcome
    }
    pub(crate) async fn click(
        &mut self,
        _: &Selector,
        _: ClickMethod,
        _: Button,
        _: u32,
        _: &[Modifier],
    ) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn fill(&mut self, _: &Selector, _: &str) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn press(&mut self, _: &Selector, _: &[Chord]) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn hover(&mut self, _: &Selector) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn focus(&mut self, _: &Selector) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn set_checked(&mut self, _: &Selector, _: Option<bool>) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn set_expanded(&mut self, _: &Selector, _: bool) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn select(&mut self, _: &Selector, _: Option<&str>) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn scroll_into_view(&mut self, _: &Selector) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn drag(&mut self, _: &Selector, _: &Selector) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn highlight(&mut self, _: &Selector) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
    pub(crate) async fn menu(&mut self, _: Option<&Selector>, _: &[String]) -> Result<Outcome> {
        Err(Error::unsupported("element actions are not built yet"))
    }
}
