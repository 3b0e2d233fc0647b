//! An XML tree that can be pruned and written back. Names are compared without their prefixes.

use std::borrow::Cow;
use std::io;
use std::str::FromStr;

use quick_xml::events::{BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};

use crate::formats::convert::outcome::Fault;

/// As many as `anydoc` accepts in a part.
const MAX_DEPTH: usize = 256;
const MAX_NODES: usize = 2_000_000;

#[derive(Clone)]
pub struct Element<'a> {
    tag: BytesStart<'a>,
    nodes: Vec<Node<'a>>,
}

#[derive(Clone)]
enum Node<'a> {
    Element(Element<'a>),
    Text(Event<'a>),
}

impl<'a> Element<'a> {
    pub fn parse(xml: &'a [u8]) -> Result<Self, Fault> {
        let (mut reader, mut open) = (Reader::from_reader(xml), Vec::<Self>::new());
        for _ in 0..2 * MAX_NODES {
            let node = match reader.read_event().map_err(Fault::damaged)? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(Fault::TooComplex(format!("{MAX_DEPTH} levels of XML")));
                }
                Event::Start(tag) => {
                    open.push(Self { tag, nodes: Vec::new() });
                    continue;
                }
                Event::Empty(tag) => Node::Element(Self { tag, nodes: Vec::new() }),
                Event::End(_) => {
                    Node::Element(open.pop().ok_or_else(|| Fault::damaged("a stray tag"))?)
                }
                Event::Eof => return Err(Fault::damaged("its XML is cut short")),
                text @ (Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)) => {
                    Node::Text(text)
                }
                _ => continue,
            };
            match (open.last_mut(), node) {
                (Some(parent), node) => parent.nodes.push(node),
                (None, Node::Element(root)) => return Ok(root),
                (None, Node::Text(_)) => {}
            }
        }
        Err(Fault::TooComplex(format!("{MAX_NODES} elements of XML")))
    }

    pub fn into_xml(self) -> io::Result<Vec<u8>> {
        let mut writer = Writer::new(Vec::new());
        self.write(&mut writer)?;
        Ok(writer.into_inner())
    }

    fn write(self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        writer.write_event(Event::Start(self.tag.borrow()))?;
        for node in self.nodes {
            match node {
                Node::Element(element) => element.write(writer)?,
                Node::Text(text) => writer.write_event(text)?,
            }
        }
        writer.write_event(Event::End(self.tag.to_end()))
    }

    pub fn name(&self) -> &str {
        str::from_utf8(self.tag.local_name().into_inner()).unwrap_or_default()
    }

    pub fn is(&self, name: &str) -> bool {
        self.tag.local_name().as_ref() == name.as_bytes()
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        let mut attributes = self.tag.attributes();
        let mut attributes = attributes.with_checks(false).flatten();
        match attributes.find(|found| found.key.local_name().as_ref() == name.as_bytes())?.value {
            Cow::Borrowed(value) => str::from_utf8(value).ok(),
            Cow::Owned(_) => None,
        }
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.attribute(name)?.parse().ok()
    }

    /// The attribute `val` at the end of a path, which is how Word writes a setting.
    pub fn value(&self, path: &[&str]) -> Option<&str> {
        self.at(path)?.attribute("val")
    }

    /// Its text, as far as the first entity or child.
    pub fn text(&self) -> Option<&str> {
        let Node::Text(Event::Text(text)) = self.nodes.first()? else { return None };
        str::from_utf8(text).ok().map(str::trim)
    }

    pub fn has_flag(&self, name: &str) -> bool {
        matches!(self.attribute(name), Some("1" | "true"))
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.nodes.iter_mut().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    /// Follows child after child by their names.
    pub fn at(&self, names: &[&str]) -> Option<&Self> {
        let Some((name, rest)) = names.split_first() else { return Some(self) };
        self.children().filter(|child| child.is(name)).find_map(|child| child.at(rest))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.has(&|element| element.is(name))
    }

    /// Whether any element inside it fits.
    pub fn has(&self, fits: &impl Fn(&Self) -> bool) -> bool {
        self.children().any(|child| fits(child) || child.has(fits))
    }

    /// Outermost first. `enters` says whether to go on inside an element.
    pub fn visit(&mut self, enters: &mut impl FnMut(&mut Self) -> bool) {
        for child in self.children_mut() {
            if enters(child) {
                child.visit(enters);
            }
        }
    }

    /// Asks of each child whether it stays.
    pub fn retain_children(&mut self, mut stays: impl FnMut(&mut Self) -> bool) {
        self.nodes.retain_mut(|node| match node {
            Node::Element(element) => stays(element),
            Node::Text(_) => true,
        });
    }

    /// The same at every depth, outermost first.
    pub fn retain(&mut self, stays: &mut impl FnMut(&mut Self) -> bool) {
        self.retain_children(|child| {
            let is_kept = stays(child);
            if is_kept {
                child.retain(stays);
            }
            is_kept
        });
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
    }

    /// Keeps the attributes whose names pass.
    pub fn retain_attributes(&mut self, stays: impl Fn(&[u8]) -> bool) {
        let old = self.tag.clone();
        let kept =
            old.attributes().flatten().filter(|found| stays(found.key.local_name().as_ref()));
        self.tag.clear_attributes().extend_attributes(kept);
    }

    /// `name` has its prefix, if it needs one.
    pub fn set_attribute(&mut self, name: &str, value: &str) {
        let local = name.rsplit(':').next().unwrap_or(name);
        self.retain_attributes(|own| own != local.as_bytes());
        self.tag.push_attribute((name, value));
    }

    /// Another name with this element's prefix.
    pub fn qualified(&self, name: &str) -> String {
        let own = String::from_utf8_lossy(self.tag.name().into_inner());
        format!("{}{name}", &own[..own.find(':').map_or(0, |at| at + 1)])
    }

    pub fn rename(&mut self, name: &str) {
        self.tag.set_name(self.qualified(name).as_bytes());
    }

    pub fn set_text(&mut self, text: &'static str) {
        self.nodes = vec![Node::Text(Event::Text(BytesText::new(text)))];
    }

    /// Leaves a space for its own text, so that the words around it stay apart.
    pub fn blank_text(&mut self) {
        for node in self.nodes.iter_mut().filter(|node| matches!(node, Node::Text(_))) {
            *node = Node::Text(Event::Text(BytesText::new(" ")));
        }
    }

    pub fn set_only_child(&mut self, name: &str, children: Vec<Self>) {
        let nodes = children.into_iter().map(Node::Element).collect();
        self.nodes =
            vec![Node::Element(Self { tag: BytesStart::new(self.qualified(name)), nodes })];
    }

    /// Rewrites its own text, in which each entity such as `&amp;` is left alone.
    pub fn map_text(&mut self, change: impl Fn(&str) -> String) {
        for node in &mut self.nodes {
            if let Node::Text(Event::Text(text)) = node {
                *text = BytesText::from_escaped(change(&String::from_utf8_lossy(text)));
            }
        }
    }

    pub fn new(name: &'static str, attributes: &[(&str, &str)]) -> Self {
        let tag = BytesStart::new(name).with_attributes(attributes.iter().copied());
        Self { tag, nodes: Vec::new() }
    }

    pub fn push(&mut self, child: Self) {
        self.nodes.push(Node::Element(child));
    }
}
