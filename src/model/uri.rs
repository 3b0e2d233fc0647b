//! `policy://{tenant}/{doc_id}[/versions/{version}][/sections/{section}]`, and nothing looser.

use std::fmt;

use super::{TextHash, Version, slug};
use crate::text::is_hex;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uri {
    pub tenant: String,
    pub id: String,
    pub pin: Option<Pin>,
    pub section: Option<String>,
}

/// `3` or `3-9f2c1a07be`. The hash decides, since another index may number its versions differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub number: u32,
    pub short_hash: Option<String>,
}

impl Uri {
    pub const SCHEME: &str = "policy://";

    pub fn new(tenant: &str, id: &str) -> Self {
        Self { tenant: tenant.to_owned(), id: id.to_owned(), pin: None, section: None }
    }

    pub fn with_pin(self, pin: Pin) -> Self {
        Self { pin: Some(pin), ..self }
    }

    pub fn with_section(self, section: Option<String>) -> Self {
        Self { section, ..self }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let parts: Vec<_> = text.strip_prefix(Self::SCHEME)?.splitn(7, '/').collect();
        let (tenant, id, pin, section) = match parts[..] {
            [tenant, id] => (tenant, id, None, None),
            [tenant, id, "versions", pin] => (tenant, id, Some(Pin::parse(pin)?), None),
            [tenant, id, "sections", section] => (tenant, id, None, Some(section)),
            [tenant, id, "versions", pin, "sections", section] => {
                (tenant, id, Some(Pin::parse(pin)?), Some(section))
            }
            _ => return None,
        };
        let valid = Self::is_tenant_name(tenant)
            && slug::is_valid(id)
            && section.is_none_or(slug::is_valid);
        valid.then(|| Self { pin, section: section.map(str::to_owned), ..Self::new(tenant, id) })
    }

    pub fn is_tenant_name(name: &str) -> bool {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase())
    }
}

impl Pin {
    pub fn new(number: u32, hash: &TextHash) -> Self {
        Self { number, short_hash: Some(hash.digits(TextHash::PIN_LENGTH)) }
    }

    /// The least and the greatest hash that start with its digits, if those are enough to tell a
    /// text from every other in a tenant.
    pub fn hash_range(&self) -> Option<[TextHash; 2]> {
        let digits = self.short_hash.as_ref().filter(|own| own.len() == TextHash::PIN_LENGTH)?;
        let rest = u128::MAX >> (4 * digits.len());
        let least = u128::from_str_radix(digits, 16).ok()? << rest.count_ones();
        Some([least, least | rest].map(|hash| TextHash(hash.to_be_bytes())))
    }

    /// The version meant, among some that come newest first.
    pub fn choose<'a>(&self, versions: &'a [Version]) -> Option<&'a Version> {
        let is_numbered = |version: &&Version| version.number == self.number;
        let Some(short_hash) = &self.short_hash else { return versions.iter().find(is_numbered) };
        let matching: Vec<_> = versions
            .iter()
            .filter(|version| version.hash.digits(short_hash.len()) == *short_hash)
            .collect();
        // Two texts may share six digits, and a version that is erased or hidden may be the other.
        let is_complete =
            versions.first().is_some_and(|last| last.number as usize == versions.len());
        let only_text = matching.first().filter(|first| {
            (is_complete || short_hash.len() == TextHash::PIN_LENGTH)
                && matching.iter().all(|version| version.hash == first.hash)
        });
        matching.iter().copied().find(is_numbered).or(only_text.copied())
    }

    fn parse(text: &str) -> Option<Self> {
        let (number, short_hash) =
            text.split_once('-').map_or((text, None), |(number, hash)| (number, Some(hash)));
        let is_hash =
            |hash: &str| is_hex(hash, TextHash::PIN_LENGTH) || is_hex(hash, TextHash::SHORT_LENGTH);
        if !number.starts_with(|digit| matches!(digit, '1'..='9'))
            || !short_hash.is_none_or(is_hash)
        {
            return None;
        }
        Some(Self { number: number.parse().ok()?, short_hash: short_hash.map(str::to_owned) })
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.short_hash.iter().try_for_each(|hash| write!(f, "-{hash}"))
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}/{}", Self::SCHEME, self.tenant, self.id)?;
        self.pin.iter().try_for_each(|pin| write!(f, "/versions/{pin}"))?;
        self.section.iter().try_for_each(|section| write!(f, "/sections/{section}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn every_valid_form_parses(
            text in "policy://[a-z]{1,9}/[a-z0-9-]{1,60}(/versions/[1-9][0-9]{0,5}(-[0-9a-f]{6}([0-9a-f]{4})?)?)?(/sections/[a-z0-9-]{1,60})?"
        ) {
            prop_assert_eq!(Uri::parse(&text).map(|uri| uri.to_string()), Some(text));
        }

        #[test]
        fn a_uri_has_one_spelling(text in "policy://[aB]{0,2}/[a.\n]{0,2}(/(versions|sections|)(/[01+a-]{0,3})?){0,3}") {
            prop_assert!(Uri::parse(&text).is_none_or(|uri| uri.to_string() == text));
        }
    }
}
