//! Pixels: files, encodings and comparisons.

use std::path::PathBuf;

use glass::{DiffOptions, Rect};
use pyo3::prelude::*;
use serde_json::json;

use crate::{failure, invalid, parse};

/// An image that never changes.
#[pyclass(frozen, eq, module = "glass_gui._native")]
#[derive(PartialEq)]
pub(crate) struct Frame(pub glass::Frame);

#[pymethods]
impl Frame {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| glass::Frame::open(path)).map(Self).map_err(failure)
    }

    #[staticmethod]
    fn decode(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        py.detach(|| glass::Frame::decode(data)).map(Self).map_err(failure)
    }

    fn size(&self) -> (u32, u32) {
        (self.0.width(), self.0.height())
    }

    fn pixel(&self, x: i64, y: i64) -> Option<(u8, u8, u8)> {
        self.0.pixel(x.try_into().ok()?, y.try_into().ok()?).map(Into::into)
    }

    fn to_rgb(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_rgb())
    }

    fn crop(&self, x: i32, y: i32, width: u32, height: u32) -> PyResult<Self> {
        let area = Rect::new(x, y, width, height);
        let outside = || invalid(format!("({area}) holds no pixel of a {} image", self.0.size()));
        self.0.crop(area).ok_or_else(outside).map(Self).map_err(failure)
    }

    fn shrink_to(&self, py: Python<'_>, max_side: u32) -> PyResult<Self> {
        py.detach(|| self.0.shrink_to(max_side)).map(Self).map_err(failure)
    }

    fn encode(&self, py: Python<'_>, format: &str) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.encode(serde_json::from_value(format.into()).map_err(invalid)?))
            .map_err(failure)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(failure)
    }

    /// The counts as JSON, and with `draw` an image of the changes.
    fn diff(
        &self,
        py: Python<'_>,
        expected: &Self,
        options: &str,
        draw: bool,
    ) -> PyResult<(String, Option<Self>)> {
        let compare = || {
            let options: DiffOptions = serde_json::from_value(parse(options)?).map_err(invalid)?;
            let diff = self.0.diff(&expected.0, &options)?;
            let image = draw.then(|| self.0.diff_image(&expected.0, &options)).transpose()?;
            Ok((json!(diff).to_string(), image.map(Self)))
        };
        py.detach(compare).map_err(failure)
    }
}
