//! The 29 stages of an offload. The `summary` output adds their spans up as a tree.

use crate::errors::OffloadError;
use std::time::Duration;
use tracegate::{Categories, span};

#[derive(Categories)]
pub enum Host {
    #[trace(label = "host total")]
    Total,
    Initialize,
    #[trace(label = "acquire target")]
    AcquireTarget,
    #[trace(label = "wait for dependencies")]
    WaitDependencies,
    #[trace(label = "set up buffers")]
    SetUpBuffers,
    #[trace(label = "allocate")]
    AllocateBuffers,
    #[trace(label = "set up other data")]
    SetUpOther,
    #[trace(label = "allocate")]
    AllocateOther,
    #[trace(label = "send pointers")]
    SendPointers,
    #[trace(label = "gather inputs")]
    GatherInputs,
    #[trace(label = "map")]
    MapInputs,
    #[trace(label = "unmap")]
    UnmapInputs,
    #[trace(label = "start compute")]
    StartCompute,
    #[trace(label = "wait for compute")]
    WaitCompute,
    #[trace(label = "start reads")]
    StartReads,
    #[trace(label = "scatter outputs")]
    ScatterOutputs,
    #[trace(label = "map")]
    MapOutputs,
    #[trace(label = "unmap")]
    UnmapOutputs,
    #[trace(label = "wait for reads")]
    WaitReads,
    #[trace(label = "destroy buffers")]
    DestroyBuffers,
}

#[derive(Categories)]
pub enum Target {
    #[trace(label = "target total")]
    Total,
    #[trace(label = "set up descriptor")]
    SetUpDescriptor,
    #[trace(label = "look up entry")]
    LookUpEntry,
    #[trace(label = "entry time")]
    Entry,
    #[trace(label = "scatter inputs")]
    ScatterInputs,
    #[trace(label = "add references")]
    AddReferences,
    Compute,
    #[trace(label = "gather outputs")]
    GatherOutputs,
    #[trace(label = "release references")]
    ReleaseReferences,
}

/// Turns the times that the device sent, by stage number, into spans. Returns their total.
pub fn replay(times: &[(usize, Duration)]) -> Result<Duration, OffloadError> {
    if let Some((number, _)) = times.iter().find(|(index, _)| Target::from_index(*index).is_none())
    {
        return Err(OffloadError::UnknownStage(*number));
    }
    let time = |stage: Target| {
        let stage = stage as usize;
        times.iter().filter(|(number, _)| *number == stage).map(|(_, time)| time).sum()
    };

    let _total = span!(Target::Total, elapsed = time(Target::Total));
    drop(span!(Target::SetUpDescriptor, elapsed = time(Target::SetUpDescriptor)));
    drop(span!(Target::LookUpEntry, elapsed = time(Target::LookUpEntry)));
    let _entry = span!(Target::Entry, elapsed = time(Target::Entry));
    {
        let _scatter = span!(Target::ScatterInputs, elapsed = time(Target::ScatterInputs));
        drop(span!(Target::AddReferences, elapsed = time(Target::AddReferences)));
    }
    drop(span!(Target::Compute, elapsed = time(Target::Compute)));
    let _gather = span!(Target::GatherOutputs, elapsed = time(Target::GatherOutputs));
    drop(span!(Target::ReleaseReferences, elapsed = time(Target::ReleaseReferences)));
    Ok(time(Target::Total))
}
