//! A document cut into parts that a browser shows at once. Nearly every document is one part.

use std::ops::Range;

use foldhash::HashMap;

use super::markup::{Setting, Writer};
use crate::formats::tree::{Element, Node, Order, Tree};

pub const PART_BYTES: usize = 512 << 10;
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

    pub fn holding_node(&self, node: usize) -> usize {
        self.starts.partition_point(|start| start.node <= node) - 1
    }

    /// The places in the outline of the sections that start in a part.
    pub fn sections_of(&self, part: usize) -> Range<usize> {
        let start = |part: usize| self.starts.get(part).map_or(usize::MAX, |start| start.section);
        start(part)..start(part.saturating_add(1))
    }

    /// Each section's name is an `id`.
    pub fn html(&self, part: usize, setting: &mut Setting) -> Option<String> {
        let (start, nodes) = (self.starts.get(part)?, self.tree.nodes());
        let end = self.starts.get(part + 1).map_or(nodes.len(), |next| next.node);
        let (tree, notes_elsewhere) = (self.tree, self.notes_outside(start.node..end));
        let mut writer =
            Writer { tree, setting, notes_elsewhere, html: String::new(), opened: Vec::new() };
        for (element, head) in &start.opened {
            let repeated = head.clone().map(|place| (nodes[place].0, place));
            for (node, place) in [(Node::Open(*element), head.start)].into_iter().chain(repeated) {
                // A section's anchor is where it starts, and nowhere else.
                let is_heading = matches!(node, Node::Open(Element::Heading { .. }));
                writer
                    .node(if is_heading { Node::Open(Element::BoldHeading) } else { node }, place);
            }
        }
        (start.node..end).for_each(|place| writer.node(nodes[place].0, place));
        (0..writer.opened.len()).for_each(|_| writer.close());
        Some(writer.html)
    }

    /// The footnotes that start outside some nodes, each with its part.
    fn notes_outside(&self, nodes: Range<usize>) -> HashMap<u32, usize> {
        let all = self.tree.nodes();
        let note = |place: usize| match all[place].0 {
            Node::Open(Element::Footnote(number)) => Some((number, self.holding_node(place))),
            _ => None,
        };
        (0..nodes.start).chain(nodes.end..all.len()).filter_map(note).collect()
    }
}

impl Start {
    fn pass(&mut self, node: Node, place: usize) {
        match node {
            Node::Open(element) => {
                self.section += usize::from(matches!(element, Element::Heading { .. }));
                if let (
                    Element::Item(Some(own)),
                    Some((Element::List { start: Some(number), .. }, _)),
                ) = (element, self.opened.last_mut())
                {
                    *number = own;
                }
                self.opened.push((element, place..place));
            }
            Node::Close(_) => match (self.opened.pop(), self.opened.last_mut()) {
                (Some((Element::Row { is_header: true }, row)), Some((Element::Table, head)))
                    if Range::is_empty(head) =>
                {
                    *head = row.start..place + 1
                }
                (
                    Some((Element::Item(_), _)),
                    Some((Element::List { start: Some(number), numbering, .. }, _)),
                ) => {
                    *number =
                        number.saturating_add(if numbering.order == Order::Up { 1 } else { -1 })
                }
                _ => {}
            },
            _ => {}
        }
    }
}
