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

/// A moment on the simulation's clock, counted from its start in parts of a whole tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tick(pub u64);

impl Tick {
    pub const NEVER: Self = Self(u64::MAX);
    /// The parts of a whole tick. Around a fast hit, a tick lasts only a few of them.
    pub const PARTS: u64 = 1024;

    /// How many whole ticks have passed since `earlier`.
    pub fn since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) as f64 / Self::PARTS as f64
    }

    /// The tick that is `span` seconds later, if whole ticks last `seconds`. Without a span, it never comes.
    pub fn after(self, span: Option<f64>, seconds: f64) -> Self {
        let Some(span) = span else { return Self::NEVER };
        Self(self.0.saturating_add(((span / seconds).round() as u64).saturating_mul(Self::PARTS)))
    }
}

/// A tick, with the time that has led up to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub end: Tick,
    /// A power of two, of which `end` is a multiple. So the whole ticks are never passed over.
    pub parts: u64,
}

impl Interval {
    pub const FIRST: Self = Self { end: Tick(0), parts: Tick::PARTS };

    /// The next, which lasts no more than `longest` whole ticks if that can be.
    pub fn next(self, longest: f64) -> Self {
        let mut parts = Tick::PARTS;
        while parts > 1 && (parts as f64 > longest * Tick::PARTS as f64 || !self.end.0.is_multiple_of(parts))
        {
            parts /= 2;
        }
        Self { end: Tick(self.end.0 + parts), parts }
    }

    /// The earliest moment in it.
    pub fn start(self) -> Tick {
        Tick((self.end.0 + 1).saturating_sub(self.parts))
    }

    /// In whole ticks.
    pub fn length(self) -> f64 {
        self.parts as f64 / Tick::PARTS as f64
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
