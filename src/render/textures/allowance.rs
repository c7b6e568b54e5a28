//! Bounds the memory of all baked textures together. Small files can ask for a great deal, since they are scaled up.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

/// The texels that are left. A clone shares them.
#[derive(Clone)]
pub(super) struct Allowance(Arc<AtomicU64>);

/// Gives its texels back when it is dropped.
pub(super) struct Claim {
    allowance: Allowance,
    texels: u64,
}

impl Allowance {
    pub fn new(texels: u64) -> Self {
        Self(Arc::new(texels.into()))
    }

    pub fn claim(&self, texels: u64) -> Option<Claim> {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(texels)).ok()?;
        Some(Claim { allowance: self.clone(), texels })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.allowance.0.fetch_add(self.texels, Relaxed);
    }
}
