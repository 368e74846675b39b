//! Building selectors, which needs no session.

use glass::TextMatch;
use pyo3::prelude::*;

use crate::{failure, invalid};

/// A checked selector. `str` gives its one printed form.
#[pyclass(frozen, str = "{0}", module = "glass_gui._native")]
pub(crate) struct Selector(glass::Selector);

/// A text and the way to match it. `how` is `plain`, `exact`, `contains` or `regex`.
fn text_match((how, text): (String, String)) -> PyResult<TextMatch> {
    match how.as_str() {
        "plain" => Ok(text.into()),
        "exact" => Ok(TextMatch::exact(text)),
        "contains" => Ok(TextMatch::contains(text)),
        "regex" => Ok(TextMatch::regex(text)),
        _ => Err(failure(invalid(format!("{how:?} is no way to match a text")))),
    }
}

#[pymethods]
impl Selector {
    #[new]
    fn new(source: &str) -> PyResult<Self> {
        source.parse().map(Self).map_err(failure)
    }

    #[staticmethod]
    fn for_role(role: &str, name: Option<(String, String)>) -> PyResult<Self> {
        let name = name.map(text_match).transpose()?.unwrap_or(None.into());
        let selector = role.parse().and_then(|role| glass::__private::role_selector(role, name));
        selector.map(Self).map_err(failure)
    }

    #[staticmethod]
    fn for_text(way: &str, text: (String, String)) -> PyResult<Self> {
        glass::__private::text_selector(way, text_match(text)?).map(Self).map_err(failure)
    }

    fn holding(&self, text: (String, String), wanted: bool) -> PyResult<Self> {
        glass::__private::holding(self.0.clone(), text_match(text)?, wanted)
            .map(Self)
            .map_err(failure)
    }

    fn filtered(&self, filters: &str) -> PyResult<Self> {
        glass::__private::filtered(self.0.clone(), filters).map(Self).map_err(failure)
    }

    fn has_not(&self, inner: &Self) -> Self {
        Self(self.0.clone().has_not(inner.0.clone()))
    }

    fn either(&self, other: &Self) -> Self {
        Self(self.0.clone().or(other.0.clone()))
    }

    fn then(&self, inner: &Self) -> Self {
        Self(self.0.clone().then(inner.0.clone()))
    }

    fn has(&self, inner: &Self) -> Self {
        Self(self.0.clone().has(inner.0.clone()))
    }

    fn nth(&self, index: i64) -> Self {
        Self(self.0.clone().nth(index))
    }
}
