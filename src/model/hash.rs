//! The identity of a text.

/// The first 128 bits of a text's BLAKE3 hash. Citations carry its start, so it can never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextHash(pub [u8; 16]);

impl TextHash {
    pub const SHORT_LENGTH: usize = 6;

    pub fn of(text: &str) -> Self {
        let mut start = [0; 16];
        start.copy_from_slice(&blake3::hash(text.as_bytes()).as_bytes()[..16]);
        Self(start)
    }

    /// The form in URIs and IDs.
    pub fn short(&self) -> String {
        let [a, b, c, ..] = self.0;
        format!("{a:02x}{b:02x}{c:02x}")
    }

    pub fn as_u64(&self) -> u64 {
        u128::from_le_bytes(self.0) as u64
    }
}
