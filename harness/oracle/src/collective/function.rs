//! The collective functions, independent of their names in OpenCL C or SPIR-V.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
}

impl Operator {
    pub fn is_logical(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr | Self::LogicalXor)
    }
}

/// The lanes that contribute to the result of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    All,
    Inclusive,
    Exclusive,
    Cluster(usize),
}

/// Lane indices and deltas derive from the `selector` of the group or of the calling lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// A reduction or a scan.
    Fold(Operator, Span),
    /// The source lane is the group's `selector` modulo the group size.
    Broadcast,
    BroadcastFirst,
    /// The source lane is the lane's `selector` modulo the group size.
    Shuffle,
    /// The delta is the lane's `selector` modulo `lane_index + 1`.
    ShuffleUp,
    /// The delta is the lane's `selector` modulo `group_size - lane_index`.
    ShuffleDown,
    /// Rotates by the group's `selector`, within `max_size` lanes or a cluster of this size.
    Rotate(Option<usize>),
    Elect,
    AllEqual,
    Ballot,
    InverseBallot,
    /// The bit index is the source lane of [`Function::Shuffle`].
    BitExtract,
    BitCount(Span),
    FindLowest,
    FindHighest,
    /// Whether the bits of the lower lanes, the calling lane and the higher lanes are set.
    Mask([bool; 3]),
}
