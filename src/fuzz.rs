//! Feeds a parser damaged samples and noise. The command line's tests use this file too.
//!
//! A run is the same few hundred inputs each time. With `FUZZ_SECONDS` set, each parser gets new
//! ones for that long.

use std::cell::Cell;
use std::fmt;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// An input that takes longer has hung.
const TIMEOUT: Duration = Duration::from_secs(60);
/// That of a thread of the runtime.
const STACK_BYTES: usize = 2 << 20;
/// The most that one repetition adds.
const MAX_GROWTH: usize = 100_000;

/// Separated by spaces.
const NUMBERS: &str = "0 1 -1 -0 255 256 65536 16384 16385 2147483647 -2147483648 4294967295 \
    4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 \
    99999999999999999999999 0.5 1e308 1e-320 NaN inf";
/// Separated by `|`.
const SIGNS: &str = "\"|'|\\|/|(|)|[|]|{|}|<|>|>>|&|;|#|=|:|: |,|+|-|- |*|~|!|$|%|@|?|.| |\t|\n|\r|\
    \0|\x1b|\\u{|\\ud83d|null|true|é|İ|ß|保|😀|…|“|\u{301}|\u{85}|\u{a0}|\u{2028}|\u{202e}|\u{feff}";

#[derive(Clone, Debug)]
enum Edit {
    /// Replaces so many bytes.
    Write(usize, Vec<u8>),
    /// Replaces the next number.
    Renumber(&'static str),
    /// Inserts so many bytes from a place in any sample.
    Borrow(Index, usize),
    /// Repeats so many bytes so often, which is what nests deeply.
    Repeat(usize, usize),
    DropLine,
    /// Puts a line of any sample before this one.
    BorrowLine(Index),
    Truncate,
}

fn sign() -> impl Strategy<Value = Vec<u8>> {
    select(Vec::from_iter(SIGNS.split('|'))).prop_map(Vec::from)
}

fn edit() -> impl Strategy<Value = Edit> {
    let noise = prop_oneof![4 => sign(), 1 => vec(any::<u8>(), 0..5), 1 => Just(Vec::new())];
    let times = select(vec![1, 2, 15, 16, 33, 300, 50_000]);
    prop_oneof![
        5 => (select(vec![0, 0, 1, 1, 2, 4, 20]), noise).prop_map(|(n, new)| Edit::Write(n, new)),
        4 => select(Vec::from_iter(NUMBERS.split(' '))).prop_map(Edit::Renumber),
        3 => (any::<Index>(), 1..40_usize).prop_map(|(from, length)| Edit::Borrow(from, length)),
        2 => (1..12_usize, times).prop_map(|(length, times)| Edit::Repeat(length, times)),
        1 => Just(Edit::DropLine),
        2 => any::<Index>().prop_map(Edit::BorrowLine),
        1 => Just(Edit::Truncate),
    ]
}

fn line_around(bytes: &[u8], at: usize) -> std::ops::Range<usize> {
    let start = bytes[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let length = bytes[at..].iter().position(|&byte| byte == b'\n');
    start..length.map_or(bytes.len(), |length| at + length + 1)
}

impl Edit {
    /// `pool` is all the samples.
    fn apply(self, bytes: &mut Vec<u8>, place: Index, pool: &[u8]) {
        let at = place.index(bytes.len() + 1);
        let next = |length: usize| at..bytes.len().min(at + length);
        let (span, new) = match self {
            Self::Write(length, new) => (next(length), new),
            Self::Renumber(number) => {
                let start = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
                let digits = bytes[start..].iter().take_while(|it| it.is_ascii_digit()).count();
                (start..start + digits, number.into())
            }
            Self::Borrow(from, length) => {
                (at..at, pool[from.index(pool.len())..].iter().take(length).copied().collect())
            }
            Self::Repeat(length, times) => {
                (at..at, bytes[next(length)].repeat(times.min(MAX_GROWTH / length)))
            }
            Self::DropLine => (line_around(bytes, at), Vec::new()),
            Self::BorrowLine(from) => {
                let start = line_around(bytes, at).start;
                (start..start, pool[line_around(pool, from.index(pool.len()))].to_vec())
            }
            Self::Truncate => (at..bytes.len(), Vec::new()),
        };
        bytes.splice(span, new);
    }
}

#[derive(Clone, Default)]
struct Input(Vec<u8>);

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.0[..self.0.len().min(4000)];
        write!(f, "{} bytes: b\"{}\"", self.0.len(), shown.escape_ascii())
    }
}

/// The inputs for one parser.
pub(crate) struct Fuzz {
    samples: Vec<Vec<u8>>,
    cases: u32,
}

impl Fuzz {
    /// The parser has to accept each of `samples`.
    pub(crate) fn of(samples: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        Self { samples: samples.into_iter().map(|it| it.as_ref().into()).collect(), cases: 300 }
    }

    /// For a parser that is slow.
    pub(crate) fn cases(self, cases: u32) -> Self {
        Self { cases, ..self }
    }

    /// As [`Self::bytes`], with U+FFFD for what is not UTF-8.
    pub(crate) fn text(self, accepts: impl Fn(&str) -> bool + Send + 'static) {
        self.bytes(move |bytes| accepts(&String::from_utf8_lossy(bytes)));
    }

    /// Fails if `accepts` panics or hangs. It tells whether the parser took the input.
    pub(crate) fn bytes(self, accepts: impl Fn(&[u8]) -> bool + Send + 'static) {
        let (begun, inputs) = channel();
        let name = std::thread::current().name().unwrap_or_default().to_owned();
        let worker = std::thread::Builder::new().name(name).stack_size(STACK_BYTES);
        let worker = worker.spawn(move || self.run(&begun, accepts)).unwrap();
        let mut last = Input::default();
        loop {
            match inputs.recv_timeout(TIMEOUT) {
                Ok(input) => last = input,
                Err(RecvTimeoutError::Timeout) => panic!("it hangs on {last:?}"),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }

    fn inputs(&self) -> impl Strategy<Value = Input> + use<> {
        let pool = self.samples.join(&b'\n');
        let noise = prop_oneof![
            vec(any::<u8>(), 0..64),
            vec(sign(), 0..12).prop_map(|signs| signs.concat()),
            ".{0,20}".prop_map(String::into_bytes),
        ];
        let start = prop_oneof![9 => select(self.samples.clone()), 1 => noise];
        // A single edit leaves the most for a parser to get through.
        let edits = |count| vec((any::<Index>(), edit()), count);
        (start, prop_oneof![edits(1..2), edits(2..5)]).prop_map(move |(mut bytes, edits)| {
            edits.into_iter().for_each(|(place, edit)| edit.apply(&mut bytes, place, &pool));
            Input(bytes)
        })
    }

    fn run(&self, begun: &Sender<Input>, accepts: impl Fn(&[u8]) -> bool) {
        for sample in &self.samples {
            assert!(accepts(sample), "a sample is refused: {:?}", Input(sample.clone()));
        }
        let seconds = std::env::var("FUZZ_SECONDS").ok().map(|it| it.parse().unwrap());
        let end = Instant::now() + Duration::from_secs_f64(seconds.unwrap_or(0.0));
        let config = Config {
            cases: self.cases,
            rng_seed: if seconds.is_some() { RngSeed::Random } else { RngSeed::Fixed(1) },
            failure_persistence: None,
            max_shrink_time: 10_000,
            ..Config::default()
        };
        let (inputs, mut tried, accepted) = (self.inputs(), 0, Cell::new(0));
        while tried == 0 || Instant::now() < end {
            let outcome = TestRunner::new(config.clone()).run(&inputs, |input| {
                let _ = begun.send(input.clone());
                accepted.update(|count| count + u32::from(accepts(&input.0)));
                Ok(())
            });
            outcome.unwrap_or_else(|failure| panic!("{failure}"));
            tried += self.cases;
        }
        println!("{tried} inputs, {} accepted", accepted.get());
    }
}
