//! A document cut into parts that a browser shows at once. Nearly every document is one part.

use std::ops::Range;

use super::markup::Writer;
use crate::formats::tree::{Element, Node, Target, Tree};

pub const PART_BYTES: usize = 64 << 10;
/// What a node without text counts for.
const NODE_BYTES: usize = 2;

pub struct Parts<'a> {
    tree: &'a Tree,
    /// Never empty.
    starts: Vec<Start>,
}

#[derive(Clone, Default)]
struct Start {
    node: usize,
    /// The place in the outline of the next section.
    section: usize,
    /// What is open there, outermost first. Each table has the nodes of its head.
    opened: Vec<(Element, Range<usize>)>,
}

impl<'a> Parts<'a> {
    /// A part ends before a heading if one is in its second half, else before a block or a row.
    pub fn new(tree: &'a Tree) -> Self {
        let weight = |node| match node {
            Node::Text(text) | Node::Open(Element::Link(_, text)) => tree.string(text).len(),
            _ => NODE_BYTES,
        };
        let mut left: usize = tree.nodes().iter().map(|&(node, _)| weight(node)).sum();
        let (mut starts, mut here, mut size) = (vec![Start::default()], Start::default(), 0);
        for (place, &(node, _)) in tree.nodes().iter().enumerate() {
            let enough = match node {
                _ if matches!(here.opened.last(), Some((Element::Heading { .. }, _))) => usize::MAX,
                Node::Open(Element::Heading { .. }) if size + left > PART_BYTES => PART_BYTES / 2,
                Node::Open(Element::Cell(_)) | Node::Close(_) => usize::MAX,
                Node::Open(element) if !element.is_inline() => PART_BYTES,
                _ => PART_BYTES + PART_BYTES / 4,
            };
            if size >= enough {
                starts.push(Start { node: place, ..here.clone() });
                size = 0;
            }
            (size, left) = (size + weight(node), left - weight(node));
            here.pass(node, place);
        }
        Self { tree, starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The part in which the section at this place in the outline starts.
    pub fn holding(&self, section: usize) -> usize {
        self.starts.partition_point(|start| start.section <= section) - 1
    }

    /// The places in the outline of the sections that start in a part.
    pub fn sections_of(&self, part: usize) -> Range<usize> {
        let start = |part: usize| self.starts.get(part).map_or(usize::MAX, |start| start.section);
        start(part)..start(part.saturating_add(1))
    }

    /// Each section's name is an `id`. `address` gives where a link leads, if anywhere.
    pub fn html(&self, part: usize, address: &dyn Fn(&Target) -> Option<String>) -> Option<String> {
        let (start, nodes) = (self.starts.get(part)?, self.tree.nodes());
        let end = self.starts.get(part + 1).map_or(nodes.len(), |next| next.node);
        let mut writer =
            Writer { tree: self.tree, address, html: String::new(), opened: Vec::new() };
        for (element, head) in &start.opened {
            let is_heading = |node: &Node| matches!(node, Node::Open(Element::Heading { .. }));
            let head = nodes[head.clone()].iter().map(|&(node, _)| node);
            for node in [Node::Open(*element)].into_iter().chain(head) {
                // A section's anchor is where it starts, and nowhere else.
                writer.node(if is_heading(&node) {
                    Node::Open(Element::BoldHeading)
                } else {
                    node
                });
            }
        }
        nodes[start.node..end].iter().for_each(|&(node, _)| writer.node(node));
        (0..writer.opened.len()).for_each(|_| writer.close());
        Some(writer.html)
    }
}

impl Start {
    fn pass(&mut self, node: Node, place: usize) {
        match node {
            Node::Open(element) => {
                self.section += usize::from(matches!(element, Element::Heading { .. }));
                self.opened.push((element, place..place));
            }
            Node::Close(_) => match (self.opened.pop(), self.opened.last_mut()) {
                (Some((Element::Row { is_header: true }, row)), Some((Element::Table, head)))
                    if Range::is_empty(head) =>
                {
                    *head = row.start..place + 1
                }
                (
                    Some((Element::Item, _)),
                    Some((Element::List { start: Some(number), .. }, _)),
                ) => *number = number.saturating_add(1),
                _ => {}
            },
            _ => {}
        }
    }
}
