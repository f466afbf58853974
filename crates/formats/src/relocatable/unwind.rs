//! Splits `.eh_frame` among the functions that it describes.
//!
//! The table is a run of records, each behind its length. The next word is zero in a CIE, which names a personality
//! routine; in an FDE it is the distance back to its CIE. An FDE's first relocation is its function, and a further one
//! is its exception table. Both live only as long as that function does.

use super::graph::{Edge, Target};
use crate::bytes;
use std::collections::HashMap;

/// A CIE names one personality routine, and every FDE inherits that.
const MAX_INHERITED: usize = 1;

/// Each edge that a function's section gets from the table, with that section. `edges` is in order of offset.
pub(super) fn edges_by_function(table: &[u8], mut edges: &[Edge]) -> Vec<(u32, Edge)> {
    let mut found = Vec::new();
    let mut common: HashMap<usize, &[Edge]> = HashMap::new();
    let mut start = 0;
    while let Some((length, distance)) = bytes::u32_at(table, start).zip(bytes::u32_at(table, start + 4)) {
        let end = start + 4 + length as usize;
        let own;
        (own, edges) = edges.split_at(edges.partition_point(|edge| edge.offset < end as u64));
        if distance == 0 {
            common.insert(start, own);
        } else if let [Edge { target: Target::Section(function), .. }, rest @ ..] = own {
            let inherited = (start + 4).checked_sub(distance as usize).and_then(|cie| common.get(&cie).copied());
            let all = rest.iter().chain(inherited.unwrap_or_default().iter().take(MAX_INHERITED));
            found.extend(all.map(|&edge| (*function, Edge { offset: 0, ..edge })));
        }
        start = end;
    }
    found
}
