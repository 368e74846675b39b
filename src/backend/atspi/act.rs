//! Requests to a single element.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join;
use zbus::zvariant::Value;

use super::facts::Facts;
use super::link::{Answer, Fault, PROPERTIES, Remote, optional};
use super::peer::Peer;
use super::protocol::{
    ACCESSIBLE, ACTION, Address, COMPONENT, EDITABLE_TEXT, Interfaces, NativeStates, SELECTION,
    State, TABLE, TEXT, VALUE,
};
use super::questions::{self, Context, Questions};
use super::refresh::{Refresher, bus_failed};
use super::text;
use crate::a11y::{Node, Range, States};
use crate::backend::NativeAction;
use crate::{ElementId, Error, Result, Role};

/// The names of actions that do what a click does, best first. Others may destroy something.
const CLICKS: &[&str] = &[
    "click",
    "press",
    "tap",
    "toggle",
    "activate",
    "jump",
    "check",
    "uncheck",
    "dodefault",
    "showmenu",
];

/// The names of actions that open or close a row of a tree.
const EXPANDS: &[&str] = &["expand or contract", "expand or collapse", "listitem.toggle-expand"];

/// How long an action is waited for before the app is asked whether it has gone on meanwhile.
const ACTION_TIME: Duration = Duration::from_millis(100);

/// The most characters that `text` reads, which keeps the reply within what a bus carries.
const MAX_TEXT: i32 = 8 << 20;

pub(super) struct Target {
    peer: Arc<Peer>,
    address: Address,
    role: u32,
    interfaces: Interfaces,
    questions: Questions,
    /// The parent, if it keeps a selection of its children.
    selector: Option<Address>,
    /// The parent, if it is a table or a long list, which is selected in by rows.
    table: Option<Address>,
    /// What holds a scroll bar's value, which may be a part of it.
    slider: Option<(Address, Facts)>,
    /// The vertical scroll bar of a view that lists none.
    unlisted_bar: Option<Address>,
    node: Arc<Node>,
}

pub(super) fn gone(element: ElementId) -> Error {
    Error::stale(format!("element #{} is gone; take a new snapshot", element.0))
}

fn secret() -> Error {
    Error::unsupported("the text of a password field is never read")
}

impl Target {
    pub(super) fn of(mirror: &Refresher, element: ElementId) -> Result<Self> {
        let node = mirror.tree.nodes.get(&element).ok_or_else(|| gone(element))?;
        let (handle, synthetic) = mirror.identities.source(element).ok_or_else(|| gone(element))?;
        let object = mirror.store.get(handle).ok_or_else(|| gone(element))?;
        let parent = object.parent.and_then(|parent| mirror.store.get(parent));
        let table = parent.filter(|parent| parent.facts.offers(Interfaces::TABLE));
        let parent = parent.filter(|parent| {
            parent.facts.offers(Interfaces::SELECTION) && !parent.facts.is_virtual()
        });
        let inner = object.children.iter().filter_map(|child| mirror.store.get(*child));
        let mut parts = inner.chain([object]).filter(|_| node.role == Role::ScrollBar);
        let slider = parts.find(|part| part.facts.range.is_some());
        Ok(Self {
            slider: slider.map(|slider| (slider.address.clone(), slider.facts.clone())),
            unlisted_bar: mirror.scroll_bars.vertical_of(&object.address).cloned(),
            peer: mirror.peer(&object.address),
            address: object.address.clone(),
            role: object.facts.role,
            interfaces: if synthetic { Interfaces::empty() } else { object.facts.interfaces },
            questions: questions::about(&object.facts, Context::default()),
            selector: parent.map(|parent| parent.address.clone()),
            table: table.map(|table| table.address.clone()),
            node: node.clone(),
        })
    }

    fn remote(&self) -> Remote<'_> {
        self.peer.at(&self.address.path)
    }

    fn offers(&self, interface: Interfaces) -> bool {
        self.interfaces.contains(interface)
    }

    fn failure(&self, fault: Fault) -> Error {
        match fault {
            Fault::Closed if self.peer.bus_is_closed() => bus_failed(),
            _ => gone(self.node.id),
        }
    }

    /// Checks that the path still names a live object of the same kind.
    async fn confirm(&self) -> Answer<()> {
        let (role, states) = try_join(
            self.remote().call::<u32>(ACCESSIBLE, "GetRole", &()),
            self.remote().call::<Vec<u32>>(ACCESSIBLE, "GetState", &()),
        )
        .await?;
        let alive = role == self.role && !NativeStates::from_words(&states).has(State::Defunct);
        if alive { Ok(()) } else { Err(Fault::Refused) }
    }

    pub(super) async fn has_focus(&self) -> Result<bool> {
        let states = self.remote().call::<Vec<u32>>(ACCESSIBLE, "GetState", &()).await;
        let states = states.map_err(|fault| self.failure(fault))?;
        Ok(NativeStates::from_words(&states).has(State::Focused))
    }

    pub(super) async fn text(&self) -> Result<String> {
        self.confirm().await.map_err(|fault| self.failure(fault))?;
        if self.node.states.contains(States::PASSWORD) {
            return Err(secret());
        }
        if self.offers(Interfaces::TEXT) {
            let (text, has_more) =
                text::read(self.remote(), MAX_TEXT).await.map_err(|f| self.failure(f))?;
            if text.is_empty() && has_more {
                return Err(Error::unsupported(
                    "the app does not hand out this text, as Swing does not one with an emoji; copy it and read the clipboard",
                ));
            }
            if self.node.role == Role::TextBox
                && text::is_masked(self.remote(), &text, self.questions).await != Ok(false)
            {
                return Err(secret());
            }
            let text = text.replace(text::CHILD, "");
            if !text.is_empty() || self.node.states.contains(States::EDITABLE) {
                return Ok(text);
            }
        }
        Ok(self.node.value.clone().unwrap_or_else(|| self.node.name.clone()))
    }

    pub(super) async fn perform(&self, action: NativeAction) -> Result<bool> {
        self.confirm().await.map_err(|fault| self.failure(fault))?;
        match self.request(action).await {
            Ok(taken) => Ok(taken),
            Err(Fault::Refused) => Ok(false),
            Err(fault) => Err(self.failure(fault)),
        }
    }

    async fn request(&self, action: NativeAction) -> Answer<bool> {
        const ANYWHERE: u32 = 6;
        let remote = self.remote();
        match action {
            NativeAction::Press if self.offers(Interfaces::ACTION) => self.press().await,
            NativeAction::ToggleExpanded if self.offers(Interfaces::ACTION) => {
                self.act(|names| first_among(EXPANDS, names)).await
            }
            NativeAction::Focus if self.offers(Interfaces::COMPONENT) => {
                remote.call(COMPONENT, "GrabFocus", &()).await
            }
            NativeAction::ScrollIntoView if self.offers(Interfaces::COMPONENT) => {
                remote.call(COMPONENT, "ScrollTo", &ANYWHERE).await
            }
            NativeAction::ScrollBy(notches) => {
                let Some((slider, facts)) = &self.slider else { return Ok(false) };
                let Some(step) = (facts.toolkit.scroll_step)(facts, notches) else {
                    return Ok(false);
                };
                let slider = self.peer.at(&slider.path);
                let now: f64 = slider.get(VALUE, "CurrentValue").await?;
                let Range { min, max, .. } = facts.range.unwrap_or_default();
                let value = Value::F64((now + step).min(max).max(min));
                slider.send(PROPERTIES, "Set", &(VALUE, "CurrentValue", value)).await.map(|_| true)
            }
            NativeAction::ScrollTo(share) => {
                let bar = match &self.slider {
                    // Such a bar can be moved past the end of its view.
                    Some((_, facts)) if (facts.toolkit.scroll_step)(facts, 2).is_some() => None,
                    Some((slider, _)) => Some(slider),
                    None => self.unlisted_bar.as_ref(),
                };
                let Some(bar) = bar.map(|bar| self.peer.at(&bar.path)) else { return Ok(false) };
                let (min, max): (f64, f64) =
                    try_join(bar.get(VALUE, "MinimumValue"), bar.get(VALUE, "MaximumValue"))
                        .await?;
                let value = Value::F64((min + share * (max - min)).round());
                bar.send(PROPERTIES, "Set", &(VALUE, "CurrentValue", value)).await.map(|_| true)
            }
            NativeAction::Select => {
                if let Some(table) = &self.table {
                    let table = self.peer.at(&table.path);
                    return Ok(self.peer.toolkit.selects_rows && select_row(table, remote).await?);
                }
                let Some(parent) = &self.selector else { return Ok(false) };
                let index: i32 = remote.call(ACCESSIBLE, "GetIndexInParent", &()).await?;
                let parent = self.peer.at(&parent.path);
                Ok(index >= 0 && parent.call(SELECTION, "SelectChild", &index).await?)
            }
            NativeAction::SelectText if self.offers(Interfaces::TEXT) => {
                let length: i32 = remote.get(TEXT, "CharacterCount").await?;
                let count: i32 = remote.call(TEXT, "GetNSelections", &()).await?;
                match count {
                    0 => remote.call(TEXT, "AddSelection", &(0, length)).await,
                    _ => remote.call(TEXT, "SetSelection", &(0, 0, length)).await,
                }
            }
            NativeAction::SetText(text) if self.offers(Interfaces::EDITABLE_TEXT) => {
                // D-Bus ends the connection of whoever sends a NUL in a string.
                Ok(!text.contains('\0')
                    && remote.call(EDITABLE_TEXT, "SetTextContents", &text).await?)
            }
            NativeAction::SetNumber(number) if self.offers(Interfaces::VALUE) => {
                let arguments = (VALUE, "CurrentValue", Value::F64(number));
                remote.send(PROPERTIES, "Set", &arguments).await.map(|_| true)
            }
            _ => Ok(false),
        }
    }

    pub(super) fn toggles_as_click(&self) -> bool {
        self.peer.toolkit.toggles_as_click
    }

    async fn press(&self) -> Answer<bool> {
        // To activate a text field is to press Return in it.
        let is_taken =
            !self.node.states.contains(States::EDITABLE) && self.act(click_among).await?;
        if is_taken && self.node.role == Role::Button {
            // A timer may be late by a tenth.
            tokio::time::sleep(self.peer.toolkit.press_time.mul_f32(1.1)).await;
        }
        Ok(is_taken)
    }

    /// Performs the action that `choose` picks by the names of all.
    async fn act(&self, choose: fn(&[String]) -> Option<i32>) -> Answer<bool> {
        const MAX_ACTIONS: i32 = 32;
        let remote = self.remote();
        let count: i32 = remote.get(ACTION, "NActions").await?;
        let mut names = Vec::new();
        for index in 0..count.min(MAX_ACTIONS) {
            let name: Option<String> = optional(remote.call(ACTION, "GetName", &index).await)?;
            names.push(name.unwrap_or_default());
        }
        let Some(index) = choose(&names) else { return Ok(false) };
        // An action may run a dialog's loop. Until that ends, GTK 3 reads nothing more from the
        // connection that asked, and Qt holds back its answer.
        let spare = self.peer.spare_link().await;
        let asked =
            spare.as_ref().map_or(remote, |it| it.at(&self.address.app, &self.address.path));
        let has_gone_on = async {
            tokio::time::sleep(ACTION_TIME).await;
            remote.send(ACCESSIBLE, "GetRole", &()).await
        };
        tokio::select! {
            biased;
            // An app that exits in answer has taken the request.
            answer = asked.call(ACTION, "DoAction", &index) => Ok(answer.unwrap_or(true)),
            _ = has_gone_on => Ok(true),
        }
    }
}

/// Leaves only the row of `cell` selected in `table`.
async fn select_row(table: Remote<'_>, cell: Remote<'_>) -> Answer<bool> {
    const MAX_SELECTED: usize = 1000;
    let index: i32 = cell.call(ACCESSIBLE, "GetIndexInParent", &()).await?;
    let row: i32 = table.call(TABLE, "GetRowAtIndex", &index).await?;
    if index < 0 || row < 0 || !table.call::<bool>(TABLE, "AddRowSelection", &row).await? {
        return Ok(false);
    }
    let selected: Option<Vec<i32>> = optional(table.call(TABLE, "GetSelectedRows", &()).await)?;
    for other in selected.into_iter().flatten().filter(|it| *it != row).take(MAX_SELECTED) {
        optional(table.send(TABLE, "RemoveRowSelection", &other).await)?;
    }
    Ok(true)
}

fn click_among(names: &[String]) -> Option<i32> {
    first_among(CLICKS, names)
}

/// The index in `names` of the first of `wanted` that is there.
fn first_among(wanted: &[&str], names: &[String]) -> Option<i32> {
    let position = |one: &&str| names.iter().position(|name| name.eq_ignore_ascii_case(one));
    wanted.iter().find_map(position).and_then(|index| index.try_into().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_click_like_action_is_chosen() {
        let among = |names: &[&str]| click_among(&Vec::from_iter(names.iter().map(|&n| n.into())));
        assert_eq!(among(&["SetFocus", "Press"]), Some(1));
        assert_eq!(among(&["doDefault", "showContextMenu"]), Some(0));
        assert_eq!(among(&["text.delete-line", "clipboard.cut"]), None);
    }
}
