//! The one scenario, on a form that is alike in every toolkit.

use glass::{Condition, ErrorCode, Launch, Modifier, Rect, Session};

use crate::support::{TIMEOUT, eventually, log, logged, refused};

const MIXED_SCRIPTS: &str = "Åsa żółć Привет 日本語 שלום €";

/// Where toolkits differ: what they call the parts of the form, and what they leave unsaid.
#[derive(Clone, Copy)]
pub struct Terms {
    pub radio: &'static str,
    pub tab: &'static str,
    pub row: &'static str,
    /// It says what a closed combo box shows.
    pub tells_choice: bool,
    /// It says that a button is disabled.
    pub tells_disabled: bool,
    /// Bounds leave out the padding.
    pub gives_content_box: bool,
}

pub const USUAL: Terms = Terms {
    radio: "radio",
    tab: "tab",
    row: "listitem",
    tells_choice: true,
    tells_disabled: true,
    gives_content_box: false,
};

pub fn order(launch: Launch, terms: Terms) {
    order_and(launch, terms, |_| {});
}

/// The scenario, and then what only this toolkit's form has.
pub fn order_and(launch: Launch, terms: Terms, more: impl FnOnce(&Session)) {
    let app = launch.timeout(TIMEOUT * 2).start().run().unwrap();
    outline(&app, &terms);
    bounds(&app, &terms);
    text(&app);
    modifiers(&app);
    toggles(&app, &terms);
    values(&app, &terms);
    menu(&app);
    tabs(&app, &terms);
    far_row(&app, &terms);
    waits(&app, &terms);
    dialog(&app);
    more(&app);
    app.close().run().unwrap();
}

/// Asserts that exactly one element matches, soon.
#[track_caller]
pub fn shows(app: &Session, selector: &str) {
    let seen = app.locator(selector).expect().visible().timeout(TIMEOUT).run();
    seen.unwrap_or_else(|error| panic!("{error}\n{}", app.a11y_snapshot().run().unwrap()));
}

/// The selector of the field with this label, whether or not the toolkit names it after that.
fn field(role: &str, label: &str) -> String {
    format!("{role} [label=\"{label}\"]")
}

fn outline(app: &Session, Terms { radio, row, tells_disabled, .. }: &Terms) {
    shows(app, r#"textbox [label="Title"] [value="draft"] [editable]"#);
    shows(app, r#"textbox [label="Secret"]"#);
    shows(app, r#"spinbutton [label="Amount"] [value="1"]"#);
    shows(app, r#"slider [label="Volume"] [value="0"]"#);
    shows(app, r#"checkbox "Wrap" [!checked]"#);
    shows(app, &format!(r#"{radio} "Small" [checked]"#));
    shows(app, r#"button "Prepare" [enabled]"#);
    shows(app, if *tells_disabled { r#"button "Send" [disabled]"# } else { r#"button "Send""# });
    shows(app, &format!(r#"{row} "Record 1""#));
    let outline = app.a11y_snapshot().timeout(TIMEOUT).run().unwrap().to_string();
    for unseen in ["Reset Advanced", "As Text", "Banana", "Record 99", "Close Question"] {
        assert!(!outline.contains(unseen), "{unseen} cannot be seen, but is in:\n{outline}");
    }
}

/// The swatch is the only magenta thing in the window.
fn bounds(app: &Session, terms: &Terms) {
    let bounds = app.locator(r#"button "Swatch""#).element().run().unwrap().bounds.unwrap();
    let find = || {
        let frame = app.screenshot().run().unwrap().frame;
        let pixels = (0..frame.height()).flat_map(|y| (0..frame.width()).map(move |x| (x, y)));
        pixels
            .filter(|(x, y)| frame.pixel(*x, *y) == Some([255, 0, 255]))
            .map(|(x, y)| Rect::new(x as i32, y as i32, 1, 1))
            .reduce(Rect::union)
    };
    // A web view has its tree before its first picture.
    eventually("the swatch is painted", || find().is_some());
    let painted = find().unwrap();
    let near = |a: i32, b: i32| a.abs_diff(b) <= 1;
    let (said, seen) = (bounds.center(), painted.center());
    let is_centred = near(said.x, seen.x) && near(said.y, seen.y);
    let fits = match terms.gives_content_box {
        true => bounds.x >= painted.x && bounds.y >= painted.y,
        false => near(bounds.x, painted.x) && near(bounds.y, painted.y),
    };
    assert!(
        is_centred && fits,
        "the swatch is said to be at {bounds:?}, and painted at {painted:?}"
    );
}

fn text(app: &Session) {
    let title = app.locator(field("textbox", "Title"));
    title.fill(MIXED_SCRIPTS).timeout(TIMEOUT).run().unwrap();
    logged(app, &format!("title='{MIXED_SCRIPTS}';"));
    assert_eq!(title.text().run().unwrap(), MIXED_SCRIPTS);
    title.fill("a 🙂 b").timeout(TIMEOUT).run().unwrap();
    logged(app, "title='a 🙂 b';");
    title.fill("c").timeout(TIMEOUT).run().unwrap();
    match title.type_text("🎉").timeout(TIMEOUT).run() {
        Ok(_) => drop(logged(app, "title='c🎉';")),
        Err(error) => assert!(!log(app).contains('🎉'), "it arrived, and yet: {error}"),
    }

    app.locator(field("textbox", "Secret")).fill("hunter2").timeout(TIMEOUT).run().unwrap();
    logged(app, "secret='hunter2';");
    shows(app, r#"textbox [label="Secret"] [password]"#);
    let outline = app.a11y_snapshot().timeout(TIMEOUT).run().unwrap().to_string();
    assert!(!outline.contains("hunter2"), "{outline}");
}

fn modifiers(app: &Session) {
    let swatch = app.locator(r#"button "Swatch""#);
    swatch.click().modifiers([Modifier::Ctrl]).timeout(TIMEOUT).run().unwrap();
    logged(app, "swatch ctrl=1;");
    swatch.click().timeout(TIMEOUT).run().unwrap();
    logged(app, "swatch ctrl=0;");
    // The app is still drawing the end of the click when the first of them comes.
    app.key("{CTRL+SHIFT+K 8}").timeout(TIMEOUT).run().unwrap();
    eventually("all eight chords were seen", || log(app).matches("chord;").count() == 8);
}

fn toggles(app: &Session, Terms { radio, .. }: &Terms) {
    let wrap = app.locator(r#"checkbox "Wrap""#);
    wrap.check().timeout(TIMEOUT).run().unwrap();
    logged(app, "wrap=True;");
    wrap.uncheck().timeout(TIMEOUT).run().unwrap();
    logged(app, "wrap=False;");
    app.locator(format!(r#"{radio} "Large" [!checked]"#)).check().timeout(TIMEOUT).run().unwrap();
    logged(app, "large=True;");
}

fn values(app: &Session, terms: &Terms) {
    app.locator(field("spinbutton", "Amount")).fill("42").timeout(TIMEOUT).run().unwrap();
    logged(app, "amount=42;");
    app.locator(field("slider", "Volume")).fill("37").timeout(TIMEOUT).run().unwrap();
    logged(app, "volume=37;");
    let fruit = app.locator(field("combobox", "Fruit"));
    let shown = || fruit.element().timeout(TIMEOUT).run().unwrap().value;
    assert_eq!(shown().as_deref(), terms.tells_choice.then_some("Apple"));
    let chosen = fruit.select_option("Banana").timeout(TIMEOUT).run().unwrap();
    logged(app, "fruit=Banana;");
    assert_eq!(chosen.unverified, !terms.tells_choice);
    assert_eq!(shown().as_deref(), terms.tells_choice.then_some("Banana"));
}

fn menu(app: &Session) {
    refused(app.menu("File > Open > More").timeout(TIMEOUT).run(), ErrorCode::InvalidInput);
    app.menu("File > Export > As Text").timeout(TIMEOUT).run().unwrap();
    logged(app, "chose As Text;");
    assert!(!log(app).contains("chose Open;"));
}

fn tabs(app: &Session, Terms { tab, .. }: &Terms) {
    app.locator(format!(r#"{tab} "Advanced""#)).select().timeout(TIMEOUT).run().unwrap();
    logged(app, "tab=1;");
    shows(app, r#"button "Reset Advanced""#);
    assert_eq!(app.locator(r#"button "Reset General""#).count().run().unwrap(), 0);
}

fn far_row(app: &Session, Terms { row, .. }: &Terms) {
    for name in ["Record 250", "Record 20"] {
        app.locator(format!(r#"{row} "{name}""#)).select().timeout(TIMEOUT * 2).run().unwrap();
        logged(app, &format!("selected {name};"));
    }
}

fn waits(app: &Session, terms: &Terms) {
    let send = app.locator(r#"button "Send""#);
    if terms.tells_disabled {
        refused(send.click().timeout(std::time::Duration::ZERO).run(), ErrorCode::Timeout);
    }
    assert!(!log(app).contains("pressed Send;"));
    app.locator(r#"button "Prepare""#).click().timeout(TIMEOUT).run().unwrap();
    if !terms.tells_disabled {
        logged(app, "prepared;");
    }
    send.click().timeout(TIMEOUT).run().unwrap();
    logged(app, "pressed Send;");
    // The list may hold such a text in a row yet to be created.
    let waiting = app.locator(r#"text "Waiting" [visible]"#).wait_for(Condition::Hidden);
    assert!(waiting.timeout(TIMEOUT).run().unwrap().matched);
    shows(app, r#"text "Sent""#);
}

fn dialog(app: &Session) {
    app.locator(r#"button "Ask""#).click().timeout(TIMEOUT).run().unwrap();
    let (close, behind) = (r#"dialog >> button "Close Question""#, r#"button "Reset Advanced""#);
    shows(app, close);
    let blocked = app.locator(behind).click().timeout(std::time::Duration::ZERO).run();
    assert!(blocked.is_err(), "a button behind the dialog was said to be clicked");
    app.locator(close).click().timeout(TIMEOUT).run().unwrap();
    logged(app, "pressed Close Question;");
    app.locator(behind).click().timeout(TIMEOUT).run().unwrap();
    logged(app, "pressed Reset Advanced;");
}
