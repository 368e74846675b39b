//! Turns the app's tree into the actions that it offers.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::copies::FOLDER_PREFIX;
use super::fault::without_numbers;
use super::report::Reason;
use super::screen::{Action, Key, Screen, Verb, key};
use super::values;
use crate::a11y::{Item, Quoted, State, States};
use crate::element::{
    UiState, inner_modals, is_chosen, is_in_menu_bar, is_menu_item, is_out_of_reach,
};
use crate::text::shorten;
use crate::{ElementId, Point, Role, Selector};

/// The most rows of one list, and options of one combo box, that are tried.
const MAX_ROWS: usize = 12;
/// The names of the controls that usually take a window away and do nothing else. In another
/// language they are tried as often as any other.
const DISMISSALS: [&str; 7] =
    ["cancel", "close", "quit", "exit", "dismiss", "close window", "minimize"];

/// Where an action is aimed.
#[derive(Clone)]
pub(super) enum Aim {
    /// At no element, as a menu path is.
    Window,
    Element(ElementId),
    /// At text in the pixels, or at the field beside it: the selector's match nearest to the point.
    Drawn(Selector, Point),
}

/// A control that is on the screen.
pub(super) struct Control {
    /// How a report names it.
    pub title: String,
    pub aim: Aim,
    /// Why it offers no action, if it does not.
    pub obstacle: Option<Reason>,
}

/// The controls that can be reached at one moment, and their actions.
#[derive(Default)]
pub(super) struct Survey {
    pub screen: Screen,
    pub controls: BTreeMap<Key, Control>,
    /// Whether a menu or a drop-down is open.
    pub is_in_popup: bool,
}

/// The dialog that blocks the active window from inside it, or that the desktop shows for the app.
pub(super) fn inner_dialog(ui: &UiState) -> Option<Item<'_>> {
    let prompt = ui.windows().find(|root| root.is_on_desktop() && root.role().is_window());
    prompt.or_else(|| ui.windows().filter(|root| ui.is_active(*root)).flat_map(inner_modals).last())
}

struct Surveyor<'a> {
    ui: &'a UiState,
    avoid: &'a [Selector],
    avoided: HashSet<ElementId>,
    /// How many controls so far have had each description, and how many rows each list.
    counts: HashMap<Key, usize>,
    /// Whether each title of the menu bar is out of reach.
    blocked_menus: HashMap<ElementId, bool>,
    survey: Survey,
}

/// Finds the controls of the active window, which has the key `window`.
pub(super) fn survey(ui: &UiState, window: Key, avoid: &[Selector]) -> Survey {
    let in_closed_menus = avoid.iter().map(|it| it.clone().with_state(State::Hidden, true));
    let matches = avoid.iter().cloned().chain(in_closed_menus).flat_map(|it| it.find(&ui.view));
    let avoided = matches.flat_map(|found| found.ids).collect();
    let (counts, blocked_menus, survey) = Default::default();
    let mut surveyor = Surveyor { ui, avoid, avoided, counts, blocked_menus, survey };

    let roots = ui.windows().filter(|root| ui.is_in_outline(*root));
    let mut items: Vec<_> = roots.flat_map(Item::descendants).collect();
    let is_in_popup = items.iter().any(|item| !item.is_hidden() && ui.is_in_popup(*item));
    if is_in_popup {
        items.retain(|item| !item.is_hidden() && ui.is_in_popup(*item));
    } else if let Some(dialog) = inner_dialog(ui) {
        items.retain(|item| dialog.contains(*item));
    }
    (surveyor.survey.screen.window, surveyor.survey.is_in_popup) = (window, is_in_popup);
    items.into_iter().for_each(|item| surveyor.add(item));
    surveyor.add_ways_out();
    surveyor.survey
}

/// What a person would call the element, or an empty text.
fn caption(item: Item<'_>) -> String {
    let node = item.node();
    let label = || item.label().filter(|_| item.role().is_field() || item.is_drawn());
    let others = [&node.developer_id, &node.description];
    let other = || others.into_iter().find(|it| !it.is_empty() && item.role() != Role::Slider);
    match item.name() {
        "" => label().map(String::from).or_else(|| other().cloned()).unwrap_or_default(),
        name => name.to_owned(),
    }
}

/// Whether a cell begins at the edge of its view, which leaves no room for an arrow. Qt calls the
/// folders of a flat list collapsed.
fn lacks_arrow(ui: &UiState, cell: Item<'_>) -> bool {
    const BORDER: u32 = 2;
    let view = cell.ancestors().find(|up| up.role().is_collection());
    let places = view.and_then(|view| view.node().bounds).zip(cell.node().bounds);
    cell.role() == Role::Cell
        && !ui.view.tree().has_hit_test
        && places.is_some_and(|(view, cell)| cell.x.abs_diff(view.x) <= BORDER)
}

/// The path to a command in a closed menu of the menu bar.
fn path_in_menu_bar(item: Item<'_>) -> Option<String> {
    let mut path: Vec<_> =
        [item].into_iter().chain(item.ancestors()).filter(|it| is_menu_item(*it)).collect();
    path.reverse();
    let is_shown = is_in_menu_bar(*path.first()?) && !path.first()?.is_hidden();
    let names: Vec<_> = path.iter().map(|it| it.name().replace('>', r"\>")).collect();
    (is_shown && names.iter().all(|name| !name.is_empty())).then(|| names.join(" > "))
}

impl Surveyor<'_> {
    fn next_number(&mut self, group: Key) -> usize {
        *self.counts.entry(group).and_modify(|count| *count += 1).or_default()
    }

    fn offer(&mut self, action: Action) {
        self.survey.screen.offer(action);
    }

    /// The key of the part of the window that the element is in.
    fn place(&self, item: Item<'_>) -> Key {
        let is_named = |up: &Item<'_>| {
            !(up.name().is_empty() || up.role().is_window() || up.role().is_item())
                && up.role() != Role::Document
        };
        let names: Vec<_> =
            item.ancestors().filter(is_named).map(|up| without_numbers(up.name())).collect();
        key((self.survey.screen.window, self.survey.is_in_popup, names))
    }

    /// Lists a control, and gives its key unless it is not to be used.
    fn admit(&mut self, item: Item<'_>, description: Key, title: String, aim: Aim) -> Option<Key> {
        let control = key((description, self.next_number(description)));
        let is_named = |selector: &Selector| {
            let texts = selector.pixel_queries().into_iter().map(|(_, text)| text);
            let mut texts = texts.chain(selector.telling_text().map(String::from));
            texts.any(|text| title.to_lowercase().contains(&text.to_lowercase()))
        };
        let is_listed = |it: Item<'_>| self.avoided.contains(&it.id());
        let is_avoided = !self.avoid.is_empty()
            && ([item].into_iter().chain(item.ancestors()).any(is_listed)
                || item.descendants().any(|it| is_listed(it) && !it.is_hidden())
                || (item.is_drawn() && self.avoid.iter().any(is_named)));
        let (ui, blocked_menus) = (self.ui, &mut self.blocked_menus);
        let mut is_blocked = || match aim {
            Aim::Window => {
                let title = item.ancestors().filter(|up| is_menu_item(*up)).last().unwrap_or(item);
                let is_blocked = || ui.windows.has_popup() || is_out_of_reach(ui, title);
                *blocked_menus.entry(title.id()).or_insert_with(is_blocked)
            }
            _ => is_out_of_reach(ui, item),
        };
        // A file dialog shows that folder, which no replay and no test would have.
        let is_avoided = is_avoided || title.contains(FOLDER_PREFIX);
        let obstacle = (is_avoided.then_some(Reason::Avoided))
            .or(item.is_disabled().then_some(Reason::Disabled))
            .or_else(|| is_blocked().then_some(Reason::NotTried));
        self.survey.controls.insert(control, Control { title, aim, obstacle });
        obstacle.is_none().then_some(control)
    }

    fn add(&mut self, item: Item<'_>) {
        let role = item.role();
        let is_whole = |up: Item<'_>| match up.role() {
            Role::ComboBox => !role.accepts_text(),
            other => other.is_field(),
        };
        let is_part = !self.survey.is_in_popup && item.ancestors().any(is_whole);
        // A link on the desktop only tells what the app has asked to open.
        let is_notice = item.is_on_desktop() && role == Role::Link;
        if item.is_drawn() {
            return self.add_drawn(item);
        } else if is_part || is_notice || !item.is_interactive() {
            return;
        } else if is_menu_item(item)
            && !self.survey.is_in_popup
            && let Some(path) = path_in_menu_bar(item)
        {
            return self.add_menu_path(item, path);
        } else if item.is_hidden() || !item.has_line() || role.is_window() || role.is_collection() {
            return;
        } else if role.is_item() {
            return self.add_row(item);
        }
        let caption = caption(item);
        let description = key((self.place(item), role, without_numbers(&caption)));
        let title = format!("{role} {}", Quoted(&shorten(&caption, 60)));
        let Some(control) = self.admit(item, description, title, Aim::Element(item.id())) else {
            return;
        };
        let is_checked = item.is(State::Checked);
        match role {
            Role::CheckBox | Role::Switch => {
                let ways = [("check", is_checked), ("uncheck", !is_checked)];
                self.add_values(control, ways.map(|(op, is_now)| (Verb::Act(op), 1.0, is_now)));
            }
            Role::Radio => self.add_values(control, [(Verb::Click, 1.0, is_checked)]),
            Role::Tab if is_chosen(item) => {}
            Role::ComboBox => self.add_combo_box(item, control),
            Role::Slider | Role::SpinButton => self.add_number(item, control),
            _ if item.is(State::Editable) => self.add_text(item, control, &caption),
            _ if role.accepts_text() => {}
            _ => self.add_command(item, control, Verb::Click),
        }
    }

    fn add_command(&mut self, item: Item<'_>, control: Key, verb: Verb) {
        let is_dismissal = DISMISSALS.contains(&item.name().to_lowercase().as_str());
        let has_peers = item.role().is_toggle() || item.role() == Role::ColumnHeader;
        let mut family = has_peers.then(|| self.place(item));
        // The items of a submenu, however deep, are mostly choices of one kind.
        if let Verb::Menu(path) = &verb
            && let Some((end, _)) = path.match_indices(" > ").nth(1)
        {
            family = Some(key(&path[..end]));
        }
        let action = match verb {
            _ if is_dismissal => Action::dismissal(control, verb),
            Verb::Menu(_) => Action::command(control, verb).weighing(0.9),
            _ => Action::command(control, verb),
        };
        self.offer(Action { family, ..action });
    }

    /// Offers the commands of the menu bar as one step each. A menu that the tree does not list
    /// while it is closed is opened instead.
    fn add_menu_path(&mut self, item: Item<'_>, path: String) {
        if item.descendants().any(is_menu_item) {
            return;
        }
        let description = key((self.survey.screen.window, without_numbers(&path)));
        if let Some(control) = self.admit(item, description, format!("menu {path}"), Aim::Window) {
            self.add_command(item, control, Verb::Menu(path));
        }
    }

    /// Offers a row by its place in its list, since its text is the app's data.
    fn add_row(&mut self, item: Item<'_>) {
        let has_cells = item.role() == Role::Row
            && item.descendants().any(|it| it.role().is_item() && it.is_interactive());
        let list = key((self.place(item), item.role()));
        if has_cells || item.visibility().rect().is_none() {
            return;
        }
        let number = self.next_number(!list);
        let title = format!("{} {}", item.role(), Quoted(&shorten(&item.content(), 60)));
        let aim = Aim::Element(item.id());
        let Some(control) =
            (number < MAX_ROWS).then(|| self.admit(item, list, title, aim)).flatten()
        else {
            return;
        };
        let in_list = |action: Action| {
            Action { family: Some(list), ..action }.weighing(0.98_f64.powi(number as i32))
        };
        if self.survey.is_in_popup {
            return self.offer(in_list(Action::command(control, Verb::Click)));
        }
        let select = in_list(Action::setting(control, Verb::Click));
        self.survey
            .screen
            .settings
            .insert(control, Some(if is_chosen(item) { select.id } else { 0 }));
        let others = [
            (!is_chosen(item)).then_some(select),
            Some(in_list(Action::command(control, Verb::DoubleClick).weighing(0.6))),
            Some(in_list(Action::command(control, Verb::RightClick).weighing(0.6))),
            (item.is(State::Collapsed) && !lacks_arrow(self.ui, item))
                .then(|| in_list(Action::command(control, Verb::Act("expand")))),
        ];
        others.into_iter().flatten().for_each(|action| self.offer(action));
    }

    /// Offers each value that a control does not have now. They come with their weights, and with
    /// whether it has them.
    fn add_values(&mut self, control: Key, values: impl IntoIterator<Item = (Verb, f64, bool)>) {
        let mut current = 0;
        for (verb, weight, is_current) in values {
            let action = Action::setting(control, verb).weighing(weight);
            if is_current { current = action.id } else { self.offer(action) }
        }
        self.survey.screen.settings.insert(control, Some(current));
    }

    fn add_text(&mut self, item: Item<'_>, control: Key, caption: &str) {
        let (shown, is_cut) = (item.value().unwrap_or_default(), item.node().value_is_cut);
        let is_readable = !item.is(State::Password) && !item.is_drawn();
        let value = |(text, weight): (String, f64)| {
            let is_current = is_readable && (text == shown || (is_cut && text.starts_with(&shown)));
            (Verb::Fill(text), weight, is_current)
        };
        self.add_values(control, values::texts(caption).into_iter().map(value));
        if !is_readable {
            self.survey.screen.settings.insert(control, None);
        }
        // The desktop's dialogs take no keys.
        if item.is_on_desktop() {
            return;
        }
        let action = match item.states().contains(States::MULTILINE) {
            true => Action::command(control, Verb::RightClick),
            false => Action::command(control, Verb::Key("Return")),
        };
        self.offer(action.weighing(0.3));
    }

    fn add_number(&mut self, item: Item<'_>, control: Key) {
        let (range, shown) = (item.node().range, item.value().unwrap_or_default());
        let number = range.map(|range| range.value).or(shown.parse().ok());
        // What shows a text and has no range is a date or a time.
        if (number.is_some() || shown.is_empty()) && !item.is(State::ReadOnly) {
            let value = |(text, weight): (String, f64)| {
                let is_current = !shown.is_empty() && text.parse().ok() == number;
                (Verb::Fill(text), weight, is_current)
            };
            self.add_values(control, values::numbers(range).into_iter().map(value));
        }
    }

    /// Offers the first options and the last. If the tree lists none, the combo box is opened.
    fn add_combo_box(&mut self, item: Item<'_>, control: Key) {
        let is_option = |it: &Item<'_>| {
            (it.role().is_item() || is_menu_item(*it))
                && !(it.name().is_empty() || it.is_disabled() || self.avoided.contains(&it.id()))
        };
        let mut names: Vec<_> = item.descendants().filter(is_option).map(Item::name).collect();
        if names.is_empty() {
            return self.offer(Action::command(control, Verb::Act("expand")));
        }
        names.drain(MAX_ROWS.min(names.len()) - 1..names.len() - 1);
        let (shown, last) = (item.value(), names.len() - 1);
        let value = |(index, name): (usize, &str)| {
            let weight = if index < 4 || index == last { 1.0 } else { 0.4 };
            (Verb::Select(name.to_owned()), weight, shown.as_deref() == Some(name))
        };
        self.add_values(control, names.into_iter().enumerate().map(value));
    }

    /// Offers a field in the pixels, or a line of text. Capitalised words in a row may be a menu
    /// bar, so each is offered by itself.
    fn add_drawn(&mut self, item: Item<'_>) {
        let (caption, window) = (caption(item), self.survey.screen.window);
        let is_field = !item.is_drawn_text();
        let words: Vec<_> = caption.split_whitespace().collect();
        let is_bar = !is_field
            && words.len() > 2
            && words.iter().all(|it| it.starts_with(char::is_uppercase));
        for text in if is_bar { words } else { vec![caption.as_str()] } {
            let title = match is_field {
                true => format!("[label={}]", Quoted(text)),
                false => format!("ocr={}", Quoted(text)),
            };
            let Ok(selector) = title.parse::<Selector>() else { continue };
            let middle = item.node().bounds.unwrap_or_default().center();
            let description = key((window, is_field, without_numbers(text)));
            match self.admit(item, description, title, Aim::Drawn(selector, middle)) {
                Some(control) if is_field => self.add_text(item, control, text),
                Some(control) => self.add_command(item, control, Verb::Click),
                None => {}
            }
        }
    }

    /// Offers Escape, and closing the window if it is not the only one.
    fn add_ways_out(&mut self) {
        let Survey { screen, controls, is_in_popup } = &mut self.survey;
        // Return may press a default button, which could be one to avoid.
        if controls.values().any(|control| control.obstacle == Some(Reason::Avoided)) {
            screen.actions.retain(|_, action| action.verb != Verb::Key("Return"));
        }
        let control = key((screen.window, controls.keys().next().filter(|_| *is_in_popup)));
        screen.offer(Action::dismissal(control, Verb::Key("Escape")));
        if !*is_in_popup && self.ui.windows.windows().len() > 1 {
            screen.offer(Action::dismissal(control, Verb::CloseWindow).weighing(0.5));
        }
    }
}
