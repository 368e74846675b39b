//! Follows one connection's messages, and changes the few that have to be changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::oneshot;

use super::callbacks::FrameCallbacks;
use super::pane::{Frame, Pane, PaneId, Panes, Role, Toplevel};
use super::protocol::*;
use super::text::TextInput;
use super::wire::Argument::{self, Array, Word};
use super::wire::{Message, put};
use crate::backend::{Repaints, Scale};
use crate::{Point, Rect, Size, WindowId};

/// What the relay does with a message.
#[derive(PartialEq)]
enum Disposition {
    Forward,
    /// It is dropped, or something has been written in its place.
    Withhold,
}

/// What the relay knows of one connection: its objects, surfaces and pending pings.
pub(super) struct Shell {
    pid: Option<u32>,
    screen: Size,
    scale: Scale,
    objects: HashMap<u32, Object>,
    panes: Panes,
    last_pane: PaneId,
    last_window: Arc<AtomicU64>,
    last_serial: u32,
    /// The name of sway's `wl_compositor`.
    compositor: u32,
    pings: Vec<(u32, oneshot::Sender<()>)>,
    pongs: Vec<oneshot::Sender<()>>,
    changed: bool,
    /// The damage of the commits that have not set `changed`.
    repaints: Option<Repaints>,
    text_input: TextInput,
    callbacks: FrameCallbacks,
}

impl Shell {
    pub(super) fn new(
        pid: Option<u32>,
        screen: Size,
        scale: Scale,
        last_window: Arc<AtomicU64>,
    ) -> Self {
        Self {
            pid,
            screen,
            scale,
            objects: HashMap::from([(DISPLAY, Object::Display)]),
            panes: Panes::default(),
            last_pane: PaneId::default(),
            last_window,
            last_serial: 0,
            compositor: 0,
            pings: Vec::new(),
            pongs: Vec::new(),
            changed: false,
            repaints: None,
            text_input: TextInput::default(),
            callbacks: FrameCallbacks::default(),
        }
    }

    pub(super) fn toplevels(&self) -> Vec<Toplevel> {
        self.panes.toplevels(self.pid)
    }

    pub(super) fn shows(&self, window: WindowId) -> bool {
        self.panes.find(window).is_some()
    }

    /// Where pixels or windows may have changed since the last call, if at all.
    pub(super) fn take_change(&mut self) -> Option<Repaints> {
        let repaints = self.repaints.take();
        std::mem::take(&mut self.changed).then_some(Repaints::Anywhere).or(repaints)
    }

    /// Tells those who pinged of the answers that have come.
    pub(super) fn release_pongs(&mut self) {
        for caller in self.pongs.drain(..) {
            let _ = caller.send(());
        }
    }

    /// Pings the app. `caller` is told of the answer, or dropped if the app cannot be asked.
    pub(super) fn ping(&mut self, caller: oneshot::Sender<()>, to_app: &mut Vec<u8>) {
        self.pings.retain(|(_, caller)| !caller.is_closed());
        // A library in the app may have bound a later one, on a queue that nobody reads.
        let bases = self.objects.iter().filter(|(_, object)| **object == Object::WmBase);
        if let Some(base) = bases.map(|(id, _)| *id).min() {
            let serial = self.serial();
            put(to_app, base, wm_base::ON_PING, &[Word(serial)]);
            self.pings.push((serial, caller));
        }
    }

    /// Returns a receiver that ends when the active window may draw again, if it is waiting for
    /// that. sway would keep a hidden one waiting.
    pub(super) fn next_frame_callback(&mut self) -> Option<oneshot::Receiver<()>> {
        let is_active = |pane: &Pane| match &pane.role {
            Role::Toplevel(frame) => {
                pane.window.is_some() && frame.states.contains(&STATE_ACTIVATED)
            }
            _ => false,
        };
        let (id, _) = self.panes.all.iter().find(|(_, pane)| is_active(pane))?;
        self.callbacks.next(*id)
    }

    pub(super) fn resize(
        &mut self,
        window: WindowId,
        size: Size,
        maximised: bool,
        to_app: &mut Vec<u8>,
    ) {
        if let Some(pane) = self.panes.find(window) {
            self.reconfigure(pane, size, maximised, to_app);
        }
    }

    /// The app's text input, and the `wl_surface` of `window`.
    pub(super) fn text_input(&mut self, window: WindowId) -> Option<(&mut TextInput, u32)> {
        let surface = Object::Surface(self.panes.find(window)?);
        let (id, _) = self.objects.iter().find(|(_, object)| **object == surface)?;
        Some((&mut self.text_input, *id))
    }

    /// Sends a window that is shown a configuration of our own. sway follows the size it draws.
    fn reconfigure(&mut self, id: PaneId, size: Size, maximised: bool, to_app: &mut Vec<u8>) {
        let (serial, screen) = (self.serial(), self.screen);
        let Some(Pane { role: Role::Toplevel(frame), window, .. }) = self.panes.all.get_mut(&id)
        else {
            return;
        };
        frame.maximised = maximised;
        if window.is_some() {
            frame.ask_for(size);
            frame.resize.iter_mut().for_each(|resize| resize.serials.push(serial));
            configure(frame, screen, to_app);
            put(to_app, frame.xdg_surface, xdg_surface::ON_CONFIGURE, &[Word(serial)]);
        }
    }

    fn serial(&mut self) -> u32 {
        self.last_serial = self.last_serial.wrapping_add(1) | FIRST_OWN_SERIAL;
        self.last_serial
    }

    /// Follows a request and forwards it, unless it is withheld.
    ///
    /// A request that makes no sense is forwarded too, and sway complains of it.
    pub(super) fn request(&mut self, it: Message<'_>, to_sway: &mut Vec<u8>, to_app: &mut Vec<u8>) {
        if self.follow_request(it, to_sway, to_app) != Some(Disposition::Withhold) {
            to_sway.extend_from_slice(it.bytes);
        }
    }

    pub(super) fn event(&mut self, it: Message<'_>, to_app: &mut Vec<u8>) {
        if self.follow_event(it, to_app) != Some(Disposition::Withhold) {
            to_app.extend_from_slice(it.bytes);
        }
    }

    fn follow_request(
        &mut self,
        it: Message<'_>,
        to_sway: &mut Vec<u8>,
        to_app: &mut Vec<u8>,
    ) -> Option<Disposition> {
        let mut args = it.arguments();
        let (id, created) = match (*self.objects.get(&it.object)?, it.opcode) {
            (Object::Surface(pane), _) => return self.surface_request(pane, it, to_sway),
            (Object::XdgSurface(pane), _) => return self.xdg_surface_request(pane, it),
            (Object::Toplevel(pane), _) => return self.toplevel_request(pane, it, to_app),
            (Object::GtkShell | Object::DialogManager | Object::Modality(_), _) => {
                self.modality_request(it, to_sway);
                return Some(Disposition::Withhold);
            }
            (Object::Registry, registry::BIND) => return self.bind(it, to_sway),
            (Object::Display, display::GET_REGISTRY) => (args.word()?, Object::Registry),
            (Object::Compositor, compositor::CREATE_SURFACE) => {
                self.last_pane.0 += 1;
                self.panes.all.insert(self.last_pane, Pane::default());
                (args.word()?, Object::Surface(self.last_pane))
            }
            (Object::Compositor, compositor::CREATE_REGION) => (args.word()?, Object::Region(None)),
            (Object::Region(so_far), region::ADD) => {
                let added = rect(args.words()?)?;
                (it.object, Object::Region(Some(so_far.map_or(added, |area| area.union(added)))))
            }
            (Object::Shm, shm::CREATE_POOL) => (args.word()?, Object::Pool),
            (Object::Pool, pool::CREATE_BUFFER) => {
                let [id, _, width, height] = args.words()?;
                (id, Object::Buffer(size(width, height)?))
            }
            (Object::TextInputManager, text_input_manager::GET_TEXT_INPUT) => {
                (args.word()?, Object::TextInput)
            }
            (Object::TextInput, opcode) => {
                self.text_input.follow(it.object, opcode);
                return None;
            }
            (Object::Seat, seat::GET_POINTER) => (args.word()?, Object::Pointer),
            (Object::Pointer, pointer::SET_CURSOR) => {
                // A headless output would draw it into every picture.
                put(to_sway, it.object, it.opcode, &[args.word()?, 0, 0, 0].map(Word));
                return Some(Disposition::Withhold);
            }
            (Object::Viewporter, viewporter::GET_VIEWPORT) => {
                (args.word()?, Object::Viewport(self.pane_of(args.word()?)?))
            }
            (Object::ScaleManager, scale_manager::GET_FRACTIONAL_SCALE) => {
                // sway tells only a window that it shows, which has by then been laid out at 1.
                let parts = Word((self.scale.factor() * SCALE_DENOMINATOR) as u32);
                put(to_app, args.word()?, fractional_scale::ON_PREFERRED_SCALE, &[parts]);
                return None;
            }
            (Object::Viewport(pane), DESTROY | viewport::SET_DESTINATION) => {
                let stretched = args.words().and_then(|[width, height]| size(width, height));
                self.panes.all.get_mut(&pane)?.next.stretched = stretched;
                return None;
            }
            (Object::Subcompositor, subcompositor::GET_SUBSURFACE) => {
                let [id, surface, parent] = args.words()?;
                let (pane, parent) = (self.pane_of(surface)?, self.pane_of(parent)?);
                self.assign(pane, Role::Subsurface { parent, at: Point::default() });
                (id, Object::Subsurface(pane))
            }
            (Object::Subsurface(pane), subsurface::SET_POSITION) => {
                return self.position(pane, args.words()?);
            }
            (Object::Subsurface(pane) | Object::Popup(pane), DESTROY) => {
                return self.assign(pane, Role::None);
            }
            (Object::Popup(pane), popup::GRAB) => {
                if let Role::Popup { grabs, .. } = &mut self.panes.all.get_mut(&pane)?.role {
                    *grabs = true;
                }
                return None;
            }
            (Object::WmBase, wm_base::GET_XDG_SURFACE) => {
                (args.word()?, Object::XdgSurface(self.pane_of(args.word()?)?))
            }
            (Object::WmBase, wm_base::PONG) => {
                let serial = args.word().filter(|serial| *serial >= FIRST_OWN_SERIAL)?;
                let answered = self.pings.extract_if(.., |(asked, _)| *asked <= serial);
                self.pongs.extend(answered.map(|(_, caller)| caller));
                return Some(Disposition::Withhold);
            }
            _ => return None,
        };
        self.objects.insert(id, created);
        Some(Disposition::Forward)
    }

    fn bind(&mut self, it: Message<'_>, to_sway: &mut Vec<u8>) -> Option<Disposition> {
        let mut args = it.arguments();
        let (_, interface, [_, id]) = (args.word()?, args.string()?, args.words()?);
        let object = Object::of_global(&interface)?;
        self.objects.insert(id, object);
        self.panes.has_subsurface_popups |= object == Object::GtkShell;
        OWN_GLOBALS.iter().find(|(_, own)| *own == interface)?;
        // sway takes no gaps in the ids, so it has to create something too.
        let stand_in = [Word(self.compositor), Argument::String(COMPOSITOR), Word(1), Word(id)];
        put(to_sway, it.object, registry::BIND, &stand_in);
        Some(Disposition::Withhold)
    }

    fn modality_request(&mut self, it: Message<'_>, to_sway: &mut Vec<u8>) -> Option<()> {
        match (*self.objects.get(&it.object)?, it.opcode) {
            (Object::GtkShell, gtk_shell::GET_GTK_SURFACE)
            | (Object::DialogManager, dialog_manager::GET_XDG_DIALOG) => {
                let [id, of] = it.arguments().words()?;
                self.objects.insert(id, Object::Modality(self.pane_of(of)));
                put(to_sway, it.object, compositor::CREATE_REGION, &[Word(id)]);
            }
            (Object::Modality(pane), modality::SET_MODAL | modality::UNSET_MODAL) => {
                self.panes.all.get_mut(&pane?)?.modal = it.opcode == modality::SET_MODAL;
                self.changed = true;
            }
            _ => {}
        }
        Some(())
    }

    fn surface_request(
        &mut self,
        id: PaneId,
        it: Message<'_>,
        to_sway: &mut Vec<u8>,
    ) -> Option<Disposition> {
        if it.opcode == surface::COMMIT {
            self.repaints.get_or_insert_default().add(self.panes.take_damage(id));
            self.callbacks.commit(id);
        }
        let (pane, first) = (self.panes.all.get_mut(&id)?, it.arguments().word());
        let named = first.and_then(|object| self.objects.get(&object));
        match it.opcode {
            DESTROY => self.changed |= self.panes.all.remove(&id).is_some(),
            surface::ATTACH => {
                pane.next.buffer = match named {
                    Some(Object::Buffer(size)) => Some(*size),
                    // Any other kind of buffer is a single pixel, since there is no GPU.
                    _ => (first? != 0).then_some(Size::new(1, 1)),
                }
            }
            surface::SET_INPUT_REGION => {
                pane.next.input = match named {
                    Some(Object::Region(area)) => Some(area.unwrap_or_default()),
                    _ => None,
                }
            }
            surface::FRAME => self.callbacks.ask(id, first?),
            surface::SET_BUFFER_SCALE => pane.next.scale = first?,
            surface::SET_BUFFER_TRANSFORM => pane.next.is_turned = first? != 0,
            surface::DAMAGE => pane.damage(rect(it.arguments().words()?)?, 1),
            surface::DAMAGE_BUFFER => {
                pane.damage(rect(it.arguments().words()?)?, pane.current.scale)
            }
            surface::COMMIT => {
                pane.commit();
                let is_shown = pane.current.buffer.is_some() && !matches!(pane.role, Role::None);
                let appears = is_shown && pane.window.is_none();
                pane.window = match appears {
                    true => Some(WindowId(self.last_window.fetch_add(1, Ordering::Relaxed) + 1)),
                    false => pane.window.filter(|_| is_shown),
                };
                let Role::Toplevel(frame) = &pane.role else { return None };
                // The app id is how the window is found in sway's tree.
                let name = pane.window.filter(|_| appears)?.to_string();
                put(to_sway, frame.object, toplevel::SET_APP_ID, &[Argument::String(&name)]);
            }
            _ => {}
        }
        Some(Disposition::Forward)
    }

    fn xdg_surface_request(&mut self, id: PaneId, it: Message<'_>) -> Option<Disposition> {
        let mut args = it.arguments();
        match it.opcode {
            xdg_surface::GET_TOPLEVEL => {
                let frame =
                    Frame { object: args.word()?, xdg_surface: it.object, ..Frame::default() };
                self.objects.insert(frame.object, Object::Toplevel(id));
                self.assign(id, Role::Toplevel(Box::new(frame)));
            }
            xdg_surface::GET_POPUP => {
                self.objects.insert(args.word()?, Object::Popup(id));
                let parent = self.pane_of(args.word()?);
                self.assign(id, Role::Popup { parent, at: Point::default(), grabs: false });
            }
            DESTROY | xdg_surface::SET_WINDOW_GEOMETRY => {
                self.panes.all.get_mut(&id)?.next.geometry = args.words().and_then(rect);
            }
            xdg_surface::ACK_CONFIGURE => {
                let serial = args.word()?;
                if let Some(resize) = self.panes.frame(id).and_then(|frame| frame.resize.as_mut()) {
                    resize.acknowledged |= resize.serials.contains(&serial);
                }
                return (serial >= FIRST_OWN_SERIAL).then_some(Disposition::Withhold);
            }
            _ => {}
        }
        Some(Disposition::Forward)
    }

    fn toplevel_request(
        &mut self,
        id: PaneId,
        it: Message<'_>,
        to_app: &mut Vec<u8>,
    ) -> Option<Disposition> {
        let mut args = it.arguments();
        if let toplevel::SET_MIN_SIZE | toplevel::SET_MAX_SIZE = it.opcode {
            let (frame, [width, height]) = (self.panes.frame(id)?, args.words()?);
            let is_min = it.opcode == toplevel::SET_MIN_SIZE;
            let (limit, size) =
                (if is_min { &mut frame.min } else { &mut frame.max }, Size::new(width, height));
            // GTK repeats both with each frame.
            self.changed |= std::mem::replace(limit, size) != size;
            return Some(Disposition::Forward);
        }
        self.changed = true;
        match it.opcode {
            DESTROY => return self.assign(id, Role::None),
            toplevel::SET_PARENT => {
                self.panes.frame(id)?.parent = self.pane_of(args.word()?).filter(|it| *it != id);
            }
            toplevel::SET_TITLE => self.panes.frame(id)?.title = args.string()?,
            toplevel::SET_APP_ID => {
                self.panes.frame(id)?.app_id = args.string()?;
                return Some(Disposition::Withhold);
            }
            toplevel::SET_MAXIMIZED | toplevel::UNSET_MAXIMIZED => {
                let maximised = it.opcode == toplevel::SET_MAXIMIZED;
                self.reconfigure(id, Size::default(), maximised, to_app);
                return Some(Disposition::Withhold);
            }
            _ => {}
        }
        Some(Disposition::Forward)
    }

    fn follow_event(&mut self, it: Message<'_>, to_app: &mut Vec<u8>) -> Option<Disposition> {
        let mut args = it.arguments();
        match (*self.objects.get(&it.object)?, it.opcode) {
            (Object::Display, display::ON_DELETE_ID) => {
                let object = args.word()?;
                self.objects.remove(&object);
                self.callbacks.end(object);
                None
            }
            (Object::Registry, registry::ON_GLOBAL) => {
                let (name, interface) = (args.word()?, args.string()?);
                if interface == COMPOSITOR {
                    self.compositor = name;
                    for (name, own) in OWN_GLOBALS {
                        let global = [Word(name), Argument::String(own), Word(1)];
                        put(to_app, it.object, it.opcode, &global);
                    }
                }
                let mut hidden = HIDDEN_GLOBALS.into_iter().chain(OWN_GLOBALS.map(|(_, own)| own));
                hidden.any(|hidden| hidden == interface).then_some(Disposition::Withhold)
            }
            (Object::Toplevel(pane), toplevel::ON_CONFIGURE) => {
                let (frame, [width, height]) = (self.panes.frame(pane)?, args.words()?);
                frame.offer(Size::new(width, height), args.array()?);
                configure(frame, self.screen, to_app);
                Some(Disposition::Withhold)
            }
            (Object::Toplevel(_), toplevel::ON_WM_CAPABILITIES) => {
                let mut capabilities = args.array()?;
                capabilities.push(CAPABILITY_MAXIMIZE);
                put(to_app, it.object, it.opcode, &[Array(&capabilities)]);
                Some(Disposition::Withhold)
            }
            (Object::XdgSurface(pane), xdg_surface::ON_CONFIGURE) => {
                self.panes.frame(pane)?.resize.as_mut()?.serials.push(args.word()?);
                None
            }
            (Object::Popup(pane), popup::ON_CONFIGURE) => self.position(pane, args.words()?),
            (Object::Popup(pane), popup::ON_DONE) => self.assign(pane, Role::None),
            _ => None,
        }
    }

    fn pane_of(&self, object: u32) -> Option<PaneId> {
        match *self.objects.get(&object)? {
            Object::Surface(pane) | Object::XdgSurface(pane) | Object::Toplevel(pane) => Some(pane),
            _ => None,
        }
    }

    /// Hides the pane until it is committed in its new role.
    fn assign(&mut self, id: PaneId, role: Role) -> Option<Disposition> {
        let pane = self.panes.all.get_mut(&id)?;
        pane.modal &= !matches!(role, Role::None);
        (pane.role, pane.window) = (role, None);
        self.changed = true;
        Some(Disposition::Forward)
    }

    fn position(&mut self, id: PaneId, to: [u32; 2]) -> Option<Disposition> {
        if let Role::Popup { at, .. } | Role::Subsurface { at, .. } =
            &mut self.panes.all.get_mut(&id)?.role
        {
            *at = point(to);
            self.changed = true;
        }
        Some(Disposition::Forward)
    }
}

fn configure(frame: &Frame, screen: Size, to_app: &mut Vec<u8>) {
    let (size, states) = frame.configuration(screen);
    let arguments = [Word(size.width), Word(size.height), Array(&states)];
    put(to_app, frame.object, toplevel::ON_CONFIGURE, &arguments);
}

/// The limit on coordinates, which is far off any display and far from overflowing.
const REACH: i32 = 1 << 20;

fn point(words: [u32; 2]) -> Point {
    let [x, y] = words.map(|word| word.cast_signed().clamp(-REACH, REACH));
    Point::new(x, y)
}

fn rect([x, y, width, height]: [u32; 4]) -> Option<Rect> {
    Some(Rect::at(point([x, y]), size(width, height)?))
}

/// The size, if both sides are positive.
fn size(width: u32, height: u32) -> Option<Size> {
    let Point { x, y } = point([width, height]);
    (x > 0 && y > 0).then(|| Size::new(x.cast_unsigned(), y.cast_unsigned()))
}
