//! The keys of front matter that bear on who may read a document, however they are typed.

use crate::model::slug;

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Access,
    Draft,
    Private,
    Confidential,
    Published,
    Publish,
    Public,
    Visibility,
    PublishDate,
}

const NAMES: [(Key, &str); 9] = [
    (Key::Access, "access"),
    (Key::Draft, "draft"),
    (Key::Private, "private"),
    (Key::Confidential, "confidential"),
    (Key::Published, "published"),
    (Key::Publish, "publish"),
    (Key::Public, "public"),
    (Key::Visibility, "visibility"),
    (Key::PublishDate, "publishdate"),
];

impl Key {
    /// The key that a name is, with true, or is one slip away from. Letter case, punctuation and
    /// invisible characters count for nothing.
    pub fn of(written: &str) -> Option<(Self, bool)> {
        if !(4..=40).contains(&written.len()) {
            return None;
        }
        let letters: String = written.chars().filter(|c| c.is_alphanumeric()).collect();
        let name = slug::of(&letters);
        let exact = NAMES.iter().find(|(_, own)| *own == name).map(|&(key, _)| (key, true));
        let is_slip = |own: &str| {
            // With another first letter, as in `craft`, it is another word.
            let is_other_word = own.len() == name.len() && own.get(1..) == name.get(1..);
            own.len().abs_diff(name.len()) <= 1
                && !is_other_word
                && strsim::osa_distance(own, &name) == 1
        };
        exact.or_else(|| NAMES.iter().find(|(_, own)| is_slip(own)).map(|&(key, _)| (key, false)))
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }
}
