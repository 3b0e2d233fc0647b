//! The folders that the benchmarks run on.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::support::{Generator, Shape, Workspace};

const GENERATED_SIZES: [usize; 2] = [300, 10_000];
/// Without its `pressmark.toml` a folder is one tenant, which every benchmark can read.
const NOT_COPIED: [&str; 3] = [".git", "node_modules", "pressmark.toml"];

pub enum Corpus<'a> {
    Generated { generator: &'a Generator, documents: usize },
    Shaped { generator: &'a Generator, name: &'static str, shape: Shape },
    Folder(PathBuf),
}

impl<'a> Corpus<'a> {
    pub fn all(generator: &'a Generator) -> impl Iterator<Item = Self> {
        let generated = GENERATED_SIZES.map(|documents| Self::Generated { generator, documents });
        let folder = env::var_os("PRESSMARK_BENCH_FOLDER").map(|path| Self::Folder(path.into()));
        generated.into_iter().chain(folder)
    }

    pub fn shapes(generator: &'a Generator) -> [Self; Shape::ALL.len()] {
        Shape::ALL.map(|(name, shape)| Self::Shaped { generator, name, shape })
    }

    pub fn name(&self) -> String {
        match self {
            Self::Generated { documents, .. } => format!("generated-{documents}"),
            Self::Shaped { name, .. } => (*name).to_owned(),
            Self::Folder(_) => "folder".to_owned(),
        }
    }

    /// A private copy, not yet indexed.
    pub fn copy(&self) -> Workspace {
        let workspace = Workspace::empty();
        match self {
            Self::Generated { generator, documents } => {
                generator.write(&workspace.docs(), 0..*documents)
            }
            Self::Shaped { generator, shape, .. } => shape.write(generator, &workspace.docs()),
            Self::Folder(path) => copy_folder(path, &workspace.docs())
                .unwrap_or_else(|error| panic!("cannot copy {}: {error}", path.display())),
        }
        workspace
    }
}

/// Leaves out symbolic links, through which a benchmark could write to the original.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if NOT_COPIED.iter().any(|&left_out| name == left_out) {
            continue;
        }
        if kind.is_dir() {
            copy_folder(&entry.path(), &to.join(name))?;
        } else if kind.is_file() {
            fs::copy(entry.path(), to.join(name))?;
        }
    }
    Ok(())
}
