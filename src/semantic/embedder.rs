//! Bringing one model's vectors in line with the documents.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::chunking::{self, Chunk};
use super::options::ModelChoice;
use super::scoring::{Embeddings, is_among};
use crate::index_dir::IndexDir;
use crate::model::{Document, TextHash};
use crate::model::{Progress, Stage};
use crate::search::{Corpus, Edition, EditionPath, Scope};
use crate::semantic::model::Vector;
use crate::store::{Finished, Store, VectorReader, VectorStore};
use crate::{Error, Result};

/// Passages between two commits, and so between two looks at whether there is newer work.
const BATCH: usize = 64;
/// Documents are taken together until they have this many bytes.
const GROUP_BYTES: u64 = 100_000;

/// Loading a model is too costly to try again at each save.
pub const RETRY_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Embedder {
    pub choice: ModelChoice,
    pub embeddings: Arc<Embeddings>,
    index_dir: IndexDir,
    store: Store,
    /// Its own, so that a search never queues behind a batch.
    pool: ThreadPool,
    /// When and why the cross-encoder last failed to load.
    reranker_failure: Option<(Instant, String)>,
}

impl Embedder {
    pub fn open(
        choice: &ModelChoice,
        index_dir: &IndexDir,
        store: Store,
        progress: Progress,
    ) -> Result<Self> {
        let source = &choice.encoder;
        let model = source.load(&|done, total| progress(Stage::Downloading, done, total))?;
        VectorStore::discard_revisions(index_dir, &model.digest, &source.to_string());
        let vectors = VectorReader::new(VectorStore::path(index_dir, &model.digest));
        let pool = rayon::ThreadPoolBuilder::new().start_handler(|_| give_way()).build();
        Ok(Self {
            choice: choice.clone(),
            reranker_failure: None,
            embeddings: Arc::new(Embeddings::new(model, vectors, choice.reranker.is_some())),
            index_dir: index_dir.clone(),
            store,
            pool: pool.map_err(|error| Error::Model(format!("cannot start to embed: {error}")))?,
        })
    }

    /// If one is asked for and is not loaded yet. Search goes on without it.
    pub fn load_reranker(&mut self, progress: Progress) -> Result<()> {
        let Some(source) =
            self.choice.reranker.as_ref().filter(|_| self.embeddings.reranker.get().is_none())
        else {
            return Ok(());
        };
        if self.reranker_failure.as_ref().is_none_or(|(at, _)| at.elapsed() >= RETRY_INTERVAL) {
            let loaded =
                source.load_reranker(&|done, total| progress(Stage::Downloading, done, total));
            let loaded = loaded.map(|reranker| self.embeddings.reranker.get_or_init(|| reranker));
            self.reranker_failure = loaded.err().map(|error| (Instant::now(), error.to_string()));
        }
        self.reranker_failure.as_ref().map_or(Ok(()), |(_, cause)| Err(Error::Model(cause.clone())))
    }

    /// Takes in what is stored for a corpus's documents, and embeds nothing.
    pub fn recall(&self, corpus: &Corpus) -> Result<()> {
        self.embeddings.keep_current(&corpus.catalog);
        match &self.pending(corpus)[..] {
            // Even opening the file would be a write, and an idle server makes none.
            [] => Ok(()),
            pending => self.with_vectors(|vectors| self.load(vectors, pending)),
        }
    }

    /// Embeds what is left: current pages before older editions and copies, and among those the
    /// latest changes first and large documents last. Stops after a batch if `is_outdated`.
    pub fn catch_up(
        &self,
        corpus: &Corpus,
        is_outdated: &dyn Fn() -> bool,
        progress: Progress,
    ) -> Result<()> {
        let mut pending = self.pending(corpus);
        if pending.is_empty() {
            return Ok(());
        }
        let keys: HashSet<_> = pending.iter().map(|document| document.key).collect();
        let scope = Scope::new(&corpus.snapshot, &corpus.catalog, |own| keys.contains(&own.key));
        let numbers: HashMap<_, _> = scope.keys().zip(0..).collect();
        // One that is not indexed yet is in the next corpus.
        pending.retain(|document| numbers.contains_key(&document.key));
        pending.sort_by_cached_key(|document| {
            let edition = match scope.is_edition(numbers[&document.key]) {
                true => EditionPath::of(document.local_path()).edition,
                false => Edition::default(),
            };
            let is_large = document.size > GROUP_BYTES;
            (Reverse(edition), is_large, Reverse(document.changed_at), document.key)
        });
        self.with_vectors(|vectors| {
            let mut rest = &pending[..];
            while !rest.is_empty() {
                let group;
                (group, rest) = rest.split_at(group_length(rest));
                let passages = |document: &Document| self.passages(&scope, numbers[&document.key]);
                if !self.embed(vectors, group, &passages, is_outdated)? {
                    return Ok(());
                }
                progress(Stage::Embedding, pending.len() - rest.len(), pending.len());
                if is_outdated() {
                    return Ok(());
                }
            }
            vectors.tidy(&corpus.catalog, self.embeddings.passages())
        })
    }

    fn pending<'a>(&self, corpus: &'a Corpus) -> Vec<&'a Document> {
        let is_pending = |document: &&Document| {
            document.is_live() && !self.embeddings.has(&corpus.catalog, document.key)
        };
        corpus.catalog.documents().map(AsRef::as_ref).filter(is_pending).collect()
    }

    fn load(&self, vectors: &VectorStore, documents: &[&Document]) -> Result<()> {
        let wanted = documents.iter().map(|document| (document.key, document.fingerprint().get()));
        vectors.load(wanted, |embedded, vectors| self.embeddings.put(embedded, vectors))
    }

    /// None in a language that the model does not know: its guesses would spoil the ranking.
    fn passages(&self, scope: &Scope, doc: u32) -> Result<Vec<Chunk>> {
        let cut = chunking::chunk(scope, doc, &|document| self.store.current_text(document))?;
        let known = self.embeddings.model.languages();
        let is_known = |code| is_among(code, known);
        Ok(if cut.language.is_none_or(is_known) { cut.passages } else { Vec::new() })
    }

    /// False if it stopped early. The batches that were done are kept.
    fn embed(
        &self,
        vectors: &VectorStore,
        documents: &[&Document],
        passages_of: &dyn Fn(&Document) -> Result<Vec<Chunk>>,
        is_outdated: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let (mut finished, mut texts) = (Vec::new(), Vec::new());
        for document in documents {
            let mut passages = Vec::new();
            for Chunk { span, text } in passages_of(document)? {
                let hash = TextHash::of(&text);
                passages.push((span, hash));
                texts.push((hash, text));
            }
            let fingerprint = document.fingerprint().get();
            finished.push(Finished { document: document.key, fingerprint, passages });
        }
        let mut seen = HashSet::default();
        texts.retain(|(hash, _)| seen.insert(*hash));
        let is_kept = || {
            documents.iter().all(|document| self.store.has_text(&document.hash).unwrap_or(false))
        };
        let mut all = Vec::new();
        for batch in texts.chunks(BATCH) {
            // Another process on this index finds this batch done when its turn comes.
            let _turn = self.index_dir.lock_for_embedding()?;
            let mut missing = Vec::new();
            for (hash, text) in batch {
                match vectors.vector(hash)? {
                    Some(vector) => all.push((hash, Vector(vector))),
                    None => missing.push((hash, text)),
                }
            }
            if missing.is_empty() {
                continue;
            }
            let model = &self.embeddings.model;
            let embed = |&(hash, text): &(_, &String)| (hash, model.embed_passage(text));
            let made: Vec<_> =
                self.pool.install(|| missing.par_iter().with_max_len(1).map(embed).collect());
            vectors.put(as_stored(&made), &[], is_kept)?;
            all.extend(made);
            if all.len() < texts.len() && is_outdated() {
                return Ok(false);
            }
        }
        // With all its vectors again, since another process may have dropped them as unused.
        vectors.put(as_stored(&all), &finished, is_kept)?;
        self.load(vectors, documents).map(|()| true)
    }

    /// A damaged file is made anew.
    fn with_vectors(&self, work: impl Fn(&VectorStore) -> Result<()>) -> Result<()> {
        let (digest, name) = (&self.embeddings.model.digest, self.choice.encoder.to_string());
        let layout =
            format!("{}/{}", chunking::layout(), self.embeddings.model.languages().join(","));
        let attempt = || work(&VectorStore::open(&self.index_dir, digest, &name, &layout)?);
        match attempt() {
            Err(Error::DamagedStore { path, .. })
                if path == VectorStore::path(&self.index_dir, digest) =>
            {
                self.embeddings.vectors.close();
                VectorStore::discard(&path).and_then(|()| attempt())
            }
            outcome => outcome,
        }
    }
}

fn as_stored<'a>(
    vectors: &'a [(&'a TextHash, Vector)],
) -> impl Iterator<Item = (&'a TextHash, &'a [u8])> {
    vectors.iter().map(|(hash, vector)| (*hash, &vector.0[..]))
}

/// At least one. A large document is a group of its own, so that no other waits for it.
fn group_length(documents: &[&Document]) -> usize {
    let mut bytes = 0;
    let fits = |document: &&&Document| {
        bytes += document.size;
        bytes <= GROUP_BYTES
    };
    documents.iter().take_while(fits).count().max(1)
}

/// Lowers this thread's priority, where a thread has one of its own.
fn give_way() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(10).ok();
}
