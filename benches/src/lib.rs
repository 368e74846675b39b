//! Pictures to measure with.

use glass::Frame;
use image::ImageEncoder;
use image::codecs::png::PngEncoder;

/// Any error.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How a copy differs from its original.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// Not at all.
    None,
    /// A block of 2% of the pixels is inverted, as if a widget had changed.
    Block,
    /// Every 50th pixel is inverted, which leaves no stretch to skip.
    Scattered,
    /// Every 50th pixel is tinted, so that each has to be judged by its surroundings.
    Faint,
}

impl Change {
    /// Each kind, with its name.
    pub const ALL: [(&str, Change); 4] = [
        ("same", Change::None),
        ("block", Change::Block),
        ("scattered", Change::Scattered),
        ("faint", Change::Faint),
    ];

    /// A changed copy that shares no memory with `frame`.
    pub fn apply(self, frame: &Frame) -> Result<Frame> {
        let (width, height) = (frame.width() as usize, frame.height() as usize);
        let mut rgb = frame.to_rgb();
        for (index, pixel) in rgb.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let is_changed = match self {
                Self::None => false,
                Self::Block => index % width < width / 5 && index / width < height / 10,
                Self::Scattered | Self::Faint => index % 50 == 0,
            };
            if is_changed {
                let flipped = if matches!(self, Self::Faint) { 0x10 } else { 0xff };
                *pixel = pixel.map(|channel| channel ^ flipped);
            }
        }
        from_rgb(frame.width(), frame.height(), &rgb)
    }
}

/// Something like a window: flat panels, with lines of noise for text.
pub fn window(width: u32, height: u32) -> Result<Frame> {
    let pixel = |x: u32, y: u32| {
        let is_text = y % 40 < 12 && x % 320 < 120;
        let noise = (x * 31 + y * 17).wrapping_mul(0x9E37_79B1) >> 24;
        [if is_text && noise < 100 { noise as u8 } else { 250 - (x / 320 % 3) as u8 * 8 }; 3]
    };
    let rgb: Vec<_> = (0..width * height).flat_map(|at| pixel(at % width, at / width)).collect();
    from_rgb(width, height, &rgb)
}

/// Two equal buffers of a frame's size, for `memcmp`. They are written to, because untouched
/// memory is all one page.
pub fn twin_buffers(frame: &Frame) -> [Vec<u8>; 2] {
    [(); 2].map(|()| vec![1; frame.width() as usize * frame.height() as usize * 4])
}

fn from_rgb(width: u32, height: u32, rgb: &[u8]) -> Result<Frame> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(rgb, width, height, image::ExtendedColorType::Rgb8)?;
    Ok(Frame::decode(&file)?)
}
