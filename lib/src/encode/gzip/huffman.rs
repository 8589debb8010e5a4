//! Length-limited Huffman codes by package-merge, with Go's way of breaking ties.

use super::bits::Bits;

pub(super) struct Code {
    pub(super) lengths: Vec<u8>,
    /// Reversed, ready to be written least significant bit first.
    words: Vec<u16>,
}

impl Code {
    /// The canonical code with these lengths.
    pub(super) fn with_lengths(lengths: Vec<u8>) -> Self {
        let mut next = [0_u32; 17];
        for &length in lengths.iter().filter(|length| **length > 0) {
            next[usize::from(length) + 1] += 1;
        }
        for length in 1..next.len() {
            next[length] = (next[length - 1] + next[length]) << 1;
        }
        let word = |&length: &u8| {
            let word = next[usize::from(length)];
            next[usize::from(length)] += 1;
            (word as u16).reverse_bits().unbounded_shr(16 - u32::from(length))
        };
        Self { words: lengths.iter().map(word).collect(), lengths }
    }

    pub(super) fn optimal(counts: &[usize], limit: usize) -> Self {
        let mut symbols: Vec<usize> = (0..counts.len()).filter(|symbol| counts[*symbol] > 0).collect();
        symbols.sort_by_key(|symbol| counts[*symbol]);
        let mut lengths = vec![0; counts.len()];
        if let [only] = symbols[..] {
            lengths[only] = 1;
        }

        // Each level merges the symbols with pairs from the level below, as (weight, is a symbol).
        let mut levels: Vec<Vec<(usize, bool)>> = Vec::new();
        for _ in 0..limit.min(symbols.len().saturating_sub(1)) {
            let below = levels.last().map_or(&[][..], Vec::as_slice);
            let mut pairs = below.as_chunks().0.iter().map(|[a, b]| (a.0 + b.0, false)).peekable();
            let mut level = Vec::with_capacity(2 * symbols.len());
            for weight in symbols.iter().map(|symbol| counts[*symbol]) {
                // A pair wins a tie with a symbol.
                level.extend(std::iter::from_fn(|| pairs.next_if(|pair| pair.0 <= weight)));
                level.push((weight, true));
            }
            level.extend(pairs);
            levels.push(level);
        }
        let mut wanted = 2 * symbols.len().saturating_sub(1);
        for level in levels.iter().rev() {
            let leaves = level.iter().take(wanted).filter(|(_, is_symbol)| *is_symbol).count();
            for symbol in &symbols[..leaves] {
                lengths[*symbol] += 1;
            }
            wanted = 2 * (wanted - leaves);
        }
        Self::with_lengths(lengths)
    }

    /// The bits that symbols with these counts take.
    pub(super) fn cost(&self, counts: &[usize]) -> usize {
        counts.iter().zip(&self.lengths).map(|(count, length)| count * usize::from(*length)).sum()
    }

    pub(super) fn write(&self, bits: &mut Bits, symbol: usize) {
        bits.push(self.words[symbol].into(), self.lengths[symbol]);
    }
}
