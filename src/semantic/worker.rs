//! Which model is in use, and the thread on which a server embeds.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::Semantic;
use super::embedder::Embedder;
use super::readiness::Readiness;
use crate::Result;
use crate::config::{FILE_NAME, Rules};
use crate::index_dir::IndexDir;
use crate::model::Problem;
use crate::model::Progress;
use crate::search::Corpus;
use crate::semantic::model::ModelSource;
use crate::store::Store;

/// A search waits so long for a model and vectors that are on the disk, and never for a download.
const LOADING_GRACE: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_secs(60);

pub struct EmbeddingWorker {
    asked: Option<Semantic>,
    root: PathBuf,
    index_dir: IndexDir,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    source: Option<ModelSource>,
    readiness: Readiness,
    corpus: Option<Corpus>,
    /// Counts the changes to `source` and `corpus`.
    generation: u64,
    has_thread: bool,
    is_closed: bool,
}

impl EmbeddingWorker {
    pub fn new(asked: Option<Semantic>, root: PathBuf, index_dir: IndexDir) -> Self {
        Self { asked, root, index_dir, state: Mutex::default(), changed: Condvar::new() }
    }

    /// The model to use under some rules. `None` if search by meaning is off.
    pub fn source(&self, rules: &Rules) -> Option<ModelSource> {
        let written = rules.semantic.as_ref();
        let is_on = self.asked.is_some() || written.is_some_and(|written| written.enabled);
        let in_rules = || Some(ModelSource::named(written?.model.as_deref()?, &self.root));
        is_on.then(|| {
            self.asked.as_ref().and_then(Semantic::source).or_else(in_rules).unwrap_or_default()
        })
    }

    /// Tries the model, unless that would download it.
    pub fn model_problem(&self, rules: &Rules) -> Option<Problem> {
        let source = self.source(rules).filter(|source| !source.needs_download())?;
        let is_typed = self.asked.is_some() && rules.semantic.is_none();
        Some(Problem::new(
            if is_typed { "--semantic" } else { FILE_NAME },
            source.load(&|_, _| {}).err()?.to_string(),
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
        let Some(source) = self.source(rules) else { return Ok(()) };
        self.state.lock().readiness = Readiness::Failed;
        let embedder = self.open(&source, progress)?;
        embedder.recall(corpus)?;
        self.state.lock().readiness = Readiness::Ready(embedder.embeddings.clone());
        embedder.catch_up(corpus, &|| false, progress)
    }

    /// Has a corpus embedded in the background. Without one, the model is loaded meanwhile.
    pub fn follow(self: &Arc<Self>, rules: &Rules, corpus: Option<Corpus>) {
        let source = self.source(rules);
        let mut state = self.state.lock();
        if source != state.source {
            state.readiness = source.as_ref().map_or(Readiness::Off, |source| {
                let grace = if source.needs_download() { Duration::ZERO } else { LOADING_GRACE };
                Readiness::Loading(Instant::now() + grace)
            });
        }
        state.corpus = corpus.filter(|_| source.is_some());
        state.source = source;
        state.generation += 1;
        if state.source.is_some() && !std::mem::replace(&mut state.has_thread, true) {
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

    fn open(&self, source: &ModelSource, progress: Progress) -> Result<Embedder> {
        Embedder::open(source, &self.index_dir, Store::reader_in(&self.index_dir)?, progress)
    }

    fn run(&self) {
        let mut embedder = None;
        let mut failure = None;
        loop {
            let state = self.state.lock();
            if state.is_closed {
                return;
            }
            let (source, corpus, generation) =
                (state.source.clone(), state.corpus.clone(), state.generation);
            drop(state);
            embedder.take_if(|embedder: &mut Embedder| Some(&embedder.source) != source.as_ref());
            let outcome = source.as_ref().map_or(Ok(()), |source| {
                self.attend(&mut embedder, source, corpus.as_ref(), generation)
            });
            drop(corpus);
            mimalloc::collect(true);
            let Err(error) = outcome else {
                failure = None;
                self.changed
                    .wait_while(&mut self.state.lock(), |state| state.generation == generation);
                continue;
            };
            let message = format!("{error}. What is not embedded is matched by words alone");
            if failure.as_ref() != Some(&message) {
                tracing::warn!("{}", failure.insert(message));
            }
            // What is in memory stays in use. Only a model that failed to load is too costly to try
            // again at each save.
            let embeddings = embedder.as_ref().map(|embedder| embedder.embeddings.clone());
            self.report(source.as_ref(), embeddings.map_or(Readiness::Failed, Readiness::Ready));
            let is_same = |state: &mut State| match embedder {
                Some(_) => state.generation == generation,
                None => state.source == source && !state.is_closed,
            };
            self.changed.wait_while_for(&mut self.state.lock(), is_same, RETRY_INTERVAL);
        }
    }

    fn attend(
        &self,
        embedder: &mut Option<Embedder>,
        source: &ModelSource,
        corpus: Option<&Corpus>,
        generation: u64,
    ) -> Result<()> {
        let embedder = match embedder {
            Some(embedder) => embedder,
            None => embedder.insert(self.open(source, &|_, _, _| {})?),
        };
        let Some(corpus) = corpus else { return Ok(()) };
        embedder.recall(corpus)?;
        self.report(Some(source), Readiness::Ready(embedder.embeddings.clone()));
        embedder.catch_up(corpus, &|| self.state.lock().generation != generation, &|_, _, _| {})
    }

    /// Unless another model has been chosen meanwhile.
    fn report(&self, source: Option<&ModelSource>, readiness: Readiness) {
        let mut state = self.state.lock();
        if state.source.as_ref() == source && !state.is_closed {
            state.readiness = readiness;
            self.changed.notify_all();
        }
    }
}
