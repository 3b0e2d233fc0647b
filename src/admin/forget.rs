//! Erasing text for good.

use crate::api::Library;
use crate::index_dir::IndexDir;
use crate::model::{Catalog, Document, Facts, Presence, TextHash, Uri};
use crate::store::VectorStore;
use crate::sync::Indexer;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Forgotten {
    pub versions: usize,
    /// Pinned URIs of other versions that have the very same text, which therefore stays.
    pub same_text_at: Vec<String>,
}

impl Library {
    /// Erases one earlier version, or every version of a deleted document, from every file of the
    /// index.
    pub(crate) fn forget(&mut self, text: &str) -> Result<Forgotten> {
        let Indexer { index_dir, store, cache, search, .. } = &mut self.indexer;
        let _writing = index_dir.lock_for_writing()?;
        cache.refresh(store)?;
        let catalog = cache.catalog.clone();
        let refusal = || Error::NotFound(text.to_owned());
        let uri = Uri::parse(text).ok_or_else(|| {
            Error::invalid(format!(
                "{text:?} is not a policy:// URI. `pressmark history` gives that of each version"
            ))
        })?;
        if uri.section.is_some() {
            return Err(Error::invalid(
                "a section cannot be erased alone. Give the URI of its version",
            ));
        }
        let tenant = catalog
            .tenant_named(&uri.tenant)
            .or_else(|| catalog.tenants.iter().rfind(|tenant| tenant.answers_to(&uri.tenant)));
        let key = store.holder_of(tenant.ok_or_else(refusal)?.key, &uri.id)?;
        let document = key.and_then(|key| catalog.get(key)).ok_or_else(refusal)?;
        let all = store.versions(document.key)?;
        let doomed = uri
            .pin
            .map_or(Some(all.clone()), |pin| pin.choose(&all).map(|version| vec![version.clone()]));
        let Some(doomed) = doomed.filter(|doomed| !doomed.is_empty()) else {
            // An earlier attempt may have been stopped between deleting the rows and rewriting the
            // files.
            store.scrub()?;
            scrub_vectors(index_dir, &catalog)?;
            return Err(refusal());
        };
        let takes_last = doomed.iter().any(|version| version.number == document.version);
        if takes_last && document.has_file() {
            return Err(Error::invalid(format!(
                "that is the current text of {}. Edit or delete the file first, then forget the \
                 version",
                document.path
            )));
        }

        // Earlier texts linger in the search index's files, so it is built anew.
        search.erase()?;
        let transaction = store.begin()?;
        transaction.erase_versions(document.key, &doomed)?;
        if takes_last {
            transaction
                .put_documents(&[without_last_text(document, doomed.len() == all.len()).into()])?;
        }
        transaction.commit()?;
        store.scrub()?;
        cache.refresh(store)?;
        scrub_vectors(index_dir, &cache.catalog)?;
        let mut same_text_at = Vec::new();
        for version in &doomed {
            for (key, pin) in store.pins_of(&version.hash)? {
                let uri = |other: &Document| {
                    Some(Uri::new(
                        &catalog.tenants.iter().find(|tenant| tenant.key == other.tenant)?.name,
                        &other.id,
                    ))
                };
                same_text_at.extend(
                    catalog
                        .get(key)
                        .and_then(|other| uri(other))
                        .map(|uri| uri.with_pin(pin).to_string()),
                );
            }
        }
        self.indexer.update_search(&|_, _, _| {})?;
        Ok(Forgotten { versions: doomed.len(), same_text_at })
    }
}

/// Text can be guessed from its vectors. A file that is too damaged to be searched for them goes whole.
fn scrub_vectors(index_dir: &IndexDir, catalog: &Catalog) -> Result<()> {
    VectorStore::files(index_dir).into_iter().try_for_each(|file| {
        match VectorStore::connect(file.clone()).and_then(|vectors| vectors.scrub(catalog)) {
            Err(Error::DamagedStore { .. }) => VectorStore::discard(&file),
            outcome => outcome,
        }
    })
}

/// A deleted document's row, without all that came from its last text.
fn without_last_text(document: &Document, is_all: bool) -> Document {
    let mut bare = Document {
        hash: TextHash([0; 16]),
        size: 0,
        file_id: None,
        facts: Facts::default(),
        former_paths: Box::default(),
        public_since: None,
        ..document.clone()
    };
    if is_all {
        (bare.presence, bare.path, bare.local_start) = (Presence::Forgotten, "".into(), 0);
    }
    bare
}
