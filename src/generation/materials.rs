//! Looks up the blocks and biomes of a built-in terrain by name.

/// Declares `Materials`, with a field named after each block, and `biomes` in the order of their names.
macro_rules! declare_materials {
    (biomes: $biome_names:expr, blocks: $($block:ident)*) => {
        pub(super) struct Materials {
            $(pub $block: $crate::block::Block,)*
            biomes: Vec<$crate::block::Biome>,
        }

        impl Materials {
            pub fn new(registry: &$crate::block::BlockRegistry) -> Result<Self, $crate::block::BlockError> {
                let biomes = $biome_names.iter().map(|name| registry.biome(name)).collect::<Result<_, _>>()?;
                Ok(Self { $($block: registry.get(stringify!($block))?,)* biomes })
            }
        }
    };
}

pub(crate) use declare_materials;
