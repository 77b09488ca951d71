//! Random work on a few lists, with no wait in between, against the same work on `Vec`s.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};

use super::support::*;

const LISTS: usize = 4;

/// The largest has two segments on the least wgpu.
const SIZES: [usize; 8] = [0, 1, 2, 31, 257, 1025, 4097, 6001];

#[derive(Clone, Default)]
struct Model {
    rows: Vec<Hit>,
    capacity: usize,
    /// Whether it, or a list that it was made from, has left out rows.
    lacks_rows: bool,
}

impl Model {
    fn extend(&mut self, rows: &[Hit]) {
        self.rows.extend(rows);
        self.lacks_rows |= self.rows.len() > self.capacity;
        self.rows.truncate(self.capacity);
    }
}

fn run(device: &Device, layout: &AnyLayout, seed: u64) -> Result<(), Error> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let all = hits(6001);
    let input = upload(device, &all, layout);
    let mut models = vec![Model { capacity: 7000, ..Model::default() }; LISTS];
    let mut lists = Vec::new();
    for model in &models {
        lists.push(List::<Hit>::with_layout(device, layout.clone(), model.capacity)?);
    }
    for _ in 0..24 {
        let to = random.random_range(0..LISTS);
        let pair = [to, (to + random.random_range(1..LISTS)) % LISTS];
        let [list, other] = lists.get_disjoint_mut(pair).unwrap();
        let [model, source] = models.get_disjoint_mut(pair).unwrap();
        let size = SIZES[random.random_range(0..SIZES.len())];
        match random.random_range(0..10) {
            0 => {
                list.clear()?;
                (model.rows, model.lacks_rows) = (Vec::new(), false);
            }
            1 => {
                let rows = &all[..size.min(model.capacity)];
                list.copy_from(&table(rows, layout))?;
                (model.rows, model.lacks_rows) = (rows.to_vec(), false);
            }
            2 | 3 => {
                list.append(&input.view(all.len() - size..))?;
                model.extend(&all[all.len() - size..]);
            }
            4 => {
                list.append(other)?;
                model.extend(&source.rows);
                model.lacks_rows |= source.lacks_rows;
            }
            5 => {
                select::launch(device, other, size as u32, list)?;
                let kept = source.rows.iter().filter(|hit| hit.id < size as u32);
                model.extend(&Vec::from_iter(kept.copied()));
                model.lacks_rows |= source.lacks_rows;
            }
            6 => {
                list.set_capacity(2 * size)?;
                model.capacity = 2 * size;
                model.extend(&[]);
            }
            7 => {
                list.fill(all[size / 2])?;
                model.rows.fill(all[size / 2]);
            }
            8 => (*list, *model) = (other.try_clone()?, source.clone()),
            _ => {
                *list = other.new_like()?;
                mix::launch(device, other, list)?;
                let mut rows = table(&vec![Hit::default(); source.rows.len()], layout);
                mix::run(&table(&source.rows, layout), &mut rows)?;
                *model = Model { rows: rows.to_vec(), ..*source };
            }
        }
    }
    for (list, model) in lists.iter().zip(&models) {
        // A new thread has been told of no overflow.
        let check = || {
            let is_full = matches!(list.count(), Err(Error::Fault { fault: Fault::ListFull, .. }));
            is_full == model.lacks_rows && download(list) == model.rows
        };
        let is_right = std::thread::scope(|scope| scope.spawn(check).join().unwrap());
        assert!(is_right, "seed {seed} as {layout} on {device:?}");
    }
    match device.sync() {
        Err(Error::Fault { fault: Fault::ListFull, .. }) => Ok(()),
        other => other,
    }
}

#[test]
fn random_work_on_lists_gives_what_it_gives_on_vecs() {
    let mut devices = soa_testing::all_devices();
    devices.extend(soa_testing::least_wgpu(Some(1 << 16)));
    for (device, seed) in devices.iter().flat_map(|device| (0..12).map(move |seed| (device, seed)))
    {
        run(device, &layouts()[seed as usize % 3], seed).unwrap();
    }
}
