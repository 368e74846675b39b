//! AT-SPI's roles and states in ARIA's terms.

use super::facts::Facts;
use super::protocol::{Native, State};
use crate::Role;
use crate::a11y::States;

/// The number of the switch role, which the `atspi` crate does not know.
const SWITCH: u32 = 130;

pub(super) fn native_name(facts: &Facts) -> String {
    match Native::try_from(facts.role) {
        Ok(role) => role.name().to_owned(),
        Err(_) if facts.role == SWITCH => "switch".to_owned(),
        Err(_) => format!("role {}", facts.role),
    }
}

/// Where an object stands, as far as that decides its role.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Setting {
    /// The parent's role, or `None` for a top-level.
    pub parent: Option<Role>,
    pub in_combo_box: bool,
    pub is_cell: bool,
}

pub(super) fn role(facts: &Facts, setting: Setting) -> Role {
    use Native as N;
    if let Some(role) = declared(&facts.details.aria_role).filter(|_| setting.parent.is_some()) {
        return role;
    }
    if let Some(role) = (facts.toolkit.role)(facts, setting) {
        return role;
    }
    let is_top = setting.parent.is_none();
    match facts.native() {
        _ if facts.role == SWITCH => Role::Switch,
        N::Alert if is_top || facts.is(State::Modal) => Role::Dialog,
        N::FileChooser | N::ColorChooser | N::FontChooser if is_top => Role::Dialog,
        N::Dialog => Role::Dialog,
        N::Frame | N::Window if is_top => Role::Window,
        N::Menu | N::PopupMenu | N::List | N::ListBox
            if setting.in_combo_box && setting.parent != Some(Role::ListBox) =>
        {
            Role::ListBox
        }
        N::MenuItem | N::ListItem if setting.in_combo_box => Role::Option,
        N::Menu | N::PopupMenu => Role::Menu,
        N::ToolTip => Role::Tooltip,
        _ if is_top => Role::Window,

        N::Alert | N::Notification | N::InfoBar => Role::Alert,
        N::Article => Role::Article,
        N::BlockQuote => Role::Blockquote,
        N::Button | N::ToggleButton | N::PushButtonMenu => Role::Button,
        N::Caption => Role::Caption,
        N::TableCell if setting.parent == Some(Role::Cell) => Role::Text,
        N::TableCell if setting.parent == Some(Role::List) => Role::ListItem,
        N::TableCell => Role::Cell,
        N::CheckBox => Role::CheckBox,
        N::ColumnHeader | N::TableColumnHeader => Role::ColumnHeader,
        N::ComboBox => Role::ComboBox,
        N::Definition | N::DescriptionValue => Role::Definition,
        N::DocumentFrame
        | N::DocumentSpreadsheet
        | N::DocumentPresentation
        | N::DocumentText
        | N::DocumentWeb
        | N::DocumentEmail
        | N::HTMLContainer => Role::Document,
        N::Form => Role::Form,
        N::Grouping | N::Calendar | N::InternalFrame => Role::Group,
        N::FileChooser | N::ColorChooser | N::FontChooser => Role::Group,
        N::Heading => Role::Heading,
        N::Image | N::Icon | N::DesktopIcon | N::ImageMap | N::CHART => Role::Img,
        N::Canvas | N::DrawingArea if facts.child_count == 0 => Role::Img,
        N::Link => Role::Link,
        N::List | N::DescriptionList => Role::List,
        N::ListBox => Role::ListBox,
        N::ListItem => Role::ListItem,
        N::Log => Role::Log,
        N::Marquee => Role::Marquee,
        N::Math | N::MathFraction | N::MathRoot => Role::Math,
        N::MenuBar => Role::MenuBar,
        N::MenuItem | N::TearoffMenuItem => Role::MenuItem,
        N::CheckMenuItem => Role::MenuItemCheckBox,
        N::RadioMenuItem => Role::MenuItemRadio,
        N::LevelBar | N::Rating => Role::Meter,
        N::Comment | N::Footnote => Role::Note,
        N::Paragraph if facts.is(State::Editable) && facts.child_count == 0 => Role::TextBox,
        N::Paragraph => Role::Paragraph,
        N::ProgressBar | N::Animation => Role::ProgressBar,
        N::RadioButton => Role::Radio,
        N::Landmark => Role::Region,
        N::TableRow => Role::Row,
        N::RowHeader | N::TableRowHeader => Role::RowHeader,
        N::ScrollBar => Role::ScrollBar,
        N::Separator => Role::Separator,
        N::Slider | N::Dial => Role::Slider,
        N::SpinButton => Role::SpinButton,
        N::StatusBar => Role::Status,
        N::PageTab => Role::Tab,
        N::PageTabList => Role::TabList,
        N::Table => Role::Table,
        N::DescriptionTerm => Role::Term,
        N::Label if facts.name.is_empty() && facts.child_count > 0 => Role::Generic,
        N::Label | N::Static | N::AcceleratorLabel => Role::Text,
        N::Text | N::Entry | N::PasswordText | N::Editbar | N::DateEditor => Role::TextBox,
        N::Terminal => Role::TextBox,
        N::Timer => Role::Timer,
        N::ToolBar => Role::ToolBar,
        N::Tree => Role::Tree,
        N::TreeTable => Role::TreeGrid,
        N::TreeItem => Role::TreeItem,
        N::Panel if !facts.name.is_empty() => Role::Group,
        _ => Role::Generic,
    }
}

/// The role of a menu that has no object of its own, so that its items hang from their opener.
pub(super) fn opener_role(facts: &Facts, setting: Setting) -> Option<Role> {
    let in_menu =
        matches!(setting.parent, Some(Role::MenuBar | Role::Menu | Role::MenuItem | Role::Button));
    (facts.native() == Native::Menu && in_menu && !setting.in_combo_box).then_some(Role::MenuItem)
}

/// The ARIA roles that AT-SPI has no number for.
fn declared(aria_role: &str) -> Option<Role> {
    Some(match aria_role.split_whitespace().next()? {
        "alertdialog" => Role::AlertDialog,
        "application" => Role::Application,
        "banner" => Role::Banner,
        "code" => Role::Code,
        "complementary" => Role::Complementary,
        "contentinfo" => Role::ContentInfo,
        "feed" => Role::Feed,
        "figure" => Role::Figure,
        "form" => Role::Form,
        "grid" => Role::Grid,
        "gridcell" => Role::GridCell,
        "group" => Role::Group,
        "main" => Role::Main,
        "navigation" => Role::Navigation,
        "option" => Role::Option,
        "radiogroup" => Role::RadioGroup,
        "rowgroup" => Role::RowGroup,
        "search" => Role::Search,
        "searchbox" => Role::SearchBox,
        "status" => Role::Status,
        "switch" => Role::Switch,
        "tabpanel" => Role::TabPanel,
        _ => return None,
    })
}

/// All states but `HIDDEN`, which depends on the object's surroundings.
pub(super) fn states(facts: &Facts, role: Role) -> States {
    const SAME: [(State, States); 14] = [
        (State::Focusable, States::FOCUSABLE),
        (State::Focused, States::FOCUSED),
        (State::Checkable, States::CHECKABLE),
        (State::Checked, States::CHECKED),
        (State::Selectable, States::SELECTABLE),
        (State::Selected, States::SELECTED),
        (State::Expandable, States::EXPANDABLE),
        (State::Collapsed, States::EXPANDABLE),
        (State::Expanded, States::EXPANDABLE.union(States::EXPANDED)),
        (State::Modal, States::MODAL),
        (State::Busy, States::BUSY),
        (State::InvalidEntry, States::INVALID),
        (State::Required, States::REQUIRED),
        (State::HasPopup, States::HAS_POPUP),
    ];
    let native = facts.native();
    let mut states: States =
        SAME.into_iter().filter(|(from, _)| facts.is(*from)).map(|(_, to)| to).collect();
    states.set(States::DISABLED, !facts.is(State::Sensitive) && !facts.is(State::Enabled));

    if role == Role::Separator {
        states -= States::DISABLED;
    }

    let toggles = native == Native::ToggleButton
        || matches!(role, Role::CheckBox | Role::Radio | Role::Switch)
        || matches!(role, Role::MenuItemCheckBox | Role::MenuItemRadio);
    if role == Role::MenuItem && native == Native::Menu {
        states -= States::CHECKED;
    }
    if role == Role::Option && native == Native::ToggleButton {
        states.set(States::SELECTED, facts.is(State::Pressed));
    } else if toggles || facts.details.toggles {
        states |= States::CHECKABLE;
        states.set(States::CHECKED, facts.is(State::Checked) || facts.is(State::Pressed));
        states.set(States::MIXED, facts.is(State::Indeterminate));
    }
    // GTK 3's expander is a toggle button, and says the same thing twice.
    if native == Native::ToggleButton && facts.is(State::Expandable) {
        states -= States::CHECKABLE | States::CHECKED;
    }
    if matches!(role, Role::TextBox | Role::SearchBox | Role::SpinButton | Role::ComboBox) {
        let takes_text = facts.is(State::Editable)
            || native == Native::Terminal
            || (role == Role::SpinButton && facts.text.is_some());
        let editable = takes_text && !facts.is(State::ReadOnly);
        states.set(States::EDITABLE, editable);
        states.set(States::READONLY, !editable && matches!(role, Role::TextBox | Role::SearchBox));
        states.set(States::PARAGRAPH, editable && native == Native::Paragraph);
        states.set(States::MULTILINE, facts.is(State::MultiLine) || native == Native::Terminal);
    }
    if matches!(role, Role::Slider | Role::ScrollBar | Role::ProgressBar | Role::Separator) {
        let is_tall =
            facts.size.height > facts.size.width.saturating_mul(2) && !facts.is(State::Horizontal);
        states.set(States::VERTICAL, facts.is(State::Vertical) || is_tall);
    }
    states.set(States::CANVAS, matches!(native, Native::Canvas | Native::DrawingArea));
    states.set(States::PASSWORD, native == Native::PasswordText || facts.masked);
    if native == Native::PushButtonMenu || (native == Native::Menu && role == Role::MenuItem) {
        states |= States::HAS_POPUP;
    }
    states
}

#[cfg(test)]
mod tests {
    use super::super::protocol::NativeStates;
    use super::*;

    fn facts(role: u32, states: &[State]) -> Facts {
        Facts { role, states: NativeStates::of(states), ..Facts::default() }
    }

    fn under(parent: Role) -> Setting {
        Setting { parent: Some(parent), ..Setting::default() }
    }

    #[test]
    fn an_unknown_role_is_generic_and_keeps_its_number() {
        let future = facts(999, &[]);
        assert_eq!(role(&future, under(Role::Window)), Role::Generic);
        assert_eq!(native_name(&future), "role 999");
    }

    #[test]
    fn choosers_and_alerts_are_dialogs_only_as_windows() {
        for native in [Native::FileChooser, Native::Alert] {
            let facts = facts(native as u32, &[]);
            assert_eq!(role(&facts, Setting::default()), Role::Dialog);
            assert_ne!(role(&facts, under(Role::Window)), Role::Dialog);
        }
    }

    #[test]
    fn a_pressed_toggle_is_checked_but_a_pressed_button_is_not() {
        let down = [State::Sensitive, State::Pressed];
        let toggle = states(&facts(Native::ToggleButton as u32, &down), Role::Button);
        assert_eq!(toggle, States::CHECKABLE | States::CHECKED);
        assert_eq!(states(&facts(Native::Button as u32, &down), Role::Button), States::empty());
    }
}
