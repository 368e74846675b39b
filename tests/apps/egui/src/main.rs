//! The order form in egui, which prints what happens to it.

use std::time::{Duration, Instant};

use eframe::egui::{self, Button, Color32, ComboBox, Key, Modifiers, Response, TextEdit, Ui};

const FRUIT: [&str; 4] = ["Apple", "Apricot", "Banana", "Cherry"];
const TABS: [&str; 2] = ["General", "Advanced"];
const RECORDS: usize = 300;

#[derive(Default)]
struct Order {
    title: String,
    secret: String,
    amount: u32,
    volume: u32,
    fruit: usize,
    wrap: bool,
    large: bool,
    tab: usize,
    record: Option<usize>,
    ready_at: Option<Instant>,
    sent: bool,
    asking: bool,
}

fn pressed(ui: &mut Ui, label: &str) -> bool {
    let clicked = ui.button(label).clicked();
    if clicked {
        println!("pressed {label};");
    }
    clicked
}

/// Adds a row of the grid, and tells whether its control was changed.
fn labelled(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> Response) -> bool {
    let label = ui.label(label);
    let changed = control(ui).labelled_by(label.id).changed();
    ui.end_row();
    changed
}

fn menus(ui: &mut Ui) {
    let item = |ui: &mut Ui, label: &str| {
        if ui.button(label).clicked() {
            println!("chose {label};");
        }
    };
    ui.menu_button("File", |ui| {
        item(ui, "Open");
        ui.menu_button("Export", |ui| ["As PDF", "As Text"].map(|label| item(ui, label)));
    });
}

impl Order {
    fn fields(&mut self, ui: &mut Ui) {
        if labelled(ui, "Title", |ui| ui.text_edit_singleline(&mut self.title)) {
            println!("title='{}';", self.title);
        }
        if labelled(ui, "Secret", |ui| {
            ui.add(TextEdit::singleline(&mut self.secret).password(true))
        }) {
            println!("secret='{}';", self.secret);
        }
        if labelled(ui, "Amount", |ui| ui.add(egui::DragValue::new(&mut self.amount).range(1..=50)))
        {
            println!("amount={};", self.amount);
        }
        let slider = egui::Slider::new(&mut self.volume, 0..=100).show_value(false);
        if labelled(ui, "Volume", |ui| ui.add(slider)) {
            println!("volume={};", self.volume);
        }
        let fruit = ComboBox::from_id_salt("fruit");
        if labelled(ui, "Fruit", |ui| {
            fruit.show_index(ui, &mut self.fruit, FRUIT.len(), |n| FRUIT[n])
        }) {
            println!("fruit={};", FRUIT[self.fruit]);
        }
    }

    fn toggles(&mut self, ui: &mut Ui) {
        if ui.checkbox(&mut self.wrap, "Wrap").changed() {
            println!("wrap={};", if self.wrap { "True" } else { "False" });
        }
        ui.radio_value(&mut self.large, false, "Small");
        if ui.radio_value(&mut self.large, true, "Large").changed() {
            println!("large=True;");
        }
    }

    fn buttons(&mut self, ui: &mut Ui) {
        if pressed(ui, "Prepare") {
            self.ready_at = Some(Instant::now() + Duration::from_millis(300));
        }
        let left = self.ready_at.map(|at| at.saturating_duration_since(Instant::now()));
        if let Some(left) = left.filter(|left| !left.is_zero()) {
            ui.ctx().request_repaint_after(left);
        }
        if ui.add_enabled(left == Some(Duration::ZERO), Button::new("Send")).clicked() {
            println!("pressed Send;");
            self.sent = true;
        }
        self.asking |= pressed(ui, "Ask");
        let swatch = Button::new("Swatch").fill(Color32::MAGENTA).corner_radius(0);
        if ui.add(swatch.min_size([90.0, 30.0].into())).clicked() {
            println!("swatch ctrl={};", u8::from(ui.input(|input| input.modifiers.ctrl)));
        }
        ui.label(if self.sent { "Sent" } else { "Waiting" });
    }

    fn tabs(&mut self, ui: &mut Ui) {
        for (index, name) in TABS.into_iter().enumerate() {
            if ui.selectable_value(&mut self.tab, index, name).changed() {
                println!("tab={index};");
            }
        }
    }

    fn records(&mut self, ui: &mut Ui) {
        for index in 0..RECORDS {
            let name = format!("Record {index}");
            if ui.selectable_value(&mut self.record, Some(index), &name).changed() {
                println!("selected {name};");
            }
        }
    }

    fn show(&mut self, ui: &mut Ui) {
        // As many apps do, this asks what is held now, and not what was held with the key.
        let both = Modifiers::CTRL | Modifiers::SHIFT;
        if ui.input(|input| input.key_pressed(Key::K) && input.modifiers.contains(both)) {
            println!("chord;");
        }
        egui::MenuBar::new().ui(ui, menus);
        egui::Grid::new("fields").show(ui, |ui| self.fields(ui));
        ui.horizontal(|ui| self.toggles(ui));
        ui.horizontal(|ui| self.buttons(ui));
        ui.horizontal(|ui| self.tabs(ui));
        pressed(ui, &format!("Reset {}", TABS[self.tab]));
        let list = egui::ScrollArea::vertical().max_height(160.0).auto_shrink(false);
        list.show(ui, |ui| self.records(ui));
        if self.asking {
            egui::Modal::new(egui::Id::unique("question")).show(ui.ctx(), |ui| {
                self.asking = !pressed(ui, "Close Question");
            });
        }
    }
}

fn main() -> eframe::Result {
    let mut order = Order { title: "draft".into(), amount: 1, ..Order::default() };
    let viewport = egui::ViewportBuilder::default().with_inner_size([520.0, 480.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_ui_native("Controls", options, move |ui, _| {
        egui::CentralPanel::default().show(ui, |ui| order.show(ui));
    })
}
