//! `pressmark setup`: the configuration on stdout, and what to do with it on stderr.

use std::path::Path;

use clap::ValueEnum;

use super::failure::Failure;
use super::flags::{CallerArgs, FolderArgs};
use super::hosts::{Host, Launch};
use super::output::{print, with_progress};
use super::program;
use crate::api::{Library, Options};
use crate::config::{Credentials, Role};
use crate::model::slug;
use crate::semantic::Semantic;
use crate::semantic::model::ModelSource;
use crate::text::count;

/// For a remote server, and for a folder whose name has no letter or digit.
pub const DEFAULT_NAME: &str = "pressmark";
/// Hosts put it before the name of each tool, and allow 64 characters for the two.
const MAX_NAME_LENGTH: usize = 32;
const SEMANTIC: &str = "Add --semantic to find passages that say the same in other words. It downloads \
    a model of 91 MB, and its first indexing takes about half a minute for each MB of text.";
const RERANK: &str = "Add --rerank for the best snippets. It does what --semantic does and downloads a \
    second model of 91 MB. A search then takes about 0.1 s, not a few milliseconds.";

pub fn run(
    host: Host,
    name: Option<String>,
    folder_args: FolderArgs,
    caller_args: CallerArgs,
) -> Result<(), Failure> {
    let credentials = Credentials::from(caller_args);
    let options = Options::from(folder_args);
    let advice = match &options.semantic {
        None => format!("{SEMANTIC}\n{RERANK}"),
        Some(asked) if asked.rerank => {
            "Run `pressmark index` with --rerank once, so that the models are ready.".to_owned()
        }
        Some(_) => RERANK.to_owned(),
    };
    let mut library = Library::open(&options)?;
    // A host would show little of why its server does not start.
    let caller = library.admit(credentials.clone())?;
    let user = credentials.user.clone();
    let mut launch = launch(&library, credentials, options.semantic)?;
    launch.args.extend(options.follow_links.then(|| "--follow-links".to_owned()));
    with_progress(|progress| library.update(progress))?;
    let (status, shelf) = (library.status(), library.shelf(&caller));
    // A member's role comes from the rules, and `--role` would be refused.
    let all = if user.is_some() { status.counts() } else { status.summary() };
    let (reader, own) =
        (user.as_deref().unwrap_or("This host"), count(shelf.ids().count(), "document"));
    tracing::info!("Up to date: {all}. {reader} gets {own}.");
    status.left_out().iter().for_each(|files| tracing::info!("Left out: {files}."));
    tracing::info!("{}", host.directions());
    tracing::info!("{advice}");
    let name = name.unwrap_or_else(|| name_after(library.folder()));
    Ok(print(&host.configuration(&name, &launch).map_err(Failure::Other)?)?)
}

/// So that a second folder's configuration does not replace the first's.
fn name_after(folder: &Path) -> String {
    let name = slug::of(&folder.file_name().unwrap_or_default().to_string_lossy());
    match name[..name.len().min(MAX_NAME_LENGTH)].trim_end_matches('-') {
        "" => DEFAULT_NAME.to_owned(),
        // Claude Code keeps these for itself.
        name @ ("workspace" | "computer-use" | "claude-in-chrome") => format!("{name}-docs"),
        name => name.to_owned(),
    }
}

/// It depends on no working directory and no environment, since a host gives its own.
fn launch(
    library: &Library,
    Credentials { user, tenant, role, groups, .. }: Credentials,
    semantic: Option<Semantic>,
) -> Result<Launch, Failure> {
    let role = role.to_possible_value().filter(|_| role != Role::default());
    let model = match semantic.as_ref().and_then(Semantic::source) {
        Some(ModelSource::Hub(name)) => Some(name),
        Some(ModelSource::Folder(folder)) => Some(text(&folder)?),
        None => None,
    };
    let options = [
        ("--index", Some(text(library.index_directory())?)),
        ("--user", user),
        ("--tenant", tenant),
        ("--role", role.map(|role| role.get_name().to_owned())),
        ("--model", model),
    ];
    let options = options.into_iter().chain(groups.into_iter().map(|name| ("--group", Some(name))));
    let options = options.filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    let args = ["serve".to_owned(), text(library.folder())?].into_iter().chain(options.flatten());
    let args = args.chain(
        semantic.map(|asked| if asked.rerank { "--rerank" } else { "--semantic" }.to_owned()),
    );
    Ok(Launch { command: text(&program::lasting_path()?)?, args: args.collect() })
}

fn text(path: &Path) -> Result<String, Failure> {
    // Hosts take `${` for the start of a variable, and offer no way to escape it.
    let text =
        path.to_str().filter(|text| !text.contains("${") && !text.contains(char::is_control));
    text.map(str::to_owned).ok_or_else(|| {
        Failure::Other(format!(
            "a host's configuration cannot hold the path {path:?}. Rename it to Unicode text \
             without control characters or \"${{\""
        ))
    })
}
