//! Finding an element by loose words, without acting on it.

use super::TakeSnapshot;
use crate::a11y::{Description, resolve};
use crate::element::UiState;
use crate::{Call, ElementId, Reply, Resolution, Result, Role, Session, Verdict};

/// The options of [`Session::resolve`].
#[derive(Debug)]
pub struct Resolve {
    words: String,
    role: Option<Role>,
}

/// Looks within `roots`, and if they hold nothing that fits and `may_widen`, in every window.
pub(super) fn rank(
    ui: &UiState,
    roots: &[ElementId],
    may_widen: bool,
    description: &Description,
    role: Option<Role>,
) -> Result<Resolution> {
    let within = |roots| resolve(&ui.view, roots, description, role, ui.windows.origin());
    let mut found = within(roots);
    if found.verdict == Verdict::None && may_widen && ui.windows().count() > roots.len() {
        found = within(&[]);
    }
    // A selector tries the active window first, where its `nth` may be another element.
    for candidate in &mut found.candidates {
        if ui.find(&candidate.selector)?.ids != [candidate.element.id] {
            candidate.selector = candidate.element.id.into();
        }
    }
    Ok(found)
}

pub(super) fn reply(found: &Resolution) -> Reply {
    let lines = Some(found.to_string()).filter(|lines| !lines.is_empty());
    let reply = Reply::default().field("verdict", found.verdict);
    reply.flag("incomplete", found.incomplete).lines(lines).matched(found.best().is_some())
}

impl Session {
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
}

option_setters! { Resolve => {
    /// Considers only elements of this role.
    fn role(op, role: Role) { op.role = Some(role) }
}}
