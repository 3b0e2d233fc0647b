//! Opening a folder with its index.

use std::path::Path;
use std::sync::Arc;

use super::shelf::ReadContext;
use super::{LiveLibrary, Options, Shelf};
use crate::Result;
use crate::access::{self, Caller, Members};
use crate::config::{Credentials, Rules};
use crate::folder::Scanner;
use crate::model::{Progress, Stage};
use crate::search::Effort;
use crate::semantic::EmbeddingWorker;
use crate::sync::{self, Cause, Indexer, Work};

/// A folder and its index, brought up to date on request. Whoever holds one is the operator.
pub struct Library {
    pub(crate) indexer: Indexer,
    pub(crate) context: ReadContext,
    /// As they were on opening, for admitting callers before the first scan.
    rules: Rules,
}

impl Library {
    /// Checks the folder, its rules and the store. Reads no document.
    pub fn open(options: &Options) -> Result<Self> {
        let (root, index_dir, store) = options.open_store()?;
        let rules = access::starting_rules(&root, &store)?;
        if store.sequence()? == 0 {
            access::refuse_unmatched(&root, &rules, options.follow_links)?;
        }
        access::reconcile(&root, &store, &rules)?;
        let embedding = Arc::new(EmbeddingWorker::new(
            options.semantic.clone(),
            root.clone(),
            index_dir.clone(),
        ));
        let context =
            ReadContext { root: root.clone(), last_opened: Default::default(), embedding };
        let scanner = Scanner::new(root, options.follow_links);
        Ok(Self { indexer: Indexer::new(index_dir, store, scanner)?, context, rules })
    }

    /// The folder's absolute path, with its symbolic links as they were given.
    pub fn folder(&self) -> &Path {
        &self.context.root
    }

    /// Where the index lives.
    pub fn index_directory(&self) -> &Path {
        self.indexer.index_dir.path()
    }

    /// Fails unless the rules give these credentials exactly one tenant.
    pub fn admit(&self, credentials: Credentials) -> Result<Caller> {
        Caller::admitted(&self.rules, credentials)
    }

    pub(crate) fn members(&self) -> Result<Members> {
        let Indexer { index_dir, store, cache, .. } = &self.indexer;
        Members::new(
            self.context.root.clone(),
            index_dir.clone(),
            store.reader()?,
            cache.last_good.clone(),
        )
    }

    /// Reads the whole store, looking for damage.
    pub(crate) fn verify(&self) -> Result<()> {
        self.indexer.store.verify()
    }

    /// Fills a new index from the folder's git history, and returns the date of each commit.
    pub(crate) fn import_git_history(
        &mut self,
        progress: Progress,
    ) -> Result<Vec<jiff::Timestamp>> {
        let Indexer { index_dir, store, cache, scanner, .. } = &mut self.indexer;
        let _writing = index_dir.lock_for_writing()?;
        cache.refresh(store)?;
        sync::import_git_history(store, cache, scanner, &|done, total| {
            progress(Stage::Importing, done, total)
        })
    }

    /// Takes in every change to the folder.
    pub fn update(&mut self, progress: Progress) -> Result<()> {
        self.indexer.sync(&Work::everything(Cause::Start), &drop, progress)?;
        self.indexer.tidy(Effort::Thorough)
    }

    /// If search by meaning is on, embeds what the last [`Self::update`] has left to embed. The
    /// model is downloaded on its first use. If this fails, search goes on by words.
    pub fn embed(&self, progress: Progress) -> Result<()> {
        let view = self.indexer.view(None);
        self.context.embedding.finish(&view.rules, &view.corpus(), progress)
    }

    /// The caller's documents as of the last [`Self::update`].
    pub fn shelf<'a>(&'a self, caller: &'a Caller) -> Shelf<'a> {
        Shelf::new(&self.context, Arc::new(self.indexer.view(None)), caller, None)
    }

    /// Starts to follow the folder, and returns at once.
    pub fn watch(self) -> LiveLibrary {
        self.context.embedding.follow(&self.rules, None);
        LiveLibrary::start(self.indexer, self.context, self.rules)
    }
}
