//! What a shelf answers, as data and as text. Each form is complete alone. The tools' output
//! schemas are derived from these types.

use std::fmt::{self, Display, Formatter};

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::layout::{Layout, Piece};
use crate::search::analysis::Highlighter;
use crate::text::{Inert, count};

/// What a search found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchResult {
    /// Best first, and one for each document.
    pub matches: Vec<Match>,
    /// The matches are unlikely to answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weak: bool,
    /// What to know beside them, such as that a spelling was corrected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// The words that took the place of misspelt ones.
    #[serde(skip)]
    pub corrections: Vec<String>,
}

/// A document, and its passage that best answers the query.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Match {
    /// `policy://{tenant}/{doc_id}`, which opens the current text.
    pub uri: String,
    /// From the front matter, else the first level-1 heading, else the file name.
    pub title: String,
    /// Starts at 1, and rises with each change of the text.
    pub version: u32,
    /// Below the tenant's folder.
    pub path: String,
    /// From the front matter, else the file name, else its last change.
    #[schemars(with = "String")]
    pub date: Date,
    /// Where the snippet starts in the file, from 1.
    pub line: u32,
    /// The page of a PDF, or the slide, on which the snippet starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The headings that the snippet stands under, parted by ` > `.
    pub heading: String,
    /// A URI pinned to this version and the snippet's section. It never opens other words.
    pub cite: String,
    /// At most 300 characters of the document's own words, as plain text.
    pub snippet: String,
    /// Where a person finds it on the tenant's `site`, if the rules name one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Up to two further passages that also answer. Only the first three matches have any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<Passage>,
    /// How many older editions and duplicates were folded into it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copies: Option<u32>,
    /// Whether `read_only` callers are kept from it.
    #[serde(skip)]
    pub is_staff_only: bool,
}

/// A further passage of a match's document. Its fields are those of a [`Match`].
#[derive(Debug, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "`Match` explains them")]
pub struct Passage {
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    pub heading: String,
    pub cite: String,
    pub snippet: String,
}

/// All the text behind a URI.
#[derive(Debug)]
pub struct Text {
    /// As it was asked for, with today's names.
    pub uri: String,
    /// The same, pinned to the version.
    pub cite: String,
    /// From the front matter, else the first level-1 heading, else the file name.
    pub title: String,
    /// Starts at 1, and rises with each change of the text.
    pub version: u32,
    /// Markdown, with `\n` line ends.
    pub text: String,
}

/// As much of a text as was asked for.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Page {
    pub uri: String,
    pub title: String,
    pub version: u32,
    pub cite: String,
    pub text: String,
    /// Where a person finds it on the tenant's `site`, if the rules name one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The links in this text that lead to other documents.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<LinkEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Vec<OutlineEntry>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LinkEntry {
    pub text: String,
    pub uri: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OutlineEntry {
    pub heading: String,
    pub level: u8,
    /// What follows `/sections/` in its URI.
    pub section: String,
    /// In characters.
    pub offset: usize,
}

/// One page of documents.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    /// In the order that was asked for.
    pub documents: Vec<Listed>,
    /// How many there are on all pages.
    pub total: usize,
    /// On the first page: the folders one level down that hold them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<FolderCount>,
    /// On the first page: their commonest tags.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<TagCount>,
    /// Asks for the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// Why documents may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// A folder in a [`Listing`].
#[derive(Debug, Serialize, JsonSchema)]
pub struct FolderCount {
    /// Below the tenant's folder.
    pub path: String,
    /// How many lie in it, at any depth.
    pub documents: usize,
}

/// A tag in a [`Listing`].
#[derive(Debug, Serialize, JsonSchema)]
pub struct TagCount {
    /// In lower case.
    pub tag: String,
    /// How many have it.
    pub documents: usize,
}

/// A document, without its text.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    /// `policy://{tenant}/{doc_id}`, which opens the current text.
    pub uri: String,
    /// From the front matter, else the first level-1 heading, else the file name.
    pub title: String,
    /// Starts at 1, and rises with each change of the text.
    pub version: u32,
    /// Below the tenant's folder.
    pub path: String,
    /// From the front matter, else the file name, else its last change.
    #[schemars(with = "String")]
    pub date: Date,
    /// When its text last changed.
    #[schemars(with = "String")]
    pub changed_at: Timestamp,
    /// The doc_id in its URI.
    #[serde(skip)]
    pub id: String,
    /// From the front matter, else `document`.
    #[serde(skip)]
    pub kind: String,
    /// Of the text, in bytes.
    #[serde(skip)]
    pub size: u64,
    /// Whether `read_only` callers are kept from it.
    #[serde(skip)]
    pub is_staff_only: bool,
}

/// A document's versions, and what changed between two.
#[derive(Debug, Serialize, JsonSchema)]
pub struct History {
    /// Newest first, and 50 at most.
    pub versions: Vec<VersionEntry>,
    /// A unified diff. `None` if there is nothing to compare with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// What to know beside them, such as that the document was deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// One text that a document has had.
#[derive(Debug, Serialize, JsonSchema)]
pub struct VersionEntry {
    /// Starts at 1, and rises with each change of the text.
    pub version: u32,
    /// When this text came.
    #[schemars(with = "String")]
    pub changed_at: Timestamp,
    /// The last place where it lay, below the tenant's folder.
    pub path: String,
    /// A URI pinned to it.
    pub cite: String,
}

impl SearchResult {
    /// Marks the words of the query that was answered, and those that took a misspelt word's place.
    pub(crate) fn highlighter(&self, query: &str) -> Highlighter {
        Highlighter::new([query].into_iter().chain(self.corrections.iter().map(String::as_str)))
    }
}

impl Layout for SearchResult {
    fn painted(&self, paint: &dyn Fn(Piece, &str) -> String) -> String {
        let inert = |piece, text: &str| paint(piece, &Inert::line(text).to_string());
        let on = |page: Option<u32>| page.map(|page| format!(", page {page}")).unwrap_or_default();
        let entry = |(number, found): (usize, &Match)| {
            let url =
                found.url.as_ref().map(|url| format!("   url: {}\n", paint(Piece::Address, url)));
            let url = url.unwrap_or_default();
            let copies = found
                .copies
                .map(|copies| format!(", {copies} older or identical folded in"))
                .unwrap_or_default();
            let more = found.more.iter().map(|more| {
                format!(
                    "   also {} {}\n   {}\n   cite: {}\n",
                    paint(Piece::Path, &format!("line {}{}", more.line, on(more.page))),
                    inert(Piece::Detail, &more.heading),
                    inert(Piece::Snippet, &more.snippet),
                    paint(Piece::Address, &more.cite)
                )
            });
            format!(
                "{number}. {} {}\n   {} {}\n   {}\n   cite: {}\n{url}",
                inert(Piece::Title, &found.title),
                paint(
                    Piece::Detail,
                    &format!("({}, version {}, {}{copies})", found.uri, found.version, found.date)
                ),
                inert(Piece::Path, &format!("{}:{}{}", found.path, found.line, on(found.page))),
                inert(Piece::Detail, &found.heading),
                inert(Piece::Snippet, &found.snippet),
                paint(Piece::Address, &found.cite),
            ) + &more.collect::<String>()
        };
        let notice = self.notice.iter().map(|notice| inert(Piece::Notice, notice) + "\n");
        notice.chain((1..).zip(&self.matches).map(entry)).collect::<Vec<_>>().join("\n")
    }
}

impl Display for SearchResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain())
    }
}

impl Display for Page {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} ({}, version {})\ncite: {}",
            Inert::line(&self.title),
            self.uri,
            self.version,
            self.cite
        )?;
        self.url.iter().try_for_each(|url| writeln!(f, "url: {url}"))?;
        if let Some(next_offset) = self.next_offset {
            writeln!(
                f,
                "The text is cut. For more, pass that uri with offset {next_offset} (next_offset)."
            )?;
        }
        if let Some(outline) = self.outline.as_ref().filter(|outline| !outline.is_empty()) {
            writeln!(f, "Outline (level and heading, name after /sections/, offset):")?;
            for OutlineEntry { heading, level, section, offset } in outline {
                writeln!(f, "h{level} {}, {section}, {offset}", Inert::line(heading))?;
            }
        }
        if !self.links.is_empty() {
            writeln!(f, "Links in the text (their words, and the uri to read):")?;
        }
        for LinkEntry { text, uri } in &self.links {
            writeln!(f, "{}, {uri}", Inert::line(text))?;
        }
        write!(f, "Text:\n\n{}", self.text)
    }
}

impl Display for Listing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.notice.iter().try_for_each(|notice| writeln!(f, "{}", Inert::line(notice)))?;
        writeln!(f, "{} in all.", count(self.total, "document"))?;
        let folders = self.folders.iter().map(|FolderCount { path, documents }| (path, documents));
        let tags = self.tags.iter().map(|TagCount { tag, documents }| (tag, documents));
        for (label, counts) in [("Folders", Vec::from_iter(folders)), ("Tags", tags.collect())] {
            let counts: Vec<_> = counts
                .iter()
                .map(|(name, documents)| format!("{} ({documents})", Inert::line(name)))
                .collect();
            if !counts.is_empty() {
                writeln!(f, "{label}: {}", counts.join(", "))?;
            }
        }
        for Listed { uri, title, version, path, date, changed_at, .. } in &self.documents {
            writeln!(
                f,
                "{} ({uri}, version {version}, {date}) {}, changed {changed_at}",
                Inert::line(title),
                Inert::line(path)
            )?;
        }
        self.next_cursor.iter().try_for_each(|cursor| {
            writeln!(f, "There are more: pass cursor {cursor} (next_cursor).")
        })
    }
}

impl Layout for History {
    fn painted(&self, paint: &dyn Fn(Piece, &str) -> String) -> String {
        let entry = |VersionEntry { version, changed_at, path, cite }: &VersionEntry| {
            format!(
                "{}  {changed_at}  {}  {}\n",
                paint(Piece::Label, &format!("version {version}")),
                paint(Piece::Path, &Inert::line(path).to_string()),
                paint(Piece::Address, cite),
            )
        };
        let mut text: String = self.versions.iter().map(entry).collect();
        text.extend(self.notice.iter().map(|notice| paint(Piece::Notice, notice) + "\n"));
        for line in self.diff.iter().flat_map(|diff| diff.split('\n')) {
            text.extend(["\n", &paint(Piece::Change, line)]);
        }
        text
    }
}

impl Display for History {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain())
    }
}
