//! What is stored about who may read a document. The `access` module decides it.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::TenantKey;

/// Restrictions that a caller must all meet. Each lists roles and groups, of which one is enough.
/// With no restriction it is public, and one that lists nothing admits nobody.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audience(Vec<Vec<String>>);

/// Who may read a document and its history. The store holds it as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    /// Of the last version, by the rules.
    pub audience: Audience,
    /// Each audience that it once had, with the first version for callers outside that one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<(Audience, u32)>,
    /// The patterns that name it, and those that did and still hide it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden_by: Vec<HidingPattern>,
    /// Its IDs that may spell a hidden path, each with the callers who may use it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restricted_ids: Vec<(String, Audience)>,
    /// Why its access must be decided again even if its file stays as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait: Option<Wait>,
    /// Who saw it when it began to wait. Nobody else does until that is over.
    #[serde(skip_serializing_if = "Audience::is_public")]
    pub limit: Audience,
    /// Its file was not deleted, but is now ignored, excluded or another tenant's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_left: bool,
}

/// A pattern of `staff_only`, `only` or `exclude`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HidingPattern {
    /// In whose folder it named the file.
    pub tenant: TenantKey,
    pub pattern: String,
    pub is_exclusion: bool,
}

/// What a document waits for. Those that end without a save come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    /// Git is changing the working tree.
    Git,
    /// Its `publishDate`.
    Date(Timestamp),
    /// The rules or its own file have changed, and are yet to be read.
    Reading,
    /// A pattern names nothing.
    Pattern,
}

/// What a text's front matter says about who may read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// The values of `access`, in lower case.
    pub access: Vec<String>,
    /// It has an `access` key whose value cannot be trusted.
    pub has_unclear_access: bool,
    /// It says `draft: true` or the like, or seems to.
    pub is_unpublished: bool,
    pub publish_at: Option<Timestamp>,
}

impl Audience {
    /// No group may have one of these names.
    pub const PUBLIC: &str = "public";
    pub const STAFF: &str = "staff";
    pub const OWNER: &str = "owner";

    pub fn any_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<_> = names.into_iter().map(str::to_owned).collect();
        names.sort();
        names.dedup();
        Self(vec![names])
    }

    pub fn nobody() -> Self {
        Self::any_of([])
    }

    pub fn is_public(&self) -> bool {
        self.0.is_empty()
    }

    /// `belongs_to` tells whether the caller has a role or is in a group.
    pub fn admits(&self, belongs_to: impl Fn(&str) -> bool) -> bool {
        self.0.iter().all(|names| names.iter().any(|name| belongs_to(name)))
    }

    /// The callers who are in both.
    pub fn and(mut self, other: &Self) -> Self {
        for names in &other.0 {
            if !self.0.iter().any(|own| implies(own, names)) {
                self.0.retain(|own| !implies(names, own));
                self.0.push(names.clone());
            }
        }
        self.0.sort();
        self
    }

    /// Whether it admits nobody whom `other` does not.
    pub fn is_within(&self, other: &Self) -> bool {
        other.0.iter().all(|names| self.0.iter().any(|own| implies(own, names)))
    }
}

/// Whether whoever meets one restriction meets another. An owner belongs to every role and group.
fn implies(narrow: &[String], wide: &[String]) -> bool {
    narrow.iter().all(|name| wide.contains(name) || name == Audience::OWNER && !wide.is_empty())
}

impl Access {
    /// Most documents are public and always were, and share one value.
    pub fn shared(self) -> Arc<Self> {
        static OPEN: LazyLock<Arc<Access>> = LazyLock::new(Arc::default);
        if self == **OPEN { OPEN.clone() } else { Arc::new(self) }
    }

    /// Who sees the last version just now.
    pub fn in_effect(&self) -> Audience {
        self.audience.clone().and(&self.limit)
    }

    pub fn is_closed_to_all(&self) -> bool {
        self.has_left || self.hidden_by.iter().any(|hiding| hiding.is_exclusion)
    }

    /// Keeps the versions before `first` for those in `audience`.
    pub fn restrict_before(&mut self, first: u32, audience: Audience) {
        match self.earlier.iter_mut().find(|(earlier, _)| *earlier == audience) {
            Some((_, known)) => *known = first.max(*known),
            None if first > 1 && !audience.is_public() => self.earlier.push((audience, first)),
            None => {}
        }
    }

    /// `None` if every reader of the document may use this ID.
    pub fn audience_of_id(&self, id: &str) -> Option<&Audience> {
        self.restricted_ids.iter().find(|(own, _)| own == id).map(|(_, audience)| audience)
    }

    pub fn restrict_id(&mut self, id: &str, audience: Audience) {
        self.restricted_ids.retain(|(own, _)| own != id);
        self.restricted_ids.extend((!audience.is_public()).then(|| (id.to_owned(), audience)));
    }
}

impl Marks {
    pub fn says_public(&self) -> bool {
        self.access == [Audience::PUBLIC]
    }

    pub fn restricts(&self) -> bool {
        self.has_unclear_access
            || self.is_unpublished
            || self.publish_at.is_some()
            || !(self.access.is_empty() || self.says_public())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const NAMES: [&str; 4] = [Audience::OWNER, Audience::STAFF, "hr", "finance"];

    fn audiences() -> impl Strategy<Value = Audience> {
        let restriction = prop::sample::subsequence(&NAMES[..], 0..3);
        prop::collection::vec(restriction, 0..3).prop_map(|all| {
            all.into_iter()
                .fold(Audience::default(), |sum, names| sum.and(&Audience::any_of(names)))
        })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn audiences_combine_and_compare_as_sets_of_callers(a in audiences(), b in audiences()) {
            let callers = |audience: &Audience| -> u32 {
                let has = |caller: usize, name: &str| {
                    caller & 1 == 1 || caller >> NAMES.iter().position(|own| *own == name).unwrap() & 1 == 1
                };
                (0..16).filter(|&caller| audience.admits(|name| has(caller, name))).map(|caller| 1 << caller).sum()
            };
            prop_assert_eq!(callers(&a.clone().and(&b)), callers(&a) & callers(&b));
            prop_assert_eq!(a.is_within(&b), callers(&a) & !callers(&b) == 0);
        }
    }
}
