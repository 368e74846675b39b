//! What an app says about one object, before any of it is interpreted.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::protocol::{Address, Interfaces, Native, NativeStates, State};
use super::rows::HEADER_ROW;
use super::text::Run;
use super::toolkits::{CellKeys, Toolkit};
use crate::a11y::{Gap, Range};
use crate::{Rect, Size};

/// Up to this many children are all read, so that those out of view can be found too.
pub(super) const FEW_CHILDREN: i32 = 200;

bitflags::bitflags! {
    /// The groups of facts that are read, and go out of date, together.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Parts: u16 {
        /// Role and interfaces.
        const KIND = 1;
        const STATE = 1 << 1;
        const NAME = 1 << 2;
        const DESCRIPTION = 1 << 3;
        /// The number of children. If it has changed, they are listed again.
        const COUNT = 1 << 4;
        const CHILDREN = 1 << 5;
        const BOUNDS = 1 << 6;
        /// Text, number or choice.
        const CONTENT = 1 << 7;
        /// Attributes and relations.
        const DETAILS = 1 << 8;

        /// Left unread for as long as the object is hidden.
        const WHEN_SHOWN = Self::BOUNDS.bits() | Self::CONTENT.bits() | Self::DETAILS.bits();
        /// What changes when something else moves or is uncovered.
        const PLACE = Self::STATE.bits() | Self::BOUNDS.bits();
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Facts {
    pub toolkit: &'static Toolkit,
    /// The number of the role, which may be newer than this code.
    pub role: u32,
    pub interfaces: Interfaces,
    pub states: NativeStates,
    pub name: String,
    pub description: String,
    pub child_count: i32,
    pub listing: Arc<Listing>,
    /// It stands for a plug, which is the root of another toolkit's tree, and may yet lack that.
    pub is_socket: bool,
    /// In the toolkit's own coordinates.
    pub extents: Option<Rect>,
    /// Known even for some objects that have no position.
    pub size: Size,
    /// It is listed but not drawn: another page of a stack, a row out of view.
    pub unmapped: bool,
    pub text: Option<String>,
    /// Its text is drawn as bullets, although its role is not that of a password.
    pub masked: bool,
    pub text_is_cut: bool,
    pub runs: Vec<Run>,
    pub range: Option<Range>,
    /// The name of a combo box's selected child.
    pub choice: Option<String>,
    pub details: Details,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Details {
    pub developer_id: String,
    pub level: Option<u32>,
    /// The ARIA role, where the toolkit passes it on.
    pub aria_role: String,
    /// The HTML element that it stands for.
    pub tag: String,
    /// How many items its list has, listed or not.
    pub set_size: Option<u64>,
    pub placeholder: String,
    pub labelled_by: Vec<Address>,
    /// A cell that is drawn as a check box.
    pub toggles: bool,
    /// A button that has a menu.
    pub shows_menu: bool,
    /// The text of the first of `labelled_by`.
    pub label_text: String,
    pub is_popup: bool,
    /// The attribute that names its toolkit, if its attributes were read.
    pub toolkit: Option<String>,
}

/// An object's children, or those of them that are in view.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Listing {
    pub children: Vec<Child>,
    pub gap: Option<Gap>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Child {
    pub address: Address,
    /// Row and column, for a table that lists cells without rows. Headers are in row -1.
    pub cell: Option<(i32, i32)>,
    /// Where the parent draws it, counted from the parent's corner, if it cannot tell that itself.
    pub place: Option<Rect>,
    /// Whether its table is to be asked for it again.
    pub is_outdated: bool,
}

impl Child {
    pub(super) fn plain(address: Address) -> Self {
        Self { address, cell: None, place: None, is_outdated: false }
    }
}

impl Listing {
    pub(super) fn plain(children: impl IntoIterator<Item = Address>) -> Self {
        Self { children: children.into_iter().map(Child::plain).collect(), ..Self::default() }
    }

    /// The row and column of each child.
    pub(super) fn places(&self) -> impl Iterator<Item = Option<(i32, i32)>> {
        self.children.iter().map(|child| child.cell)
    }

    pub(super) fn has_only_headers(&self) -> bool {
        self.places().all(|place| matches!(place, Some((HEADER_ROW, _))))
    }

    /// The children that were outdated `before`, and have not been replaced.
    pub(super) fn kept_though_outdated(&self, before: &Self) -> Vec<Address> {
        let outdated = before.children.iter().filter(|it| it.is_outdated).map(|it| &it.address);
        let outdated: HashSet<_> = outdated.collect();
        let all = self.children.iter().map(|child| &child.address);
        all.filter(|address| outdated.contains(address)).cloned().collect()
    }

    /// The children that were in another row or column `before`.
    pub(super) fn displaced(&self, before: &Self) -> Vec<Address> {
        let places: HashMap<_, _> =
            before.children.iter().map(|it| (&it.address, it.cell)).collect();
        let has_moved = |it: &&Child| places.get(&it.address).is_some_and(|cell| *cell != it.cell);
        self.children.iter().filter(has_moved).map(|child| child.address.clone()).collect()
    }
}

impl Facts {
    /// Whether it is a large table that makes a new object each time it is asked for a cell. All of
    /// those cost far more to read than a repaint changes, yet an old one may keep erased text.
    pub(super) fn renews_cells(&self) -> bool {
        self.offers(Interfaces::TABLE)
            && self.listing.gap.is_some()
            && (self.toolkit.tables.cell_keys)(self) == CellKeys::Place
    }

    pub(super) fn native(&self) -> Native {
        Native::try_from(self.role).unwrap_or(Native::Unknown)
    }

    pub(super) fn is(&self, state: State) -> bool {
        self.states.has(state)
    }

    pub(super) fn offers(&self, interface: Interfaces) -> bool {
        self.interfaces.contains(interface)
    }

    /// Whether it makes up its children on demand, so that only those in view may be asked for.
    pub(super) fn is_virtual(&self) -> bool {
        const MAX_CHILDREN: i32 = 50_000;
        // A GTK list box makes the same claim, but its rows are ordinary widgets.
        let is_long_list = self.child_count > FEW_CHILDREN && self.native() != Native::ListBox;
        (self.toolkit.tables.is_virtual)(self)
            || (self.is(State::ManagesDescendants)
                && (self.offers(Interfaces::TABLE) || is_long_list))
            || !(0..=MAX_CHILDREN).contains(&self.child_count)
    }

    pub(super) fn is_oriented(&self) -> bool {
        self.is(State::Horizontal) || self.is(State::Vertical)
    }

    /// Whether it is of a kind that developers give no label or id.
    pub(super) fn is_anonymous(&self) -> bool {
        use Native::*;
        matches!(self.native(), Filler | Separator | Viewport | TableCell)
    }
}
