//! Bytes to text.

pub struct Decoded {
    /// Without a byte-order mark, and with `\n` line ends.
    pub text: String,
    /// Some bytes became U+FFFD.
    pub is_lossy: bool,
}

/// Reads UTF-8, or UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Decoded {
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    };
    Decoded { text, is_lossy }
}
