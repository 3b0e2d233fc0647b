//! Which model is in use, and the thread on which a server embeds.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::Semantic;
use super::embedder::{Embedder, RETRY_INTERVAL};
use super::options::ModelChoice;
use super::readiness::Readiness;
use crate::Result;
use crate::config::{FILE_NAME, Rules};
use crate::index_dir::IndexDir;
use crate::model::Problem;
use crate::model::Progress;
use crate::search::Corpus;
use crate::store::Store;

/// A search waits so long for a model and vectors that are on the disk, and never for a download.
const LOADING_GRACE: Duration = Duration::from_secs(3);

pub struct EmbeddingWorker {
    asked: Option<Semantic>,
    root: PathBuf,
    index_dir: IndexDir,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    choice: Option<ModelChoice>,
    readiness: Readiness,
    corpus: Option<Corpus>,
    /// Counts the changes to `choice` and `corpus`.
    generation: u64,
    has_thread: bool,
    is_closed: bool,
}

impl EmbeddingWorker {
    pub fn new(asked: Option<Semantic>, root: PathBuf, index_dir: IndexDir) -> Self {
        Self { asked, root, index_dir, state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn choice(&self, rules: &Rules) -> Option<ModelChoice> {
        ModelChoice::of(self.asked.as_ref(), rules, &self.root)
    }

    /// Tries the models, unless that would download one.
    pub fn model_problem(&self, rules: &Rules) -> Option<Problem> {
        let choice = self.choice(rules).filter(|choice| !choice.needs_download())?;
        let encoder = choice.encoder.load(&|_, _| {}).err().map(|error| ("--semantic", error));
        let reranker = || Some(("--rerank", choice.reranker?.load_reranker(&|_, _| {}).err()?));
        let (flag, error) = encoder.or_else(reranker)?;
        Some(Problem::new(
            if rules.semantic.is_none() { flag } else { FILE_NAME },
            error.to_string(),
        ))
    }

    pub fn readiness(&self) -> Readiness {
        let mut state = self.state.lock();
        while let Readiness::Loading(until) = state.readiness
            && !self.changed.wait_until(&mut state, until).timed_out()
        {}
        state.readiness.clone()
    }

    /// Whether [`Self::readiness`] would wait.
    pub fn is_loading(&self) -> bool {
        matches!(self.state.lock().readiness, Readiness::Loading(until) if Instant::now() < until)
    }

    /// Embeds all that a corpus lacks, on this thread.
    pub fn finish(&self, rules: &Rules, corpus: &Corpus, progress: Progress) -> Result<()> {
        let Some(choice) = self.choice(rules) else { return Ok(()) };
        self.state.lock().readiness = Readiness::Failed;
        let mut embedder = self.open(&choice, progress)?;
        let reranker = embedder.load_reranker(progress);
        embedder.recall(corpus)?;
        self.state.lock().readiness = Readiness::Ready(embedder.embeddings.clone());
        embedder.catch_up(corpus, &|| false, progress).and(reranker)
    }

    /// Has a corpus embedded in the background. Without one, the model is loaded meanwhile.
    pub fn follow(self: &Arc<Self>, rules: &Rules, corpus: Option<Corpus>) {
        let choice = self.choice(rules);
        let mut state = self.state.lock();
        if choice != state.choice {
            state.readiness = choice.as_ref().map_or(Readiness::Off, |choice| {
                let grace = if choice.needs_download() { Duration::ZERO } else { LOADING_GRACE };
                Readiness::Loading(Instant::now() + grace)
            });
        }
        state.corpus = corpus.filter(|_| choice.is_some());
        state.choice = choice;
        state.generation += 1;
        if state.choice.is_some() && !std::mem::replace(&mut state.has_thread, true) {
            let embedding = self.clone();
            std::thread::spawn(move || embedding.run());
        }
        self.changed.notify_all();
    }

    pub fn close(&self) {
        let mut state = self.state.lock();
        (state.is_closed, state.readiness) = (true, Readiness::Off);
        state.generation += 1;
        self.changed.notify_all();
    }

    fn open(&self, choice: &ModelChoice, progress: Progress) -> Result<Embedder> {
        Embedder::open(choice, &self.index_dir, Store::reader_in(&self.index_dir)?, progress)
    }

    fn run(&self) {
        let mut embedder = None;
        let mut failure = None;
        loop {
            let state = self.state.lock();
            if state.is_closed {
                return;
            }
            let (choice, corpus, generation) =
                (state.choice.clone(), state.corpus.clone(), state.generation);
            drop(state);
            embedder.take_if(|embedder: &mut Embedder| Some(&embedder.choice) != choice.as_ref());
            let outcome = choice.as_ref().map_or(Ok(()), |choice| {
                self.attend(&mut embedder, choice, corpus.as_ref(), generation)
            });
            drop(corpus);
            mimalloc::collect(true);
            let Err(error) = outcome else {
                failure = None;
                self.changed
                    .wait_while(&mut self.state.lock(), |state| state.generation == generation);
                continue;
            };
            let message = format!("{error}. Search goes on without it");
            if failure.as_ref() != Some(&message) {
                tracing::warn!("{}", failure.insert(message));
            }
            // What is in memory stays in use. Only a model that failed to load is too costly to try
            // again at each save.
            let embeddings = embedder.as_ref().map(|embedder| embedder.embeddings.clone());
            self.report(choice.as_ref(), embeddings.map_or(Readiness::Failed, Readiness::Ready));
            let is_same = |state: &mut State| match embedder {
                Some(_) => state.generation == generation,
                None => state.choice == choice && !state.is_closed,
            };
            self.changed.wait_while_for(&mut self.state.lock(), is_same, RETRY_INTERVAL);
        }
    }

    fn attend(
        &self,
        embedder: &mut Option<Embedder>,
        choice: &ModelChoice,
        corpus: Option<&Corpus>,
        generation: u64,
    ) -> Result<()> {
        let embedder = match embedder {
            Some(embedder) => embedder,
            None => embedder.insert(self.open(choice, &|_, _, _| {})?),
        };
        let reranker = embedder.load_reranker(&|_, _, _| {});
        let Some(corpus) = corpus else { return Ok(()) };
        embedder.recall(corpus)?;
        self.report(Some(choice), Readiness::Ready(embedder.embeddings.clone()));
        embedder
            .catch_up(corpus, &|| self.state.lock().generation != generation, &|_, _, _| {})
            .and(reranker)
    }

    /// Unless another model has been chosen meanwhile.
    fn report(&self, choice: Option<&ModelChoice>, readiness: Readiness) {
        let mut state = self.state.lock();
        if state.choice.as_ref() == choice && !state.is_closed {
            state.readiness = readiness;
            self.changed.notify_all();
        }
    }
}
