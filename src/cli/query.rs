//! The commands that answer one caller: `search`, `list`, `read`, `history` and `eval`.

use std::path::Path;

use super::eval;
use super::failure::Failure;
use super::flags::{CallerArgs, FolderArgs};
use super::output::{print, report, report_in_colour, with_progress};
use crate::access::Caller;
use crate::api::{Filters, HistoryRequest, Library, SearchRequest, Shelf, Sort};

/// A library that is up to date, and who asks it.
pub struct CallerSession {
    library: Library,
    caller: Caller,
}

impl CallerSession {
    pub fn open(folder_args: FolderArgs, caller_args: CallerArgs) -> Result<Self, Failure> {
        let mut library = Library::open(&folder_args.into())?;
        let caller = library.admit(caller_args.into())?;
        with_progress(|progress| library.update(progress))?;
        Ok(Self { library, caller })
    }

    pub fn search(&self, request: &SearchRequest, json: bool) -> Result<(), Failure> {
        let found = self.shelf_with_vectors().search(request)?;
        Ok(report_in_colour(&found, json, Some(&found.highlighter(&request.query)))?)
    }

    pub fn list(&self, filters: &Filters, sort: Sort, json: bool) -> Result<(), Failure> {
        Ok(report(&self.shelf().list_sorted(filters, sort, None, usize::MAX)?, json)?)
    }

    pub fn read(&self, reference: &str, as_of: Option<&str>) -> Result<(), Failure> {
        let mut shelf = self.shelf();
        Ok(print(&shelf.read(&shelf.uri_for(reference), as_of)?.text)?)
    }

    pub fn history(&self, request: &HistoryRequest, json: bool) -> Result<(), Failure> {
        Ok(report_in_colour(&self.shelf().history(request, usize::MAX)?, json, None)?)
    }

    pub fn eval(&self, questions: &Path, json: bool) -> Result<(), Failure> {
        let questions = eval::load(questions).map_err(Failure::Other)?;
        Ok(report(&eval::evaluate(&mut self.shelf_with_vectors(), &questions)?, json)?)
    }

    fn shelf(&self) -> Shelf<'_> {
        self.library.shelf(&self.caller)
    }

    /// If they cannot be finished, search goes on by words.
    fn shelf_with_vectors(&self) -> Shelf<'_> {
        with_progress(|progress| self.library.embed(progress))
            .unwrap_or_else(|error| tracing::warn!("{error}"));
        self.shelf()
    }
}
