//! The identity of a text.

/// The first 128 bits of a text's BLAKE3 hash. Citations carry its start, so it can never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextHash(pub [u8; 16]);

impl TextHash {
    /// How many hex digits an ID ends in. Citations had as many at first.
    pub const SHORT_LENGTH: usize = 6;
    /// How many a citation has.
    pub const PIN_LENGTH: usize = 10;

    pub fn of(text: &str) -> Self {
        let mut start = [0; 16];
        start.copy_from_slice(&blake3::hash(text.as_bytes()).as_bytes()[..16]);
        Self(start)
    }

    /// The form in IDs.
    pub fn short(&self) -> String {
        self.digits(Self::SHORT_LENGTH)
    }

    /// The first `count` hex digits.
    pub fn digits(&self, count: usize) -> String {
        format!("{:0count$x}", u128::from_be_bytes(self.0) >> (128 - 4 * count))
    }

    pub fn as_u64(&self) -> u64 {
        u128::from_le_bytes(self.0) as u64
    }
}
