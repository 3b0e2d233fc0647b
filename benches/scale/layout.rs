//! How the generated documents are divided among tenants.

use std::num::NonZeroUsize;
use std::path::Path;

use crate::support::{Generator, write_file};

pub struct Layout {
    pub tenants: usize,
    pub documents_each: usize,
}

impl Layout {
    /// Reads `documents N` or `tenants N DOCUMENTS_EACH`.
    pub fn parse(arguments: &[String]) -> Option<Self> {
        let count = |word: &str| word.parse().ok().map(NonZeroUsize::get);
        let (tenants, documents_each) = match arguments {
            [mode, documents] if mode == "documents" => (1, count(documents)?),
            [mode, tenants, documents] if mode == "tenants" => (count(tenants)?, count(documents)?),
            _ => return None,
        };
        Some(Self { tenants, documents_each })
    }

    /// Gives each tenant a folder of its name. Tenant 0 gets the documents numbered from 0.
    pub fn write(&self, generator: &Generator, docs: &Path) {
        let mut settings = String::new();
        for tenant in 0..self.tenants {
            let (name, first) = (tenant_name(tenant), tenant * self.documents_each);
            generator.write(&docs.join(&name), first..first + self.documents_each);
            settings.push_str(&format!("[tenants.{name}]\npath = \"{name}\"\n\n"));
        }
        write_file(&docs.join("pressmark.toml"), &settings);
    }
}

/// A tenant's name has letters only, so each digit of its number becomes one.
pub fn tenant_name(tenant: usize) -> String {
    let digits = tenant.to_string();
    let letters = digits.bytes().map(|digit| char::from(digit - b'0' + b'a'));
    "shop".chars().chain(letters).collect()
}
