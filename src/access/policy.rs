//! Who may read a document. Every rule about that is applied here, and the result is stored.

use jiff::Timestamp;

use crate::config::{Patterns, Rules, TenantRules};
use crate::model::{
    Access, Audience, Document, HidingPattern, Marks, Tenant, TenantKey, Wait, path,
};

/// The rules at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Policy<'a> {
    pub rules: &'a Rules,
    pub tenants: &'a [Tenant],
    pub now: Timestamp,
}

/// What bears on a document's access, beside the document and the rules.
#[derive(Default)]
pub(crate) struct Circumstances {
    /// The patterns that hid a file with its text.
    pub copied_from: Vec<HidingPattern>,
    /// Why it must not become visible to anyone new just now.
    pub wait: Option<Wait>,
    /// Nobody has seen this file yet.
    pub is_new: bool,
    /// It comes from git's history, which is closed to `read_only`.
    pub is_imported: bool,
}

/// A pattern that hides a document, and the role or group that it leaves the document to.
struct Hiding<'a> {
    by: HidingPattern,
    /// `None` for a pattern that has left the rules, or no longer applies to the document.
    reader: Option<&'a str>,
}

impl<'a> Policy<'a> {
    /// `None` for a tenant that these rules no longer name.
    pub fn rules_of(&self, tenant: TenantKey) -> Option<&'a TenantRules> {
        self.rules.of_tenant(self.tenants, tenant)
    }

    /// Brings a document's access in line with its path, its front matter and the rules.
    pub fn decide(&self, document: &mut Document, circumstances: Circumstances) {
        let Some(rules) = self.rules_of(document.tenant) else { return };
        let Circumstances { copied_from, wait, is_new, is_imported } = circumstances;
        let mut access = Access::clone(&document.access);
        let seen_by = if is_new { Audience::nobody() } else { access.in_effect() };

        let mut hidings = self.hidings(document, rules, copied_from);
        let lifts_a_pattern = hidings.iter().any(|hiding| hiding.reader.is_none());
        // A mistyped pattern looks like one that has left the rules, until it is corrected.
        hidings.retain(|hiding| hiding.reader.is_some() || wait.is_some());
        let marks = document.facts.marks.as_deref();
        let mut audience = self.audience_by_text(rules, document.local_path(), marks);
        for hiding in &hidings {
            match hiding.reader {
                // An excluded document is closed to all anyhow, and is as before once it is back.
                _ if hiding.by.is_exclusion && !document.has_file() => {}
                Some(reader) => audience = audience.and(&Audience::any_of([reader])),
                None => audience = audience.and(&access.audience),
            }
        }
        access.hidden_by = hidings.into_iter().map(|hiding| hiding.by).collect();
        access.hidden_by.dedup();

        if document.is_live() {
            let widens =
                lifts_a_pattern || !audience.is_within(&seen_by) || document.public_since.is_none();
            let wait = wait.filter(|_| widens);
            if wait.is_none() && !is_imported {
                document.public_since.get_or_insert(document.version);
            }
            access.limit = if wait.is_some() { seen_by } else { Audience::default() };
            access.wait = wait.or(self.date_to_come(marks).map(Wait::Date));
            access.has_left = false;
        } else {
            // Nobody new gets a text that has been withdrawn.
            audience = audience.and(&access.audience);
            access.wait = wait.filter(|_| lifts_a_pattern);
            access.has_left |= !self.is_in_its_tenant(document);
        }
        let before = std::mem::replace(&mut access.audience, audience);
        if !access.audience.is_within(&before) {
            access.restrict_before(document.version, before);
        }
        document.set_access(access);
    }

    /// The audience that front matter and a `_drafts` folder give, whatever the patterns say.
    pub fn audience_by_text(
        &self,
        rules: &TenantRules,
        local_path: &str,
        marks: Option<&Marks>,
    ) -> Audience {
        let is_draft = marks.is_some_and(|marks| marks.is_unpublished)
            || self.date_to_come(marks).is_some()
            || path::parent(local_path).split('/').any(|name| name.eq_ignore_ascii_case("_drafts"));
        let audience = match marks {
            Some(marks) if marks.has_unclear_access || unknown_access(rules, marks).is_some() => {
                Audience::any_of([reader_in_doubt(rules)])
            }
            Some(marks) if !marks.access.is_empty() && !marks.says_public() => {
                Audience::any_of(marks.access.iter().map(String::as_str))
            }
            _ => Audience::default(),
        };
        if is_draft { audience.and(&Audience::any_of([Audience::STAFF])) } else { audience }
    }

    /// The tenant and audience of a file that has no front matter and no past.
    pub fn audience_at(&self, file: &str) -> Option<(TenantKey, Audience)> {
        let tenant = Tenant::of(self.tenants, file)?;
        let (rules, local_path) = (self.rules_of(tenant.key)?, file.get(tenant.local_start()..)?);
        let hiding =
            rules.hiding_lists().filter(|(_, list)| list.find(local_path, false).is_some());
        let by_path = self.audience_by_text(rules, local_path, None);
        let narrow = |audience: Audience, (reader, _)| audience.and(&Audience::any_of([reader]));
        Some((tenant.key, hiding.fold(by_path, narrow)))
    }

    /// The patterns of `exclude` that name a file.
    pub fn exclusions(&self, file: &str) -> Vec<HidingPattern> {
        let named = self.rules.exclude.naming(file, false).filter_map(|pattern| {
            let tenant = Tenant::of(self.tenants, file)?.key;
            Some(HidingPattern { tenant, pattern: pattern.written.clone(), is_exclusion: true })
        });
        named.collect()
    }

    /// The patterns of any list that name a file.
    pub fn patterns_naming(&self, file: &str) -> Vec<HidingPattern> {
        let mut patterns = self.exclusions(file);
        let Some(tenant) = Tenant::of(self.tenants, file) else { return patterns };
        for (_, list) in self.rules_of(tenant.key).into_iter().flat_map(TenantRules::hiding_lists) {
            patterns.extend(list.naming(&file[tenant.local_start()..], false).map(|pattern| {
                let pattern = pattern.written.clone();
                HidingPattern { tenant: tenant.key, pattern, is_exclusion: false }
            }));
        }
        patterns
    }

    /// The patterns that hide a document although they do not name it.
    pub fn patterns_from_elsewhere<'d>(&self, document: &'d Document) -> Vec<&'d HidingPattern> {
        let rules = self.rules_of(document.tenant);
        let named = rules.map(|rules| self.naming(document, rules)).unwrap_or_default();
        let all = document.access.hidden_by.iter();
        all.filter(|by| named.iter().all(|hiding| hiding.by != **by)).collect()
    }

    fn date_to_come(&self, marks: Option<&Marks>) -> Option<Timestamp> {
        marks?.publish_at.filter(|date| *date > self.now)
    }

    fn is_in_its_tenant(&self, document: &Document) -> bool {
        Tenant::of(self.tenants, &document.path).is_some_and(|tenant| tenant.key == document.tenant)
    }

    /// The patterns that name a document, then those that hid it or its text elsewhere.
    fn hidings(
        &self,
        document: &Document,
        rules: &'a TenantRules,
        copied_from: Vec<HidingPattern>,
    ) -> Vec<Hiding<'a>> {
        let mut hidings = self.naming(document, rules);
        let is_published = || {
            document.is_live()
                && (document.facts.marks.as_ref().is_some_and(|marks| marks.says_public())
                    || rules.public.find(document.local_path(), false).is_some())
        };
        for by in document.access.hidden_by.iter().cloned().chain(copied_from) {
            if hidings.iter().any(|hiding| hiding.by == by) {
                continue;
            }
            let held = if is_published() { Vec::new() } else { self.still_hiding(&by, document) };
            if held.is_empty() {
                hidings.push(Hiding { by, reader: None });
            }
            hidings.extend(held);
        }
        hidings
    }

    fn naming(&self, document: &Document, rules: &'a TenantRules) -> Vec<Hiding<'a>> {
        let mut hidings = Vec::new();
        for (reader, list) in rules.hiding_lists() {
            hidings.extend(list.naming(document.local_path(), false).map(|pattern| {
                let (tenant, pattern) = (document.tenant, pattern.written.clone());
                let by = HidingPattern { tenant, pattern, is_exclusion: false };
                Hiding { by, reader: Some(reader) }
            }));
        }
        // An excluded file is never a document's.
        if !document.has_file() {
            let exclusions = self.exclusions(&document.path).into_iter();
            hidings.extend(exclusions.map(|by| Hiding { by, reader: Some(Audience::OWNER) }));
        }
        hidings
    }

    /// What a pattern that hid a document now leaves it to. It may have moved to another list.
    fn still_hiding(&self, by: &HidingPattern, document: &Document) -> Vec<Hiding<'a>> {
        // If the pattern names the file and its list does not, an exception publishes the file.
        let holds = |list: &Patterns, path: Option<&str>| {
            let pattern = list.get(&by.pattern);
            pattern.is_some_and(|pattern| path.is_none_or(|path| !pattern.names(path, false)))
        };
        let is_own = by.tenant == document.tenant;
        let lists = self.rules_of(by.tenant).into_iter().flat_map(TenantRules::hiding_lists);
        let in_tenant: Vec<_> = lists
            .filter(|(_, list)| holds(list, is_own.then(|| document.local_path())))
            .map(|(reader, _)| Hiding {
                by: HidingPattern { is_exclusion: false, ..by.clone() },
                // Another tenant's group means nothing here.
                reader: Some(if is_own || reader == Audience::STAFF {
                    reader
                } else {
                    Audience::OWNER
                }),
            })
            .collect();
        if (by.is_exclusion || in_tenant.is_empty())
            && holds(&self.rules.exclude, Some(&document.path))
        {
            let by = HidingPattern { is_exclusion: true, ..by.clone() };
            return vec![Hiding { by, reader: Some(Audience::OWNER) }];
        }
        in_tenant
    }
}

/// The first value of `access` that names neither a role nor one of the tenant's groups.
pub(crate) fn unknown_access<'m>(rules: &TenantRules, marks: &'m Marks) -> Option<&'m str> {
    let is_known = |name: &&str| {
        marks.says_public()
            || [Audience::STAFF, Audience::OWNER].contains(name)
            || rules.groups.contains_key(*name)
    };
    marks.access.iter().map(String::as_str).find(|name| !is_known(name))
}

/// Where there are groups, an `access` that cannot be understood may have meant any of them.
pub(crate) fn reader_in_doubt(rules: &TenantRules) -> &'static str {
    if rules.groups.is_empty() { Audience::STAFF } else { Audience::OWNER }
}
