//! Whether one element fits one step, apart from what surrounds it.

use super::{DrawnQuery, Engine, Filter, Key, Pattern, SelectorStep};
use crate::a11y::view::Kind;
use crate::a11y::{ElementId, Item, Role, State, States, View, text};

impl SelectorStep {
    pub(super) fn wants_hidden(&self) -> bool {
        self.filters.contains(&Filter::State(State::Hidden, true))
    }

    /// What it can match in an unread part. Pixels tell no role, so a step with one matches nothing
    /// there.
    pub(super) fn drawn_query(&self) -> Option<DrawnQuery<'_>> {
        let mut filters = self.filters.iter().filter(|filter| !filter.is_nth());
        match (&self.name, filters.next()) {
            _ if self.role.is_some() || self.id.is_some() || self.engine.is_some() => None,
            (Some(text), _) if self.is_text => Some(DrawnQuery::Text(text)),
            (None, Some(Filter::Property(Key::Label, label))) => Some(DrawnQuery::Field(label)),
            _ => None,
        }
    }

    /// The tree's answer to its engine's query, if it has both.
    pub(super) fn engine_matches<'v>(&self, view: &'v View) -> Option<Option<&'v [ElementId]>> {
        match self.engine.as_ref()? {
            (Engine::Css, css) => view.tree().css.get(css).map(Option::as_deref),
            query => view.tree().spots.get(query).map(|ids| Some(&ids[..])),
        }
    }

    /// Whether the element fits all of the step but its filters.
    pub(super) fn head_fits(&self, item: Item<'_>) -> bool {
        self.role_fits(item)
            && (!item.is_hidden() || self.wants_hidden())
            && self.kind_fits(item)
            && self.name_fits(item)
    }

    pub(super) fn role_fits(&self, item: Item<'_>) -> bool {
        let is_alert_window = || item.role() == Role::Alert && item.entry().parent.is_none();
        self.role.is_none_or(|role| {
            role.accepts(item.role()) || (role == Role::Dialog && is_alert_window())
        })
    }

    pub(super) fn name_fits(&self, item: Item<'_>) -> bool {
        // As in ARIA, a stated label names a control. Without a role, the label itself is meant.
        let goes_by_label =
            || self.role.is_some() && item.role().is_control() && item.name().is_empty();
        self.name.as_ref().is_none_or(|name| {
            name_fits(name, item) && !(self.is_text && is_text_area(item))
                || (self.is_text && is_text_area(item) && text_area_fits(name, item))
                || (goes_by_label()
                    && item.stated_label().is_some_and(|it| name.matches_name(&it, true)))
        })
    }

    /// Whether the step can pick this kind of element. What an outline leaves out matches only a
    /// step that clearly asks for it.
    fn kind_fits(&self, item: Item<'_>) -> bool {
        let (entry, role) = (item.entry(), item.role());
        if self.engine.is_some() {
            let matches = self.engine_matches(item.view).flatten();
            return matches.is_some_and(|ids| ids.binary_search(&item.id()).is_ok());
        }
        if item.id().is_spot() {
            return item.is_drawn()
                && match self.drawn_query() {
                    Some(DrawnQuery::Text(_)) => role.is_text(),
                    Some(DrawnQuery::Field(_)) => !role.is_text(),
                    None => false,
                };
        }
        if self.is_text {
            let owner = entry.outline_parent.map(|at| item.view.item(at).role());
            let speaks_itself = matches!(role, Role::Menu | Role::Status | Role::Alert);
            return match entry.kind {
                Kind::Line if is_text_area(item) => true,
                Kind::Line => (role.draws_its_name() || speaks_itself) && !item.name().is_empty(),
                Kind::Echo => !owner.is_some_and(Role::draws_its_name),
                Kind::Filler | Kind::Twin => false,
            };
        }
        let by_identity = |filter: &Filter| {
            matches!(filter, Filter::Property(Key::Id | Key::TestId | Key::Native, _))
        };
        match entry.kind {
            Kind::Line => true,
            _ if self.filters.iter().any(by_identity) => true,
            Kind::Echo => self.role.is_some(),
            // The arrows of a scroll bar are not among the buttons.
            Kind::Filler => self.role.is_some() && !role.is_control(),
            Kind::Twin => false,
        }
    }

    /// Whether the element passes a filter. `has` and `nth` depend on others, and pass here.
    pub(super) fn filter_fits(&self, filter: &Filter, item: Item<'_>) -> bool {
        let node = item.node();
        match filter {
            Filter::State(state, wanted) => {
                item.is(*state) == *wanted
                    && state.missing_ability(item.role(), item.states()).is_none()
            }
            Filter::Property(key, pattern) => match key {
                Key::Name => name_fits(pattern, item),
                Key::Value => value_fits(pattern, item),
                Key::Label => self.label_fits(pattern, item),
                Key::Description => pattern.matches_name(&node.description, false),
                Key::Id => pattern.matches_value(&node.developer_id),
                Key::TestId => {
                    let is_whole_id = node.developer_id.ends_with(node.test_id());
                    pattern.matches_value(node.test_id())
                        || (is_whole_id && pattern.matches_value(&node.developer_id))
                }
                Key::Placeholder => {
                    let shown = node.placeholder();
                    !shown.is_empty() && pattern.matches_name(shown, false)
                }
                Key::Native => pattern.matches_value(&node.native),
                Key::Level => node.level.is_some_and(|n| pattern.matches_value(&n.to_string())),
            },
            Filter::HasText(text, true) => holds_text(text, item),
            Filter::HasText(text, false) => item.is_read_whole() && !holds_text(text, item),
            Filter::HasNot(_) => item.is_read_whole(),
            Filter::Has(_) | Filter::Nth(_) => true,
        }
    }

    fn label_fits(&self, pattern: &Pattern, item: Item<'_>) -> bool {
        let (role, name) = (item.role(), item.name());
        let fits = |label: &str| pattern.matches_name(label, true);
        // Unlike the list that a combo box opens, a form's own list has options with values.
        let is_form_list =
            role == Role::ListBox && item.descendants().any(|it| it.node().option_value.is_some());
        // Most toolkits turn a field's label into its name.
        if (role.is_field() || role.is_toggle() || is_form_list) && !name.is_empty() && fits(name) {
            return true;
        }
        if let Some(label) = item.stated_label() {
            return fits(&label);
        }
        // A label alone means the field, not the named button that follows it in the row.
        let is_narrowed = self.role.is_some() || self.name.is_some();
        (is_narrowed || name.is_empty() || role.is_field())
            && item.inferred_label().is_some_and(fits)
    }
}

fn name_fits(pattern: &Pattern, item: Item<'_>) -> bool {
    pattern.matches_name(item.name(), !item.role().is_item())
}

/// Whether `pattern` fits the element's name, or the texts in it as one line.
fn holds_text(pattern: &Pattern, item: Item<'_>) -> bool {
    let is_own = !item.role().is_container() && pattern.matches_name(item.name(), false);
    is_own
        || pattern.matches_name(&Vec::from_iter(item.content().split_whitespace()).join(" "), false)
}

/// Whether the element is a field of several lines, whose content counts as text that is drawn.
pub(super) fn is_text_area(item: Item<'_>) -> bool {
    item.role().accepts_text() && item.states().contains(States::MULTILINE)
}

fn text_area_fits(pattern: &Pattern, item: Item<'_>) -> bool {
    item.value().is_some_and(|text| !text.is_empty() && pattern.matches_name(&text, false))
}

fn value_fits(pattern: &Pattern, item: Item<'_>) -> bool {
    let node = item.node();
    if item.states().contains(States::PASSWORD) || (pattern.is_exact() && node.value_is_cut) {
        return false;
    }
    let same_number = || {
        let wanted = pattern.source.parse().ok().filter(|_| pattern.is_exact());
        wanted
            .zip(node.range)
            .is_some_and(|(wanted, range)| text::number(wanted) == text::number(range.value))
    };
    match item.value() {
        Some(value) => pattern.matches_value(&value) || same_number(),
        None => node.role.is_field() && pattern.matches_value(""),
    }
}
