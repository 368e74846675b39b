//! A form whose controls are drawn by hand, and which prints what is done to them.

use std::sync::{Mutex, MutexGuard};

use windows::Win32::Foundation::*;
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::provider;
use crate::toolkit::*;

/// Has the widget whose id it carries act as if it were clicked.
pub const PRESS: u32 = WM_APP;
const ROW: i32 = 24;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Window,
    Label,
    Field,
    Password,
    CheckBox,
    Slider,
    Button,
    ComboBox,
    List,
    Item,
}

#[derive(Clone, Default)]
pub struct Widget {
    pub id: usize,
    pub parent: Option<usize>,
    pub window: isize,
    pub kind: Kind,
    pub name: String,
    pub text: String,
    pub number: i32,
    /// In the window's client area.
    pub area: Area,
    /// Checked, selected or open. Of a field: all its text is selected.
    pub is_on: bool,
    pub is_disabled: bool,
}

pub struct Form {
    pub widgets: Vec<Widget>,
    pub focus: usize,
    last_id: usize,
    high_surrogate: Option<u16>,
}

/// The provider is called on other threads too. Hold this across no call that sends a message.
pub fn form() -> MutexGuard<'static, Form> {
    static FORM: Mutex<Form> =
        Mutex::new(Form { widgets: Vec::new(), focus: 0, last_id: 0, high_surrogate: None });
    FORM.lock().unwrap()
}

impl Widget {
    pub fn handle(&self) -> HWND {
        HWND(self.window as _)
    }

    fn contains(&self, (x, y): (i32, i32)) -> bool {
        let [left, top, width, height] = self.area;
        (left..left + width).contains(&x) && (top..top + height).contains(&y)
    }
}

impl Form {
    pub fn get(&mut self, id: usize) -> Option<&mut Widget> {
        self.widgets.iter_mut().find(|widget| widget.id == id)
    }

    fn named(&mut self, name: &str) -> &mut Widget {
        self.widgets.iter_mut().find(|it| it.name == name && it.kind != Kind::Label).unwrap()
    }

    fn add(&mut self, parent: usize, kind: Kind, name: &str, area: Area) -> usize {
        self.last_id += 1;
        let (id, window) = (self.last_id, self.get(parent).map_or(0, |parent| parent.window));
        let (parent, name) = (Some(parent).filter(|id| *id != 0), name.into());
        self.widgets.push(Widget { id, parent, window, kind, name, area, ..Widget::default() });
        id
    }

    /// Whether it is in view in its list, if it is in one.
    pub fn shows(&self, widget: &Widget) -> bool {
        let list = self.widgets.iter().find(|it| Some(it.id) == widget.parent);
        list.is_none_or(|it| it.kind != Kind::List || it.contains((widget.area[0], widget.area[1])))
    }

    fn at(&self, window: HWND, point: (i32, i32)) -> Option<Widget> {
        let is_hit = |it: &&Widget| it.handle() == window && it.contains(point) && self.shows(it);
        self.widgets.iter().rfind(is_hit).cloned()
    }
}

fn open_window(kind: Kind, title: &str, area: Area, owner: Option<HWND>) -> (HWND, usize) {
    let (style, extended) = match kind {
        Kind::List => (WS_POPUP, WS_EX_NOACTIVATE | WS_EX_TOOLWINDOW),
        _ => (WS_CAPTION | WS_SYSMENU, WINDOW_EX_STYLE(0)),
    };
    let window = Window { class: "Form", title, style, extended, area, owner }.create(procedure);
    let mut form = form();
    let root = form.add(0, kind, title, [0, 0, area[2], area[3]]);
    form.get(root).unwrap().window = window.0 as isize;
    (window, root)
}

pub fn open() {
    let (window, root) = open_window(Kind::Window, "Order", [80, 60, 520, 400], None);
    let mut form = form();
    form.add(root, Kind::Label, "Name", [10, 10, 90, ROW]);
    form.add(root, Kind::Field, "", [110, 10, 190, ROW]);
    let rows = [(Kind::Password, "PIN"), (Kind::CheckBox, "Agree"), (Kind::Slider, "Copies")];
    let buttons = ["Greet", "Finish", "Later", "Remove", "Ask"].map(|name| (Kind::Button, name));
    let rows = rows.into_iter().chain([(Kind::ComboBox, "Size")]).chain(buttons);
    for (row, (kind, name)) in (1..).zip(rows) {
        form.add(root, kind, name, [10, 10 + row * 30, 290, ROW]);
    }
    let list = form.add(root, Kind::List, "Rooms", [320, 10, 170, 2 * ROW]);
    for row in 0..5 {
        form.add(list, Kind::Item, &format!("Room {}", row + 1), [320, 10 + row * ROW, 170, ROW]);
    }
    form.named("Finish").is_disabled = true;
    form.named("Size").text = "Small".into();
    drop(form);
    show(window);
}

fn press(id: usize) {
    let Some(widget) = form().get(id).filter(|it| !it.is_disabled).cloned() else { return };
    let (window, (x, y)) = (widget.handle(), origin(widget.handle()));
    let main = form().widgets[0].handle();
    if window == main {
        form().focus = id;
    }
    match (widget.kind, widget.name.as_str()) {
        (Kind::CheckBox, _) => {
            form().named("Agree").is_on = !widget.is_on;
            form().named("Finish").is_disabled = widget.is_on;
            println!("agree {}", !widget.is_on);
        }
        (Kind::ComboBox, _) if !widget.is_on => {
            let area = [x + widget.area[0], y + widget.area[1] + ROW, 120, 2 * ROW];
            let (popup, list) = open_window(Kind::List, "Sizes", area, Some(window));
            form().add(list, Kind::Item, "Small", [0, 0, 120, ROW]);
            form().add(list, Kind::Item, "Large", [0, ROW, 120, ROW]);
            form().named("Size").is_on = true;
            show(popup);
        }
        (Kind::Item, name) if window != main => {
            println!("size {name}");
            form().named("Size").text = name.into();
            form().named("Size").is_on = false;
            unsafe { DestroyWindow(window) }.unwrap();
        }
        (Kind::Item, name) => {
            let is_item = |it: &&mut Widget| it.kind == Kind::Item;
            form().widgets.iter_mut().filter(is_item).for_each(|it| it.is_on = it.id == id);
            println!("selected {name}");
        }
        (Kind::Button, "Greet") => {
            let [name, pin] = ["", "PIN"].map(|field| form().named(field).text.clone());
            let copies = form().named("Copies").number;
            println!("greeted {name} with {pin}, {copies} copies");
        }
        (Kind::Button, "Later") => drop(unsafe { SetTimer(Some(window), 1, 400, None) }),
        (Kind::Button, "Remove") => form().widgets.retain(|it| it.id != id),
        (Kind::Button, "Ask") => {
            let area = [x + 150, y + 100, 240, 140];
            let (dialog, root) = open_window(Kind::Window, "Sure?", area, Some(window));
            form().add(root, Kind::Button, "Yes", [20, 20, 100, ROW]);
            form().add(root, Kind::Button, "Later", [20, 50, 100, ROW]);
            let _ = unsafe { EnableWindow(main, false) };
            show(dialog);
        }
        (Kind::Button, "Yes") => unsafe {
            println!("answered Yes");
            let _ = EnableWindow(main, true);
            DestroyWindow(window).unwrap();
        },
        (Kind::Button, name) => println!("clicked {name}"),
        _ => {}
    }
    redraw(main);
}

fn type_unit(unit: u16) {
    let mut form = form();
    if (0xd800..0xdc00).contains(&unit) {
        form.high_surrogate = Some(unit);
        return;
    }
    let units: Vec<_> = form.high_surrogate.take().into_iter().chain([unit]).collect();
    let focus = form.focus;
    let is_field = |it: &&mut Widget| matches!(it.kind, Kind::Field | Kind::Password);
    let Some(field) = form.get(focus).filter(is_field) else { return };
    let selects_all = unit == 1;
    if std::mem::replace(&mut field.is_on, selects_all) && !selects_all {
        field.text.clear();
    }
    match unit {
        8 => drop(field.text.pop()),
        0..32 => {}
        _ => field.text += &String::from_utf16_lossy(&units),
    }
}

fn scroll(notches: i32) {
    let mut form = form();
    let (list, top) = (form.named("Rooms").id, form.named("Room 1").area[1]);
    let shift = (top + notches * 2 * ROW).clamp(10 - 3 * ROW, 10) - top;
    form.widgets.iter_mut().filter(|it| it.parent == Some(list)).for_each(|it| it.area[1] += shift);
}

fn draw(window: HWND, context: HDC) {
    let form = form();
    let is_drawn = |it: &&Widget| it.handle() == window && it.parent.is_some() && form.shows(it);
    for widget in form.widgets.iter().filter(is_drawn) {
        let text = match widget.kind {
            Kind::Password => "*".repeat(widget.text.len()),
            Kind::Slider => widget.number.to_string(),
            _ => widget.text.clone(),
        };
        let mut units: Vec<_> = format!(" {} {text}", widget.name).encode_utf16().collect();
        fill(context, widget.area, if widget.is_on { 0x99ccff } else { 0xe4e4e4 });
        unsafe {
            SetBkMode(context, TRANSPARENT);
            SetTextColor(context, COLORREF(if widget.is_disabled { 0x999999 } else { 0 }));
            DrawTextW(context, &mut units, &mut to_rect(widget.area), DT_SINGLELINE | DT_VCENTER);
        }
    }
}

extern "system" fn procedure(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    let root = || form().widgets.iter().find(|it| it.handle() == window).map(|it| it.id);
    match message {
        WM_GETOBJECT if let Some(root) = root().filter(|_| l.0 as i32 == UiaRootObjectId) => {
            return unsafe { UiaReturnRawElementProvider(window, w, l, &provider::of(root)) };
        }
        WM_PAINT => {
            paint(window, 0xffffff, |context| draw(window, context));
            return LRESULT(0);
        }
        WM_MOUSEACTIVATE => return LRESULT(MA_NOACTIVATE as isize),
        WM_LBUTTONUP => {
            let hit = form().at(window, point(l));
            hit.into_iter().for_each(|widget| press(widget.id));
        }
        PRESS => press(w.0),
        WM_MOUSEWHEEL => scroll(notches(w)),
        WM_CHAR => type_unit(w.0 as u16),
        WM_KEYDOWN => {
            let step = |key: VIRTUAL_KEY| i32::from(w.0 == usize::from(key.0));
            let mut form = form();
            let focus = form.focus;
            if step(VK_TAB) == 1 {
                let mut later = form.widgets.iter().filter(|it| it.id > focus);
                form.focus = later.find(|it| provider::takes_focus(it)).map_or(0, |it| it.id);
            } else if let Some(slider) = form.get(focus).filter(|it| it.kind == Kind::Slider) {
                slider.number = (slider.number + step(VK_RIGHT) - step(VK_LEFT)).clamp(0, 10);
            }
        }
        WM_TIMER => unsafe {
            let (_, root) = (KillTimer(Some(window), 1), root().unwrap());
            form().add(root, Kind::Label, "Done", [320, 200, 170, ROW]);
            let _ = UiaRaiseAutomationEvent(&provider::of(root), UIA_LayoutInvalidatedEventId);
        },
        WM_DESTROY => {
            form().widgets.retain(|it| it.handle() != window);
            if form().widgets.is_empty() {
                unsafe { PostQuitMessage(0) };
            }
        }
        _ => return unsafe { DefWindowProcW(window, message, w, l) },
    }
    redraw(window);
    LRESULT(0)
}
