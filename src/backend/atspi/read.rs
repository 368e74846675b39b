//! Reads one object from its app, with all the calls that can be in flight together.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::{try_join, try_join3, try_join4, try_join5};

use super::facts::{Details, Facts, Listing, Parts};
use super::link::{Answer, Fault, Remote, optional};
use super::peer::Peer;
use super::protocol::{
    ACCESSIBLE, ACTION, Address, COMPONENT, Interfaces, Native, NativeStates, Reference, SELECTION,
    State, TEXT, Toolkit, VALUE, rect_of,
};
use super::table;
use crate::a11y::{Gap, Range};
use crate::{Rect, Size};

/// The most characters of an object's text that the tree holds.
const TEXT_START: i32 = 2_000;

/// What the object's place in the tree says about it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Context {
    pub parent_is_dormant: bool,
    /// A cell of a table, which Qt calls invisible while it is merely out of view.
    pub is_cell: bool,
    pub in_menu: bool,
    pub parent_picks_children: bool,
    pub parent_is_off_screen: bool,
    /// Below a root pane, where GTK 3 widgets and an app's own objects are mixed.
    pub in_root_pane: bool,
    /// The extents of a parent that shows only part of it.
    pub viewport: Option<Rect>,
}

impl Context {
    /// Whether the object is certainly not shown, so that little needs to be known about it.
    pub(super) fn is_dormant(self, facts: &Facts) -> bool {
        self.parent_is_dormant || !(facts.is(State::Visible) || self.is_cell)
    }
}

async fn when<T>(wanted: bool, read: impl Future<Output = Answer<T>>) -> Answer<Option<T>> {
    if wanted { read.await.map(Some) } else { Ok(None) }
}

/// Brings `parts` of `facts` up to date, and returns the parts that it put off.
/// `Refused` means that the object is gone.
pub(super) async fn object(
    peer: &Peer,
    path: &str,
    facts: &mut Facts,
    mut parts: Parts,
    context: Context,
) -> Answer<Parts> {
    let remote = peer.at(path);
    facts.toolkit = peer.toolkit;
    let count_before = facts.child_count;
    basics(remote, facts, parts).await?;
    if facts.is(State::Defunct) {
        return Err(Fault::Refused);
    }
    if facts.child_count != count_before {
        parts |= Parts::CHILDREN;
    }
    let may_have_scrolled = facts.is_virtual() && parts.contains(Parts::BOUNDS);
    let same_children = !parts.contains(Parts::CHILDREN);
    let mut put_off = Parts::empty();
    if context.is_dormant(facts) {
        put_off = parts & Parts::WHEN_SHOWN;
        parts -= put_off;
    }

    let known = &*facts;
    // GTK 3 would only say that it has no position.
    let still_away = peer.toolkit == Toolkit::Gtk3
        && !known.is(State::Showing)
        && known.extents.is_none()
        && (known.size.width > 1 || context.parent_is_off_screen);
    let placed =
        parts.contains(Parts::BOUNDS) && known.offers(Interfaces::COMPONENT) && !still_away;
    let (extents, listing, content, details) = try_join4(
        when(placed, place(peer.toolkit, remote, context)),
        when(
            !same_children || may_have_scrolled,
            children(peer, path, known, context, same_children),
        ),
        when(parts.contains(Parts::CONTENT), content(peer, remote, known)),
        when(parts.contains(Parts::DETAILS), details(remote, known, context)),
    )
    .await?;

    if let Some((extents, unmapped)) = extents {
        facts.unmapped = unmapped;
        let side = |length: i32| u32::try_from(length).unwrap_or(0);
        facts.extents = extents.and_then(rect_of);
        facts.size = extents.map_or(Size::default(), |e| Size::new(side(e.2), side(e.3)));
    }
    if let Some(listing) = listing {
        facts.listing = Arc::new(listing);
    }
    if let Some(Content { text, masked, range, choice }) = content {
        facts.masked = masked || (facts.masked && text.as_ref().is_some_and(|(t, _)| t.is_empty()));
        let text = text.filter(|_| !facts.masked);
        facts.text_is_cut = text.as_ref().is_some_and(|(_, is_cut)| *is_cut);
        (facts.text, facts.range, facts.choice) = (text.map(|(text, _)| text), range, choice);
    }
    if let Some(details) = details {
        facts.details = details;
    }
    Ok(put_off)
}

async fn basics(remote: Remote<'_>, facts: &mut Facts, parts: Parts) -> Answer<()> {
    let string = |name| async move { optional(remote.get::<String>(ACCESSIBLE, name).await) };
    let kind = try_join(
        remote.call::<u32>(ACCESSIBLE, "GetRole", &()),
        remote.call::<Vec<String>>(ACCESSIBLE, "GetInterfaces", &()),
    );
    let (kind, states, name, description, count) = try_join5(
        when(parts.contains(Parts::KIND), kind),
        when(parts.contains(Parts::STATE), remote.call::<Vec<u32>>(ACCESSIBLE, "GetState", &())),
        when(parts.contains(Parts::NAME), string("Name")),
        when(parts.contains(Parts::DESCRIPTION), string("Description")),
        when(parts.contains(Parts::COUNT), remote.get::<i32>(ACCESSIBLE, "ChildCount")),
    )
    .await?;
    if let Some((role, interfaces)) = kind {
        (facts.role, facts.interfaces) = (role, Interfaces::named(&interfaces));
    }
    if let Some(words) = states {
        facts.states = NativeStates::from_words(&words);
    }
    if let Some(name) = name {
        facts.name = name.unwrap_or_default();
    }
    if let Some(description) = description {
        facts.description = description.unwrap_or_default();
    }
    facts.child_count = count.unwrap_or(facts.child_count);
    Ok(())
}

type Extents = (i32, i32, i32, i32);

/// The extents, and whether it is unmapped. GTK 4 goes on giving the last extents of a widget that
/// it no longer draws, and sets no state; but such a widget does not contain its own middle.
async fn place(
    toolkit: Toolkit,
    remote: Remote<'_>,
    context: Context,
) -> Answer<(Option<Extents>, bool)> {
    let coordinates = toolkit.coordinates();
    let extents = optional(remote.call(COMPONENT, "GetExtents", &coordinates).await)?;
    let unmapped = match extents.and_then(rect_of).filter(|_| toolkit == Toolkit::Gtk4) {
        Some(rect) if rect.size() == Size::default() => true,
        Some(rect) if context.parent_picks_children => {
            let middle = (rect.center().x, rect.center().y, coordinates);
            optional(remote.call(COMPONENT, "Contains", &middle).await)? == Some(false)
        }
        _ => false,
    };
    Ok((extents, unmapped))
}

/// With `same_children`, only the part of them that is in view can have changed.
async fn children(
    peer: &Peer,
    path: &str,
    facts: &Facts,
    context: Context,
    same_children: bool,
) -> Answer<Listing> {
    if facts.child_count == 0 {
        return Ok(Listing::default());
    }
    if facts.is_virtual() {
        return Box::pin(table::in_view(peer, path, facts, context, same_children)).await;
    }
    all_children(peer.at(path)).await
}

pub(super) async fn all_children(remote: Remote<'_>) -> Answer<Listing> {
    let listed = optional(remote.call::<Vec<Reference>>(ACCESSIBLE, "GetChildren", &()).await)?;
    let mut listing = Listing::plain(listed.iter().flatten().filter_map(Address::of));
    if listing.children.is_empty() && listed.is_none_or(|nulls| !nulls.is_empty()) {
        listing.gap = Some(Gap::Unreadable);
    }
    Ok(listing)
}

struct Content {
    text: Option<(String, bool)>,
    masked: bool,
    range: Option<Range>,
    choice: Option<String>,
}

async fn content(peer: &Peer, remote: Remote<'_>, facts: &Facts) -> Answer<Content> {
    let chooses = facts.native() == Native::ComboBox && facts.offers(Interfaces::SELECTION);
    let (text, range, choice) = try_join3(
        when(has_own_text(facts), async { optional(text(remote, TEXT_START).await) }),
        when(has_range(facts), async { optional(range(remote).await) }),
        when(chooses, async { optional(choice(peer, remote).await) }),
    )
    .await?;
    let text = text.flatten();
    let may_be_masked = peer.toolkit == Toolkit::Gtk4 && !facts.is(State::MultiLine);
    let masked = match &text {
        Some((text, _)) if may_be_masked && !text.is_empty() => is_masked(remote, text).await?,
        _ => false,
    };
    Ok(Content { text, masked, range: range.flatten(), choice: choice.flatten().flatten() })
}

/// A GTK 4 entry that hides its text still hands it out, but gives single characters as drawn.
pub(super) async fn is_masked(remote: Remote<'_>, text: &str) -> Answer<bool> {
    const CHARACTER: u32 = 0;
    let index = text.chars().position(|c| !matches!(c, '*' | '•' | '●')).unwrap_or(0);
    let drawn = remote.call(TEXT, "GetStringAtOffset", &(index as i32, CHARACTER)).await;
    let drawn = optional::<(String, i32, i32)>(drawn)?.and_then(|(drawn, ..)| drawn.chars().next());
    Ok(drawn
        .is_some_and(|drawn| !drawn.is_alphanumeric() && text.chars().nth(index) != Some(drawn)))
}

/// Swing and LibreOffice give a number to every button.
fn has_range(facts: &Facts) -> bool {
    use Native::*;
    facts.offers(Interfaces::VALUE)
        && match facts.native() {
            Slider | Dial | SpinButton | ScrollBar | ProgressBar | LevelBar | Rating => true,
            _ => facts.toolkit == Toolkit::Gtk4,
        }
}

/// Whether its text says something that its name and children do not.
fn has_own_text(facts: &Facts) -> bool {
    use Native::*;
    facts.offers(Interfaces::TEXT)
        && match facts.native() {
            PasswordText => false,
            Text | Entry | Editbar | Terminal | SpinButton | DateEditor | ComboBox => true,
            TableCell | Paragraph | Heading => facts.child_count == 0,
            Label | Static | StatusBar => facts.name.is_empty() && facts.child_count == 0,
            _ => false,
        }
}

/// Up to `limit` characters, and whether there are more.
pub(super) async fn text(remote: Remote<'_>, limit: i32) -> Answer<(String, bool)> {
    let length: i32 = remote.get(TEXT, "CharacterCount").await?;
    if length <= 0 {
        return Ok((String::new(), false));
    }
    let text: String = remote.call(TEXT, "GetText", &(0, length.min(limit))).await?;
    // Swing gives none of a text that holds an emoji.
    let has_more = length > limit || text.is_empty();
    Ok((text, has_more))
}

async fn range(remote: Remote<'_>) -> Answer<Range> {
    let number = |name| async move {
        let number = optional(remote.get::<f64>(VALUE, name).await)?;
        Ok(number.filter(|number| number.is_finite()))
    };
    let (value, min, max, step) = try_join4(
        number("CurrentValue"),
        number("MinimumValue"),
        number("MaximumValue"),
        number("MinimumIncrement"),
    )
    .await?;
    let value = value.ok_or(Fault::Refused)?;
    // For no step, Swing gives the least number there is.
    let step = step.filter(|step| step.is_normal()).unwrap_or(0.0);
    Ok(Range { value, min: min.unwrap_or(0.0), max: max.unwrap_or(0.0), step })
}

async fn choice(peer: &Peer, remote: Remote<'_>) -> Answer<Option<String>> {
    if remote.get::<i32>(SELECTION, "NSelectedChildren").await? < 1 {
        return Ok(None);
    }
    let child: Reference = remote.call(SELECTION, "GetSelectedChild", &0).await?;
    let Some(child) = Address::of(&child) else { return Ok(None) };
    peer.at(&child.path).get(ACCESSIBLE, "Name").await.map(Some)
}

async fn details(remote: Remote<'_>, facts: &Facts, context: Context) -> Answer<Details> {
    const LABELLED_BY: u32 = 2;
    use Native::*;
    let (toolkit, role) = (facts.toolkit, facts.native());
    let may_be_foreign = toolkit == Toolkit::Gtk3 && context.in_root_pane && role != TableCell;
    let is_input = matches!(role, Text | Entry | PasswordText | SpinButton);
    let is_anonymous = matches!(role, Filler | Separator | Viewport | TableCell);
    // Swing names a control after its label, and warns when asked for the relation.
    let is_unlabelled = is_anonymous
        || toolkit == Toolkit::Swing
        || matches!(role, Label | Static | ScrollBar | MenuItem | TableColumnHeader)
        || (role == Panel && facts.name.is_empty() && toolkit == Toolkit::Gtk4);
    let has_attributes = match toolkit {
        Toolkit::Gtk3 | Toolkit::Gtk4 => is_input || role == Heading || may_be_foreign,
        Toolkit::Qt | Toolkit::Swing => false,
        Toolkit::Chromium | Toolkit::AccessKit | Toolkit::Other => role != Static,
    };
    let may_toggle = toolkit == Toolkit::Gtk3
        && role == TableCell
        && facts.child_count == 0
        && facts.interfaces & (Interfaces::ACTION | Interfaces::TEXT) == Interfaces::ACTION;
    let (action, attributes, relations, id) = try_join4(
        when(may_toggle, async { optional(remote.call::<String>(ACTION, "GetName", &0).await) }),
        when(has_attributes, async {
            optional(remote.call::<HashMap<String, String>>(ACCESSIBLE, "GetAttributes", &()).await)
        }),
        when(!is_unlabelled, async {
            let relations = remote.call(ACCESSIBLE, "GetRelationSet", &()).await;
            optional::<Vec<(u32, Vec<Reference>)>>(relations)
        }),
        when(toolkit != Toolkit::Chromium && !(is_anonymous && toolkit.uses_atk()), async {
            optional(remote.get::<String>(ACCESSIBLE, "AccessibleId").await)
        }),
    )
    .await?;

    let mut attributes = attributes.flatten().unwrap_or_default();
    let is_foreign = may_be_foreign && attributes.get("toolkit").is_none_or(|name| name != "gtk");
    // Chromium numbers the parts of its own window, which have no tag.
    if toolkit == Toolkit::Chromium && !attributes.contains_key("tag") {
        attributes.remove("id");
    }
    let mut take = |names: &[&str]| names.iter().find_map(|name| attributes.remove(*name));
    let labels = relations.flatten().unwrap_or_default().into_iter();
    let labels = labels.filter(|(kind, _)| *kind == LABELLED_BY).flat_map(|(_, labels)| labels);
    let id = id.flatten().filter(|id| !id.is_empty());
    Ok(Details {
        is_foreign,
        toggles: action.flatten().is_some_and(|action| action == "toggle"),
        developer_id: id.or_else(|| take(&["id"])).unwrap_or_default(),
        level: take(&["level"]).and_then(|level| level.parse().ok()).filter(|level| *level > 0),
        aria_role: take(&["xml-roles"]).unwrap_or_default(),
        placeholder: take(&["placeholder-text", "placeholder"]).unwrap_or_default(),
        labelled_by: labels.filter_map(|label| Address::of(&label)).collect(),
    })
}
