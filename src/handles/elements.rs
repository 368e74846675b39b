//! Reading and checking the accessibility tree, and the options of calls on elements.

use super::{Call, Locator, Session};
use crate::op::snapshot::TakeMarks;
use crate::op::{
    Act, ClickElement, Lint, LintOptions, ReadTree, Resolve, SetValue, TakeSnapshot, WaitForElement,
};
use crate::{
    Button, ClickMethod, ElementTree, LintReport, Marks, Modifier, OutlineLevel, Resolution, Role,
    Rule, Snapshot, WindowId,
};

impl Session {
    /// The active window and its popups as an outline, with a note on any other window.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// println!("{}", app.a11y_snapshot().level(glass::OutlineLevel::Interactive).run()?);
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `no_accessibility` if the app offers no tree, and `timeout` if it is frozen.
    #[track_caller]
    pub fn a11y_snapshot(&self) -> Call<Snapshot, TakeSnapshot> {
        self.typed(TakeSnapshot::whole(None))
    }

    /// A screenshot in which each control has a box with its id.
    #[track_caller]
    pub fn a11y_marks(&self) -> Call<Marks> {
        self.plain(TakeMarks {})
    }

    /// Ranks the elements that loose words may mean, and says whether one stands out. It looks
    /// once and sends no input.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let found = app.resolve("the save button").run()?;
    /// match found.best() {
    ///     Some(save) => drop(app.locator(save.selector.to_string()).click().run()?),
    ///     None => println!("{:?}\n{found}", found.verdict),
    /// }
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `no_accessibility` if the app offers no tree. Finding nothing is no error.
    #[track_caller]
    pub fn resolve(&self, words: impl Into<String>) -> Call<Resolution, Resolve> {
        let arguments = Resolve { words: words.into(), role: None };
        self.typed_as(arguments, |Resolve { words, role }| TakeSnapshot::finding(words, role))
            .map(|snapshot| snapshot.found.unwrap_or_else(Resolution::nothing))
    }

    /// The elements of the app's windows as data: those that an outline shows, and those that
    /// are scrolled out of view.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// for node in app.a11y_tree().interactive(true).run()?.nodes {
    ///     println!("{} {:?}", node.element, node.actions);
    /// }
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn a11y_tree(&self) -> Call<ElementTree, ReadTree> {
        self.typed(ReadTree::default())
    }

    /// Checks the active window against each [`Rule`]. It sends no input.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// println!("{}", app.lint().skip(glass::Rule::TinyTarget).run()?);
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn lint(&self) -> Call<LintReport, Lint> {
        self.typed(Lint::default())
    }
}

impl Locator {
    /// Like [`Session::lint`], for the element and all that is in it.
    #[track_caller]
    pub fn lint(&self) -> Call<LintReport, Lint> {
        self.session().typed(Lint { target: Some(self.to_string().into()), ..Lint::default() })
    }
}

option_setters! { TakeSnapshot => {
    /// How much to show. The default is [`OutlineLevel::Visible`].
    fn level(op, level: OutlineLevel) { op.level = Some(level) }
    /// Whether lines have bounds, as they do by default.
    fn bounds(op, bounds: bool) { op.bounds = Some(bounds) }
    /// Shows at most this many elements. The default, 0, is no cap.
    fn max_nodes(op, count: usize) { op.max_nodes = Some(count) }
}}

option_setters! { Resolve => {
    /// Considers only elements of this role.
    fn role(op, role: Role) { op.role = Some(role) }
}}

option_setters! { ReadTree => {
    /// Only this window, with its popups if it is the active one.
    fn window(op, id: WindowId) { op.window = Some(id) }
    /// Only elements whose name, label, value or developer's id holds `text`, in any case.
    fn contains(op, text: impl Into<String>) { op.contains = Some(text.into()) }
    /// Only elements of this role.
    fn role(op, role: Role) { op.role = Some(role) }
    /// Whether to keep only what can be clicked or typed in.
    fn interactive(op, only: bool) { op.interactive = only }
    /// Waits until something matches, or with false until nothing does. Else it is a `timeout`.
    fn until_found(op, found: bool) { op.until_found = Some(found) }
}}

option_setters! { Lint => {
    /// Leaves out what this rule finds.
    fn skip(op, rule: Rule) { op.options.skip.push(rule) }
    /// Leaves out the matches of `locator`, with all that is in them.
    fn ignore(op, locator: &Locator) { op.options.ignore.push(locator.to_string().into()) }
}}

option_setters! { LintOptions => {
    /// Leaves out what this rule finds.
    fn skip(options, rule: Rule) { options.skip.push(rule) }
    /// Leaves out the matches of `locator`, with all that is in them.
    fn ignore(options, locator: &Locator) { options.ignore.push(locator.to_string().into()) }
}}

option_setters! { ClickElement, SetValue, Act => {
    /// Fails with `stale`, and sends nothing, unless the tree is still at this
    /// [`Snapshot::revision`](crate::Snapshot::revision).
    fn expected_revision(op, revision: u64) { op.subject.expected_revision = Some(revision) }
}}

option_setters! { ClickElement => {
    /// The button to press, in place of the left one.
    fn button(op, button: Button) { op.button = Some(button) }
    /// How often to click: 2 is a double click.
    fn count(op, count: u32) { op.count = Some(count) }
    /// Keys to hold throughout.
    fn modifiers(op, keys: impl IntoIterator<Item = Modifier>) { op.modifiers.extend(keys) }
    /// How the click reaches the element. The default is [`ClickMethod::Auto`].
    fn method(op, method: ClickMethod) { op.method = Some(method) }
    /// The pixel to click, counted from the element's top left corner.
    fn position(op, at: impl Into<crate::Point>) { op.position = Some(at.into()) }
}}

option_setters! { WaitForElement => {
    /// Counts only an element whose value, or else whose text, holds `part` in any case.
    fn value_contains(op, part: impl Into<String>) { op.value_contains = Some(part.into()) }
}}
