//! Text files as editors save them.

use std::fs::File;
use std::io::Read;

const SIZE_LIMIT: u64 = 1 << 20;

pub(super) fn read(file: &File) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes).map_err(|error| format!("cannot read the file: {error}"))?;
    if bytes.len() as u64 > SIZE_LIMIT {
        return Err("the file is larger than 1 MiB".into());
    }
    Ok(bytes)
}

/// Decodes UTF-8, or UTF-16 that has a byte order mark, and drops the mark.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8(rest),
    }?;
    if text.contains('\0') {
        return Err("the file holds NUL bytes, as UTF-32 and unmarked UTF-16 do; save it as UTF-8".into());
    }
    Ok(text)
}

fn utf8(bytes: &[u8]) -> Result<String, String> {
    String::from_utf8(bytes.to_vec()).map_err(|error| {
        let newlines = bytes.iter().take(error.utf8_error().valid_up_to()).filter(|&&byte| byte == b'\n');
        format!("line {} is not UTF-8; save the file as UTF-8", newlines.count() + 1)
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    text.ok().filter(|_| odd_byte.is_empty()).ok_or_else(|| "the file is damaged UTF-16; save it as UTF-8".into())
}
