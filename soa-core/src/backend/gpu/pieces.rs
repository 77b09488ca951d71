//! A transfer, cut into pieces that a staging buffer of bounded size holds.

use crate::layout::Run;

/// The most bytes that are staged at a time. It is enough to keep the bus busy. On wgpu, a staging
/// buffer that cannot be had costs the whole device.
pub(crate) const PIECE: usize = 8 << 20;

/// Runs that are staged together.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Piece {
    /// Each with where it starts in the staging buffer, which is a multiple of 4.
    pub runs: Vec<(usize, Run)>,
    /// Up to [`PIECE`], and a multiple of 4.
    pub bytes: usize,
}

pub(crate) fn pieces(runs: &[Run]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for &(mut run) in runs {
        while run.len > 0 {
            let piece = match pieces.last_mut() {
                Some(piece) if piece.bytes < PIECE => piece,
                _ => pieces.push_mut(Piece::default()),
            };
            let len = run.len.min(PIECE - piece.bytes);
            piece.runs.push((piece.bytes, Run { len, ..run }));
            piece.bytes += len.next_multiple_of(4);
            run = Run { whole: run.whole + len, segment: run.segment + len, len: run.len - len };
        }
    }
    pieces
}

impl Piece {
    /// Gives `put` each part of the staging buffer, with its start and its bytes.
    pub(crate) fn pack(&self, whole: &[u8], mut put: impl FnMut(usize, &[u8])) {
        for &(start, run) in &self.runs {
            put(start, &whole[run.whole..][..run.len]);
            put(start + run.len, &[0; 3][..run.len.next_multiple_of(4) - run.len]);
        }
    }

    /// Copies the piece from its staging buffer to the whole table.
    pub(crate) fn unpack(&self, staged: &[u8], whole: &mut [u8]) {
        for &(start, run) in &self.runs {
            whole[run.whole..][..run.len].copy_from_slice(&staged[start..][..run.len]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{PIECE, Piece, Run, pieces};

    #[test]
    fn short_runs_share_a_piece_and_long_ones_are_split_on_a_word() {
        let run = |whole, segment, len| Run { whole, segment, len };
        let first = vec![(0, run(1, 0, 5)), (8, run(100, 64, PIECE - 8))];
        let second = vec![(0, run(92 + PIECE, 56 + PIECE, 9))];
        assert_eq!(
            pieces(&[run(1, 0, 5), run(7, 32, 0), run(100, 64, PIECE + 1)]),
            [Piece { runs: first, bytes: PIECE }, Piece { runs: second, bytes: 12 }]
        );
    }
}
