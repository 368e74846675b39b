//! The words for states that outlines print and selectors test.

use super::{Role, States, Visibility};

/// A state of an element, as outlines print it and selectors test it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Checked,
    Unchecked,
    Mixed,
    Selected,
    Expanded,
    Collapsed,
    Disabled,
    Enabled,
    Editable,
    ReadOnly,
    Multiline,
    Password,
    Required,
    Invalid,
    Busy,
    Modal,
    Focused,
    Visible,
    Offscreen,
    Hidden,
    Unread,
}

impl State {
    /// Every state with its word, in the order of an outline line.
    pub(super) const ALL: [(&str, State); 21] = [
        ("checked", Self::Checked),
        ("unchecked", Self::Unchecked),
        ("mixed", Self::Mixed),
        ("selected", Self::Selected),
        ("expanded", Self::Expanded),
        ("collapsed", Self::Collapsed),
        ("disabled", Self::Disabled),
        ("enabled", Self::Enabled),
        ("editable", Self::Editable),
        ("readonly", Self::ReadOnly),
        ("multiline", Self::Multiline),
        ("password", Self::Password),
        ("required", Self::Required),
        ("invalid", Self::Invalid),
        ("busy", Self::Busy),
        ("modal", Self::Modal),
        ("focused", Self::Focused),
        ("visible", Self::Visible),
        ("offscreen", Self::Offscreen),
        ("hidden", Self::Hidden),
        ("unread", Self::Unread),
    ];

    pub(crate) fn as_str(self) -> &'static str {
        Self::ALL.iter().find(|(_, state)| *state == self).map_or("", |(word, _)| word)
    }

    pub(super) fn holds(self, role: Role, states: States, visibility: Visibility) -> bool {
        let has = |flag| states.contains(flag);
        match self {
            Self::Checked => has(States::CHECKED),
            Self::Unchecked => {
                (role.is_toggle() || has(States::CHECKABLE))
                    && !states.intersects(States::CHECKED | States::MIXED)
            }
            Self::Mixed => has(States::MIXED),
            Self::Selected => has(States::SELECTED),
            Self::Expanded => has(States::EXPANDED),
            Self::Collapsed => has(States::EXPANDABLE) && !has(States::EXPANDED),
            Self::Disabled => has(States::DISABLED),
            Self::Enabled => !has(States::DISABLED),
            Self::Editable => {
                has(States::EDITABLE) && !states.intersects(States::READONLY | States::DISABLED)
            }
            Self::ReadOnly => has(States::READONLY),
            Self::Multiline => has(States::MULTILINE),
            Self::Password => has(States::PASSWORD),
            Self::Required => has(States::REQUIRED),
            Self::Invalid => has(States::INVALID),
            Self::Busy => has(States::BUSY),
            Self::Modal => has(States::MODAL),
            Self::Focused => has(States::FOCUSED),
            Self::Visible => visibility.is_showing(),
            Self::Offscreen => matches!(visibility, Visibility::ScrolledOut { .. }),
            Self::Unread => has(States::UNREAD),
            Self::Hidden => visibility == Visibility::Hidden,
        }
    }

    /// The ability that the element lacks for this state, or its absence, to mean anything.
    ///
    /// An app may draw a tick or an arrow without reporting it.
    pub(super) fn missing_ability(self, role: Role, states: States) -> Option<&'static str> {
        match self {
            Self::Checked | Self::Unchecked | Self::Mixed => {
                let signs = States::CHECKABLE | States::CHECKED | States::MIXED;
                (!role.is_toggle() && !states.intersects(signs)).then_some("checked")
            }
            Self::Expanded | Self::Collapsed => {
                (!states.intersects(States::EXPANDABLE | States::EXPANDED)).then_some("expanded")
            }
            _ => None,
        }
    }

    /// Whether it differs from what is usual for `role`, so that a line mentions it.
    pub(super) fn is_notable(self, role: Role) -> bool {
        match self {
            Self::Unchecked | Self::Enabled | Self::Editable | Self::Multiline | Self::Visible => {
                false
            }
            Self::Collapsed => !matches!(role, Role::ComboBox | Role::Menu | Role::MenuItem),
            Self::ReadOnly | Self::Password => role.is_field(),
            _ => true,
        }
    }
}
