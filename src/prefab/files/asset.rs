use super::MAX_BYTES;
use crate::prefab::{Prefab, PrefabError};
use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    reflect::TypePath,
    tasks::futures_lite::AsyncReadExt,
};

#[derive(TypePath)]
pub(in crate::prefab) struct PrefabLoader;

impl AssetLoader for PrefabLoader {
    type Asset = Prefab;
    type Settings = ();
    type Error = PrefabError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Prefab, PrefabError> {
        let mut bytes = Vec::new();
        reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        let mut variants = Prefab::variants_from_bytes(&bytes)?;
        if variants.len() > 1 {
            for (index, variant) in variants.iter().enumerate() {
                context.add_labeled_asset(format!("Palette{index}"), variant.clone());
            }
        }
        Ok(variants.swap_remove(0))
    }

    fn extensions(&self) -> &[&str] {
        &["vox", "schem", "litematic", "nbt"]
    }
}
