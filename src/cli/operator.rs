//! The commands that cover every tenant: `index`, `status`, `forget` and `backup`.

use std::path::Path;

use super::failure::Failure;
use super::output::{print, report_in_colour, with_progress};
use crate::admin::Forgotten;
use crate::api::{Library, Options};
use crate::text::count;

/// Checking links parses every document a second time, which would slow a large indexing down.
const MAX_BYTES_TO_CHECK: u64 = 5_000_000;

pub fn index(options: &Options, from_git: bool) -> Result<(), Failure> {
    let mut library = Library::open(options)?;
    library.verify()?;
    if from_git {
        let dates = with_progress(|progress| library.import_git_history(progress))?;
        let since = dates.first().map_or_else(String::new, |first| format!(", back to {first}"));
        print(&format!(
            "Imported commits: {}{since}. Earlier versions are staff-only.\n\
             History starts where the clone does, or where the folder got its present path.\n",
            dates.len()
        ))?;
    }
    with_progress(|progress| library.update(progress))?;
    with_progress(|progress| library.embed(progress))?;
    let mut status = library.status();
    print(&format!("Up to date: {}.\n", status.summary()))?;
    status.left_out().iter().try_for_each(|files| print(&format!("Left out: {files}.\n")))?;
    status.semantic.iter().try_for_each(|model| print(&format!("By meaning, with {model}.\n")))?;
    if status.bytes > MAX_BYTES_TO_CHECK {
        let found = if status.problems.is_empty() { "" } else { "There are problems. " };
        return Ok(print(&format!(
            "{found}The links were not checked. `pressmark status` does that, and lists every \
             problem.\n"
        ))?);
    }
    library.add_broken_links(&mut status)?;
    if !status.problems.is_empty() {
        print(&format!(
            "Problems: {}. `pressmark status` names each with its cause.\n",
            status.problems.len()
        ))?;
    }
    Ok(())
}

pub fn status(options: &Options, strict: bool, json: bool) -> Result<(), Failure> {
    let mut library = Library::open(options)?;
    library.verify()?;
    let status = with_progress(|progress| library.examine(progress))?;
    report_in_colour(&status, json, None)?;
    match strict && !status.problems.is_empty() {
        true => Err(Failure::Other("there are problems, and --strict allows none".to_owned())),
        false => Ok(()),
    }
}

pub fn forget(options: &Options, uri: &str) -> Result<(), Failure> {
    let mut library = Library::open(options)?;
    with_progress(|progress| library.update(progress))?;
    let Forgotten { versions, same_text_at } =
        library.forget(uri).map_err(|error| Failure::Other(error.to_string()))?;
    print(&format!("Erased {}.\n", count(versions, "version")))?;
    Ok(same_text_at
        .iter()
        .try_for_each(|uri| print(&format!("The same text is still kept as {uri}\n")))?)
}

pub fn backup(options: &Options, file: &Path) -> Result<(), Failure> {
    options.back_up(file)?;
    let advice =
        "It holds no tokens: after a restore, issue new ones with `pressmark token create`";
    Ok(print(&format!("Backed up to {}. {advice}.\n", file.display()))?)
}
