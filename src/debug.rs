//! `Debug` for the public types whose contents are too large, or cannot be printed.

macro_rules! by_name {
    ($($module:ident::$name:ident),*) => {$(
        impl core::fmt::Debug for crate::$module::$name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

by_name!(access::Snapshot, block::BlockRegistry, store::MemoryStore, store::WorldStore);
by_name!(generation::ColumnBuilder, generation::RemoteSource, generation::SourceContext);
by_name!(journal::Journal, schedule::FrameClock, store::ComponentText);
by_name!(generation::Survey, generation::WorldSource);
by_name!(replication::ColumnCache, replication::RemoteClient, replication::RemoteServer);
#[cfg(feature = "pack")]
by_name!(pack::PackContents);
#[cfg(feature = "render")]
by_name!(render::BlockIcons, render::MapColors, render::QuadPool);
#[cfg(all(feature = "save", not(target_arch = "wasm32")))]
by_name!(save::SaveFile);
