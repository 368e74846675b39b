//! A zlib stream for filtered screen pixels, which are nearly all zeros.
//!
//! A general compressor has to read each of those zeros. This one is told how many there are, and
//! has one Huffman code for every picture.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

const END_OF_BLOCK: usize = 256;
/// The size of the alphabet. The symbols after `END_OF_BLOCK` stand for the length of a repeat.
const SYMBOLS: usize = 286;
const MIN_REPEAT: usize = 3;
const MAX_REPEAT: usize = 258;
const ADLER_MODULUS: u64 = 65_521;

/// Bits in the order in which they are written, lowest first.
#[derive(Clone, Copy, Default)]
struct Code {
    bits: u64,
    length: u32,
}

impl Code {
    fn new(bits: usize, length: u32) -> Self {
        Self { bits: bits as u64, length }
    }

    /// A Huffman code, which is written highest bit first.
    fn huffman(number: usize, length: u32) -> Self {
        Self::new(number.reverse_bits() >> (usize::BITS - length), length)
    }

    #[inline(always)]
    fn then(self, next: Code) -> Code {
        Code { bits: self.bits | next.bits << self.length, length: self.length + next.length }
    }
}

struct Codes {
    symbols: [Code; SYMBOLS],
    /// The code for each count of zeros up to the longest repeat.
    zeros: [Code; MAX_REPEAT + 1],
    /// The code that repeats the last byte `MAX_REPEAT` times.
    longest_repeat: Code,
}

static CODES: LazyLock<Codes> = LazyLock::new(|| {
    let symbols = canonical(huffman_lengths(std::array::from_fn(weight)));
    let zeros = std::array::from_fn(|count| match count {
        ..=MIN_REPEAT => (0..count).fold(Code::default(), |code, _| code.then(symbols[0])),
        _ => symbols[0].then(repeat(&symbols, count - 1)),
    });
    Codes { symbols, zeros, longest_repeat: repeat(&symbols, MAX_REPEAT) }
});

/// Roughly how common a symbol is. Small errors of prediction are the commonest.
fn weight(symbol: usize) -> usize {
    match symbol {
        0 => 2400,
        1..END_OF_BLOCK => 8 + 600 / symbol.min(256 - symbol),
        END_OF_BLOCK => 8,
        _ if symbol == SYMBOLS - 1 => 900,
        _ => 40,
    }
}

fn huffman_lengths(weights: [usize; SYMBOLS]) -> [u32; SYMBOLS] {
    let mut lengths = [0; SYMBOLS];
    let leaves = weights.into_iter().enumerate().map(|(at, weight)| Reverse((weight, vec![at])));
    let mut trees: BinaryHeap<_> = leaves.collect();
    while let (Some(Reverse(left)), Some(Reverse(right))) = (trees.pop(), trees.pop()) {
        let symbols = [left.1, right.1].concat();
        symbols.iter().for_each(|&symbol| lengths[symbol] += 1);
        trees.push(Reverse((left.0 + right.0, symbols)));
    }
    lengths
}

/// The codes that a reader derives from their lengths.
fn canonical(lengths: [u32; SYMBOLS]) -> [Code; SYMBOLS] {
    let (mut codes, mut next) = ([Code::default(); SYMBOLS], 0);
    for length in 1..16 {
        for symbol in (0..SYMBOLS).filter(|&symbol| lengths[symbol] == length) {
            codes[symbol] = Code::huffman(next, length);
            next += 1;
        }
        next *= 2;
    }
    codes
}

/// The code that repeats the last byte `count` times.
fn repeat(symbols: &[Code; SYMBOLS], count: usize) -> Code {
    let one_byte_back = Code::new(0, 1);
    if count == MAX_REPEAT {
        return symbols[SYMBOLS - 1].then(one_byte_back);
    }
    // Each four symbols cover twice as many lengths as the four before.
    let offset = count - MIN_REPEAT;
    let extra = offset.max(4).ilog2() - 2;
    let symbol = END_OF_BLOCK + 1 + 4 * extra as usize + (offset >> extra);
    symbols[symbol].then(Code::new(offset % (1 << extra), extra)).then(one_byte_back)
}

/// A zlib stream that is being written. Each row must begin with `make_room`.
pub(super) struct Deflate {
    codes: &'static Codes,
    /// The output, with room to spare. What has been written ends at `end` and in `pending`.
    file: Vec<u8>,
    end: usize,
    pending: Code,
    /// The two halves of the Adler-32 checksum: the sum of the bytes, and of those sums.
    sum: u64,
    sum_of_sums: u64,
}

impl Deflate {
    /// A new stream, which holds its header and its Huffman code.
    pub(super) fn start() -> Self {
        let mut this = Self { sum: 1, ..Self::part() };
        this.make_room(SYMBOLS);
        let (zlib_header, last_block, own_codes) = (0x0178, 1, 2);
        // The counts of symbols, of distances and of code lengths are each less their minimum.
        let counts = [(SYMBOLS - 257, 5), (0, 5), (15, 4)];
        let fields = [(zlib_header, 16), (last_block, 1), (own_codes, 2)].into_iter().chain(counts);
        // Each of the 16 code lengths takes four bits. The three shorthands, listed first, are unused.
        for (bits, length) in fields.chain([(0, 3); 3]).chain([(4, 3); 16]) {
            this.put(Code::new(bits, length));
        }
        let only_distance = 1;
        for length in CODES.symbols.iter().map(|code| code.length).chain([only_distance]) {
            this.put(Code::huffman(length as usize, 4));
        }
        this
    }

    /// A piece from the middle of a stream, for `append`.
    pub(super) fn part() -> Self {
        let (file, pending) = (Vec::new(), Code::default());
        Self { codes: &CODES, file, end: 0, pending, sum: 0, sum_of_sums: 0 }
    }

    /// Appends a part that was given `count` bytes.
    pub(super) fn append(&mut self, part: &Self, count: usize) {
        self.make_room(part.end / 2 + 1);
        let (words, rest) = part.file[..part.end].as_chunks::<4>();
        for word in words {
            self.put(Code { bits: u32::from_le_bytes(*word).into(), length: 32 });
        }
        for &byte in rest {
            self.put(Code::new(byte.into(), 8));
        }
        self.put(part.pending);
        self.sum_of_sums += self.sum * count as u64 + part.sum_of_sums;
        self.sum += part.sum;
    }

    /// Prepares for `count` more bytes, at most a row's.
    pub(super) fn make_room(&mut self, count: usize) {
        let needed = self.end + 2 * count + 16;
        if self.file.len() < needed {
            self.file.resize(needed, 0);
        }
        self.sum %= ADLER_MODULUS;
        self.sum_of_sums %= ADLER_MODULUS;
    }

    #[inline(always)]
    pub(super) fn bytes<const N: usize>(&mut self, bytes: [u8; N]) {
        const { assert!(N <= 3) };
        let (mut code, mut i) = (Code::default(), 0);
        while i < N {
            code = code.then(self.codes.symbols[bytes[i] as usize]);
            self.sum += bytes[i] as u64;
            self.sum_of_sums += self.sum;
            i += 1;
        }
        self.put(code);
    }

    #[inline(always)]
    pub(super) fn zeros(&mut self, mut count: usize) {
        self.sum_of_sums += self.sum * count as u64;
        if count > MAX_REPEAT {
            self.put(self.codes.symbols[0]);
            count -= 1;
            while count >= MAX_REPEAT {
                self.put(self.codes.longest_repeat);
                count -= MAX_REPEAT;
            }
        }
        self.put(self.codes.zeros[count]);
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.make_room(1);
        self.put(self.codes.symbols[END_OF_BLOCK]);
        self.file.truncate(self.end + usize::from(self.pending.length > 0));
        self.file.extend(((self.sum_of_sums << 16 | self.sum) as u32).to_be_bytes());
        self.file
    }

    /// Writes a code of up to 56 bits.
    #[inline(always)]
    fn put(&mut self, code: Code) {
        let Code { bits, length } = self.pending.then(code);
        self.file[self.end..self.end + 8].copy_from_slice(&bits.to_le_bytes());
        self.end += length as usize / 8;
        self.pending = Code { bits: bits >> (length / 8 * 8), length: length % 8 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_is_complete_and_short_enough_for_a_quick_reader() {
        let lengths = CODES.symbols.map(|code| code.length);
        assert!(lengths.iter().all(|length| (1..=12).contains(length)), "{lengths:?}");
        assert_eq!(lengths.iter().map(|length| 1 << (12 - length)).sum::<u32>(), 1 << 12);
    }

    #[test]
    fn parts_of_any_length_join_to_the_same_stream() {
        let (mut whole, mut joined) = (Deflate::start(), Deflate::start());
        for count in 0..100 {
            let mut part = Deflate::part();
            for stream in [&mut whole, &mut part] {
                stream.make_room(2 * count);
                stream.zeros(count);
                (0..count).for_each(|at| stream.bytes([(at * count) as u8]));
            }
            joined.append(&part, 2 * count);
        }
        assert_eq!(joined.finish(), whole.finish());
    }

    #[test]
    fn every_count_of_zeros_and_every_byte_is_read_back() {
        let (mut stream, mut plain) = (Deflate::start(), Vec::new());
        for count in 0..3 * MAX_REPEAT {
            stream.make_room(count + 1);
            stream.zeros(count);
            stream.bytes([count as u8]);
            plain.extend(std::iter::repeat_n(0, count).chain([count as u8]));
        }
        assert_eq!(fdeflate::decompress_to_vec(&stream.finish()).unwrap(), plain);
    }
}
