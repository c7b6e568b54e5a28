//! Batching that keeps a sorted phase in order.

use bevy::{
    ecs::system::SystemParamItem,
    pbr::{MeshBatchSetCompareData, MeshInputUniform, MeshPipeline, MeshUniform},
    prelude::*,
    render::{
        batching::{GetBatchData, GetFullBatchData, gpu_preprocessing::UntypedPhaseIndirectParametersBuffers},
        sync_world::MainEntity,
    },
};
use nonmax::NonMaxU32;

/// Batches as `MeshPipeline` does, but never instances two proxies: the GPU would draw those in any order.
pub(super) struct Uninstanced;

type BatchParam<'w, 's> = SystemParamItem<'w, 's, <MeshPipeline as GetBatchData>::Param>;
type BatchKey = Option<(MeshBatchSetCompareData, MainEntity)>;

impl GetBatchData for Uninstanced {
    type Param = <MeshPipeline as GetBatchData>::Param;
    type BatchSetCompareData = MeshBatchSetCompareData;
    type BatchCompareData = MainEntity;
    type BufferData = MeshUniform;

    fn get_batch_data(param: &BatchParam, entity: (Entity, MainEntity)) -> Option<(MeshUniform, BatchKey)> {
        let (uniform, key) = MeshPipeline::get_batch_data(param, entity)?;
        Some((uniform, key.map(|(batch_set, _)| (batch_set, entity.1))))
    }
}

impl GetFullBatchData for Uninstanced {
    type BufferInputData = MeshInputUniform;

    fn get_binned_batch_data(param: &BatchParam, entity: MainEntity) -> Option<MeshUniform> {
        MeshPipeline::get_binned_batch_data(param, entity)
    }

    fn get_index_and_compare_data(param: &BatchParam, entity: MainEntity) -> Option<(NonMaxU32, BatchKey)> {
        let (index, key) = MeshPipeline::get_index_and_compare_data(param, entity)?;
        Some((index, key.map(|(batch_set, _)| (batch_set, entity))))
    }

    fn get_binned_index(param: &BatchParam, entity: MainEntity) -> Option<NonMaxU32> {
        MeshPipeline::get_binned_index(param, entity)
    }

    fn write_batch_indirect_parameters_metadata(
        indexed: bool,
        first_output: u32,
        batch_set: Option<NonMaxU32>,
        buffers: &mut UntypedPhaseIndirectParametersBuffers,
        offset: u32,
    ) {
        MeshPipeline::write_batch_indirect_parameters_metadata(indexed, first_output, batch_set, buffers, offset);
    }
}
