//! What reaches an output, what differs between pixels, and what is not set.

use rustc_hash::FxHashSet;

use super::{Flow, NodeId, Op, PerNode};
use crate::glsl::builtin::BuiltinVariable;
use crate::glsl::tree::{Interpolation, Storage};

impl Flow<'_> {
    /// The nodes that have a say in an output or a `discard`.
    pub fn live(&self) -> PerNode<bool> {
        let outputs = self.outputs.iter().map(|&(_, value)| value);
        self.behind(outputs.chain(self.discards.iter().copied()), |node| self.operands(node))
    }

    /// Some nodes, and all to which `sources` leads from them.
    pub fn behind<'f>(
        &'f self,
        ends: impl IntoIterator<Item = NodeId>,
        sources: impl Fn(NodeId) -> &'f [NodeId],
    ) -> PerNode<bool> {
        let mut is_reached = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(ends);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_reached[node.0 as usize], true) {
                pending.extend(sources(node));
            }
        }
        PerNode(is_reached)
    }

    /// Gives each node the bits that `rule` makes of those before it, until loops add no more.
    pub fn spread(&self, rule: impl Fn(NodeId, &PerNode<u32>) -> u32) -> PerNode<u32> {
        let mut marks = PerNode(vec![0; self.nodes.len()]);
        let first_loop = self.nodes.iter().position(|node| matches!(node.op, Op::Join)).unwrap_or(self.nodes.len());
        let mut start = 0;
        // Each pass carries a mark across one more round. To stop early only leaves marks out.
        for _ in 0..16 {
            let mut is_settled = true;
            for index in start..self.nodes.len() {
                let new = rule(NodeId(index as u32), &marks) & !marks.0[index];
                marks.0[index] |= new;
                is_settled &= new == 0;
            }
            if is_settled {
                break;
            }
            start = first_loop;
        }
        marks
    }

    /// What may differ between neighbouring pixels of one triangle, or of one point, across which a varying is constant.
    pub fn variation(&self, is_point: bool) -> Variation {
        Variation(self.spread(|node, marks| {
            let is_varying = self.input(node).is_some_and(|(global, _)| match global.storage {
                Storage::Input => !is_point && global.interpolation != Interpolation::Flat,
                Storage::Builtin(BuiltinVariable::FragCoord | BuiltinVariable::PointCoord) => true,
                _ => false,
            });
            if is_varying {
                return Variation::DIFFERS | Variation::SLOPES;
            }
            marks.union(self.operands(node)) & Variation::DIFFERS | marks.union(self.data(node))
        }))
    }

    /// Whether no write can have come before a [`Op::Read`] when it first runs.
    pub fn reads_unset(&self, read: NodeId) -> bool {
        let mut pending = self.data(read).to_vec();
        let mut seen = FxHashSet::default();
        while let Some(node) = pending.pop() {
            match self[node].op {
                Op::Unset => {}
                Op::Choice | Op::Carried if seen.insert(node) => pending.extend(self.data(node)),
                Op::Choice | Op::Carried => {}
                // A later write of a loop does not count if the only way to it leads through the read.
                Op::Write { .. } if node > read && self.enclosing(self[node].guard).any(|g| g == self[read].guard) => {}
                _ => return false,
            }
        }
        true
    }
}

impl PerNode<u32> {
    pub fn union(&self, nodes: &[NodeId]) -> u32 {
        nodes.iter().fold(0, |all, &node| all | self[node])
    }
}

/// See [`Flow::variation`].
pub(crate) struct Variation(PerNode<u32>);

impl Variation {
    const DIFFERS: u32 = 1;
    const SLOPES: u32 = 2;

    /// Whether neighbours may have different values. For a guard, whether they may take different ways.
    pub fn differs(&self, node: NodeId) -> bool {
        self.0[node] & Self::DIFFERS != 0
    }

    /// Whether the value is made of a varying, and not merely chosen by one.
    pub fn slopes(&self, node: NodeId) -> bool {
        self.0[node] & Self::SLOPES != 0
    }
}
