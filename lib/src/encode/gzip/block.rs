//! One DEFLATE block (RFC 1951), in the smallest of its three forms.

use std::sync::LazyLock;

use super::bits::Bits;
use super::huffman::Code;
use super::matcher::Token;

const END_OF_BLOCK: usize = 256;
const LENGTH_CODE_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

static FIXED: LazyLock<[Code; 2]> = LazyLock::new(|| {
    let literals = [(8, 144), (9, 112), (7, 24), (8, 8)].map(|(length, count)| vec![length; count]).concat();
    [literals, vec![5; 30]].map(Code::with_lengths)
});

/// A symbol of some code, and the plain bits that follow it.
#[derive(Clone, Copy)]
struct Symbol {
    code: usize,
    extra: usize,
    extra_bits: u8,
}

impl Symbol {
    fn bare(code: usize) -> Self {
        Self { code, extra: 0, extra_bits: 0 }
    }

    /// Lengths and distances share a scheme: `1 << precision` symbols for each power of two.
    fn logarithmic(value: usize, precision: u32, first_code: usize) -> Self {
        let shift = value.checked_ilog2().unwrap_or(0).saturating_sub(precision);
        let code = first_code + ((shift as usize) << precision) + (value >> shift);
        Self { code, extra: value & ((1 << shift) - 1), extra_bits: shift as u8 }
    }

    fn write(self, bits: &mut Bits, code: &Code) {
        code.write(bits, self.code);
        bits.push(self.extra, self.extra_bits);
    }
}

/// A token's literal or length symbol, and its distance symbol.
fn symbols(token: Token) -> (Symbol, Option<Symbol>) {
    match token {
        Token::Literal(byte) => (Symbol::bare(byte.into()), None),
        Token::Match { length, distance } => {
            let length =
                if length == 258 { Symbol::bare(285) } else { Symbol::logarithmic(usize::from(length) - 3, 2, 257) };
            (length, Some(Symbol::logarithmic(usize::from(distance) - 1, 1, 0)))
        }
    }
}

/// Writes `tokens`. They may be stored as they are only if `raw`, the bytes that they stand for, is given.
pub(super) fn write(bits: &mut Bits, tokens: &[Token], raw: Option<&[u8]>) {
    let (mut literal_counts, mut distance_counts, mut extra_bits) = ([0; 286], [0; 30], 0);
    literal_counts[END_OF_BLOCK] = 1;
    for (literal, distance) in tokens.iter().copied().map(symbols) {
        literal_counts[literal.code] += 1;
        if let Some(distance) = distance {
            distance_counts[distance.code] += 1;
            extra_bits += usize::from(literal.extra_bits + distance.extra_bits);
        }
    }
    if distance_counts == [0; 30] {
        distance_counts[0] = 1;
    }
    let counts = [&literal_counts[..], &distance_counts[..]]
        .map(|counts| &counts[..counts.iter().rposition(|count| *count > 0).map_or(0, |last| last + 1)]);
    let cost = |codes: &[Code; 2]| 3 + codes[0].cost(counts[0]) + codes[1].cost(counts[1]) + extra_bits;

    let dynamic = counts.map(|counts| Code::optimal(counts, 15));
    let header = Header::describing(&dynamic);
    let (dynamic_cost, fixed_cost) = (header.cost() + cost(&dynamic), cost(&FIXED));
    if let Some(raw) = raw.filter(|raw| raw.len() <= 0xffff && (raw.len() + 5) * 8 < dynamic_cost.min(fixed_cost)) {
        return write_stored(bits, raw, false);
    }
    let [literal_code, distance_code] = if dynamic_cost < fixed_cost {
        bits.push(0b100, 3);
        header.write(bits, &dynamic);
        &dynamic
    } else {
        bits.push(0b010, 3);
        &*FIXED
    };
    for (literal, distance) in tokens.iter().copied().map(symbols) {
        literal.write(bits, literal_code);
        if let Some(distance) = distance {
            distance.write(bits, distance_code);
        }
    }
    literal_code.write(bits, END_OF_BLOCK);
}

/// `raw` is at most 65,535 bytes.
pub(super) fn write_stored(bits: &mut Bits, raw: &[u8], is_final: bool) {
    let length = raw.len() as u16;
    bits.push(is_final.into(), 3);
    bits.bytes(&length.to_le_bytes());
    bits.bytes(&(!length).to_le_bytes());
    bits.bytes(raw);
}

/// The code lengths of a dynamic block, run-length encoded.
struct Header {
    symbols: Vec<Symbol>,
    code: Code,
    listed: usize,
}

impl Header {
    fn describing([literals, distances]: &[Code; 2]) -> Self {
        let mut symbols = Vec::new();
        for run in [&literals.lengths[..], &distances.lengths[..]].concat().chunk_by(PartialEq::eq) {
            let (length, mut left) = (Symbol::bare(run[0].into()), run.len());
            // (symbol, shortest run, longest run, extra bits)
            let repeats: &[_] = if length.code == 0 {
                &[(18, 11, 138, 7), (17, 3, 10, 3)]
            } else {
                symbols.push(length);
                left -= 1;
                &[(16, 3, 6, 2)]
            };
            for &(code, shortest, longest, extra_bits) in repeats {
                while left >= shortest {
                    let taken = left.min(longest);
                    symbols.push(Symbol { code, extra: taken - shortest, extra_bits });
                    left -= taken;
                }
            }
            symbols.extend(std::iter::repeat_n(length, left));
        }
        let mut counts = [0; 19];
        for symbol in &symbols {
            counts[symbol.code] += 1;
        }
        let listed = LENGTH_CODE_ORDER.iter().rposition(|code| counts[*code] > 0).map_or(0, |last| last + 1).max(4);
        Self { symbols, code: Code::optimal(&counts, 7), listed }
    }

    fn cost(&self) -> usize {
        let bits = |symbol: &Symbol| usize::from(self.code.lengths[symbol.code] + symbol.extra_bits);
        5 + 5 + 4 + 3 * self.listed + self.symbols.iter().map(bits).sum::<usize>()
    }

    fn write(&self, bits: &mut Bits, [literals, distances]: &[Code; 2]) {
        bits.push(literals.lengths.len() - 257, 5);
        bits.push(distances.lengths.len() - 1, 5);
        bits.push(self.listed - 4, 4);
        for code in &LENGTH_CODE_ORDER[..self.listed] {
            bits.push(self.code.lengths[*code].into(), 3);
        }
        for symbol in &self.symbols {
            symbol.write(bits, &self.code);
        }
    }
}
