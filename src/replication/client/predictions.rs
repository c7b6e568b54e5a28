//! The cells of one column that show a client's own edits, while the server has yet to judge those.

use crate::block::Block;
use std::collections::BTreeMap;

/// One fill can predict millions of cells, so they lie packed in order. Pages keep it cheap to insert among them.
const CELLS_PER_PAGE: u32 = 1024;

#[derive(Default)]
pub struct Predictions {
    pages: BTreeMap<u32, Vec<Prediction>>,
}

struct Prediction {
    cell: u32,
    /// The latest request that writes the cell.
    request: u32,
    on_server: Block,
}

impl Predictions {
    /// `old` is what the cell showed. That is the server's block, unless the cell is predicted already.
    pub fn add(&mut self, cell: u32, old: Block, request: u32) {
        let page = self.pages.entry(cell / CELLS_PER_PAGE).or_default();
        match find(page, cell) {
            Ok(index) => page[index].request = request,
            Err(index) => page.insert(index, Prediction { cell, request, on_server: old }),
        }
    }

    pub fn contains(&self, cell: u32) -> bool {
        self.pages.get(&(cell / CELLS_PER_PAGE)).is_some_and(|page| find(page, cell).is_ok())
    }

    /// The server's block in a cell that is predicted.
    pub fn on_server_mut(&mut self, cell: u32) -> Option<&mut Block> {
        let page = self.pages.get_mut(&(cell / CELLS_PER_PAGE))?;
        let index = find(page, cell).ok()?;
        Some(&mut page[index].on_server)
    }

    /// Takes out the cells that `request` was the last to write, in order, with the server's blocks.
    pub fn settle(&mut self, request: u32) -> Vec<(u32, Block)> {
        let mut settled = Vec::new();
        self.pages.retain(|_, page| {
            let own = page.extract_if(.., |prediction| prediction.request == request);
            settled.extend(own.map(|prediction| (prediction.cell, prediction.on_server)));
            !page.is_empty()
        });
        settled
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }
}

fn find(page: &[Prediction], cell: u32) -> Result<usize, usize> {
    page.binary_search_by_key(&cell, |prediction| prediction.cell)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::block::BlockRegistry;

    #[test]
    fn they_act_as_a_plain_map_does() {
        let registry = BlockRegistry::default();
        let blocks = ["air", "stone", "sand", "glass"].map(|name| registry.get(name).unwrap());
        let mut rng = fastrand::Rng::with_seed(6);
        let (mut predictions, mut plain) = (Predictions::default(), BTreeMap::<u32, (Block, u32)>::new());
        for _ in 0..20_000 {
            let (cell, block, request) = (rng.u32(..100) * 64, blocks[rng.usize(..4)], rng.u32(..4));
            match rng.u8(..10) {
                0..5 => {
                    predictions.add(cell, block, request);
                    plain.entry(cell).or_insert((block, request)).1 = request;
                }
                5..8 => {
                    let known = predictions.on_server_mut(cell).map(|known| core::mem::replace(known, block));
                    assert_eq!(known, plain.get_mut(&cell).map(|(known, _)| core::mem::replace(known, block)));
                }
                _ => {
                    let own = plain.extract_if(.., |_, (_, latest)| *latest == request);
                    let expected: Vec<_> = own.map(|(cell, (block, _))| (cell, block)).collect();
                    assert_eq!(predictions.settle(request), expected);
                }
            }
            assert_eq!(predictions.contains(cell), plain.contains_key(&cell));
            assert_eq!(predictions.is_empty(), plain.is_empty());
        }
    }
}
