//! Finding repeats: lazy matching over hash chains.
//!
//! Go works in a 64 KiB buffer that slides by half. We work on the whole input, and track where that buffer
//! would start, because it limits which matches are found and which blocks can be stored.

const WINDOW: usize = 1 << 15;
const HASH_BITS: u32 = 17;
/// Collisions change the result only by using up chain steps, which an input shorter than their number cannot do.
/// So it takes a part of the table, and spares the page faults for the rest.
const SHORT_INPUT_HASH_BITS: u32 = 12;
const SHORTEST: usize = 4;
const LONGEST: usize = 258;
/// A match of the shortest length is worth its distance code only this near.
const NEAR: usize = 4096;
const CHAIN_STEPS: usize = 4096;
const BLOCK_TOKENS: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) enum Token {
    Literal(u8),
    Match { length: u16, distance: u16 },
}

pub(super) struct Matcher {
    /// For each hash, the newest position plus `base`.
    newest: Vec<u64>,
    /// For each position in the window, the distance to the previous one with its hash. Out of reach if none.
    gaps: Box<[u16; WINDOW]>,
    /// Grows with each input, which puts earlier inputs out of reach.
    base: u64,
}

fn word(input: &[u8], at: usize) -> Option<[u8; 4]> {
    input.get(at..)?.first_chunk().copied()
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut length = 0;
    for (x, y) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let difference = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length + a[length..].iter().zip(&b[length..]).take_while(|(x, y)| x == y).count()
}

impl Matcher {
    pub(super) fn new() -> Self {
        Self { newest: vec![0; 1 << HASH_BITS], gaps: Box::new([0; WINDOW]), base: 0 }
    }

    /// Calls `emit` with each block's tokens, and with its bytes if Go would still have them.
    pub(super) fn split_into_blocks(&mut self, input: &[u8], mut emit: impl FnMut(&[Token], Option<&[u8]>)) {
        self.base += 2 * WINDOW as u64;
        let mut tokens = Vec::with_capacity(input.len().min(BLOCK_TOKENS));
        let (mut position, mut buffer_start, mut block_start) = (0, 0, 0);
        // The previous position, which is not written yet: its match as (length, distance), if it has one.
        let mut held: Option<Option<(usize, usize)>> = None;
        while position < input.len() {
            let buffer_end = buffer_start + 2 * WINDOW;
            if buffer_end < input.len() && buffer_end - position < SHORTEST + LONGEST {
                buffer_start += WINDOW;
            }
            self.insert(input, position);
            let to_beat = held.flatten().map_or(SHORTEST - 1, |(length, _)| length);
            let found = self.longer_match(input, position, buffer_start, to_beat);
            match (held.replace(found), found) {
                (Some(Some((length, distance))), None) => {
                    tokens.push(Token::Match { length: length as u16, distance: distance as u16 });
                    let end = position - 1 + length;
                    (position + 1..end).for_each(|inside| self.insert(input, inside));
                    (position, held) = (end, None);
                }
                (previous, _) => {
                    tokens.extend(previous.map(|_| Token::Literal(input[position - 1])));
                    position += 1;
                }
            }
            if tokens.len() == BLOCK_TOKENS {
                let end = position - usize::from(held.is_some());
                emit(&tokens, (block_start >= buffer_start).then(|| &input[block_start..end]));
                tokens.clear();
                block_start = end;
            }
        }
        tokens.extend(held.map(|_| Token::Literal(input[position - 1])));
        if !tokens.is_empty() {
            emit(&tokens, (block_start >= buffer_start).then(|| &input[block_start..]));
        }
        self.base += input.len() as u64;
    }

    fn insert(&mut self, input: &[u8], position: usize) {
        let Some(word) = word(input, position) else { return };
        let bits = if input.len() < CHAIN_STEPS { SHORT_INPUT_HASH_BITS } else { HASH_BITS };
        let hash = u32::from_be_bytes(word).wrapping_mul(0x1e35_a7bd) >> (32 - bits);
        let now = self.base + position as u64;
        let previous = std::mem::replace(&mut self.newest[hash as usize], now);
        self.gaps[position % WINDOW] = u16::try_from(now - previous).unwrap_or(u16::MAX);
    }

    /// The newest of the longest matches at `position`, if it is longer than `to_beat`.
    fn longer_match(
        &self,
        input: &[u8],
        position: usize,
        buffer_start: usize,
        mut to_beat: usize,
    ) -> Option<(usize, usize)> {
        let ahead = &input[position..input.len().min(position + LONGEST)];
        // A longer match must agree in the four bytes that end one past the best so far.
        let mut tail = word(ahead, to_beat - 3)?;
        let reach = WINDOW.min(position - buffer_start);
        let (mut distance, mut best) = (0, None);
        for _ in 0..CHAIN_STEPS {
            distance += usize::from(self.gaps[(position - distance) % WINDOW]);
            if distance > reach {
                break;
            }
            let candidate = position - distance;
            if word(input, candidate + to_beat - 3) != Some(tail) {
                continue;
            }
            let length = common_prefix(&input[candidate..], ahead);
            if length > to_beat && (length > SHORTEST || distance <= NEAR) {
                (to_beat, best) = (length, Some((length, distance)));
                let Some(next) = word(ahead, to_beat - 3) else { break };
                tail = next;
            }
        }
        best
    }
}
