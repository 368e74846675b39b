//! Times single steps for `scripts/bench`: reads a step's name from each line, and answers with
//! the milliseconds that it took.
//!
//! - `stopwatch session PROGRAM`: `fill`, `capture`, `outline`
//! - `stopwatch diff FILE`: `memcmp`, `same`, `block`, `scattered`, `faint`
//! - `stopwatch display`, on `$DISPLAY` and without glass: `draw`, `capture`

use std::hint::black_box;
use std::time::Instant;

use glass::{DiffOptions, Frame, Launch};
use glass_benches::{Change, Result, twin_buffers};
use x11rb::connection::Connection;
use x11rb::protocol::shm::ConnectionExt as _;
use x11rb::protocol::xproto::{
    ConnectionExt as _, CoordMode, CreateGCAux, GX, ImageFormat, Point, SubwindowMode,
};

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["session", program] => session(program),
        ["diff", file] => diff(file),
        ["display"] => display(),
        _ => Err("usage: stopwatch session PROGRAM | diff FILE | display".into()),
    }
}

/// `step` returns false for a name that it does not know.
fn serve(mut step: impl FnMut(&str) -> Result<bool>) -> Result<()> {
    println!("ready");
    for name in std::io::stdin().lines() {
        let (name, began) = (name?, Instant::now());
        if !step(&name)? {
            return Err(format!("there is no step {name:?}").into());
        }
        println!("{}", began.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(())
}

fn session(program: &str) -> Result<()> {
    let app = Launch::new(program).size(1920, 1080).start().run()?;
    serve(|name| {
        match name {
            "fill" => drop(app.resize_window(1920, 1080).run()?),
            "capture" => drop(app.screenshot().run()?),
            "outline" => drop(app.a11y_snapshot().run()?),
            _ => return Ok(false),
        }
        Ok(true)
    })
}

fn diff(file: &str) -> Result<()> {
    let frame = Frame::open(file)?;
    let [left, right] = twin_buffers(&frame);
    let mut copies = Vec::new();
    for (name, change) in Change::ALL {
        copies.push((name, change.apply(&frame)?));
    }
    serve(|name| {
        match copies.iter().find(|(known, _)| *known == name) {
            Some((_, copy)) => _ = black_box(frame.diff(copy, &DiffOptions::new())?),
            None if name == "memcmp" => _ = black_box(black_box(&left) == black_box(&right)),
            None => return Ok(false),
        }
        Ok(true)
    })
}

fn display() -> Result<()> {
    let (conn, screen) = x11rb::connect(None)?;
    let screen = conn.setup().roots.get(screen).ok_or("the display has no screen")?;
    let (root, width, height) = (screen.root, screen.width_in_pixels, screen.height_in_pixels);
    let memory = rustix::fs::memfd_create("pixels", rustix::fs::MemfdFlags::CLOEXEC)?;
    rustix::fs::ftruncate(&memory, u64::from(width) * u64::from(height) * 4)?;
    let (segment, pen) = (conn.generate_id()?, conn.generate_id()?);
    conn.shm_attach_fd(segment, memory, false)?.check()?;
    let inverts =
        CreateGCAux::new().function(GX::INVERT).subwindow_mode(SubwindowMode::INCLUDE_INFERIORS);
    conn.create_gc(pen, root, &inverts)?.check()?;
    serve(|name| {
        match name {
            "draw" => {
                conn.poly_point(CoordMode::ORIGIN, root, pen, &[Point::default()])?.check()?
            }
            "capture" => {
                let format = ImageFormat::Z_PIXMAP.into();
                conn.shm_get_image(root, 0, 0, width, height, !0, format, segment, 0)?.reply()?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    })
}
