//! Reading single vectors for searches, on any number of threads at once.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::VectorStore;
use crate::Result;
use crate::model::StoredPassage;

pub struct VectorReader {
    path: PathBuf,
    /// One is opened whenever all are busy.
    idle: Mutex<Vec<VectorStore>>,
}

impl VectorReader {
    pub fn new(path: PathBuf) -> Self {
        Self { path, idle: Mutex::default() }
    }

    /// Gives each passage's vector with its place among `passages`, if it is still stored.
    pub fn read<'a>(
        &self,
        passages: impl Iterator<Item = &'a StoredPassage>,
        hear: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        let idle = self.idle.lock().pop();
        let store = idle.map_or_else(|| VectorStore::connect(self.path.clone()), Ok)?;
        // The file may have been replaced, and then the next connection finds the new one.
        if store.vectors_of(passages, hear)? {
            self.idle.lock().push(store);
        }
        Ok(())
    }

    /// Lets go of the file, which on Windows cannot be removed otherwise.
    pub fn close(&self) {
        self.idle.lock().clear();
    }
}
