//! The headings that a place in a document stands under.

/// Something about each of them, outermost first.
pub struct Trail<T>(Vec<(u8, T)>);

impl<T> Default for Trail<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Trail<T> {
    /// Goes under a heading, and returns those whose sections it ends.
    pub fn enter(&mut self, level: u8, heading: T) -> Vec<T> {
        let ended = self
            .0
            .drain(self.0.partition_point(|(outer, _)| *outer < level)..)
            .map(|(_, heading)| heading)
            .collect();
        self.0.push((level, heading));
        ended
    }
}
