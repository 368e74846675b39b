//! An expectation as a line of an exported test.

use super::claim::{Claim, Expectation};
use super::output::ExpectExit;
use crate::op::{ExpectLog, ExpectText, ExpectTexts, LintOptions};
use crate::record::{Argument, Assertion, Predicate};

impl Expectation {
    /// The same expectation in an exported test, if that can have it.
    pub(super) fn assertion(&self) -> Option<Assertion> {
        let text = |text: &ExpectText, predicate: fn(String) -> Predicate| {
            Assertion::from(predicate(text.expected.clone()))
                .with("ignore_case", text.ignore_case.then_some(Argument::Flag))
        };
        let texts = |texts: &ExpectTexts, predicate: fn(Vec<String>) -> Predicate| {
            Assertion::from(predicate(texts.expected.clone()))
                .with("ignore_case", texts.ignore_case.then_some(Argument::Flag))
        };
        let log = |log: &ExpectLog, predicate: fn(String) -> Predicate| {
            Assertion::from(predicate(log.expected.clone()))
                .with("stream", log.stream.map(|stream| Argument::choice("Stream", stream)))
        };
        let assertion = match &self.claim {
            Claim::Visible(_) => Predicate::Visible.into(),
            Claim::Hidden(_) => Predicate::Hidden.into(),
            Claim::InViewport(_) => Predicate::InViewport.into(),
            Claim::Enabled(_) => Predicate::Enabled.into(),
            Claim::Disabled(_) => Predicate::Disabled.into(),
            Claim::Checked(_) => Predicate::Checked.into(),
            Claim::Focused(_) => Predicate::Focused.into(),
            Claim::Selected(_) => Predicate::Selected.into(),
            Claim::Expanded(_) => Predicate::Expanded.into(),
            Claim::Editable(_) => Predicate::Editable.into(),
            Claim::Empty(_) => Predicate::Empty.into(),
            // Not every language can mix texts and expressions in a list.
            Claim::Texts(it) | Claim::ContainsTexts(it) if !it.regexes.is_empty() => return None,
            Claim::Texts(it) => texts(it, Predicate::Texts),
            Claim::ContainsTexts(it) => texts(it, Predicate::ContainsTexts),
            Claim::Title(it) => text(it, Predicate::Title),
            Claim::TitleMatches(it) => text(it, Predicate::TitleMatches),
            Claim::Url(it) => text(it, Predicate::Url),
            Claim::UrlMatches(it) => text(it, Predicate::UrlMatches),
            Claim::Poll(_) => return None,
            Claim::Text(it) => text(it, Predicate::Text),
            Claim::ContainsText(it) => text(it, Predicate::ContainsText),
            Claim::TextMatches(it) => text(it, Predicate::TextMatches),
            Claim::Value(it) => text(it, Predicate::Value),
            Claim::Count(count) => Predicate::Count(count.expected).into(),
            // A cursor means nothing in another run, and without it a denial says too much.
            Claim::Log(it) | Claim::LogMatches(it) if self.not && it.cursor.is_some() => {
                return None;
            }
            Claim::Log(it) => log(it, Predicate::Log),
            Claim::LogMatches(it) => log(it, Predicate::LogMatches),
            Claim::Exit(ExpectExit { code: Some(code), .. }) => Predicate::ExitCode(*code).into(),
            Claim::Exit(exit) => {
                exit.signal.clone().map_or(Predicate::Exit, Predicate::ExitSignal).into()
            }
            Claim::ToPassLint(LintOptions { skip, ignore }) => {
                let ignored = ignore.iter().filter_map(|target| target.selector().ok().cloned());
                Assertion::from(Predicate::Lint)
                    .with(
                        "skip",
                        Argument::each(skip.iter().map(|rule| Argument::choice("Rule", rule))),
                    )
                    .with("ignore", Argument::each(ignored.map(Argument::Locator)))
            }
            Claim::ToMatchOutline(outline) => Predicate::Outline(outline.expected.clone()).into(),
            // A baseline lies beside the file that made it.
            Claim::ToMatchOutlineFile(_) | Claim::ToMatchScreenshot(_) => return None,
        };
        Some(Assertion { is_negated: self.not, ..assertion })
    }
}
