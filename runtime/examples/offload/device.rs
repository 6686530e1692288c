//! The coprocessor, played by a thread. It has no tracer, so it times its own stages.

use crate::errors::OffloadError;
use crate::stages::Target;
use std::time::{Duration, Instant};

pub struct Reply {
    pub output: Vec<u8>,
    /// By stage number.
    pub times: Vec<(usize, Duration)>,
}

pub fn serve(descriptor: &[u8], input: &[u8]) -> Result<Reply, OffloadError> {
    let mut reply = Reply { output: Vec::new(), times: Vec::new() };
    reply.timed(Target::Total, |reply| {
        let name = reply.timed(Target::SetUpDescriptor, |_| String::from_utf8_lossy(descriptor));
        let function = reply.timed(Target::LookUpEntry, |_| look_up(&name))?;
        reply.timed(Target::Entry, |reply| {
            let numbers = reply.timed(Target::ScatterInputs, |reply| {
                let words = reply.timed(Target::AddReferences, |_| input.chunks_exact(8));
                words.flat_map(<[u8; 8]>::try_from).map(u64::from_le_bytes).collect::<Vec<_>>()
            });
            let result = reply.timed(Target::Compute, |_| function(&numbers));
            let result = result.ok_or_else(|| OffloadError::Overflow(name.into()))?;
            reply.timed(Target::GatherOutputs, |reply| {
                reply.output.extend(result.to_le_bytes());
                reply.timed(Target::ReleaseReferences, |_| drop(numbers));
            });
            Ok::<_, OffloadError>(())
        })
    })?;
    Ok(reply)
}

type Function = fn(&[u64]) -> Option<u64>;

fn look_up(name: &str) -> Result<Function, OffloadError> {
    match name {
        "sum" => Ok(|numbers| numbers.iter().copied().try_fold(0, u64::checked_add)),
        "product" => Ok(|numbers| numbers.iter().copied().try_fold(1, u64::checked_mul)),
        _ => Err(OffloadError::NoEntry(name.into())),
    }
}

impl Reply {
    fn timed<T>(&mut self, stage: Target, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = work(self);
        self.times.push((stage as usize, start.elapsed()));
        result
    }
}
