//! The operator's overview of every tenant.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::link_check::LinkCheck;
use super::problems;
use crate::api::{Layout, Library, Piece};
use crate::config::{Credentials, FILE_NAME, Role};
use crate::folder::{self, Watcher};
use crate::formats::Format;
use crate::model::{Document, Problem, TenantKey};
use crate::semantic::EmbeddingStatus;
use crate::text::{Inert, count};

#[derive(Debug, Serialize)]
pub struct Status {
    pub folder: String,
    pub index: String,
    pub documents: usize,
    pub staff_only: usize,
    /// Documents whose files are gone and whose history is kept.
    pub deleted: usize,
    /// How many files there are of each format that `formats` does not list.
    pub left_out: BTreeMap<Format, usize>,
    pub tenants: Vec<TenantStatus>,
    pub last_change: Option<Timestamp>,
    /// How servers on this folder learn of saves.
    pub freshness: Vec<String>,
    pub servers: usize,
    /// Of search by meaning, for each model.
    pub semantic: Vec<EmbeddingStatus>,
    pub problems: Vec<Problem>,
    /// Of all the documents' texts.
    #[serde(skip)]
    pub bytes: u64,
    #[serde(skip)]
    has_groups: bool,
    #[serde(skip)]
    formats: Vec<Format>,
}

#[derive(Debug, Serialize)]
pub struct TenantStatus {
    pub name: String,
    pub documents: usize,
    pub staff_only: usize,
}

impl Library {
    /// Brings the index up to date while watching the folder as a server would, to learn whether
    /// one can. Also checks the links.
    pub(crate) fn examine(&mut self, progress: crate::Progress) -> crate::Result<Status> {
        let watcher =
            Arc::new(Watcher::start(self.indexer.scanner.root(), &self.indexer.index_dir, drop));
        watcher.retire();
        self.indexer.scanner.watch_with(watcher.clone());
        self.update(progress)?;
        let mut status = self.status();
        status.problems.extend(self.context.embedding.model_problem(&self.indexer.cache.rules));
        if status.freshness.is_empty() {
            status.freshness.push(watcher.coverage().to_string());
        }
        self.add_broken_links(&mut status)?;
        Ok(status)
    }

    /// Follows every link between documents.
    pub(crate) fn add_broken_links(&self, status: &mut Status) -> crate::Result<()> {
        for TenantStatus { name, .. } in &status.tenants {
            let tenant = Some(name.clone());
            let owner =
                self.admit(Credentials { tenant, role: Role::Owner, ..Credentials::default() })?;
            let shelf = self.shelf(&owner);
            let map = shelf.link_map();
            status.problems.extend(LinkCheck::default().run(&shelf, &map, Some(self.folder()))?);
        }
        Problem::order(&mut status.problems);
        Ok(())
    }

    /// As of the last [`Self::update`]. Reads no text, and so checks no link.
    pub(crate) fn status(&self) -> Status {
        let view = self.indexer.view(None);
        let catalog = &view.catalog;
        let mut by_tenant: BTreeMap<TenantKey, Vec<&Document>> = BTreeMap::new();
        catalog
            .documents()
            .filter(|document| document.is_live())
            .for_each(|document| by_tenant.entry(document.tenant).or_default().push(document));

        let bytes = by_tenant.values().flatten().map(|document| document.size).sum();
        let mut problems = problems::in_files(&view);
        problems.extend(problems::in_rules(&view, self.folder()));
        let mut tenants = Vec::new();
        for tenant in catalog.active_tenants() {
            let documents = by_tenant.remove(&tenant.key).unwrap_or_default();
            let staff_only = documents.iter().filter(|document| document.is_staff_only()).count();
            tenants.push(TenantStatus {
                name: tenant.name.clone(),
                documents: documents.len(),
                staff_only,
            });
        }
        Problem::order(&mut problems);
        tenants.sort_by(|a, b| a.name.cmp(&b.name));
        let servers = folder::server_states(&self.indexer.index_dir);
        let mut freshness: Vec<_> = servers.iter().flatten().cloned().collect();
        freshness.sort();
        freshness.dedup();
        Status {
            folder: self.folder().display().to_string(),
            index: self.index_directory().display().to_string(),
            documents: tenants.iter().map(|tenant| tenant.documents).sum(),
            staff_only: tenants.iter().map(|tenant| tenant.staff_only).sum(),
            deleted: catalog.documents().filter(|document| document.is_gone()).count(),
            last_change: catalog.last_change,
            servers: servers.len(),
            semantic: EmbeddingStatus::all(
                &self.indexer.index_dir,
                catalog,
                self.context.embedding.choice(&view.rules).map(|choice| choice.encoder),
            ),
            left_out: self.indexer.unlisted.clone(),
            formats: view.rules.formats().to_vec(),
            tenants,
            freshness,
            problems,
            bytes,
            has_groups: view.rules.tenants.values().any(|tenant| !tenant.groups.is_empty()),
        }
    }
}

impl Status {
    /// The counts, and where the staff-only documents went.
    pub fn summary(&self) -> String {
        let hint = match (self.staff_only, self.has_groups) {
            (0, _) => "",
            (_, false) => " (--role staff reads them)",
            (_, true) => " (--role staff reads them, and --group NAME those of a group)",
        };
        self.counts() + hint
    }

    /// The files of other formats, and the setting that would serve them.
    pub fn left_out(&self) -> Option<String> {
        let counts =
            self.left_out.iter().map(|(format, files)| format!("{files} {}", format.name()));
        let counts = counts.reduce(|earlier, next| format!("{earlier}, {next}"))?;
        let names: Vec<_> =
            self.formats.iter().chain(self.left_out.keys()).map(|it| it.name()).collect();
        Some(format!(
            "{counts}. To serve them, put `formats = {names:?}` at the top of {FILE_NAME}"
        ))
    }

    /// With what to check, if there are no documents.
    pub fn counts(&self) -> String {
        let hint = match self.documents {
            0 => {
                " (check the folder: only .md, .markdown and .mdx files and listed formats count, unless hidden or ignored)"
            }
            _ => "",
        };
        format!("{}, {} staff-only{hint}", count(self.documents, "document"), self.staff_only)
    }
}

impl Layout for Status {
    fn painted(&self, paint: &dyn Fn(Piece, &str) -> String) -> String {
        let mut rows = vec![
            ("folder", Inert::line(&self.folder).to_string()),
            ("index", Inert::line(&self.index).to_string()),
            ("served", format!("{}; {} deleted", self.summary(), self.deleted)),
        ];
        rows.extend(self.tenants.iter().map(|TenantStatus { name, documents, staff_only }| {
            ("tenant", format!("{name}: {documents}, {staff_only} staff-only"))
        }));
        rows.extend(self.left_out().map(|files| ("left out", files)));
        rows.extend(self.last_change.map(|time| ("changed", time.to_string())));
        rows.push(("servers", format!("{} running", self.servers)));
        rows.extend(self.freshness.iter().map(|freshness| ("freshness", freshness.clone())));
        rows.extend(self.semantic.iter().map(|model| ("semantic", model.to_string())));
        rows.push(("problems", self.problems.len().to_string()));
        let row = |(label, value): (&str, String)| {
            format!("{} {value}\n", paint(Piece::Label, &format!("{label:10}")))
        };
        let problem = |Problem { path, message }: &Problem| {
            let path = paint(Piece::Path, &Inert::line(path).to_string());
            format!("  {path}: {}\n", Inert::line(message))
        };
        rows.into_iter().map(row).chain(self.problems.iter().map(problem)).collect()
    }
}
