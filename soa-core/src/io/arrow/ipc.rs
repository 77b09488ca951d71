//! Arrow's file and stream formats.
//!
//! The messages are fetched here, and only decoded by `arrow_ipc`, so that each length can be
//! checked before it is believed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use arrow_array::{ArrayRef, RecordBatchWriter};
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_ipc::{Field, Int, Type};
use arrow_schema::{ArrowError, SchemaRef};

use super::{BatchAppender, decoding};
use crate::io::column_set::Pages;
use crate::io::input::Input;
use crate::io::problem::Problem;
use crate::io::sink::Sink;

const WHAT: &str = "an Arrow file";

/// A message's description, and its data.
type Message = (Vec<u8>, Buffer);

pub(in crate::io) fn read(
    input: Input,
    is_stream: bool,
    sink: &mut Sink<'_, '_>,
) -> Result<(), Problem> {
    if is_stream { read_stream(input, sink) } else { read_file(input, sink) }
}

/// The schema comes first, and then each message in turn.
fn read_stream(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    let mut stream = BufReader::new(input.into_stream());
    let (first, _) = message(&mut stream)?.ok_or_else(truncated)?;
    let schema = |bytes| {
        decoding(WHAT, || arrow_ipc::root_as_message(bytes)).map(|one| one.header_as_schema())
    };
    let first = with_known_types(&first, schema(&first)?);
    let mut decoder = Decoder::new(schema(&first)?, sink)?;
    // The format lets a writer end a stream by closing it.
    while goes_on(&mut stream)?
        && let Some(next) = message(&mut stream)?
    {
        decoder.take(next, sink)?;
    }
    if goes_on(&mut stream)? {
        return Err(Problem::new(
            "goes on after the end of its Arrow stream; if it is several, give each as a file of its own",
        ));
    }
    Ok(())
}

fn goes_on(stream: &mut impl BufRead) -> Result<bool, Problem> {
    Ok(!stream.fill_buf().map_err(Problem::unreadable)?.is_empty())
}

/// A copy of `bytes`, which hold `schema`, that calls each of Polars' 128-bit integers 16 bytes.
/// Arrow has no such integers, and `arrow_ipc` would refuse the whole file for one.
fn with_known_types(bytes: &[u8], schema: Option<arrow_ipc::Schema<'_>>) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    let mut fields = Vec::from_iter(schema.and_then(|one| one.fields()).into_iter().flatten());
    while let Some(field) = fields.pop() {
        fields.extend(field.children().into_iter().flatten());
        if let Some(int) = field.type_as_int().filter(|int| int.bitWidth() == 128) {
            // Both types have their width as their first member.
            let [tag, width] = [(field._tab, Field::VT_TYPE_TYPE), (int._tab, Int::VT_BITWIDTH)]
                .map(|(table, member)| table.loc() + usize::from(table.vtable().get(member)));
            (copy[tag], copy[width]) = (Type::FixedSizeBinary.0, 16);
        }
    }
    copy
}

/// A footer has the schema, and says where the messages are.
fn read_file(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    /// The footer's length, and `ARROW1`.
    const TRAILER: u64 = 10;

    let (mut file, size) = input.into_seekable()?;
    let mut at = |start: Option<u64>, len: u64| {
        file.seek(SeekFrom::Start(start.ok_or_else(truncated)?)).map_err(Problem::unreadable)?;
        exactly(&mut file, len)
    };
    let end = at(size.checked_sub(TRAILER), TRAILER)?.try_into().expect("it has that length");
    let len = read_footer_length(end).map_err(|_| truncated())? as u64;
    let footer = at(size.checked_sub(TRAILER + len), len)?;
    let parsed = |bytes| decoding(WHAT, || arrow_ipc::root_as_footer(bytes));
    let footer = with_known_types(&footer, parsed(&footer)?.schema());
    let footer = parsed(&footer)?;
    let mut decoder = Decoder::new(footer.schema(), sink)?;
    if !decoder.appender.has_lists() {
        let mut rows = footer.recordBatches().into_iter().flatten().map(|b| rows_in(&mut file, b));
        let rows = rows.try_fold(0, |sum, rows| rows.map(|rows| rows.saturating_add(sum)))?;
        sink.admit(rows)?;
    }
    // Only a batch's data would tell how many items its lists have.
    let may_pass = !sink.wants_all_rows() && decoder.appender.counted().is_empty();
    for block in [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten() {
        if may_pass
            && let rows @ 1.. = rows_in(&mut file, block)?
            && sink.wanted_rows(rows).next().is_none()
        {
            decoder.appender.pass(rows, |_| 0, sink);
            decoder.stored = decoder.stored.saturating_add(block.bodyLength() as u64).min(size);
            continue;
        }
        file.seek(SeekFrom::Start(block.offset() as u64)).map_err(|_| truncated())?;
        decoder.take(message(&mut file)?.ok_or_else(truncated)?, sink)?;
    }
    Ok(())
}

/// The rows that the batch at `block` says that it has.
fn rows_in(file: &mut File, block: &arrow_ipc::Block) -> Result<usize, Problem> {
    file.seek(SeekFrom::Start(block.offset() as u64)).map_err(|_| truncated())?;
    let description = description(file)?.ok_or_else(truncated)?;
    let batch =
        decoding(WHAT, || arrow_ipc::root_as_message(&description))?.header_as_record_batch();
    Ok(batch.and_then(|batch| batch.length().try_into().ok()).unwrap_or(0))
}

/// The next message, or nothing at the mark that ends a stream.
fn message(stream: &mut impl Read) -> Result<Option<Message>, Problem> {
    let Some(description) = description(stream)? else { return Ok(None) };
    let body = decoding(WHAT, || arrow_ipc::root_as_message(&description))?.bodyLength();
    Ok(Some((description, Buffer::from_vec(exactly(stream, body as u64)?))))
}

/// The first part of the next message.
fn description(stream: &mut impl Read) -> Result<Option<Vec<u8>>, Problem> {
    let mut word = || {
        Ok::<_, Problem>(u32::from_le_bytes(
            exactly(stream, 4)?.try_into().expect("it has that length"),
        ))
    };
    // Files from before Arrow 0.15 have no marker before the length.
    let len = word().and_then(|first| if first == u32::MAX { word() } else { Ok(first) })?;
    (len > 0).then(|| exactly(stream, len.into())).transpose()
}

/// The next `len` bytes. The memory grows with what is really there.
fn exactly(stream: &mut impl Read, len: u64) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::with_capacity(len.min(64 << 20) as usize);
    stream.take(len).read_to_end(&mut bytes).map_err(Problem::unreadable)?;
    if bytes.len() as u64 == len { Ok(bytes) } else { Err(truncated()) }
}

fn truncated() -> Problem {
    Problem::new("is an Arrow file that ends early, so it is truncated or damaged")
}

struct Decoder {
    schema: SchemaRef,
    appender: BatchAppender,
    dictionaries: HashMap<i64, ArrayRef>,
    /// The bytes of the messages so far.
    stored: u64,
}

impl Decoder {
    fn new(schema: Option<arrow_ipc::Schema<'_>>, sink: &Sink<'_, '_>) -> Result<Self, Problem> {
        let schema = decoding(WHAT, || match schema {
            Some(schema) if schema.endianness().equals_to_target_endianness() => {
                try_fb_to_schema(schema).map_err(|error| error.to_string())
            }
            _ => Err("it has no schema, or one for another byte order".into()),
        })?;
        Ok(Self {
            appender: BatchAppender::new(schema.fields(), sink)?,
            schema: schema.into(),
            dictionaries: HashMap::new(),
            stored: 0,
        })
    }

    fn take(
        &mut self,
        (description, body): Message,
        sink: &mut Sink<'_, '_>,
    ) -> Result<(), Problem> {
        self.stored += (description.len() + body.len()) as u64;
        let message = decoding(WHAT, || arrow_ipc::root_as_message(&description))?;
        let (version, dictionary) = (message.version(), message.header_as_dictionary_batch());
        let batch = message.header_as_record_batch().or_else(|| dictionary?.data());
        let batch = decoding(WHAT, || batch.ok_or("a message is no batch"))?;
        let unpacked = unpacked_size(batch, &body);
        sink.max_decoded.check(unpacked, self.stored)?;
        sink.admit_batch(unpacked)?;
        if let Some(dictionary) = dictionary {
            return decoding(WHAT, || {
                read_dictionary(&body, dictionary, &self.schema, &mut self.dictionaries, &version)
            });
        }
        if !self.appender.has_lists() {
            sink.admit(batch.length().try_into().unwrap_or(0))?;
        }
        let batch = decoding(WHAT, || {
            read_record_batch(
                &body,
                batch,
                self.schema.clone(),
                &self.dictionaries,
                Some(self.appender.roots()),
                &version,
            )
        })?;
        self.appender.push(batch.columns(), batch.num_rows(), self.stored, sink)
    }
}

/// What a compressed batch says that it unpacks to. Each buffer starts with its own size.
fn unpacked_size(batch: arrow_ipc::RecordBatch<'_>, body: &[u8]) -> u64 {
    let buffers = batch.compression().and(batch.buffers()).into_iter().flatten();
    let sizes = buffers.filter(|buffer| buffer.length() > 0).filter_map(|buffer| {
        u64::try_from(i64::from_le_bytes(*body.get(buffer.offset() as usize..)?.first_chunk()?))
            .ok()
    });
    sizes.fold(0, u64::saturating_add)
}

pub(in crate::io) fn write(
    file: &mut File,
    pages: &mut Pages<'_, '_>,
    is_stream: bool,
) -> io::Result<()> {
    fn write_all(
        writer: Result<impl RecordBatchWriter, ArrowError>,
        pages: &mut Pages<'_, '_>,
    ) -> io::Result<()> {
        let mut writer = writer.map_err(io::Error::other)?;
        pages.for_each(|set, rows| writer.write(&set.batch(rows)).map_err(io::Error::other))?;
        writer.close().map_err(io::Error::other)
    }
    let (schema, mut out) = (pages.set.arrow_schema(), BufWriter::new(file));
    if is_stream {
        write_all(StreamWriter::try_new(&mut out, &schema), pages)?;
    } else {
        write_all(FileWriter::try_new(&mut out, &schema), pages)?;
    }
    out.flush()
}
