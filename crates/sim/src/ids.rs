//! The numbers that name particles, ticks, groups, actors and rules, each a type of its own.

/// A particle's name. A fragment's is set aside when its source is cut, so it does not depend on when it breaks off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub u32);

impl Id {
    /// The ID that is `offset` after this one, in a range that was reserved together.
    pub fn plus(self, offset: usize) -> Self {
        Self(self.0 + offset as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A step of the simulation's clock, counted from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tick(pub u64);

impl Tick {
    pub const NEVER: Self = Self(u64::MAX);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// How many ticks have passed since `earlier`.
    pub fn since(self, earlier: Self) -> u64 {
        self.0 - earlier.0
    }

    /// The tick that is `span` seconds later, if ticks last `seconds`. Without a span, it never comes.
    pub fn after(self, span: Option<f64>, seconds: f64) -> Self {
        span.map_or(Self::NEVER, |span| Self(self.0.saturating_add((span / seconds).round() as u64)))
    }
}

/// A group's index in the particles' list of group names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group(pub u32);

impl Group {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An actor's index in the world's list of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ActorId(pub usize);

impl ActorId {
    pub fn plus(self, offset: usize) -> Self {
        Self(self.0 + offset)
    }

    pub fn index(self) -> usize {
        self.0
    }
}

/// A rule's index among those of its simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RuleId(pub usize);

impl RuleId {
    pub fn index(self) -> usize {
        self.0
    }
}
