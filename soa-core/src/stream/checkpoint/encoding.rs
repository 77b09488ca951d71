//! A snapshot as bytes.
//!
//! A number is 8 bytes, little-endian. Text and rows follow their length in bytes. In order:
//!
//! - [`MAGIC`] and [`VERSION`];
//! - the job, the rank, the number of ranks, and the step;
//! - the number of positions, and each one's name and value;
//! - the number of tables, and each one's name, kind, description, number of rows, and packed rows.
//!   The kind is `table`, `sum`, `minimum`, `maximum`, `histogram`, `histogram with regular bins`
//!   or `histogram with variable bins`;
//! - the CRC-32 of all before it, in 4 bytes. Every version ends so, which tells a later one from damage.

use std::path::Path;

use super::Snapshot;
use super::snapshot::Packed;
use crate::Error;
use crate::error::bad_file;

const MAGIC: &[u8; 8] = b"SOACKPT\0";
const VERSION: u64 = 1;

/// Whose a snapshot is.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    /// Any text that must be the same for a snapshot to be of use.
    pub job: String,
    /// The rank that saves it, from 0.
    pub rank: u64,
    /// The number of ranks.
    pub ranks: u64,
}

impl Snapshot {
    pub(crate) fn encode(&self, stamp: &Stamp, step: u64) -> Vec<u8> {
        let mut out = Writer(MAGIC.into());
        out.number(VERSION).bytes(&stamp.job).number(stamp.rank).number(stamp.ranks).number(step);
        out.number(self.positions.len() as u64);
        for (name, &position) in &self.positions {
            out.bytes(name).number(position);
        }
        out.number(self.tables.len() as u64);
        for (name, table) in &self.tables {
            out.bytes(name).bytes(&table.kind).bytes(&table.description);
            out.number(table.rows).bytes(&table.bytes);
        }
        let checksum = crc32fast::hash(&out.0);
        out.0.extend(checksum.to_le_bytes());
        out.0
    }

    /// The step and the snapshot in `bytes`, which come from `path`. Nothing if they are damaged, and
    /// an error if they are sound and of a later version or another job than `expected`.
    pub(crate) fn decode(
        bytes: &[u8],
        path: &Path,
        expected: &Stamp,
    ) -> Result<Option<(u64, Self)>, Error> {
        let checked = bytes
            .split_last_chunk()
            .filter(|(body, sum)| crc32fast::hash(body) == u32::from_le_bytes(**sum));
        let Some(body) = checked.and_then(|(body, _)| body.strip_prefix(MAGIC)) else {
            return Ok(None);
        };
        let mut reader = Reader(body);
        if let Some(version) = reader.number().filter(|&version| version != VERSION) {
            return Err(bad_file(
                path,
                format!("is a checkpoint of version {version}, which needs a later release"),
            ));
        }
        let Some((Stamp { job, rank, ranks }, step, snapshot)) = reader.all() else {
            return Ok(None);
        };
        let difference = if job != expected.job {
            format!("is of the job {job:?}, and this is {:?}", expected.job)
        } else if ranks != expected.ranks {
            format!("is of a job with {ranks} ranks, and this one has {}", expected.ranks)
        } else {
            return Ok((rank == expected.rank)
                .then(|| (step, Self { origin: Some(path.into()), ..snapshot })));
        };
        Err(bad_file(path, format!("{difference}; run it as before, or use another folder")))
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.number(bytes.as_ref().len() as u64).0.extend(bytes.as_ref());
        self
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn number(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    fn bytes(&mut self) -> Option<Vec<u8>> {
        let len = usize::try_from(self.number()?).ok()?;
        self.0.split_off(..len).map(<[u8]>::to_vec)
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?).ok()
    }

    /// What follows the version.
    fn all(&mut self) -> Option<(Stamp, u64, Snapshot)> {
        let stamp = Stamp { job: self.text()?, rank: self.number()?, ranks: self.number()? };
        let (step, mut snapshot) = (self.number()?, Snapshot::new());
        for _ in 0..self.number()? {
            snapshot.positions.insert(self.text()?, self.number()?);
        }
        for _ in 0..self.number()? {
            let (name, kind, description) = (self.text()?, self.text()?, self.text()?);
            let (rows, bytes) = (self.number()?, self.bytes()?);
            snapshot.tables.insert(name, Packed { kind, description, rows, bytes });
        }
        Some((stamp, step, snapshot))
    }
}
