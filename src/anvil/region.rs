//! Region files: a header of 1,024 slots, then each chunk's record in whole sectors.

use super::{
    compression::{self, ZLIB},
    error::{Parsed, damaged},
    folder::RegionPos,
};
use crate::{atomic_file::replace_file, coords::ColumnPos};
use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::SystemTime,
};

const SECTOR: usize = 4096;
const MAX_SECTORS: usize = 255;
/// A record starts with its length and its compression type.
const RECORD_HEAD: usize = 5;
/// Added to the compression type when the data is in a file of its own.
const EXTERNAL: u8 = 128;

pub(super) struct Region {
    path: PathBuf,
    file: File,
    header: Vec<u8>,
}

struct Record {
    method: u8,
    /// One byte longer than stated, where the file allows: some writers state one too few.
    data: Vec<u8>,
    stated_length: usize,
    timestamp: [u8; 4],
}

fn slot(column: ColumnPos) -> usize {
    ((column.x & 31) + 32 * (column.z & 31)) as usize * 4
}

fn external_path(region: &Path, column: ColumnPos) -> PathBuf {
    region.with_file_name(format!("c.{}.{}.mcc", column.x, column.z))
}

impl Region {
    /// None if the file is missing or empty.
    pub fn open(path: &Path) -> Parsed<Option<Self>> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        let mut header = Vec::with_capacity(2 * SECTOR);
        if (&file).take(2 * SECTOR as u64).read_to_end(&mut header)? == 0 {
            return Ok(None);
        }
        // As in the game, the slots past the end of a short file are empty.
        header.resize(2 * SECTOR, 0);
        Ok(Some(Self { path: path.to_owned(), file, header }))
    }

    fn record(&mut self, column: ColumnPos) -> Parsed<Option<Record>> {
        let entry = |offset: usize| self.header[offset + slot(column)..].as_chunks::<4>().0[0];
        let (sector, timestamp) = (u32::from_be_bytes(entry(0)) >> 8, entry(SECTOR));
        match sector {
            0 => return Ok(None),
            1 => return Err(damaged("its record starts inside the header")),
            _ => self.file.seek(SeekFrom::Start(u64::from(sector) * SECTOR as u64))?,
        };
        let (mut start, cut_short) = ([0; RECORD_HEAD], || damaged("its record runs past the end of the file"));
        self.file.read_exact(&mut start).map_err(|_| cut_short())?;
        let stated_length = u32::from_be_bytes(start.as_chunks().0[0]) as usize;
        if !(1..=MAX_SECTORS * SECTOR).contains(&stated_length) {
            return Err(damaged(format!("its record has the impossible length {stated_length}")));
        }
        let mut data = Vec::with_capacity(stated_length);
        if (&self.file).take(stated_length as u64).read_to_end(&mut data)? + 1 < stated_length {
            return Err(cut_short());
        }
        Ok(Some(Record { method: start[4], data, stated_length, timestamp }))
    }

    /// The chunk's NBT, unpacked.
    pub fn chunk(&mut self, column: ColumnPos) -> Parsed<Option<Vec<u8>>> {
        let Some(Record { method, mut data, .. }) = self.record(column)? else { return Ok(None) };
        if method & EXTERNAL != 0 {
            let path = external_path(&self.path, column);
            data = compression::read_capped(
                File::open(&path).map_err(|error| damaged(format!("{}: {error}", path.display())))?,
            )?;
        }
        compression::unpack(method & !EXTERNAL, &data).map(Some)
    }
}

/// Opens the file anew, so that one replaced by an export is never read through a stale header.
pub(super) fn read_chunk(path: &Path, column: ColumnPos) -> Parsed<Option<Vec<u8>>> {
    match Region::open(path)? {
        Some(mut region) => region.chunk(column),
        None => Ok(None),
    }
}

/// Replaces a region file with one that has these zlib-compressed chunks, and all its others.
pub(super) fn write_region(path: &Path, pos: RegionPos, chunks: &BTreeMap<ColumnPos, Vec<u8>>) -> Parsed<()> {
    let (mut old, mut bytes) = (Region::open(path)?, vec![0; 2 * SECTOR]);
    let timestamp = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as u32).to_be_bytes();
    for column in pos.columns() {
        let record = match (chunks.get(&column), &mut old) {
            (Some(data), _) if RECORD_HEAD + data.len() > MAX_SECTORS * SECTOR => {
                replace_file(&external_path(path, column), data)?;
                Some(Record { method: ZLIB | EXTERNAL, data: Vec::new(), stated_length: 1, timestamp })
            }
            (Some(data), _) => {
                Some(Record { method: ZLIB, data: data.clone(), stated_length: data.len() + 1, timestamp })
            }
            (None, Some(old)) => {
                old.record(column).map_err(|error| damaged(format!("chunk {column} could not be kept: {error}")))?
            }
            (None, None) => None,
        };
        let Some(record) = record else { continue };
        let (start, sectors) = (bytes.len() / SECTOR, (RECORD_HEAD + record.data.len()).div_ceil(SECTOR));
        bytes.extend((record.stated_length as u32).to_be_bytes().into_iter().chain([record.method]).chain(record.data));
        bytes.resize((start + sectors) * SECTOR, 0);
        bytes[slot(column)..][..4].copy_from_slice(&((start << 8 | sectors.min(MAX_SECTORS)) as u32).to_be_bytes());
        bytes[SECTOR + slot(column)..][..4].copy_from_slice(&record.timestamp);
    }
    drop(old);
    Ok(replace_file(path, &bytes)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anvil::{
        AnvilSection,
        compression::tests::pack,
        nbt::{self, Compound},
        parse_anything,
    };
    use fastnbt::{ByteArray, Value};
    use std::fs;

    fn sample() -> Compound {
        let section =
            AnvilSection::from_heights(-4, "minecraft:oak_log[axis=y]", |x, z| (x + z) as i32 / 2 - 64, false);
        nbt::build([
            ("DataVersion", Value::Int(3953)),
            ("sections", Value::List(vec![Value::Compound(section.to_tags(3953).unwrap())])),
        ])
    }

    #[test]
    fn every_compression_is_read_unpadded_understated_and_external() {
        let (folder, root, column) = (tempfile::tempdir().unwrap(), sample(), ColumnPos::new(-32, 0));
        let path = RegionPos::of(column).path_in(folder.path());
        for method in 1..=4 {
            let packed = pack(method, &nbt::write(&root).unwrap());
            fs::write(external_path(&path, column), &packed).unwrap();
            for (length, method, data) in
                [(packed.len() + 1, method, &packed[..]), (packed.len(), method, &packed), (1, method + 128, &[])]
            {
                fs::write(
                    &path,
                    [&[0, 0, 2, 1], &[0; 8188][..], &(length as u32).to_be_bytes(), &[method], data].concat(),
                )
                .unwrap();
                assert_eq!(nbt::parse(&read_chunk(&path, column).unwrap().unwrap()).unwrap(), root);
            }
        }
    }

    #[test]
    fn a_rewrite_keeps_other_chunks_and_moves_huge_ones_out() {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let path = RegionPos(0, 0).path_in(folder.path());
        let huge =
            nbt::build([("noise", Value::ByteArray(ByteArray::new((0..1_100_000).map(|_| rng.i8(..)).collect())))]);
        let chunks =
            [(ColumnPos::new(3, 4), huge), (ColumnPos::new(31, 31), sample()), (ColumnPos::new(0, 0), sample())];
        for (column, root) in &chunks {
            write_region(&path, RegionPos(0, 0), &[(*column, pack(2, &nbt::write(root).unwrap()))].into()).unwrap();
        }
        let mut region = Region::open(&path).unwrap().unwrap();
        assert!(
            chunks.iter().all(|(column, root)| nbt::parse(&region.chunk(*column).unwrap().unwrap()).unwrap() == *root)
        );
        assert_eq!((folder.path().read_dir().unwrap().count(), path.metadata().unwrap().len()), (2, 5 * 4096));
    }

    #[test]
    fn a_rewrite_keeps_the_last_byte_of_an_understated_record_that_spills_into_another_sector() {
        let (folder, kept) = (tempfile::tempdir().unwrap(), ColumnPos::new(0, 0));
        let path = RegionPos(0, 0).path_in(folder.path());
        let plain = vec![7_u8; SECTOR + 1 - RECORD_HEAD];
        let mut file = vec![0_u8, 0, 2, 2];
        file.resize(2 * SECTOR, 0);
        file.extend((plain.len() as u32).to_be_bytes());
        file.push(compression::UNCOMPRESSED);
        file.extend_from_slice(&plain);
        fs::write(&path, file).unwrap();
        assert_eq!(read_chunk(&path, kept).unwrap().unwrap(), plain);

        write_region(&path, RegionPos(0, 0), &[(ColumnPos::new(1, 0), pack(ZLIB, b"new"))].into()).unwrap();
        assert_eq!(read_chunk(&path, kept).unwrap().unwrap(), plain);
    }

    #[test]
    fn mutated_chunks_never_panic() {
        let (plain, mut rng) = (nbt::write(&sample()).unwrap(), fastrand::Rng::with_seed(6));
        let mut refused = 0;
        for round in 0..4000 {
            let method = [3, 3, 3, 1, 2, 4][round % 6];
            let mut record = [vec![method], pack(method, &plain)].concat();
            assert!(round >= 6 || parse_anything(&record));
            for _ in 0..rng.usize(1..6) {
                let at = rng.usize(..record.len());
                record[at] = rng.u8(..);
            }
            record.truncate(if rng.u8(..8) == 0 { rng.usize(..record.len()) } else { usize::MAX });
            refused += usize::from(!parse_anything(&record));
        }
        assert!(refused > 2000);
    }
}
