//! The values that fields are given, each with its weight.

use crate::Range;

/// The length of the very long text, which is past the usual buffers of 256 and 1,024.
const LONG: usize = 1100;
/// The largest number that is typed. A toolkit says more than that for a range with no end.
const MAX_NUMBER: f64 = 1e15;

/// A text that the field probably accepts, and then awkward ones.
pub(super) fn texts(label: &str) -> Vec<(String, f64)> {
    let ordinary = match label.to_lowercase() {
        label if label.contains("mail") => "ada@example.com",
        label if label.contains("path") => "/tmp/ada.txt",
        _ => "Ada",
    };
    let (scripts, syntax) = ("Zoë 日本語 مرحبا 🙂", r#"'"<b>&%s{0}\/"#);
    let texts = [
        (ordinary, 0.7),
        ("", 1.0),
        // This tries three things in one step. The next two are for an app that refuses it whole.
        (&format!("{scripts} {syntax} {}", "W".repeat(LONG)), 1.0),
        (scripts, 0.4),
        (syntax, 0.4),
        ("7", 0.4),
        ("0", 0.4),
        ("-1", 0.4),
        ("99999999999999999999", 0.25),
        (" ", 0.25),
    ];
    texts.map(|(text, weight)| (text.to_owned(), weight)).into()
}

/// The ends of a range, and the small numbers in it.
pub(super) fn numbers(range: Option<Range>) -> Vec<(String, f64)> {
    let (min, max) = range.map_or((f64::MIN, f64::MAX), |range| (range.min, range.max));
    let (min, max) = (min.max(-MAX_NUMBER), max.min(MAX_NUMBER));
    let mut numbers = vec![(max, 1.0), (min, 1.0), (0.0, 0.7), (2.0, 0.5), (-1.0, 0.4)];
    numbers.retain(|(number, _)| (min..=max).contains(number));
    let mut texts: Vec<(String, f64)> = Vec::new();
    for (number, weight) in numbers {
        if texts.iter().all(|(text, _)| *text != number.to_string()) {
            texts.push((number.to_string(), weight));
        }
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_stay_in_their_range_and_come_once() {
        let of = |min, max| {
            let all = numbers(Some(Range { min, max, ..Range::default() })).into_iter();
            all.map(|(text, _)| text).collect::<Vec<_>>()
        };
        assert_eq!(of(0.0, 2.0), ["2", "0"]);
        assert_eq!(of(5.0, 9.5), ["9.5", "5"]);
        assert_eq!(of(1.0, f64::INFINITY), ["1000000000000000", "1", "2"]);
    }
}
