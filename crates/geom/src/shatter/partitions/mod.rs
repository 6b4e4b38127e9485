//! The patterns as walls between labelled cells. Each is flat here, and is made jagged afterwards.

mod blocks;
pub(super) mod brickwork;
mod chips;
pub(super) mod masonry;
pub(super) mod partition;
pub(super) mod rubble;
pub(super) mod window;
