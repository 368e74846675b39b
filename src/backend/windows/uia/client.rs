//! A connection to UI Automation, and what its errors mean.

use std::ops::Deref;

use uiautomation::{UIAutomation, UIElement};
use windows::Win32::Foundation::{RPC_E_DISCONNECTED, WIN32_ERROR};
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance};
use windows::Win32::UI::Accessibility::{
    CUIAutomation8, IUIAutomation2, UIA_E_ELEMENTNOTAVAILABLE, UIA_E_TIMEOUT,
};

use super::gone;
use crate::backend::windows::window::Window;
use crate::backend::windows::{cannot, not_responding};
use crate::{Error, Result};

/// The milliseconds that an app gets to hand over a window's provider, and to answer a request.
const CONNECTION_TIMEOUT: u32 = 2000;
const TRANSACTION_TIMEOUT: u32 = 3000;
const RPC_S_SERVER_UNAVAILABLE: WIN32_ERROR = WIN32_ERROR(1722);

pub(super) struct Client(pub UIAutomation);

impl Client {
    /// Connects to UI Automation, with timeouts.
    ///
    /// Only the newer of the two classes has deadlines, and `uiautomation` creates the older.
    pub(super) fn new() -> Result<Self> {
        // SAFETY: a worker has entered COM on this thread, and the rest takes plain numbers.
        let automation = unsafe {
            let created = CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER);
            let automation: IUIAutomation2 = created.map_err(cannot("start UI Automation"))?;
            // Where these are not offered, the caller's own deadline still holds.
            let _ = automation.SetConnectionTimeout(CONNECTION_TIMEOUT);
            let _ = automation.SetTransactionTimeout(TRANSACTION_TIMEOUT);
            let _ = automation.SetAutoSetFocus(false);
            automation
        };
        Ok(Self(automation.deref().clone().into()))
    }

    pub(super) fn root_of(&self, window: Window) -> uiautomation::Result<UIElement> {
        self.0.element_from_handle(window.handle().into())
    }
}

/// An element that can be passed from one worker to another.
#[derive(Clone)]
pub(super) struct Remote(pub UIElement);

// SAFETY: all workers are in the multithreaded apartment, which is never left. Any thread may use
// the objects in it.
unsafe impl Send for Remote {}

pub(super) fn is_gone(error: &uiautomation::Error) -> bool {
    let departed = [RPC_E_DISCONNECTED, RPC_S_SERVER_UNAVAILABLE.to_hresult()];
    error.code().cast_unsigned() == UIA_E_ELEMENTNOTAVAILABLE
        || error.result().is_some_and(|code| departed.contains(&code))
}

pub(super) fn is_timeout(error: &uiautomation::Error) -> bool {
    error.code().cast_unsigned() == UIA_E_TIMEOUT
}

/// Converts an error of UI Automation. A provider writes its own messages, so they count as the
/// app's text.
pub(super) fn failure(error: uiautomation::Error) -> Error {
    if is_gone(&error) {
        gone()
    } else if is_timeout(&error) {
        not_responding()
    } else {
        Error::backend_failed(format!("the app has refused the request ({:#x})", error.code()))
            .with_app_text([crate::text::quote(error.message())])
    }
}
