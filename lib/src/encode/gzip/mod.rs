//! A gzip encoder that makes the choices of Go 1.26 at level 9.
//!
//! OpenShift compares file entries without decoding them, so any other bytes for the same contents reboot a pool.
//! Never improve the compression here.

mod bits;
mod block;
mod huffman;
mod matcher;

use bits::Bits;
use matcher::Matcher;

const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 2, 0xff];

/// No stream is shorter: the header, the final empty block and the trailer.
pub(crate) const OVERHEAD: usize = HEADER.len() + 5 + 8;

/// Keeps its tables between inputs, since clearing them would cost more than compressing a small file.
#[derive(Default)]
pub(crate) struct Encoder {
    matcher: Option<Matcher>,
}

impl Encoder {
    pub(crate) fn compress(&mut self, input: &[u8]) -> Vec<u8> {
        let mut bits = Bits::after(HEADER.to_vec());
        let matcher = self.matcher.get_or_insert_with(Matcher::new);
        matcher.split_into_blocks(input, |tokens, raw| block::write(&mut bits, tokens, raw));
        block::write_stored(&mut bits, &[], true);
        bits.bytes(&crc32fast::hash(input).to_le_bytes());
        // The format keeps the length modulo 2³².
        bits.bytes(&(input.len() as u32).to_le_bytes());
        bits.finish()
    }
}
