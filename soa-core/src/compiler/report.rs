//! The 32-bit words in which the rows of a launch on a GPU report what went wrong.
//!
//! All start as 0. A row is reported as its complement, so that the atomic maximum finds the lowest.
//!
//! | words | hold |
//! |---|---|
//! | one for each [`Fault`] | the lowest row with that fault |
//! | [`CUT_SHORT`] | the lowest row whose loops the driver ended early |
//! | three for each list | the lowest row whose record did not fit, and the low and the high half of how many did not |

use crate::Fault;

pub(crate) const CUT_SHORT: usize = Fault::ALL.len();

/// The first word of the list that comes after `lists` others, and so the length of a report for that many.
pub(crate) const fn after_lists(lists: usize) -> usize {
    CUT_SHORT + 1 + 3 * lists
}
