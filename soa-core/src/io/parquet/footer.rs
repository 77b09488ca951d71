//! The footer of a Parquet file, mended where the `parquet` crate would refuse a sound file.

use std::ops::Range;
use std::sync::Arc;

use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema_by_columns};
use parquet::errors::Result as Decoded;
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{FileMetaData, FooterTail, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::depth::depth;
use super::dremio;
use super::shared::{Shared, decode};
use crate::io::guard::brief;
use crate::io::limits::MAX_DEPTH;
use crate::io::problem::Problem;

pub(super) struct Footer {
    pub metadata: ArrowReaderMetadata,
    /// Where it is in the file.
    pub bytes: Range<u64>,
    /// The outermost columns whose types Arrow lacks, each with the cause.
    lacking: Vec<(usize, String)>,
}

impl Footer {
    pub(super) fn read(file: &Shared) -> Result<Self, Problem> {
        let start = decode(|| {
            let before = |len: usize| file.len().saturating_sub(len as u64);
            let tail = file.get_bytes(before(FOOTER_SIZE), FOOTER_SIZE)?;
            FooterTail::try_from(&tail[..]).map(|tail| before(FOOTER_SIZE + tail.metadata_length()))
        })?;
        let footer = decode(|| file.get_read(start))?;
        let depth = decode(|| depth(footer))?;
        if depth > MAX_DEPTH {
            return Err(Problem::new(format!(
                "has a column that is nested {depth} levels deep, and the limit is {MAX_DEPTH}; \
                 save the file without it"
            )));
        }
        let (metadata, lacking) = decode(|| {
            let stored = ParquetMetaDataReader::new().parse_and_finish(file).or_else(|error| {
                let footer = file.get_bytes(start, (file.len() - start) as usize).ok();
                let mended = footer.and_then(|footer| dremio::mended(&footer).ok());
                mended
                    .and_then(|one| ParquetMetaDataReader::decode_metadata(&one).ok())
                    .ok_or(error)
            })?;
            let stored = Arc::new(without_dictionaries_at_zero(stored)?);
            match ArrowReaderMetadata::try_new(stored.clone(), ArrowReaderOptions::new()) {
                Ok(metadata) => Ok((metadata, Vec::new())),
                Err(_) => with_known_types(&stored),
            }
        })?;
        Ok(Self { metadata, bytes: start..file.len(), lacking })
    }

    /// Refuses to read `roots` if one of them only stands in for a column.
    pub(super) fn check_types(&self, roots: &[usize]) -> Result<(), Problem> {
        let needed = self.lacking.iter().find(|(root, _)| roots.contains(root));
        needed.map_or(Ok(()), |(root, cause)| {
            let reason = format!("has a type that is not read ({cause}); save it as plain numbers");
            Err(Problem::new(reason).in_column(self.metadata.schema().field(*root).name()))
        })
    }
}

/// Some versions of parquet-mr give the offset 0 for a dictionary that is not there.
fn without_dictionaries_at_zero(metadata: ParquetMetaData) -> Decoded<ParquetMetaData> {
    let mut builder = metadata.into_builder();
    let mut groups = builder.take_row_groups();
    for chunk in groups.iter_mut().flat_map(|group| group.columns_mut()) {
        if chunk.dictionary_page_offset() == Some(0) {
            *chunk = chunk.clone().into_builder().set_dictionary_page_offset(None).build()?;
        }
    }
    Ok(builder.set_row_groups(groups).build())
}

/// Does without the Arrow schema that the writer has added, which may name a type such as Polars'
/// `Int128`. A column whose Parquet type is lacking too gets a stand-in, and is listed.
fn with_known_types(
    stored: &ParquetMetaData,
) -> Decoded<(ArrowReaderMetadata, Vec<(usize, String)>)> {
    let (file, mut lacking) = (stored.file_metadata(), Vec::new());
    let holding = |fields: Vec<TypePtr>| {
        let root = Type::group_type_builder(file.schema().name()).with_fields(fields).build();
        root.map(|root| SchemaDescriptor::new(root.into()))
    };
    let mut fields = file.schema().get_fields().to_vec();
    for (root, field) in fields.iter_mut().enumerate() {
        let alone = holding(vec![field.clone()])?;
        if let Err(cause) = parquet_to_arrow_schema_by_columns(&alone, ProjectionMask::all(), None)
        {
            lacking.push((root, brief(cause)));
            *field = unannotated(field)?;
        }
    }
    let schema = holding(fields)?.into();
    let file = FileMetaData::new(file.version(), file.num_rows(), None, None, schema, None);
    let metadata = ParquetMetaData::new(file, stored.row_groups().to_vec());
    Ok((ArrowReaderMetadata::try_new(metadata.into(), ArrowReaderOptions::new())?, lacking))
}

/// `ty` as it is stored, without what its bytes and groups mean.
fn unannotated(ty: &Type) -> Decoded<TypePtr> {
    let (name, repetition) = (ty.name(), ty.get_basic_info().repetition());
    let plain = match ty {
        &Type::PrimitiveType { physical_type, type_length, .. } => {
            let builder = Type::primitive_type_builder(name, physical_type);
            builder.with_length(type_length).with_repetition(repetition).build()
        }
        Type::GroupType { fields, .. } => {
            let fields = fields.iter().map(|field| unannotated(field)).collect::<Decoded<_>>()?;
            Type::group_type_builder(name).with_fields(fields).with_repetition(repetition).build()
        }
    };
    plain.map(Arc::new)
}
