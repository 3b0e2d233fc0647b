//! One caller's documents. Front ends reach none but through here, and the caller's `Grant` is
//! asked about each.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::version_text::LastOpened;
use crate::access::{self, Caller, Grant, Policy};
use crate::config::{self, Role, TenantRules};
use crate::formats::markdown::Markdown;
use crate::model::{Document, DocumentKey, Pin, Tenant, Uri, Version, Wait, path};
use crate::search::Scope;
use crate::semantic::{EmbeddingWorker, Readiness};
use crate::store::Store;
use crate::sync::{Cause, Derived, SyncQueue, View};
use crate::{Error, Result, folder};

/// An earlier version that stood for less than this may have been a slip.
const SHORT_LIVED: SignedDuration = SignedDuration::from_hours(24);

/// What every shelf of a library reads from.
pub(crate) struct ReadContext {
    pub root: PathBuf,
    /// With comments, and without them for outsiders.
    pub last_opened: [LastOpened; 2],
    pub embedding: Arc<EmbeddingWorker>,
}

/// The documents that one caller may read, at one moment.
pub struct Shelf<'a> {
    context: &'a ReadContext,
    view: Arc<View>,
    caller: &'a Caller,
    grant: Option<Grant>,
    /// Shared with every caller who sees the same documents.
    derived: Option<Arc<Derived>>,
    /// Where to report a file that has changed unnoticed.
    queue: Option<&'a SyncQueue>,
}

/// A document that the caller may read, in the versions that the caller may read.
pub(crate) struct Opened {
    pub document: Arc<Document>,
    /// As it was asked for, with today's names.
    pub uri: Uri,
    first_version: u32,
    is_for_outsider: bool,
    store: Arc<Store>,
}

impl<'a> Shelf<'a> {
    pub(crate) fn new(
        context: &'a ReadContext,
        view: Arc<View>,
        caller: &'a Caller,
        queue: Option<&'a SyncQueue>,
    ) -> Self {
        let view = match queue.filter(|_| has_publications_due(context, &view)) {
            Some(queue) => {
                queue.ask(Cause::Retry, []);
                queue.view()
            }
            None => view,
        };
        let grant = caller.grant(&view.catalog, &view.rules);
        let derived = grant.as_ref().map(|grant| view.derived(grant));
        Self { context, grant, derived, view, caller, queue }
    }

    pub(super) fn grant(&self) -> Option<&Grant> {
        self.grant.as_ref()
    }

    /// The caller's grant, if it opens a document.
    fn grant_for(&self, document: &Document) -> Option<&Grant> {
        self.grant.as_ref().filter(|grant| grant.opens(document) && self.view.is_checked(document))
    }

    /// Whether the caller finds a document in searches and lists.
    pub(crate) fn shows(&self, document: &Document) -> bool {
        document.is_live() && self.grant_for(document).is_some()
    }

    fn tenant(&self) -> Option<&Tenant> {
        self.view.catalog.tenants.get(self.grant.as_ref()?.tenant.0 as usize)
    }

    fn is_outsider(&self) -> bool {
        self.grant.as_ref().is_some_and(|grant| grant.is_outsider)
    }

    /// Of a document's text as the caller gets it, in bytes.
    pub(crate) fn size_of(&self, document: &Document) -> u64 {
        let withheld = if self.is_outsider() { document.facts.comment_bytes } else { 0 };
        document.size.saturating_sub(withheld.into())
    }

    /// Where a person finds a document on the tenant's site.
    pub(crate) fn url(&self, document: &Document, section: Option<&str>) -> Option<String> {
        let site = self.rules()?.site.as_ref().filter(|_| document.is_live())?;
        Some(site.url(document.local_path(), section))
    }

    /// What can be found in the caller's tenant.
    pub(crate) fn description(&self) -> Option<&str> {
        self.rules()?.description.as_deref()
    }

    pub(crate) fn is_staff(&self) -> bool {
        self.grant.as_ref().is_some_and(|grant| grant.role.is_staff())
    }

    pub(crate) fn tenant_name(&self) -> Option<&str> {
        self.tenant().map(|tenant| tenant.name.as_str())
    }

    /// Whether URIs with this tenant's name are the caller's.
    pub(crate) fn answers_to(&self, tenant: &str) -> bool {
        self.tenant().is_some_and(|own| own.answers_to(tenant))
    }

    pub(crate) fn uri(&self, document: &Document) -> Uri {
        Uri::new(self.tenant_name().unwrap_or_default(), &document.id)
    }

    /// Why documents may be missing just now.
    pub(crate) fn notice(&self) -> Option<&'static str> {
        const CONVERTING: &str = "Indexing is not finished: some files are being converted, and \
            their documents are missing. Ask again in a minute.";
        let is_awaited = || self.view.converting.iter().any(|file| self.would_show(file));
        self.view.notice.or_else(|| is_awaited().then_some(CONVERTING))
    }

    /// Whether the caller may know of a file that has not been taken in.
    fn would_show(&self, file: &str) -> bool {
        let View { catalog, rules, .. } = &*self.view;
        let policy = Policy { rules, tenants: &catalog.tenants, now: Timestamp::now() };
        self.grant.as_ref().zip(policy.audience_at(file)).is_some_and(
            |(grant, (tenant, audience))| grant.tenant == tenant && grant.is_in(&audience),
        )
    }

    /// `None` while the rules may not be those that are meant: broken, mistyped, or behind git.
    pub(super) fn attachments(&self) -> Option<folder::Attachments> {
        let View { rules, findings, notice, .. } = &*self.view;
        let is_settled = notice.is_none()
            && findings.iter().all(|problem| problem.path != config::FILE_NAME)
            && access::wait_for_rules(&self.context.root, rules).is_none();
        is_settled.then(|| folder::Attachments::new(&self.context.root))
    }

    /// Whether the rules leave the caller a file that is no document, and no scan has skipped its
    /// folder.
    pub(super) fn may_attach(&self, file: &str) -> bool {
        self.would_show(file)
            && self.view.rules.exclude.find(file, false).is_none()
            && !self.view.findings.iter().any(|problem| path::is_within(file, &problem.path))
    }

    /// Fails for a caller whom the rules no longer admit.
    pub(crate) fn require_grant(&self) -> Result<()> {
        match self.grant.is_some() || self.notice().is_some() {
            true => Ok(()),
            false => Err(Error::Caller(
                "This connection no longer has access to any documents. Ask the server's operator."
                    .to_owned(),
            )),
        }
    }

    pub(crate) fn rules(&self) -> Option<&TenantRules> {
        self.view.rules.tenants.get(self.tenant_name()?)
    }

    pub(crate) fn scope(&self) -> Option<&Scope> {
        let build =
            || Scope::new(&self.view.snapshot, &self.view.catalog, |document| self.shows(document));
        Some(self.derived.as_ref()?.scope.get_or_init(build))
    }

    /// In the order of their IDs.
    pub(crate) fn documents(&self) -> &[Arc<Document>] {
        let shown = || {
            let all = self.view.catalog.documents_by_id();
            all.filter(|document| self.shows(document)).cloned().collect()
        };
        self.derived.as_ref().map_or(&[], |derived| derived.by_id.get_or_init(shown))
    }

    /// For a caller who may know of every file in their tenant's folder.
    pub(crate) fn staff_view(&self) -> Option<&View> {
        let sees_all = match self.grant.as_ref()?.role {
            Role::Owner => true,
            Role::Staff => self.rules()?.groups.is_empty(),
            Role::ReadOnly => false,
        };
        sees_all.then_some(&self.view)
    }

    /// For the documents of [`Self::scope`]. They are as stored, comments and all, and so not for
    /// showing.
    pub(crate) fn texts(&self) -> impl Fn(&Document) -> Result<String> + Sync + use<'a> {
        let store = self.view.store.clone();
        move |document| {
            store.as_ref().expect("a view with documents has one").current_text(document)
        }
    }

    pub(crate) fn readiness(&self) -> Readiness {
        self.context.embedding.readiness()
    }

    pub(crate) fn last_opened(&self) -> &LastOpened {
        &self.context.last_opened[usize::from(self.is_outsider())]
    }

    /// Compares documents with their files. If one differs, moves on to a view that has it right,
    /// and says so.
    pub(crate) fn catch_up<'d>(&mut self, documents: impl Iterator<Item = &'d Document>) -> bool {
        let Some(queue) = self.queue else { return false };
        let differs = |document: &&Document| {
            document.is_live()
                && folder::digest_at(&self.context.root, &document.path)
                    != document.stamp.map(|stamp| stamp.digest)
        };
        let paths: Vec<_> =
            documents.filter(differs).map(|document| document.path.to_string()).collect();
        if paths.is_empty() {
            return false;
        }
        queue.ask(Cause::Retry, paths);
        *self = Self::new(self.context, queue.view(), self.caller, self.queue);
        true
    }

    /// The URI that a doc_id or a path stands for. Anything else is left as it is, to be refused.
    pub fn uri_for(&self, reference: &str) -> String {
        let reference = reference.trim();
        if reference.starts_with(Uri::SCHEME) {
            return reference.to_owned();
        }
        let by_id = Uri::new(self.tenant_name().unwrap_or_default(), reference).to_string();
        if self.find(&by_id).is_ok() {
            return by_id;
        }
        let tidy = path::tidy(reference);
        let mut shown = self.view.catalog.documents().filter(|document| self.shows(document));
        let exact = shown.find(|document| [reference, &tidy].contains(&document.local_path()));
        let caseless = path::caseless(&tidy);
        let found = exact.or_else(|| {
            self.documents()
                .iter()
                .find(|document| path::caseless(document.local_path()) == caseless)
        });
        found.map_or_else(|| reference.to_owned(), |document| self.uri(document).to_string())
    }

    /// The document behind a URI, once its file has been checked.
    pub(crate) fn open(&mut self, uri: &str) -> Result<Opened> {
        let opened = self.find(uri)?;
        if self.catch_up([&*opened.document].into_iter()) { self.find(uri) } else { Ok(opened) }
    }

    pub(crate) fn key_of(&self, uri: &str) -> Option<DocumentKey> {
        self.find(uri).ok().map(|opened| opened.document.key)
    }

    /// Checks the form, the tenant, existence and access, and refuses all alike.
    fn find(&self, text: &str) -> Result<Opened> {
        let refusal = || Error::NotFound(text.to_owned());
        let uri = Uri::parse(text).ok_or_else(refusal)?;
        let tenant = self.tenant().filter(|own| own.answers_to(&uri.tenant)).ok_or_else(refusal)?;
        let store = self.view.store.as_ref().ok_or_else(refusal)?;
        let open = |key: DocumentKey| {
            let document = self.view.catalog.get(key)?;
            let grant = self.grant_for(document)?;
            Some(Opened {
                document: document.clone(),
                uri: Uri {
                    pin: uri.pin.clone(),
                    section: uri.section.clone(),
                    ..self.uri(document)
                },
                first_version: grant.first_version(document),
                is_for_outsider: grant.is_outsider,
                store: store.clone(),
            })
        };
        let named = store.holder_of(tenant.key, &uri.id)?.and_then(open).filter(|named| {
            self.grant.as_ref().is_some_and(|grant| grant.may_use_id(&named.document, &uri.id))
        });
        // Another index of the folder may have given the pinned text another ID.
        if let Some(pin) = &uri.pin
            && let Some(hashes) = pin.hash_range()
            && named.as_ref().map_or(Ok(None), |named| named.pinned(pin))?.is_none()
        {
            let mut others: Vec<_> =
                store.documents_with(hashes)?.into_iter().filter_map(open).collect();
            others.sort_by_key(|other| (!other.document.is_live(), other.document.key));
            for other in others {
                if other.pinned(pin)?.is_some() {
                    return Ok(other);
                }
            }
        }
        named.ok_or_else(refusal)
    }
}

/// Whether a document waits for something that has ended with no event to tell of it.
fn has_publications_due(context: &ReadContext, view: &View) -> bool {
    match view.catalog.waiting().next().filter(|_| view.notice.is_none()) {
        Some((Wait::Git, _)) => !access::is_git_at_work(&context.root),
        Some((Wait::Date(date), _)) => date <= Timestamp::now(),
        _ => false,
    }
}

impl Opened {
    /// Newest first, with those that are [`Self::is_unlisted`].
    pub(super) fn all_versions(&self) -> Result<Vec<Version>> {
        let readable = self.first_version..self.document.version;
        let earlier = self.store.versions(self.document.key)?.into_iter();
        let last = self.document.is_live().then(|| self.document.current());
        // The store may be ahead of the view, so a live document's last version is the view's.
        let is_stored_last =
            |version: &Version| last.is_none() && version.number == self.document.version;
        let earlier: Vec<_> = earlier
            .filter(|version| readable.contains(&version.number) || is_stored_last(version))
            .collect();
        Ok(last.into_iter().chain(earlier).collect())
    }

    /// Whether the caller may open one of `all` only by its hash, as someone who has seen it.
    pub(super) fn is_unlisted(&self, all: &[Version], place: usize) -> bool {
        let Some(next) = place.checked_sub(1).map(|newer| &all[newer]) else { return false };
        // If the next version has been erased, nobody knows how long this one stood.
        let has_stood = next.number == all[place].number + 1
            && next.changed_at.duration_since(all[place].changed_at) >= SHORT_LIVED;
        self.is_for_outsider && !has_stood
    }

    /// Those that can be listed and compared, newest first.
    pub fn versions(&self) -> Result<Vec<Version>> {
        let all = self.all_versions()?;
        let listed = (0..all.len()).filter(|&place| !self.is_unlisted(&all, place));
        Ok(listed.map(|place| all[place].clone()).collect())
    }

    /// The version that a pin names.
    pub fn pinned(&self, pin: &Pin) -> Result<Option<Version>> {
        // Most citations are of the current version, and a history may be long.
        if self.document.is_live() && *pin == Pin::new(self.document.version, &self.document.hash) {
            return Ok(Some(self.document.current()));
        }
        let versions =
            if pin.short_hash.is_some() { self.all_versions()? } else { self.versions()? };
        Ok(pin.choose(&versions).cloned())
    }

    /// `None` if the version was erased a moment ago.
    pub fn text(&self, version: &Version) -> Result<Option<String>> {
        let for_caller = |text: String| match self.is_for_outsider {
            true => Markdown::without_comments(&text).into_owned(),
            false => text,
        };
        Ok(self.store.text(&version.hash)?.map(for_caller))
    }
}
