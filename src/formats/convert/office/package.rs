//! The ZIP archive of XML parts that an Office or OpenDocument file is.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Write};

use memchr::memmem;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::xml::Element;
use crate::formats::convert::outcome::{Fault, MAX_UNPACKED_BYTES};
use crate::model::path;

/// The container of Office 2003's files, and of newer ones that have a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// The XML parts by their names. Pictures, fonts and embedded files are never unpacked.
pub struct Package(BTreeMap<String, Vec<u8>>);

/// Each part's name and root.
pub type Parts<'a> = Vec<(&'a str, Element<'a>)>;

impl Package {
    pub fn unpack(bytes: &[u8]) -> Result<Self, Fault> {
        if bytes.starts_with(COMPOUND_FILE) {
            let stream: Vec<_> =
                "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
            return Err(memmem::find(bytes, &stream).map_or(Fault::Outdated, |_| Fault::Locked));
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(Fault::damaged)?;
        let is_xml = |name: &&str| ["xml", "rels"].iter().any(|end| path::has_extension(name, end));
        let names: Vec<_> = archive.file_names().filter(is_xml).map(str::to_owned).collect();
        let (mut parts, mut room) = (BTreeMap::new(), MAX_UNPACKED_BYTES);
        for name in names {
            let entry = archive.by_name(&name).map_err(Fault::damaged)?;
            let mut part = Vec::new();
            // The size that an entry declares may be false.
            entry.take(room + 1).read_to_end(&mut part).map_err(Fault::damaged)?;
            room = room.checked_sub(part.len() as u64).ok_or(Fault::UnpacksTooLarge)?;
            if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&part) {
                part = encoding.decode(&part).0.into_owned().into_bytes();
            }
            parts.insert(name, part);
        }
        let manifest = parts.get("META-INF/manifest.xml").map_or(&[][..], Vec::as_slice);
        match memmem::find(manifest, b":encryption-data") {
            Some(_) => Err(Fault::Locked),
            None => Ok(Self(parts)),
        }
    }

    /// One broken part fails them all, since it may be the one that says what is hidden.
    pub fn parse(&self) -> Result<Parts<'_>, Fault> {
        let is_needed = |name: &str| !name.starts_with("customXml/");
        let parts = self.0.iter().filter(|(name, xml)| is_needed(name) && !xml.is_empty());
        parts.map(|(name, xml)| Ok((name.as_str(), Element::parse(xml)?))).collect()
    }

    /// `added` are parts that it did not have.
    pub fn pack(parts: Parts, added: Vec<(String, Element)>) -> io::Result<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let mut write = |name: &str, root: Element| {
            archive.start_file(name, stored)?;
            archive.write_all(&root.into_xml()?)
        };
        parts.into_iter().try_for_each(|(name, root)| write(name, root))?;
        added.into_iter().try_for_each(|(name, root)| write(&name, root))?;
        Ok(archive.finish()?.into_inner())
    }
}
