//! Files that are embedded in a text as `data:` addresses.

use std::borrow::Cow;

use memchr::memmem;

/// A shorter payload may be an example that is meant to be read.
const MIN_PAYLOAD_BYTES: usize = 200;
const MAX_MEDIA_TYPE_BYTES: usize = 100;

/// With `…` for each long payload. Every line keeps its number.
pub fn shortened(text: &str) -> Cow<'_, str> {
    let (mut kept, mut done) = (String::new(), 0);
    for at in memmem::find_iter(text.as_bytes(), "data:") {
        if at >= done
            && let Some((start, length)) = payload(&text[at..])
        {
            kept.extend([&text[done..at + start], "…"]);
            done = at + start + length;
        }
    }
    if done == 0 { text.into() } else { (kept + &text[done..]).into() }
}

/// Where it starts in an address, and its length.
fn payload(address: &str) -> Option<(usize, usize)> {
    let comma = address.bytes().take(MAX_MEDIA_TYPE_BYTES).position(|byte| byte == b',')?;
    let media_type = &address[..comma];
    let is_address = !media_type.contains(char::is_whitespace) && media_type.contains(['/', ';']);
    let payload = is_address.then(|| &address[comma + 1..])?;
    let is_inside = |byte: &u8| match media_type.ends_with(";base64") {
        true => byte.is_ascii_alphanumeric() || b"+/=%-_".contains(byte),
        false => byte.is_ascii_graphic() && !b"\"<>)`".contains(byte),
    };
    let length = payload.bytes().take_while(is_inside).count();
    (length >= MIN_PAYLOAD_BYTES).then_some((comma + 1, length))
}
