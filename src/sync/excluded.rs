//! Excluded files. None is stored, but the hash of each is, so that a copy stays hidden.

use rayon::prelude::*;

use super::batch::Batch;
use super::reader::Reader;
use crate::Result;
use crate::folder::Listed;
use crate::model::TextHash;

/// Records those that are new or changed, and returns their hashes.
pub fn record(batch: &Batch, reader: &Reader, files: &[Listed]) -> Result<Vec<TextHash>> {
    let mut unknown = Vec::new();
    for file in files {
        if !batch.store.knows_excluded_file(file.digest)? {
            unknown.push(file.path.as_str());
        }
    }
    let read = |path| reader.hash(path).ok().map(|(hash, stamp)| (path, hash, stamp));
    let mut hashes = Vec::new();
    for (path, hash, stamp) in unknown.into_par_iter().filter_map(read).collect::<Vec<_>>() {
        batch.transaction.put_hidden_text(&hash, &batch.policy().exclusions(path))?;
        if !stamp.racy {
            batch.transaction.put_excluded_file(stamp.digest)?;
        }
        hashes.push(hash);
    }
    Ok(hashes)
}
