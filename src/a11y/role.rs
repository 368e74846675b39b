//! The roles of elements, and their spellings.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::text;
use crate::{Error, Result};

macro_rules! roles {
    ($($(#[$attribute:meta])* $variant:ident => $name:literal,)*) => {
        /// An element's role: ARIA's on every backend, plus `Window` and `Text`.
        ///
        /// Parsing accepts any case and the platforms' spellings, such as `push_button`.
        ///
        /// ```
        /// use glass::Role;
        ///
        /// assert_eq!("push_button".parse::<Role>()?, Role::Button);
        /// assert_eq!(Role::CheckBox.as_str(), "checkbox");
        /// # Ok::<(), glass::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Role {
            $(#[doc = concat!("`", $name, "`")] $(#[$attribute])* $variant,)*
        }

        impl Role {
            pub(crate) const ALL: &[Role] = &[$(Self::$variant,)*];

            /// The role as outlines and selectors spell it, such as `checkbox`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

roles! {
    Alert => "alert",
    AlertDialog => "alertdialog",
    Application => "application",
    Article => "article",
    Banner => "banner",
    Blockquote => "blockquote",
    Button => "button",
    Caption => "caption",
    Cell => "cell",
    CheckBox => "checkbox",
    Code => "code",
    ColumnHeader => "columnheader",
    ComboBox => "combobox",
    Complementary => "complementary",
    ContentInfo => "contentinfo",
    Definition => "definition",
    Dialog => "dialog",
    Document => "document",
    Feed => "feed",
    Figure => "figure",
    Form => "form",
    #[default]
    Generic => "generic",
    Grid => "grid",
    GridCell => "gridcell",
    Group => "group",
    Heading => "heading",
    Img => "img",
    Link => "link",
    List => "list",
    ListBox => "listbox",
    ListItem => "listitem",
    Log => "log",
    Main => "main",
    Marquee => "marquee",
    Math => "math",
    Menu => "menu",
    MenuBar => "menubar",
    MenuItem => "menuitem",
    MenuItemCheckBox => "menuitemcheckbox",
    MenuItemRadio => "menuitemradio",
    Meter => "meter",
    Navigation => "navigation",
    Note => "note",
    Option => "option",
    Paragraph => "paragraph",
    ProgressBar => "progressbar",
    Radio => "radio",
    RadioGroup => "radiogroup",
    Region => "region",
    Row => "row",
    RowGroup => "rowgroup",
    RowHeader => "rowheader",
    ScrollBar => "scrollbar",
    Search => "search",
    SearchBox => "searchbox",
    Separator => "separator",
    Slider => "slider",
    SpinButton => "spinbutton",
    Status => "status",
    Switch => "switch",
    Tab => "tab",
    Table => "table",
    TabList => "tablist",
    TabPanel => "tabpanel",
    Term => "term",
    Text => "text",
    TextBox => "textbox",
    Timer => "timer",
    ToolBar => "toolbar",
    Tooltip => "tooltip",
    Tree => "tree",
    TreeGrid => "treegrid",
    TreeItem => "treeitem",
    Window => "window",
}

/// The names of roles in AT-SPI, UI Automation, AppKit and Android, in lower case and run together.
const PLATFORM_SPELLINGS: &[(Role, &[&str])] = &[
    (Role::Alert, &["infobar", "notification"]),
    (Role::Button, &["pushbutton", "togglebutton", "menubutton", "splitbutton", "imagebutton"]),
    (Role::Cell, &["tablecell", "dataitem"]),
    (Role::CheckBox, &["checkbutton"]),
    (Role::ColumnHeader, &["tablecolumnheader", "headeritem"]),
    (Role::ComboBox, &["dropdown", "popupbutton", "select"]),
    (Role::Dialog, &["filechooser", "sheet"]),
    (Role::Document, &["documentweb", "documentframe", "webarea", "webview"]),
    (Role::Generic, &["filler", "pane", "section", "scrollpane", "scrollarea", "viewport"]),
    (Role::Grid, &["datagrid"]),
    (Role::Group, &["panel", "grouping", "groupbox"]),
    (Role::Img, &["image", "icon", "imageview"]),
    (Role::Link, &["hyperlink"]),
    (Role::List, &["listview"]),
    (Role::Menu, &["popupmenu"]),
    (Role::MenuItemCheckBox, &["checkmenuitem"]),
    (Role::MenuItemRadio, &["radiomenuitem"]),
    (Role::Meter, &["levelbar"]),
    (Role::ProgressBar, &["progressindicator"]),
    (Role::Radio, &["radiobutton"]),
    (Role::Row, &["tablerow"]),
    (Role::RowHeader, &["tablerowheader"]),
    (Role::SearchBox, &["searchfield"]),
    (Role::Slider, &["seekbar", "scale"]),
    (Role::SpinButton, &["spinbox", "spinner", "stepper"]),
    (Role::Status, &["statusbar"]),
    (Role::Switch, &["toggleswitch"]),
    (Role::Tab, &["pagetab", "tabitem"]),
    (Role::TabList, &["pagetablist", "tabgroup"]),
    (Role::Text, &["label", "static", "statictext"]),
    (
        Role::TextBox,
        &["entry", "edit", "edittext", "input", "textfield", "textarea", "passwordtext"],
    ),
    (Role::Tree, &["treeview"]),
    (Role::TreeGrid, &["treetable"]),
    (Role::Window, &["frame"]),
];

impl Role {
    fn spellings() -> impl Iterator<Item = (&'static str, Role)> {
        let platform = PLATFORM_SPELLINGS
            .iter()
            .flat_map(|(role, words)| words.iter().map(|word| (*word, *role)));
        Self::ALL.iter().map(|role| (role.as_str(), *role)).chain(platform)
    }

    /// Whether a selector that asks for this role accepts `actual`. Toolkits disagree on these.
    pub(crate) fn accepts(self, actual: Role) -> bool {
        use Role::*;
        self == actual
            || matches!(
                (self, actual),
                (Dialog | Alert, AlertDialog)
                    | (MenuItem, MenuItemCheckBox | MenuItemRadio)
                    | (TextBox, SearchBox)
                    | (Cell, GridCell)
                    | (GridCell, Cell)
                    | (CheckBox, Switch)
                    | (Switch, CheckBox)
                    | (Table, Grid | TreeGrid)
                    | (Tree, TreeGrid)
                    | (List, ListBox)
                    | (ListBox, List)
                    | (ListItem, Option)
                    | (Option, ListItem)
                    | (Group, RadioGroup)
            )
    }

    pub(crate) fn is_window(self) -> bool {
        matches!(self, Self::Window | Self::Dialog | Self::AlertDialog)
    }

    /// Whether it holds a value that is typed or picked. Its name is a caption and is not drawn
    /// inside it.
    pub(crate) fn is_field(self) -> bool {
        use Role::*;
        matches!(self, TextBox | SearchBox | ComboBox | SpinButton | Slider)
    }

    /// Whether it is a field for free text.
    pub(crate) fn accepts_text(self) -> bool {
        matches!(self, Self::TextBox | Self::SearchBox)
    }

    /// Whether it is either on or off.
    pub(crate) fn is_toggle(self) -> bool {
        use Role::*;
        matches!(self, CheckBox | Radio | Switch | MenuItemCheckBox | MenuItemRadio)
    }

    /// Whether a person sees it as one widget, whatever it is built from.
    pub(crate) fn is_control(self) -> bool {
        use Role::*;
        self.is_field() || self.is_toggle() || matches!(self, Button | Link | MenuItem)
    }

    /// Whether it is a piece of a list, table or tree.
    pub(crate) fn is_item(self) -> bool {
        use Role::*;
        matches!(self, Row | Cell | GridCell | ListItem | Option | TreeItem)
    }

    /// Whether it is something to click or type in.
    pub(crate) fn is_interactive(self) -> bool {
        use Role::*;
        self.is_control() || matches!(self, Tab | Option | TreeItem | ColumnHeader)
    }

    /// Whether it is static text.
    pub(crate) fn is_text(self) -> bool {
        use Role::*;
        matches!(self, Text | Heading | Paragraph | Caption | Term | Definition | Code | Blockquote)
    }

    /// Whether its name is the text that is drawn in it.
    pub(crate) fn draws_its_name(self) -> bool {
        use Role::*;
        self.is_text()
            || self.is_item()
            || (self.is_interactive() && !self.is_field())
            || matches!(self, RowHeader | Tooltip)
    }

    /// Whether it is a list, table or tree.
    pub(crate) fn is_collection(self) -> bool {
        use Role::*;
        matches!(self, List | ListBox | Table | Grid | Tree | TreeGrid)
    }

    /// Whether it is a part of a window that holds other elements.
    pub(crate) fn is_container(self) -> bool {
        use Role::*;
        let leaf = matches!(self, Img | Math | Meter | ProgressBar | ScrollBar | Separator);
        !(leaf || self.is_field() || self.draws_its_name())
    }

    /// Whether it carries no meaning unless it has a name.
    pub(crate) fn is_plain(self) -> bool {
        use Role::*;
        self.is_text()
            || matches!(
                self,
                Generic | Group | Region | RowGroup | Application | Figure | Cell | GridCell
            )
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        let letters = word.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).take(64);
        let plain = letters.collect::<String>().to_ascii_lowercase();
        let plain = plain.strip_prefix("ax").unwrap_or(&plain);
        if let Some((_, role)) = Self::spellings().find(|(spelling, _)| *spelling == plain) {
            return Ok(role);
        }
        let nearest = text::nearest(plain, Self::spellings()).unwrap_or_default();
        let word = text::excerpt(word);
        Err(Error::invalid_input(format!("unknown role {word}; the nearest is `{nearest}`")))
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_one_role() {
        for (spelling, role) in Role::spellings() {
            assert_eq!(spelling.to_uppercase().parse::<Role>().unwrap(), role, "{spelling}");
        }
        assert_eq!("push_button".parse::<Role>().unwrap(), Role::Button);
        assert_eq!("AXTextField".parse::<Role>().unwrap(), Role::TextBox);
        assert_eq!(serde_json::to_string(&Role::CheckBox).unwrap(), r#""checkbox""#);
        assert_eq!(serde_json::from_str::<Role>(r#""page tab""#).unwrap(), Role::Tab);
    }

    #[test]
    fn an_unknown_role_names_the_nearest() {
        assert!("buton".parse::<Role>().unwrap_err().message().ends_with("`button`"));
    }
}
