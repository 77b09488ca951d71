//! Takes an RNTuple apart, and puts it together with new checksums. So a change gets past them.

use twox_hash::XxHash3_64;

/// The uncompressed parts of a file.
#[derive(Clone)]
pub struct Unsealed {
    file: Vec<u8>,
    anchor_start: usize,
    /// Its fields, which its checksum covers.
    pub anchor: Vec<u8>,
    /// An envelope is without its first word and its checksum.
    pub header: Vec<u8>,
    pub footer: Vec<u8>,
    /// Each with the position of its link in the footer.
    pub page_lists: Vec<(usize, Vec<u8>)>,
    /// All of them, which are to follow the file and have no checksums.
    pub pages: Vec<u8>,
}

pub fn word(bytes: &[u8], at: usize) -> i64 {
    i64::from_le_bytes(bytes[at..][..8].try_into().unwrap())
}

fn half_word(bytes: &[u8], at: usize) -> i32 {
    i32::from_le_bytes(bytes[at..][..4].try_into().unwrap())
}

pub fn put(bytes: &mut [u8], at: usize, new: &[u8]) {
    bytes[at..][..new.len()].copy_from_slice(new);
}

pub fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

/// The position after the frame that starts `at`.
pub fn after(bytes: &[u8], at: usize) -> usize {
    at + word(bytes, at).unsigned_abs() as usize
}

/// The positions of the frames in the list that starts `at`.
pub fn frames(bytes: &[u8], at: usize) -> Vec<usize> {
    let mut next = at + 12;
    let starts = (0..half_word(bytes, at + 8)).map(|_| {
        let start = next;
        next = after(bytes, start);
        start
    });
    starts.collect()
}

/// Small blobs are one block of zstd, or not compressed.
fn inflated(stored: &[u8]) -> Vec<u8> {
    match stored.strip_prefix(b"ZS\x01") {
        Some(block) => zstd::decode_all(&block[6..]).unwrap(),
        None => stored.to_vec(),
    }
}

impl Unsealed {
    /// The anchor must not be compressed.
    pub fn new(file: Vec<u8>) -> Self {
        let anchor_start = find(&file, b"\x40\0\0\x42\0\x02\0\x01").unwrap() + 6;
        let anchor = file[anchor_start..][..64].to_vec();
        let blob = |start: i64, len: i64| inflated(&file[start as usize..][..len as usize]);
        let envelope = |start, len| {
            let bytes = blob(start, len);
            bytes[8..bytes.len() - 8].to_vec()
        };
        let linked =
            |at| envelope(word(&anchor, at).swap_bytes(), word(&anchor, at + 8).swap_bytes());
        let (header, footer) = (linked(8), linked(32));

        let (mut page_lists, mut pages) = (Vec::new(), Vec::new());
        for link in frames(&footer, after(&footer, 16)).into_iter().map(|group| group + 28) {
            let mut list = envelope(word(&footer, link + 12), half_word(&footer, link + 8).into());
            let clusters = frames(&list, after(&list, 8));
            for column in Vec::from_iter(clusters.into_iter().flat_map(|at| frames(&list, at))) {
                for at in (0..half_word(&list, column + 8) as usize).map(|i| column + 12 + 16 * i) {
                    let page = blob(word(&list, at + 8), half_word(&list, at + 4).into());
                    let count = half_word(&list, at).abs();
                    put(&mut list, at, &count.to_le_bytes());
                    put(&mut list, at + 4, &(page.len() as u32).to_le_bytes());
                    put(&mut list, at + 8, &((file.len() + pages.len()) as u64).to_le_bytes());
                    pages.extend(page);
                }
            }
            page_lists.push((link, list));
        }
        Self { file, anchor_start, anchor, header, footer, page_lists, pages }
    }

    /// The position of the header's list of fields, which those of columns and aliases follow.
    pub fn fields(&self) -> usize {
        (0..3).fold(8, |at, _| at + 4 + half_word(&self.header, at) as usize)
    }

    pub fn sealed(mut self) -> Vec<u8> {
        self.file.extend(self.pages);
        let mut add = |kind: u64, payload: &[u8]| {
            let (start, len) = (self.file.len(), payload.len() as u64 + 16);
            self.file.extend((len << 16 | kind).to_le_bytes().iter().chain(payload));
            let checksum = XxHash3_64::oneshot(&self.file[start..]).to_le_bytes();
            self.file.extend(checksum);
            (start as u64, len, checksum)
        };
        let header = add(1, &self.header);
        for (link, mut list) in self.page_lists {
            put(&mut list, 0, &header.2);
            let (start, len, _) = add(3, &list);
            put(&mut self.footer, link, &len.to_le_bytes());
            put(&mut self.footer, link + 8, &(len as u32).to_le_bytes());
            put(&mut self.footer, link + 12, &start.to_le_bytes());
        }
        put(&mut self.footer, 8, &header.2);
        for (at, (start, len, _)) in [(8, header), (32, add(2, &self.footer))] {
            put(&mut self.anchor, at, [start, len, len].map(u64::to_be_bytes).as_flattened());
        }
        self.anchor.extend(XxHash3_64::oneshot(&self.anchor).to_be_bytes());
        put(&mut self.file, self.anchor_start, &self.anchor);
        self.file
    }
}
