//! A document's plain text as the index stores it, so that a snippet needs no parsing or analysis.
//!
//! Each piece knows the positions of its words, and page `n` holds the pieces that start in the
//! `n`th stretch of positions. A search loads a few pages of a document, however long that is.
//!
//! A page is nearly all copied from the Markdown, which the store has. Compressed with that as its
//! dictionary, it takes a quarter of the room.

use std::cell::RefCell;
use std::io;

use serde::{Deserialize, Serialize};
use zstd::zstd_safe::{self, CCtx, DCtx};

use super::{Context, Role, Texts, fault};
use crate::model::Document;
use crate::text::count_lines;

const POSITIONS_PER_PAGE: u32 = 4096;
/// The Markdown of a longer document would take too long to load for one page.
const MAX_DICTIONARY_BYTES: u64 = 64 << 10;
const LEVEL: i32 = 1;

pub fn page_of(position: u32) -> u32 {
    position / POSITIONS_PER_PAGE
}

/// What a document's pages need to be unpacked: its Markdown, or nothing.
pub fn dictionary(document: &Document, texts: &Texts) -> crate::Result<String> {
    if needs_markdown(document.size) { texts(document) } else { Ok(String::new()) }
}

fn needs_markdown(size: u64) -> bool {
    size <= MAX_DICTIONARY_BYTES
}

/// In columns, which compress better than rows.
#[derive(Default, Serialize, Deserialize)]
struct Stored<Text> {
    first_position: u32,
    first_line: u32,
    /// The positions of the first pieces, which an earlier page has too.
    repeated: Vec<(u32, u32)>,
    roles: Vec<Role>,
    /// How many positions and bytes each piece takes.
    positions: Vec<u32>,
    bytes: Vec<u32>,
    /// The names of the sections that are not named after their headings alone, by piece.
    names: Vec<(u32, Text)>,
    /// With as many line ends between two pieces as the file has.
    text: Text,
}

pub struct Page<'a> {
    pub pieces: Vec<Piece<'a>>,
    text: &'a str,
    first_line: u32,
    names: Vec<(u32, &'a str)>,
}

pub struct Piece<'a> {
    pub role: Role,
    /// With any blank that follows it.
    pub text: &'a str,
    /// The position of its first word, and the one after its last.
    pub start: u32,
    pub end: u32,
    /// It stands on an earlier page, and here only tells the context.
    pub is_repeated: bool,
}

impl<'a> Page<'a> {
    /// A later page starts with what it stands under.
    pub fn read(page: &'a [u8]) -> crate::Result<Self> {
        Self::parse(page).ok_or_else(|| fault("a page of it cannot be read"))
    }

    fn parse(page: &'a [u8]) -> Option<Self> {
        let Stored { first_position, first_line, repeated, roles, positions, bytes, names, text } =
            postcard::from_bytes::<Stored<&str>>(page).ok()?;
        let mut pieces = Vec::with_capacity(roles.len());
        let (mut start, mut rest) = (first_position, text);
        for ((role, positions), bytes) in roles.into_iter().zip(positions).zip(bytes) {
            let own;
            (own, rest) = rest.split_at_checked(bytes as usize)?;
            let earlier = repeated.get(pieces.len()).copied();
            let (from, end) = earlier.unwrap_or((start, start + positions));
            pieces.push(Piece {
                role,
                text: own,
                start: from,
                end,
                is_repeated: earlier.is_some(),
            });
            start += positions;
        }
        Some(Self { pieces, text, first_line, names })
    }

    pub fn line(&self, piece: usize) -> u32 {
        let before = self.pieces[piece].text.as_ptr().addr() - self.text.as_ptr().addr();
        self.first_line + count_lines(&self.text[..before])
    }

    /// A heading's section name, unless that follows from its text.
    pub fn name(&self, piece: usize) -> Option<&'a str> {
        self.names.iter().find(|(own, _)| *own as usize == piece).map(|(_, name)| *name)
    }
}

#[derive(Default)]
pub struct PageWriter {
    done: Vec<Vec<u8>>,
    open: Stored<String>,
    position: u32,
    /// Of the end of the text.
    line: u32,
    context: Context<Repeated>,
}

/// A piece that later pages may start with.
struct Repeated {
    text: String,
    name: Option<String>,
    span: (u32, u32),
}

impl PageWriter {
    /// Parts the next piece from the last, and puts it on a line.
    pub fn begin_block(&mut self, line: u32) {
        let Some(last) = self.open.bytes.last_mut() else {
            (self.open.first_line, self.line) = (line, line);
            return;
        };
        let line_ends = line.saturating_sub(self.line);
        self.open.text.extend(std::iter::repeat_n(
            if line_ends == 0 { ' ' } else { '\n' },
            line_ends.max(1) as usize,
        ));
        *last += line_ends.max(1);
        self.line += line_ends;
    }

    /// Adds a piece whose words run from the end of the last one to `end`.
    pub fn push(&mut self, role: Role, text: &str, end: u32) {
        self.push_named(role, text, None, end);
    }

    /// The same for a heading, with its section's name unless that follows from its text.
    pub fn push_named(&mut self, role: Role, text: &str, name: Option<String>, end: u32) {
        self.turn_to(page_of(self.position));
        self.open.push(role, text, end - self.position);
        self.open.name_last(name.clone());
        self.context.pass(role, || Repeated {
            text: text.replace('\n', " "),
            name,
            span: (self.position, end),
        });
        self.position = end;
        self.line += count_lines(text);
    }

    /// At least one page, and one for every position.
    pub fn finish(mut self) -> Vec<Vec<u8>> {
        self.turn_to(page_of(self.position.saturating_sub(1)));
        self.done.push(self.open.to_bytes());
        self.done
    }

    fn turn_to(&mut self, page: u32) {
        while (self.done.len() as u32) < page {
            self.done.push(self.open.to_bytes());
            self.open = Stored {
                first_position: self.position,
                first_line: self.line,
                ..Stored::default()
            };
            let mut repeated: Vec<_> = self.context.pieces().collect();
            repeated.sort_by_key(|(_, piece)| piece.span);
            for (role, Repeated { text, name, span }) in repeated {
                self.open.repeated.push(*span);
                self.open.push(role, text, 0);
                self.open.name_last(name.clone());
            }
        }
    }
}

impl Stored<String> {
    fn push(&mut self, role: Role, text: &str, positions: u32) {
        self.roles.push(role);
        self.positions.push(positions);
        self.bytes.push(text.len() as u32);
        self.text.push_str(text);
    }

    fn name_last(&mut self, name: Option<String>) {
        self.names.extend(name.map(|name| (self.roles.len() as u32 - 1, name)));
    }

    fn to_bytes(&self) -> Vec<u8> {
        let room = Vec::with_capacity(self.text.len() + 4 * self.roles.len() + 64);
        postcard::to_extend(self, room).expect("a vector takes any length")
    }
}

#[derive(Default)]
pub struct PagePacker(CCtx<'static>);

impl PagePacker {
    pub fn pack(&mut self, page: &[u8], markdown: &str) -> io::Result<Vec<u8>> {
        let dictionary = if needs_markdown(markdown.len() as u64) { markdown } else { "" };
        let mut packed = Vec::with_capacity(zstd_safe::compress_bound(page.len()));
        let outcome = self.0.compress_using_dict(&mut packed, page, dictionary.as_bytes(), LEVEL);
        outcome.map(|_| packed).map_err(|code| io::Error::other(zstd_safe::get_error_name(code)))
    }
}

pub fn unpack(packed: &[u8], dictionary: &str) -> Option<Vec<u8>> {
    thread_local!(static CONTEXT: RefCell<DCtx<'static>> = RefCell::default());
    let mut page = Vec::with_capacity(zstd_safe::get_frame_content_size(packed).ok()?? as usize);
    CONTEXT
        .with_borrow_mut(|context| {
            context.decompress_using_dict(&mut page, packed, dictionary.as_bytes())
        })
        .ok()?;
    Some(page)
}
