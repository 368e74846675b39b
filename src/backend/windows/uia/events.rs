//! Listening for changes in the app's windows. What has changed does not matter.

use std::collections::HashSet;
use std::sync::Arc;

use uiautomation::events::*;
use uiautomation::types::{TreeScope, UIProperty};

use super::client::Client;
use crate::WindowId;
use crate::backend::windows::window::Window;
use crate::backend::{Surface, SurfaceKind};

/// The most closed windows whose handlers are left in place. Past that, they are cleared away.
const MAX_CLOSED: usize = 16;

const EVENTS: [UIEventType; 5] = [
    UIEventType::LayoutInvalidated,
    UIEventType::LiveRegionChanged,
    UIEventType::MenuOpened,
    UIEventType::SelectionItem_ElementSelected,
    UIEventType::Text_TextChanged,
];

const PROPERTIES: [UIProperty; 10] = [
    UIProperty::Name,
    UIProperty::IsEnabled,
    UIProperty::IsOffscreen,
    UIProperty::HasKeyboardFocus,
    UIProperty::ValueValue,
    UIProperty::RangeValueValue,
    UIProperty::ToggleToggleState,
    UIProperty::SelectionItemIsSelected,
    UIProperty::ExpandCollapseExpandCollapseState,
    UIProperty::ScrollVerticalScrollPercent,
];

/// The event handlers that are registered on the app's windows.
pub(super) struct Listener {
    client: Option<Client>,
    windows: HashSet<WindowId>,
    /// The callback, which runs on UI Automation's threads.
    on_event: Arc<dyn Fn() + Send + Sync>,
}

impl Listener {
    pub(super) fn new(on_event: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { client: Client::new().ok(), windows: HashSet::new(), on_event }
    }

    pub(super) fn follow(&mut self, surfaces: &[Surface]) {
        if self.windows.iter().filter(|id| !Window::from(**id).exists()).count() > MAX_CLOSED {
            self.clear();
        }
        for surface in surfaces.iter().filter(|surface| surface.kind == SurfaceKind::Window) {
            if self.windows.insert(surface.id) {
                self.listen(surface.id.into());
            }
        }
    }

    /// Registers the handlers for a window. Failures are ignored, since a missing event only makes
    /// a wait slower.
    fn listen(&self, window: Window) {
        let Some(client @ Client(automation)) = &self.client else { return };
        let Ok(root) = &client.root_of(window) else { return };
        let scope = TreeScope::Subtree;
        let wake = || {
            let on_event = self.on_event.clone();
            move || {
                on_event();
                Ok(())
            }
        };
        let (structure, property, other) = (wake(), wake(), wake());
        let handler: Box<CustomStructureChangedEventHandlerFn> =
            Box::new(move |_, _, _| structure());
        let _ = automation.add_structure_changed_event_handler(root, scope, None, &handler.into());
        let handler: Box<CustomPropertyChangedEventHandlerFn> = Box::new(move |_, _, _| property());
        let handler = &handler.into();
        let _ =
            automation.add_property_changed_event_handler(root, scope, None, handler, &PROPERTIES);
        let handler: Box<CustomEventHandlerFn> = Box::new(move |_, _| other());
        let handler = &handler.into();
        for event in EVENTS {
            let _ = automation.add_automation_event_handler(event, root, scope, None, handler);
        }
    }

    fn clear(&mut self) {
        self.windows.clear();
        self.client.iter().for_each(|client| drop(client.0.remove_all_event_handlers()));
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;
    use std::sync::mpsc;
    use std::time::Duration;

    use windows::Win32::Foundation::{LPARAM, WPARAM};
    use windows::Win32::UI::WindowsAndMessaging::{PostMessageW, WM_TIMER};

    use super::*;
    use crate::backend::windows::desk::sample;
    use crate::backend::windows::threads::Worker;
    use crate::{Launch, Rect, Result, Sandbox};

    #[tokio::test]
    async fn an_event_of_the_app_is_heard() -> Result<()> {
        let beside_tests = || std::env::current_exe().unwrap().join("../../examples/win32.exe");
        let programs = std::env::var_os("WIN32_APPS").map_or_else(beside_tests, PathBuf::from);
        let launch = Launch::new(std::path::absolute(programs).unwrap()).arg("form");
        let app = launch.sandbox(Sandbox::Off).a11y(false).start().await?;
        let window = app.list_windows().await?[0].id;

        let (tell, heard) = mpsc::channel();
        let on_event = Arc::new(move || tell.send(()).unwrap_or_default());
        let listener = Worker::start("uia-events", || Listener::new(on_event))?;
        let follow = move |listener: &mut Listener| {
            listener.follow(&[sample(window.0, SurfaceKind::Window, Rect::default())]);
            Ok(())
        };
        listener.ask(follow).await?;
        // The form adds a label at this message, and says so.
        // SAFETY: the message carries no pointers.
        unsafe {
            PostMessageW(Some(Window::from(window).handle()), WM_TIMER, WPARAM(1), LPARAM(0))
        }
        .unwrap();
        assert_eq!(heard.recv_timeout(Duration::from_secs(30)), Ok(()));
        Ok(())
    }
}
