//! Bundles of PEM certificates.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::address::Parsed;

const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

/// The certificates alone, so that a change of comments or line ends is no change to a node.
pub(super) fn certificates(text: &str) -> Parsed<String> {
    if text.contains("PRIVATE KEY-----") {
        return Err("it holds a private key, which every user of the node could read; give the certificates alone");
    }
    if !text.contains(BEGIN) {
        return Err("it holds no PEM certificate");
    }
    let blocks = text.split(BEGIN).skip(1).map(|block| {
        let body: String = block.split_once(END)?.0.split_whitespace().collect();
        STANDARD.decode(&body).ok().filter(|der| is_whole_sequence(der))?;
        let lines: Vec<_> = body.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
        Some(format!("{BEGIN}\n{}\n{END}\n", lines.join("\n")))
    });
    let bundle =
        blocks.collect::<Option<String>>().filter(|_| text.matches(BEGIN).count() == text.matches(END).count());
    bundle.ok_or("a certificate in it is damaged or cut short")
}

/// A certificate is one DER sequence, whose stated length shows a line that was lost or repeated.
fn is_whole_sequence(der: &[u8]) -> bool {
    match der {
        [0x30, 0x81, length, rest @ ..] => rest.len() == usize::from(*length),
        [0x30, 0x82, high, low, rest @ ..] => rest.len() == usize::from(u16::from_be_bytes([*high, *low])),
        _ => false,
    }
}
