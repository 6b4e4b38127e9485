//! Choices: enums that are declared together with the names and labels of their options.

/// An enum that a parameter chooses a variant of. [`choice!`](crate::choice) declares one.
pub trait Choice: Copy + 'static {
    /// The name, as graphs and flags spell it, and the label of each option.
    const OPTIONS: &'static [(&'static str, &'static str)];
    /// The variants, in the same order.
    const ALL: &'static [Self];

    /// The option at `index`, or the last one if there are fewer. A graph may give an option by its index.
    fn from_index(index: usize) -> Self {
        Self::ALL[index.min(Self::ALL.len() - 1)]
    }

    /// The option's name.
    fn name(self) -> &'static str;
}

/// Declares an enum that is a [`Choice`]. Saved graphs may hold an option's index, so a new option goes last.
///
/// ```
/// use flinders_value::{Choice, choice};
///
/// choice! {
///     pub enum Side {
///         Outside = ("outside", "Outside"),
///         Inside = ("inside", "Inside"),
///     }
/// }
/// assert_eq!(Side::from_index(1), Side::Inside);
/// assert_eq!(Side::Outside.name(), "outside");
/// ```
#[macro_export]
macro_rules! choice {
    (
        $(#[$about:meta])*
        $visibility:vis enum $choice:ident {
            $($(#[$about_variant:meta])* $variant:ident = ($name:literal, $label:literal)),+ $(,)?
        }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $(#[$about])*
        $visibility enum $choice {
            $($(#[$about_variant])* $variant),+
        }

        impl $crate::Choice for $choice {
            const OPTIONS: &'static [(&'static str, &'static str)] = &[$(($name, $label)),+];
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                let (name, _label) = Self::OPTIONS[self as usize];
                name
            }
        }
    };
}
