//! How far apart two colours look.

use std::sync::LazyLock;

use super::Pixel;

/// Intervals in the table of CIELAB's response curve; interpolating errs by under 0.05 ΔE.
const STEPS: usize = 1024;

/// sRGB to CIE XYZ under D65, each row divided by the white point.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.433_95, 0.376_21, 0.189_84],
    [0.212_67, 0.715_15, 0.072_18],
    [0.017_76, 0.109_47, 0.872_77],
];

/// Tables for converting sRGB to CIELAB.
pub(super) struct Lab {
    linear: [f32; 256],
    response: [f32; STEPS + 2],
}

pub(super) static LAB: LazyLock<Lab> = LazyLock::new(|| Lab {
    linear: std::array::from_fn(|level| match level as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    }),
    response: std::array::from_fn(|step| match step as f32 / STEPS as f32 {
        dark @ ..=0.008_856 => 7.787 * dark + 16.0 / 116.0,
        light => light.cbrt(),
    }),
});

impl Lab {
    /// CIE76 ΔE over 100, and at most 1: black against white.
    #[inline(always)]
    pub fn distance(&self, a: Pixel, b: Pixel) -> f32 {
        let (a, b) = (self.responses(a), self.responses(b));
        let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
        let (lightness, red_green, yellow_blue) = (1.16 * y, 5.0 * (x - y), 2.0 * (y - z));
        (lightness * lightness + red_green * red_green + yellow_blue * yellow_blue).sqrt().min(1.0)
    }

    #[inline(always)]
    fn responses(&self, [blue, green, red, _]: Pixel) -> [f32; 3] {
        let light =
            [self.linear[red as usize], self.linear[green as usize], self.linear[blue as usize]];
        [
            self.respond(TO_XYZ[0], light),
            self.respond(TO_XYZ[1], light),
            self.respond(TO_XYZ[2], light),
        ]
    }

    #[inline(always)]
    fn respond(&self, weights: [f32; 3], light: [f32; 3]) -> f32 {
        let amount = weights[0] * light[0] + weights[1] * light[1] + weights[2] * light[2];
        let position = amount * STEPS as f32;
        let step = position as u16;
        let (low, high) = (self.response[step as usize], self.response[step as usize + 1]);
        low + (high - low) * (position - step as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_follow_cielab() {
        // Lightness 53.59 for mid grey; (53.24, 80.09, 67.20) for red.
        let (grey, red) = ([128, 128, 128, 0], [0, 0, 255, 0]);
        assert!((LAB.distance(grey, [0; 4]) - 0.5359).abs() < 0.001);
        assert!((LAB.distance(grey, [255; 4]) - 0.4641).abs() < 0.001);
        assert_eq!(LAB.distance(red, grey), 1.0);
        assert_eq!(LAB.distance(red, [0, 0, 255, 9]), 0.0);
    }
}
