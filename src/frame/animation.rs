//! Animated GIFs.

use std::collections::HashMap;
use std::time::Duration;

use super::Frame;
use crate::{Error, Rect, Result, Size};

type Rgb = [u8; 3];

/// An animated GIF in the making.
///
/// Its frames have one size. Each is stored as the part that changed, with a palette of its own.
pub(crate) struct GifWriter {
    encoder: gif::Encoder<Vec<u8>>,
    last: Option<Frame>,
}

impl GifWriter {
    pub(crate) fn new(size: Size) -> Result<Self> {
        size.check_sides()?;
        let encoder = gif::Encoder::new(Vec::new(), size.width as u16, size.height as u16, &[]);
        let mut encoder = encoder.map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self { encoder, last: None })
    }

    pub(crate) fn add(&mut self, frame: Frame, time: Duration) -> Result<()> {
        let area = match self.last.replace(frame.clone()) {
            Some(last) => frame.changed_area(&last, &[]).unwrap_or(Rect::new(0, 0, 1, 1)),
            None => frame.size().into(),
        };
        let (palette, indices) = quantise(frame.crop(area).unwrap_or(frame).to_rgb().as_chunks().0);
        let picture = gif::Frame {
            delay: (time.as_millis() / 10).try_into().unwrap_or(u16::MAX),
            dispose: gif::DisposalMethod::Keep,
            left: area.x as u16,
            top: area.y as u16,
            width: area.width as u16,
            height: area.height as u16,
            palette: Some(palette.into_flattened()),
            buffer: indices.into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&picture).map_err(failed)
    }

    pub(crate) fn finish(self) -> Result<Vec<u8>> {
        self.encoder.into_inner().map_err(failed)
    }
}

/// A palette of at most 256 colours, and each pixel's index in it.
///
/// The commonest stay exact, where a quantiser for photos
/// would shift a flat background from one part of the animation to the next.
fn quantise(pixels: &[Rgb]) -> (Vec<Rgb>, Vec<u8>) {
    let runs = || pixels.chunk_by(|a, b| a == b);
    let mut counts = HashMap::<Rgb, usize>::new();
    runs().for_each(|run| *counts.entry(run[0]).or_default() += run.len());
    let mut colours: Vec<_> = counts.into_iter().collect();
    colours.sort_unstable_by_key(|&(colour, count)| (std::cmp::Reverse(count), colour));

    let distance =
        |a: Rgb, b: Rgb| a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]));
    let within = |tolerance: u8| {
        let (mut palette, mut indices) = (Vec::new(), HashMap::new());
        for &(colour, _) in &colours {
            let nearest =
                palette.iter().map(|&known| distance(known, colour)).zip(0..=u8::MAX).min();
            let index = match nearest {
                Some((gap, index)) if gap <= tolerance => index,
                _ => u8::try_from(palette.len()).ok().inspect(|_| palette.push(colour))?,
            };
            indices.insert(colour, index);
        }
        Some((palette, indices))
    };
    // At the last tolerance, no more than six colours along each channel can be apart.
    let (palette, indices) =
        [0, 2, 4, 7, 11, 16, 24, 32, 42].into_iter().find_map(within).unwrap_or_default();
    let index =
        |run: &[Rgb]| std::iter::repeat_n(indices.get(&run[0]).copied().unwrap_or(0), run.len());
    (palette, runs().flat_map(index).collect())
}

fn failed(cause: gif::EncodingError) -> Error {
    Error::backend_failed(format!("cannot encode the animation: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_colour_stays_exact_among_thousands() {
        let mut pixels = vec![[246, 245, 244]; 100];
        pixels.extend(
            (0..4096_u32).map(|n| [n % 16 * 17, n / 16 % 16 * 17, n / 256 * 17].map(|it| it as u8)),
        );
        let (palette, indices) = quantise(&pixels);
        assert!(palette.len() <= 256);
        assert_eq!(palette[usize::from(indices[0])], pixels[0]);
        for (pixel, index) in pixels.iter().zip(indices) {
            assert!(
                pixel.iter().zip(palette[usize::from(index)]).all(|(a, b)| a.abs_diff(b) <= 42)
            );
        }
    }
}
