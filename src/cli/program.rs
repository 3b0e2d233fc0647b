//! Where a host will still find this program tomorrow.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::failure::Failure;
use crate::Error;
use crate::index_dir::{create_private_directory, data_home, resolve};

/// This program's own path or, if that may vanish, the path of a copy that this makes.
pub fn lasting_path() -> Result<PathBuf, Failure> {
    let own = env::current_exe()?;
    if !is_in_cached_environment(&resolve(&own)) {
        return Ok(own);
    }
    let copy = data_home()?.join("bin").join(format!("pressmark{}", env::consts::EXE_SUFFIX));
    install(&own, &copy).map_err(|error| Error::storage(&copy, error))?;
    tracing::info!(
        "This program runs from a cache that may be emptied, so the host gets a copy, {}. To \
         upgrade that, run `setup` with the newer version.",
        copy.display()
    );
    Ok(copy)
}

/// `uvx` and `pipx run` make a Python environment inside a directory that is tagged as a cache.
/// The environments that they install to last have no such tag above them.
fn is_in_cached_environment(program: &Path) -> bool {
    let mut around = program.ancestors();
    around.any(|folder| folder.join("pyvenv.cfg").exists())
        && around.any(|folder| folder.join("CACHEDIR.TAG").exists())
}

/// Servers may be running from an earlier copy, so that is replaced and never written to.
fn install(program: &Path, copy: &Path) -> io::Result<()> {
    if fs::read(copy).ok() == Some(fs::read(program)?) {
        return Ok(());
    }
    copy.parent().map_or(Ok(()), create_private_directory)?;
    let draft = copy.with_extension(std::process::id().to_string());
    let replace = |_| {
        // Windows lets a running program be renamed, but not replaced.
        if cfg!(windows) && copy.exists() {
            fs::rename(copy, copy.with_extension("old"))?;
        }
        fs::rename(&draft, copy)
    };
    fs::copy(program, &draft).and_then(replace).inspect_err(|_| drop(fs::remove_file(&draft)))
}
